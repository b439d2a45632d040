"""Lines that are already wrapped, drawn at half the cost of a panel of the same text."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style as RichStyle
from textual.content import Content, Span
from textual.geometry import Region, Size
from textual.markup import parse_style
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

_BLANK, _ROWS_KEPT = Content(), 256


class WrappedRows(Widget):
    """A widget of rows that are wrapped already, which repaints only those that change.

    Of Textual's box it draws only the padding at the sides, which saves a third of a key's time.
    """

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._rows: Sequence[Content] = ()
        self._style_cache: dict[tuple[str | Style, ...], RichStyle] = {}
        self._strip = lru_cache(_ROWS_KEPT)(self._draw_row)

    def show(self, rows: Sequence[Content]) -> None:
        old, self._rows = self._rows, rows
        if len(old) != len(rows):
            self.refresh()
        elif changed := [y for y, row in enumerate(rows) if not row.is_same(old[y])]:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._style_cache.clear()
        self._strip.cache_clear()

    def render_lines(self, crop: Region) -> list[Strip]:
        rows = (self._rows[y] if y < len(self._rows) else _BLANK for y in crop.line_range)
        width = self.size.width
        strips = (self._strip(row.plain, tuple(row.spans), width) for row in rows)
        return [strip.crop(*crop.column_span) for strip in strips]

    def _draw_row(self, text: str, spans: Sequence[Span], width: int) -> Strip:
        cuts = sorted({0, len(text), *(offset for span in spans for offset in span[:2])})
        styles: list[list[str | Style]] = [[] for _ in cuts]
        for start, end, style in spans:
            for piece in styles[bisect_left(cuts, start) : bisect_left(cuts, end)]:
                piece.append(style)
        segments = [
            Segment(text[start:end], self._resolve_style(*piece))
            for (start, end), piece in zip(pairwise(cuts), styles, strict=False)
        ]
        _, right, _, left = self.styles.padding
        strip = Strip(segments, cell_len(text)).crop_pad(width, left, right, self._resolve_style())
        for line_filter in self.get_line_filters():
            strip = strip.apply_filter(line_filter, self.background_colors[1])
        return strip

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
