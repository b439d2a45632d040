"""Choosing words in a text: by the tags under them, by an offered phrase, or by the mouse."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from adjudica.model.span import Range
from adjudica.session.judging.editor import SpanEditor
from adjudica_tui.base import MinimumSizeScreen
from adjudica_tui.widgets.bars import StatusLine, plain
from adjudica_tui.widgets.canvas import Canvas


class _Jump(NamedTuple):
    """A question that is answered by typing a word's tag."""

    question: str
    then: Callable[[Range], object]
    default: Range | None = None
    whole: Callable[[Range], object] | None = None
    """What takes a drag over several words."""
    typed: str = ""


class JumpingScreen(MinimumSizeScreen):
    """A screen that asks for words in its text, and passes them to whoever asked."""

    SPACED: ClassVar[bool] = False
    """Whether rows leave room for tags, so that no word moves, and a last word needs one letter."""

    def __init__(self, editor: SpanEditor) -> None:
        super().__init__()
        self.editor, self.status = editor, StatusLine()
        self.candidate: Range | None = None
        """Words that are offered or were searched for, and are no span yet."""
        self.canvas = Canvas(editor.text, editor.first, self._point_and_keep, self.SPACED)
        self._jump: _Jump | None = None
        self._asked: _Jump | None = None

    @property
    def origin(self) -> int:
        """The offset at which the eye is likely to be."""
        raise NotImplementedError

    def redraw(self) -> None:
        raise NotImplementedError

    def show(self, editor: SpanEditor) -> None:
        raise NotImplementedError

    def suggest_span(self, word: Range) -> Range:
        """Return the words that Enter takes after a span's first word."""
        return word

    @property
    def is_jumping(self) -> bool:
        return self._jump is not None

    @property
    def is_half_typed(self) -> bool:
        """Whether a tag has been begun, or a span."""
        return bool(self._jump and (self._jump.typed or self._jump.default))

    def scroll_text(self, name: str) -> bool:
        """Scroll if a key is one that does, and return whether it was."""
        if name in ("up", "down"):
            self.canvas.scroll_rows(3 if name == "down" else -3)
        elif name in ("pageup", "pagedown", " "):
            self.canvas.scroll_pages(-1 if name == "pageup" else 1)
        else:
            return False
        return True

    def ask_span(self, what: str, then: Callable[[Range], object]) -> None:
        """Ask for a span: by two tags, by one and Enter for the words offered, or by a drag."""

        def from_first(first: Range) -> None:
            self.candidate = offered = self.suggest_span(first)
            if self.SPACED:
                self.canvas.tag_words(first[0], (first[0], len(self.editor.text)), short=True)
            words = " ".join(self.editor.text[slice(*offered)].split())
            question = f"Its last word, or Enter for “{words[:40]}”:"
            self._begin(_Jump(question, lambda last: then(covering_range(first, last)), offered))

        self.canvas.tag_words(self.origin)
        self._begin(_Jump(f"{what}: its first word", from_first, whole=then))

    def ask_word(self, question: str, then: Callable[[Range], object]) -> None:
        """Ask for one of the words that the canvas has been told to tag."""
        self._begin(_Jump(question, then))

    def say_question(self) -> None:
        """Show the question if it has changed, so that a mere redraw hides no warning."""
        if (jump := self._jump) and jump is not self._asked:
            self._asked = jump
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
            self.choose_words(word)
        else:
            begun = any(tag.startswith(typed) for tag in words)
            self._jump = jump._replace(typed=typed if begun else "")
            self.scroll_text(name)
            self.redraw()

    def choose_words(self, words: Range, is_whole: bool = False) -> None:
        """Answer the question that is open."""
        jump, self._jump = self._jump, None
        assert jump
        self.status.say("")
        (jump.whole if is_whole and jump.whole else jump.then)(words)
        if self._jump is None:
            self.canvas.untag()
            self.redraw()

    def _point_and_keep(self, pressed: Range, released: Range) -> None:
        self.point_at(pressed, released)
        self.base_app.keep_edits()

    def point_at(self, pressed: Range, released: Range) -> None:
        """Answer the open question with the words under a click or a drag."""
        if self._jump:
            is_whole = pressed != released and self._jump.whole is not None
            self.choose_words(covering_range(pressed, released) if is_whole else released, is_whole)


def covering_range(first: Range, second: Range) -> Range:
    return min(first[0], second[0]), max(first[1], second[1])
