"""The home screen: every session with its progress, and what can be done with it or without one."""

import asyncio
import getpass
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from textual.binding import Binding, BindingType
from textual.content import Content

from adjudica.base.errors import AdjudicaError
from adjudica.base.text import plural
from adjudica.session.folder import HOME, Session, stored_sessions
from adjudica.session.ledger import validate_name
from adjudica.session.study import load_study
from adjudica.tasks.kinds import open_session
from adjudica_tui.app import UserRole
from adjudica_tui.base import BaseApp
from adjudica_tui.screens.actions.catalog import ON_FILES
from adjudica_tui.screens.actions.session import SessionMenu, action_entries
from adjudica_tui.screens.dashboard import describe_progress
from adjudica_tui.screens.home.making import NewSessionScreen, TrialAction
from adjudica_tui.screens.home.plan import OWN_NAME, TASKS, Task, Trial
from adjudica_tui.screens.menus import FilePicker, Menu, MenuEntry, TextPrompt
from adjudica_tui.widgets.bars import plain

Demo = Literal["events", "roles", "spans", "curation", "coding"]
"""The kind of task to try out."""
_DEMOS: dict[Demo, str] = {
    "events": "judging events",
    "roles": "judging events with roles",
    "spans": "judging spans",
    "curation": "settling annotators' disagreements",
    "coding": "coding from scratch",
}
_NAME_WIDTH = 20


class Seat(NamedTuple):
    """The session that the user chose, with their name and role in it."""

    session: Session
    name: str
    role: UserRole


class HomeScreen(Menu):
    """The stored sessions, the demos, and the actions that need no session."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("n", "new", priority=True)]
    MORE_KEYS = (("n", "new session"),)

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        self._scratch = scratch

    def fill(self) -> None:
        paths = stored_sessions()
        entries = [MenuEntry(path.name, partial(self._open, path)) for path in paths]
        entries += [
            MenuEntry(f"Try {what}, on made-up text", partial(self.base_app.leave, kind))
            for kind, what in _DEMOS.items()
        ]
        entries += [
            MenuEntry("Make a new session from your own files…", self.action_new),
            *action_entries(self, ON_FILES),
            MenuEntry("Open a session or a packet in another folder…", self._browse),
        ]
        heading = "Choose a session" if paths else f"There is no session in {HOME}/ yet"
        self.offer(heading, entries, self.cursor)
        self.run_worker(self._describe(paths), exclusive=True)

    def on_screen_resume(self) -> None:
        self.fill()

    def action_back(self) -> None:
        """Stay, as no screen lies under this one."""

    def action_new(self) -> None:
        def make(task: Task) -> None:
            self.app.push_screen(NewSessionScreen(task, self._scratch))

        entries = [MenuEntry(task.question, partial(make, task)) for task in TASKS]
        self.app.push_screen(Menu("What is the new session for?", entries))

    async def _describe(self, paths: Sequence[Path]) -> None:
        width = min(max((len(path.name) for path in paths), default=0), _NAME_WIDTH)
        for index, path in enumerate(paths):
            kind, progress = await asyncio.to_thread(_read_progress, path)
            self.relabel(index, plain(f"{path.name:<{width}}  {kind:<14} ") + progress)

    def _browse(self) -> None:
        self.app.push_screen(FilePicker("The session's folder", self._open, Path()))

    def _open(self, path: Path) -> None:
        try:
            self.app.push_screen(SeatMenu(open_session(path)))
        except AdjudicaError as error:
            # Returning from the file picker fills the menu again, which would clear this.
            self.call_after_refresh(self.status.fail, str(error))


class SeatMenu(SessionMenu):
    """A session's seats, for its judges and a supervisor, above its actions."""

    def heading(self) -> Content:
        session = self.session
        size = f"{plural(len(session.assignments), 'item')}, {plural(len(session.judges), 'judge')}"
        return plain(session.path.name, "bold") + plain(f"  {session.manifest.kind}, {size}")

    def first_entries(self) -> Iterator[MenuEntry]:
        for name in self.session.judges:
            yield MenuEntry(f"Judge as {name}", partial(self._take_seat, "judge", name))
        if self.session.is_owned:
            yield MenuEntry("Supervise, which shows the scores", self._supervise)

    def _supervise(self) -> None:
        def take(name: str) -> None:
            # Leaving may ask a question, which must not be what the prompt closes.
            self.app.call_next(self._take_seat, "supervisor", validate_name(name))

        # Only under their own name does the report say that a judge saw the scores.
        name = OWN_NAME if OWN_NAME in self.session.judges else getpass.getuser()
        title = "Your name, for your rulings. If you judge too, give the same name"
        self.app.push_screen(TextPrompt(title, name, take))

    def _take_seat(self, role: UserRole, name: str) -> None:
        self.base_app.leave(Seat(self.session, name, role))


class HomeApp(BaseApp[Seat | Demo | TrialAction]):
    """The app that runs until the user chooses a seat, a demo, or what to do with a trial."""

    def __init__(self, scratch: Path, trial: Trial | None = None) -> None:
        """Make trials under `scratch`. Given a `trial`, open where its preview was left."""
        super().__init__()
        self._scratch, self._trial = scratch, trial

    def on_mount(self) -> None:
        self.push_screen(HomeScreen(self._scratch))
        if self._trial:
            self.push_screen(NewSessionScreen(self._trial.task, self._scratch, self._trial))


def _read_progress(path: Path) -> tuple[str, Content]:
    """Return a session's kind and its progress. It reads every journal, and so is slow."""
    try:
        study = load_study(open_session(path))
        return study.session.manifest.kind, describe_progress(study, bar_width=8)
    except AdjudicaError:
        return "does not open", Content()
