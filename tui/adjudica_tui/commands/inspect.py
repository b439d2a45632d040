"""`adjudica inspect`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument

import adjudica
from adjudica.base.outputs import check_outputs
from adjudica_tui.console import say, warn
from adjudica_tui.options import events, shared
from adjudica_tui.options.groups import with_options

app = typer.Typer()


@app.command()
@with_options(shared.files)
def inspect(
    path: Annotated[Path, Argument(metavar="PATH", help="A file, a folder, a zip or a session.")],
    each: events.Each = None,
    column: events.Columns = None,
    role: events.Roles = None,
    documents: events.Documents = None,
    format: shared.Format = None,
    output: shared.Output = None,
    **options: Any,
) -> None:
    """Say what a file is, show how it is read, and print a command to go on with."""
    from adjudica_tui.render.output import chosen_format, emit

    format = chosen_format(format, output)
    check_outputs([output], [path], [documents])
    given = events.reading(each, column, role)
    result = adjudica.inspect(
        path,
        each=given["each"],
        columns=given["columns"],
        roles=given["roles"],
        documents=documents,
        **options,
    )
    warn(*result.warnings)
    report = result.report
    if output or format != "table" or not result["command"]:
        emit(report, format, output)
        return
    # A report breaks its lines to fit, and a broken command cannot be pasted.
    *sections, last = report.sections
    emit(
        replace(report, sections=[*sections, replace(last, blocks=last.blocks[:-1])]), format, None
    )
    say(f"\n{result['command']}")
