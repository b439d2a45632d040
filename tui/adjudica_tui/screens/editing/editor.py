"""The span editor's screen. It knows no task: a subclass says what saving and leaving mean."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Literal, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.content import Content

from adjudica.model.span import Range, Span
from adjudica.session.judging.editor import Edge, Editor, Piece, Unit
from adjudica.session.judging.words import words_in
from adjudica_tui.base import RoomyScreen, after_escape
from adjudica_tui.bursts import Burst
from adjudica_tui.screens.editing.choices import LabelPicker, WordsPicker
from adjudica_tui.screens.picker import ListPicker
from adjudica_tui.screens.reader import Reader
from adjudica_tui.widgets.bars import Hint, KeyBar, StatusLine, TopBar, key_table, plain
from adjudica_tui.widgets.canvas import Canvas
from adjudica_tui.widgets.ruled import SELECTED, SETTLED, Look, Mark

MOVES: Mapping[str, tuple[Edge, Literal[-1, 1], Unit]] = {
    "[": ("start", -1, "word"),
    "]": ("start", 1, "word"),
    "{": ("start", -1, "character"),
    "}": ("start", 1, "character"),
    "left": ("end", -1, "word"),
    "right": ("end", 1, "word"),
    "shift+left": ("end", -1, "character"),
    "shift+right": ("end", 1, "character"),
    "<": ("end", -1, "character"),
    ">": ("end", 1, "character"),
}
_HINTS = [("[ ]", "start"), ("← →", "end"), ("r", "relabel"), ("x", "drop"), ("a", "add")]
_HINTS += [("s", "split"), ("tab", "next span"), ("/", "find")]
EDITING_HELP = [
    ("tab", "select the next span; shift+tab the one before"),
    ("[ ]", "move its start by a word"),
    ("← →", "move its end by a word"),
    ("{ }", "move its start by a character"),
    ("< >", "move its end by a character, as shift with ← → does"),
    ("r", "relabel it: search the labels, or type a new one"),
    ("x", "drop it"),
    ("s", "split it, before the word whose two letters you type"),
    ("j", "join it to the next span; words between them become a gap"),
    ("a", "add a span: type the letters under its first word, then its last"),
    ("/", "find words, and select their span; if they have none, a adds it"),
    ("↑ ↓", "scroll, as PgUp and PgDn do by the page"),
    ("mouse", "click a span to select it; drag over words to add one"),
    ("undo", "undo the last edit"),
]


class _Jump(NamedTuple):
    """A word is being chosen by its tag."""

    question: str
    then: Callable[[Range], object]
    default: Range | None = None
    whole: Callable[[Range], object] | None = None
    """Takes a drag over several words."""
    typed: str = ""


class EditorScreen(RoomyScreen):
    """Takes every key itself and at once, so that a burst stays in order."""

    SPACED: ClassVar[bool] = False
    """For marking from scratch: tags move no word, and a span's last word needs one letter."""

    def __init__(self, editor: Editor, labels: Sequence[str]) -> None:
        super().__init__()
        self.editor, self._labels = editor, labels
        self.earlier: list[Editor] = []
        """The states before each edit that is not saved."""
        self.found: Range | None = None
        self.top, self.status, self.key_bar = TopBar(), StatusLine(), KeyBar()
        self.canvas = Canvas(editor.text, editor.first, self.pointed, self.SPACED)
        self._jump: _Jump | None = None

    def save(self) -> None:
        raise NotImplementedError

    def cancel(self) -> None:
        raise NotImplementedError

    def title_bar(self) -> tuple[Content, Content]:
        raise NotImplementedError

    def own_keys(self) -> Sequence[Hint]:
        raise NotImplementedError

    def other_key(self, action: str) -> None:
        """Act on a key that is not the editor's, by its action in the settings."""

    def act(self, name: str, action: str) -> bool:
        """Take a key before the editor does."""
        return False

    def offered(self, word: Range) -> Range:
        """What Enter takes after a span's first word."""
        return word

    def look_of(self, place: int) -> Look:
        return SELECTED if place == self.editor.at else SETTLED

    def hints(self) -> Sequence[Sequence[Hint]]:
        if self._jump:
            return [("a-z", "a word's letters"), ("↑ ↓", "scroll")], [("escape", "back")]
        return _HINTS, [*self.own_keys(), ("undo", "undo"), ("help", "help")]

    def show_help(self) -> None:
        keys = key_table(self.settings, [*EDITING_HELP, *self.own_keys()])
        self.app.push_screen(Reader("The span editor", keys))

    @property
    def is_jumping(self) -> bool:
        return self._jump is not None

    @property
    def is_half_typed(self) -> bool:
        """Whether a tag has been begun, or a span."""
        return bool(self._jump and (self._jump.typed or self._jump.default))

    def head(self, width: int) -> list[Content]:
        """What stands above the text."""
        return []

    def foot(self) -> list[Content]:
        """What covers the last rows of the text."""
        return []

    def other_marks(self) -> list[Mark]:
        return []

    def owner_of(self, span: Span) -> str:
        """Of a span that is being added."""
        return ""

    def compose(self) -> ComposeResult:
        yield from (self.top, self.canvas, self.status, self.key_bar, self.enlarge_notice())

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        editor, jump = self.editor, self._jump
        marks = [Mark(piece.span, self.look_of(place)) for place, piece in enumerate(editor.pieces)]
        marks += [Mark(Span((self.found,)), SELECTED._replace(rule="···"))] if self.found else []
        self.canvas.open(self.head, [*self.other_marks(), *marks], self.foot())
        self.top.show_ends(*self.title_bar())
        if jump:
            self.status.say(plain(f"{jump.question} {jump.typed}", "bold"))
        self.key_bar.show_keys(self.settings, *self.hints())

    def change(self, editor: Editor, edge: Edge | None = None) -> None:
        """Go on to a new state, and bring its selected span, or one edge of it, into sight."""
        if editor.pieces != self.editor.pieces:
            self.earlier.append(self.editor)
        self.show(editor, edge)

    def show(self, editor: Editor, edge: Edge | None = None) -> None:
        self.editor, self.found = editor, None
        self.status.say("")
        self.redraw()
        if editor.current:
            start, end = editor.current.span.extent
            at = end - 1 if edge == "end" else start
            self.canvas.reveal((at, at + 1) if edge else (start, end))

    def heeds(self, key: events.Key, burst: Burst) -> bool:
        """Edges move as fast as their keys repeat, as that saves nothing."""
        if self._jump and not burst.is_pasted:
            return True
        if key.key in ("enter", "x") or self.settings.site_action(key.key, key.character) == "undo":
            return False
        return not (key.is_printable and (burst.ignored or burst.is_pasted))

    async def press(self, key: events.Key) -> bool:
        action = self.settings.site_action(key.key, key.character)
        name = key.character if key.is_printable and key.character else key.key
        if key.key.startswith("alt+") or (not action and after_escape(key)):
            await self.press(events.Key("escape", None))
            await self.press_rest(key)
        elif self.act(name, action):
            pass
        elif self._jump and action != "theme":
            self._type_tag(self._jump, name)
        elif not self._edit(name) and not self._look(name):
            if action == "help":
                self.show_help()
            elif action == "undo" and self.earlier:
                self.show(self.earlier.pop())
            else:
                self.other_key(action)
                return action != "theme"
        return True

    def _look(self, name: str) -> bool:
        canvas, editor = self.canvas, self.editor
        if name in ("tab", "shift+tab"):
            if editor.current and not canvas.shows(editor.current.span.extent):
                editor = editor.selecting(None)
            self.show(editor.stepped(1 if name == "tab" else -1, self._origin))
        elif self._scroll(name):
            self.redraw()
        elif name == "/":
            self.app.push_screen(WordsPicker(editor.text, self._origin, self.go_to))
        elif name == "a":
            self._add()
        elif name == "enter":
            self.save()
        elif name == "escape":
            self.cancel()
        else:
            return False
        self.top.show_ends(*self.title_bar())
        return True

    def _scroll(self, name: str) -> bool:
        if name in ("up", "down"):
            self.canvas.read_on(3 if name == "down" else -3)
        elif name in ("pageup", "pagedown", " "):
            self.canvas.turn(-1 if name == "pageup" else 1)
        else:
            return False
        return True

    def _edit(self, name: str) -> bool:
        if name not in (*MOVES, "x", "r", "s", "j"):
            return False
        editor = self.editor
        if editor.current is None:
            self.status.refuse("No span is selected. Tab selects one, and a adds one.")
        elif not self.canvas.shows(editor.current.span.extent):
            self.show(editor)
            self.status.refuse(
                "Nothing changed, as the selected span was off the screen. Here it is."
            )
        elif name in MOVES:
            self._try(editor.moved(*MOVES[name]), "That edge can go no further.", MOVES[name][0])
        elif name == "x":
            self.change(editor.dropped())
        elif name == "r":
            self._ask_label(editor.current.span, lambda to: self.change(editor.relabelled(to)))
        elif name == "j":
            self._try(editor.joined(), "No span follows this one.", "end")
        else:
            self._split(editor.current.span)
        return True

    @property
    def _origin(self) -> int:
        """Where the eye is likely to be."""
        editor = self.editor
        last = editor.current or (self.earlier[-1].current if self.earlier else None)
        place = self.found or (last.span.extent if last else self.home)
        start = self.canvas.in_sight[0]
        return max(place[0], start) if place and self.canvas.shows(place) else start

    @property
    def home(self) -> Range | None:
        """What the editor was opened on."""
        return None

    def _try(self, editor: Editor, otherwise: str, edge: Edge | None = None) -> None:
        if editor is self.editor:
            self.status.refuse(otherwise)
        else:
            self.change(editor, edge)

    def go_to(self, words: Range) -> None:
        picked = self.editor.selecting(None).picked(*words)
        self.show(picked)
        if not picked.current or picked.current.span.extent != words:
            self.found = words
            self.status.say("a adds a span on the words found.")
            self.redraw()
        self.canvas.reveal(words)

    def _add(self) -> None:
        if self.found:
            self._add_over(self.found)
        else:
            self.ask_span("The new span", self._add_over)

    def ask_span(self, what: str, then: Callable[[Range], object]) -> None:
        """By two jumps, by one and Enter for the words that it offers, or by a drag."""

        def from_first(first: Range) -> None:
            self.found = offered = self.offered(first)
            if self.SPACED:
                self.canvas.tag_words(first[0], (first[0], len(self.editor.text)), short=True)
            words = " ".join(self.editor.text[slice(*offered)].split())
            question = f"Its last word, or Enter for “{words[:40]}”:"
            self._ask_word(_Jump(question, lambda last: then(_over(first, last)), offered))

        self.canvas.tag_words(self._origin)
        self._ask_word(_Jump(f"{what}: its first word", from_first, whole=then))

    def _add_over(self, words: Range) -> None:
        def add(label: str) -> None:
            span = Span(ranges, label)
            self.change(self.editor.added(Piece(span, self.owner_of(span))))

        self.found = words
        ranges = (self.found,)
        if len(labels := self.known_labels()) > 1:
            self.redraw()
            self._ask_label(Span(ranges), add)
        else:
            add(labels[0] if labels else "")

    def _split(self, span: Span) -> None:
        def split(word: Range) -> None:
            self._try(self.editor.split(word[0]), "That word is not inside the span.")

        start, end = span.extent
        words = [*words_in(self.editor.text, start + 1, end)]
        if not words:
            self.status.refuse("One word cannot be split. Shorten it with <, and add the rest.")
        elif len(words) == 1:
            split(words[0])
        else:
            self.canvas.tag_words(self._origin, (start + 1, end))
            self._ask_word(_Jump("The first word of the second span:", split))

    def known_labels(self) -> list[str]:
        used = (piece.span.label for piece in self.editor.pieces)
        return list(dict.fromkeys([*self._labels, *used]))

    def label_picker(self, title: str, then: Callable[[str], object]) -> ListPicker:
        return LabelPicker(title, self.known_labels(), then)

    def _ask_label(self, span: Span, then: Callable[[str], object]) -> None:
        title = f"The label of “{span.words(self.editor.text)[:50]}”"
        self.app.push_screen(self.label_picker(title, then))

    def _ask_word(self, jump: _Jump) -> None:
        self._jump = jump
        self.redraw()

    def end_jump(self) -> None:
        self._jump = None
        self.canvas.untag()

    def _type_tag(self, jump: _Jump, name: str) -> None:
        typed, words = jump.typed + name.lower() if len(name) == 1 else "", self.canvas.tagged
        if name == "escape":
            self.end_jump()
            self.show(self.editor)
        elif word := jump.default if name == "enter" else words.get(typed):
            self.land(word)
        else:
            begun = any(tag.startswith(typed) for tag in words)
            self._jump = jump._replace(typed=typed if begun else "")
            self._scroll(name)
            self.redraw()

    def land(self, words: Range, is_whole: bool = False) -> None:
        """Answer the question that is open."""
        jump, self._jump = self._jump, None
        assert jump
        self.status.say("")
        (jump.whole if is_whole and jump.whole else jump.then)(words)
        if self._jump is None:
            self.canvas.untag()
            self.redraw()

    def pointed(self, pressed: Range, released: Range) -> None:
        if self._jump:
            is_whole = pressed != released and self._jump.whole is not None
            self.land(_over(pressed, released) if is_whole else released, is_whole)
        elif pressed != released:
            self._add_over(_over(pressed, released))
        elif (picked := self.editor.picked(*pressed)).current:
            self.editor, self.found = picked, None
            self.redraw()
        else:
            self.go_to(pressed)


def _over(one: Range, other: Range) -> Range:
    return min(one[0], other[0]), max(one[1], other[1])
