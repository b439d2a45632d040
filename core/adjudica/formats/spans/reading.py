"""Reading annotators' spans from whatever their tool exported."""

import gc
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress, silent
from adjudica.base.text import counted
from adjudica.formats.shared.columns import columns_of
from adjudica.formats.shared.offsets import tidy_ranges
from adjudica.formats.shared.sheets import AnnotatedDocument, SpanContext
from adjudica.formats.span_formats.layers import settled
from adjudica.formats.span_formats.tags.tagged import TAG, TOKEN
from adjudica.formats.spans.alignment import common_text, identified, mover
from adjudica.formats.spans.annotations import Annotations, SpanOptions
from adjudica.formats.spans.doubts import cut_words, idle_members, unread
from adjudica.formats.spans.given_texts import GivenTexts
from adjudica.formats.spans.given_tokens import common_tokens, is_tokenised
from adjudica.formats.spans.layout import FORMS, read_source
from adjudica.formats.spans.offset_table import FIELDS
from adjudica.formats.spans.owners import of_one, of_several
from adjudica.model.parse import Parse
from adjudica.model.span import Span

_DOCUMENTS = "documents"


@contextmanager
def _uncollected() -> Iterator[None]:
    """The collector would walk a million tokens again and again, and find nothing to free."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_uncollected()
def read_annotations(
    annotators: Mapping[str, Sequence[Path]],
    exports: Sequence[Path],
    options: SpanOptions,
    progress: Progress = silent,
) -> Annotations:
    """Read each named annotator's files or folders, and `exports` that name their own."""
    _check_columns(options.columns, annotators)
    texts = GivenTexts(options.documents, columns_of(options.columns, [_DOCUMENTS]))
    context = SpanContext(
        options.documents, texts.find, layer=options.layer, feature=options.feature
    )
    sources: list[tuple[str | None, Path]] = [
        (name, path) for name, paths in annotators.items() for path in paths
    ]
    sources += [(None, path) for path in exports]
    sheets: list[AnnotatedDocument] = []
    for done, (name, path) in enumerate(sources):
        progress("Reading annotations", done / len(sources))
        context.columns = columns_of(options.columns, ["", name or ""])
        context.owner = name or ""
        found = read_source(path, name is None, context)
        if not found:
            raise _nothing_in(path, context)
        sheets += of_one(name, found, path) if name else of_several(found, path, context)
    idle = idle_members(sheets, {s.annotator or "" for s in sheets} - set(annotators), context)
    sheets = _labelled(settled(sheets, context), options.labels, context)
    context.notices += [*unread(context), *cut_words(sheets)]
    return _assembled([sheet for sheet in sheets if sheet.annotator not in idle], context)


def _check_columns(columns: Mapping[str, str], names: Collection[str]) -> None:
    """Refuse an option that would be silently ignored."""
    for key in columns:
        owner, _, field = key.rpartition(":")
        owners = [*names, _DOCUMENTS]
        fields = (
            ["doc_id", "text"] if owner == _DOCUMENTS else [*(f.name for f in FIELDS), TAG, TOKEN]
        )
        if owner and owner not in owners:
            raise InputError(f"--column: {owner!r} is none of {listing(owners)}.")
        if field not in fields:
            raise InputError(
                f"--column: there is no field {field!r}.",
                remedy=f"Write FIELD=HEADER, where FIELD is one of {listing(fields)}.",
            )


def _nothing_in(path: Path, context: SpanContext) -> InputError:
    skipped = [entry for entry in context.set_aside if entry.path.is_relative_to(path)]
    remedy = f"{skipped[0].path} was set aside: {skipped[0].reason}" if skipped else FORMS
    return InputError("There are no annotations here.", path=path, remedy=remedy)


def _labelled(
    sheets: list[AnnotatedDocument], wanted: Sequence[str], context: SpanContext
) -> list[AnnotatedDocument]:
    """Keep the spans with a wanted label or on a wanted layer."""
    labels = Counter(mark.label for sheet in sheets for mark in sheet.marks if mark.label)
    layers = sorted({mark.layer for sheet in sheets for mark in sheet.marks if mark.layer})
    valid = dict.fromkeys([*layers, *(label for label, _ in labels.most_common())])
    for label in wanted:
        if label not in valid:
            remedy = f"The labels are {listing(valid, 40)}." if valid else "No span has a label."
            raise InputError(f"No span has the label {label!r}.", remedy=remedy)
    if not wanted:
        if len(layers) > 1:
            notice = f"Spans of the layers {listing(layers)} are pooled. --layer LAYER keeps one."
            context.notices.append(notice)
        return sheets
    context.uncurated |= {
        f"label {m.label}" for s in sheets for m in s.marks if not {m.label, m.layer} & {*wanted}
    }
    return [
        sheet._replace(marks=[m for m in sheet.marks if m.label in wanted or m.layer in wanted])
        for sheet in sheets
    ]


def _assembled(sheets: Sequence[AnnotatedDocument], context: SpanContext) -> Annotations:
    documents: dict[str, list[AnnotatedDocument]] = defaultdict(list)
    for doc_id, sheet in identified(sheets):
        documents[doc_id].append(sheet)
    texts = {doc_id: common_text(doc_id, documents[doc_id]) for doc_id in sorted(documents)}
    spans: dict[str, dict[str, list[Span]]] = {sheet.annotator or "": {} for sheet in sheets}
    repeated = []
    for doc_id, text in texts.items():
        for sheet in documents[doc_id]:
            own = spans[sheet.annotator or ""]
            if doc_id in own:
                repeated.append(f"{doc_id} by {sheet.annotator}")
            own[doc_id] = sorted(
                dict.fromkeys([*own.get(doc_id, ()), *_spans(sheet, text, context)])
            )
    if repeated:
        context.notices.append(
            f"In {counted(len(repeated), 'case')} an annotator has a document more than once, "
            f"and the spans are pooled: {listing(repeated, 3)}."
        )
    context.notices += _misnamed(texts, documents)
    parses = _parses(documents, texts, context)
    originals = {name: own[0] for name, own in documents.items()}
    return Annotations(
        texts,
        spans,
        context.set_aside,
        context.notices,
        parses,
        originals,
        sorted(context.uncurated - context.curated),
        {name for name, own in documents.items() if any(map(is_tokenised, own))},
        {sheet.path: [file.path for file in sheet.beside] for sheet in sheets if sheet.beside},
    )


def _parses(
    documents: Mapping[str, Sequence[AnnotatedDocument]],
    texts: Mapping[str, str],
    context: SpanContext,
) -> dict[str, Parse]:
    found = {name: common_tokens(own, texts[name]) for name, own in documents.items()}
    if recut := [name for name, (_, differ) in found.items() if differ]:
        context.notices.append(
            f"The annotators' tokens differ in {counted(len(recut), 'document')}, and are cut "
            f"wherever anyone's are: {listing(recut, 3)}."
        )
    return {name: parse for name, (parse, _) in found.items() if parse}


def _misnamed(
    texts: Mapping[str, str], documents: Mapping[str, Sequence[AnnotatedDocument]]
) -> list[str]:
    """Warn of one text that annotators have under different ids, as it drops out of every score."""
    ids: dict[str, str] = {}
    twins = []
    for doc_id, text in texts.items():
        first = ids.setdefault(text, doc_id)
        ours, theirs = ({sheet.annotator for sheet in documents[key]} for key in (doc_id, first))
        if ours.isdisjoint(theirs):
            twins.append(f"{first} and {doc_id}")
    notice = f"These are the same text under two ids, and are not compared: {listing(twins, 3)}."
    return [notice] if twins else []


def _is_tidy(text: str, start: int, end: int) -> bool:
    """Most spans are, and a large corpus has very many."""
    return start < end and text[start].isalnum() and text[end - 1].isalnum()


def _spans(sheet: AnnotatedDocument, text: str, context: SpanContext) -> list[Span]:
    move, is_same = mover(sheet.text, text), sheet.text == text
    spans = []
    for mark in sheet.marks:
        if is_same and len(mark.ranges) == 1 and _is_tidy(text, *mark.ranges[0]):
            spans.append(Span((mark.ranges[0],), mark.label))
        elif ranges := tidy_ranges(mark, sheet.text):
            spans.append(Span(tuple(map(move, ranges)), mark.label))
        else:
            context.skip(sheet.path, mark.line, "The span is empty, or only white space.")
    return spans
