"""Scores against gold, as a report that opens with the answer."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import asdict

from adjudica.analyses.score.comparisons import (
    TEST_METHOD,
    describe_f1,
    difference_table,
)
from adjudica.analyses.score.event_account import EventAccount, EventResults
from adjudica.base.diagnostics import messages
from adjudica.base.text import counted
from adjudica.compare.events import ARGUMENT
from adjudica.compare.matchers import FuzzyMatcher
from adjudica.compare.report import event_method, f1_by_label_tables, prf_cells
from adjudica.compare.units import INTERVAL_METHOD
from adjudica.io.options import ReadOptions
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

_NOTES = {
    "trigger": "A trigger needs its place and its type.",
    "template": "A template's type counts as one filler, beside those of its roles.",
    ARGUMENT: "An argument needs its place, its role and its event's type.",
}
_FILLERS = "The fillers of the paired templates alone, with no credit for a type."


def event_report(scores: EventResults, methods: Sequence[Block], signed: ReportPart) -> Report:
    measures = _measures(scores)
    roles = {name: own.roles for name, own in scores.systems.items()}
    warnings = [Paragraph(text, warning=True) for text in messages(scores.diagnostics)]
    parts: dict[str, Sequence[Block]] = {
        "Scores": [*(_overall(scores, each) for each in measures), *warnings],
        "Comparisons": [_compared(scores, each) for each in measures if scores.comparisons],
        "By type": [table for each in measures for table in _by_type(scores, each)],
        "By role": list(f1_by_label_tables("Argument F1", "Role", roles)),
        "Read": [_read(scores.counts, scores.measure == "trigger")],
        "Methods": [*methods, *signed.blocks],
    }
    sections = [Section(title, blocks) for title, blocks in parts.items() if blocks]
    report = Report("Events against gold", {**asdict(scores), **signed.data}, sections)
    return led_by(_finding(scores), report)


def _measures(scores: EventResults) -> list[str]:
    has_arguments = any(s.argument.f1.value is not None for s in scores.systems.values())
    return [scores.measure, ARGUMENT] if has_arguments else [scores.measure]


def _finding(scores: EventResults) -> Summary:
    under, systems = "" if scores.matcher == "exact" else f" under {scores.matcher}", scores.systems
    said = []
    for measure in _measures(scores):
        own = {name: each.of(measure) for name, each in systems.items()}
        exact = {name: each.exact.of(measure) for name, each in systems.items() if each.exact}
        tests = [each for each in scores.comparisons if each.measure == measure]
        said += describe_f1(f"{measure.capitalize()} F1{under}", own, exact, tests)
    shares = {name: each.main.f1 for name, each in systems.items()}
    chart = shares_plot(f"{scores.measure.capitalize()} F1", shares)
    return Summary(said, next(iter(messages(scores.diagnostics)), ""), chart)


def _overall(scores: EventResults, measure: str) -> Table:
    rows: list[list[Cell]] = []
    for name, own in scores.systems.items():
        rows.append([name, *prf_cells(own.of(measure))])
        if own.exact:
            rows.append([f"{name}, exact", *prf_cells(own.exact.of(measure))])
    note = _FILLERS if (scores.measure, measure) == ("template", ARGUMENT) else _NOTES[measure]
    return Table(f"{measure.capitalize()}s", ["System", "Precision", "Recall", "F1"], rows, note)


def _compared(scores: EventResults, measure: str) -> Table:
    own = [each for each in scores.comparisons if each.measure == measure]
    return difference_table(f"{measure.capitalize()} F1", own, scores.interval_unit)


def _by_type(scores: EventResults, measure: str) -> Iterator[Table]:
    found = {
        name: {kind: each.of(measure) for kind, each in own.types.items()}
        for name, own in scores.systems.items()
    }
    return f1_by_label_tables(f"{measure.capitalize()} F1", "Type", found)


def _read(counts: Mapping[str, EventAccount], has_places: bool) -> Table:
    each = counts.values()
    reasons = sum((Counter(account.set_aside) for account in each), Counter[str]())
    rows: list[list[Cell]] = [
        ["Documents of the gold", *(account.documents for account in each)],
        ["Other documents", *(account.documents_outside for account in each)],
        ["Events read", *(account.read for account in each)],
    ]
    for reason in reasons:
        rows.append([f"- {reason}", *(account.set_aside.get(reason, 0) for account in each)])
    rows.append(["Events scored", *(account.scored for account in each)])
    if has_places and any(account.without_offsets for account in each):
        rows.append(["Values with no offsets", *(account.without_offsets for account in each)])
    return Table("", ["", *counts], rows)


def event_methods(
    scores: EventResults, fuzzy: FuzzyMatcher | None, options: ReadOptions
) -> list[Paragraph]:
    statistics = f"Counts were summed over documents. {INTERVAL_METHOD}"
    statistics += f" {TEST_METHOD}" if scores.comparisons else ""
    return [
        Paragraph(" ".join(_describe_matching(scores, fuzzy, options))),
        Paragraph(statistics),
    ]


def _describe_matching(
    scores: EventResults, fuzzy: FuzzyMatcher | None, options: ReadOptions
) -> Iterator[str]:
    gold = next(iter(scores.counts.values()))
    yield (
        f"Systems were scored on the gold's {counted(gold.documents, 'document')}, and one that a "
        "system lacked counted as no predictions."
    )
    if first := options.first_sentences:
        yield f"Only the first {counted(first, 'sentence')} of each document counted."
    if excluded := options.exclude_codes:
        yield f"These types were left out: {', '.join(excluded)}."
    yield event_method([scores.measure], fuzzy)
