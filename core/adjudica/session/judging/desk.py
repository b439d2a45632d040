"""One judge at work: their queue, their position and pace, and every change saved at once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import takewhile
from operator import attrgetter

from msgspec.structs import replace

from adjudica.base.errors import SessionError
from adjudica.session.author import Author, JournalHolder, Revision
from adjudica.session.folder import Session
from adjudica.session.judging.practice import Practice
from adjudica.session.kind import Kind
from adjudica.session.ledger import EXTERNAL_JOURNALS, journal_name, merge_heads
from adjudica.session.records import Answer, Change, Decision, Item, Record

_PACE_VERDICTS = 200
"""How many of the latest verdicts set the pace."""
_BREAK_SECONDS = 120
"""Longer than this on one item is taken for a break."""
_LONG_BREAK_SECONDS = 900
"""The same limit between two saves, where an item is answered in parts."""


def timed_verdicts(records: Iterable[Record], kind: Kind) -> dict[str, list[Decision]]:
    """Return each judge's verdicts given at the keyboard, oldest first and one for a step."""
    decisions = (record for record in records if isinstance(record, Decision))
    steps = sorted(
        (decision for decision in decisions if decision.step in (None, decision.id)),
        key=attrgetter("at"),
    )
    verdicts = defaultdict(list)
    for step in _verdicts_with_total_time(steps) if kind.joins_parts else steps:
        if step.action == "verdict":
            verdicts[step.who].append(step)
    return verdicts


def _verdicts_with_total_time(steps: Sequence[Decision]) -> list[Decision]:
    """Return the current verdict on each item, with the time of all the steps that led to it."""
    seconds: defaultdict[tuple[str, str], float] = defaultdict(float)
    for step in steps:
        if step.seconds and step.seconds <= _LONG_BREAK_SECONDS:
            seconds[step.who, step.item] += step.seconds
    undone = {step.undoes for step in steps}
    last = {(s.who, s.item): s for s in steps if s.action == "verdict" and s.id not in undone}
    return [replace(step, seconds=seconds[key]) for key, step in last.items()]


def seconds_per_item(timings: Sequence[float], kind: Kind) -> float | None:
    """Return the mean time of recent verdicts, or None if there are too few.

    A median would ignore the hard items, which take the time.
    """
    worked = [
        seconds
        for seconds in timings[-_PACE_VERDICTS:]
        if kind.joins_parts or seconds <= _BREAK_SECONDS
    ]
    return sum(worked) / len(worked) if len(worked) >= 3 else None


def format_item_time(seconds: float) -> str:
    """Write the time that one item takes."""
    return f"{seconds:.1f} s" if seconds <= _BREAK_SECONDS else f"{seconds / 60:.1f} min"


def format_duration(seconds: float) -> str:
    """Write a length of time in hours and minutes."""
    minutes = round(seconds / 60)
    if minutes < 60:
        return f"{minutes} min" if minutes else "under 1 min"
    return f"{minutes // 60:,} h {minutes % 60:02} min"


class Desk(JournalHolder):
    """A judge's queue and journal. A change that raises changes nothing.

    It opens neither the key nor another judge's journal.
    """

    def __init__(self, session: Session, judge: str) -> None:
        self.session = session
        self.judge = session.judge_named(judge)
        with ExitStack() as stack:
            author = Author(
                session, journal_name("judge", self.judge), self.judge, EXTERNAL_JOURNALS
            )
            self._author, self._ledger = stack.enter_context(author), author.ledger
            self.practice = Practice(session, author)
            self._load_queue(session)
            self.position = self._next_undecided(-1)
            """The index of the open item, which is past the last when nothing is left."""
            self.close = stack.pop_all().close
        self._timings = self._load_timings()
        self.notices, self.unsaved = author.notices, author.unsaved

    @property
    def item(self) -> Item | None:
        return self.queue[self.position] if self.position < len(self.queue) else None

    @property
    def answer(self) -> Answer:
        return self.answer_to(self._current.id)

    def answer_to(self, item: str) -> Answer:
        return self._ledger.answer(item, self.judge)

    def awaits(self, item: str) -> bool:
        """Return whether an item is this judge's, and undecided."""
        return item in self._undecided

    @property
    def parts(self) -> list[Change]:
        """This judge's current records of parts, on any item."""
        return [part for part in self._ledger.parts if part.chain == self.judge]

    def heads_of(self, item: str) -> list[Change]:
        """Return this judge's records of an item that nothing supersedes."""
        return self._ledger.heads_of(item, self.judge)

    @property
    def last_decided(self) -> str | None:
        """The item of the last verdict that was not undone, in this sitting or an earlier one."""
        firsts = (step[0] for step in self._author.latest_steps())
        return next((first.item for first in firsts if first.action == "verdict"), None)

    @property
    def next_to_undo(self) -> str | None:
        """The item of the step that an undo would take back."""
        return next((step[0].item for step in self._author.latest_steps()), None)

    @property
    def left(self) -> int:
        """The number of undecided items."""
        return len(self._undecided)

    @property
    def pace(self) -> float | None:
        """The seconds that an item has taken lately."""
        return seconds_per_item(self._timings, self.session.kind)

    @property
    def rank_in_sentence(self) -> tuple[int, int]:
        """The item's rank among its neighbours on the same sentence, and their number."""
        text, first, last = self._current.text, self.position, self.position
        while first > 0 and self.queue[first - 1].text == text:
            first -= 1
        while last + 1 < len(self.queue) and self.queue[last + 1].text == text:
            last += 1
        return self.position - first + 1, last - first + 1

    def group_progress(self, group: str) -> tuple[int, int]:
        """Return how many of this judge's items in a group are decided, and their total."""
        return self._sizes[group] - self._left_in[group], self._sizes[group]

    @property
    def is_decided(self) -> bool:
        return self._current.id not in self._undecided

    def decide(self, judgment: Answer, seconds: float, also: Iterable[Revision] = ()) -> None:
        """Save a verdict, keeping any note and flag, and go on to the next undecided item.

        `also` are parts, or verdicts on other items, that are given and undone together with it.
        """
        self.save([Revision(self._current.id, judgment), *also], "verdict", seconds)
        self._timings.append(seconds)
        if self.session.kind.joins_parts:
            self._timings = self._load_timings()
        self._follow_reassignments()
        self.skip()

    def save(self, revisions: Iterable[Revision], action: str, seconds: float) -> None:
        """Save verdicts and parts of any items as one step, and stay on the item."""
        self._revise(action, [*map(self._with_remarks, revisions)], seconds)

    def annotate(self, note: str, seconds: float) -> None:
        if note.strip() != self.answer.note:
            self._remark("note", seconds, note=note.strip())

    def toggle_flag(self, seconds: float) -> None:
        self._remark("flag", seconds, flagged=not self.answer.flagged)

    def undo(self) -> bool:
        """Take back the last change and return to its item."""
        if item := self._author.undo():
            self._update_progress()
            self.position = self._positions.get(item, self.position)
        return item is not None

    def open(self, item: str) -> None:
        """Go to an item by its id, if it is in the queue."""
        self.position = self._positions.get(item, self.position)

    def skip(self) -> None:
        """Go to the next undecided item. Those passed over come round again at the end."""
        self.position = self._next_undecided(self.position)

    def step(self, by: int) -> None:
        """Move back or forward in the queue, over decided items too."""
        last = len(self.queue) - bool(self._undecided)
        self.position = max(0, min(self.position + by, last))

    @property
    def _current(self) -> Item:
        if self.item is None:
            raise SessionError("No item is open.")
        return self.item

    def _load_timings(self) -> list[float]:
        verdicts = timed_verdicts(self._author.records, self.session.kind)[self.judge]
        return [verdict.seconds or 0 for verdict in verdicts]

    def _with_remarks(self, revision: Revision) -> Revision:
        if revision.part:
            return revision
        old = self.answer_to(revision.item)
        return Revision(revision.item, replace(revision.answer, note=old.note, flagged=old.flagged))

    def _remark(self, action: str, seconds: float, **remarks: str | bool) -> None:
        item = self._current.id
        answer = merge_heads(self.session.kind, self._ledger.heads_of(item, self.judge, ""))
        self._revise(action, [Revision(item, replace(answer, **remarks))], seconds)

    def _revise(self, action: str, revisions: Iterable[Revision], seconds: float) -> None:
        self._ledger.refresh()
        self._author.decide(revisions, action, seconds)
        self._update_progress()

    def _update_progress(self) -> None:
        for name in self._ledger.changed & self._positions.keys():
            decided = self.session.kind.finished(self._ledger.answer(name, self.judge))
            if decided == (name in self._undecided):
                self._undecided ^= {name}
                self._left_in[self.session.items[name].group] += -1 if decided else 1
        self._ledger.changed.clear()

    def _follow_reassignments(self) -> None:
        """Take up a hand-over, a top-up or a correction made while the judge works."""
        session = self.session.latest()
        if session is not self.session:
            here, before = session.all_items[self._current.id].order, self._positions
            self._ledger.follow(session)
            self._load_queue(session)
            # Going on past new items would leave them for later, which costs the study its tests.
            behind = takewhile(lambda item: item.order <= here and item.id in before, self.queue)
            self.position = sum(1 for _ in behind) - 1

    def _load_queue(self, session: Session) -> None:
        decided = self._ledger.decided_by(self.judge)
        begun = self._ledger.begun_by(self.judge) if session.kind.joins_parts else decided
        self.queue = [
            item
            for name, item in session.items.items()
            if name in begun or self.judge in session.assignments[name]
        ]
        self.session = session
        self._positions = {item.id: position for position, item in enumerate(self.queue)}
        self._undecided = self._positions.keys() - decided
        self._sizes = Counter(item.group for item in self.queue)
        self._left_in = Counter(item.group for item in self.queue if item.id not in decided)
        self._ledger.changed.clear()

    def _next_undecided(self, after: int) -> int:
        size = len(self.queue)
        ahead = (
            position % size for position in range(after + 1, after + 2 + size) if self._undecided
        )
        return next(
            (position for position in ahead if self.queue[position].id in self._undecided), size
        )


class PreviewDesk(Desk):
    """A desk that takes no decision, since its session may yet be thrown away."""

    def _revise(self, action: str, revisions: Iterable[Revision], seconds: float) -> None:
        raise SessionError("This is a preview.", remedy="Quit it, and choose Start.")
