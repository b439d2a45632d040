"""Annotators' differences, grouped into the disputes that guidelines can settle.

The fields of the structs are the JSON's.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

from msgspec import Struct

from adjudica.compare.differences import Difference, annotation_differences, attribute_values
from adjudica.compare.event_crowd import Case
from adjudica.compare.event_differences import EventPart, event_differences
from adjudica.compare.event_matching import EventMatching
from adjudica.model.corpus import Corpus
from adjudica.model.link import Annotation, Link, split_chains
from adjudica.model.span import Range, Span, group_connected, group_overlapping
from adjudica.text.passages import in_context

DisputeKind = Literal["missed", "edges", "label", "attribute", "link"]
KINDS: tuple[DisputeKind, ...] = ("missed", "edges", "label", "attribute", "link")
NOTHING = "nothing"
OR = " / "
"""It parts the labels of a dispute that has two."""
_EXAMPLES = 3
_LONGEST_SENTENCE = 400
"""An event with no offsets is shown with its record's text, if that is no longer."""


class Version(Struct, frozen=True):
    """What some annotators have at a place, in words."""

    annotators: Sequence[str]
    has: str


class Example(Struct, frozen=True):
    """One place of a dispute. It has no offsets if the annotators gave none."""

    doc_id: str
    start: int | None
    end: int | None
    context: str
    """The words in square brackets, within those around them."""
    versions: Sequence[Version]


class Dispute(Struct, omit_defaults=True):
    """All differences of one kind on the same words and label."""

    kind: DisputeKind
    text: str
    """In lower case. For edges, the words that only one side includes."""
    label: str
    """The label, the two rival labels, or the attribute's name."""
    count: int
    examples: list[Example]
    marked_by: dict[str, int] = {}
    """Between two annotators: how often each has what the other missed."""


class _Topic(NamedTuple):
    kind: DisputeKind
    text: str
    label: str


class DisputeCounter:
    """Counts differences as disputes, and keeps the first examples of each."""

    def __init__(self, annotators: Collection[str]) -> None:
        self._are_two = len(annotators) == 2
        self._disputes: dict[_Topic, Dispute] = {}

    def most_common(self) -> list[Dispute]:
        return sorted(self._disputes.values(), key=lambda d: (-d.count, d.kind, d.label, d.text))

    def add_spans(self, corpus: Corpus, doc_id: str) -> None:
        """Count how each annotator departs from the most usual version at each site."""
        text = corpus.texts[doc_id]
        for usual, version, names in _departures(corpus, doc_id):
            for difference in annotation_differences(usual, version):
                example = partial(_span_example, doc_id, text, difference, names)
                owners = names[difference.gold is None]
                self._add(_span_topic(difference, text), len(names[1]), owners, example)

    def add_events(self, matching: EventMatching, cases: Mapping[str, Case]) -> None:
        """Count the differences in a matching, given the case that each of its documents is."""
        for key, difference in event_differences(matching):
            text, (doc_id, coders) = matching.documents[key].reference.text, cases[key]
            example = partial(_event_example, doc_id, text, difference, coders)
            self._add(_event_topic(difference), 1, [coders[difference.gold is None]], example)

    def _add(
        self, topic: _Topic, count: int, owners: Sequence[str], example: Callable[[], Example]
    ) -> None:
        topic = topic._replace(text=" ".join(topic.text.lower().split()))
        dispute = self._disputes.setdefault(topic, Dispute(*topic, 0, []))
        dispute.count += count
        if len(dispute.examples) < _EXAMPLES:
            dispute.examples.append(example())
        if self._are_two and topic.kind == "missed":
            dispute.marked_by[owners[0]] = dispute.marked_by.get(owners[0], 0) + 1


_Annotations = frozenset[Annotation]
_Names = tuple[Sequence[str], Sequence[str]]


def _departures(corpus: Corpus, doc_id: str) -> Iterator[tuple[_Annotations, _Annotations, _Names]]:
    """Yield a site's most usual version with each other one, and who has the two."""
    documents = {name: own[doc_id] for name, own in corpus.annotated.items() if doc_id in own}
    holders: dict[Annotation, list[str]] = defaultdict(list)
    for name, document in documents.items():
        own: list[Annotation] = [*document.spans, *dict.fromkeys(split_chains(document.links))]
        for annotation in own:
            holders[annotation].append(name)
    for site in _sites([a for a, names in holders.items() if len(names) < len(documents)]):
        held: dict[str, list[Annotation]] = {name: [] for name in documents}
        for annotation in site:
            for name in holders[annotation]:
                held[name].append(annotation)
        versions: dict[_Annotations, list[str]] = defaultdict(list)
        for name, annotations in held.items():
            versions[frozenset(annotations)].append(name)
        usual = _most_usual(versions, holders, len(documents))
        names = versions.pop(usual)
        yield from ((usual, version, (names, others)) for version, others in versions.items())


def _sites(annotations: Sequence[Annotation]) -> list[list[Annotation]]:
    """Group annotations that overlap, or that a link joins, in the order of the text."""
    groups = group_overlapping({span for annotation in annotations for span in _spans(annotation)})
    numbers = {span: number for number, group in enumerate(groups) for span in group}
    in_order = sorted(annotations, key=lambda annotation: annotation.extent)
    return group_connected(in_order, lambda annotation: map(numbers.get, _spans(annotation)))


def _spans(annotation: Annotation) -> list[Span]:
    return annotation.spans if isinstance(annotation, Link) else [annotation]


def _most_usual(
    versions: Mapping[_Annotations, Sequence[str]],
    holders: Mapping[Annotation, Sequence[str]],
    annotators: int,
) -> _Annotations:
    """Return the version that is nearest to all the others. Nothing needs a majority."""
    if 2 * len(versions.get(frozenset(), ())) > annotators:
        return frozenset()

    def support(version: _Annotations) -> tuple[int, list[Span], list[Link]]:
        votes = sum(2 * len(holders[annotation]) - annotators for annotation in version)
        spans = sorted(a for a in version if isinstance(a, Span))
        return votes, spans, sorted(a for a in version if isinstance(a, Link))

    return max(filter(None, versions), key=support)


def _span_topic(difference: Difference[Annotation], text: str) -> _Topic:
    items = difference.items
    words, labels = min(_words(item, text) for item in items), _rivals(i.label for i in items)
    if difference.kind == "edges":
        words = _unshared_words(*(_words(item, text) for item in items))
    return _Topic(_kind(difference), words, difference.attribute or labels)


def _event_topic(difference: Difference[EventPart]) -> _Topic:
    parts = difference.items
    wordings = [*map(_event_words, parts)]
    words = _unshared_words(*wordings) if difference.kind == "edges" else min(wordings)
    labels = [*map(_event_label, parts)]
    label = _rivals(labels) if difference.kind == "label" else min(labels)
    return _Topic(_kind(difference), words, difference.attribute or label)


def _kind(difference: Difference[object]) -> DisputeKind:
    """Between annotators, what one has too many is what the other missed."""
    return "missed" if difference.kind == "spurious" else difference.kind


def _rivals(labels: Iterable[str]) -> str:
    return OR.join(sorted(set(labels)))


def _unshared_words(one: str, other: str) -> str:
    """Return what only one of two overlapping wordings has, with an ellipsis for the rest."""
    shorter, longer = sorted((one, other), key=lambda words: (len(words), words))
    before, found, after = longer.partition(shorter)
    if found and (before or after):
        return " … ".join(filter(None, [before.strip(), after.strip()]))
    counts = Counter(one.split()), Counter(other.split())
    unshared = (counts[0] - counts[1]) + (counts[1] - counts[0])
    return " ".join(w for w in (*longer.split(), *shorter.split()) if w in unshared) or longer


def _words(annotation: Annotation, text: str) -> str:
    """An event goes by its trigger, and any other link by its ends."""
    if isinstance(annotation, Span):
        return annotation.words(text)
    ends = annotation.ends[:1] if annotation.kind == "event" else annotation.ends
    return " → ".join(_words(end.target, text) for end in ends)


def _event_words(part: EventPart) -> str:
    return part.value.text or " → ".join(value.text for value in part.event.values[1:])


def _event_label(part: EventPart) -> str:
    return ".".join(filter(None, [part.event.event.type, part.role]))


def _span_example(
    doc_id: str, text: str, difference: Difference[Annotation], names: _Names
) -> Example:
    def describe(item: Annotation | None) -> str:
        if item is None:
            return NOTHING
        if name := difference.attribute:
            values = ", ".join(attribute_values(item.attributes, name))
            return f"{name}={values}" if values else f"no {name}"
        if isinstance(item, Link) and item.kind == "event":
            slots = (f", {end.role} “{_words(end.target, text)}”" for end in item.ends[1:])
            return f"{item.label} “{_words(item, text)}”{''.join(slots)}"
        return f"{item.label} “{_words(item, text)}”".strip()

    sides = (" ".join(describe(item).split()) for item in (difference.gold, difference.predicted))
    anchors = (
        item.ends[0].target if isinstance(item, Link) and item.kind == "event" else item
        for item in difference.items
    )
    return _example(doc_id, text, [a.extent for a in anchors], [*map(Version, names, sides)])


def _event_example(
    doc_id: str, text: str, difference: Difference[EventPart], coders: tuple[str, str]
) -> Example:
    def describe(part: EventPart | None) -> str:
        if part is None:
            return NOTHING
        marks = "".join(f", {modifier}" for modifier in part.event.event.modifiers)
        return f"{_event_label(part)} “{_event_words(part)}”{'' if part.position else marks}"

    sides = zip(coders, (difference.gold, difference.predicted), strict=True)
    ranges = [extent for part in difference.items if text for extent in part.value.ranges or ()]
    versions = [Version([coder], describe(part)) for coder, part in sides]
    if ranges:
        return _example(doc_id, text, ranges, versions)
    words = difference.items[0].event.record.document.text
    context = " ".join(words.split()) if len(words) <= _LONGEST_SENTENCE else ""
    return Example(doc_id, None, None, context, versions)


def _example(doc_id: str, text: str, ranges: Sequence[Range], versions: list[Version]) -> Example:
    versions.sort(key=lambda version: version.annotators[0])
    start, end = min(start for start, _ in ranges), max(end for _, end in ranges)
    return Example(doc_id, start, end, in_context(text, (start, end)), versions)
