"""The gold so far as one person sees it, and the records that their edits to it come to."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import starmap
from typing import Generic, NamedTuple, TypeVar, cast

from msgspec import Struct

from adjudica.model.event import Event
from adjudica.model.link import Annotation, Link, spans_among
from adjudica.model.span import Range, Span
from adjudica.session.author import Revision
from adjudica.session.folder import Session
from adjudica.session.judging.desk import Desk
from adjudica.session.judging.editor import EditedSpan
from adjudica.session.judging.review import Review
from adjudica.session.records import RULING, Change, Item
from adjudica.tasks.coding import draft as coding
from adjudica.tasks.coding.kind import Annotation as Coded
from adjudica.tasks.coding.kind import (
    CodingAnswer,
    CodingContent,
    coding_answer,
)
from adjudica.tasks.curation.editor import Piece
from adjudica.tasks.curation.event_kind import EventCuration, event_of
from adjudica.tasks.curation.gold import IdenticalSites, amendment_revisions, gold_of
from adjudica.tasks.curation.kind import (
    CurationAnswer,
    CurationKind,
    PlacedEvent,
    Site,
    chosen_version,
    edited_answer,
)

SpanT = TypeVar("SpanT", bound=Annotation)
OUTSIDE = ""
"""The owner of an agreed or added span. That of any other is the id of its site."""


class GoldState(NamedTuple):
    """A document's gold spans so far, and the sites that are still open."""

    pieces: tuple[EditedSpan, ...]
    open: Mapping[str, Range]
    """The sites with no decision that this person can see."""
    links: tuple[Piece, ...] = ()

    @property
    def everything(self) -> tuple[Piece, ...]:
        return (*self.pieces, *self.links)


class GoldEdit(Struct, Generic[SpanT], frozen=True):
    """How an editor's spans and links, each with its owner, differ from those it opened with."""

    removed: list[tuple[SpanT, str]]
    added: list[tuple[SpanT, str]]

    @classmethod
    def between(
        cls, before: Collection[Piece], after: Collection[Piece]
    ) -> "GoldEdit[Annotation] | None":
        """Return the edit that leads from one state to another, or None if they are the same."""
        removed, added = {*before} - {*after}, {*after} - {*before}
        return GoldEdit([*sorted(removed)], [*sorted(added)]) if removed or added else None

    def apply(self, pieces: Iterable[Piece]) -> set[Piece]:
        """Return the pieces after this edit. Applying it a second time changes nothing."""
        return {*pieces} - {*self.removed} | {*self.added}


class CurationDraft(ABC):
    """The gold so far as one person sees it, which turns their edits into revisions."""

    def __init__(self, session: Session, chain: str) -> None:
        self.session, self._chain = session, chain
        self.kind = cast(CurationKind, session.kind)
        self._items = cast(Mapping[str, Item[Site]], session.items)
        self._extents: dict[str, list[tuple[Range, Item[Site]]]] = {}
        self._agreed_extents: dict[str, list[tuple[Range, Annotation]]] = {}

    @abstractmethod
    def decision(self, item: Item[Site]) -> CurationAnswer | None: ...

    @abstractmethod
    def save(self, revisions: Sequence[Revision], seconds: float) -> None:
        """Store revisions as one step."""

    @abstractmethod
    def undo(self) -> Item | None:
        """Take back the last step, and return its item."""

    @abstractmethod
    def _all_parts(self) -> Iterable[Change]: ...

    def sites(self, doc_id: str) -> Sequence[Item[Site]]:
        return self._by_document.get(doc_id, ())

    def standing(self, doc_id: str, within: Range | None = None) -> GoldState:
        """Return the gold so far in a document, or in one stretch of it."""
        agreed = self.kind.scheme.documents[doc_id]
        start, end = within or (0, agreed.length)
        near = (m for extent, m in self._agreed(doc_id) if extent[0] < end and extent[1] > start)
        pieces = [(gold.annotation, OUTSIDE) for gold in gold_of(near, (), self._parts(doc_id))]
        undecided = {}
        for extent, item in self._site_extents(doc_id):
            if extent[0] < end and extent[1] > start:
                if answer := self.decision(item):
                    pieces += ((member, item.id) for member in chosen_version(item, answer))
                else:
                    undecided[item.id] = extent
        pieces.sort()
        spans = tuple(EditedSpan(m, owner) for m, owner in pieces if not isinstance(m, Link))
        return GoldState(spans, undecided, tuple(pieces[len(spans) :]))

    def marks_of(self, sites: Iterable[str]) -> list[Range]:
        """Return the ranges of text at which some sites are disputed."""
        return sorted({at for name in sites for at in self._items[name].content.marks})

    def owner_of(self, doc_id: str, span: Span, deciding: Item[Site] | None) -> str:
        """Return the site that a new span joins, or `OUTSIDE`.

        It joins a site that it overlaps, but never decides an open one that the curator is not
        looking at.
        """
        near = (
            item for extent, item in self._site_extents(doc_id) if span.overlaps(Span((extent,)))
        )
        touched = [item for item in near if self.kind.joins(span, item)]
        if deciding and deciding in touched:
            return deciding.id
        return next((item.id for item in touched if self.decision(item)), OUTSIDE)

    def verdict(self, item: Item[Site], pieces: Iterable[Piece]) -> CurationAnswer:
        """Return the answer that gives a site the spans and links that it owns in the editor."""
        return edited_answer(item, (member for member, owner in pieces if owner == item.id))

    def revisions(
        self, doc_id: str, before: Collection[Piece], after: Collection[Piece]
    ) -> list[Revision]:
        """Return the verdicts and amendments that an edit of a document comes to."""
        removed, new = {*before} - {*after}, {*after} - {*before}
        sites = sorted({owner for _, owner in removed | new} - {OUTSIDE})
        verdicts = [Revision(name, self.verdict(self._items[name], after)) for name in sites]
        earlier = [part for part in self._parts(doc_id) if part.chain == self._chain]
        remove, add = (
            sorted(m for m, owner in pieces if owner == OUTSIDE) for pieces in (removed, new)
        )
        host_item = next(iter(self.sites(doc_id) or self._items.values()))
        agreed = self.kind.scheme.documents[doc_id].spans
        return [*verdicts, *amendment_revisions(host_item.id, doc_id, earlier, agreed, remove, add)]

    def _parts(self, doc_id: str) -> list[Change[CurationAnswer]]:
        parts = cast(Iterable[Change[CurationAnswer]], self._all_parts())
        return [part for part in parts if part.answer.document == doc_id]

    def _agreed(self, doc_id: str) -> list[tuple[Range, Annotation]]:
        if doc_id not in self._agreed_extents:
            agreed = self.kind.scheme.documents[doc_id].spans
            self._agreed_extents[doc_id] = [(member.extent, member) for member in agreed]
        return self._agreed_extents[doc_id]

    def _site_extents(self, doc_id: str) -> list[tuple[Range, Item[Site]]]:
        if doc_id not in self._extents:
            self._extents[doc_id] = [(item.content.extent, item) for item in self.sites(doc_id)]
        return self._extents[doc_id]

    @cached_property
    def _by_document(self) -> Mapping[str, Sequence[Item[Site]]]:
        sites = defaultdict(list)
        for item in self._items.values():
            sites[item.doc_id].append(item)
        return sites


class CuratorDraft(CurationDraft):
    """A curator's gold so far, which has nothing of another curator's or a supervisor's."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.session, desk.judge)
        self._desk = desk

    def decision(self, item: Item[Site]) -> CurationAnswer | None:
        answer = cast(CurationAnswer, self._desk.answer_to(item.id))
        return answer if answer.verdict else None

    def save(self, revisions: Sequence[Revision], seconds: float) -> None:
        self._desk.save(revisions, "edit", seconds)

    def undo(self) -> Item | None:
        name = self._desk.next_to_undo
        self._desk.undo()
        return self._items[name] if name else None

    def repeats(self) -> list[Revision]:
        """Return the curator's last decision for each of their undecided sites that is like it."""
        name = self._desk.last_decided
        if name is None or (answer := self.decision(self._items[name])) is None:
            return []
        return list(self._identical_sites.repeating(self._items[name], answer, self._desk.awaits))

    def _all_parts(self) -> Iterable[Change]:
        return self._desk.parts

    @cached_property
    def _identical_sites(self) -> IdenticalSites:
        return IdenticalSites(self._items.values())


class SupervisorCurationDraft(CurationDraft):
    """The gold of everyone's work. A site that curators dispute is open until it has a ruling."""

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
    """A document's gold events as the coder's screen edits them, in memory until they are saved.

    A `site` that is being decided starts from its decision so far, or else from all versions.
    """

    def __init__(self, gold: CurationDraft, doc_id: str, site: Item[Site] | None) -> None:
        assert isinstance(gold.kind, EventCuration)
        self.gold, self.site, self.kind = gold, site, gold.kind.coding
        self._item = gold.kind.reading(site) if site else gold.kind.scheme.documents[doc_id].reading
        self._is_practice = doc_id not in gold.kind.scheme.documents
        self.before = GoldState((), {}) if self._is_practice else gold.standing(doc_id)
        self._states = [frozenset(self.before.pieces)]
        if site:
            decided = None if self._is_practice else gold.decision(site)
            versions = [chosen_version(site, decided)] if decided else site.content.versions
            self._states = [self._with_site_spans(span for version in versions for span in version)]

    @property
    def item(self) -> Item[CodingContent]:
        return self._item

    @property
    def answer(self) -> CodingAnswer:
        return coding_answer(None, (event_of(piece.span) for piece in self._states[-1]))

    @property
    def at_site(self) -> list[Event]:
        """The events that belong to the site that is being decided."""
        pieces = (piece for piece in self._states[-1] if self.site and piece.owner == self.site.id)
        return list(coding_answer(None, (event_of(piece.span) for piece in pieces)).events)

    @property
    def verdict(self) -> CurationAnswer:
        assert self.site
        return self.gold.verdict(self.site, self._states[-1])

    @property
    def revisions(self) -> list[Revision]:
        """The changes to store, apart from the site's own verdict."""
        if self._is_practice:
            return []
        changes = self.gold.revisions(self._item.doc_id, self.before.pieces, self._states[-1])
        return [
            revision
            for revision in changes
            if revision.part or not self.site or revision.item != self.site.id
        ]

    @property
    def edit(self) -> GoldEdit[Annotation] | None:
        """All that has been changed since the document was opened."""
        return GoldEdit.between(self._states[0], self._states[-1])

    def redo(self, edit: GoldEdit[PlacedEvent]) -> None:
        """Make again an edit that an earlier sitting left unsaved."""
        self._states.append(frozenset(starmap(EditedSpan, edit.apply(self._states[-1]))))

    def take(self, version: Iterable[Annotation]) -> None:
        """Replace the site's events with one version's."""
        self._states.append(self._with_site_spans(version))

    def revise(self, annotations: Iterable[Coded], seconds: float) -> None:
        """Replace the events. One that takes another's place keeps its site."""
        events, pieces = (
            {annotation for annotation in annotations if isinstance(annotation, Event)},
            self._states[-1],
        )
        revised = {piece for piece in pieces if event_of(piece.span) in events}
        old = next(iter(pieces - revised), None)
        for event in events - {event_of(piece.span) for piece in revised}:
            span = PlacedEvent.of(event)
            revised.add(EditedSpan(span, old.owner if old else self._owner_of(span)))
        self._states.append(frozenset(revised))

    def undo(self) -> bool:
        if has_more := len(self._states) > 1:
            self._states.pop()
        return has_more

    def _with_site_spans(self, spans: Iterable[Annotation]) -> frozenset[EditedSpan]:
        assert self.site
        others = (piece for piece in self._states[-1] if piece.owner != self.site.id)
        return frozenset(
            [*others, *(EditedSpan(span, self.site.id) for span in spans_among(spans))]
        )

    def _owner_of(self, span: Span) -> str:
        if self.site and self._is_practice:
            return self.site.id
        return self.gold.owner_of(self._item.doc_id, span, self.site)

    def finish(self, seconds: float) -> None:
        """Store the changes outside any site."""
        self._save(self.revisions, seconds)

    def step(self, by: int) -> None:
        """Do nothing, as there is no other document."""

    def annotate(self, note: str, seconds: float) -> None:
        """Do nothing, as a note goes with a site and is written there."""

    def _save(self, revisions: list[Revision], seconds: float) -> None:
        if revisions:
            self.gold.save(revisions, seconds)
