"""The tables and Methods text that the reports on agreement and on scores share."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import UNSET

from adjudica.base.text import plural
from adjudica.compare.agreement import (
    DocumentAgreement,
    LabelAgreement,
    PairAgreement,
    SpanAgreement,
)
from adjudica.compare.matchers import FuzzyMatcher, Matcher
from adjudica.compare.pairs import SpanSettings
from adjudica.compare.units import INTERVAL_METHOD
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Cell, EstimateCell, Paragraph, Table
from adjudica.reports.cells import DASH
from adjudica.stats.prf import PRF

METRICS = ("Precision", "Recall", "F1")
DOCUMENTS_SHOWN = 30
AGREEMENT_METHOD = Paragraph(
    "For agreement between annotators, spans were matched one to one, as many as possible. "
    f"Identical spans always match and disjoint ones never do. {INTERVAL_METHOD}"
)
_EVENT_RULES = {
    "trigger": "Predictions and gold were matched one to one, as many as possible. A trigger "
    "needed its place and its type, and an argument its place, its role and its event's type. "
    "Where either side had no offsets, words were compared without case, articles and punctuation "
    "outside numbers, within the text that both records cover. Any listed mention of a gold entity "
    "stood for it. A repeated event counted once, an event inside another counted as an argument "
    "by its trigger, and modifiers such as negation counted only for whole events.",
    "whole": "Triples were matched one to one, as many as possible. A match needed the "
    "relation, the subject and the object. Where either side had no offsets, words were compared "
    "without case, articles and punctuation outside numbers. A repeated triple counted once.",
    "template": "Each document's templates of equal type were paired one to one so that most "
    "fillers matched. The type counted as one filler. A filler needed its role and any mention of "
    "a gold entity, compared without case, articles and punctuation outside numbers. Repeats "
    "counted each time. Argument scores are those of the fillers without the types. A template "
    "belongs to no sentence, so its intervals always go by document.",
}
_MOST_ROWS, _SIDE_BY_SIDE = 25, 3


def prf_cells(
    scores: PRF | DocumentAgreement | LabelAgreement | PairAgreement,
) -> tuple[EstimateCell, EstimateCell, EstimateCell]:
    return EstimateCell(scores.precision), EstimateCell(scores.recall), EstimateCell(scores.f1)


def f1_by_label_tables(
    title: str, noun: str, columns: Mapping[str, Mapping[str, PRF]]
) -> Iterator[Table]:
    """Put the F1 of some systems or pairs side by side, the gold's commonest labels first."""
    sizes: dict[str, tuple[int, int]] = {}
    for column in columns.values():
        for label, scores in column.items():
            sizes[label] = max(sizes.get(label, (0, 0)), (scores.gold, scores.predicted))
    labels = sorted((n for n in sizes if any(sizes[n])), key=sizes.__getitem__, reverse=True)
    rest, names = len(labels) - _MOST_ROWS, list(columns)
    note = f"JSON output has {plural(rest, f'more {noun.lower()}')}." if rest > 0 else ""

    def cell(name: str, label: str) -> Cell:
        return EstimateCell(columns[name][label].f1) if label in columns[name] else DASH

    for start in range(0, len(names) if labels else 0, _SIDE_BY_SIDE):
        shown = names[start : start + _SIDE_BY_SIDE]
        rows = [[label, *(cell(name, label) for name in shown)] for label in labels[:_MOST_ROWS]]
        yield Table(title, [noun, *shown], rows, note)


def matcher_paragraph(matcher: Matcher) -> Paragraph:
    return Paragraph(f"Under {matcher}, two overlapping spans match when {matcher.rule}.")


def pair_tables(agreement: SpanAgreement) -> Iterator[Table]:
    """Yield a table for each two annotators, and one for all pairs if there are several."""
    for pair in agreement.annotator_pairs:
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
            f"{plural(pair.matches, 'match', 'matches')} among "
            f"{plural(pair.spans[a], 'span')} of {a} (recall) and "
            f"{pair.spans[b]:,} of {b} (precision)."
        )
        yield Table(f"{a} and {b}", ["Measure", "Value"], rows, note)
    if len(agreement.annotator_pairs) > 1:
        labelled = agreement.labelled_f1 if has_labels(agreement) else None
        yield pooled_table(agreement.f1, agreement.exact_f1, labelled)


def pooled_table(f1: Estimate, exact_f1: Estimate, labelled_f1: Estimate | None) -> Table:
    f1s = {"F1": f1, "F1 with labels": labelled_f1, "Exact-match F1": exact_f1}
    rows = [(name, EstimateCell(estimate)) for name, estimate in f1s.items() if estimate]
    return Table("All pairs of annotators, pooled", ["Measure", "Value"], rows)


def has_labels(agreement: SpanAgreement) -> bool:
    return len({label for pair in agreement.annotator_pairs for label in pair.labels}) > 1


def label_tables(agreement: SpanAgreement) -> Iterator[Table]:
    for pair in agreement.annotator_pairs:
        if len(pair.labels) > 1:
            rows = [
                (label or "(none)", *prf_cells(scores), EstimateCell(scores.exact_f1))
                for label, scores in pair.labels.items()
            ]
            title = f"{' and '.join(pair.annotators)}, by label"
            note = "Here a match needs the label on both spans."
            yield Table(title, ["Label", *METRICS, "Exact F1"], rows, note)


def document_tables(agreement: SpanAgreement, most: int = DOCUMENTS_SHOWN) -> Iterator[Table]:
    for pair in agreement.annotator_pairs:
        if len(pair.documents) > 1:
            order = sorted(pair.documents.items(), key=lambda row: lowest_first(row[1].f1))
            rows = [(doc_id, *prf_cells(scores)) for doc_id, scores in order[:most]]
            title = f"{' and '.join(pair.annotators)}, by document, lowest F1 first"
            note = f"JSON output has all {len(order):,} documents." if len(order) > most else ""
            yield Table(title, ["Document", *METRICS], rows, note)


def lowest_first(f1: Estimate) -> tuple[bool, float]:
    """Return a sort key that puts undefined estimates last."""
    return f1.value is None, f1.value or 0


def pairing_method(settings: SpanSettings, has_heads: bool) -> Paragraph:
    """Say how spans were tokenised, paired and sampled."""
    parts = "Tokens, sentences and syntactic heads" if has_heads else "Tokens and sentences"
    files = "the annotators' files" if settings.tokens else "stored parses"
    text = f"{parts} came from {settings.model or files}. "
    if settings.tokens == "offsets":
        text = "Texts were cut into tokens at every edge of a span, and into sentences by rule. "
    if labels := settings.labels:
        text += f"Only spans labelled {' or '.join(labels)} were read. "
    text += (
        "For each two annotators, over the documents that both finished, every two spans that "
        "touch a common sentence were paired as sets of tokens, "
    )
    text += "if their labels were equal." if settings.same_label else "whatever their labels."
    if sample := settings.sample_sentences:
        text += (
            " For judging, sentences were drawn at random until they included "
            f"{plural(sample, 'sentence')} with partly overlapping pairs, or all were drawn."
        )
    return Paragraph(text)


def event_method(measures: Iterable[str], fuzzy: FuzzyMatcher | None) -> str:
    """Say how events were matched, by "trigger", as a "template" or as a "whole"."""
    sentences = [_EVENT_RULES[measure] for measure in measures]
    if fuzzy:
        sentences.append(
            "Except in the scores marked exact, two spans that overlap also counted as a match if "
            f"{fuzzy.matcher.rule}. Parses came from {fuzzy.parser}. A value with no offsets "
            "stood wherever the text holds it."
        )
    if fuzzy and fuzzy.session:
        sentences.append(
            f"That matcher agreed best with the judges of the session {fuzzy.session}."
        )
    return " ".join(sentences)
