"""How two sides' events differ under a match rule, in the kinds of `differences`."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from itertools import chain, starmap

import numpy as np
from msgspec import Struct

from adjudica.compare.assignment import Edges, assign
from adjudica.compare.differences import Difference, Footprint, classify_unmatched
from adjudica.compare.event_matching import EventMatching
from adjudica.compare.event_table import EventTable
from adjudica.compare.placing import AlignedEvent, EventValue
from adjudica.text.alignment import ReferenceText


class EventPart(Struct, frozen=True, gc=False):
    """An event, or one of its arguments."""

    event: AlignedEvent
    number: int
    """The event's place on its side of the document."""
    position: int = 0
    """Its place in the event's values. The first stands for the event itself."""

    @property
    def value(self) -> EventValue:
        return self.event.values[self.position]

    @property
    def role(self) -> str:
        """An argument's role, as it was written."""
        event = self.event
        return (
            event.event.arguments[event.arguments[self.position - 1]].role if self.position else ""
        )


_Sides = tuple[list[EventPart], list[EventPart]]
"""The gold's parts, and the predicted ones."""


def event_differences(matching: EventMatching) -> Iterator[tuple[str, Difference[EventPart]]]:
    """Yield each difference with its document's id.

    The arguments of an event that one side lacks, or gives another type, are not counted again.
    """
    pairs = _pair_events(matching)
    unpaired, differing = _unpaired_events(matching.table, pairs), _differing_pairs(matching, pairs)
    for number, (doc_id, document) in enumerate(matching.documents.items()):
        footprint = partial(_footprint, document.reference)
        differences = classify_unmatched(*unpaired[number], footprint) if number in unpaired else []
        for one, other, spare in differing.get(number, ()):
            for modifier in sorted(one.event.modifiers ^ other.event.modifiers):
                differences.append(Difference("attribute", one, other, modifier))
            differences += _with_rival_fillers(classify_unmatched(*spare, footprint))
        for difference in differences:
            yield doc_id, difference


def _unpaired_events(table: EventTable, pairs: Edges) -> dict[int, _Sides]:
    """Return the events that are in no pair, by the number of their document."""
    is_unpaired = np.ones(len(table.events), dtype=bool)
    is_unpaired[np.concatenate(pairs)] = False
    events = np.flatnonzero(is_unpaired)
    rows = np.column_stack([table.document_of, table.positions, ~table.is_gold])[events]
    unpaired: dict[int, _Sides] = defaultdict(lambda: ([], []))
    for event, (document, number, side) in zip(events.tolist(), rows.tolist(), strict=True):
        unpaired[document][side].append(EventPart(table.events[event], number))
    return unpaired


def _differing_pairs(
    matching: EventMatching, pairs: Edges
) -> dict[int, list[tuple[EventPart, EventPart, _Sides]]]:
    """Return the pairs that do not match whole, with their spare arguments, by document number."""
    table, differing = matching.table, defaultdict(list)
    numbers, documents = table.positions.tolist(), table.document_of.tolist()
    listed = list(pairs.pairs())

    def parts(event: int, positions: Iterable[int]) -> list[EventPart]:
        return [EventPart(table.events[event], numbers[event], at) for at in (0, *positions)]

    for pair, (missed, spurious) in matching.arguments_of(pairs).spare().items():
        gold, predicted = listed[pair]
        (one, *first), (other, *second) = parts(gold, missed), parts(predicted, spurious)
        differing[documents[gold]].append((one, other, (first, second)))
    return differing


def _pair_events(matching: EventMatching) -> Edges:
    """Pair the events that match, one to one. Shared arguments break ties, by a small weight."""
    pairs = matching.event_pairs
    if matching.measure == "template":
        return pairs
    linked = matching.arguments_of(pairs).count_linked()
    weights = 1 + (linked + matching.table.have_equal_modifiers(pairs)) * 1e-6
    # What is still tied goes by the order of the pairs.
    events, firsts, ranks = np.unique(
        np.column_stack(pairs).ravel(), return_index=True, return_inverse=True
    )
    chosen = assign(Edges(*firsts[ranks].reshape(-1, 2).T), weights)
    return Edges(*(events[ranks[side]] for side in chosen))


def _with_rival_fillers(
    differences: Iterable[Difference[EventPart]],
) -> Iterator[Difference[EventPart]]:
    """Join a missed and a spurious argument of one role, as a link whose end differs."""
    missed: dict[str, list[EventPart]] = defaultdict(list)
    for difference in differences:  # The spurious come last.
        part = difference.items[0]
        if difference.kind == "missed":
            missed[part.value.role].append(part)
        elif difference.kind == "spurious" and (rivals := missed[part.value.role]):
            yield Difference("link", rivals.pop(0), part)
        else:
            yield difference
    yield from (Difference("missed", part, None) for parts in missed.values() for part in parts)


def _footprint(reference: ReferenceText, part: EventPart) -> Footprint:
    """An event with no trigger is known by its arguments."""
    event, value = part.event, part.value
    if not value.text:
        fillers: set[Hashable] = {(v.role, v.words) for v in event.values[1:]}
        if event.event.is_triple:  # A triple and its reverse have this in common.
            fillers.add(frozenset(v.words for v in event.values[1:]))
        return Footprint(event.type, frozenset(fillers))
    extents = value.ranges or chain.from_iterable(value.places(reference))
    covered: frozenset[Hashable] = frozenset().union(*starmap(range, extents))
    return Footprint(value.role or event.type, covered or frozenset(value.text.casefold().split()))
