"""Under one criterion: who found which of whose events."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from adjudica.analyses.recall.coders import CoderEvents
from adjudica.matching.criteria import Criterion
from adjudica.matching.groups import EventGroup, EventGroups, collapse, matched
from adjudica.pool.coverage import Scope


class Search(NamedTuple):
    """One coder's groups that another had the chance to find, and those that they did find."""

    sought: Sequence[EventGroup]
    found: set[EventGroup]

    @property
    def missed(self) -> list[EventGroup]:
        return [group for group in self.sought if group not in self.found]


@dataclass(frozen=True)
class CriterionMatches:
    coders: CoderEvents
    criterion: Criterion

    @cached_property
    def groups(self) -> Mapping[str, EventGroups]:
        """Everyone's groups. A human's are those of the random set."""
        coders = self.coders
        events = {name: coders.gold(name, own.random) for name, own in coders.coverage.items()}
        events |= {name: list(coders.events[name]) for name in coders.systems}
        return {name: collapse(own, self.criterion) for name, own in events.items()}

    @cached_property
    def recalled(self) -> Mapping[str, Mapping[str, Search]]:
        """For each gold coder, the search for their groups by each other human and each system."""
        return {
            gold: {
                name: self._search(self._as_gold(self.groups[gold]), name)
                for name in self.groups
                if name != gold
            }
            for gold in self.coders.coverage
        }

    def by_humans(self, system: str) -> dict[str, Search]:
        """Each human's search for a system's groups."""
        return {gold: self._search(self.groups[system], gold) for gold in self.coders.coverage}

    def by_any_human(self, system: str) -> Search:
        searches = self.by_humans(system).values()
        sought = {group for search in searches for group in search.sought}
        ordered = [group for group in flat(self.groups[system]) if group in sought]
        return Search(ordered, set().union(*(search.found for search in searches)))

    def targeted(self, gold: str, top: str, system: str) -> Search:
        """A system's search for a human's groups in the documents targeted for one code."""
        events = self.coders.gold(gold, self.coders.coverage[gold].targeted[top])
        return self._search(self._as_gold(collapse(events, self.criterion)), system)

    def obstacle(self, gold: str, name: str) -> str | None:
        """Why the criterion cannot be applied to `name`'s recall of `gold`, if it cannot."""
        coders = self.coders
        if not self.criterion.only_as_proposed:
            return None
        if gold not in coders.with_proposals:
            return "needs gold with the columns source_proposed and target_proposed"
        if name in coders.coverage or name == coders.proposer:
            return None
        if coders.proposer:
            return f"the proposed actors are those of {coders.proposer}"
        return "needs --proposer to say which system proposed the actors"

    def _as_gold(self, groups: EventGroups) -> EventGroups:
        if not self.criterion.only_as_proposed:
            return groups
        return _only(groups, lambda group: any(event.as_proposed for event in group.events))

    def _search(self, groups: EventGroups, name: str) -> Search:
        if coverage := self.coders.coverage.get(name):
            groups = within(groups, coverage.random)
        return Search(flat(groups), matched(groups, self.groups[name], self.criterion))


def flat(groups: EventGroups) -> list[EventGroup]:
    return [group for own in groups.values() for group in own]


def within(groups: EventGroups, scope: Scope) -> EventGroups:
    return _only(groups, lambda group: scope.holds(group.doc_id, group.top))


def _only(groups: EventGroups, keep: Callable[[EventGroup], bool]) -> EventGroups:
    return {cell: kept for cell, own in groups.items() if (kept := list(filter(keep, own)))}
