"""MUC templates as GTT writes them: a type and roles, with no trigger."""

from functools import partial

from msgspec import Struct

from adjudica.io.common.events import UNTYPED, span_at
from adjudica.io.common.json_events import Fields, Id, RecordReader, ValueReader, json_events, typed
from adjudica.io.common.tokens import is_tokenised, rejoined
from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import Argument, Event

_TYPE = "incident_type"
_MucMention = str | tuple[str, int]
"""Gold gives each mention's offset too."""


class _MucRecord(Struct):
    docid: Id = None
    doctext: str | None = None
    pred_templates: list[object] | None = None
    gold_templates: list[object] | None = None
    templates: list[object] | None = None


def fits(record: Fields) -> bool:
    in_gold = "templates" in record and ("doctext" in record or "docid" in record)
    return in_gold or "pred_templates" in record or "gold_templates" in record


def parse(reading: RecordReader) -> DocumentRecord:
    record = reading.fields(_MucRecord)
    gold = record.templates if record.gold_templates is None else record.gold_templates
    predicted = reading.takes("pred_templates", "gold_templates", "templates")
    text = record.doctext or ""
    events = reading.events(
        record.pred_templates if predicted else gold, partial(_event, reading.values(text))
    )
    if record.templates is None and (is_tokenised(text) or not text):
        text, events = rejoined(text, events)
    return reading.record(record.docid, text, events)


def _event(values: ValueReader, value: object) -> Event:
    slots = typed(value, dict[str, object])
    kind = values.cells.scalar(slots.get(_TYPE)) or UNTYPED
    arguments = []
    for role, filled in slots.items():
        if role == _TYPE or not isinstance(filled, list | str):
            continue
        for entity in [filled] if isinstance(filled, str) else filled:
            mentions = typed([entity] if isinstance(entity, str) else entity, list[_MucMention])
            pairs = [(each, None) if isinstance(each, str) else each for each in mentions]
            starts = {w.strip(): at for w, at in pairs if w.strip()}
            if starts:
                words, *aliases = starts
                span = span_at(values.text, words, starts[words])
                arguments.append(Argument(role, words, span, aliases=tuple(aliases)))
    return Event(kind, tuple(arguments))


FORMAT = json_events("MUC templates", parse, fits)
