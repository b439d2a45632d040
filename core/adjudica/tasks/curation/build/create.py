"""Making a session of the places where annotators differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.base.hashes import new_seed
from adjudica.base.progress import Progress, silent
from adjudica.base.text import plural
from adjudica.compare.corpus import EventSources, SpanSources, parses_of, shared_texts
from adjudica.io.common.links import LOOSE_LINKS
from adjudica.io.folders import walk_folder
from adjudica.io.ontology import label_guidelines
from adjudica.io.options import ReadOptions
from adjudica.io.sources import Source, source_path
from adjudica.io.spans.format_choice import may_be_read
from adjudica.io.spans.reading import SpanCorpus, load_spans
from adjudica.model.corpus import FinishedDocuments
from adjudica.model.document import Document
from adjudica.model.link import Annotation, Link
from adjudica.model.parse import Parse
from adjudica.session.batches import Batch
from adjudica.session.create import CreatedSession, Team, check_new, create_session
from adjudica.session.records import Item
from adjudica.tasks.curation.build.events import EventsToCurate, align_events
from adjudica.tasks.curation.build.sites import (
    creation_summary,
    diagnose_lone_documents,
    split_sites,
)
from adjudica.tasks.curation.event_kind import AgreedEvents, EventCuration, EventScheme
from adjudica.tasks.curation.export import with_uncompared
from adjudica.tasks.curation.key import (
    Accept,
    CurationKey,
    CurationSettings,
    EventCurationKey,
    InputCopies,
    lone_documents,
)
from adjudica.tasks.curation.kind import (
    AgreedSpans,
    CurationKind,
    CurationScheme,
    PlacedEvent,
    Site,
    Vocabulary,
)
from adjudica.tasks.curation.structure import annotations_in

_Name = TypeVar("_Name", str, tuple[str, str])


class Curation(NamedTuple):
    """All that a session holds of some annotators' work."""

    kind: CurationKind
    items: Sequence[Item[Site]]
    key: CurationKey
    read: SpanCorpus | EventsToCurate

    def batch(self, options: ReadOptions, key_files: Mapping[str, Source]) -> Batch:
        key, offered = self.key, self.kind.scheme.documents
        texts = {document.id: document.text for document in key.documents if document.id in offered}
        rejected = [(str(file), line, reason) for file, line, reason in self.read.rejected]
        set_aside = ("file", "line", "reason"), rejected
        batch = Batch(self.items, texts, key, key_files, set_aside=set_aside, to_read=texts)
        lone = diagnose_lone_documents(key.marked, key.settings.lone_documents)
        return batch.with_log(options, *self.read.diagnostics, *lone)


def create_curation_session(
    path: Path,
    sources: SpanSources,
    team: Team,
    accept: Accept = "unanimous",
    seed: int | None = None,
    progress: Progress = silent,
    with_lone: bool = False,
) -> CreatedSession:
    """Accept the agreed spans, and make an item of every other site."""
    check_new(path, team)
    options = sources.options
    corpus = load_spans(sources.by_name, options, progress)
    shared_texts(corpus)
    # Curation needs no parser. One that is asked for gives the sentences, and an export's tokens.
    parses = (
        parses_of(sources, corpus, corpus.texts, progress)[0] if sources.parser else corpus.parses
    )
    copies, files = plan_input_copies(sources, corpus)
    key = CurationKey(
        settings=replace(
            with_reading(_first_settings(accept, with_lone), options),
            structure=True,
            model=sources.settings().model if sources.parser else None,
        ),
        inputs=sources.inputs(),
        seed=new_seed() if seed is None else seed,
        documents=(),
        marked={},
        owners={},
        copies=copies,
    )
    curation = curate_spans(key, corpus, parses, options, CurationScheme((), {}), progress)
    return _create(path, curation, options, team, files)


def curate_spans(
    key: CurationKey,
    corpus: SpanCorpus,
    parses: Mapping[str, Parse],
    options: ReadOptions,
    earlier: CurationScheme,
    progress: Progress,
) -> Curation:
    """Find the sites of a corpus, and fill the key with it. What was offered `earlier` still is."""
    settings = key.settings
    documents = [
        Document(name, text, parses[name]) if name in parses else Document(name, text)
        for name, text in corpus.texts.items()
    ]
    marked = {
        who: {
            name: annotations_in(document)
            if settings.structure
            else tuple(sorted({span.bare for span in document.spans}))
            for name, document in by_name.items()
        }
        for who, by_name in corpus.annotated.items()
    }
    split = split_sites(
        documents, marked, settings.accept, CurationKind(earlier), key.seed, progress
    )
    options.log.diagnostics += _diagnose_uncurated(corpus)
    key = replace(key, documents=documents, marked=marked, owners=split.owners)
    key = with_uncompared(key, corpus) if settings.structure else key
    labels = Counter(
        s.label
        for by_document in corpus.spans.values()
        for spans in by_document.values()
        for s in spans
    )
    agreed = {d.id: AgreedSpans(len(d.text), split.agreed[d.id]) for d in _in_gold(key, earlier)}
    used = _vocabulary(m for by_name in marked.values() for own in by_name.values() for m in own)
    guidelines = earlier.guidelines
    if options.ontology:
        guidelines = label_guidelines(options, filter(None, labels))
        if unlisted := sorted(labels.keys() - guidelines.by_label.keys() - {""}):
            message = f"The ontology has no guideline for these labels: {listing(unlisted)}."
            options.log.diagnostics.append(Diagnostic("unlisted-labels", message))
    offered = sorted(
        {*labels, *guidelines.by_label, *earlier.labels}, key=lambda label: (-labels[label], label)
    )
    kind = CurationKind(CurationScheme(offered, agreed, used, guidelines))
    return Curation(kind, split.items, key, corpus)


def create_event_curation(
    path: Path,
    sources: EventSources,
    team: Team,
    accept: Accept = "unanimous",
    seed: int | None = None,
    progress: Progress = silent,
    with_lone: bool = False,
) -> CreatedSession:
    """Accept the agreed events, and make an item of every other site."""
    check_new(path, team)
    aligned, options = align_events(sources.load(progress), sources.options), sources.options
    key = EventCurationKey(
        settings=with_reading(_first_settings(accept, with_lone), options),
        inputs=sources.inputs(),
        seed=new_seed() if seed is None else seed,
        documents=(),
        marked={},
        owners={},
        copies=InputCopies({}, (), None),
        corpus=FinishedDocuments(()),
        legacy_rules=False,
    )
    curation = curate_events(key, aligned, CurationScheme((), {}), progress)
    return _create(path, curation, options, team, {})


def curate_events(
    key: EventCurationKey, aligned: EventsToCurate, earlier: CurationScheme, progress: Progress
) -> Curation:
    """Find the sites of some events, and fill the key with them."""
    documents = aligned.corpus.documents
    scheme = EventScheme((), documents={}, ontology=aligned.coding.ontology)
    marked = {
        who: {
            name: tuple(sorted({*map(PlacedEvent.of, events)}))
            for name, events in by_document.items()
        }
        for who, by_document in aligned.events.items()
    }
    split = split_sites(
        documents, marked, key.settings.accept, EventCuration(scheme), key.seed, progress
    )
    corpus = replace(aligned.corpus, documents=())
    key = replace(key, documents=documents, marked=marked, owners=split.owners, corpus=corpus)
    items = aligned.coding_items()
    agreed = {
        d.id: AgreedEvents(len(d.text), cast(tuple[PlacedEvent], split.agreed[d.id]), items[d.id])
        for d in _in_gold(key, earlier)
    }
    return Curation(EventCuration(replace(scheme, documents=agreed)), split.items, key, aligned)


def plan_input_copies(
    sources: SpanSources, corpus: SpanCorpus
) -> tuple[InputCopies, dict[str, Source]]:
    """Return where the key will hold a copy of each input, and the file to copy to each path."""
    files: dict[str, Source] = {}
    texts = sources.options.documents

    def members(path: Source, name: str) -> Iterator[tuple[str, Source]]:
        if not (isinstance(path, Path) and path.is_dir()):
            yield name, path
            yield from ((file.name, file) for file in corpus.beside.get(source_path(path), ()))
            return
        for file in walk_folder(path):
            if file != texts and may_be_read(file) and file.is_file():
                yield f"{name}/{file.relative_to(path).as_posix()}", file

    @cache
    def copy(path: Source) -> str:
        # A link keeps its own name, which may say what format and document it is.
        name = source_path(path).resolve().name if path.name in ("", "..") else path.name
        folder = f"inputs/{len(files) + 1}"
        files.update({f"{folder}/{place}": file for place, file in members(path, name)})
        return f"{folder}/{name}"

    annotators = {who: list(map(copy, paths)) for who, paths in sources.annotators.items()}
    exports = list(map(copy, sources.exports))
    return InputCopies(annotators, exports, copy(texts) if texts else None), files


def _vocabulary(annotations: Iterable[Annotation]) -> Vocabulary:
    on_spans, on_links, roles = (defaultdict[str, set[tuple[str, str]]](set) for _ in range(3))
    labels = defaultdict[str, set[str]](set)
    for annotation in annotations:
        if isinstance(annotation, Link):
            labels[annotation.kind].add(annotation.label)
            if annotation.kind == "event":
                roles[annotation.label].update((e.role, e.feature) for e in annotation.ends[1:])
        if annotation.attributes:
            by_label = on_links if isinstance(annotation, Link) else on_spans
            by_label[annotation.label].update(annotation.attributes)
    return Vocabulary(_in_order(on_spans), _in_order(on_links), _in_order(labels), _in_order(roles))


def _in_order(sets: Mapping[str, Iterable[_Name]]) -> dict[str, tuple[_Name, ...]]:
    """Sort keys and values, so that nothing shows which annotator was read first."""
    return {key: tuple(sorted(sets[key])) for key in sorted(sets)}


def _diagnose_uncurated(corpus: SpanCorpus) -> Iterator[Diagnostic]:
    """Say what the annotators' files hold, or lack, that no site will show."""
    if LOOSE_LINKS in corpus.uncurated:
        yield Diagnostic(
            "uncurated-links",
            "Some links reach beyond the spans that are curated. Nobody checks those, and an "
            "export keeps at most the first annotator's.",
        )
    if partial := sorted(corpus.unannotated(corpus.annotators)):
        yield Diagnostic(
            "unannotated-tokens",
            f"Some tokens of {plural(len(partial), 'document')} have no annotation from an "
            f"annotator, not even O, which counts as no span there: {listing(partial, 3)}.",
        )


def _in_gold(key: CurationKey, earlier: CurationScheme) -> list[Document]:
    """Return the documents that curators get. The key keeps the others for an export."""
    lone = set() if key.settings.lone_documents else lone_documents(key.marked)
    left_out = lone - earlier.documents.keys()
    return [document for document in key.documents if document.id not in left_out]


def _first_settings(accept: Accept, with_lone: bool) -> CurationSettings:
    return CurationSettings(accept, (), {}, None, None, None, None, lone_documents=with_lone)


def with_reading(settings: CurationSettings, options: ReadOptions) -> CurationSettings:
    """Return the settings with the options by which some inputs were read."""
    return replace(
        settings,
        labels=list(options.labels),
        columns=dict(options.columns),
        layer=options.layer,
        feature=options.feature,
        encoding=options.encoding,
        sheets=tuple(options.sheets),
        missing=options.missing,
        unmarked=options.unmarked,
        duplicates=options.duplicates,
        each=dict(options.each),
        roles=dict(options.roles),
    )


def _create(
    path: Path, curation: Curation, options: ReadOptions, team: Team, files: Mapping[str, Source]
) -> CreatedSession:
    session = create_session(path, curation.kind, curation.batch(options, files), team)
    summary = creation_summary(session, curation.key.marked, len(curation.read.rejected))
    return CreatedSession(session, summary)
