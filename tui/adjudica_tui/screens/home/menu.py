"""A screen that is a heading and a list of things to do."""

from collections.abc import Callable, Iterable

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList

from adjudica_tui.base import BaseScreen
from adjudica_tui.widgets.bars import KeyBar, Panel, StatusLine, TopBar, plain

MenuEntry = tuple[str, Callable[[], object]]


class Menu(BaseScreen):
    def compose(self) -> ComposeResult:
        self.status = StatusLine()
        yield from (TopBar(), Panel(id="heading"), OptionList(), self.status, KeyBar())

    def on_mount(self) -> None:
        about = Content("blind human judgment of event extraction")
        self.query_one(TopBar).show_ends(plain("Adjudica", "bold"), about)

    def offer(self, heading: Content | str, choices: Iterable[MenuEntry], first: int = 0) -> None:
        self._choices = list(choices)
        self.query_one("#heading", Panel).show(
            plain(heading, "bold") if isinstance(heading, str) else heading
        )
        self.status.say("")
        self.query_one(OptionList).set_options(
            plain(label) for label, _ in self._choices
        ).highlighted = first

    def show_keys(self, *more: tuple[str, str]) -> None:
        hints = [("↑ ↓", "choose"), ("enter", "open"), *more, ("escape", "back"), ("quit", "quit")]
        self.query_one(KeyBar).show_keys(self.settings, hints)

    async def press(self, key: events.Key) -> bool:
        """Here and not in the list, so that keys typed ahead reach the dialog that Enter opens."""
        options = self.query_one(OptionList)
        if key.key in ("up", "down"):
            await options.run_action(f"cursor_{key.key}")
        elif key.key == "enter":
            self._choose(options.highlighted)
        return key.key in ("up", "down", "enter")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._choose(event.option_index)

    def _choose(self, place: int | None) -> None:
        if place is not None:
            self._choices[place][1]()
