"""The app around one open session."""

import gc
from contextlib import ExitStack
from typing import TYPE_CHECKING, Literal

from adjudica.base.errors import AdjudicaError, InputError
from adjudica.session.folder import Session
from adjudica.session.judging.desk import Desk, PreviewDesk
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
    ) -> None:
        super().__init__()
        self._desk_type = desk
        self._session, self._person, self._welcome = session, name, welcome
        self._role, self._view = role, view_of(session.kind)
        self.journals = ExitStack()
        """The journals that this app has open."""
        self.desk: Desk | None = None
        self._review: Review | None = None
        self._first = self._open(role)

    def on_mount(self) -> None:
        self.push_screen(self._first)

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

    def _open(self, role: UserRole) -> BaseScreen:
        welcome, self._welcome = self._welcome, ""
        if role == "judge":
            self.desk = self.desk or self.journals.enter_context(
                self._desk_type(self._session, self._person)
            )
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
    # No keystroke should wait for the collector to walk the whole session.
    gc.freeze()
    with app.journals:
        if not has_terminal():
            raise InputError("This command needs a terminal.", remedy="Over SSH, use `ssh -t`.")
        app.run()
    return app


def run_preview(session: Session) -> None:
    """Show a session as its first judge will see it."""
    label = load_settings().label
    welcome = f"A preview: {label('back')} {label('forward')} move, and {label('quit')} goes back."
    app = SessionApp(session, session.judges[0], "judge", welcome, PreviewDesk)
    with app.journals:
        app.run()
