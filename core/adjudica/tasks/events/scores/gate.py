"""Each system against a baseline, in precision and in correct events, at any look."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from adjudica.base.text import plural, round_count
from adjudica.model.estimate import Estimate
from adjudica.reports.gate import Gate, Standing, growth_needed
from adjudica.session.study import Study
from adjudica.stats.contrasts import ratio
from adjudica.stats.intervals import weighted_mean
from adjudica.tasks.events.key import SystemDraw
from adjudica.tasks.events.kind import Claim, Verdict
from adjudica.tasks.events.scores.assistance import Assistance, assist
from adjudica.tasks.events.scores.comparisons import SystemPair, pair_of
from adjudica.tasks.events.scores.tallies import JudgedItems, SystemTallies, judged_in


def standings(study: Study[Claim, Verdict], gate: Gate) -> dict[str, Standing]:
    """Compare every other system with the gate's baseline."""
    judged, baseline = judged_in(study), gate.baseline
    tallies = judged.tallies()
    names = gate.others(tallies)
    assistance = {name: assist(judged, name, system) for name, system in tallies.items()}

    def standing(name: str) -> Standing:
        pair = pair_of((name, baseline), judged, tallies, judged.credits, assistance)
        precision = pair.read(pair.deciding, pair.strata, pair.first.nothing_shared)
        differences = {
            "precision": (precision.always_valid or precision).difference,
            "correct events": _yield_change(pair, judged, assistance[name], assistance[baseline]),
        }
        is_equal = _are_equal(judged.key.systems[name], judged.key.systems[baseline])
        return Standing(differences, is_equal, _advice(pair, judged, differences, gate))

    return {name: standing(name) for name in names}


def _yield_change(
    pair: SystemPair, judged: JudgedItems, first: Assistance, second: Assistance
) -> Estimate:
    """Estimate the change in correct events, as a share of the baseline's.

    Scores move it as they move the precisions, and its interval keeps the plain width.
    """
    if not (pair.first.correct.parts and pair.second.correct.parts):
        return Estimate.undefined(pair.first.nothing_shared)
    share, _ = ratio(
        pair.first.correct,
        pair.second.correct,
        f"{pair.names[1]} has no correct events",
        any_look=pair.is_provisional or pair.topped_up,
        shifting=judged.repeats.of(np.nan_to_num(judged.credits)),
    )
    share = share.scaled(_gain(pair.first, first) / _gain(pair.second, second))
    value, low, high = (None if x is None else x - 1 for x in (share.value, share.low, share.high))
    return replace(share, value=value, low=low, high=high)


def _gain(system: SystemTallies, assistance: Assistance) -> float:
    """Return the assisted precision over the plain one."""
    if not assistance.variate or not (plain := weighted_mean(system.precision.parts)):
        return 1
    return max(0.5, 1 + assistance.variate.offset / plain)


def _are_equal(first: SystemDraw, second: SystemDraw) -> bool:
    if first.digest and second.digest:
        return first.digest == second.digest
    sizes = (sum(side.populations.values()) for side in (first, second))
    return first.items == second.items and all(size == len(first.items) for size in sizes)


def _advice(
    pair: SystemPair, judged: JudgedItems, differences: Mapping[str, Estimate], gate: Gate
) -> str:
    drawn = set().union(*(judged.key.systems[name].items for name in pair.names))
    if waiting := len(drawn - judged.numbers.keys()):
        return f"Verdicts on {plural(waiting, 'more item')} may decide it."
    growth, size = growth_needed(differences.values(), gate.max_drop), pair.first.sampled
    if growth and growth * size <= pair.first.population:
        return (
            f"A draw of about {round_count(growth * size):,} should decide it: `extend --budget`."
        )
    more = f"about {max(2, round_count(growth)):,} times the draw, on more" if growth else "more"
    return f"It takes {more} documents, or a larger --max-drop."
