"""Seeded simulations of scores against gold: coverage of intervals, and error rates of tests."""

from typing import NamedTuple

import numpy as np

from adjudica.stats.intervals import Sample, WeightedSample
from adjudica.stats.prf import prf
from adjudica.stats.significance import paired
from adjudica.stats.stratified import corrected_precision
from tests.support.coverage import covers

DOCUMENTS, SCORES = (3, 10, 50, 500), (0.02, 0.2, 0.5, 0.8, 0.98)
METRICS = ("precision", "recall", "f1")


class World(NamedTuple):
    """How documents come about."""

    size: float
    """Gold events in a document, on average."""
    unevenness: float
    """The variance of the factor by which a document is longer or shorter than that."""
    alike: float
    """The correlation between the outcomes of two events of one document."""


WORLDS = {
    "sentences": World(1, 0.01, 0.001),
    "articles": World(6, 0.3, 0.1),
    "uneven, clustered": World(6, 1, 0.5),
}


def _chances(random, mean, alike, count):
    total = 1 / alike - 1
    return random.beta(mean * total, (1 - mean) * total, count)


def _lengths(random, world, documents):
    lengths = world.size * random.gamma(1 / world.unevenness, world.unevenness, documents)
    return lengths, random.poisson(lengths)


def _system(random, world, lengths, gold, score):
    """Its precision, recall and F1 are all `score`. Where it misses much, it invents much."""
    chances = _chances(random, score, world.alike, len(gold))
    matched = random.binomial(gold, chances)
    return np.column_stack([matched, matched + random.poisson(lengths * (1 - chances)), gold])


def coverage(world, documents, score, runs):
    """The least among precision, recall and F1."""
    random = np.random.default_rng(1)
    results = [
        prf(_system(random, world, *_lengths(random, world, documents), score)) for _ in range(runs)
    ]
    return min(covers([getattr(result, name) for result in results], score) for name in METRICS)


def _rivals(world, documents, first, second, runs):
    random = np.random.default_rng(2)
    for _ in range(runs):
        shared = _lengths(random, world, documents)
        yield [_system(random, world, *shared, score) for score in (first, second)]


def rejections(world, documents, first, second, runs):
    tests = (paired(a, b, "f1") for a, b in _rivals(world, documents, first, second, runs))
    return np.mean([p is not None and p < 0.05 for _, p in tests])


def difference_coverage(world, documents, score, runs):
    rivals = _rivals(world, documents, score, 0.8 * score, runs)
    return covers([paired(a, b, "f1").estimate for a, b in rivals], 0.2 * score)


def corrected_coverage(world, documents, score, rescued, judged, runs):
    """Of the unmatched, the share `rescued` is right. `judged` gives each stratum's verdicts."""
    random = np.random.default_rng(3)

    def trial():
        counts = _system(random, world, *_lengths(random, world, documents), score)
        where = np.repeat(np.arange(documents), counts[:, 1] - counts[:, 0])
        chances = _chances(random, rescued, world.alike, documents)
        right = (random.random(len(where)) < chances[where]).astype(float)
        strata = random.choice(3, len(where), p=[0.7, 0.2, 0.1])
        parts = []
        for stratum, size in enumerate(judged):
            unmatched = random.permutation(np.flatnonzero(strata == stratum))
            if len(drawn := unmatched[:size]):
                parts.append(
                    WeightedSample(len(unmatched), Sample(right[drawn], drawn, where[drawn]))
                )
        before, unjudged = prf(counts), len(where) - sum(weight for weight, _ in parts)
        return corrected_precision(before.precision, before.matched, parts, unjudged, "")

    return covers((trial() for _ in range(runs)), score + (1 - score) * rescued)
