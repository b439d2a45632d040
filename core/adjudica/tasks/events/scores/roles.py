"""One system's figures for events with roles: are the events real, and their arguments right?"""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from adjudica.model.figure import Figure
from adjudica.session.study import Study
from adjudica.stats.amounts import Draw, mean, share, total
from adjudica.stats.estimate import Estimate
from adjudica.tasks.events.kind import Claim, Verdict
from adjudica.tasks.events.scores.arguments import Assessed, Counts, Given
from adjudica.tasks.events.scores.tallies import Judged, Tallies, overall_precision, why_none

NO_ROLES = Figure.undefined("events with a source and a target are judged as a whole")
_NO_ARGUMENTS = "no event that was judged real has an argument"
_NO_SUCH_ROLE = "no event that was judged real has this role"


class RoleFigures(Struct, frozen=True):
    event_precision: Figure = NO_ROLES
    argument_precision: Figure = NO_ROLES
    roles: Mapping[str, Figure] = {}
    arguments_per_event: Figure = NO_ROLES
    estimated_correct_arguments: Figure = NO_ROLES


class Roles:
    def __init__(self, study: Study[Claim, Verdict], judged: Judged) -> None:
        self.assessed, self.given = Assessed(judged), Given(study)
        self.real = judged.tallies(self.assessed.real)
        """Each system's tallies, with credit for every real event."""

    def precisions(self, name: str, stratum: str | None = None) -> tuple[Figure, Figure]:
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


def _share(system: Tallies, counts: Counts, reason: str) -> Figure:
    events = system.precision
    reason = reason if events.parts else why_none(system.population, system.judged)
    known = share(counts.over(events.parts), reason, counts.given)
    if not events.unknown or known.value is None:
        return known
    return events.showing(known.of_part(counts.covered(events)), counts.over(events.filled).value)


def _right_arguments(events: Estimate, counts: Counts, reason: str) -> Figure:
    known = total(Draw.of(events.parts), counts.right, reason, most=counts.given)
    if not events.unknown or known.high is None:
        return known
    limits = replace(known, high=known.high + counts.unknown(events), covered=events.covered)
    return events.showing(limits, Draw.of(events.filled).sum(counts.right))
