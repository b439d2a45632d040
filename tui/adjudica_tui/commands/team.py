"""The commands that change who judges what in a live session."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import adjudica
from adjudica_tui.console import say, tell, warn
from adjudica_tui.options.shared import Encoding, SessionName
from adjudica_tui.render.created import summarise

app = typer.Typer(help="Change the judges, their work and their training.", no_args_is_help=True)

Codes = Annotated[
    list[str] | None, Option("--code", metavar="C", help="Only this code. Default: all.")
]


@app.command()
def add(
    session: SessionName,
    name: Annotated[str, Argument(help="The new judge.")],
    machine: Annotated[
        bool,
        Option(
            "--machine", help="A model, whose imported verdicts are scored against the judges'."
        ),
    ] = False,
) -> None:
    """Add a judge."""
    summarise(adjudica.team_add(session, name, machine=machine))
    tell(
        "Give it `export SESSION items --judge NAME`, and `import` its verdicts under its name."
        if machine
        else "A new judge gets work through `team hand-over`, `team double` and `extend`."
    )


@app.command()
def hand_over(
    session: SessionName,
    giver: Annotated[str, Option("--from", metavar="NAME")],
    taker: Annotated[str, Option("--to", metavar="NAME")],
    codes: Codes = None,
) -> None:
    """Give one judge's undecided items to another."""
    summarise(adjudica.team_hand_over(session, giver=giver, taker=taker, codes=codes or ()))


@app.command()
def double(
    session: SessionName, share: Annotated[float, Argument(help="From 0 to 1, such as 0.2.")]
) -> None:
    """Raise the share of items that a second judge also sees."""
    summarise(adjudica.team_double(session, share))


@app.command()
def train(
    session: SessionName,
    file: Annotated[Path, Argument(help="From `adjudica export SESSION training`.")],
    encoding: Encoding = None,
) -> None:
    """Have each judge practise on adjudicated examples before judging a code."""
    trained = adjudica.team_train(session, file, encoding=encoding)
    for title, count in trained.items():
        say(f"{title}: {count:,} to practise on")
    warn(*trained.warnings)


@app.command()
def sign_off(
    session: SessionName,
    judge: Annotated[str, Option(metavar="NAME", help="Who may stop practising.")],
    name: Annotated[str, Option("--as", metavar="NAME", help="Your name, for the record.")],
    codes: Codes = None,
) -> None:
    """Let a judge go on to real items without having reached the pass mark."""
    for title in adjudica.team_sign_off(session, judge=judge, supervisor=name, codes=codes or ()):
        say(f"Signed off: {title}")
