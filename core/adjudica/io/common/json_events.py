"""What every JSON format of events does around its own reading of one record."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar, cast

import msgspec
from msgspec.structs import replace

from adjudica.io.cells import CellCleaner, as_text
from adjudica.io.common.contract import OTHER, EventFormat
from adjudica.io.common.events import (
    BAD_EVENT,
    BAD_RECORD,
    UNTYPED,
    EventContext,
    UnreadableError,
    document_id,
    span_at,
)
from adjudica.io.common.json_records import Where, entries, sample
from adjudica.io.common.objects import JSON
from adjudica.io.files import File, JsonRecord
from adjudica.model.corpus import DocumentRecord, Rejected
from adjudica.model.document import Document
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.parse import Parse
from adjudica.model.span import Span

T = TypeVar("T")
ENDINGS = (*JSON, OTHER)
Id = str | int | None
Fields = Mapping[str, object]


def typed(value: object, shape: type[T], phrase: str = BAD_EVENT) -> T:
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        detail = (
            str(error).replace("`", "").replace(" - at $.", ", at ").replace(" - at $", ", at ")
        )
        raise UnreadableError(f"{phrase}: {detail[0].lower()}{detail[1:]}") from None


@dataclass
class RecordReader:
    """One record of a file, as it is being read."""

    file: File
    context: EventContext
    entry: JsonRecord
    own_id: Where | None = None
    """Where the user says that the document's id is."""

    def fields(self, shape: type[T]) -> T:
        return typed(self.entry.value, shape, BAD_RECORD)

    def values(self, text: str) -> "ValueReader":
        return ValueReader(text, self.context.cells)

    def takes(self, predicted: str, *gold: str) -> bool:
        """Whether the predictions are wanted, given their key and gold's.

        The file is asked and not the record, or gold would stand in for a missing prediction.
        """
        if self.context.layout.side == "gold" and any(holds(self.file, key) for key in gold):
            return False
        return holds(self.file, predicted)

    def events(self, values: Iterable[T] | None, make: Callable[[T], Event]) -> tuple[Event, ...]:
        events = []
        for value in values or ():
            try:
                events.append(make(value))
            except UnreadableError as error:
                self.reject(error)
        return tuple(events)

    def reject(self, error: UnreadableError) -> None:
        self.context.rejected.append(Rejected(self.file.path, self.entry.line, str(error)))

    def record(
        self,
        doc_id: Id,
        text: str,
        events: tuple[Event, ...],
        parse: Parse | None = None,
        number: int | None = None,
    ) -> DocumentRecord:
        entry = self.entry
        doc_id = self.context.cells.scalar(self.own_id.find(entry.value)) if self.own_id else doc_id
        name = document_id(entry.key if doc_id is None else doc_id, text)
        document = (
            Document(name, text, parse, (), events)
            if parse
            else Document(name, text, events=events)
        )
        return DocumentRecord(document, entry.place, self.file.path, entry.line, number)


Parser = Callable[[RecordReader], DocumentRecord | None]


def stated_id(file: File, context: EventContext) -> Where | None:
    """A --column that finds nothing here was meant for another system's table."""
    if stated := context.layout.columns.get("doc_id"):
        where, cells = Where(stated), CellCleaner(context.options.missing)
        if any(cells.scalar(where.find(entry.value)) for entry in sample(file)):
            return where
    return None


def parsed(reading: RecordReader, parse: Parser) -> DocumentRecord | None:
    try:
        return parse(reading)
    except UnreadableError as error:
        reading.reject(error)
        return None


def read_with(parse: Parser, file: File, context: EventContext) -> Iterator[DocumentRecord]:
    own_id = stated_id(file, context)
    for entry in entries(file, context):
        if record := parsed(RecordReader(file, context, entry, own_id), parse):
            yield record


def any_record(fits: Callable[[Fields], bool], file: File) -> bool:
    return any(isinstance(entry.value, dict) and fits(entry.value) for entry in sample(file))


def holds(file: File, key: str) -> bool:
    return bool(sample(file)) and key in file.keys


def json_events(name: str, parse: Parser, fits: Callable[[Fields], bool]) -> EventFormat:
    return EventFormat(name, ENDINGS, partial(read_with, parse), fits=partial(any_record, fits))


WORDS = ("text", "value", "mention", "name", "word", "span", "argument", "entity", "argument_text")
"""The keys under which an object keeps its words, best first."""
_WORD_KEYS = frozenset(WORDS)
_STARTS = ("start", "begin", "start_char", "char_start", "start_offset", "offset")
_ENDS = ("end", "end_char", "char_end", "end_offset")
_ROLES = ("role", "role_type", "argument_role", "label", "type", "name")
RoleFiller = tuple[str, Span | None]


class ValueReader:
    """Reads what fills a role, in any of the many ways in which JSON says it, within one text.

    It may run for millions of arguments, so it makes lists and no generators.
    """

    def __init__(self, text: str, cells: CellCleaner) -> None:
        self.text, self.cells = text, cells

    def fillers(self, value: object) -> list[RoleFiller]:
        """Return the words in a string, in an object with text and offsets, or in lists of them."""
        if isinstance(value, dict):
            return self._object_fillers(value)
        if isinstance(value, list):
            return [filler for inner in value for filler in self.fillers(inner)]
        words = self.cells.quote(as_text(value), self.text)
        return [(words, None)] if words else []

    def trigger(self, value: object) -> Trigger | None:
        """Return a value as a trigger. One in several parts has gaps."""
        if len(parts := self.fillers(value)) < 2:
            return Trigger(*parts[0]) if parts else None
        ranges = sorted({span.extent for _, span in parts if span})
        span = Span(tuple(ranges)) if len(ranges) == len(parts) else None
        if span:
            parts.sort(key=lambda part: part[1] or span)
        return Trigger(" ".join(words for words, _ in parts), span)

    def arguments(self, value: object) -> list[Argument]:
        """Return the arguments in an object of roles, or in a list of objects that name theirs."""
        arguments = []
        if isinstance(value, list):
            for named in value:
                arguments += self._named_arguments(named)
        elif isinstance(value, dict):
            for role, filled in value.items():
                arguments += self._role_arguments(role, filled)
        elif value not in (None, ""):
            raise UnreadableError(f"{BAD_EVENT}: its arguments are {value!r:.40}, with no roles")
        return arguments

    def _named_arguments(self, value: object) -> list[Argument]:
        if not isinstance(value, dict):
            raise _no_role(value)
        for key in _ROLES:
            if isinstance(role := value.get(key), str):
                break
        else:
            if value.keys().isdisjoint(WORDS):
                return self.arguments(value)
            raise _no_role(value)
        if not role.strip():
            raise _no_role(value)
        filled = value.copy()
        del filled[key]
        arguments = self._role_arguments(role, filled)
        if aliases := value.get("aliases"):
            mentions = tuple(words for words, _ in self.fillers(aliases))
            arguments = [replace(argument, aliases=mentions) for argument in arguments]
        if isinstance(antecedent := value.get("antecedent"), dict) and "start" in antecedent:
            span = next((span for _, span in self.fillers(antecedent)), None)
            arguments = [replace(argument, antecedent=span) for argument in arguments]
        return arguments

    def _role_arguments(self, role: str, value: object) -> list[Argument]:
        if isinstance(value, list):
            return [argument for inner in value for argument in self._role_arguments(role, inner)]
        is_event = isinstance(value, dict) and _WORD_KEYS.isdisjoint(value)
        nested = self._nested_event(cast(Fields, value)) if is_event else None
        trigger = nested and nested.trigger
        role, arguments = role.strip(), []
        for words, span in [(trigger.text, trigger.span)] if trigger else self.fillers(value):
            if not role:
                raise _no_role(words)
            arguments.append(Argument(role, words, span, nested=nested))
        return arguments

    def _nested_event(self, value: Fields) -> Event | None:
        """Return the event that fills a role, for which its trigger stands."""
        event = inner if isinstance(inner := value.get("event"), dict) else value
        if not (trigger := self.trigger(event.get("trigger"))):
            return None
        kind = as_text(_first(event, ("type", "event_type"))).strip() or UNTYPED
        return Event(kind, tuple(self.arguments(_first(event, ("arguments", "args")))), trigger)

    def _object_fillers(self, value: Fields) -> list[RoleFiller]:
        match value.get("span"):
            case [int(), int()] as pair:
                value = {"start": pair[0], "end": pair[1], **value, "span": None}
        text, words = self.text, _first(value, WORDS)
        start, end = _first(value, _STARTS), _first(value, _ENDS)
        if isinstance(words, str):
            is_value = self.cells.quote(words, text)
            return [placed(text, words, offset(start), offset(end))] if is_value else []
        if isinstance(words, list) and isinstance(start, list) and len(words) == len(start):
            return self.fillers(
                [{"text": w, "start": s} for w, s in zip(words, start, strict=True)]
            )
        if words is not None:
            return self.fillers(words)
        if (first := offset(start)) is not None and (last := offset(end)) is not None:
            if not 0 <= first < last <= len(text):
                raise UnreadableError(f"{BAD_EVENT}: there is no text at {first} to {last}")
            return [placed(text, text[first:last], first, last)]
        if value and _WORD_KEYS.isdisjoint(value):
            raise UnreadableError(f'{BAD_EVENT}: {value!r:.40} has no "text"')
        return []


def _no_role(argument: object) -> UnreadableError:
    return UnreadableError(f"{BAD_EVENT}: the argument {argument!r:.40} has no role")


def placed(text: str, words: str, start: int | None, end: int | None) -> RoleFiller:
    """Without the spaces around the words."""
    span, bare = span_at(text, words, start, end), words.strip()
    if span and bare != words:
        span = span_at(text, bare, span.extent[0] + words.index(bare))
    return bare, span


def _first(value: Fields, keys: tuple[str, ...]) -> object:
    for key in keys:
        if (present := value.get(key)) is not None:
            return present
    return None


def offset(value: object) -> int | None:
    if type(value) is int and abs(value) < 10**11:
        return value
    digits = as_text(value)
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 13 else None
