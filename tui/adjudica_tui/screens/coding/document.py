"""What marking events and marking spans share: the document, its list, and moving on."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import cast

from textual import events
from textual.app import ComposeResult
from textual.content import Content

from adjudica.base.errors import AdjudicaError
from adjudica.base.text import counted
from adjudica.model.span import Range
from adjudica.session.judging.editor import SpanEditor
from adjudica.session.judging.practice import overruled
from adjudica.session.records import Item
from adjudica.tasks.coding.draft import CoderDraft, CodingDraft, SupervisorCodingDraft
from adjudica.tasks.coding.kind import Annotation, CodingAnswer, CodingContent, spans_of
from adjudica_tui.base import BaseApp
from adjudica_tui.bursts import Burst
from adjudica_tui.screens.coding import content
from adjudica_tui.screens.dialogs import NotePrompt, ReaderScreen
from adjudica_tui.screens.editing.editor import EditorScreen
from adjudica_tui.settings import DIGITS
from adjudica_tui.widgets.bars import Hint, KeyBar, key_table
from adjudica_tui.widgets.rows import WrappedRows

_SAVING = {"document", "undo", "flag", *DIGITS}
_BOOKMARK_SECONDS = 3


class CodingScreen(EditorScreen):
    """One screen for every document, so that no key can land between two."""

    SPACED = True

    def __init__(self, draft: CodingDraft, can_switch_role: bool, welcome: str) -> None:
        super().__init__(SpanEditor(""), ())
        self.draft, self.kind = draft, draft.kind
        self.panel, self.key_bar = WrappedRows(id="marked"), KeyBar(needed=["document"])
        self.item: Item[CodingContent] | None = None
        self.answer = CodingAnswer()
        self._can_switch_role, self._welcome = can_switch_role, welcome
        self._since, self._place, self._has_seen_end = time.monotonic(), 0, False

    @property
    def selected(self) -> Annotation | None:
        raise NotImplementedError

    def select(self, find: Annotation | None) -> None:
        """Take up `answer`, with one of its events or spans selected."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield from (self.top, self.canvas, self.panel, self.status, self.key_bar)
        yield self.enlarge_notice()

    def on_mount(self) -> None:
        self._open(self._welcome, is_new=True)
        self.set_interval(_BOOKMARK_SECONDS, self._keep_place)

    def on_mouse_scroll_down(self) -> None:
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.redraw()

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    @property
    def is_laid_out(self) -> bool:
        return self.too_small or self.canvas.size.height > 0

    @property
    def panel_size(self) -> tuple[int, int]:
        return self.app.size.width - 2, self.panel.size.height or 1

    def redraw(self) -> None:
        super().redraw()
        if self.canvas.size.height:
            self._has_seen_end |= self._shows_end
        self.panel.show(self.panel_rows() if self.item else [])

    def panel_rows(self) -> list[Content]:
        """What is marked so far, around the selected one or else around the text in sight."""
        finds, (width, height) = self.answer.finds, self.panel_size
        top = self.canvas.in_sight[0]
        at = finds.index(self.selected) if self.selected in finds else None
        above = sum(spans_of(each)[0].extent[0] < top for each in finds) if at is None else at - 1
        remarks = content.remarks(self.draft, self.answer)
        room = height - 1 - len(remarks)
        first = max(0, min(above, len(finds) - room))
        rows = [
            content.listed(self.draft, self.editor.text, number, finds[number], number == at, width)
            for number in range(first, min(first + room, len(finds)))
        ]
        return [self.rule(content.count(self.kind, self.answer)), *remarks, *rows]

    def rule(self, title: Content) -> Content:
        return content.rule(title, "" if self._shows_end else "↓ more text", self.panel_size[0])

    def title_bar(self) -> tuple[Content, Content]:
        return content.title_bar(self.draft, self.answer)

    def own_keys(self) -> Sequence[Hint]:
        keys = [("undo", "undo"), ("p n", "move"), ("note", "note")]
        if isinstance(self.draft, SupervisorCodingDraft):
            return [("document", "rule"), ("1 2 …", "take a coder's"), *keys, ("escape", "back")]
        done = [("document", "done")] if self.item else []
        return [*done, *keys, ("flag", "flag"), ("help", "help"), ("quit", "quit")]

    def marking_help(self) -> Sequence[Hint]:
        raise NotImplementedError

    def more_help(self) -> list[Content]:
        return []

    def show_help(self) -> None:
        moves = content.moving_help(self.draft, self._can_switch_role)
        tables = [key_table(self.settings, hints) for hints in (self.marking_help(), moves)]
        self.app.push_screen(
            ReaderScreen("Help", Content("\n\n").join([*tables, *self.more_help()]))
        )

    def offered(self, word: Range) -> Range:
        phrases = self.item.content.phrases if self.item else ()
        around = [(a, b) for a, b in phrases if a <= word[0] and word[1] <= b]
        return max(around, key=lambda phrase: phrase[1] - phrase[0], default=word)

    def heeds(self, key: events.Key, burst: Burst) -> bool:
        is_saving = self.settings.site_action(key.key, key.character) in _SAVING
        return super().heeds(key, burst) and (self.is_jumping or not is_saving)

    async def press(self, key: events.Key) -> bool:
        if not self.is_jumping and self.settings.site_action(key.key, None) == "switch_role":
            self._keep_place()
            await self.app.run_action("switch_role" if self._is_coder else "pop_screen")
            return True
        return await super().press(key)

    def act(self, name: str, action: str) -> bool:
        """The keys that a user has chosen come before those that cannot be changed."""
        if self.is_jumping:
            return False
        if handle := self._by_action(action):
            handle()
        elif name in ("p", "n"):
            self._move(lambda: self.draft.step(1 if name == "n" else -1))
        else:
            return self.item is None and name != "escape" and action != "theme"
        return True

    def _by_action(self, action: str) -> Callable[[], object] | None:
        draft = self.draft
        always = {"undo": self._undo, "quit": self._leave, "help": self.show_help}
        handlers: dict[str, Callable[[], object]] = {**always}
        if self.item:
            handlers |= {"document": self._finish, "note": self._ask_note}
        if isinstance(draft, CoderDraft):
            handlers["overruled"] = lambda: self.attempt(lambda: self._show_rulings(draft))
        if isinstance(draft, CoderDraft) and self.item:
            handlers["skip"] = lambda: self._move(draft.desk.skip)
            handlers["flag"] = lambda: self.store(draft.desk.toggle_flag, self.selected)
        if isinstance(draft, SupervisorCodingDraft):
            for digit, own in zip(DIGITS, draft.versions.values(), strict=False):
                if action == digit:
                    return partial(self.revise, own.finds, None)
        return handlers.get(action)

    def save(self) -> None:
        key = self.settings.label("document")
        self.status.say(f"All that is listed is saved. {key} finishes this document.")

    def cancel(self) -> None:
        if self._is_coder:
            self.select(None)
        else:
            self._leave()

    def revise(self, finds: Iterable[Annotation], selected: Annotation | None) -> bool:
        """Save these as all that is marked, and say whether that worked."""
        return self.store(lambda seconds: self.draft.revise(finds, seconds), selected)

    def store(self, change: Callable[[float], object], selected: Annotation | None) -> bool:
        self._keep_place()
        if not self.attempt(lambda: self._timed(change)):
            return False
        self.answer = self.draft.answer
        self.select(selected)
        return True

    @property
    def _is_coder(self) -> bool:
        return isinstance(self.draft, CoderDraft)

    @property
    def _shows_end(self) -> bool:
        return self.canvas.in_sight[1] >= len(self.editor.text.rstrip())

    def _timed(self, change: Callable[[float], object]) -> None:
        """Each save has the seconds since the last, so that they add up to the document's."""
        change(time.monotonic() - self._since)
        self._since = time.monotonic()

    def _open(self, message: str = "", is_new: bool = False) -> None:
        draft, item = self.draft, self.draft.item
        if is_new or item is not self.item:
            self.item, self._since, self._has_seen_end = item, time.monotonic(), False
            self.editor = SpanEditor(
                item.text if item else content.nothing_left(draft, self.settings)
            )
            self._place = draft.place
            self.canvas.load(self.editor.text, self._place)
        self.answer = draft.answer
        self.select(None)
        self.status.say(message)

    def _keep_place(self) -> None:
        draft, place = self.draft, self.canvas.top_offset
        if isinstance(draft, CoderDraft) and self.item and place != self._place:
            # Whatever stops this will stop the next event too, and be told of then.
            with suppress(AdjudicaError):
                self._timed(lambda seconds: draft.keep_place(place, seconds))
            self._place = place

    def _move(self, move: Callable[[], object]) -> None:
        self._keep_place()
        move()
        self._open("There is no other document that way." * (self.draft.item is self.item))

    def _finish(self) -> None:
        if not (self._has_seen_end or self._shows_end):
            self.canvas.turn(1)
            self.redraw()
            self.status.refuse("Not yet: the document goes on. Read to its end, then press again.")
            return
        count = counted(len(self.answer.finds), self.kind.noun)
        if self._is_coder and self.answer.verdict:
            self._move(cast(CoderDraft, self.draft).desk.skip)
        elif self.attempt(lambda: self._timed(self.draft.finish)):
            self._open(f"{'Finished' if self._is_coder else 'Ruled'} with {count}.", is_new=True)

    def _undo(self) -> None:
        before, item = self.answer, self.item
        self._keep_place()

        def undo() -> None:
            if not self.draft.undo():
                self.status.say("There is nothing to undo.")
                return
            self._open()
            back = [each for each in self.answer.finds if each not in before.finds]
            if back and self.item is item:
                self.select(back[0])
            self.status.say(f"Undone. This document has {content.count(self.kind, self.answer)}.")

        self.attempt(undo)

    def _ask_note(self) -> None:
        def save(note: str) -> None:
            self._timed(lambda seconds: self.draft.annotate(note, seconds))
            self._open()

        self.app.push_screen(NotePrompt("Your note on this document", self.answer.note, save))

    def _show_rulings(self, draft: CoderDraft) -> None:
        found = overruled(draft.desk.session.latest(), draft.desk.judge)
        self.app.push_screen(
            ReaderScreen("Where you were overruled", content.rulings(self.kind, found))
        )

    def _leave(self) -> None:
        self._keep_place()
        if self._is_coder:
            cast(BaseApp[None], self.app).leave()
        else:
            self.app.pop_screen()
