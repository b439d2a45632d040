"""The gold as whole documents, and writing them out."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from adjudica.base.errors import InputError, listing
from adjudica.base.outputs import atomic_file
from adjudica.base.progress import silent
from adjudica.base.text import plural, shorten
from adjudica.io.common.objects import write_json_lines
from adjudica.io.events.coded import export_event_rows
from adjudica.io.formats.brat.events import as_standoff
from adjudica.io.options import DOCUMENTS, LEGACY_ENCODING, ReadLog, ReadOptions
from adjudica.io.sources import EVERYONE
from adjudica.io.spans.reading import SpanCorpus, SpanInputs, load_spans
from adjudica.io.spans.writing import write_corpus, write_documents
from adjudica.model.corpus import Corpus, FinishedDocuments
from adjudica.model.document import Document
from adjudica.model.link import Annotation, Link, Note, links_among, spans_among
from adjudica.session.folder import Session
from adjudica.tasks.curation.event_kind import event_of
from adjudica.tasks.curation.key import CurationKey, EventCurationKey, LaterInputs, curation_key
from adjudica.tasks.curation.restore import restore_structure
from adjudica.tasks.curation.rows import describe_annotation
from adjudica.tasks.curation.scores import GoldCorpus
from adjudica.tasks.curation.structure import closest, stacked_chains, whole_links


def write_gold_corpus(
    session: Session, corpus: GoldCorpus, path: Path, form: str | None, without: Collection[str]
) -> list[str]:
    """Write the gold, by default into the session's copies of its inputs. Return any notices."""
    key = curation_key(session)
    if isinstance(key, EventCurationKey):
        if without:
            raise InputError("--without goes with a corpus of spans.", remedy="Leave it out.")
        _write_events(path, form, coded_gold(key, corpus))
        return []
    read, options = _read_copies(session, key)
    key, corpus, notices = _with_structure(key, corpus, read)
    written = write_corpus(path, coded_gold(key, corpus).documents, form, read, options, without)
    return [*notices, *cut_links_note(key, corpus), *written]


def whole_gold(session: Session, corpus: GoldCorpus) -> tuple[FinishedDocuments, list[str]]:
    """Return the gold with all that an export of it would hold, and any notices."""
    key, notices = curation_key(session), list[str]()
    if not (isinstance(key, EventCurationKey) or key.settings.structure):
        key, corpus, notices = _with_structure(key, corpus, _read_copies(session, key)[0])
    return coded_gold(key, corpus), notices


def _with_structure(
    key: CurationKey, corpus: GoldCorpus, inputs: Corpus
) -> tuple[CurationKey, GoldCorpus, list[str]]:
    """Add attributes, links and notes to the gold of a session that compared bare spans."""
    if key.settings.structure:
        return key, corpus, []
    key, corpus, notices = restore_structure(key, corpus, inputs)
    return with_uncompared(key, inputs), corpus, notices


def coded_gold(key: CurationKey, corpus: GoldCorpus) -> FinishedDocuments:
    """Return the gold as a corpus, for a next step to read."""
    pairs = [(d, corpus.annotations(d.id)) for d in key.documents if d.id in corpus.gold]
    if not isinstance(key, EventCurationKey):
        return FinishedDocuments([_whole_document(key, *pair) for pair in pairs])
    documents = [replace(d, events=tuple(map(event_of, gold))) for d, gold in pairs]
    targeted = {name: codes for name, codes in key.corpus.targeted.items() if name in corpus.gold}
    return replace(key.corpus, documents=documents, targeted=targeted)


def with_uncompared(key: CurationKey, corpus: Corpus) -> CurationKey:
    """Return the key with what goes out but makes no site, in no order of the annotators'."""
    notes, stacked = defaultdict[str, set[Note]](set), defaultdict[str, set[tuple[Link, ...]]](set)
    for documents in corpus.annotated.values():
        for document in documents.values():
            notes[document.id].update(document.notes)
            stacked[document.id].update(stacked_chains(document.links))
    return replace(
        key,
        notes={name: sorted(notes[name]) for name in sorted(notes) if notes[name]},
        stacked={name: sorted(stacked[name]) for name in sorted(stacked) if stacked[name]},
    )


def cut_links_note(key: CurationKey, corpus: GoldCorpus) -> list[str]:
    """Name the links that were taken, but hold on to something that the gold lacks."""
    cut = [_describe_cut(d, link) for d in key.documents for link in corpus.cut.get(d.id, ())]
    note = (
        f"The gold has no span for an end of {plural(len(cut), 'link')}. An event loses only that "
        f"slot, unless it is its trigger, and another link is left out: {listing(cut, 10)}."
    )
    return [note] if cut else []


def _describe_cut(document: Document, link: Link) -> str:
    description = describe_annotation(link, lambda span: shorten(span.words(document.text)))
    return f"{' '.join(description.split())} in {document.id}"


def _whole_document(key: CurationKey, document: Document, gold: Sequence[Annotation]) -> Document:
    spans = spans_among(gold)
    links = whole_links(links_among(gold), key.stacked.get(document.id, ()))
    annotated = {m for marked in key.marked.values() for m in marked.get(document.id, ())}
    notes = _carry_notes(key.notes.get(document.id, ()), {*spans, *links}, annotated)
    return replace(document, spans=spans, links=links, notes=tuple(sorted({*notes})))


def _carry_notes(
    notes: Iterable[Note], gold: set[Annotation], annotated: set[Annotation]
) -> Iterator[Note]:
    """Yield the notes on what the gold has, and on what a curator's edit replaced."""
    edited = gold - annotated
    for note in notes:
        if target := note.target if note.target in gold else closest(note.target, edited):
            yield note._replace(target=target)


def copied_inputs(session: Session, key: CurationKey, log: ReadLog) -> list[SpanInputs]:
    """Return the session's copies of its inputs, oldest first, with their options."""
    inputs = []
    for given in (LaterInputs(1, key.copies, key.settings), *key.later):
        folder, copies, settings = (
            session.batches[given.batch - 1] / "key",
            given.copies,
            given.settings,
        )
        annotators = {
            who: [folder / copy for copy in paths] for who, paths in copies.annotators.items()
        }
        is_legacy = not settings.structure
        options = ReadOptions(
            documents=folder / copies.documents if copies.documents else None,
            columns=settings.columns,
            labels=settings.labels,
            layer=settings.layer,
            feature=settings.feature,
            # A copy that is not Unicode has an encoding in the settings from format 3 on.
            encoding=settings.encoding or LEGACY_ENCODING,
            legacy_inputs=[*annotators, EVERYONE, DOCUMENTS] * is_legacy,
            sheets=settings.sheets,
            missing=settings.missing,
            unmarked="empty" if is_legacy else settings.unmarked,
            duplicates=settings.duplicates,
            exact_ids=True,  # The copies passed these two checks when they came.
            pool_files=True,
            log=log,
        )
        exports = [folder / export for export in copies.exports]
        inputs.append(SpanInputs({**annotators, EVERYONE: exports}, options))
    return inputs


def _read_copies(session: Session, key: CurationKey) -> tuple[SpanCorpus, ReadOptions]:
    first, *later = inputs = copied_inputs(session, key, ReadLog())
    return load_spans(*first, silent, later=later), inputs[-1].options


def _write_events(path: Path, form: str | None, gold: FinishedDocuments) -> None:
    if form == "brat":
        write_documents(path, [*map(as_standoff, gold.documents)], form)
    elif form in (None, "jsonl") and path.suffix.lower() == ".jsonl":
        with atomic_file(path) as draft:
            write_json_lines(draft, export_event_rows(gold))
    else:
        problem = "events are written as Adjudica's JSON Lines or as brat."
        remedy = "Name the output as in gold.jsonl, or name a folder and give --format brat."
        raise InputError(problem, path=path, remedy=remedy)
