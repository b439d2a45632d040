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
from adjudica.base.text import plural
from adjudica.model.span import Range
from adjudica.session.judging.editor import SpanEditor
from adjudica.session.judging.practice import find_overruled
from adjudica.session.records import Item
from adjudica.session.unsaved import Edits
from adjudica.tasks.coding.draft import CoderDraft, CodingDraft, SupervisorCodingDraft
from adjudica.tasks.coding.kind import Annotation, CodingAnswer, CodingContent, spans_of
from adjudica_tui.base import LOST_ITEM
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
    """A document above its annotations. One screen serves all, so no key lands between two."""

    SPACED = True

    def __init__(self, draft: CodingDraft, can_switch_role: bool, welcome: str) -> None:
        super().__init__(SpanEditor(""), ())
        self.draft, self.kind = draft, draft.kind
        self.panel, self.key_bar = WrappedRows(id="marked"), KeyBar(needed=["document"])
        self.item: Item[CodingContent] | None = None
        self.answer = CodingAnswer()
        self._can_switch_role, self._welcome = can_switch_role, welcome
        self._since, self._bookmark, self._has_seen_end = time.monotonic(), 0, False

    @property
    def selected(self) -> Annotation | None:
        raise NotImplementedError

    def select(self, annotation: Annotation | None) -> None:
        """Show the current `answer`, with one of its events or spans selected."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield from (self.top, self.canvas, self.panel, self.status, self.key_bar)
        yield self.enlarge_notice()

    def on_mount(self) -> None:
        self._open(self._welcome, is_new=True)
        self.set_interval(_BOOKMARK_SECONDS, self._save_bookmark)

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

    @property
    def item_id(self) -> str | None:
        return self.item.id if self.item else None

    def restore_edits(self, edits: Edits) -> None:
        if isinstance(self.draft, CoderDraft):
            self.draft.desk.open(edits["item"])
            self._open()
        if edits["item"] != self.item_id:
            self.warn(LOST_ITEM)
        elif "note" in edits:
            self._ask_note()

    def redraw(self) -> None:
        super().redraw()
        if self.canvas.size.height:
            self._has_seen_end |= self._shows_end
        self.panel.show(self.panel_rows() if self.item else [])

    def panel_rows(self) -> list[Content]:
        """List the annotations around the selected one, or else around the text in sight."""
        annotations, (width, height) = self.answer.annotations, self.panel_size
        top = self.canvas.visible_range[0]
        at = annotations.index(self.selected) if self.selected in annotations else None
        above = (
            sum(spans_of(annotation)[0].extent[0] < top for annotation in annotations)
            if at is None
            else at - 1
        )
        remarks = self.remarks()
        room = height - 1 - len(remarks)
        first = max(0, min(above, len(annotations) - room))
        rows = [
            content.annotation_row(
                self.draft, self.editor.text, number, annotations[number], number == at, width
            )
            for number in range(first, min(first + room, len(annotations)))
        ]
        return [self.rule(content.annotation_count(self.kind, self.answer)), *remarks, *rows]

    def remarks(self) -> list[Content]:
        """Return the rows that stand above the list of annotations."""
        return content.remarks(self.draft, self.answer)

    def rule(self, title: Content) -> Content:
        return content.title_rule(
            title, "" if self._shows_end else "↓ more text", self.panel_size[0]
        )

    def title_bar(self) -> tuple[Content, Content]:
        return content.title_bar(self.draft, self.answer)

    def task_keys(self) -> Sequence[Hint]:
        keys = [("undo", "undo"), ("p n", "move"), ("note", "note")]
        if isinstance(self.draft, SupervisorCodingDraft):
            return [("document", "rule"), ("1 2 …", "take a coder's"), *keys, ("escape", "back")]
        finish = [("document", "done")] if self.item else []
        return [*finish, *keys, ("flag", "flag"), ("help", "help"), ("quit", "quit")]

    def marking_help(self) -> Sequence[Hint]:
        raise NotImplementedError

    def show_help(self) -> None:
        moves = content.navigation_help(self.draft, self._can_switch_role)
        tables = [key_table(self.settings, hints) for hints in (self.marking_help(), moves)]
        self.app.push_screen(
            ReaderScreen("Help", Content("\n\n").join([*tables, *self.more_help()]))
        )

    def suggest_span(self, word: Range) -> Range:
        phrases = self.item.content.phrases if self.item else ()
        around = [(a, b) for a, b in phrases if a <= word[0] and word[1] <= b]
        return max(around, key=lambda phrase: phrase[1] - phrase[0], default=word)

    def accepts_fast_key(self, key: events.Key, burst: Burst) -> bool:
        is_saving = self.settings.editing_action(key.key, key.character) in _SAVING
        return super().accepts_fast_key(key, burst) and (self.is_jumping or not is_saving)

    async def press(self, key: events.Key) -> bool:
        if not self.is_jumping and self.settings.editing_action(key.key, None) == "switch_role":
            self._save_bookmark()
            await self.app.run_action("switch_role" if self._is_coder else "pop_screen")
            return True
        return await super().press(key)

    def intercept_key(self, name: str, action: str) -> bool:
        """Handle the coder's keys. Those that a user has chosen come before the fixed ones."""
        if self.is_jumping:
            return False
        if handle := self._handler_for(action):
            handle()
        elif name in ("p", "n"):
            self._move(lambda: self.draft.step(1 if name == "n" else -1))
        else:
            return self.item is None and name != "escape" and action != "theme"
        return True

    def _handler_for(self, action: str) -> Callable[[], object] | None:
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
            for digit, version in zip(DIGITS, draft.versions.values(), strict=False):
                if action == digit:
                    return partial(self.revise, version.annotations, None)
        return handlers.get(action)

    def save(self) -> None:
        key = self.settings.label("document")
        self.status.say(f"All that is listed is saved. {key} finishes this document.")

    def cancel(self) -> None:
        if self._is_coder:
            self.select(None)
        else:
            self._leave()

    def revise(self, annotations: Iterable[Annotation], selected: Annotation | None) -> bool:
        """Replace the document's annotations, and return whether they were saved."""
        return self.store(lambda seconds: self.draft.revise(annotations, seconds), selected)

    def store(self, change: Callable[[float], object], selected: Annotation | None) -> bool:
        """Save a change and show its result, and return whether that worked."""
        self._save_bookmark()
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
        return self.canvas.visible_range[1] >= len(self.editor.text.rstrip())

    def _timed(self, change: Callable[[float], object]) -> None:
        """Run a save with the seconds since the last, so that they add up to the document's."""
        change(time.monotonic() - self._since)
        self._since = time.monotonic()

    def _open(self, message: str = "", is_new: bool = False) -> None:
        draft, item = self.draft, self.draft.item
        if is_new or item is not self.item:
            self.item, self._since, self._has_seen_end = item, time.monotonic(), False
            self.editor = SpanEditor(
                item.text if item else content.finished_message(draft, self.settings)
            )
            self._bookmark = draft.place
            self.canvas.load(self.editor.text, self._bookmark)
        self.answer = draft.answer
        self.select(None)
        self.status.say(message)

    def _save_bookmark(self) -> None:
        draft, offset = self.draft, self.canvas.top_offset
        if isinstance(draft, CoderDraft) and self.item and offset != self._bookmark:
            # Whatever stops this will stop the next event too, and be told of then.
            with suppress(AdjudicaError):
                self._timed(lambda seconds: draft.keep_place(offset, seconds))
            self._bookmark = offset

    def _move(self, move: Callable[[], object]) -> None:
        self._save_bookmark()
        move()
        self._open("There is no other document that way." * (self.draft.item is self.item))

    def _finish(self) -> None:
        if not (self._has_seen_end or self._shows_end):
            self.canvas.scroll_pages(1)
            self.redraw()
            self.status.refuse("Not yet: the document goes on. Read to its end, then press again.")
            return
        count = plural(len(self.answer.annotations), self.kind.worded(self.kind.noun))
        if self._is_coder and self.answer.verdict:
            self._move(cast(CoderDraft, self.draft).desk.skip)
        elif self.attempt(lambda: self._timed(self.draft.finish)):
            self._open(f"{'Finished' if self._is_coder else 'Ruled'} with {count}.", is_new=True)

    def _undo(self) -> None:
        before, item = set(self.answer.annotations), self.item
        self._save_bookmark()

        def undo() -> None:
            if not self.draft.undo():
                self.status.say("There is nothing to undo.")
                return
            self._open()
            restored = [a for a in self.answer.annotations if a not in before]
            if restored and self.item is item:
                self.select(restored[0])
            self.status.say(
                f"Undone. This document has {content.annotation_count(self.kind, self.answer)}."
            )

        self.attempt(undo)

    def _ask_note(self) -> None:
        def save(note: str) -> None:
            self._timed(lambda seconds: self.draft.annotate(note, seconds))
            self._open()

        self.app.push_screen(NotePrompt("Your note on this document", self.answer.note, save))

    def _show_rulings(self, draft: CoderDraft) -> None:
        overrulings = find_overruled(draft.desk.session.latest(), draft.desk.judge)
        self.app.push_screen(
            ReaderScreen("Where you were overruled", content.overruled_page(self.kind, overrulings))
        )

    def _leave(self) -> None:
        self._save_bookmark()
        if self._is_coder:
            self.base_app.leave()
        else:
            self.app.pop_screen()
