"""Comparisons of two systems: precision, relative yield, arguments, and confounding by judges."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import sqrt
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec import UNSET, Struct, UnsetType

from adjudica.model.estimate import Estimate
from adjudica.stats.contrasts import (
    Repeats,
    ShareDifference,
    ShiftEstimator,
    difference,
    mean_difference,
    no_shift,
    ratio,
    share_difference,
)
from adjudica.stats.control_variates import ControlVariate
from adjudica.stats.intervals import TAIL, Floats, Ints
from adjudica.stats.significance import holm
from adjudica.stats.stratified import StratifiedMean, strata_not_begun
from adjudica.tasks.events.scores.assistance import Assistance, difference_variate
from adjudica.tasks.events.scores.roles import ArgumentCounts, RoleScores
from adjudica.tasks.events.scores.tallies import JudgedItems, SystemTallies, overall_precision

WHOLE, SHARED = "all", "shared"
"""The overall comparisons: of whole outputs, and of the strata that both systems have."""
NOT_AT_RANDOM = "the judged items are no sample of the rest"
Name = TypeVar("Name")
Measure = Callable[[Sequence[str]], ShareDifference | None]
"""Compares two systems over some strata, if it can."""
_WAITING = "a system has no verdicts here"


class AlwaysValid(Struct, frozen=True):
    """A difference and its p from a confidence sequence, which holds at every look."""

    difference: Estimate
    p: float | None


class AssistedDifference(Struct, frozen=True):
    """A difference that scores or a model's verdicts assist, read as the plain one is."""

    difference: Estimate
    p: float | None
    always_valid: AlwaysValid | UnsetType = UNSET


class StratumComparison(Struct, frozen=True):
    """The first system's precision less the second's, in one stratum."""

    systems: Sequence[str]
    code: str
    difference: Estimate
    p: float | None
    p_holm: float | None
    reason: str | UnsetType | None = UNSET
    """Why there is no p."""
    always_valid: AlwaysValid | UnsetType = UNSET
    """What holds at every look. Until all is judged, so do the estimates above."""


class OverallComparison(StratumComparison, frozen=True, kw_only=True):
    """The first system's precision less the second's, in their whole outputs or shared strata."""

    codes: Sequence[str]
    provisional: bool
    precisions: Sequence[Estimate] | UnsetType = UNSET
    """Each system's, in the strata compared."""
    judging_shift: float | None = None
    """What was taken off the difference, as repeated items were judged differently."""
    assisted: AssistedDifference | UnsetType = UNSET


class RelativeYield(Struct, frozen=True):
    """The first system's correct events for each one of the second's."""

    systems: Sequence[str]
    ratio: Estimate
    codes: Sequence[str]
    provisional: bool


class ReportedDifference(NamedTuple):
    """A difference as it may be reported at this moment of the study."""

    difference: Estimate
    p: float | None
    reason: str | UnsetType | None = UNSET
    always_valid: AlwaysValid | UnsetType = UNSET


@dataclass(frozen=True)
class SystemPair:
    """Two systems, and how their study may be read."""

    names: Sequence[str]
    first: SystemTallies
    second: SystemTallies
    topped_up: bool = False
    shifting: ShiftEstimator = no_shift
    variate: ControlVariate | None = None
    """What scores do to the difference of the whole outputs."""

    @property
    def sides(self) -> tuple[SystemTallies, SystemTallies]:
        return self.first, self.second

    @cached_property
    def common(self) -> list[str]:
        """Return the strata in which both have events."""
        return [s for s in self.first.strata if all(t.strata[s].population for t in self.sides)]

    @cached_property
    def strata(self) -> list[str]:
        """Return the strata in which either has a precision, or may yet get one."""
        return [s for s in self.first.strata if any(s in t.precision.strata for t in self.sides)]

    @cached_property
    def comparable(self) -> list[str]:
        """Return the strata in which both have a precision, or may yet get one."""
        return [s for s in self.strata if all(s in t.precision.strata for t in self.sides)]

    @cached_property
    def is_provisional(self) -> bool:
        return not (self.first.is_finished and self.second.is_finished)

    @cached_property
    def overall(self) -> ShareDifference | None:
        """Compare the whole outputs, so that a system pays for a stratum that only it has."""
        return self.gap(self.strata)

    @cached_property
    def deciding(self) -> ShareDifference | None:
        """Return the difference that decides: the assisted one, where there is one."""
        gap = self.overall
        return self.variate.adjust(gap) if gap and self.variate else gap

    def precisions(self, strata: Sequence[str]) -> list[StratifiedMean]:
        """Return each system's precision in those of these strata that it has."""
        means = (side.precision for side in self.sides)
        return [mean.only(s for s in strata if s in mean.strata) for mean in means]

    def begun(self, strata: Sequence[str]) -> list[str]:
        """Return those of these strata in which no system is waiting for its first verdict."""
        waiting = strata_not_begun(self.precisions(strata))
        return [s for s in strata if s not in waiting]

    def can_compare(self, strata: Sequence[str]) -> bool:
        return all(mean.parts for mean in self.precisions(self.begun(strata)))

    def gap(self, strata: Sequence[str]) -> ShareDifference | None:
        first, second = self.precisions(strata)
        return difference(first, second, self.shifting) if self.can_compare(strata) else None

    def is_random(self, strata: Sequence[str]) -> bool:
        return all(side.strata[s].is_random for side in self.sides for s in strata)

    def read(
        self, gap: ShareDifference | None, strata: Sequence[str], reason: str = _WAITING
    ) -> ReportedDifference:
        """Test a difference as the study's state allows. `reason` says why there may be none."""
        if gap is None:
            return ReportedDifference(Estimate.undefined(reason), None, reason)
        estimate, p = gap.read(any_look=self.is_provisional)
        if not self.is_random(strata):
            return ReportedDifference(estimate, None, NOT_AT_RANDOM)
        looked_at = self.is_provisional or self.topped_up
        return ReportedDifference(
            estimate, p, UNSET, AlwaysValid(*gap.read(any_look=True)) if looked_at else UNSET
        )


def pair_of(
    names: Sequence[str],
    judged: JudgedItems,
    tallies: Mapping[str, SystemTallies],
    credits: Floats,
    assistance: Mapping[str, Assistance] | None = None,
) -> SystemPair:
    """Pair two systems, whose `tallies` are of these `credits`."""
    first, second = (tallies[name] for name in names)
    sides = [(tallies[name], assistance[name]) for name in names] if assistance else []
    is_topped_up, shifting = bool(judged.key.settings.top_ups), judged.repeats.of(credits)
    return SystemPair(
        names, first, second, is_topped_up, shifting, difference_variate(judged, sides)
    )


def comparisons(
    pair: SystemPair, gap: Measure | None = None, reason: str = _WAITING
) -> list[StratumComparison]:
    """Return the overall tests, then one for each stratum in which both systems have events.

    The test of whole outputs comes first. One of the shared strata follows if some are not shared.
    `gap` compares something other than precision over some strata, or fails for `reason`.
    """
    rows: list[StratumComparison] = [_overall(pair, WHOLE, pair.strata, gap, reason)]
    if pair.comparable and pair.comparable != pair.strata:
        rows.append(_overall(pair, SHARED, pair.comparable, gap, reason))
    tests = {s: pair.read((gap or pair.gap)([s]), [s], reason) for s in pair.begun(pair.comparable)}
    adjusted = holm_adjusted(tests, len(pair.comparable) if pair.is_provisional else 0)
    for stratum in pair.common:
        estimate, p, why, valid = tests.get(stratum) or pair.read(None, ())
        rows.append(
            StratumComparison(pair.names, stratum, estimate, p, adjusted.get(stratum), why, valid)
        )
    return rows


def _overall(
    pair: SystemPair, code: str, strata: Sequence[str], gap: Measure | None, reason: str
) -> OverallComparison:
    measured = (gap or pair.gap)(strata)
    reason = reason if pair.can_compare(strata) else pair.first.nothing_shared
    estimate, p, why, valid = pair.read(measured, strata, reason)
    return OverallComparison(
        pair.names,
        code,
        estimate,
        p,
        p,
        why,
        valid,
        codes=pair.begun(strata),
        provisional=pair.is_provisional,
        precisions=UNSET if gap else [overall_precision(side.only(strata)) for side in pair.sides],
        judging_shift=measured.shift if measured else None,
        assisted=_assisted(pair) if measured and code == WHOLE and pair.variate else UNSET,
    )


def _assisted(pair: SystemPair) -> AssistedDifference:
    estimate, p, _, always_valid = pair.read(pair.deciding, pair.strata)
    return AssistedDifference(estimate, p, always_valid)


def overall_tests(tests: Iterable[StratumComparison], code: str = WHOLE) -> list[OverallComparison]:
    """Return each pair's test of whole outputs, or with `SHARED` that of shared strata."""
    return [test for test in tests if isinstance(test, OverallComparison) and test.code == code]


def relative_yield(pair: SystemPair, shifting: ShiftEstimator) -> RelativeYield:
    """Estimate the ratio of two systems' correct events, in the strata that both have."""
    first, second = (side.correct.only(pair.common) for side in (pair.first, pair.second))
    ready = [s for s in pair.common if s in first.begun and s in second.begun]
    reason = f"{pair.names[1]} has no correct events" if ready else pair.first.nothing_shared
    contrast = ratio(first, second, reason, any_look=pair.is_provisional, shifting=shifting)
    return RelativeYield(pair.names, contrast.estimate, ready, pair.is_provisional)


def holm_adjusted(tests: Mapping[Name, ReportedDifference], to_come: int = 0) -> dict[Name, float]:
    """Return Holm's p for each test that could be made, among at least `to_come` tests."""
    p_values = {name: test.p for name, test in tests.items() if test.p is not None}
    waiting = [1.0] * (to_come - len(p_values))
    return dict(zip(p_values, holm([*p_values.values(), *waiting]), strict=False))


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


_LACKING = "a system has no judged argument here"
_NOTABLE_FACTOR = 1.2
"""Arguments an event that differ by this factor move the estimates, by chance or not."""


class RoleComparison(Struct, frozen=True):
    """The first system's precision less the second's, in one role."""

    systems: Sequence[str]
    role: str
    difference: Estimate
    p: float | None
    p_holm: float | None
    reason: str | UnsetType | None = UNSET
    """Why there is no p."""
    always_valid: AlwaysValid | UnsetType = UNSET


class Imbalance(Struct, frozen=True):
    """Two systems that differ in arguments an event. The first gives more."""

    systems: Sequence[str]
    difference: Estimate
    p: float | None


def argument_comparisons(
    pair: SystemPair, roles: RoleScores, repeats: Repeats
) -> list[StratumComparison]:
    return comparisons(
        pair, partial(_argument_difference, roles.assessed.arguments, pair, repeats), _LACKING
    )


def role_comparisons(pair: SystemPair, roles: RoleScores, repeats: Repeats) -> list[RoleComparison]:
    """Test each role that both systems give, over the strata of the overall test."""
    drawn, strata = roles.given, pair.strata
    shared = [r for r in drawn.all_roles if all(r in drawn.roles[name] for name in pair.names)]
    gaps = {
        role: _argument_difference(roles.assessed.role(role), pair, repeats, strata)
        for role in shared
    }
    tests = {role: pair.read(gap, strata, _LACKING) for role, gap in gaps.items()}
    adjusted = holm_adjusted(tests, len(tests) if pair.is_provisional else 0)
    return [
        RoleComparison(pair.names, role, estimate, p, adjusted.get(role), reason, always_valid)
        for role, (estimate, p, reason, always_valid) in tests.items()
    ]


def imbalances(pairs: Iterable[Sequence[str]], roles: RoleScores) -> list[Imbalance]:
    """Return the pairs that differ in arguments an event, significantly or by much."""
    draws, sizes = roles.given.draws, roles.given.sizes
    means = {name: draw.sum(sizes) / draw.weights.sum() for name, draw in draws.items() if draw}
    unequal = []
    for pair in (pair for pair in pairs if means.keys() >= set(pair)):
        more, fewer = sorted(pair, key=lambda name: -means[name])
        estimate, p = mean_difference(draws[more], draws[fewer], sizes)
        if (p is not None and p < 2 * TAIL) or means[more] > _NOTABLE_FACTOR * means[fewer]:
            unequal.append(Imbalance((more, fewer), estimate, p))
    return unequal


def _argument_difference(
    counts: ArgumentCounts, pair: SystemPair, repeats: Repeats, strata: Sequence[str]
) -> ShareDifference | None:
    first, second = pair.precisions(strata)
    ratios = counts.over(first.parts), counts.over(second.parts)
    begun = pair.precisions(pair.begun(strata))
    filled = [counts.over(side.filled) for side in begun]
    if not all(ratio.defined for ratio in (*ratios, *filled)):
        return None
    gap = share_difference(*ratios, counts.given, repeats.of)
    if not (first.unknown or second.unknown):
        return gap
    first_covered, second_covered, shift = (
        counts.covered(first),
        counts.covered(second),
        gap.shift or 0,
    )
    is_skewed = any(side.is_skewed for side in begun)
    return gap._replace(
        value=None if is_skewed else filled[0].value - filled[1].value - shift,
        known=first_covered * ratios[0].value - second_covered * ratios[1].value - shift,
        unknown=(1 - first_covered, 1 - second_covered),
    )
