"""Every estimate of an event study. Field names and their order are the JSON's."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Literal, cast

import numpy as np
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from adjudica.model.estimate import Estimate
from adjudica.session.results import Credits
from adjudica.session.study import Study
from adjudica.stats.contrasts import Contrast, ShiftEstimator, difference, ratio
from adjudica.stats.stratified import StratifiedMean
from adjudica.tasks.events.kind import Claim, EventKind, RoleEventKind, Verdict
from adjudica.tasks.events.scores.argument_comparisons import (
    Imbalance,
    RoleComparison,
    argument_comparisons,
    imbalances,
    role_comparisons,
)
from adjudica.tasks.events.scores.assistance import assist
from adjudica.tasks.events.scores.comparisons import (
    AlwaysValid,
    RelativeYield,
    StratumComparison,
    SystemPair,
    comparisons,
    holm_adjusted,
    pair_of,
    relative_yield,
)
from adjudica.tasks.events.scores.confounds import Confound, find_confound
from adjudica.tasks.events.scores.details import (
    NO_AGREEMENT,
    AgreementCoefficients,
    Details,
    ErrorAnalysis,
    SubcodeAgreement,
    argument_agreement,
    event_agreement,
    subcode_agreement,
)
from adjudica.tasks.events.scores.estimates import SystemScores, estimates
from adjudica.tasks.events.scores.ranking import Ranking, ranking
from adjudica.tasks.events.scores.roles import RoleScores
from adjudica.tasks.events.scores.tallies import (
    NO_VERDICTS,
    JudgedItems,
    SystemTallies,
    judged_in,
    overall_precision,
)


class ConditionPrecision(Struct, frozen=True):
    """Counts of judged items, and the precision of all events with each counting alike."""

    correct: float
    total: int
    precision: Estimate


class Condition(ConditionPrecision, frozen=True, kw_only=True):
    """A condition's precision, and its loss against the first condition."""

    loss: Estimate | UnsetType = UNSET
    """Of correct events, against the first condition."""
    loss_p: float | UnsetType | None = UNSET
    codes: Mapping[str, ConditionPrecision]


class ConditionTest(Struct, frozen=True):
    """The first condition's precision less the second's."""

    conditions: Sequence[str]
    difference: Estimate
    p: float | None
    p_holm: float | None
    reason: str | UnsetType | None = UNSET
    always_valid: AlwaysValid | UnsetType = UNSET


def conditions(
    systems: Mapping[str, SystemTallies], shifting: ShiftEstimator
) -> dict[str, Condition]:
    """Score each condition, with the first as the baseline."""
    baseline, by_name = next(iter(systems.values())), {}
    for name, system in systems.items():
        loss, p = (UNSET, UNSET) if system is baseline else _loss(system, baseline, shifting)
        codes = {code: ConditionPrecision(*_share(system.only([code]))) for code in system.strata}
        by_name[name] = Condition(*_share(system), loss=loss, loss_p=p, codes=codes)
    return by_name


def condition_tests(pairs: Iterable[SystemPair]) -> list[ConditionTest]:
    """Test each pair of conditions, by plain shares once every event is judged."""
    tests = {}
    for pair in (pair for pair in pairs if pair.overall):
        gap = pair.overall
        if all(side.judged == side.population for side in pair.sides):
            gap = difference(_precision(pair.first), _precision(pair.second), pair.shifting)
        tests[tuple(pair.names)] = pair.read(gap, pair.strata)
    adjusted = holm_adjusted(tests)
    return [
        ConditionTest(names, estimate, p, adjusted.get(names), reason, always_valid)
        for names, (estimate, p, reason, always_valid) in tests.items()
    ]


def _precision(system: SystemTallies) -> StratifiedMean:
    """Return a plain share once every event is judged, and else one weighted to stand for it."""
    if system.judged < system.population:
        return system.precision
    return system.of_draw({code: tally.precision for code, tally in system.strata.items()})


def _share(system: SystemTallies) -> tuple[float, int, Estimate]:
    samples = [tally.precision for tally in system.strata.values()]
    correct, total = sum(sample.total for sample in samples), sum(map(len, samples))
    return correct, total, _precision(system).estimate(NO_VERDICTS)


def _loss(condition: SystemTallies, baseline: SystemTallies, shifting: ShiftEstimator) -> Contrast:
    """Estimate the correct events lost. Unlike in relative yield, codes lost altogether count."""
    pair = SystemPair((), condition, baseline)
    correct, first = condition.correct, baseline.correct
    reason = (
        "the first condition has no correct events" if correct.parts else baseline.nothing_shared
    )
    share, p = ratio(correct, first, reason, any_look=pair.is_provisional, shifting=shifting)
    value, low, high = (x if x is None else 1 - x for x in (share.value, share.high, share.low))
    lost = replace(share, value=value, low=low, high=high)
    return Contrast(lost, p if pair.is_random(list(baseline.strata)) else None)


class StudyScores(Struct, frozen=True):
    """Every system's estimates, and the comparisons between them."""

    systems: Mapping[str, SystemScores]
    comparisons: Sequence[StratumComparison]
    relative_yield: Sequence[RelativeYield]
    ranking: Ranking | None
    judge_confounds: Sequence[Confound]
    subcode_agreement: SubcodeAgreement
    conditions: Mapping[str, Condition] | UnsetType
    condition_tests: Sequence[ConditionTest] | UnsetType
    event_comparisons: Sequence[StratumComparison] = ()
    argument_comparisons: Sequence[StratumComparison] = ()
    role_comparisons: Sequence[RoleComparison] = ()
    argument_imbalances: Sequence[Imbalance] = ()
    event_agreement: AgreementCoefficients = NO_AGREEMENT
    argument_agreement: AgreementCoefficients = NO_AGREEMENT
    measure: Literal["precision", "event_precision"] = "precision"
    """What the answer and the ranking compare."""


def scores(study: Study[Claim, Verdict]) -> StudyScores:
    """Return every estimate, from whatever has been judged so far."""
    judged = judged_in(study)
    tallies, details = (
        judged.tallies(),
        Details(judged, cast(EventKind, study.session.kind).ontology),
    )
    assistance = {name: assist(judged, name, system) for name, system in tallies.items()}
    pairs = [
        pair_of(names, judged, tallies, judged.credits, assistance)
        for names in combinations(tallies, 2)
    ]
    confounds = [confounded for pair in pairs if (confounded := find_confound(pair, judged))]
    of_counts = judged.repeats.of(np.nan_to_num(judged.credits))
    as_conditions = judged.key.settings.conditions
    roles = RoleScores(study, judged) if isinstance(study.session.kind, RoleEventKind) else None
    faults, left = ErrorAnalysis(study, judged), len(study.items) - len(study.outcomes)
    result = StudyScores(
        {
            name: estimates(name, system, judged, details, faults, roles, assistance[name])
            for name, system in tallies.items()
        },
        [row for pair in pairs for row in comparisons(pair)],
        [relative_yield(pair, of_counts) for pair in pairs],
        ranking(pairs, confounds, left) if pairs else None,
        confounds,
        subcode_agreement(judged),
        conditions(tallies, of_counts) if as_conditions else UNSET,
        condition_tests(pairs) if as_conditions else UNSET,
    )
    return _with_roles(result, roles, judged, left) if roles else result


def _with_roles(
    result: StudyScores, roles: RoleScores, judged: JudgedItems, left: int
) -> StudyScores:
    names, repeats = list(combinations(result.systems, 2)), judged.repeats
    pairs = [pair_of(pair_names, judged, roles.real, roles.assessed.real) for pair_names in names]
    if roles.given.is_one_sided:
        by_events = ranking(pairs, result.judge_confounds, left)
        result = replace(result, measure="event_precision", ranking=by_events)
    return replace(
        result,
        event_comparisons=[row for pair in pairs for row in comparisons(pair)],
        argument_comparisons=[r for p in pairs for r in argument_comparisons(p, roles, repeats)],
        role_comparisons=[row for p in pairs for row in role_comparisons(p, roles, repeats)],
        argument_imbalances=imbalances(names, roles),
        event_agreement=event_agreement(judged),
        argument_agreement=argument_agreement(judged),
    )


def headlines(
    study: Study[Claim, Verdict], variants: Iterable[Credits]
) -> list[dict[str, Estimate]]:
    """Return each system's overall precision, in each variant."""
    tallies = map(judged_in(study).tallies, variants)
    return [
        {name: overall_precision(system) for name, system in variant.items()} for variant in tallies
    ]
