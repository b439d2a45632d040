"""Listing the files of a folder or a zip alike."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import BinaryIO, NoReturn, TypeGuard

from adjudica.base import limits
from adjudica.base.errors import InputError
from adjudica.base.outputs import is_litter
from adjudica.io.files import File
from adjudica.io.options import ReadOptions
from adjudica.io.sources import Source

_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)
Members = Iterator[tuple[PurePosixPath, bytes]]


@dataclass
class _ZipReader:
    """Counts what an archive expands to, over all the archives inside it."""

    path: Path
    size: int = 0
    count: int = 0

    def members(self, file: BinaryIO, depth: int | None) -> Members:
        """`depth` counts the archives around this one. None leaves inner archives packed."""
        for name, data in self._own_members(file):
            if depth is None or name.suffix.lower() != ".zip":
                yield name, data
            elif depth == limits.ARCHIVE_DEPTH:
                raise self._refusal(f"holds archives over {limits.ARCHIVE_DEPTH} deep")
            else:
                inner = self.members(io.BytesIO(data), depth + 1)
                yield from ((name / inner_name, content) for inner_name, content in inner)

    def _own_members(self, file: BinaryIO) -> Members:
        try:
            with zipfile.ZipFile(file) as archive:
                for member in self.admit(archive):
                    yield self._name(member), archive.read(member)
        except _DAMAGED as error:
            raise self._refusal(f"is no whole zip file ({error})") from None

    def admit(self, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
        # zipfile stops at a member's stated size, so the directory can be trusted.
        files = (member for member in archive.infolist() if not member.is_dir())
        members = [m for m in files if not any(map(is_litter, PureWindowsPath(m.filename).parts))]
        self.size += sum(member.file_size for member in members)
        self.count += len(members)
        if self.size > limits.ARCHIVE_BYTES:
            raise self._refusal(f"expands past the limit of {limits.ARCHIVE_BYTES // 2**30} GB")
        if self.count > limits.ARCHIVE_MEMBERS:
            raise self._refusal(f"holds more than {limits.ARCHIVE_MEMBERS:,} files")
        return members

    def _name(self, member: zipfile.ZipInfo) -> PurePosixPath:
        name = PureWindowsPath(member.filename)  # It knows both slashes, and drives.
        if name.anchor or ".." in name.parts or not name.parts:
            raise self._refusal(f"names a file outside itself, {member.filename!r}")
        return PurePosixPath(*name.parts)

    def _refusal(self, what: str) -> InputError:
        return InputError(f"this archive {what}.", path=self.path, remedy="Export it again.")


def zip_members(path: Path, depth: int | None = 0) -> Members:
    """Every file with its content. One in an inner archive is named as "inner.zip/name"."""
    with File.at(path, ReadOptions()).open() as file:
        yield from _ZipReader(path).members(file, depth)


def extract_zip(path: Path, folder: Path) -> None:
    for name, data in zip_members(path, None):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def check_expansion(path: Path) -> None:
    """Refuse a zip file, such as a workbook, before another library unpacks too much of it."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _ZipReader(path).admit(archive)


_BULK = (".ser", ".log")
"""Most of a project's export, and of no use here."""


def files_in(path: Path, options: ReadOptions) -> list[File]:
    """Every file in a folder or zip, and in the zips inside it, but no hidden one."""
    if not path.is_dir():
        return unwrapped([below(file) for file in _unzipped(File.at(path, options))])
    files = (
        File(inner, PurePosixPath(*inner.relative_to(path).parts), options)
        for inner in paths_in(path)
    )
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
        File(archive.path / name, archive.name / name, archive.options, data)
        for name, data in zip_members(archive.path)
        if all(map(_is_shown, name.parts)) and name.suffix not in _BULK
    )
    return sorted(files, key=lambda file: file.name)


def _is_shown(name: str) -> bool:
    return not (name.startswith((".", "__MACOSX", "~$")) or is_litter(name))


def open_source(source: Source, options: ReadOptions, owner: str = "") -> File:
    """Return an input as a file, with its members if it is a folder or a zip."""
    check_exists(source)
    if not is_container(source):
        return File.at(source, options, owner)
    if not (members := files_in(source, options)):
        raise InputError("there are no files in it.", path=source, remedy="Check the name.")
    return File.at(source, options, owner, members)


def check_exists(source: Source) -> None:
    """Refuse a path that leads to nothing."""
    if isinstance(source, Path) and not source.exists():
        raise InputError("there is no such file or folder.", path=source, remedy="Check the name.")


def is_container(source: Source) -> TypeGuard[Path]:
    """Say whether an input is a folder or a zip."""
    return isinstance(source, Path) and (source.is_dir() or source.suffix.lower() == ".zip")
