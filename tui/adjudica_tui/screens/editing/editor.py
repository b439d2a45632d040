"""The span editor's screen. It knows no task: a subclass says what saving and leaving mean."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.content import Content

from adjudica.model.span import Range, Span
from adjudica.session.judging.editor import Edge, Editor, Piece, Unit
from adjudica.session.judging.words import words_in
from adjudica_tui.base import RoomyScreen, after_escape
from adjudica_tui.bursts import Burst
from adjudica_tui.screens.editing.choices import LabelPicker, WordsPicker
from adjudica_tui.screens.reader import Reader
from adjudica_tui.widgets.bars import Hint, KeyBar, StatusLine, TopBar, key_table, plain
from adjudica_tui.widgets.canvas import Canvas
from adjudica_tui.widgets.ruled import SELECTED, SETTLED, Mark

_MOVES: Mapping[str, tuple[Edge, Literal[-1, 1], Unit]] = {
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
_HELP = [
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
    words: Mapping[str, Range]
    then: Callable[[Range], object]
    default: Range | None
    typed: str = ""


class EditorScreen(RoomyScreen):
    """Takes every key itself and at once, so that a burst stays in order."""

    def __init__(self, editor: Editor, labels: Sequence[str]) -> None:
        super().__init__()
        self.editor, self._labels = editor, labels
        self.earlier: list[Editor] = []
        """The states before each edit that is not saved."""
        self.found: Range | None = None
        self.top, self.status, self._keys = TopBar(), StatusLine(), KeyBar()
        self.canvas = Canvas(editor.text, editor.first, self._pointed)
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

    def head(self, width: int) -> list[Content]:
        """What stands above the text."""
        return []

    def other_marks(self) -> list[Mark]:
        return []

    def owner_of(self, span: Span) -> str:
        """Of a span that is being added."""
        return ""

    def compose(self) -> ComposeResult:
        yield from (self.top, self.canvas, self.status, self._keys, self.enlarge_notice())

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        editor, jump = self.editor, self._jump
        marks = [
            Mark(piece.span, SELECTED if place == editor.at else SETTLED)
            for place, piece in enumerate(editor.pieces)
        ]
        marks += [Mark(Span((self.found,)), SELECTED._replace(rule="···"))] if self.found else []
        self.canvas.open(self.head, [*self.other_marks(), *marks])
        self.top.show_ends(*self.title_bar())
        if jump:
            self.status.say(plain(f"{jump.question} {jump.typed}", "bold"))
            self._keys.show_keys(self.settings, [("a-z", "a word's letters")], [("escape", "back")])
        else:
            last = [("undo", "undo"), ("help", "help")]
            self._keys.show_keys(self.settings, _HINTS, [*self.own_keys(), *last])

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
        elif self._jump:
            self._type_tag(self._jump, name)
        elif not self._edit(name) and not self._look(name):
            if action == "help":
                keys = key_table(self.settings, [*_HELP, *self.own_keys()])
                self.app.push_screen(Reader("The span editor", keys))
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
        elif name in ("up", "down"):
            canvas.read_on(3 if name == "down" else -3)
        elif name in ("pageup", "pagedown", " "):
            canvas.turn(-1 if name == "pageup" else 1)
        elif name == "/":
            self.app.push_screen(WordsPicker(editor.text, self._origin, self._go_to))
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

    def _edit(self, name: str) -> bool:
        if name not in (*_MOVES, "x", "r", "s", "j"):
            return False
        editor = self.editor
        if editor.current is None:
            self.status.refuse("No span is selected. Tab selects one, and a adds one.")
        elif not self.canvas.shows(editor.current.span.extent):
            self.show(editor)
            self.status.refuse(
                "Nothing changed, as the selected span was off the screen. Here it is."
            )
        elif name in _MOVES:
            self._try(editor.moved(*_MOVES[name]), "That edge can go no further.", _MOVES[name][0])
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

    def _go_to(self, words: Range) -> None:
        picked = self.editor.selecting(None).picked(*words)
        self.show(picked)
        if not picked.current or picked.current.span.extent != words:
            self.found = words
            self.status.say("a adds a span on the words found.")
            self.redraw()
        self.canvas.reveal(words)

    def _add(self) -> None:
        def from_first(first: Range) -> None:
            self.found = first
            question = "Its last word, or Enter for this one alone:"
            self._ask_word(question, words, lambda last: self._add_over(first, last), first)

        if self.found:
            self._add_over(self.found, self.found)
        else:
            words = self.canvas.tag_words(self._origin)
            self._ask_word("The new span's first word:", words, from_first)

    def _add_over(self, one: Range, other: Range) -> None:
        def add(label: str) -> None:
            span = Span(ranges, label)
            self.change(self.editor.added(Piece(span, self.owner_of(span))))

        self.found = min(one[0], other[0]), max(one[1], other[1])
        ranges = (self.found,)
        if len(labels := self._known_labels()) > 1:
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
            tagged = self.canvas.tag_words(self._origin, (start + 1, end))
            self._ask_word("The first word of the second span:", tagged, split)

    def _known_labels(self) -> list[str]:
        used = (piece.span.label for piece in self.editor.pieces)
        return list(dict.fromkeys([*self._labels, *used]))

    def _ask_label(self, span: Span, then: Callable[[str], object]) -> None:
        title = f"The label of “{span.words(self.editor.text)[:50]}”"
        self.app.push_screen(LabelPicker(title, self._known_labels(), then))

    def _ask_word(
        self,
        question: str,
        words: Mapping[str, Range],
        then: Callable[[Range], object],
        default: Range | None = None,
    ) -> None:
        self._jump = _Jump(question, words, then, default)
        self.redraw()

    def _type_tag(self, jump: _Jump, name: str) -> None:
        typed = jump.typed + name.lower() if len(name) == 1 else ""
        if name == "escape":
            self._jump = None
            self.canvas.untag()
            self.show(self.editor)
        elif word := jump.default if name == "enter" else jump.words.get(typed):
            self._land(jump, word)
        else:
            begun = any(tag.startswith(typed) for tag in jump.words)
            self._jump = jump._replace(typed=typed if begun else "")
            self.redraw()

    def _land(self, jump: _Jump, word: Range) -> None:
        self._jump = None
        self.status.say("")
        jump.then(word)
        if self._jump is None:
            self.canvas.untag()
            self.redraw()

    def _pointed(self, pressed: Range, released: Range) -> None:
        if self._jump:
            self._land(self._jump, released)
        elif pressed != released:
            self._add_over(pressed, released)
        elif (picked := self.editor.picked(*pressed)).current:
            self.editor, self.found = picked, None
            self.redraw()
        else:
            self._go_to(pressed)
