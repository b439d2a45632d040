"""The records in a journal. Nothing is ever edited: a change supersedes what it replaces."""

from collections.abc import Iterable
from datetime import UTC, datetime
from secrets import token_hex
from typing import Any, Generic, TypedDict

from msgspec import Struct, convert

from adjudica.session.items import Answer, Said

TABLE = "records"
RULING = ""
"""Stands for the supervisors together, whose rulings on one item supersede each other."""
BOOKMARK = "bookmark"
"""The action that keeps a reader's place in a long item. No undo takes it back."""


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type", gc=False):
    id: str
    session: str
    who: str
    at: str
    """For people to read, and for pace. A clock never chooses the current verdict."""


class Change(Record, Generic[Said], frozen=True, kw_only=True):
    item: str
    answer: Said
    """All that `who` now says of the item, or of this part of it: not just the difference."""
    supersedes: list[str]
    action: str
    """What was done: verdict, part, note, flag, undo or import."""
    seconds: float | None = None
    undoes: str | None = None
    part: str = ""
    """Names the part of an answer that is saved on its own, such as one event of a document."""
    step: str | None = None
    """Equal in changes that were made as one, and are undone as one."""

    @property
    def chain(self) -> str:
        """Whose answer to its item this revises."""
        return self.who


class Decision(Change[Said], frozen=True, kw_only=True, tag="decision"):
    pass


class Ruling(Change[Said], frozen=True, kw_only=True, tag="ruling"):
    basis: list[str]
    """The judges' verdicts and flags that it settled."""

    @property
    def chain(self) -> str:
        return RULING


class PracticeAnswer(Record, Generic[Said], frozen=True, kw_only=True, tag="practice"):
    item: str
    group: str
    round: int
    answer: Said
    agreed: bool
    seconds: float


class SignOff(Record, frozen=True, kw_only=True, tag="sign-off"):
    judge: str
    """Who may stop practising."""
    group: str


class SawScores(Record, frozen=True, kw_only=True, tag="saw-scores"):
    pass


class Stamp(TypedDict):
    id: str
    session: str
    who: str
    at: str


def stamp(session: str, who: str) -> Stamp:
    """The fields that every new record starts with."""
    at = datetime.now(UTC).isoformat(timespec="milliseconds")
    return {"id": "r" + token_hex(10), "session": session, "who": who, "at": at}


def parse_records(documents: Iterable[object], answer: type[Answer]) -> list[Record]:
    answered: tuple[Any, ...] = (Decision, Ruling, PracticeAnswer)
    decision, ruling, practised = (each[answer] for each in answered)
    shape: Any = decision | ruling | practised | SignOff | SawScores
    return convert(list(documents), list[shape])
