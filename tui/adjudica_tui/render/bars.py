"""Shares with their intervals, as bars of text."""

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from adjudica.base.text import printable
from adjudica.model.figure import Estimate
from adjudica.reports.blocks import EstimateCell, IntervalPlot
from adjudica.reports.cells import Notation, row_labels
from adjudica_tui.render.columns import GAP, Column, side_by_side
from adjudica_tui.render.marks import mark

_NARROWEST, _WIDEST, _NAME_WIDTH = 13, 61, 24


class Bars:
    def __init__(self, plot: IntervalPlot, notation: Notation) -> None:
        self._grouped = len(plot.series) > 1
        self._rows = [
            (printable(label), printable(name), index, figures[label])
            for label in row_labels(plot)
            for index, (name, figures) in enumerate(plot.series.items())
            if label in figures
        ]
        names = [f"  {name}" if self._grouped else label for label, name, *_ in self._rows]
        self._names = Column("", names)
        self._figures = Column("", [notation.figure(EstimateCell(row[-1])) for row in self._rows])

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        left, right = min(self._names.natural, _NAME_WIDTH), self._figures.unstacked
        room = min(options.max_width - left - right - 2 * GAP, _WIDEST)
        if room < _NARROWEST:
            yield from self._as_list()
            return
        # One more than a multiple of four puts the quarters on whole cells.
        width = room - (room - 1) % 4
        yield Text(" " * (left + GAP) + f"0%{'50%':^{width - 4}}"[: width - 4] + "100%", "dim")
        heading = None
        for row, (label, _, index, figure) in enumerate(self._rows):
            if self._grouped and label != heading:
                yield Text(heading := label)
            cells = [
                self._names.lines(console, row, left),
                [_bar(figure, index, width)],
                self._figures.lines(console, row, right),
            ]
            yield from side_by_side(cells, [left, width, right], console)

    def _as_list(self) -> RenderResult:
        for (label, name, *_), written in zip(self._rows, self._figures.cells, strict=True):
            yield Text(f"{label}, {name}: {written}" if self._grouped else f"{label}: {written}")


def _bar(figure: Estimate, series: int, width: int) -> Text:
    def place(share: float) -> int:
        return round(min(max(share, 0), 1) * (width - 1))

    symbol, colour = mark(series)
    cells = [("·" if x % (width // 4) else "┊", "dim") for x in range(width)]
    if figure.low is not None and figure.high is not None:
        low, high = place(figure.low), place(figure.high)
        cells[low : high + 1] = [("━", colour)] * (high + 1 - low)
    if figure.value is not None:
        cells[place(figure.value)] = (symbol, colour)
    return Text.assemble(*cells)
