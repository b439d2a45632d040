"""Wrapped text with a rule under each span, so that no edit moves a word."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content
from textual.content import Span as Styled

from adjudica.base.text import printable, printable_lines
from adjudica.model.span import Range, Span
from adjudica_tui.widgets.lines import line_starts


class RuleStyle(NamedTuple):
    """Each has its own characters, for those who see no colour."""

    rule: str
    """Its start, middle and end."""
    ink: str
    words: str


SETTLED = RuleStyle("└─┘", "$text-success", "underline")
SELECTED = RuleStyle("╚═╝", "bold $text-warning", "bold reverse $text-warning")
ASKED = RuleStyle("^^^", "bold $text-warning", "bold reverse $text-warning")
OPEN = RuleStyle("???", "$text-primary", "italic $text-primary")
FILLED = RuleStyle("└─┘", "$text-success", "bold reverse $text-success")
MARKED = RuleStyle("", "", "underline $text-success")
"""With no rule, for where there are too many to rule them all."""
_GAP = "~"
_TAG, _TOUCHING_TAG = "bold reverse $text-accent", "bold underline $text-accent"


class RuledSpan(NamedTuple):
    span: Span
    look: RuleStyle


class Ruled:
    """Offsets count in the document, in which the text starts at `offset`."""

    def __init__(self, text: str, width: int, offset: int = 0) -> None:
        self.width, self._offset = width, offset
        self._text = printable_lines(text)
        # The space at which a line breaks keeps a column, as a span may end on it.
        self._starts = [*line_starts(self._text, max(width - 1, 1)), len(text)]

    def __len__(self) -> int:
        return len(self._starts) - 1

    def row_of(self, offset: int) -> int:
        return max(0, min(bisect_right(self._starts, offset - self._offset), len(self)) - 1)

    def extent(self, row: int) -> Range:
        return self._starts[row] + self._offset, self._starts[row + 1] + self._offset

    def offset_at(self, row: int, column: int) -> int | None:
        line = self._line(row)
        found = (n for n in range(len(line)) if cell_len(line[: n + 1]) > column)
        return next((self.extent(row)[0] + n for n in found), None)

    def lines(self, row: int, marks: Iterable[RuledSpan]) -> list[Content]:
        """A row of the text, and under it the rules of the spans that have an edge in it."""
        line, (start, end) = self._line(row), self.extent(row)
        styles, rules = [], []
        for span, look in marks:
            for a, b in span.ranges:
                if a < end and b > start:
                    left, right = max(a, start) - start, min(b, end) - start
                    styles.append(Styled(left, right, look.words))
                    if look.rule and (a >= start or b <= end):
                        ends = _ends(span, look, (a, b), (start, end))
                        rules.append((*self._rule(line, (left, right), ends, span.label), look.ink))
        return [Content(line, styles), *_lanes(rules)]

    def tags(self, row: int, tags: Mapping[int, str]) -> Content:
        """A line with a few letters under some offsets of a row."""
        line, (start, end) = self._line(row), self.extent(row)
        placed: list[tuple[int, str, str]] = []
        for at in (at for at in tags if start <= at < end):
            column = cell_len(line[: at - start])
            touches = placed and placed[-1][2] == _TAG and placed[-1][0] + len(tags[at]) == column
            placed.append((column, tags[at], _TOUCHING_TAG if touches else _TAG))
        return next(_lanes(placed), Content())

    def _line(self, row: int) -> str:
        return self._text[self._starts[row] : self._starts[row + 1]].replace("\n", " ")

    def _rule(self, line: str, part: Range, signs: str, label: str) -> tuple[int, str]:
        column, size = cell_len(line[: part[0]]), cell_len(line[part[0] : part[1]])
        (first, middle, last), label = tuple(signs), printable(label)
        if (spare := size - 2 - cell_len(label)) >= 0:
            return column, first + label + middle * spare + last
        rule = first + middle * (size - 2) + last if size > 1 else first
        if column + size + cell_len(label) <= self.width or column < cell_len(label):
            return column, rule + label
        return column - cell_len(label), label + rule


def _ends(span: Span, look: RuleStyle, part: Range, row: Range) -> str:
    first, middle, last = tuple(look.rule)
    first = middle if part[0] < row[0] else first if part[0] == span.extent[0] else _GAP
    last = middle if part[1] > row[1] else last if part[1] == span.extent[1] else _GAP
    return first + middle + last


def _lanes(rules: Sequence[tuple[int, str, str]]) -> Iterator[Content]:
    """As few lines as keep the rules apart."""
    lanes: list[str] = []
    inks: list[list[Styled]] = []
    reach: list[int] = []
    for column, text, ink in sorted(rules):
        lane = next((n for n, end in enumerate(reach) if end <= column), len(lanes))
        if lane == len(lanes):
            lanes.append("")
            inks.append([])
            reach.append(0)
        lanes[lane] += " " * (column - reach[lane]) + text
        inks[lane].append(Styled(len(lanes[lane]) - len(text), len(lanes[lane]), ink))
        reach[lane] = column + cell_len(text)
    return map(Content, lanes, inks)
