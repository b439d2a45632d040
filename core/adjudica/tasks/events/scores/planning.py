"""How large a draw a margin needs. Verdicts so far size it, and populations alone place it."""

from collections.abc import Iterable, Mapping
from math import ceil, inf

from msgspec import Struct

from adjudica.base.errors import InputError
from adjudica.sampling.sizes import StratumSizes, top_ups
from adjudica.session.study import Study
from adjudica.stats.intervals import clopper_pearson, design_effect
from adjudica.tasks.events.kind import Claim, Verdict
from adjudica.tasks.events.scores.assistance import UNASSISTED, Assistance, assist
from adjudica.tasks.events.scores.tallies import JudgedItems, SystemTallies, overall_precision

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
        scored: StratumSizes | None = None,
    ) -> None:
        """`worth` is what an item counts for, given garbled ones and those of one document.

        A score takes the `explained` share of the variance from the draw to the `scored` events,
        which by default are all.
        """
        self.populations = {name: count for name, count in populations.items() if count}
        total = sum(populations.values())
        weights = {name: count / total for name, count in self.populations.items()}
        self._share = sum(weight * precisions[name] for name, weight in weights.items())
        self._variances = {
            name: weight**2 * precisions[name] * (1 - precisions[name])
            for name, weight in weights.items()
        }
        self._scored = scored or self.populations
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
            variance -= self._term(name, sizes[name]) - self._term(name, sizes[name] + 1)
            sizes[name] += 1
            total += 1
        return total

    def _variance(self, sizes: StratumSizes) -> float:
        return sum(self._term(name, sizes[name]) for name in self._variances)

    def _term(self, name: str, size: int) -> float:
        scored = max(size, self._scored.get(name, 0))
        return self._variances[name] * ((1 - self._explained) / size + self._explained / scored)

    def _count(self, variance: float, total: int) -> float:
        count = self._share * (1 - self._share) / variance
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
    forecast, now = _forecast(system, assistance), _present_margin(system, assistance)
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


def _forecast(system: SystemTallies, assistance: Assistance = UNASSISTED) -> Forecast:
    populations = {name: tally.population for name, tally in system.strata.items()}
    if system.has_few_verdicts:
        return Forecast(populations, dict.fromkeys(populations, 0.5))
    parts = system.precision.filled
    usable = (sum(len(sample) for _, sample in parts) + 1) / (system.judged + 1)
    return Forecast(
        populations,
        {name: tally.precision.smoothed for name, tally in system.strata.items()},
        usable / design_effect(parts) if parts else 1,
        assistance.variate.explained if assistance.variate else 0,
        dict(assistance.scored or {}),
    )


def _present_margin(system: SystemTallies, assistance: Assistance) -> float:
    estimate = overall_precision(system) if assistance.saved is None else assistance.precision
    if system.precision.unknown or estimate.low is None or estimate.high is None:
        return inf
    return (estimate.high - estimate.low) / 2
