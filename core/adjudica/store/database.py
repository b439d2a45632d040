"""TinyDB over a journal: its tables and queries, with inserts that cost one appended line."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn, cast

from tinydb import TinyDB
from tinydb.storages import Storage
from tinydb.table import Table

from adjudica.base.errors import StorageError
from adjudica.store.journal import Journal, JournalEntry, StoredDocument

StoredTables = dict[str, dict[str, StoredDocument]]


def _append_only() -> NoReturn:
    raise StorageError("A journal only grows.", remedy="Insert a record that supersedes the old.")


class JournalStorage(Storage):
    """Keeps the tables in memory, and each insert as a line."""

    def __init__(self, path: Path, holder: str) -> None:
        self.journal = Journal(path, holder)
        self._tables: StoredTables = {}
        for entry in self.journal.entries:
            self._remember(entry.table, entry.documents)

    def read(self) -> StoredTables:
        return self._tables

    def write(self, data: StoredTables) -> None:
        _append_only()

    def append(self, table: str, documents: list[StoredDocument]) -> list[int]:
        self.journal.append(JournalEntry(table, documents))
        return list(self._remember(table, documents))

    def close(self) -> None:
        self.journal.close()

    def _remember(self, name: str, documents: list[StoredDocument]) -> range:
        table = self._tables.setdefault(name, {})
        first = len(table) + 1
        for number, document in enumerate(documents, first):
            table[str(number)] = document
        return range(first, len(table) + 1)


class JournalTable(Table):
    """A table whose inserts take constant time. The stock one copies itself on each."""

    def insert(self, document: StoredDocument) -> int:
        return self.insert_multiple([document])[0]

    def insert_multiple(self, documents: Iterable[StoredDocument]) -> list[int]:
        """Store all of the documents or none: they share one line."""
        storage = cast(JournalStorage, self.storage)
        ids = storage.append(self.name, list(documents))
        self.clear_cache()
        return ids

    def _update_table(self, updater: Callable[[dict[int, StoredDocument]], None]) -> None:
        _append_only()


class JournalDB(TinyDB):
    """A TinyDB that takes a journal's path and its holder's name, and locks it until closed."""

    table_class = JournalTable
    default_storage_class = JournalStorage  # type: ignore[assignment]

    @property
    def journal(self) -> Journal:
        return cast(JournalStorage, self.storage).journal
