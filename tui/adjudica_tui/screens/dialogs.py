"""Dialogs: a prompt for a note, lists that are searched by typing, and a page to read."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from adjudica.base.text import printable
from adjudica.session.records import Answer
from adjudica.session.unsaved import Edits
from adjudica.text.lookup import Lookup
from adjudica_tui.base import BaseScreen
from adjudica_tui.bursts import Burst
from adjudica_tui.settings import bindings
from adjudica_tui.views.view import FollowUp
from adjudica_tui.widgets.bars import Hint, KeyBar, Panel, StatusLine, list_row, plain


class PromptInput(Input):
    """A text field whose editing keys stay in order with the letters around them."""

    # With priority, a quick Backspace stays in its place among the letters around it.
    BINDINGS: ClassVar[list[BindingType]] = [
        replace(binding, priority=True) for binding in Binding.make_bindings(Input.BINDINGS)
    ]


class Prompt(BaseScreen, ModalScreen[None]):
    """A text field below the sentence.

    It saves before it closes, so a failed save loses no typing.
    """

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
        """Yield the widgets that a subclass adds under the field."""
        yield from ()

    def on_mount(self) -> None:
        self.set_focus(self.field)
        self.field.action_end()

    def show_keys(self, hints: Sequence[Hint]) -> None:
        self.query_one(KeyBar).show_keys(self.settings, [*hints, ("escape", "cancel")])

    def accepts_fast_key(self, key: events.Key, burst: Burst) -> bool:
        """Accept text at any speed, and the Enter that confirms it."""
        return True

    def type(self, text: str) -> bool:
        self.field.replace(printable(text), *sorted(self.field.selection))
        return True

    def finish(self, save: Callable[[], object]) -> None:
        """Save and close, or stay open and show why nothing was saved."""
        if self.attempt(save):
            self.app.pop_screen()


class NotePrompt(Prompt):
    """A prompt for one line of text."""

    def __init__(self, title: str, note: str, save: Callable[[str], object]) -> None:
        super().__init__(title, note)
        self._save = save

    def unsaved_edits(self) -> Edits:
        is_changed = self.is_mounted and self.field.value != self._text
        return {"note": self.field.value} if is_changed else {}

    def restore_edits(self, edits: Edits) -> None:
        self.field.value = edits["note"]
        self.field.action_end()

    def on_mount(self) -> None:
        self.show_keys([("enter", "save")])

    def accepts_fast_key(self, key: events.Key, burst: Burst) -> bool:
        """Refuse the Enter of a paste that opened this, which would save itself as a note."""
        return key.key != "enter" or burst.screens[0] is self

    def action_accept(self) -> None:
        self.finish(lambda: self._save(self.field.value))


class Picker(Prompt):
    """A list that is searched by typing. A subclass supplies its entries, by index."""

    ROWS: ClassVar[int] = 6
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", priority=True),
        Binding("down", "move(1)", priority=True),
        Binding("pageup", "move(-6)", priority=True),
        Binding("pagedown", "move(6)", priority=True),
    ]

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self._list = Panel(id="options")
        self._list.styles.height = self.ROWS
        self._query: str | None = None
        self._matches: Sequence[int] = ()
        self._cursor = 0

    def find(self, query: str) -> Sequence[int]:
        """Return the indices of the entries that match a query, the best first."""
        raise NotImplementedError

    def label(self, index: int) -> str:
        """Return an entry as it reads in the list."""
        raise NotImplementedError

    def pick(self, index: int) -> None:
        """Act on the entry that was chosen."""
        raise NotImplementedError

    def show_choice(self, index: int | None) -> None:
        """Follow the entry under the cursor."""

    def compose_rest(self) -> ComposeResult:
        yield self._list

    def restart(self, cursor: int = 0) -> None:
        """Clear the query, and put the cursor on a row."""
        self.field.value = ""
        self.field.placeholder = "type to search"
        self._query = None
        self.action_move(cursor)

    def on_input_changed(self) -> None:
        self.action_move(0)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def action_move(self, by: int) -> None:
        # Searching here, not on each letter, lets fast typing skip the searches that it outruns.
        if self._query != self.field.value:
            self._query = self.field.value
            self._matches, self._cursor = self.find(self._query), 0
        self._cursor = max(0, min(self._cursor + by, len(self._matches) - 1))
        first = max(0, min(self._cursor - self.ROWS // 2, len(self._matches) - self.ROWS))
        rows = [
            list_row(self.label(index), row - self._cursor)
            for row, index in enumerate(self._matches[first : first + self.ROWS], first)
        ]
        self._list.show(Content("\n").join(rows or [plain("  Nothing matches.", "dim")]))
        self.show_choice(self._matches[self._cursor] if self._matches else None)

    def action_accept(self) -> None:
        self.action_move(0)
        if self._matches:
            self.pick(self._matches[self._cursor])


class ListPicker(Picker):
    """A picker over fixed names, which closes and passes on the index chosen."""

    VERB: ClassVar[str] = "pick"

    def __init__(self, title: str, names: Sequence[str], then: Callable[[int], object]) -> None:
        super().__init__(title)
        self._lookup, self._then = Lookup(names), then

    def on_mount(self) -> None:
        self.show_keys([("enter", self.VERB)])
        self.restart()

    def find(self, query: str) -> Sequence[int]:
        return self._lookup.find(query)

    def label(self, index: int) -> str:
        return self._lookup.names[index]

    def pick(self, index: int) -> None:
        self.app.pop_screen()
        self._then(index)


class VerdictPicker(Picker):
    """A picker that asks a view's questions until they add up to a verdict."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "flip", priority=True)]

    def __init__(self, question: FollowUp, decide: Callable[[Answer], object]) -> None:
        super().__init__(question.title)
        self._question, self._decide = question, decide
        self._toggled = question.toggled

    def on_mount(self) -> None:
        self._ask(self._question)

    def find(self, query: str) -> Sequence[int]:
        return self._question.options.find(query)

    def label(self, index: int) -> str:
        return self._question.options.names[index]

    def pick(self, index: int) -> None:
        result = self._question.then(index, self._toggled)
        if isinstance(result, FollowUp):
            self._ask(result)
        else:
            self.finish(lambda: self._decide(result))

    def action_flip(self) -> None:
        self._toggled = not self._toggled
        self._show_toggle()

    def _ask(self, question: FollowUp) -> None:
        self._question, self._toggled = question, question.toggled
        self.heading.show(plain(question.title, "bold"))
        self.restart(question.start)
        self._show_toggle()

    def _show_toggle(self) -> None:
        toggle = f"[{'x' if self._toggled else ' '}] {self._question.toggle}"
        self.show_keys([("enter", "pick"), *([("tab", toggle)] if self._question.toggle else [])])


class ReaderScreen(BaseScreen, ModalScreen[None]):
    """A page of text, which opens scrolled to its second part if it has more than one."""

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
        """Close the page on the key that opened it, where that key has no binding."""
        if self.settings.judging_action(key.key, key.character) != self._opened_by:
            return False
        await self.app.pop_screen()
        return True

    def on_mount(self) -> None:
        self.query_one(KeyBar).show_keys(self.settings, [("↑ ↓", "scroll"), ("escape", "close")])
        if len(self._parts) > 1:
            self.call_after_refresh(self._parts[1].scroll_visible, animate=False)
