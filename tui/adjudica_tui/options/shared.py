"""Arguments and options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from adjudica.base.errors import InputError

if TYPE_CHECKING:
    from adjudica.api.values import FileReading


def _session_names() -> list[str]:
    from adjudica.session.folder import stored_sessions

    return [path.name for path in stored_sessions()]


SessionName = Annotated[
    str,
    Argument(
        metavar="SESSION",
        help="A path, or a bare name under sessions/.",
        autocompletion=_session_names,
    ),
]
Judges = Annotated[
    list[str], Option("--judge", metavar="NAME", help="A judge. Repeat for each one.")
]
Double = Annotated[
    float, Option(min=0, max=1, help="The share of items that a second judge also sees.")
]
Seed = Annotated[
    int | None, Option(metavar="N", help="Fixes every random choice. Default: a secret one.")
]
UnixGroup = Annotated[
    str | None,
    Option("--group", metavar="G", help="Let this Unix group read items and write journals."),
]
Training = Annotated[
    Path | None,
    Option(metavar="FILE", help="Examples to practise on, from `adjudica export S training`."),
]
Format = Annotated[
    Literal["table", "json", "markdown", "html", "latex"] | None,
    Option("--format", case_sensitive=False, help="Default: by the ending of -o, else table."),
]
Full = Annotated[
    bool, Option("--full", help="Print it all. A terminal otherwise gets the first screen.")
]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write here, not to the screen.")
]


Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="That of any file which is not Unicode. Default: windows-1252."),
]


Sheets = Annotated[
    list[str] | None,
    Option(
        "--sheet",
        metavar="[NAME:]SHEET",
        help="A workbook's sheet, in every input or in NAME's. Repeat for more, or give '*'.",
    ),
]
Missing = Annotated[
    list[str] | None,
    Option(
        metavar="WORD,...",
        help="What stands for no value, or '' for nothing. Default: NA, NULL, NaN and the like.",
    ),
]


def files(
    encoding: Encoding = None, sheets: Sheets = None, missing: Missing = None
) -> "FileReading":
    return {"encoding": encoding, "sheets": sheets or (), "missing": codes_of(missing) or None}


def columns_of(
    values: Iterable[str] | None,
    option: str = "--column",
    form: str = "FIELD=HEADER",
    example: str = "doc_id=aid",
) -> dict[str, str]:
    columns = {}
    for value in values or ():
        field, _, header = value.partition("=")
        if not field.strip() or not header:
            remedy = f"Write it like {option} {example}, or for one input {option} NAME:{example}"
            raise InputError(f"{option} {value} is not of the form {form}.", remedy=remedy)
        columns[field.strip()] = header
    return columns


def by_name(values: Iterable[str] | None) -> dict[str, list[str]]:
    """Group [NAME=]VALUE by name, with "" for those that have none."""
    grouped: dict[str, list[str]] = {}
    for value in values or ():
        name, rest = value.split("=", 1) if "=" in value else ("", value)
        grouped.setdefault(name.strip(), []).append(rest)
    return grouped


def codes_of(values: Iterable[str] | None) -> list[str]:
    return [code.strip() for codes in values or () for code in codes.split(",")]


def named_paths(values: Iterable[str] | None, option: str) -> dict[str, list[Path]]:
    """Group NAME=PATH values by name, in the order given."""
    paths: dict[str, list[Path]] = {}
    for value in values or ():
        name, _, path = value.partition("=")
        if not name.strip() or not path:
            raise InputError(
                f"{option} {value} is not of the form NAME=PATH.",
                remedy=f"Write it like {option} first=data/first.csv",
            )
        paths.setdefault(name.strip(), []).append(Path(path).expanduser())
    return paths


def people(values: Iterable[str] | None, option: str) -> dict[str, list[Path]]:
    """Like `named_paths`, but a session may stand alone, under "", for all who worked in it."""
    from adjudica.session.folder import named_session

    paths: dict[str, list[Path]] = {}
    for value in values or ():
        is_session = value and named_session(path := Path(value).expanduser())
        for name, own in ({"": [path]} if is_session else named_paths([value], option)).items():
            paths.setdefault(name, []).extend(own)
    return paths


def team(
    double: Double = 0.1, seed: Seed = None, training: Training = None, group: UnixGroup = None
) -> dict[str, object]:
    return {"double": double, "seed": seed, "training": training, "group": group}
