"""A table that wraps its cells, or splits by columns, where Rich's own would crop them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, JustifyMethod, RenderResult
from rich.segment import Segment
from rich.text import Text

from adjudica.base.text import printable
from adjudica.reports.blocks import Table
from adjudica.reports.cells import FormattedEstimate, Notation, numeric_columns

GAP = 2
_LONGEST_WORD = 24
"""Anything longer is a hash or a path, which may fold."""
_READABLE = 14


@dataclass
class Column:
    """A column's cells, and the widths that they need.

    `least` is the narrowest that reads, `unstacked` keeps each estimate on one line, and `natural`
    wraps nothing.
    """

    header: str
    cells: Sequence[str | FormattedEstimate]
    numeric: bool = False

    def __post_init__(self) -> None:
        texts = [cell for cell in self.cells if isinstance(cell, str)]
        estimates = [cell for cell in self.cells if isinstance(cell, FormattedEstimate)]
        self._parts = [max((len(cell[part]) for cell in estimates), default=0) for part in range(3)]
        value, interval, count = self._parts
        words = [word for text in (self.header, *texts) for word in text.split()]
        word = min(max(map(cell_len, words), default=1), _LONGEST_WORD)
        text = max(map(cell_len, texts), default=0)
        self.least = max(
            word, min(text, _READABLE), value + 1 + count if estimates else 0, interval
        )
        self.unstacked = max(self.least, value + interval + count + 2 if estimates else 0)
        self.natural = max(self.unstacked, text, cell_len(self.header))

    def heading(self, console: Console, width: int) -> list[Text]:
        return self._wrap(console, Text(self.header, "bold"), width)

    def lines(self, console: Console, row: int, width: int) -> list[Text]:
        cell = self.cells[row]
        if isinstance(cell, str):
            return self._wrap(console, Text(cell), width)
        value, interval, count = self._parts
        if width >= self.unstacked:
            details = f" {cell.interval:<{interval}} {cell.sample_size:<{count}}"
            lines = [Text.assemble(cell.value.rjust(value), (details, "dim"))]
        else:
            lines = [
                Text.assemble(cell.value.rjust(value), (f" {cell.sample_size:<{count}}", "dim"))
            ]
            lines += [Text(cell.interval, "dim")] if cell.interval else []
        return [Text(" " * (width - line.cell_len)) + line for line in lines]

    def _wrap(self, console: Console, text: Text, width: int) -> list[Text]:
        if (room := width - text.cell_len) >= 0 and text.plain == text.plain.strip():
            (text.pad_left if self.numeric else text.pad_right)(room)
            return [text]
        justify: JustifyMethod = "right" if self.numeric else "left"
        return list(text.wrap(console, width, justify=justify, overflow="fold"))


def _total_width(widths: Sequence[int]) -> int:
    return sum(widths) + GAP * (len(widths) - 1)


def side_by_side(
    cells: Sequence[list[Text]], widths: Sequence[int], console: Console
) -> Iterator[Segment]:
    """Join cells, each already cut into lines of its width, so that none needs wrapping again."""
    for parts in zip_longest(*cells):
        padded = (part or Text(" " * width) for part, width in zip(parts, widths, strict=True))
        line = Text(" " * GAP).join(padded)
        line.rstrip()
        yield from line.render(console, end="\n")


class FittedTable:
    """A table as a Rich renderable that loses no character at any width."""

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
        yield Text("─" * _total_width(widths), "dim")
        for row in self._rows:
            yield from side_by_side(
                [column.lines(console, row, w) for column, w in sized], widths, console
            )

    def _as_records(self) -> Iterator[Text]:
        """Yield one cell to a line, for a window too narrow for any two columns."""
        for row in self._rows:
            yield Text()
            for column in self._columns:
                yield Text.assemble((f"{column.header}: ", "bold"), str(column.cells[row]))


def _fits(columns: list[Column], width: int) -> bool:
    return _total_width([column.least for column in columns]) <= width


def _widths(columns: list[Column], width: int) -> list[int]:
    """Put estimates on one line if all can be, then widen the narrowest columns that still wrap."""
    widths = [column.unstacked for column in columns]
    goals = [column.natural for column in columns]
    if _total_width(widths) > width:
        widths = [column.least for column in columns]
        goals = [c.natural if c.least == c.unstacked else c.least for c in columns]
    for _ in range(width - _total_width(widths)):
        if wrapping := [index for index, goal in enumerate(goals) if widths[index] < goal]:
            widths[min(wrapping, key=widths.__getitem__)] += 1
    return widths
