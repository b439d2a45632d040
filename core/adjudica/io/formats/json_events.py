"""Adjudica's own JSON Lines, and the looser forms in which language models write them."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.io.common.contract import EventFormat
from adjudica.io.common.events import BAD_EVENT, BAD_RECORD, UNTYPED, EventContext, UnreadableError
from adjudica.io.common.json_events import (
    ENDINGS,
    Fields,
    Id,
    RecordReader,
    ValueReader,
    any_record,
    read_with,
    typed,
)
from adjudica.io.common.json_records import sample, unfenced
from adjudica.io.files import File
from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import Event

_TYPES = ("type", "event_type", "code")
_TRIGGERS = ("trigger", "trigger_text", "trigger_word", "event_trigger")


class _JsonEvent(Struct):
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


class _JsonDocument(Struct):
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
    yield from read_with(_parse_record, file, context)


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
    others = [key for key in keys if key not in (*_JsonEvent.__struct_fields__, "id", "event_id")]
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


def _parse_record(reading: RecordReader) -> DocumentRecord:
    record, value = reading.fields(_JsonDocument), reading.entry.value
    text = record.text or (record.sentence if isinstance(record.sentence, str) else "")
    predicted = reading.takes("predicted_events", "events")
    is_event = isinstance(value, dict) and not predicted and "events" not in value
    is_event = is_event and reading.fields(_JsonEvent) != _JsonEvent()
    events = reading.events(
        [value] if is_event else listed(record.predicted_events if predicted else record.events),
        partial(_parse_event, reading.values(text)),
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
    is_event = not value.keys().isdisjoint(_JsonEvent.__struct_fields__)
    return [value] if is_event or len(lists) < len(value) or len(events) < len(pairs) else events


def _parse_event(values: ValueReader, value: object) -> Event:
    event = typed(value, _JsonEvent)
    given = event.trigger or event.trigger_text or event.trigger_word or event.event_trigger
    inside = values.cells.scalar(given.get("type")) if isinstance(given, dict) else None
    kind, trigger = "", values.trigger(given)
    for stated in (event.type, event.event_type, event.code, inside):
        if stated is not None and (kind := str(stated).strip()):
            break
    arguments = tuple(values.arguments(event.arguments or event.args))
    if not (kind or trigger or arguments):
        raise UnreadableError(f"{BAD_EVENT}: it has no type, trigger or arguments")
    marks = event.modifiers or ()
    marks = tuple(filter(None, [values.cells.scalar(marks)])) if isinstance(marks, str) else marks
    return Event(kind or UNTYPED, arguments, trigger, marks, values.cells.number(event.score))


FORMAT = EventFormat("Adjudica events", ENDINGS, read, fits=partial(any_record, fits))
