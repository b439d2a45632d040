"""DyGIE++: events by sentence, with offsets that count the document's tokens, the end included."""

from functools import partial
from itertools import chain

from msgspec import Struct

from adjudica.io.cells import CellCleaner
from adjudica.io.common.events import BAD_EVENT, UnreadableError
from adjudica.io.common.json_events import Fields, Id, RecordReader, json_events, typed
from adjudica.io.common.tokens import Joined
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


def parse(reading: RecordReader) -> DocumentRecord:
    record = reading.fields(_DygieRecord)
    joined = Joined([*chain(*record.sentences)])
    chosen = (
        record.predicted_events if reading.takes("predicted_events", "events") else record.events
    )
    events = reading.events(chain(*chosen or ()), partial(_event, reading.context.cells, joined))
    sentences = joined.sentences(map(len, record.sentences))
    return reading.record(record.doc_key, joined.text, events, sentences)


def _event(cells: CellCleaner, joined: Joined, value: object) -> Event:
    parts = [_part(cells, part) for part in typed(value, list[list[object]])]
    if not parts:
        raise UnreadableError(f"{BAD_EVENT}: it has no trigger")
    (first, last, kind, score), *rest = parts
    arguments = (Argument(role, *joined.words(start, end + 1)) for start, end, role, _ in rest)
    return Event(kind, tuple(arguments), Trigger(*joined.words(first, last + 1)), score=score)


def _part(cells: CellCleaner, value: list[object]) -> tuple[int, int, str, float | None]:
    """A trigger is one token, or a range in some forks. Predictions end in a softmax score."""
    match value:
        case [int(first), int(last), str(label), *scores]:
            return first, last, label, cells.number(scores[-1:])
        case [int(first), str(label), *scores]:
            return first, first, label, cells.number(scores[-1:])
    raise UnreadableError(f"{BAD_EVENT}: {value!r:.40} is not offsets and a label")


FORMAT = json_events("DyGIE++", parse, fits)
