"""Agreement between judges on nominal categories, with missing ratings allowed.

Every coefficient is (observed - chance) / (1 - chance); they differ in what chance is. Variances
are linearised as in Gwet (2008), and worked out once for each distinct pattern of ratings.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from adjudica.model.estimate import Estimate
from adjudica.stats.intervals import (
    FEW_UNITS,
    Floats,
    Ints,
    Sample,
    WeightedSample,
    critical_value,
    design_effect,
    factorize,
    sample_mean,
)
from adjudica.stats.jackknife import as_share, jackknife

NAMES = ("percent", "cohen_kappa", "fleiss_kappa", "krippendorff_alpha", "gwet_ac1")

Pattern = tuple[int, ...]
"""One item's categories, numbered from the most used, in the order of its judges' names."""

# A small sample often lacks one of these, and would then claim to be far more exact than it is.
_IMAGINED: dict[Pattern, float] = dict.fromkeys([(0, 0), (0, 1), (1, 0), (1, 1)], 0.75)


class _Linearised(NamedTuple):
    """Holds an estimate, and how far one more item of each pattern would move it."""

    value: float
    influence: Floats


class _RatingTable:
    """Holds `counts`, `sizes` and `agreeing` by pattern, and the other arrays by rating."""

    def __init__(self, patterns: Mapping[Pattern, float], categories: int) -> None:
        self.categories = categories
        self.counts = np.array(list(patterns.values()), dtype=float)
        self.sizes = np.array([len(pattern) for pattern in patterns])
        self.agreeing = np.array([_pairwise_agreement(pattern) for pattern in patterns])
        self.paired = (self.sizes > 1).astype(float)
        self.category: Ints = np.concatenate(list(patterns))
        self.pattern = np.repeat(np.arange(len(patterns)), self.sizes)

    def mean(self, values: Floats, weights: Floats) -> _Linearised:
        total = self.counts @ weights
        value = float(self.counts @ (weights * values) / total)
        return _Linearised(value, weights * (values - value) / total)

    def collision(self, weights: Floats) -> _Linearised:
        """Return the chance that two ratings, taken from all at random, are equal."""
        shares = np.bincount(self.category, (self.counts * weights / self.sizes)[self.pattern])
        met = np.bincount(self.pattern, shares[self.category] / shares.sum()) / self.sizes
        value, influence = self.mean(met, weights)
        return _Linearised(value, 2 * influence)


def agreement(
    ratings: Sequence[Mapping[str, Hashable]],
    categories: Collection[Hashable] | None = None,
    clusters: Sequence[Hashable] | None = None,
) -> dict[str, Estimate]:
    """Return the coefficients in `NAMES` from each item's categories by judge.

    `categories` is all that a judge could choose, which AC1 depends on; `clusters` is each item's
    document. As in Gwet's irrCAC, an item rated once counts towards chance in Fleiss' kappa and
    AC1: leave such items out to score shared items alone.
    """
    shared = [place for place, rating in enumerate(ratings) if len(rating) > 1]
    if not shared:
        return dict.fromkeys(NAMES, Estimate.undefined("no item has two judges' verdicts"))
    patterns, used = _patterns(ratings)
    agreeing = np.array([_pairwise_agreement(tuple(ratings[place].values())) for place in shared])
    documents = factorize(clusters[place] if clusters else place for place in shared)
    sample = Sample(agreeing, np.array(shared), documents)

    effect = design_effect([WeightedSample(1, sample)])
    padded = {p: patterns[p] / effect + _IMAGINED.get(p, 0) for p in [*patterns, *_IMAGINED]}
    seen, widened = (
        _RatingTable(counts, max(used, len(categories or ()))) for counts in (patterns, padded)
    )
    estimates = {"percent": sample_mean(sample, "")}
    estimates |= {
        name: _estimate(rule, seen, widened, len(shared)) for name, rule in _RULES.items()
    }
    if len({judge for place in shared for judge in ratings[place]}) > 2:
        estimates["cohen_kappa"] = Estimate.undefined(
            "more than two judges share items", len(shared)
        )
    return estimates


def clustered_kappa(clusters: Sequence[Ints], is_cohen: bool) -> Estimate:
    """Return Cohen's or Fleiss' kappa of many items, with a jackknife over their clusters.

    A cluster has a row for each of its judges, two or more, and a column for each item. Categories
    are numbered, and 0 is the one that most items have, such as a token outside every span.
    """
    clusters = [ratings for ratings in clusters if ratings.size]
    size = 1 + max((int(ratings.max()) for ratings in clusters), default=0)
    counts = np.array([_kappa_counts(ratings, size, is_cohen) for ratings in clusters])
    items = sum(ratings.shape[1] for ratings in clusters)
    if not items or np.count_nonzero(counts[:, 2:].reshape(-1, size).sum(axis=0)) < 2:
        return Estimate.undefined("everything is in one category", items)

    def rescaled(totals: Floats) -> Floats:
        """Kappa runs from -1 to 1, so it takes the interval of this share."""
        shares = totals[..., 1:] / totals[..., :1]
        chance = (shares[..., 1 : 1 + size] * shares[..., -size:]).sum(axis=-1)
        return np.asarray((1 + (shares[..., 0] - chance) / (1 - chance)) / 2)

    marked = np.array([[ratings.any(axis=0).sum()] for ratings in clusters], dtype=float)
    estimate = as_share(jackknife(counts, rescaled), marked)
    value, low, high = (2 * (x or 0) - 1 for x in (estimate.value, estimate.low, estimate.high))
    return Estimate(value, low, high, items, approximate=estimate.approximate)


def _kappa_counts(ratings: Ints, size: int, is_cohen: bool) -> Floats:
    """Count the items, the agreement on them, and each category: by judge, or as their mean."""
    judges, items = ratings.shape
    _, votes = np.unique(ratings + size * np.arange(items), return_counts=True)
    agreeing = votes @ (votes - 1) / (judges * (judges - 1))
    rows = ratings if is_cohen else ratings.reshape(1, -1)
    uses = (np.bincount(row, minlength=size) * items / len(row) for row in rows)
    return np.concatenate([[items, agreeing], *uses])


def _patterns(ratings: Sequence[Mapping[str, Hashable]]) -> tuple[Counter[Pattern], int]:
    """Count the patterns, and the categories in use."""
    uses = Counter(category for rating in ratings for category in rating.values())
    ranked = sorted(uses, key=lambda category: (-uses[category], repr(category)))
    rank = {category: place for place, category in enumerate(ranked)}
    patterns = (tuple(rank[rating[judge]] for judge in sorted(rating)) for rating in ratings)
    return Counter(sorted(filter(None, patterns))), len(uses)


def _pairwise_agreement(categories: tuple[Hashable, ...]) -> float:
    """Return the share of an item's pairs of judges who agree."""
    size = len(categories)
    return (sum(map(categories.count, categories)) - size) / max(1, size * (size - 1))


def _estimate(
    rule: Callable[[_RatingTable], _Linearised | None],
    table: _RatingTable,
    padded: _RatingTable,
    n: int,
) -> Estimate:
    estimate, centre = rule(table), rule(padded)
    if estimate is None or centre is None:
        return Estimate.undefined("every verdict is in one category", n)
    margin = critical_value(padded.counts.sum()) * sqrt(padded.counts @ centre.influence**2)
    low = min(estimate.value, max(-1, centre.value - margin))
    high = max(estimate.value, min(1, centre.value + margin))
    return Estimate(estimate.value, low, high, n, approximate=n < FEW_UNITS)


def _chance_corrected(observed: _Linearised, chance: _Linearised) -> _Linearised | None:
    if chance.value > 1 - 1e-12:
        return None
    value = (observed.value - chance.value) / (1 - chance.value)
    influence = observed.influence - (1 - value) * chance.influence
    return _Linearised(value, influence / (1 - chance.value))


def _cohen(table: _RatingTable) -> _Linearised | None:
    ends = np.cumsum(table.sizes)
    first, second = table.category[ends - table.sizes], table.category[ends - 1]
    weights = table.counts * table.paired / (table.counts @ table.paired)
    of_first, of_second = (np.bincount(c, weights, table.categories + 1) for c in (first, second))
    twice, influence = table.mean(of_second[first] + of_first[second], table.paired)
    return _chance_corrected(
        table.mean(table.agreeing, table.paired), _Linearised(twice / 2, influence)
    )


def _fleiss(table: _RatingTable) -> _Linearised | None:
    chance = table.collision(np.ones_like(table.counts))
    return _chance_corrected(table.mean(table.agreeing, table.paired), chance)


def _krippendorff(table: _RatingTable) -> _Linearised | None:
    weights = table.sizes * table.paired
    value, influence = table.collision(weights)
    # Alpha takes its two ratings without replacement.
    chance = _Linearised(value - (1 - value) / (table.counts @ weights - 1), influence)
    return _chance_corrected(table.mean(table.agreeing, weights), chance)


def _gwet(table: _RatingTable) -> _Linearised | None:
    if not (others := table.categories - 1):
        return None
    value, influence = table.collision(np.ones_like(table.counts))
    chance = _Linearised((1 - value) / others, -influence / others)
    return _chance_corrected(table.mean(table.agreeing, table.paired), chance)


_RULES = dict(zip(NAMES[1:], [_cohen, _fleiss, _krippendorff, _gwet], strict=True))
