"""A page to read: the help, a whole document, or a list of rulings."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from adjudica_tui.base import BaseScreen
from adjudica_tui.settings import bindings
from adjudica_tui.widgets.bars import KeyBar, StatusLine, plain


class ReaderScreen(BaseScreen, ModalScreen[None]):
    """Opens scrolled to its second part, if it has more than one."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,enter", "app.pop_screen", priority=True),
        *bindings(["help", "document", "overruled", "quit"], "app.pop_screen"),
    ]

    def __init__(self, title: str, *parts: Content, opened_by: str | None = None) -> None:
        super().__init__()
        self._opened_by = opened_by
        self._heading, self._parts = title, [Static(part) for part in parts]

    def compose(self) -> ComposeResult:
        with Vertical(id="page"):
            yield Static(plain(self._heading, "bold"), id="heading")
            yield VerticalScroll(*self._parts)
            yield StatusLine()
            yield KeyBar()

    async def press(self, key: events.Key) -> bool:
        """The key that opened the page closes it, where that key has no binding."""
        if self.settings.role_action(key.key, key.character) != self._opened_by:
            return False
        await self.app.pop_screen()
        return True

    def on_mount(self) -> None:
        self.query_one(KeyBar).show_keys(self.settings, [("↑ ↓", "scroll"), ("escape", "close")])
        if len(self._parts) > 1:
            self.call_after_refresh(self._parts[1].scroll_visible, animate=False)
