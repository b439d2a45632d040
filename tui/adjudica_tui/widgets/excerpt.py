"""A window on a marked passage of any length, between its dimmed neighbours."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.content import Content

from adjudica_tui.widgets.bars import plain
from adjudica_tui.widgets.lines import Lines, shortened

NEIGHBOUR_ROWS, _LEAD = 2, 2
_MARGIN = 2
_BAR = Content.styled("▌ ", "$accent")


class MarkPosition(NamedTuple):
    """Where a named mark stands in a text."""

    name: str
    start: int
    end: int


class MarkedContent(NamedTuple):
    text: Content
    places: Sequence[MarkPosition]
    """The one to open at comes first."""


class WrappedExcerpt:
    """Rows count from the passage's first. Those of the text before it are negative."""

    def __init__(self, before: str, passage: MarkedContent, after: str, width: int) -> None:
        self._width, room = width, width - _MARGIN
        self._own = Lines(passage.text, room)
        self._before, self._after = _ending(before, room), _beginning(after, room)
        row_of = self._own.row_of
        self._marks = [
            (name, row_of(start), row_of(end - 1)) for name, start, end in passage.places
        ]

    def __len__(self) -> int:
        return len(self._own)

    @property
    def marked_rows(self) -> set[int]:
        return {row for _, first, last in self._marks for row in range(first, last + 1)}

    def opening(self, height: int) -> int:
        """The top row that shows the first mark, and with it as many others as can be."""
        if len(self) <= height:
            return -min(len(self._before), height - len(self))
        if not self._marks:
            return 0
        _, first, last = self._marks[0]

        def merit(top: int) -> tuple[int, int]:
            seen = [(a, b) for _, a, b in self._marks if top <= a and b < top + height]
            if not seen:
                return 0, 0
            above, below = min(a for a, _ in seen) - top, top + height - max(b for _, b in seen) - 1
            return len(seen), -abs(above - below)

        return self.within(
            max(range(max(min(last - height + 1, first), 0), first + 1), key=merit), height
        )

    def within(self, top: int, height: int) -> int:
        return max(-len(self._before), min(top, max(len(self) + len(self._after) - height, 0)))

    def next_mark(self, top: int, height: int) -> int:
        """The top row for the next marked words below, or after the last of them for the first."""
        bottom = top + height
        below = [
            max(first, bottom * (first <= top + _LEAD))
            for _, first, last in self._marks
            if last >= bottom
        ]
        above = [first for _, first, _ in self._marks if first < top]
        if not (rows := below or above):
            return top
        return self.leading_to(min(rows), height)

    def leading_to(self, row: int, height: int) -> int:
        """The top row that shows a row with a little of what comes before it."""
        return self.within(row - min(_LEAD, height // 3), height)

    def hidden(self, top: int, height: int) -> tuple[list[str], list[str]]:
        """The marks that are not wholly shown: those above, and those below."""
        above = (name for name, first, _ in self._marks if first < top)
        below = (name for name, _, last in self._marks if last >= top + height)
        return list(dict.fromkeys(above)), list(dict.fromkeys(below))

    def rows(self, top: int, height: int) -> list[Content]:
        return [self._row(row) for row in range(top, top + height)]

    def barred(self, line: Content) -> Content:
        return (_BAR + line).truncate(self._width, pad=True).stylize_before("on $surface")

    def _row(self, row: int) -> Content:
        if row < 0:
            return self._before[row] if -row <= len(self._before) else Content()
        if row < len(self):
            return self.barred(self._own[row])
        return self._after[row - len(self)] if row - len(self) < len(self._after) else Content()


def _ending(text: str, width: int) -> list[Content]:
    lines = Lines(plain(text), width)
    rows = range(len(lines) if text else 0)[-NEIGHBOUR_ROWS:]
    return [_dimmed("… " if row == rows[0] > 0 else "  ", lines[row]) for row in rows]


def _beginning(text: str, width: int) -> list[Content]:
    lines = shortened(plain(text), width, NEIGHBOUR_ROWS) if text else []
    return [_dimmed("  ", line) for line in lines]


def _dimmed(margin: str, line: Content) -> Content:
    return Content.styled(margin + line.plain, "$foreground 45%")
