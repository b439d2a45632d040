"""Intervals for any statistic of summed counts, by resampling whole units."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from adjudica.model.estimate import Estimate
from adjudica.stats.intervals import FEW_UNITS, TAIL, Floats, clopper_pearson, critical_value

Statistic = Callable[[Floats], ArrayLike]

RESAMPLES = 1000
_BATCH = 100
_UNSEEN = -float(np.log(TAIL))
"""How many cases of something may be expected when a sample happens to hold none."""


def resampled(
    counts: ArrayLike,
    statistic: Statistic,
    n: int,
    *,
    share: bool = True,
    reason: str = "nothing to count",
) -> Estimate:
    """Return `statistic` of the column totals of `counts`, which has a row for each unit.

    The statistic takes totals in its last axis and may divide by zero: the figure is then undefined
    for `reason`. `n` is the number of cases behind it. Pass `share=False` for one that can leave
    0 to 1, such as a ratio. Neither the order of the rows nor the run changes the result.
    """
    rows = np.asarray(counts, dtype=float)
    if not len(rows) or not n:
        return Estimate.undefined(reason, n)
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(np.asarray(statistic(rows.sum(axis=0))))
        if not np.isfinite(value):
            return Estimate.undefined(reason, n)
        rows = rows[rows.any(axis=1)] if rows.any() else rows
        values = np.asarray(statistic(_resampled_totals(rows)), dtype=float)
    values = values[np.isfinite(values)]
    limits = _share_limits if share else _percentile_limits
    doubtful = len(rows) < FEW_UNITS or len(values) < RESAMPLES * (1 - TAIL)
    return Estimate(value, *limits(value, values, len(rows), n), n, approximate=doubtful)


def _resampled_totals(rows: Floats) -> Floats:
    # Equal rows are drawn as one, so the cost follows the kinds of unit and not their number.
    kinds, frequencies = np.unique(rows, axis=0, return_counts=True)
    random = np.random.default_rng(0)
    batches = range(RESAMPLES // _BATCH)
    chances = frequencies / len(rows)
    return np.vstack([random.multinomial(len(rows), chances, _BATCH) @ kinds for _ in batches])


def _share_limits(value: float, values: Floats, units: int, n: int) -> tuple[float, float]:
    """Korn-Graubard on the resampled variance, since percentiles fail near 0 and 1."""
    variance = float(values.var()) * _widening(units) ** 2
    if variance < 1e-20 or not 0 < value < 1:
        return clopper_pearson(value, min(units, n))
    return clopper_pearson(value, max(1, min(value * (1 - value) / variance, n)))


def _percentile_limits(value: float, values: Floats, units: int, n: int) -> tuple[float, float]:
    """Hesterberg's expanded percentiles, with room for cases that the sample happens to lack."""
    tail = float(ndtr(-critical_value(np.inf) * _widening(units)))
    low, high = np.quantile(values, [tail, 1 - tail])
    room = _UNSEEN * max(1, abs(value)) / min(units, n)
    floor = 0 if values.min() >= 0 else -np.inf
    return float(max(floor, min(low, value - room))), float(max(high, value + room))


def _widening(units: int) -> float:
    """By how much resampling few units understates an interval."""
    shrinkage = units / max(units - 1, 1)
    return float(np.sqrt(shrinkage)) * critical_value(units) / critical_value(np.inf)
