"""The commands that open a screen."""

import secrets
import shutil
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import adjudica
from adjudica.api.options import DemoKind, option_of
from adjudica.base.diagnostics import blinded, messages
from adjudica.base.text import plural
from adjudica.session.folder import HOME, Session
from adjudica.tasks.kinds import open_session
from adjudica_tui.commands.derive import session_argument
from adjudica_tui.console import has_terminal, say, tell, warn
from adjudica_tui.render.created import judge_command, print_assignments

if TYPE_CHECKING:
    from adjudica_tui.app import UserRole
    from adjudica_tui.screens.home.plan import Trial
    from adjudica_tui.screens.home.start import Demo, Seat

app = typer.Typer()
DEMO_JUDGE = "you"


@app.command()
def demo(
    kind: Annotated[DemoKind, Argument(help=option_of(DemoKind).help)] = "events",
) -> None:
    """Build a sample session on made-up text, and open it. `files` writes the sample inputs."""
    if kind == "files":
        copied = adjudica.new_demo(kind)
        say(f"Made-up inputs are in {copied['folder']}/: {copied['files']}.")
    else:
        open_demo(kind)


@app.command()
def judge(
    session: Annotated[str, session_argument()],
    name: Annotated[str, Option("--as", metavar="NAME", help="Which judge you are.")],
) -> None:
    """Judge, starting at your first undecided item."""

    work(open_session(session), name, "judge")


@app.command()
def review(
    session: Annotated[str, session_argument()],
    name: Annotated[str, Option("--as", metavar="NAME", help="Your name, for your rulings.")],
) -> None:
    """Follow the judges live, and rule on disagreements and flags."""

    work(open_session(session), name, "supervisor")


def home() -> None:
    from adjudica_tui.app import run_preview
    from adjudica_tui.screens.home.making import TrialAction
    from adjudica_tui.screens.home.start import HomeApp, Seat

    # Beside the sessions, so that keeping a trial is one rename.
    scratch, trial = HOME / f".trials-{secrets.token_hex(4)}", None
    try:
        while True:
            chosen = (home_app := HomeApp(scratch, trial)).run()
            _print_commands(home_app.commands)
            if not isinstance(chosen, TrialAction):
                break
            trial = chosen.trial
            if chosen.action != "preview":
                chosen = _kept(trial, start=chosen.action == "start")
                break
            run_preview(trial.session)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    if isinstance(chosen, Seat):
        work(*chosen)
    elif chosen:
        open_demo(chosen)


def _print_commands(commands: list[str]) -> None:
    if commands:
        say("\n  ".join(["These commands do what you did:", *commands]))


def _kept(trial: "Trial", start: bool) -> "Seat | None":
    from adjudica_tui.screens.home.start import Seat

    session = trial.keep()
    warn(*messages(map(blinded, session.diagnostics) if start else session.diagnostics))
    say(f"This command makes the same session:\n  {trial.draft.command}")
    print_assignments(session)
    return Seat(session, session.judges[0], "judge") if start and session.items else None


def open_demo(kind: "Demo") -> None:

    from adjudica_tui.settings import load_settings

    session = open_session(adjudica.new_demo(kind)["session"])
    if has_terminal():
        key = load_settings().label("switch_role")
        work(session, DEMO_JUDGE, "judge", f"All of this text is made up. {key} shows the scores.")
    else:
        say(f"The demo is ready. In a terminal, run: {judge_command(session, DEMO_JUDGE)}")


def work(session: Session, name: str, role: "UserRole", welcome: str = "") -> None:
    from adjudica_tui.app import run_session

    ended = run_session(session, name, role, welcome)
    _print_commands(ended.commands)
    if ended.return_code:
        raise typer.Exit(ended.return_code)
    farewell = "Everything is saved."
    if ended.has_lost_edits:
        farewell = "Your decisions are saved, but your unfinished edit could not be kept."
    elif ended.has_kept_edits:
        farewell = "Your unfinished edit is kept for next time. It counts once you save it."
    if (desk := ended.desk) is None:
        if ended.has_lost_edits or ended.has_kept_edits:
            tell(farewell)
        return
    resume = f" Go on with: {judge_command(session, desk.judge)}" if desk.left else ""
    tell(f"{farewell} {plural(desk.left, 'item')} left.{resume}")
    if session.packet_for and not desk.left and not ended.has_kept_edits:
        tell(f"Send the folder {session.path} back to your supervisor.")
