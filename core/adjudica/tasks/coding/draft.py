"""The open document as one person may change it: a coder their own work, a supervisor a ruling."""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import cast

from msgspec import to_builtins
from msgspec.structs import replace

from adjudica.base.hashes import keyed
from adjudica.session.author import Revision
from adjudica.session.judging.desk import Desk
from adjudica.session.judging.review import Review, review_queue
from adjudica.session.ledger import one_answer
from adjudica.session.records import BOOKMARK, RULING, Change, Item
from adjudica.session.study import Outcome
from adjudica.tasks.coding.kind import (
    ADDED,
    DONE,
    REMOVED,
    Annotation,
    CodingAnswer,
    CodingContent,
    CodingKind,
    coded,
)


class CodingDraft(ABC):
    """Every change is on disk when its method returns."""

    kind: CodingKind

    @property
    @abstractmethod
    def item(self) -> Item[CodingContent] | None: ...

    @property
    @abstractmethod
    def answer(self) -> CodingAnswer: ...

    @property
    def place(self) -> int:
        """Where to go on reading."""
        return 0

    @abstractmethod
    def finish(self, seconds: float) -> None:
        """Decide the document as it stands, and go on to the next."""

    @abstractmethod
    def undo(self) -> bool:
        """Take back the last step, and open its document."""

    @abstractmethod
    def step(self, by: int) -> None: ...

    @abstractmethod
    def annotate(self, note: str, seconds: float) -> None: ...

    @abstractmethod
    def _save(self, revisions: list[Revision], seconds: float) -> None: ...

    def revise(self, finds: Iterable[Annotation], seconds: float) -> None:
        """Make these all that is marked. Only the difference is written, as one step."""
        old, new = {*self.answer.finds}, {*finds}
        changes = [(REMOVED, each) for each in old - new] + [(ADDED, each) for each in new - old]
        # A part is named by its content, so two copies of a session never overwrite each other's.
        revisions = [
            Revision(self._open.id, coded(said, [each]), keyed(0, "part", to_builtins(each)))
            for said, each in changes
        ]
        if revisions:
            self._save(revisions, seconds)

    @property
    def _open(self) -> Item[CodingContent]:
        assert self.item
        return self.item


class CoderDraft(CodingDraft):
    """Opens on the unfinished document that was last worked on."""

    def __init__(self, desk: Desk) -> None:
        self.desk, self.kind = desk, cast(CodingKind, desk.session.kind)
        self._joined: tuple[list[Change], CodingAnswer] = [], CodingAnswer()
        """The last answer with its records, as joining hundreds of them would slow a key."""
        if begun := [part for part in desk.parts if desk.awaits(part.item)]:
            desk.open(max(reversed(begun), key=attrgetter("at")).item)

    @property
    def item(self) -> Item[CodingContent] | None:
        return cast(Item[CodingContent] | None, self.desk.item)

    @property
    def answer(self) -> CodingAnswer:
        standing = self.desk.standing(self.item.id) if self.item else []
        if standing != self._joined[0]:
            self._joined = (
                standing,
                cast(CodingAnswer, self.desk.answer) if standing else CodingAnswer(),
            )
        return self._joined[1]

    @property
    def place(self) -> int:
        is_open = self.item and not self.desk.is_decided
        standing = self.desk.standing(self._open.id) if is_open else []
        return max((cast(CodingAnswer, each.answer).place or 0 for each in standing), default=0)

    def keep_place(self, offset: int, seconds: float) -> None:
        self.desk.save(
            [Revision(self._open.id, CodingAnswer(place=offset), BOOKMARK)], BOOKMARK, seconds
        )

    def finish(self, seconds: float) -> None:
        """The verdict repeats no part, but keeps whatever an import brought."""
        whole = [each for each in self.desk.standing(self._open.id) if not each.part]
        self.desk.decide(
            coded(DONE, cast(CodingAnswer, one_answer(self.kind, whole)).finds), seconds
        )

    def undo(self) -> bool:
        return self.desk.undo()

    def step(self, by: int) -> None:
        self.desk.step(by)

    def annotate(self, note: str, seconds: float) -> None:
        self.desk.annotate(note, seconds)

    def _save(self, revisions: list[Revision], seconds: float) -> None:
        self.desk.save(revisions, "part", seconds)


class SupervisorCodingDraft(CodingDraft):
    """Until it is ruled on, a document has all that any of its coders marked."""

    def __init__(self, review: Review, item: Item | None = None) -> None:
        self._review, self.kind = review, cast(CodingKind, review.study.session.kind)
        self._queued = review.study, review_queue(review.study)
        self._go_to(item or next(iter(self.queue), None))

    @property
    def queue(self) -> list[Item]:
        if self._queued[0] is not (study := self._review.study):
            self._queued = study, review_queue(study)
        return self._queued[1]

    @property
    def item(self) -> Item[CodingContent] | None:
        return self.seen.item if self.seen else None

    @property
    def versions(self) -> Mapping[str, CodingAnswer]:
        """By coder."""
        return self.seen.answers if self.seen else {}

    @property
    def answer(self) -> CodingAnswer:
        if self.item is None:
            return CodingAnswer()
        ruling = cast(CodingAnswer, self._review.ruling(self.item))
        if ruling.verdict:
            return ruling
        everything = coded(None, (each for own in self.versions.values() for each in own.finds))
        outcome = self._outcome(self.item)
        parts = [(part.part, part.answer) for part in outcome.parts if part.chain == RULING]
        return replace(self.kind.joined(everything, parts), note=ruling.note)

    def finish(self, seconds: float) -> None:
        assert self.seen
        self._review.rule(self.seen, coded(DONE, self.answer.finds), seconds)
        self.step(1)

    def undo(self) -> bool:
        item = self._review.undo()
        self._go_to(item or self.item)
        return item is not None

    def step(self, by: int) -> None:
        queue, here = self.queue, self.item.order if self.item else ()
        orders = [item.order for item in queue]
        place = bisect_right(orders, here) if by > 0 else bisect_left(orders, here) - 1
        self._go_to(queue[place % len(queue)] if queue else None)

    def annotate(self, note: str, seconds: float) -> None:
        self._review.annotate(self._open, note, seconds)

    def _save(self, revisions: list[Revision], seconds: float) -> None:
        self._review.save(revisions, seconds)

    def _outcome(self, item: Item) -> Outcome[CodingContent, CodingAnswer]:
        return cast(Outcome[CodingContent, CodingAnswer], self._review.study.outcome(item))

    def _go_to(self, item: Item | None) -> None:
        self.seen: Outcome[CodingContent, CodingAnswer] | None = (
            self._outcome(item) if item else None
        )
        """As it was opened, so that a coder's later change brings it back."""
