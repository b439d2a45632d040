"""Loading any inputs as a corpus. Only `sampling` streams them instead, to handle millions."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.memory import without_gc
from adjudica.base.progress import Progress, silent
from adjudica.io.cells import CellCleaner
from adjudica.io.common.events import EventContext, document_id
from adjudica.io.common.repeats import separate_repeated_texts
from adjudica.io.events.coded import is_session_export, read_session_export
from adjudica.io.events.fields import check_event_options
from adjudica.io.events.lookalikes import check_lookalike_names
from adjudica.io.events.numbering import (
    check_against_other,
    check_against_text,
    counts_from_0,
    numbered_events,
    sentence_text,
)
from adjudica.io.events.parts import Part, read_in_parts
from adjudica.io.events.reading import list_sources, read_events
from adjudica.io.events.zeros import restore_zeros
from adjudica.io.files import File
from adjudica.io.ontology import stated_ontology
from adjudica.io.options import Layout, ReadOptions
from adjudica.io.rivals import check_gold_apart, check_one_output, may_have_rivals
from adjudica.io.sources import MemorySource, NamedSources, Source, source_path
from adjudica.io.spans.reading import load_spans
from adjudica.io.teams import NamedText, match_equal_texts
from adjudica.model.corpus import (
    Annotations,
    Corpus,
    DocumentRecord,
    FinishedDocuments,
    merge_coverage,
)
from adjudica.model.document import Document
from adjudica.model.event import DYAD, Argument, Event, Trigger
from adjudica.model.ontology import Code, Ontology, is_under, name_key
from adjudica.model.span import Span
from adjudica.text.normalize import normalize_value, normalize_words
from adjudica.text.passages import passage_of, with_spans
from adjudica.text.search import Searchable
from adjudica.text.sentences import sentence_starts

CorpusKind = Literal["events", "spans"]
EXCLUDED, TOO_LATE = "excluded code", "after the first sentences"
"""The reasons for which the options leave an event out."""


@dataclass
class _Side:
    """One annotator's or system's events as they were read, before they are checked."""

    annotations: Annotations
    """As yet without documents."""
    records: list[DocumentRecord] = field(default_factory=list)
    """The records of files, with their sentences numbered as those have them."""
    session_records: list[DocumentRecord] = field(default_factory=list)
    sessions: list[FinishedDocuments] = field(default_factory=list)
    skipped_predictions: dict[Path, bool] = field(default_factory=dict)
    """For each file, whether its gold was taken from beside predictions."""
    diagnostics: list[Diagnostic] = field(default_factory=list)


def load(
    sources: NamedSources,
    options: ReadOptions,
    kind: CorpusKind,
    *,
    gold: Collection[str] = (),
    progress: Progress = silent,
) -> Corpus:
    """Read the events or the spans of some annotators or systems, in any format.

    A source is a file, a folder, a zip, data in memory or a session's work. Where a file holds
    predictions beside gold, the names in `gold` take the gold and the others the predictions.
    """
    if kind == "spans":
        return load_spans(sources, options, progress, gold)
    return _load_events(sources, options, gold, progress)


def finished_documents(source: Source, options: ReadOptions) -> FinishedDocuments | None:
    """Return the documents of a session or of its export, or None for any other input."""
    if isinstance(source, MemorySource) and source.finished:
        return source.finished
    return (
        read_session_export(file) if is_session_export(file := File.at(source, options)) else None
    )


def attach_text(
    document: Document, source: Document, sentence: int | None, coded_roles: Collection[str] = ()
) -> Document:
    """Give a document that has no text that of `source`, or of one of its sentences.

    Offsets that the text does not bear out are dropped, except those of the `coded_roles`.
    """
    if sentence is None:
        document = replace(source, events=document.events)
    else:
        document = replace(document, text=sentence_text(source, sentence))

    def checked_span(part: Trigger | Argument) -> Span | None:
        if isinstance(part, Argument) and part.role in coded_roles:
            return part.span if part.span and part.span.extent[1] <= len(document.text) else None
        ranges = part.span.ranges if part.span else ()
        words = "".join(document.text[start:end] for start, end in ranges)
        return part.span if normalize_value(words) == normalize_value(part.text) else None

    events = (with_spans(event, [*map(checked_span, event.parts)]) for event in document.events)
    return replace(document, events=tuple(events))


def excluded_types(
    options: ReadOptions, type_counts: Counter[str], ontology: Ontology | None
) -> set[str]:
    """Return the `name_key` of each type to exclude. A name that occurs nowhere is an error."""
    keys = {name_key(name): name.strip().casefold() for name in options.exclude_codes}
    valid = [*type_counts, *((*ontology.codes, *ontology.strata) if ontology else ())]
    # The readers have left out a negative class already.
    known = set(map(name_key, [*valid, *CellCleaner().no_event, *options.checked_codes]))
    if unknown := [keys[key] for key in keys.keys() - known]:
        remedy = f"The types are {listing(dict.fromkeys(valid), 20)}."
        raise InputError(f"--exclude-code: there is no type {min(unknown)!r}.", remedy=remedy)
    names = {name.lower() for name in valid if name_key(name) in keys}
    codes = {t: (ontology and ontology.listed(t)) or Code(t, t, None, t, t) for t in type_counts}
    return {name_key(name) for name, code in codes.items() if is_under(code, names)}


@without_gc()
def _load_events(
    sources: NamedSources, options: ReadOptions, gold: Collection[str], progress: Progress
) -> Corpus:
    """Read each annotator's or system's events, with their texts and without the excluded ones."""
    from adjudica.io.documents import read_option_documents  # DuckDB is slow to import.

    check_event_options(options, sources)
    documents = read_option_documents(options, progress)
    list_sources(sources)
    sides = _read_sides(sources, gold, options, progress)
    readings = {name: side.skipped_predictions for name, side in sides.items()}
    check_gold_apart(sources, gold, readings, options)
    diagnostics = [diagnostic for side in sides.values() for diagnostic in side.diagnostics]
    for name, side in sides.items():
        if len(side.skipped_predictions) > 1 and may_have_rivals(name, options):
            check_one_output(name, side.records, options)
        diagnostics += _number_from_1(side, documents, options)
    check_against_other(
        {name: _numbered_claims(side.records) for name, side in sides.items()}, options
    )
    annotators = {name: _with_texts(side, documents) for name, side in sides.items()}
    for name, annotations in annotators.items():
        _rename_documents(annotations, options.known.without_annotator(name, annotations.documents))
    if len(sources) > 1 and all(name in gold for name in sources):
        diagnostics += _merge_equal_texts(annotators.values())
    _refuse_copies_of_gold(annotators[name] for name in sides if any(readings[name].values()))
    if not any("doc_id" in options.columns_of(name) for name in annotators):
        diagnostics += separate_repeated_texts(annotators.values())
    diagnostics += restore_zeros(annotators.values(), options)
    _apply_exclusions(annotators.values(), options)
    if not options.legacy_rules:
        check_lookalike_names(annotators.values())
    finished = merge_coverage([work for side in sides.values() for work in side.sessions])
    return Corpus(
        annotators=annotators,
        documents=documents | {document.id: document for document in finished.documents},
        rejected=[
            rejection for annotations in annotators.values() for rejection in annotations.rejected
        ],
        diagnostics=diagnostics,
        finished=finished,
    )


def _read_sides(
    sources: NamedSources, gold: Collection[str], options: ReadOptions, progress: Progress
) -> dict[str, _Side]:
    """Read every side. They have many of the same texts and events, which are kept once."""
    texts: dict[str, str] = {}
    events: dict[Event, Event] = {}

    def share(record: DocumentRecord) -> DocumentRecord:
        document = record.document
        text = texts.setdefault(document.text, document.text)
        shared = tuple(map(events.setdefault, document.events, document.events))
        return replace(record, document=replace(document, text=text, events=shared))

    def read(source: Source, context: EventContext, progress: Progress) -> list[DocumentRecord]:
        progress(f"Reading {source.name}", None)
        return list(map(share, read_events(source, context)))

    sides = {name: _Side(Annotations(name, source_path(sources[name][0]))) for name in sources}
    inputs = []
    for name, source in list_sources(sources):
        side, layout = sides[name], options.layout(name, "gold" if name in gold else "system")
        if finished := finished_documents(source, options):
            side.sessions.append(finished)
            records = _session_records(finished, source_path(source), layout)
            side.session_records += records
            side.skipped_predictions |= dict.fromkeys((record.path for record in records), False)
        else:
            inputs.append((source, layout))
    # Sending records to this process takes nearly a third of the time that reading them does.
    by_input = read_in_parts(inputs, options, read, progress, lead=0.3)
    for (_, layout), parts in zip(inputs, by_input, strict=True):
        _add_parts(sides[layout.owner], parts)
    for name, side in sides.items():
        side.diagnostics[:0] = side.annotations.answers.diagnostics(name)
    return sides


def _add_parts(side: _Side, parts: Sequence[Part[list[DocumentRecord]]]) -> None:
    """Add one input to a side. Its parts give the same notices, which come from its start."""
    contexts = [context for context, _ in parts]
    records = [record for _, records in parts for record in records]
    side.records += records
    for context in contexts:
        side.annotations.rejected += context.rejected
        side.annotations.answers.add(context.answers)
    side.diagnostics += contexts[0].diagnostics
    is_skipped = any(context.skipped_predictions for context in contexts)
    side.skipped_predictions |= dict.fromkeys((record.path for record in records), is_skipped)


def _with_texts(side: _Side, documents: Mapping[str, Document]) -> Annotations:
    annotations = side.annotations
    for record in (*side.session_records, *side.records):
        if not record.document.text.strip():
            annotations.lacked_text = True
            record = _fill_in_text(record, documents)
        annotations.documents.setdefault(record.document.id, []).append(record)
    return annotations


def _merge_equal_texts(annotators: Collection[Annotations]) -> list[Diagnostic]:
    """Give one id to the documents whose text annotators have under different ones."""
    renamed, diagnostics = match_equal_texts(
        [
            NamedText(
                annotations.name,
                doc_id,
                "\n".join(dict.fromkeys(record.document.text for record in records)).strip(),
                records[0].path.stem == doc_id.rpartition("/")[2],
            )
            for annotations in annotators
            for doc_id, records in annotations.documents.items()
        ]
    )
    for annotations in annotators:
        _rename_documents(annotations, renamed)
    return diagnostics


def _rename_documents(annotations: Annotations, renamed: Mapping[str, str]) -> None:
    for doc_id in [doc_id for doc_id in annotations.documents if doc_id in renamed]:
        name, records = renamed[doc_id], annotations.documents.pop(doc_id)
        annotations.documents.setdefault(name, []).extend(
            replace(record, document=replace(record.document, id=name)) for record in records
        )


def _refuse_copies_of_gold(annotators: Iterable[Annotations]) -> None:
    """Refuse two systems' files that are read for the same gold, which agrees with itself."""

    def events_of(annotations: Annotations, doc_id: str) -> Counter[tuple[str, ...]]:
        # By words, since each system's scripts tokenise and trim the gold in their own way.
        return Counter(
            (event.type, *sorted(normalize_words(part.text) for part in event.parts))
            for record in annotations.documents[doc_id]
            for event in record.document.events
        )

    for first, second in combinations(annotators, 2):
        shared = first.documents.keys() & second.documents.keys()
        if shared and all(events_of(first, name) == events_of(second, name) for name in shared):
            raise InputError(
                f"{first.path} and {second.path} hold the same gold beside their predictions, so "
                f"{first.name} and {second.name} would be one annotator.",
                remedy="To compare the predictions, run `adjudica score events` with one of the "
                "files as --gold and each as a --system.",
            )


def _session_records(
    finished: FinishedDocuments, path: Path, layout: Layout
) -> list[DocumentRecord]:
    """Return a session's documents as records.

    With `--column doc_id=text`, each text is its own document, as in a file with no ids.
    """
    documents = finished.documents
    if layout.columns.get("doc_id") == "text":
        documents = [replace(d, id=document_id(None, d.text)) for d in documents]
    return [DocumentRecord(document, n, path, None) for n, document in enumerate(documents)]


def _number_from_1(
    side: _Side, documents: Mapping[str, Document], options: ReadOptions
) -> list[Diagnostic]:
    """Renumber a side's sentences. Unless told otherwise, one with a sentence 0 counts from 0."""
    name, records = side.annotations.name, side.records
    base = options.base_of(name)
    if base == 1:
        return []
    if base is None and all(record.sentence_number != 0 for record in records):
        check_against_text(name, numbered_events(records, documents))
        return []
    side.records = [
        record if (n := record.sentence_number) is None else replace(record, sentence_number=n + 1)
        for record in records
    ]
    matters = options.first_sentences or not all(record.document.text for record in records)
    return [counts_from_0(name)] if base is None and matters else []


def _numbered_claims(records: Sequence[DocumentRecord]) -> set[tuple[Hashable, int]]:
    """Return the document, type and sentence of each event that has no text to go by."""
    return {
        ((record.document.id, event.type), record.sentence_number)
        for record in records
        if record.sentence_number is not None and not record.document.text
        for event in record.document.events
    }


def _fill_in_text(record: DocumentRecord, documents: Mapping[str, Document]) -> DocumentRecord:
    """Give a record the text of its document.

    A coded actor's offsets stay, since a code is not the words that stand there.
    """
    if (source := documents.get(record.document.id)) is None:
        return replace(record, document=replace(record.document, text=""))
    document = attach_text(record.document, source, record.sentence_number, coded_roles=DYAD)
    return replace(record, document=document)


def _apply_exclusions(annotators: Collection[Annotations], options: ReadOptions) -> None:
    if options.exclude_codes:
        type_counts = Counter(e.type for annotations in annotators for e in annotations.events())
        excluded = excluded_types(options, type_counts, stated_ontology(options))
        for annotations in annotators:
            _filter_events(annotations, EXCLUDED, partial(_events_not_excluded, excluded))
    if options.first_sentences:
        for annotations in annotators:
            _filter_events(
                annotations,
                TOO_LATE,
                partial(_events_in_first_sentences, options.first_sentences, options.legacy_rules),
            )


def _filter_events(
    annotations: Annotations, reason: str, select: Callable[[DocumentRecord], Iterable[Event]]
) -> None:
    for records in annotations.documents.values():
        for number, record in enumerate(records):
            events = tuple(select(record))
            if dropped := len(record.document.events) - len(events):
                annotations.excluded[reason] += dropped
                records[number] = replace(record, document=replace(record.document, events=events))


def _events_not_excluded(excluded: set[str], record: DocumentRecord) -> Iterator[Event]:
    return (event for event in record.document.events if name_key(event.type) not in excluded)


def _events_in_first_sentences(
    limit: int, legacy_rules: bool, record: DocumentRecord
) -> Iterator[Event]:
    document, number = record.document, record.sentence_number
    text, starts = Searchable(document.text), sentence_starts(document)
    for event in document.events:
        if number is None and not (event.trigger and document.text):
            raise InputError(
                "--first-sentences cannot tell in which sentence this event stands.",
                path=record.path,
                line=record.line,
                remedy="It needs a sentence number, or a trigger and a text. Leave the option out.",
            )
        start, _ = passage_of(event, text, starts, legacy_rules)
        if bisect_right(starts, start) + (number or 1) - 1 <= limit:
            yield event
