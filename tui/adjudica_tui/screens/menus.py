"""Menus, and the dialogs with which they ask for a file, a text or a decision."""

from collections.abc import Callable, Iterable, Sequence
from os.path import normpath
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList

from adjudica.session.unsaved import Edits
from adjudica_tui.base import BaseScreen
from adjudica_tui.bursts import Burst
from adjudica_tui.screens.dialogs import NotePrompt, Picker
from adjudica_tui.settings import bindings
from adjudica_tui.widgets.bars import Hint, KeyBar, Panel, StatusLine, TopBar, plain

_MAX_FILES_LISTED = 2000


class MenuEntry(NamedTuple):
    """A row of a menu, and what choosing it does."""

    label: Content | str
    choose: Callable[[], object]
    about: str = ""
    """Is shown while the row is under the cursor."""


class MenuList(OptionList):
    """A list that leaves clicks to its menu. Its own handler fails on a row that has just gone."""

    def on_click(self, click: events.Click) -> None:
        click.prevent_default()


class Menu(BaseScreen):
    """A screen with a heading and a list of things to do."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(["quit"], "app.{}"),
        Binding("escape", "back", priority=True),
    ]
    MORE_KEYS: ClassVar[Sequence[Hint]] = (("escape", "back"),)

    def __init__(self, heading: Content | str = "", entries: Sequence[MenuEntry] = ()) -> None:
        super().__init__()
        self.status, self._about, self._list = StatusLine(), Panel(id="about"), MenuList()
        self._heading, self._entries = heading, list(entries)

    @property
    def cursor(self) -> int:
        return self._list.highlighted or 0

    def compose(self) -> ComposeResult:
        yield from (TopBar(), Panel(id="heading"), self._list, self._about, self.status, KeyBar())

    def on_mount(self) -> None:
        self.on_resize()
        self.fill()

    def on_resize(self) -> None:
        about = Content("blind human judgment of event extraction")
        self.query_one(TopBar).show_ends(plain("Adjudica", "bold"), about)
        hints = [("↑ ↓", "choose"), ("enter", "open"), *self.MORE_KEYS, ("quit", "quit")]
        self.query_one(KeyBar).show_keys(self.settings, hints)

    def fill(self) -> None:
        """Offer what the menu opens with."""
        self.offer(self._heading, self._entries)

    def offer(self, heading: Content | str, entries: Iterable[MenuEntry], first: int = 0) -> None:
        """Show a heading and these entries, with the cursor on the `first`."""
        self._entries = list(entries)
        self.show_heading(heading)
        self.status.say("")
        self._list.set_options(
            (plain(label) if isinstance(label, str) else label for label, *_ in self._entries)
        )
        self._list.highlighted = first if self._entries else None
        self.on_option_list_option_highlighted()

    def show_heading(self, heading: Content | str) -> None:
        shown = plain(heading, "bold") if isinstance(heading, str) else heading
        self.query_one("#heading", Panel).show(shown)

    def relabel(self, index: int, label: Content) -> None:
        """Change one row, and leave the cursor and the scrolling as they are."""
        self._list.replace_option_prompt_at_index(index, label)

    def action_back(self) -> None:
        self.app.pop_screen()

    async def press(self, key: events.Key) -> bool:
        """Handle keys here, not in the list, so that typing ahead reaches Enter's dialog."""
        if key.key in ("up", "down"):
            await self._list.run_action(f"cursor_{key.key}")
        elif key.key != "enter":
            return False
        elif self._entries:
            self._entries[self.cursor].choose()
        return True

    def on_click(self, click: events.Click) -> None:
        # The second half of a double click would land on a menu that nobody has read yet.
        index = click.style.meta.get("option", len(self._entries))
        if click.chain == 1 and index < len(self._entries) and self.is_active:
            self._list.highlighted = index
            self._entries[index].choose()

    def on_option_list_option_highlighted(self) -> None:
        self._about.show(plain(self._entries[self.cursor].about if self._entries else ""))


class Question(Menu):
    """Asks before something is lost. The cursor starts on the answer that loses nothing."""

    def __init__(self, question: str, no: str, yes: str, then: Callable[[], object]) -> None:
        super().__init__(question, [MenuEntry(no, self.action_back), MenuEntry(yes, self._agree)])
        self._then = then

    def accepts_fast_key(self, key: events.Key, burst: Burst) -> bool:
        return key.key != "enter" or burst.screens[0] is self

    def _agree(self) -> None:
        self.app.pop_screen()
        self._then()


class TextPrompt(NotePrompt):
    """A prompt for a value. Unlike a note, it is not kept for the next sitting."""

    def unsaved_edits(self) -> Edits:
        return {}

    def accepts_fast_key(self, key: events.Key, burst: Burst) -> bool:
        return True


class FilePicker(Picker):
    """A dialog for choosing a file or folder by typing part of its path."""

    ROWS = 10

    def __init__(self, title: str, accept: Callable[[Path], object], start: Path) -> None:
        super().__init__(title)
        self._accept, self._start = accept, "" if start == Path() else f"{start}/"
        self._entries: list[tuple[str, Path]] = []

    def on_mount(self) -> None:
        self.show_keys([("↑ ↓", "choose"), ("enter", "take a file, or open a folder")])
        self.field.placeholder = "type a path, or part of a name"
        self._open_folder(self._start)

    def find(self, query: str) -> Sequence[int]:
        # A path that was dropped onto the terminal comes in quotes.
        query = query.strip().strip("'\"")
        if self._start and (rest := query.removeprefix(self._start)).startswith(("/", "~")):
            query = rest
        head, slash, part = query.rpartition("/")
        try:
            folder = Path(head + slash).expanduser()
            paths = [path for path in folder.iterdir() if _name_matches(path.name, part)]
            paths.sort(key=lambda path: (path.name != part, path.name.casefold()))
            self._entries = [
                (path.name + "/" * path.is_dir(), path) for path in paths[:_MAX_FILES_LISTED]
            ]
        except (OSError, RuntimeError):
            self._entries = []
            return []
        if not part:
            self._entries[:0] = [("(this whole folder)", folder), ("../", folder / "..")]
        return range(len(self._entries))

    def label(self, place: int) -> str:
        return self._entries[place][0]

    def pick(self, place: int) -> None:
        label, path = self._entries[place]
        if label.endswith("/"):
            self._open_folder(f"{normpath(path)}/")
        else:
            self.app.pop_screen()
            self._accept(path)

    def _open_folder(self, folder: str) -> None:
        self.field.value = folder
        self.field.action_end()
        self.action_move(0)


def _name_matches(name: str, part: str) -> bool:
    return part.casefold() in name.casefold() and (part.startswith(".") or not name.startswith("."))
