"""Differences and ratios of two estimates whose samples share items and documents.

The standard errors sum residuals by document, and take in any shift in judging that repeated items
measured. Each result can be read once, or as a confidence sequence that holds at every look.
"""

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
    sum_of_squares,
    weighted_mean,
)
from adjudica.stats.stratified import SKEWED, StratifiedMean, scale_weights, strata_not_begun

WeightedSamples = Sequence[WeightedSample]
_SPREAD = 0.15
"""The spread of the differences that the mixture expects. Tuning it to data voids the guarantee."""
_SMALLEST_TAIL = 1e-300
_NO_VARIANCE = float(np.finfo(float).eps)


class Shift(NamedTuple):
    """What the time of judging adds to a weighted sum."""

    offset: float = 0
    variance: float = 0


ShiftEstimator = Callable[[WeightedItems], Shift]


def no_shift(_: WeightedItems) -> Shift:
    return Shift()


@dataclass(frozen=True)
class Repeats:
    """Holds the items that were judged again after an extension, to measure a shift in judging."""

    eras: Ints
    """For each judged item, how many extensions came before its verdict."""
    strata: Ints
    """For each judged item."""
    first: Ints
    again: Ints
    """The numbers of the items that were judged twice over, and of their repeats."""

    def of(self, amounts: Floats) -> ShiftEstimator:
        """Return an estimator of the shift in `amounts`, which has a value or NaN by item."""
        changes = amounts[self.again] - amounts[self.first]
        if not (usable := ~np.isnan(changes)).any():
            return no_shift
        measured = Repeats(self.eras, self.strata, self.first[usable], self.again[usable])
        return lambda contrast: measured._shift(contrast, changes[usable])

    def _shift(self, contrast: WeightedItems, changes: Floats) -> Shift:
        """Refer each era's verdicts to earlier ones, by the repeats of their own stratum if any."""
        loads = np.zeros((self.eras.max() + 1, self.strata.max() + 1))
        np.add.at(loads, (self.eras[contrast.items], self.strata[contrast.items]), contrast.weights)
        offset = variance = 0.0
        for era in range(len(loads) - 1, 0, -1):
            if not (in_era := self.eras[self.again] == era).any():
                continue
            strata, seen = self.strata[self.again[in_era]], changes[in_era]
            counts = np.bincount(strata, minlength=loads.shape[1])
            weights = loads[era, strata] / counts[strata] + loads[era, counts == 0].sum() / len(
                seen
            )
            offset += float(weights @ seen)
            # One imagined change, so that a few equal verdicts do not pass for no shift.
            variance += (
                sum_of_squares(weights) * (sum_of_squares(seen - seen.mean()) + 1) / len(seen)
            )
            np.add.at(loads, (self.eras[self.first[in_era]], strata), weights)
        return Shift(offset, variance)


def sequential_boundary(error: float) -> float:
    """Return the multiple of the standard error that no look crosses, 95 times in 100.

    This is the normal mixture boundary of Howard and others (2021), on an estimated standard error
    as in Waudby-Smith and others (2024). The estimate may grow more exact at any pace, as long as
    its samples only grow.
    """
    information = (_SPREAD / error) ** 2
    return sqrt((1 + 1 / information) * (log1p(information) - 2 * log(2 * TAIL)))


def p_at_any_look(z: float, error: float) -> float:
    """Return one over the mixture's likelihood ratio, for a difference of `z` standard errors."""
    information = (_SPREAD / error) ** 2
    return exp(min(0, log1p(information) - z**2 / (1 + 1 / information)) / 2)


class StandardError(NamedTuple):
    """A weighted sum's standard error, and its continuity correction: half its largest step."""

    error: float
    correction: float
    items: int
    documents: int

    def p(self, observed: float, any_look: bool) -> float:
        """Return the two-sided p of an absolute difference."""
        excess = observed - self.correction
        if excess <= 0:
            return 1.0
        tail = float(stdtr(self._freedom, -excess / self.error))
        return (
            p_at_any_look(float(ndtri(max(tail, _SMALLEST_TAIL))), self.error)
            if any_look
            else 2 * tail
        )

    def margin(self, any_look: bool) -> float:
        """Return the least absolute difference whose p is 0.05."""
        if not any_look:
            return critical_value(self.documents) * self.error + self.correction
        tail = max(float(ndtr(-sequential_boundary(self.error))), 1e-100)
        return self.correction - float(stdtrit(self._freedom, tail)) * self.error

    def plus(self, variance: float) -> Self:
        return self._replace(error=hypot(self.error, sqrt(variance)))

    def estimate(self, value: float, low: float, high: float) -> Estimate:
        return Estimate(value, low, high, self.items, approximate=self.documents < FEW_UNITS)

    @property
    def _freedom(self) -> int:
        return max(self.documents - 1, 1)


def clustered_error(
    sample: WeightedItems, deviations: Floats, spreads: Floats, doubt: float = 1
) -> StandardError:
    """Sum residuals by document before squaring, so that what both sides share cancels.

    Items that happen to vary less than their `spreads` imply are given that much variance anyway,
    as if the items of a document were judged alike to the degree `doubt`.
    """
    weights = sample.weights
    residuals = weights * deviations
    expected = sum_of_squares(np.bincount(sample.items, weights * spreads))
    shortfall = max(0, expected - sum_of_squares(np.bincount(sample.items, residuals)))
    _, distinct = np.unique(sample.items, return_index=True)
    by_document = np.bincount(sample.documents[distinct])
    together = 1 + doubt * (sum_of_squares(by_document) / len(distinct) - 1)
    variance = sum_of_squares(np.bincount(sample.documents, residuals)) + together * shortfall
    # Residuals about fitted levels understate the variance where a few documents weigh most.
    documents = int(np.count_nonzero(by_document))
    loads = np.bincount(sample.documents, np.abs(weights))
    effective = max(float(loads.sum()) ** 2 / sum_of_squares(loads), 2)
    widening = critical_value(effective) / critical_value(max(documents, 2))
    variance *= 1 + (1 - doubt) * ((widening * effective / (effective - 1)) ** 2 - 1)
    correction = sqrt(together) * float(np.abs(weights).max()) / 2
    if variance < _NO_VARIANCE:
        # The sample could lack this share of documents, on which the two sides differ.
        correction = max(correction, float(loads.sum()) / 2 * (1 - TAIL ** (1 / documents)))
    return StandardError(
        error=sqrt(max(variance, _NO_VARIANCE)),
        correction=correction,
        items=len(distinct),
        documents=documents,
    )


class Contrast(NamedTuple):
    """How two estimates differ, and the two-sided p that they do not."""

    estimate: Estimate
    p: float | None


class ShareDifference(NamedTuple):
    """One share less another."""

    value: float | None
    """The point value, or None where it would be biased."""
    known: float
    """What the verdicts so far add to it."""
    standard_error: StandardError
    unknown: tuple[float, float] = (0, 0)
    """The share of each side that could still be anything."""
    shift: float | None = None
    """What was taken off for a change in judging, where one was measured."""

    def read(self, any_look: bool) -> Contrast:
        """Return the interval and the test, as a confidence sequence if `any_look`."""
        least, most = self.known - self.unknown[1], self.known + self.unknown[0]
        margin = self.standard_error.margin(any_look)
        bounds = self.standard_error.estimate(0, max(-1, least - margin), min(1, most + margin))
        estimate = replace(bounds, covered=1 - max(self.unknown)).with_value(self.value, SKEWED)
        return Contrast(estimate, self.standard_error.p(max(least, -most), any_look))


def difference(
    first: StratifiedMean, second: StratifiedMean, shifting: ShiftEstimator = no_shift
) -> ShareDifference:
    """Compare two weighted means by a t test. They need not have the same strata.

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
    pooled = dict(zip(pooled, _collapse_small(list(pooled.values())), strict=True))
    pools = [
        pooled[name] for s in sides for name, stratum in s.strata.items() for _ in stratum.parts
    ]
    parts = [
        *scale_weights(first.parts, 1 / first.size),
        *scale_weights(second.parts, -1 / second.size),
    ]
    doubt = max(_doubt(first.parts), _doubt(second.parts))
    centres = np.array([sample.mean for sample in pools])
    for side, means in zip(sides, np.split(centres, [len(first.parts)]), strict=True):
        weights, sizes = np.array([(weight, len(sample)) for weight, sample in side.parts]).T
        expected = np.average(means, weights=weights)
        # The mix of strata varies on text like this too, which matters once most events are judged.
        mix = np.sqrt(np.minimum(1, sizes / weights)) * (means - expected)
        means += (1 - doubt) * (weighted_mean(side.parts) - expected) - mix
    error = _standard_error(parts, centres.tolist(), [pool.smoothed for pool in pools], doubt)
    shift = shifting(WeightedItems.of(parts))
    known = first.covered * weighted_mean(first.parts)
    known -= second.covered * weighted_mean(second.parts) + shift.offset
    value: float | None = known
    if first.unknown or second.unknown:
        a, b = _begun_by_both(first, second)
        filled = [*scale_weights(a.filled, 1 / a.size), *scale_weights(b.filled, -1 / b.size)]
        offset = shifting(WeightedItems.of(filled)).offset
        value = None if a.is_skewed or b.is_skewed else _total(filled) - offset
    unknown = 1 - first.covered, 1 - second.covered
    measured = shift.offset if shift.variance else None
    return ShareDifference(_clip(value), known, error.plus(shift.variance), unknown, measured)


def ratio(
    first: StratifiedMean,
    second: StratifiedMean,
    reason: str,
    *,
    any_look: bool = False,
    shifting: ShiftEstimator = no_shift,
) -> Contrast:
    """Compare two estimated numbers of right events by their ratio. Weights count events."""
    a, b = _begun_by_both(first, second)
    if not a.parts or not _total(b.parts):
        judged = Sample.pooled([sample for _, sample in (*first.parts, *second.parts)])
        return Contrast(Estimate.undefined(reason, len(np.unique(judged.items))), None)
    # Half an item more on each side keeps the logarithm finite, and nearly unbiased.
    numerator, denominator = (
        _total(s.parts) + float(item_weights(s.parts).max()) / 2 for s in (first, second)
    )
    offset, standard_error = _count_error(
        first.parts, 1 / numerator, second.parts, 1 / denominator, shifting
    )
    factor, centre = (
        exp(min(standard_error.margin(any_look), 50)),
        numerator / denominator / exp(offset),
    )
    least, most = (
        centre * denominator / (denominator + second.unknown),
        centre * (1 + first.unknown / numerator),
    )
    low, high = least / factor, most * factor
    value = _total(a.filled) / _total(b.filled) / exp(offset)
    estimate = replace(
        standard_error.estimate(0, low, high), covered=min(first.covered, second.covered)
    )
    p = standard_error.p(max(log(least), -log(most)), any_look)
    return Contrast(estimate.with_value(None if a.is_skewed or b.is_skewed else value, SKEWED), p)


def share_difference(
    first: RatioSample,
    second: RatioSample,
    units: Floats | None = None,
    shifting: Callable[[Floats], ShiftEstimator] = lambda _: no_shift,
) -> ShareDifference:
    """Compare two defined ratios of the same amounts, with residuals as in `difference`.

    `units` is as for `share`.
    """
    sides = first.without_empty(), second.without_empty()
    opposed = _signed_union(
        *(WeightedItems(s.unit_weights, s.draw.items, s.draw.documents) for s in sides)
    )
    right, tried = first.right[opposed.items], first.tried[opposed.items]
    centre, count = (first.value + second.value) / 2, float(tried.sum())
    smoothed = (centre * count + 0.5) / (count + 1)
    doubt = max(caution(min(s.value, 1 - s.value) * s.effective_units) for s in sides)
    levels = np.repeat([side.value for side in sides], [len(side.draw) for side in sides])
    deviations = right - (doubt * centre + (1 - doubt) * levels) * tried
    error = clustered_error(opposed, deviations, np.sqrt(tried * smoothed * (1 - smoothed)), doubt)
    # One verdict can turn all the units of an item.
    error = error._replace(
        correction=error.correction * sqrt(sum_of_squares(tried) / count),
        items=round((first.tried if units is None else units)[np.unique(opposed.items)].sum()),
    )
    whole = _signed_union(
        *(WeightedItems(s.unit_weights, s.draw.items, s.draw.documents) for s in (first, second))
    )
    shift = shifting(first.right - centre * first.tried)(whole)
    value = first.value - second.value - shift.offset
    measured = shift.offset if shift.variance else None
    return ShareDifference(_clip(value), value, error.plus(shift.variance), shift=measured)


def mean_difference(first: WeightedItems, second: WeightedItems, amounts: Floats) -> Contrast:
    """Compare the mean amounts of two draws, neither of them empty."""
    sides = [
        WeightedItems(s.weights / s.weights.sum(), s.items, s.documents) for s in (first, second)
    ]
    first_mean, second_mean = (side.sum(amounts) for side in sides)
    opposed = _signed_union(*sides)
    doubt = caution(min(len(side.holding(amounts)) for side in sides))
    levels = np.repeat([first_mean, second_mean], [len(first), len(second)])
    deviations = (
        amounts[opposed.items] - doubt * (first_mean + second_mean) / 2 - (1 - doubt) * levels
    )
    error = clustered_error(opposed, deviations, np.zeros(len(opposed)), doubt)
    value, margin = first_mean - second_mean, error.margin(False)
    return Contrast(
        error.estimate(value, value - margin, value + margin), error.p(abs(value), False)
    )


def _begun_by_both(
    first: StratifiedMean, second: StratifiedMean
) -> tuple[StratifiedMean, StratifiedMean]:
    """Return both without the strata that either has yet to begin."""
    waiting = strata_not_begun((first, second))
    a, b = (side.only(n for n in side.strata if n not in waiting) for side in (first, second))
    return a, b


def _count_error(
    first: WeightedSamples,
    first_scale: float,
    second: WeightedSamples,
    second_scale: float,
    shifting: ShiftEstimator,
) -> tuple[float, StandardError]:
    """Return the shift and standard error of a difference of scaled counts of right events.

    How many events a document yields is left to chance too. Squaring the credits themselves would
    take that chance from the draw alone, so what the known populations rule out comes off.
    """
    parts = [*scale_weights(first, first_scale), *scale_weights(second, -second_scale)]
    means = [sample.mean for _, sample in parts]
    pools = [pool for side in (first, second) for pool in _collapse_small([s for _, s in side])]
    doubt, draw = max(_doubt(first), _doubt(second)), WeightedItems.of(parts)
    standard_error = _standard_error(
        parts, [pool.mean for pool in pools], [pool.smoothed for pool in pools], doubt
    )
    credits = np.concatenate([sample.credits for _, sample in parts])
    centres = np.repeat(means, [len(sample) for _, sample in parts])
    undrawn = np.sqrt(np.maximum(0, 1 - 1 / item_weights([*first, *second])))
    variance = sum_of_squares(draw.by_document(draw.weights * credits))
    variance -= sum_of_squares(np.bincount(draw.items, draw.weights * centres * undrawn))
    shift = shifting(draw)
    return shift.offset, standard_error.plus(
        max(0, variance - standard_error.error**2) + shift.variance
    )


def _signed_union(first: WeightedItems, second: WeightedItems) -> WeightedItems:
    return WeightedItems(
        np.concatenate([first.weights, -second.weights]),
        np.concatenate([first.items, second.items]),
        np.concatenate([first.documents, second.documents]),
    )


def _standard_error(
    parts: WeightedSamples, centres: Sequence[float], shares: Sequence[float], doubt: float
) -> StandardError:
    credits = np.concatenate([sample.credits for _, sample in parts])
    sizes = [len(sample) for _, sample in parts]
    share: Floats = np.repeat(shares, sizes)
    deviations = credits - np.repeat(centres, sizes)
    return clustered_error(WeightedItems.of(parts), deviations, np.sqrt(share * (1 - share)), doubt)


def _collapse_small(strata: Sequence[Sample]) -> list[Sample]:
    """Replace each stratum that is too small to show its variance with the pool of all such."""
    pool = Sample.pooled([sample for sample in strata if len(sample) < ENOUGH_CASES])
    return [pool if len(sample) < ENOUGH_CASES else sample for sample in strata]


def _doubt(parts: WeightedSamples) -> float:
    weights, share = item_weights(parts), weighted_mean(parts)
    return caution(min(share, 1 - share) * weights.sum() ** 2 / sum_of_squares(weights))


def _clip(value: float | None) -> float | None:
    return value and max(-1, min(1, value))


def _total(parts: WeightedSamples) -> float:
    return sum(weight * sample.mean for weight, sample in parts)
