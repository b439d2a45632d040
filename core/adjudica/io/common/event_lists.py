"""The events of one record, from a list, an object, a model's answer or a service's envelope."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from adjudica.io.common.answers import EMPTY, Answer, read_answer
from adjudica.io.common.envelopes import Reply, open_envelope
from adjudica.io.common.events import BAD_RECORD, EventContext, UnreadableError
from adjudica.io.common.json_records import parse_value
from adjudica.io.common.tables import header_key
from adjudica.io.common.triples import RELATIONSHIPS, TRIPLE_LISTS, edge_as_triple, has_triples
from adjudica.io.files import File
from adjudica.model.corpus import Rejected

T = TypeVar("T")
TYPE_KEYS = ("type", "event_type", "code")
TRIGGER_KEYS = ("trigger", "trigger_text", "trigger_word", "event_trigger")
ARGUMENT_KEYS = ("arguments", "args")
_EVENT_KEYS = (*TYPE_KEYS, *TRIGGER_KEYS, *ARGUMENT_KEYS)
_EVENT_NAMES = frozenset(map(header_key, (*_EVENT_KEYS, "event_code", "cameo_code")))
_ANSWER_NAME = re.compile(
    r"(raw|model|llm|gpt|assistant)*(answer|response|output|completion|generation|reply)(text|raw)?"
    r"|generatedtext|predict(ion)?|raw"
)
_FENCE = re.compile(r"```(?:json\w*)?(.*?)```", re.DOTALL | re.IGNORECASE)


class EventList(NamedTuple):
    """A record's events, before they are parsed."""

    values: Sequence[object]
    is_answer: bool = False
    """Whether they are from the text that a model wrote."""
    fault: str | None = None
    """Why that answer could not be read in full."""
    has_more: bool = False
    """Whether the answer has other events, which are passed over."""

    def parse(
        self,
        parse_event: Callable[[object], T],
        file: File,
        line: int | None,
        context: EventContext,
    ) -> list[T]:
        """Parse each event, and report those that cannot be read and any fault of the answer."""
        events, problems, fault = [], [], self.fault
        for number, value in enumerate(self.values, 1):
            try:
                events.append(parse_event(value))
            except UnreadableError as error:
                problems.append(f"{error}" + f" (event {number} of the answer)" * self.is_answer)
        if self.is_answer and problems and not events and context.layout.side == "system":
            fault, problems = fault or problems[0], []
        if fault and context.layout.side == "gold":
            # A gold that cannot be read does not say that there is no event.
            raise UnreadableError(f"{BAD_RECORD}: {fault}")
        context.rejected += [Rejected(file.path, line, problem) for problem in problems]
        context.answers.count(self.is_answer, Rejected(file.path, line, fault) if fault else None)
        context.answers.continued += self.has_more
        return events


def is_answer_key(key: str) -> bool:
    """Say whether a key has a usual name for a model's response."""
    return _ANSWER_NAME.fullmatch(header_key(key)) is not None


def list_events(value: object, is_legacy: bool, must_answer: bool = False) -> EventList:
    """Return the events in a value. With `must_answer`, a blank is an answer that is empty."""
    if is_legacy:
        if isinstance(value, str):
            fenced = _FENCE.search(value)
            value = parse_value(fenced[1] if fenced else value) if value.strip() else None
        return EventList(_as_list(_by_type(value) if isinstance(value, dict) else value))
    if isinstance(value, dict) and (reply := open_envelope(value)):
        return _read_reply(reply)
    if value is None or (isinstance(value, str) and not value.strip()):
        return EventList((), must_answer, EMPTY if must_answer else None)
    if isinstance(value, str):
        return EventList(()) if value == "null" else _read_reply(Reply([value]))
    return EventList(_as_list(_unwrapped(value)))


def holds_events(value: object) -> bool:
    """Say whether a JSON value has events or triples under their usual keys, or lists none."""
    events = _unwrapped(value)
    return isinstance(events, list) and (not events or has_events(events))


def has_events(values: Sequence[object]) -> bool:
    """Say whether any value is an event or a triple with the usual keys."""
    return any(map(_is_event, values)) or has_triples(values)


def _read_reply(reply: Reply) -> EventList:
    events, fault, answers = [], reply.fault, [*map(_read_text, reply.answers)]
    for answer in answers:
        values = [] if answer.value is None else _as_list(_unwrapped(answer.value))
        # One event that was cut off may lack arguments.
        events += [] if answer.fault and values == [answer.value] else values
        fault = fault or answer.fault
    return EventList(events, True, fault, any(answer.has_more for answer in answers))


def _read_text(text: str) -> Answer:
    """Read an answer. Failing the usual keys, any objects will do, for options to lead into."""
    answer = read_answer(text, holds_events)
    return read_answer(text, _holds_objects) if answer.value is None else answer


def _holds_objects(value: object) -> bool:
    events = _unwrapped(value)
    return isinstance(events, list) and any(isinstance(event, dict) for event in events)


def _is_event(value: object) -> bool:
    return isinstance(value, dict) and not _EVENT_NAMES.isdisjoint(map(header_key, value))


def _unwrapped(value: object) -> object:
    """Return an object's list of events, or else a list of the object itself."""
    if not isinstance(value, dict):
        return value
    by_name = {header_key(key): inner for key, inner in value.items()}
    for key in ("events", *TRIPLE_LISTS):
        if key in by_name and (key == "events" or not _is_event(value)):
            listed = [inner] if isinstance(inner := by_name[key], dict) else inner or []
            are_edges = key == RELATIONSHIPS and isinstance(listed, list)
            return [*map(edge_as_triple, listed)] if are_edges else listed
    match [inner for inner in value.values() if isinstance(inner, list)]:
        case [only] if not _is_event(value) and only and (_have_types(only) or has_triples(only)):
            return only
    return _by_type(value)


def _have_types(events: Sequence[object]) -> bool:
    return all(isinstance(e, dict) and not e.keys().isdisjoint(TYPE_KEYS) for e in events)


def _by_type(value: dict[str, object]) -> object:
    """Flatten an object from types to lists of events, unless the object is itself an event."""
    if "events" in value:
        return value["events"]
    lists = {kind: members for kind, members in value.items() if isinstance(members, list)}
    pairs = [(kind, event) for kind, members in lists.items() for event in members]
    events = [
        {"type": kind, **event}
        for kind, event in pairs
        if isinstance(event, dict) and not event.keys().isdisjoint((*TRIGGER_KEYS, *ARGUMENT_KEYS))
    ]
    is_event = not value.keys().isdisjoint((*_EVENT_KEYS, "score", "modifiers"))
    return [value] if is_event or len(lists) < len(value) or len(events) < len(pairs) else events


def _as_list(events: object) -> list[object]:
    if not isinstance(events, list | None):
        raise UnreadableError(f'{BAD_RECORD}: "events" is {events!r:.40}, and not a list')
    return events or []
