"""The home screen: choose a session, then a role."""

import getpass
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList

from adjudica.base.errors import AdjudicaError
from adjudica.base.text import counted
from adjudica.session.folder import HOME, Session, stored_sessions
from adjudica.tasks.kinds import open_session
from adjudica_tui.app import Role
from adjudica_tui.base import BaseApp, BaseScreen
from adjudica_tui.screens.prompt import NotePrompt
from adjudica_tui.settings import bindings
from adjudica_tui.widgets.bars import KeyBar, Panel, StatusLine, TopBar, plain


class Seat(NamedTuple):
    session: Session
    name: str
    role: Role


Demo = Literal["events", "roles", "spans", "curation", "coding"]
"""The kind of task to try out."""
_DEMOS: dict[Demo, str] = {
    "events": "events",
    "roles": "events with roles",
    "spans": "spans",
    "curation": "annotators' disagreements",
    "coding": "coding from scratch",
}


class HomeScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(["quit"], "app.{}"),
        Binding("escape", "sessions"),
    ]

    def compose(self) -> ComposeResult:
        yield from (TopBar(), Panel(id="heading"), OptionList(), StatusLine(), KeyBar())

    def on_mount(self) -> None:
        about = Content("blind human judgment of event extraction")
        self.query_one(TopBar).show_ends(plain("Adjudica", "bold"), about)
        hints = [("↑ ↓", "choose"), ("enter", "open"), ("escape", "back"), ("quit", "quit")]
        self.query_one(KeyBar).show_keys(self.settings, hints)
        self.action_sessions()

    def action_sessions(self) -> None:
        stored = {_summary(path): path for path in stored_sessions()}
        demos = {f"Try judging {what}, on made-up text": kind for kind, what in _DEMOS.items()}
        heading = "Choose a session" if stored else f"No session in {HOME}/ yet: see `adjudica new`"
        self._offer(heading, {**stored, **demos})

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        chosen = self._choices[event.option_index]
        if isinstance(chosen, Path):
            self._offer_roles(chosen)
        elif isinstance(chosen, Seat) and chosen.role == "supervisor":
            seat = chosen

            def take(name: str) -> None:
                self.app.exit(seat._replace(name=name))

            self.app.push_screen(NotePrompt("Your name, for your rulings", seat.name, take))
        else:
            self.app.exit(chosen)

    def _offer_roles(self, path: Path) -> None:
        try:
            session = open_session(path)
        except AdjudicaError as error:
            self.query_one(StatusLine).fail(str(error))
            return
        seats = {f"Judge as {name}": Seat(session, name, "judge") for name in session.judges}
        if session.is_owned:
            seats["Supervise, which shows the scores"] = Seat(
                session, getpass.getuser(), "supervisor"
            )
        self._offer(f"{path.name}: who are you?", seats)

    def _offer(self, heading: str, choices: Mapping[str, Path | Seat | Demo]) -> None:
        self._choices = list(choices.values())
        self.query_one("#heading", Panel).show(plain(heading, "bold"))
        self.query_one(StatusLine).say("")
        self.query_one(OptionList).set_options(map(plain, choices)).highlighted = 0


def _summary(path: Path) -> str:
    try:
        session = open_session(path)
    except AdjudicaError:
        return f"{path.name:<24} does not open"
    size = counted(len(session.assignments), "item")
    team = counted(len(session.judges), "judge")
    return f"{path.name:<24} {session.manifest.kind}, {size}, {team}"


class HomeApp(BaseApp[Seat | Demo]):
    def on_mount(self) -> None:
        self.push_screen(HomeScreen())
