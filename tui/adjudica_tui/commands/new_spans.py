"""`adjudica new spans` and `adjudica new curation`."""

from typing import Annotated, Any, Literal

import typer
from typer import Option

import adjudica
from adjudica_tui.console import progress_bar
from adjudica_tui.options import shared, spans
from adjudica_tui.options.groups import with_options
from adjudica_tui.render.created import summarise

app = typer.Typer()

SampleSentences = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Judge the pairs of N random sentences. Default: all."),
]


@app.command("spans")
@with_options(shared.team, spans.annotators, spans.reading, spans.pairing)
def new_spans(
    session: shared.SessionName,
    judge: shared.Judges,
    sample_sentences: SampleSentences = None,
    **options: Any,
) -> None:
    """Pair annotators' overlapping spans, to learn which matcher decides as a judge does."""
    with progress_bar() as progress:
        made = adjudica.new_spans(
            session, judges=judge, sample_sentences=sample_sentences, progress=progress, **options
        )
    summarise(made)


@app.command("curation")
@with_options(spans.annotators, spans.reading, spans.of_events)
def new_curation(
    session: shared.SessionName,
    judge: shared.Judges,
    accept: Annotated[
        Literal["unanimous", "majority"],
        Option(case_sensitive=False, help="What goes into the gold without a curator."),
    ] = "unanimous",
    double: shared.Double = 0,
    seed: shared.Seed = None,
    training: shared.Training = None,
    group: shared.UnixGroup = None,
    **options: Any,
) -> None:
    """Settle annotators' disagreements on spans or events, to make a gold corpus."""
    options |= shared.team(double, seed, training, group)
    with progress_bar() as progress:
        made = adjudica.new_curation(
            session, judges=judge, accept=accept, progress=progress, **options
        )
    summarise(made)
