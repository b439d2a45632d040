"""A precision that scores assist: a confidence, the systems' consensus, or a model's verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from adjudica.model.estimate import Estimate
from adjudica.stats.control_variates import (
    ControlVariate,
    FirstPhase,
    ScoredSample,
    fit_control_variate,
)
from adjudica.stats.intervals import effective_count, weighted_mean
from adjudica.stats.stratified import LEAST_VERDICTS
from adjudica.tasks.events.scores.tallies import JudgedItems, SystemTallies, overall_precision

CONFIDENCE, CONSENSUS = "the events' scores", "the number of systems with each event"
_NEARLY_ALL = 0.9
"""A model's draw counts once so much of it is judged. Less may be no sample of it."""


class Assistance(NamedTuple):
    """A precision that scores assist, and what they saved."""

    precision: Estimate
    saved: int | None = None
    """How many more judgments the plain estimate would need to be as exact."""
    sources: Sequence[str] = ()
    """What assists it, in words. With none, the plain estimate is as good."""
    variate: ControlVariate | None = None
    scored: Mapping[str, int] | None = None
    """How many events of each stratum have the scores, if not all do."""


UNASSISTED = Assistance(Estimate.undefined("not every event has a score"))


class _Score(NamedTuple):
    """One score of a system's events."""

    source: str
    values: Mapping[str, Mapping[str, float]]
    """By stratum, and then by item."""
    means: Mapping[str, float]
    drawn: Mapping[str, int] | None = None
    """For a model, the size of its draw in each stratum."""


def assist(judged: JudgedItems, name: str, system: SystemTallies) -> Assistance:
    """Estimate a system's precision with all the scores that it has as control variates."""
    if not (scores := [*_event_scores(judged, name), *_model_scores(judged, name)]):
        return UNASSISTED
    plain = system.precision
    count = sum(len(part.sample) for part in plain.parts)
    if system.judged == system.population:
        return Assistance(overall_precision(system), 0)
    if count < LEAST_VERDICTS:
        return Assistance(Estimate.undefined(f"a score needs {LEAST_VERDICTS} verdicts", count))
    variate = _fit(judged, system, scores)
    known = variate.apply(weighted_mean(plain.parts), effective_count(plain.parts), count)
    value = min(1, max(0, weighted_mean(plain.filled) + variate.offset))
    estimate = plain.with_value(known.widened_for_unjudged(plain.covered), value)
    return Assistance(
        estimate,
        max(0, round(count / variate.variance - count)),
        [score.source for score in scores],
        variate,
        next((score.drawn for score in scores if score.drawn), None),
    )


def difference_variate(
    judged: JudgedItems, sides: Sequence[tuple[SystemTallies, Assistance]]
) -> ControlVariate | None:
    """Return what scores do to the difference of two precisions, if either system has any."""
    if not any(side.variate for _, side in sides) or not all(s.precision.parts for s, _ in sides):
        return None
    first, second = (
        variate._replace(offset=variate.offset * system.precision.covered)
        for system, assistance in sides
        for variate in [assistance.variate or _fit(judged, system, ())]
    )
    return first.minus(second)


def _event_scores(judged: JudgedItems, name: str) -> Iterator[_Score]:
    system = judged.key.systems[name]
    for source, scores in ((CONFIDENCE, system.scores), (CONSENSUS, system.consensus)):
        if scores:
            values = {
                stratum: dict(zip(drawn, scores.draws[stratum], strict=True))
                for stratum, drawn in system.draws.items()
                if drawn
            }
            yield _Score(source, values, scores.means)


def _model_scores(judged: JudgedItems, name: str) -> Iterator[_Score]:
    """Yield the verdicts of each model that has judged a draw, and in it more than the people."""
    system = judged.key.systems[name]
    for model, credits in judged.model_credits.items():
        for draws in filter(None, ((system.model_draws or {}).get(model), system.draws)):
            values = {
                s: {i: credits[i] for i in drawn if i in credits} for s, drawn in draws.items()
            }
            sizes = {stratum: len(drawn) for stratum, drawn in draws.items()}
            if sum(map(len, values.values())) >= _NEARLY_ALL * sum(sizes.values()):
                if any(item not in judged.numbers for items in values.values() for item in items):
                    means = {s: fmean(items.values()) for s, items in values.items() if items}
                    yield _Score(f"{model}'s verdicts", values, means, sizes)
                break


def _fit(judged: JudgedItems, system: SystemTallies, scores: Sequence[_Score]) -> ControlVariate:
    """Fit the scores. They count only in strata for all of which the verdicts speak."""
    covered = system.precision.size - system.precision.unknown
    excess = np.zeros((len(judged.outcomes), len(scores)))
    parts, first_phases = [], []
    for stratum in map(str, system.precision.begun):
        tally = system.strata[stratum]
        precision, correct = tally.known_precision, tally.known_correct
        usable = sum(w * np.mean(~np.isnan(judged.credits[s.items])) for w, s in correct.parts)
        scale = (precision.weight - precision.unknown) / usable / covered
        for column, score in enumerate(() if correct.unknown else scores):
            values = {i: x - score.means[stratum] for i, x in score.values.get(stratum, {}).items()}
            for item in values.keys() & judged.numbers.keys():
                excess[judged.numbers[item], column] = values[item]
            if score.drawn and values:
                weight = scale * correct.weight / score.drawn[stratum]
                where = np.array([judged.document_of[item] for item in values], np.intp)
                first_phases.append(FirstPhase(column, weight, np.array([*values.values()]), where))
        errors = np.nan_to_num(judged.credits - weighted_mean(precision.parts))
        for weight, sample in correct.parts:
            items, weights = sample.items, np.full(len(sample), scale * weight / len(sample))
            share = min(1, len(sample) / weight)
            parts.append(
                ScoredSample(weights, errors[items], excess[items], sample.documents, share)
            )
    return fit_control_variate(parts, first_phases, len(judged.document_of))
