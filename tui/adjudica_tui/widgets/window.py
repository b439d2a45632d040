"""A scrolling window on an excerpt, which knows what marked words have been in sight."""

from collections.abc import Sequence

from textual.content import Content

from adjudica_tui.widgets.excerpt import WrappedExcerpt
from adjudica_tui.widgets.rows import ScrollingRows


class Window(ScrollingRows):
    """A subclass calls `frame` as it draws. The height is fixed, which spares each key a layout."""

    _excerpt: WrappedExcerpt | None = None
    _height = 0
    _top: int | None = None
    """Where the judge has scrolled to, if anywhere."""
    _seen: frozenset[int] = frozenset()
    """The rows that were in sight before a scroll."""
    _width = 0

    def rewind(self) -> None:
        self._top, self._seen = None, frozenset()

    def frame(self, excerpt: WrappedExcerpt, height: int) -> int:
        """Show an excerpt in so many rows, and return the top one."""
        if self.size.width != self._width:
            self._width = self.size.width
            self.rewind()
        self._excerpt, self._height = excerpt, height
        return self._rows_in_sight(excerpt).start

    def read_on(self, rows: int) -> None:
        if excerpt := self._excerpt:
            step = max(-self._height, min(rows, self._height))
            self._scroll(excerpt, self._rows_in_sight(excerpt).start + step)

    def jump(self) -> bool:
        """Bring the next marked words into sight, and say whether any were out of it."""
        if not (excerpt := self._excerpt):
            return False
        top = self._rows_in_sight(excerpt).start
        self._scroll(excerpt, excerpt.next_mark(top, self._height))
        return any(excerpt.hidden(top, self._height))

    def demand_reading(self) -> str | None:
        """Why no verdict can be given yet, if so. It scrolls to what is still to be read.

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
        self._scroll(excerpt, excerpt.leading_to(min(unseen or wanted), self._height))
        return "Not yet: read this part too, then press again."

    def _rows_in_sight(self, excerpt: WrappedExcerpt) -> range:
        height = max(self._height, 1)
        top = excerpt.opening(height) if self._top is None else excerpt.within(self._top, height)
        return range(top, top + self._height)

    def _scroll(self, excerpt: WrappedExcerpt, top: int) -> None:
        self._seen |= {*self._rows_in_sight(excerpt)}
        self._top = top
        self._draw()


def edge(arrow: str, marks: Sequence[str], more: bool, key: str, width: int) -> Content:
    """The row that says what is out of sight."""
    if not marks:
        return Content.styled(f"{arrow} more text" * more, "dim")
    jump = Content.assemble(" · ", (key, "bold $text-accent"), " jumps")
    names = Content.styled(f"{arrow} off the screen: {', '.join(marks)}", "bold $text-warning")
    return names.truncate(width - jump.cell_length, ellipsis=True) + jump
