"""Tests between two systems, and their relative yield."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from msgspec import UNSET, Struct, UnsetType

from adjudica.model.figure import Estimate
from adjudica.stats.contrasts import ShareDifference, difference, ratio
from adjudica.stats.intervals import Floats
from adjudica.stats.shift import Shifting, unshifted
from adjudica.stats.significance import holm
from adjudica.tasks.events.scores.tallies import JudgedItems, SystemTallies, overall_precision

NOT_AT_RANDOM = "the judged items are no sample of the rest"
Name = TypeVar("Name")
_WAITING = "a system has no verdicts here"


class AlwaysValid(Struct, frozen=True):
    difference: Estimate
    p: float | None


class StratumComparison(Struct, frozen=True):
    systems: Sequence[str]
    code: str
    difference: Estimate
    p: float | None
    p_holm: float | None
    reason: str | UnsetType | None = UNSET
    """Why there is no p."""
    always_valid: AlwaysValid | UnsetType = UNSET
    """What holds at every look. Until all is judged, so do the figures above."""


class OverallComparison(StratumComparison, frozen=True, kw_only=True):
    codes: Sequence[str]
    provisional: bool
    precisions: Sequence[Estimate] | UnsetType = UNSET
    """Each system's, in the strata that both have."""
    judging_shift: float | None = None
    """What was taken off the difference, as repeated items were judged differently."""


class RelativeYield(Struct, frozen=True):
    """The first system's correct events for each one of the second's."""

    systems: Sequence[str]
    ratio: Estimate
    codes: Sequence[str]
    provisional: bool


class ReportedDifference(NamedTuple):
    """A gap, as it may be told at this moment."""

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
    shifting: Shifting = unshifted

    @cached_property
    def common(self) -> list[str]:
        """The strata in which both have events."""
        first, second = self.first.strata, self.second.strata
        return [s for s in first if first[s].population and second[s].population]

    @cached_property
    def comparable(self) -> list[str]:
        """Those in which both have a precision, or may yet get one."""
        first, second = self.first.precision.strata, self.second.precision.strata
        return [s for s in self.common if s in first and s in second]

    @cached_property
    def begun(self) -> list[str]:
        """Those in which both have a precision."""
        both = {*self.first.precision.begun} & {*self.second.precision.begun}
        return [s for s in self.comparable if s in both]

    @cached_property
    def is_provisional(self) -> bool:
        return not (self.first.is_finished and self.second.is_finished)

    @cached_property
    def overall(self) -> ShareDifference | None:
        return self.gap(self.comparable) if self.begun else None

    def gap(self, strata: Sequence[str]) -> ShareDifference:
        first, second = (side.precision.only(strata) for side in (self.first, self.second))
        return difference(first, second, self.shifting)

    def is_random(self, strata: Sequence[str]) -> bool:
        return all(side.strata[s].is_random for side in (self.first, self.second) for s in strata)

    def read(
        self, gap: ShareDifference | None, strata: Sequence[str], reason: str = _WAITING
    ) -> ReportedDifference:
        """`reason` says why there is no gap."""
        if gap is None:
            return ReportedDifference(Estimate.undefined(reason), None, reason)
        figure, p = gap.read(any_look=self.is_provisional)
        if not self.is_random(strata):
            return ReportedDifference(figure, None, NOT_AT_RANDOM)
        looked_at = self.is_provisional or self.topped_up
        return ReportedDifference(
            figure, p, UNSET, AlwaysValid(*gap.read(any_look=True)) if looked_at else UNSET
        )


def pair_of(
    names: Sequence[str], judged: JudgedItems, tallies: Mapping[str, SystemTallies], credits: Floats
) -> SystemPair:
    """`tallies` are of these `credits`."""
    first, second = (tallies[name] for name in names)
    return SystemPair(
        names, first, second, bool(judged.key.settings.top_ups), judged.repeats.of(credits)
    )


def comparisons(
    pair: SystemPair,
    gap: Callable[[Sequence[str]], ShareDifference | None] | None = None,
    reason: str = _WAITING,
) -> list[StratumComparison]:
    """Return the overall test, then one for each stratum in which both systems have events.

    `gap` compares something other than precision over some strata, or fails for `reason`.
    """
    whole = pair.overall if gap is None or not pair.begun else gap(pair.comparable)
    figure, p, why, valid = pair.read(
        whole, pair.comparable, reason if pair.begun else pair.first.nothing_shared
    )
    rows: list[StratumComparison] = [
        OverallComparison(
            pair.names,
            "all",
            figure,
            p,
            p,
            why,
            valid,
            codes=pair.begun,
            provisional=pair.is_provisional,
            precisions=UNSET
            if gap
            else [overall_precision(s.only(pair.comparable)) for s in (pair.first, pair.second)],
            judging_shift=whole.shift if whole else None,
        )
    ]
    tests = {s: pair.read((gap or pair.gap)([s]), [s], reason) for s in pair.begun}
    adjusted = corrected(tests, len(pair.comparable) if pair.is_provisional else 0)
    for stratum in pair.common:
        figure, p, why, valid = tests.get(stratum) or pair.read(None, ())
        rows.append(
            StratumComparison(pair.names, stratum, figure, p, adjusted.get(stratum), why, valid)
        )
    return rows


def relative_yield(pair: SystemPair, shifting: Shifting) -> RelativeYield:
    first, second = (side.correct.only(pair.common) for side in (pair.first, pair.second))
    ready = [s for s in pair.common if s in first.begun and s in second.begun]
    reason = f"{pair.names[1]} has no correct events" if ready else pair.first.nothing_shared
    found = ratio(first, second, reason, any_look=pair.is_provisional, shifting=shifting)
    return RelativeYield(pair.names, found.figure, ready, pair.is_provisional)


def corrected(tests: Mapping[Name, ReportedDifference], to_come: int = 0) -> dict[Name, float]:
    """Holm's p for each test that could be made, among at least so many as are `to_come`."""
    made = {name: test.p for name, test in tests.items() if test.p is not None}
    waiting = [1.0] * (to_come - len(made))
    return dict(zip(made, holm([*made.values(), *waiting]), strict=False))
