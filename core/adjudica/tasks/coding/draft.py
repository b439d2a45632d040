"""The open document as one person may change it: a coder their own work, a supervisor a ruling."""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import cast

from msgspec.structs import replace

from adjudica.session.author import Revision
from adjudica.session.judging.desk import Desk
from adjudica.session.judging.review import Review, review_queue
from adjudica.session.ledger import merge_heads
from adjudica.session.records import BOOKMARK, RULING, Item
from adjudica.session.study import Outcome
from adjudica.tasks.coding.kind import (
    ADDED,
    DONE,
    REMOVED,
    Annotation,
    CodingAnswer,
    CodingContent,
    CodingKind,
    coding_answer,
)


class CodingDraft(ABC):
    """The annotations of the open document. Every change is on disk when its method returns."""

    kind: CodingKind

    @property
    @abstractmethod
    def item(self) -> Item[CodingContent] | None: ...

    @property
    @abstractmethod
    def answer(self) -> CodingAnswer: ...

    @property
    def place(self) -> int:
        """The offset at which to go on reading."""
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

    def revise(self, annotations: Iterable[Annotation], seconds: float) -> None:
        """Replace the document's annotations. Only the difference is written, as one step."""
        old, new = {*self.answer.annotations}, {*annotations}
        changes = [(REMOVED, annotation) for annotation in old - new] + [
            (ADDED, annotation) for annotation in new - old
        ]
        parts = (coding_answer(verdict, [annotation]) for verdict, annotation in changes)
        revisions = [Revision(self._current.id, p, self.kind.part_name(p) or "") for p in parts]
        if revisions:
            self._save(revisions, seconds)

    @property
    def _current(self) -> Item[CodingContent]:
        assert self.item
        return self.item


class CoderDraft(CodingDraft):
    """A coder's own work. It opens on the unfinished document that was last worked on."""

    def __init__(self, desk: Desk) -> None:
        self.desk, self.kind = desk, cast(CodingKind, desk.session.kind)
        if begun := [part for part in desk.parts if desk.awaits(part.item)]:
            desk.open(max(reversed(begun), key=attrgetter("at")).item)

    @property
    def item(self) -> Item[CodingContent] | None:
        return cast(Item[CodingContent] | None, self.desk.item)

    @property
    def answer(self) -> CodingAnswer:
        return cast(CodingAnswer, self.desk.answer) if self.item else CodingAnswer()

    @property
    def place(self) -> int:
        is_open = self.item and not self.desk.is_decided
        heads = self.desk.heads_of(self._current.id) if is_open else []
        return max((cast(CodingAnswer, head.answer).place or 0 for head in heads), default=0)

    def keep_place(self, offset: int, seconds: float) -> None:
        """Save a bookmark at an offset."""
        self.desk.save(
            [Revision(self._current.id, CodingAnswer(place=offset), BOOKMARK)], BOOKMARK, seconds
        )

    def finish(self, seconds: float) -> None:
        """Decide the document. The verdict repeats no part, but keeps what an import brought."""
        whole = [head for head in self.desk.heads_of(self._current.id) if not head.part]
        self.desk.decide(
            coding_answer(DONE, cast(CodingAnswer, merge_heads(self.kind, whole)).annotations),
            seconds,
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
    """A supervisor's ruling. Until it is given, a document has all that any coder marked."""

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
        return self.outcome.item if self.outcome else None

    @property
    def versions(self) -> Mapping[str, CodingAnswer]:
        """The finished answers to the open document, by coder."""
        return self.outcome.answers if self.outcome else {}

    @property
    def answer(self) -> CodingAnswer:
        if self.item is None:
            return CodingAnswer()
        ruling = cast(CodingAnswer, self._review.ruling(self.item))
        if ruling.verdict:
            return ruling
        everything = coding_answer(
            None,
            (
                annotation
                for version in self.versions.values()
                for annotation in version.annotations
            ),
        )
        outcome = self._outcome(self.item)
        parts = [(part.part, part.answer) for part in outcome.parts if part.chain == RULING]
        return replace(self.kind.merge_parts(everything, parts), note=ruling.note)

    def finish(self, seconds: float) -> None:
        assert self.outcome
        self._review.rule(self.outcome, coding_answer(DONE, self.answer.annotations), seconds)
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
        self._review.annotate(self._current, note, seconds)

    def _save(self, revisions: list[Revision], seconds: float) -> None:
        self._review.save(revisions, seconds)

    def _outcome(self, item: Item) -> Outcome[CodingContent, CodingAnswer]:
        return cast(Outcome[CodingContent, CodingAnswer], self._review.study.outcome(item))

    def _go_to(self, item: Item | None) -> None:
        self.outcome: Outcome[CodingContent, CodingAnswer] | None = (
            self._outcome(item) if item else None
        )
        """The outcome as it was opened, so that a coder's later change brings it back."""
