"""The coder's screen for a curator: one site's events, and the gold so far around them."""

import time
from collections.abc import Callable, Sequence

from msgspec import convert
from textual import events
from textual.content import Content

from adjudica.base.text import plural
from adjudica.model.span import Span
from adjudica.session.author import Revision
from adjudica.session.records import Answer
from adjudica.session.unsaved import Edits
from adjudica.tasks.curation.draft import GoldEdit, GoldEventDraft
from adjudica.tasks.curation.kind import PlacedEvent
from adjudica_tui.screens.coding.events import EventScreen
from adjudica_tui.screens.dialogs import ReaderScreen
from adjudica_tui.settings import DIGITS
from adjudica_tui.widgets.bars import Hint, key_table, plain
from adjudica_tui.widgets.canvas import OPEN, RuledSpan


class GoldEventScreen(EventScreen):
    """An event editor that Enter saves and closes. On a site, `decide` gets the verdict."""

    SAVED_VERB = "Listed"

    def __init__(
        self,
        draft: GoldEventDraft,
        decide: Callable[[Answer, Sequence[Revision]], object] | None,
        on_close: Callable[[str], object] | None = None,
    ) -> None:
        super().__init__(draft, can_switch_role=False, welcome="")
        self._event_draft, self._decide, self._on_close = draft, decide, on_close
        self._opened = time.monotonic()

    def on_mount(self) -> None:
        self.call_next(self._show_site)  # After the coder's screen has opened the document.

    @property
    def item_id(self) -> None:
        """No item of the session is open here, as the site is the screen's beneath."""

    def unsaved_edits(self) -> Edits:
        draft, edits = self._event_draft, {**super().unsaved_edits()}
        if edit := draft.edit:
            edits["gold"] = edit
        return {**edits, "document": draft.item.doc_id} if edits and not draft.site else edits

    def restore_edits(self, edits: Edits) -> None:
        if "gold" in edits:
            edit = convert(edits["gold"], GoldEdit[PlacedEvent])
            self.store(lambda _: self._event_draft.redo(edit), None)
            self._show_site()
        self.restore_form(edits)

    def title_bar(self) -> tuple[Content, Content]:
        draft = self._event_draft
        count = len(draft.revisions)
        if not draft.site:
            sites = f" · {plural(len(draft.before.open), 'open site')}"
            return plain("The gold so far", "bold") + sites, plain(
                " NOT SAVED " * bool(count), "bold reverse"
            )
        verdict = draft.gold.kind.describe(draft.site, draft.verdict)
        others = f"and {plural(count, 'other change')}" if count else ""
        here = plural(len(draft.at_site), self.kind.worded("event"))
        return plain(f"Enter saves {here} here: ", "bold") + plain(verdict), plain(others, "bold")

    def rule(self, title: Content) -> Content:
        marked = self.answer.events
        numbers = ", ".join(
            str(marked.index(e) + 1) for e in self._event_draft.at_site if e in marked
        )
        return super().rule(
            title + f" · at this site: {numbers}" if numbers and not self.is_jumping else title
        )

    def task_keys(self) -> Sequence[Hint]:
        take = [("1 2 …", "take a version")] if self._event_draft.site else []
        return [*take, ("enter", "save"), ("escape", "cancel"), ("undo", "undo"), ("help", "help")]

    def show_help(self) -> None:
        tables = [
            key_table(self.settings, keys) for keys in (self.task_keys(), self.marking_help())
        ]
        self.app.push_screen(
            ReaderScreen("Help", Content("\n\n").join([*tables, *self.more_help()]))
        )

    def other_marks(self) -> list[RuledSpan]:
        draft = self._event_draft
        others = draft.before.open.keys() - {draft.site and draft.site.id}
        marks = (RuledSpan(Span((at,)), OPEN) for at in draft.gold.marks_of(others))
        return [*super().other_marks(), *marks]

    async def press(self, key: events.Key) -> bool:
        return self.settings.editing_action(key.key, None) == "switch_role" or await super().press(
            key
        )

    def intercept_key(self, name: str, action: str) -> bool:
        """Take a version by its digit, and refuse the keys that finish or leave a document."""
        if self.is_jumping:
            return super().intercept_key(name, action)
        site = self._event_draft.site
        versions = dict(zip(DIGITS, site.content.versions if site else (), strict=False))
        if action in versions:
            self.store(lambda _: self._event_draft.take(versions[action]), None)
            self._show_site()
        elif action in ("document", "note", "quit") or (
            name in ("p", "n") and action not in ("edit", "none", "undo")
        ):
            self.status.refuse("Not here. Enter saves, and Esc cancels.")
        else:
            return super().intercept_key(name, action)
        return True

    def save(self) -> None:
        draft, decide, site = self._event_draft, self._decide, self._event_draft.site
        if site and not self.canvas.shows(site.content.extent):
            self.canvas.reveal(site.content.extent)
            self.status.refuse("Not yet: the site was off the screen. Enter again saves.")
        elif decide:
            if self.attempt(lambda: decide(draft.verdict, draft.revisions)):
                self.app.pop_screen()
        else:
            message = "Saved." if draft.revisions else "Nothing has changed."
            if self.attempt(lambda: draft.finish(time.monotonic() - self._opened)):
                self._close(message)

    def cancel(self) -> None:
        self._close("")

    def _close(self, message: str) -> None:
        self.app.pop_screen()
        if self._on_close:
            self._on_close(message)

    def _show_site(self) -> None:
        if site := self._event_draft.site:
            self.select(next(iter(self._event_draft.at_site), None))
            self.canvas.reveal(site.content.extent)
            self.redraw()
