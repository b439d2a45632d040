"""Which of a document's predictions find a partner in the gold."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from msgspec import UNSET, Struct, UnsetType
from scipy.optimize import linear_sum_assignment

from adjudica.compare.bipartite import largest_matching
from adjudica.compare.matchers import Bools, SpanPair
from adjudica.compare.placing import EITHER, TRIGGER, AlignedEvent, AlignedEvents, Value, plain
from adjudica.stats.intervals import Ints
from adjudica.stats.prf import PRF, Counts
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


Edges = list[list[int]]
"""For each filler of a predicted template, the gold fillers that it could match."""

_ANY_TYPE = ""


def pair_templates(sides: AlignedEvents, accepts: Accepts | None) -> Paired:
    """Pair templates of equal type so that most fillers match. The type is one of them."""
    options = [dict(own) for own in _options(sides, accepts)]
    gains = np.zeros((len(sides.predicted), len(sides.gold)))
    for row, own in enumerate(options):
        for column, edges in own.items():
            # Of two pairings with as many matches, take the one with more of them in the roles.
            gains[row, column] = 1 + len(largest_matching(edges)) * (1 + 1e-6)
    types = [allowed_types(event.type)[0] for event in sides.gold]
    paired: dict[int, list[MatchState]] = {}
    taken: set[int] = set()
    rows, columns = linear_sum_assignment(gains, maximize=True)
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        if column in options[row]:
            partners = largest_matching(options[row][column])
            paired[row] = [MatchState.MATCHED, *states_of(options[row][column], partners)]
            types[column] = sides.predicted[row].type
            taken.update(partners.values())
    states = [
        paired.get(row) or _unpaired(event, list(options[row].values()), taken)
        for row, event in enumerate(sides.predicted)
    ]
    _mark_repeats(sides.predicted, states)
    return Paired(states, types)


def allowed_types(kind: str) -> list[str]:
    """Gold may allow several, as in `attack / bombing`."""
    return list(dict.fromkeys([*map(str.strip, kind.split(EITHER)), kind]))


def _options(sides: AlignedEvents, accepts: Accepts | None) -> Iterator[list[tuple[int, Edges]]]:
    """For each predicted template, the gold ones that it may be paired with."""
    owners = [number for number, event in enumerate(sides.gold) for _ in event.values[1:]]
    values = [((_ANY_TYPE, v.role), v) for event in sides.gold for v in event.values[1:]]
    gold = GoldValues(values, sides.reference, accepts)
    allowed = [allowed_types(event.type) for event in sides.gold]
    for event in sides.predicted:
        edges = [gold.partners((_ANY_TYPE, value.role), value) for value in event.values[1:]]
        yield [
            (column, [[number for number in own if owners[number] == column] for own in edges])
            for column, types in enumerate(allowed)
            if event.type in types
        ]


def _unpaired(
    template: AlignedEvent, options: Sequence[Edges], taken: set[int]
) -> list[MatchState]:
    """One with nothing new to say tells again of an incident that another has found."""
    fillers = [
        MatchState.FALSE_POSITIVE
        if all(taken.isdisjoint(edges[n]) for edges in options)
        else MatchState.SURPLUS
        for n in range(len(template.values) - 1)
    ]
    return [
        MatchState.SURPLUS
        if options and MatchState.FALSE_POSITIVE not in fillers
        else MatchState.FALSE_POSITIVE,
        *fillers,
    ]


def _mark_repeats(templates: Sequence[AlignedEvent], states: Sequence[list[MatchState]]) -> None:
    """What equal templates say, or one says twice, stays open once at most."""
    said: set[Hashable] = set()
    for wanted in (MatchState.MATCHED, MatchState.FALSE_POSITIVE):
        for template, own in zip(templates, states, strict=True):
            for number, value in enumerate(template.values):
                claim = template.identity, value.role, value.words
                if own[number] == wanted:
                    if wanted == MatchState.FALSE_POSITIVE and claim in said:
                        own[number] = MatchState.SURPLUS
                    said.add(claim)


_GOLD = 3
_TO_COUNTS = np.array([[1, 1, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1]])
"""From each state of a prediction, and from a gold value."""


class EventTally:
    """A row for each trigger, template type and argument of both sides."""

    def __init__(self, documents: Iterable[tuple[AlignedEvents, Paired]], templates: bool) -> None:
        types: dict[str, int] = {}
        roles, rows = {TRIGGER: 0}, array("q")
        self._count = 0
        for number, (sides, paired) in enumerate(documents):
            self._count += 1
            for event, name, states in _events(sides, paired):
                kind = types.setdefault(name, len(types))
                for value, state in zip(event.values, states, strict=True):
                    rows.extend((number, kind, roles.setdefault(value.role, len(roles)), state))
        self._documents, self._types, self._roles, self._states = np.array(rows).reshape(-1, 4).T
        self._type_names, self._role_names = list(types), list(roles)
        self.arguments: Bools = self._roles > 0
        self.heads: Bools = self.arguments | True if templates else ~self.arguments
        """What the first measure counts: triggers, or templates' types and fillers."""

    def counts(self, among: Bools) -> Counts:
        """With a row for every document of the gold."""
        return self._counts(self._documents[among], self._states[among], self._count)

    def by_type(self, among: Bools) -> dict[str, Counts]:
        return {self._type_names[n]: counts for n, counts in self._grouped(self._types, among)}

    def by_role(self) -> dict[str, Counts]:
        return {self._role_names[n]: own for n, own in self._grouped(self._roles, self.arguments)}

    def _grouped(self, labels: Ints, among: Bools) -> Iterator[tuple[int, Counts]]:
        rows = np.flatnonzero(among)
        rows = rows[np.argsort(labels[rows], kind="stable")]
        found, starts = np.unique(labels[rows], return_index=True)
        for label, own in zip(found.tolist(), np.split(rows, starts[1:]), strict=False):
            distinct, numbers = np.unique(self._documents[own], return_inverse=True)
            yield label, self._counts(numbers, self._states[own], len(distinct))

    @staticmethod
    def _counts(documents: Ints, states: Ints, size: int) -> Counts:
        by_state = np.bincount(4 * documents + states, minlength=4 * size).reshape(-1, 4)
        return np.asarray(by_state @ _TO_COUNTS)


def _events(
    sides: AlignedEvents, paired: Paired
) -> Iterator[tuple[AlignedEvent, str, Sequence[int]]]:
    """Each with the type that it counts under, and the states of its values."""
    for event, name in zip(sides.gold, paired.gold_types, strict=True):
        yield event, name, [_GOLD] * len(event.values)
    for event, states in zip(sides.predicted, paired.states, strict=True):
        yield event, event.type, states


ARGUMENT = "argument"


class Measures(Struct, frozen=True, kw_only=True):
    trigger: PRF | UnsetType = UNSET
    template: PRF | UnsetType = UNSET
    argument: PRF

    @property
    def head(self) -> PRF:
        found = self.trigger or self.template
        assert isinstance(found, PRF)
        return found

    def of(self, measure: str) -> PRF:
        return self.argument if measure == ARGUMENT else self.head


class SystemEventScores(Measures, frozen=True, kw_only=True):
    types: Mapping[str, Measures]
    roles: Mapping[str, PRF]
    exact: "SystemEventScores | UnsetType" = UNSET
    """Where the others are a matcher's."""
