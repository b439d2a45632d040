"""Scores that make an estimate more exact, and cannot bias it however wrong they are.

This is prediction-powered inference (Angelopoulos and others 2023), with the slopes fitted. A
score is known for every event, or, like a model's verdict, for a larger sample of them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from adjudica.model.estimate import Estimate
from adjudica.stats.contrasts import ShareDifference
from adjudica.stats.intervals import Floats, Ints, clopper_pearson, sum_of_squares


class ScoredSample(NamedTuple):
    """The judged items of one part of a stratum."""

    weights: Floats
    """What each counts for in the overall precision."""
    errors: Floats
    """Each one's credit less the stratum's precision, and 0 if it is garbled."""
    excess: Floats
    """A row for each, with a column for each score: the score less its mean in the stratum."""
    documents: Ints
    judged_share: float
    """Of the events that the part stands for."""


class FirstPhase(NamedTuple):
    """The larger sample in one stratum, from which a score's mean was taken."""

    column: int
    weight: float
    """What each of its items counts for in the overall precision."""
    excess: Floats
    documents: Ints


class ControlVariate(NamedTuple):
    """What scores do to a plain estimate. Each array has an error's share for each document."""

    offset: float
    """To add to the plain estimate."""
    plain: Floats
    assisted: Floats
    of_events: Floats
    """The error of the mean score of all events, which varies on text like this."""
    miss: float
    """The variance of one imagined miss, so that a score that has been right is not trusted."""
    explained: float = 0
    """The share of the variance that would go if the scored events were endless."""

    @property
    def variance(self) -> float:
        """The assisted estimate's, as a share of the plain one's."""
        left = sum_of_squares(self.assisted) + sum_of_squares(self.of_events)
        return (left + self.miss) / (sum_of_squares(self.plain) + self.miss)

    def minus(self, other: "ControlVariate") -> "ControlVariate":
        """Return that of a difference, in which what two systems share cancels."""
        return ControlVariate(
            self.offset - other.offset,
            self.plain - other.plain,
            self.assisted - other.assisted,
            self.of_events - other.of_events,
            self.miss + other.miss,
        )

    def apply(self, plain: float, effective: float, count: int) -> Estimate:
        """Return the assisted estimate. The plain interval rests on the count `effective`."""
        value = min(1, max(0, plain + self.offset))
        return Estimate(value, *clopper_pearson(value, effective / self.variance), count)

    def adjust(self, gap: ShareDifference) -> ShareDifference:
        """Return the assisted form of a plain difference."""
        error, factor = gap.standard_error, self.variance**0.5
        return gap._replace(
            value=None if gap.value is None else max(-1, min(1, gap.value + self.offset)),
            known=gap.known + self.offset,
            standard_error=error._replace(error=error.error * factor),
        )


def fit_control_variate(
    parts: Sequence[ScoredSample], first_phases: Sequence[FirstPhase], document_count: int
) -> ControlVariate:
    """Fit scores together within strata. Those with no first phase are known for every event."""
    weights, errors, excess, documents = (
        np.concatenate([part[field] for part in parts]) for field in range(4)
    )
    sizes = np.array([len(part.weights) for part in parts])
    starts = np.cumsum(sizes) - sizes

    def centred(values: Floats) -> Floats:
        means = (np.add.reduceat(values, starts).T / sizes).T
        return np.asarray(values - np.repeat(means, sizes, axis=0))

    def by_document(values: Floats) -> Floats:
        return np.bincount(documents, weights * values, document_count).astype(float)

    scores, errors = centred(excess), centred(errors)
    slopes = _slopes(scores, errors, np.repeat(sizes / np.maximum(sizes - 1, 1), sizes))
    fitted = (slopes * excess).sum(axis=1)
    plain, assisted = by_document(errors), by_document(centred(errors - fitted))
    miss = float(np.mean(weights**2))
    explained = max(0, 1 - (sum_of_squares(assisted) + miss) / (sum_of_squares(plain) + miss))
    is_known, mean_slopes = np.ones(excess.shape[1], dtype=bool), slopes.mean(axis=0)
    for column, weight, values, where in first_phases:
        assisted += weight * mean_slopes[column] * np.bincount(where, values, document_count)
        is_known[column] = False
    judged = np.repeat([part.judged_share for part in parts], sizes)
    of_events = by_document((slopes * scores)[:, is_known].sum(axis=1) * np.sqrt(judged))
    return ControlVariate(-float(weights @ fitted), plain, assisted, of_events, miss, explained)


def _slopes(scores: Floats, errors: Floats, inflation: Floats) -> Floats:
    """Return for each item the slopes that the others give, so that no item corrects itself.

    They are shrunk by what chance alone would show, which keeps useless scores from costing much.
    """
    scales = np.sqrt(np.square(scores).sum(axis=0))
    varies = scales > 1e-9
    slopes, count = np.zeros_like(scores), int(varies.sum())
    freedom = float((1 / inflation[inflation > 1]).sum()) - 1 - count
    if not count or freedom <= 0:
        return slopes
    x = scores[:, varies] / scales[varies]
    xx = x.T @ x - inflation[:, None, None] * x[:, :, None] * x[:, None, :]
    xy = x.T @ errors - (inflation * errors)[:, None] * x
    yy = errors @ errors - inflation * errors**2
    # A little is added to the diagonal, as a score may vary in one item alone, or equal another.
    fitted = np.linalg.solve(xx + 1e-9 * np.eye(count), xy[:, :, None])[:, :, 0]
    explained = np.maximum((fitted * xy).sum(axis=1), 1e-300)
    chance = count * np.maximum(yy - explained, 0) / max(freedom, 1)
    slopes[:, varies] = fitted / scales[varies] * np.clip(1 - chance / explained, 0, 1)[:, None]
    return slopes
