"""From a study to its figures. Field names and their order are the JSON's."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import cast

import numpy as np
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from adjudica.model.figure import Estimate
from adjudica.session.results import Credits
from adjudica.session.study import Study
from adjudica.tasks.events.kind import Claim, EventKind, RoleEventKind, Verdict
from adjudica.tasks.events.scores.comparisons import (
    RelativeYield,
    StratumComparison,
    comparisons,
    pair_of,
    relative_yield,
)
from adjudica.tasks.events.scores.conditions import (
    Condition,
    ConditionTest,
    condition_tests,
    conditions,
)
from adjudica.tasks.events.scores.confounds import Confound, confound
from adjudica.tasks.events.scores.details import (
    AgreementCoefficients,
    Details,
    SubcodeAgreement,
    subcode_agreement,
)
from adjudica.tasks.events.scores.estimates import SystemScores, estimates
from adjudica.tasks.events.scores.faults import ErrorAnalysis
from adjudica.tasks.events.scores.ranking import Ranking, ranking
from adjudica.tasks.events.scores.role_agreement import (
    NO_AGREEMENT,
    argument_agreement,
    event_agreement,
)
from adjudica.tasks.events.scores.role_tests import (
    Imbalance,
    RoleComparison,
    argument_comparisons,
    imbalances,
    role_comparisons,
)
from adjudica.tasks.events.scores.roles import RoleScores
from adjudica.tasks.events.scores.tallies import JudgedItems, judged_in, overall_precision


class StudyScores(Struct, frozen=True):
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


def scores(study: Study[Claim, Verdict]) -> StudyScores:
    """Return every figure, from whatever has been judged so far."""
    judged = judged_in(study)
    tallies, details = (
        judged.tallies(),
        Details(judged, cast(EventKind, study.session.kind).ontology),
    )
    pairs = [pair_of(names, judged, tallies, judged.credits) for names in combinations(tallies, 2)]
    confounds = [each for pair in pairs if (each := confound(pair, judged))]
    of_counts = judged.repeats.of(np.nan_to_num(judged.credits))
    as_conditions = judged.key.settings.conditions
    roles = RoleScores(study, judged) if isinstance(study.session.kind, RoleEventKind) else None
    faults = ErrorAnalysis(study, judged)
    found = StudyScores(
        {
            name: estimates(name, each, judged, details, faults, roles)
            for name, each in tallies.items()
        },
        [row for pair in pairs for row in comparisons(pair)],
        [relative_yield(pair, of_counts) for pair in pairs],
        ranking(pairs, confounds, len(study.items) - len(study.outcomes)) if pairs else None,
        confounds,
        subcode_agreement(judged),
        conditions(tallies, of_counts) if as_conditions else UNSET,
        condition_tests(pairs) if as_conditions else UNSET,
    )
    return _with_roles(found, roles, judged) if roles else found


def _with_roles(found: StudyScores, roles: RoleScores, judged: JudgedItems) -> StudyScores:
    names, repeats = list(combinations(found.systems, 2)), judged.repeats
    pairs = [pair_of(each, judged, roles.real, roles.assessed.real) for each in names]
    return replace(
        found,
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
    return [{name: overall_precision(own) for name, own in each.items()} for each in tallies]
