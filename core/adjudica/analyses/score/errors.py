"""A system's errors against gold: a row for each, and the largest kinds with examples."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from adjudica.compare.differences import Difference, classify_unmatched, span_footprint
from adjudica.compare.event_differences import EventPart, event_differences
from adjudica.compare.event_matching import WHOLE, EventMatching
from adjudica.compare.placing import AlignedEvent, AlignedEvents
from adjudica.compare.spans import SpansByDocument
from adjudica.io.tables.rows import write_table
from adjudica.model.event import Event
from adjudica.model.span import Range, Span
from adjudica.reports.blocks import Cell, LateListing, Listing, ReportPart, Table
from adjudica.text.alignment import ReferenceText
from adjudica.text.passages import in_context

_KINDS = {
    "edges": "wrong edges",
    "label": "wrong type",
    "link": "wrong argument",
    "attribute": "wrong modifier",
}
_EXAMPLES, _MOST_LISTED, _OPENING = 2, 20_000, 200
_KEPT_DOCUMENTS = 32
_NOTE = "A wrong type, edge or role is a miss and a false prediction, and counts once here."


class Mention(NamedTuple):
    """A span, an event or an argument, as a reader sees it."""

    label: str
    text: str
    passage: str
    brief: str = ""
    """An event without its arguments, where those are not what differs."""


class Error(NamedTuple):
    """One difference from the gold. It is put into words only when it is shown."""

    doc_id: str
    kind: str
    part: str
    """A span, an event, a triple, a template or an argument."""
    describe: Callable[[], tuple[Mention | None, Mention | None]]
    """Gives the gold's side, and the system's."""


class EventError(Struct, frozen=True, gc=False):
    """An error in events, by numbers alone, so that the aligned events need not be kept."""

    doc_id: str
    kind: str
    part: str
    gold: tuple[int, int] | None
    """The number of the event on its side of the document, and the position of the value."""
    predicted: tuple[int, int] | None


class ErrorExample(Struct, frozen=True):
    """One error in words. The fields are the JSON's."""

    doc_id: str
    gold: str | None
    predicted: str | None
    passage: str


class ErrorKind(Struct, frozen=True):
    """A system's errors of one kind. The fields are the JSON's."""

    kind: str
    part: str
    count: int
    examples: Sequence[ErrorExample]


Errors = Mapping[str, Sequence[Error]]
"""By system."""


def span_errors(
    texts: Mapping[str, str], missed: SpansByDocument, spurious: SpansByDocument
) -> list[Error]:
    """Classify the spans that a match rule left over on the gold's side, and on the system's."""

    def describe(text: str, difference: Difference[Span]) -> tuple[Mention | None, Mention | None]:
        gold, predicted = (
            Mention(
                span.label,
                f"{span.label} “{span.words(text)}”".lstrip(),
                in_context(text, span.extent),
            )
            if span
            else None
            for span in (difference.gold, difference.predicted)
        )
        return gold, predicted

    return [
        Error(doc_id, _KINDS.get(found.kind, found.kind), "span", partial(describe, text, found))
        for doc_id, text in texts.items()
        for found in classify_unmatched(
            missed.get(doc_id, ()), spurious.get(doc_id, ()), span_footprint
        )
    ]


def classify_event_errors(matching: EventMatching) -> list[EventError]:
    """Classify the events with no match, and the differences within those that have one."""
    noun = {"trigger": "event", WHOLE: "triple"}.get(matching.measure, matching.measure)
    errors = []
    for doc_id, difference in event_differences(matching):
        gold, predicted, kind = difference.gold, difference.predicted, difference.kind
        first = gold or predicted
        assert first
        if first.position and kind == "label":
            name = "wrong role"
        elif kind == "edges" and not first.value.text:
            name = "wrong role" if _is_reversed(*difference.items) else _KINDS["link"]
        else:
            name = _KINDS.get(kind, kind)
        part = "argument" if first.position else noun
        first_place = (gold.number, gold.position) if gold else None
        second_place = (predicted.number, predicted.position) if predicted else None
        errors.append(EventError(doc_id, name, part, first_place, second_place))
    return errors


def event_errors(
    errors: Iterable[EventError], align: Callable[[str], AlignedEvents]
) -> list[Error]:
    """Return errors that can be put into words, for which their documents are aligned again."""
    describe = partial(_describe_parts, lru_cache(_KEPT_DOCUMENTS)(align))
    return [Error(e.doc_id, e.kind, e.part, partial(describe, e)) for e in errors]


def _is_reversed(gold: EventPart, predicted: EventPart) -> bool:
    """Say whether one triple is the other with its subject and object swapped."""
    first, second = ({v.role: v.words for v in p.event.values} for p in (gold, predicted))
    is_pair = gold.event.event.is_triple and predicted.event.event.is_triple
    return is_pair and first != second and {*first.values()} == {*second.values()}


def _describe_parts(
    align: Callable[[str], AlignedEvents], error: EventError
) -> tuple[Mention | None, Mention | None]:
    document = align(error.doc_id)

    def mention(events: Sequence[AlignedEvent], number: int, position: int) -> Mention:
        part = EventPart(events[number], number, position)
        passage = _event_passage(document.reference, part)
        return Mention(part.event.event.type, _event_words(part), passage, _brief(part))

    return (
        error.gold and mention(document.gold, *error.gold),
        error.predicted and mention(document.predicted, *error.predicted),
    )


def _event_words(part: EventPart) -> str:
    event = part.event.event
    if event.is_triple:
        return f"{event.arguments[0].text} | {event.type} | {event.arguments[1].text}"
    if part.position:
        return f"{part.role} “{part.value.text}” of {_head(event)}"
    arguments = (f"{argument.role} “{argument.text}”" for argument in event.arguments)
    return ", ".join([_head(event), *event.modifiers, *arguments])


def _brief(part: EventPart) -> str:
    event = part.event.event
    return (
        ", ".join([_head(event), *event.modifiers]) if event.trigger and not part.position else ""
    )


def _head(event: Event) -> str:
    return f"{event.type} “{event.trigger.text}”" if event.trigger else event.type


def _event_passage(reference: ReferenceText, part: EventPart) -> str:
    """Return the text around the part, or else around any value of its event that the text has."""
    places: Iterator[Range] = (
        (place[0][0], place[-1][1])
        for value in (part.value, *part.event.values)
        if value.text and reference.text
        for place in value.places(reference)
    )
    if extent := next(places, None):
        return in_context(reference.text, extent)
    return " ".join((part.event.record.document.text or reference.text)[:_OPENING].split())


def errors_part(errors: Errors) -> ReportPart:
    """Return each system's kinds of error, the largest first, with examples."""
    kinds = {system: _count_kinds(own) for system, own in errors.items()}
    tables = [
        Table(system, ["Kind", "Count", "Gold", "System", "Passage"], list(_kind_rows(own)), _NOTE)
        for system, own in kinds.items()
        if own
    ]
    return ReportPart({"errors": kinds}, tables)


def _count_kinds(errors: Iterable[Error]) -> list[ErrorKind]:
    grouped: dict[tuple[str, str], list[Error]] = defaultdict(list)
    for error in errors:
        grouped[error.kind, error.part].append(error)
    # Examples are spread over the corpus, since neighbours tend to be alike.
    kinds = (
        ErrorKind(*key, len(alike), [*map(_example, alike[:: -(-len(alike) // _EXAMPLES)])])
        for key, alike in sorted(grouped.items())
    )
    return sorted(kinds, key=lambda kind: -kind.count)


def _example(error: Error) -> ErrorExample:
    gold, predicted = error.describe()
    shown = gold or predicted
    assert shown
    first, second = (side and (side.brief or side.text) for side in (gold, predicted))
    return ErrorExample(error.doc_id, first, second, shown.passage)


def _kind_rows(kinds: Iterable[ErrorKind]) -> Iterator[list[Cell]]:
    for kind in kinds:
        name = kind.kind if kind.part == "span" else f"{kind.part}: {kind.kind}"
        for number, example in enumerate(kind.examples):
            head: list[Cell] = ["", ""] if number else [name, kind.count]
            yield [*head, example.gold or "", example.predicted or "", example.passage]


def _columns(noun: str) -> list[str]:
    return ["system", "doc_id", "kind", "side", "part", "label", noun, "passage", "nearest"]


def _rows(errors: Errors, most: int | None = None) -> Iterator[list[str]]:
    """Yield a row for each miss and for each false prediction, up to `most` errors a system."""
    for system, own in errors.items():
        for error in islice(own, most):
            gold, predicted = error.describe()
            for side, mention, other in (("gold", gold, predicted), ("system", predicted, gold)):
                if mention:
                    nearest = other.text if other else ""
                    yield [
                        system,
                        error.doc_id,
                        error.kind,
                        side,
                        error.part,
                        *mention[:3],
                        nearest,
                    ]


def write_errors(path: Path, errors: Errors, noun: str) -> None:
    """Write every error as a table, whose column `noun` holds the event or the span."""
    write_table(path, _columns(noun), _rows(errors), "errors", private=True)


def error_listing(errors: Errors, noun: str) -> LateListing:
    """Return the errors for a format in which a reader can filter them."""

    def make() -> Listing:
        most = _MOST_LISTED // len(errors)
        note = "A row for each miss of the gold's, and for each false prediction of a system's."
        if any(len(own) > most for own in errors.values()):
            note += f" These are each system's first {most:,} errors, and --errors writes all."
        columns = ["Document" if name == "doc_id" else name.capitalize() for name in _columns(noun)]
        table = Table("All errors", columns, list(_rows(errors, most)), note)
        return Listing(table, ["System", "Kind", "Side", "Part", "Label"])

    return LateListing(make)
