"""Tests between systems, and the correction for making many."""

from collections.abc import Sequence
from typing import Literal

from scipy.special import bdtr

from adjudica.stats.contrasts import Contrast
from adjudica.stats.jackknife import paired_difference
from adjudica.stats.prf import Counts

Metric = Literal["precision", "recall", "f1"]
_TERMS: dict[Metric, list[list[int]]] = {
    "precision": [[1, 0], [0, 1], [0, 0]],
    "recall": [[1, 0], [0, 0], [0, 1]],
    "f1": [[2, 0], [0, 1], [0, 1]],
}
"""What a match, a prediction and a gold case each add to the numerator and the denominator."""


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


def paired(first: Counts, second: Counts, score: Metric) -> Contrast:
    """Test the first system's score less the second's. Both have the same rows in one order."""
    terms = _TERMS[score]
    return paired_difference(first @ terms, second @ terms, "a system has no such score")
