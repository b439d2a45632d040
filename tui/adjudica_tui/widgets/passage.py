"""The sentence under judgment, between its dimmed neighbours."""

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content

from adjudica.text import printable
from adjudica_tui.widgets.bars import Panel, plain


class Passage(VerticalScroll, can_focus=False):
    """The sentence starts on the same row for every item, so the eye need not search for it."""

    def compose(self) -> ComposeResult:
        self._before, self._sentence = Panel(id="before"), Panel(id="sentence")
        self._after = Panel(id="after")
        yield from (self._before, self._sentence, self._after)

    def show(self, before: str, sentence: Content, after: str) -> None:
        self._before.show(plain(_ending(printable(before), self._room_before())))
        self._sentence.show(sentence)
        self._after.show(plain(_beginning(after, self._room_before())))
        self.scroll_home(animate=False, immediate=True)

    def _room_before(self) -> int:
        """Two rows, less what wrapping at a word wastes."""
        return 2 * max(self.size.width - 14, 10)


def _ending(text: str, cells: int) -> str:
    kept = text[-cells:]
    while cell_len(kept) > cells:
        kept = kept[1:]
    return text if kept == text else "… " + kept.split(" ", 1)[-1]


def _beginning(text: str, cells: int) -> str:
    return text if len(text) <= cells else text[:cells].rsplit(" ", 1)[0] + " …"
