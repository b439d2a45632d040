"""Curation as a kind of task. All offsets count from the start of the document."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence, Set
from functools import partial
from typing import ClassVar, Self

from msgspec import UNSET, Struct, UnsetType, field
from msgspec.json import encode
from msgspec.structs import replace

from adjudica.base.errors import InputError
from adjudica.model.event import Event
from adjudica.model.link import Annotation, Link, links_among
from adjudica.model.ontology import LabelGuidelines
from adjudica.model.span import Attributes, Range, Span, merge_ranges
from adjudica.session.kind import ImportRow, Kind
from adjudica.session.records import Answer, Content, Item
from adjudica.tasks.coding.kind import map_event
from adjudica.tasks.coding.kind import spans_of as event_spans
from adjudica.tasks.curation.rows import (
    Words,
    annotation_row,
    attribute_names,
    describe_annotation,
    parse_annotations,
)
from adjudica.tasks.curation.structure import group_annotations, spans_of, with_spans
from adjudica.text.edits import TextEdit, WordsChanged

NONE, EDITED = "none", "edited"
ADDED, REMOVED = "added", "removed"
"""What a part says of one span or link outside the sites. It may be stored with any item."""


Version = tuple[Annotation, ...]
"""What one annotator has at a site: spans and then links, in order. It may be nothing.

A link's ends may be spans that are agreed, or that another site decides.
"""


class PlacedEvent(Span, frozen=True, order=False, kw_only=True):
    """An event as a span for curation: that of all its words, with its type for a label."""

    event: Event

    @classmethod
    def of(cls, event: Event) -> Self:
        return cls(merge_ranges(event_spans(event)), event.type, event=event)

    def __lt__(self, other: Span) -> bool:
        if (self.ranges, self.label) != (other.ranges, other.label):
            return (self.ranges, self.label) < (other.ranges, other.label)
        return span_identity(self) < span_identity(other)


class Site(Content, frozen=True):
    """A place where annotators differ, with each one's version of it."""

    offset: int
    """Where the item's text starts."""
    versions: tuple[Version, ...]
    """The distinct versions, in random order."""

    @property
    def annotations(self) -> list[Annotation]:
        """The spans and links of all versions."""
        return [member for version in self.versions for member in version]

    @property
    def extent(self) -> Range:
        edges = [edge for member in self.annotations for edge in member.extent]
        return min(edges), max(edges)

    @property
    def marks(self) -> Sequence[Range]:
        """The ranges to highlight in the text. The words between a link's ends are none."""
        if not links_among(self.annotations):
            return [self.extent]
        return merge_ranges(span for member in self.annotations for span in spans_of(member))


class CurationAnswer(Answer, frozen=True):
    """The verdict is a version's number, from "1"; NONE; or EDITED, with what is `marked`."""

    spans: Version | None = None
    document: str | UnsetType = UNSET
    """The document of a part. It may have no site, and so no item of its own."""
    events: tuple[PlacedEvent, ...] | None = None

    @classmethod
    def of(cls, verdict: str, marked: Version, note: str = "") -> Self:
        """Return an answer that holds these spans and links, or these events."""
        events = tuple(span for span in marked if isinstance(span, PlacedEvent))
        return cls(verdict, None if events else marked, events=events or None, note=note)

    @property
    def marked(self) -> Version:
        return self.events or self.spans or ()


class AgreedSpans(Struct, frozen=True):
    """The spans and links of one document that need no decision."""

    length: int
    """The length of the document."""
    spans: Version


class Vocabulary(Struct, frozen=True):
    """What the annotators used besides spans' labels, which the editor offers. Each is sorted."""

    span_attributes: Mapping[str, Attributes] = {}
    """By the label of the spans that have them."""
    link_attributes: Mapping[str, Attributes] = {}
    link_labels: Mapping[str, Sequence[str]] = {}
    """By the kind of link."""
    roles: Mapping[str, Attributes] = {}
    """By an event's label, the role and the feature of each of its slots."""


class CurationScheme(Struct, frozen=True):
    """The labels and the agreed spans, which go into every packet."""

    labels: Sequence[str]
    """The labels, the commonest first."""
    documents: Mapping[str, AgreedSpans]
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    guidelines: LabelGuidelines = LabelGuidelines()


class CurationKind(Kind[Site, CurationAnswer]):
    """Choosing among annotators' versions of a span."""

    name = "curation"
    content_type: type[Site] = Site
    answer_type = CurationAnswer
    reference_type: ClassVar[type[CurationScheme]] = CurationScheme
    verdicts = (NONE, EDITED)
    details = ("spans",)
    noun = "span"
    faults = "label", "edges"
    """What can be wrong with a span that is neither missed nor spurious."""

    def __init__(self, scheme: CurationScheme, options: Struct | None = None) -> None:
        super().__init__(scheme, options)
        self.scheme = scheme

    def columns(self, item: Item[Site]) -> Mapping[str, object]:
        versions, words = item.content.versions, partial(span_text, item)
        return {"versions": [[self.row(member, words) for member in v] for v in versions]}

    def row(self, annotation: Annotation, words: Words | None = None) -> dict[str, object]:
        """Return a span or a link as an export lists it."""
        return annotation_row(annotation, words)

    def groups(
        self, annotations: Collection[Annotation], holders: Iterable[Set[Annotation]] = ()
    ) -> Sequence[Sequence[Annotation]]:
        """Group the spans and links that annotate the same thing, in text order.

        `holders` has each annotator's.
        """
        return group_annotations(annotations, holders)

    def joins(self, span: Span, item: Item[Site]) -> bool:
        """Return whether a new span that reaches into a site annotates the same thing."""
        return span.overlaps(Span(tuple(item.content.marks)))

    def unlabelled(self, span: Span) -> Hashable:
        """Return what is left to compare of a span when its label is ignored."""
        return span.ranges

    def describe_in_table(self, annotation: Annotation, text: str) -> str:
        """Describe a span or a link for a table's cell. `text` is the document's."""
        return describe_annotation(annotation, lambda span: span.words(text))

    def fits(self, item: Item[Site]) -> bool:
        spans = [span for member in item.content.annotations for span in spans_of(member)]
        return bool(spans) and all(span.ranges and span_text(item, span) for span in spans)

    def is_verdict(self, word: str) -> bool:
        return word.isdecimal() or word in self.verdicts

    def expand_yes_no(self, item: Item[Site], yes: bool, cells: ImportRow) -> ImportRow:
        """Read a digit as a version, and yes or no as a verdict on a span that only some marked."""
        written, versions = cells["verdict"] or "", item.content.versions
        if written[0].isdecimal():
            return {"verdict": written[0]}
        marked = [number for number, version in enumerate(versions, 1) if version]
        if len(marked) > 1:
            problem = f"{written!r} does not choose among the versions of this site."
            raise InputError(problem, remedy=f"Use a number from 1 to {len(versions)}, or none.")
        return {"verdict": str(marked[0]) if yes else NONE}

    def parse(self, cells: ImportRow) -> CurationAnswer:
        written = str(cells["verdict"]).removesuffix(".0")
        verdict = (written.lstrip("0") or "0") if written.isdecimal() else written.lower()
        if not self.is_verdict(verdict):
            remedy = f"Use the number of a version, none, or edited with its {self.noun}s."
            raise InputError(f"{written!r} is no verdict.", remedy=remedy)
        cell = cells[self.details[0]]
        return (
            CurationAnswer.of(verdict, self.parse_version(cell))
            if verdict == EDITED or cell
            else CurationAnswer(verdict)
        )

    def parse_version(self, cell: str | None) -> Version:
        """Parse the spans in an imported cell."""
        return parse_annotations(cell)

    def normalize(self, item: Item[Site], spans: Version) -> Version:
        """Put edited or imported spans in the form of a version, or raise InputError."""
        if document := self.scheme.documents.get(item.doc_id):
            _check_within((span for member in spans for span in spans_of(member)), document.length)
        return tuple(sorted(set(spans)))

    def validate(self, item: Item[Site], answer: CurationAnswer) -> CurationAnswer:
        """Validate an answer, and put any edit in the form that the editor would give it."""
        versions, verdict = item.content.versions, answer.verdict or ""
        spans = self.normalize(item, answer.marked)
        if verdict != EDITED:
            if verdict != NONE and verdict not in map(str, range(1, len(versions) + 1)):
                remedy = f"Use a number from 1 to {len(versions)}, none or edited."
                raise InputError(f"this site has no version {verdict}.", remedy=remedy)
            if spans and spans != chosen_version(item, CurationAnswer(verdict)):
                problem = f"the verdict {verdict} has other {self.noun}s than these."
                remedy = f"Clear the {self.noun}s, or make the verdict edited."
                raise InputError(problem, remedy=remedy)
            return CurationAnswer(verdict, note=answer.note)
        return replace(edited_answer(item, spans), note=answer.note)

    def document_of(self, item: Item[Site], answer: CurationAnswer) -> str:
        return answer.document or item.doc_id

    def carry(
        self, answer: CurationAnswer, edits: Sequence[TextEdit], asked: Sequence[Item[Site]]
    ) -> CurationAnswer:
        """Move an edit with its words. It lapses if they changed, or if a site now decides it."""
        if not answer.marked:
            return answer
        remarks = {"document": answer.document, "note": answer.note, "flagged": answer.flagged}
        try:
            marked = carry_version(answer.marked, edits)
        except WordsChanged:
            return replace(CurationAnswer(), **remarks)
        if answer.verdict == ADDED and any(marked[0] in s.content.annotations for s in asked):
            return replace(CurationAnswer(), **remarks)
        return replace(CurationAnswer.of(answer.verdict or "", marked), **remarks)

    def part_name(self, answer: CurationAnswer) -> str | None:
        return next((amendment_name(answer.document or "", m) for m in answer.marked), None)

    def canonical(self, item: Item[Site], answer: CurationAnswer) -> Hashable:
        spans, versions = chosen_version(item, answer), item.content.versions
        return NONE if not spans else str(versions.index(spans) + 1) if spans in versions else spans

    @property
    def categories(self) -> Sequence[Hashable]:
        return "1", "2", NONE

    def cell(self, value: object) -> object:
        return [self.row(span) for span in value] if isinstance(value, tuple) else value

    def describe(self, item: Item[Site], answer: CurationAnswer) -> str:
        if not answer.verdict:
            return "undecided"
        version = chosen_version(item, answer)
        linked = {span for link in links_among(version) for span in link.spans}
        named = (member for member in version if member not in linked or member.attributes)
        return ", ".join(self.describe_briefly(item, m) for m in named) or f"no {self.noun}"

    def describe_briefly(self, item: Item[Site], annotation: Annotation) -> str:
        """Describe a span or a link in a few words."""

        def quoted(span: Span) -> str:
            return f"“{elide_middle(span_text(item, span))}”"

        if isinstance(annotation, Link):
            return describe_annotation(annotation, quoted)
        parts = quoted(annotation), annotation.label, *attribute_names(annotation.attributes)
        return " ".join(filter(None, parts))


def span_identity(span: Annotation) -> str:
    """Return the string that names a span or a link in the amendments that sessions store."""
    if isinstance(span, Link) or span.attributes:
        return encode(span).decode()
    name = f"{';'.join(f'{start} {end}' for start, end in span.ranges)} {span.label}"
    return f"{name} {encode(span.event).decode()}" if isinstance(span, PlacedEvent) else name


def amendment_name(doc_id: str, annotation: Annotation) -> str:
    """Return the name of the part that adds or removes a span or a link."""
    return f"{doc_id!r} {span_identity(annotation)}"


def move_version(version: Version, move: Callable[[Span], Span]) -> Version:
    """Return spans, links or events with every span in them moved."""

    def moved(span: Span) -> Span:
        return (
            PlacedEvent.of(map_event(span.event, move))
            if isinstance(span, PlacedEvent)
            else move(span)
        )

    return tuple(with_spans(member, moved) for member in version)


def carry_version(version: Version, edits: Iterable[TextEdit]) -> Version:
    """Return a version on the same words of a corrected text, or raise WordsChanged."""
    for edit in edits:
        version = tuple(sorted(move_version(version, edit.span)))
    return version


def edited_answer(item: Item[Site], spans: Iterable[Annotation]) -> CurationAnswer:
    """Return the answer that gives a site these spans: none, a version's number, or an edit."""
    version, versions = tuple(sorted(set(spans))), item.content.versions
    if not version:
        return CurationAnswer(NONE)
    if version in versions:
        return CurationAnswer(str(versions.index(version) + 1))
    return CurationAnswer.of(EDITED, version)


def chosen_version(item: Item[Site], answer: CurationAnswer) -> Version:
    """Return the spans and links that an answer puts in a site's place."""
    if answer.verdict and answer.verdict.isdecimal():
        return item.content.versions[int(answer.verdict) - 1]
    return tuple(sorted(answer.marked))


def span_text(item: Item[Site], span: Annotation) -> str:
    """Return a span's words, or "" if it reaches outside the item's text."""
    offset, (start, end) = item.content.offset, span.extent
    if start < offset or end > offset + len(item.text):
        return ""
    return " … ".join(item.text[a - offset : b - offset] for a, b in span.ranges)


def elide_middle(text: str) -> str:
    """Shorten a long span to its edges, which is where versions differ."""
    return f"{text[:22]}…{text[-22:]}" if len(text) > 48 else text or "…"


def _check_within(spans: Iterable[Span], length: int) -> None:
    for span in spans:
        edges = [edge for part in span.ranges for edge in part]
        if edges != sorted(set(edges)) or edges[0] < 0 or edges[-1] > length:
            raise InputError(
                f"{edges[0]} to {edges[-1]} is no span of a document of {length:,} characters.",
                remedy="Count from 0 at its start, and end at the first character after the span.",
            )
