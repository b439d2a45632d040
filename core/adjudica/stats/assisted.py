"""A precision made more exact by a score that every event has: a control variate within strata.

This is prediction-powered inference (Angelopoulos and others 2023), with the slope fitted.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from adjudica.model.estimate import Estimate
from adjudica.stats.intervals import Floats, Ints, clopper_pearson, squares

LEAST_VERDICTS = 30


class ScoredSample(NamedTuple):
    """The judged items of one part of a stratum."""

    weights: Floats
    """What each counts for in the overall precision."""
    errors: Floats
    """Each one's credit less the stratum's precision, and 0 if it is garbled."""
    excess: Floats
    """Each one's score less the mean score of all the stratum's events."""
    documents: Ints
    judged_share: float
    """Of the events that the part stands for."""


class ControlVariate(NamedTuple):
    offset: float
    """To add to the plain estimate."""
    variance: float
    """As a share of the plain estimate's."""
    explained: float
    """The share of the variance that would go if the events were endless."""

    def applied(self, plain: float, effective: float, count: int) -> Estimate:
        """`effective` is the count that the plain interval rests on."""
        value = min(1, max(0, plain + self.offset))
        return Estimate(value, *clopper_pearson(value, effective / self.variance), count)


def help_of(parts: Sequence[ScoredSample]) -> ControlVariate:
    weights, errors, excess, documents = (
        np.concatenate([part[field] for part in parts]) for field in range(4)
    )
    sizes = np.array([len(part.weights) for part in parts])
    which = np.repeat(np.arange(len(parts)), sizes)

    def centred(values: Floats) -> Floats:
        means: Floats = np.bincount(which, values) / sizes
        return values - means[which]

    def by_document(values: Floats) -> float:
        return squares(np.bincount(documents, weights * values))

    scores, errors = centred(excess), centred(errors)
    slopes = _slopes(scores, errors, (sizes / np.maximum(sizes - 1, 1))[which])
    # One imagined miss on both sides, so that a score that has been right so far is not trusted.
    miss = float(np.mean(weights**2))
    plain = by_document(errors) + miss
    left = (by_document(centred(errors - slopes * excess)) + miss) / plain
    judged = np.repeat([part.judged_share for part in parts], sizes)
    # The events' own mean score varies on text like this, the more so the fewer they are.
    of_events = by_document(slopes * scores * np.sqrt(judged)) / plain
    return ControlVariate(-float(weights @ (slopes * excess)), left + of_events, max(0, 1 - left))


def _slopes(scores: Floats, errors: Floats, inflation: Floats) -> Floats:
    """For each item the slope that the others give, so that no item corrects itself.

    It is shrunk by what chance alone would show, which keeps a useless score from costing much.
    """
    xx, xy, yy = (
        float(a @ b) - inflation * a * b
        for a, b in ((scores, scores), (scores, errors), (errors, errors))
    )
    freedom = float((1 / inflation[inflation > 1]).sum()) - 2
    usable = (xx > 1e-9 * squares(scores)) & (np.abs(xy) > 0) & (freedom > 0)
    xx, xy, yy = (np.where(usable, each, 1) for each in (xx, xy, yy))
    chance = (xx * yy / xy**2 - 1) / max(freedom, 1)
    return np.where(usable, xy / xx * np.clip(1 - chance, 0, 1), 0)
