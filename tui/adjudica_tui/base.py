"""What every Adjudica app and screen shares: the theme, the keys, and their strict order."""

import asyncio
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, TypeGuard, TypeVar, cast

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.widget import AwaitMount

from adjudica.base.errors import AdjudicaError
from adjudica_tui.bursts import Burst, Pace, Watch
from adjudica_tui.settings import DEFAULT_KEYS, THEMES, Settings, bindings, load_settings
from adjudica_tui.widgets.bars import Panel, StatusLine

Result = TypeVar("Result")

_AFTER_ESCAPE = dict(zip("¡™£¢∞§¶•ªº", "1234567890", strict=True)) | {"^": ""}
_MODIFIER = re.compile(r"(.*\+)?(\w+_(shift|control|alt|super|hyper|meta|lock))")
"""Some terminals report Shift and its like as keys of their own."""
_WAYS_OUT = ("ctrl+c", "ctrl+q")
_SMALLEST = 50, 16
_LAYOUT_POLLS, _POLL_SECONDS = 400, 0.005


class BaseApp(App[Result]):
    CSS_PATH = Path(__file__).with_name("adjudica.tcss")
    ENABLE_COMMAND_PALETTE = False
    TITLE = "Adjudica"
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(["theme"], "toggle_dark"),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.settings = load_settings()
        self.theme = THEMES[self.settings.theme]
        # Textual applies the whole keymap again at every key.
        keys = self.settings.keys
        self.set_keymap(
            {name: keys[name] for name, key in DEFAULT_KEYS.items() if keys[name] != key}
        )
        self._leaving = False
        self._watch, self._burst = Watch(), Burst()
        self._pace = Pace(self.settings.key_gap / 1000, self._watch.awake_before)

    def on_load(self) -> None:
        self._watch.start()

    def on_mount(self) -> None:
        self._pace.begin()

    def on_unmount(self) -> None:
        self._watch.end()

    def post_message(self, message: Message) -> bool:
        if _is_fresh_key(message):
            self._pace.arrived(message)
        return super().post_message(message)

    async def action_quit(self) -> None:
        self.leave()

    def leave(self) -> None:
        self._leaving = True
        self.exit()

    async def on_event(self, event: events.Event) -> None:
        """Type at once. Textual would queue the text, and a quick Enter would overtake it."""
        if isinstance(event, events.Key | events.Paste) and await self._taken(event):
            return
        await super().on_event(event)

    async def _taken(self, event: events.Key | events.Paste) -> bool:
        screen = self.screen
        if not screen.is_mounted:
            # Whatever opened it could not wait for it, and keys typed ahead need its widgets.
            await AwaitMount(screen, [screen])
        # A key that nothing wanted comes back later, by when another item may be on the screen.
        if self._leaving or event.is_forwarded or not isinstance(screen, BaseScreen):
            return self._leaving
        for _ in range(_LAYOUT_POLLS):
            if screen.is_laid_out:
                break
            await asyncio.sleep(_POLL_SECONDS)
        if isinstance(event, events.Key):
            return not _is_fresh_key(event) or await self._key_taken(screen, event)
        if not self._is_covered and not screen.type(event.text):
            screen.warn("A paste is ignored here. Nothing was saved.")
        return True

    async def _key_taken(self, screen: "BaseScreen", key: events.Key) -> bool:
        typed = key.character if key.is_printable else None
        self._lower(key)
        hasty = await self._pace.is_hasty(key)
        burst = self._burst = self._burst if hasty else Burst()
        burst.add(key, screen, self._pace.is_followed(key))
        if key.key in _WAYS_OUT:
            return False
        if self._is_covered:
            leaves = "escape" if screen.is_modal else "quit"
            if self.settings.role_action(key.key, key.character) != leaves:
                return True
        if hasty and not screen.heeds(key, burst):
            burst.ignored += 1
            screen.warn(burst.notice)
            return True
        taken = bool(typed and screen.type(typed)) or await screen.press(key)
        if typed and burst.is_pasted and burst.screens[0] is not screen:
            screen.warn(burst.notice)
        return taken

    def _lower(self, key: events.Key) -> None:
        """Make a capital its small letter, unless the user has given it an action of its own."""
        letter = key.key.removeprefix("shift+")
        if len(letter) == 1 and letter.isalpha() and key.key not in self.settings.keys.values():
            key.key = key.character = letter.lower()

    @property
    def _is_covered(self) -> bool:
        """Whether the notice to enlarge the window stands in for the work."""
        shown = next(each for each in reversed(self.screen_stack) if not each.is_modal)
        return isinstance(shown, RoomyScreen) and shown.too_small


def _is_fresh_key(message: Message) -> TypeGuard[events.Key]:
    is_key = isinstance(message, events.Key) and not _MODIFIER.fullmatch(message.key)
    return is_key and not message.is_forwarded


def after_escape(key: events.Key) -> str | None:
    """What followed Escape so closely that the terminal's reader took the two for one key."""
    if key.key.startswith("alt+"):
        return key.character
    return _AFTER_ESCAPE.get(key.character or "")


class BaseScreen(Screen[Any]):
    @property
    def settings(self) -> Settings:
        return cast(BaseApp[Any], self.app).settings

    @property
    def is_laid_out(self) -> bool:
        """Whether it can tell what is in sight. Keys typed ahead wait for that."""
        return True

    def heeds(self, key: events.Key, burst: Burst) -> bool:
        """Whether a key acts though it came within the key gap. None that saves or undoes may."""
        return not burst.is_typing(key)

    def warn(self, message: str) -> None:
        """An error stays, as it says that something was not saved."""
        for status in self.query(StatusLine).exclude(".error"):
            status.warn(message)

    async def press_rest(self, key: events.Key) -> None:
        """Press what followed Escape in a key that is both."""
        if rest := after_escape(key):
            alone = events.Key(rest, rest)
            alone.time = key.time
            await self.app.on_event(alone)

    def type(self, text: str) -> bool:
        """Take typed text, if this screen has a field for it."""
        return False

    async def press(self, key: events.Key) -> bool:
        """Take a key ahead of every binding, if its meaning depends on what was typed before."""
        return False

    def attempt(self, change: Callable[[], object]) -> bool:
        """Make a change that is saved to disk. If that fails, say so and stay put."""
        try:
            change()
        except AdjudicaError as error:
            self.app.bell()
            self.query_one(StatusLine).fail(f"Not saved. {error}")
            return False
        return True


class RoomyScreen(BaseScreen):
    """In a small window a notice takes its place, and no key but quit acts."""

    @property
    def too_small(self) -> bool:
        width, height = self.app.size
        return width < _SMALLEST[0] or height < _SMALLEST[1]

    def enlarge_notice(self) -> Panel:
        """For `compose` to yield."""
        return Panel(f"Enlarge the window to {_SMALLEST[0]}x{_SMALLEST[1]} to go on.", id="tiny")

    def on_resize(self) -> None:
        self.set_class(self.too_small, "tiny")
