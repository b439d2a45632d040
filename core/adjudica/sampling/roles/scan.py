"""One pass over a file, which keeps a few numbers for each event and none of its text."""

import sys
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from math import nan
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from adjudica.base.database import connect
from adjudica.base.parallel import run_in_shards
from adjudica.base.progress import Progress, silent
from adjudica.io.common.events import EventContext, EventRecord, Layout, Rejected
from adjudica.io.common.table_reading import table_reading
from adjudica.io.events.reading import read_events
from adjudica.io.files import JSON_LINES, File
from adjudica.model.document import Document
from adjudica.model.event import Argument, Trigger
from adjudica.model.span import Span
from adjudica.sampling.account import FileLine
from adjudica.sampling.documents import load_documents, read_documents
from adjudica.sampling.intake import Reason
from adjudica.sampling.options import EventOptions, Systems, named_files
from adjudica.sampling.roles.identity import fingerprint, letters, squeezed
from adjudica.sampling.sources import is_dyad
from adjudica.text.passages import passage_of, with_spans
from adjudica.text.search import Searchable
from adjudica.text.sentences import sentence_starts

EventReader = Callable[[EventContext], Iterable[EventRecord]]

REASONS = [None, Reason.NO_TEXT, Reason.NO_DOCUMENT, Reason.NOT_FOUND, Reason.TOO_LATE]
"""By the number that a scan keeps for each event."""


class Scan:
    """An event's `row` is its place among the file's events, from 0."""

    def __init__(
        self,
        index: int,
        system: str,
        path: Path,
        read: EventReader,
        layout: Layout,
        documents: Mapping[str, Document],
        base: int,
    ) -> None:
        self.index, self.system, self.path, self.ids_from = index, system, path, path.name
        self._read, self._documents, self._base = read, documents, base
        self.context = EventContext(layout)
        self.types: dict[str, int] = {}
        """Each type as written, with its number."""
        self.roles: defaultdict[str, set[str]] = defaultdict(set)
        """By type."""
        self.only_dyads = True
        self.needs_base_0 = False
        """Whether a sentence 0 was met where the number mattered."""
        self.fingerprints, self.type_numbers, self.reasons = bytearray(), array("i"), bytearray()
        self.scores = array("f")
        """For each event."""
        self.first_rows, self.doc_hashes = array("q"), array("q")
        """For each record."""
        self.record_places, self._lines, self._paths = array("q"), array("q"), list[Path]()

    def run(self, first_sentences: int | None, progress: Progress) -> Self:
        for number, record in enumerate(self._read(self.context)):
            if not number % 20_000:
                progress(f"Reading {self.path.name}", None)
            self.first_rows.append(len(self.reasons))
            self.doc_hashes.append(hash(record.document.id))
            self.record_places.append(record.place)
            self._lines.append(record.line or 0)
            self._paths.append(record.path)
            if record.document.events:
                self._take(record, first_sentences)
        return self

    def _take(self, record: EventRecord, first_sentences: int | None) -> None:
        document, fault = record.document, 0
        if not document.text or document.text.isspace():
            document, fault = self.with_text(record)
        if record.sentence_number == 0 and (first_sentences or not record.document.text):
            self.needs_base_0 = True
        text, starts = Searchable(document.text), sentence_starts(document)
        for event in document.events:
            start, end = passage_of(event, text, starts)
            self.fingerprints += fingerprint(document.id, letters(text.text[start:end]), event)
            self.type_numbers.append(self.types.setdefault(event.type, len(self.types)))
            self.scores.append(nan if event.score is None else event.score)
            roles = self.roles[event.type]
            for each in event.arguments:
                roles.add(each.role)
            self.only_dyads = self.only_dyads and is_dyad(event)
            late = first_sentences and self._number(record, starts, start) > first_sentences
            self.reasons.append(fault or (REASONS.index(Reason.TOO_LATE) if late else 0))

    def _number(self, record: EventRecord, starts: Sequence[int], start: int) -> int:
        stated = record.sentence_number
        return bisect_right(starts, start) + (0 if stated is None else stated - self._base)

    def with_text(self, record: EventRecord) -> tuple[Document, int]:
        """Its document, with text from --documents if it has none; and the number of any fault."""
        own = record.document
        if own.text.strip():
            return own, 0
        if not (given := self._documents.get(own.id)):
            return own, REASONS.index(Reason.NO_DOCUMENT if self._documents else Reason.NO_TEXT)
        if record.sentence_number is None:
            return _checked(replace(given, events=own.events)), 0
        number, sentences = record.sentence_number + 1 - self._base, given.parse.sentences
        text = given.words(bisect_right(sentences, number - 1), bisect_right(sentences, number))
        fault = 0 if text else REASONS.index(Reason.NOT_FOUND)
        return _checked(replace(own, text=text.strip())), fault

    def again(self, places: Collection[int]) -> Iterator[tuple[int, EventRecord]]:
        """Read some records once more, each with the row of its first event."""
        records = self._read(EventContext(self.context.layout, places))
        for record in islice((each for each in records if each.place in places), len(places)):
            yield self.first_rows[bisect_right(self.record_places, record.place) - 1], record

    def rejected(self) -> Sequence[Rejected]:
        return self.context.rejected

    def places(self, rows: Sequence[int]) -> Mapping[int, FileLine]:
        records = {row: bisect_right(self.first_rows, row) - 1 for row in rows}
        return {row: (self._paths[at], self._lines[at] or None) for row, at in records.items()}


def _checked(document: Document) -> Document:
    """Drop offsets that were given without a text, where this one does not bear them out."""

    def fitting(part: Trigger | Argument) -> Span | None:
        ranges = part.span.ranges if part.span else ()
        words = "".join(document.text[start:end] for start, end in ranges)
        return part.span if squeezed(words) == squeezed(part.text) else None

    events = (
        with_spans(event, [fitting(part) for part in event.parts]) for event in document.events
    )
    return replace(document, events=tuple(events))


LARGE_BYTES = 16 * 2**20


def given_documents(options: EventOptions, progress: Progress) -> dict[str, Document]:
    if not options.documents:
        return {}
    with connect() as connection:
        load_documents(connection, options.documents, options.document_columns(), progress)
        return read_documents(connection, None)


def scan_files(
    systems: Systems, options: EventOptions, documents: Mapping[str, Document], progress: Progress
) -> list[Scan]:
    """A large file of JSON Lines is scanned in parts, side by side. Each then counts as a file."""
    options.check(systems)
    scans = []
    for name, path in named_files(systems):
        scan = partial(
            Scan, 0, name, path, partial(read_events, path), options.layout(name), documents
        )
        base, lines = options.base_of(name), 0 if documents else _lines_if_large(path)
        run = partial(_scan_part, lines, options.first_sentences, progress)
        parts = run_in_shards(partial(run, partial(scan, 1 if base is None else base)), bool(lines))
        if any(part.context.in_doubt for part in parts):
            # Only a reader that sees the whole file can refuse it.
            lines, parts = 0, [run(partial(scan, 1 if base is None else base), 0, 1)]
        if base is None and any(part.needs_base_0 for part in parts):
            parts = run_in_shards(partial(run, partial(scan, 0)), bool(lines))
        remarks = table_reading().anew((path, name))
        for part in parts:
            remarks.add(part.context.remarks)
        scans += parts
    for index, each in enumerate(scans):
        each.index = index
    return scans


def _lines_if_large(path: Path) -> int:
    """An estimate, which only sets where the file is cut."""
    if path.suffix.lower() not in JSON_LINES or not path.is_file():
        return 0
    size = path.stat().st_size
    with File.at(path).open() as file:
        return size * file.read(2**20).count(b"\n") // 2**20 if size > LARGE_BYTES else 0


def _scan_part(
    lines: int,
    first_sentences: int | None,
    progress: Progress,
    new_scan: Callable[[], Scan],
    share: int,
    shares: int,
) -> Scan:
    scan = new_scan()
    if shares > 1:
        end = lines * (share + 1) // shares if share + 1 < shares else sys.maxsize
        scan.context.only = range(lines * share // shares, end)
    return scan.run(first_sentences, silent if share else progress)
