"""Pairing a document's templates, which have a type and fillers but no trigger."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from adjudica.analyses.score.events.pairing import (
    Accepts,
    GoldValues,
    MatchState,
    Paired,
    states_of,
)
from adjudica.analyses.score.events.values import EITHER, AlignedEvent, AlignedEvents
from adjudica.compare.bipartite import largest_matching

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
