"""How a judge learns: by practice before each group, and from the rulings against them after it.

Practice is on adjudicated examples. It goes in rounds, so that a lucky start cannot end it, and its
records never reach a score.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from adjudica.session.author import Author
from adjudica.session.folder import Session
from adjudica.session.ledger import EXTERNAL_JOURNALS, SUPERVISORS, Ledger, journal_name
from adjudica.session.records import RULING, Answer, Example, Item, PracticeAnswer, Record, SignOff

PASS_MARK = Fraction(4, 5)
ROUND_SIZE = 20


class PracticeProgress(NamedTuple):
    """A judge's training in one group. The counts are of the latest round."""

    round: int
    answered: int
    agreed: int
    size: int
    signed_off_by: str | None

    @property
    def passed(self) -> bool:
        return self.answered >= self.size and self.agreed >= PASS_MARK * self.answered

    @property
    def may_judge(self) -> bool:
        return self.passed or self.signed_off_by is not None


def examples_by_group(session: Session) -> dict[str, list[Example]]:
    groups = defaultdict(list)
    for example in session.training:
        groups[example.item.group].append(example)
    return dict(groups)


def practice_progress(
    records: Iterable[Record], judge: str, group: str, examples: int
) -> PracticeProgress:
    """Return a judge's progress in a group: the round that they passed, or else the latest."""
    rounds: dict[int, dict[str, bool]] = defaultdict(dict)
    signers = []
    for record in records:
        if isinstance(record, PracticeAnswer) and (record.who, record.group) == (judge, group):
            answers = rounds[record.round]
            answers[record.item] = answers.get(record.item, True) and record.agreed
        elif isinstance(record, SignOff) and (record.judge, record.group) == (judge, group):
            signers.append(record.who)
    size, signer = min(ROUND_SIZE, examples), min(signers, default=None)
    results = [
        PracticeProgress(number, len(answers), sum(answers.values()), size, signer)
        for number, answers in sorted(rounds.items()) or [(1, {})]
    ]
    return next((result for result in results if result.passed), results[-1])


class Practice:
    """One judge's practice, which serves the examples and records the answers."""

    def __init__(self, session: Session, author: Author) -> None:
        self._kind, self._author = session.kind, author
        self._examples = examples_by_group(session)
        self._cleared: set[str] = set()
        self._sign_offs = Ledger(session, [SUPERVISORS] if self._examples else [])

    def standing(self, group: str) -> PracticeProgress:
        records = [*self._author.ledger.records.values(), *self._sign_offs.records.values()]
        return practice_progress(records, self._author.name, group, len(self._examples[group]))

    def due(self, group: str) -> Example | None:
        """Return the example to answer next, or None when the judge may judge this group."""
        if group not in self._examples or group in self._cleared:
            return None
        self._sign_offs.refresh()
        progress = self.current_round(group)
        if progress.may_judge:
            self._cleared.add(group)
            return None
        examples = self._examples[group]
        return examples[((progress.round - 1) * progress.size + progress.answered) % len(examples)]

    def answer(self, example: Example, answer: Answer, seconds: float) -> bool:
        """Record a practice answer, and return whether it agrees with the adjudicated one."""
        canonical, item = self._kind.canonical, example.item
        agreed = canonical(item, answer) == canonical(item, example.answer)
        record = PracticeAnswer(
            **self._author.stamp(),
            item=item.id,
            group=item.group,
            round=self.current_round(item.group).round,
            answer=answer,
            agreed=agreed,
            seconds=round(seconds, 2),
        )
        self._author.store([record])
        return agreed

    def current_round(self, group: str) -> PracticeProgress:
        """Return the progress in the current round, which is a new one after a failure."""
        progress = self.standing(group)
        failed = progress.answered >= progress.size and not progress.passed
        return (
            progress._replace(round=progress.round + 1, answered=0, agreed=0)
            if failed
            else progress
        )


class Overruled(NamedTuple):
    """An item on which the ruling differs from a judge's answer."""

    item: Item
    answer: Answer
    ruling: Answer


def find_overruled(session: Session, judge: str) -> list[Overruled]:
    """Return the items on which a judge was overruled.

    Only groups that the judge has finished count, since there a ruling can steer no verdict.
    """
    ledger = Ledger(session, [journal_name("judge", judge), *EXTERNAL_JOURNALS, SUPERVISORS])
    decided = ledger.decided_by(judge)
    unfinished = {item.group for item in session.items_of(judge) if item.id not in decided}
    rulings = {name: ledger.answer(name, RULING) for name in ledger.decided_by(RULING)}
    rulings |= session.rulings
    ruled = [
        Overruled(item, ledger.answer(name, judge), rulings[name])
        for name, item in session.items.items()
        if name in decided and name in rulings and item.group not in unfinished
    ]
    canonical = session.kind.canonical
    return [
        case
        for case in ruled
        if canonical(case.item, case.answer) != canonical(case.item, case.ruling)
    ]
