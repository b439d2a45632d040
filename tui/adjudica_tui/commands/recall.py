"""`adjudica recall`."""

from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

import adjudica
from adjudica.base.outputs import check_outputs
from adjudica.base.text import counted
from adjudica.tasks.kinds import open_session
from adjudica_tui.console import progress_bar, tell
from adjudica_tui.options import events, shared
from adjudica_tui.options.groups import with_options
from adjudica_tui.render.created import judge_command

app = typer.Typer()

COVERAGE = "What the humans covered"
UNMATCHED = "Unmatched events"

Gold = Annotated[
    list[str],
    Option(metavar="NAME=FILE", help="A human coder's events. Repeat a name for more files."),
]
Criterion = Annotated[
    Literal["primary", "codes", "proposed", "sentence", "document"],
    Option(
        case_sensitive=False,
        metavar="NAME",
        help="For the tables by code and for what counts as unmatched: primary, codes, proposed, "
        "sentence or document.",
    ),
]
Proposer = Annotated[
    str | None,
    Option(metavar="SYSTEM", help="Of several systems, the one that proposed the gold's actors."),
]
AllCodes = Annotated[bool, Option("--all-codes", help="Keep CAMEO's 010, 012 and 013 too.")]
Covered = Annotated[
    list[str] | None,
    Option(
        metavar="[NAME=]FILE",
        help="A table of doc_id, with a code beside each targeted document; or a folder of .txt. "
        "Default: the documents that the gold files name.",
        rich_help_panel=COVERAGE,
    ),
]
CoveredCodes = Annotated[
    list[str] | None,
    Option(
        metavar="[NAME=]C,C",
        help="The top-level codes that were looked for. Default: all.",
        rich_help_panel=COVERAGE,
    ),
]
ListUnmatched = Annotated[
    bool,
    Option(
        "--list-unmatched",
        help="List them in the report, beside their sentence and near misses.",
        rich_help_panel=UNMATCHED,
    ),
]
UnmatchedFile = Annotated[
    Path | None,
    Option(
        metavar="FILE", help="Write that list as .csv, .xlsx or .jsonl.", rich_help_panel=UNMATCHED
    ),
]
NewSession = Annotated[
    str | None,
    Option(
        "--session",
        metavar="SESSION",
        help="Make a session for each --judge to judge the system events that no human coded.",
        rich_help_panel=UNMATCHED,
    ),
]
SetAsideFile = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Write each row that was set aside, with its line and reason.",
        rich_help_panel=events.READING,
    ),
]
ActorNames = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Rename actors before comparing, by a table with the columns actor and display.",
        rich_help_panel=events.BLINDING,
    ),
]


@app.command()
@with_options(events.reading)
def recall(
    gold: Gold,
    system: events.Systems = [],  # noqa: B006
    criterion: Criterion = "primary",
    proposer: Proposer = None,
    all_codes: AllCodes = False,
    format: shared.Format = None,
    output: shared.Output = None,
    full: shared.Full = False,
    covered: Covered = None,
    covered_codes: CoveredCodes = None,
    list_unmatched: ListUnmatched = False,
    unmatched: UnmatchedFile = None,
    session: NewSession = None,
    judge: shared.Judges = [],  # noqa: B006
    per_code: events.PerCode = None,
    double: shared.Double = 0.1,
    seed: shared.Seed = None,
    documents: events.Documents = None,
    set_aside: SetAsideFile = None,
    actor_names: ActorNames = None,
    spell_actors: events.SpellActors = False,
    **options: Any,
) -> None:
    """Measure how many human-coded events each system, and each other human, finds."""
    from adjudica_tui.render.output import chosen_format, emit

    format = chosen_format(format, output)
    golds, systems = shared.people(gold, "--gold"), shared.people(system, "--system")
    lists = {n: [Path(p).expanduser() for p in own] for n, own in shared.by_name(covered).items()}
    others = [options["ontology"], actor_names, unmatched, set_aside]
    check_outputs(
        [output],
        chain(*golds.values(), *systems.values(), others),
        chain([documents], *lists.values()),
    )
    with progress_bar() as progress:
        result = adjudica.recall(
            gold=golds,
            systems=systems,
            covered=lists,
            covered_codes={n: shared.codes_of(c) for n, c in shared.by_name(covered_codes).items()},
            judges=judge,
            criterion=criterion,
            proposer=proposer,
            all_codes=all_codes,
            list_unmatched=list_unmatched,
            unmatched=unmatched,
            set_aside=set_aside,
            session=session,
            per_code=per_code,
            double=double,
            seed=seed,
            actor_names=actor_names,
            spell_actors=spell_actors,
            progress=progress,
            documents=documents,
            **options,
        )
    emit(result.report, format, output, full, result.warnings)
    for path in filter(None, (unmatched, set_aside)):
        tell(f"Wrote {path}")
    if session:
        made = open_session(session)
        tell(f"{made.path}: {counted(len(made.items), 'item')} that no human coded.")
        tell(f"Start with: {judge_command(made, made.active_judges[0])}")
