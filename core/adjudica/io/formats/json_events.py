"""Adjudica's own JSON Lines, and the looser forms in which language models write them."""

from collections.abc import Iterator
from functools import partial

import msgspec
from msgspec import Struct

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.io.cells import CellCleaner
from adjudica.io.common.contract import EventFormat
from adjudica.io.common.events import BAD_EVENT, BAD_RECORD, UNTYPED, EventContext, UnreadableError
from adjudica.io.common.json_events import (
    ENDINGS,
    Fields,
    Id,
    RecordReader,
    ValueReader,
    any_record,
    holds,
    parsed,
    placed,
    read_with,
    stated_id,
    typed,
)
from adjudica.io.common.json_records import sample, unfenced, value_of, wanted_lines
from adjudica.io.files import File, JsonRecord
from adjudica.model.corpus import DocumentRecord, Rejected
from adjudica.model.document import Document
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.span import Span

_TYPES = ("type", "event_type", "code")
_TRIGGERS = ("trigger", "trigger_text", "trigger_word", "event_trigger")


class _JsonTrigger(Struct, gc=False, forbid_unknown_fields=True):
    text: str
    start: int | None = None
    end: int | None = None


class _JsonArgument(Struct, gc=False, forbid_unknown_fields=True):
    role: str
    text: str
    start: int | None = None
    end: int | None = None


class _JsonEvent(Struct, gc=False):
    type: str = ""
    event_type: str = ""
    arguments: list[_JsonArgument] | dict[str, str | list[str] | None] | None = None
    args: None = None
    trigger_text: None = None
    trigger_word: None = None
    event_trigger: None = None
    trigger: _JsonTrigger | str | None = None
    score: float | None = None
    modifiers: tuple[str, ...] = ()


class _JsonDocument(Struct, gc=False):
    """The usual line, which is decoded in one step."""

    doc_id: str | int
    events: list[_JsonEvent]
    text: str = ""
    sentence: str = ""
    sentence_number: int | None = None


class _LooseEvent(Struct):
    type: Id = None
    event_type: Id = None
    code: Id = None
    trigger: object = None
    trigger_text: object = None
    trigger_word: object = None
    event_trigger: object = None
    arguments: object = None
    args: object = None
    score: object = None
    modifiers: tuple[str, ...] | str | None = None


class _LooseRecord(Struct):
    doc_id: Id | float = None
    document_id: Id = None
    id: object = None
    text: str | None = None
    sentence: object = None
    sentence_number: int | None = None
    events: object = None
    predicted_events: object = None


def fits(record: Fields) -> bool:
    events = record.get("predicted_events") or record.get("events")
    if isinstance(events, list) and events:
        keys = ("type", "event_type", "trigger", "arguments")
        return any(isinstance(each, dict) and not each.keys().isdisjoint(keys) for each in events)
    return isinstance(events, list | str | dict) or _is_event(record)


def _is_event(record: Fields) -> bool:
    return "events" not in record and isinstance(record.get("arguments"), list | dict)


def read(file: File, context: EventContext) -> Iterator[DocumentRecord]:
    context.diagnostics += _unread(file)
    if stated_id(file, context) or holds(file, "predicted_events") or not file.is_json_lines:
        yield from read_with(_loose, file, context)
        return
    decode, path = msgspec.json.Decoder(_JsonDocument).decode, file.path
    suspect = context.cells.empty | context.cells.doubtful
    for place, line in wanted_lines(file, context):
        try:
            usual = decode(line)
            text, doc_id = usual.text or usual.sentence, str(usual.doc_id).strip()
            events = tuple([_event(event, text, suspect, context.cells) for event in usual.events])
        except (msgspec.DecodeError, RecursionError, UnreadableError):
            doc_id = ""
        if doc_id:
            document = Document(doc_id, text, events=events)
            yield DocumentRecord(document, place, path, place, usual.sentence_number)
            continue
        try:
            entry = JsonRecord(place, place, value_of(line))
        except UnreadableError as error:
            context.rejected.append(Rejected(path, place, str(error)))
        else:
            if record := parsed(RecordReader(file, context, entry), _loose):
                yield record


def _unread(file: File) -> Iterator[Diagnostic]:
    """Events may keep their type, trigger or arguments under keys of their own."""
    records = (entry.value for entry in sample(file) if isinstance(entry.value, dict))
    events = [
        (event, str(record.get("text") or record.get("sentence") or ""))
        for record in records
        if isinstance(record.get("events"), list)
        for event in record["events"]
        if isinstance(event, dict)
    ]
    keys = dict.fromkeys(key for event, _ in events for key in event).keys()
    others = [key for key in keys if key not in (*_LooseEvent.__struct_fields__, "id", "event_id")]
    if others and keys.isdisjoint(("arguments", "args")):
        yield Diagnostic(
            "unread-arguments",
            f'{file.path}: its events have no "arguments", and {listing(others, 6)} went unread. '
            "Name each role with --role ROLE=KEY.",
            "--role",
        )
    elif keys.isdisjoint(_TRIGGERS):
        quoted = [k for k in others if any(_is_in(text, event.get(k)) for event, text in events)]
        if quoted:
            yield Diagnostic(
                "unread-trigger",
                f'{file.path}: its events have no "trigger", and {listing(quoted, 6)} went unread. '
                "If one is the trigger, say so with --column trigger=KEY.",
                "--column",
            )
    if others and keys.isdisjoint(_TYPES):
        yield Diagnostic(
            "untyped-events",
            f'{file.path}: its events have no "type", so each is an "{UNTYPED}". If it is among '
            f"{listing(others, 6)}, say so with --column code=KEY.",
            "--column",
        )


def _is_in(text: str, value: object) -> bool:
    words = value.get("text") if isinstance(value, dict) else value
    return isinstance(words, str) and bool(words.strip()) and words in text


def _event(event: _JsonEvent, text: str, suspect: frozenset[str], cells: CellCleaner) -> Event:  # noqa: C901
    """Gives what `_loose_event` would. It is written out, as it may run a million times."""
    if not (kind := event.type.strip() or event.event_type.strip()):
        raise UnreadableError
    arguments = []
    if isinstance(event.arguments, list):
        for each in event.arguments:
            role, words, start, end = each.role.strip(), each.text.strip(), each.start, each.end
            if not role:
                raise UnreadableError
            if words in suspect and not cells.quote(words, text):
                continue
            if start is None:
                arguments.append(Argument(role, words))
            elif start >= 0 and end == start + len(words) and text[start:end] == words:
                arguments.append(Argument(role, words, Span(((start, end),))))
            else:
                arguments.append(Argument(role, *placed(text, each.text, start, end)))
    elif event.arguments:
        for role, value in event.arguments.items():
            if not role.strip():
                raise UnreadableError
            for filler in [value] if isinstance(value, str) else value or ():
                if (words := filler.strip()) not in suspect or cells.quote(words, text):
                    arguments.append(Argument(role.strip(), words))
    given, trigger = event.trigger, None
    if isinstance(given, _JsonTrigger):
        words, start, end = given.text.strip(), given.start, given.end
        if words in suspect and not cells.quote(words, text):
            pass
        elif (
            start is not None
            and start >= 0
            and end == start + len(words)
            and text[start:end] == words
        ):
            trigger = Trigger(words, Span(((start, end),)))
        else:
            trigger = Trigger(*placed(text, given.text, start, end))
    elif given and ((words := given.strip()) not in suspect or cells.quote(words, text)):
        trigger = Trigger(words)
    return Event(kind, tuple(arguments), trigger, event.modifiers, event.score)


def _loose(reading: RecordReader) -> DocumentRecord:
    record, value = reading.fields(_LooseRecord), reading.entry.value
    text = record.text or (record.sentence if isinstance(record.sentence, str) else "")
    predicted = reading.takes("predicted_events", "events")
    is_event = isinstance(value, dict) and not predicted and "events" not in value
    is_event = is_event and reading.fields(_LooseEvent) != _LooseEvent()
    events = reading.events(
        [value] if is_event else listed(record.predicted_events if predicted else record.events),
        partial(_loose_event, reading.values(text)),
    )
    ids = map(reading.context.cells.scalar, (record.doc_id, record.document_id, record.id))
    return reading.record(next(filter(None, ids), None), text, events, None, record.sentence_number)


def listed(events: object) -> list[object]:
    """From a list, one event, an object from types to lists, or the text of any of those."""
    if isinstance(events, str):
        events = unfenced(events) if events.strip() else None
    if isinstance(events, dict):
        events = events.get("events", _by_type(events))
    if not isinstance(events, list | None):
        raise UnreadableError(f'{BAD_RECORD}: "events" is {events!r:.40}, and not a list')
    return events or []


def _by_type(value: dict[str, object]) -> list[object]:
    """Or else the object is itself an event."""
    lists = {kind: own for kind, own in value.items() if isinstance(own, list)}
    pairs = [(kind, each) for kind, own in lists.items() for each in own]
    events: list[object] = [
        {"type": kind, **each}
        for kind, each in pairs
        if isinstance(each, dict) and not each.keys().isdisjoint((*_TRIGGERS, "arguments", "args"))
    ]
    is_event = not value.keys().isdisjoint(_LooseEvent.__struct_fields__)
    return [value] if is_event or len(lists) < len(value) or len(events) < len(pairs) else events


def _loose_event(values: ValueReader, value: object) -> Event:
    event = typed(value, _LooseEvent)
    given = event.trigger or event.trigger_text or event.trigger_word or event.event_trigger
    inside = values.cells.scalar(given.get("type")) if isinstance(given, dict) else None
    stated = (event.type, event.event_type, event.code, inside)
    kinds = (str(each).strip() for each in stated if each is not None)
    kind, trigger = next(filter(None, kinds), ""), values.trigger(given)
    arguments = tuple(values.arguments(event.arguments or event.args))
    if not (kind or trigger or arguments):
        raise UnreadableError(f"{BAD_EVENT}: it has no type, trigger or arguments")
    marks = event.modifiers or ()
    marks = tuple(filter(None, [values.cells.scalar(marks)])) if isinstance(marks, str) else marks
    return Event(kind or UNTYPED, arguments, trigger, marks, values.cells.number(event.score))


FORMAT = EventFormat("Adjudica events", ENDINGS, read, fits=partial(any_record, fits))
