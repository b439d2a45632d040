"""From tallies to figures. Field names and their order are the JSON's."""

from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np
from msgspec import UNSET, Struct, UnsetType

from adjudica.analyses.score.comparisons import SystemComparison, compared
from adjudica.analyses.score.events.tally import EventTally
from adjudica.stats.prf import PRF, Counts, prf

Head = Literal["trigger", "template"]
ARGUMENT = "argument"
_NONE: Counts = np.zeros((0, 3), np.intp)


class Measures(Struct, frozen=True, kw_only=True):
    trigger: PRF | UnsetType = UNSET
    template: PRF | UnsetType = UNSET
    argument: PRF

    @property
    def head(self) -> PRF:
        found = self.trigger or self.template
        assert isinstance(found, PRF)
        return found

    def of(self, measure: str) -> PRF:
        return self.argument if measure == ARGUMENT else self.head


class SystemEventScores(Measures, frozen=True, kw_only=True):
    types: Mapping[str, Measures]
    roles: Mapping[str, PRF]
    exact: "SystemEventScores | UnsetType" = UNSET
    """Where the others are a matcher's."""


class Names(Struct, frozen=True):
    """How each type and role is spelled, by its lower case. The gold's commonest come first."""

    types: Mapping[str, str]
    roles: Mapping[str, str]


def system_scores(tally: EventTally, head: Head, names: Names) -> SystemEventScores:
    heads, arguments = tally.by_type(tally.heads), tally.by_type(tally.arguments)
    types = {
        name: _measures(head, heads[key], arguments.get(key, _NONE))
        for key, name in names.types.items()
        if key in heads
    }
    by_role = tally.by_role()
    roles = {name: prf(by_role[key]) for key, name in names.roles.items() if key in by_role}
    whole = _measures(head, tally.counts(tally.heads), tally.counts(tally.arguments))
    return SystemEventScores(
        trigger=whole.trigger,
        template=whole.template,
        argument=whole.argument,
        types=types,
        roles=roles,
    )


def comparisons(
    tallies: Mapping[str, EventTally], head: Head, seed: int
) -> Iterator[SystemComparison]:
    for measure in (head, ARGUMENT):
        counts = {
            name: tally.counts(tally.heads if measure == head else tally.arguments)
            for name, tally in tallies.items()
        }
        yield from compared(counts, measure, seed)


def _measures(head: Head, heads: Counts, arguments: Counts) -> Measures:
    return Measures(**{head: prf(heads)}, argument=prf(arguments))
