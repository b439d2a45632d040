"""Differences and ratios of two stratified estimates whose samples share items and documents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import exp, hypot, log, log1p, sqrt
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from adjudica.model.estimate import Estimate
from adjudica.stats.amounts import RatioSample, WeightedItems
from adjudica.stats.intervals import (
    ENOUGH_CASES,
    FEW_UNITS,
    TAIL,
    Floats,
    Ints,
    Sample,
    WeightedSample,
    caution,
    critical_value,
    item_weights,
    squares,
    weighted_mean,
)
from adjudica.stats.stratified import SKEWED, StratifiedMean, scaled


class Shift(NamedTuple):
    """What the time of judging adds to a weighted sum."""

    offset: float = 0
    variance: float = 0


Shifting = Callable[[WeightedItems], Shift]


def unshifted(_: WeightedItems) -> Shift:
    return Shift()


@dataclass(frozen=True)
class Repeats:
    eras: Ints
    """For each judged item, how many extensions came before its verdict."""
    strata: Ints
    """For each judged item."""
    first: Ints
    again: Ints
    """The numbers of the items that were judged twice over, and of their repeats."""

    def of(self, amounts: Floats) -> Shifting:
        """`amounts` has a value for each judged item, or NaN."""
        changes = amounts[self.again] - amounts[self.first]
        if not (usable := ~np.isnan(changes)).any():
            return unshifted
        kept = Repeats(self.eras, self.strata, self.first[usable], self.again[usable])
        return lambda contrast: kept._shift(contrast, changes[usable])

    def _shift(self, contrast: WeightedItems, changes: Floats) -> Shift:
        """Refer each era's verdicts to earlier ones, by the repeats of their own stratum if any."""
        loads = np.zeros((self.eras.max() + 1, self.strata.max() + 1))
        np.add.at(loads, (self.eras[contrast.items], self.strata[contrast.items]), contrast.weights)
        offset = variance = 0.0
        for era in range(len(loads) - 1, 0, -1):
            if not (own := self.eras[self.again] == era).any():
                continue
            strata, seen = self.strata[self.again[own]], changes[own]
            counts = np.bincount(strata, minlength=loads.shape[1])
            weights = loads[era, strata] / counts[strata] + loads[era, counts == 0].sum() / len(
                seen
            )
            offset += float(weights @ seen)
            # One imagined change, so that a few equal verdicts do not pass for no shift.
            variance += squares(weights) * (squares(seen - seen.mean()) + 1) / len(seen)
            np.add.at(loads, (self.eras[self.first[own]], strata), weights)
        return Shift(offset, variance)


# Tests and margins that hold however often they are read: the normal mixture boundary.
# It is that of Howard and others (2021), on an estimated standard error as in Waudby-Smith and
# others (2024). The estimate may grow more exact at any pace, as long as its samples only grow.
_SPREAD = 0.15
"""Of the differences that the mixture expects. It is fixed beforehand, or the guarantee is lost."""


def boundary(error: float) -> float:
    """Return the multiple of the standard error that no look crosses, 95 times in 100."""
    information = (_SPREAD / error) ** 2
    return sqrt((1 + 1 / information) * (log1p(information) - 2 * log(2 * TAIL)))


def p_at_any_look(z: float, error: float) -> float:
    """Return one over the mixture's likelihood ratio, for a difference of `z` standard errors."""
    information = (_SPREAD / error) ** 2
    return exp(min(0, log1p(information) - z**2 / (1 + 1 / information)) / 2)


_FAR = 1e-300


class StandardError(NamedTuple):
    """A weighted sum's standard error, and its continuity correction: half its largest step."""

    error: float
    correction: float
    items: int
    documents: int

    def p(self, observed: float, any_look: bool) -> float:
        excess = observed - self.correction
        if excess <= 0:
            return 1.0
        tail = float(stdtr(self._freedom, -excess / self.error))
        return p_at_any_look(float(ndtri(max(tail, _FAR))), self.error) if any_look else 2 * tail

    def margin(self, any_look: bool) -> float:
        if not any_look:
            return critical_value(self.documents) * self.error + self.correction
        tail = max(float(ndtr(-boundary(self.error))), 1e-100)
        return self.correction - float(stdtrit(self._freedom, tail)) * self.error

    def plus(self, variance: float) -> Self:
        return self._replace(error=hypot(self.error, sqrt(variance)))

    def figure(self, value: float, low: float, high: float) -> Estimate:
        return Estimate(value, low, high, self.items, approximate=self.documents < FEW_UNITS)

    @property
    def _freedom(self) -> int:
        return max(self.documents - 1, 1)


def clustered(
    sample: WeightedItems, deviations: Floats, spreads: Floats, doubt: float = 1
) -> StandardError:
    """Sum residuals by document before squaring, so that what both sides share cancels.

    Items that happen to vary less than their `spreads` imply are given that much variance anyway,
    as if the items of a document were judged alike to the degree `doubt`.
    """
    weights = sample.weights
    residuals = weights * deviations
    expected = squares(np.bincount(sample.items, weights * spreads))
    shortfall = max(0, expected - squares(np.bincount(sample.items, residuals)))
    _, distinct = np.unique(sample.items, return_index=True)
    by_document = np.bincount(sample.documents[distinct])
    together = 1 + doubt * (squares(by_document) / len(distinct) - 1)
    variance = squares(np.bincount(sample.documents, residuals)) + together * shortfall
    # Residuals about fitted levels understate the variance where a few documents weigh most.
    documents = int(np.count_nonzero(by_document))
    loads = np.bincount(sample.documents, np.abs(weights))
    effective = max(float(loads.sum()) ** 2 / squares(loads), 2)
    widening = critical_value(effective) / critical_value(max(documents, 2))
    variance *= 1 + (1 - doubt) * ((widening * effective / (effective - 1)) ** 2 - 1)
    return StandardError(
        error=sqrt(max(variance, np.finfo(float).eps)),
        correction=sqrt(together) * float(np.abs(weights).max()) / 2,
        items=len(distinct),
        documents=documents,
    )


WeightedSamples = Sequence[WeightedSample]


class Contrast(NamedTuple):
    """How two estimates differ, and the two-sided p that they do not."""

    figure: Estimate
    p: float | None


class ShareDifference(NamedTuple):
    """One share less another."""

    value: float | None
    """None where it would be biased."""
    known: float
    """What the verdicts so far add to it."""
    noise: StandardError
    unknown: tuple[float, float] = (0, 0)
    """The share of each side that could still be anything."""
    shift: float | None = None
    """What was taken off for a change in judging, where one was measured."""

    def read(self, any_look: bool) -> Contrast:
        least, most = self.known - self.unknown[1], self.known + self.unknown[0]
        margin = self.noise.margin(any_look)
        limits = self.noise.figure(0, max(-1, least - margin), min(1, most + margin))
        figure = replace(limits, covered=1 - max(self.unknown)).showing(self.value, SKEWED)
        return Contrast(figure, self.noise.p(max(least, -most), any_look))


def difference(
    first: StratifiedMean, second: StratifiedMean, shifting: Shifting = unshifted
) -> ShareDifference:
    """Compare two weighted means that have verdicts in a common stratum, by a score test.

    Residuals are taken about each stratum's pooled mean. About their own means, three right
    answers against three wrong ones would show no variance at all. But then a real gap counts as
    noise, so the centres move to each side's own level as its successes and failures reach ten.
    """
    sides = first, second
    pooled = {
        name: Sample.pooled(
            [p.sample for s in sides if name in s.strata for p in s.strata[name][0]]
        )
        for name in dict.fromkeys([*first.begun, *second.begun])
    }
    pooled = dict(zip(pooled, _collapsed(list(pooled.values())), strict=True))
    about = [pooled[name] for s in sides for name, each in s.strata.items() for _ in each.parts]
    parts = [*scaled(first.parts, 1 / first.size), *scaled(second.parts, -1 / second.size)]
    doubt = max(_doubt(first.parts), _doubt(second.parts))
    centres = np.array([sample.mean for sample in about])
    for side, means in zip(sides, np.split(centres, [len(first.parts)]), strict=True):
        weights, sizes = np.array([(weight, len(sample)) for weight, sample in side.parts]).T
        expected = np.average(means, weights=weights)
        # The mix of strata varies on text like this too, which tells where most events are judged.
        mix = np.sqrt(np.minimum(1, sizes / weights)) * (means - expected)
        means += (1 - doubt) * (weighted_mean(side.parts) - expected - mix)
    noise = _noise(parts, centres.tolist(), [each.smoothed for each in about], doubt)
    shift = shifting(WeightedItems.of(parts))
    known = first.covered * weighted_mean(first.parts)
    known -= second.covered * weighted_mean(second.parts) + shift.offset
    value: float | None = known
    if first.unknown or second.unknown:
        a, b = _begun_by_both(first, second)
        filled = [*scaled(a.filled, 1 / a.size), *scaled(b.filled, -1 / b.size)]
        offset = shifting(WeightedItems.of(filled)).offset
        value = None if a.is_skewed or b.is_skewed else _total(filled) - offset
    unknown = 1 - first.covered, 1 - second.covered
    measured = shift.offset if shift.variance else None
    return ShareDifference(_clipped(value), known, noise.plus(shift.variance), unknown, measured)


def ratio(
    first: StratifiedMean,
    second: StratifiedMean,
    reason: str,
    *,
    any_look: bool = False,
    shifting: Shifting = unshifted,
) -> Contrast:
    """Compare two estimated numbers of right events by their ratio. Weights count events."""
    a, b = _begun_by_both(first, second)
    if not a.parts or not _total(b.parts):
        judged = Sample.pooled([sample for _, sample in (*first.parts, *second.parts)])
        return Contrast(Estimate.undefined(reason, len(np.unique(judged.items))), None)
    # Half an item more on each side keeps the logarithm finite, and nearly unbiased.
    above, below = (
        _total(s.parts) + float(item_weights(s.parts).max()) / 2 for s in (first, second)
    )
    offset, noise = _of_counts(first.parts, 1 / above, second.parts, 1 / below, shifting)
    factor, centre = exp(min(noise.margin(any_look), 50)), above / below / exp(offset)
    least, most = centre * below / (below + second.unknown), centre * (1 + first.unknown / above)
    low, high = least / factor, most * factor
    value = _total(a.filled) / _total(b.filled) / exp(offset)
    figure = replace(noise.figure(0, low, high), covered=min(first.covered, second.covered))
    p = noise.p(max(log(least), -log(most)), any_look)
    return Contrast(figure.showing(None if a.is_skewed or b.is_skewed else value, SKEWED), p)


def share_difference(
    first: RatioSample,
    second: RatioSample,
    units: Floats | None = None,
    shifting: Callable[[Floats], Shifting] = lambda _: unshifted,
) -> ShareDifference:
    """Compare two defined ratios of the same amounts, by a score test about their pooled value.

    `units` is as for `share`.
    """
    sides = first.narrowed(), second.narrowed()
    both = _opposed(*(WeightedItems(s.unit_weights, s.draw.items, s.draw.documents) for s in sides))
    right, tried = first.right[both.items], first.tried[both.items]
    centre, count = (first.value + second.value) / 2, float(tried.sum())
    smoothed = (centre * count + 0.5) / (count + 1)
    doubt = max(caution(min(s.value, 1 - s.value) * s.effective_units) for s in sides)
    levels = np.repeat([side.value for side in sides], [len(side.draw) for side in sides])
    deviations = right - (doubt * centre + (1 - doubt) * levels) * tried
    noise = clustered(both, deviations, np.sqrt(tried * smoothed * (1 - smoothed)), doubt)
    # One verdict can turn all the units of an item.
    noise = noise._replace(
        correction=noise.correction * sqrt(squares(tried) / count),
        items=round((first.tried if units is None else units)[np.unique(both.items)].sum()),
    )
    whole = _opposed(
        *(WeightedItems(s.unit_weights, s.draw.items, s.draw.documents) for s in (first, second))
    )
    shift = shifting(first.right - centre * first.tried)(whole)
    value = first.value - second.value - shift.offset
    measured = shift.offset if shift.variance else None
    return ShareDifference(_clipped(value), value, noise.plus(shift.variance), shift=measured)


def mean_difference(first: WeightedItems, second: WeightedItems, amounts: Floats) -> Contrast:
    """Compare the mean amounts of two draws, neither of them empty."""
    sides = [
        WeightedItems(s.weights / s.weights.sum(), s.items, s.documents) for s in (first, second)
    ]
    one, other = (side.sum(amounts) for side in sides)
    both = _opposed(*sides)
    doubt = caution(min(len(side.holding(amounts)) for side in sides))
    levels = np.repeat([one, other], [len(first), len(second)])
    deviations = amounts[both.items] - doubt * (one + other) / 2 - (1 - doubt) * levels
    noise = clustered(both, deviations, np.zeros(len(both)), doubt)
    value, margin = one - other, noise.margin(False)
    return Contrast(noise.figure(value, value - margin, value + margin), noise.p(abs(value), False))


def _begun_by_both(
    first: StratifiedMean, second: StratifiedMean
) -> tuple[StratifiedMean, StratifiedMean]:
    """Each without the strata that the other has yet to begin."""
    waiting = {n for s in (first, second) for n, each in s.strata.items() if not each.parts}
    a, b = (side.only(n for n in side.strata if n not in waiting) for side in (first, second))
    return a, b


def _of_counts(
    first: WeightedSamples, one: float, second: WeightedSamples, other: float, shifting: Shifting
) -> tuple[float, StandardError]:
    """The shift and the noise of `one` x a count of right events, less `other` x another.

    How many events a document yields is left to chance too. Squaring the credits themselves
    would take that chance from the draw alone, so what the known populations rule out comes off.
    """
    parts = [*scaled(first, one), *scaled(second, -other)]
    means = [sample.mean for _, sample in parts]
    about = [pool for side in (first, second) for pool in _collapsed([s for _, s in side])]
    doubt, draw = max(_doubt(first), _doubt(second)), WeightedItems.of(parts)
    noise = _noise(parts, [pool.mean for pool in about], [pool.smoothed for pool in about], doubt)
    credits = np.concatenate([sample.credits for _, sample in parts])
    centres = np.repeat(means, [len(sample) for _, sample in parts])
    undrawn = np.sqrt(np.maximum(0, 1 - 1 / item_weights([*first, *second])))
    variance = squares(draw.by_document(draw.weights * credits))
    variance -= squares(np.bincount(draw.items, draw.weights * centres * undrawn))
    shift = shifting(draw)
    return shift.offset, noise.plus(max(0, variance - noise.error**2) + shift.variance)


def _opposed(first: WeightedItems, second: WeightedItems) -> WeightedItems:
    return WeightedItems(
        np.concatenate([first.weights, -second.weights]),
        np.concatenate([first.items, second.items]),
        np.concatenate([first.documents, second.documents]),
    )


def _noise(
    parts: WeightedSamples, centres: Sequence[float], shares: Sequence[float], doubt: float
) -> StandardError:
    credits = np.concatenate([sample.credits for _, sample in parts])
    sizes = [len(sample) for _, sample in parts]
    share: Floats = np.repeat(shares, sizes)
    deviations = credits - np.repeat(centres, sizes)
    return clustered(WeightedItems.of(parts), deviations, np.sqrt(share * (1 - share)), doubt)


def _collapsed(strata: Sequence[Sample]) -> list[Sample]:
    """Replace each stratum that is too small to show its variance with the pool of all such."""
    pool = Sample.pooled([sample for sample in strata if len(sample) < ENOUGH_CASES])
    return [pool if len(sample) < ENOUGH_CASES else sample for sample in strata]


def _doubt(parts: WeightedSamples) -> float:
    weights, share = item_weights(parts), weighted_mean(parts)
    return caution(min(share, 1 - share) * weights.sum() ** 2 / squares(weights))


def _clipped(value: float | None) -> float | None:
    return value and max(-1, min(1, value))


def _total(parts: WeightedSamples) -> float:
    return sum(weight * sample.mean for weight, sample in parts)
