"""Choosing a file or a folder, by typing its path or by walking to it."""

from collections.abc import Callable, Sequence
from os.path import normpath
from pathlib import Path

from adjudica_tui.screens.picker import Picker

_MOST = 2000


class FilePicker(Picker):
    ROWS = 10

    def __init__(self, title: str, then: Callable[[Path], object], start: Path) -> None:
        super().__init__(title)
        self._then, self._start = then, "" if start == Path() else f"{start}/"
        self._entries: list[tuple[str, Path]] = []

    def on_mount(self) -> None:
        self.show_keys([("↑ ↓", "choose"), ("enter", "take a file, or open a folder")])
        self.field.placeholder = "type a path, or part of a name"
        self._go(self._start)

    def find(self, query: str) -> Sequence[int]:
        # A path that was dropped onto the terminal comes in quotes.
        query = query.strip().strip("'\"")
        if self._start and (rest := query.removeprefix(self._start)).startswith(("/", "~")):
            query = rest
        head, slash, part = query.rpartition("/")
        try:
            folder = Path(head + slash).expanduser()
            found = [each for each in folder.iterdir() if _fits(each.name, part)]
            found.sort(key=lambda each: (each.name != part, each.name.casefold()))
            self._entries = [(each.name + "/" * each.is_dir(), each) for each in found[:_MOST]]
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
            self._go(f"{normpath(path)}/")
        else:
            self.app.pop_screen()
            self._then(path)

    def _go(self, folder: str) -> None:
        self.field.value = folder
        self.field.action_end()
        self.action_move(0)


def _fits(name: str, part: str) -> bool:
    return part.casefold() in name.casefold() and (part.startswith(".") or not name.startswith("."))
