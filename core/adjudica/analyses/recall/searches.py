"""Which of one coder's events another could have found and did find, under one criterion."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from adjudica.analyses.recall.coders import CoderEvents
from adjudica.compare.criteria import (
    Criterion,
    EventGroup,
    EventGroups,
    collapse,
    flatten,
    match_groups,
)
from adjudica.sampling.coverage import Scope


class Search(NamedTuple):
    """One coder's groups that another had the chance to find, and those that they did find."""

    sought: Sequence[EventGroup]
    found: set[EventGroup]
    documents: Set[str] = frozenset()
    """Those that were searched."""
    has_sentences: bool = False
    """Whether a group belongs to one sentence, as it does under most criteria."""

    @property
    def matched(self) -> list[EventGroup]:
        return [group for group in self.sought if group in self.found]

    @property
    def missed(self) -> list[EventGroup]:
        return [group for group in self.sought if group not in self.found]


@dataclass(frozen=True)
class CriterionMatches:
    """Everybody's events, collapsed and matched under one criterion."""

    coders: CoderEvents
    criterion: Criterion

    @cached_property
    def groups(self) -> Mapping[str, EventGroups]:
        """Everyone's groups. A human's are those of the random set."""
        coders = self.coders
        events = {
            name: coders.gold(name, coverage.random) for name, coverage in coders.coverage.items()
        }
        events |= {name: list(coders.events[name]) for name in coders.systems}
        return {name: collapse(coded, self.criterion) for name, coded in events.items()}

    @cached_property
    def recalled(self) -> Mapping[str, Mapping[str, Search]]:
        """For each gold coder, the search for their groups by each other human and each system."""
        return {
            gold: {
                name: self._search(self._as_gold(self.groups[gold]), name, coverage.random)
                for name in self.groups
                if name != gold
            }
            for gold, coverage in self.coders.coverage.items()
        }

    def by_humans(self, system: str) -> dict[str, Search]:
        """Return each human's search for a system's groups."""
        return {
            gold: self._search(self.groups[system], gold, coverage.random)
            for gold, coverage in self.coders.coverage.items()
        }

    def by_any_human(self, system: str) -> Search:
        """Return the search for a system's groups by all the humans together."""
        searches = self.by_humans(system).values()
        sought = {group for search in searches for group in search.sought}
        ordered = [group for group in flatten(self.groups[system]) if group in sought]
        matched = {group for search in searches for group in search.found}
        documents = {doc_id for search in searches for doc_id in search.documents}
        return Search(ordered, matched, documents, not self.criterion.whole_document)

    def targeted(self, gold: str, top: str, system: str) -> Search:
        """Return a system's search for a human's groups in the documents targeted for one code."""
        scope = self.coders.coverage[gold].targeted[top]
        groups = collapse(self.coders.gold(gold, scope), self.criterion)
        return self._search(self._as_gold(groups), system, scope)

    def obstacle(self, gold: str, name: str) -> str | None:
        """Say why the criterion cannot be applied to `name`'s recall of `gold`, if it cannot."""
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
        return _filter_groups(
            groups, lambda group: any(event.as_proposed for event in group.events)
        )

    def _search(self, groups: EventGroups, name: str, scope: Scope) -> Search:
        documents = scope.documents
        if coverage := self.coders.coverage.get(name):
            groups, documents = (
                _within_scope(groups, coverage.random),
                documents & coverage.random.documents,
            )
        matched = match_groups(groups, self.groups[name], self.criterion)
        return Search(flatten(groups), matched, documents, not self.criterion.whole_document)


def _within_scope(groups: EventGroups, scope: Scope) -> EventGroups:
    return _filter_groups(groups, lambda group: scope.holds(group.doc_id, group.top))


def _filter_groups(groups: EventGroups, keep: Callable[[EventGroup], bool]) -> EventGroups:
    return {
        scope: chosen
        for scope, in_scope in groups.items()
        if (chosen := list(filter(keep, in_scope)))
    }
