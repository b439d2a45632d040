"""The `adjudica` command."""

import gc
import io
import sys
import warnings
from typing import Annotated

import typer

from adjudica.base.errors import AdjudicaError, AdjudicaWarning
from adjudica.base.version import __version__
from adjudica_tui.commands import (
    agree,
    corpus,
    exchange,
    extend,
    inspect,
    new_actors,
    new_coding,
    new_events,
    new_spans,
    ontology,
    recall,
    results,
    score,
    team,
    work,
)
from adjudica_tui.console import fail, has_terminal, say

app = typer.Typer(pretty_exceptions_enable=False)
new = typer.Typer(help="Build a session.", no_args_is_help=True)
for kind in (new_events, new_spans, new_actors, new_coding):
    new.add_typer(kind.app)
app.add_typer(new, name="new")
for module in (work, inspect, ontology, results, extend, exchange, agree, recall):
    app.add_typer(module.app)
app.add_typer(score.app, name="score")
app.add_typer(team.app, name="team")
app.add_typer(corpus.app, name="corpus")


@app.callback(invoke_without_command=True)
def adjudica(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Blind human judgment of event extraction. With no command, opens the home screen."""
    if version:
        say(f"adjudica {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        if has_terminal():
            work.home()
        else:
            typer.echo(context.get_help())


def main() -> None:
    # Imports and sessions are many small objects that stay. Collecting among them finds nothing.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Commands print a result's warnings themselves, after its summary.
    warnings.simplefilter("ignore", AdjudicaWarning)
    try:
        app(prog_name="adjudica")
    except (AdjudicaError, OSError) as error:
        fail(str(error))
        sys.exit(1)
    finally:
        # Nor need the interpreter sort through them as it exits.
        gc.freeze()
