"""What can be read: a path, or data in memory. A result records each input with its hash."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from adjudica.base.hashes import Input
from adjudica.model.corpus import FinishedDocuments

EVERYONE = ""
"""The name of an input that names its own annotators, such as an export of a whole team."""


@dataclass(frozen=True, eq=False)
class MemorySource:
    """A frame, rows, Docs or a session's work, held as the JSON Lines that a session would keep."""

    label: str
    """What messages and signatures call it, such as the argument that it came as."""
    name: str
    """The file name of a session's copy."""
    data: bytes
    finished: FinishedDocuments | None = None
    """A session's documents themselves, which `load` takes without parsing `data`."""
    is_work: bool = False
    """Whether it comes from a session, so that no spreadsheet can have changed its ids or codes."""

    def __str__(self) -> str:
        return self.label


Source = Path | MemorySource
NamedSources = Mapping[str, Sequence[Source]]
"""The inputs of each system or annotator, by name."""


def source_path(source: Source) -> Path:
    """Return the path by which messages name an input."""
    return source if isinstance(source, Path) else Path(source.label)


def paths_among(sources: Iterable[object]) -> list[Path]:
    """Return those of some inputs that are on disk."""
    return [source for source in sources if isinstance(source, Path)]


def describe_input(name: str, source: Source, role: str = "") -> Input:
    """Hash an input. With a `role`, a folder is hashed by its texts, and else by all it holds."""
    if isinstance(source, MemorySource):
        digest = hashlib.sha256(source.data).hexdigest()
        return Input(role=role, name=name, path=source.label, sha256=digest)
    if not source.is_dir():
        digest = _hash_file(source)
    elif role:
        digest = _hash_text(json.dumps(sorted((f.name, _hash_file(f)) for f in text_files(source))))
    else:
        files = sorted(file for file in source.rglob("[!.]*") if file.is_file())
        digest = _hash_text(
            ascii([(f.relative_to(source).as_posix(), _hash_file(f)) for f in files])
        )
    return Input(role=role, name=name, path=str(source.absolute()), sha256=digest)


def text_files(folder: Path) -> list[Path]:
    """Return the .txt files below a folder in sorted order, without hidden ones."""
    return sorted(file for file in folder.rglob("[!.]*") if file.suffix.lower() == ".txt")


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
