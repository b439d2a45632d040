"""Listing the files of a folder or a zip alike."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NoReturn

from adjudica.base.errors import InputError
from adjudica.base.litter import is_litter
from adjudica.formats.archives import zip_members
from adjudica.formats.files import File

_BULK = (".ser", ".log")
"""Most of a project's export, and of no use here."""


def files_in(path: Path) -> list[File]:
    """Every file in a folder or zip, and in the zips inside it, but no hidden one."""
    if not path.is_dir():
        return unwrapped([below(file) for file in _unzipped(File.at(path))])
    files = (File(each, PurePosixPath(*each.relative_to(path).parts)) for each in paths_in(path))
    return [
        each
        for file in sorted(files, key=lambda file: file.name)
        for each in (_unzipped(file) if file.name.suffix.lower() == ".zip" else [file])
    ]


def below(file: File) -> File:
    """The file as seen from inside its top folder."""
    return replace(file, name=PurePosixPath(*file.name.parts[1:]))


def unwrapped(files: list[File]) -> list[File]:
    """Zipping a folder puts everything under its name, which is no annotator and no id."""
    tops = {file.name.parent.parts[:1] for file in files}
    return list(map(below, files)) if len(tops) == 1 and () not in tops else files


def paths_in(top: Path) -> Iterator[Path]:
    """Through links, and past what is hidden."""
    seen = set()
    for folder, folders, names in os.walk(top, onerror=_refuse, followlinks=True):
        real = Path(folder).resolve()
        folders[:] = [] if real in seen else sorted(filter(_is_shown, folders))  # Links can loop.
        seen.add(real)
        yield from (Path(folder, name) for name in names if _is_shown(name))


def _refuse(error: OSError) -> NoReturn:
    raise InputError(f"This folder cannot be read: {error.strerror}.", path=error.filename)


def _unzipped(archive: File) -> list[File]:
    files = (
        File(archive.path / name, archive.name / name, data)
        for name, data in zip_members(archive.path)
        if all(map(_is_shown, name.parts)) and name.suffix not in _BULK
    )
    return sorted(files, key=lambda file: file.name)


def _is_shown(name: str) -> bool:
    return not (name.startswith((".", "__MACOSX", "~$")) or is_litter(name))
