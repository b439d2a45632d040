"""Items, answers, and the records of a journal.

No record is ever edited: a change supersedes what it replaces. The fields of these structs are part
of the session format.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from secrets import token_hex
from typing import Any, Generic, Self, TypedDict

from msgspec import Struct, convert
from msgspec.structs import replace
from typing_extensions import TypeVar

TABLE = "records"
RULING = ""
"""Stands for the supervisors together, whose rulings on one item supersede each other."""
MATCHED_IMPORT = "matched-import"
"""The action of an import that found its item by the event. Such items are no random sample."""
BOOKMARK = "bookmark"
"""The action that keeps a reader's place in a long item. No undo takes it back."""


class Content(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The rest of a question, beside its text."""

    before: str
    after: str


class _NoteAndFlag(Struct, frozen=True, kw_only=True, omit_defaults=True):
    note: str = ""
    flagged: bool = False


class Answer(_NoteAndFlag, frozen=True):
    """One person's verdict, note and flag on one item. None means not assessed."""

    verdict: str | None = None

    @property
    def judgment(self) -> Self:
        """The verdict and its details, without the remarks."""
        return replace(self, note="", flagged=False)


ContentT = TypeVar("ContentT", bound=Content, covariant=True, default=Content)
AnswerT = TypeVar("AnswerT", bound=Answer, covariant=True, default=Answer)


class Item(Struct, Generic[ContentT], frozen=True, array_like=True):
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
    content: ContentT


class Example(Struct, Generic[ContentT, AnswerT], frozen=True, array_like=True):
    """An adjudicated item, to practise on."""

    item: Item[ContentT]
    answer: AnswerT


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type", gc=False):
    """What every line of a journal holds: its id, its session, its author and its time."""

    id: str
    session: str
    who: str
    at: str
    """When it was made, for people and for pace. A clock never chooses the current verdict."""


class Change(Record, Generic[AnswerT], frozen=True, kw_only=True):
    """A record that replaces an earlier answer, or gives the first."""

    item: str
    answer: AnswerT
    """The whole new answer to the item or to this part of it, not just the difference."""
    supersedes: list[str]
    action: str
    """What was done: verdict, part, note, flag, undo or import."""
    seconds: float | None = None
    undoes: str | None = None
    part: str = ""
    """Names the part of an answer that is saved on its own, such as one event of a document."""
    step: str | None = None
    """The id shared by changes that were made as one, and are undone as one."""
    edition: str = ""
    """The edition of the texts in which its offsets count, if that is not the first."""

    @property
    def chain(self) -> str:
        """Whose answer to its item this revises."""
        return self.who


class Decision(Change[AnswerT], frozen=True, kw_only=True, tag="decision"):
    """A change by a judge."""


class Ruling(Change[AnswerT], frozen=True, kw_only=True, tag="ruling"):
    """A change by a supervisor, whose verdict overrides the judges'."""

    basis: list[str]
    """The judges' verdicts and flags that it settled."""

    @property
    def chain(self) -> str:
        return RULING


class PracticeAnswer(Record, Generic[AnswerT], frozen=True, kw_only=True, tag="practice"):
    """A judge's answer to a training example."""

    item: str
    group: str
    round: int
    answer: AnswerT
    agreed: bool
    seconds: float


class SignOff(Record, frozen=True, kw_only=True, tag="sign-off"):
    """A supervisor's leave for a judge to stop practising a group."""

    judge: str
    """Who may stop practising."""
    group: str


class SawScores(Record, frozen=True, kw_only=True, tag="saw-scores"):
    """The record that a judge has opened the dashboard, and is no longer blind."""


class ModelRun(Record, frozen=True, kw_only=True, tag="model-run"):
    """The record of which model gave the verdicts that follow it, and on what prompt."""

    model: str
    url: str
    """Without any password or query."""
    prompt: str


class Stamp(TypedDict):
    """The fields of `Record`, as keyword arguments."""

    id: str
    session: str
    who: str
    at: str


def stamp(session: str, who: str) -> Stamp:
    """Return the fields that every new record starts with."""
    at = datetime.now(UTC).isoformat(timespec="milliseconds")
    return {"id": "r" + token_hex(10), "session": session, "who": who, "at": at}


def record_shape(answer: type[Answer]) -> Any:
    """Return the type of any record whose answer is of a task's own type."""
    generic_types: tuple[Any, ...] = (Decision, Ruling, PracticeAnswer)
    decision, ruling, practised = (record_type[answer] for record_type in generic_types)
    return decision | ruling | practised | SignOff | SawScores | ModelRun


def parse_records(documents: Iterable[object], answer: type[Answer]) -> list[Record]:
    """Convert stored documents to records."""
    shape: Any = record_shape(answer)
    return convert(list(documents), list[shape])
