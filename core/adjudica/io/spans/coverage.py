"""Which documents each annotator has read, and which copy counts where they have several.

Every function here takes documents that have their ids.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from itertools import combinations
from pathlib import Path

from adjudica.base.errors import listing
from adjudica.base.text import plural
from adjudica.io.common.spans import AnnotatedDocument, SpanContext
from adjudica.io.spans.alignment import span_set
from adjudica.io.spans.offset_table import TABLE
from adjudica.model.span import group_overlapping

_CHANCE = 0.05
"""A run of empty documents that is less likely than this is where an annotator stopped."""
_ASK_UNMARKED = (
    "Add --unmarked empty if they have no spans, or --unmarked unread to leave them out."
)


def settle_unmarked(
    annotated_docs: Sequence[AnnotatedDocument], gold: Collection[str], context: SpanContext
) -> list[AnnotatedDocument]:
    """Leave out the documents that were not read, and add those that a table has as empty.

    With a `gold`, the others are systems, which miss the same spans either way.
    """
    by_annotator: dict[str, list[AnnotatedDocument]] = defaultdict(list)
    for annotated in annotated_docs:
        by_annotator[annotated.annotator or ""].append(annotated)
    marked = {_id(annotated) for annotated in annotated_docs if annotated.spans}
    kept: dict[str, list[AnnotatedDocument]] = dict(by_annotator)
    for name in gold or by_annotator:
        documents = by_annotator[name]
        if context.options.unmarked == "empty":
            kept[name] = [annotated._replace(unannotated=()) for annotated in documents]
        else:
            unread = _unannotated(name, documents, context)
            unread |= _unopened(name, documents, marked, bool(gold), context)
            kept[name] = [annotated for annotated in documents if _id(annotated) not in unread]
        parts = [annotated for part in gold or [name] for annotated in kept[part]]
        kept[name] += _without_rows(name, parts, annotated_docs, bool(gold), context)
    return [annotated for documents in kept.values() for annotated in documents]


def settle_duplicates(
    annotated_docs: Sequence[AnnotatedDocument], context: SpanContext
) -> list[AnnotatedDocument]:
    """Check that the copies of a document can be pooled, or keep the last if that is asked for."""
    copies: dict[tuple[str | None, str], list[AnnotatedDocument]] = defaultdict(list)
    for annotated in annotated_docs:
        copies[annotated.annotator, _id(annotated)].append(annotated)
    if context.options.duplicates == "last":
        return [versions[-1] for versions in copies.values()]
    repeated = {f"{doc_id} by {who}": v for (who, doc_id), v in copies.items() if len(v) > 1}
    if repeated and not (context.options.duplicates or context.options.pool_files):
        _report_duplicates(repeated, annotated_docs, context)
    return list(annotated_docs)


def _id(annotated: AnnotatedDocument) -> str:
    return annotated.doc_id or ""


def _unannotated(
    name: str, documents: Sequence[AnnotatedDocument], context: SpanContext
) -> set[str]:
    """Return the documents of which the file says that no word has been annotated."""
    unread = {
        _id(annotated)
        for annotated in documents
        if len(annotated.unannotated) == 1
        and not annotated.spans
        and annotated.text[slice(*annotated.unannotated[0])].strip() == annotated.text.strip()
    }
    if len(unread) == len(documents):
        problem = f"{documents[0].path}: no token of {name} has an annotation, not even O."
        remedy = "Check that it is the right file. --unmarked empty takes them to have no spans."
        context.ask("unannotated-documents", problem, remedy, "--unmarked")
        return set()
    if unread:
        context.warn(
            "unannotated-documents",
            f"{name} has no annotation, not even O, in {plural(len(unread), 'document')}, left out "
            f"as spaCy's scorer does: {listing(sorted(unread), 3)}. --unmarked empty counts them.",
            "--unmarked",
        )
    return unread


def _unopened(
    name: str,
    documents: Sequence[AnnotatedDocument],
    marked: Container[str],
    is_gold: bool,
    context: SpanContext,
) -> set[str]:
    """Return the documents to leave out, of those that a tool exports whether opened or not."""
    empty = [_id(a) for a in documents if not (a.is_done or a.spans)]
    disputed = [doc_id for doc_id in empty if doc_id in marked]
    last = max((n for n, a in enumerate(documents) if a.spans or a.is_done), default=None)
    if not disputed or (last is None and context.options.unmarked):
        return set()
    if context.options.unmarked:
        unread = set(empty)
    else:
        unread = _after_stopping(documents, last, marked) if last is not None else set()
    which = f"{'' if context.options.unmarked else 'the last '}{plural(len(unread), 'document')}"
    if unread and is_gold and not context.options.unmarked:
        problem = f"{name} has no spans in {which}, which may never have been opened."
        context.ask("unopened-documents", problem, _ASK_UNMARKED, "--unmarked")
    elif unread:
        context.warn(
            "unopened-documents",
            f"{name} marked nothing in {which}, left out as never opened: "
            f"{listing([doc_id for doc_id in empty if doc_id in unread], 3)}. The figures are for "
            "the rest. --unmarked empty counts them as read and empty.",
            "--unmarked",
        )
    if doubtful := [doc_id for doc_id in disputed if doc_id not in unread]:
        context.maybe_unread[name] = doubtful
        context.warn(
            "empty-documents",
            f"{name} marked nothing in {plural(len(doubtful), 'document')} in which others have "
            f"spans, and may never have opened them: {listing(doubtful, 3)}. They count as empty, "
            "and --unmarked unread leaves them out.",
            "--unmarked",
        )
    return unread


def _after_stopping(
    documents: Sequence[AnnotatedDocument], last: int, marked: Container[str]
) -> set[str]:
    """Return the documents after the `last` with work, if chance would not leave so many empty."""
    before = [annotated for annotated in documents[: last + 1] if _id(annotated) in marked]
    after = set(map(_id, documents[last + 1 :]))
    # Laplace's rule, for how often they leave a document empty that somebody marked.
    rate = (sum(not annotated.spans for annotated in before) + 1) / (len(before) + 2)
    run = sum(doc_id in marked for doc_id in after)
    return after if run > 1 and rate**run < _CHANCE else set()


def _without_rows(
    name: str,
    documents: Sequence[AnnotatedDocument],
    everyones: Sequence[AnnotatedDocument],
    is_gold: bool,
    context: SpanContext,
) -> list[AnnotatedDocument]:
    """Return the empty documents to add for those of --documents that a table has no row for."""
    table = next((a for a in documents if a.annotator == name and a.format_name == TABLE), None)
    if not (table and context.options.documents):
        return []
    covered = set(map(_id, documents))
    absent = {
        _id(annotated): listed[1]
        for annotated in everyones
        if _id(annotated) not in covered and (listed := context.find_text(_id(annotated)))
    }
    if context.options.unmarked == "empty":
        return [table._replace(text=text, spans=(), doc_id=n) for n, text in absent.items()]
    predicted = [
        annotated for annotated in everyones if annotated.spans and _id(annotated) in absent
    ]
    if is_gold and predicted and not context.options.unmarked:
        doc_ids = sorted(set(map(_id, predicted)))
        problem = (
            f"{table.path} has no row for {plural(len(doc_ids), 'document')} of --documents in "
            f"which a system has spans: {listing(doc_ids, 3)}. Are they empty, or unread?"
        )
        context.ask("rowless-documents", problem, _ASK_UNMARKED, "--unmarked")
    return []


def _report_duplicates(
    repeated: dict[str, list[AnnotatedDocument]],
    annotated_docs: Sequence[AnnotatedDocument],
    context: SpanContext,
) -> None:
    labels: dict[Path, set[str]] = defaultdict(set)
    for annotated in annotated_docs:
        labels[annotated.path].update(span.label for span in annotated.spans)
    rivals = {
        name: pair for name, v in repeated.items() if (pair := next(_rivals(v, labels), None))
    }
    if not rivals:
        context.warn(
            "repeated-documents",
            f"In {plural(len(repeated), 'case')} an annotator has a document more than once, with "
            f"spans that do not conflict, and these are pooled: {listing(repeated, 3)}.",
            "--duplicates",
        )
        return
    places = (f"{a.path}, line {a.line}" if a.line else a.path for a in next(iter(rivals.values())))
    context.ask(
        "rival-documents",
        f"In {plural(len(rivals), 'case')} an annotator has rival spans for one document: "
        f"{listing(rivals, 3)}. The first is in {' and in '.join(map(str, places))}.",
        "Give each version its own name, or each document its own id. Or add --duplicates last to "
        "keep the last version, or --duplicates pool to take the spans of all.",
        "--duplicates",
    )


def _rivals(
    copies: Sequence[AnnotatedDocument], labels: dict[Path, set[str]]
) -> Iterator[tuple[AnnotatedDocument, AnnotatedDocument]]:
    """Yield the copies that are neither equal, nor parts of one file, nor a file for each label."""
    distinct = {span_set(copy): copy for copy in copies}
    for (spans, first), (others, second) in combinations(distinct.items(), 2):
        # A table's rows may be split among files anywhere.
        if first.path == second.path or first.format_name == second.format_name == TABLE:
            groups = map(set, group_overlapping(spans | others))
            are_rivals = any(group & spans and group & others for group in groups)
        else:
            sets = labels[first.path], labels[second.path]
            are_rivals = not (all(sets) and sets[0].isdisjoint(sets[1]))
            are_rivals |= not {s.ranges for s in spans}.isdisjoint(s.ranges for s in others)
        if are_rivals:
            yield first, second
