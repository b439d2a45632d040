"""The `adjudica` command."""

import gc
import io
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

from adjudica.base.errors import AdjudicaError, AdjudicaWarning
from adjudica.base.version import __version__
from adjudica_tui.commands import create, manage, reports, serve, work
from adjudica_tui.commands.derive import Caller, DerivingGroup
from adjudica_tui.console import fail, has_terminal, say

app = typer.Typer(cls=DerivingGroup, pretty_exceptions_enable=False)
for module in (work, serve, reports, create, manage):
    app.add_typer(module.app)
app.add_typer(create.new, name="new")
app.add_typer(reports.score, name="score")
app.add_typer(manage.team, name="team")
app.add_typer(create.corpus, name="corpus")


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


def main(words: Sequence[str] | None = None, caller: Caller | None = None) -> None:
    """Run the command line, or the words that a screen gives as the `caller`."""
    # Imports and sessions are many small objects that stay. Collecting among them finds nothing.
    gc.set_threshold(1_000_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Commands print a result's warnings themselves, after its summary.
    warnings.simplefilter("ignore", AdjudicaWarning)
    try:
        app(words, prog_name="adjudica", obj=caller)
    except (AdjudicaError, OSError) as error:
        fail(str(error))
        sys.exit(1)
    finally:
        # Nor need the interpreter sort through them as it exits.
        gc.freeze()
