"""Events and spans that people marked, in our own form. A slip in one is refused, not skipped."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec import DecodeError, Struct
from msgspec.json import decode
from msgspec.structs import replace

from adjudica.base.errors import InputError
from adjudica.model.document import Document
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.parse import Parse
from adjudica.model.span import Range, Span

JsonFields = dict[str, object]
_EVENTS = '[{"type": "190", "arguments": [{"role": "source", "start": 0, "end": 6}]}]'
_SPANS = '[{"start": 0, "end": 6, "label": "PER"}]'


class _MarkedWords(Struct):
    text: str = ""
    start: int | None = None
    end: int | None = None
    ranges: tuple[Range, ...] = ()

    @property
    def span(self) -> Span | None:
        if self.ranges or self.start is None:
            return Span(self.ranges) if self.ranges else None
        return Span(((self.start, self.start + len(self.text) if self.end is None else self.end),))


class _MarkedArgument(_MarkedWords):
    role: str = ""
    code: str = ""
    proposed: str | None = None
    antecedent: _MarkedWords | str | None = None


class _MarkedSpan(_MarkedWords):
    label: str = ""


class _MarkedEvent(Struct):
    type: str | int
    trigger: _MarkedWords | str | None = None
    arguments: (
        list[_MarkedArgument]
        | dict[str, list[_MarkedArgument | str] | _MarkedArgument | str | None]
        | None
    ) = None
    modifiers: tuple[str, ...] = ()
    source: object = None
    target: object = None

    def __post_init__(self) -> None:
        if self.source or self.target:
            raise ValueError('a source or target belongs under "arguments"')


class _MarkedDocument(Struct):
    doc_id: str | int
    text: str
    events: list[_MarkedEvent]
    codes: tuple[str, ...] = ()
    sentence_starts: dict[int, int] | None = None


def events_in(cell: str) -> list[Event]:
    """Places and words are as stated, and either may be missing.

    An antecedent has no field for its words, so they stand as its label until it is placed.
    """
    try:
        given = decode(cell, type=list[_MarkedEvent])
    except DecodeError as error:
        problem = f"these events cannot be read ({error})."
        raise InputError(problem, remedy=f"Write them as {_EVENTS}.") from None
    return [_event(each, _as_stated) for each in given]


def document_in(line: str) -> tuple[Document, tuple[str, ...]]:
    """Undo `document_row`."""
    try:
        given = decode(line, type=_MarkedDocument)
    except DecodeError as error:
        remedy = f"A line has doc_id, text, codes, and events as in {_EVENTS}."
        raise InputError(f"this document cannot be read ({error}).", remedy=remedy) from None
    events = tuple(_event(each, _by_place) for each in given.events)
    document = Document(str(given.doc_id), given.text, events=events)
    if numbers := {start: number for number, start in (given.sentence_starts or {}).items()}:
        document = replace(document, parse=Parse.of_sentences(numbers, len(given.text)))
    return document, given.codes


def document_row(
    document: Document, codes: Sequence[str], numbers: Mapping[int, int]
) -> JsonFields:
    """`codes` say that it was read: for those, or if empty for all. `numbers` go by start."""
    events = [event_row(each, document.text) for each in document.events]
    row: JsonFields = {
        "doc_id": document.id,
        "text": document.text,
        "events": events,
        "codes": [*codes],
    }
    starts = {str(number): start for start, number in numbers.items()}
    return row | ({"sentence_starts": starts} if starts else {})


def spans_in(cell: str) -> list[Argument]:
    """Each as an argument, whose role is its label."""
    try:
        given = decode(cell, type=list[_MarkedSpan])
    except DecodeError as error:
        problem = f"these spans cannot be read ({error})."
        raise InputError(problem, remedy=f"Write them as {_SPANS}.") from None
    return [Argument(each.label, each.text, each.span) for each in given]


def event_row(event: Event, text: str = "") -> JsonFields:
    """With the document's `text`, antecedents get their words."""
    row: JsonFields = {"type": event.type}
    if event.trigger:
        row["trigger"] = {"text": event.trigger.text, **_place(event.trigger.span)}
    row["arguments"] = [_argument_row(each, text) for each in event.arguments]
    return row | ({"modifiers": list(event.modifiers)} if event.modifiers else {})


def span_row(span: Span, text: str = "") -> JsonFields:
    return {**_place(span), **({"label": span.label} if span.label else {}), **_quote(span, text)}


def _argument_row(argument: Argument, text: str) -> JsonFields:
    words = argument.mention or argument.text
    row = {"role": argument.role, "text": words, **_place(argument.span)}
    row |= {"code": argument.text} if argument.mention else {}
    row |= {"proposed": argument.proposed} if argument.proposed else {}
    return row | ({"antecedent": span_row(own, text)} if (own := argument.antecedent) else {})


def _place(span: Span | None) -> JsonFields:
    if span and span.ranges[1:]:
        return {"ranges": [list(each) for each in span.ranges]}
    return {"start": span.extent[0], "end": span.extent[1]} if span else {}


def _quote(span: Span, text: str) -> JsonFields:
    return {"text": " ".join(text[start:end] for start, end in span.ranges)} if text else {}


def _event(given: _MarkedEvent, antecedent: Callable[[_MarkedWords], Span]) -> Event:
    arguments = tuple(_arguments(given, antecedent))
    return Event(str(given.type), arguments, _trigger(given), given.modifiers)


def _as_stated(antecedent: _MarkedWords) -> Span:
    return Span(antecedent.span.ranges if antecedent.span else (), antecedent.text)


def _by_place(antecedent: _MarkedWords) -> Span:
    if not antecedent.span:
        problem = f"the antecedent {antecedent.text!r} has no place."
        raise InputError(problem, remedy="Give its start and end.")
    return antecedent.span


def _trigger(event: _MarkedEvent) -> Trigger | None:
    if isinstance(given := event.trigger, _MarkedWords):
        return Trigger(given.text, given.span)
    return Trigger(given) if given else None


def _arguments(
    event: _MarkedEvent, antecedent: Callable[[_MarkedWords], Span]
) -> Iterator[Argument]:
    given = event.arguments or []
    roles = given.items() if isinstance(given, dict) else [(each.role, each) for each in given]
    for role, fillers in roles:
        for each in fillers if isinstance(fillers, list) else filter(None, [fillers]):
            filler = _MarkedArgument(each) if isinstance(each, str) else each
            meant = filler.antecedent
            span = (
                antecedent(_MarkedWords(meant) if isinstance(meant, str) else meant)
                if meant
                else None
            )
            name, mention = filler.code or filler.text, filler.text if filler.code else None
            yield Argument(role, name, filler.span, span, mention, filler.proposed)
