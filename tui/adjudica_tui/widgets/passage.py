"""The sentence under judgment, between its dimmed neighbours."""

from textual.content import Content

from adjudica_tui.widgets.excerpt import NEIGHBOUR_ROWS, MarkedContent, WrappedExcerpt
from adjudica_tui.widgets.window import Window, edge

_ROOMY_HEIGHT = 14
_BLANK = Content()


class PassagePanel(Window):
    """A sentence that fits starts on the same row for every item, so the eye need not search."""

    _shown = "", MarkedContent(_BLANK, ()), ""
    _jump_key = ""

    def open(
        self, before: str, sentence: MarkedContent, after: str, jump_key: str, *, keep_place: bool
    ) -> None:
        self._shown, self._jump_key = (before, sentence, after), jump_key
        if not keep_place:
            self.rewind()
        self._draw()

    def _draw(self) -> None:
        width, height = self.size
        self._excerpt = None
        if width > 10:
            excerpt = WrappedExcerpt(*self._shown, width)
            draw = self._whole if len(excerpt) <= height else self._part
            self.show(draw(excerpt, width, height))

    def _whole(self, excerpt: WrappedExcerpt, width: int, height: int) -> list[Content]:
        self._top = None
        self.frame(excerpt, height)
        spare = height - len(excerpt)
        padded = height >= _ROOMY_HEIGHT and spare >= NEIGHBOUR_ROWS + 2
        padding = [excerpt.barred(_BLANK)] * padded
        lead = min(NEIGHBOUR_ROWS, spare)
        own, after = excerpt.rows(0, len(excerpt)), excerpt.rows(len(excerpt), NEIGHBOUR_ROWS)
        return [*excerpt.rows(-lead, lead), *padding, *own, *padding, *after]

    def _part(self, excerpt: WrappedExcerpt, width: int, height: int) -> list[Content]:
        rows = height - (height > 1)
        top = self.frame(excerpt, rows)
        above, below = excerpt.hidden(top, rows)
        goes_on = top + rows < len(excerpt)
        arrow = "↓" if below or (goes_on and not above) else "↑"
        return [*excerpt.rows(top, rows), edge(arrow, below or above, True, self._jump_key, width)]
