"""A system's precision with the help of its events' scores, and the judgments that this saves."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from adjudica.model.figure import Estimate
from adjudica.stats.assisted import LEAST_VERDICTS, ScoredSample, help_of
from adjudica.stats.intervals import effective_count, weighted_mean
from adjudica.tasks.events.scores.tallies import JudgedItems, SystemTallies


class Assistance(NamedTuple):
    precision: Estimate
    saved: int | None = None
    """How many more judgments the plain figure would need to be as exact."""
    explained: float = 0


UNASSISTED = Assistance(Estimate.undefined("not every event has a score"))


def assist(judged: JudgedItems, name: str, system: SystemTallies) -> Assistance:
    if judged.key.systems[name].scores is None:
        return UNASSISTED
    plain = system.precision
    count = sum(len(part.sample) for part in plain.parts)
    if count < LEAST_VERDICTS:
        return Assistance(Estimate.undefined(f"a score needs {LEAST_VERDICTS} verdicts", count))
    found = help_of(list(_parts(judged, name, system)))
    known = found.applied(weighted_mean(plain.parts), effective_count(plain.parts), count)
    value = min(1, max(0, weighted_mean(plain.filled) + found.offset))
    figure = plain.showing(known.of_part(plain.covered), value)
    return Assistance(figure, max(0, round(count / found.variance - count)), found.explained)


def _parts(judged: JudgedItems, name: str, system: SystemTallies) -> Iterator[ScoredSample]:
    """A score can speak for a stratum's mean only where the verdicts speak for all of it."""
    own = judged.key.systems[name]
    assert own.scores
    covered = system.precision.size - system.precision.unknown
    excess = np.zeros(len(judged.outcomes))
    for stratum in map(str, system.precision.begun):
        tally = system.strata[stratum]
        precision, every = tally.known_precision, tally.known_correct
        if not every.unknown:
            for item, score in zip(own.draws[stratum], own.scores.draws[stratum], strict=True):
                if item in judged.numbers:
                    excess[judged.numbers[item]] = score - own.scores.means[stratum]
        errors = np.nan_to_num(judged.credits - weighted_mean(precision.parts))
        usable = sum(w * np.mean(~np.isnan(judged.credits[s.items])) for w, s in every.parts)
        scale = (precision.weight - precision.unknown) / usable / covered
        for weight, sample in every.parts:
            items, weights = sample.items, np.full(len(sample), scale * weight / len(sample))
            share = min(1, len(sample) / weight)
            yield ScoredSample(weights, errors[items], excess[items], sample.documents, share)
