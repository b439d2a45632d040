"""Agreement between annotators, as tables."""

from collections.abc import Iterator

from msgspec import UNSET

from adjudica.base.text import counted
from adjudica.compare.agreement import Matches, PairAgreement, Shares, SpanAgreement
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Block, EstimateCell, Paragraph, Table

_MEASURES = ("Precision", "Recall", "F1")
DOCUMENTS_SHOWN = 30


def overall(found: SpanAgreement) -> Iterator[Block]:
    yield matching(found)
    yield from by_pair(found)


def matching(found: SpanAgreement) -> Paragraph:
    matcher = found.matcher
    return Paragraph(f"Under {matcher}, two overlapping spans match when {matcher.rule}.")


def by_pair(found: SpanAgreement) -> Iterator[Table]:
    for pair in found.annotator_pairs:
        a, b = pair.annotators
        rows = [
            *zip(_MEASURES, _shares(pair), strict=True),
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
        yield pooled_pairs(found)


def pooled_pairs(found: SpanAgreement) -> Table:
    rows = [("F1", EstimateCell(found.f1)), ("Exact-match F1", EstimateCell(found.exact_f1))]
    if has_labels(found):
        rows.insert(1, ("F1 with labels", EstimateCell(found.labelled_f1)))
    return Table("All pairs of annotators, pooled", ["Measure", "Value"], rows)


def has_labels(found: SpanAgreement) -> bool:
    return len({label for pair in found.annotator_pairs for label in pair.labels}) > 1


def by_label(found: SpanAgreement) -> Iterator[Block]:
    for pair in found.annotator_pairs:
        if len(pair.labels) > 1:
            rows = [
                (label or "(none)", *_shares(own), EstimateCell(own.exact_f1))
                for label, own in pair.labels.items()
            ]
            title = f"{' and '.join(pair.annotators)}, by label"
            note = "Here a match needs the label on both spans."
            yield Table(title, ["Label", *_MEASURES, "Exact F1"], rows, note)


def by_document(found: SpanAgreement, most: int = DOCUMENTS_SHOWN) -> Iterator[Block]:
    for pair in found.annotator_pairs:
        if len(pair.documents) > 1:
            order = sorted(pair.documents.items(), key=lambda each: lowest_first(each[1].f1))
            rows = [(name, *_shares(own)) for name, own in order[:most]]
            title = f"{' and '.join(pair.annotators)}, by document, lowest F1 first"
            note = f"JSON output has all {len(order):,} documents." if len(order) > most else ""
            yield Table(title, ["Document", *_MEASURES], rows, note)


def lowest_first(f1: Estimate) -> tuple[bool, float]:
    return f1.value is None, f1.value or 0


def _shares(
    own: Shares | Matches | PairAgreement,
) -> tuple[EstimateCell, EstimateCell, EstimateCell]:
    return EstimateCell(own.precision), EstimateCell(own.recall), EstimateCell(own.f1)
