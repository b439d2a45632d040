"""An append-only file of sealed lines, with one writer and any number of readers."""

import os
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

from msgspec import Struct
from typing_extensions import TypeVar

from adjudica.base.errors import InUseError, StorageError
from adjudica.store.disk import decode_json, read_bytes, seal, sync, unseal, writing

if TYPE_CHECKING:
    from filelock import FileLock

# The session's folder decides who gets this far; within it the group shares the journals.
MODE = 0o660
# Windows lacks the first, and without the second would rewrite line ends.
_FLAGS = os.O_RDWR | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)

StoredDocument = Mapping[str, object]


Stored = TypeVar("Stored", default=StoredDocument)


class JournalEntry(Struct, Generic[Stored]):
    """One line: what was inserted into a table at once."""

    table: str
    documents: list[Stored]


class JournalReplaced(StorageError):
    """Lines already read are gone: the writer took back a failed write, or a repair ran."""


class JournalReader:
    """Follows a journal, reading each line once. Needs no lock."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.end = 0
        """Where the whole lines read so far stop."""
        self.torn = b""
        """What follows them: a line being written, or one that a crash cut short."""
        self._tail = b""

    def read_new(self, shape: Any = StoredDocument) -> list[JournalEntry[Any]]:
        """Return the entries appended since the last call, with their documents in a `shape`."""
        data = read_bytes(self.path, self.end - len(self._tail))
        if not data.startswith(self._tail):
            raise JournalReplaced("changed while it was being read.", path=self.path)
        *lines, last = data[len(self._tail) :].split(b"\n")
        # A line that lacks only its line break is whole, and may have been acknowledged.
        self.torn = b"" if unseal(last) else last
        if not self.torn:
            lines.append(last)
        bodies = [unseal(line) or self._damaged(line) for line in lines if line.strip()]
        self.end += len(data) - len(self._tail) - len(self.torn)
        self._tail = data[: len(data) - len(self.torn)][-512:]
        # One call is several times faster than one for each line.
        return decode_json(b"[" + b",".join(bodies) + b"]", list[JournalEntry[shape]])

    def _damaged(self, line: bytes) -> bytes:
        lines = read_bytes(self.path).split(b"\n")
        raise StorageError(
            "this record is damaged. Nothing has been discarded.",
            path=self.path,
            line=lines.index(line) + 1 if line in lines else None,
            remedy="Run `adjudica check` on the session to see how to recover it.",
        )


def lock_journal(path: Path, holder: str) -> "FileLock":
    """Take the right to write a journal. It ends with the process, however that ends."""
    from filelock import FileLock, Timeout  # A report only reads, and need not wait for it.

    lock = FileLock(path.with_suffix(".lock"), mode=MODE, blocking=False, thread_local=False)
    with writing(path):
        try:
            lock.acquire()
        except Timeout:
            raise InUseError(
                f"{holder} is already at work on this session in another process.",
                remedy="Quit that one first. Nothing done there will be lost.",
            ) from None
    return lock


def set_aside(path: Path, lines: bytes) -> Path:
    """Keep what is about to leave a journal in a file beside it, in case a person can read it."""
    backup = path.with_suffix(".dropped")
    with os.fdopen(_open_or_create(backup), "ab") as file:
        file.write(lines.removesuffix(b"\n") + b"\n")
    sync(backup)
    return backup


class Journal:
    """A journal's writer.

    When `append` returns, the entry is on disk; when it raises, nothing is.
    """

    def __init__(self, path: Path, holder: str) -> None:
        self.path = path
        with writing(path), ExitStack() as stack:
            stack.callback(lock_journal(path, holder).release)
            self._descriptor = _open_or_create(path)
            stack.callback(os.close, self._descriptor)
            reader = JournalReader(path)
            self.entries = reader.read_new()
            """What the journal held when it was opened."""
            self.dropped_torn_line = bool(reader.torn)
            self._end = reader.end
            if reader.torn:
                set_aside(path, reader.torn)
                os.ftruncate(self._descriptor, self._end)
            if self._end and read_bytes(path, self._end - 1) != b"\n":
                self._write(b"\n")
            self.close = stack.pop_all().close

    def append(self, entry: JournalEntry) -> None:
        with writing(self.path):
            # Writing on to a deleted or replaced file would succeed and save nothing.
            if not os.path.samestat(os.fstat(self._descriptor), self.path.stat()):
                raise OSError("the file was replaced; quit and start again")
            self._write(seal(entry))

    def _write(self, data: bytes) -> None:
        try:
            written = 0
            os.lseek(self._descriptor, self._end, os.SEEK_SET)
            while written < len(data):
                written += os.write(self._descriptor, data[written:])
            os.fsync(self._descriptor)
        except OSError:
            with suppress(OSError):
                os.ftruncate(self._descriptor, self._end)
            raise
        self._end += len(data)


def _open_or_create(path: Path) -> int:
    if not path.exists():
        path.touch()
        path.chmod(MODE)
        sync(path.parent)
    return os.open(path, _FLAGS)
