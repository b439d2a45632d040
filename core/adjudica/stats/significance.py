"""Exact tests, and the correction for making many."""

from collections.abc import Sequence

from scipy.special import bdtr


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
