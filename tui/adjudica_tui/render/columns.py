"""Columns of text and figures that know how narrow they can get without breaking a number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.segment import Segment
from rich.text import Text

from adjudica.reports.cells import FormattedEstimate

GAP = 2
_LONGEST_WORD = 24
"""Anything longer is a hash or a path, which may fold."""
_READABLE = 14


@dataclass
class Column:
    header: str
    cells: Sequence[str | FormattedEstimate]
    numeric: bool = False

    def __post_init__(self) -> None:
        texts = [cell for cell in self.cells if isinstance(cell, str)]
        figures = [cell for cell in self.cells if isinstance(cell, FormattedEstimate)]
        self._parts = [max((len(f[part]) for f in figures), default=0) for part in range(3)]
        value, interval, count = self._parts
        words = [word for text in (self.header, *texts) for word in text.split()]
        word = min(max(map(cell_len, words), default=1), _LONGEST_WORD)
        text = max(map(cell_len, texts), default=0)
        self.least = max(word, min(text, _READABLE), value + 1 + count if figures else 0, interval)
        self.unstacked = max(self.least, value + interval + count + 2 if figures else 0)
        self.natural = max(self.unstacked, text, cell_len(self.header))

    def heading(self, console: Console, width: int) -> list[Text]:
        return self._wrap(console, Text(self.header, "bold"), width)

    def lines(self, console: Console, row: int, width: int) -> list[Text]:
        cell = self.cells[row]
        if isinstance(cell, str):
            return self._wrap(console, Text(cell), width)
        value, interval, count = self._parts
        if width >= self.unstacked:
            rest = f" {cell.interval:<{interval}} {cell.basis:<{count}}"
            lines = [Text.assemble(cell.value.rjust(value), (rest, "dim"))]
        else:
            lines = [Text.assemble(cell.value.rjust(value), (f" {cell.basis:<{count}}", "dim"))]
            lines += [Text(cell.interval, "dim")] if cell.interval else []
        return [Text(" " * (width - line.cell_len)) + line for line in lines]

    def _wrap(self, console: Console, text: Text, width: int) -> list[Text]:
        if (room := width - text.cell_len) >= 0 and text.plain == text.plain.strip():
            (text.pad_left if self.numeric else text.pad_right)(room)
            return [text]
        justify: JustifyMethod = "right" if self.numeric else "left"
        return list(text.wrap(console, width, justify=justify, overflow="fold"))


def span(widths: Sequence[int]) -> int:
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
