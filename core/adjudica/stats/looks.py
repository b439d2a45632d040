"""Tests and margins that hold however often they are read: the normal mixture boundary.

It is that of Howard and others (2021), on an estimated standard error as in Waudby-Smith and
others (2024). The estimate may grow more exact at any pace, as long as its samples only grow.
"""

from math import exp, log, log1p, sqrt

from adjudica.stats.intervals import TAIL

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
