"""MUC templates as GTT writes them: a type and roles, with no trigger."""

from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from adjudica.io.common.events import UNTYPED, span_at
from adjudica.io.common.json_events import (
    Fields,
    Id,
    RecordReader,
    ValueReader,
    convert_value,
    json_event_format,
)
from adjudica.io.common.tokens import detokenize_events, looks_tokenised
from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import Argument, Event

_TYPE = "incident_type"
_MucMention = str | tuple[str, int]
"""A mention's words, in gold with its offset."""


class _MucRecord(Struct):
    docid: Id = None
    doctext: str | None = None
    pred_templates: list[object] | None = None
    gold_templates: list[object] | None = None
    templates: list[object] | None = None


def fits(record: Fields) -> bool:
    in_gold = "templates" in record and ("doctext" in record or "docid" in record)
    return in_gold or "pred_templates" in record or "gold_templates" in record


def parse(reader: RecordReader) -> DocumentRecord:
    record = reader.fields(_MucRecord)
    gold = record.templates if record.gold_templates is None else record.gold_templates
    predicted = reader.wants_predictions("pred_templates", "gold_templates", "templates")
    text = record.doctext or ""
    events = reader.events(
        record.pred_templates if predicted else gold,
        partial(_parse_template, reader.values(text, record.docid)),
    )
    if record.templates is not None or (text and not looks_tokenised(text)):
        return reader.record(record.docid, text, events)
    text, joined = detokenize_events(text, events)
    return replace(
        reader.record(record.docid, text, joined), written=dict(zip(joined, events, strict=True))
    )


def _parse_template(values: ValueReader, value: object) -> Event:
    slots = convert_value(value, dict[str, object])
    event_type = values.cells.event_type(slots.get(_TYPE)) or UNTYPED
    arguments = []
    for role, filled in slots.items():
        if role == _TYPE or not isinstance(filled, list | str):
            continue
        for entity in [filled] if isinstance(filled, str) else filled:
            mentions = convert_value(
                [entity] if isinstance(entity, str) else entity, list[_MucMention]
            )
            pairs = [
                (mention, None) if isinstance(mention, str) else mention for mention in mentions
            ]
            starts = {
                w.strip(): at for w, at in pairs if w.strip() and not values.is_missing(w, role)
            }
            if starts:
                words, *aliases = starts
                span = span_at(values.text, words, starts[words])
                arguments.append(Argument(role, words, span, aliases=tuple(aliases)))
    return Event(event_type, tuple(arguments))


FORMAT = json_event_format("MUC templates", parse, fits)
