"""A precision assisted by scores, and how large a draw a margin needs.

Verdicts so far size a draw, and populations alone place it.
"""

from collections.abc import Iterable, Iterator, Mapping
from math import ceil, inf
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from adjudica.base.errors import InputError
from adjudica.model.estimate import Estimate
from adjudica.sampling.sizes import StratumSizes, top_ups
from adjudica.session.study import Study
from adjudica.stats.intervals import clopper_pearson, design_effect, effective_count, weighted_mean
from adjudica.stats.stratified import LEAST_VERDICTS, ScoredSample, fit_control_variate
from adjudica.tasks.events.kind import Claim, Verdict
from adjudica.tasks.events.scores.tallies import JudgedItems, SystemTallies, overall_precision


class Assistance(NamedTuple):
    """A precision that the events' scores assist, and what they saved."""

    precision: Estimate
    saved: int | None = None
    """How many more judgments the plain estimate would need to be as exact."""
    explained: float = 0


UNASSISTED = Assistance(Estimate.undefined("not every event has a score"))


def assist(judged: JudgedItems, name: str, system: SystemTallies) -> Assistance:
    """Estimate a system's precision with its events' scores as a control variate."""
    if judged.key.systems[name].scores is None:
        return UNASSISTED
    plain = system.precision
    count = sum(len(part.sample) for part in plain.parts)
    if count < LEAST_VERDICTS:
        return Assistance(Estimate.undefined(f"a score needs {LEAST_VERDICTS} verdicts", count))
    variate = fit_control_variate(list(_parts(judged, name, system)))
    known = variate.apply(weighted_mean(plain.parts), effective_count(plain.parts), count)
    value = min(1, max(0, weighted_mean(plain.filled) + variate.offset))
    estimate = plain.with_value(known.widened_for_unjudged(plain.covered), value)
    return Assistance(estimate, max(0, round(count / variate.variance - count)), variate.explained)


def _parts(judged: JudgedItems, name: str, system: SystemTallies) -> Iterator[ScoredSample]:
    """Yield the scored samples. A score counts only where verdicts speak for its whole stratum."""
    system_draw = judged.key.systems[name]
    assert system_draw.scores
    covered = system.precision.size - system.precision.unknown
    excess = np.zeros(len(judged.outcomes))
    for stratum in map(str, system.precision.begun):
        tally = system.strata[stratum]
        precision, correct = tally.known_precision, tally.known_correct
        if not correct.unknown:
            for item, score in zip(
                system_draw.draws[stratum], system_draw.scores.draws[stratum], strict=True
            ):
                if item in judged.numbers:
                    excess[judged.numbers[item]] = score - system_draw.scores.means[stratum]
        errors = np.nan_to_num(judged.credits - weighted_mean(precision.parts))
        usable = sum(w * np.mean(~np.isnan(judged.credits[s.items])) for w, s in correct.parts)
        scale = (precision.weight - precision.unknown) / usable / covered
        for weight, sample in correct.parts:
            items, weights = sample.items, np.full(len(sample), scale * weight / len(sample))
            share = min(1, len(sample) / weight)
            yield ScoredSample(weights, errors[items], excess[items], sample.documents, share)


MARGINS = (0.05, 0.03, 0.02, 0.01)


class Need(Struct, frozen=True):
    """What is left to do for a margin. None means that the events are too few."""

    margin: float
    budget: int | None
    more_judgments: int | None


def half_width(share: float, count: float) -> float:
    """Return the margin of a share on an effective count."""
    low, high = clopper_pearson(share, count)
    return (high - low) / 2


class Forecast:
    """The overall interval that a system's draw will give, once it is all judged."""

    def __init__(
        self,
        populations: StratumSizes,
        precisions: Mapping[str, float],
        worth: float = 1,
        explained: float = 0,
    ) -> None:
        """`worth` is what an item counts for, given garbled ones and those of one document.

        A score takes the `explained` share of the variance from the draw to the whole population.
        """
        self.populations = {name: count for name, count in populations.items() if count}
        total = sum(populations.values())
        weights = {name: count / total for name, count in self.populations.items()}
        self._share = sum(weight * precisions[name] for name, weight in weights.items())
        variances = {
            name: weight**2 * precisions[name] * (1 - precisions[name])
            for name, weight in weights.items()
        }
        self._variances = {name: (1 - explained) * variance for name, variance in variances.items()}
        self._of_events = explained * sum(v / populations[name] for name, v in variances.items())
        self._worth, self._explained = worth, explained

    def margin(self, sizes: StratumSizes) -> float:
        """Return half the width of the interval."""
        return half_width(self._share, self._count(self._variance(sizes), sum(sizes.values())))

    def budget(self, margin: float, sizes: StratumSizes) -> int | None:
        """Return the least total that tops `sizes` up to a margin, or None if all is too few."""
        if self.margin(self.populations) > margin:
            return None
        needed = self._count_for(margin)
        sizes = {name: sizes[name] for name in self.populations}
        variance, total = self._variance(sizes), sum(sizes.values())
        for name in top_ups(self.populations, dict(sizes)):
            if self._count(variance, total) >= needed:
                break
            variance -= self._variances[name] / (sizes[name] * (sizes[name] + 1))
            sizes[name] += 1
            total += 1
        return total

    def _variance(self, sizes: StratumSizes) -> float:
        return sum(variance / sizes[name] for name, variance in self._variances.items())

    def _count(self, variance: float, total: int) -> float:
        count = self._share * (1 - self._share) / (variance + self._of_events)
        return min(count, total / (1 - self._explained)) * self._worth

    def _count_for(self, margin: float) -> float:
        too_few, enough = 0.0, float(sum(self.populations.values()))
        while enough - too_few > 0.01:
            middle = (too_few + enough) / 2
            if half_width(self._share, middle) > margin:
                too_few = middle
            else:
                enough = middle
        return enough


def budget_for_margin(study: Study[Claim, Verdict], system: str, margin: float) -> int:
    """Return the draw that should give a system's precision to within `margin` either way."""
    judged = JudgedItems(study)
    tallies = judged.tallies()[system]
    (budget,) = budgets(tallies, [margin], assist(judged, system, tallies))
    if budget is None:
        forecast = _forecast(tallies)
        best = ceil(forecast.margin(forecast.populations) * 1000) / 1000
        raise InputError(
            f"{system} has too few events for a margin of {margin:g}: "
            f"all {tallies.population:,} would give about {best:g}.",
            remedy="Ask for a wider margin, or judge them all with --per-code all.",
        )
    return budget


def budgets(
    system: SystemTallies, margins: Iterable[float], assistance: Assistance = UNASSISTED
) -> list[int | None]:
    """Return the draw that each margin needs, or None where all the events would not do."""
    forecast, now = _forecast(system, assistance.explained), _present_margin(system, assistance)
    sizes = {name: tally.sampled for name, tally in system.strata.items()}

    def budget(margin: float) -> int | None:
        if now <= margin:
            return system.sampled
        needed = forecast.budget(margin, sizes)
        if needed is None or needed > system.judged:
            return needed
        # All is judged and the forecast says enough, but the interval itself is not quite there.
        wanted = ceil(needed * min(2, (now / margin) ** 2))
        return min(wanted, system.population) if needed < system.population else None

    return list(map(budget, margins))


def plan(
    system: SystemTallies, assistance: Assistance = UNASSISTED, in_rounds: bool = False
) -> list[Need]:
    """Return what each margin needs. A draw judged `in_rounds` need not be finished for it."""
    if not system.population:
        return []
    now = _present_margin(system, assistance)
    can_stop_early = in_rounds and not system.has_few_verdicts

    def more(margin: float, budget: int | None) -> int | None:
        if now <= margin or budget is None:
            return 0 if now <= margin else None
        is_drawn = can_stop_early and now < inf and budget == system.sampled
        total = min(budget, ceil(system.judged * (now / margin) ** 2)) if is_drawn else budget
        return total - system.judged

    needs = zip(MARGINS, budgets(system, MARGINS, assistance), strict=True)
    return [Need(margin, budget, more(margin, budget)) for margin, budget in needs]


def _forecast(system: SystemTallies, explained: float = 0) -> Forecast:
    populations = {name: tally.population for name, tally in system.strata.items()}
    if system.has_few_verdicts:
        return Forecast(populations, dict.fromkeys(populations, 0.5))
    parts = system.precision.filled
    usable = (sum(len(sample) for _, sample in parts) + 1) / (system.judged + 1)
    return Forecast(
        populations,
        {name: tally.precision.smoothed for name, tally in system.strata.items()},
        usable / design_effect(parts) if parts else 1,
        explained,
    )


def _present_margin(system: SystemTallies, assistance: Assistance) -> float:
    estimate = overall_precision(system) if assistance.saved is None else assistance.precision
    if system.precision.unknown or estimate.low is None or estimate.high is None:
        return inf
    return (estimate.high - estimate.low) / 2
