"""Lines that are already wrapped, drawn at half the cost of a panel of the same text."""

from collections.abc import Sequence
from itertools import pairwise

from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style as RichStyle
from textual.content import Content
from textual.geometry import Region, Size
from textual.markup import parse_style
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget


class WrappedRows(Widget):
    """A widget of rows that are wrapped already, which repaints only those that change."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._rows: Sequence[Content] = ()
        self._style_cache: dict[tuple[str | Style, ...], RichStyle] = {}

    def show(self, rows: Sequence[Content]) -> None:
        old, self._rows = self._rows, rows
        if len(old) != len(rows):
            self.refresh()
        elif changed := [y for y, row in enumerate(rows) if not row.is_same(old[y])]:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._style_cache.clear()

    def render_line(self, y: int) -> Strip:
        row = self._rows[y] if y < len(self._rows) else Content()
        text, spans = row.plain, row.spans
        cuts = sorted({0, len(text), *(offset for span in spans for offset in span[:2])})
        segments = [
            Segment(
                text[start:end],
                self._resolve_style(*(s.style for s in spans if s.start <= start < s.end)),
            )
            for start, end in pairwise(cuts)
        ]
        return Strip(segments, row.cell_length).adjust_cell_length(
            self.size.width, self._resolve_style()
        )

    def _resolve_style(self, *styles: str | Style) -> RichStyle:
        if styles not in self._style_cache:
            parsed = (parse_style(style) if isinstance(style, str) else style for style in styles)
            self._style_cache[styles] = sum(parsed, self.visual_style).rich_style
        return self._style_cache[styles]


class ScrollingRows(WrappedRows):
    """Rows of which a subclass draws the part that is in sight."""

    def scroll_rows(self, rows: int) -> None:
        """Scroll down by some rows, or up if they are negative."""
        raise NotImplementedError

    def _draw(self) -> None:
        raise NotImplementedError

    def on_resize(self) -> None:
        self._draw()

    def on_mouse_scroll_down(self) -> None:
        self.scroll_rows(1)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_rows(-1)


def render_strips(renderable: RenderableType, width: int) -> list[Strip]:
    """Render a Rich renderable to lines. This touches no widget, so it can run in a thread."""
    console = Console(width=max(width, 20), markup=False, emoji=False, highlight=False)
    return Strip.from_lines(console.render_lines(renderable))


class RenderedScroll(ScrollView, can_focus=True):
    """A scrolling view of lines that are rendered already."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[Strip] = []

    @property
    def room(self) -> int:
        return self.scrollable_content_region.width

    def show(self, lines: list[Strip]) -> None:
        self._lines = lines
        self.virtual_size = Size(self.room, len(lines))
        self.refresh()

    def render_line(self, y: int) -> Strip:
        row = y + self.scroll_offset.y
        line = self._lines[row] if row < len(self._lines) else Strip.blank(0)
        return line.adjust_cell_length(self.size.width).apply_style(self.rich_style)
