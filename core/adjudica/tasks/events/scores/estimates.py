"""One system's estimates, by stratum and overall."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from adjudica.model.estimate import Estimate
from adjudica.stats.intervals import Sample
from adjudica.tasks.events.kind import REASONS
from adjudica.tasks.events.scores.assistance import Assistance
from adjudica.tasks.events.scores.details import (
    NO_ACTORS,
    NO_REASONS,
    NO_SUBCODES,
    Details,
    ErrorAnalysis,
    ErrorExample,
    ErrorSource,
    SubcodeConfusion,
)
from adjudica.tasks.events.scores.planning import Need, plan
from adjudica.tasks.events.scores.roles import NO_ROLES, RoleEstimates, RoleScores
from adjudica.tasks.events.scores.tallies import (
    JudgedItems,
    SystemTallies,
    overall_precision,
    undefined_reason,
)


class CodeScores(Struct, frozen=True):
    """One system's counts and estimates in one stratum."""

    population: int
    sampled: int
    judged: int
    provisional: bool
    garbled: int
    credit: float
    precision: Estimate
    estimated_correct: Estimate
    subcode_correctness: Estimate
    event_precision: Estimate
    argument_precision: Estimate


class SystemScores(Struct, frozen=True):
    """One system's counts and estimates. Field names and their order are the JSON's."""

    population: int
    sampled: int
    judged: int
    provisional: bool
    draw_covered: float
    population_covered: float
    random_sample: bool
    """False while the judged items are no sample of the rest."""
    precision: Estimate
    macro_precision: Estimate
    estimated_correct: Estimate
    garbled_rate: Estimate
    codes: Mapping[str, CodeScores]
    subcode_correctness: Estimate
    subcode_confusions: Sequence[SubcodeConfusion]
    actor_specificity: Estimate
    error_reasons: Mapping[str, Estimate]
    skewed: bool
    planning: Sequence[Need]
    assisted_precision: Estimate
    judgments_saved: int | None
    error_sources: Sequence[ErrorSource]
    noted_items: Sequence[ErrorExample]
    event_precision: Estimate
    argument_precision: Estimate
    roles: Mapping[str, Estimate]
    arguments_per_event: Estimate
    estimated_correct_arguments: Estimate
    assisted_by: Sequence[str] = ()

    @property
    def best_precision(self) -> Estimate:
        """Return the precision that decides the answer: the assisted one, if anything assists."""
        return self.assisted_precision if self.assisted_by else self.precision

    @property
    def strata(self) -> list[str]:
        """Return the strata in which the system has events."""
        return [code for code, scores in self.codes.items() if scores.population]


def estimates(
    name: str,
    system: SystemTallies,
    judged: JudgedItems,
    details: Details,
    faults: ErrorAnalysis,
    roles: RoleScores | None,
    assistance: Assistance,
) -> SystemScores:
    """Compute every estimate of one system."""
    reason = undefined_reason(system.population, system.judged)
    garbled = judged.samples(np.isnan(judged.credits).astype(float), name)
    subcodes = details.subcodes(name)
    codes = {
        code: _stratum(
            system, code, subcodes[code], *(roles.precisions(name, code) if roles else ())
        )
        for code in system.strata
    }
    credits = {code: tally.precision for code, tally in system.strata.items()}
    return SystemScores(
        population=system.population,
        sampled=system.sampled,
        judged=system.judged,
        provisional=not system.is_finished,
        draw_covered=system.judged / max(system.sampled, 1),
        population_covered=(system.precision.size - system.precision.unknown)
        / max(system.population, 1),
        random_sample=all(tally.is_random for tally in system.strata.values()),
        precision=overall_precision(system),
        macro_precision=system.macro(credits).estimate(reason),
        estimated_correct=system.correct.total(reason),
        garbled_rate=system.of_draw(garbled).estimate(reason),
        codes=codes,
        subcode_correctness=system.macro(subcodes).estimate(NO_SUBCODES),
        subcode_confusions=details.confusions(name),
        actor_specificity=system.of_draw(details.specificity(name)).estimate(NO_ACTORS),
        error_reasons={
            fault: system.of_draw(details.blamed(fault, name)).estimate(NO_REASONS)
            for fault in REASONS
        },
        skewed=system.precision.is_skewed,
        planning=plan(system, assistance, judged.key.settings.order == "rounds"),
        assisted_precision=assistance.precision,
        judgments_saved=assistance.saved,
        assisted_by=assistance.sources,
        error_sources=faults.sources(name, system),
        noted_items=faults.noted(name),
        **asdict(roles.estimates(name) if roles else RoleEstimates()),
    )


def _stratum(
    system: SystemTallies,
    code: str,
    subcodes: Sample,
    event: Estimate = NO_ROLES,
    argument: Estimate = NO_ROLES,
) -> CodeScores:
    alone, tally = system.only([code]), system.strata[code]
    judged = len(tally.correct)
    return CodeScores(
        population=tally.population,
        sampled=tally.sampled,
        judged=judged,
        provisional=not tally.is_finished,
        garbled=judged - len(tally.precision),
        credit=tally.correct.total,
        precision=overall_precision(alone),
        estimated_correct=alone.correct.total(undefined_reason(tally.population, judged)),
        subcode_correctness=alone.macro({code: subcodes}).estimate(NO_SUBCODES),
        event_precision=event,
        argument_precision=argument,
    )
