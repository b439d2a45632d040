"""One system's figures for events with roles: are the events real, and their arguments right?"""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from adjudica.model.figure import Estimate
from adjudica.session.study import Study
from adjudica.stats.amounts import WeightedItems, mean, share, total
from adjudica.stats.estimate import StratifiedMean
from adjudica.tasks.events.kind import Claim, Verdict
from adjudica.tasks.events.scores.arguments import ArgumentCounts, ArgumentVerdicts, DrawnArguments
from adjudica.tasks.events.scores.tallies import (
    JudgedItems,
    SystemTallies,
    overall_precision,
    why_none,
)

NO_ROLES = Estimate.undefined("events with a source and a target are judged as a whole")
_NO_ARGUMENTS = "no event that was judged real has an argument"
_NO_SUCH_ROLE = "no event that was judged real has this role"


class RoleFigures(Struct, frozen=True):
    event_precision: Estimate = NO_ROLES
    argument_precision: Estimate = NO_ROLES
    roles: Mapping[str, Estimate] = {}
    arguments_per_event: Estimate = NO_ROLES
    estimated_correct_arguments: Estimate = NO_ROLES


class RoleScores:
    def __init__(self, study: Study[Claim, Verdict], judged: JudgedItems) -> None:
        self.assessed, self.given = ArgumentVerdicts(judged), DrawnArguments(study)
        self.real = judged.tallies(self.assessed.real)
        """Each system's tallies, with credit for every real event."""

    def precisions(self, name: str, stratum: str | None = None) -> tuple[Estimate, Estimate]:
        """Of events and of arguments."""
        system = self.real[name] if stratum is None else self.real[name].only([stratum])
        return overall_precision(system), _share(system, self.assessed.arguments, _NO_ARGUMENTS)

    def figures(self, name: str) -> RoleFigures:
        system = self.real[name]
        reason = why_none(system.population, system.judged)
        roles = (each for each in self.given.all_roles if each in self.given.roles[name])
        return RoleFigures(
            *self.precisions(name),
            {role: _share(system, self.assessed.role(role), _NO_SUCH_ROLE) for role in roles},
            mean(self.given.draws[name], self.given.sizes, reason),
            _right_arguments(system.correct, self.assessed.arguments, reason),
        )


def _share(system: SystemTallies, counts: ArgumentCounts, reason: str) -> Estimate:
    events = system.precision
    reason = reason if events.parts else why_none(system.population, system.judged)
    known = share(counts.over(events.parts), reason, counts.given)
    if not events.unknown or known.value is None:
        return known
    return events.showing(known.of_part(counts.covered(events)), counts.over(events.filled).value)


def _right_arguments(events: StratifiedMean, counts: ArgumentCounts, reason: str) -> Estimate:
    known = total(WeightedItems.of(events.parts), counts.right, reason, most=counts.given)
    if not events.unknown or known.high is None:
        return known
    limits = replace(known, high=known.high + counts.unknown(events), covered=events.covered)
    return events.showing(limits, WeightedItems.of(events.filled).sum(counts.right))
