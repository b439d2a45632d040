"""Any part of a report as a Rich renderable that fits the width it is given."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.text import Text

from adjudica.base.text import printable, printable_lines
from adjudica.reports.blocks import (
    Block,
    CurvePlot,
    IntervalPlot,
    Paragraph,
    Report,
    Section,
    Table,
)
from adjudica.reports.cells import LEGEND, Notation, has_figures
from adjudica_tui.render.charts import Bars, Curves
from adjudica_tui.render.table import FittedTable


def draw(part: Report | Section | Block) -> RenderableType:
    match part:
        case Report(title, _, sections):
            legend = [LEGEND] if has_figures(part) else []
            return Group(_titled(title, Group(), legend), *_spaced(map(draw, sections)))
        case Section(title, blocks):
            heading = Rule(Text(printable(title), "bold cyan"), style="cyan", align="left")
            return Group(heading, *_spaced(map(draw, blocks)))
        case Paragraph(text, warning):
            return Text.assemble(("Warning: " * warning, "bold yellow"), printable_lines(text))
        case Table():
            notation = Notation(part)
            return _titled(part.title, FittedTable(part, notation), notation.notes)
        case IntervalPlot():
            notation = Notation(part)
            return _titled(part.title, Bars(part, notation), notation.notes)
        case CurvePlot():
            return _titled(part.title, Curves(part), [])


def draw_body(section: Section) -> RenderableType:
    """A section without its heading, for a screen whose tab names it."""
    return Group(*list(_spaced(map(draw, section.blocks)))[1:])


def _titled(title: str, body: RenderableType, notes: list[str]) -> Group:
    heading = [Text(printable(title), "bold")] if title else []
    return Group(*heading, body, *(Text(note, "dim") for note in notes))


def _spaced(parts: Iterator[RenderableType]) -> Iterator[RenderableType]:
    for part in parts:
        yield Text()
        yield part
