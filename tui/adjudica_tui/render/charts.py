"""Plots as text: proportions with their intervals as bars, and curves on a grid."""

from collections.abc import Iterator
from itertools import pairwise

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from adjudica.base.text import printable
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import CurvePlot, EstimateCell, IntervalPlot
from adjudica.reports.cells import Notation, row_labels, y_floor
from adjudica_tui.render.table import GAP, Column, side_by_side

_MARKS = (
    ("●", "cyan"),
    ("□", "yellow"),
    ("▲", "green"),
    ("◇", "magenta"),
    ("▼", "blue"),
    ("+", "red"),
)

_NARROWEST, _WIDEST_BAR, _NAME_WIDTH = 13, 61, 24

_ROWS, _WIDEST, _MARGIN = 17, 81, 6
_SHARED = ("*", "bold")

GridPoint = tuple[int, int]


def _series_marker(series: int) -> tuple[str, str]:
    return _MARKS[series % len(_MARKS)]


class IntervalBars:
    """An interval plot as a Rich renderable, which becomes a list in a narrow window."""

    def __init__(self, plot: IntervalPlot, notation: Notation) -> None:
        self._grouped = len(plot.series) > 1
        self._rows = [
            (printable(label), printable(name), index, estimates[label])
            for label in row_labels(plot)
            for index, (name, estimates) in enumerate(plot.series.items())
            if label in estimates
        ]
        names = [f"  {name}" if self._grouped else label for label, name, *_ in self._rows]
        self._names = Column("", names)
        self._estimates = Column(
            "", [notation.estimate(EstimateCell(row[-1])) for row in self._rows]
        )

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        left, right = min(self._names.natural, _NAME_WIDTH), self._estimates.unstacked
        room = min(options.max_width - left - right - 2 * GAP, _WIDEST_BAR)
        if room < _NARROWEST:
            yield from self._as_list()
            return
        # One more than a multiple of four puts the quarters on whole cells.
        width = room - (room - 1) % 4
        yield Text(" " * (left + GAP) + f"0%{'50%':^{width - 4}}"[: width - 4] + "100%", "dim")
        heading = None
        for row, (label, _, index, estimate) in enumerate(self._rows):
            if self._grouped and label != heading:
                yield Text(heading := label)
            cells = [
                self._names.lines(console, row, left),
                [_bar(estimate, index, width)],
                self._estimates.lines(console, row, right),
            ]
            yield from side_by_side(cells, [left, width, right], console)

    def _as_list(self) -> RenderResult:
        for (label, name, *_), text in zip(self._rows, self._estimates.cells, strict=True):
            yield Text(f"{label}, {name}: {text}" if self._grouped else f"{label}: {text}")


def _bar(estimate: Estimate, series: int, width: int) -> Text:
    def column(share: float) -> int:
        return round(min(max(share, 0), 1) * (width - 1))

    symbol, colour = _series_marker(series)
    cells = [("·" if x % (width // 4) else "┊", "dim") for x in range(width)]
    if estimate.low is not None and estimate.high is not None:
        low, high = column(estimate.low), column(estimate.high)
        cells[low : high + 1] = [("━", colour)] * (high + 1 - low)
    if estimate.value is not None:
        cells[column(estimate.value)] = (symbol, colour)
    return Text.assemble(*cells)


class CurveGrid:
    """A curve plot as a Rich renderable."""

    def __init__(self, plot: CurvePlot) -> None:
        self._plot, self._floor = plot, y_floor(plot)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        room = max(min(options.max_width - _MARGIN - 2, _WIDEST), 11)
        # One more than a multiple of twenty spaces thresholds evenly.
        width = room - (room - 1) % (20 if room > 20 else 10)
        cells = self._cells(width)
        yield Text(printable(self._plot.y_label), "dim")
        for row in reversed(range(_ROWS)):
            level = self._floor + (1 - self._floor) * row / (_ROWS - 1)
            axis = "     │" if row % 4 else f"{level:.2f} ┤"
            yield Text.assemble((axis, "dim"), *(cells.get((x, row), " ") for x in range(width)))
        yield from _x_axis(width)
        yield Text(" " * _MARGIN + printable(self._plot.x_label).center(width).rstrip(), "dim")
        names = [(_series_marker(index), name) for index, name in enumerate(self._plot.curves)]
        names += [(_SHARED, "several curves")] if _SHARED in cells.values() else []
        yield Text("   ").join(Text.assemble(sign, " ", printable(name)) for sign, name in names)

    def _cells(self, width: int) -> dict[GridPoint, tuple[str, str]]:
        trails: dict[GridPoint, tuple[str, str]] = {}
        points: dict[GridPoint, tuple[str, str]] = {}
        for index, curve in enumerate(self._plot.curves.values()):
            cells = [
                (round(x * (width - 1)), round((y - self._floor) / (1 - self._floor) * (_ROWS - 1)))
                for x, y in curve
            ]
            trails |= dict.fromkeys(_interpolate(cells), ("·", _series_marker(index)[1]))
            points |= {cell: _SHARED if cell in points else _series_marker(index) for cell in cells}
        return trails | points


def _interpolate(cells: list[GridPoint]) -> Iterator[GridPoint]:
    for (x0, y0), (x1, y1) in pairwise(cells):
        for x in range(x0 + 1, x1):
            yield x, round(y0 + (y1 - y0) * (x - x0) / (x1 - x0))


def _x_axis(width: int) -> Iterator[Text]:
    ticks = 5 if width > 20 else 2
    step = (width - 1) // ticks
    yield Text("     └" + "┬".ljust(step, "─") * ticks + "┬", "dim")
    labels = "".join(f"{tick / ticks:.1f}".ljust(step) for tick in range(ticks + 1))
    yield Text(" " * (_MARGIN - 1) + labels.rstrip(), "dim")
