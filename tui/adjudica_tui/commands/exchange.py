"""The commands that move a session or part of it between machines, and verify it."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import adjudica
from adjudica.base.text import counted
from adjudica.session.folder import session_path
from adjudica.tasks.kinds import open_session
from adjudica_tui.console import fail, say, tell
from adjudica_tui.options.shared import SessionName
from adjudica_tui.render.created import judge_command, summarise

app = typer.Typer()


@app.command()
def pack(
    session: SessionName,
    judge: Annotated[str, Option(metavar="NAME", help="Whose items to pack.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The packet's folder.")],
) -> None:
    """Write a blind copy for one judge to take to another machine, or refresh one."""
    packet = adjudica.pack(session, judge=judge, output=output)
    [(name, own)] = packet["judges"].items()
    say(f"{output}: {counted(own['primary'], 'item')} for {name}.")
    say(f"They start with: {judge_command(open_session(packet['session']), name)}")


@app.command()
def merge(
    session: SessionName,
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Packets that came back.")],
) -> None:
    """Take in the work in packets. Order and repeats make no difference."""
    say(f"Merged {counted(adjudica.merge(session, folders)['records'], 'new record')}.")


@app.command()
def unpack(
    archive: Annotated[Path, Argument(help="From `adjudica export SESSION archive`.")],
    session: SessionName,
) -> None:
    """Open an archived session under a new name."""
    summarise(adjudica.unpack(archive, session))


@app.command()
def check(
    session: SessionName,
    repair: Annotated[
        bool, Option("--repair", help="Set damaged lines aside, and take in conflicted copies.")
    ] = False,
) -> None:
    """Verify a session, and say how to recover it if it is damaged."""
    found = adjudica.check(session, repair=repair)
    for path, count in found["moved"].items():
        tell(f"Moved {counted(count, 'damaged line')} to {path}.")
    for problem in found["problems"]:
        fail(problem)
    if not found["sound"]:
        raise typer.Exit(1)
    for path in found["cut_short"]:
        tell(f"{path} ends in a record that was cut short. Its next writer will drop it.")
    for path, own in found["conflicted_copies"].items():
        alone = f"{counted(own, 'record')} of its own. Run --repair before you delete it."
        tell(f"{path} is a conflicted copy, with {alone if own else 'nothing of its own.'}")
    items, records = counted(found["items"], "item"), counted(found["records"], "record")
    say(f"{session_path(session)} is sound: {items}, {records}.")
