"""Dialogs that take typed text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from adjudica.base.text import printable
from adjudica_tui.base import BaseScreen
from adjudica_tui.bursts import Burst
from adjudica_tui.widgets.bars import Hint, KeyBar, Panel, StatusLine, plain


class PromptInput(Input):
    # With priority, a quick Backspace stays in its place among the letters around it.
    BINDINGS: ClassVar[list[BindingType]] = [
        replace(binding, priority=True) for binding in Binding.make_bindings(Input.BINDINGS)
    ]


class Prompt(BaseScreen, ModalScreen[None]):
    """Sits below the sentence. It saves before it closes, so a failed save loses no typing."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", priority=True),
        Binding("escape", "app.pop_screen", priority=True),
    ]

    def __init__(self, title: str, text: str = "") -> None:
        super().__init__()
        self.heading = Panel(plain(title, "bold"))
        self._text = printable(text)

    def compose(self) -> ComposeResult:
        self.field = PromptInput(self._text, select_on_focus=False, compact=True)
        self.field.cursor_blink = False
        with Vertical(id="dialog"):
            yield self.heading
            yield self.field
            yield from self.compose_rest()
            yield StatusLine()
            yield KeyBar()

    def compose_rest(self) -> ComposeResult:
        yield from ()

    def on_mount(self) -> None:
        self.set_focus(self.field)
        self.field.action_end()

    def show_keys(self, hints: Sequence[Hint]) -> None:
        self.query_one(KeyBar).show_keys(self.settings, [*hints, ("escape", "cancel")])

    def heeds(self, key: events.Key, burst: Burst) -> bool:
        """Text may come at any speed, and so may the Enter that confirms it."""
        return True

    def type(self, text: str) -> bool:
        self.field.replace(printable(text), *sorted(self.field.selection))
        return True

    def finish(self, save: Callable[[], object]) -> None:
        if self.attempt(save):
            self.app.pop_screen()


class NotePrompt(Prompt):
    def __init__(self, title: str, note: str, save: Callable[[str], object]) -> None:
        super().__init__(title, note)
        self._save = save

    def on_mount(self) -> None:
        self.show_keys([("enter", "save")])

    def heeds(self, key: events.Key, burst: Burst) -> bool:
        """A paste that opened this on its way must not save itself as a note."""
        return key.key != "enter" or burst.screens[0] is self

    def action_accept(self) -> None:
        self.finish(lambda: self._save(self.field.value))
