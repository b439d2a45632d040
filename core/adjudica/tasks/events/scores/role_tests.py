"""Tests between two systems' arguments: how often they are right, and how many there are."""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec import UNSET, Struct, UnsetType

from adjudica.model.figure import Estimate
from adjudica.stats.contrasts import ShareDifference, mean_difference, share_difference
from adjudica.stats.shift import Repeats
from adjudica.tasks.events.scores.arguments import ArgumentCounts
from adjudica.tasks.events.scores.comparisons import (
    AlwaysValid,
    StratumComparison,
    SystemPair,
    comparisons,
    corrected,
)
from adjudica.tasks.events.scores.roles import RoleScores

_LACKING = "a system has no judged argument here"
_NOTABLE = 1.2
"""Arguments an event that differ by this factor move the figures, whether by chance or not."""


class RoleComparison(Struct, frozen=True):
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
    return comparisons(pair, partial(_gap, roles.assessed.arguments, pair, repeats), _LACKING)


def role_comparisons(pair: SystemPair, roles: RoleScores, repeats: Repeats) -> list[RoleComparison]:
    """One for each role that both systems give, over the strata of the overall test."""
    given, strata = roles.given, pair.comparable
    shared = [r for r in given.all_roles if all(r in given.roles[name] for name in pair.names)]
    gaps = {role: _gap(roles.assessed.role(role), pair, repeats, strata) for role in shared}
    tests = {role: pair.read(gap, strata, _LACKING) for role, gap in gaps.items()}
    adjusted = corrected(tests, len(tests) if pair.is_provisional else 0)
    return [
        RoleComparison(pair.names, role, figure, p, adjusted.get(role), reason, always_valid)
        for role, (figure, p, reason, always_valid) in tests.items()
    ]


def imbalances(pairs: Iterable[Sequence[str]], roles: RoleScores) -> list[Imbalance]:
    draws, sizes = roles.given.draws, roles.given.sizes
    means = {name: draw.sum(sizes) / draw.weights.sum() for name, draw in draws.items() if draw}
    found = []
    for pair in (pair for pair in pairs if means.keys() >= set(pair)):
        more, fewer = sorted(pair, key=lambda name: -means[name])
        figure, p = mean_difference(draws[more], draws[fewer], sizes)
        if (p is not None and p < 0.05) or means[more] > _NOTABLE * means[fewer]:
            found.append(Imbalance((more, fewer), figure, p))
    return found


def _gap(
    counts: ArgumentCounts, pair: SystemPair, repeats: Repeats, strata: Sequence[str]
) -> ShareDifference | None:
    first, second = (side.precision.only(strata) for side in (pair.first, pair.second))
    ratios = counts.over(first.parts), counts.over(second.parts)
    begun = [side.only(s for s in strata if s in pair.begun) for side in (first, second)]
    filled = [counts.over(side.filled) for side in begun]
    if not all(ratio.defined for ratio in (*ratios, *filled)):
        return None
    gap = share_difference(*ratios, counts.given, repeats.of)
    if not (first.unknown or second.unknown):
        return gap
    one, other, shift = counts.covered(first), counts.covered(second), gap.shift or 0
    is_skewed = any(side.is_skewed for side in begun)
    return gap._replace(
        value=None if is_skewed else filled[0].value - filled[1].value - shift,
        known=one * ratios[0].value - other * ratios[1].value - shift,
        unknown=(1 - one, 1 - other),
    )
