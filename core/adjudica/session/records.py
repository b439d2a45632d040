"""The records in a journal. Nothing is ever edited: a change supersedes what it replaces."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal, NotRequired, TypedDict, cast

from adjudica.session.items import Answer

TABLE = "records"
RULING = ""
"""Stands for the supervisors together, whose rulings on one item supersede each other."""

RecordType = Literal["decision", "ruling", "practice", "sign-off", "saw-scores"]


class Record(TypedDict):
    id: str
    session: str
    type: RecordType
    who: str
    at: str
    """For people to read, and for pace. A clock never chooses the current verdict."""
    item: NotRequired[str]
    action: NotRequired[str]
    """What was done: verdict, note, flag, undo or import."""
    answer: NotRequired[dict[str, Any]]
    """All that `who` now says of the item, not just the change."""
    supersedes: NotRequired[list[str]]
    seconds: NotRequired[float]
    undoes: NotRequired[str]
    basis: NotRequired[list[str]]
    """Of a ruling: the judges' verdicts and flags that it settled."""
    group: NotRequired[str]
    round: NotRequired[int]
    agreed: NotRequired[bool]
    judge: NotRequired[str]
    """Of a sign-off: who may stop practising."""


def new_record(session: str, type: RecordType, who: str, **fields: Any) -> Record:
    at = datetime.now(UTC).isoformat(timespec="milliseconds")
    head = {"id": "r" + secrets.token_hex(10), "session": session, "type": type}
    return cast(Record, {**head, "who": who, "at": at, **fields})


def chain_of(record: Record) -> str:
    """Whose answer to its item a record revises."""
    return RULING if record["type"] == "ruling" else record["who"]


def current_answer(heads: Sequence[Record]) -> Answer:
    """What the records that nothing supersedes say together.

    There are several after a fork, when one item was answered on two copies of a session. If
    their judgments differ there is no verdict until somebody decides again.
    """
    if len(heads) == 1:
        return Answer(**heads[0]["answer"])
    judgments = rival_judgments(heads)
    answers = [Answer(**head["answer"]) for head in heads]
    return (judgments[0] if len(judgments) == 1 else Answer())._replace(
        note=" / ".join(sorted({answer.note for answer in answers} - {""})),
        flagged=any(answer.flagged for answer in answers),
    )


def has_verdict(heads: Sequence[Record]) -> bool:
    # Opening a session asks this of every item, so the usual case builds no Answer.
    return "verdict" in heads[0]["answer"] if len(heads) == 1 else len(rival_judgments(heads)) == 1


def rival_judgments(heads: Sequence[Record]) -> list[Answer]:
    judgments = {Answer(**head["answer"]).judgment for head in heads}
    return sorted((judgment for judgment in judgments if judgment.verdict), key=repr)
