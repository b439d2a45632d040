"""One system's estimates for events with roles: are the events real, and their arguments right?"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import nan
from typing import NamedTuple, cast

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from adjudica.model.estimate import Estimate
from adjudica.session.records import Item
from adjudica.session.study import Study
from adjudica.stats.amounts import RatioSample, WeightedItems, mean, share, total
from adjudica.stats.intervals import Floats, Sample, WeightedSample, factorize
from adjudica.stats.stratified import StratifiedMean
from adjudica.tasks.events.key import EventKey, SystemDraw
from adjudica.tasks.events.kind import GARBLED, Claim, Verdict, is_real, numbered_arguments
from adjudica.tasks.events.scores.tallies import (
    JudgedItems,
    SystemTallies,
    overall_precision,
    undefined_reason,
)


class ArgumentCounts(NamedTuple):
    """Arguments of each judged item."""

    given: Floats
    tried: Floats
    """Those given, times the share of the verdicts that find the event real."""
    right: Floats

    def over(self, events: Sequence[WeightedSample]) -> RatioSample:
        return RatioSample(WeightedItems.of(events), self.right, self.tried)

    def unknown(self, events: StratifiedMean) -> float:
        """Return the arguments of the unjudged events, if they give as many as the others."""
        draw = WeightedItems.of(events.parts)
        return events.unknown * draw.sum(self.given) / float(draw.weights.sum())

    def covered(self, events: StratifiedMean) -> float:
        """Return the least share of real events' arguments that the verdicts speak for."""
        tried = WeightedItems.of(events.parts).sum(self.tried)
        return tried / (tried + self.unknown(events))


class ArgumentVerdicts:
    """Holds the means of each item's deciding verdicts, garbled ones aside."""

    def __init__(self, judged: JudgedItems) -> None:
        verdicts = [tuple(outcome.deciding) for outcome in judged.outcomes]
        # Thousands of items have the same verdicts, so each such case is worked out once.
        credits = cache(_credits)
        self.real: Floats = np.array(list(map(cache(_real_share), verdicts)), dtype=float)
        """NaN for a garbled item."""
        self._credit = np.nan_to_num(self.real)
        self._by_role: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for number, outcome in enumerate(judged.outcomes):
            roles = roles_of(outcome.item)
            for role, right in zip(roles, credits(verdicts[number], len(roles)), strict=True):
                self._by_role[role].append((number, right))
        self.arguments = self._counts(row for rows in self._by_role.values() for row in rows)

    def role(self, name: str) -> ArgumentCounts:
        return self._counts(self._by_role.get(name, ()))

    def _counts(self, arguments: Iterable[tuple[int, float]]) -> ArgumentCounts:
        items, credits = np.array(list(arguments), dtype=float).reshape(-1, 2).T
        given, right = (
            np.bincount(items.astype(np.intp), weights, len(self.real)).astype(float)
            for weights in (None, credits)
        )
        return ArgumentCounts(given, given * self._credit, right)


class DrawnArguments:
    """The arguments of every drawn item, which take no verdict to count."""

    def __init__(self, study: Study[Claim, Verdict]) -> None:
        session = study.session
        roles = {name: roles_of(cast("Item[Claim]", item)) for name, item in session.items.items()}
        self.sizes: Floats = np.array(list(map(len, roles.values())), dtype=float)
        self._numbers = {name: number for number, name in enumerate(roles)}
        self._documents = factorize(item.doc_id for item in session.items.values())
        systems = session.key_as(EventKey).systems
        self.draws = {name: self._draw(system) for name, system in systems.items()}
        uses = Counter(role for item_roles in roles.values() for role in item_roles)
        self.all_roles = sorted(uses, key=lambda role: (-uses[role], role))
        """The most used first."""
        self.roles: Mapping[str, set[str]] = {
            name: {role for item in system.items for role in roles[item]}
            for name, system in systems.items()
        }

    @property
    def is_one_sided(self) -> bool:
        """Whether some systems give no arguments, and so would win on whole events for that."""
        return len(set(map(bool, self.roles.values()))) > 1

    def _draw(self, system: SystemDraw) -> WeightedItems:
        parts = []
        for stratum, drawn in system.draws.items():
            items = np.array([self._numbers[name] for name in drawn], dtype=np.intp)
            if sample := Sample(self.sizes[items], items, self._documents[items]):
                parts.append(WeightedSample(system.populations[stratum], sample))
        return WeightedItems.of(parts)


def roles_of(item: Item[Claim]) -> list[str]:
    return [argument.role for argument in numbered_arguments(item.content.event)]


def _credits(verdicts: tuple[Verdict, ...], arguments: int) -> list[float]:
    wrong = [answer.wrong_arguments or () for answer in verdicts if is_real(answer)]
    right = (sum(place not in marked for marked in wrong) for place in range(1, arguments + 1))
    return [count and count / _count_ungarbled(verdicts) for count in right]


def _real_share(verdicts: tuple[Verdict, ...]) -> float:
    return (
        sum(map(is_real, verdicts)) / _count_ungarbled(verdicts)
        if _count_ungarbled(verdicts)
        else nan
    )


def _count_ungarbled(verdicts: tuple[Verdict, ...]) -> int:
    return sum(answer.verdict != GARBLED for answer in verdicts)


NO_ROLES = Estimate.undefined("events with a source and a target are judged as a whole")
_NO_ARGUMENTS = "no event that was judged real has an argument"
_NO_SUCH_ROLE = "no event that was judged real has this role"


class RoleEstimates(Struct, frozen=True):
    """A system's estimates for events with roles, which are undefined for other events."""

    event_precision: Estimate = NO_ROLES
    argument_precision: Estimate = NO_ROLES
    roles: Mapping[str, Estimate] = {}
    arguments_per_event: Estimate = NO_ROLES
    estimated_correct_arguments: Estimate = NO_ROLES


class RoleScores:
    """Scores each system's events and arguments."""

    def __init__(self, study: Study[Claim, Verdict], judged: JudgedItems) -> None:
        self.assessed, self.given = ArgumentVerdicts(judged), DrawnArguments(study)
        self.real = judged.tallies(self.assessed.real)
        """Each system's tallies, with credit for every real event."""

    def precisions(self, name: str, stratum: str | None = None) -> tuple[Estimate, Estimate]:
        """Return the precision of events and that of arguments, overall or in one stratum."""
        system = self.real[name] if stratum is None else self.real[name].only([stratum])
        return overall_precision(system), _share(system, self.assessed.arguments, _NO_ARGUMENTS)

    def estimates(self, name: str) -> RoleEstimates:
        system = self.real[name]
        reason = undefined_reason(system.population, system.judged)
        roles = (role for role in self.given.all_roles if role in self.given.roles[name])
        return RoleEstimates(
            *self.precisions(name),
            {role: _share(system, self.assessed.role(role), _NO_SUCH_ROLE) for role in roles},
            mean(self.given.draws[name], self.given.sizes, reason),
            _right_arguments(system.correct, self.assessed.arguments, reason),
        )


def _share(system: SystemTallies, counts: ArgumentCounts, reason: str) -> Estimate:
    events = system.precision
    reason = reason if events.parts else undefined_reason(system.population, system.judged)
    known = share(counts.over(events.parts), reason, counts.given)
    if not events.unknown or known.value is None:
        return known
    return events.with_value(
        known.widened_for_unjudged(counts.covered(events)), counts.over(events.filled).value
    )


def _right_arguments(events: StratifiedMean, counts: ArgumentCounts, reason: str) -> Estimate:
    known = total(WeightedItems.of(events.parts), counts.right, reason, most=counts.given)
    if not events.unknown or known.high is None:
        return known
    bounds = replace(known, high=known.high + counts.unknown(events), covered=events.covered)
    return events.with_value(bounds, WeightedItems.of(events.filled).sum(counts.right))
