"""OmniEvent's unified format, in which an event lists its triggers. Offsets count characters."""

from functools import partial

from msgspec import Struct

from adjudica.io.common.events import UNTYPED
from adjudica.io.common.json_events import (
    Fields,
    Id,
    RecordReader,
    ValueReader,
    convert_value,
    json_event_format,
)
from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import Argument, Event, Trigger

_Position = tuple[int | None, int | None]


class _Mention(Struct):
    mention: str
    position: _Position = (None, None)


class _OmniArgument(Struct):
    role: str
    mentions: list[_Mention] = []


class _OmniTrigger(Struct):
    trigger_word: str
    position: _Position = (None, None)
    arguments: list[_OmniArgument] | None = None


class _OmniEvent(Struct):
    triggers: list[object]
    type: str = ""


class _OmniRecord(Struct):
    id: Id = None
    text: str = ""
    events: list[_OmniEvent] | None = None


def fits(record: Fields) -> bool:
    match record:
        case {"events": [{"triggers": [{"trigger_word": _}, *_]}, *_]}:
            return True
    return record.get("events") == [] and "negative_triggers" in record


def parse(reader: RecordReader) -> DocumentRecord:
    record = reader.fields(_OmniRecord)
    mentions = [(event.type, each) for event in record.events or () for each in event.triggers]
    events = reader.events(mentions, partial(_parse_event, reader.values(record.text, record.id)))
    return reader.record(record.id, record.text, events)


def _parse_event(values: ValueReader, mention: tuple[str, object]) -> Event:
    """Return one trigger as an event, with an argument for each mention of a role's entity."""
    event_type, trigger = mention[0].strip(), convert_value(mention[1], _OmniTrigger)
    arguments = (
        Argument(argument.role, *values.placed(filler.mention, *filler.position))
        for argument in trigger.arguments or ()
        for filler in argument.mentions
    )
    words = Trigger(*values.placed(trigger.trigger_word, *trigger.position))
    return Event(event_type or UNTYPED, tuple(arguments), words)


FORMAT = json_event_format("OmniEvent", parse, fits, in_legacy=False)
