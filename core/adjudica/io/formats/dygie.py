"""DyGIE++: events or relations by sentence. Offsets count a document's tokens, the end included."""

from functools import partial
from itertools import chain

from msgspec import Struct

from adjudica.io.cells import CellCleaner
from adjudica.io.common.events import BAD_EVENT, BAD_RECORD, UnreadableError
from adjudica.io.common.json_events import (
    Fields,
    Id,
    RecordReader,
    convert_value,
    json_event_format,
)
from adjudica.io.common.tokens import DetokenizedText
from adjudica.io.common.triples import RELATIONS, chooses_relations, triple
from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import Argument, Event, Trigger

_LISTS = ("predicted_events", "predicted_relations", "events", "relations")
"""The first of these that a file has says whether its events or its relations are read."""


class _DygieRecord(Struct):
    sentences: list[list[str]]
    doc_key: Id = None
    events: list[list[object]] | None = None
    predicted_events: list[list[object]] | None = None
    relations: object = None
    predicted_relations: object = None


def fits(record: Fields) -> bool:
    return not record.keys().isdisjoint(_LISTS) and "doc_key" in record and "sentences" in record


def parse(reader: RecordReader) -> DocumentRecord:
    record = reader.fields(_DygieRecord)
    tokens = DetokenizedText([*chain(*record.sentences)])
    cells = reader.context.cells
    if _wants_relations(reader):
        is_predicted = reader.wants_predictions("predicted_relations", "relations")
        stated = record.predicted_relations if is_predicted else record.relations
        relations = convert_value(stated or [], list[list[object]], BAD_RECORD)
        events = reader.events(chain(*relations), partial(_parse_relation, cells, tokens))
    else:
        is_predicted = reader.wants_predictions("predicted_events", "events")
        chosen = record.predicted_events if is_predicted else record.events
        events = reader.events(chain(*chosen or ()), partial(_parse_event, cells, tokens))
    sentences = tokens.sentences(map(len, record.sentences))
    return reader.record(record.doc_key, tokens.text, events, sentences)


def _wants_relations(reader: RecordReader) -> bool:
    file = reader.file
    first = next((key for key in _LISTS if key in file.keys), "")
    is_default = first.endswith(RELATIONS) and not file.is_legacy
    return is_default or chooses_relations(file, reader.context.layout)


def _parse_relation(cells: CellCleaner, tokens: DetokenizedText, value: object) -> Event:
    match value:
        case [int(start1), int(last1), int(start2), int(last2), str(label), *scores]:
            subject, object_ = tokens.words(start1, last1 + 1), tokens.words(start2, last2 + 1)
            return triple(subject, label, object_, cells.number(scores[-1:]))
    raise UnreadableError(f"{BAD_EVENT}: {value!r:.40} is not four offsets and a label")


def _parse_event(cells: CellCleaner, tokens: DetokenizedText, value: object) -> Event:
    parts = [_parse_part(cells, part) for part in convert_value(value, list[list[object]])]
    if not parts:
        raise UnreadableError(f"{BAD_EVENT}: it has no trigger")
    (first, last, event_type, score), *argument_parts = parts
    arguments = (
        Argument(role, *tokens.words(start, end + 1)) for start, end, role, _ in argument_parts
    )
    return Event(event_type, tuple(arguments), Trigger(*tokens.words(first, last + 1)), score=score)


def _parse_part(cells: CellCleaner, value: list[object]) -> tuple[int, int, str, float | None]:
    """Return the first and last token, the label and the score of a trigger or argument.

    A trigger is one token, or a range in some forks. Predictions end in a softmax score.
    """
    match value:
        case [int(first), int(last), str(label), *scores]:
            return first, last, label, cells.number(scores[-1:])
        case [int(first), str(label), *scores]:
            return first, first, label, cells.number(scores[-1:])
    raise UnreadableError(f"{BAD_EVENT}: {value!r:.40} is not offsets and a label")


FORMAT = json_event_format("DyGIE++", parse, fits, has_relations=True)
