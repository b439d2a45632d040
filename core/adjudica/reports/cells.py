"""How figures are written, the same in every format."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from adjudica.base.text import printable
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Cell, CurvePlot, EstimateCell, IntervalPlot, Report, Table, Unit

DASH, APPROXIMATE, PARTIAL = "—", "≈", "*"
LEGEND = "Each figure is followed by its 95% interval and by n, the count that it rests on."

_PARTIAL_NOTE = "Of the part judged so far. The interval allows any value for the rest."
_FLOAT_NOISE = 1e-12
_VAST = 1_000_000
"""A ratio on a few verdicts has a limit of twenty digits, none of which means anything."""
_NUMBER = re.compile(rf"[<>±+-]?[\d.,]+%?( of [\d,]+)?|n/a|{DASH}|")


class FormattedEstimate(NamedTuple):
    """A figure as text. An undefined one has a dash, any limits, and its note's mark."""

    value: str
    interval: str
    basis: str

    def __str__(self) -> str:
        return " ".join(part for part in self if part)


class Notation:
    """Writes the cells of one table or plot, and the notes that belong under it."""

    def __init__(self, block: Table | IntervalPlot) -> None:
        shown = list(figures(block))
        reasons = dict.fromkeys(figure.reason for figure in shown if figure.reason)
        self._marks = {reason: f"({number})" for number, reason in enumerate(reasons, start=1)}
        if len(reasons) == 1 and all(f.value is None for f in shown if f.reason):
            self._marks = dict.fromkeys(reasons, "")
        self.notes = [f"{mark or DASH} {_sentence(reason)}" for reason, mark in self._marks.items()]
        if any(figure.approximate and figure.low is not None for figure in shown):
            self.notes.append(f"{APPROXIMATE} The interval is approximate.")
        if any(figure.covered < 1 for figure in shown):
            self.notes.append(f"{PARTIAL} {_PARTIAL_NOTE}")
        if isinstance(block, Table) and block.note:
            self.notes.append(printable(block.note))

    def figure(self, shown: EstimateCell) -> FormattedEstimate:
        written = write(shown)
        mark = self._marks.get(shown.figure.reason or "", "")
        return written._replace(interval=f"{written.interval} {mark}".strip())

    def cell(self, cell: Cell) -> str | FormattedEstimate:
        return self.figure(cell) if isinstance(cell, EstimateCell) else cell_text(cell)


def cell_text(cell: Cell) -> str:
    """Write any cell on one line that is safe for a terminal."""
    if isinstance(cell, EstimateCell):
        return str(write(cell))
    return printable(cell) if isinstance(cell, str) else f"{cell:,}"


def write(shown: EstimateCell) -> FormattedEstimate:
    figure, unit = shown.figure, shown.unit
    interval = ""
    if figure.low is not None and figure.high is not None:
        low, high = _digits(figure.low, unit, math.floor), _digits(figure.high, unit, math.ceil)
        interval = (
            f"{APPROXIMATE * figure.approximate}[{low}, {high}]{PARTIAL * (figure.covered < 1)}"
        )
    if figure.value is None:
        return FormattedEstimate(DASH, interval, f"n={figure.n:,}" if figure.n else "")
    return FormattedEstimate(number(figure.value, unit), interval, f"n={figure.n:,}")


def number(value: float, unit: Unit = "percent") -> str:
    """Round a value for reading, but never onto none or all."""
    if unit == "count" and 0 < value <= 0.5:
        return "<1"
    return _digits(value, unit, round) + ("%" if unit == "percent" else "")


def figures(block: Table | IntervalPlot) -> Iterator[Estimate]:
    if isinstance(block, Table):
        return (cell.figure for row in block.rows for cell in row if isinstance(cell, EstimateCell))
    return (figure for rows in block.series.values() for figure in rows.values())


def has_figures(report: Report) -> bool:
    blocks = (block for section in report.sections for block in section.blocks)
    return any(any(figures(block)) for block in blocks if isinstance(block, Table | IntervalPlot))


def row_labels(plot: IntervalPlot) -> list[str]:
    return list(dict.fromkeys(label for rows in plot.series.values() for label in rows))


def y_floor(plot: CurvePlot) -> float:
    """Return where the y axis starts: a fifth, so that its quarters are round numbers."""
    lowest = min((y for points in plot.curves.values() for _, y in points), default=0)
    return min(math.floor(lowest * 5), 4) / 5


def numeric_columns(table: Table) -> list[bool]:
    """Tell which columns align right. The first names its row, though a code looks a number."""
    return [
        index > 0 and _all_numbers(row[index] for row in table.rows)
        for index in range(len(table.columns))
    ]


def _all_numbers(cells: Iterable[Cell]) -> bool:
    return all(_NUMBER.fullmatch(cell) for cell in cells if isinstance(cell, str))


def _digits(value: float, unit: Unit, to_whole: Callable[[float], int]) -> str:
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


def _sentence(reason: str) -> str:
    # Not capitalised: a reason may begin with a name.
    return printable(reason).removesuffix(".") + "."
