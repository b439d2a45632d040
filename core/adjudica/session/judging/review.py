"""A supervisor at work: what needs a ruling, and the rulings and sign-offs given."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack

from msgspec.structs import replace

from adjudica.session.author import Author, JournalHolder, Revision
from adjudica.session.folder import Session
from adjudica.session.ledger import ALL_JOURNALS, journal_name, validate_name
from adjudica.session.records import (
    RULING,
    Answer,
    Change,
    Item,
    Record,
    Ruling,
    SawScores,
    SignOff,
)
from adjudica.session.study import Outcome, Study, Tracker
from adjudica.text.lookup import Lookup


def review_reason(outcome: Outcome) -> str | None:
    """Return why an item needs the supervisor, or None if it does not."""
    if outcome.ruling:
        return "changed since the ruling" if outcome.standing != outcome.basis else None
    if outcome.forks:
        return "decided differently on two copies"
    if len({*outcome.canonical.values()}) > 1:
        return "judges disagree"
    return "flagged" if outcome.flagged_by else None


def review_queue(study: Study) -> list[Item]:
    """Return the items that need the supervisor, in judging order."""
    waiting = [outcome.item for outcome in study.touched.values() if review_reason(outcome)]
    return sorted(waiting, key=lambda item: item.order)


def search_index(study: Study) -> Lookup:
    """Index every item, in judging order, by its text, answers and notes but not its system."""
    kind, entries = study.session.kind, []
    for item in study.session.items.values():
        parts = [item.id, item.doc_id, item.text, *_leaf_values(kind.columns(item))]
        if outcome := study.touched.get(item.id):
            answers = {**outcome.answers, **outcome.remarks, RULING: outcome.ruling}
            for who, answer in answers.items():
                parts += [who or "ruled", answer.verdict or "", answer.note] if answer else []
        entries.append(" ".join(parts))
    return Lookup(entries, ranks=False)


def _leaf_values(value: object) -> list[str]:
    """Return the values in a column however deep, without the names of their fields."""
    if isinstance(value, Mapping | list):
        inner = value.values() if isinstance(value, Mapping) else value
        return [word for element in inner for word in _leaf_values(element)]
    return [] if value is None else [str(value)]


class Review(JournalHolder):
    """A supervisor's journal, beside a study that follows everyone's."""

    def __init__(self, session: Session, supervisor: str) -> None:
        session.require_owner()
        self.name = validate_name(supervisor)
        with ExitStack() as stack:
            journal = journal_name("supervisor", self.name)
            self._author = stack.enter_context(Author(session, journal, self.name, [ALL_JOURNALS]))
            self._tracker = Tracker(session, self._author.ledger)
            self._record_unblinding(session)
            self.close = stack.pop_all().close
        self.notices, self.unsaved = self._author.notices, self._author.unsaved

    @property
    def study(self) -> Study:
        return self._tracker.study

    def refresh(self, same_edition: bool = True) -> bool:
        """Read what is new in the journals, and return whether there was any.

        Leave the `same_edition` only while no item is open, as a ruling's offsets count in it.
        """
        return self._tracker.refresh(same_edition)

    def ruling(self, item: Item) -> Answer:
        """Return the ruling so far, which may be no more than a note."""
        return self._tracker.ledger.answer(item.id, RULING)

    @property
    def parts(self) -> list[Change]:
        """Everyone's current records of parts."""
        return self._tracker.ledger.parts

    def rule(
        self, outcome: Outcome, judgment: Answer, seconds: float, also: Iterable[Revision] = ()
    ) -> None:
        """Rule on an item as the supervisor saw it, so that a later verdict brings it back."""
        answer = replace(judgment, note=self.ruling(outcome.item).note)
        first = self._record(
            Revision(outcome.item.id, answer), "verdict", outcome.standing, seconds
        )
        self._store_step([first, *(self._to_ruling(revision, seconds) for revision in also)])

    def save(self, revisions: Iterable[Revision], seconds: float) -> None:
        """Rule on any items and parts, in one step."""
        self._store_step([self._to_ruling(revision, seconds) for revision in revisions])

    def annotate(self, item: Item, note: str, seconds: float) -> None:
        answer = replace(self.ruling(item), note=note.strip())
        basis = list(self.study.outcome(item).basis)
        self._store(self._record(Revision(item.id, answer), "note", basis, seconds))

    def undo(self) -> Item | None:
        """Take back the last ruling or note, and return its item."""
        item = self._author.undo()
        self.refresh()
        return self.study.session.items[item] if item else None

    def sign_off(self, judge: str, group: str) -> None:
        """Let a judge go on to real items without having reached the pass mark."""
        self._store(SignOff(**self._author.stamp(), judge=judge, group=group))

    def _to_ruling(self, revision: Revision, seconds: float) -> Ruling:
        if revision.part:
            return self._record(revision, "part", [], seconds)
        item = self.study.session.items[revision.item]
        answer = replace(revision.answer, note=self.ruling(item).note)
        basis = self.study.outcome(item).standing
        return self._record(Revision(item.id, answer), "verdict", basis, seconds)

    def _record(self, revision: Revision, action: str, basis: list[str], seconds: float) -> Ruling:
        item, answer, part = revision
        return Ruling(
            **self._author.stamp(),
            item=item,
            answer=answer,
            part=part,
            supersedes=[head.id for head in self._author.ledger.heads_of(item, RULING, part)],
            action=action,
            basis=basis,
            seconds=round(seconds, 2),
            edition=self.study.session.edition,
        )

    def _store_step(self, rulings: Iterable[Ruling]) -> None:
        self._author.store_step(rulings)
        self.refresh()

    def _store(self, record: Record) -> None:
        self._author.store([record])
        self.refresh()

    def _record_unblinding(self, session: Session) -> None:
        """Record that a judge has seen the scores, as the report must say they are not blind."""
        is_judge = self.name.casefold() in map(str.casefold, session.judges)
        if is_judge and not any(isinstance(record, SawScores) for record in self._author.records):
            self._store(SawScores(**self._author.stamp()))
