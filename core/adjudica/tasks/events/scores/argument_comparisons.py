"""Comparisons of two systems' arguments: their precision, by role too, and their number."""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec import UNSET, Struct, UnsetType

from adjudica.model.estimate import Estimate
from adjudica.stats.contrasts import (
    Repeats,
    ShareDifference,
    mean_difference,
    share_difference,
)
from adjudica.stats.intervals import TAIL
from adjudica.tasks.events.scores.comparisons import (
    AlwaysValid,
    StratumComparison,
    SystemPair,
    comparisons,
    holm_adjusted,
)
from adjudica.tasks.events.scores.roles import ArgumentCounts, RoleScores

_LACKING = "a system has no judged argument here"
_NOTABLE_FACTOR = 1.2
"""Arguments an event that differ by this factor move the estimates, by chance or not."""


class RoleComparison(Struct, frozen=True):
    """The first system's precision less the second's, in one role."""

    systems: Sequence[str]
    role: str
    difference: Estimate
    p: float | None
    p_holm: float | None
    reason: str | UnsetType | None = UNSET
    """Why there is no p."""
    always_valid: AlwaysValid | UnsetType = UNSET


class Imbalance(Struct, frozen=True):
    """Two systems that differ in arguments an event. The first gives more."""

    systems: Sequence[str]
    difference: Estimate
    p: float | None


def argument_comparisons(
    pair: SystemPair, roles: RoleScores, repeats: Repeats
) -> list[StratumComparison]:
    return comparisons(
        pair, partial(_argument_difference, roles.assessed.arguments, pair, repeats), _LACKING
    )


def role_comparisons(pair: SystemPair, roles: RoleScores, repeats: Repeats) -> list[RoleComparison]:
    """Test each role that both systems give, over the strata of the overall test."""
    drawn, strata = roles.given, pair.strata
    shared = [r for r in drawn.all_roles if all(r in drawn.roles[name] for name in pair.names)]
    gaps = {
        role: _argument_difference(roles.assessed.role(role), pair, repeats, strata)
        for role in shared
    }
    tests = {role: pair.read(gap, strata, _LACKING) for role, gap in gaps.items()}
    adjusted = holm_adjusted(tests, len(tests) if pair.is_provisional else 0)
    return [
        RoleComparison(pair.names, role, estimate, p, adjusted.get(role), reason, always_valid)
        for role, (estimate, p, reason, always_valid) in tests.items()
    ]


def imbalances(pairs: Iterable[Sequence[str]], roles: RoleScores) -> list[Imbalance]:
    """Return the pairs that differ in arguments an event, significantly or by much."""
    draws, sizes = roles.given.draws, roles.given.sizes
    means = {name: draw.sum(sizes) / draw.weights.sum() for name, draw in draws.items() if draw}
    unequal = []
    for pair in (pair for pair in pairs if means.keys() >= set(pair)):
        more, fewer = sorted(pair, key=lambda name: -means[name])
        estimate, p = mean_difference(draws[more], draws[fewer], sizes)
        if (p is not None and p < 2 * TAIL) or means[more] > _NOTABLE_FACTOR * means[fewer]:
            unequal.append(Imbalance((more, fewer), estimate, p))
    return unequal


def _argument_difference(
    counts: ArgumentCounts, pair: SystemPair, repeats: Repeats, strata: Sequence[str]
) -> ShareDifference | None:
    first, second = pair.precisions(strata)
    ratios = counts.over(first.parts), counts.over(second.parts)
    begun = pair.precisions(pair.begun(strata))
    filled = [counts.over(side.filled) for side in begun]
    if not all(ratio.defined for ratio in (*ratios, *filled)):
        return None
    gap = share_difference(*ratios, counts.given, repeats.of)
    if not (first.unknown or second.unknown):
        return gap
    first_covered, second_covered, shift = (
        counts.covered(first),
        counts.covered(second),
        gap.shift or 0,
    )
    is_skewed = any(side.is_skewed for side in begun)
    return gap._replace(
        value=None if is_skewed else filled[0].value - filled[1].value - shift,
        known=first_covered * ratios[0].value - second_covered * ratios[1].value - shift,
        unknown=(1 - first_covered, 1 - second_covered),
    )
