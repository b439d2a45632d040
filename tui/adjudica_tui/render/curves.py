"""Curves plotted in characters."""

from collections.abc import Iterator
from itertools import pairwise

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from adjudica.base.text import printable
from adjudica.reports.blocks import CurvePlot
from adjudica.reports.cells import y_floor
from adjudica_tui.render.marks import mark

_ROWS, _WIDEST, _MARGIN = 17, 81, 6
_SHARED = ("*", "bold")

GridPoint = tuple[int, int]


class Curves:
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
        names = [(mark(index), name) for index, name in enumerate(self._plot.curves)]
        names += [(_SHARED, "several curves")] if _SHARED in cells.values() else []
        yield Text("   ").join(Text.assemble(sign, " ", printable(name)) for sign, name in names)

    def _cells(self, width: int) -> dict[GridPoint, tuple[str, str]]:
        trails: dict[GridPoint, tuple[str, str]] = {}
        points: dict[GridPoint, tuple[str, str]] = {}
        for index, curve in enumerate(self._plot.curves.values()):
            places = [
                (round(x * (width - 1)), round((y - self._floor) / (1 - self._floor) * (_ROWS - 1)))
                for x, y in curve
            ]
            trails |= dict.fromkeys(_between(places), ("·", mark(index)[1]))
            points |= {place: _SHARED if place in points else mark(index) for place in places}
        return trails | points


def _between(places: list[GridPoint]) -> Iterator[GridPoint]:
    for (x0, y0), (x1, y1) in pairwise(places):
        for x in range(x0 + 1, x1):
            yield x, round(y0 + (y1 - y0) * (x - x0) / (x1 - x0))


def _x_axis(width: int) -> Iterator[Text]:
    ticks = 5 if width > 20 else 2
    step = (width - 1) // ticks
    yield Text("     └" + "┬".ljust(step, "─") * ticks + "┬", "dim")
    labels = "".join(f"{tick / ticks:.1f}".ljust(step) for tick in range(ticks + 1))
    yield Text(" " * (_MARGIN - 1) + labels.rstrip(), "dim")
