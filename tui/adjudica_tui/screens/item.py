"""What judging and ruling share: one item on the screen, and one key that decides it."""

import time
from collections.abc import Callable, Sequence
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content

from adjudica.base.text import printable_lines
from adjudica.session.author import Revision
from adjudica.session.folder import Session
from adjudica.session.records import Answer, Item
from adjudica.session.unsaved import Edits
from adjudica_tui.base import LOST_ITEM, MinimumSizeScreen
from adjudica_tui.bursts import Burst
from adjudica_tui.settings import VERDICT_ACTIONS, bindings
from adjudica_tui.views.view import Controls, FollowUp, ItemView
from adjudica_tui.widgets.bars import Hint, KeyBar, Panel, StatusLine, TopBar, key_table

_WIDE, _TALL = 120, 22


class ItemScreen(MinimumSizeScreen):
    """A screen that swaps the content of its widgets, so that no key can land between two items.

    It knows no task: its view supplies the `controls`, which are the widgets in the middle and the
    keys that go with them. Dialogs are imported when first opened, to bring the first item sooner.
    """

    HORIZONTAL_BREAKPOINTS: ClassVar = [(0, "narrow"), (_WIDE, "wide")]  # type: ignore[misc]
    VERTICAL_BREAKPOINTS: ClassVar = [(0, "short"), (_TALL, "tall")]  # type: ignore[misc]
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(VERDICT_ACTIONS, "choose('{}')"),
        *bindings(["undo", "skip", "note", "document", "help"]),
        *bindings(["back"], "step(-1)"),
        *bindings(["forward"], "step(1)"),
        Binding("up,pageup", "scroll_rows(-3)", priority=True),
        Binding("down,pagedown", "scroll_rows(3)", priority=True),
    ]

    controls: Controls

    def __init__(self, session: Session, view: ItemView) -> None:
        super().__init__()
        self.session, self.kind, self.view = session, session.kind, view
        self.top, self.status, self.key_bar = TopBar(), StatusLine(), KeyBar()
        self.remarks, self.side_guideline = Panel(id="remarks"), Panel(id="side-guideline")
        self.item: Item | None = None
        self._since = time.monotonic()

    def compose(self) -> ComposeResult:
        yield self.top
        with Horizontal(id="body", classes=self.controls.css_classes):
            yield Vertical(*self.controls.widgets(), self.remarks, id="main")
            rules = Panel(Content(printable_lines(self.view.rules)), id="rules")
            yield VerticalScroll(self.side_guideline, rules, id="side", can_focus=False)
        yield self.status
        yield self.key_bar
        yield self.enlarge_notice()

    def redraw(self) -> None:
        """Show where the work stands now."""
        raise NotImplementedError

    def decide(self, item: Item, answer: Answer, also: Sequence[Revision] = ()) -> None:
        """Save a verdict and move on, or raise and change nothing."""
        raise NotImplementedError

    def other_keys(self) -> Sequence[Hint]:
        """Return the help for the keys that give no verdict."""
        raise NotImplementedError

    @property
    def takes_verdict(self) -> bool:
        return self.item is not None

    @property
    def is_practice(self) -> bool:
        return False

    @property
    def is_wide(self) -> bool:
        """Whether the side panel is shown."""
        return self.app.size.width >= _WIDE

    @property
    def is_laid_out(self) -> bool:
        return self.too_small or self.controls.panel.size.width > 0

    @property
    def seconds(self) -> float:
        """How long the item has been on the screen."""
        return time.monotonic() - self._since

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    @property
    def item_id(self) -> str | None:
        return self.item.id if self.item else None

    def unsaved_edits(self) -> Edits:
        return self.controls.unsaved_edits()

    def restore_edits(self, edits: Edits) -> None:
        # An edit of a whole document needs no item.
        if "document" not in edits and edits["item"] != self.item_id:
            self.warn(LOST_ITEM)
            return
        self.controls.restore_edits(edits)
        if "note" in edits:
            self.action_note()

    def action_note(self) -> None:
        """Ask for a note on the item."""
        raise NotImplementedError

    def show_item(
        self, item: Item | None, placeholder: Content | None = None, saved: Answer | None = None
    ) -> None:
        if item is not self.item:
            self._since = time.monotonic()
        self.item = item
        self.controls.show(item, saved, placeholder or Content())

    def show_remarks(self, remarks: Content) -> None:
        self.remarks.display = bool(remarks)
        self.remarks.show(remarks)

    def announce(self, message: str) -> None:
        """Show a message and redraw, after a move or after decisions have changed."""
        self.status.say(message)
        self.redraw()

    def load_documents(self) -> dict[str, str] | None:
        """Return the session's documents by id, or None after showing why they cannot be read."""
        documents: dict[str, str] = {}
        is_loaded = self.attempt(lambda: documents.update(self.session.documents))
        return documents if is_loaded else None

    def accepts_fast_key(self, key: events.Key, burst: Burst) -> bool:
        return self.controls.accepts_fast_key(key, burst)

    async def press(self, key: events.Key) -> bool:
        return await self.controls.press(self.controls.action_of(key), key)

    async def action_choose(self, action: str) -> None:
        item, controls = self.item, self.controls
        if item is None or not self.takes_verdict or action not in dict(controls.hints()):
            return
        if not controls.require_read():
            return
        response = self.view.respond(action, item)
        if isinstance(response, FollowUp):
            from adjudica_tui.screens.dialogs import VerdictPicker

            picker = VerdictPicker(response, lambda answer: self.decide(item, answer))
            await self.app.push_screen(picker)
        else:
            controls.save(item, response)

    def action_scroll_rows(self, rows: int) -> None:
        self.controls.panel.scroll_rows(rows)

    def ask_note(self, title: str, note: str, save: Callable[[str], object]) -> None:
        from adjudica_tui.screens.dialogs import NotePrompt

        self.app.push_screen(NotePrompt(title, note, save))

    async def show_page(self, title: str, *parts: Content, opened_by: str | None = None) -> None:
        from adjudica_tui.screens.dialogs import ReaderScreen

        await self.app.push_screen(ReaderScreen(title, *parts, opened_by=opened_by))

    async def action_document(self) -> None:
        if (item := self.item) is None or (documents := self.load_documents()) is None:
            return
        if item.doc_id not in documents:
            self.status.say("There is no document for this item.")
            return
        before, sentence, after = (
            Content(printable_lines(part).strip())
            for part in documents[item.doc_id].partition(item.text)
        )
        parts = [before, self.view.in_document(item), after] if sentence else [before]
        await self.show_page("The whole document", *parts)

    async def action_help(self) -> None:
        others = [*self.other_keys(), ("↑ ↓", f"scroll a long {self.view.text_noun}")]
        others += [("document", self.controls.document_help), ("theme", "light or dark")]
        tables = [key_table(self.settings, hints) for hints in (self.controls.help(), others)]
        texts = [self.view.guideline(self.item) if self.item else "", self.view.rules]
        rules = (Content(printable_lines(text)) for text in texts if text)
        await self.show_page("Help", Content("\n\n").join([*tables, *rules]))
