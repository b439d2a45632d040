"""The geometry of the HTML report's plots, which a template writes as inline SVG.

Series differ in shape and dashes as well as colour, so that they survive a grey printer.
"""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from adjudica.base.text import printable
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import CurvePlot, EstimateCell, IntervalPlot
from adjudica.reports.cells import Notation, row_labels, y_floor

WIDTH = 860
_LINE_HEIGHT = 18
_QUARTERS = (0, 0.25, 0.5, 0.75, 1)
_SHAPES = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-5l4.5 8h-9z",
    "m0-5l5 5-5 5-5-5z",
    "m0 5l4.5-8h-9z",
    "m-5-1.5h3.5v-3.5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5z",
)
_BARS_LEFT, _BARS_WIDTH, _LABEL_CHARACTERS = 240, 400, 32
_CURVES_LEFT, _CURVES_WIDTH, _CURVES_HEIGHT = 64, 760, 300

ChartPoint = tuple[float, float]
ChartLine = tuple[float, float, float, float]
"""The x and y of its start, and then of its end."""


class ChartLabel(NamedTuple):
    """Text at a point, with its CSS classes."""

    x: float
    y: float
    text: str
    classes: str = ""


class ChartSeries(NamedTuple):
    """Markers in the style of one series, with an interval or a curve through them."""

    number: int
    markers: Sequence[ChartPoint]
    interval: ChartLine | None = None
    curve: Sequence[ChartPoint] = ()

    @property
    def style(self) -> int:
        return self.number % len(_SHAPES)

    @property
    def shape(self) -> str:
        """The SVG path of a marker, relative to its centre."""
        return _SHAPES[self.style]


@dataclass
class Chart:
    """All that a plot draws, from the back to the front."""

    height: float = 0
    grid: list[ChartLine] = field(default_factory=list)
    series: list[ChartSeries] = field(default_factory=list)
    labels: list[ChartLabel] = field(default_factory=list)


def interval_chart(plot: IntervalPlot, notation: Notation) -> Chart:
    """Lay out a row for each label, with a bar for each series' estimate."""
    chart = Chart()
    y = top = _add_legend(chart, plot.series, _BARS_LEFT) if len(plot.series) > 1 else 0
    for label in row_labels(plot):
        lines = textwrap.wrap(printable(label), _LABEL_CHARACTERS)
        for row, line in enumerate(lines):
            chart.labels.append(ChartLabel(0, y + _LINE_HEIGHT * (row + 0.75), line))
        for number, estimates in enumerate(plot.series.values()):
            if estimate := estimates.get(label):
                middle = y + _LINE_HEIGHT * (number + 0.75)
                text = str(notation.estimate(EstimateCell(estimate)))
                chart.series.append(_bar(number, estimate, middle))
                chart.labels.append(ChartLabel(_bar_x(1) + 16, middle, text, "soft"))
        y += _LINE_HEIGHT * (max(len(lines), len(plot.series)) + 0.5)
        chart.grid.append((0, y, WIDTH, y))
    for share in _QUARTERS:
        chart.grid.append((_bar_x(share), top, _bar_x(share), y))
        chart.labels.append(ChartLabel(_bar_x(share), y + 14, f"{share:.0%}", "soft middle"))
    chart.height = y + 26
    return chart


def curve_chart(plot: CurvePlot) -> Chart:
    """Lay out the curves on one pair of axes."""
    chart = Chart()
    top = _add_legend(chart, plot.curves, _CURVES_LEFT)
    floor, bottom = y_floor(plot), top + _LINE_HEIGHT + _CURVES_HEIGHT

    def scale(x: float, y: float) -> ChartPoint:
        return _CURVES_LEFT + x * _CURVES_WIDTH, bottom - (y - floor) / (1 - floor) * _CURVES_HEIGHT

    chart.labels.append(ChartLabel(0, top, plot.y_label))
    for level in (floor + share * (1 - floor) for share in _QUARTERS):
        left, y = scale(0, level)
        chart.grid.append((left, y, *scale(1, level)))
        chart.labels.append(ChartLabel(left - 44, y, f"{level:.2f}", "soft"))
    for step in range(11):
        x, _ = scale(step / 10, floor)
        chart.grid.append((x, bottom, *scale(step / 10, 1)))
        chart.labels.append(ChartLabel(x, bottom + 16, f"{step / 10:.1f}", "soft middle"))
    chart.labels.append(ChartLabel(scale(0.5, floor)[0], bottom + 38, plot.x_label, "middle"))
    for number, curve in enumerate(plot.curves.values()):
        points = [scale(x, y) for x, y in curve]
        chart.series.append(ChartSeries(number, points, curve=points))
    chart.height = bottom + 50
    return chart


def _bar(number: int, estimate: Estimate, y: float) -> ChartSeries:
    markers = [] if estimate.value is None else [(_bar_x(estimate.value), y)]
    if estimate.low is None or estimate.high is None:
        return ChartSeries(number, markers)
    return ChartSeries(number, markers, (_bar_x(estimate.low), y, _bar_x(estimate.high), y))


def _bar_x(share: float) -> float:
    return _BARS_LEFT + min(max(share, 0), 1) * _BARS_WIDTH


def _add_legend(chart: Chart, names: Iterable[str], left: float) -> float:
    """Name the series in as many lines as they need, and return the height taken."""
    x, y = left, 10
    for number, name in enumerate(names):
        width = 44 + 7.5 * len(name)
        if x > left and x + width > WIDTH:
            x, y = left, y + _LINE_HEIGHT
        chart.series.append(ChartSeries(number, [(x + 6, y)]))
        chart.labels.append(ChartLabel(x + 18, y, name))
        x += width
    return y + _LINE_HEIGHT
