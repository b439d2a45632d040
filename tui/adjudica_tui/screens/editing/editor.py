"""The span editor's screen. It knows no task: a subclass says what saving and leaving mean."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import ClassVar, Literal

from textual import events
from textual.app import ComposeResult
from textual.content import Content

from adjudica.base.text import printable_lines
from adjudica.model.ontology import LabelGuidelines
from adjudica.model.span import Range, Span
from adjudica.session.judging.editor import Edge, EditedSpan, SpanEditor, StepUnit, words_in
from adjudica.text.lookup import Lookup
from adjudica_tui.base import after_escape
from adjudica_tui.bursts import Burst
from adjudica_tui.screens.dialogs import ListPicker, ReaderScreen
from adjudica_tui.screens.editing.jumping import (
    JumpingScreen,
    covering_range,
)
from adjudica_tui.widgets.bars import Hint, KeyBar, Panel, TopBar, key_table, plain
from adjudica_tui.widgets.canvas import SELECTED, SETTLED, RuledSpan, RuleStyle

_MOST_FOUND, _CONTEXT = 200, 30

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


class LabelPicker(ListPicker):
    """A list of labels, above the guideline of the one under the cursor.

    If it `takes_new` ones, its last row makes a label of what was typed.
    """

    def __init__(
        self,
        title: str,
        labels: Sequence[str],
        then: Callable[[str], object],
        guidelines: Mapping[str, str] | None = None,
        takes_new: bool = True,
    ) -> None:
        super().__init__(title, labels, lambda index: then([*labels, self._typed][index]))
        self._labels, self._typed, self._takes_new = labels, "", takes_new
        self._guidelines = Lookup([(guidelines or {}).get(label, "") for label in labels])
        self._guideline = Panel(id="label-guideline")

    def compose_rest(self) -> ComposeResult:
        yield from super().compose_rest()
        if any(self._guidelines.names):
            yield self._guideline

    def show_choice(self, index: int | None) -> None:
        self._guideline.show(plain("" if index is None else [*self._guidelines.names, ""][index]))

    def find(self, query: str) -> Sequence[int]:
        self._typed, labels = query.strip(), self._labels
        if not self._typed:
            return range(len(labels))
        by_name = sorted(super().find(query), key=lambda index: labels[index] != self._typed)
        new = [len(labels)] * (self._takes_new and self._typed not in labels)
        return list(dict.fromkeys([*by_name, *self._guidelines.find(query), *new]))

    def label(self, index: int) -> str:
        if index == len(self._labels):
            return f"{self._typed} (a new label)"
        return self._labels[index] or "(no label)"


class WordsPicker(ListPicker):
    """A search for words in a text, from an offset on and then from its start."""

    def __init__(self, text: str, origin: int, then: Callable[[Range], object]) -> None:
        super().__init__("Find words in this document", (), lambda index: then(self._hits[index]))
        self._document, self._origin = text, origin
        self._hits: list[Range] = []

    def find(self, query: str) -> Sequence[int]:
        self._hits = []
        if words := query.split():
            pattern = re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE)
            text, origin = self._document, self._origin
            later = [m.span() for m in islice(pattern.finditer(text, origin), _MOST_FOUND)]
            earlier = (m.span() for m in islice(pattern.finditer(text), _MOST_FOUND))
            self._hits = later + [hit for hit in earlier if hit[0] < origin]
        return range(len(self._hits))

    def label(self, index: int) -> str:
        text, (start, end) = self._document, self._hits[index]
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + 2 * _CONTEXT]
        return f"{before:>{_CONTEXT}}«{text[start:end]}»{after}"


class EditorScreen(JumpingScreen):
    """A span editor that handles every key itself and at once, so that a burst stays in order."""

    SAVES_ONLY_ON_LONE_KEYS = True
    MORE_HELP: ClassVar[Sequence[Hint]] = ()
    """The keys that a subclass adds."""
    TAKES_NEW_LABELS: ClassVar[bool] = True
    guidelines = LabelGuidelines()

    def __init__(self, editor: SpanEditor, labels: Sequence[str]) -> None:
        super().__init__(editor)
        self._labels = labels
        self.history: list[SpanEditor] = []
        """The states before each edit that is not saved."""
        self.top, self.key_bar = TopBar(), KeyBar()

    def save(self) -> None:
        """Act on Enter."""
        raise NotImplementedError

    def cancel(self) -> None:
        """Act on Escape."""
        raise NotImplementedError

    def title_bar(self) -> tuple[Content, Content]:
        """Return the left and the right of the top bar."""
        raise NotImplementedError

    def task_keys(self) -> Sequence[Hint]:
        """Return the hints for the keys that a subclass adds."""
        raise NotImplementedError

    def other_key(self, action: str) -> None:
        """Act on a key that is not the editor's, by its action in the settings."""

    def intercept_key(self, name: str, action: str) -> bool:
        """Handle a key before the editor does, and return whether it is used up."""
        return False

    def style_of(self, index: int) -> RuleStyle:
        return SELECTED if index == self.editor.selected_index else SETTLED

    def hints(self) -> Sequence[Sequence[Hint]]:
        if self.is_jumping:
            return [("a-z", "a word's letters"), ("↑ ↓", "scroll")], [("escape", "back")]
        return EDITING_HINTS, [*self.task_keys(), ("undo", "undo"), ("help", "help")]

    def show_help(self) -> None:
        keys = key_table(self.settings, [*EDITING_HELP, *self.MORE_HELP, *self.task_keys()])
        page = Content("\n\n").join([keys, *self.more_help()])
        self.app.push_screen(ReaderScreen("The span editor", page))

    def more_help(self) -> list[Content]:
        """Return what stands under the keys in the help."""
        return [Content(printable_lines(text))] if (text := self.guidelines.text) else []

    def head(self, width: int) -> list[Content]:
        """Return the rows that stand above the text."""
        return []

    def foot(self) -> list[Content]:
        """Return the rows that cover the end of the text."""
        return []

    def other_marks(self) -> list[RuledSpan]:
        """Return what is drawn in the text but cannot be edited."""
        return []

    def owner_of(self, span: Span) -> str:
        """Return the owner of a span that is being added."""
        return ""

    def compose(self) -> ComposeResult:
        yield from (self.top, self.canvas, self.status, self.key_bar, self.enlarge_notice())

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        editor = self.editor
        marks = [
            RuledSpan(piece.span, self.style_of(index)) for index, piece in enumerate(editor.pieces)
        ]
        marks += (
            [RuledSpan(Span((self.candidate,)), SELECTED._replace(rule="···"))]
            if self.candidate
            else []
        )
        self.canvas.open(self.head, [*self.other_marks(), *marks], self.foot())
        self.top.show_ends(*self.title_bar())
        self.say_question()
        self.key_bar.show_keys(self.settings, *self.hints())

    def change(self, editor: SpanEditor, edge: Edge | None = None) -> None:
        """Go on to a new state, and bring its selected span, or one edge of it, into sight."""
        if editor.select(None) != self.editor.select(None):
            self.history.append(self.editor)
        self.show(editor, edge)

    def show(self, editor: SpanEditor, edge: Edge | None = None) -> None:
        self.editor, self.candidate = editor, None
        self.status.say("")
        self.redraw()
        if editor.current:
            start, end = editor.current.span.extent
            at = end - 1 if edge == "end" else start
            self.canvas.reveal((at, at + 1) if edge else (start, end))

    def accepts_fast_key(self, key: events.Key, burst: Burst) -> bool:
        """Let edges move as fast as their keys repeat, as that saves nothing."""
        if self.is_jumping and not burst.is_pasted:
            return True
        if (
            key.key in ("enter", "x")
            or self.settings.editing_action(key.key, key.character) == "undo"
        ):
            return False
        return not (key.is_printable and (burst.ignored or burst.is_pasted))

    async def press(self, key: events.Key) -> bool:
        action = self.settings.editing_action(key.key, key.character)
        name = key.character if key.is_printable and key.character else key.key
        if key.key.startswith("alt+") or (not action and after_escape(key)):
            await self.press(events.Key("escape", None))
            await self.press_after_escape(key)
        elif self.intercept_key(name, action):
            pass
        elif self._jump and action != "theme":
            self.type_tag(name)
        elif not self._edit(name) and not self._navigate(name):
            if action == "help":
                self.show_help()
            elif action == "undo" and self.history:
                self.show(self.history.pop())
            else:
                self.other_key(action)
                return action != "theme"
        return True

    def _navigate(self, name: str) -> bool:
        canvas, editor = self.canvas, self.editor
        if name in ("tab", "shift+tab"):
            if editor.current and not canvas.shows(editor.current.span.extent):
                editor = editor.select(None)
            self.show(editor.select_next(1 if name == "tab" else -1, self.origin))
        elif self.scroll_text(name):
            self.redraw()
        elif name == "/":
            self.app.push_screen(WordsPicker(editor.text, self.origin, self.go_to))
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
            self._change_or_refuse(
                editor.move_edge(*MOVES[name]), "That edge can go no further.", MOVES[name][0]
            )
        elif name == "x":
            self.change(editor.drop())
        elif name == "r":
            self._ask_label(editor.current.span, lambda to: self.change(editor.relabel(to)))
        elif name == "j":
            self._change_or_refuse(editor.join_next(), "No span follows this one.", "end")
        else:
            self._split(editor.current.span)
        return True

    @property
    def origin(self) -> int:
        editor = self.editor
        last = editor.current or (self.history[-1].current if self.history else None)
        extent = self.candidate or (last.span.extent if last else self.home)
        start = self.canvas.visible_range[0]
        return max(extent[0], start) if extent and self.canvas.shows(extent) else start

    @property
    def home(self) -> Range | None:
        """The range that the editor was opened on."""
        return None

    def _change_or_refuse(self, editor: SpanEditor, refusal: str, edge: Edge | None = None) -> None:
        if editor is self.editor:
            self.status.refuse(refusal)
        else:
            self.change(editor, edge)

    def go_to(self, words: Range) -> None:
        """Select the span on some words, or offer to add one there."""
        editor = self.editor.select(None).select_at(*words)
        self.show(editor)
        if not editor.current or editor.current.span.extent != words:
            self.candidate = words
            self.status.say("a adds a span on the words found.")
            self.redraw()
        self.canvas.reveal(words)

    def _add(self) -> None:
        if self.candidate:
            self._add_over(self.candidate)
        else:
            self.ask_span("The new span", self._add_over)

    def _add_over(self, words: Range) -> None:
        def add(label: str) -> None:
            span = Span(ranges, label)
            self.change(self.editor.add(EditedSpan(span, self.owner_of(span))))

        self.candidate = words
        ranges = (self.candidate,)
        if len(labels := self.known_labels()) > 1:
            self.redraw()
            self._ask_label(Span(ranges), add)
        else:
            add(labels[0] if labels else "")

    def _split(self, span: Span) -> None:
        def split(word: Range) -> None:
            self._change_or_refuse(self.editor.split(word[0]), "That word is not inside the span.")

        start, end = span.extent
        words = [*words_in(self.editor.text, start + 1, end)]
        if not words:
            self.status.refuse("One word cannot be split. Shorten it with <, and add the rest.")
        elif len(words) == 1:
            split(words[0])
        else:
            self.canvas.tag_words(self.origin, (start + 1, end))
            self.ask_word("The first word of the second span:", split)

    def known_labels(self) -> list[str]:
        used = (piece.span.label for piece in self.editor.pieces)
        return list(dict.fromkeys([*self._labels, *used]))

    def _ask_label(self, span: Span, then: Callable[[str], object]) -> None:
        title = f"The label of “{span.words(self.editor.text)[:50]}”"
        labels, guidelines = self.known_labels(), self.guidelines.by_label
        self.app.push_screen(LabelPicker(title, labels, then, guidelines, self.TAKES_NEW_LABELS))

    def point_at(self, pressed: Range, released: Range) -> None:
        if self.is_jumping:
            super().point_at(pressed, released)
        elif pressed != released:
            self._add_over(covering_range(pressed, released))
        elif (editor := self.editor.select_at(*pressed)).current:
            self.editor, self.candidate = editor, None
            self.redraw()
        else:
            self.go_to(pressed)
