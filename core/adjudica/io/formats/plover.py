"""PLOVER's JSON: an event to a record, with its actors' words and codes."""

import re
from collections.abc import Iterator

from msgspec import Struct

from adjudica.io.common.json_events import Fields, Id, RecordReader, json_events, typed
from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import SOURCE, TARGET, Argument, Event, Trigger
from adjudica.model.span import Span

_HEADER = "DOCUMENT"
"""The type of a record that describes the file."""
_DETAILS = ("mode", "context", "size", "dead", "injured")


class _PloverActor(Struct, rename="camel"):
    actor_text: str | None = None
    code: str | None = None
    sector: str | None = None


class _PloverRecord(Struct, rename="camel"):
    event: str
    id: Id = None
    text: str | None = None
    event_text: str | None = None
    source: object = None
    target: object = None
    event_loc: object = None


def fits(record: Fields) -> bool:
    match record:
        case {"event": str(), "eventText": _}:
            return True
        case {"event": str(), "source": [{"actorText": _} | {"code": _}, *_]}:
            return True
    return False


def parse(reading: RecordReader) -> DocumentRecord | None:
    record, fields = reading.fields(_PloverRecord), reading.fields(dict[str, object])
    if record.event == _HEADER:
        return None
    text = record.text or ""
    values = reading.values(text)
    details = {"location": record.event_loc} | {role: fields.get(role) for role in _DETAILS}
    arguments = (
        *_actors(SOURCE, record.source),
        *_actors(TARGET, record.target),
        *(Argument(role, *each) for role in details for each in values.fillers(details[role])),
    )
    words = " ".join((record.event_text or "").split())
    trigger = Trigger(words, _scattered(words, text)) if words else None
    return reading.record(record.id, text, (Event(record.event.strip(), arguments, trigger),))


def _actors(role: str, value: object) -> Iterator[Argument]:
    for each in value if isinstance(value, list) else [value]:
        actor = _PloverActor(each) if isinstance(each, str | None) else typed(each, _PloverActor)
        if name := (actor.actor_text or "").strip() or (actor.code or "") + (actor.sector or ""):
            yield Argument(role, name)


def _scattered(words: str, text: str) -> Span | None:
    """An event's text lists the words that report it, and leaves out those between them."""
    ranges: list[tuple[int, int]] = []
    for part in [words] if words in text else words.split():
        after = ranges[-1][1] if ranges else 0
        if not (found := re.compile(rf"(?<!\w){re.escape(part)}(?!\w)").search(text, after)):
            return None
        adjoins = ranges and text[after : found.start()] == " "
        ranges.append((ranges.pop()[0] if adjoins else found.start(), found.end()))
    return Span(tuple(ranges))


FORMAT = json_events("PLOVER", parse, fits)
