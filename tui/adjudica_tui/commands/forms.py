"""How a command line spells each form of option, and how its words become a function's argument."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from adjudica.api.options import Form
from adjudica.base.errors import InputError


class CommandForm(NamedTuple):
    """How the words for one form of option are read."""

    shape: object
    """The type that Typer reads the words as."""
    parse: Callable[[Any, str], object] = lambda words, flag: words
    """Is given what Typer read, and the flag for its messages."""


def _comma_list(values: list[str], flag: str) -> list[str]:
    return [word.strip() for value in values for word in value.split(",")]


def _assignments(values: list[str], flag: str) -> dict[str, str]:
    form, example = (
        ("ROLE=WHERE", "Agent=3") if flag == "--role" else ("FIELD=HEADER", "doc_id=aid")
    )
    assignments = {}
    for value in values:
        key, _, where = value.partition("=")
        if not key.strip() or not where:
            remedy = f"Write it like {flag} {example}, or for one input {flag} NAME:{example}"
            raise InputError(f"{flag} {value} is not of the form {form}.", remedy=remedy)
        assignments[key.strip()] = where
    return assignments


def _named_paths(values: list[str], flag: str, or_session: bool = False) -> dict[str, list[Path]]:
    """Group NAME=PATH by name. `or_session`, a session may stand alone, under "", for all in it."""
    from adjudica.session.folder import parse_session_reference

    paths: dict[str, list[Path]] = {}
    for value in values:
        name, _, path = value.partition("=")
        if or_session and value and parse_session_reference(Path(value).expanduser()):
            name, path = "", value
        elif not name.strip() or not path:
            remedy = f"Write it like {flag} first=data/first.csv"
            raise InputError(f"{flag} {value} is not of the form NAME=PATH.", remedy=remedy)
        paths.setdefault(name.strip(), []).append(Path(path).expanduser())
    return paths


def _by_name(values: list[str]) -> dict[str, list[str]]:
    """Group [NAME=]VALUE by name, with "" for those that have none."""
    grouped: dict[str, list[str]] = {}
    for value in values:
        name, rest = value.split("=", 1) if "=" in value else ("", value)
        grouped.setdefault(name.strip(), []).append(rest)
    return grouped


def _paths_by_name(values: list[str], flag: str) -> dict[str, list[Path]]:
    return {n: [Path(path).expanduser() for path in paths] for n, paths in _by_name(values).items()}


def _comma_lists_by_name(values: list[str], flag: str) -> dict[str, list[str]]:
    return {name: _comma_list(lists, flag) for name, lists in _by_name(values).items()}


def _expressions_by_name(values: list[str], flag: str) -> dict[str, str]:
    """Read [NAME:]PATH, where a colon inside brackets or quotes belongs to the path."""
    matches = {value: re.fullmatch(r"""([^:\[{("'`]+):(.*)""", value) for value in values}
    return dict((m[1].strip(), m[2]) if m else ("", value) for value, m in matches.items())


def _bases_by_name(values: list[str], flag: str) -> dict[str, int]:
    bases = {}
    for value in values:
        name, _, base = value.rpartition(":")
        if base not in ("0", "1"):
            remedy = f"Write it like {flag} 0, or for one input {flag} NAME:0"
            raise InputError(f"{flag} {value} is neither 0 nor 1.", remedy=remedy)
        bases[name.strip()] = int(base)
    return bases


FORMS: Mapping[Form, CommandForm] = {
    "text": CommandForm(str),
    "path": CommandForm(Path),
    "list": CommandForm(list[str]),
    "paths": CommandForm(list[Path]),
    "comma list": CommandForm(list[str], _comma_list),
    "assignments": CommandForm(list[str], _assignments),
    "named paths": CommandForm(list[str], _named_paths),
    "people": CommandForm(list[str], lambda values, flag: _named_paths(values, flag, True)),
    "paths by name": CommandForm(list[str], _paths_by_name),
    "comma lists by name": CommandForm(list[str], _comma_lists_by_name),
    "expressions by name": CommandForm(list[str], _expressions_by_name),
    "bases by name": CommandForm(list[str], _bases_by_name),
}
