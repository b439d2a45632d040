"""Which of a document's predictions find a partner in the gold."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from adjudica.analyses.score.events.values import AlignedEvents, Value, plain
from adjudica.compare.bipartite import largest_matching
from adjudica.compare.deciding import SpanPair
from adjudica.text.alignment import Ranges, ReferenceText, overlap

Accepts = Callable[[SpanPair], bool]
"""A matcher's decision on two spans that overlap."""
Label = tuple[str, str]
"""An event's type and a role."""

_BUCKET = 64
"""Characters. Spans are looked up by the stretches of this length that they touch."""


class MatchState(IntEnum):
    MATCHED = 0
    FALSE_POSITIVE = 1
    """The gold has nothing like it."""
    SURPLUS = 2
    """It says again what another prediction has said, or has matched."""


class Paired(NamedTuple):
    states: list[list[MatchState]]
    """For each value of each predicted event."""
    gold_types: list[str]
    """Of each gold event. One that allows several has its partner's, or else the first."""

    @property
    def is_perfect(self) -> bool:
        return not any(map(any, self.states))


class GoldValues:
    """Gold values, numbered, and looked up by what a prediction can share with them."""

    def __init__(
        self,
        values: Sequence[tuple[Label, Value]],
        reference: ReferenceText,
        accepts: Accepts | None,
    ) -> None:
        self._values, self._reference, self._accepts = [v for _, v in values], reference, accepts
        self._equal: defaultdict[tuple[Label, Ranges | str], list[int]] = defaultdict(list)
        self._aliases: defaultdict[tuple[Label, str], list[int]] = defaultdict(list)
        self._near: defaultdict[tuple[Label, int], list[tuple[int, Ranges]]] = defaultdict(list)
        self._all_placed = all(value.ranges for value in self._values)
        for number, (label, value) in enumerate(values):
            self._equal[label, value.words].append(number)
            if value.ranges:
                self._equal[label, value.ranges].append(number)
            for alias in value.aliases:
                self._aliases[label, plain(alias)].append(number)
            if accepts:
                others = (at for each in value.aliases for at in reference.places(each, None))
                for place in (*self._places(value), *others):
                    for bucket in _buckets(place):
                        self._near[label, bucket].append((number, place))

    def partners(self, label: Label, value: Value) -> list[int]:
        found = [*self._equal.get((label, value.ranges), ())] if value.ranges else []
        if found and not self._reference.text:
            # With no text to check them by, equal offsets may count in different sentences.
            found = [number for number in found if self._values[number].words == value.words]
        if not (value.ranges and self._all_placed):
            for number in self._equal.get((label, value.words), ()):
                gold = self._values[number]
                if not (gold.ranges and value.ranges) and overlap(gold.within, value.within):
                    found.append(number)
        if self._aliases:
            found += self._aliases.get((label, value.words), ())
        return [*found, *self._accepted(label, value, found)] if self._accepts else found

    def _accepted(self, label: Label, value: Value, known: Sequence[int]) -> Iterator[int]:
        for place in self._places(value):
            near = {each for n in _buckets(place) for each in self._near.get((label, n), ())}
            for number, other in sorted(near):
                is_new = number not in known and overlap(place, other)
                if is_new and self._accepts and self._accepts((other, place)):
                    yield number

    def _places(self, value: Value) -> list[Ranges]:
        return [value.ranges] if value.ranges else self._reference.places(value.text, value.within)


def pair_events(sides: AlignedEvents, accepts: Accepts | None) -> Paired:
    """Triggers by type and place, and arguments by event type, role and place."""
    values = [((event.type, value.role), value) for event in sides.gold for value in event.values]
    gold = GoldValues(values, sides.reference, accepts)
    edges = [gold.partners((e.type, v.role), v) for e in sides.predicted for v in e.values]
    found = states_of(edges, largest_matching(edges))
    states = iter(_contested(sides, edges) if MatchState.SURPLUS in found else found)
    return Paired(
        [[next(states) for _ in event.values] for event in sides.predicted],
        [event.type for event in sides.gold],
    )


def _contested(sides: AlignedEvents, edges: Sequence[Sequence[int]]) -> list[MatchState]:
    """Where several predictions want one gold value, say who gets it and who only repeats it.

    That changes no score, only what a judge can put right. The event whose trigger fits comes
    first. The same argument in another event is a claim of its own.
    """
    owners = [number for number, event in enumerate(sides.gold) for _ in event.values]
    events = [event for event in sides.predicted for _ in event.values]
    heads: list[int] = []
    triggers: dict[int, set[Hashable]] = {}
    for event in sides.predicted:
        head, value = len(heads), event.values[0]
        triggers[head] = {*(owners[n] for n in edges[head])} or {value.ranges or value.words}
        heads += [head] * len(event.values)

    def rank(number: int) -> tuple[bool, bool, str, str]:
        fits = any(owners[each] in triggers[heads[number]] for each in edges[number])
        event = events[number]
        return not fits, not edges[heads[number]], repr(event.event), event.record.document.text

    order = sorted((number for number, own in enumerate(edges) if own), key=rank)
    partners = largest_matching([edges[number] for number in order])
    holders = {gold: order[place] for place, gold in partners.items()}
    states = [MatchState.FALSE_POSITIVE] * len(edges)
    for place, number in enumerate(order):
        own = triggers[heads[number]]
        if place in partners:
            states[number] = MatchState.MATCHED
        elif any(own & triggers[heads[holders[each]]] for each in edges[number]):
            states[number] = MatchState.SURPLUS
    return states


def states_of(edges: Sequence[Sequence[int]], partners: Container[int]) -> list[MatchState]:
    matched, unmatched, surplus = MatchState
    return [
        matched if number in partners else surplus if own else unmatched
        for number, own in enumerate(edges)
    ]


def _buckets(place: Ranges) -> range:
    return range(place[0][0] // _BUCKET, place[-1][1] // _BUCKET + 1)
