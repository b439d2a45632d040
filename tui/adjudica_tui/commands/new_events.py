"""`adjudica new events`."""

from typing import Annotated, Any, Literal

import typer
from typer import Option

import adjudica
from adjudica_tui.console import progress_bar
from adjudica_tui.options import events, shared
from adjudica_tui.options.groups import with_options
from adjudica_tui.render.created import summarise

app = typer.Typer()

Order = Annotated[
    Literal["shuffled", "document", "rounds"] | None,
    Option(
        case_sensitive=False,
        help="A code at a time, shuffled (the default) or by document. Or every code in small "
        "rounds, to stop once the ranking is settled.",
    ),
]
Conditions = Annotated[
    bool,
    Option(
        "--conditions",
        help="The systems are one system's output on the original --documents (first) and on "
        "translations. Makes --per-code all and --order document the defaults.",
    ),
]
AskSubcode = Annotated[
    bool, Option("--ask-subcode", help="Ask for the subcode as a question of its own.")
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Make nothing; show each design's items, hours and intervals.")
]


@app.command("events")
@with_options(events.size, shared.team, events.reading, events.display)
def new_events(
    session: shared.SessionName,
    system: events.Systems,
    judge: shared.Judges = [],  # noqa: B006
    dry_run: DryRun = False,
    order: Order = None,
    conditions: Conditions = False,
    ask_subcode: AskSubcode = False,
    documents: events.Documents = None,
    **options: Any,
) -> None:
    """Draw events from systems' output, to be judged blind."""
    with progress_bar() as progress:
        made = adjudica.new_events(
            session,
            systems=shared.named_paths(system, "--system"),
            judges=judge,
            dry_run=dry_run,
            order=order,
            conditions=conditions,
            ask_subcode=ask_subcode,
            progress=progress,
            documents=documents,
            **options,
        )
    summarise(made)
