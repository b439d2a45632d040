"""A document's gold events under the coder's editor. Nothing is written until they are saved."""

from collections.abc import Iterable

from adjudica.model.event import Event
from adjudica.model.span import Span
from adjudica.session.author import Revision
from adjudica.session.items import Item
from adjudica.session.judging.editor import EditedSpan
from adjudica.tasks.coding import draft as coding
from adjudica.tasks.coding.kind import Annotation, CodingAnswer, CodingContent, coded
from adjudica.tasks.curation.draft import CurationDraft, GoldState
from adjudica.tasks.curation.event_kind import EventCuration, event_of, with_codes
from adjudica.tasks.curation.kind import CurationAnswer, PlacedEvent, Site, chosen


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
