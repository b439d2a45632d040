"""The commands that print a report: of a session, of scores, of agreement, or of a file."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from adjudica.api.options import Force, Option
from adjudica.api.values import Result
from adjudica.base.errors import InputError, listing
from adjudica.base.text import plural
from adjudica.reports.blocks import Report
from adjudica.reports.gate import exit_code
from adjudica.tasks.kinds import open_session
from adjudica_tui.commands.derive import DerivingGroup, Invocation, command_for
from adjudica_tui.console import say, tell, warn
from adjudica_tui.render.created import judge_command

app = typer.Typer()
score = typer.Typer(cls=DerivingGroup, help="Score systems against gold.", no_args_is_help=True)

ReportFormat = Annotated[
    Literal["table", "json", "markdown", "html", "latex"] | None,
    Option("Default: by the ending of -o, else table."),
]
ReportOutput = Annotated[
    Path | None,
    Option("Write it to a .html, .md, .tex, .json or .txt file.", "FILE", "path", "--output -o"),
]
Full = Annotated[bool, Option("Print it all. A terminal otherwise gets the first screen.")]
Sections = Annotated[
    list[str] | None,
    Option("Only this section, such as Progress. Repeat for more.", "TITLE", "list", "--section"),
]


@command_for(app, "report")
def report(
    invocation: Invocation,
    *,
    format: ReportFormat = None,
    output: ReportOutput = None,
    full: Full = False,
    sections: Sections = None,
    force: Force = False,
) -> None:
    """Print scores, agreement and progress. Correct at any point of a session."""
    from adjudica_tui.render.output import emit, resolve_format

    if (format := resolve_format(format, output)) == "json" and sections:
        raise InputError("JSON has no sections.", remedy="Leave out --section.")
    invocation.check_output(output, force, invocation.arguments["session"])
    result = invocation.run()
    emit(_only(sections, result.report) if sections else result.report, format, output, full)
    _exit_by_gate(result)


@command_for(app, "agree")
def agree(
    invocation: Invocation,
    *,
    format: ReportFormat = None,
    output: ReportOutput = None,
    full: Full = False,
    force: Force = False,
) -> None:
    """Measure precision, recall and F1 between annotators' spans or events."""
    _print_report(invocation, format, output, full, force)


@command_for(score, "events")
def score_events(
    invocation: Invocation,
    *,
    format: ReportFormat = None,
    output: ReportOutput = None,
    full: Full = False,
) -> None:
    """Measure precision, recall and F1 of triggers and arguments, templates or triples."""
    result = _print_report(invocation, format, output, full, invocation.arguments["force"])
    _announce_files(invocation, "errors")
    _announce_session(invocation, "that the gold does not match")
    _exit_by_gate(result)


@command_for(score, "spans")
def score_spans(
    invocation: Invocation,
    *,
    format: ReportFormat = None,
    output: ReportOutput = None,
    full: Full = False,
) -> None:
    """Measure precision, recall and F1 of spans, also by label."""
    result = _print_report(invocation, format, output, full, invocation.arguments["force"])
    _announce_files(invocation, "errors")
    _exit_by_gate(result)


@command_for(app, "recall")
def recall(
    invocation: Invocation,
    *,
    format: ReportFormat = None,
    output: ReportOutput = None,
    full: Full = False,
) -> None:
    """Measure how many human-coded events each system, and each other human, finds."""
    _print_report(invocation, format, output, full, invocation.arguments["force"])
    _announce_files(invocation, "unmatched", "set_aside")
    _announce_session(invocation, "that no human coded")


@command_for(app, "inspect")
def inspect(
    invocation: Invocation,
    *,
    format: ReportFormat = None,
    output: ReportOutput = None,
    force: Force = False,
) -> None:
    """Say what a file is, show how it is read, and print a command to go on with."""
    from adjudica_tui.render.output import emit, resolve_format

    format = resolve_format(format, output)
    invocation.check_output(output, force)
    result = invocation.run()
    warn(*result.warnings)
    if output or format != "table" or not result["command"]:
        emit(result.report, format, output)
        return
    # A report breaks its lines to fit, and a broken command cannot be pasted.
    *sections, last = result.report.sections
    sections.append(replace(last, blocks=last.blocks[:-1]))
    emit(replace(result.report, sections=sections), format, None)
    say(f"\n{result['command']}")


def _print_report(
    invocation: Invocation, format: ReportFormat, output: ReportOutput, full: Full, force: bool
) -> Result:
    from adjudica_tui.render.output import emit, resolve_format

    format, matcher = resolve_format(format, output), invocation.arguments.get("matcher")
    invocation.check_output(output, force, matcher)
    result: Result = invocation.run()
    emit(result.report, format, output, full, result.warnings)
    return result


def _only(titles: list[str], report: Report) -> Report:
    by_title = {section.title.casefold(): section for section in report.sections}
    for title in (title for title in titles if title.casefold() not in by_title):
        remedy = f"It has {listing((section.title for section in report.sections), 20)}."
        raise InputError(f"This report has no section {title!r}.", remedy=remedy)
    return Report(report.title, {}, [by_title[title.casefold()] for title in titles])


def _exit_by_gate(result: Result) -> None:
    if code := exit_code(result.get("gate", {}).get("systems", {}).values()):
        raise typer.Exit(code)


def _announce_files(invocation: Invocation, *arguments: str) -> None:
    for path in filter(None, map(invocation.arguments.get, arguments)):
        tell(f"Wrote {path}")


def _announce_session(invocation: Invocation, which_items: str) -> None:
    if name := invocation.arguments.get("session"):
        session = open_session(name)
        tell(f"{session.path}: {plural(len(session.items), 'item')} {which_items}.")
        tell(f"Start with: {judge_command(session, session.active_judges[0])}")
