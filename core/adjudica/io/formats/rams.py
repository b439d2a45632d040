"""RAMS: one event in a window of sentences. Offsets count all its tokens, the end included."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import chain

from msgspec import Struct

from adjudica.io.common.events import BAD_EVENT, BAD_RECORD, UnreadableError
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

_ROLE_PREFIX = re.compile(r"^evt\d+arg\d+")
"""What the gold puts before a role, and the corpus's own scorer takes off."""
_TokenRange = tuple[int, int]
_Link = tuple[_TokenRange, _TokenRange, str]
"""The tokens of a trigger and of an argument, and the role."""


class _PredictedArgument(Struct, array_like=True):
    first: int
    last: int
    role: str


class _RamsRecord(Struct):
    doc_key: Id = None
    sentences: list[list[str]] | None = None
    evt_triggers: list[object] | None = None
    gold_evt_links: list[_Link] = []
    predictions: list[list[object]] = []
    """For each trigger its tokens, and then its arguments."""


def fits(record: Fields) -> bool:
    match record:
        case {"evt_triggers": list(), "sentences": list()}:
            return True
        case {"doc_key": _, "predictions": [[[int(), int()], *_], *_]}:
            return True
    return False


def parse(reader: RecordReader) -> DocumentRecord:
    record = reader.fields(_RamsRecord)
    if record.sentences is None or record.evt_triggers is None:
        raise UnreadableError(
            f'{BAD_RECORD}: its offsets need the "sentences" and "evt_triggers" of its document'
        )
    tokens, links = DetokenizedText([*chain(*record.sentences)]), record.gold_evt_links
    if reader.wants_predictions("predictions", "gold_evt_links"):
        links = [link for prediction in record.predictions for link in _predicted_links(prediction)]
    events = reader.events(record.evt_triggers, partial(_parse_event, tokens, links))
    sentences = tokens.sentences(map(len, record.sentences))
    return reader.record(record.doc_key, tokens.text, events, sentences)


def _predicted_links(prediction: Sequence[object]) -> list[_Link]:
    arguments = convert_value(prediction[1:], list[_PredictedArgument])
    triggers = convert_value(prediction[:1], list[_TokenRange])
    return [(triggers[0], (a.first, a.last), a.role) for a in arguments]


def _parse_event(tokens: DetokenizedText, links: Sequence[_Link], value: object) -> Event:
    match value:
        case [int(first), int(last), [[str(event_type), *_], *_]]:
            arguments = (
                Argument(_ROLE_PREFIX.sub("", role) or role, *tokens.words(start, end + 1))
                for trigger, (start, end), role in links
                if trigger == (first, last)
            )
            return Event(event_type, tuple(arguments), Trigger(*tokens.words(first, last + 1)))
    raise UnreadableError(f"{BAD_EVENT}: {value!r:.40} is not offsets and a type")


FORMAT = json_event_format("RAMS", parse, fits, in_legacy=False)
