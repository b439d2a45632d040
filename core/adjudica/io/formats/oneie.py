"""OneIE's input, output and training results, and TextEE's and WikiEvents' forms of them.

Offsets count the record's tokens, and the end is excluded.
"""

import re
from collections.abc import Mapping
from functools import partial

from msgspec import Struct

from adjudica.io.cells import CellCleaner
from adjudica.io.common.events import BAD_EVENT, UNTYPED, UnreadableError
from adjudica.io.common.json_events import (
    Fields,
    Id,
    RecordReader,
    convert_value,
    json_event_format,
    parse_offset,
)
from adjudica.io.common.tokens import DetokenizedText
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

    def words(self, tokens: DetokenizedText, stated: str | None = None) -> tuple[str, Span | None]:
        return tokens.words(
            parse_offset(self.start) or 0, parse_offset(self.end) or 0, stated or self.text
        )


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
    extra: object = None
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


class _OneieResult(Struct):
    """A sentence as training evaluates it."""

    sent_id: str
    tokens: list[str]
    gold: _PredictedGraph
    pred: _PredictedGraph


def fits(record: Fields) -> bool:
    match record:
        case {"tokens": list(), "event_mentions": list()} | {"graph": {"triggers": list()}}:
            return True
        case {"tokens": list(), "events": [{"trigger": [int(), int(), *_]}, *_]}:
            return True
    return False


def parse(reader: RecordReader) -> DocumentRecord:
    record = reader.fields(_OneieRecord)
    tokens, cells = DetokenizedText(record.tokens), reader.context.cells
    if reader.wants_predictions("graph", "event_mentions"):
        graph = record.graph or _PredictedGraph()
        events = reader.events(
            range(len(graph.triggers)), partial(_parse_graph_event, cells, tokens, graph)
        )
    elif reader.wants_predictions("events", "event_mentions") and _has_predictions(record):
        events = reader.events(record.events, partial(_parse_prediction, tokens))
    else:
        entities = {str(e.id): e for e in record.entity_mentions or () if e.id is not None}
        events = reader.events(
            record.event_mentions, partial(_parse_mention, cells, tokens, entities)
        )
    part = record.sent_id if record.wnd_id is None else record.wnd_id
    place = None if record.doc_id is None else re.search(r"(?:^|[-_])(\d{1,9})$", str(part))
    parse = tokens.sentences(_sentence_lengths(record))
    doc_id = part if record.doc_id is None else record.doc_id
    return reader.record(doc_id, tokens.text, events, parse, int(place[1]) if place else None)


def fits_result(record: Fields) -> bool:
    match record:
        case {"sent_id": _, "gold": {"triggers": list()}, "pred": {"triggers": list()}}:
            return True
    return False


def parse_result(reader: RecordReader) -> DocumentRecord:
    record = reader.fields(_OneieResult)
    tokens = DetokenizedText(record.tokens)
    graph = record.pred if reader.wants_predictions("pred", "gold") else record.gold
    parse_event = partial(_parse_graph_event, reader.context.cells, tokens, graph)
    events = reader.events(range(len(graph.triggers)), parse_event)
    # OneIE names a sentence by its document, a hyphen and its number.
    parts = re.fullmatch(r"(.+)-(\d{1,9})", record.sent_id)
    doc_id, number = (parts[1], int(parts[2])) if parts else (record.sent_id, None)
    return reader.record(
        doc_id, tokens.text, events, tokens.sentences([len(record.tokens)]), number
    )


def _has_predictions(record: _OneieRecord) -> bool:
    return record.events is not None or record.event_mentions is None


def _sentence_lengths(record: _OneieRecord) -> list[int]:
    """Return the number of tokens in each sentence, if the record tells.

    WikiEvents gives each sentence as its tokens and its text. OneIE's record is one.
    """
    sentences = record.sentences if isinstance(record.sentences, list) else []
    lengths = [len(e[0]) for e in sentences if isinstance(e, list) and e and isinstance(e[0], list)]
    if lengths and sum(lengths) == len(record.tokens):
        return lengths
    return [len(record.tokens)] if record.sent_id is not None and record.wnd_id is None else []


def _parse_mention(
    cells: CellCleaner,
    tokens: DetokenizedText,
    entities: Mapping[str, _OneieMention],
    value: object,
) -> Event:
    event = convert_value(value, _OneieEvent)
    arguments = []
    for argument in event.arguments or ():
        if not argument.role.strip():
            raise UnreadableError(f"{BAD_EVENT}: an argument has no role")
        entity = argument if argument.end else entities.get(str(argument.entity_id), argument)
        words = entity.words(tokens, argument.text)
        arguments.append(Argument(argument.role, *words))
    trigger = Trigger(*event.trigger.words(tokens))
    return Event(
        event.event_type.strip() or UNTYPED,
        tuple(arguments),
        trigger,
        score=cells.number(event.score),
    )


def _parse_prediction(tokens: DetokenizedText, value: object) -> Event:
    event = convert_value(value, _Predicted)
    arguments = (Argument(a.label, *tokens.words(a.first, a.second)) for a in event.arguments)
    trigger = Trigger(*tokens.words(event.trigger.first, event.trigger.second))
    return Event(event.trigger.label, tuple(arguments), trigger)


def _parse_graph_event(
    cells: CellCleaner, tokens: DetokenizedText, graph: _PredictedGraph, index: int
) -> Event:
    arguments = []
    for role in graph.roles:
        if role.first == index:
            if not 0 <= role.second < len(graph.entities):
                raise UnreadableError(f"{BAD_EVENT}: there is no entity {role.second}")
            entity = graph.entities[role.second]
            arguments.append(Argument(role.label, *tokens.words(entity.first, entity.second)))
    node = graph.triggers[index]
    trigger = Trigger(*tokens.words(node.first, node.second))
    return Event(node.label, tuple(arguments), trigger, score=cells.number(node.extra))


FORMAT = json_event_format("OneIE, TextEE or WikiEvents", parse, fits)
RESULTS = json_event_format("OneIE's training results", parse_result, fits_result, in_legacy=False)
