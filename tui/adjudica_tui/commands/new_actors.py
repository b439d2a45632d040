"""`adjudica new actors`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import adjudica
from adjudica_tui.console import progress_bar
from adjudica_tui.options import events as event_options
from adjudica_tui.options import shared
from adjudica_tui.options.groups import with_options
from adjudica_tui.render.created import summarise

app = typer.Typer()

Events = Annotated[
    list[str],
    Option(metavar="NAME=FILE", help="A coder's events, with any proposed actors; or a session."),
]
Actors = Annotated[
    Path, Option(metavar="FILE", help="The dictionary: a .txt of names, or a table with `actor`.")
]
Agents = Annotated[Path | None, Option(metavar="FILE", help="Likewise, for agents.")]
HideProposal = Annotated[
    bool, Option("--hide-proposal", help="Have judges code from scratch, free of its bias.")
]


@app.command("actors")
@with_options(shared.team, event_options.reading)
def new_actors(
    session: shared.SessionName,
    events: Events,
    actors: Actors,
    judge: shared.Judges,
    agents: Agents = None,
    hide_proposal: HideProposal = False,
    documents: event_options.Documents = None,
    **options: Any,
) -> None:
    """Have judges accept or correct the actor code of each participant in some events."""
    with progress_bar() as progress:
        made = adjudica.new_actors(
            session,
            events=shared.people(events, "--events"),
            judges=judge,
            actors=actors,
            agents=agents,
            hide_proposal=hide_proposal,
            progress=progress,
            documents=documents,
            **options,
        )
    summarise(made)
