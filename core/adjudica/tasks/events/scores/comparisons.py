"""Comparisons of two systems: precision, overall and by stratum, and relative yield."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from msgspec import UNSET, Struct, UnsetType

from adjudica.model.estimate import Estimate
from adjudica.stats.contrasts import (
    ShareDifference,
    ShiftEstimator,
    difference,
    no_shift,
    ratio,
)
from adjudica.stats.control_variates import ControlVariate
from adjudica.stats.intervals import Floats
from adjudica.stats.significance import holm
from adjudica.stats.stratified import StratifiedMean, strata_not_begun
from adjudica.tasks.events.scores.assistance import Assistance, difference_variate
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
