"""Listing the files of a folder or a zip alike."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NoReturn, TypeGuard

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.outputs import is_junk_file
from adjudica.io.archives import zip_members
from adjudica.io.files import File
from adjudica.io.options import ReadOptions
from adjudica.io.sources import EVERYONE, NamedSources, Source

_BLANK_BYTES = 256
_SKIPPED_ENDINGS = (".ser", ".log")
"""The endings of files that make up most of a project's export, and are of no use here."""


def open_source(source: Source, options: ReadOptions, owner: str = "") -> File:
    """Return an input as a file, with its members if it is a folder or a zip."""
    check_exists(source)
    if not is_container(source):
        return File.at(source, options, owner)
    if not (members := list_files(source, options.for_input(owner))):
        raise InputError("there are no files in it.", path=source, remedy="Check the name.")
    return File.at(source, options, owner, members)


def check_exists(source: Source) -> None:
    """Refuse a path that leads to nothing."""
    if isinstance(source, Path) and not source.exists():
        raise InputError("there is no such file or folder.", path=source, remedy="Check the name.")


def is_container(source: Source) -> TypeGuard[Path]:
    """Say whether an input is a folder or a zip."""
    return isinstance(source, Path) and (source.is_dir() or source.suffix.lower() == ".zip")


def holds_nothing(source: Source, options: ReadOptions) -> bool:
    """Say whether an input is a blank file, or a folder of nothing else."""
    check_exists(source)
    if isinstance(source, Path) and source.is_dir():
        return all(is_blank(File.at(path, options)) for path in walk_folder(source))
    return is_blank(File.at(source, options))


def without_idle(
    sources: NamedSources, options: ReadOptions
) -> tuple[NamedSources, list[Diagnostic]]:
    """Leave out the annotators whose files are all blank, if two others remain."""
    idle = [
        name
        for name, own in sources.items()
        if name and own and all(holds_nothing(source, options) for source in own)
    ]
    others = {name: own for name, own in sources.items() if name not in idle}
    if not idle or not (others.get(EVERYONE) or len(others.keys() - {EVERYONE}) > 1):
        return sources, []
    message = f"Left out, as their files are empty: {listing(idle)}."
    return others, [Diagnostic("idle-annotators", message)]


def is_blank(file: File) -> bool:
    """Say whether a file holds nothing but white space, a byte-order mark or an empty list."""
    if file.size > _BLANK_BYTES:
        return False
    return file.read().translate(None, b" \t\r\n\0\xef\xbb\xbf\xfe\xff") in (b"", b"[]")


def list_files(path: Path, options: ReadOptions) -> list[File]:
    """Return every file in a folder or zip, and in the zips inside it, but no hidden one."""
    if not path.is_dir():
        return strip_shared_folder(
            [strip_top_folder(file) for file in _list_zip(File.at(path, options))]
        )
    files = (
        File(inner, PurePosixPath(*inner.relative_to(path).parts), options)
        for inner in walk_folder(path)
    )
    return [
        member
        for file in sorted(files, key=lambda file: file.name)
        for member in (_list_zip(file) if file.name.suffix.lower() == ".zip" else [file])
    ]


def walk_folder(top: Path) -> Iterator[Path]:
    """Yield the path of every file below a folder, following links and skipping hidden files."""
    seen = set()
    for folder, folders, names in os.walk(top, onerror=_raise_unreadable, followlinks=True):
        real = Path(folder).resolve()
        folders[:] = [] if real in seen else sorted(filter(_is_visible, folders))  # Links can loop.
        seen.add(real)
        yield from (Path(folder, name) for name in names if _is_visible(name))


def strip_top_folder(file: File) -> File:
    """Return the file as seen from inside its top folder."""
    return replace(file, name=PurePosixPath(*file.name.parts[1:]))


def strip_shared_folder(files: list[File]) -> list[File]:
    """Remove a top folder that all files share, as zipping adds one that is no annotator or id."""
    tops = {file.name.parent.parts[:1] for file in files}
    return list(map(strip_top_folder, files)) if len(tops) == 1 and () not in tops else files


def _raise_unreadable(error: OSError) -> NoReturn:
    raise InputError(f"This folder cannot be read: {error.strerror}.", path=error.filename)


def _list_zip(archive: File) -> list[File]:
    files = (
        File(archive.path / name, archive.name / name, archive.options, data)
        for name, data in zip_members(archive.path)
        if all(map(_is_visible, name.parts)) and name.suffix not in _SKIPPED_ENDINGS
    )
    return sorted(files, key=lambda file: file.name)


def _is_visible(name: str) -> bool:
    return not (name.startswith((".", "__MACOSX", "~$")) or is_junk_file(name))
