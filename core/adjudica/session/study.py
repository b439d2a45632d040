"""A frozen view of everyone's answers to each item: all that scoring and review read."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, Self, cast

from msgspec import Struct, to_builtins
from msgspec.structs import replace as changed

from adjudica.base.errors import StorageError
from adjudica.session.folder import Session
from adjudica.session.ledger import Ledger, current_answer, rival_judgments
from adjudica.session.records import (
    MATCHED_IMPORT,
    RULING,
    AnswerT,
    Change,
    ContentT,
    Item,
    Record,
    Ruling,
)


class Outcome(Struct, Generic[ContentT, AnswerT], frozen=True):
    """Everyone's current answers to one item, and the credit that they come to."""

    item: Item[ContentT]
    answers: Mapping[str, AnswerT]
    """The answers of the judges who have finished it."""
    credit: float | None
    """The credit from 0 to 1, or None when no answer counts or the kind gives no credit."""
    canonical: Mapping[str, Hashable | None] = {}
    """Each judge's answer in the form by which they agree, if there are several."""
    ruling: AnswerT | None = None
    remarks: Mapping[str, AnswerT] = {}
    """Notes and flags of those who have not finished it."""
    forks: Mapping[str, Sequence[AnswerT]] = {}
    """Rival verdicts that one person gave on two copies of the session. They count for nothing."""
    basis: Sequence[str] = ()
    """What `standing` was when the ruling was made."""
    parts: Sequence[Change[AnswerT]] = ()
    """Everyone's current records of parts, whether or not they have finished."""
    machines: Mapping[str, AnswerT] = {}
    """The answers of models, which enter none of the fields above."""

    @property
    def disputed(self) -> bool:
        """Whether the answers that count conflict."""
        return bool(self.canonical) and len({*self.canonical.values()} - {None}) > 1

    @property
    def awaits_ruling(self) -> bool:
        """Whether verdicts conflict, between judges or between one judge's copies, unsettled."""
        return not self.ruling and (self.disputed or bool(self.forks))

    @property
    def deciding(self) -> list[AnswerT]:
        """The answers that count: the ruling alone, or else the judges'."""
        return [self.ruling] if self.ruling else list(self.answers.values())

    @property
    def standing(self) -> list[str]:
        """Every verdict and flag as text. Rulings store it, so its form is fixed."""
        verdicts = [(judge, [answer]) for judge, answer in self.answers.items()]
        lines = [
            f"{judge}: {' '.join(map(str, to_builtins(answer.judgment).values()))}"
            for judge, answers in [*verdicts, *self.forks.items()]
            for answer in answers
            if judge != RULING
        ]
        return sorted(lines + [f"{judge}: flag" for judge in self.flagged_by])

    @property
    def flagged_by(self) -> list[str]:
        everyone = (*self.answers.items(), *self.remarks.items())
        return [judge for judge, answer in everyone if answer.flagged]


def _build_outcome(session: Session, item: Item, chains: Mapping[str, Sequence[Change]]) -> Outcome:
    kind = session.kind
    answers, remarks, forks, machines = {}, {}, {}, {}
    parts: list[Change] = []
    for who in sorted(chains):
        answer = current_answer(kind, chains[who])
        if who in session.machines:
            if kind.finished(answer):
                machines[who] = answer
            continue
        parts += [head for head in chains[who] if head.part]
        if kind.finished(answer):
            answers[who] = answer
            continue
        if answer.note or answer.flagged:
            remarks[who] = answer
        if len(rivals := rival_judgments(kind, [h for h in chains[who] if not h.part])) > 1:
            forks[who] = rivals
    ruling = answers.pop(RULING, None)
    rulings = (head for head in chains[RULING] if isinstance(head, Ruling)) if ruling else ()
    basis = sorted({entry for head in rulings for entry in head.basis}) if ruling else ()
    credit = kind.credit(item, [ruling] if ruling else answers.values())
    several = answers.items() if len(answers) > 1 else ()
    canonical = {who: kind.canonical(item, answer) for who, answer in several}
    return Outcome(item, answers, credit, canonical, ruling, remarks, forks, basis, parts, machines)


def _current_outcome(ledger: Ledger, item: Item) -> Outcome:
    """Return an item's outcome. Offsets that a correction moved are no change since a ruling."""
    session, chains = ledger.session, ledger.heads.get(item.id, {})
    if len(chains) == 1:
        # Most items have one verdict and nothing else, and need no merging.
        [(who, heads)], kind = chains.items(), session.kind
        is_plain = len(heads) == 1 and not heads[0].part and who in session.judges
        if is_plain and kind.finished(answer := heads[0].answer):
            return Outcome(item, {who: answer}, kind.credit(item, [answer]))
    outcome = _build_outcome(session, item, chains)
    if outcome.ruling and session.editions and outcome.basis != outcome.standing:
        for edition in {head.edition for head in chains[RULING] if not head.part}:
            then = _build_outcome(session, item, ledger.heads_in(edition, item.id))
            if then.standing == outcome.basis and then.answers.keys() == outcome.answers.keys():
                return changed(outcome, basis=outcome.standing)
    return outcome


@dataclass(frozen=True, eq=False)
class Study(Generic[ContentT, AnswerT]):
    """A session with the outcomes of its items at one moment."""

    session: Session
    touched: Mapping[str, Outcome[ContentT, AnswerT]]
    """The outcome of every item that anybody has a record for, a model's own items too."""
    records: Sequence[Record]
    withdrawn: Mapping[str, Outcome[ContentT, AnswerT]] = field(default_factory=dict)
    """The same for items that were taken out of the session, which enter no score."""

    @property
    def items(self) -> Mapping[str, Item[ContentT]]:
        return cast(Mapping[str, Item[ContentT]], self.session.items)

    @cached_property
    def outcomes(self) -> Mapping[str, Outcome[ContentT, AnswerT]]:
        """The items that have a verdict or a ruling, in judging order."""
        ordered = map(self.touched.get, self.session.items)
        return {
            outcome.item.id: outcome
            for outcome in ordered
            if outcome and (outcome.answers or outcome.ruling)
        }

    @cached_property
    def first_outcomes(self) -> Sequence[Outcome[ContentT, AnswerT]]:
        """The `outcomes` of the items that repeat no earlier item."""
        repeats = self.session.key.repeats
        return [outcome for name, outcome in self.outcomes.items() if name not in repeats]

    @cached_property
    def awaiting_repeat(self) -> frozenset[str]:
        """The items that a judge is still to be asked again."""
        waiting = self.items.keys() - self.outcomes.keys()
        return frozenset(
            first for name, first in self.session.key.repeats.items() if name in waiting
        )

    @cached_property
    def from_elsewhere(self) -> frozenset[str]:
        """The items with a person's verdict from elsewhere, which are no sample of the others."""
        changes = (r for r in self.records if isinstance(r, Change) and r.action == MATCHED_IMPORT)
        return frozenset(c.item for c in changes if c.who not in self.session.machines)

    @property
    def is_provisional(self) -> bool:
        """Whether some item still has no verdict."""
        return len(self.outcomes) < len(self.session.items)

    @property
    def awaiting_second(self) -> int:
        """How many of the items that were set for two judges lack two verdicts."""
        doubled = (item for item, judges in self.session.assignments.items() if len(judges) > 1)
        return sum(len(self.outcome(self.items[item]).answers) < 2 for item in doubled)

    @property
    def rulings(self) -> list[Ruling]:
        """Every verdict that a supervisor has given, the oldest first."""
        verdicts = (r for r in self.records if isinstance(r, Ruling) and r.answer.verdict)
        return sorted((r for r in verdicts if not r.part), key=lambda ruling: ruling.at)

    def outcome(self, item: Item[ContentT]) -> Outcome[ContentT, AnswerT]:
        """Return an item's outcome, which is empty if nobody has a record for it."""
        return self.touched.get(item.id) or Outcome(item, {}, None)

    def without_rulings(self) -> Self:
        """Return the study as the paper scored it: each item earns the mean of its verdicts."""
        kind = self.session.kind
        unruled = {
            name: changed(
                outcome, ruling=None, credit=kind.credit(outcome.item, outcome.answers.values())
            )
            for name, outcome in self.touched.items()
            if outcome.ruling
        }
        return replace(self, touched={**self.touched, **unruled}) if unruled else self


class Tracker:
    """Keeps a study up to date with other processes, at the cost of what has changed."""

    def __init__(self, session: Session, ledger: Ledger) -> None:
        self.ledger = ledger
        self.study = Study(session, {}, ())
        self.refresh()

    def refresh(self, same_edition: bool = False) -> bool:
        """Bring `study` up to date, and return whether anything was new.

        With `same_edition`, a correction of the session waits, and so does the work on it.
        """
        ledger, old = self.ledger, self.study
        # Journals first: a record read now can only be of an item whose batch already exists.
        ledger.refresh()
        session = old.session.latest()
        if is_held := same_edition and session.edition != old.session.edition:
            session = old.session
        if session is not old.session:
            ledger.follow(session)
            ledger.changed.update(session.withdrawn.keys() ^ old.session.withdrawn.keys())
            moved = session.model_only ^ old.session.model_only
            ledger.changed.update(moved & ledger.heads.keys())
        elif not ledger.changed and len(ledger.records) == len(old.records):
            return False
        unknown = ledger.changed - session.all_items.keys()
        if not is_held and (lacking := unknown | {record.item for record in ledger.ahead}):
            raise StorageError(
                f"the journals name items that the session lacks, such as {min(lacking)}.",
                path=session.path,
                remedy="A batch is missing. Restore the folder `batches` from the newest copy.",
            )
        touched, withdrawn = dict(old.touched), dict(old.withdrawn)
        # In the items' order, so that scores walk the outcomes as they lie in memory.
        for name in filter(ledger.changed.__contains__, session.all_items):
            into, other = (touched, withdrawn) if name in session.items else (withdrawn, touched)
            other.pop(name, None)
            if name in ledger.heads or name in into:
                outcome = _current_outcome(ledger, session.all_items[name])
                if session.is_for_people(name):
                    into[name] = outcome
                if name in session.model_only:
                    # People's verdicts on an item that was withdrawn are no part of any sample.
                    touched[name] = Outcome(outcome.item, {}, None, machines=outcome.machines)
        ledger.changed.clear()
        self.study = Study(session, touched, tuple(ledger.records.values()), withdrawn)
        return True


def load_study(session: Session) -> Study:
    """Read all of a session's journals into a study."""
    return Tracker(session, Ledger(session)).study
