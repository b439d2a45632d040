"""`adjudica corpus`: preparing documents before anyone codes them."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import adjudica
from adjudica.base.text import counted
from adjudica_tui.console import progress_bar, say, tell, warn
from adjudica_tui.options import events, shared
from adjudica_tui.options.groups import with_options
from adjudica_tui.render.created import summarise

app = typer.Typer(
    help="Remove near duplicates, or find documents for rare codes.", no_args_is_help=True
)

_FORMS = "A folder of .txt, PETRARCH's sentence XML, or a table of doc_id and text."
Documents = Annotated[Path, Argument(metavar="FILE", help=_FORMS)]
Output = Annotated[
    Path, Option("--output", "-o", metavar="FILE", help=".jsonl, .csv, .tsv or .xlsx")
]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column", metavar="FIELD=HEADER", help="The header of doc_id, sentence_number or text."
    ),
]
FirstSentences = Annotated[
    int | None, Option(min=1, metavar="N", help="Keep only a document's first N sentences.")
]


@app.command()
@with_options(shared.files)
def dedupe(
    file: Documents,
    output: Output,
    dropped: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where to say what covered each. Default: beside the output."),
    ] = None,
    first_sentences: FirstSentences = None,
    column: Columns = None,
    **options: Any,
) -> None:
    """Drop each document that has over 80% of its word trigrams in a longer one."""
    with progress_bar() as progress:
        done = adjudica.corpus_dedupe(
            file,
            columns=shared.columns_of(column),
            output=output,
            dropped=dropped,
            first_sentences=first_sentences,
            progress=progress,
            **options,
        )
    say(f"Kept {done['kept']:,} of {counted(done['kept'] + done['dropped'], 'document')}: {output}")
    say(f"Dropped {done['dropped']:,}, each listed with what covers it: {done['dropped_file']}")
    warn(*done.warnings)


@app.command()
@with_options(events.reading)
def keywords(
    documents: Annotated[Path, Argument(metavar="FILE", help=f"What was coded. {_FORMS}")],
    output: Output,
    gold: Annotated[
        list[str] | None, Option(metavar="NAME=FILE", help="A human coder's events.")
    ] = None,
    system: events.Systems = [],  # noqa: B006
    covered: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]FILE",
            help="The doc_ids that NAME, or each gold coder, read. Default: all.",
        ),
    ] = None,
    code: Annotated[
        list[str] | None,
        Option(metavar="C", help="A top-level code to target. Default: the less common ones."),
    ] = None,
    fewer_than: Annotated[
        int,
        Option(min=1, metavar="N", help="Less common: in fewer documents of the first --gold."),
    ] = 40,
    per_code: Annotated[int, Option(min=1, metavar="N", help="Keywords for each code.")] = 25,
    **options: Any,
) -> None:
    """Find the words that make a rare code at least twice as likely in a document."""
    with progress_bar() as progress:
        found = adjudica.corpus_keywords(
            documents,
            gold=shared.people(gold, "--gold"),
            systems=shared.named_paths(system, "--system"),
            covered=shared.by_name(covered),
            codes=shared.codes_of(code),
            output=output,
            fewer_than=fewer_than,
            per_code=per_code,
            progress=progress,
            **options,
        )
    summarise(found)
    tell(f"Wrote {output}")


@app.command()
@with_options(shared.files)
def target(
    file: Documents,
    output: Output,
    keywords: Annotated[
        Path, Option(metavar="FILE", help="A table of code and keyword, as `keywords` writes.")
    ],
    exclude: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="doc_ids not to draw, such as those already coded."),
    ] = None,
    per_code: Annotated[
        int, Option(min=1, max=1_000_000, metavar="N", help="Documents for each code.")
    ] = 100,
    seed: Annotated[
        int | None, Option(metavar="N", help="Fixes the draw. Default: a new one, printed.")
    ] = None,
    first_sentences: FirstSentences = None,
    column: Columns = None,
    ontology: Annotated[Path | None, Option(metavar="FILE", help="Default: CAMEO.")] = None,
    **options: Any,
) -> None:
    """Draw documents for each code by its keywords, each keyword in equal share."""
    with progress_bar() as progress:
        drawn = adjudica.corpus_target(
            file,
            exclude=exclude or None,
            columns=shared.columns_of(column),
            output=output,
            keywords=keywords,
            per_code=per_code,
            seed=seed,
            first_sentences=first_sentences,
            ontology=ontology,
            progress=progress,
            **options,
        )
    summarise(drawn)
    tell(f"Wrote {output}")
