"""Estimators on stratified samples of verdicts, at any moment of a study.

They are the stratified mean, some of whose weight may have no verdict yet, and a precision against
gold that verdicts correct.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import hypot
from typing import NamedTuple, Self

from adjudica.model.estimate import Estimate
from adjudica.stats.intervals import (
    WeightedSample,
    korn_graubard,
    weighted_mean,
)

SKEWED = "the judged items are unlike the rest, so there are only bounds"
_NEGLIGIBLE = 0.01
"""So small a share cannot move a value by half a point unless it differs by fifty."""
LEAST_VERDICTS = 30
"""A forecast needs so many verdicts, and so does the slope of a control variate."""


class StratumSample(NamedTuple):
    """One stratum: the parts that have verdicts, and the weight of what has none."""

    parts: Sequence[WeightedSample]
    unknown: float = 0
    unlike: float = 0
    """How much of the unknown is of another kind than the parts, such as a version's changes."""

    @property
    def weight(self) -> float:
        return sum(part.weight for part in self.parts) + self.unknown

    def with_weight(self, weight: float) -> Self:
        """Rescale the stratum to a total weight."""
        factor = weight / self.weight if self.weight else 0
        return type(self)(
            scale_weights(self.parts, factor), self.unknown * factor, self.unlike * factor
        )


@dataclass(frozen=True)
class StratifiedMean:
    """A weighted mean whose value is of the strata with verdicts, and its interval of all."""

    strata: Mapping[Hashable, StratumSample]

    @classmethod
    def whole(cls, parts: Iterable[WeightedSample]) -> Self:
        """Build the mean of finished strata, which are one part each."""
        return cls({place: StratumSample([part]) for place, part in enumerate(parts)})

    @cached_property
    def parts(self) -> list[WeightedSample]:
        return [part for stratum in self.strata.values() for part in stratum.parts]

    @cached_property
    def filled(self) -> list[WeightedSample]:
        """Return the parts, reweighted to stand for the whole of their strata."""
        return [
            part
            for stratum in self.strata.values()
            for part in (
                StratumSample(stratum.parts).with_weight(stratum.weight)
                if stratum.unknown
                else stratum
            ).parts
        ]

    @cached_property
    def size(self) -> float:
        return sum(stratum.weight for stratum in self.strata.values())

    @cached_property
    def unknown(self) -> float:
        return sum(stratum.unknown for stratum in self.strata.values())

    @property
    def covered(self) -> float:
        """Return the share of the weight that verdicts speak for."""
        return (self.size - self.unknown) / self.size if self.parts else 0

    @property
    def begun(self) -> list[Hashable]:
        return [name for name, stratum in self.strata.items() if stratum.parts]

    @property
    def is_skewed(self) -> bool:
        """Whether a value would be biased by what is still to judge."""
        unlike = sum(stratum.unlike for stratum in self.strata.values())
        return unlike > _NEGLIGIBLE * sum(part.weight for part in self.filled)

    def only(self, strata: Iterable[Hashable]) -> Self:
        return type(self)({name: self.strata[name] for name in strata})

    def estimate(self, reason: str) -> Estimate:
        """Return the mean, whose interval allows any value where there is no verdict."""
        known = korn_graubard(self.parts, reason)
        if not (self.unknown and self.parts):
            return known
        return self.with_value(known.widened_for_unjudged(self.covered), weighted_mean(self.filled))

    def total(self, reason: str) -> Estimate:
        """Return the sum over strata of weight times mean."""
        share, begun = self.estimate(reason), sum(part.weight for part in self.filled)
        value = share.value and share.value * begun
        return self.with_value(share.scaled(self.size), value)

    def with_value(self, bounds: Estimate, value: float | None) -> Estimate:
        """Give bounds a point value, unless that would be biased."""
        return bounds.with_value(None if self.is_skewed else value, SKEWED)


def strata_not_begun(means: Iterable[StratifiedMean]) -> set[Hashable]:
    """Return the strata in which one of these means has weight, and as yet no verdict."""
    return {name for mean in means for name, stratum in mean.strata.items() if not stratum.parts}


def scale_weights(parts: Iterable[WeightedSample], factor: float) -> list[WeightedSample]:
    return [WeightedSample(weight * factor, sample) for weight, sample in parts]


def corrected_precision(
    precision: Estimate, matched: int, judged: Sequence[WeightedSample], unjudged: int, reason: str
) -> Estimate:
    """Raise a precision against gold by the verdicts on a sample of the unmatched predictions.

    `judged` weighs each stratum by its unmatched predictions, and credits the sampled ones. The
    `unjudged` are those of the other strata. They stay wrong in the estimate, and its interval
    allows for all of them being right. The uncertainty of the precision and that of the verdicts
    are added in squares, each side apart (Zou and Donner's method of recovered variances).
    """
    base, count = precision.value, precision.n
    if base is None or precision.low is None or precision.high is None or not (judged or unjudged):
        return precision
    rate, wrong = korn_graubard(judged, reason), count - matched
    if rate.value is None or rate.low is None or rate.high is None:
        return rate
    covered = sum(weight for weight, _ in judged)
    value = min(1, (matched + sum(weight * sample.mean for weight, sample in judged)) / count)
    least, most = covered * rate.low / wrong, covered * rate.high / wrong
    share, room = covered * rate.value / wrong, unjudged / wrong
    below = hypot((1 - least) * (base - precision.low), (1 - base) * (share - least))
    above = hypot((1 - share - room) * (precision.high - base), (1 - base) * (most - share))
    low, high = max(precision.low, value - below), min(1, value + (1 - base) * room + above)
    return Estimate(value, low, high, count, approximate=precision.approximate)
