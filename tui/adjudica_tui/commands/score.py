"""`adjudica score`."""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

import adjudica
from adjudica.base.outputs import check_outputs
from adjudica.base.text import counted
from adjudica.session.folder import session_path
from adjudica.tasks.kinds import open_session
from adjudica_tui.console import progress_bar, tell
from adjudica_tui.options import events, shared, spans
from adjudica_tui.options.groups import with_options
from adjudica_tui.render.created import judge_command

if TYPE_CHECKING:
    pass

app = typer.Typer(help="Score systems against gold.", no_args_is_help=True)

MATCHING, JUDGING = "Matching spans", "Judging what the gold lacks"

Gold = Annotated[
    list[str], Option(metavar="NAME=PATH", help="The gold events. Repeat for more documents.")
]
MatcherName = Annotated[
    str | None,
    Option(
        metavar="NAME[:T]|SESSION",
        help="dice-tokens, dice-heads, dice-core-heads or dice-top-heads with a threshold; "
        "no-punctuation; or a span session, for the one that it recommends. Default: exact.",
        rich_help_panel=MATCHING,
    ),
]
Model = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The matcher's spaCy model. Default: en_core_web_sm for heads, blank:en for tokens.",
        rich_help_panel=MATCHING,
    ),
]
Parses = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        help="CoNLL-U or Alpino files named by document, in place of a model.",
        rich_help_panel=MATCHING,
    ),
]
NewSession = Annotated[
    str | None,
    Option(
        "--session",
        metavar="SESSION",
        help="Make a session in which each --judge judges the unmatched predictions. Its report "
        "corrects precision by the verdicts.",
        rich_help_panel=JUDGING,
    ),
]
Double = Annotated[
    float | None,
    Option(
        min=0,
        max=1,
        help="The share of items that a second judge also sees. Default: 0.1.",
        rich_help_panel=JUDGING,
    ),
]
Seed = Annotated[
    int | None,
    Option(
        metavar="N",
        help="Fixes the tests' shuffles, and a session's draw. Default: 0, and a secret one.",
    ),
]


@app.command("events")
@with_options(events.size, events.reading)
def score_events(
    gold: Gold,
    system: events.Systems,
    format: shared.Format = None,
    output: shared.Output = None,
    full: shared.Full = False,
    seed: Seed = None,
    matcher: MatcherName = None,
    model: Model = None,
    parses: Parses = None,
    session: NewSession = None,
    judge: shared.Judges = [],  # noqa: B006
    double: Double = None,
    documents: events.Documents = None,
    **options: Any,
) -> None:
    """Measure precision, recall and F1 of triggers or templates, and of arguments."""
    from adjudica_tui.render.output import chosen_format, emit

    format = chosen_format(format, output)
    golds, systems = shared.people(gold, "--gold"), shared.people(system, "--system")
    inputs = [
        *chain(*golds.values(), *systems.values()),
        options["ontology"],
        parses,
        _session(matcher),
    ]
    check_outputs([output], inputs, [documents])
    with progress_bar() as progress:
        result = adjudica.score_events(
            gold=golds,
            systems=systems,
            matcher=matcher,
            model=model,
            parses=parses,
            session=session,
            judges=judge,
            double=double,
            seed=seed,
            documents=documents,
            progress=progress,
            **options,
        )
    emit(result.report, format, output, full, result.warnings)
    if session:
        made = open_session(session)
        tell(f"{made.path}: {counted(len(made.items), 'item')} that the gold does not match.")
        tell(f"Start with: {judge_command(made, made.active_judges[0])}")


@app.command("spans")
@with_options(spans.reading)
def score_spans(
    gold: Annotated[
        list[str], Option(metavar="NAME=PATH", help="The gold spans. Repeat for more documents.")
    ],
    system: Annotated[
        list[str], Option(metavar="NAME=PATH", help="A system's spans. Repeat for each one.")
    ],
    matcher: MatcherName = None,
    format: shared.Format = None,
    output: shared.Output = None,
    full: shared.Full = False,
    seed: Annotated[int, Option(metavar="N", help="Fixes the tests' shuffles.")] = 0,
    **options: Any,
) -> None:
    """Measure precision, recall and F1 of spans, also by label."""
    from adjudica_tui.render.output import chosen_format, emit

    format = chosen_format(format, output)
    golds, systems = shared.people(gold, "--gold"), shared.people(system, "--system")
    inputs = [*chain(*golds.values(), *systems.values()), options["parses"], _session(matcher)]
    check_outputs([output], inputs, [options["documents"]])
    with progress_bar() as progress:
        result = adjudica.score_spans(
            gold=golds, systems=systems, matcher=matcher, seed=seed, progress=progress, **options
        )
    emit(result.report, format, output, full, result.warnings)


def _session(matcher: str | None) -> Path | None:
    """A matcher may be named by a session."""
    return session_path(matcher) if matcher else None
