"""Marking events: a type by search, and then each role in the text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar, cast

from textual import events
from textual.content import Content

from adjudica.base.text import printable_lines
from adjudica.io.ontology import subcode_guideline
from adjudica.model.event import Event
from adjudica.model.ontology import Code
from adjudica.model.span import Range, Span
from adjudica.session.judging.editor import Edge, SpanEditor, word_at
from adjudica.tasks.coding.draft import CodingDraft
from adjudica.tasks.coding.form import TRIGGER, EventForm, fillers, pieces_of
from adjudica.tasks.coding.kind import Annotation, EventCoding, spans_of
from adjudica.text.lookup import Lookup
from adjudica_tui.bursts import Burst
from adjudica_tui.screens.coding import content
from adjudica_tui.screens.coding.document import CodingScreen
from adjudica_tui.screens.editing.editor import WordsPicker
from adjudica_tui.screens.editing.jumping import MOVES
from adjudica_tui.widgets.bars import Hint, plain
from adjudica_tui.widgets.canvas import FILLED, MARKED, SELECTED, RuledSpan, RuleStyle
from adjudica_tui.widgets.excerpt import shortened

KEYS: list[list[Hint]] = [
    [("a-z 0-9", "search names and guidelines"), ("↑ ↓", "choose"), ("enter", "pick")],
    [("escape", "cancel")],
]
_ROWS, _GUIDELINE_ROWS = 5, 4
_MOVES = {"up": -1, "down": 1, "pageup": -_ROWS, "pagedown": _ROWS}


class TypeSearch:
    """Names come first, then the types whose guideline has the words."""

    def __init__(
        self,
        kind: EventCoding,
        types: Sequence[Code],
        recent: Sequence[str],
        then: Callable[[str], object],
    ) -> None:
        self._kind, self._codes, self.then = kind, [each.code for each in types], then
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
        """The one under the cursor."""
        return self._codes[self._found[self._cursor]] if self._found else None

    def press(self, name: str) -> None:
        if name in _MOVES:
            self._cursor = max(0, min(self._cursor + _MOVES[name], len(self._found) - 1))
        elif name == "backspace":
            self._search(self._query[:-1])
        elif len(name) == 1:
            self._search(self._query + name)

    def rows(self, width: int) -> list[Content]:
        first = max(0, min(self._cursor - _ROWS // 2, len(self._found) - _ROWS))
        listed = [
            plain(f"> {self._names.names[place]}", "bold reverse")
            if row == self._cursor
            else plain(f"  {self._names.names[place]}")
            for row, place in enumerate(self._found[first : first + _ROWS], first)
        ] or [plain("  Nothing matches.", "dim")]
        told = plain(content.guideline(self._kind, self.code) if self.code else "", "dim")
        lines = [
            content.rule(plain(f"Which type? {self._query}▏", "bold"), "", width),
            *(each.truncate(width, ellipsis=True) for each in listed),
            *[Content()] * (_ROWS - len(listed)),
            *shortened(told, width, _GUIDELINE_ROWS),
        ]
        return lines + [Content()] * (1 + _ROWS + _GUIDELINE_ROWS - len(lines))

    def _search(self, query: str) -> None:
        words = query.casefold().split()

        def is_inside_a_word(place: int) -> bool:
            return not all(
                f" {word}" in f" {self._names.names[place].casefold()}" for word in words
            )

        named = sorted(self._names.find(query, len(self._codes)), key=is_inside_a_word)
        described = self._guidelines.find(query) if words and not query.strip().isdecimal() else ()
        found = dict.fromkeys([*(() if words else self._recent), *named, *described])
        self._query, self._found, self._cursor = query, list(found), 0


class EventScreen(CodingScreen):
    """The editor holds one event: the selected one, or the one that a `form` is making."""

    KEPT: ClassVar[str] = "Saved"
    """What has become of an event once it is finished."""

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
        """While an event is being made, every letter is part of a search or a tag."""
        return bool(self._form or self._search)

    def select(self, find: Annotation | None) -> None:
        self._form, self._event = None, find if isinstance(find, Event) else None
        spans = {span for event in self.answer.events for span in spans_of(event)}
        self._marks = [RuledSpan(span, MARKED) for span in spans]
        self.end_jump()
        self.show(SpanEditor(self.editor.text, pieces_of(self._event) if self._event else ()))

    def other_marks(self) -> list[RuledSpan]:
        return self._marks

    def look_of(self, place: int) -> RuleStyle:
        return SELECTED if self._form is None or place == self.editor.at else FILLED

    def change(self, editor: SpanEditor, edge: Edge | None = None) -> None:
        self.show(editor, edge)

    def foot(self) -> list[Content]:
        """A search needs more rows than the panel has."""
        width, height = self.panel_size
        return self._search.rows(width)[:-height] if self._search else []

    def panel_rows(self) -> list[Content]:
        if self._search:
            width, height = self.panel_size
            return self._search.rows(width)[-height:]
        if not (form := self._form):
            return super().panel_rows()
        rows = content.rows(form, self.editor, *self.panel_size)
        return [self.rule(content.title(form)), *rows]

    def hints(self) -> Sequence[Sequence[Hint]]:
        if self._search:
            return KEYS
        if self._form:
            return content.LAST_WORD_KEYS if self.found else content.FORM_KEYS
        return [content.LIST_KEYS if self.item else [], self.own_keys()]

    def marking_help(self) -> Sequence[Hint]:
        return content.HELP

    def more_help(self) -> list[Content]:
        guideline = content.guideline(self._coding, self._form.code) if self._form else ""
        return [Content(printable_lines(guideline))] if guideline else []

    def heeds(self, key: events.Key, burst: Burst) -> bool:
        if self.is_jumping:
            return not (burst.is_pasted or burst.ignored)
        is_deleting = self.settings.site_action(key.key, key.character) == "none"
        return super().heeds(key, burst) and not is_deleting

    def act(self, name: str, action: str) -> bool:
        if self._search:
            self._choose(self._search, name)
            return True
        if self._form:
            return self._fill_in(self._form, name, action)
        if super().act(name, action):
            return True
        if action == "next_mark" or name in ("shift+tab", "left", "right"):
            self._step(-1 if name in ("shift+tab", "left") else 1)
        elif action in ("edit", "none") or name == "v":
            self._with_selected("copy" if name == "v" and not action else action)
        elif name == "a":
            self._ask_type(
                lambda code: self._ask(EventForm(self._coding, code), SpanEditor(self._text))
            )
        else:
            return name in (*MOVES, "x", "r", "s", "j")
        return True

    def go_to(self, words: Range) -> None:
        self.found = words
        self.canvas.reveal(words)
        self.redraw()

    def pointed(self, pressed: Range, released: Range) -> None:
        if self.is_jumping:
            if self._form and not self._search and content.question(self._form, self.editor):
                super().pointed(pressed, released)
            return
        word = Span((pressed,))
        there = [e for e in self.answer.events if any(map(word.overlaps, spans_of(e)))]
        place = there.index(self._event) + 1 if self._event in there else 0
        self.select(there[place % len(there)] if there else None)
        self.status.say("a starts an event, whose roles you can then click." * (not there))

    @property
    def _text(self) -> str:
        return self.editor.text

    def _step(self, by: int) -> None:
        if not (every := self.answer.events):
            self.status.say("No event is marked yet. a adds one.")
            return
        if self._event in every:
            place = every.index(self._event) + by
        else:
            top = self.canvas.in_sight[0]
            place = sum(spans_of(each)[0].extent[0] < top for each in every) - (by < 0)
        self._bring(every[place % len(every)])

    def _bring(self, event: Event) -> None:
        self.select(event)
        extents = [span.extent for span in spans_of(event)]
        self.canvas.reveal((min(extents)[0], max(end for _, end in extents)))
        self.redraw()

    def _with_selected(self, action: str) -> None:
        if not (event := self._event):
            self.status.refuse("No event is selected. Tab selects one.")
        elif action != "none":
            self._bring(event)
            form = EventForm(self._coding, event.type, event if action == "edit" else None)
            self._turn_to(form, 0)
        elif not any(self.canvas.shows(span.extent) for span in spans_of(event)):
            self._bring(event)
            self.status.refuse("Nothing changed, as the event was off the screen. Here it is.")
        elif self.revise([each for each in self.answer.events if each != event], None):
            self.status.say(f"Deleted. {self.settings.label('undo')} brings it back.")

    def _ask_type(self, then: Callable[[str], object]) -> None:
        assert self.item
        self._search = TypeSearch(self._coding, self._coding.types(self.item), self._recent, then)
        self.end_jump()
        self.status.say("")
        self.redraw()

    def _choose(self, search: TypeSearch, name: str) -> None:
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
        self._form, self.editor, self.found = form, editor, None
        if question := content.question(form, editor):
            self.ask_span(question, self._marked)
        else:
            self.end_jump()
            self.redraw()
            self.status.say("Enter saves this event.")

    def _marked(self, words: Range) -> None:
        assert self._form
        self._ask(*self._form.marked(self.editor, words))

    def _turn_to(self, form: EventForm, place: int) -> None:
        form = form.asking(place)
        own = fillers(form.role, self.editor) if form.role else []
        self._ask(form, self.editor.selecting(own[-1]) if own else self.editor)

    def _fill_in(self, form: EventForm, name: str, action: str) -> bool:
        """Letters and scrolling are left to the editor, as is all that concerns a last word."""
        is_letter = len(name) == 1 and name.isalpha()
        if action == "help" and not is_letter:
            self.show_help()
        elif name in ("escape", "backspace") and (self.is_half_typed or form.wants != "filler"):
            self._ask(form if self.is_half_typed else form.asking(form.at), self.editor)
        elif name in ("up", "down", "pageup", "pagedown", " ") or action == "theme":
            return False
        elif is_letter or (self.found and name == "enter"):
            return not content.question(form, self.editor)
        elif self.found and name in ("tab", "=", "+", *MOVES):
            self.land(self.found)
            return name == "tab" or self.act(name, action)
        elif name in ("tab", "shift+tab"):
            self._turn_to(form, form.at + (1 if name == "tab" else -1))
        elif name.isdecimal() and 0 < (int(name) or 10) <= len(form.roles):
            self._turn_to(form, (int(name) or 10) - 1)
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
            self._ask(*form.cleared(self.editor))
        elif name == "#":
            self._ask_type(lambda code: self._ask(*form.retyped(self.editor, code)))
        elif name == "/" and content.question(form, self.editor):
            self.app.push_screen(WordsPicker(self._text, self.canvas.in_sight[0], self._take_found))
        elif name in ("=", "+", *MOVES):
            self._change_filler(form, name)

    def _change_filler(self, form: EventForm, name: str) -> None:
        if not (filler := form.filler(self.editor)):
            self.status.refuse("That goes with a role's words. Mark them first.")
        elif name in MOVES:
            self._ask(form, self.editor.moved(*MOVES[name]))
        elif name == "=" and filler.span.label != TRIGGER.name:
            self._ask(replace(form, wants="antecedent"), self.editor)
        elif name == "+" and form.takes_several(filler.span.label):
            self._ask(replace(form, at=form.place_of(filler), wants="another"), self.editor)
        elif name == "+":
            self.status.refuse(f"An event has one {filler.span.label}. Save it, and v copies it.")
        else:
            self.status.refuse("A trigger has no antecedent.")

    def _take_found(self, words: Range) -> None:
        assert self._form
        whole = word_at(self._text, words[0])[0], word_at(self._text, words[1] - 1)[1]
        self._ask(self._form, self.editor)
        self.canvas.reveal(whole)
        self.land(whole)

    def _save_event(self, form: EventForm) -> None:
        event, every = form.event(self.editor), self.answer.events
        if not event.parts:
            self.status.refuse("Mark some words first. Esc cancels the event.")
        elif event in every and event != form.replaces:
            self._bring(event)
            self.status.refuse("That event is here already, so nothing was added.")
        elif self.revise([*(each for each in every if each != form.replaces), event], event):
            self._recent = [event.type, *(code for code in self._recent if code != event.type)]
            if not any(self.canvas.shows(span.extent) for span in spans_of(event)):
                self._bring(event)
            self.status.say(f"{self.KEPT} as event {self.answer.events.index(event) + 1}.")
