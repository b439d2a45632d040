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
from adjudica.reports.cells import LEGEND, Notation, has_estimates
from adjudica_tui.render.charts import CurveGrid, IntervalBars
from adjudica_tui.render.table import FittedTable


def draw(part: Report | Section | Block) -> RenderableType:
    """Return a report, a section or a block as a Rich renderable."""
    match part:
        case Report(title, _, sections):
            legend = [LEGEND] if has_estimates(part) else []
            return Group(
                _with_title(title, Group(), legend), *_with_blank_lines(map(draw, sections))
            )
        case Section(title, blocks):
            heading = Rule(Text(printable(title), "bold cyan"), style="cyan", align="left")
            return Group(heading, *_with_blank_lines(map(draw, blocks)))
        case Paragraph(text, warning):
            return Text.assemble(("Warning: " * warning, "bold yellow"), printable_lines(text))
        case Table():
            notation = Notation(part)
            return _with_title(part.title, FittedTable(part, notation), notation.notes)
        case IntervalPlot():
            notation = Notation(part)
            return _with_title(part.title, IntervalBars(part, notation), notation.notes)
        case CurvePlot():
            return _with_title(part.title, CurveGrid(part), [])


def draw_body(section: Section) -> RenderableType:
    """Return a section without its heading, for a screen whose tab names it."""
    return Group(*list(_with_blank_lines(map(draw, section.blocks)))[1:])


def _with_title(title: str, body: RenderableType, notes: list[str]) -> Group:
    heading = [Text(printable(title), "bold")] if title else []
    return Group(*heading, body, *(Text(note, "dim") for note in notes))


def _with_blank_lines(parts: Iterator[RenderableType]) -> Iterator[RenderableType]:
    for part in parts:
        yield Text()
        yield part
