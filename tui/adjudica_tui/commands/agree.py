"""`adjudica agree`."""

from itertools import chain
from typing import Annotated, Any

import typer
from typer import Option

import adjudica
from adjudica.base.outputs import check_outputs
from adjudica_tui.console import progress_bar, warn
from adjudica_tui.options import shared, spans
from adjudica_tui.options.groups import with_options

app = typer.Typer()

MatcherName = Annotated[
    str | None,
    Option(
        metavar="NAME[:T]",
        help="dice-heads, dice-tokens, dice-core-heads or dice-top-heads with a threshold; "
        "no-punctuation; exact; or offsets. Default: dice-heads:0.8, or on tokens if there are no "
        "heads.",
    ),
]


@app.command()
@with_options(spans.annotators, spans.reading, spans.pairing, spans.of_events)
def agree(
    matcher: MatcherName = None,
    format: shared.Format = None,
    output: shared.Output = None,
    full: shared.Full = False,
    **options: Any,
) -> None:
    """Measure precision, recall and F1 between annotators' spans, or F1 on their events."""
    from adjudica_tui.render.output import chosen_format, emit

    format = chosen_format(format, output)
    inputs = chain(*options["annotators"].values(), options["annotations"] or ())
    check_outputs([output], [*inputs, options["parses"]], [options["documents"]])
    with progress_bar() as progress:
        result = adjudica.agree(matcher=matcher, progress=progress, **options)
    warn(*result.warnings)
    emit(result.report, format, output, full)
