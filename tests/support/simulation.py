"""Seeded simulations of study designs, through the product's allocation, estimators and tests."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from adjudica.model.estimate import Estimate
from adjudica.sampling.sizes import StratumSizes, budget_sizes, equal_sizes
from adjudica.stats.intervals import Sample
from adjudica.tasks.events.scores.comparisons import SystemPair
from adjudica.tasks.events.scores.planning import budgets
from adjudica.tasks.events.scores.tallies import StratumTally, SystemTallies, overall_precision
from tests.support.accent import SYSTEMS
from tests.support.coverage import covers, sample

BUDGET, FLOOR = 3800, 50
_LONGEST_DRAW = 2500

Judge = Callable[[StratumSizes], SystemTallies]
"""Judges a draw of these sizes. A larger draw contains the smaller, as in a session."""
Design = Callable[[StratumSizes, Judge], SystemTallies]


class Result(NamedTuple):
    items: float
    margin: float
    bias: float
    coverage: float


def equal(populations: StratumSizes, judge: Judge) -> SystemTallies:
    return judge(equal_sizes(populations, 500))


def budget(populations: StratumSizes, judge: Judge) -> SystemTallies:
    return judge(budget_sizes(populations, BUDGET, FLOOR))


def small_budget(populations: StratumSizes, judge: Judge) -> SystemTallies:
    return judge(budget_sizes(populations, 400, 5))


def topped_up(populations: StratumSizes, judge: Judge) -> SystemTallies:
    """A pilot of 20 a code, then top-ups sized by its verdicts until the margin is 3 points."""
    sizes = equal_sizes(populations, 20)
    while True:
        tallies = judge(sizes)
        (needed,) = budgets(tallies, [0.03])
        if needed == tallies.sampled:
            return tallies
        sizes = budget_sizes(populations, needed, 1, sizes)


def run_design(design: Design, system: str, runs: int, together: int = 1) -> Result:
    """Study one of the paper's systems many times, with `together` events a document."""
    populations = {name: stratum.population for name, stratum in SYSTEMS[system].items()}
    precisions = {name: stratum.precision for name, stratum in SYSTEMS[system].items()}
    truth = np.average(list(precisions.values()), weights=list(populations.values()))
    random = np.random.default_rng(1)
    studies = (
        design(populations, _judge(random, populations, precisions, together)) for _ in range(runs)
    )
    estimates: list[Estimate] = [overall_precision(study) for study in studies]
    return Result(
        items=np.mean([estimate.n for estimate in estimates]),
        margin=np.mean([(estimate.high - estimate.low) / 2 for estimate in estimates]),
        bias=np.mean([estimate.value for estimate in estimates]) - truth,
        coverage=covers(estimates, truth),
    )


def called_different(
    sizes: StratumSizes, shared: float, runs: int, *, gap: float = 0, together: int = 1
) -> float:
    """Return how often the overall test tells apart two systems like ACCENT at p < 0.05.

    Events that only one system has are the harder ones, and the whole `gap` lies in them.
    """
    populations = {name: SYSTEMS["ACCENT"][name].population for name in sizes}
    random = np.random.default_rng(1)
    rejections = 0
    for _ in range(runs):
        first, second = {}, {}
        for place, (name, size) in enumerate(sizes.items()):
            p, start = SYSTEMS["ACCENT"][name].precision, 3 * place * _LONGEST_DRAW
            unshared = p - 0.2 * shared
            both = sample(random, random.binomial(size, shared), p, together, start)
            for side, (samples, q) in enumerate(
                [(first, unshared), (second, unshared - gap / (1 - shared))], 1
            ):
                rest = sample(random, size - len(both), q, together, start + side * _LONGEST_DRAW)
                samples[name] = Sample.pooled([both, rest])
        pair = SystemPair("AB", _tallies(populations, first), _tallies(populations, second))
        rejections += pair.read(pair.overall, pair.comparable).p < 0.05
    return rejections / runs


def _judge(
    random, populations: StratumSizes, precisions: Mapping[str, float], together: int
) -> Judge:
    queues = {
        name: sample(random, _LONGEST_DRAW, p, together, place * _LONGEST_DRAW)
        for place, (name, p) in enumerate(precisions.items())
    }

    def start(queue: Sample, size: int) -> Sample:
        return Sample(queue.credits[:size], queue.items[:size], queue.documents[:size])

    return lambda sizes: _tallies(populations, {n: start(queues[n], k) for n, k in sizes.items()})


def _tallies(populations: StratumSizes, samples: Mapping[str, Sample]) -> SystemTallies:
    def tally(name: str, judged: Sample) -> StratumTally:
        return StratumTally(populations[name], len(judged), judged, judged)

    return SystemTallies({name: tally(name, judged) for name, judged in samples.items()})
