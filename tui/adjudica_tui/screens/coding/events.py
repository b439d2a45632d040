"""Marking events: a type by search, and then each role in the text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import ClassVar, cast

from msgspec import convert
from textual import events
from textual.content import Content

from adjudica.base.text import printable_lines
from adjudica.io.ontology import subcode_guideline
from adjudica.model.event import Event
from adjudica.model.ontology import Code
from adjudica.model.span import Range, Span
from adjudica.session.judging.editor import Edge, SpanEditor, word_at
from adjudica.session.unsaved import Edits
from adjudica.tasks.coding.draft import CodingDraft
from adjudica.tasks.coding.form import TRIGGER, EventForm, UnsavedEvent, fillers, pieces_of
from adjudica.tasks.coding.kind import Annotation, EventCoding, spans_of
from adjudica.text.lookup import Lookup
from adjudica_tui.bursts import Burst
from adjudica_tui.screens.coding import content
from adjudica_tui.screens.coding.document import CodingScreen
from adjudica_tui.screens.editing.editor import MOVES, WordsPicker
from adjudica_tui.widgets.bars import Hint, list_row, plain
from adjudica_tui.widgets.canvas import FILLED, MARKED, SELECTED, RuledSpan, RuleStyle
from adjudica_tui.widgets.excerpt import wrap_truncated

_SEARCH_KEYS: list[list[Hint]] = [
    [("a-z 0-9", "search names and guidelines"), ("↑ ↓", "choose"), ("enter", "pick")],
    [("escape", "cancel")],
]
_ROWS, _GUIDELINE_ROWS = 5, 4
_MOVES = {"up": -1, "down": 1, "pageup": -_ROWS, "pagedown": _ROWS}


@lru_cache(maxsize=2**12)
def _marks_of(event: Event) -> list[RuledSpan]:
    """Return an event's marks, cached because every save draws those of all events."""
    return [RuledSpan(span, MARKED) for span in spans_of(event)]


class TypeSearch:
    """The search for an event's type. Names match first, then guidelines."""

    def __init__(
        self,
        kind: EventCoding,
        types: Sequence[Code],
        recent: Sequence[str],
        then: Callable[[str], object],
    ) -> None:
        self._kind, self._codes, self.then = kind, [entry.code for entry in types], then
        self._names = Lookup([*map(kind.named, self._codes)])
        self._guidelines = Lookup(
            [
                subcode_guideline(kind.ontology, t.code)
                if t.code != t.top
                else content.guideline(kind, t.code)
                for t in types
            ]
        )
        self._recent = [self._codes.index(code) for code in recent if code in self._codes]
        self._cursor = 0
        self._search("")

    @property
    def code(self) -> str | None:
        """The code under the cursor."""
        return self._codes[self._matches[self._cursor]] if self._matches else None

    def press(self, name: str) -> None:
        if name in _MOVES:
            self._cursor = max(0, min(self._cursor + _MOVES[name], len(self._matches) - 1))
        elif name == "backspace":
            self._search(self._query[:-1])
        elif len(name) == 1:
            self._search(self._query + name)

    def rows(self, width: int) -> list[Content]:
        first = max(0, min(self._cursor - _ROWS // 2, len(self._matches) - _ROWS))
        options = [
            list_row(self._names.names[index], row - self._cursor)
            for row, index in enumerate(self._matches[first : first + _ROWS], first)
        ] or [plain("  Nothing matches.", "dim")]
        guideline = plain(content.guideline(self._kind, self.code) if self.code else "", "dim")
        lines = [
            content.title_rule(plain(f"Which type? {self._query}▏", "bold"), "", width),
            *(line.truncate(width, ellipsis=True) for line in options),
            *[Content()] * (_ROWS - len(options)),
            *wrap_truncated(guideline, width, _GUIDELINE_ROWS),
        ]
        return lines + [Content()] * (1 + _ROWS + _GUIDELINE_ROWS - len(lines))

    def _search(self, query: str) -> None:
        words = query.casefold().split()

        by_name = self._names.find(query, len(self._codes))
        by_guideline = (
            self._guidelines.find(query) if words and not query.strip().isdecimal() else ()
        )
        matches = dict.fromkeys([*(() if words else self._recent), *by_name, *by_guideline])
        self._query, self._matches, self._cursor = query, list(matches), 0


class EventScreen(CodingScreen):
    """The screen for coding events. Its editor holds the selected event, or the one in the form."""

    SAVED_VERB: ClassVar[str] = "Saved"
    """The word with which the status line confirms a finished event."""

    def __init__(self, draft: CodingDraft, can_switch_role: bool, welcome: str) -> None:
        super().__init__(draft, can_switch_role, welcome)
        self._coding = cast(EventCoding, draft.kind)
        self._event: Event | None = None
        self._form: EventForm | None = None
        self._search: TypeSearch | None = None
        self._recent: list[str] = []
        self._marks: list[RuledSpan] = []

    @property
    def selected(self) -> Annotation | None:
        return self._event

    @property
    def is_jumping(self) -> bool:
        """Whether an event is being made, when every letter is part of a search or a tag."""
        return bool(self._form or self._search)

    def select(self, annotation: Annotation | None) -> None:
        self._form, self._event = None, annotation if isinstance(annotation, Event) else None
        self._marks = [*chain.from_iterable(map(_marks_of, self.answer.events))]
        self.end_jump()
        self.show(SpanEditor(self.editor.text, pieces_of(self._event) if self._event else ()))

    def unsaved_edits(self) -> Edits:
        form = self._form
        if form is None or form.event(self.editor) == form.replaces:
            return {}
        return {"event": UnsavedEvent.of(form, self.editor)}

    def restore_edits(self, edits: Edits) -> None:
        super().restore_edits(edits)
        if edits["item"] == self.item_id:
            self.restore_form(edits)

    def restore_form(self, edits: Edits) -> None:
        """Reopen the event that was being filled in, if there was one."""
        if "event" not in edits:
            return
        form, editor = convert(edits["event"], UnsavedEvent).reopen(self._coding, self._text)
        self.select(form.original if form.original in self.answer.events else None)
        if editor.pieces:
            self.canvas.reveal(editor.pieces[0].span.extent)
        self._ask(form, editor)

    def other_marks(self) -> list[RuledSpan]:
        return self._marks

    def style_of(self, index: int) -> RuleStyle:
        return SELECTED if self._form is None or index == self.editor.selected_index else FILLED

    def change(self, editor: SpanEditor, edge: Edge | None = None) -> None:
        self.show(editor, edge)

    def foot(self) -> list[Content]:
        """Return the rows of a search that the panel has no room for."""
        width, height = self.panel_size
        return self._search.rows(width)[:-height] if self._search else []

    def panel_rows(self) -> list[Content]:
        if self._search:
            width, height = self.panel_size
            return self._search.rows(width)[-height:]
        if not (form := self._form):
            return super().panel_rows()
        rows = content.form_rows(form, self.editor, *self.panel_size)
        return [self.rule(content.form_title(form)), *rows]

    def hints(self) -> Sequence[Sequence[Hint]]:
        if self._search:
            return _SEARCH_KEYS
        if self._form:
            return content.LAST_WORD_KEYS if self.candidate else content.FORM_KEYS
        return [self._worded(content.LIST_KEYS) if self.item else [], self.task_keys()]

    def marking_help(self) -> Sequence[Hint]:
        return self._worded(content.EVENT_HELP)

    def _worded(self, hints: Sequence[Hint]) -> list[Hint]:
        return [(key, self.kind.worded(meaning)) for key, meaning in hints]

    def more_help(self) -> list[Content]:
        guideline = content.guideline(self._coding, self._form.code) if self._form else ""
        return [Content(printable_lines(guideline))] if guideline else []

    def accepts_fast_key(self, key: events.Key, burst: Burst) -> bool:
        if self.is_jumping:
            return not (burst.is_pasted or burst.ignored)
        is_deleting = self.settings.editing_action(key.key, key.character) == "none"
        return super().accepts_fast_key(key, burst) and not is_deleting

    def intercept_key(self, name: str, action: str) -> bool:
        if self._search:
            self._press_in_search(self._search, name)
            return True
        if self._form:
            return self._press_in_form(self._form, name, action)
        if super().intercept_key(name, action):
            return True
        if action == "next_mark" or name in ("shift+tab", "left", "right"):
            self._step(-1 if name in ("shift+tab", "left") else 1)
        elif action in ("edit", "none") or name == "v":
            self._act_on_selected("copy" if name == "v" and not action else action)
        elif name == "a":
            self._ask_type(
                lambda code: self._ask(EventForm(self._coding, code), SpanEditor(self._text))
            )
        else:
            return name in (*MOVES, "x", "r", "s", "j")
        return True

    def on_mouse_scroll_down(self) -> None:
        if self._search:
            self._search.press("down")

    def on_mouse_scroll_up(self) -> None:
        if self._search:
            self._search.press("up")

    def go_to(self, words: Range) -> None:
        self.candidate = words
        self.canvas.reveal(words)
        self.redraw()

    def point_at(self, pressed: Range, released: Range) -> None:
        if self.is_jumping:
            if self._form and not self._search and content.form_question(self._form, self.editor):
                super().point_at(pressed, released)
            return
        word = Span((pressed,))
        under_word = [e for e in self.answer.events if any(map(word.overlaps, spans_of(e)))]
        index = under_word.index(self._event) + 1 if self._event in under_word else 0
        self.select(under_word[index % len(under_word)] if under_word else None)
        self.status.say(
            self.kind.worded("a starts an event, whose roles you can then click.")
            * (not under_word)
        )

    @property
    def _text(self) -> str:
        return self.editor.text

    def _step(self, by: int) -> None:
        if not (marked := self.answer.events):
            self.status.say(self.kind.worded("No event is marked yet. a adds one."))
            return
        if self._event in marked:
            index = marked.index(self._event) + by
        else:
            top = self.canvas.visible_range[0]
            index = sum(spans_of(event)[0].extent[0] < top for event in marked) - (by < 0)
        self._reveal_event(marked[index % len(marked)])

    def _reveal_event(self, event: Event) -> None:
        self.select(event)
        extents = [span.extent for span in spans_of(event)]
        self.canvas.reveal((min(extents)[0], max(end for _, end in extents)))
        self.redraw()

    def _act_on_selected(self, action: str) -> None:
        if not (event := self._event):
            self.status.refuse(self.kind.worded("No event is selected. Tab selects one."))
        elif action != "none":
            self._reveal_event(event)
            form = EventForm(self._coding, event.type, event, is_edit=action == "edit")
            self._go_to_role(form, 0)
        elif not any(self.canvas.shows(span.extent) for span in spans_of(event)):
            self._reveal_event(event)
            self.status.refuse(
                self.kind.worded("Nothing changed, as the event was off the screen. Here it is.")
            )
        elif self.revise([other for other in self.answer.events if other != event], None):
            self.status.say(f"Deleted. {self.settings.label('undo')} brings it back.")

    def _ask_type(self, then: Callable[[str], object]) -> None:
        assert self.item
        self._search = TypeSearch(self._coding, self._coding.types(self.item), self._recent, then)
        self.end_jump()
        self.status.say("")
        self.redraw()

    def _press_in_search(self, search: TypeSearch, name: str) -> None:
        if name == "enter" and search.code:
            self._search = None
            search.then(search.code)
        elif name == "escape" and self._form:
            self._search = None
            self._ask(self._form, self.editor)
        else:
            self._search = None if name == "escape" else search
            search.press(name)
            self.redraw()

    def _ask(self, form: EventForm, editor: SpanEditor) -> None:
        """Go on to a new state of the event, and ask for the words that it wants next."""
        self._form, self.editor, self.candidate = form, editor, None
        if question := content.form_question(form, editor):
            self.ask_span(question, self._fill_role)
        else:
            self.end_jump()
            self.redraw()
            self.status.say(self.kind.worded("Enter saves this event."))

    def _fill_role(self, words: Range) -> None:
        assert self._form
        self._ask(*self._form.fill(self.editor, words))

    def _go_to_role(self, form: EventForm, index: int) -> None:
        form = form.ask_for(index)
        pieces = fillers(form.role, self.editor) if form.role else []
        self._ask(form, self.editor.select(pieces[-1]) if pieces else self.editor)

    def _press_in_form(self, form: EventForm, name: str, action: str) -> bool:
        """Handle a key in the form. Letters, scrolling and a last word are left to the editor."""
        is_letter = len(name) == 1 and name.isalpha()
        if action == "help" and not is_letter:
            self.show_help()
        elif name in ("escape", "backspace") and (self.is_half_typed or form.wants != "filler"):
            self._ask(form if self.is_half_typed else form.ask_for(form.at), self.editor)
        elif name in ("up", "down", "pageup", "pagedown", " ") or action == "theme":
            return False
        elif is_letter or (self.candidate and name == "enter"):
            return not content.form_question(form, self.editor)
        elif self.candidate and name in ("tab", "=", "+", *MOVES):
            self.choose_words(self.candidate)
            return name == "tab" or self.intercept_key(name, action)
        elif name in ("tab", "shift+tab"):
            self._go_to_role(form, form.at + (1 if name == "tab" else -1))
        elif name.isdecimal() and 0 < (int(name) or 10) <= len(form.roles):
            self._go_to_role(form, (int(name) or 10) - 1)
        else:
            self._change_form(form, name)
        return True

    def _change_form(self, form: EventForm, name: str) -> None:
        if name == "enter":
            self._save_event(form)
        elif name == "escape":
            self.select(self._event)
            self.status.say("Cancelled.")
        elif name in ("backspace", "delete"):
            self._ask(*form.clear_filler(self.editor))
        elif name == "#":
            self._ask_type(lambda code: self._ask(*form.change_type(self.editor, code)))
        elif name == "/" and content.form_question(form, self.editor):
            self.app.push_screen(
                WordsPicker(self._text, self.canvas.visible_range[0], self._take_search_result)
            )
        elif name in ("=", "+", *MOVES):
            self._change_filler(form, name)

    def _change_filler(self, form: EventForm, name: str) -> None:
        if not (filler := form.filler(self.editor)):
            self.status.refuse("That goes with a role's words. Mark them first.")
        elif name in MOVES:
            self._ask(form, self.editor.move_edge(*MOVES[name]))
        elif name == "=" and filler.span.label != TRIGGER.name:
            self._ask(replace(form, wants="antecedent"), self.editor)
        elif name == "+" and form.takes_several(filler.span.label):
            self._ask(replace(form, at=form.role_index(filler), wants="another"), self.editor)
        elif name == "+":
            role = filler.span.label.strip("()")
            self.status.refuse(
                f"{self.kind.worded('An event')} has one {role}. Save it, and v copies it."
            )
        else:
            self.status.refuse("A trigger has no antecedent.")

    def _take_search_result(self, words: Range) -> None:
        assert self._form
        whole = word_at(self._text, words[0])[0], word_at(self._text, words[1] - 1)[1]
        self._ask(self._form, self.editor)
        self.canvas.reveal(whole)
        self.choose_words(whole)

    def _save_event(self, form: EventForm) -> None:
        event, marked = form.event(self.editor), self.answer.events
        if not spans_of(event):
            self.status.refuse(self.kind.worded("Mark some words first. Esc cancels the event."))
        elif event in marked and event != form.replaces:
            self._reveal_event(event)
            self.status.refuse(
                self.kind.worded("That event is here already, so nothing was added.")
            )
        elif self.revise([*(other for other in marked if other != form.replaces), event], event):
            self._recent = [event.type, *(code for code in self._recent if code != event.type)]
            if not any(self.canvas.shows(span.extent) for span in spans_of(event)):
                self._reveal_event(event)
            number = self.answer.events.index(event) + 1
            self.status.say(self.kind.worded(f"{self.SAVED_VERB} as event {number}."))
