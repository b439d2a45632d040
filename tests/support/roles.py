"""Seeded simulations of verdicts on events with roles.

Errors cluster within an event and within a document. Events with many arguments are wrong more
often, and the stratum with most events has the fewest verdicts.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from adjudica.stats.agreement import NAMES, agreement
from adjudica.stats.amounts import RatioSample, WeightedItems, mean, share, total
from adjudica.stats.contrasts import difference, share_difference
from adjudica.stats.intervals import Sample, WeightedSample, korn_graubard
from adjudica.stats.stratified import StratifiedMean
from tests.support.coverage import ALIKE, covers

POPULATIONS, SAMPLED = np.array([6000, 3000, 1000]), np.array([0.2, 0.3, 0.5])
_TILTS, _TYPICAL_SIZES = np.array([0.3, -0.4, -0.6]), np.array([2.0, 1.2, 3.5])
MOST, REAL, IN_ROLE = 12, 0.8, 0.3
ESTIMATES = (
    "event precision",
    "argument precision",
    "one role",
    "arguments an event",
    "correct arguments",
)


class Events(NamedTuple):
    """A row for each event, and in the last three a column for each argument that it may have."""

    strata: np.ndarray
    documents: np.ndarray
    real: np.ndarray
    given: np.ndarray
    right: np.ndarray
    in_role: np.ndarray

    def parts(self, items, credits):
        within = (items[self.strata[items] == stratum] for stratum in range(len(POPULATIONS)))
        samples = (Sample(credits[rows], rows, self.documents[rows]) for rows in within)
        return [WeightedSample(*pair) for pair in zip(POPULATIONS, samples, strict=True) if pair[1]]

    def ratio(self, items, role=False):
        tried = self.given & self.real[:, None] & (self.in_role if role else True)
        draw = WeightedItems.of(self.parts(items, self.real * 1.0))
        return RatioSample(draw, (tried & self.right).sum(1) * 1.0, tried.sum(1) * 1.0)


def events(random, n, p, together):
    """Draw `n` events whose arguments are right about `p` of the time, `together` a document."""
    strata = np.repeat(np.arange(len(SAMPLED)), np.round(n * SAMPLED).astype(int))
    documents = np.arange(len(strata)) // together
    shape = len(strata), MOST

    def alike(typical, shape):
        return np.where(random.random(shape) < ALIKE**0.5, typical, random.random(shape))

    def by_event():
        return alike(random.random(len(strata))[documents], len(strata))

    sizes = np.minimum(random.poisson(_TYPICAL_SIZES[strata]), MOST)
    chances = p + min(p, 1 - p) * (_TILTS[strata] - 0.3 * (sizes > 3))
    right = alike(by_event()[:, None], shape) < chances[:, None]
    given = np.arange(MOST) < sizes[:, None]
    return Events(
        strata, documents, by_event() < REAL, given, right, random.random(shape) < IN_ROLE
    )


def estimates(drawn):
    items = np.arange(len(drawn.strata))
    ratio, sizes = drawn.ratio(items), drawn.given.sum(1) * 1.0
    results = (
        korn_graubard(drawn.parts(items, drawn.real * 1.0), ""),
        share(ratio, ""),
        share(drawn.ratio(items, role=True), ""),
        mean(ratio.draw, sizes, ""),
        total(ratio.draw, ratio.right, "", most=sizes),
    )
    return dict(zip(ESTIMATES, results, strict=True))


@cache
def truths(p):
    """Worked out from the model, by no code of the product's."""
    sizes = np.arange(60)
    factorials = np.cumprod(np.maximum(sizes, 1), dtype=float)
    poisson = np.exp(-_TYPICAL_SIZES[:, None]) * _TYPICAL_SIZES[:, None] ** sizes / factorials
    given = POPULATIONS[:, None] * poisson * np.minimum(sizes, MOST)
    right = (given * (p + min(p, 1 - p) * (_TILTS[:, None] - 0.3 * (sizes > 3)))).sum()
    precision = right / given.sum()
    values = REAL, precision, precision, given.sum() / POPULATIONS.sum(), REAL * right
    return dict(zip(ESTIMATES, values, strict=True))


def coverage(n, p, together, runs):
    random = np.random.default_rng(1)
    results = [estimates(events(random, n, p, together)) for _ in range(runs)]
    return {
        name: covers((result[name] for result in results), truths(p)[name]) for name in ESTIMATES
    }


def two_systems(random, n, p, other, together, shared):
    """Return the events of both, and each one's items. They share documents, and some events."""
    first, second = events(random, n, p, together), events(random, n, other, together)
    first_items = np.arange(len(first.strata))
    second_items = np.where(
        random.random(len(first_items)) < shared, first_items, first_items + len(first_items)
    )
    return Events(*map(np.concatenate, zip(first, second, strict=True))), first_items, second_items


def contrasts(drawn, *sides):
    real = (StratifiedMean.whole(drawn.parts(side, drawn.real * 1.0)) for side in sides)
    tests = {"event precision": difference(*real).read(False)}
    for name in ("argument precision", "one role"):
        ratios = [drawn.ratio(side, role=name == "one role") for side in sides]
        if all(ratio.defined for ratio in ratios):
            tests[name] = share_difference(*ratios).read(False)
    return tests


def called_different(n, p, together, shared, runs, gap=0):
    random = np.random.default_rng(1)
    tests = [contrasts(*two_systems(random, n, p, p - gap, together, shared)) for _ in range(runs)]
    return {name: np.mean([t[name].p < 0.05 for t in tests if name in t]) for name in ESTIMATES[:3]}


def difference_coverage(n, p, together, runs):
    random = np.random.default_rng(1)
    tests = [contrasts(*two_systems(random, n, p, 0.8 * p, together, 0)) for _ in range(runs)]
    return {
        f"difference in {name}": covers(
            (test[name].estimate for test in tests if name in test),
            truths(p)[name] - truths(0.8 * p)[name],
        )
        for name in ESTIMATES[1:3]
    }


def agreement_coverage(n, p, together, runs, kappa=0.6):
    """The second judge repeats the first on an event with chance `kappa`, or decides afresh."""
    random = np.random.default_rng(1)
    results = []
    for _ in range(runs):
        first, fresh = (_even(random, n, p, together) for _ in range(2))
        second = np.where(random.random((n, 1)) < kappa, first, fresh)
        given = np.arange(MOST) < random.poisson(2.5, (n, 1))
        ratings = [{"a": a, "b": b} for a, b in zip(first[given], second[given], strict=True)]
        results.append(agreement(ratings, (0, 1), (np.nonzero(given)[0] // together).tolist()))
    split = 2 * p * (1 - p)
    percent = 1 - (1 - kappa) * split
    true = dict.fromkeys(NAMES, kappa)
    true |= {"percent": percent, "gwet_ac1": (percent - split) / (1 - split)}
    return {f"argument {m}": covers((result[m] for result in results), true[m]) for m in NAMES}


def _even(random, n, p, together):
    """Verdicts on arguments that cluster as in `events`, with one chance for all."""
    chance = random.random(n)[np.arange(n) // together, None]
    for shape in ((n, 1), (n, MOST)):
        chance = np.where(random.random(shape) < ALIKE**0.5, chance, random.random(shape))
    return chance < p
