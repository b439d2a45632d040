"""Which unmatched predictions a judge could find right, and which only repeat another.

That changes no score against gold. It decides what goes into a session, and what a verdict there
can put right.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from adjudica.compare.assignment import Edges, assign
from adjudica.compare.event_matching import WHOLE, EventMatching
from adjudica.compare.event_rules import Links, value_numbers
from adjudica.compare.placing import AlignedEvent, AlignedEvents
from adjudica.compare.templates import template_pairs


class MatchState(IntEnum):
    """What became of a predicted value."""

    MATCHED = 0
    FALSE_POSITIVE = 1
    """The gold has nothing like it."""
    SURPLUS = 2
    """It repeats what another prediction has claimed or matched."""


class FalsePositive(NamedTuple):
    """A predicted event that claims something which the gold does not."""

    aligned: AlignedEvent
    states: Sequence[MatchState]
    """For each of its values."""


def find_false_positives(matching: EventMatching) -> Iterator[FalsePositive]:
    for doc_id in matching.with_false_positives():
        document = matching.documents[doc_id]
        if matching.measure == "template":
            states = _template_states(matching, doc_id)
        else:
            states = _event_states(document, matching.links(doc_id))
        if matching.measure == WHOLE:
            _judge_as_wholes(document, matching.event_pairs_in(doc_id), states)
        for event, values in zip(
            document.predicted, value_numbers(document.predicted), strict=True
        ):
            if MatchState.FALSE_POSITIVE in (of_event := states[values.start : values.stop]):
                yield FalsePositive(event, of_event)


def _award(links: Links, order: Sequence[int]) -> dict[int, int]:
    """Return the prediction that gets each matched gold value. Those early in `order` win."""
    first = len(order)
    edges = Edges.of((first + gold, rank) for rank, at in enumerate(order) for gold in links[at])
    winners = assign(edges, (first - edges.predicted).astype(np.float64))
    return {gold - first: order[rank] for gold, rank in winners.pairs()}


def _event_states(document: AlignedEvents, links: Links) -> list[MatchState]:
    """Where several predictions want one gold value, the one whose trigger fits comes first.

    The same argument in another event is a claim of its own, and no repeat.
    """
    owners = [number for number, event in enumerate(document.gold) for _ in event.values]
    events: list[AlignedEvent] = []
    anchors: list[set[Hashable]] = []  # The gold events that its trigger fits, or else the trigger.
    has_fit: list[bool] = []
    for event in document.predicted:
        fits, trigger = links[len(events)], event.values[0]
        anchor: set[Hashable] = {owners[gold] for gold in fits} or {trigger.ranges or trigger.words}
        events += [event] * len(event.values)
        anchors += [anchor] * len(event.values)
        has_fit += [bool(fits)] * len(event.values)

    def rank(value: int) -> tuple[bool, bool, str, str]:
        in_same_event = any(owners[gold] in anchors[value] for gold in links[value])
        event = events[value]
        return not in_same_event, not has_fit[value], repr(event.event), event.record.document.text

    order = sorted((value for value, candidates in enumerate(links) if candidates), key=rank)
    holders = _award(links, order)
    matched, states = set(holders.values()), [MatchState.FALSE_POSITIVE] * len(links)
    for value in order:
        if value in matched:
            states[value] = MatchState.MATCHED
        elif any(anchors[value] & anchors[holders[gold]] for gold in links[value]):
            states[value] = MatchState.SURPLUS
    return states


def _judge_as_wholes(
    document: AlignedEvents, pairs: Sequence[tuple[int, int]], states: list[MatchState]
) -> None:
    """Let the first state of each triple stand for all of it."""
    links: list[list[int]] = [[] for _ in document.predicted]
    for gold, predicted in pairs:
        links[predicted].append(gold)
    matched = set(_award(links, range(len(links))).values())
    for number, values in enumerate(value_numbers(document.predicted)):
        unmatched = MatchState.SURPLUS if links[number] else MatchState.FALSE_POSITIVE
        states[values[0]] = MatchState.MATCHED if number in matched else unmatched


def _template_states(matching: EventMatching, doc_id: str) -> list[MatchState]:
    """A template with no partner and nothing new retells an incident that another has found."""
    document, links = matching.documents[doc_id], matching.paired_links(doc_id)
    holders = _award(links, range(len(links)))
    states = [MatchState.SURPLUS if gold else MatchState.FALSE_POSITIVE for gold in links]
    for value in holders.values():
        states[value] = MatchState.MATCHED
    options = defaultdict(list)
    for pair in template_pairs(document, matching.links(doc_id)):
        options[pair.predicted].append(pair)
    for number, values in enumerate(value_numbers(document.predicted)):
        if not links[values[0]] and (rivals := options[number]):
            for place, value in enumerate(values[1:], 1):
                if any(gold in holders for rival in rivals for gold in rival.links[place]):
                    states[value] = MatchState.SURPLUS
            if MatchState.FALSE_POSITIVE not in states[values.start + 1 : values.stop]:
                states[values[0]] = MatchState.SURPLUS
    _mark_repeats(document.predicted, states)
    return states


def _mark_repeats(templates: Sequence[AlignedEvent], states: list[MatchState]) -> None:
    """What equal templates claim, or one claims twice, is a false positive once at most."""
    claims = [(t.identity, value.role, value.words) for t in templates for value in t.values]
    seen = {c for c, state in zip(claims, states, strict=True) if state == MatchState.MATCHED}
    for number, claim in enumerate(claims):
        if states[number] == MatchState.FALSE_POSITIVE:
            if claim in seen:
                states[number] = MatchState.SURPLUS
            seen.add(claim)
