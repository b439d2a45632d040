"""Loading annotators' spans from whatever their tool exported."""

import dataclasses
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from adjudica.base.errors import InputError, listing
from adjudica.base.memory import without_gc
from adjudica.base.progress import Progress
from adjudica.base.text import plural
from adjudica.io.common.links import (
    LOOSE_LINKS,
    ResolvedSpan,
    as_annotated,
    notes_of,
    resolve_links,
)
from adjudica.io.common.offsets import (
    normalize_ranges,
)
from adjudica.io.common.spans import AnnotatedDocument, LayerUse, RawSpan, SpanContext
from adjudica.io.common.tables import check_field_name
from adjudica.io.folders import without_idle
from adjudica.io.formats.layers import apply_layer_options, layer_name
from adjudica.io.formats.tags.schemes import TAG, TOKEN, bad_tags_error
from adjudica.io.options import DOCUMENTS, ReadOptions
from adjudica.io.sources import EVERYONE, MemorySource, NamedSources, Source, source_path
from adjudica.io.spans.alignment import (
    assign_ids,
    common_text,
    common_tokens,
    is_tokenised,
    merge_equal_texts,
    range_mapper,
)
from adjudica.io.spans.checks import (
    find_idle_annotators,
    find_lookalike_labels,
    report_cut_words,
    report_misnamed,
    report_unread,
)
from adjudica.io.spans.corrections import (
    aliases_of,
    apply_corrections,
    report_repeated_texts,
    with_earlier_ids,
    with_known_ids,
)
from adjudica.io.spans.coverage import settle_duplicates, settle_unmarked
from adjudica.io.spans.format_choice import SUPPORTED_FORMATS
from adjudica.io.spans.layout import read_source, select_annotator, select_named_annotators
from adjudica.io.spans.offset_table import FIELDS, TextLookup
from adjudica.io.spans.spellings import unify_spellings
from adjudica.io.teams import KnownNames
from adjudica.model.corpus import Annotations, Corpus, DocumentRecord
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.model.span import Span


@dataclass(frozen=True, kw_only=True)
class SpanCorpus(Corpus):
    """A corpus of spans, with what it takes to write them back into the files that they came in."""

    versions: Mapping[str, Sequence[AnnotatedDocument]]
    """Each document as its annotators gave it. Both are in the order given."""
    layers: Mapping[str, LayerUse]
    """The layers of WebAnno or UIMA, by their full names."""
    uncurated: Sequence[str]
    """What else the files hold, such as relations or other layers."""
    beside: Mapping[Path, Sequence[Path]]
    """The files that were read along with each, such as its text."""
    maybe_unread: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By annotator, the documents that count as empty though they may never have been opened."""

    def labels_among(self, selected: Iterable[str]) -> list[str]:
        """Return those of the values of --label that name a label, and no layer."""
        layers = set(map(layer_name, self.layers))
        return [label for label in selected if label not in layers]

    def unannotated(self, annotators: Container[str]) -> dict[str, Span]:
        """Return the words of each document for which one of these annotators has no annotation."""
        gaps = {
            doc_id: sorted(
                range_mapper(version.text, self.texts[doc_id])(gap)
                for version in versions
                if version.annotator in annotators
                for gap in normalize_ranges(RawSpan(version.unannotated, ""), version.text)
            )
            for doc_id, versions in self.versions.items()
        }
        return {doc_id: Span(tuple(ranges)) for doc_id, ranges in gaps.items() if ranges}


class SpanInputs(NamedTuple):
    """Annotators' sources that came together, with the options to read them by."""

    sources: NamedSources
    options: ReadOptions


@without_gc()
def load_spans(
    sources: NamedSources,
    options: ReadOptions,
    progress: Progress,
    gold: Collection[str] = (),
    *,
    asks: bool = True,
    later: Sequence[SpanInputs] = (),
    respells: bool = False,
) -> SpanCorpus:
    """Read each annotator's spans. The sources under EVERYONE name their own annotators.

    With a `gold`, the other names are systems. A doubt that an option must settle is an error, or
    else a diagnostic where no figure follows, and so nobody `asks`. A document in the `later`
    inputs replaces the one that its annotator had. A comparison `respells` labels to one spelling,
    which a curation must not, as it writes them back.
    """
    names = [name for given in (sources, *(i.sources for i in later)) for name in given if name]
    sources, idle = (sources, []) if gold else without_idle(sources, options)
    context = SpanContext(options, TextLookup(options).find)
    context.diagnostics += idle
    annotated_docs = _read_inputs(sources, names, gold, context, progress)
    documents = _identify(annotated_docs, gold, context)
    aliases = {**aliases_of(annotated_docs, documents)}
    roots = _paths_of(sources)
    for inputs in later:
        known = KnownNames(
            frozenset(doc.annotator or "" for doc in documents),
            frozenset(doc.doc_id or "" for doc in documents),
        )
        context.options = dataclasses.replace(inputs.options, known=known)
        context.find_text = TextLookup(inputs.options).find
        given = _read_inputs(inputs.sources, names, gold, context, progress)
        stated = with_known_ids(given, aliases, known)
        identified = _identify(stated, gold, context)
        identified = with_earlier_ids(documents, identified, [doc.doc_id for doc in stated])
        aliases |= aliases_of(given, identified)
        if inputs is later[-1]:
            context.diagnostics += report_repeated_texts(documents, identified)
        before, documents = documents, apply_corrections(documents, identified)
        _forget_replaced(before, documents, roots, context)
        roots += _paths_of(inputs.sources)
    if respells:
        documents = unify_spellings(documents, gold, context)
    corpus = _build_corpus(_select(documents, gold, context), context)
    if context.questions and asks and not options.legacy_rules:
        problem, _, remedy = context.questions[0].message.rpartition("\n")
        raise InputError(problem, remedy=remedy)
    return corpus


def _paths_of(sources: NamedSources) -> list[Path]:
    return [source_path(source) for own in sources.values() for source in own]


def _forget_replaced(
    before: Sequence[AnnotatedDocument],
    after: Sequence[AnnotatedDocument],
    roots: Sequence[Path],
    context: SpanContext,
) -> None:
    """Drop what was said and counted of the records, files and whole inputs that are replaced."""
    records = {(d.path, d.line) for d in before} - {(d.path, d.line) for d in after}
    in_use = {place for path in {d.path for d in after} for place in (path, *path.parents)}
    gone = {*roots, *(path for path, _ in records)} - in_use

    def is_gone(path: Path, place: object) -> bool:
        return (path, place) in records or not gone.isdisjoint((path, *path.parents))

    names = tuple(f"{path}{end}" for path in gone for end in (os.sep, ",", ":", " "))
    context.rejected = [row for row in context.rejected if not is_gone(row.path, row.line)]
    context.unread = {at: count for at, count in context.unread.items() if not is_gone(*at[:2])}
    context.diagnostics = [d for d in context.diagnostics if not d.message.startswith(names)]


def _read_inputs(
    sources: NamedSources,
    names: Collection[str],
    gold: Collection[str],
    context: SpanContext,
    progress: Progress,
) -> list[AnnotatedDocument]:
    """Read the documents of those who have worked. `names` are all whom the user has named."""
    options = context.options
    order = [*(name for name in sources if name != EVERYONE), EVERYONE]
    inputs = [(name, source) for name in order for source in sources.get(name, ())]
    if not inputs:
        remedy = "Give --annotator NAME=PATH for each annotator, or --annotations PATH."
        raise InputError("There are no spans to read.", remedy=remedy)
    _check_columns(options.columns, names)
    annotated_docs: list[AnnotatedDocument] = []
    for done, (name, source) in enumerate(inputs):
        progress("Reading annotations", done / len(inputs))
        context.columns, context.owner, path = options.columns_of(name), name, source_path(source)
        context.is_system = bool(gold) and name not in gold
        if not (source_docs := _read_annotated(source, name, context)):
            raise _no_annotations_error(path, context)
        annotated_docs += (
            select_annotator(name, source_docs, path)
            if name
            else select_named_annotators(source_docs, path, context)
        )
        context.first_input = context.first_input or list(annotated_docs)
    bad_labels = list(find_lookalike_labels(annotated_docs))
    if (context.bad_tags or bad_labels) and not options.legacy_rules:
        raise bad_tags_error(context.bad_tags, bad_labels)
    listed = {annotated.annotator or "" for annotated in annotated_docs} - set(names)
    idle = find_idle_annotators(annotated_docs, listed, context)
    return [annotated for annotated in annotated_docs if annotated.annotator not in idle]


def _identify(
    annotated_docs: Sequence[AnnotatedDocument], gold: Collection[str], context: SpanContext
) -> list[AnnotatedDocument]:
    """Return the documents in the same order, each with its id."""
    identified = assign_ids(annotated_docs, context.options.legacy_rules)
    documents = [annotated._replace(doc_id=doc_id) for doc_id, annotated in identified]
    if not (gold or context.options.legacy_rules):
        documents, renamed = merge_equal_texts(documents)
        context.diagnostics += renamed
    return documents


def _select(
    documents: list[AnnotatedDocument], gold: Collection[str], context: SpanContext
) -> list[AnnotatedDocument]:
    """Return the documents and spans that count."""
    # A span of any label shows that a document was read.
    selected = apply_layer_options(settle_unmarked(documents, gold, context), context)
    selected = settle_duplicates(_filter_labels(selected, context.options.labels, context), context)
    context.diagnostics += [*report_unread(context), *report_cut_words(selected)]
    return selected


def _read_annotated(source: Source, name: str, context: SpanContext) -> list[AnnotatedDocument]:
    if not (isinstance(source, MemorySource) and source.finished):
        return read_source(source, name == EVERYONE, context)
    return [as_annotated(document, source_path(source)) for document in source.finished.documents]


def _check_columns(columns: Mapping[str, str], names: Collection[str]) -> None:
    """Refuse an option that would be silently ignored."""
    for key in columns:
        owner, _, field = key.rpartition(":")
        owners = [*names, DOCUMENTS]
        fields = (
            ["doc_id", "text"] if owner == DOCUMENTS else [*(f.name for f in FIELDS), TAG, TOKEN]
        )
        if owner and owner not in owners:
            raise InputError(f"--column: {owner!r} is none of {listing(owners)}.")
        check_field_name(field, fields)


def _no_annotations_error(path: Path, context: SpanContext) -> InputError:
    skipped = [rejection for rejection in context.rejected if rejection.path.is_relative_to(path)]
    remedy = (
        f"{skipped[0].path} was set aside: {skipped[0].reason}" if skipped else SUPPORTED_FORMATS
    )
    return InputError("There are no annotations here.", path=path, remedy=remedy)


def _filter_labels(
    annotated_docs: list[AnnotatedDocument], selected: Sequence[str], context: SpanContext
) -> list[AnnotatedDocument]:
    """Keep the spans whose label or layer is among the `selected`."""
    labels = Counter(
        raw_span.label
        for annotated in annotated_docs
        for raw_span in annotated.spans
        if raw_span.label
    )
    layers = sorted(
        {
            raw_span.layer
            for annotated in annotated_docs
            for raw_span in annotated.spans
            if raw_span.layer
        }
    )
    valid = dict.fromkeys([*layers, *(label for label, _ in labels.most_common())])
    if absent := [repr(label) for label in dict.fromkeys(selected) if label not in valid]:
        problem = f"No span has the label {' or '.join(absent)}."
        remedy = f"The labels are {listing(valid, 40)}." if valid else "No span has a label."
        if valid.keys().isdisjoint(selected):
            raise InputError(problem, remedy=remedy)
        context.warn("absent-labels", f"{problem} {remedy}", "--label")
    if not selected:
        if len(layers) > 1:
            message = f"Spans of the layers {listing(layers)} are pooled. --layer LAYER keeps one."
            context.warn("pooled-layers", message, "--layer")
        return annotated_docs
    context.uncurated |= {
        f"label {raw_span.label}"
        for annotated in annotated_docs
        for raw_span in annotated.spans
        if not {raw_span.label, raw_span.layer} & {*selected}
    }
    return [
        annotated._replace(
            spans=[
                raw_span
                for raw_span in annotated.spans
                if raw_span.label in selected or raw_span.layer in selected
            ]
        )
        for annotated in annotated_docs
    ]


def _build_corpus(annotated_docs: Sequence[AnnotatedDocument], context: SpanContext) -> SpanCorpus:
    documents: dict[str, list[AnnotatedDocument]] = defaultdict(list)
    for annotated in annotated_docs:
        documents[annotated.doc_id or ""].append(annotated)
    texts = {doc_id: common_text(doc_id, documents[doc_id]) for doc_id in sorted(documents)}
    parses = _common_parses(documents, texts, context)
    common = {
        doc_id: Document(doc_id, text, parses[doc_id])
        if doc_id in parses
        else Document(doc_id, text)
        for doc_id, text in texts.items()
    }
    annotators: dict[str, Annotations] = {}
    for annotated in annotated_docs:
        annotators.setdefault(
            annotated.annotator or "", Annotations(annotated.annotator or "", annotated.path)
        )
    for doc_id, document in common.items():
        for annotated in documents[doc_id]:
            records = annotators[annotated.annotator or ""].documents
            earlier = records[doc_id][0].document if doc_id in records else document
            with_spans = _add_annotations(earlier, annotated, context)
            records[doc_id] = [DocumentRecord(with_spans, 0, annotated.path, annotated.line)]
    context.diagnostics += report_misnamed(texts, documents)
    return SpanCorpus(
        annotators=annotators,
        documents=common,
        rejected=context.rejected,
        diagnostics=[*context.questions, *context.diagnostics],
        tokenised={
            name for name, versions in documents.items() if any(map(is_tokenised, versions))
        },
        versions=dict(documents),
        layers=context.layers,
        maybe_unread=context.maybe_unread,
        uncurated=sorted(context.uncurated - context.curated),
        beside={
            annotated.path: [file.path for file in annotated.beside]
            for annotated in annotated_docs
            if annotated.beside
        },
    )


def _common_parses(
    documents: Mapping[str, Sequence[AnnotatedDocument]],
    texts: Mapping[str, str],
    context: SpanContext,
) -> dict[str, Parse]:
    tokens = {name: common_tokens(versions, texts[name]) for name, versions in documents.items()}
    if recut := [name for name, (_, differ) in tokens.items() if differ]:
        context.warn(
            "different-tokens",
            f"The annotators' tokens differ in {plural(len(recut), 'document')}, and are cut "
            f"wherever anyone's are: {listing(recut, 3)}.",
        )
    return {name: parse for name, (parse, _) in tokens.items() if parse}


def _add_annotations(
    document: Document, annotated: AnnotatedDocument, context: SpanContext
) -> Document:
    """Return the document with this file's spans, links and notes beside those that it has."""
    spans = _normalize_spans(annotated, document.text, context)
    links = resolve_links(annotated.links, spans)
    if len(links) < len(annotated.links):
        context.uncurated.add(LOOSE_LINKS)
    return replace(
        document,
        spans=tuple(sorted(dict.fromkeys([*document.spans, *(span for _, span in spans)]))),
        links=tuple(sorted({*document.links, *(link for _, link in links)})),
        notes=tuple(dict.fromkeys([*document.notes, *notes_of([*spans, *links])])),
    )


def _normalize_spans(
    annotated: AnnotatedDocument, text: str, context: SpanContext
) -> list[ResolvedSpan]:
    move, is_same = range_mapper(annotated.text, text), annotated.text == text
    spans = []
    for raw in annotated.spans:
        if is_same and len(raw.ranges) == 1 and _is_trimmed(text, *raw.ranges[0]):
            spans.append((raw, Span((raw.ranges[0],), raw.label, raw.attributes)))
        elif ranges := normalize_ranges(raw, annotated.text):
            spans.append((raw, Span(tuple(map(move, ranges)), raw.label, raw.attributes)))
        else:
            context.reject(annotated.path, raw.line, "The span is empty, or only white space.")
    return spans


def _is_trimmed(text: str, start: int, end: int) -> bool:
    """Check quickly for a span that needs no trimming, as most of a large corpus's do not."""
    return start < end and text[start].isalnum() and text[end - 1].isalnum()
