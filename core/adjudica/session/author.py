"""The one process that may write a journal, and what it has written."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

from adjudica.session.folder import Session
from adjudica.session.items import Answer
from adjudica.session.records import TABLE, Record, RecordType, chain_of, current_answer, new_record
from adjudica.store.database import JournalDB

if TYPE_CHECKING:
    from adjudica.session.ledger import Ledger


class Author:
    """Holds a journal's lock until it is closed."""

    def __init__(self, session: Session, journal: str, name: str) -> None:
        self.name = name
        self.path = session.journals / journal
        self._session = session.id
        self._database = JournalDB(self.path, name)
        self._undoable: list[Record] = []
        self._track(self.records)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    @property
    def records(self) -> Iterable[Record]:
        tables = self._database.storage.read() or {}
        return tables.get(TABLE, {}).values()

    @property
    def notices(self) -> list[str]:
        torn = "A record that was cut short while being saved was dropped. All before it are safe."
        return [torn] if self._database.journal.dropped_torn_line else []

    def store(self, records: Sequence[Record]) -> None:
        """Put all of the records on disk, or none."""
        if records:
            self._database.table(TABLE).insert_multiple(records)
            self._track(records)

    def write(self, type: RecordType, **fields: Any) -> Record:
        record = new_record(self._session, type, self.name, **fields)
        self.store([record])
        return record

    def revise(
        self, type: RecordType, item: str, heads: Sequence[Record], answer: Answer, **fields: Any
    ) -> Record:
        """Replace what `heads` say of an item."""
        supersedes = [head["id"] for head in heads]
        return self.write(type, item=item, answer=answer.to_json(), supersedes=supersedes, **fields)

    def undo(self, ledger: "Ledger") -> Record | None:
        """Restore what stood before this journal's last change, even one of an earlier sitting."""
        if not self._undoable:
            return None
        last = self._undoable[-1]
        before = [ledger.records[name] for name in last["supersedes"] if name in ledger.records]
        fields: dict[str, Any] = {"action": "undo", "undoes": last["id"]}
        if "basis" in last:
            fields["basis"] = [said for record in before for said in record["basis"]]
        heads = ledger.heads_of(last["item"], chain_of(last))
        return self.revise(last["type"], last["item"], heads, current_answer(before), **fields)

    def _track(self, records: Iterable[Record]) -> None:
        for record in records:
            if "undoes" not in record:
                if "supersedes" in record:
                    self._undoable.append(record)
            elif self._undoable and self._undoable[-1]["id"] == record["undoes"]:
                self._undoable.pop()
