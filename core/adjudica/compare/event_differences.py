"""How two sides' events differ under a match rule, in the kinds of `differences`."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from adjudica.compare.assignment import Edges, assign
from adjudica.compare.differences import Difference, Footprint, classify_unmatched
from adjudica.compare.event_rules import value_numbers
from adjudica.compare.events import EventMatching
from adjudica.compare.placing import AlignedEvent, EventValue
from adjudica.text.alignment import ReferenceText


class EventPart(NamedTuple):
    """An event, or one of its arguments."""

    event: AlignedEvent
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


def event_differences(matching: EventMatching) -> Iterator[tuple[str, Difference[EventPart]]]:
    """Yield each difference with its document's id.

    The arguments of an event that one side lacks, or gives another type, are not counted again.
    """
    for doc_id, pairs in _pair_events(matching).items():
        document, links = matching.documents[doc_id], matching.paired_links(doc_id)
        gold, predicted = document.gold, document.predicted
        taken = set(pairs.values())
        unmatched = (
            [EventPart(event) for n, event in enumerate(gold) if n not in pairs],
            [EventPart(event) for n, event in enumerate(predicted) if n not in taken],
        )
        footprint = partial(_footprint, document.reference)
        differences = list(classify_unmatched(*unmatched, footprint))
        gold_values, predicted_values = value_numbers(gold), value_numbers(predicted)
        for first, second in pairs.items():
            one, other = gold[first], predicted[second]
            differences += (
                Difference("attribute", EventPart(one), EventPart(other), modifier)
                for modifier in sorted(one.modifiers ^ other.modifiers)
            )
            own = gold_values[first]
            candidates = [
                [n - own[0] for n in links[v] if n in own] for v in predicted_values[second]
            ]
            spare = _spare_arguments(one, other, candidates)
            differences += _with_rival_fillers(classify_unmatched(*spare, footprint))
        yield from ((doc_id, difference) for difference in differences)


def _pair_events(matching: EventMatching) -> dict[str, dict[int, int]]:
    """Return, by document, the predicted event that matches each gold one, both by number."""
    if matching.measure == "template":
        return {
            doc_id: {pair.gold: pair.predicted for pair in pairs}
            for doc_id, pairs in matching.template_pairs.items()
        }
    numbers: dict[tuple[str, bool, int], int] = {}
    weights = {
        (
            numbers.setdefault((doc_id, True, gold), len(numbers)),
            numbers.setdefault((doc_id, False, predicted), len(numbers)),
        ): weight
        for doc_id in matching.documents
        for gold, predicted, weight in _weighted_pairs(matching, doc_id)
    }
    events = list(numbers)
    pairs: dict[str, dict[int, int]] = {doc_id: {} for doc_id in matching.documents}
    for gold, predicted in assign(Edges.of(weights), np.array([*weights.values()])).pairs():
        pairs[events[gold][0]][events[gold][2]] = events[predicted][2]
    return pairs


def _weighted_pairs(matching: EventMatching, doc_id: str) -> Iterator[tuple[int, int, float]]:
    """Yield the events that may match. Shared arguments break ties, by a small weight."""
    document, links = matching.documents[doc_id], matching.links[doc_id]
    gold_values, predicted_values = value_numbers(document.gold), value_numbers(document.predicted)
    for gold, predicted in matching.event_pairs(doc_id):
        values = predicted_values[predicted]
        shared = sum(any(n in gold_values[gold] for n in links[value]) for value in values)
        shared += document.gold[gold].modifiers == document.predicted[predicted].modifiers
        yield gold, predicted, 1 + shared * 1e-6


def _spare_arguments(
    gold: AlignedEvent, predicted: AlignedEvent, candidates: Sequence[Sequence[int]]
) -> tuple[list[EventPart], list[EventPart]]:
    """Return the arguments of two matching events that have no match in the other."""
    size = len(gold.values)
    edges = {(n, size + value) for value, numbers in enumerate(candidates) for n in numbers}
    if len({n for edge in edges for n in edge}) < 2 * len(edges):
        edges = {*assign(Edges.of(sorted(edges))).pairs()}
    matched = {n for edge in edges for n in edge}
    return (
        [EventPart(gold, n) for n in range(1, size) if n not in matched],
        [EventPart(predicted, n) for n in range(1, len(candidates)) if size + n not in matched],
    )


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
    ranges = [range(*extent) for place in value.places(reference) for extent in place]
    covered = [offset for offsets in ranges for offset in offsets] or value.text.casefold().split()
    return Footprint(value.role or event.type, frozenset(covered))
