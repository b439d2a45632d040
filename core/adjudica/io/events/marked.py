"""Hand-annotated events and spans in Adjudica's own JSON. A mistake is refused, not skipped."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec import DecodeError, Struct
from msgspec.json import decode
from msgspec.structs import replace

from adjudica.base.errors import InputError
from adjudica.model.document import Document
from adjudica.model.event import OBJECT, SUBJECT, Argument, Event, Trigger
from adjudica.model.parse import Parse
from adjudica.model.span import Range, Span

JsonFields = dict[str, object]
_EVENTS_EXAMPLE = '[{"type": "190", "arguments": [{"role": "source", "start": 0, "end": 6}]}]'
_SPANS_EXAMPLE = '[{"start": 0, "end": 6, "label": "PER"}]'


class _WordsJson(Struct):
    text: str = ""
    start: int | None = None
    end: int | None = None
    ranges: tuple[Range, ...] = ()

    @property
    def span(self) -> Span | None:
        if self.ranges or self.start is None:
            return Span(self.ranges) if self.ranges else None
        return Span(((self.start, self.start + len(self.text) if self.end is None else self.end),))


class _ArgumentJson(_WordsJson):
    role: str = ""
    code: str = ""
    proposed: str | None = None
    antecedent: _WordsJson | str | None = None


class _SpanJson(_WordsJson):
    label: str = ""


class _EventJson(Struct):
    type: str | int
    trigger: _WordsJson | str | None = None
    arguments: (
        list[_ArgumentJson]
        | dict[str, list[_ArgumentJson | str] | _ArgumentJson | str | None]
        | None
    ) = None
    modifiers: tuple[str, ...] = ()
    source: object = None
    target: object = None

    def __post_init__(self) -> None:
        if self.source or self.target:
            raise ValueError('a source or target belongs under "arguments"')


class _DocumentJson(Struct):
    doc_id: str | int
    text: str
    events: list[_EventJson]
    codes: tuple[str, ...] = ()
    sentence_starts: dict[int, int] | None = None


def parse_events(cell: str) -> list[Event]:
    """Parse the events in a cell. Offsets and words are as stated, and either may be missing.

    An antecedent has no field for its words, so they stand as its label until it is located.
    """
    try:
        events = decode(cell, type=list[_EventJson])
    except DecodeError as error:
        problem = f"these events cannot be read ({error})."
        raise InputError(problem, remedy=f"Write them as {_EVENTS_EXAMPLE}.") from None
    return [_to_event(event, _antecedent_as_stated) for event in events]


def parse_document(line: str) -> tuple[Document, tuple[str, ...]]:
    """Parse a line that `document_row` wrote, into its document and the codes it was read for."""
    try:
        row = decode(line, type=_DocumentJson)
    except DecodeError as error:
        remedy = f"A line has doc_id, text, codes, and events as in {_EVENTS_EXAMPLE}."
        raise InputError(f"this document cannot be read ({error}).", remedy=remedy) from None
    events = tuple(_to_event(event, _antecedent_by_offsets) for event in row.events)
    document = Document(str(row.doc_id), row.text, events=events)
    if numbers := {start: number for number, start in (row.sentence_starts or {}).items()}:
        document = replace(document, parse=Parse.of_sentences(numbers, len(row.text)))
    return document, row.codes


def document_row(
    document: Document, codes: Sequence[str], numbers: Mapping[int, int]
) -> JsonFields:
    """Return a document as a JSON object.

    `codes` are those that it was read for, or empty for all. `numbers` are its sentences' numbers
    by start offset.
    """
    events = [event_row(event, document.text) for event in document.events]
    row: JsonFields = {
        "doc_id": document.id,
        "text": document.text,
        "events": events,
        "codes": [*codes],
    }
    starts = {str(number): start for start, number in numbers.items()}
    return row | ({"sentence_starts": starts} if starts else {})


def parse_spans(cell: str) -> list[Argument]:
    """Parse the spans in a cell, each as an argument whose role is its label."""
    try:
        spans = decode(cell, type=list[_SpanJson])
    except DecodeError as error:
        problem = f"these spans cannot be read ({error})."
        raise InputError(problem, remedy=f"Write them as {_SPANS_EXAMPLE}.") from None
    return [Argument(span.label, span.text, span.span) for span in spans]


def event_row(event: Event, text: str = "") -> JsonFields:
    """Return an event as a JSON object. With the document's `text`, antecedents get their words."""
    row: JsonFields = {"type": event.type}
    if event.trigger:
        row["trigger"] = {"text": event.trigger.text, **_offset_fields(event.trigger.span)}
    row["arguments"] = [_argument_row(argument, text) for argument in event.arguments]
    return row | ({"modifiers": list(event.modifiers)} if event.modifiers else {})


def triple_row(triple: Event) -> JsonFields:
    """Return a triple as a JSON object of its three parts' words."""
    subject, object_ = (argument.text for argument in triple.arguments)
    return {SUBJECT: subject, "relation": triple.type, OBJECT: object_}


def span_row(span: Span, text: str = "") -> JsonFields:
    """Return a span as a JSON object, which quotes its words if the `text` is given."""
    return {
        **_offset_fields(span),
        **({"label": span.label} if span.label else {}),
        **_quote_field(span, text),
    }


def _argument_row(argument: Argument, text: str) -> JsonFields:
    words = argument.mention or argument.text
    row = {"role": argument.role, "text": words, **_offset_fields(argument.span)}
    row |= {"code": argument.text} if argument.mention else {}
    row |= {"proposed": argument.proposed} if argument.proposed else {}
    return row | ({"antecedent": span_row(span, text)} if (span := argument.antecedent) else {})


def _offset_fields(span: Span | None) -> JsonFields:
    if span and span.ranges[1:]:
        return {"ranges": [list(part) for part in span.ranges]}
    return {"start": span.extent[0], "end": span.extent[1]} if span else {}


def _quote_field(span: Span, text: str) -> JsonFields:
    return {"text": " ".join(text[start:end] for start, end in span.ranges)} if text else {}


def _to_event(event: _EventJson, antecedent: Callable[[_WordsJson], Span]) -> Event:
    arguments = tuple(_to_arguments(event, antecedent))
    return Event(str(event.type), arguments, _to_trigger(event), event.modifiers)


def _antecedent_as_stated(antecedent: _WordsJson) -> Span:
    return Span(antecedent.span.ranges if antecedent.span else (), antecedent.text)


def _antecedent_by_offsets(antecedent: _WordsJson) -> Span:
    if not antecedent.span:
        problem = f"the antecedent {antecedent.text!r} has no place."
        raise InputError(problem, remedy="Give its start and end.")
    return antecedent.span


def _to_trigger(event: _EventJson) -> Trigger | None:
    if isinstance(trigger := event.trigger, _WordsJson):
        return Trigger(trigger.text, trigger.span)
    return Trigger(trigger) if trigger else None


def _to_arguments(
    event: _EventJson, antecedent: Callable[[_WordsJson], Span]
) -> Iterator[Argument]:
    arguments = event.arguments or []
    roles = (
        arguments.items()
        if isinstance(arguments, dict)
        else [(argument.role, argument) for argument in arguments]
    )
    for role, fillers in roles:
        for value in fillers if isinstance(fillers, list) else filter(None, [fillers]):
            filler = _ArgumentJson(value) if isinstance(value, str) else value
            referent = filler.antecedent
            span = (
                antecedent(_WordsJson(referent) if isinstance(referent, str) else referent)
                if referent
                else None
            )
            name, mention = filler.code or filler.text, filler.text if filler.code else None
            yield Argument(role, name, filler.span, span, mention, filler.proposed)
