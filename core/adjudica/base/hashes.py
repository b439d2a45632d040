"""Seeded choices. They are part of the session format, down to the spaces in the JSON."""

import hashlib
import json
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from msgspec import Struct


def new_seed() -> int:
    return secrets.randbelow(10**15)


def keyed(seed: int, purpose: str, *parts: object) -> str:
    """A random-looking sort key that depends only on its arguments, on any machine."""
    return hashlib.blake2b(json.dumps([seed, purpose, *parts]).encode(), digest_size=8).hexdigest()


def item_id(seed: int, *parts: object) -> str:
    # The letter keeps a spreadsheet from reading an id such as 12e345 as a number.
    return "i" + keyed(seed, "item", *parts)


class Input(Struct, frozen=True, kw_only=True, omit_defaults=True):
    role: str = ""
    """Of an input to events: "events", "documents" or "ontology"."""
    name: str
    path: str
    sha256: str
    kept: bool = False
    """Whether it is a copy in the session, from whose folder `path` then starts."""


_NAMED: ContextVar[list[Path]] = ContextVar("named")


@contextmanager
def naming() -> Iterator[list[Path]]:
    """Give a list to fill with every file or folder that a command was told to read."""
    token = _NAMED.set([])
    try:
        yield _NAMED.get()
    finally:
        _NAMED.reset(token)


def named_beside(inputs: Iterable[Input]) -> set[str]:
    """Those of them on which no result rests, such as a table of actors' names."""
    return {str(path.absolute()) for path in _NAMED.get([])} - {each.path for each in inputs}


def describe(name: str, path: Path, role: str = "") -> Input:
    """Format 1 hashes a folder by its texts where it has a role, and otherwise by all it holds."""
    if not path.is_dir():
        digest = _sha256(path)
    elif role:
        digest = _of_text(json.dumps(sorted((f.name, _sha256(f)) for f in text_files(path))))
    else:
        files = sorted(file for file in path.rglob("[!.]*") if file.is_file())
        digest = _of_text(ascii([(f.relative_to(path).as_posix(), _sha256(f)) for f in files]))
    return Input(role=role, name=name, path=str(path.absolute()), sha256=digest)


def text_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("[!.]*") if file.suffix.lower() == ".txt")


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _of_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
