"""Choosing words in a text: by the tags under them, by an offered phrase, or by the mouse."""

from collections.abc import Callable, Mapping
from typing import ClassVar, Literal, NamedTuple

from adjudica.model.span import Range
from adjudica.session.judging.editor import Edge, SpanEditor, StepUnit
from adjudica_tui.base import RoomyScreen
from adjudica_tui.widgets.bars import StatusLine, plain
from adjudica_tui.widgets.canvas import Canvas


class _Jump(NamedTuple):
    """A word is being chosen by its tag."""

    question: str
    then: Callable[[Range], object]
    default: Range | None = None
    whole: Callable[[Range], object] | None = None
    """Takes a drag over several words."""
    typed: str = ""


class JumpingScreen(RoomyScreen):
    """Asks for words, and leaves what becomes of them to whoever asked."""

    SPACED: ClassVar[bool] = False
    """For marking from scratch: tags move no word, and a span's last word needs one letter."""

    def __init__(self, editor: SpanEditor) -> None:
        super().__init__()
        self.editor, self.status = editor, StatusLine()
        self.found: Range | None = None
        """Words that are offered or were searched for, and are no span yet."""
        self.canvas = Canvas(editor.text, editor.first, self.pointed, self.SPACED)
        self._jump: _Jump | None = None

    @property
    def origin(self) -> int:
        """Where the eye is likely to be."""
        raise NotImplementedError

    def redraw(self) -> None:
        raise NotImplementedError

    def show(self, editor: SpanEditor) -> None:
        raise NotImplementedError

    def offered(self, word: Range) -> Range:
        """What Enter takes after a span's first word."""
        return word

    @property
    def is_jumping(self) -> bool:
        return self._jump is not None

    @property
    def is_half_typed(self) -> bool:
        """Whether a tag has been begun, or a span."""
        return bool(self._jump and (self._jump.typed or self._jump.default))

    def scroll_text(self, name: str) -> bool:
        if name in ("up", "down"):
            self.canvas.read_on(3 if name == "down" else -3)
        elif name in ("pageup", "pagedown", " "):
            self.canvas.turn(-1 if name == "pageup" else 1)
        else:
            return False
        return True

    def ask_span(self, what: str, then: Callable[[Range], object]) -> None:
        """By two jumps, by one and Enter for the words that it offers, or by a drag."""

        def from_first(first: Range) -> None:
            self.found = offered = self.offered(first)
            if self.SPACED:
                self.canvas.tag_words(first[0], (first[0], len(self.editor.text)), short=True)
            words = " ".join(self.editor.text[slice(*offered)].split())
            question = f"Its last word, or Enter for “{words[:40]}”:"
            self._begin(_Jump(question, lambda last: then(over(first, last)), offered))

        self.canvas.tag_words(self.origin)
        self._begin(_Jump(f"{what}: its first word", from_first, whole=then))

    def ask_word(self, question: str, then: Callable[[Range], object]) -> None:
        """Among those that the canvas has been told to tag."""
        self._begin(_Jump(question, then))

    def say_question(self) -> None:
        if jump := self._jump:
            self.status.say(plain(f"{jump.question} {jump.typed}", "bold"))

    def _begin(self, jump: _Jump) -> None:
        self._jump = jump
        self.redraw()

    def end_jump(self) -> None:
        self._jump = None
        self.canvas.untag()

    def type_tag(self, name: str) -> None:
        jump = self._jump
        assert jump
        typed, words = jump.typed + name.lower() if len(name) == 1 else "", self.canvas.tagged
        if name == "escape":
            self.end_jump()
            self.show(self.editor)
        elif word := jump.default if name == "enter" else words.get(typed):
            self.land(word)
        else:
            begun = any(tag.startswith(typed) for tag in words)
            self._jump = jump._replace(typed=typed if begun else "")
            self.scroll_text(name)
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
        """The mouse answers the question that is open."""
        if self._jump:
            is_whole = pressed != released and self._jump.whole is not None
            self.land(over(pressed, released) if is_whole else released, is_whole)


def over(one: Range, other: Range) -> Range:
    return min(one[0], other[0]), max(one[1], other[1])


MOVES: Mapping[str, tuple[Edge, Literal[-1, 1], StepUnit]] = {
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
EDITING_HINTS = [("[ ]", "start"), ("← →", "end"), ("r", "relabel"), ("x", "drop"), ("a", "add")]
EDITING_HINTS += [("s", "split"), ("tab", "next span"), ("/", "find")]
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
