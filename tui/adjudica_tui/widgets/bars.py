"""The bars at the top and bottom of a screen, and the helpers that make their text."""

from collections.abc import Collection, Iterable
from functools import cache
from itertools import chain

from textual.content import Content
from textual.keys import Keys
from textual.style import Style
from textual.widgets import Static

from adjudica.base.text import printable
from adjudica_tui.settings import Settings
from adjudica_tui.widgets.rows import WrappedRows

Hint = tuple[str, str]
"""An action, or a key that cannot be remapped, and what it does."""
BUTTON = "press"
"""The name under which a style holds what a click on its text presses."""
_SYMBOLS = {"←": "left", "→": "right", "↑": "up", "↓": "down", "⌫": "backspace"}
_NAMED_KEYS = {key.value for key in Keys}
_SPARE = ("back forward", "document", "search", "flag", "note", "skip")
"""The actions that a full key bar leaves to the help, in the order in which they go."""


def plain(text: str, style: str = "") -> Content:
    """Return users' text as text: with no markup, and no control character."""
    return Content.styled(printable(text), style)


def button(label: Content, *actions: str) -> Content:
    """Return text on which a click presses the keys of some actions, or those fixed keys."""
    return label.stylize(_button_style(actions))


@cache
def _button_style(actions: tuple[str, ...]) -> Style:
    return Style.from_meta({BUTTON: actions})


def list_row(label: str, distance: int) -> Content:
    """Return a row of a list, so far below its cursor. A click moves there and presses Enter."""
    row = plain(f"  {label}") if distance else plain(f"> {label}", "bold reverse")
    return button(row, *["down" if distance > 0 else "up"] * abs(distance), "enter")


def progress_bar(done: int, total: int, width: int = 12) -> Content:
    """Return a progress bar."""
    filled = width * done // total if total else width
    return Content.assemble(("━" * filled, "$success"), ("─" * (width - filled), "dim"))


class Panel(Static):
    """Text that keeps keys cheap: it redraws only for new content, and lays out for new heights."""

    def show(self, content: Content) -> None:
        if not (isinstance(self.content, Content) and content.is_same(self.content)):
            self.update(content, layout=self._changes_height(content))

    def _changes_height(self, content: Content) -> bool:
        if self.styles.height and not self.styles.height.is_auto:
            return False
        width, height = self.size
        return not width or content.get_height({}, width) != height


class TopBar(Panel):
    """The top line, with a title at its left and progress at its right."""

    def show_ends(self, left: Content, right: Content) -> None:
        room = self.app.size.width - 2 - right.cell_length
        self.show(left.truncate(max(room - 1, 0), ellipsis=True, pad=True) + " " + right)


class StatusLine(Panel):
    """The line that says what has just happened. An error stays until the next thing succeeds."""

    def say(self, message: Content | str) -> None:
        self.remove_class("error")
        self.show(plain(message) if isinstance(message, str) else message)

    def refuse(self, message: str) -> None:
        """Say why a key did nothing."""
        self.app.bell()
        self.warn(message)

    def warn(self, message: str) -> None:
        self.say(plain(message, "bold $text-warning"))

    def fail(self, message: str) -> None:
        self.add_class("error")
        self.show(plain(message))


class KeyBar(WrappedRows):
    """The keys that work now. It caches its lines, as some screens change keys at every step."""

    def __init__(self, needed: Collection[str] = ()) -> None:
        """Keep the `needed` actions in a full bar, though other screens can spare them."""
        super().__init__()
        self._spare = [action for action in _SPARE if action not in needed]
        self._cache: dict[tuple[int, tuple[tuple[Hint, ...], ...]], list[Content]] = {}

    def show_keys(self, settings: Settings, *rows: Iterable[Hint]) -> None:
        width, hints = wanted = self.app.size.width, tuple(map(tuple, rows))
        if wanted not in self._cache:
            lines = _key_lines(settings, [*map(list, hints)], width - 2, self._spare)
            self._cache[wanted] = lines.split("\n", allow_blank=True)
        if len(self._cache[wanted]) != len(self._rows):
            self.styles.height = len(self._cache[wanted])
        self.show(self._cache[wanted])


def _key_lines(settings: Settings, rows: list[list[Hint]], width: int, spare: list[str]) -> Content:
    """Return a line for each row. Where that takes over two, they run on and drop spare keys."""

    def lines(rows: Iterable[Iterable[Hint]]) -> Content:
        wrapped = (flow((_hint(settings, *hint) for hint in row), width) for row in rows)
        return Content("\n").join(wrapped)

    hints = [hint for row in rows for hint in row]
    spare = spare if "help" in dict(hints) else []
    fewer = ([[h for h in hints if h[0] not in spare[:count]]] for count in range(len(spare) + 1))
    for shown in map(lines, chain([rows], fewer)):
        if shown.plain.count("\n") < 2:
            break
    return shown


def _hint(settings: Settings, actions: str, meaning: str) -> Content:
    """Return keys and their meaning. A click on one key presses it, as on a lone key's meaning."""

    def clickable(label: Content, action: str) -> Content:
        name = _SYMBOLS.get(action, action)
        is_key = name in settings.keys or name in _NAMED_KEYS or (len(name) == 1 and name.isascii())
        return button(label, name) if is_key else label

    keys = Content(" ").join(
        clickable(Content.styled(settings.label(action), "bold $text-accent"), action)
        for action in actions.split()
    )
    return keys + clickable(Content(f" {meaning}"), actions)


def flow(pieces: Iterable[Content], width: int, gap: str = "  ") -> Content:
    """Join pieces into lines, which break between the pieces and never inside one."""
    lines: list[Content] = []
    for piece in pieces:
        if lines and lines[-1].cell_length + len(gap) + piece.cell_length <= width:
            lines[-1] += Content(gap) + piece
        else:
            lines.append(piece)
    return Content("\n").join(lines)


def key_table(settings: Settings, hints: Iterable[Hint]) -> Content:
    """Return the keys of a help page, one to a line."""
    return Content("\n").join(
        Content.assemble((f"{settings.label(action):>7}  ", "bold $text-accent"), meaning)
        for action, meaning in hints
    )
