"""Curation of events. An event goes through sites, decisions and the gold as a span does."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence, Set
from itertools import combinations, product

from msgspec import Struct
from msgspec.structs import replace

from adjudica.base.errors import InputError
from adjudica.io.events.marked import event_row, parse_events
from adjudica.model.event import DYAD, Argument, Event, Trigger
from adjudica.model.link import Annotation, spans_among
from adjudica.model.ontology import Ontology
from adjudica.model.span import Range, Span, group_overlapping, merge_ranges
from adjudica.session.records import Item
from adjudica.tasks.coding.kind import DONE, CodingAnswer, CodingContent, EventCoding
from adjudica.tasks.curation.kind import (
    AgreedSpans,
    CurationKind,
    CurationScheme,
    PlacedEvent,
    Site,
    Version,
    elide_middle,
)
from adjudica.tasks.curation.rows import Words
from adjudica.text.normalize import normalize_words


class EventSite(Site, frozen=True):
    """A site whose versions are events."""

    versions: tuple[tuple[PlacedEvent, ...], ...]

    @property
    def marks(self) -> Sequence[Range]:
        """The events' own words, and not those between them."""
        return merge_ranges(span for version in self.versions for span in version)


class AgreedEvents(AgreedSpans, frozen=True):
    """The events of one document that need no decision."""

    spans: tuple[PlacedEvent, ...]
    reading: Item[CodingContent]
    """The document as a coder has it."""


class EventScheme(CurationScheme, frozen=True, kw_only=True):
    """The ontology and the agreed events, which go into every packet."""

    documents: Mapping[str, AgreedEvents]
    ontology: Ontology


class EventCuration(CurationKind):
    """Choosing among annotators' versions of an event."""

    name = "event-curation"
    content_type, reference_type = EventSite, EventScheme
    details = ("events",)
    noun = "event"
    faults = "type", "arguments"
    scheme: EventScheme

    def __init__(self, scheme: EventScheme, options: Struct | None = None) -> None:
        super().__init__(scheme, options)
        self.coding = EventCoding(scheme.ontology)

    def row(self, annotation: Annotation, words: Words | None = None) -> dict[str, object]:
        return event_row(event_of(annotation))

    def fits(self, item: Item[Site]) -> bool:
        types = {span.label for version in item.content.versions for span in version}
        return super().fits(item) and types <= self.scheme.ontology.codes.keys()

    def groups(
        self, annotations: Collection[Annotation], holders: Iterable[Set[Annotation]] = ()
    ) -> Sequence[Sequence[Annotation]]:
        """Group rival events, the most similar first, with at most one from each annotator."""
        holders, sites = list(holders), list[list[Span]]()
        for near in group_overlapping(spans_among(annotations)):
            groups = {span: {span} for span in near}
            rivals = (
                pair for pair in combinations(near, 2) if self._are_rivals(*map(event_of, pair))
            )
            for a, b in sorted(rivals, key=lambda pair: -self._similarity(*map(event_of, pair))):
                merged = groups[a] | groups[b]
                if all(len(merged & annotator_events) < 2 for annotator_events in holders):
                    groups |= dict.fromkeys(merged, merged)
            sites += (sorted(group) for span, group in groups.items() if span == min(group))
        return sorted(sites)

    def joins(self, span: Span, item: Item[Site]) -> bool:
        others = (other for version in item.content.versions for other in version)
        return any(self._are_rivals(event_of(span), event_of(other)) for other in others)

    def unlabelled(self, span: Span) -> Hashable:
        return replace(event_of(span), type="")

    def describe_in_table(self, annotation: Annotation, text: str) -> str:
        event = event_of(annotation)
        if event.is_triple:
            return event.as_line()
        parts = [f"trigger: {event.trigger.text}"] if event.trigger else []
        parts += (
            f"{argument.role}: {describe_filler(argument, text)}" for argument in event.arguments
        )
        return f"{' '.join([event.type, *event.modifiers])} ({', '.join(parts)})"

    def describe_briefly(self, item: Item[Site], annotation: Annotation) -> str:
        event = event_of(annotation)
        parts = [f"“{elide_middle(part.text)}”" for part in event.parts]
        parts.insert(1 if event.is_triple else 0, annotation.label)
        return " ".join(parts)

    def parse_version(self, cell: str | None) -> Version:
        """Parse imported events. They get their offsets once their document is known."""
        if not cell:
            remedy = "Give them as `export items` lists a version's."
            raise InputError("an edit needs its events.", remedy=remedy)
        return tuple(PlacedEvent((), event.type, event=event) for event in parse_events(cell))

    def normalize(self, item: Item[Site], spans: Version) -> Version:
        """Keep an annotator's event as it is, and validate any other as a coder's would be."""
        annotated = {event_of(span): span for version in item.content.versions for span in version}
        unplaced = {part for event in annotated for part in event.parts if not part.span}
        reading, normalized = self.reading(item), set()
        for event in map(event_of, spans):
            if event not in annotated:
                event = self._validate_event(reading, event, unplaced)
            normalized.add(PlacedEvent.of(event))
        return tuple(sorted(normalized))

    def _validate_event(
        self, reading: Item[CodingContent], event: Event, unplaced: Set[Trigger | Argument]
    ) -> Event:
        """Validate an event, apart from parts that annotators gave with no place in the text."""
        kept = [argument for argument in event.arguments if argument in unplaced]
        rest = replace(
            event,
            arguments=tuple(argument for argument in event.arguments if argument not in kept),
            trigger=None if event.trigger in unplaced else event.trigger,
        )
        code = self.coding.find_type(event.type)
        if code and code.is_relation and not rest.parts:
            valid = replace(rest, type=code.code)
        else:
            [valid] = self.coding.validate(reading, CodingAnswer(DONE, (rest,))).events
        roles = {role.name for role in self.coding.roles(valid.type)}
        if unknown := [argument.role for argument in kept if argument.role not in roles]:
            raise InputError(f"{unknown[0]!r} is no role of {valid.type}.", remedy="Leave it out.")
        whole = self.coding.event(
            valid.type, [*valid.arguments, *kept], valid.trigger or event.trigger
        )
        return replace(whole, modifiers=valid.modifiers)

    def reading(self, item: Item[Site]) -> Item[CodingContent]:
        """Return the site's document as a coding item. A practice example has only its text."""
        if document := self.scheme.documents.get(item.doc_id):
            return document.reading
        text = " " * item.content.offset + item.text
        content = CodingContent((0,), (1,), before="", after="")
        return Item(item.id, item.group, item.block, item.order, item.doc_id, text, content)

    def _similarity(self, a: Event, b: Event) -> int:
        tops = {self.scheme.ontology.codes[event.type].top for event in (a, b)}
        n_overlapping = sum(
            x.role == y.role and _arguments_overlap(x, y)
            for x, y in product(a.arguments, b.arguments)
        )
        return (
            (a.type == b.type) + 2 * (len(tops) == 1) + n_overlapping + len({*a.parts} & {*b.parts})
        )

    def _are_rivals(self, a: Event, b: Event) -> bool:
        """Return whether two events annotate the same thing.

        Their triggers must overlap. With no triggers, they need a related type and a filler in
        common, or else all fillers in common. Triples need both ends in common, either way round:
        one subject may well have many objects in one relation.
        """
        if a.is_triple and b.is_triple:
            orders = b.arguments, b.arguments[::-1]
            return any(all(map(_are_alike, a.arguments, ends)) for ends in orders)
        if a.trigger and a.trigger.span and b.trigger and b.trigger.span:
            return a.trigger.span.overlaps(b.trigger.span)
        ontology = self.scheme.ontology
        fewer, more = sorted(map(_core_arguments, (a, b)), key=len)
        is_like = ontology.codes[a.type].top in ontology.related(ontology.codes[b.type].top)
        if is_like and any(
            x.role == y.role and _arguments_overlap(x, y) for x in fewer for y in more
        ):
            return True
        return all(any(_arguments_overlap(x, y) for y in more) for x in fewer)


def event_of(span: Annotation) -> Event:
    assert isinstance(span, PlacedEvent)
    return span.event


def describe_filler(argument: Argument, text: str) -> str:
    """Return an argument's words, then any antecedent and code. `text` is the document's."""
    parts = [argument.mention or argument.text]
    if antecedent := argument.antecedent:
        parts.append(antecedent.words(text).strip() or f"the words at {antecedent.extent[0]:,}")
    return " = ".join([*parts, *[argument.text] * bool(argument.mention)])


def _core_arguments(event: Event) -> Sequence[Argument]:
    """Return the source and target if any, since unrelated events share place and time."""
    with_spans = [argument for argument in event.arguments if argument.span]
    return [argument for argument in with_spans if argument.role in DYAD] or with_spans


def _arguments_overlap(a: Argument, b: Argument) -> bool:
    spans_a, spans_b = (filter(None, (argument.span, argument.antecedent)) for argument in (a, b))
    return any(x.overlaps(y) for x, y in product(spans_a, spans_b))


def _are_alike(a: Argument, b: Argument) -> bool:
    return _arguments_overlap(a, b) or normalize_words(a.text) == normalize_words(b.text)
