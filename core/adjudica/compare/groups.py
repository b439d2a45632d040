"""Collapsing one coder's events into groups, and matching two coders' groups one to one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from operator import attrgetter
from typing import Any, Generic

import numpy as np
from scipy.optimize import linear_sum_assignment
from typing_extensions import TypeVar

from adjudica.compare.criteria import Criterion, MatchScope
from adjudica.compare.fillers import Matchable, agreements, conflict

Found = TypeVar("Found", bound=Matchable, covariant=True, default=Any)


@dataclass(frozen=True, eq=False, slots=True)
class EventGroup(Generic[Found]):
    """Events of one coder that count as one, in sorted order."""

    events: Sequence[Found]
    top: str
    """The smallest of their top-level codes."""

    @property
    def doc_id(self) -> str:
        return self.events[0].doc_id


EventGroups = Mapping[MatchScope, Sequence[EventGroup[Found]]]


def in_order(events: Iterable[Found]) -> list[Found]:
    return sorted(events, key=attrgetter("content"))


def collapse(events: Iterable[Found], criterion: Criterion) -> EventGroups[Found]:
    cells: defaultdict[MatchScope, list[Found]] = defaultdict(list)
    for event in in_order(events):
        cells[criterion.cell(event)].append(event)
    return {
        cell: [
            EventGroup(part, min(event.top for event in part)) for part in _parts(own, criterion)
        ]
        for cell, own in cells.items()
    }


def _parts(events: list[Found], criterion: Criterion) -> list[list[Found]]:
    """Join matching events in sorted order, unless that brings conflicting agents together."""
    if len(events) == 1 or not criterion.actors:
        return [events]
    leaders = list(range(len(events)))
    parts = {index: [index] for index in leaders}
    refused = set()
    for a, b in combinations(range(len(events)), 2):
        kept, joined = sorted((leaders[a], leaders[b]))
        settled = kept == joined or (kept, joined) in refused
        if settled or not _alike(events[a], events[b], criterion):
            continue
        if any(conflict(events[x], events[y]) for x, y in product(parts[kept], parts[joined])):
            refused.add((kept, joined))
            continue
        for index in parts[joined]:
            leaders[index] = kept
        parts[kept] += parts.pop(joined)
    return [[events[index] for index in sorted(part)] for part in parts.values()]


def _alike(a: Matchable, b: Matchable, criterion: Criterion) -> bool:
    """A missing actor matches nothing, yet a coder's repeats of such an event are one."""
    repeat = [each.whole for each in a.fillers] == [each.whole for each in b.fillers]
    return repeat or all(agreements(a, b, criterion.by_offsets))


def matched(
    own: EventGroups[Found], others: EventGroups, criterion: Criterion
) -> set[EventGroup[Found]]:
    """Those of `own` that have a partner in `others`, when as many as possible have."""
    return {
        group
        for cell, groups in own.items()
        if cell in others
        for group in _matched_in_cell(groups, others[cell], criterion)
    }


def _matched_in_cell(
    own: Sequence[EventGroup], others: Sequence[EventGroup], criterion: Criterion
) -> Sequence[EventGroup]:
    if len(own) == 1:
        return own if any(_match(own[0], other, criterion) for other in others) else []
    fits = np.array([[_match(a, b, criterion) for b in others] for a in own])
    same_code = np.array([[a.top == b.top for b in others] for a in own])
    # Equal codes only break ties: all of them together are worth less than one more pair.
    worth = fits * (len(own) + 1 + same_code)
    pairs = zip(*linear_sum_assignment(worth, maximize=True), strict=True)
    return [own[int(a)] for a, b in pairs if fits[a, b]]


def _match(a: EventGroup, b: EventGroup, criterion: Criterion) -> bool:
    pairs = product(a.events, b.events)
    return not criterion.actors or any(
        all(agreements(x, y, criterion.by_offsets)) for x, y in pairs
    )
