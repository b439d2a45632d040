"""What the JSON formats of events share: reading records, and the many forms of an argument."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar, cast

import msgspec
from msgspec.structs import replace

from adjudica.io.cells import CellCleaner, as_text
from adjudica.io.common.contract import ANY_ENDING, EventFormat
from adjudica.io.common.events import (
    BAD_EVENT,
    BAD_RECORD,
    UNTYPED,
    EventContext,
    UnreadableError,
    document_id,
    span_at,
)
from adjudica.io.common.json_records import (
    Shortcut,
    Where,
    parse_cell,
    read_json_records,
    sample_records,
)
from adjudica.io.common.objects import JSON
from adjudica.io.files import File, JsonRecord
from adjudica.model.corpus import DocumentRecord, Rejected
from adjudica.model.document import Document
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.parse import Parse
from adjudica.model.span import Span
from adjudica.text.normalize import normalize_value

T = TypeVar("T")
ENDINGS = (*JSON, ANY_ENDING)
Id = str | int | None
Fields = Mapping[str, object]

TEXT_KEYS = (
    "text",
    "value",
    "mention",
    "name",
    "word",
    "span",
    "argument",
    "entity",
    "argument_text",
)
"""The keys under which an object keeps its words, best first."""
_TEXT_KEY_SET = frozenset(TEXT_KEYS)
_START_KEYS = ("start", "begin", "start_char", "char_start", "start_offset", "offset")
_END_KEYS = ("end", "end_char", "char_end", "end_offset")
_ROLE_KEYS = ("role", "role_type", "argument_role", "label", "type", "name")
_NO_OFFSETS = " "
"""A stand-in for a text of tokens, in which no offset can be trusted to count characters."""
RoleFiller = tuple[str, Span | None]


@dataclass
class RecordReader:
    """The reader of one JSON record, on which a format's parser calls."""

    file: File
    context: EventContext
    json_record: JsonRecord
    id_path: Where | None = None
    """Where the user says that the document's id is."""

    def fields(self, shape: type[T]) -> T:
        """Return the record converted to a type."""
        return convert_value(self.json_record.value, shape, BAD_RECORD)

    def values(self, text: str, doc_id: Id = None) -> "ValueReader":
        """Return a reader for the triggers and arguments in the record's text."""
        document = "" if text else as_text(self._stated_id(doc_id)).strip()
        return ValueReader(text, self.context.cells, document)

    def _stated_id(self, doc_id: Id) -> Id:
        if self.id_path:
            doc_id = self.context.cells.scalar(self.id_path.find(self.json_record.value))
        return self.json_record.key if doc_id is None else doc_id

    def wants_predictions(self, predicted: str, *gold: str) -> bool:
        """Say whether to read the predictions, given their key and the keys of the gold.

        The file is asked and not the record, or gold would stand in for a missing prediction.
        """
        has_predictions = has_key(self.file, predicted)
        if self.context.layout.side == "gold" and any(has_key(self.file, key) for key in gold):
            self.context.skipped_predictions |= has_predictions
            return False
        return has_predictions

    def events(
        self, values: Iterable[T] | None, parse_event: Callable[[T], Event]
    ) -> tuple[Event, ...]:
        """Parse each value as an event, and reject those that cannot be read."""
        events = []
        for value in values or ():
            try:
                events.append(parse_event(value))
            except UnreadableError as error:
                self.reject(error)
        return tuple(events)

    def reject(self, error: UnreadableError) -> None:
        """Report this record, or one of its events, as unreadable."""
        self.context.rejected.append(Rejected(self.file.path, self.json_record.line, str(error)))

    def record(
        self,
        doc_id: Id,
        text: str,
        events: tuple[Event, ...],
        parse: Parse | None = None,
        number: int | None = None,
        is_row: bool = False,
    ) -> DocumentRecord:
        """Return the parsed document, with its id and its position in the file."""
        json_record = self.json_record
        name = document_id(self._stated_id(doc_id), text)
        document = (
            Document(name, text, parse, (), events)
            if parse
            else Document(name, text, events=events)
        )
        return DocumentRecord(
            document, json_record.place, self.file.path, json_record.line, number, is_row
        )


Parser = Callable[[RecordReader], DocumentRecord | None]


class ValueReader:
    """A reader of triggers and arguments in one text, in the many forms that JSON gives them.

    It may run for millions of arguments, so it makes lists and no generators.
    """

    def __init__(
        self, text: str, cells: CellCleaner, doc_id: str = "", counts_characters: bool = True
    ) -> None:
        """Read values in a text. Offsets are dropped unless they can count its characters."""
        self.text = text if counts_characters else _NO_OFFSETS
        self.cells, self._doc_id = cells, doc_id
        self._quoted_from = self.text if cells.legacy_rules else text

    def quote(self, words: str, role: str = "") -> str | None:
        """Return some words, or None if they say that there is no value."""
        return self.cells.quote(words, self._quoted_from, self._doc_id, role)

    def is_missing(self, words: str, role: str) -> bool:
        """Say whether words are no value, in a format that had no such words before format 3."""
        return not (self.cells.legacy_rules or self.quote(words, role))

    def unpacked(self, value: object) -> object:
        """Return the list or object that a string spells, as in a frame that was read from CSV."""
        if isinstance(value, str) and value.endswith(("]", ")", "}")):
            return value if self.cells.legacy_rules or value in self.text else parse_cell(value)
        return value

    def fillers(self, value: object, role: str = "") -> list[RoleFiller]:
        """Return the words in a string, in an object with text and offsets, or in lists of them."""
        value = self.unpacked(value)
        if isinstance(value, dict):
            return self._object_fillers(value, role)
        if isinstance(value, list):
            return [filler for inner in value for filler in self.fillers(inner, role)]
        words = self.quote(as_text(value), role)
        return [(words, None)] if words else []

    def placed(
        self, words: str, start: int | None, end: int | None, is_aligned: bool = False
    ) -> RoleFiller:
        """Return words with their span, if the offsets fit the text.

        They fit a quote that differs in case or spacing, and any that a tool `is_aligned` with.
        """
        filler, text = _trim_filler(self.text, words, start, end), self.text
        if filler[1] or start is None or start < 0 or self.cells.legacy_rules or not text.strip():
            return filler
        end = start + len(words) if end is None else end
        actual = text[start:end] if start < end <= len(text) else ""
        if actual.strip() and (is_aligned or _is_same_quote(actual, words)):
            self.cells.count("requoted-words", repr(filler[0][:30]))
            return _trim_filler(text, actual, start, end)
        self.cells.count("unfit-offsets", repr(filler[0][:30]))
        return filler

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
        arguments, value = [], self.unpacked(value)
        if isinstance(value, list):
            for named in value:
                arguments += self._named_arguments(named)
        elif isinstance(value, dict):
            for name, filled in value.items():
                arguments += self._role_arguments(name, filled)
        elif value not in (None, ""):
            raise UnreadableError(f"{BAD_EVENT}: its arguments are {value!r:.40}, with no roles")
        return arguments

    def _named_arguments(self, value: object) -> list[Argument]:
        if not isinstance(value, dict):
            raise _no_role_error(value)
        for key in _ROLE_KEYS:
            if isinstance(role := value.get(key), str):
                break
        else:
            if value.keys().isdisjoint(TEXT_KEYS):
                return self.arguments(value)
            raise _no_role_error(value)
        if not role.strip():
            raise _no_role_error(value)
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
        is_event = isinstance(value, dict) and _TEXT_KEY_SET.isdisjoint(value)
        nested = self._nested_event(cast(Fields, value)) if is_event else None
        trigger = nested and nested.trigger
        role, arguments = role.strip(), []
        for words, span in [(trigger.text, trigger.span)] if trigger else self.fillers(value, role):
            if not role:
                raise _no_role_error(words)
            arguments.append(Argument(role, words, span, nested=nested))
        return arguments

    def _nested_event(self, value: Fields) -> Event | None:
        """Return the event that fills a role, for which its trigger stands."""
        event = inner if isinstance(inner := value.get("event"), dict) else value
        if not (trigger := self.trigger(event.get("trigger"))):
            return None
        kind = as_text(_first_value(event, ("type", "event_type"))).strip() or UNTYPED
        return Event(
            kind, tuple(self.arguments(_first_value(event, ("arguments", "args")))), trigger
        )

    def _object_fillers(self, value: Fields, role: str) -> list[RoleFiller]:
        match value.get("span"):
            case [int(), int()] as pair:
                value = {"start": pair[0], "end": pair[1], **value, "span": None}
        text, words = self.text, _first_value(value, TEXT_KEYS)
        start, end = _first_value(value, _START_KEYS), _first_value(value, _END_KEYS)
        if isinstance(words, str):
            is_value = self.quote(words, role)
            return [self.placed(words, parse_offset(start), parse_offset(end))] if is_value else []
        if isinstance(words, list) and isinstance(start, list) and len(words) == len(start):
            return self.fillers(
                [{"text": w, "start": s} for w, s in zip(words, start, strict=True)], role
            )
        if words is not None:
            return self.fillers(words, role)
        if (first := parse_offset(start)) is not None and (last := parse_offset(end)) is not None:
            if not 0 <= first < last <= len(text):
                raise UnreadableError(f"{BAD_EVENT}: there is no text at {first} to {last}")
            return [_trim_filler(text, text[first:last], first, last)]
        if value and _TEXT_KEY_SET.isdisjoint(value):
            raise UnreadableError(f'{BAD_EVENT}: {value!r:.40} has no "text"')
        return []


def json_event_format(
    name: str,
    parse: Parser,
    fits: Callable[[Fields], bool],
    *,
    has_relations: bool = False,
    in_legacy: bool = True,
) -> EventFormat:
    """Return a format of JSON events, given its parser and its test of one record.

    Without `in_legacy`, it leaves a file that a session took in before format 3 to its old reader.
    """

    def fits_file(file: File) -> bool:
        return (in_legacy or not file.is_legacy) and any_record(fits, file)

    read = partial(parse_records, parse)
    return EventFormat(name, ENDINGS, read, fits=fits_file, has_relations=has_relations)


def parse_records(
    parse: Parser, file: File, context: EventContext, shortcut: Shortcut | None = None
) -> Iterator[DocumentRecord]:
    """Parse each JSON record of a file, and reject those that cannot be read."""
    id_path = _find_id_path(file, context)
    for json_record in read_json_records(file, context, None if id_path else shortcut):
        if record := _parse_or_reject(RecordReader(file, context, json_record, id_path), parse):
            yield record


def convert_value(value: object, shape: type[T], reason: str = BAD_EVENT) -> T:
    """Convert a JSON value to a type, or raise an `UnreadableError` that starts with `reason`."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        detail = (
            str(error).replace("`", "").replace(" - at $.", ", at ").replace(" - at $", ", at ")
        )
        raise UnreadableError(f"{reason}: {detail[0].lower()}{detail[1:]}") from None


def _find_id_path(file: File, context: EventContext) -> Where | None:
    """Return the path of --column doc_id. One that finds nothing was meant for another system."""
    if stated := context.layout.columns.get("doc_id"):
        where, cells = Where(stated), context.options.new_cleaner()
        if any(cells.scalar(where.find(json_record.value)) for json_record in sample_records(file)):
            return where
    return None


def _parse_or_reject(reader: RecordReader, parse: Parser) -> DocumentRecord | None:
    try:
        return parse(reader)
    except UnreadableError as error:
        reader.reject(error)
        return None


def any_record(fits: Callable[[Fields], bool], file: File) -> bool:
    """Say whether any of a file's first records fits."""
    return any(
        isinstance(json_record.value, dict) and fits(json_record.value)
        for json_record in sample_records(file)
    )


def has_key(file: File, key: str) -> bool:
    """Say whether any of a file's first records has a key."""
    return bool(sample_records(file)) and key in file.keys


def _is_same_quote(actual: str, words: str) -> bool:
    return normalize_value(actual) == normalize_value(words)


def _trim_filler(text: str, words: str, start: int | None, end: int | None) -> RoleFiller:
    """Return words without the spaces around them, and their span if the offsets fit the text."""
    span, stripped = span_at(text, words, start, end), words.strip()
    if span and stripped != words:
        span = span_at(text, stripped, span.extent[0] + words.index(stripped))
    return stripped, span


def parse_offset(value: object) -> int | None:
    """Return a JSON value as an offset, or None if it is no whole number of a plausible size."""
    if type(value) is int and abs(value) < 10**11:
        return value
    digits = as_text(value)
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 13 else None


def _no_role_error(argument: object) -> UnreadableError:
    return UnreadableError(f"{BAD_EVENT}: the argument {argument!r:.40} has no role")


def _first_value(value: Fields, keys: tuple[str, ...]) -> object:
    for key in keys:
        if (present := value.get(key)) is not None:
            return present
    return None
