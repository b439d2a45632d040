"""A section for a format that draws no plots."""

from collections.abc import Iterator

from adjudica.reports.blocks import (
    Cell,
    CurvePlot,
    EstimateCell,
    IntervalPlot,
    Paragraph,
    Section,
    Table,
)
from adjudica.reports.cells import figures, number, row_labels


def undrawn(section: Section) -> Iterator[Paragraph | Table]:
    """Each plot becomes a table, unless the section's tables have its figures already."""
    tabled = {f for block in section.blocks if isinstance(block, Table) for f in figures(block)}
    for block in section.blocks:
        match block:
            case Paragraph() | Table():
                yield block
            case IntervalPlot() if not tabled.issuperset(figures(block)):
                yield _intervals_as_table(block)
            case CurvePlot():
                yield _curves_as_table(block)


def _intervals_as_table(plot: IntervalPlot) -> Table:
    rows: list[list[Cell]] = [
        [
            label,
            *(EstimateCell(each[label]) if label in each else "" for each in plot.series.values()),
        ]
        for label in row_labels(plot)
    ]
    return Table(plot.title, ["", *plot.series], rows)


def _curves_as_table(plot: CurvePlot) -> Table:
    curves = [dict(points) for points in plot.curves.values()]
    rows = [
        [f"{x:.2f}", *(number(curve[x], "decimal") if x in curve else "" for curve in curves)]
        for x in sorted({x for curve in curves for x in curve})
    ]
    return Table(plot.title, [plot.x_label, *plot.curves], rows, f"Values: {plot.y_label}.")
