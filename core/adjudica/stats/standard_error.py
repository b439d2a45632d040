"""How far a weighted sum of verdicts may be off by chance, and what a gap is worth against that."""

from math import exp, hypot, log, log1p, sqrt
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from adjudica.model.estimate import Estimate
from adjudica.stats.amounts import WeightedItems
from adjudica.stats.intervals import FEW_UNITS, TAIL, Floats, critical_value, squares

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
