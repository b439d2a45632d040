"""The options of every command that reads events."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from adjudica.base.errors import InputError
from adjudica_tui.options.shared import Encoding, Missing, Sheets, codes_of, columns_of, files

if TYPE_CHECKING:
    from adjudica.api.values import CodeReading

READING = "Reading events"
BLINDING = "Making unlike systems look alike"

Systems = Annotated[
    list[str],
    Option(
        "--system", metavar="NAME=FILE", help="A system's events. Repeat a name for more files."
    ),
]
PerCode = Annotated[
    str | None,
    Option(metavar="N|all", help="Events for each code and system. A new session's default: 500."),
]
Budget = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Events for each system, spread to narrow its interval most."),
]
MinPerCode = Annotated[
    int | None,
    Option(
        min=1,
        metavar="K",
        help="The least that --budget gives a code. A new session's default: 50.",
    ),
]
Documents = Annotated[
    Path | None,
    Option(
        metavar="PATH",
        help="The text: a folder of .txt, PETRARCH's sentence XML, or a table of doc_id and text.",
        rich_help_panel=READING,
    ),
]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="[NAME:]FIELD=WHERE",
        help="A field's header, column number or JMESPath, such as doc_id=aid, in every input or "
        "in NAME's.",
        rich_help_panel=READING,
    ),
]
Each = Annotated[
    list[str] | None,
    Option(
        metavar="[NAME:]PATH",
        help="The JMESPath from a record to its events.",
        rich_help_panel=READING,
    ),
]
Roles = Annotated[
    list[str] | None,
    Option(
        "--role",
        metavar="[NAME:]ROLE=WHERE",
        help="Where an argument stands, such as Agent=3. Repeat for each role.",
        rich_help_panel=READING,
    ),
]
SentenceBases = Annotated[
    list[str] | None,
    Option(
        "--sentence-base",
        metavar="[NAME:]0|1",
        help="The number of a document's first sentence. Default: 1, unless there is a 0.",
        rich_help_panel=READING,
    ),
]
FirstSentences = Annotated[
    int | None,
    Option(
        min=1, metavar="N", help="Use only a document's first N sentences.", rich_help_panel=READING
    ),
]
ExcludeCodes = Annotated[
    list[str] | None,
    Option(
        "--exclude-code",
        metavar="C",
        help="Leave out this code and its subcodes. Repeat for more.",
        rich_help_panel=READING,
    ),
]
OntologyFile = Annotated[
    Path | None,
    Option(
        "--ontology",
        metavar="NAME|FILE",
        help="cameo, plover, auto or a file. Default: CAMEO if most codes are its own, else auto.",
        rich_help_panel=READING,
    ),
]
PlainText = Annotated[
    bool,
    Option(
        "--plain-text",
        help="Show every sentence in one untokenised form.",
        rich_help_panel=BLINDING,
    ),
]
ActorNamesFile = Annotated[
    Path | None,
    Option(
        "--actor-names",
        metavar="FILE",
        help="Show actors through a table with the columns actor and display.",
        rich_help_panel=BLINDING,
    ),
]
SpellActors = Annotated[
    bool,
    Option(
        "--spell-actors",
        help="Spell out CAMEO actor codes: ISRMIL as Military (Israel).",
        rich_help_panel=BLINDING,
    ),
]


def reading(
    each: Each = None,
    column: Columns = None,
    role: Roles = None,
    sentence_base: SentenceBases = None,
    first_sentences: FirstSentences = None,
    exclude_code: ExcludeCodes = None,
    ontology: OntologyFile = None,
    encoding: Encoding = None,
    sheets: Sheets = None,
    missing: Missing = None,
) -> "CodeReading":
    return {
        "each": dict(map(_each, each or ())),
        "columns": columns_of(column),
        "roles": roles_of(role),
        "sentence_bases": dict(map(_sentence_base, sentence_base or ())),
        "first_sentences": first_sentences,
        "exclude_codes": codes_of(exclude_code),
        "ontology": ontology,
        **files(encoding, sheets, missing),
    }


def display(
    plain_text: PlainText = False,
    actor_names: ActorNamesFile = None,
    spell_actors: SpellActors = False,
) -> dict[str, object]:
    return {"plain_text": plain_text, "actor_names": actor_names, "spell_actors": spell_actors}


def size(
    per_code: PerCode = None, budget: Budget = None, min_per_code: MinPerCode = None
) -> dict[str, object]:
    return {"per_code": per_code, "budget": budget, "min_per_code": min_per_code}


def roles_of(values: list[str] | None) -> dict[str, str]:
    return columns_of(values, "--role", "ROLE=WHERE", "Agent=3")


def _each(value: str) -> tuple[str, str]:
    """A colon inside brackets or quotes belongs to the path."""
    named = re.fullmatch(r"""([^:\[{("'`]+):(.*)""", value)
    return (named[1].strip(), named[2]) if named else ("", value)


def _sentence_base(value: str) -> tuple[str, int]:
    name, _, base = value.rpartition(":")
    if base not in ("0", "1"):
        raise InputError(
            f"--sentence-base {value} is neither 0 nor 1.",
            remedy="Write it like --sentence-base 0, or for one input --sentence-base NAME:0",
        )
    return name.strip(), int(base)
