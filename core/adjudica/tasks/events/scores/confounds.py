"""Finding two systems whose items went to different judges."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import sqrt

import numpy as np
from msgspec import Struct

from adjudica.stats.intervals import Ints
from adjudica.tasks.events.scores.comparisons import SystemPair
from adjudica.tasks.events.scores.tallies import JudgedItems

_NOTABLE_SHARE = 0.25
"""By how much a judge's share of two systems' items must differ."""
_STANDARD_ERRORS = 3


class Confound(Struct, frozen=True):
    """Two systems whose items went to different judges."""

    systems: Sequence[str]
    judges: Sequence[Sequence[str]]
    """For each system, those who had more of its items than of the other's."""
    measured: bool
    """Whether repeated items have shown how the judging differs."""


def find_confound(pair: SystemPair, judged: JudgedItems) -> Confound | None:
    """Find judges who had more of one system's items, within a stratum.

    Across strata it does not matter, since each has a judge of its own in any case.
    """
    leaning: tuple[set[str], set[str]] = set(), set()
    for stratum in pair.begun(pair.comparable):
        first, second = (judged.draws[name][stratum] for name in pair.names)
        for items, other, side in (first, second, 1), (second, first, -1):
            # The verdicts on shared items cancel, whoever gave them.
            for judge, gap in _judge_imbalances(
                judged, np.setdiff1d(items, other, assume_unique=True), other
            ):
                leaning[gap * side < 0].add(judge)
    if not any(leaning):
        return None
    repeated = np.concatenate([judged.repeats.first, judged.repeats.again])
    is_shifted = pair.overall is not None and pair.overall.shift is not None
    # Repeats say nothing of a judge who had no part in them.
    measured = is_shifted and leaning[0] | leaning[1] <= _credit_by_judge(judged, repeated).keys()
    return Confound(pair.names, [sorted(judges) for judges in leaning], measured)


def _judge_imbalances(judged: JudgedItems, items: Ints, other: Ints) -> Iterator[tuple[str, float]]:
    """Yield the judges whose share of two sets of items differs much, and beyond chance."""
    if not len(items):
        return
    first, second = _credit_by_judge(judged, items), _credit_by_judge(judged, other)
    for judge in first | second:
        gap = first[judge] / len(items) - second[judge] / len(other)
        share = (first[judge] + second[judge]) / (len(items) + len(other))
        error = sqrt(max(0, share * (1 - share)) * (1 / len(items) + 1 / len(other)))
        if abs(gap) > max(_NOTABLE_SHARE, _STANDARD_ERRORS * error):
            yield judge, gap


def _credit_by_judge(judged: JudgedItems, items: Ints) -> dict[str, float]:
    """Return how much of these items' credit each judge gave."""
    teams = Counter(map(judged.teams.__getitem__, items.tolist()))
    credit_by_judge: defaultdict[str, float] = defaultdict(float)
    for team, count in teams.items():
        for judge in team:
            credit_by_judge[judge] += count / len(team)
    return credit_by_judge
