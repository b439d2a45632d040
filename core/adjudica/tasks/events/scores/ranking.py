"""Whether the systems' ranking is settled, and about how many more judgments it needs if not."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import partial
from math import sqrt
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from adjudica.stats.contrasts import ShareDifference
from adjudica.stats.intervals import TAIL, Ints
from adjudica.stats.significance import holm
from adjudica.tasks.events.scores.comparisons import SystemPair
from adjudica.tasks.events.scores.confounds import Confound
from adjudica.tasks.events.scores.tallies import StratumTally, SystemTallies

Obstacle = Literal["no verdicts", "too few", "too close", "not at random", "judges", "no order"]


_UNLIKELY = 1.645
"""Standard errors by which the rest of a draw widens a gap once in twenty times."""


class Ranking(Struct, frozen=True):
    """The systems' order, whether it is settled, and what stands in the way."""

    order: Sequence[str]
    """The most precise first, as the verdicts stand."""
    settled: bool
    more_judgments: int | None
    """If the gaps stay as they look. None where that cannot be told."""
    more_to_draw: int = 0
    """How many of those a top-up would have to add."""
    obstacle: Obstacle | None = None


def ranking(pairs: Sequence[SystemPair], confounds: Sequence[Confound], left: int) -> Ranking:
    """Rank the systems, and settle it if every pair differs after Holm's correction.

    `left` items have no verdict.
    """
    names = list(dict.fromkeys(name for pair in pairs for name in pair.names))
    gaps = [gap for pair in pairs if (gap := pair.deciding)]
    if len(gaps) < len(pairs):
        return Ranking(names, False, None, obstacle="no verdicts" if left else "no order")
    wins = Counter(p.names[_lead(gap) < 0] for p, gap in zip(pairs, gaps, strict=True))
    order = sorted(names, key=lambda name: -wins[name])
    ps = [g.read(p.is_provisional or p.topped_up).p or 0 for p, g in zip(pairs, gaps, strict=True)]
    if any(not confound.measured for confound in confounds):
        return Ranking(order, False, None, obstacle="judges")
    if not (unsettled := [at for at, p in enumerate(holm(ps)) if p >= 2 * TAIL]):
        # Each pair is compared on what it has begun, so pairs can go in a circle.
        is_order = len({wins[name] for name in names}) == len(names)
        return Ranking(
            order, is_order, 0 if is_order else None, 0, None if is_order else "no order"
        )
    if any(gaps[at].value is None or _has_few_verdicts(pairs[at]) for at in unsettled):
        return Ranking(order, False, None, obstacle="no verdicts")
    outlooks = [_Outlook(pairs[at], gaps[at], 2 * TAIL / len(unsettled)) for at in unsettled]
    needs = [outlook.need(left) for outlook in outlooks]
    known = [need for need in needs if need is not None]
    if not all(pairs[at].is_random(pairs[at].strata) for at in unsettled):
        return Ranking(order, False, max(known) if known == needs else None, 0, "not at random")
    if known != needs:
        is_known = any(outlook.is_too_close(left) for outlook in outlooks)
        return Ranking(order, False, None, obstacle="too close" if is_known else "no verdicts")
    return Ranking(order, False, max(known), max(0, max(known) - left), "too few")


def _has_few_verdicts(pair: SystemPair) -> bool:
    return any(side.has_few_verdicts for side in pair.sides)


def _lead(gap: ShareDifference) -> float:
    return gap.known + (gap.unknown[0] - gap.unknown[1]) / 2 if gap.value is None else gap.value


class _PartVariance(NamedTuple):
    """A piece of one system's draw."""

    weight: float
    variance: float
    judged: int
    waiting: Ints
    """Places in the queue."""
    passed: int
    stake: float
    """How far a passed item moves from the others' mean when it counts against the leader."""


class _Outlook:
    """How a gap's error will shrink as the queue is worked through, and then beyond it."""

    def __init__(self, pair: SystemPair, gap: ShareDifference, level: float) -> None:
        self._pair, self._gap, self._level = pair, gap, level
        self._cells = [
            cell
            for side, leads in ((pair.first, _lead(gap) > 0), (pair.second, _lead(gap) < 0))
            for tallies in [_tallies(side)]
            for tally in tallies
            for cell in _cells(tally, sum(t.population for t in tallies), leads)
        ]
        # Shared items and documents are taken to count as they have so far.
        self._variance = self._after(0)[0]
        self._scale = gap.standard_error.error**2 / self._variance

    def need(self, left: int, doubt: float = 0) -> int | None:
        """Return the judgments that would settle a gap as it looks, or one larger by `doubt`."""
        settles = partial(self._settles, abs(_lead(self._gap)) + doubt)
        if settles(*self._after(left), any_look=self._pair.topped_up or not left):
            steps = range(1, left + 1)
            return min(left, 1 + bisect_left(steps, True, key=lambda n: settles(*self._after(n))))
        tallies = [tally for side in self._pair.sides for tally in _tallies(side)]
        drawn, events = sum(t.sampled for t in tallies), sum(t.population for t in tallies)
        variance, sizes = self._after(left)[0], range(drawn + 1, events + 1)
        more = bisect_left(sizes, True, key=lambda n: settles(variance * drawn / n, 0))
        return left + more + 1 if more < len(sizes) else None

    def is_too_close(self, left: int) -> bool:
        """Whether all the events would be too few, even if the rest of the draw widens the gap."""
        to_come = self._scale * max(0, self._variance - self._after(left)[0])
        return self.need(left, _UNLIKELY * sqrt(to_come) + max(self._gap.unknown)) is None

    def _after(self, judgments: int) -> tuple[float, float]:
        """Return the variance, and how much of the gap the unjudged items could take back."""
        variance = unknown = 0.0
        for weight, spread, judged, waiting, passed, stake in self._cells:
            reached = int(np.searchsorted(waiting, judgments))
            if count := judged + reached:
                variance += weight**2 * spread / count
                # A judge comes back to skipped items last.
                skipped = min(passed, len(waiting) - reached)
                unknown += weight * stake * skipped / (count + skipped)
            else:
                unknown += weight / 2
        return variance, unknown

    def _settles(self, lead: float, variance: float, unknown: float, any_look: bool = True) -> bool:
        now, error = self._gap.standard_error, sqrt(self._scale * variance)
        growth = max(1, self._variance / variance)
        documents = round(now.documents * max(growth, 1 / (1 - max(self._gap.unknown))))
        future = now._replace(error=error, correction=now.correction / growth, documents=documents)
        return future.p(lead - unknown, any_look) < self._level


def _tallies(system: SystemTallies) -> list[StratumTally]:
    """Return the strata that enter a system's precision."""
    return [tally for name, tally in system.strata.items() if name in system.precision.strata]


def _cells(tally: StratumTally, total: int, leads: bool) -> list[_PartVariance]:
    weight, share = tally.population / total, tally.precision.smoothed
    spread, stake = share * (1 - share), share if leads else 1 - share
    if not tally.pieces:
        return [_PartVariance(weight, spread, tally.sampled, np.empty(0, np.intp), 0, stake)]
    return [
        _PartVariance(
            weight * piece.size / tally.sampled,
            spread,
            len(piece.judged),
            piece.waiting,
            piece.passed,
            stake,
        )
        for piece in tally.pieces
    ]
