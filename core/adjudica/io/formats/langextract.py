"""langextract's results: a class, its text and attributes, as a type, a trigger and arguments."""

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
    parse_offset,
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


def parse(reader: RecordReader) -> DocumentRecord:
    record = reader.fields(_LangextractRecord)
    text = record.text or ""
    events = reader.events(record.extractions, partial(_parse_event, reader.values(text)))
    return reader.record(record.document_id, text, events)


def _parse_event(values: ValueReader, value: object) -> Event:
    extraction = convert_value(value, _Extraction)
    interval = extraction.char_interval or _Interval()
    words, span = values.placed(
        extraction.extraction_text or "",
        parse_offset(interval.start_pos),
        parse_offset(interval.end_pos),
        is_aligned=True,
    )
    arguments = tuple(values.arguments(extraction.attributes))
    return Event(
        extraction.extraction_class.strip() or UNTYPED,
        arguments,
        Trigger(words, span) if words else None,
    )


FORMAT = json_event_format("langextract", parse, fits)
