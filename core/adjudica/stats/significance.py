"""Exact tests, and the correction for making many."""

from collections.abc import Sequence
from itertools import product
from math import prod, sqrt
from typing import Literal

import numpy as np
from scipy.special import bdtr, binom

from adjudica.model.estimate import Estimate
from adjudica.stats.contrasts import Contrast
from adjudica.stats.intervals import FEW_UNITS, Floats, Ints, critical_value, squares
from adjudica.stats.prf import Counts


def sign_test(wins: int, losses: int) -> float:
    """Return the exact two-sided p that wins and losses are equally likely. All ties give 1."""
    if wins == losses:
        return 1.0
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def holm(ps: Sequence[float]) -> list[float]:
    """Return Holm's adjusted p-values, in the order given."""
    adjusted = [1.0] * len(ps)
    highest = 0.0
    for rank, place in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        highest = max(highest, (len(ps) - rank) * ps[place])
        adjusted[place] = min(1.0, highest)
    return adjusted


Metric = Literal["precision", "recall", "f1"]

SHUFFLES = 9_999
_RATIOS = {"precision": (1, 1, 0), "recall": (1, 0, 1), "f1": (2, 1, 1)}
"""What a match counts for above the line, and a prediction and a gold case below it."""


def paired(first: Counts, second: Counts, score: Metric, seed: int = 0) -> Contrast:
    """The first's score less the second's. Both have a row for every document, in one order."""
    figure = difference(first, second, score)
    p = (
        None
        if figure.value is None
        else paired_permutation_test(*_terms(first, second, score), seed)
    )
    return Contrast(figure, p)


def difference(one: Counts, other: Counts, score: Metric) -> Estimate:
    """Linearised, with room for one more document on which the two differ all they can."""
    a, b = _terms(one, other, score)
    if not (a[:, 1].any() and b[:, 1].any()):
        return Estimate.undefined("a system has no such score", len(a))
    (first, ours), (second, theirs) = _residuals(a), _residuals(b)
    step = max(squares(own[:, 1]) / own[:, 1].sum() ** 2 for own in (a, b))
    margin = critical_value(1 / step) * sqrt(squares(ours - theirs) + step**2) + step / 2
    value = first - second
    low, high = max(-1, value - margin), min(1, value + margin)
    return Estimate(value, low, high, len(a), approximate=len(a) < FEW_UNITS)


def _terms(first: Counts, second: Counts, score: Metric) -> tuple[Ints, Ints]:
    """What each document that counts adds above and below the line, in an order of their own."""
    match, predicted, gold = _RATIOS[score]
    to_ratio = np.array([[match, 0], [0, predicted], [0, gold]])
    rows = np.hstack([first @ to_ratio, second @ to_ratio])
    rows = rows[rows.any(axis=1)]
    rows = rows[np.lexsort(rows.T)]
    return rows[:, :2], rows[:, 2:]


def _residuals(rows: Ints) -> tuple[float, Floats]:
    above, below = rows.sum(axis=0).tolist()
    return above / below, (rows[:, 0] - above / below * rows[:, 1]) / below


def paired_permutation_test(a: Ints, b: Ints, seed: int) -> float:
    """How often the scores differ as much when each document's two outputs may change places."""
    gaps = (a - b)[(a != b).any(axis=1)]
    if not len(gaps):
        return 1.0
    # A gap and its opposite are one kind, so the cost follows the kinds and not the documents.
    signs = np.where(gaps[:, 0], np.sign(gaps[:, 0]), np.sign(gaps[:, 1]))
    kinds, sizes = np.unique(gaps * signs[:, None], axis=0, return_counts=True)
    both = (a + b).sum(axis=0)
    observed = _distance(both, gaps.sum(axis=0)) - 1e-12
    if prod((sizes + 1).tolist()) <= SHUFFLES and sizes.sum() < 1000:
        kept = np.array(list(product(*(range(size + 1) for size in sizes))))
        chances = (binom(sizes, kept) / 2.0**sizes).prod(axis=1)
        as_far = _distance(both, (2 * kept - sizes) @ kinds) >= observed
        return 1.0 if as_far.all() else min(1.0, float(chances[as_far].sum()))
    random, shuffled = np.random.default_rng(abs(seed)), np.zeros((2, SHUFFLES), np.intp)
    for kind, size in zip(kinds, sizes.tolist(), strict=True):
        shuffled += kind[:, None] * (2 * random.binomial(size, 0.5, SHUFFLES) - size)
    as_far = _distance(both, shuffled.T) >= observed
    return (1 + int(as_far.sum())) / (1 + SHUFFLES)


def _distance(both: Ints, gaps: Ints) -> Floats:
    """Between two ratios, from the sums and differences of their terms. One over nothing is 0."""
    one, other = (own[..., 0] / np.maximum(own[..., 1], 1) for own in (both + gaps, both - gaps))
    return np.asarray(np.abs(one - other))
