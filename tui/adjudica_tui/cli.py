"""The `adjudica` command."""

import sys

import typer

from adjudica.errors import AdjudicaError
from adjudica_tui.commands import agree, corpus, extend, new_actors, new_events, new_spans, recall
from adjudica_tui.console import fail

app = typer.Typer(pretty_exceptions_enable=False)
new = typer.Typer(help="Build a session.", no_args_is_help=True)
for kind in (new_events, new_spans, new_actors):
    new.add_typer(kind.app)
app.add_typer(new, name="new")
for module in (extend, agree, recall):
    app.add_typer(module.app)
app.add_typer(corpus.app, name="corpus")


def main() -> None:
    try:
        app()
    except AdjudicaError as error:
        fail(str(error))
        sys.exit(1)
