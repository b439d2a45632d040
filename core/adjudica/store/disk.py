"""Checksummed JSON, errors of the disk as messages, and folders that appear whole or not at all."""

import errno
import glob
import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError, ValidationError, convert, to_builtins
from msgspec.json import decode

from adjudica.base.errors import StorageError
from adjudica.base.outputs import is_junk_file

Value = TypeVar("Value")

_BODY = len('{"crc32":"00000000","data":')

_CANNOT_SYNC = {errno.EACCES, errno.EBADF, errno.EINVAL, errno.ENOTSUP}
"""How Windows, and some network file systems, refuse to open or sync a folder."""


def _checksum_prefix(body: bytes | memoryview) -> bytes:
    return b'{"crc32":"%08x","data":' % zlib.crc32(body)


def seal(value: object) -> bytes:
    """Return a value as one line of JSON that carries its own checksum."""
    body = json.dumps(to_builtins(value), separators=(",", ":"), allow_nan=False).encode()
    return _checksum_prefix(body) + body + b"}\n"


def unseal(line: bytes) -> memoryview | None:
    """Return the JSON inside a sealed line, uncopied, or None if the line is not whole."""
    # Carriage returns come from copying a folder through a tool that rewrites line ends.
    end = line.rfind(b"}")
    body = memoryview(line)[_BODY:end]
    is_whole = not line[end + 1 :].strip(b"\r\n") and line[:_BODY] == _checksum_prefix(body)
    return body if is_whole else None


def decode_json(body: bytes | memoryview, shape: type[Value]) -> Value:
    """Decode JSON into a type, even if it holds a lone surrogate."""
    try:
        return decode(body, type=shape)
    except DecodeError:
        # Half an emoji, as in a file's name or an imported note, is stored but is no Unicode.
        return convert(json.loads(bytes(body)), shape)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write under `path` into a message."""
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"could not be written ({error.strerror or error}).",
            path=path,
            remedy="Free some disk space or check the folder's permissions, then try again.",
        ) from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read or validate `path` into a message."""
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"could not be read ({error.strerror}).",
            path=path,
            remedy="Check its permissions, or restore it from a copy of the session.",
        ) from error
    except ValidationError as error:
        remedy = "Restore it from a copy of this session."
        raise StorageError(f"does not belong here ({error}).", path=path, remedy=remedy) from error


def read_bytes(path: Path, start: int = 0) -> bytes:
    """Read a file from an offset on, with any failure as a message."""
    with reading(path), path.open("rb") as file:
        file.seek(start)
        return file.read()


def read_sealed(path: Path, shape: type[Value]) -> Value:
    """Read a file of one sealed line, or raise if its checksum does not match."""
    body = unseal(read_bytes(path))
    if body is None:
        raise StorageError(
            "is damaged: its checksum does not match.",
            path=path,
            remedy="This file never changes once written, so restore it from any copy.",
        )
    with reading(path):
        return decode_json(body, shape)


def write_sealed(path: Path, value: object) -> None:
    """Write a value as one sealed line. It is atomic only inside `building`."""
    path.write_bytes(seal(value))


def sync(path: Path) -> None:
    """Force a file to disk, or a folder's list of names where the system can."""
    if not path.is_dir():
        # Windows syncs only what is open for writing.
        with path.open("r+b") as file:
            os.fsync(file.fileno())
        return
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise


def is_empty_folder(path: Path) -> bool:
    """Return whether a path is a folder that its user would call empty."""
    return path.is_dir() and all(
        entry.is_file() and is_junk_file(entry.name) for entry in path.iterdir()
    )


def _remove_if_empty(path: Path) -> None:
    """Remove an empty folder, since Windows renames nothing onto one."""
    if is_empty_folder(path):
        with suppress(FileNotFoundError):
            for entry in path.iterdir():
                if is_junk_file(entry.name):
                    entry.unlink()
            path.rmdir()


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Give a private draft folder that becomes `path`, in one rename, if the block succeeds."""
    prefix = f".{path.name}.draft-"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=prefix, dir=path.parent))
        try:
            yield draft
            for written in [*draft.rglob("*"), draft]:
                sync(written)
            _remove_if_empty(path)
            # Fails on a folder that holds anything, so nothing is ever replaced.
            draft.rename(path)
            sync(path.parent)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    # Drafts of killed processes: with `path` taken, none of them can succeed any more.
    for stale in path.parent.glob(glob.escape(prefix) + "*"):
        shutil.rmtree(stale, ignore_errors=True)
