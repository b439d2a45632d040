"""The coder's screen for a curator: one site's events, and the gold so far around them."""

import time
from collections.abc import Callable, Sequence

from textual import events
from textual.content import Content

from adjudica.base.text import counted
from adjudica.model.span import Span
from adjudica.session.author import Revision
from adjudica.session.records import Answer
from adjudica.tasks.curation.draft import GoldEventDraft
from adjudica_tui.screens.coding.events import EventScreen
from adjudica_tui.screens.dialogs import ReaderScreen
from adjudica_tui.settings import DIGITS
from adjudica_tui.widgets.bars import Hint, key_table, plain
from adjudica_tui.widgets.canvas import OPEN, RuledSpan


class GoldEventScreen(EventScreen):
    """Enter saves and closes. `decide` gets the verdict, if it was opened on a site."""

    KEPT = "Listed"

    def __init__(
        self,
        scratch: GoldEventDraft,
        decide: Callable[[Answer, Sequence[Revision]], object] | None,
        closed: Callable[[str], object] | None = None,
    ) -> None:
        super().__init__(scratch, can_switch_role=False, welcome="")
        self._scratch, self._decide, self._on_close = scratch, decide, closed
        self._opened = time.monotonic()

    def on_mount(self) -> None:
        self.call_next(self._show_site)  # After the coder's screen has opened the document.

    def title_bar(self) -> tuple[Content, Content]:
        scratch = self._scratch
        count = len(scratch.revisions)
        if not scratch.site:
            sites = f" · {counted(len(scratch.before.open), 'open site')}"
            return plain("The gold so far", "bold") + sites, plain(
                " NOT SAVED " * bool(count), "bold reverse"
            )
        said = scratch.gold.kind.describe(scratch.site, scratch.verdict)
        others = f"and {counted(count, 'other change')}" if count else ""
        here = counted(len(scratch.at_site), "event")
        return plain(f"Enter saves {here} here: ", "bold") + plain(said), plain(others, "bold")

    def rule(self, title: Content) -> Content:
        every = self.answer.events
        own = ", ".join(str(every.index(e) + 1) for e in self._scratch.at_site if e in every)
        return super().rule(
            title + f" · at this site: {own}" if own and not self.is_jumping else title
        )

    def own_keys(self) -> Sequence[Hint]:
        take = [("1 2 …", "take a version")] if self._scratch.site else []
        return [*take, ("enter", "save"), ("escape", "cancel"), ("undo", "undo"), ("help", "help")]

    def show_help(self) -> None:
        tables = [key_table(self.settings, keys) for keys in (self.own_keys(), self.marking_help())]
        self.app.push_screen(
            ReaderScreen("Help", Content("\n\n").join([*tables, *self.more_help()]))
        )

    def other_marks(self) -> list[RuledSpan]:
        scratch = self._scratch
        others = scratch.before.open.keys() - {scratch.site and scratch.site.id}
        marks = (RuledSpan(Span((at,)), OPEN) for at in scratch.gold.marks_of(others))
        return [*super().other_marks(), *marks]

    async def press(self, key: events.Key) -> bool:
        return self.settings.site_action(key.key, None) == "switch_role" or await super().press(key)

    def act(self, name: str, action: str) -> bool:
        """The keys that finish a document, or leave it, are not a curator's."""
        if self.is_jumping:
            return super().act(name, action)
        site = self._scratch.site
        versions = dict(zip(DIGITS, site.content.versions if site else (), strict=False))
        if action in versions:
            self.store(lambda _: self._scratch.take(versions[action]), None)
            self._show_site()
        elif action in ("document", "note", "quit") or (
            name in ("p", "n") and action not in ("edit", "none", "undo")
        ):
            self.status.refuse("Not here. Enter saves, and Esc cancels.")
        else:
            return super().act(name, action)
        return True

    def save(self) -> None:
        scratch, decide, site = self._scratch, self._decide, self._scratch.site
        if site and not self.canvas.shows(site.content.extent):
            self.canvas.reveal(site.content.extent)
            self.status.refuse("Not yet: the site was off the screen. Enter again saves.")
        elif decide:
            if self.attempt(lambda: decide(scratch.verdict, scratch.revisions)):
                self.app.pop_screen()
        else:
            message = "Saved." if scratch.revisions else "Nothing has changed."
            if self.attempt(lambda: scratch.finish(time.monotonic() - self._opened)):
                self._close(message)

    def cancel(self) -> None:
        self._close("")

    def _close(self, message: str) -> None:
        self.app.pop_screen()
        if self._on_close:
            self._on_close(message)

    def _show_site(self) -> None:
        if site := self._scratch.site:
            self.select(next(iter(self._scratch.at_site), None))
            self.canvas.reveal(site.content.extent)
            self.redraw()
