"""Training: a judge practises each group on adjudicated examples before judging it.

Practice goes in rounds, so that a lucky start cannot end it. Its records never reach a score.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from adjudica.session.author import Author
from adjudica.session.folder import Session
from adjudica.session.ledger import SUPERVISORS, TAKEN_IN, Ledger, journal_name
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


def standing(records: Iterable[Record], judge: str, group: str, examples: int) -> PracticeProgress:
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
    """One judge's way through the examples."""

    def __init__(self, session: Session, author: Author) -> None:
        self._kind, self._author = session.kind, author
        self._examples = examples_by_group(session)
        self._cleared: set[str] = set()
        self._sign_offs = Ledger(session, [SUPERVISORS] if self._examples else [])

    def standing(self, group: str) -> PracticeProgress:
        records = [*self._author.ledger.records.values(), *self._sign_offs.records.values()]
        return standing(records, self._author.name, group, len(self._examples[group]))

    def due(self, group: str) -> Example | None:
        """The example to answer next, or None when the judge may judge this group."""
        if group not in self._examples or group in self._cleared:
            return None
        self._sign_offs.refresh()
        now = self.round_under_way(group)
        if now.may_judge:
            self._cleared.add(group)
            return None
        examples = self._examples[group]
        return examples[((now.round - 1) * now.size + now.answered) % len(examples)]

    def answer(self, example: Example, given: Answer, seconds: float) -> bool:
        """Record a practice answer, and say whether it agrees with the adjudicated one."""
        form, item = self._kind.canonical, example.item
        agreed = form(item, given) == form(item, example.answer)
        record = PracticeAnswer(
            **self._author.stamp(),
            item=item.id,
            group=item.group,
            round=self.round_under_way(item.group).round,
            answer=given,
            agreed=agreed,
            seconds=round(seconds, 2),
        )
        self._author.store([record])
        return agreed

    def round_under_way(self, group: str) -> PracticeProgress:
        now = self.standing(group)
        failed = now.answered >= now.size and not now.passed
        return now._replace(round=now.round + 1, answered=0, agreed=0) if failed else now


class Overruled(NamedTuple):
    item: Item
    answer: Answer
    ruling: Answer


def overruled(session: Session, judge: str) -> list[Overruled]:
    """Only from groups that the judge has finished, where a ruling can steer no verdict."""
    ledger = Ledger(session, [journal_name("judge", judge), *TAKEN_IN, SUPERVISORS])
    decided = ledger.decided_by(judge)
    unfinished = {item.group for item in session.items_of(judge) if item.id not in decided}
    rulings = {name: ledger.answer(name, RULING) for name in ledger.decided_by(RULING)}
    rulings |= session.rulings
    ruled = [
        Overruled(item, ledger.answer(name, judge), rulings[name])
        for name, item in session.items.items()
        if name in decided and name in rulings and item.group not in unfinished
    ]
    form = session.kind.canonical
    return [each for each in ruled if form(each.item, each.answer) != form(each.item, each.ruling)]
