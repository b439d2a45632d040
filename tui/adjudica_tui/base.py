"""What every Adjudica app and screen shares: the theme, the keys, and their strict order."""

import asyncio
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeGuard, TypeVar, cast

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.widget import AwaitMount

from adjudica.base.errors import AdjudicaError
from adjudica.session.unsaved import Edits
from adjudica_tui.bursts import Burst, Heartbeat, KeyTimer
from adjudica_tui.settings import DEFAULT_KEYS, THEMES, Settings, bindings, load_settings
from adjudica_tui.widgets.bars import BUTTON, Panel, StatusLine

Result = TypeVar("Result")
Input = events.Key | events.Paste | events.MouseDown

_AFTER_ESCAPE = dict(zip("¡™£¢∞§¶•ªº", "1234567890", strict=True)) | {"^": ""}
_MODIFIER = re.compile(r"(.*\+)?(\w+_(shift|control|alt|super|hyper|meta|lock))")
"""Some terminals report Shift and its like as keys of their own."""
LOST_ITEM = "The edit that you had begun is of an item that is no longer yours."
_QUIT_KEYS = ("ctrl+c", "ctrl+q")
_SMALLEST = 50, 16
_LAYOUT_POLLS, _POLL_SECONDS = 400, 0.005


class BaseApp(App[Result]):
    """An app that hands each key to its screen in order, and drops held or pasted ones."""

    CSS_PATH = Path(__file__).with_name("adjudica.tcss")
    ENABLE_COMMAND_PALETTE = False
    TITLE = "Adjudica"
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(["theme"], "toggle_dark"),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.settings = self.read_settings()
        self.theme = THEMES[self.settings.theme]
        # Textual applies the whole keymap again at every key.
        keys = self.settings.keys
        self.set_keymap(
            {name: keys[name] for name, key in DEFAULT_KEYS.items() if keys[name] != key}
        )
        self.commands: list[str] = []
        """The commands that equal what was done on its screens, to print once it has ended."""
        self.holds: list[Callable[[Callable[[], None]], object]] = []
        """Work that leaving would cut short. Each is given what to call once it may be left."""
        self._leaving = False
        self._last_click: tuple[events.MouseDown, Sequence[str]] | None = None
        self._took_press = False
        """Whether the mouse's last press was kept from Textual."""
        self._heartbeat, self._burst = Heartbeat(), Burst()
        self.key_timer = KeyTimer(self.settings.key_gap / 1000, self._heartbeat.awake_before)

    def read_settings(self) -> Settings:
        return load_settings()

    def on_load(self) -> None:
        self._heartbeat.start()

    def on_mount(self) -> None:
        self.key_timer.begin()

    def on_unmount(self) -> None:
        self._heartbeat.end()

    def post_message(self, message: Message) -> bool:
        if _is_new_key(message):
            self.key_timer.record_arrival(message)
        return super().post_message(message)

    async def action_quit(self) -> None:
        self.leave()

    def leave(self, result: Result | None = None) -> None:
        """Quit once nothing holds the app, and ignore any keys that are still queued."""
        if self.holds:
            self.holds[-1](lambda: self.leave(result))
            return
        self._leaving = True
        self.exit(result)

    async def on_event(self, event: events.Event) -> None:
        """Handle keys at once. Textual would queue text, and a quick Enter would overtake it."""
        if isinstance(event, events.MouseUp) and self._took_press:
            return  # Textual would pair it with an earlier press, and click what a dialog hid.
        is_input = isinstance(event, Input)
        is_taken = is_input and await self._dispatch_input(cast(Input, event))
        if isinstance(event, events.MouseDown):
            self._took_press = is_taken
        if not is_taken:
            await super().on_event(event)
        if is_input and not self._leaving:
            self.keep_edits()

    def explain(self, error: AdjudicaError) -> str:
        """Return what this app's user is told of an error."""
        return str(error)

    def keep_edits(self) -> None:
        """Put the screens' unsaved edits on disk, in an app that has a place for them."""

    async def _dispatch_input(self, event: Input) -> bool:
        """Offer input to the screen, and return whether Textual's bindings must not see it."""
        screen = self.screen
        if not screen.is_mounted:
            # Whatever opened it could not wait for it, and keys typed ahead need its widgets.
            await AwaitMount(screen, [screen])
        # A key that nothing wanted comes back later, by when another item may be on the screen.
        if self._leaving or event.is_forwarded or not isinstance(screen, BaseScreen):
            return self._leaving
        await screen.laid_out()
        if isinstance(event, events.Key):
            return not _is_new_key(event) or await self._dispatch_key(screen, event)
        if isinstance(event, events.MouseDown):
            return event.button == 1 and await self._dispatch_click(screen, event)
        if not self._is_covered and not screen.type(event.text):
            screen.warn("A paste is ignored here. Nothing was saved.")
        return True

    async def _dispatch_key(self, screen: "BaseScreen", key: events.Key) -> bool:
        typed = key.character if key.is_printable else None
        self._ignore_caps_lock(key)
        is_fast = await self.key_timer.is_too_fast(key)
        burst = self._burst = self._burst if is_fast else Burst()
        burst.add(key, screen, self.key_timer.is_followed(key))
        if key.key in _QUIT_KEYS:
            return False
        if self._is_covered:
            leaves = "escape" if screen.is_modal else "quit"
            if self.settings.judging_action(key.key, key.character) != leaves:
                return True
        may_be_pasted = is_fast or screen.SAVES_ONLY_ON_LONE_KEYS
        is_refusable = may_be_pasted and not screen.accepts_fast_key(key, burst)
        if is_refusable and (is_fast or await self.key_timer.came_with_others(key)):
            burst.ignored += 1
            screen.warn(burst.notice)
            return True
        taken = await screen.take_key(key, typed)
        if typed and burst.is_pasted and burst.screens[0] is not screen:
            screen.warn(burst.notice)
        return taken

    async def _dispatch_click(self, screen: "BaseScreen", click: events.MouseDown) -> bool:
        """Press the keys of the button under a click, if there is one."""
        actions = screen.get_style_at(*click.screen_offset).meta.get(BUTTON, ())
        keys = [_key_event(self.settings.keys.get(action, action)) for action in actions]
        last, self._last_click = self._last_click, (click, actions)
        if self._is_covered:
            return False
        if last and (keys or last[1]) and self._is_double_click(last[0], click):
            # Its second half would land on an item, or in a dialog, that nobody has read yet.
            may_repeat = last[1] == actions and keys[-1].key != "enter"
            if not (may_repeat and screen.accepts_fast_key(keys[0], Burst(keys, [screen]))):
                screen.warn("A double click counts once.")
                return True
        for key in keys:
            if not await screen.take_key(key, key.character if key.is_printable else None):
                await super().on_event(key)
        return bool(keys)

    def _is_double_click(self, first: events.MouseDown, second: events.MouseDown) -> bool:
        is_near = first.screen_offset.get_distance_to(second.screen_offset) < 2
        is_soon = second.time - first.time < self.CLICK_CHAIN_TIME_THRESHOLD
        return is_near and is_soon and self.settings.key_gap > 0

    def _ignore_caps_lock(self, key: events.Key) -> None:
        """Make a capital its small letter, unless the user has given it an action of its own."""
        letter = key.key.removeprefix("shift+")
        if len(letter) == 1 and letter.isalpha() and key.key not in self.settings.keys.values():
            key.key = key.character = letter.lower()

    @property
    def _is_covered(self) -> bool:
        """Whether the notice to enlarge the window stands in for the work."""
        shown = next(screen for screen in reversed(self.screen_stack) if not screen.is_modal)
        return isinstance(shown, MinimumSizeScreen) and shown.too_small


def _is_new_key(message: Message) -> TypeGuard[events.Key]:
    is_key = isinstance(message, events.Key) and not _MODIFIER.fullmatch(message.key)
    return is_key and not message.is_forwarded


def _key_event(key: str) -> events.Key:
    """Return the event of a key as the settings spell it. A binding knows "?" by a longer name."""
    [binding] = Binding.make_bindings([Binding(key, "")])
    return events.Key(binding.key, key if len(key) == 1 else None)


def after_escape(key: events.Key) -> str | None:
    """Return the character that came so soon after Escape that the two were read as one key."""
    if key.key.startswith("alt+"):
        return key.character
    return _AFTER_ESCAPE.get(key.character or "")


class BaseScreen(Screen[Any]):
    """A screen that may take keys ahead of its bindings, and reports failed saves."""

    SAVES_ONLY_ON_LONE_KEYS: ClassVar[bool] = False
    """Whether a key that it would refuse within the gap waits to be told from a paste's first."""

    @property
    def base_app(self) -> BaseApp[Any]:
        return cast(BaseApp[Any], self.app)

    @property
    def settings(self) -> Settings:
        return self.base_app.settings

    @property
    def is_laid_out(self) -> bool:
        """Whether it can tell what is in sight. Keys typed ahead wait for that."""
        return True

    async def laid_out(self) -> None:
        """Wait until it `is_laid_out`, but not for ever."""
        for _ in range(_LAYOUT_POLLS):
            if self.is_laid_out:
                break
            await asyncio.sleep(_POLL_SECONDS)

    @property
    def item_id(self) -> str | None:
        """The id of the item that is open on it, and to which any edits above it belong."""
        return None

    def unsaved_edits(self) -> Edits:
        """Return what would be lost if the process ended now, under names of its own."""
        return {}

    def restore_edits(self, edits: Edits) -> None:
        """Take up its part of an earlier sitting's edits, and open the screen that has the next."""

    def accepts_fast_key(self, key: events.Key, burst: Burst) -> bool:
        """Return whether a key acts though it came within the key gap.

        None that saves or undoes may.
        """
        return not burst.is_typing(key)

    def warn(self, message: str) -> None:
        """Show a warning, unless an error is up: that says that something was not saved."""
        for status in self.query(StatusLine).exclude(".error"):
            status.warn(message)

    async def press_after_escape(self, key: events.Key) -> None:
        """Press the character that followed Escape, where the two were read as one key."""
        if character := after_escape(key):
            alone = events.Key(character, character)
            alone.time = key.time
            await self.app.on_event(alone)

    async def take_key(self, key: events.Key, typed: str | None) -> bool:
        """Offer a key as the text that it `typed` and then as a key. Return whether it is used."""
        return bool(typed and self.type(typed)) or await self.press(key)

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
            self.query_one(StatusLine).fail(f"Not saved. {self.base_app.explain(error)}")
            return False
        return True


class MinimumSizeScreen(BaseScreen):
    """A screen that a notice replaces in a small window, where no key but quit acts."""

    @property
    def too_small(self) -> bool:
        width, height = self.app.size
        return width < _SMALLEST[0] or height < _SMALLEST[1]

    def enlarge_notice(self) -> Panel:
        """Return the notice, for `compose` to yield."""
        return Panel(f"Enlarge the window to {_SMALLEST[0]}x{_SMALLEST[1]} to go on.", id="tiny")

    def on_resize(self) -> None:
        self.set_class(self.too_small, "tiny")
