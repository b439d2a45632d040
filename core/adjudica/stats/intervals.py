"""95% intervals for proportions, plain or weighted, that allow for items from one document."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtrit

from adjudica.model.estimate import Estimate

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

TAIL = 0.025
FEW_UNITS = 50
"""Below this many units, an interval that rests on large-sample theory is marked approximate."""
ENOUGH_CASES = 10
"""From so many successes and failures, a sample's own variance is trusted."""


@dataclass(frozen=True)
class Sample:
    """Holds credits from 0 to 1.

    Samples that are used together number items and documents alike.
    """

    credits: Floats
    items: Ints
    documents: Ints

    @classmethod
    def pooled(cls, samples: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([np.empty(0), *(sample.credits for sample in samples)]),
            np.concatenate([np.empty(0, np.intp), *(sample.items for sample in samples)]),
            np.concatenate([np.empty(0, np.intp), *(sample.documents for sample in samples)]),
        )

    def __len__(self) -> int:
        return len(self.credits)

    def among(self, items: Ints) -> Self:
        selected = np.isin(self.items, items)
        return type(self)(self.credits[selected], self.items[selected], self.documents[selected])

    @cached_property
    def total(self) -> float:
        return float(self.credits.sum())

    @property
    def mean(self) -> float:
        return self.total / len(self)

    @property
    def smoothed(self) -> float:
        """Return the mean, kept off 0 and 1 so that a few equal verdicts still show variance."""
        return (self.total + 0.5) / (len(self) + 1)


class WeightedSample(NamedTuple):
    """A stratum's sample, which is never empty, and what the stratum counts for."""

    weight: float
    sample: Sample


def proportion(
    credits: Sequence[float] | Floats,
    clusters: Iterable[Hashable] | None = None,
    reason: str = "nothing to count",
) -> Estimate:
    """Return the mean credit with its Clopper-Pearson interval on the effective count."""
    items = np.arange(len(credits))
    documents = items if clusters is None else factorize(clusters)
    return sample_mean(Sample(np.asarray(credits, dtype=float), items, documents), reason)


def sample_mean(sample: Sample, reason: str) -> Estimate:
    """Return a sample's mean credit, which is undefined for `reason` if it is empty."""
    return korn_graubard([WeightedSample(1, sample)] if sample else [], reason)


def korn_graubard(parts: Sequence[WeightedSample], reason: str) -> Estimate:
    """Return the weighted mean of strata with its Korn-Graubard interval."""
    if not parts:
        return Estimate.undefined(reason)
    value = weighted_mean(parts)
    count = sum(len(sample) for _, sample in parts)
    return Estimate(value, *clopper_pearson(value, effective_count(parts)), count)


def effective_count(parts: Sequence[WeightedSample]) -> float:
    """Return the number of independent verdicts that these strata are worth."""
    count = sum(len(sample) for _, sample in parts)
    return min(_independent_count(parts) / design_effect(parts), count)


def clopper_pearson(share: float, count: float) -> tuple[float, float]:
    """Return the exact bounds of a share of `count` trials. Neither need be whole."""
    right, wrong = share * count, (1 - share) * count
    low = betaincinv(right, wrong + 1, TAIL) if right > 0 else 0
    high = betaincinv(right + 1, wrong, 1 - TAIL) if wrong > 0 else 1
    return float(low), float(high)


def design_effect(parts: Sequence[WeightedSample]) -> float:
    """Return how many items are worth one independent item, given the documents that they share.

    It lies between 1 and what it would be if the items of a document were always judged alike.
    """
    documents = np.concatenate([sample.documents for _, sample in parts])
    weights = item_weights(parts)
    weights /= weights.sum()
    residuals = weights * np.concatenate([sample.credits - sample.mean for _, sample in parts])
    # A document pulls its stratum's mean towards itself, so measure from the others' mean.
    sizes = [len(sample) for _, sample in parts]
    totals = np.repeat(sizes, sizes)
    together = np.concatenate([np.bincount(s.documents)[s.documents] for _, s in parts])
    deleted = residuals * (totals - 1) / np.maximum(totals - together, 1)
    item_count = 1 / sum_of_squares(weights)
    return clustering_effect(
        weighted_mean(parts),
        variances=(sum_of_squares(np.bincount(documents, deleted)), sum_of_squares(residuals)),
        counts=(1 / sum_of_squares(np.bincount(documents, weights)), item_count),
        one_error=sum_of_squares(weights**2) * item_count,
    )


def clustering_effect(
    share: float, variances: tuple[float, float], counts: tuple[float, float], one_error: float
) -> float:
    """Return a share's design effect from its variances and effective counts.

    Each pair is by document and then by case. `one_error` is the variance that an error adds.
    """
    (clustered, independent), (documents, cases) = variances, counts
    worst = cases / documents
    # Few errors say little about how errors cluster, so an imagined error takes the worst case.
    imagined = one_error * caution(min(share, 1 - share) * cases)
    if not independent + imagined:
        return max(1, worst)
    clustered += imagined * worst + outlier_step(share, documents) ** 2
    effect = clustered / (independent + imagined)
    effect *= (critical_value(documents) / critical_value(cases)) ** 2
    return max(1, min(effect, worst))


@lru_cache(maxsize=2**10)
def critical_value(units: float) -> float:
    """Return Student's t for a 95% interval whose variance was estimated from so many units."""
    return float(stdtrit(max(units - 1, 1), 1 - TAIL))


def caution(cases: float) -> float:
    """Return how much of the worst case to assume: all with no cases, and none from ten on.

    A few successes or failures say little about how they cluster.
    """
    return max(0.0, 1 - float(cases) / ENOUGH_CASES) ** 2


def outlier_step(share: float, documents: float) -> float:
    """Return the scale of what one unusual document does to a share.

    Real corpora hold a few documents on which a system or an annotator fails badly, and a sample
    without them shows too little variance. So every variance gains a squared step. The constants
    are empirical: benchmarks/intervals.py measures what they cost and cover.
    """
    return 2 * share * (1 - share) / (documents + 10)


def weighted_mean(parts: Sequence[WeightedSample]) -> float:
    total = sum(weight * sample.mean for weight, sample in parts)
    return total / sum(weight for weight, _ in parts)


def item_weights(parts: Sequence[WeightedSample]) -> Floats:
    """Divide each stratum's weight among its items."""
    sizes = [len(sample) for _, sample in parts]
    return np.repeat(np.divide([weight for weight, _ in parts], sizes), sizes)


def factorize(values: Iterable[Hashable]) -> Ints:
    """Number equal values alike, from 0 in order of appearance."""
    numbers: dict[Hashable, int] = defaultdict(itertools.count().__next__)
    return np.fromiter(map(numbers.__getitem__, values), np.intp)


def sum_of_squares(values: NDArray[np.number]) -> float:
    """Return the sum of squares."""
    return float(np.square(values).sum())


def _independent_count(parts: Sequence[WeightedSample]) -> float:
    """Return the size of the simple random sample that is as precise as these strata."""
    weights, shares, sizes = np.array([(w, s.smoothed, len(s)) for w, s in parts]).T
    weights /= weights.sum()
    share = weights @ shares
    return float(share * (1 - share) / (weights**2 @ (shares * (1 - shares) / sizes)))
