"""The span editor's screen. It knows no task: a subclass says what saving and leaving mean."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from textual import events
from textual.app import ComposeResult
from textual.content import Content

from adjudica.model.span import Range, Span
from adjudica.session.judging.editor import Edge, EditedSpan, SpanEditor, words_in
from adjudica_tui.base import after_escape
from adjudica_tui.bursts import Burst
from adjudica_tui.screens.dialogs import ListPicker, ReaderScreen
from adjudica_tui.screens.editing.jumping import (
    EDITING_HELP,
    EDITING_HINTS,
    MOVES,
    JumpingScreen,
    over,
)
from adjudica_tui.widgets.bars import Hint, KeyBar, TopBar, key_table
from adjudica_tui.widgets.canvas import SELECTED, SETTLED, RuledSpan, RuleStyle

_MOST_FOUND, _CONTEXT = 200, 30


class LabelPicker(ListPicker):
    """Its last row makes a new label of what was typed."""

    def __init__(self, title: str, labels: Sequence[str], then: Callable[[str], object]) -> None:
        super().__init__(title, labels, lambda place: then([*labels, self._typed][place]))
        self._labels, self._typed = labels, ""

    def find(self, query: str) -> Sequence[int]:
        self._typed, labels = query.strip(), self._labels
        found = sorted(super().find(query), key=lambda place: labels[place] != query.strip())
        if not self._typed:
            return range(len(labels))
        return found if self._typed in labels else [*found, len(labels)]

    def label(self, place: int) -> str:
        if place == len(self._labels):
            return f"{self._typed} (a new label)"
        return self._labels[place] or "(no label)"


class WordsPicker(ListPicker):
    """Finds words in a text, from an offset on and then from its start."""

    def __init__(self, text: str, origin: int, then: Callable[[Range], object]) -> None:
        super().__init__("Find words in this document", (), lambda place: then(self._hits[place]))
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

    def label(self, place: int) -> str:
        text, (start, end) = self._document, self._hits[place]
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + 2 * _CONTEXT]
        return f"{before:>{_CONTEXT}}«{text[start:end]}»{after}"


class EditorScreen(JumpingScreen):
    """Takes every key itself and at once, so that a burst stays in order."""

    def __init__(self, editor: SpanEditor, labels: Sequence[str]) -> None:
        super().__init__(editor)
        self._labels = labels
        self.earlier: list[SpanEditor] = []
        """The states before each edit that is not saved."""
        self.top, self.key_bar = TopBar(), KeyBar()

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

    def look_of(self, place: int) -> RuleStyle:
        return SELECTED if place == self.editor.at else SETTLED

    def hints(self) -> Sequence[Sequence[Hint]]:
        if self.is_jumping:
            return [("a-z", "a word's letters"), ("↑ ↓", "scroll")], [("escape", "back")]
        return EDITING_HINTS, [*self.own_keys(), ("undo", "undo"), ("help", "help")]

    def show_help(self) -> None:
        keys = key_table(self.settings, [*EDITING_HELP, *self.own_keys()])
        self.app.push_screen(ReaderScreen("The span editor", keys))

    def head(self, width: int) -> list[Content]:
        """What stands above the text."""
        return []

    def foot(self) -> list[Content]:
        """What covers the last rows of the text."""
        return []

    def other_marks(self) -> list[RuledSpan]:
        return []

    def owner_of(self, span: Span) -> str:
        """Of a span that is being added."""
        return ""

    def compose(self) -> ComposeResult:
        yield from (self.top, self.canvas, self.status, self.key_bar, self.enlarge_notice())

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        editor = self.editor
        marks = [
            RuledSpan(piece.span, self.look_of(place)) for place, piece in enumerate(editor.pieces)
        ]
        marks += (
            [RuledSpan(Span((self.found,)), SELECTED._replace(rule="···"))] if self.found else []
        )
        self.canvas.open(self.head, [*self.other_marks(), *marks], self.foot())
        self.top.show_ends(*self.title_bar())
        self.say_question()
        self.key_bar.show_keys(self.settings, *self.hints())

    def change(self, editor: SpanEditor, edge: Edge | None = None) -> None:
        """Go on to a new state, and bring its selected span, or one edge of it, into sight."""
        if editor.pieces != self.editor.pieces:
            self.earlier.append(self.editor)
        self.show(editor, edge)

    def show(self, editor: SpanEditor, edge: Edge | None = None) -> None:
        self.editor, self.found = editor, None
        self.status.say("")
        self.redraw()
        if editor.current:
            start, end = editor.current.span.extent
            at = end - 1 if edge == "end" else start
            self.canvas.reveal((at, at + 1) if edge else (start, end))

    def heeds(self, key: events.Key, burst: Burst) -> bool:
        """Edges move as fast as their keys repeat, as that saves nothing."""
        if self.is_jumping and not burst.is_pasted:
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
        elif self.is_jumping and action != "theme":
            self.type_tag(name)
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
            self.show(editor.stepped(1 if name == "tab" else -1, self.origin))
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
    def origin(self) -> int:
        editor = self.editor
        last = editor.current or (self.earlier[-1].current if self.earlier else None)
        place = self.found or (last.span.extent if last else self.home)
        start = self.canvas.in_sight[0]
        return max(place[0], start) if place and self.canvas.shows(place) else start

    @property
    def home(self) -> Range | None:
        """What the editor was opened on."""
        return None

    def _try(self, editor: SpanEditor, otherwise: str, edge: Edge | None = None) -> None:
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

    def _add_over(self, words: Range) -> None:
        def add(label: str) -> None:
            span = Span(ranges, label)
            self.change(self.editor.added(EditedSpan(span, self.owner_of(span))))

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
            self.canvas.tag_words(self.origin, (start + 1, end))
            self.ask_word("The first word of the second span:", split)

    def known_labels(self) -> list[str]:
        used = (piece.span.label for piece in self.editor.pieces)
        return list(dict.fromkeys([*self._labels, *used]))

    def label_picker(self, title: str, then: Callable[[str], object]) -> ListPicker:
        return LabelPicker(title, self.known_labels(), then)

    def _ask_label(self, span: Span, then: Callable[[str], object]) -> None:
        title = f"The label of “{span.words(self.editor.text)[:50]}”"
        self.app.push_screen(self.label_picker(title, then))

    def pointed(self, pressed: Range, released: Range) -> None:
        if self.is_jumping:
            super().pointed(pressed, released)
        elif pressed != released:
            self._add_over(over(pressed, released))
        elif (picked := self.editor.picked(*pressed)).current:
            self.editor, self.found = picked, None
            self.redraw()
        else:
            self.go_to(pressed)
