"""The writer of one journal: it stores records in steps, and undoes them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import NamedTuple, Self

from msgspec import to_builtins
from msgspec.structs import replace

from adjudica.session.batches import restore_journals_folder
from adjudica.session.folder import Session
from adjudica.session.ledger import Ledger, merge_heads
from adjudica.session.records import (
    BOOKMARK,
    TABLE,
    Answer,
    Change,
    Decision,
    Record,
    Ruling,
    Stamp,
    parse_records,
    stamp,
)
from adjudica.session.unsaved import UnsavedEdits
from adjudica.store.database import JournalDB
from adjudica.store.disk import reading


class JournalHolder:
    """A context manager that holds a journal's lock until it is closed."""

    close: Callable[[], None]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Revision(NamedTuple):
    """A new answer to an item, or to one named part of it."""

    item: str
    answer: Answer
    part: str = ""


class Author(JournalHolder):
    """The one process that may write a journal.

    Its `ledger` has that journal, any copies of it, and the journals that it `follows`.
    """

    def __init__(
        self, session: Session, journal: str, name: str, follows: Collection[str] = ()
    ) -> None:
        self.name, self._path = name, session.journals / journal
        self._undoable: dict[str, list[Change]] = {}
        """The steps that have not been undone, by the id of their first change."""
        restore_journals_folder(session)
        with ExitStack() as stack, reading(self._path):
            self._database = stack.enter_context(JournalDB(self._path, name))
            documents = (self._database.storage.read() or {}).get(TABLE, {}).values()
            self.records = parse_records(documents, session.kind.answer_type)
            self.ledger = Ledger(session, [journal, *follows], {self._path: self.records})
            self.close = stack.pop_all().close
        self._track(self.records)

    @property
    def notices(self) -> list[str]:
        """What the user should be told on opening the journal."""
        torn = "A record that was cut short while being saved was dropped. All before it are safe."
        return [torn] if self._database.journal.dropped_torn_line else []

    @cached_property
    def unsaved(self) -> UnsavedEdits:
        """The edits that this author has begun and not saved."""
        return UnsavedEdits(self._path)

    def stamp(self) -> Stamp:
        """Return the fields that a new record by this author starts with."""
        return stamp(self.ledger.session.id, self.name)

    def store(self, records: Sequence[Record]) -> None:
        """Put all of the records on disk, or none."""
        if records:
            self._database.table(TABLE).insert_multiple(to_builtins(records))
            self.records += records
            self.ledger.add(records, self._path)
            self._track(records)

    def store_step(self, changes: Iterable[Change]) -> None:
        """Store changes that one undo takes back."""
        step = list(changes)
        self.store([replace(change, step=step[0].id) for change in step] if step[1:] else step)

    def decide(self, revisions: Iterable[Revision], action: str, seconds: float) -> None:
        """Replace this judge's answers to some items, in one step."""
        self.store_step(
            Decision(
                **self.stamp(),
                item=item,
                answer=answer,
                part=part,
                supersedes=self._heads(item, self.name, part),
                action=action,
                seconds=round(seconds, 2),
                edition=self.ledger.session.edition,
            )
            for item, answer, part in revisions
        )

    def latest_steps(self) -> Iterator[Sequence[Change]]:
        """Yield the steps that can be undone, newest first, without any withdrawn items."""
        return (live for _, live in self._latest_steps())

    def undo(self) -> str | None:
        """Take back the last step, even one of an earlier sitting, and return its item."""
        for step, live in self._latest_steps():
            self.store_step(self._undo_record(self.ledger.carried(change)) for change in step)
            return live[0].item
        return None

    def _latest_steps(self) -> Iterator[tuple[list[Change], list[Change]]]:
        withdrawn = self.ledger.session.withdrawn
        for step in reversed(self._undoable.values()):
            if live := [change for change in step if change.item not in withdrawn]:
                yield step, live

    def _undo_record(self, last: Change) -> Change:
        earlier = map(self.ledger.records.get, last.supersedes)
        before = [self.ledger.carried(record) for record in earlier if isinstance(record, Change)]
        # After a correction, only a part that holds something has its name in the new edition.
        parts = [c.part for c in sorted((last, *before), key=lambda c: c.answer.verdict is None)]
        undo = replace(
            last,
            **self.stamp(),
            answer=merge_heads(self.ledger.session.kind, before),
            supersedes=[
                head
                for part in dict.fromkeys(parts)
                for head in self._heads(last.item, last.chain, part)
            ],
            part=parts[0],
            edition=self.ledger.session.edition,
            action="undo",
            undoes=last.id,
            seconds=None,
        )
        basis = [entry for record in before if isinstance(record, Ruling) for entry in record.basis]
        return replace(undo, basis=basis) if isinstance(undo, Ruling) else undo

    def _heads(self, item: str, who: str, part: str) -> list[str]:
        return [head.id for head in self.ledger.heads_of(item, who, part)]

    def _track(self, records: Iterable[Record]) -> None:
        steps = self._undoable
        for record in records:
            if not isinstance(record, Change) or record.action == BOOKMARK:
                continue
            if record.undoes:
                steps.pop(record.undoes, None)
            else:
                steps.setdefault(record.step or record.id, []).append(record)
