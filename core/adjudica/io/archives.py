"""The files of a zip, within limits on what it expands to, each unpacked only if it is read."""

import io
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Self

from adjudica.base import limits
from adjudica.base.errors import InputError, access_error
from adjudica.base.outputs import is_junk_file

_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError)
_UNREADABLE = (*_BROKEN, NotImplementedError, RuntimeError, ValueError)
"""What zipfile raises as it opens an archive or a member, such as an encrypted one."""


@dataclass(frozen=True)
class ZipMember:
    """A file in a zip. It holds no open file, so that it can go to another process."""

    path: Path
    """The outermost archive."""
    info: zipfile.ZipInfo
    inner: bytes | None = None
    """The archive that holds it, if that lies inside another."""
    copy: Path | None = None
    """Where it was unpacked to."""

    def __len__(self) -> int:
        return self.info.file_size

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _refusing(self.path, _UNREADABLE):
            stream = (
                self.copy.open("rb")
                if self.copy
                else _archive(self.path, self.inner).open(self.info)
            )
        with _refusing(self.path, _BROKEN), stream:
            yield stream

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def unpacked(self, copy: Path) -> Self:
        """Write it to a file, and return a member that is read from there."""
        with self.open() as stream, copy.open("wb") as file:
            shutil.copyfileobj(stream, file)
        return replace(self, copy=copy)


Members = Iterator[tuple[PurePosixPath, ZipMember]]


@dataclass
class _ZipReader:
    """A reader that counts what an archive expands to, over all the archives inside it."""

    path: Path
    size: int = 0
    count: int = 0

    def members(self, inner: bytes | None, depth: int | None) -> Members:
        """Yield each file with its name.

        `depth` counts the archives around this one. None leaves inner archives packed.
        """
        for info in self.check_limits(_archive(self.path, inner)):
            name, member = self._safe_name(info), ZipMember(self.path, info, inner)
            if depth is None or name.suffix.lower() != ".zip":
                yield name, member
            elif depth == limits.ARCHIVE_DEPTH:
                raise _error(self.path, f"holds archives over {limits.ARCHIVE_DEPTH} deep")
            else:
                files = self.members(member.read(), depth + 1)
                yield from ((name / inner_name, file) for inner_name, file in files)

    def check_limits(self, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
        """Return the archive's files, and refuse it if they are too many or too large."""
        # zipfile stops at a member's stated size, so the directory can be trusted.
        files = (member for member in archive.infolist() if not member.is_dir())
        members = [
            m for m in files if not any(map(is_junk_file, PureWindowsPath(m.filename).parts))
        ]
        self.size += sum(member.file_size for member in members)
        self.count += len(members)
        if self.size > limits.ARCHIVE_BYTES:
            raise _error(self.path, f"expands past the limit of {limits.ARCHIVE_BYTES // 2**30} GB")
        if self.count > limits.ARCHIVE_MEMBERS:
            raise _error(self.path, f"holds more than {limits.ARCHIVE_MEMBERS:,} files")
        return members

    def _safe_name(self, member: zipfile.ZipInfo) -> PurePosixPath:
        name = PureWindowsPath(member.filename)  # It knows both slashes, and drives.
        if name.anchor or ".." in name.parts or not name.parts:
            raise _error(self.path, f"names a file outside itself, {member.filename!r}")
        return PurePosixPath(*name.parts)


def zip_members(path: Path, depth: int | None = 0) -> Members:
    """Yield every file with its name. One in an inner archive is named as "inner.zip/name"."""
    return _ZipReader(path).members(None, depth)


def extract_zip(path: Path, folder: Path) -> None:
    """Unpack a zip into a folder, and leave any zips inside it packed."""
    for name, member in zip_members(path, None):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        member.unpacked(folder / name)


def check_expansion(path: Path) -> None:
    """Refuse a zip file, such as a workbook, before another library unpacks too much of it."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _ZipReader(path).check_limits(archive)


def _archive(path: Path, inner: bytes | None) -> zipfile.ZipFile:
    try:
        with _refusing(path, _UNREADABLE):
            stat = path.stat()
            version = stat.st_dev, stat.st_ino, stat.st_ctime_ns, stat.st_size
            return _last_archive(inner if inner is not None else path, version, os.getpid())
    except OSError as error:
        raise access_error(path, error) from None


@lru_cache(maxsize=2)
def _last_archive(source: Path | bytes, _version: object, _process: int) -> zipfile.ZipFile:
    """Read a directory once for all its members. A forked process must not share the open file."""
    return zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source))


@contextmanager
def _refusing(path: Path, errors: tuple[type[Exception], ...]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise _error(path, f"is no whole zip file ({error})") from None


def _error(path: Path, what: str) -> InputError:
    return InputError(f"this archive {what}.", path=path, remedy="Export it again.")
