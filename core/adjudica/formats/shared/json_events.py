"""What every JSON format of events does around its own reading of one record."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import msgspec

from adjudica.formats.files import File, JsonRecord
from adjudica.formats.shared.contract import OTHER, EventFormat
from adjudica.formats.shared.entries import entries, sample
from adjudica.formats.shared.events import (
    BAD_EVENT,
    BAD_RECORD,
    EventContext,
    EventRecord,
    Rejected,
    UnreadableError,
    document_id,
)
from adjudica.formats.shared.objects import JSON
from adjudica.formats.shared.paths import Where, scalar
from adjudica.model.document import Document
from adjudica.model.event import Event
from adjudica.model.parse import Parse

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
    ) -> EventRecord:
        entry = self.entry
        doc_id = scalar(self.own_id.find(entry.value)) if self.own_id else doc_id
        name = document_id(entry.key if doc_id is None else doc_id, text)
        document = (
            Document(name, text, parse, (), events)
            if parse
            else Document(name, text, events=events)
        )
        return EventRecord(document, entry.place, self.file.path, entry.line, number)


Parser = Callable[[RecordReader], EventRecord | None]


def stated_id(file: File, context: EventContext) -> Where | None:
    """A --column that finds nothing here was meant for another system's table."""
    if stated := context.layout.columns.get("doc_id"):
        where = Where(stated)
        if any(scalar(where.find(entry.value)) for entry in sample(file)):
            return where
    return None


def parsed(reading: RecordReader, parse: Parser) -> EventRecord | None:
    try:
        return parse(reading)
    except UnreadableError as error:
        reading.reject(error)
        return None


def read_with(parse: Parser, file: File, context: EventContext) -> Iterator[EventRecord]:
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
