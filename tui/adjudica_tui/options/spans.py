"""The options of every command that reads spans."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from adjudica_tui.options.events import READING, Each, OntologyFile, Roles
from adjudica_tui.options.events import reading as event_reading
from adjudica_tui.options.shared import Encoding, Missing, Sheets, columns_of, files, people

if TYPE_CHECKING:
    from adjudica.api.values import SpanFiles

_SPANS, _PARSES = "Reading spans", "Tokens, sentences and heads"

Annotators = Annotated[
    list[str] | None,
    Option(
        "--annotator",
        metavar="NAME=PATH",
        help="One annotator's file, folder or session; repeat for each. Or a coding session alone.",
        rich_help_panel=_SPANS,
    ),
]
Exports = Annotated[
    list[Path] | None,
    Option(
        "--annotations",
        metavar="PATH",
        help="An export that holds several annotators.",
        rich_help_panel=_SPANS,
    ),
]
Documents = Annotated[
    Path | None,
    Option(
        metavar="PATH",
        help="The texts, for a table of offsets: a folder of .txt, or a table of doc_id and text.",
        rich_help_panel=_SPANS,
    ),
]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="[NAME:]FIELD=HEADER",
        help="Which column holds a field, such as tag=3 or label=type.",
        rich_help_panel=_SPANS,
    ),
]
Labels = Annotated[
    list[str] | None,
    Option("--label", metavar="L", help="Keep only spans with this label.", rich_help_panel=_SPANS),
]
Layer = Annotated[
    str | None,
    Option(metavar="NAME", help="In WebAnno TSV and UIMA: the layer.", rich_help_panel=_SPANS),
]
Feature = Annotated[
    str | None,
    Option(metavar="NAME", help="Its feature that holds the label.", rich_help_panel=_SPANS),
]
AsEvents = Annotated[
    bool,
    Option(
        "--events", help="Take the events of files that hold spans too.", rich_help_panel=READING
    ),
]
SameLabel = Annotated[
    bool,
    Option("--same-label", help="Pair only spans with equal labels.", rich_help_panel=_SPANS),
]
Model = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="A spaCy model, or blank:en for tokens alone. Default: en_core_web_sm.",
        rich_help_panel=_PARSES,
    ),
]
Parses = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        help="CoNLL-U or Alpino files named by document, in place of a model.",
        rich_help_panel=_PARSES,
    ),
]


def annotators(annotator: Annotators = None, annotations: Exports = None) -> dict[str, object]:
    return {"annotators": people(annotator, "--annotator"), "annotations": annotations or None}


def of_events(
    events: AsEvents = False, each: Each = None, role: Roles = None, ontology: OntologyFile = None
) -> dict[str, object]:
    given = event_reading(each, None, role)
    return {"events": events, "each": given["each"], "roles": given["roles"], "ontology": ontology}


def pairing(same_label: SameLabel = False) -> dict[str, object]:
    return {"same_label": same_label}


def reading(
    documents: Documents = None,
    column: Columns = None,
    label: Labels = None,
    layer: Layer = None,
    feature: Feature = None,
    model: Model = None,
    parses: Parses = None,
    encoding: Encoding = None,
    sheets: Sheets = None,
    missing: Missing = None,
) -> "SpanFiles":
    return {
        "documents": documents,
        "columns": columns_of(column),
        "labels": label or (),
        "layer": layer,
        "feature": feature,
        "model": model,
        "parses": parses,
        **files(encoding, sheets, missing),
    }
