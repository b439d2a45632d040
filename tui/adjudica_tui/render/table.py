"""A table that wraps its cells, or splits by columns, where Rich's own would crop them."""

from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from adjudica.base.text import printable
from adjudica.reports.blocks import Table
from adjudica.reports.cells import Notation, numeric_columns
from adjudica_tui.render.columns import Column, side_by_side, span


class FittedTable:
    def __init__(self, table: Table, notation: Notation) -> None:
        self._rows = range(len(table.rows))
        self._columns = [
            Column(printable(name), [notation.cell(row[index]) for row in table.rows], numeric)
            for index, (name, numeric) in enumerate(
                zip(table.columns, numeric_columns(table), strict=True)
            )
        ]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = options.max_width
        parts = self._split(width)
        if not all(_fits(part, width) for part in parts):
            yield from self._as_records()
            return
        for index, part in enumerate(parts):
            if index:
                yield Text()
            yield from self._grid(console, part, _widths(part, width))

    def _split(self, width: int) -> list[list[Column]]:
        """Fill parts from the left, repeating in each the columns that name a row."""
        keys = self._keys()
        parts = [list(keys)]
        for column in self._columns[len(keys) :]:
            if len(parts[-1]) > len(keys) and not _fits([*parts[-1], column], width):
                parts.append(list(keys))
            parts[-1].append(column)
        return parts

    def _keys(self) -> list[Column]:
        keys = self._columns[:1]
        for column in self._columns[1:]:
            names = set(zip(*(key.cells for key in keys), strict=True))
            if column.numeric or len(names) == len(self._rows):
                break
            keys.append(column)
        return keys

    def _grid(self, console: Console, columns: list[Column], widths: list[int]) -> RenderResult:
        sized = list(zip(columns, widths, strict=True))
        yield from side_by_side(
            [column.heading(console, w) for column, w in sized], widths, console
        )
        yield Text("─" * span(widths), "dim")
        for row in self._rows:
            yield from side_by_side(
                [column.lines(console, row, w) for column, w in sized], widths, console
            )

    def _as_records(self) -> Iterator[Text]:
        """One cell to a line, for a window too narrow for any two columns."""
        for row in self._rows:
            yield Text()
            for column in self._columns:
                yield Text.assemble((f"{column.header}: ", "bold"), str(column.cells[row]))


def _fits(columns: list[Column], width: int) -> bool:
    return span([column.least for column in columns]) <= width


def _widths(columns: list[Column], width: int) -> list[int]:
    """Put figures on one line if all can be, then widen the narrowest columns that still wrap."""
    widths = [column.unstacked for column in columns]
    goals = [column.natural for column in columns]
    if span(widths) > width:
        widths = [column.least for column in columns]
        goals = [c.natural if c.least == c.unstacked else c.least for c in columns]
    for _ in range(width - span(widths)):
        if wrapping := [index for index, goal in enumerate(goals) if widths[index] < goal]:
            widths[min(wrapping, key=widths.__getitem__)] += 1
    return widths
