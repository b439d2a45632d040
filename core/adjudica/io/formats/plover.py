"""PLOVER's JSON: an event to a record, with its actors' words and codes."""

import re
from collections.abc import Iterator

from msgspec import Struct

from adjudica.io.common.json_events import (
    Fields,
    Id,
    RecordReader,
    ValueReader,
    convert_value,
    json_event_format,
)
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


def parse(reader: RecordReader) -> DocumentRecord | None:
    record, fields = reader.fields(_PloverRecord), reader.fields(dict[str, object])
    if record.event == _HEADER:
        return None
    text = record.text or ""
    values = reader.values(text, record.id)
    details = {"location": record.event_loc} | {role: fields.get(role) for role in _DETAILS}
    arguments = (
        *_parse_actors(values, SOURCE, record.source),
        *_parse_actors(values, TARGET, record.target),
        *(Argument(role, *filler) for role in details for filler in values.fillers(details[role])),
    )
    words = " ".join((record.event_text or "").split())
    trigger = Trigger(words, _find_trigger_span(words, text)) if words else None
    return reader.record(
        record.id, text, (Event(record.event.strip(), arguments, trigger),), is_row=True
    )


def _parse_actors(values: ValueReader, role: str, value: object) -> Iterator[Argument]:
    for item in value if isinstance(value, list) else [value]:
        actor = (
            _PloverActor(item)
            if isinstance(item, str | None)
            else convert_value(item, _PloverActor)
        )
        name = (actor.actor_text or "").strip() or (actor.code or "") + (actor.sector or "")
        if name and not values.is_missing(name, role):
            yield Argument(role, name)


def _find_trigger_span(words: str, text: str) -> Span | None:
    """Find a trigger's words in order, as a span that may have gaps.

    An event's text lists the words that report it, and leaves out those between them.
    """
    ranges: list[tuple[int, int]] = []
    for part in [words] if words in text else words.split():
        after = ranges[-1][1] if ranges else 0
        if not (match := re.compile(rf"(?<!\w){re.escape(part)}(?!\w)").search(text, after)):
            return None
        adjoins = ranges and text[after : match.start()] == " "
        ranges.append((ranges.pop()[0] if adjoins else match.start(), match.end()))
    return Span(tuple(ranges))


FORMAT = json_event_format("PLOVER", parse, fits)
