"""Adjudica's own JSON Lines, and the looser forms in which language models write them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from sys import intern

import msgspec
from msgspec import Struct

from adjudica.io.cells import CellCleaner
from adjudica.io.common.contract import EventFormat
from adjudica.io.common.event_lists import (
    ARGUMENT_KEYS,
    TRIGGER_KEYS,
    TYPE_KEYS,
    EventList,
    list_events,
)
from adjudica.io.common.events import BAD_EVENT, UNTYPED, EventContext, UnreadableError, shared_span
from adjudica.io.common.json_events import (
    ENDINGS,
    Fields,
    Id,
    RecordReader,
    ValueReader,
    any_record,
    convert_value,
    has_key,
    parse_records,
)
from adjudica.io.common.json_records import sample_records
from adjudica.io.common.triples import parse_triple, triple_parts
from adjudica.io.common.unread import check_unread_keys
from adjudica.io.common.verdicts import GoldVerdicts
from adjudica.io.files import File
from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import Argument, Event, Trigger

_PART_KEYS = frozenset((*TRIGGER_KEYS, *ARGUMENT_KEYS))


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


class _PlainPart(Struct, gc=False):
    text: str
    start: int
    end: int
    role: str = ""
    aliases: None = None
    antecedent: None = None


class _PlainEvent(Struct, forbid_unknown_fields=True, gc=False):
    """The form that programs mostly write, in which every part has its words and offsets."""

    type: str
    trigger: _PlainPart
    arguments: list[_PlainPart]
    modifiers: tuple[str, ...] = ()
    score: float | None = None
    id: object = None


class _PlainLine(Struct, gc=False):
    doc_id: str | int
    text: str
    events: list[_PlainEvent]
    sentence_number: int | None = None
    document_id: None = None


class _PlainRecord(Struct, gc=False):
    """A line whose events needed no tidying and no notice."""

    line: _PlainLine
    events: tuple[Event, ...]


_decode_plain = msgspec.json.Decoder(_PlainLine).decode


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
        return any(
            isinstance(event, dict) and not event.keys().isdisjoint(keys) for event in events
        )
    return isinstance(events, list | str | dict) or _is_event(record)


def read(file: File, context: EventContext) -> Iterator[DocumentRecord]:
    _check_keys(file, context)
    verdicts = gold_verdicts(file) if context.layout.side == "gold" else None
    shortcut = None if has_key(file, "predicted_events") else partial(_plain_record, context.cells)
    yield from parse_records(partial(_parse_record, verdicts), file, context, shortcut)
    if verdicts:
        verdicts.report(file.path, context)


def gold_verdicts(file: File) -> GoldVerdicts | None:
    """Return the verdicts of a file whose lines are judged events."""
    return GoldVerdicts.of([record.value for record in sample_records(file)])


def _is_event(record: Fields) -> bool:
    return "events" not in record and isinstance(record.get("arguments"), list | dict)


def _is_triple(file: File, value: object) -> bool:
    if isinstance(value, dict) and not _PART_KEYS.isdisjoint(value):
        return False
    return not file.is_legacy and triple_parts(value) is not None


def _sample_events(file: File) -> Iterator[tuple[Fields, str]]:
    """Yield the events of the first records, each with its text."""
    for record in (r.value for r in sample_records(file) if isinstance(r.value, dict)):
        text = str(record.get("text") or record.get("sentence") or "")
        if isinstance(stated := record.get("predicted_events") or record.get("events"), list | str):
            with suppress(UnreadableError):
                events = list_events(stated, file.is_legacy).values
                yield from ((event, text) for event in events if isinstance(event, dict))


def _check_keys(file: File, context: EventContext) -> None:
    """Check for events that keep their type, trigger or arguments under keys of their own."""
    events = [(event, text) for event, text in _sample_events(file) if not _is_triple(file, event)]
    if not events:
        return
    keys = dict.fromkeys(key for event, _ in events for key in event).keys()
    unread = [key for key in keys if key not in (*_JsonEvent.__struct_fields__, "id", "event_id")]
    parts = {"type": TYPE_KEYS, "trigger": TRIGGER_KEYS, "arguments": ARGUMENT_KEYS}
    lacking = [part for part, names in parts.items() if keys.isdisjoint(names)]
    if any(isinstance(t := event.get("trigger"), dict) and "type" in t for event, _ in events):
        lacking = [part for part in lacking if part != "type"]
    check_unread_keys(file, context, events, unread, lacking)


def _parse_record(verdicts: GoldVerdicts | None, reader: RecordReader) -> DocumentRecord:
    if isinstance(value := reader.json_record.value, _PlainRecord):
        reader.context.answers.count(False, None)
        line = value.line
        return reader.record(line.doc_id, line.text, value.events, None, line.sentence_number)
    record = reader.fields(_JsonDocument)
    text = record.text or (record.sentence if isinstance(record.sentence, str) else "")
    ids = map(reader.context.cells.scalar, (record.doc_id, record.document_id, record.id))
    doc_id = next(filter(None, ids), None)
    predicted = reader.wants_predictions("predicted_events", "events")
    is_event = isinstance(value, dict) and not predicted and "events" not in value
    is_event = is_event and reader.fields(_JsonEvent) != _JsonEvent()
    file, stated = reader.file, record.predicted_events if predicted else record.events
    listed = EventList([value]) if is_event else list_events(stated, file.is_legacy)
    parse_event = partial(_parse_event, file, listed.is_answer, reader.values(text, doc_id))
    events = tuple(listed.parse(parse_event, file, reader.json_record.line, reader.context))
    if verdicts and is_event:
        events = tuple(filter(None, (verdicts.upheld(event, value) for event in events)))
    return reader.record(doc_id, text, events, None, record.sentence_number, is_event)


def _plain_record(cells: CellCleaner, written: str | dict[str, object]) -> _PlainRecord | None:
    """Read a record in which nothing needs tidying or a notice, or return None for any other.

    `_parse_record` asks many questions of each value, and takes three times as long.
    """
    try:
        line = (
            _decode_plain(written)
            if isinstance(written, str)
            else msgspec.convert(written, _PlainLine)
        )
    except (msgspec.DecodeError, RecursionError):
        return None
    events, text, special = [], line.text, cells.special
    if not text or str(line.doc_id).strip() in special:
        return None
    for event in line.events:
        trigger, arguments = event.trigger, []
        for part in (trigger, *event.arguments):
            words, start, end = part.text, part.start, part.end
            fits = 0 <= start == end - len(words) and text[start:end] == words == words.strip()
            if not fits or words in special:
                return None
            if part is not trigger:
                if not (role := part.role.strip()):
                    return None
                arguments.append(Argument(intern(role), words, shared_span(start, end)))
        kind = intern(event.type.strip())
        if not kind:
            return None
        head = Trigger(trigger.text, shared_span(trigger.start, trigger.end))
        score = None if event.score is None else cells.number(event.score)
        events.append(Event(kind, tuple(arguments), head, event.modifiers, score))
    return _PlainRecord(line, tuple(events))


def _parse_event(file: File, in_answer: bool, values: ValueReader, value: object) -> Event:
    # In a list that is called "events", three strings may as well be a type, trigger and argument.
    if (in_answer or isinstance(value, dict)) and _is_triple(file, value):
        score = values.cells.number(value.get("score")) if isinstance(value, dict) else None
        if triple := parse_triple(values, value, score):
            return triple
    event = convert_value(value, _JsonEvent)
    stated_trigger = (
        event.trigger or event.trigger_text or event.trigger_word or event.event_trigger
    )
    trigger_type = None
    if isinstance(stated_trigger, dict) and "type" in stated_trigger:
        trigger_type = values.cells.event_type(stated_trigger["type"])
    event_type, trigger = "", values.trigger(stated_trigger)
    for stated in (event.type, event.event_type, event.code, trigger_type):
        if stated is not None and (event_type := intern(str(stated).strip())):
            break
    arguments = tuple(values.arguments(event.arguments or event.args))
    if not (event_type or trigger or arguments):
        raise UnreadableError(f"{BAD_EVENT}: it has no type, trigger or arguments")
    modifiers = event.modifiers or ()
    modifiers = (
        tuple(filter(None, [values.cells.scalar(modifiers)]))
        if isinstance(modifiers, str)
        else modifiers
    )
    score = None if event.score is None else values.cells.number(event.score)
    return Event(event_type or UNTYPED, arguments, trigger, modifiers, score)


FORMAT = EventFormat("Adjudica events", ENDINGS, read, fits=partial(any_record, fits))
