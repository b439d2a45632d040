"""Seeded simulations of a precision that a score assists, through a real session."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from adjudica.model.event import ConfidenceScores
from adjudica.sampling.draw import CLIP_QUANTILES
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.scores.assistance import assist
from adjudica.tasks.events.scores.tallies import JudgedItems, overall_precision
from tests.support.judged import Saving, saving
from tests.support.worlds import World, outcomes, study_at

Scoring = Callable[[np.random.Generator, np.ndarray, float], np.ndarray]
"""From whether a stratum's events are right, and its precision, to their scores."""
_CODES = {"01": (24_000, 0.6), "04": (12_000, 0.8), "14": (6_000, 0.45)}


def explaining(share: float) -> Scoring:
    def scores(random, right, p):
        return right + random.normal(0, (p * (1 - p) * (1 / share - 1)) ** 0.5, len(right))

    return scores


SCORINGS: dict[str, Scoring] = {
    "explains 30%": explaining(0.3),
    "reversed": lambda *given: -explaining(0.3)(*given),
    "useless": lambda random, right, _: random.random(len(right)),
    "useless and skewed": lambda random, right, _: random.lognormal(0, 1.5, len(right)),
    "a verdict, 97% right": lambda random, right, _: right ^ (random.random(len(right)) < 0.03),
}


def assisted(folder: Path, per_code: int, runs: int, names=SCORINGS) -> dict[str, Saving]:
    """Each run has new events and scores. The truth is the precision on text like this."""
    world = World(folder / str(per_code), 1, 0, _CODES)
    session, random = world.new("a", per_code=per_code), np.random.default_rng(1)
    truth = np.average([p for _, p in _CODES.values()], weights=[n for n, _ in _CODES.values()])
    plain, results = [], {name: [] for name in names}
    for _ in range(runs):
        right = {code: random.random(count) < p for code, (count, p) in _CODES.items()}
        draws = session.key_as(EventKey).systems["a"].draws
        truths = {i: ok for code in draws for i, ok in zip(draws[code], right[code], strict=False)}
        judged = JudgedItems(study_at(session, (), outcomes(session, truths), 1))
        tallies, key = judged.tallies()["a"], judged.key
        plain.append(overall_precision(tallies).value)
        for name, assisted_runs in results.items():
            scores = {c: SCORINGS[name](random, right[c], _CODES[c][1]) * 1.0 for c in right}
            limits = np.quantile(
                np.concatenate([values[:2000] for values in scores.values()]), CLIP_QUANTILES
            )
            scores = {code: values.clip(*limits) for code, values in scores.items()}
            means = {code: values.mean() for code, values in scores.items()}
            given = ConfidenceScores(
                means, {code: values[:per_code] for code, values in scores.items()}
            )
            judged.key = replace(key, systems={"a": replace(key.systems["a"], scores=given)})
            assisted_runs.append(assist(judged, "a", tallies))
    return {name: saving(assisted_runs, plain, truth) for name, assisted_runs in results.items()}
