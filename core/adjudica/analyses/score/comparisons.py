"""Every two systems, tested on the same documents."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import get_args

from msgspec import Struct

from adjudica.base.text import counted
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Cell, EstimateCell, Table
from adjudica.reports.cells import DASH, number
from adjudica.reports.opening import lead, stated
from adjudica.stats.prf import PRF, Counts
from adjudica.stats.significance import Metric, holm, paired
from adjudica.tasks.events.report.tables import p_value, pair_name


class Difference(Struct, frozen=True):
    difference: Estimate
    p: float | None
    p_holm: float | None


class SystemComparison(Struct, frozen=True):
    """The first system less the second."""

    systems: tuple[str, str]
    measure: str
    precision: Difference
    recall: Difference
    f1: Difference


def compare_systems(
    counts: Mapping[str, Counts], measure: str, seed: int
) -> Iterator[SystemComparison]:
    """Holm's correction runs over the pairs of systems, for each figure apart."""
    pairs = list(combinations(counts, 2))
    sides = [(counts[first], counts[second]) for first, second in pairs]
    columns = [_differences(sides, score, seed) for score in get_args(Metric)]
    for pair, precision, recall, f1 in zip(pairs, *columns, strict=True):
        yield SystemComparison(pair, measure, precision, recall, f1)


def _differences(
    pairs: Sequence[tuple[Counts, Counts]], score: Metric, seed: int
) -> list[Difference]:
    found = [paired(first, second, score) for first, second in pairs]
    adjusted = iter(holm([p for _, p in found if p is not None]))
    return [Difference(figure, p, None if p is None else next(adjusted)) for figure, p in found]


_MOST_ROWS, _SIDE_BY_SIDE = 25, 3


def describe_f1(
    title: str,
    scores: Mapping[str, PRF],
    exact: Mapping[str, PRF],
    comparisons: Sequence[SystemComparison],
) -> list[str]:
    """Each system's F1, the best first, and how far each leads the next."""
    ranked = sorted(scores, key=lambda name: -(scores[name].f1.value or 0))
    values = (
        f"{name} {stated(scores[name].f1)}"
        + (f", exact {_value(exact[name])}" if name in exact else "")
        for name in ranked
    )
    tests = {frozenset(each.systems): each for each in comparisons}
    neighbours = (tests[frozenset(pair)] for pair in pairwise(ranked))
    leads = (lead(each.systems, each.f1.difference, each.f1.p_holm) for each in neighbours)
    return [f"{title}: {'; '.join(values)}.", *leads]


def _value(found: PRF) -> str:
    return DASH if found.f1.value is None else number(found.f1.value)


def prf_cells(found: PRF) -> list[Cell]:
    return [EstimateCell(found.precision), EstimateCell(found.recall), EstimateCell(found.f1)]


def difference_table(
    title: str, comparisons: Sequence[SystemComparison], unit: str = "document"
) -> Table:
    columns = ["Systems", "Difference", "p", "Holm"][: 4 if comparisons[1:] else 3]
    rows: list[list[Cell]] = []
    for each in comparisons:
        f1 = each.f1
        row: list[Cell] = [pair_name(each.systems), EstimateCell(f1.difference)]
        rows.append([*row, p_value(f1.p), p_value(f1.p_holm)][: len(columns)])
    return Table(title, columns, rows, f"The first less the second. n counts {unit}s.")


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
