"""Where a difference between two systems may be one between their judges."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import sqrt

import numpy as np
from msgspec import Struct

from adjudica.stats.intervals import Ints
from adjudica.tasks.events.scores.comparisons import SystemPair
from adjudica.tasks.events.scores.tallies import JudgedItems

_NOTABLE = 0.25
"""By how much a judge's share of two systems' items must differ."""
_STANDARD_ERRORS = 3


class Confound(Struct, frozen=True):
    systems: Sequence[str]
    judges: Sequence[Sequence[str]]
    """For each system, those who had more of its items than of the other's."""
    measured: bool
    """Whether repeated items have shown how the judging differs."""


def confound(pair: SystemPair, judged: JudgedItems) -> Confound | None:
    """Only within a stratum, since each has a judge of its own in any case."""
    leaning: tuple[set[str], set[str]] = set(), set()
    for stratum in pair.begun:
        first, second = (judged.draws[name][stratum] for name in pair.names)
        for own, other, side in (first, second, 1), (second, first, -1):
            # The verdicts on shared items cancel, whoever gave them.
            for judge, gap in _gaps(judged, np.setdiff1d(own, other, assume_unique=True), other):
                leaning[gap * side < 0].add(judge)
    if not any(leaning):
        return None
    repeated = np.concatenate([judged.repeats.first, judged.repeats.again])
    is_shifted = pair.overall is not None and pair.overall.shift is not None
    # Repeats say nothing of a judge who had no part in them.
    measured = is_shifted and leaning[0] | leaning[1] <= _verdicts(judged, repeated).keys()
    return Confound(pair.names, [sorted(each) for each in leaning], measured)


def _gaps(judged: JudgedItems, one: Ints, other: Ints) -> Iterator[tuple[str, float]]:
    """The judges whose share of two sets of items differs by much, and by more than chance."""
    if not len(one):
        return
    first, second = _verdicts(judged, one), _verdicts(judged, other)
    for judge in first | second:
        gap = first[judge] / len(one) - second[judge] / len(other)
        share = (first[judge] + second[judge]) / (len(one) + len(other))
        error = sqrt(max(0, share * (1 - share)) * (1 / len(one) + 1 / len(other)))
        if abs(gap) > max(_NOTABLE, _STANDARD_ERRORS * error):
            yield judge, gap


def _verdicts(judged: JudgedItems, items: Ints) -> dict[str, float]:
    """How much of these items' credit each judge gave."""
    teams = Counter(map(judged.teams.__getitem__, items.tolist()))
    given: defaultdict[str, float] = defaultdict(float)
    for team, count in teams.items():
        for judge in team:
            given[judge] += count / len(team)
    return given
