"""The app around one open session."""

import gc
from contextlib import ExitStack
from typing import TYPE_CHECKING, Literal, cast

from textual.widget import AwaitMount

from adjudica.base.errors import AdjudicaError, InputError
from adjudica.session.editions import FIRST_EDITION
from adjudica.session.folder import Session
from adjudica.session.judging.desk import Desk, PreviewDesk
from adjudica.session.unsaved import Edits, UnsavedEdits
from adjudica_tui.base import BaseApp, BaseScreen
from adjudica_tui.console import has_terminal
from adjudica_tui.settings import load_settings
from adjudica_tui.views.kinds import view_of
from adjudica_tui.widgets.bars import StatusLine

if TYPE_CHECKING:
    from adjudica.session.judging.review import Review

UserRole = Literal["judge", "supervisor"]


class SessionApp(BaseApp[None]):
    """The app of a judge or a supervisor.

    It opens the first role before taking over the terminal, so that a refusal prints plainly.
    """

    def __init__(
        self,
        session: Session,
        name: str,
        role: UserRole,
        welcome: str = "",
        desk: type[Desk] = Desk,
        item: str = "",
    ) -> None:
        super().__init__()
        self._desk_type, self._first_item = desk, item
        self._session, self._person, self._welcome = session, name, welcome
        self._role, self._view = role, view_of(session.kind)
        self.journals = ExitStack()
        """The journals that this app has open."""
        self.desk: Desk | None = None
        self._review: Review | None = None
        self._first = self._open(role)
        self.has_lost_edits = False
        """Whether there are unsaved edits that could not be put on disk."""

    def run_to_end(self) -> None:
        """Run until the user quits, and close the journals."""
        # No keystroke should wait for the collector to walk the whole session.
        gc.freeze()
        gc.set_threshold(200_000)
        with self.journals:
            self.run()

    def on_mount(self) -> None:
        self.push_screen(self._first)
        self.call_next(self._restore_edits)

    def on_unmount(self) -> None:
        self.journals.close()

    @property
    def can_switch_role(self) -> bool:
        is_judge = self._person.strip().casefold() in map(str.casefold, self._session.judges)
        return is_judge and self._session.is_owned and self._desk_type is Desk

    async def action_switch_role(self) -> None:
        if self._desk_type is not Desk:
            return
        other: UserRole = "supervisor" if self._role == "judge" else "judge"
        try:
            screen = self._open(other)
        except AdjudicaError as error:
            self.screen.query_one(StatusLine).fail(str(error))
            return
        self._role = other
        await self.switch_screen(screen)
        await self._restore_edits()

    @property
    def has_kept_edits(self) -> bool:
        """Whether unsaved edits are on disk for the next sitting."""
        return bool(self._unsaved.edits)

    @property
    def _unsaved(self) -> UnsavedEdits:
        holder = self.desk if self._role == "judge" else self._review
        assert holder
        return holder.unsaved

    def keep_edits(self) -> None:
        if self._desk_type is not Desk:
            return
        edits = self._edits_on_screens()
        try:
            self._unsaved.keep(edits)
        except AdjudicaError as error:
            self.has_lost_edits = bool(edits)
            if isinstance(self.screen, BaseScreen):
                self.screen.warn(f"This edit would not outlast a quit. {error.problem}")
        else:
            self.has_lost_edits = False

    def _edits_on_screens(self) -> Edits:
        screens = [screen for screen in self.screen_stack if isinstance(screen, BaseScreen)]
        edits = {name: edit for screen in screens for name, edit in screen.unsaved_edits().items()}
        item = next(filter(None, (screen.item_id for screen in screens)), None)
        return {**edits, "item": item, "edition": self._held_session.edition} if edits else {}

    @property
    def _held_session(self) -> Session:
        """The session as the person at work has it, which may be later than when they began."""
        if self._role == "judge" and self.desk:
            return self.desk.session
        return self._review.study.session if self._review else self._session

    def _is_on_old_text(self, edits: Edits) -> bool:
        session, edition = self._held_session, edits.get("edition", FIRST_EDITION)
        item = session.all_items.get(edits["item"])
        doc_id = edits.get("document") or (item.doc_id if item else "")
        return not session.has_edition(edition) or bool(session.edits_since(edition, doc_id))

    async def _restore_edits(self) -> None:
        """Reopen the screens on which edits were left. Keys wait, so none can replace the edits."""
        if not (edits := self._unsaved.edits):
            return
        if self._is_on_old_text(edits):
            first = cast(BaseScreen, self.screen)
            await AwaitMount(first, [first])
            first.warn("The edit that you had begun is of a text that has been corrected since.")
            return
        screen = None
        while screen is not self.screen:
            screen = cast(BaseScreen, self.screen)
            if not screen.is_mounted:
                await AwaitMount(screen, [screen])
            await screen.laid_out()
            screen.restore_edits(edits)
        if self._edits_on_screens():
            screen.warn("Here is what you had begun last time. It is not saved yet.")

    def _open(self, role: UserRole) -> BaseScreen:
        welcome, self._welcome = self._welcome, ""
        if role == "judge":
            if self.desk is None:
                self.desk = self.journals.enter_context(
                    self._desk_type(self._session, self._person)
                )
                self.desk.open(self._first_item)
            welcome = " ".join(self.desk.notices) or welcome
            return self._view.judge_screen(self.desk, self.can_switch_role, welcome)
        # The dashboard's imports would slow a judge's start.
        from adjudica.session.judging.review import Review
        from adjudica_tui.screens.dashboard import DashboardScreen

        self._review = self._review or self.journals.enter_context(
            Review(self._session, self._person)
        )
        return DashboardScreen(self._view, self._review, self.can_switch_role)


def run_session(session: Session, name: str, role: UserRole, welcome: str = "") -> SessionApp:
    """Run the app until its user quits, and return it with its journals closed."""
    app = SessionApp(session, name, role, welcome)
    if not has_terminal():
        app.journals.close()
        raise InputError("This command needs a terminal.", remedy="Over SSH, use `ssh -t`.")
    app.run_to_end()
    return app


def run_preview(session: Session) -> None:
    """Show a session as its first judge will see it."""
    label = load_settings().label
    welcome = f"A preview: {label('back')} {label('forward')} move, and {label('quit')} goes back."
    SessionApp(session, session.judges[0], "judge", welcome, PreviewDesk).run_to_end()
