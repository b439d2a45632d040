"""What every JSON format of events does around its own reading of one record."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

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
_STARTS = ("start", "begin", "start_char", "char_start", "start_offset", "offset")
_ENDS = ("end", "end_char", "char_end", "end_offset")
_ROLES = ("role", "role_type", "argument_role", "label", "type", "name")
RoleFiller = tuple[str, Span | None]


class ValueReader:
    """Reads what fills a role, in any of the many ways in which JSON says it, within one text."""

    def __init__(self, text: str, cells: CellCleaner) -> None:
        self.text, self.cells = text, cells

    def fillers(self, value: object) -> Iterator[RoleFiller]:
        """The words in a string, in an object with text and offsets, or in lists of either."""
        if isinstance(value, list):
            for each in value:
                yield from self.fillers(each)
        elif isinstance(value, dict):
            yield from self._object_fillers(value)
        elif words := self.cells.quote(as_text(value), self.text):
            yield words, None

    def trigger(self, value: object) -> Trigger | None:
        """A trigger in several parts is one, with gaps."""
        parts = list(self.fillers(value))
        ranges = sorted({span.extent for _, span in parts if span})
        span = Span(tuple(ranges)) if len(ranges) == len(parts) else None
        if span:
            parts.sort(key=lambda part: part[1] or span)
        return Trigger(" ".join(words for words, _ in parts), span) if parts else None

    def arguments(self, value: object) -> Iterator[Argument]:
        """From an object of roles, or a list of objects that each name theirs."""
        if isinstance(value, dict):
            for role, filled in value.items():
                yield from self._role_arguments(role, filled)
        elif isinstance(value, list):
            for each in value:
                yield from self._named_argument(each)
        elif value not in (None, ""):
            raise UnreadableError(f"{BAD_EVENT}: its arguments are {value!r:.40}, with no roles")

    def _named_argument(self, value: object) -> Iterator[Argument]:
        if not isinstance(value, dict):
            raise UnreadableError(f"{BAD_EVENT}: the argument {value!r:.40} has no role")
        key = next((key for key in _ROLES if isinstance(value.get(key), str)), None)
        if key is None and value.keys().isdisjoint(WORDS):
            yield from self.arguments(value)
            return
        if key is None or not value[key].strip():
            raise UnreadableError(f"{BAD_EVENT}: the argument {value!r:.40} has no role")
        aliases = tuple(words for words, _ in self.fillers(value.get("aliases")))
        rest = {name: each for name, each in value.items() if name != key}
        antecedent = self._antecedent(value.get("antecedent"))
        for each in self._role_arguments(value[key], rest, aliases):
            yield replace(each, antecedent=antecedent) if antecedent else each

    def _antecedent(self, value: object) -> Span | None:
        has_place = isinstance(value, dict) and "start" in value
        return next((span for _, span in self.fillers(value)), None) if has_place else None

    def _role_arguments(
        self, role: str, value: object, aliases: tuple[str, ...] = ()
    ) -> Iterator[Argument]:
        if isinstance(value, list):
            for each in value:
                yield from self._role_arguments(role, each, aliases)
            return
        inner = self._inner_event(value)
        trigger = inner and inner.trigger
        for words, span in [(trigger.text, trigger.span)] if trigger else self.fillers(value):
            if not role.strip():
                raise UnreadableError(f"{BAD_EVENT}: the argument {words!r:.40} has no role")
            yield Argument(role.strip(), words, span, aliases=aliases, nested=inner)

    def _inner_event(self, value: object) -> Event | None:
        """An event that fills a role, for which its trigger stands."""
        if not isinstance(value, dict) or not value.keys().isdisjoint(WORDS):
            return None
        own = value["event"] if isinstance(value.get("event"), dict) else value
        if not (trigger := self.trigger(own.get("trigger"))):
            return None
        kind = as_text(_first(own, ("type", "event_type"))).strip() or UNTYPED
        return Event(kind, tuple(self.arguments(_first(own, ("arguments", "args")))), trigger)

    def _object_fillers(self, value: Mapping[str, object]) -> Iterator[RoleFiller]:
        match value.get("span"):
            case [int(), int()] as pair:
                value = {"start": pair[0], "end": pair[1], **value, "span": None}
        start, end = _first(value, _STARTS), _first(value, _ENDS)
        words = _first(value, WORDS)
        if isinstance(words, list) and isinstance(start, list) and len(words) == len(start):
            for each, its_start in zip(words, start, strict=True):
                yield from self._object_fillers({"text": each, "start": its_start})
        elif isinstance(words, str):
            if self.cells.quote(words, self.text):
                yield placed(self.text, words, offset(start), offset(end))
        elif words is not None:
            yield from self.fillers(words)
        elif (first := offset(start)) is not None and (last := offset(end)) is not None:
            if not 0 <= first < last <= len(self.text):
                raise UnreadableError(f"{BAD_EVENT}: there is no text at {first} to {last}")
            yield placed(self.text, self.text[first:last], first, last)
        elif value and value.keys().isdisjoint(WORDS):
            raise UnreadableError(f'{BAD_EVENT}: {value!r:.40} has no "text"')


def placed(text: str, words: str, start: int | None, end: int | None) -> RoleFiller:
    """Without the spaces around the words."""
    span, bare = span_at(text, words, start, end), words.strip()
    if span and bare != words:
        span = span_at(text, bare, span.extent[0] + words.index(bare))
    return bare, span


def _first(value: Mapping[str, object], keys: tuple[str, ...]) -> object:
    return next((value[key] for key in keys if value.get(key) is not None), None)


def offset(value: object) -> int | None:
    digits = as_text(value)
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 13 else None
