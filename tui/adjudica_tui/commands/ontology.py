"""`adjudica ontology`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import adjudica
from adjudica_tui.console import progress_bar, tell
from adjudica_tui.options import events, shared
from adjudica_tui.options.groups import with_options
from adjudica_tui.options.shared import columns_of
from adjudica_tui.render.created import summarise

app = typer.Typer()


@app.command()
@with_options(shared.files)
def ontology(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Files of events.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A new .toml file.")],
    each: Annotated[
        str | None, Option(metavar="PATH", help="The JMESPath from a record to its events.")
    ] = None,
    column: events.Columns = None,
    role: events.Roles = None,
    **options: Any,
) -> None:
    """Draft an ontology of the types and roles in some files, to add guidelines to."""
    with progress_bar() as progress:
        draft = adjudica.ontology(
            *paths,
            output=output,
            each=each,
            columns=columns_of(column),
            roles=events.roles_of(role),
            progress=progress,
            **options,
        )
    summarise(draft)
    tell(f"Wrote {output}. Add guidelines, and give it as --ontology.")
