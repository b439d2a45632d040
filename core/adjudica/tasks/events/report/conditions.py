"""The tables of one system over several versions of the same documents."""

from collections.abc import Iterator

from msgspec import UNSET

from adjudica.reports.blocks import Block, Cell, EstimateCell, Table
from adjudica.tasks.events.report.layout import in_pairs, p_value, pair_name
from adjudica.tasks.events.scores.conditions import ConditionPrecision
from adjudica.tasks.events.scores.study import StudyScores


def conditions(scores: StudyScores, noun: str) -> Iterator[Block]:
    found, tests = scores.conditions, scores.condition_tests
    if found is UNSET or tests is UNSET:
        return
    rows: list[list[Cell]] = [
        [name, _exact(each.correct), each.total, EstimateCell(each.precision)]
        for name, each in found.items()
    ]
    columns = ["Condition", "Correct", "Total", "Precision"]
    note = f"Every event counts alike here, whatever its {noun}. Garbled items are left out."
    if any(system.judged < system.population for system in scores.systems.values()):
        note += f" Not all are judged, so precision weights each {noun} by its number of events."
    yield Table("Precision by condition", columns, rows, note)
    rows = [
        [name, EstimateCell(each.loss), p_value(each.loss_p)]
        for name, each in found.items()
        if each.loss is not UNSET and each.loss_p is not UNSET
    ]
    if rows:
        title = f"Correct events lost against {next(iter(found))}"
        yield Table(title, ["Condition", "Lost", "p"], rows)
    rows = [
        [pair_name(t.conditions), EstimateCell(t.difference), p_value(t.p), p_value(t.p_holm)]
        for t in tests
    ]
    if rows:
        yield Table("Differences in precision", ["Conditions", "Difference", "p", "p (Holm)"], rows)
    for names in in_pairs(found):
        shown = [{**found[name].codes, "All": found[name]} for name in names]
        rows = [[code, *(c for each in shown for c in _cells(each[code]))] for code in shown[0]]
        columns = [noun.capitalize(), *(column for name in names for column in (name, "Precision"))]
        yield Table(f"Correct of total by {noun}: {', '.join(names)}", columns, rows)


def _cells(share: ConditionPrecision) -> list[Cell]:
    fraction = f"{_exact(share.correct)}/{share.total:,}"
    return [fraction, EstimateCell(share.precision) if share.total else ""]


def _exact(credit: float) -> str:
    """Write a sum of credits, which disagreements can leave fractional."""
    return f"{credit:,.1f}".removesuffix(".0")
