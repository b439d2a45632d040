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


def event_differences(matching: EventMatching) -> Iterator[tuple[str, Difference[EventPart]]]:
    """Yield each difference with its document's id.

    The arguments of an event that one side lacks, or gives another type, are not counted again.
    """
    table, pairs = matching.table, _pair_events(matching)
    events, numbers, documents = table.events, table.positions.tolist(), table.document_of.tolist()

    def parts(event: int, positions: Iterable[int]) -> list[EventPart]:
        return [EventPart(events[event], numbers[event], position) for position in positions]

    unpaired: dict[int, _Sides] = defaultdict(lambda: ([], []))
    is_unpaired = np.ones(len(events), dtype=bool)
    is_unpaired[np.concatenate(pairs)] = False
    for event in np.flatnonzero(is_unpaired).tolist():
        side = unpaired[documents[event]][0 if table.is_gold[event] else 1]
        side.append(EventPart(events[event], numbers[event]))
    differing = defaultdict(list)
    gold, predicted = pairs.gold.tolist(), pairs.predicted.tolist()
    for pair, spare in matching.arguments_of(pairs).spare().items():
        differing[documents[gold[pair]]].append((gold[pair], predicted[pair], *spare))

    for number, (doc_id, document) in enumerate(matching.documents.items()):
        footprint = partial(_footprint, document.reference)
        differences = (
            [*classify_unmatched(*unpaired[number], footprint)] if number in unpaired else []
        )
        for one, other, missed, spurious in differing.get(number, ()):
            for modifier in sorted(events[one].modifiers ^ events[other].modifiers):
                [first], [second] = parts(one, [0]), parts(other, [0])
                differences.append(Difference("attribute", first, second, modifier))
            differences += _with_rival_fillers(
                classify_unmatched(parts(one, missed), parts(other, spurious), footprint)
            )
        for difference in differences:
            yield doc_id, difference


def _pair_events(matching: EventMatching) -> Edges:
    """Pair the events that match, one to one. Shared arguments break ties, by a small weight."""
    pairs = matching.event_pairs
    if matching.measure == "template":
        return pairs
    arguments = matching.arguments_of(pairs)
    weights = 1 + (arguments.count_linked() + arguments.have_equal_modifiers()) * 1e-6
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
