"""Agreement between annotators, as tables."""

from collections.abc import Iterator, Mapping

from msgspec import UNSET

from adjudica.base.text import counted
from adjudica.compare.agreement import Matches, PairAgreement, Shares, SpanAgreement
from adjudica.compare.pairs import SpanSettings
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Block, Cell, EstimateCell, Paragraph, Table
from adjudica.reports.cells import DASH
from adjudica.stats.prf import PRF

METRICS = ("Precision", "Recall", "F1")
DOCUMENTS_SHOWN = 30
_MOST_ROWS, _SIDE_BY_SIDE = 25, 3


def overall_blocks(found: SpanAgreement) -> Iterator[Block]:
    yield matcher_paragraph(found)
    yield from pair_tables(found)


def matcher_paragraph(found: SpanAgreement) -> Paragraph:
    matcher = found.matcher
    return Paragraph(f"Under {matcher}, two overlapping spans match when {matcher.rule}.")


def pair_tables(found: SpanAgreement) -> Iterator[Table]:
    for pair in found.annotator_pairs:
        a, b = pair.annotators
        rows = [
            *zip(METRICS, prf_cells(pair), strict=True),
            *([("F1 with labels", EstimateCell(pair.labelled_f1))] if len(pair.labels) > 1 else []),
            ("Exact-match F1", EstimateCell(pair.exact_f1)),
        ]
        judged = "F1 by the judges' verdicts"
        if pair.sample_f1 is not UNSET:
            rows.append(("In the sample: F1", EstimateCell(pair.sample_f1)))
            judged = "In the sample: F1 by the judges"
        if pair.judge_f1 is not UNSET:
            rows.append((judged, EstimateCell(pair.judge_f1)))
        note = (
            f"{counted(pair.matches, 'match', 'matches')} among "
            f"{counted(pair.spans[a], 'span')} of {a} (recall) and "
            f"{pair.spans[b]:,} of {b} (precision)."
        )
        yield Table(f"{a} and {b}", ["Measure", "Value"], rows, note)
    if len(found.annotator_pairs) > 1:
        yield pooled_table(found)


def pooled_table(found: SpanAgreement) -> Table:
    rows = [("F1", EstimateCell(found.f1)), ("Exact-match F1", EstimateCell(found.exact_f1))]
    if has_labels(found):
        rows.insert(1, ("F1 with labels", EstimateCell(found.labelled_f1)))
    return Table("All pairs of annotators, pooled", ["Measure", "Value"], rows)


def has_labels(found: SpanAgreement) -> bool:
    return len({label for pair in found.annotator_pairs for label in pair.labels}) > 1


def label_tables(found: SpanAgreement) -> Iterator[Block]:
    for pair in found.annotator_pairs:
        if len(pair.labels) > 1:
            rows = [
                (label or "(none)", *prf_cells(own), EstimateCell(own.exact_f1))
                for label, own in pair.labels.items()
            ]
            title = f"{' and '.join(pair.annotators)}, by label"
            note = "Here a match needs the label on both spans."
            yield Table(title, ["Label", *METRICS, "Exact F1"], rows, note)


def document_tables(found: SpanAgreement, most: int = DOCUMENTS_SHOWN) -> Iterator[Block]:
    for pair in found.annotator_pairs:
        if len(pair.documents) > 1:
            order = sorted(pair.documents.items(), key=lambda each: lowest_first(each[1].f1))
            rows = [(name, *prf_cells(own)) for name, own in order[:most]]
            title = f"{' and '.join(pair.annotators)}, by document, lowest F1 first"
            note = f"JSON output has all {len(order):,} documents." if len(order) > most else ""
            yield Table(title, ["Document", *METRICS], rows, note)


def lowest_first(f1: Estimate) -> tuple[bool, float]:
    return f1.value is None, f1.value or 0


def prf_cells(
    scores: PRF | Shares | Matches | PairAgreement,
) -> tuple[EstimateCell, EstimateCell, EstimateCell]:
    return EstimateCell(scores.precision), EstimateCell(scores.recall), EstimateCell(scores.f1)


SCORING_METHOD = Paragraph(
    "A matcher's score S is the share of judged partial pairs on which it agrees with the judge; "
    "where two judges disagree it gets half. A pair that recurs among annotators was asked once "
    "and counts each time. The full score adds identical and disjoint pairs as agreements. The "
    "cross-validated score chooses the matcher on nine tenths of the sentences and scores it on "
    "the rest, in turn. Intervals are 95% Clopper-Pearson on an effective count that allows for "
    "pairs from one sentence; sentences that a span runs across count as one. Heads and tokens "
    "are compared at their best thresholds by an exact two-sided sign test on distinct pairs."
)


def pairing_method(settings: SpanSettings, has_heads: bool) -> Paragraph:
    return Paragraph(" ".join(_describe_pairing(settings, has_heads)))


def agreement_method(unit: str) -> Paragraph:
    return Paragraph(
        "For agreement between annotators, spans were matched one to one, as many as possible. "
        "Identical spans always match and disjoint ones never do. Intervals are 95% "
        f"Clopper-Pearson on an effective count that allows for spans from one {unit}. Those of "
        "single documents assume that the spans of a sentence stand or fall together."
    )


def _describe_pairing(settings: SpanSettings, has_heads: bool) -> Iterator[str]:
    found = "Tokens, sentences and syntactic heads" if has_heads else "Tokens and sentences"
    if settings.tokens == "offsets":
        yield "Texts were cut into tokens at every edge of a span, and into sentences by rule."
    else:
        files = "the annotators' files" if settings.tokens else "stored parses"
        yield f"{found} came from {settings.model or files}."
    if labels := settings.labels:
        yield f"Only spans labelled {' or '.join(labels)} were read."
    yield (
        "For each two annotators, over the documents that both finished, every two spans that "
        "touch a common sentence were paired as sets of tokens,"
    )
    yield "if their labels were equal." if settings.same_label else "whatever their labels."
    if sample := settings.sample_sentences:
        yield (
            "For judging, sentences were drawn at random until they included "
            f"{counted(sample, 'sentence')} with partly overlapping pairs, or all were drawn."
        )


def f1_by_label_tables(
    title: str, noun: str, found: Mapping[str, Mapping[str, PRF]]
) -> Iterator[Table]:
    """F1 side by side, the gold's commonest labels first."""
    sizes: dict[str, tuple[int, int]] = {}
    for own in found.values():
        for label, each in own.items():
            sizes[label] = max(sizes.get(label, (0, 0)), (each.gold, each.predicted))
    labels = sorted((n for n in sizes if any(sizes[n])), key=sizes.__getitem__, reverse=True)
    rest, names = len(labels) - _MOST_ROWS, list(found)
    note = f"JSON output has {counted(rest, f'more {noun.lower()}')}." if rest > 0 else ""
    for start in range(0, len(names) if labels else 0, _SIDE_BY_SIDE):
        shown = names[start : start + _SIDE_BY_SIDE]
        rows: list[list[Cell]] = [
            [
                label,
                *(EstimateCell(found[n][label].f1) if label in found[n] else DASH for n in shown),
            ]
            for label in labels[:_MOST_ROWS]
        ]
        yield Table(title, [noun, *shown], rows, note)
