"""Span scores, as a report that opens with the answer."""

from collections.abc import Iterator, Sequence

from msgspec.structs import asdict

from adjudica.analyses.score.spans.scores import SpanScores
from adjudica.analyses.score.tables import differences, f1_found, prf_cells
from adjudica.base.diagnostics import messages
from adjudica.base.text import counted
from adjudica.compare.account import unread_note, unread_rows
from adjudica.compare.matchers import EXACT, Matcher
from adjudica.model.corpus import Corpus
from adjudica.reports.blocks import (
    Block,
    Cell,
    Paragraph,
    Report,
    ReportPart,
    Section,
    Summary,
    Table,
)
from adjudica.reports.opening import led_by, shares_plot

_COLUMNS = ["Precision", "Recall", "F1"]
_MOST_LABELS = 40


def span_report(
    scores: SpanScores, read: Corpus, methods: Sequence[Block], signed: ReportPart
) -> Report:
    warnings = [Paragraph(text, warning=True) for text in messages(scores.diagnostics)]
    tested = differences("F1", scores.comparisons, scores.interval_unit)
    counts: list[list[Cell]] = [
        [name, len(own), sum(map(len, own.values()))] for name, own in read.spans.items()
    ]
    parts: dict[str, Sequence[Block]] = {
        "Scores": [_overall(scores), *warnings],
        "Comparisons": [tested] if scores.comparisons else [],
        "By label": list(_by_label(scores)),
        "Read": [Table("", ["", "Documents", "Spans"], counts, unread_note(read))],
        "Methods": [*methods, *signed.blocks],
    }
    sections = [Section(title, blocks) for title, blocks in parts.items() if blocks]
    data = {**asdict(scores), "set_aside": unread_rows(read), **signed.data}
    return led_by(_finding(scores), Report("Spans against gold", data, sections))


def methods(scores: SpanScores, matcher: Matcher | None, parser: str | None) -> list[Paragraph]:
    unit = scores.interval_unit
    text = (
        f"Systems were scored on the gold's {counted(scores.documents, 'document')}. Spans were "
        "matched one to one, as many as possible, and needed equal offsets and labels. "
    )
    if matcher:
        text += (
            "Except in the figures marked exact, overlapping spans with equal labels also matched "
            f"if {matcher.rule}. Parses came from {parser}. "
        )
    text += (
        "Counts were summed over labels and documents. Intervals are 95% Clopper-Pearson on an "
        f"effective count from a delete-one-{unit} jackknife. That of F1 follows from the "
        "matches' share of all distinct spans, which its n counts."
    )
    if scores.comparisons:
        text += (
            " Systems were compared by a two-sided paired t test on the same jackknife, "
            "with Holm's correction over the pairs of systems."
        )
    return [Paragraph(text)]


def _finding(scores: SpanScores) -> Summary:
    title = "F1" if scores.matcher == EXACT else f"F1 under {scores.matcher}"
    own = {name: each.overall for name, each in scores.systems.items()}
    exact = {name: each.exact.overall for name, each in scores.systems.items() if each.exact}
    chart = shares_plot(title, {name: each.f1 for name, each in own.items()})
    said = f1_found(title, own, exact, scores.comparisons)
    return Summary(said, next(iter(messages(scores.diagnostics)), ""), chart)


def _overall(scores: SpanScores) -> Table:
    rows: list[list[Cell]] = []
    for name, own in scores.systems.items():
        rows.append([name, *prf_cells(own.overall)])
        if own.exact:
            rows.append([f"{name}, exact", *prf_cells(own.exact.overall)])
        if len(own.labels) > 1:
            rows.append([f"{name}, labels aside", *prf_cells(own.unlabelled)])
    return Table("", ["System", *_COLUMNS], rows)


def _by_label(scores: SpanScores) -> Iterator[Table]:
    for name, own in scores.systems.items():
        labels = sorted(own.labels.items(), key=lambda each: (-each[1].gold, -each[1].predicted))
        rows: list[list[Cell]] = [
            [label or "(none)", *prf_cells(found)] for label, found in labels[:_MOST_LABELS]
        ]
        note = f"JSON output has all {len(labels):,} labels." if labels[_MOST_LABELS:] else ""
        if labels[1:]:
            yield Table(name, ["Label", *_COLUMNS], rows, note)
