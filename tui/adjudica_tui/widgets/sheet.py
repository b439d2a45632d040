"""A long Rich renderable, drawn once and then scrolled by the line."""

from rich.console import Console, RenderableType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip


def drawn(renderable: RenderableType, width: int) -> list[Strip]:
    """Touches no widget, so it can run beside the interface."""
    console = Console(width=max(width, 20), markup=False, emoji=False, highlight=False)
    return Strip.from_lines(console.render_lines(renderable))


class RenderedScroll(ScrollView, can_focus=True):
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
