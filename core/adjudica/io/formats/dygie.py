"""DyGIE++: events by sentence, with offsets that count the document's tokens, the end included."""

from functools import partial
from itertools import chain

from msgspec import Struct

from adjudica.io.cells import CellCleaner
from adjudica.io.common.events import BAD_EVENT, UnreadableError
from adjudica.io.common.json_events import (
    Fields,
    Id,
    RecordReader,
    convert_value,
    json_event_format,
)
from adjudica.io.common.tokens import DetokenizedText
from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import Argument, Event, Trigger


class _DygieRecord(Struct):
    sentences: list[list[str]]
    doc_key: Id = None
    events: list[list[object]] | None = None
    predicted_events: list[list[object]] | None = None


def fits(record: Fields) -> bool:
    has_events = "events" in record or "predicted_events" in record
    return has_events and "doc_key" in record and "sentences" in record


def parse(reader: RecordReader) -> DocumentRecord:
    record = reader.fields(_DygieRecord)
    tokens = DetokenizedText([*chain(*record.sentences)])
    chosen = (
        record.predicted_events
        if reader.wants_predictions("predicted_events", "events")
        else record.events
    )
    events = reader.events(
        chain(*chosen or ()), partial(_parse_event, reader.context.cells, tokens)
    )
    sentences = tokens.sentences(map(len, record.sentences))
    return reader.record(record.doc_key, tokens.text, events, sentences)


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


FORMAT = json_event_format("DyGIE++", parse, fits)
