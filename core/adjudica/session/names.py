"""People's names, and the journal files named after them."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from urllib.parse import quote

from adjudica.base.errors import InputError
from adjudica.base.limits import NAME_CHARACTERS

IMPORTS = "imports.jsonl"
MERGES = "merges.jsonl"
TAKEN_IN = (IMPORTS, MERGES)
SUPERVISORS = "supervisor-*.jsonl"
EVERYONE = "[!.]*.jsonl"
_FILE_NAME_BYTES = 255


def journal_name(role: str, name: str) -> str:
    # Lower case, so that the same person has one journal on any file system.
    return f"{role}-{quote(name.casefold(), safe='')}.jsonl"


def original_of(name: str, originals: Iterable[str]) -> str | None:
    """The file that this one is, or is a copy of.

    Sync tools add words of their own before the ending: `a (conflicted copy 2025-01-02).b`,
    `a.sync-conflict-20250102.b`, `a-LAPTOP.b`, `a (1).b`. The longest name that fits wins.
    """

    def fits(original: str) -> bool:
        stem, ending = map(re.escape, (PurePath(original).stem, PurePath(original).suffix))
        return bool(re.fullmatch(rf"(.+ )?{stem}([^a-zA-Z0-9%].*)?{ending}", name))

    return max(filter(fits, originals), key=len, default=None)


def journal_meant(name: str, judges: Iterable[str]) -> str:
    """The name of a journal, from that of any copy of it. Supervisors are not known by name."""
    return original_of(name, [*TAKEN_IN, *(journal_name("judge", each) for each in judges)]) or name


def is_journal_copy(name: str, judges: Iterable[str]) -> bool:
    # No supervisor's own journal has a space, a bracket or, outside an escape, a capital.
    written = re.fullmatch(r"([a-z0-9_.~-]|%[0-9A-F]{2})+", name)
    return not written or journal_meant(name, judges) != name


def checked_name(name: str) -> str:
    name = name.strip()
    if not name or not name.isprintable():
        raise InputError(f"{name!r} cannot be a name.", remedy="Use visible characters.")
    if len(name) > NAME_CHARACTERS or len(journal_name("supervisor", name)) > _FILE_NAME_BYTES - 20:
        raise InputError(f"The name {name[:20]!r}… is too long.", remedy="Use a shorter one.")
    return name


def checked_judges(names: Iterable[str]) -> list[str]:
    judges: dict[str, str] = {}
    for name in map(checked_name, names):
        if name.casefold() in judges:
            raise InputError(
                f"The judge {name!r} is named twice.",
                remedy="Give each judge a name that differs in more than letter case.",
            )
        judges[name.casefold()] = name
    if not judges:
        raise InputError("A session needs a judge.", remedy="Name one with --judge NAME.")
    return list(judges.values())
