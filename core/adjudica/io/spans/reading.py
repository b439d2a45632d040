"""Reading annotators' spans from whatever their tool exported."""

import gc
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress
from adjudica.base.text import counted
from adjudica.io.common.offsets import MarkedText, countings, cuts, misfit, tidy_ranges
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, SpanContext
from adjudica.io.common.tables import check_field_name
from adjudica.io.formats.layers import settled
from adjudica.io.formats.tags.schemes import TAG, TOKEN
from adjudica.io.options import DOCUMENTS, ReadOptions
from adjudica.io.sources import EVERYONE, MemorySource, NamedSources, Source, source_path
from adjudica.io.spans.alignment import common_text, common_tokens, identified, is_tokenised, mover
from adjudica.io.spans.layout import FORMS, of_one, of_several, read_source
from adjudica.io.spans.offset_table import FIELDS, GivenTexts
from adjudica.model.corpus import Annotations, Corpus, DocumentRecord
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.model.span import Span


@dataclass(frozen=True, kw_only=True)
class SpanCorpus(Corpus):
    """A corpus of spans, with what it takes to write them back into the files that they came in."""

    originals: Mapping[str, AnnotatedDocument]
    """Each document as the first annotator who has it gave it, in the order given."""
    uncurated: Sequence[str]
    """What else the files hold, such as relations or other layers."""
    beside: Mapping[Path, Sequence[Path]]
    """The files that were read along with each, such as its text."""


# People cut a word in a few spans of a hundred. Offsets that slid do in most.
_FEWEST_CUT, _SHARE_CUT = 3, 0.25
_FEWEST_EMPTY = 5


def unread(context: SpanContext) -> Iterator[Diagnostic]:
    counts: Counter[str] = Counter()
    for (_, _, what), count in context.unread.items():
        counts[what] += count
    if parts := [f"{counted(count, 'span')} {what}" for what, count in (+counts).most_common()]:
        yield Diagnostic("unread-spans", f"Not read: {listing(parts)}.")


def cut_words(sheets: Sequence[AnnotatedDocument]) -> Iterator[Diagnostic]:
    by_annotator: dict[str | None, list[AnnotatedDocument]] = defaultdict(list)
    for sheet in sheets:
        if not is_tokenised(sheet):
            by_annotator[sheet.annotator].append(sheet)
    for annotator, own in by_annotator.items():
        found = [(s, cut) for s in own if (cut := [m for m in s.marks if cuts(s.text, m)])]
        count, total = sum(len(cut) for _, cut in found), sum(len(s.marks) for s in own)
        is_common = count >= max(_FEWEST_CUT, _SHARE_CUT * total)
        if worst := found if is_common else [each for each in found if _has_slid(*each)]:
            sheet, [mark, *_] = worst[0]
            (start, end), *_ = mark.ranges
            place = f"{sheet.path}, line {mark.line}" if mark.line else sheet.path
            yield Diagnostic(
                "cut-words",
                f"Offsets cut through words in {count:,} of {annotator}'s {counted(total, 'span')}"
                f", such as {sheet.text[start:end][:60]!r} in {place}. They may count another way, "
                "or belong to another version of the text. Offsets count characters from 0, and "
                "the end is the first one after the span.",
            )


def _has_slid(sheet: AnnotatedDocument, cut: Sequence[RawSpan]) -> bool:
    """One document may, among many that are sound: most spans cut, or none if counted otherwise."""
    if len(cut) >= max(2 * _FEWEST_CUT, len(sheet.marks) / 2) or len(cut) == len(sheet.marks) > 1:
        return True
    if sum(cuts(sheet.text, mark) for mark in cut) < 2:
        return False
    work = MarkedText(sheet.text, sheet.marks)
    return any(not any(misfit(work, way)) for way in countings(sheet.text)[1:])


def idle_members(
    sheets: Sequence[AnnotatedDocument], listed: set[str], context: SpanContext
) -> set[str]:
    """Those to leave out, of the annotators that an export `listed`. The others get a warning."""
    working = {sheet.annotator for sheet in sheets if sheet.marks}
    done = {sheet.annotator for sheet in sheets if sheet.is_done}
    idle = listed - working
    out = idle - done if len(working) > 1 else set()
    if out:
        context.warn(
            "idle-annotators",
            f"Left out for marking nothing at all: {listing(sorted(out))}. The tool exports "
            "members who never worked. To count one, name each with --annotator NAME=PATH.",
            "--annotator",
        )
    if working and (kept := idle - out):
        context.warn(
            "empty-annotators",
            f"{listing(sorted(kept))} marked nothing at all, which counts against the others' "
            "spans. To leave someone out, name the others with --annotator NAME=PATH.",
            "--annotator",
        )
    context.diagnostics += _unopened([s for s in sheets if s.annotator in working])
    return out


def _unopened(sheets: Sequence[AnnotatedDocument]) -> Iterator[Diagnostic]:
    """An export may hold every document for each member, however far they came."""
    marked = {sheet.text for sheet in sheets if sheet.marks}
    own = [sheet for sheet in sheets if not sheet.is_done and sheet.text in marked]
    sizes = Counter(sheet.annotator for sheet in own)
    for annotator, empty in Counter(sheet.annotator for sheet in own if not sheet.marks).items():
        if empty >= max(_FEWEST_EMPTY, sizes[annotator] / 2):
            yield Diagnostic(
                "unopened-documents",
                f"{annotator} marked nothing in {empty:,} of the {sizes[annotator]:,} documents "
                "that have spans, and may not have opened them. If so, export only the documents "
                "that were approved or finished.",
            )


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
def load_spans(sources: NamedSources, options: ReadOptions, progress: Progress) -> SpanCorpus:
    """Read each annotator's spans. The sources under EVERYONE name their own annotators."""
    names = [name for name in sources if name != EVERYONE]
    inputs = [(name, source) for name in (*names, EVERYONE) for source in sources.get(name, ())]
    if not inputs:
        remedy = "Give --annotator NAME=PATH for each annotator, or --annotations PATH."
        raise InputError("There are no spans to read.", remedy=remedy)
    _check_columns(options.columns, names)
    context = SpanContext(options, GivenTexts(options).find)
    sheets: list[AnnotatedDocument] = []
    for done, (name, source) in enumerate(inputs):
        progress("Reading annotations", done / len(inputs))
        context.columns, context.owner, path = options.columns_of(name), name, source_path(source)
        if not (read := _read(source, name, context)):
            raise _nothing_in(path, context)
        sheets += of_one(name, read, path) if name else of_several(read, path, context)
    idle = idle_members(sheets, {s.annotator or "" for s in sheets} - set(names), context)
    sheets = _labelled(settled(sheets, context), options.labels, context)
    context.diagnostics += [*unread(context), *cut_words(sheets)]
    return _assembled([sheet for sheet in sheets if sheet.annotator not in idle], context)


def _read(source: Source, name: str, context: SpanContext) -> list[AnnotatedDocument]:
    if not (isinstance(source, MemorySource) and source.finished):
        return read_source(source, name == EVERYONE, context)
    return [
        AnnotatedDocument(
            document.text,
            [RawSpan(span.ranges, span.label) for span in document.spans],
            source_path(source),
            doc_id=document.id,
        )
        for document in source.finished.documents
    ]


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
            context.warn("pooled-layers", notice, "--layer")
        return sheets
    context.uncurated |= {
        f"label {m.label}" for s in sheets for m in s.marks if not {m.label, m.layer} & {*wanted}
    }
    return [
        sheet._replace(marks=[m for m in sheet.marks if m.label in wanted or m.layer in wanted])
        for sheet in sheets
    ]


def _assembled(sheets: Sequence[AnnotatedDocument], context: SpanContext) -> SpanCorpus:
    documents: dict[str, list[AnnotatedDocument]] = defaultdict(list)
    for doc_id, sheet in identified(sheets):
        documents[doc_id].append(sheet)
    texts = {doc_id: common_text(doc_id, documents[doc_id]) for doc_id in sorted(documents)}
    parses = _parses(documents, texts, context)
    common = {
        doc_id: Document(doc_id, text, parses[doc_id])
        if doc_id in parses
        else Document(doc_id, text)
        for doc_id, text in texts.items()
    }
    annotators: dict[str, Annotations] = {}
    for sheet in sheets:
        annotators.setdefault(sheet.annotator or "", Annotations(sheet.annotator or "", sheet.path))
    repeated = []
    for doc_id, document in common.items():
        for sheet in documents[doc_id]:
            records = annotators[sheet.annotator or ""].documents
            spans = _spans(sheet, document.text, context)
            if doc_id in records:
                repeated.append(f"{doc_id} by {sheet.annotator}")
                spans += records[doc_id][0].document.spans
            marked = replace(document, spans=tuple(sorted(dict.fromkeys(spans))))
            records[doc_id] = [DocumentRecord(marked, 0, sheet.path, sheet.line)]
    if repeated:
        context.warn(
            "repeated-documents",
            f"In {counted(len(repeated), 'case')} an annotator has a document more than once, "
            f"and the spans are pooled: {listing(repeated, 3)}.",
        )
    context.diagnostics += _misnamed(texts, documents)
    return SpanCorpus(
        annotators=annotators,
        documents=common,
        rejected=context.set_aside,
        diagnostics=context.diagnostics,
        tokenised={name for name, read in documents.items() if any(map(is_tokenised, read))},
        originals={name: read[0] for name, read in documents.items()},
        uncurated=sorted(context.uncurated - context.curated),
        beside={s.path: [file.path for file in s.beside] for s in sheets if s.beside},
    )


def _parses(
    documents: Mapping[str, Sequence[AnnotatedDocument]],
    texts: Mapping[str, str],
    context: SpanContext,
) -> dict[str, Parse]:
    found = {name: common_tokens(own, texts[name]) for name, own in documents.items()}
    if recut := [name for name, (_, differ) in found.items() if differ]:
        context.warn(
            "different-tokens",
            f"The annotators' tokens differ in {counted(len(recut), 'document')}, and are cut "
            f"wherever anyone's are: {listing(recut, 3)}.",
        )
    return {name: parse for name, (parse, _) in found.items() if parse}


def _misnamed(
    texts: Mapping[str, str], documents: Mapping[str, Sequence[AnnotatedDocument]]
) -> list[Diagnostic]:
    """Warn of one text that annotators have under different ids, as it drops out of every score."""
    ids: dict[str, str] = {}
    twins = []
    for doc_id, text in texts.items():
        first = ids.setdefault(text, doc_id)
        ours, theirs = ({sheet.annotator for sheet in documents[key]} for key in (doc_id, first))
        if ours.isdisjoint(theirs):
            twins.append(f"{first} and {doc_id}")
    notice = f"These are the same text under two ids, and are not compared: {listing(twins, 3)}."
    return [Diagnostic("misnamed-documents", notice)] if twins else []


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
