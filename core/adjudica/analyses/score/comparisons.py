"""Paired tests between systems, and what the reports on events and on spans say of them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import Any, get_args

from msgspec import Struct

from adjudica.base.text import round_count
from adjudica.compare.counts import Tally, align_units
from adjudica.compare.units import IntervalUnit
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Cell, EstimateCell, Report, Table
from adjudica.reports.cells import DASH, format_number
from adjudica.reports.gate import Gate, Standing, growth_needed
from adjudica.reports.opening import describe_difference, describe_estimate
from adjudica.stats.prf import PRF, Counts
from adjudica.stats.significance import Metric, holm, paired
from adjudica.tasks.events.report.tables import p_value_cell, pair_name

_MOST_GROWTH = 100
TEST_METHOD = (
    "Systems were compared by a two-sided paired t test on the same jackknife, which also gives "
    "the interval of their difference. Holm's correction runs over the pairs of systems."
)


class Difference(Struct, frozen=True):
    """A difference in one metric, with its p before and after Holm's correction."""

    difference: Estimate
    p: float | None
    p_holm: float | None


class SystemComparison(Struct, frozen=True):
    """The first system's scores less the second's."""

    systems: tuple[str, str]
    measure: str
    precision: Difference
    recall: Difference
    f1: Difference


def compare_systems(tallies: Mapping[str, Tally[Any]], measure: str) -> Iterator[SystemComparison]:
    """Test every two systems. Holm's correction runs over the pairs, for each metric apart."""
    pairs = list(combinations(tallies, 2))
    counts = [align_units([tallies[first], tallies[second]]) for first, second in pairs]
    columns = [_test_differences(counts, metric) for metric in get_args(Metric)]
    for pair, precision, recall, f1 in zip(pairs, *columns, strict=True):
        yield SystemComparison(pair, measure, precision, recall, f1)


def _test_differences(pairs: Sequence[Sequence[Counts]], metric: Metric) -> list[Difference]:
    tests = [paired(first, second, metric) for first, second in pairs]
    adjusted = iter(holm([p for _, p in tests if p is not None]))
    return [Difference(estimate, p, None if p is None else next(adjusted)) for estimate, p in tests]


def with_gate(
    report: Report,
    gate: Gate | None,
    measures: Mapping[str, Mapping[str, Tally[Any]]],
    outputs: Mapping[str, object],
) -> Report:
    """Put any gate on the measures' F1 before a report.

    Systems with equal `outputs` predict the same.
    """
    if not gate:
        return report

    def standing(name: str) -> Standing:
        differences = {}
        for title, tallies in measures.items():
            first, second = align_units([tallies[name], tallies[gate.baseline]])
            differences[title], _ = paired(first, second, "f1")
        growth, advice = growth_needed(differences.values(), gate.max_drop), "It takes more gold"
        if growth and growth < _MOST_GROWTH:
            documents = max(1.1, growth) * len(tallies[name].doc_ids)
            advice = f"It takes gold on about {round_count(documents + 1):,} documents"
        is_equal = outputs[name] == outputs[gate.baseline]
        return Standing(differences, is_equal, f"{advice}, or a larger --max-drop.")

    return gate.added_to(report, {name: standing(name) for name in gate.others(outputs)})


def describe_f1(
    title: str,
    scores: Mapping[str, PRF],
    exact: Mapping[str, PRF],
    comparisons: Sequence[SystemComparison],
) -> list[str]:
    """Give each system's F1, the best first, and how far each leads the next."""
    ranked = sorted(scores, key=lambda name: -(scores[name].f1.value or 0))
    values = (
        f"{name} {describe_estimate(scores[name].f1)}"
        + (f", exact {_value(exact[name])}" if name in exact else "")
        for name in ranked
    )
    tests = {frozenset(test.systems): test for test in comparisons}
    neighbours = (tests[frozenset(pair)] for pair in pairwise(ranked))
    leads = (
        describe_difference(
            test.systems, test.f1.difference, test.f1.p, test.f1.p_holm if comparisons[1:] else None
        )
        for test in neighbours
    )
    return [f"{title}: {'; '.join(values)}.", *leads]


def _value(scores: PRF) -> str:
    return DASH if scores.f1.value is None else format_number(scores.f1.value)


def difference_table(
    title: str, comparisons: Sequence[SystemComparison], unit: IntervalUnit
) -> Table:
    columns = ["Systems", "Difference", "p", "Holm"][: 4 if comparisons[1:] else 3]
    rows: list[list[Cell]] = []
    for comparison in comparisons:
        f1 = comparison.f1
        row: list[Cell] = [pair_name(comparison.systems), EstimateCell(f1.difference)]
        rows.append([*row, p_value_cell(f1.p), p_value_cell(f1.p_holm)][: len(columns)])
    return Table(title, columns, rows, f"The first less the second. n counts {unit}s.")


def prf_columns(scores: Mapping[str, PRF], measure: str = "") -> dict[str, dict[str, Estimate]]:
    """Return the systems' precision, recall and F1, as columns of a table of results."""
    return {
        f"{measure} {title}".strip(): {name: getattr(prf, field) for name, prf in scores.items()}
        for title, field in (("P", "precision"), ("R", "recall"), ("F1", "f1"))
    }
