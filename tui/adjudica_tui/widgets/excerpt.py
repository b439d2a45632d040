"""Wrapping text, and a window on a marked passage of any length between its dimmed neighbours."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from textual.content import Content, Span

from adjudica_tui.widgets.bars import button, plain
from adjudica_tui.widgets.rows import ScrollingRows

NEIGHBOUR_ROWS, _LEAD = 2, 2
_MARGIN = 2
_BAR = Content.styled("▌ ", "$accent")


def line_starts(text: str, width: int) -> list[int]:
    """Return the offset at which each line begins. Only a word that no line can hold is broken."""
    starts = [start := 0]
    while True:
        end = start + _characters_that_fit(text[start : start + width], width)
        if (line_break := text.find("\n", start, end + 1)) < 0:
            if end >= len(text):
                return starts
            line_break = text.rfind(" ", start + 1, end + 1)
        starts.append(start := line_break + 1 if line_break >= 0 else end)


def _characters_that_fit(line: str, width: int) -> int:
    """Return how many of a line's characters a width holds."""
    return (
        len(line)
        if line.isascii() or cell_len(line) <= width
        else len(chop_cells(line, max(width, 2))[0])
    )


class WrappedText:
    """A wrapped text, whose lines are cut out only when they are shown."""

    def __init__(self, text: Content, width: int) -> None:
        self._text, self._starts = text, line_starts(text.plain, max(width, 1))

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, row: int) -> Content:
        start, plain = self._starts[row], self._text.plain
        following = self._starts[row + 1] if row + 1 < len(self) else len(plain)
        line = plain[start:following].rstrip(" \n")
        end = start + len(line)
        spans = [
            Span(max(span.start, start) - start, min(span.end, end) - start, span.style)
            for span in self._text.spans
            if span.start < end and span.end > start
        ]
        return Content(line, spans)

    def row_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def first(self, count: int | None = None) -> list[Content]:
        """Return the first lines, or all of them."""
        return [self[row] for row in range(len(self))[:count]]


def wrap_truncated(text: Content, width: int, max_lines: int) -> list[Content]:
    """Wrap into no more than so many lines, with an ellipsis for the rest."""
    if text.cell_length <= width and "\n" not in text.plain:
        return [text]
    lines = WrappedText(text, width)
    if len(lines) <= max_lines:
        return lines.first()
    whole_lines = lines.first(max_lines - 1)
    overflow = lines[max_lines - 1] + " " + lines[max_lines]
    return [*whole_lines, overflow.truncate(width - 1) + "…"]


class MarkPosition(NamedTuple):
    """Where a named mark stands in a text."""

    name: str
    start: int
    end: int


class MarkedContent(NamedTuple):
    """A text with the marks that a judge must see."""

    text: Content
    positions: Sequence[MarkPosition]
    """The marks, of which the one to open at comes first."""


class WrappedExcerpt:
    """A passage and its context, wrapped to a width.

    Rows count from the passage's first. Those of the text before it are negative.
    """

    def __init__(self, before: str, passage: MarkedContent, after: str, width: int) -> None:
        self._width, room = width, width - _MARGIN
        self._passage = WrappedText(passage.text, room)
        self._before, self._after = _context_before(before, room), _context_after(after, room)
        row_of = self._passage.row_of
        self._marks = [
            (name, row_of(start), row_of(end - 1)) for name, start, end in passage.positions
        ]

    def __len__(self) -> int:
        return len(self._passage)

    @property
    def marked_rows(self) -> set[int]:
        return {row for _, first, last in self._marks for row in range(first, last + 1)}

    def initial_top(self, height: int) -> int:
        """Return the top row that shows the first mark, and with it as many others as can be."""
        if len(self) <= height:
            return -min(len(self._before), height - len(self))
        if not self._marks:
            return 0
        _, first, last = self._marks[0]

        def score(top: int) -> tuple[int, int]:
            seen = [(a, b) for _, a, b in self._marks if top <= a and b < top + height]
            if not seen:
                return 0, 0
            above, below = min(a for a, _ in seen) - top, top + height - max(b for _, b in seen) - 1
            return len(seen), -abs(above - below)

        return self.clamp_top(
            max(range(max(min(last - height + 1, first), 0), first + 1), key=score), height
        )

    def clamp_top(self, top: int, height: int) -> int:
        """Return the nearest top row that scrolls past neither end."""
        return max(-len(self._before), min(top, max(len(self) + len(self._after) - height, 0)))

    def next_mark(self, top: int, height: int) -> int:
        """Return the top row for the next mark below, or after the last of them for the first."""
        bottom = top + height
        below = [
            max(first, bottom * (first <= top + _LEAD))
            for _, first, last in self._marks
            if last >= bottom
        ]
        above = [first for _, first, _ in self._marks if first < top]
        if not (rows := below or above):
            return top
        return self.top_for_row(min(rows), height)

    def top_for_row(self, row: int, height: int) -> int:
        """Return the top row that shows a row with a little of what comes before it."""
        return self.clamp_top(row - min(_LEAD, height // 3), height)

    def hidden(self, top: int, height: int) -> tuple[list[str], list[str]]:
        """Return the names of the marks that are not wholly shown: those above, and those below."""
        above = (name for name, first, _ in self._marks if first < top)
        below = (name for name, _, last in self._marks if last >= top + height)
        return list(dict.fromkeys(above)), list(dict.fromkeys(below))

    def rows(self, top: int, height: int) -> list[Content]:
        return [self._row(row) for row in range(top, top + height)]

    def with_bar(self, line: Content) -> Content:
        """Return a line behind the bar that sets the passage off from its context."""
        return (_BAR + line).truncate(self._width, pad=True).stylize_before("on $surface")

    def _row(self, row: int) -> Content:
        if row < 0:
            return self._before[row] if -row <= len(self._before) else Content()
        if row < len(self):
            return self.with_bar(self._passage[row])
        return self._after[row - len(self)] if row - len(self) < len(self._after) else Content()


def _context_before(text: str, width: int) -> list[Content]:
    lines = WrappedText(plain(text), width)
    rows = range(len(lines) if text else 0)[-NEIGHBOUR_ROWS:]
    return [_dim("… " if row == rows[0] > 0 else "  ", lines[row]) for row in rows]


def _context_after(text: str, width: int) -> list[Content]:
    lines = wrap_truncated(plain(text), width, NEIGHBOUR_ROWS) if text else []
    return [_dim("  ", line) for line in lines]


def _dim(margin: str, line: Content) -> Content:
    return Content.styled(margin + line.plain, "$foreground 45%")


class ExcerptWindow(ScrollingRows):
    """A scrolling excerpt that tracks which marks have been seen.

    A subclass calls `frame` as it draws. The height is fixed, which spares each key a layout.
    """

    _excerpt: WrappedExcerpt | None = None
    _height = 0
    _top: int | None = None
    """Where the judge has scrolled to, if anywhere."""
    _seen: frozenset[int] = frozenset()
    """The rows that were in sight before a scroll."""
    _width = 0

    def rewind(self) -> None:
        """Forget the scroll position and what has been seen."""
        self._top, self._seen = None, frozenset()

    def frame(self, excerpt: WrappedExcerpt, height: int) -> int:
        """Show an excerpt in so many rows, and return the top one."""
        if self.size.width != self._width:
            self._width = self.size.width
            self.rewind()
        self._excerpt, self._height = excerpt, height
        return self._rows_in_sight(excerpt).start

    def scroll_rows(self, rows: int) -> None:
        if excerpt := self._excerpt:
            step = max(-self._height, min(rows, self._height))
            self._scroll(excerpt, self._rows_in_sight(excerpt).start + step)

    def jump(self) -> bool:
        """Bring the next marked words into sight, and return whether any were out of it."""
        if not (excerpt := self._excerpt):
            return False
        top = self._rows_in_sight(excerpt).start
        self._scroll(excerpt, excerpt.next_mark(top, self._height))
        return any(excerpt.hidden(top, self._height))

    def reveal_unread(self) -> str | None:
        """Return why no verdict can be given yet, if so, and scroll to what is still unread.

        Marks may lie further apart than any screen is high. So each must have been in sight, and
        one must be now.
        """
        if not self._excerpt or self._width != self.size.width:
            self._draw()
        if not (excerpt := self._excerpt) or self._height < 1:
            return "Not yet: enlarge the window to see the text."
        in_sight, marked = {*self._rows_in_sight(excerpt)}, excerpt.marked_rows
        unseen = marked - self._seen - in_sight
        wanted = marked or {*range(len(excerpt))}
        if not unseen and wanted & in_sight:
            return None
        self._scroll(excerpt, excerpt.top_for_row(min(unseen or wanted), self._height))
        return "Not yet: read this part too, then press again."

    def _rows_in_sight(self, excerpt: WrappedExcerpt) -> range:
        height = max(self._height, 1)
        top = (
            excerpt.initial_top(height)
            if self._top is None
            else excerpt.clamp_top(self._top, height)
        )
        return range(top, top + self._height)

    def _scroll(self, excerpt: WrappedExcerpt, top: int) -> None:
        self._seen |= {*self._rows_in_sight(excerpt)}
        self._top = top
        self._draw()


def overflow_row(arrow: str, marks: Sequence[str], has_more: bool, key: str, width: int) -> Content:
    """Return the row that says what is out of sight."""
    if not marks:
        return Content.styled(f"{arrow} more text" * has_more, "dim")
    jump = button(Content.assemble(" · ", (key, "bold $text-accent"), " jumps"), "next_mark")
    names = Content.styled(f"{arrow} off the screen: {', '.join(marks)}", "bold $text-warning")
    return names.truncate(width - jump.cell_length, ellipsis=True) + jump
