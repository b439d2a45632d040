"""The commands that take results out of a session, or decisions into it."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import adjudica
from adjudica.base.errors import InputError
from adjudica.base.text import counted
from adjudica.tasks.kinds import open_session
from adjudica_tui.console import say, tell, warn
from adjudica_tui.options import shared
from adjudica_tui.options.groups import with_options
from adjudica_tui.options.shared import Format, Output, SessionName, columns_of

app = typer.Typer()

What = Literal[
    "items", "decisions", "gold", "training", "archive", "corpus", "corrections", "events", "spans"
]
_ROWS = {"corpus": "span", "events": "document", "spans": "document"}


@app.command()
def report(
    session: SessionName,
    format: Format = None,
    output: Output = None,
    full: shared.Full = False,
    half_credit: Annotated[
        bool, Option("--half-credit", help="Leave rulings out: a disagreement earns one half.")
    ] = False,
) -> None:
    """Print scores, agreement and progress. Correct at any point of a session."""
    from adjudica_tui.render.output import emit

    if output:
        from adjudica.session.exchange.exports import check_session_output

        check_session_output(open_session(session), output)
    emit(adjudica.report(session, half_credit=half_credit).report, format, output, full)


@app.command()
def export(
    session: SessionName,
    what: Annotated[What, Argument(case_sensitive=False)],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help=".jsonl, .csv, .tsv, .xlsx or TinyDB .json. A corpus may be a folder.",
        ),
    ],
    judge: Annotated[
        str | None,
        Option(
            metavar="NAME", help="One judge's items, blind, or their decisions, events or spans."
        ),
    ] = None,
    history: Annotated[
        bool, Option("--history", help="With decisions: every record, not just current verdicts.")
    ] = False,
    coder: Annotated[
        str | None, Option(metavar="NAME", help="With an actor session's gold: whose events.")
    ] = None,
    format: Annotated[
        Literal["brat", "webanno", "bio", "jsonl", "docbin"] | None,
        Option(case_sensitive=False, help="With corpus. Default: the format that came in."),
    ] = None,
    unresolved: Annotated[
        Literal["refuse", "drop"],
        Option(case_sensitive=False, help="With corpus: what to do about undecided sites."),
    ] = "refuse",
) -> None:
    """Write items, decisions, gold, coded events or spans, training, a corpus or the session."""
    if history and what != "decisions":
        remedy = "--judge goes with items or decisions, and --history with decisions alone."
        raise InputError("These options do not go together.", remedy=remedy)
    rows = adjudica.export(
        session,
        "history" if history else what,
        output=output,
        judge=judge,
        coder=coder,
        format=format,
        unresolved=unresolved,
    )
    if what == "archive":
        tell(f"Wrote {output}. It holds the key: keep it from the judges.")
    else:
        is_events = what == "corpus" and any("arguments" in row for row in rows[:1])
        count = counted(len(rows), "event" if is_events else _ROWS.get(what, "row"))
        tell(f"Wrote {count} to {output}. {rows.notice}".strip())


@app.command("import")
@with_options(shared.files)
def import_(
    session: SessionName,
    file: Annotated[Path, Argument(help="A table of item, judge and verdict.")],
    judge: Annotated[
        str | None, Option(metavar="NAME", help="Whose verdicts they are, if no column says.")
    ] = None,
    column: Annotated[
        list[str] | None, Option(metavar="FIELD=HEADER", help="Which column holds a field.")
    ] = None,
    **options: Any,
) -> None:
    """Take in decisions made elsewhere: all rows or none."""
    done = adjudica.import_decisions(
        session, file, judge=judge, columns=columns_of(column), **options
    )
    blank = f" {counted(done['without_verdict'], 'row')} had no verdict."
    say(
        f"{counted(done['added'], 'decision')} added, {done['replaced']:,} replaced, "
        f"{done['unchanged']:,} already there.{blank if done['without_verdict'] else ''}"
    )
    warn(*done.warnings)
