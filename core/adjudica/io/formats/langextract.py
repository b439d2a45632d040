"""langextract's results: a class, its text and attributes, as a type, a trigger and arguments."""

from functools import partial

from msgspec import Struct

from adjudica.io.common.events import UNTYPED
from adjudica.io.common.json_events import (
    Fields,
    Id,
    RecordReader,
    ValueReader,
    json_events,
    offset,
    placed,
    typed,
)
from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import Event, Trigger


class _Interval(Struct):
    start_pos: object = None
    end_pos: object = None


class _Extraction(Struct):
    extraction_class: str
    extraction_text: str | None = None
    char_interval: _Interval | None = None
    attributes: dict[str, object] | None = None


class _LangextractRecord(Struct):
    document_id: Id = None
    text: str | None = None
    extractions: list[object] | None = None


def fits(record: Fields) -> bool:
    match record:
        case {"extractions": [{"extraction_class": _}, *_]}:
            return True
    return "document_id" in record and record.get("extractions", True) in (None, [])


def parse(reading: RecordReader) -> DocumentRecord:
    record = reading.fields(_LangextractRecord)
    text = record.text or ""
    events = reading.events(record.extractions, partial(_event, reading.values(text)))
    return reading.record(record.document_id, text, events)


def _event(values: ValueReader, value: object) -> Event:
    found = typed(value, _Extraction)
    place = found.char_interval or _Interval()
    words, span = placed(
        values.text, found.extraction_text or "", offset(place.start_pos), offset(place.end_pos)
    )
    arguments = tuple(values.arguments(found.attributes))
    return Event(
        found.extraction_class.strip() or UNTYPED,
        arguments,
        Trigger(words, span) if words else None,
    )


FORMAT = json_events("langextract", parse, fits)
