"""OneIE's input and output, and the forms that TextEE and WikiEvents took from it.

Offsets count the record's tokens, and the end is excluded.
"""

import re
from collections.abc import Mapping
from functools import partial

from msgspec import Struct

from adjudica.io.cells import CellCleaner
from adjudica.io.common.events import BAD_EVENT, UNTYPED, UnreadableError
from adjudica.io.common.json_events import Fields, Id, RecordReader, json_events, offset, typed
from adjudica.io.common.tokens import Joined
from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.span import Span


class _OneieMention(Struct):
    """An entity, a trigger or an argument."""

    id: Id = None
    entity_id: Id = None
    role: str = ""
    text: str | None = None
    start: object = None
    end: object = None

    def words(self, joined: Joined, stated: str | None = None) -> tuple[str, Span | None]:
        return joined.words(offset(self.start) or 0, offset(self.end) or 0, stated or self.text)


class _OneieEvent(Struct):
    trigger: _OneieMention
    event_type: str = UNTYPED
    arguments: list[_OneieMention] | None = None
    score: object = None


class _LabelledTuple(Struct, array_like=True):
    """In predictions: a start, an end and a label, or for a role its trigger and entity."""

    first: int
    second: int
    label: str
    more: object = None
    """A score from OneIE, or the words from TextEE."""


class _Predicted(Struct):
    trigger: _LabelledTuple
    arguments: list[_LabelledTuple] = []


class _PredictedGraph(Struct):
    triggers: list[_LabelledTuple] = []
    entities: list[_LabelledTuple] = []
    roles: list[_LabelledTuple] = []


class _OneieRecord(Struct):
    tokens: list[str]
    doc_id: Id = None
    sent_id: Id = None
    wnd_id: Id = None
    sentences: object = None
    entity_mentions: list[_OneieMention] | None = None
    event_mentions: list[object] | None = None
    events: list[object] | None = None
    graph: _PredictedGraph | None = None


def fits(record: Fields) -> bool:
    match record:
        case {"tokens": list(), "event_mentions": list()} | {"graph": {"triggers": list()}}:
            return True
        case {"tokens": list(), "events": [{"trigger": [int(), int(), *_]}, *_]}:
            return True
    return False


def parse(reading: RecordReader) -> DocumentRecord:
    record = reading.fields(_OneieRecord)
    joined, cells = Joined(record.tokens), reading.context.cells
    if reading.takes("graph", "event_mentions"):
        graph = record.graph or _PredictedGraph()
        events = reading.events(
            range(len(graph.triggers)), partial(_of_graph, cells, joined, graph)
        )
    elif reading.takes("events", "event_mentions") and _has_predictions(record):
        events = reading.events(record.events, partial(_predicted, joined))
    else:
        entities = {str(e.id): e for e in record.entity_mentions or () if e.id is not None}
        events = reading.events(record.event_mentions, partial(_mentioned, cells, joined, entities))
    part = record.sent_id if record.wnd_id is None else record.wnd_id
    place = None if record.doc_id is None else re.search(r"(?:^|[-_])(\d{1,9})$", str(part))
    parse = joined.sentences(_lengths(record))
    doc_id = part if record.doc_id is None else record.doc_id
    return reading.record(doc_id, joined.text, events, parse, int(place[1]) if place else None)


def _has_predictions(record: _OneieRecord) -> bool:
    return record.events is not None or record.event_mentions is None


def _lengths(record: _OneieRecord) -> list[int]:
    """WikiEvents gives each sentence as its tokens and its text. OneIE's record is one."""
    sentences = record.sentences if isinstance(record.sentences, list) else []
    lengths = [len(e[0]) for e in sentences if isinstance(e, list) and e and isinstance(e[0], list)]
    if lengths and sum(lengths) == len(record.tokens):
        return lengths
    return [len(record.tokens)] if record.sent_id is not None and record.wnd_id is None else []


def _mentioned(
    cells: CellCleaner, joined: Joined, entities: Mapping[str, _OneieMention], value: object
) -> Event:
    event = typed(value, _OneieEvent)
    arguments = []
    for each in event.arguments or ():
        if not each.role.strip():
            raise UnreadableError(f"{BAD_EVENT}: an argument has no role")
        entity = each if each.end else entities.get(str(each.entity_id), each)
        words = entity.words(joined, each.text)
        arguments.append(Argument(each.role, *words))
    trigger = Trigger(*event.trigger.words(joined))
    return Event(
        event.event_type.strip() or UNTYPED,
        tuple(arguments),
        trigger,
        score=cells.number(event.score),
    )


def _predicted(joined: Joined, value: object) -> Event:
    event = typed(value, _Predicted)
    arguments = (Argument(a.label, *joined.words(a.first, a.second)) for a in event.arguments)
    trigger = Trigger(*joined.words(event.trigger.first, event.trigger.second))
    return Event(event.trigger.label, tuple(arguments), trigger)


def _of_graph(cells: CellCleaner, joined: Joined, graph: _PredictedGraph, index: int) -> Event:
    arguments = []
    for role in graph.roles:
        if role.first == index:
            if not 0 <= role.second < len(graph.entities):
                raise UnreadableError(f"{BAD_EVENT}: there is no entity {role.second}")
            entity = graph.entities[role.second]
            arguments.append(Argument(role.label, *joined.words(entity.first, entity.second)))
    own = graph.triggers[index]
    trigger = Trigger(*joined.words(own.first, own.second))
    return Event(own.label, tuple(arguments), trigger, score=cells.number(own.more))


FORMAT = json_events("OneIE, TextEE or WikiEvents", parse, fits)
