"""The commands that look after a live session: its team, its packets, exports and imports."""

from typing import Annotated

import typer

from adjudica.api.options import Option
from adjudica.base.errors import InputError
from adjudica.base.text import plural
from adjudica.session.folder import session_path
from adjudica.tasks.kinds import open_session
from adjudica_tui.commands.derive import DerivingGroup, Invocation, command_for
from adjudica_tui.console import fail, say, tell, warn
from adjudica_tui.render.created import judge_command, print_created

app = typer.Typer()
team = typer.Typer(
    cls=DerivingGroup,
    help="Change the judges, their work and their training.",
    no_args_is_help=True,
)

History = Annotated[bool, Option("With decisions: every record, not just current verdicts.")]
_LEFT_OUT = {
    "without_verdict": "had no verdict",
    "without_item": "fitted no item",
    "ambiguous": "fitted several items or contradicted another row, and went unused",
}
_ROW_NOUNS = {"corpus": "span", "events": "document", "spans": "document"}


@command_for(app, "export", required=["output"])
def export(invocation: Invocation, *, history: History = False) -> None:
    """Write items, decisions, gold, coded events or spans, training, a corpus or the session."""
    what, output = invocation.arguments["what"], invocation.arguments["output"]
    if history and what != "decisions":
        remedy = "--judge goes with items or decisions, and --history with decisions alone."
        raise InputError("These options do not go together.", remedy=remedy)
    rows = invocation.run(what="history" if history else what)
    if what == "archive":
        tell(f"Wrote {output}. It holds the key: keep it from the judges.")
    else:
        is_events = what == "corpus" and any("arguments" in row for row in rows[:1])
        count = plural(len(rows), "event" if is_events else _ROW_NOUNS.get(what, "row"))
        tell(f"Wrote {count} to {output}. {rows.notice}".strip())


@command_for(app, "import")
def import_decisions(invocation: Invocation) -> None:
    """Take in decisions made elsewhere: all rows or none."""
    rows = invocation.run()
    others = (
        f" {plural(rows[name], 'row')} {why}." for name, why in _LEFT_OUT.items() if rows[name]
    )
    say(
        f"{plural(rows['added'], 'decision')} added, {rows['replaced']:,} replaced, "
        f"{rows['unchanged']:,} already there.{''.join(others)}"
    )
    warn(*rows.warnings)


@command_for(app, "ask")
def ask(invocation: Invocation) -> None:
    """Have a model judge its items, at a hosted or a local OpenAI-compatible server."""
    from adjudica.session.exchange.asking import without_secrets

    arguments = invocation.arguments
    if not (waiting := invocation.run(dry_run=True)["waiting"]):
        say(f"{arguments['name']} has a verdict on every item.")
        return
    where = f"{arguments['model']} at {without_secrets(arguments['url'])}"
    if arguments.get("dry_run"):
        say(f"This would send {plural(waiting, 'item')} to {where}.")
        return
    say(f"Sending {plural(waiting, 'item')} to {where}. Ctrl-C stops, and loses no verdict.")
    result = invocation.run()
    say(f"Saved {plural(result['saved'], 'verdict')}.")
    warn(*result.warnings)


@command_for(app, "pack")
def pack(invocation: Invocation) -> None:
    """Write a blind copy for one judge to take to another machine, or refresh one."""
    packet = invocation.run()
    [(name, items)] = packet["judges"].items()
    say(f"{invocation.arguments['output']}: {plural(items['primary'], 'item')} for {name}.")
    say(f"They start with: {judge_command(open_session(packet['session']), name)}")


@command_for(app, "merge")
def merge(invocation: Invocation) -> None:
    """Take in the work in packets. Order and repeats make no difference."""
    merged = invocation.run()
    say(f"Merged {plural(merged['records'], 'new record')}.")
    warn(*merged.warnings)


@command_for(app, "unpack")
def unpack(invocation: Invocation) -> None:
    """Open an archived session under a new name."""
    print_created(invocation.run())


@command_for(app, "check")
def check(invocation: Invocation) -> None:
    """Verify a session, and say how to recover it if it is damaged."""
    result = invocation.run()
    for path, count in result["moved"].items():
        tell(f"Moved {plural(count, 'damaged line')} to {path}.")
    for problem in result["problems"]:
        fail(problem)
    if not result["sound"]:
        raise typer.Exit(1)
    for path in result["cut_short"]:
        tell(f"{path} ends in a record that was cut short. Its next writer will drop it.")
    for path, count in result["conflicted_copies"].items():
        alone = f"{plural(count, 'record')} of its own. Run --repair before you delete it."
        tell(f"{path} is a conflicted copy, with {alone if count else 'nothing of its own.'}")
    items, records = plural(result["items"], "item"), plural(result["records"], "record")
    say(f"{session_path(invocation.arguments['session'])} is sound: {items}, {records}.")


@command_for(team, "add")
def team_add(invocation: Invocation) -> None:
    """Add a judge, or a model."""
    print_created(invocation.run())
    tell(
        "Run `adjudica ask`, or give it `export SESSION items --judge NAME` and `import` its "
        "verdicts under its name."
        if invocation.arguments["machine"]
        else "A new judge gets work through `team hand-over`, `team double` and `extend`."
    )


@command_for(team, "hand-over")
def team_hand_over(invocation: Invocation) -> None:
    """Give one judge's undecided items to another."""
    print_created(invocation.run())


@command_for(team, "double")
def team_double(invocation: Invocation) -> None:
    """Raise the share of items that a second judge also sees."""
    print_created(invocation.run())


@command_for(team, "train")
def team_train(invocation: Invocation) -> None:
    """Have each judge practise on adjudicated examples before judging a code."""
    examples = invocation.run()
    for title, count in examples.items():
        say(f"{title}: {count:,} to practise on")
    warn(*examples.warnings)


@command_for(team, "sign-off")
def team_sign_off(invocation: Invocation) -> None:
    """Let a judge go on to real items without having reached the pass mark."""
    for title in invocation.run():
        say(f"Signed off: {title}")


@command_for(team, "revoke")
def team_revoke(invocation: Invocation) -> None:
    """End a judge's link to `serve`, at once on a running server too."""
    revoked = invocation.run()
    say(
        f"The link of {revoked['judge']} no longer works. `adjudica serve` prints a new one, "
        "also if it is running now."
        if revoked["links"]
        else f"{revoked['judge']} has no link."
    )
