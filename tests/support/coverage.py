"""Seeded simulations of how often each kind of 95% interval holds the truth."""

from collections.abc import Callable, Iterable

import numpy as np

from adjudica.model.estimate import Estimate
from adjudica.stats import jackknife
from adjudica.stats.agreement import NAMES, agreement
from adjudica.stats.contrasts import difference, ratio
from adjudica.stats.intervals import Sample, WeightedSample, korn_graubard, sample_mean
from adjudica.stats.stratified import StratifiedMean

SIZES, SHARES = (10, 50, 500), (0.02, 0.5, 0.98)
ALIKE = 0.5
"""The correlation between the verdicts on two events of one document."""

Trial = Callable[[np.random.Generator], Estimate]


def sample(random: np.random.Generator, n: int, p: float, together: int = 1, first: int = 0):
    """Draw `n` verdicts, `together` from each document, on items numbered from `first`."""
    documents = np.arange(n) // together
    typical = random.random(n)[documents]
    chance = np.where(random.random(n) < ALIKE**0.5, typical, random.random(n))
    return Sample((chance < p).astype(float), first + np.arange(n), first + documents)


def covers(estimates: Iterable[Estimate], truth: float) -> float:
    """Return the share of the defined figures whose interval holds the truth."""
    return np.mean([f.low <= truth <= f.high for f in estimates if f.value is not None])


def _coverage(trial: Trial, truth: float, runs: int) -> float:
    random = np.random.default_rng(1)
    return covers((trial(random) for _ in range(runs)), truth)


def proportions(n: int, p: float, together: int, runs: int) -> float:
    return _coverage(lambda random: sample_mean(sample(random, n, p, together), ""), p, runs)


def half_credits(n: int, p: float, together: int, runs: int) -> float:
    def trial(random):
        first, second = (sample(random, n, p, together) for _ in range(2))
        credits = np.where(first.items % 3, first.credits, (first.credits + second.credits) / 2)
        return sample_mean(Sample(credits, first.items, first.documents), "")

    return _coverage(trial, p, runs)


def weighted_means(n: int, p: float, together: int, runs: int) -> float:
    """The heaviest stratum has the fewest verdicts, as in a half-finished session."""
    weights, sizes = (0.6, 0.3, 0.1), (n // 5, n * 3 // 10, n // 2)
    shares = p + min(p, 1 - p) * np.array([0.3, -0.4, -0.6])

    def trial(random):
        strata = enumerate(zip(weights, sizes, shares, strict=True))
        return korn_graubard(
            [WeightedSample(w, sample(random, m, q, together, k * n)) for k, (w, m, q) in strata],
            "",
        )

    return _coverage(trial, p, runs)


def differences(n: int, p: float, together: int, runs: int) -> float:
    return _coverage(
        lambda random: difference(*_two(random, n, p, together)).read(False).estimate, p / 5, runs
    )


def ratios(n: int, p: float, together: int, runs: int) -> float:
    return _coverage(lambda random: ratio(*_two(random, n, p, together), "").estimate, 1.25, runs)


def jackknife_shares(n: int, p: float, together: int, runs: int) -> float:
    def trial(random):
        right = _by_document(sample(random, n * together, p, together))
        return jackknife.share(right, np.full(n, together), "")

    return _coverage(trial, p, runs)


def jackknife_ratios(n: int, p: float, together: int, runs: int) -> float:
    def trial(random):
        right = (_by_document(sample(random, n * together, q, together)) for q in (p, 0.5))
        return jackknife.ratio(*right, n, "")

    return _coverage(trial, p / 0.5, runs)


def agreements(n: int, p: float, kappa: float, together: int, runs: int) -> dict[str, float]:
    """The second judge repeats the first with chance `kappa`, and otherwise decides afresh."""
    random = np.random.default_rng(1)
    results = []
    for _ in range(runs):
        first, fresh = (sample(random, n, p, together) for _ in range(2))
        second = np.where(random.random(n) < kappa, first.credits, fresh.credits)
        ratings = [{"a": a, "b": b} for a, b in zip(first.credits, second, strict=True)]
        results.append(agreement(ratings, (0, 1), first.documents.tolist()))
    split = 2 * p * (1 - p)
    percent = 1 - (1 - kappa) * split
    truths = dict.fromkeys(NAMES, kappa)
    truths |= {"percent": percent, "gwet_ac1": (percent - split) / (1 - split)}
    return {name: covers((result[name] for result in results), truths[name]) for name in NAMES}


def _two(random, n, p, together):
    size = n * together
    shares = enumerate((p, 0.8 * p))
    samples = (sample(random, size, q, together, k * size) for k, q in shares)
    return (StratifiedMean.whole([WeightedSample(100 * size, drawn)]) for drawn in samples)


def _by_document(drawn: Sample):
    return np.bincount(drawn.documents, drawn.credits)


ANY_SIZE = (proportions, half_credits, weighted_means)
FROM_50_UNITS = (differences, ratios, jackknife_shares, jackknife_ratios)
