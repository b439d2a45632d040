"""Plots as inline SVG. Series differ in shape and dashes too, so they survive a grey printer."""

import textwrap
from collections.abc import Iterable, Iterator
from html import escape

from adjudica.base.text import printable
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import CurvePlot, EstimateCell, IntervalPlot
from adjudica.reports.cells import Notation, row_labels, y_floor

WIDTH, LINE = 860, 18
QUARTERS = (0, 0.25, 0.5, 0.75, 1)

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


def intervals(plot: IntervalPlot, notation: Notation) -> str:
    parts, top = _legend(plot.series, _BARS_LEFT) if len(plot.series) > 1 else ([], 0)
    y = top
    for label in row_labels(plot):
        lines = textwrap.wrap(printable(label), _LABEL_CHARACTERS)
        parts += [_text(0, y + LINE * (row + 0.75), line) for row, line in enumerate(lines)]
        for index, figures in enumerate(plot.series.values()):
            if figure := figures.get(label):
                middle = y + LINE * (index + 0.75)
                parts.append(_series(index, _bar(index, figure, middle)))
                written = str(notation.figure(EstimateCell(figure)))
                parts.append(_text(_BARS_LEFT + _BARS_WIDTH + 16, middle, written, "soft"))
        y += LINE * (max(len(lines), len(plot.series)) + 0.5)
        parts.append(_line(0, y, WIDTH, y))
    axis = [_line(_bar_x(q), top, _bar_x(q), y) for q in QUARTERS]
    axis += [_text(_bar_x(q), y + 14, f"{q:.0%}", "soft middle") for q in QUARTERS]
    return _picture(plot.title, y + 26, axis + parts)


def curves(plot: CurvePlot) -> str:
    legend, top = _legend(plot.curves, _CURVES_LEFT)
    floor, bottom = y_floor(plot), top + LINE + _CURVES_HEIGHT

    def place(x: float, y: float) -> tuple[float, float]:
        return _CURVES_LEFT + x * _CURVES_WIDTH, bottom - (y - floor) / (1 - floor) * _CURVES_HEIGHT

    parts = [*legend, _text(0, top, plot.y_label)]
    for level in (floor + q * (1 - floor) for q in QUARTERS):
        left, y = place(0, level)
        parts += [_line(left, y, *place(1, level)), _text(left - 44, y, f"{level:.2f}", "soft")]
    for step in range(11):
        x, _ = place(step / 10, floor)
        parts.append(_line(x, bottom, *place(step / 10, 1)))
        parts.append(_text(x, bottom + 16, f"{step / 10:.1f}", "soft middle"))
    parts.append(_text(place(0.5, floor)[0], bottom + 38, plot.x_label, "middle"))
    for index, points in enumerate(plot.curves.values()):
        parts.append(_curve(index, [place(x, y) for x, y in points]))
    return _picture(plot.title, bottom + 50, parts)


def _bar(index: int, figure: Estimate, y: float) -> Iterator[str]:
    if figure.low is not None and figure.high is not None:
        yield _line(_bar_x(figure.low), y, _bar_x(figure.high), y)
    if figure.value is not None:
        yield _marker(index, _bar_x(figure.value), y)


def _bar_x(share: float) -> float:
    return _BARS_LEFT + min(max(share, 0), 1) * _BARS_WIDTH


def _curve(index: int, points: list[tuple[float, float]]) -> str:
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return _series(index, [f'<polyline points="{line}"/>', *(_marker(index, *p) for p in points)])


def _legend(names: Iterable[str], left: float) -> tuple[list[str], float]:
    """Name the series in as many lines as they need, and return the height taken."""
    parts, x, y = [], left, 10
    for index, name in enumerate(names):
        width = 44 + 7.5 * len(name)
        if x > left and x + width > WIDTH:
            x, y = left, y + LINE
        parts += [_series(index, [_marker(index, x + 6, y)]), _text(x + 18, y, name)]
        x += width
    return parts, y + LINE


def _series(index: int, parts: Iterable[str]) -> str:
    return f'<g class="series s{index % len(_SHAPES)}">{"".join(parts)}</g>'


def _marker(index: int, x: float, y: float) -> str:
    return f'<path d="M{x:.1f} {y:.1f}{_SHAPES[index % len(_SHAPES)]}"/>'


def _line(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"/>'


def _text(x: float, y: float, text: str, classes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" class="{classes}">{escape(printable(text))}</text>'


def _picture(title: str, height: float, parts: list[str]) -> str:
    name = escape(printable(title))
    opening = f'<svg viewBox="0 0 {WIDTH} {height:.0f}" role="img" aria-label="{name}">'
    return "\n".join([opening, *parts, "</svg>"])
