"""What judging and ruling share: one item on the screen, and one key that decides it."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, ClassVar, cast

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content

from adjudica.base.text import printable_lines
from adjudica.session.author import Revision
from adjudica.session.folder import Session
from adjudica.session.records import Answer, Item
from adjudica.tasks.curation.draft import CurationDraft
from adjudica_tui.base import RoomyScreen, after_escape
from adjudica_tui.bursts import Burst
from adjudica_tui.screens.curating import SiteControls
from adjudica_tui.screens.marking import ArgumentControls
from adjudica_tui.settings import bindings
from adjudica_tui.views.kinds import view_of
from adjudica_tui.views.roles import RoleView
from adjudica_tui.views.sites import DIGITS, SiteView
from adjudica_tui.views.view import FollowUp
from adjudica_tui.widgets.bars import Hint, KeyBar, Panel, StatusLine, TopBar, key_table
from adjudica_tui.widgets.excerpt import MarkedContent, Window
from adjudica_tui.widgets.panels import ClaimPanel, PassagePanel

_VERDICT_KEYS = ["yes", "no", "pick", "actor", "garbled"]
_VERDICT_KEYS += ["wrong_code", "wrong_source", "wrong_target", "wrong_modality"]
_SAVING = {*_VERDICT_KEYS, *DIGITS, "none", "repeat", "undo", "flag"}
_WHILE_MARKING = {*DIGITS, "next_mark", "escape", "up", "down"}
_WIDE, _TALL = 120, 22


class ItemScreen(RoomyScreen):
    """Keeps its widgets and swaps their content, so no key can land between two items.

    Dialogs are imported when first opened, to bring the first item sooner.
    """

    HORIZONTAL_BREAKPOINTS: ClassVar = [(0, "narrow"), (_WIDE, "wide")]  # type: ignore[misc]
    VERTICAL_BREAKPOINTS: ClassVar = [(0, "short"), (_TALL, "tall")]  # type: ignore[misc]
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(_VERDICT_KEYS, "choose('{}')"),
        *bindings(["undo", "skip", "note", "document", "help"]),
        *bindings(["back"], "step(-1)"),
        *bindings(["forward"], "step(1)"),
        Binding("up,pageup", "read_on(-3)", priority=True),
        Binding("down,pagedown", "read_on(3)", priority=True),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.kind, self.view = session, session.kind, view_of(session.kind)
        self.top, self.status, self.key_bar = TopBar(), StatusLine(), KeyBar()
        self.remarks = Panel(id="remarks")
        self._claim, self._passage = ClaimPanel(id="claim"), PassagePanel()
        self._guidelines = Panel(id="guideline"), Panel(id="side-guideline")
        self.item: Item | None = None
        self._since = time.monotonic()

    @cached_property
    def marking(self) -> ArgumentControls | None:
        """Takes the place of the claim and the passage, for events with roles."""
        view = self.view
        return (
            ArgumentControls(view, self.settings, self.status)
            if isinstance(view, RoleView)
            else None
        )

    @cached_property
    def curating(self) -> SiteControls | None:
        """Takes their place for a site."""
        if not isinstance(self.view, SiteView):
            return None
        return SiteControls(self.view, self.settings, self.status)

    @property
    def draft(self) -> CurationDraft:
        """In curation, the gold as this person sees it."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield self.top
        own = self.marking or self.curating
        shown = [own.panel] if own else [self._claim, self._passage, self._guidelines[0]]
        with Horizontal(id="body", classes="roles" if own else ""):
            yield Vertical(*shown, self.remarks, id="main")
            rules = Panel(Content(printable_lines(self.view.rules)), id="rules")
            yield VerticalScroll(self._guidelines[1], rules, id="side", can_focus=False)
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
        """The help for keys that give no verdict."""
        raise NotImplementedError

    @property
    def takes_verdict(self) -> bool:
        return self.item is not None

    @property
    def window(self) -> Window:
        """Where the item's text is, outside curation."""
        return self.marking.panel if self.marking else self._passage

    @property
    def is_laid_out(self) -> bool:
        panel = self.curating.panel if self.curating else self.window
        return self.too_small or panel.size.width > 0

    def is_read(self) -> bool:
        """Whether the marked text has been seen. If not, it is shown, and the status says so."""
        if self.curating:
            return self.curating.is_read()
        if refusal := self.window.demand_reading():
            self.status.refuse(refusal)
        return not refusal

    def heeds(self, key: events.Key, burst: Burst) -> bool:
        action = self._action(key)
        if self.marking and self.takes_verdict and action in (*DIGITS, "enter"):
            return all(self._action(each) in _WHILE_MARKING for each in burst.keys[:-1])
        return action not in _SAVING and super().heeds(key, burst)

    def _action(self, key: events.Key) -> str:
        action = self.settings.site_action if self.curating else self.settings.role_action
        return action(key.key, key.character)

    @property
    def seconds(self) -> float:
        """How long the item has been on the screen."""
        return time.monotonic() - self._since

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def show_item(
        self, item: Item | None, instead: Content | None = None, saved: Answer | None = None
    ) -> None:
        if not (same := item is self.item):
            self._since = time.monotonic()
        self.item = item
        if self.curating:
            self.curating.show(self.draft, item, saved, instead or Content())
            return
        if self.marking:
            is_wide = self.app.size.width >= _WIDE
            self.marking.show(item, saved, instead or Content(), with_guideline=not is_wide)
            if is_wide:
                guideline = self.view.guideline(item) if item else ""
                self._guidelines[1].show(Content(printable_lines(guideline)))
            return
        self._claim.show_rows(self.view.claim(item) if item else Content())
        for panel in self._guidelines:
            panel.show(Content(printable_lines(self.view.guideline(item) if item else "")))
        before, after = (item.content.before, item.content.after) if item else ("", "")
        passage = self.view.passage(item) if item else MarkedContent(instead or Content(), ())
        jump_key = self.settings.label("next_mark")
        self._passage.open(before, passage, after, jump_key, keep_place=same)

    def show_remarks(self, remarks: Content) -> None:
        self.remarks.display = bool(remarks)
        self.remarks.show(remarks)

    def verdict_hints(self) -> list[Hint]:
        if self.curating:
            return self.curating.hints()
        hints = [(choice.action, choice.short) for choice in self.view.choices]
        return [*hints[:2], *self.marking.hints(), *hints[2:]] if self.marking else hints

    async def press(self, key: events.Key) -> bool:
        if self.curating:
            return await self._press_at_site(self.curating, key)
        item, marking, action = self.item, self.marking, self._action(key)
        if item and action == "next_mark":
            if not self.window.jump():
                self.status.say("No marked words are off the screen.")
            return True
        if item is None or marking is None:
            return False
        fused = not action or key.key.startswith("alt+")
        if fused and marking.marks.unsaved and after_escape(key) is not None:
            marking.clear()
            await self.press_rest(key)
        elif action == "claim":
            width = min(self.app.size.width, 100) - 5
            await self.read("The whole claim", marking.whole(item, width), opened_by=action)
        else:
            return self.takes_verdict and marking.press(action, partial(self._confirm, item))
        return True

    async def _press_at_site(self, curating: SiteControls, key: events.Key) -> bool:
        item, action = self.item, self._action(key)
        if action == "document" or (action == "edit" and item is None):
            await self._read_gold()
        elif item is None or not self.takes_verdict:
            return False
        elif action != "edit":
            return curating.press(action, lambda answer: self._save(item, answer))
        elif curating.is_read() and (documents := self._documents()) is not None:
            from adjudica_tui.screens.editors import site_editor

            decide = partial(self.decide, item)
            await self.app.push_screen(
                site_editor(self.draft, cast(Item[Any], item), documents, decide)
            )
        return True

    async def _read_gold(self) -> None:
        from adjudica_tui.screens.editing.curation import document_picker
        from adjudica_tui.screens.editors import gold_editor

        item: Item[Any] | None = self.item
        if (documents := self._documents()) is None:
            return

        def read(doc_id: str) -> None:
            self.app.push_screen(gold_editor(self.draft, documents, doc_id, self.resume, item))

        if item is None and documents and self.draft.session.items:
            await self.app.push_screen(document_picker(documents, read))
        elif item and item.doc_id in documents:
            read(item.doc_id)
        else:
            self.status.say("There is no document to read here.")

    def resume(self, message: str) -> None:
        """Come back from a screen on which decisions could change."""
        self.status.say(message)
        self.redraw()

    def _documents(self) -> dict[str, str] | None:
        found: dict[str, str] = {}
        return (
            found if self.attempt(lambda: found.update(self.session.latest().documents)) else None
        )

    def _confirm(self, item: Item, answer: Answer) -> None:
        if self.is_read():
            self._save(item, answer)

    def _save(self, item: Item, answer: Answer) -> None:
        def save() -> bool:
            return self.attempt(lambda: self.decide(item, answer))

        if self.marking:
            self.marking.saving(save)
        else:
            save()

    async def action_choose(self, action: str) -> None:
        item = self.item
        if item is None or not self.takes_verdict or action not in dict(self.verdict_hints()):
            return
        if not self.is_read():
            return
        result = self.view.respond(action, item)
        if isinstance(result, FollowUp):
            from adjudica_tui.screens.dialogs import VerdictPicker

            await self.app.push_screen(VerdictPicker(result, lambda got: self.decide(item, got)))
        else:
            self._save(item, result)

    def action_read_on(self, rows: int) -> None:
        (self.curating.panel if self.curating else self.window).read_on(rows)

    async def ask_note(self, title: str, note: str, save: Callable[[str], object]) -> None:
        from adjudica_tui.screens.dialogs import NotePrompt

        await self.app.push_screen(NotePrompt(title, note, save))

    async def read(self, title: str, *parts: Content, opened_by: str | None = None) -> None:
        from adjudica_tui.screens.dialogs import ReaderScreen

        await self.app.push_screen(ReaderScreen(title, *parts, opened_by=opened_by))

    async def action_document(self) -> None:
        if self.item is None:
            return
        doc_id, sentence = self.item.doc_id, self.item.text
        if (documents := self._documents()) is None:
            return
        if doc_id not in documents:
            self.status.say("There is no document for this item.")
            return
        before, found, after = (
            Content(printable_lines(part).strip()) for part in documents[doc_id].partition(sentence)
        )
        parts = [before, self.view.in_document(self.item), after] if found else [before]
        await self.read("The whole document", *parts)

    async def action_help(self) -> None:
        verdicts = [(choice.action, choice.long) for choice in self.view.choices]
        verdicts += self.marking.help() if self.marking else ()
        verdicts = [*self.curating.help(), *verdicts] if self.curating else verdicts
        others = [*self.other_keys(), ("↑ ↓", f"scroll a long {self.view.text_noun}")]
        gold = " with the gold so far, and change any of it" if self.curating else ""
        others += [("document", f"read the whole document{gold}"), ("theme", "light or dark")]
        tables = [key_table(self.settings, hints) for hints in (verdicts, others)]
        texts = [self.view.guideline(self.item) if self.item else "", self.view.rules]
        rules = (Content(printable_lines(text)) for text in texts if text)
        await self.read("Help", Content("\n\n").join([*tables, *rules]))
