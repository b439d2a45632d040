"""The gold so far as one person sees it, and the records that their edits to it come to."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, cast

from adjudica.model.event import Event
from adjudica.model.span import Range, Span
from adjudica.session.author import Revision
from adjudica.session.folder import Session
from adjudica.session.judging.desk import Desk
from adjudica.session.judging.editor import EditedSpan
from adjudica.session.judging.review import Review
from adjudica.session.records import RULING, Change, Item
from adjudica.tasks.coding import draft as coding
from adjudica.tasks.coding.kind import Annotation, CodingAnswer, CodingContent, coded
from adjudica.tasks.curation.event_kind import EventCuration, event_of, with_codes
from adjudica.tasks.curation.gold import IdenticalSites, amending, gold_of
from adjudica.tasks.curation.kind import (
    EDITED,
    CurationAnswer,
    CurationKind,
    PlacedEvent,
    Site,
    chosen,
)

OUTSIDE = ""
"""The owner of an agreed or added span. That of any other is the id of its site."""


class GoldState(NamedTuple):
    pieces: tuple[EditedSpan, ...]
    open: Mapping[str, Range]
    """The sites with no decision that this person can see."""


class CurationDraft(ABC):
    def __init__(self, session: Session, chain: str) -> None:
        self.session, self._chain = session, chain
        self.kind = cast(CurationKind, session.kind)
        self._items = cast(Mapping[str, Item[Site]], session.items)
        self._extents: dict[str, list[tuple[Range, Item[Site]]]] = {}

    @abstractmethod
    def decision(self, item: Item[Site]) -> CurationAnswer | None: ...

    @abstractmethod
    def save(self, revisions: Sequence[Revision], seconds: float) -> None:
        """Store them as one step."""

    @abstractmethod
    def undo(self) -> Item | None:
        """Take back the last step, and return its item."""

    @abstractmethod
    def _all_parts(self) -> Iterable[Change]: ...

    def sites(self, doc_id: str) -> Sequence[Item[Site]]:
        return self._by_document.get(doc_id, ())

    def standing(self, doc_id: str, within: Range | None = None) -> GoldState:
        agreed = self.kind.scheme.documents[doc_id]
        start, end = within or (0, agreed.length)
        near = (s for s in agreed.spans if s.ranges[0][0] < end and s.ranges[-1][1] > start)
        pieces = [EditedSpan(each.span) for each in gold_of(near, (), self._parts(doc_id))]
        undecided = {}
        for extent, item in self._placed(doc_id):
            if extent[0] < end and extent[1] > start:
                if answer := self.decision(item):
                    pieces += (EditedSpan(span, item.id) for span in chosen(item, answer))
                else:
                    undecided[item.id] = extent
        return GoldState(tuple(sorted(pieces)), undecided)

    def marks_of(self, sites: Iterable[str]) -> list[Range]:
        return sorted({at for name in sites for at in self._items[name].content.marks})

    def owner_of(self, doc_id: str, span: Span, deciding: Item[Site] | None) -> str:
        """A new span joins a site that it overlaps, but decides no open one unseen."""
        near = (item for extent, item in self._placed(doc_id) if span.overlaps(Span((extent,))))
        touched = [item for item in near if self.kind.joins(span, item)]
        if deciding and deciding in touched:
            return deciding.id
        return next((item.id for item in touched if self.decision(item)), OUTSIDE)

    def verdict(self, item: Item[Site], pieces: Iterable[EditedSpan]) -> CurationAnswer:
        spans = tuple(piece.span for piece in pieces if piece.owner == item.id)
        return self.kind.checked(item, CurationAnswer.of(EDITED, spans))

    def revisions(
        self, doc_id: str, before: Collection[EditedSpan], after: Collection[EditedSpan]
    ) -> list[Revision]:
        """The verdicts and amendments that an edit of a document comes to."""
        gone, new = {*before} - {*after}, {*after} - {*before}
        sites = sorted({piece.owner for piece in gone | new} - {OUTSIDE})
        verdicts = [Revision(name, self.verdict(self._items[name], after)) for name in sites]
        own = [part for part in self._parts(doc_id) if part.chain == self._chain]
        remove, add = (sorted(p.span for p in each if p.owner == OUTSIDE) for each in (gone, new))
        keeper = next(iter(self.sites(doc_id) or self._items.values()))
        return [*verdicts, *amending(keeper.id, doc_id, own, remove, add)]

    def _parts(self, doc_id: str) -> list[Change[CurationAnswer]]:
        parts = cast(Iterable[Change[CurationAnswer]], self._all_parts())
        return [part for part in parts if part.answer.document == doc_id]

    def _placed(self, doc_id: str) -> list[tuple[Range, Item[Site]]]:
        if doc_id not in self._extents:
            self._extents[doc_id] = [(item.content.extent, item) for item in self.sites(doc_id)]
        return self._extents[doc_id]

    @cached_property
    def _by_document(self) -> Mapping[str, Sequence[Item[Site]]]:
        found = defaultdict(list)
        for item in self._items.values():
            found[item.doc_id].append(item)
        return found


class CuratorDraft(CurationDraft):
    """It has nothing of another curator's, nor of a supervisor's."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.session, desk.judge)
        self._desk = desk

    def decision(self, item: Item[Site]) -> CurationAnswer | None:
        answer = cast(CurationAnswer, self._desk.answer_to(item.id))
        return answer if answer.verdict else None

    def save(self, revisions: Sequence[Revision], seconds: float) -> None:
        self._desk.save(revisions, "edit", seconds)

    def undo(self) -> Item | None:
        name = self._desk.next_undone
        self._desk.undo()
        return self._items[name] if name else None

    def repeats(self) -> list[Revision]:
        """The curator's last decision, at each of their undecided sites that is like it."""
        name = self._desk.last_decided
        if name is None or (answer := self.decision(self._items[name])) is None:
            return []
        return list(self._twins.repeating(self._items[name], answer, self._desk.awaits))

    def _all_parts(self) -> Iterable[Change]:
        return self._desk.parts

    @cached_property
    def _twins(self) -> IdenticalSites:
        return IdenticalSites(self._items.values())


class SupervisorCurationDraft(CurationDraft):
    """Everyone's work. A site that curators dispute is open until it has a ruling."""

    def __init__(self, review: Review) -> None:
        super().__init__(review.study.session, RULING)
        self._review = review

    def decision(self, item: Item[Site]) -> CurationAnswer | None:
        outcome = self._review.study.outcome(item)
        if outcome.awaits_ruling:
            return None
        return cast(CurationAnswer | None, next(iter(outcome.deciding), None))

    def save(self, revisions: Sequence[Revision], seconds: float) -> None:
        self._review.save(revisions, seconds)

    def undo(self) -> Item | None:
        return self._review.undo()

    def _all_parts(self) -> Iterable[Change]:
        return self._review.parts


class GoldEventDraft(coding.CodingDraft):
    """A `site` that is being decided starts from its decision so far, or else from all versions."""

    def __init__(self, gold: CurationDraft, doc_id: str, site: Item[Site] | None) -> None:
        assert isinstance(gold.kind, EventCuration)
        self.gold, self.site, self.kind = gold, site, gold.kind.coding
        self._item = gold.kind.reading(site) if site else gold.kind.scheme.documents[doc_id].reading
        self._is_practice = doc_id not in gold.kind.scheme.documents
        self.before = GoldState((), {}) if self._is_practice else gold.standing(doc_id)
        self._states = [frozenset(self.before.pieces)]
        if site:
            decided = None if self._is_practice else gold.decision(site)
            versions = [chosen(site, decided)] if decided else site.content.versions
            self._states = [self._taking(span for version in versions for span in version)]

    @property
    def item(self) -> Item[CodingContent]:
        return self._item

    @property
    def answer(self) -> CodingAnswer:
        return coded(None, (event_of(piece.span) for piece in self._states[-1]))

    @property
    def at_site(self) -> list[Event]:
        own = (piece for piece in self._states[-1] if self.site and piece.owner == self.site.id)
        return list(coded(None, (event_of(piece.span) for piece in own)).events)

    @property
    def verdict(self) -> CurationAnswer:
        assert self.site
        return self.gold.verdict(self.site, self._states[-1])

    @property
    def revisions(self) -> list[Revision]:
        """All but the site's own verdict."""
        if self._is_practice:
            return []
        changes = self.gold.revisions(self._item.doc_id, self.before.pieces, self._states[-1])
        return [each for each in changes if each.part or not self.site or each.item != self.site.id]

    def take(self, version: Iterable[Span]) -> None:
        self._states.append(self._taking(version))

    def revise(self, finds: Iterable[Annotation], seconds: float) -> None:
        """An event that takes another's place stays with its site, and keeps its actor codes."""
        events, pieces = {each for each in finds if isinstance(each, Event)}, self._states[-1]
        kept = {piece for piece in pieces if event_of(piece.span) in events}
        old = next(iter(pieces - kept), None)
        for event in events - {event_of(piece.span) for piece in kept}:
            span = PlacedEvent.of(with_codes(event, event_of(old.span)) if old else event)
            kept.add(EditedSpan(span, old.owner if old else self._owner_of(span)))
        self._states.append(frozenset(kept))

    def undo(self) -> bool:
        if has_more := len(self._states) > 1:
            self._states.pop()
        return has_more

    def _taking(self, spans: Iterable[Span]) -> frozenset[EditedSpan]:
        assert self.site
        others = (piece for piece in self._states[-1] if piece.owner != self.site.id)
        return frozenset([*others, *(EditedSpan(span, self.site.id) for span in spans)])

    def _owner_of(self, span: Span) -> str:
        if self.site and self._is_practice:
            return self.site.id
        return self.gold.owner_of(self._item.doc_id, span, self.site)

    def finish(self, seconds: float) -> None:
        """Store the changes outside any site."""
        self._save(self.revisions, seconds)

    def step(self, by: int) -> None:
        """There is no other document."""

    def annotate(self, note: str, seconds: float) -> None:
        """A note goes with a site, and is written there."""

    def _save(self, revisions: list[Revision], seconds: float) -> None:
        if revisions:
            self.gold.save(revisions, seconds)
