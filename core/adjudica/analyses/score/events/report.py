"""Scores against gold, as a report that opens with the answer."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import asdict

from adjudica.analyses.score.events.account import EventAccount
from adjudica.analyses.score.events.measurement import EventScores
from adjudica.analyses.score.events.scores import ARGUMENT
from adjudica.analyses.score.tables import by_label, differences, f1_found, prf_cells
from adjudica.base.diagnostics import messages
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


def score_report(scores: EventScores, methods: Sequence[Block], signed: ReportPart) -> Report:
    measures = _measures(scores)
    roles = {name: own.roles for name, own in scores.systems.items()}
    warnings = [Paragraph(text, warning=True) for text in messages(scores.diagnostics)]
    parts: dict[str, Sequence[Block]] = {
        "Scores": [*(_overall(scores, each) for each in measures), *warnings],
        "Comparisons": [_compared(scores, each) for each in measures if scores.comparisons],
        "By type": [table for each in measures for table in _by_type(scores, each)],
        "By role": list(by_label("Argument F1", "Role", roles)),
        "Read": [_read(scores.counts, scores.measure == "trigger")],
        "Methods": [*methods, *signed.blocks],
    }
    sections = [Section(title, blocks) for title, blocks in parts.items() if blocks]
    report = Report("Events against gold", {**asdict(scores), **signed.data}, sections)
    return led_by(_finding(scores), report)


def _measures(scores: EventScores) -> list[str]:
    has_arguments = any(s.argument.f1.value is not None for s in scores.systems.values())
    return [scores.measure, ARGUMENT] if has_arguments else [scores.measure]


def _finding(scores: EventScores) -> Summary:
    under, systems = "" if scores.matcher == "exact" else f" under {scores.matcher}", scores.systems
    said = []
    for measure in _measures(scores):
        own = {name: each.of(measure) for name, each in systems.items()}
        exact = {name: each.exact.of(measure) for name, each in systems.items() if each.exact}
        tests = [each for each in scores.comparisons if each.measure == measure]
        said += f1_found(f"{measure.capitalize()} F1{under}", own, exact, tests)
    shares = {name: each.head.f1 for name, each in systems.items()}
    chart = shares_plot(f"{scores.measure.capitalize()} F1", shares)
    return Summary(said, next(iter(messages(scores.diagnostics)), ""), chart)


def _overall(scores: EventScores, measure: str) -> Table:
    rows: list[list[Cell]] = []
    for name, own in scores.systems.items():
        rows.append([name, *prf_cells(own.of(measure))])
        if own.exact:
            rows.append([f"{name}, exact", *prf_cells(own.exact.of(measure))])
    note = _FILLERS if (scores.measure, measure) == ("template", ARGUMENT) else _NOTES[measure]
    return Table(f"{measure.capitalize()}s", ["System", "Precision", "Recall", "F1"], rows, note)


def _compared(scores: EventScores, measure: str) -> Table:
    own = [each for each in scores.comparisons if each.measure == measure]
    return differences(f"{measure.capitalize()} F1", own)


def _by_type(scores: EventScores, measure: str) -> Iterator[Table]:
    found = {
        name: {kind: each.of(measure) for kind, each in own.types.items()}
        for name, own in scores.systems.items()
    }
    return by_label(f"{measure.capitalize()} F1", "Type", found)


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
