"""Totals, means and ratios of amounts that items hold, such as the right arguments of an event.

Amounts are never negative, and are indexed by item number. Residuals are summed by document, and
are not centred within strata: that errs a little wide, but holds for strata of one or two items.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import gammaincinv

from adjudica.model.estimate import Estimate
from adjudica.stats.intervals import (
    FEW_UNITS,
    TAIL,
    Floats,
    Ints,
    Sample,
    WeightedSample,
    caution,
    clopper_pearson,
    clustering_effect,
    critical_value,
    item_weights,
    sum_of_squares,
)


@dataclass(frozen=True)
class WeightedItems:
    """Sampled items, each with the number of the population's items that it stands for."""

    weights: Floats
    items: Ints
    documents: Ints

    @classmethod
    def of(cls, parts: Sequence[WeightedSample]) -> Self:
        """Pool strata, dividing each one's weight among its items."""
        pooled = Sample.pooled([sample for _, sample in parts])
        return cls(item_weights(parts) if parts else np.empty(0), pooled.items, pooled.documents)

    def __len__(self) -> int:
        return len(self.items)

    def holding(self, amounts: Floats) -> Self:
        """Return the items that have some of an amount, with the weights that they had."""
        nonzero = amounts[self.items] > 0
        return type(self)(self.weights[nonzero], self.items[nonzero], self.documents[nonzero])

    def sum(self, amounts: Floats) -> float:
        return float(self.weights @ amounts[self.items])

    def by_document(self, values: Floats) -> Floats:
        """Add up values that are in the order of this draw's items."""
        return np.bincount(self.documents, values).astype(float)


class RatioSample(NamedTuple):
    """Of the `tried` units that each item holds, so many are `right`. Both may be fractional."""

    draw: WeightedItems
    right: Floats
    tried: Floats

    @property
    def defined(self) -> bool:
        return self.draw.sum(self.tried) > 0

    @property
    def value(self) -> float:
        return min(1, self.draw.sum(self.right) / self.draw.sum(self.tried))

    @property
    def unit_weights(self) -> Floats:
        """Return what one unit of each item counts for in the ratio."""
        return self.draw.weights / self.draw.sum(self.tried)

    @property
    def effective_units(self) -> float:
        """Return Kish's number of equally weighted units that these are worth."""
        return 1 / float(self.unit_weights**2 @ self.tried[self.draw.items])

    def residuals(self, centre: float) -> Floats:
        items = self.draw.items
        return self.unit_weights * (self.right[items] - centre * self.tried[items])

    @property
    def variance(self) -> float:
        """Return the linearised variance, with residuals summed by document."""
        return sum_of_squares(self.draw.by_document(self.residuals(self.value)))

    def without_empty(self) -> Self:
        """Drop the items that hold no unit, and so say nothing."""
        return self._replace(draw=self.draw.holding(self.tried))


def share(ratio: RatioSample, reason: str, units: Floats | None = None) -> Estimate:
    """Return a weighted ratio with its Korn-Graubard interval.

    `units` gives each item's whole units for the reported count, where `tried` is fractional.
    """
    if not ratio.defined:
        return Estimate.undefined(reason)
    ratio = ratio.without_empty()
    count = round((ratio.tried if units is None else units)[ratio.draw.items].sum())
    bounds = clopper_pearson(ratio.value, _effective_count(ratio))
    return Estimate(ratio.value, *bounds, count, approximate=len(ratio.draw) < FEW_UNITS)


def total(
    draw: WeightedItems, amounts: Floats, reason: str, most: Floats | None = None
) -> Estimate:
    """Return the population's total with a gamma interval, which is skewed as counts are.

    The interval leaves room for one more document unlike those seen, whose items hold `most`.
    That room shrinks to half as the items that hold some of the amount reach ten.
    """
    if not draw:
        return Estimate.undefined(reason)
    value, observed = draw.sum(amounts), amounts[draw.items]
    ceilings = np.maximum(observed if most is None else most[draw.items], 1)
    sizes = draw.by_document(draw.weights * ceilings)
    step = sum_of_squares(sizes) / sizes.sum()
    residuals = draw.weights * (observed - value / draw.weights.sum())
    widening = critical_value(max(sizes.sum() / step, 3)) / critical_value(np.inf)
    step *= (1 + caution(int(np.count_nonzero(observed)))) / 2
    variance = sum_of_squares(draw.by_document(residuals)) * widening**2 + step**2
    low = _gamma(value, variance, TAIL) if value else 0
    high = _gamma(value + step, variance, 1 - TAIL)
    return Estimate(
        value, low, max(high, value + step), len(draw), approximate=len(draw) < FEW_UNITS
    )


def mean(draw: WeightedItems, amounts: Floats, reason: str) -> Estimate:
    """Return the population's mean amount for an item, with the interval of `total`."""
    if not draw:
        return Estimate.undefined(reason)
    return total(
        WeightedItems(draw.weights / draw.weights.sum(), draw.items, draw.documents), amounts, ""
    )


def _effective_count(ratio: RatioSample) -> float:
    """Return a count between that of documents and that of units, less for unequal weights."""
    weights, tried = ratio.unit_weights, ratio.tried[ratio.draw.items]
    unit_count = ratio.effective_units
    return unit_count / clustering_effect(
        ratio.value,
        variances=(ratio.variance, ratio.value * (1 - ratio.value) / unit_count),
        counts=(1 / sum_of_squares(ratio.draw.by_document(weights * tried)), unit_count),
        one_error=float(weights**4 @ tried**2) * unit_count,
    )


def _gamma(centre: float, variance: float, quantile: float) -> float:
    return float(gammaincinv(centre**2 / variance, quantile)) * variance / centre
