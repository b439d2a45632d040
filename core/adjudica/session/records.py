"""The records in a journal. Nothing is ever edited: a change supersedes what it replaces."""

from collections.abc import Iterable
from datetime import UTC, datetime
from secrets import token_hex
from typing import Any, Generic, Self, TypedDict

from msgspec import Struct, convert
from msgspec.structs import replace
from typing_extensions import TypeVar


class Content(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The rest of a question, beside its text."""

    before: str
    after: str


class _NoteAndFlag(Struct, frozen=True, kw_only=True, omit_defaults=True):
    note: str = ""
    flagged: bool = False


class Answer(_NoteAndFlag, frozen=True):
    """Everything that one person says of one item. None means not assessed."""

    verdict: str | None = None

    @property
    def judgment(self) -> Self:
        """The verdict and its details, without the remarks."""
        return replace(self, note="", flagged=False)


Asked = TypeVar("Asked", bound=Content, covariant=True, default=Content)
Said = TypeVar("Said", bound=Answer, covariant=True, default=Answer)


class Item(Struct, Generic[Asked], frozen=True, array_like=True):
    """One question, frozen and blind: a judge may see or hold all of it."""

    id: str
    group: str
    """What progress, agreement and training are broken down by, such as a stratum."""
    block: str
    """Items of one block share a primary judge."""
    order: tuple[int | str, ...]
    """Sorts into judging order, also among items added later."""
    doc_id: str
    text: str
    content: Asked


class Example(Struct, Generic[Asked, Said], frozen=True, array_like=True):
    """An adjudicated item, to practise on."""

    item: Item[Asked]
    answer: Said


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
