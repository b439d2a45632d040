"""Intervals and tests for statistics of counts summed over documents, by the jackknife.

Every array has a row for each document, or for each sentence where those are the clusters. Neither
the order of the rows nor rows of zeros change any result.
"""

from collections.abc import Callable
from math import inf, isfinite, log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from adjudica.model.estimate import Estimate
from adjudica.stats.contrasts import Contrast
from adjudica.stats.intervals import (
    FEW_UNITS,
    TAIL,
    Floats,
    caution,
    clopper_pearson,
    critical_value,
    outlier_step,
)

Statistic = Callable[[Floats], Floats]
"""A smooth function of column totals, which it takes in the last axis. It may divide by zero."""

_ROUNDING_ERROR = 1e-24
_MOST_GAIN = 2
"""Documents that vary less than independent cases would may count for so many times the cases."""
_LEAST_STEPS = 2
"""A difference's standard error is at least so many steps. See `outlier_step`."""


class Jackknife(NamedTuple):
    """A statistic and its variance, which is infinite if one document alone defines it."""

    value: float
    variance: float


def jackknife(counts: Floats, statistic: Statistic) -> Jackknife:
    """Return a statistic of the column totals, with its delete-one-document variance."""
    # Sums down a few long columns are several times faster when each column is contiguous.
    columns = np.ascontiguousarray(counts.T)
    rows = columns.compress(columns.any(axis=0), axis=1).T
    totals = rows.sum(axis=0)
    # Sorted, so that the order of the documents cannot touch the last digit.
    with np.errstate(divide="ignore", invalid="ignore"):
        value, replicates = float(statistic(totals)), np.sort(statistic(totals - rows))
    if len(rows) < 2 or not np.isfinite(replicates).all():
        return Jackknife(value, inf)
    deviations = replicates - replicates.sum() / len(rows)
    variance = float(deviations @ deviations) * (1 - 1 / len(rows))
    return Jackknife(value, variance if variance > _ROUNDING_ERROR else 0)


def share(successes: ArrayLike, trials: ArrayLike, reason: str) -> Estimate:
    """Estimate total successes over total trials. With several columns, their shares' mean.

    The estimate is undefined for `reason` if a column has no trials.
    """
    successes, trials = _columns(successes), _columns(trials)
    if not _has_cases(trials):
        return Estimate.undefined(reason)
    return as_share(jackknife(np.hstack([successes, trials]), mean_ratio), trials)


def as_share(estimate: Jackknife, trials: Floats) -> Estimate:
    """Give a statistic from 0 to 1 a Clopper-Pearson interval on its effective sample size.

    That size is never under the number of documents, less for unequal sizes, and is just that where
    they show no variance. The statistic weighs each column of `trials` alike.
    """
    value, variance = estimate
    totals, documents = trials.sum(axis=0), _effective_documents(trials)
    cases = len(totals) ** 2 / float((1 / totals).sum())
    size = documents
    if variance:
        size = value * (1 - value) / (variance + outlier_step(value, documents) ** 2)
        size *= (critical_value(cases) / critical_value(documents)) ** 2
        doubt = caution(min(value, 1 - value) * cases)
        size = max(documents, min(size, _MOST_GAIN * cases, documents / doubt if doubt else inf))
    count = round(totals.sum())
    return Estimate(value, *clopper_pearson(value, size), count, approximate=_are_few(trials))


def ratio(numerators: ArrayLike, denominators: ArrayLike, n: int, reason: str) -> Estimate:
    """Estimate a ratio of totals that may pass 1. With several columns, their ratios' mean.

    `n` is the count to report. The estimate is undefined for `reason` if a denominator is zero.
    """
    numerators, denominators = _columns(numerators), _columns(denominators)
    if not _has_cases(denominators):
        return Estimate.undefined(reason, n)
    counts = np.hstack([numerators, denominators])
    value, variance = jackknife(counts, mean_ratio)
    doubt = caution(min(_documents(numerators - denominators), numerators.sum())) if variance else 1
    # So many documents of a kind may be expected where a sample happens to hold none.
    room = doubt * -log(TAIL) * max(1, value) / _documents(denominators)
    low, high = max(0, value - room), value + room
    if variance and value:
        # The ratio is the odds of a share, so it takes that share's interval.
        documents = _effective_documents(denominators)
        size = value * (1 + value) ** 2 / (variance + (value * outlier_step(0.5, documents)) ** 2)
        size *= (critical_value(inf) / critical_value(documents)) ** 2
        least, most = clopper_pearson(value / (1 + value), max(size, 1 + value))
        low, high = min(low, least / (1 - least)), max(high, most / (1 - most))
    return Estimate(value, low, high, n, approximate=_are_few(counts))


def paired_difference(first: ArrayLike, second: ArrayLike, reason: str) -> Contrast:
    """Test one share less another on the same documents. A row holds successes and trials.

    The interval holds the differences that the test does not reject, so it excludes zero just when
    p is under 0.05. The test is Student's t on the jackknife variance. Where the documents show
    little variance, a difference must also outweigh documents that the sample could have missed.
    """
    sides = _columns(first), _columns(second)
    counts = np.hstack(sides)
    n = _documents(counts)
    if not (n and _has_cases(counts[:, 1::2])):
        return Contrast(Estimate.undefined(reason, n), None)
    value, variance = jackknife(counts, lambda t: t[..., 0] / t[..., 1] - t[..., 2] / t[..., 3])
    if not isfinite(variance):
        return Contrast(Estimate(value, -1, 1, n, approximate=True), 1.0)
    units = min(_effective_documents(side[:, 1:]) for side in sides)
    totals = [side.sum(axis=0).tolist() for side in sides]
    step = outlier_step(sum(successes / trials for successes, trials in totals) / 2, units)
    error = max(sqrt(variance + step**2), _LEAST_STEPS * step, _ROUNDING_ERROR)
    margin = critical_value(units) * error
    p = 2 * float(stdtr(max(units - 1, 1), -abs(value) / error))

    outcomes = (min(successes, trials - successes) for successes, trials in totals)
    doubt = caution(min(_documents(sides[0] - sides[1]), *outcomes)) if variance else 1
    if reach := doubt * (1 + abs(value)):
        # A share u of all documents, each as far the other way as can be, takes back u x reach.
        # The sample lacks them with chance (1 - u) ** documents.
        documents = min(map(_documents, sides))
        margin = max(margin, reach * (1 - TAIL ** (1 / documents)))
        p = max(p, 2 * max(0, 1 - abs(value) / reach) ** documents)
    low, high = max(-1, value - margin), min(1, value + margin)
    return Contrast(Estimate(value, low, high, n, approximate=n < FEW_UNITS), min(1.0, p))


def mean_ratio(totals: Floats) -> Floats:
    """Return the mean of the ratios of the first half of the totals to the second."""
    half = totals.shape[-1] // 2
    return np.asarray((totals[..., :half] / totals[..., half:]).sum(axis=-1) / half)


def _effective_documents(trials: Floats) -> float:
    """Return Kish's number of equal documents that these unequal ones are worth."""
    weights = 1 / trials.sum(axis=0)
    # The products of whole counts add up exactly, in any order.
    return float(len(weights) ** 2 / (weights @ (trials.T @ trials) @ weights))


def _columns(counts: ArrayLike) -> Floats:
    values = np.asarray(counts, dtype=float, order="F")
    return values[:, None] if values.ndim == 1 else values


def _has_cases(counts: Floats) -> bool:
    return bool(counts.size) and all(counts.sum(axis=0).tolist())


def _documents(counts: Floats) -> int:
    return int(np.count_nonzero(counts.any(axis=1)))


def _are_few(counts: Floats) -> bool:
    return _documents(counts) < FEW_UNITS
