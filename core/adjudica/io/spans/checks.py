"""Signs that annotators' spans are not what they meant to give, as diagnostics."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.base.text import plural
from adjudica.io.common.offsets import (
    TextWithSpans,
    count_word_cuts,
    measure_misfit,
    possible_units,
)
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, SpanContext
from adjudica.io.spans.alignment import is_tokenised
from adjudica.model.corpus import Rejected
from adjudica.text.lookalikes import describe_twin, find_twins

# People cut a word in a few spans of a hundred. Offsets that slid do in most.
_MIN_CUT, _MIN_CUT_SHARE = 3, 0.25


def report_unread(context: SpanContext) -> Iterator[Diagnostic]:
    counts: Counter[str] = Counter()
    for (_, _, what), count in context.unread.items():
        counts[what] += count
    if parts := [f"{plural(count, 'span')} {what}" for what, count in (+counts).most_common()]:
        yield Diagnostic("unread-spans", f"Not read: {listing(parts)}.")


def report_cut_words(annotated_docs: Sequence[AnnotatedDocument]) -> Iterator[Diagnostic]:
    by_annotator: dict[str | None, list[AnnotatedDocument]] = defaultdict(list)
    for annotated in annotated_docs:
        if not is_tokenised(annotated):
            by_annotator[annotated.annotator].append(annotated)
    for annotator, their_docs in by_annotator.items():
        with_cuts = [
            (annotated, cut)
            for annotated in their_docs
            if (
                cut := [
                    raw_span
                    for raw_span in annotated.spans
                    if count_word_cuts(annotated.text, raw_span)
                ]
            )
        ]
        count, total = (
            sum(len(cut) for _, cut in with_cuts),
            sum(len(annotated.spans) for annotated in their_docs),
        )
        is_common = count >= max(_MIN_CUT, _MIN_CUT_SHARE * total)
        worst = [pair for pair in with_cuts if is_common or _has_shifted_offsets(*pair)]
        if worst:
            annotated, [raw_span, *_] = worst[0]
            (start, end), *_ = raw_span.ranges
            example = annotated.text[start:end][:60]
            place = f"{annotated.path}, line {raw_span.line}" if raw_span.line else annotated.path
            yield Diagnostic(
                "cut-words",
                f"Offsets cut through words in {count:,} of {annotator}'s {plural(total, 'span')}"
                f", such as {example!r} in {place}. They may count another way, "
                "or belong to another version of the text. Offsets count characters from 0, and "
                "the end is the first one after the span.",
            )


def find_lookalike_labels(annotated_docs: Sequence[AnnotatedDocument]) -> Iterator[Rejected]:
    """Yield each span whose label only looks like another's, with which it would never match."""
    counts = Counter(span.label for annotated in annotated_docs for span in annotated.spans)
    twins = find_twins(counts)
    for annotated in annotated_docs if twins else ():
        for span in annotated.spans:
            if span.label in twins:
                reason = f"The label {describe_twin(span.label, twins[span.label])}"
                yield Rejected(annotated.path, span.line or annotated.line, reason)


def find_idle_annotators(
    annotated_docs: Sequence[AnnotatedDocument], listed: set[str], context: SpanContext
) -> set[str]:
    """Return the annotators of an export to leave out for having no spans, and warn of them all."""
    working = {annotated.annotator for annotated in annotated_docs if annotated.spans}
    finished = {annotated.annotator for annotated in annotated_docs if annotated.is_done}
    idle = listed - working
    excluded = idle - finished if len(working) > 1 else set()
    if excluded:
        context.warn(
            "idle-annotators",
            f"Left out for marking nothing at all: {listing(sorted(excluded))}. The tool exports "
            "members who never worked. To count one, name each with --annotator NAME=PATH.",
            "--annotator",
        )
    if working and (included := idle - excluded):
        context.warn(
            "empty-annotators",
            f"{listing(sorted(included))} marked nothing at all, which counts against the others' "
            "spans. To leave someone out, name the others with --annotator NAME=PATH.",
            "--annotator",
        )
    return excluded


def _has_shifted_offsets(annotated: AnnotatedDocument, cut: Sequence[RawSpan]) -> bool:
    """Detect a document in which most spans cut words, or none would in other units."""
    if (
        len(cut) >= max(2 * _MIN_CUT, len(annotated.spans) / 2)
        or len(cut) == len(annotated.spans) > 1
    ):
        return True
    if sum(count_word_cuts(annotated.text, raw_span) for raw_span in cut) < 2:
        return False
    document = TextWithSpans(annotated.text, annotated.spans)
    return any(
        not any(measure_misfit(document, units)) for units in possible_units(annotated.text)[1:]
    )


def report_misnamed(
    texts: Mapping[str, str], documents: Mapping[str, Sequence[AnnotatedDocument]]
) -> list[Diagnostic]:
    """Warn of one text that annotators have under different ids, as it drops out of every score."""
    ids: dict[str, str] = {}
    twins = []
    for doc_id, text in texts.items():
        first = ids.setdefault(text, doc_id)
        annotators, first_annotators = (
            {annotated.annotator for annotated in documents[key]} for key in (doc_id, first)
        )
        if annotators.isdisjoint(first_annotators):
            twins.append(f"{first} and {doc_id}")
    message = f"These are the same text under two ids, and are not compared: {listing(twins, 3)}."
    return [Diagnostic("misnamed-documents", message)] if twins else []
