"""The sentence under judgment, between its dimmed neighbours."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content

from adjudica_tui.widgets.bars import Panel, plain

_NEIGHBOUR_ROWS, _ROOMY_HEIGHT = 2, 14
_BLANK, _BAR = Content(), Content.styled("▌ ", "$accent")


class Passage(VerticalScroll, can_focus=False):
    """The sentence starts on the same row for every item, so the eye need not search for it.

    It wraps its own lines into one panel of fixed height, which spares each keystroke a layout.
    """

    def __init__(self) -> None:
        super().__init__()
        self._panel = Panel()
        self._shown = "", _BLANK, ""

    def compose(self) -> ComposeResult:
        yield self._panel

    def on_resize(self) -> None:
        self.show(*self._shown)

    def show(self, before: str, sentence: Content, after: str) -> None:
        self._shown = before, sentence, after
        width, height = self.scrollable_content_region.size
        if (room := width - 3) < 1:
            return
        padding = [_BLANK] * (height >= _ROOMY_HEIGHT)
        own = [
            (_BAR + line.truncate(room + 1, pad=True)).stylize_before("on $surface")
            for line in (*padding, *sentence.wrap(room), *padding)
        ]
        lines = [*_ending(before, room), *own]
        # A scroll bar then always means that more of the sentence itself is below.
        lines += _beginning(after, room)[: max(height - len(lines), 0)]
        self._panel.styles.height = max(height, len(lines))
        self._panel.show(Content("\n").join(lines))
        self.scroll_home(animate=False, immediate=True)


def _ending(text: str, width: int) -> list[Content]:
    lines = plain(text).wrap(width)
    kept = ([_BLANK] * _NEIGHBOUR_ROWS + lines)[-_NEIGHBOUR_ROWS:]
    first = "… " if len(lines) > _NEIGHBOUR_ROWS else "  "
    return [_dimmed("  " if row else first, line) for row, line in enumerate(kept)]


def _beginning(text: str, width: int) -> list[Content]:
    lines = plain(text).wrap(width)
    if len(lines) > _NEIGHBOUR_ROWS:
        lines[_NEIGHBOUR_ROWS - 1] += "…"
    return [_dimmed("  ", line) for line in lines[:_NEIGHBOUR_ROWS]]


def _dimmed(margin: str, line: Content) -> Content:
    return Content.styled(margin + line.plain, "$foreground 45%")
