"""The home screen: choose a session and then a role, or make one."""

import getpass
from functools import partial
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from textual.binding import Binding, BindingType

from adjudica.base.errors import AdjudicaError
from adjudica.base.text import plural
from adjudica.session.folder import HOME, Session, stored_sessions
from adjudica.tasks.kinds import open_session
from adjudica_tui.app import UserRole
from adjudica_tui.base import BaseApp
from adjudica_tui.screens.dialogs import NotePrompt
from adjudica_tui.screens.home.making import Menu, MenuEntry, NewSessionScreen, TrialAction
from adjudica_tui.screens.home.plan import TASKS, Plan, Task, Trial
from adjudica_tui.settings import bindings

Demo = Literal["events", "roles", "spans", "curation", "coding"]
"""The kind of task to try out."""
_DEMOS: dict[Demo, str] = {
    "events": "judging events",
    "roles": "judging events with roles",
    "spans": "judging spans",
    "curation": "settling annotators' disagreements",
    "coding": "coding from scratch",
}


class Seat(NamedTuple):
    """The session that the user chose, with their name and role in it."""

    session: Session
    name: str
    role: UserRole


class HomeScreen(Menu):
    """The list of stored sessions and demos."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(["quit"], "app.{}"),
        Binding("escape", "sessions"),
        Binding("n", "new", priority=True),
    ]

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        self._scratch = scratch

    def on_mount(self) -> None:
        self.show_keys(("n", "new session"))
        self.action_sessions()

    def action_sessions(self) -> None:
        stored = [
            (_describe_session(path), partial(self._offer_roles, path))
            for path in stored_sessions()
        ]
        demos = [
            (f"Try {what}, on made-up text", partial(self.app.exit, kind))
            for kind, what in _DEMOS.items()
        ]
        heading = "Choose a session" if stored else f"There is no session in {HOME}/ yet"
        self.offer(
            heading, [*stored, *demos, ("Make a new session from your own files…", self.action_new)]
        )

    def action_new(self) -> None:
        def make(task: Task) -> None:
            self.app.push_screen(NewSessionScreen(Plan(task), self._scratch))

        self.offer("What is the new session for?", [(t.question, partial(make, t)) for t in TASKS])

    def _offer_roles(self, path: Path) -> None:
        try:
            session = open_session(path)
        except AdjudicaError as error:
            self.status.fail(str(error))
            return

        def supervise() -> None:
            def take(name: str) -> None:
                self.app.exit(Seat(session, name, "supervisor"))

            self.app.push_screen(NotePrompt("Your name, for your rulings", getpass.getuser(), take))

        seats: list[MenuEntry] = [
            (f"Judge as {name}", partial(self.app.exit, Seat(session, name, "judge")))
            for name in session.judges
        ]
        seats += [("Supervise, which shows the scores", supervise)] * session.is_owned
        self.offer(f"{path.name}: who are you?", seats)


class HomeApp(BaseApp[Seat | Demo | TrialAction]):
    """The app that runs until the user chooses a seat, a demo, or what to do with a trial."""

    def __init__(self, scratch: Path, trial: Trial | None = None) -> None:
        """Make trials under `scratch`. Given a `trial`, open where its preview was left."""
        super().__init__()
        self._scratch, self._trial = scratch, trial

    def on_mount(self) -> None:
        self.push_screen(HomeScreen(self._scratch))
        if self._trial:
            self.push_screen(NewSessionScreen(self._trial.plan, self._scratch, self._trial))


def _describe_session(path: Path) -> str:
    try:
        session = open_session(path)
    except AdjudicaError:
        return f"{path.name:<24} does not open"
    size = plural(len(session.assignments), "item")
    team = plural(len(session.judges), "judge")
    return f"{path.name:<24} {session.manifest.kind}, {size}, {team}"
