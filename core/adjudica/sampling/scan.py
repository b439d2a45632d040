"""One pass over a file of events, which keeps a fingerprint and a few numbers for each.

Two events are the same if they agree in document, passage, type, trigger, and the set of roles and
values.
"""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from hashlib import blake2b
from itertools import chain, islice
from math import nan
from pathlib import Path
from typing import Self

from adjudica.base.progress import Progress
from adjudica.io.common.events import EventContext
from adjudica.io.events.fields import check_event_options
from adjudica.io.events.numbering import (
    SAMPLED_EVENTS,
    NumberedEvent,
    check_against_text,
    counts_from_0,
    is_base_assumed,
    numbered_events,
)
from adjudica.io.events.parts import read_in_parts
from adjudica.io.events.reading import list_sources, read_events
from adjudica.io.loading import attach_text
from adjudica.io.options import ReadOptions
from adjudica.io.sources import NamedSources, Source, source_path
from adjudica.model.corpus import AnswerLog, DocumentRecord, Rejected
from adjudica.model.document import Document
from adjudica.model.event import Event
from adjudica.model.ontology import name_key
from adjudica.model.span import Range
from adjudica.sampling.intake import Reason
from adjudica.sampling.pool import FileLine
from adjudica.sampling.sources import is_dyad
from adjudica.text.normalize import letters, normalize_value
from adjudica.text.passages import passage_of
from adjudica.text.search import Searchable
from adjudica.text.sentences import sentence_starts

EventReader = Callable[[EventContext], Iterable[DocumentRecord]]

REASONS = [None, Reason.NO_TEXT, Reason.NO_DOCUMENT, Reason.NOT_FOUND, Reason.TOO_LATE]
"""The reasons for setting an event aside, indexed by the number that a scan keeps."""


class Scan:
    """What one pass keeps of a file. An event's `row` is its index in the file, from 0."""

    def __init__(
        self,
        index: int,
        source: Source,
        read: EventReader,
        context: EventContext,
        documents: Mapping[str, Document],
        base: int,
    ) -> None:
        self.index, self.system, self.source = index, context.layout.owner, source
        self.path = source_path(source)
        self.ids_from = self.path.name
        self._read, self._documents, self._base = read, documents, base
        self.context = context
        self.types: dict[str, int] = {}
        """Each type as written, with its number."""
        self.roles: defaultdict[str, set[str]] = defaultdict(set)
        """The roles seen with each type."""
        self.only_dyads = self.only_triples = True
        self.needs_base_0 = False
        """Whether a sentence 0 was met where the number mattered."""
        self.numbered: list[NumberedEvent] = []
        """The first events that were found in the documents by their sentence's number."""
        self.fingerprints, self.type_numbers, self.reasons = bytearray(), array("i"), bytearray()
        self.scores = array("f")
        """These four arrays have an entry for each event."""
        self.first_rows, self.doc_hashes = array("q"), array("q")
        """These, and the three below, have an entry for each record."""
        self.record_places, self._lines, self.paths = array("q"), array("q"), list[Path]()

    def run(self, first_sentences: int | None, progress: Progress) -> Self:
        """Read the file, and return this scan."""
        for number, record in enumerate(self._read(self.context)):
            if not number % 20_000:
                progress(f"Reading {self.path.name}", None)
            self.first_rows.append(len(self.reasons))
            self.doc_hashes.append(hash(record.document.id))
            self.record_places.append(record.place)
            self._lines.append(record.line or 0)
            self.paths.append(record.path)
            if record.document.events:
                self._add_events(record, first_sentences)
        return self

    def sentence_starts(self, document: Document) -> Sequence[int]:
        """Cut a document by its session's rule, on which the fingerprints rest."""
        return sentence_starts(document, self.context.options.legacy_rules)

    def passage_of(self, event: Event, text: Searchable, starts: Sequence[int]) -> Range:
        """Find an event's passage by its session's rule too."""
        return passage_of(event, text, starts, self.context.options.legacy_rules)

    def _add_events(self, record: DocumentRecord, first_sentences: int | None) -> None:
        document, fault = record.document, 0
        if not document.text or document.text.isspace():
            document, fault = self.with_text(record)
            if len(self.numbered) < SAMPLED_EVENTS:
                self.numbered += numbered_events([record], self._documents)
        if record.sentence_number == 0 and (first_sentences or not record.document.text):
            self.needs_base_0 = True
        text, starts = Searchable(document.text), self.sentence_starts(document)
        for event in document.events:
            start, end = self.passage_of(event, text, starts)
            self.fingerprints += fingerprint(document.id, text.text[start:end], event)
            self.type_numbers.append(self.types.setdefault(event.type, len(self.types)))
            self.scores.append(nan if event.score is None else event.score)
            roles = self.roles[event.type]
            for argument in event.arguments:
                roles.add(argument.role)
            self.only_dyads = self.only_dyads and is_dyad(event)
            self.only_triples = self.only_triples and event.is_triple
            late = (
                first_sentences and self._sentence_number(record, starts, start) > first_sentences
            )
            self.reasons.append(fault or (REASONS.index(Reason.TOO_LATE) if late else 0))

    def _sentence_number(self, record: DocumentRecord, starts: Sequence[int], start: int) -> int:
        stated = record.sentence_number
        return bisect_right(starts, start) + (0 if stated is None else stated - self._base)

    def with_text(self, record: DocumentRecord) -> tuple[Document, int]:
        """Return a record's document and an index into `REASONS`.

        A document with no text takes it from --documents.
        """
        original = record.document
        if original.text.strip():
            return original, 0
        if not (supplied := self._documents.get(original.id)):
            return original, REASONS.index(
                Reason.NO_DOCUMENT if self._documents else Reason.NO_TEXT
            )
        stated = record.sentence_number
        document = attach_text(
            original, supplied, None if stated is None else stated + 1 - self._base
        )
        return document, 0 if document.text else REASONS.index(Reason.NOT_FOUND)

    def reread(self, places: Collection[int]) -> Iterator[tuple[int, DocumentRecord]]:
        """Read some records once more, each with the row of its first event."""
        records = self._read(EventContext(self.context.layout, places, self.context.options))
        for record in islice(
            (candidate for candidate in records if candidate.place in places), len(places)
        ):
            yield self.first_rows[bisect_right(self.record_places, record.place) - 1], record

    @property
    def answers(self) -> AnswerLog:
        return self.context.answers

    def rejected(self) -> Sequence[Rejected]:
        return self.context.rejected

    def places(self, rows: Sequence[int]) -> Mapping[int, FileLine]:
        records = {row: bisect_right(self.first_rows, row) - 1 for row in rows}
        return {row: (self.paths[at], self._lines[at] or None) for row, at in records.items()}


def scan_files(
    systems: NamedSources,
    options: ReadOptions,
    documents: Mapping[str, Document],
    progress: Progress,
) -> list[Scan]:
    """Scan every system's files.

    A large file of JSON Lines is scanned in parallel parts, each of which then counts as a file.
    """
    check_event_options(options, systems)
    list_sources(systems)
    scans = []
    for name, sources in systems.items():
        # Shards count alike, though only one of them may have a sentence 0.
        for group in (
            [[source] for source in sources] if name in options.legacy_inputs else [sources]
        ):
            scan = partial(_scan_sources, name, group, options, documents, progress)
            base = options.base_of(name)
            parts = scan(1 if base is None else base)
            if base is None and any(part.needs_base_0 for part in parts):
                parts = scan(0)
                options.log.diagnostics.append(counts_from_0(name))
            elif is_base_assumed(name, options):
                check_against_text(name, (event for part in parts for event in part.numbered))
            scans += parts
    for index, numbered_scan in enumerate(scans):
        numbered_scan.index = index
    return scans


def _scan_sources(
    name: str,
    sources: Sequence[Source],
    options: ReadOptions,
    documents: Mapping[str, Document],
    progress: Progress,
    base: int,
) -> list[Scan]:
    def scan(source: Source, context: EventContext, progress: Progress) -> Scan:
        unread = Scan(0, source, partial(read_events, source), context, documents, base)
        return unread.run(options.first_sentences, progress)

    inputs = [(source, options.layout(name)) for source in sources]
    # A scan from another process would bring a copy of all the documents.
    by_input = read_in_parts(inputs, options, scan, progress, may_cut=not documents)
    return [part for parts in by_input for _, part in parts]


def share_documents(scans: Iterable[Scan]) -> bool:
    """Say whether some document is in two of the files that were scanned."""
    first_paths: dict[int, Path] = {}
    entries = (zip(scan.doc_hashes, scan.paths, strict=True) for scan in scans)
    return any(first_paths.setdefault(doc, path) != path for doc, path in chain(*entries))


def event_signature(event: Event) -> str:
    """Return a string that is equal for two events that say the same. It is part of format 2."""
    values = [
        f"{name_key(argument.role)}\0{argument.text}\0"
        + (event_signature(argument.nested) if argument.nested else "")
        for argument in event.arguments
    ]
    head = f"{name_key(event.type)}\0{event.trigger.text if event.trigger else ''}"
    # Squeezed as one string, which is much quicker than part by part.
    head, *parts = normalize_value("\1".join([head, *event.modifiers, *values])).split("\1")
    return "\2".join([head, *sorted(set(parts))])


def fingerprint(doc_id: str, passage: str, event: Event) -> bytes:
    """Return 8 bytes that are equal for the same event in the same passage of a document."""
    prefix = f"{doc_id}\3{event_signature(event)}\3".encode(errors="replace")
    return blake2b(prefix + _letters_of(passage), digest_size=8).digest()


@lru_cache(maxsize=1)
def _letters_of(passage: str) -> bytes:
    """The last is kept, as events in a row share a sentence, or with no trigger a whole text."""
    return letters(passage, str.lower).encode()
