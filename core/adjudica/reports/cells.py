"""How estimates, cells and plots become text, the same in every format."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from adjudica.base.text import printable
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import (
    Cell,
    CurvePlot,
    EstimateCell,
    IntervalPlot,
    Paragraph,
    Report,
    Section,
    Table,
    Unit,
)

DASH, APPROXIMATE, PARTIAL = "—", "≈", "*"
LEGEND = "Each estimate is followed by its 95% interval and by n, the count that it rests on."

_PARTIAL_NOTE = "Of the part judged so far. The interval allows any value for the rest."
_FLOAT_NOISE = 1e-12
_VAST = 1_000_000
"""A ratio on a few verdicts has a bound of twenty digits, none of which means anything."""
_NUMBER = re.compile(rf"[<>±+-]?[\d.,]+%?( of [\d,]+)?|n/a|{DASH}|")


class FormattedEstimate(NamedTuple):
    """An estimate as text. Without a point value it has a dash, any bounds, and a note's mark."""

    value: str
    interval: str
    sample_size: str

    def __str__(self) -> str:
        return " ".join(part for part in self if part)


class Notation:
    """Writes the cells of one table or plot, and the notes that belong under it."""

    def __init__(self, block: Table | IntervalPlot) -> None:
        estimates = list(estimates_in(block))
        reasons = dict.fromkeys(estimate.reason for estimate in estimates if estimate.reason)
        self._marks = {reason: f"({number})" for number, reason in enumerate(reasons, start=1)}
        if len(reasons) == 1 and all(f.value is None for f in estimates if f.reason):
            self._marks = dict.fromkeys(reasons, "")
        self.notes = [
            f"{mark or DASH} {_as_sentence(reason)}" for reason, mark in self._marks.items()
        ]
        if any(estimate.approximate and estimate.low is not None for estimate in estimates):
            self.notes.append(f"{APPROXIMATE} The interval is approximate.")
        if any(estimate.covered < 1 for estimate in estimates):
            self.notes.append(f"{PARTIAL} {_PARTIAL_NOTE}")
        if isinstance(block, Table) and block.note:
            self.notes.append(printable(block.note))

    def estimate(self, cell: EstimateCell) -> FormattedEstimate:
        """Format an estimate, with the mark of the note that explains it."""
        formatted = format_estimate(cell)
        mark = self._marks.get(cell.estimate.reason or "", "")
        return formatted._replace(interval=f"{formatted.interval} {mark}".strip())

    def cell(self, cell: Cell) -> str | FormattedEstimate:
        return self.estimate(cell) if isinstance(cell, EstimateCell) else cell_text(cell)


def cell_text(cell: Cell) -> str:
    """Write any cell on one line that is safe for a terminal."""
    if isinstance(cell, EstimateCell):
        return str(format_estimate(cell))
    return printable(cell) if isinstance(cell, str) else f"{cell:,}"


def format_estimate(cell: EstimateCell) -> FormattedEstimate:
    """Format an estimate's point value, interval and sample size."""
    estimate, unit = cell.estimate, cell.unit
    interval = ""
    if estimate.low is not None and estimate.high is not None:
        low, high = (
            _format_digits(estimate.low, unit, math.floor),
            _format_digits(estimate.high, unit, math.ceil),
        )
        interval = (
            f"{APPROXIMATE * estimate.approximate}[{low}, {high}]{PARTIAL * (estimate.covered < 1)}"
        )
    if estimate.value is None:
        return FormattedEstimate(DASH, interval, f"n={estimate.n:,}" if estimate.n else "")
    return FormattedEstimate(format_number(estimate.value, unit), interval, f"n={estimate.n:,}")


def format_number(value: float, unit: Unit = "percent") -> str:
    """Round a value for reading, but never onto none or all."""
    if unit == "count" and 0 < value <= 0.5:
        return "<1"
    return _format_digits(value, unit, round) + ("%" if unit == "percent" else "")


def estimates_in(block: Table | IntervalPlot) -> Iterator[Estimate]:
    """Iterate over the estimates in a table or a plot."""
    if isinstance(block, Table):
        return (
            cell.estimate for row in block.rows for cell in row if isinstance(cell, EstimateCell)
        )
    return (estimate for rows in block.series.values() for estimate in rows.values())


def has_estimates(report: Report) -> bool:
    blocks = (block for section in report.sections for block in section.blocks)
    return any(
        any(estimates_in(block)) for block in blocks if isinstance(block, Table | IntervalPlot)
    )


def row_labels(plot: IntervalPlot) -> list[str]:
    """Return the labels of a plot's rows, in order of first appearance."""
    return list(dict.fromkeys(label for rows in plot.series.values() for label in rows))


def y_floor(plot: CurvePlot) -> float:
    """Return where the y axis starts: a fifth, so that its quarters are round numbers."""
    lowest = min((y for points in plot.curves.values() for _, y in points), default=0)
    return min(math.floor(lowest * 5), 4) / 5


def numeric_columns(table: Table) -> list[bool]:
    """Return which columns align right. The first never does, though a code looks a number."""
    return [
        index > 0 and _all_numbers(row[index] for row in table.rows)
        for index in range(len(table.columns))
    ]


def _all_numbers(cells: Iterable[Cell]) -> bool:
    return all(_NUMBER.fullmatch(cell) for cell in cells if isinstance(cell, str))


def _format_digits(value: float, unit: Unit, to_whole: Callable[[float], int]) -> str:
    if unit == "count":
        # Rounding a few events to ten could give more than there are.
        size = 10 if value >= 100 else 1
        return f"{to_whole(round(value / size, 9)) * size:,}"
    scale, places = (100, 1) if unit == "percent" else (1, 2)
    if abs(value * scale) > _VAST:
        return f">{_VAST:,}" if value > 0 else f"<-{_VAST:,}"
    step = 10**-places
    rounded = round(value * scale, places)
    if rounded not in (0, scale) or abs(value - rounded / scale) < _FLOAT_NOISE:
        return f"{rounded:z,.{places}f}"
    if value > 1:
        return f">{scale:.{places}f}"
    if rounded:
        return f">{scale - step:.{places}f}"
    return f"<{step}" if value > 0 else f">-{step}"


def _as_sentence(reason: str) -> str:
    # Not capitalised: a reason may begin with a name.
    return printable(reason).removesuffix(".") + "."


def tabulate_plots(section: Section) -> Iterator[Paragraph | Table]:
    """Yield a section's blocks for a format that draws no plots.

    Each plot becomes a table, unless the section's tables have its estimates already.
    """
    tabled = {
        f for block in section.blocks if isinstance(block, Table) for f in estimates_in(block)
    }
    for block in section.blocks:
        match block:
            case Paragraph() | Table():
                yield block
            case IntervalPlot() if not tabled.issuperset(estimates_in(block)):
                yield _intervals_as_table(block)
            case CurvePlot():
                yield _curves_as_table(block)


def _intervals_as_table(plot: IntervalPlot) -> Table:
    rows: list[list[Cell]] = [
        [
            label,
            *(
                EstimateCell(series[label]) if label in series else ""
                for series in plot.series.values()
            ),
        ]
        for label in row_labels(plot)
    ]
    return Table(plot.title, ["", *plot.series], rows)


def _curves_as_table(plot: CurvePlot) -> Table:
    curves = [dict(points) for points in plot.curves.values()]
    rows = [
        [
            f"{x:.2f}",
            *(format_number(curve[x], "decimal") if x in curve else "" for curve in curves),
        ]
        for x in sorted({x for curve in curves for x in curve})
    ]
    return Table(plot.title, [plot.x_label, *plot.curves], rows, f"Values: {plot.y_label}.")
