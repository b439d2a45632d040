"""`adjudica new coding`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import adjudica
from adjudica_tui.console import progress_bar
from adjudica_tui.options import shared, spans
from adjudica_tui.options.groups import with_options
from adjudica_tui.render.created import summarise

app = typer.Typer()

Documents = Annotated[
    Path,
    Option(
        metavar="PATH",
        help="A folder of .txt, a table of doc_id and text, or a list from `corpus target`.",
    ),
]
Ontology = Annotated[
    str | None, Option(metavar="cameo|plover|FILE", help="The types and roles. Default: cameo.")
]
Labels = Annotated[
    list[str] | None,
    Option(metavar="L", help="Mark spans with this label, and no events. Repeat for each one."),
]
FirstSentences = Annotated[
    int | None, Option(min=1, metavar="N", help="Read only so many sentences of each document.")
]
Sample = Annotated[
    int | None, Option(min=1, metavar="N", help="Deal only so many documents, drawn at random.")
]
Columns = Annotated[
    list[str] | None,
    Option(metavar="FIELD=HEADER", help="Which column holds doc_id, text or code."),
]


@app.command("coding")
@with_options(shared.files)
def new_coding(
    session: shared.SessionName,
    documents: Documents,
    judge: shared.Judges,
    ontology: Ontology = None,
    label: Labels = None,
    double: shared.Double = 0.1,
    first_sentences: FirstSentences = None,
    sample: Sample = None,
    column: Columns = None,
    model: spans.Model = None,
    parses: spans.Parses = None,
    seed: shared.Seed = None,
    group: shared.UnixGroup = None,
    **options: Any,
) -> None:
    """Deal documents to coders, who mark events or labelled spans from scratch."""
    with progress_bar() as progress:
        made = adjudica.new_coding(
            session,
            documents=documents,
            judges=judge,
            ontology=ontology,
            labels=label or (),
            double=double,
            first_sentences=first_sentences,
            sample=sample,
            columns=shared.columns_of(column),
            model=model,
            parses=parses,
            seed=seed,
            group=group,
            progress=progress,
            **options,
        )
    summarise(made)
