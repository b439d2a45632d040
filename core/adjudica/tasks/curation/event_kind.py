"""Curation of events. An event goes through sites, decisions and the gold as a span does."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence, Set
from itertools import combinations, product

from msgspec import Struct
from msgspec.structs import replace

from adjudica.base.errors import InputError
from adjudica.io.events.marked import event_row, events_in
from adjudica.model.event import DYAD, Argument, Event
from adjudica.model.ontology import Ontology
from adjudica.model.span import Range, Span, overlapping
from adjudica.session.records import Item
from adjudica.tasks.coding.kind import DONE, CodingAnswer, CodingContent, EventCoding
from adjudica.tasks.curation.kind import (
    AgreedSpans,
    CurationKind,
    CurationScheme,
    PlacedEvent,
    Site,
    Version,
    runs,
    shortened,
)


class EventSite(Site, frozen=True):
    versions: tuple[tuple[PlacedEvent, ...], ...]

    @property
    def marks(self) -> Sequence[Range]:
        """The events' own words, and not those between them."""
        return runs(span for version in self.versions for span in version)


class AgreedEvents(AgreedSpans, frozen=True):
    spans: tuple[PlacedEvent, ...]
    reading: Item[CodingContent]
    """The document as a coder has it."""


class EventScheme(CurationScheme, frozen=True):
    documents: Mapping[str, AgreedEvents]
    ontology: Ontology


class EventCuration(CurationKind):
    name = "event-curation"
    content_type, reference_type = EventSite, EventScheme
    details = ("events",)
    noun = "event"
    faults = "type", "arguments"
    scheme: EventScheme

    def __init__(self, scheme: EventScheme, options: Struct | None = None) -> None:
        super().__init__(scheme, options)
        self.coding = EventCoding(scheme.ontology)

    def row(self, span: Span, text: str | None = None) -> dict[str, object]:
        return event_row(event_of(span))

    def fits(self, item: Item[Site]) -> bool:
        types = {span.label for version in item.content.versions for span in version}
        return super().fits(item) and types <= self.scheme.ontology.codes.keys()

    def groups(
        self, spans: Collection[Span], holders: Iterable[Set[Span]] = ()
    ) -> list[list[Span]]:
        """The likest rivals come together first. No annotator gets two events into one group."""
        holders, found = list(holders), list[list[Span]]()
        for near in overlapping(spans):
            groups = {span: {span} for span in near}
            rivals = (
                pair for pair in combinations(near, 2) if self._are_rivals(*map(event_of, pair))
            )
            for a, b in sorted(rivals, key=lambda pair: -self._likeness(*map(event_of, pair))):
                joined = groups[a] | groups[b]
                if all(len(joined & own) < 2 for own in holders):
                    groups |= dict.fromkeys(joined, joined)
            found += (sorted(own) for span, own in groups.items() if span == min(own))
        return sorted(found)

    def joins(self, span: Span, item: Item[Site]) -> bool:
        others = (other for version in item.content.versions for other in version)
        return any(self._are_rivals(event_of(span), event_of(other)) for other in others)

    def unlabelled(self, span: Span) -> Hashable:
        return replace(event_of(span), type="")

    def said(self, span: Span, text: str) -> str:
        event = event_of(span)
        parts = [f"trigger: {event.trigger.text}"] if event.trigger else []
        parts += (f"{each.role}: {filler(each, text)}" for each in event.arguments)
        return f"{' '.join([event.type, *event.modifiers])} ({', '.join(parts)})"

    def brief(self, item: Item[Site], span: Span) -> str:
        parts = (f"“{shortened(part.text)}”" for part in event_of(span).parts)
        return " ".join([span.label, *parts])

    def read(self, cell: str | None) -> Version:
        """They are `placed` once their document is known."""
        if not cell:
            remedy = "Give them as `export items` lists a version's."
            raise InputError("an edit needs its events.", remedy=remedy)
        return tuple(PlacedEvent((), each.type, event=each) for each in events_in(cell))

    def placed(self, item: Item[Site], spans: Version) -> Version:
        """An annotator's event stays as it is. Any other is held to what a coder can mark."""
        known = {event_of(span): span for version in item.content.versions for span in version}
        reading, placed = self.reading(item), set()
        for event in map(event_of, spans):
            if event not in known:
                [checked] = self.coding.checked(reading, CodingAnswer(DONE, (event,))).events
                event = with_codes(checked, event)
            placed.add(PlacedEvent.of(event))
        return tuple(sorted(placed))

    def reading(self, item: Item[Site]) -> Item[CodingContent]:
        """A practice example comes without its document."""
        if document := self.scheme.documents.get(item.doc_id):
            return document.reading
        text = " " * item.content.offset + item.text
        content = CodingContent((0,), (1,), before="", after="")
        return Item(item.id, item.group, item.block, item.order, item.doc_id, text, content)

    def _likeness(self, a: Event, b: Event) -> int:
        tops = {self.scheme.ontology.codes[each.type].top for each in (a, b)}
        meeting = sum(
            x.role == y.role and _meet(x, y) for x, y in product(a.arguments, b.arguments)
        )
        return (a.type == b.type) + 2 * (len(tops) == 1) + meeting + len({*a.parts} & {*b.parts})

    def _are_rivals(self, a: Event, b: Event) -> bool:
        """One trigger; or, with none, a like type and a filler in common, or else all fillers."""
        if a.trigger and a.trigger.span and b.trigger and b.trigger.span:
            return a.trigger.span.overlaps(b.trigger.span)
        ontology, (fewer, more) = self.scheme.ontology, sorted(map(_core, (a, b)), key=len)
        is_like = ontology.codes[a.type].top in ontology.related(ontology.codes[b.type].top)
        if is_like and any(x.role == y.role and _meet(x, y) for x in fewer for y in more):
            return True
        return all(any(_meet(x, y) for y in more) for x in fewer)


def event_of(span: Span) -> Event:
    assert isinstance(span, PlacedEvent)
    return span.event


def filler(argument: Argument, text: str) -> str:
    """Its words, then what they refer to and any code. `text` is the document's."""
    said = [argument.mention or argument.text]
    if antecedent := argument.antecedent:
        said.append(antecedent.words(text).strip() or f"the words at {antecedent.extent[0]:,}")
    return " = ".join([*said, *[argument.text] * bool(argument.mention)])


def _core(event: Event) -> Sequence[Argument]:
    """A place or a time is shared by events that have nothing to do with each other."""
    placed = [each for each in event.arguments if each.span]
    return [each for each in placed if each.role in DYAD] or placed


def _meet(a: Argument, b: Argument) -> bool:
    own, others = (filter(None, (each.span, each.antecedent)) for each in (a, b))
    return any(x.overlaps(y) for x, y in product(own, others))


def with_codes(checked: Event, given: Event) -> Event:
    """Coders mark neither actor codes nor modifiers, but those that an event has are kept."""
    coded = {(each.role, each.span): each for each in given.arguments if each.mention}
    arguments = tuple(coded.get((each.role, each.span), each) for each in checked.arguments)
    return replace(checked, arguments=arguments, modifiers=given.modifiers)
