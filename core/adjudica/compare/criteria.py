"""Recall's five criteria: the match rules for events that have a source and a target.

Each coder's matching events first collapse into groups, and the groups are matched one to one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from operator import attrgetter
from typing import Any, Generic, Literal, NamedTuple, Protocol, Self

import numpy as np
from typing_extensions import TypeVar

from adjudica.compare.assignment import Edges, assign
from adjudica.compare.counts import Items, Tally
from adjudica.model.event import Argument, actor_and_agent
from adjudica.model.span import Range


class Actor(NamedTuple):
    """An argument's actor code. All but `shown` are in lower case, and empty if there is none."""

    actor: str
    agent: str
    whole: str
    shown: str
    offsets: tuple[Range, ...] = ()
    """Of its mention and of what that resolves to, as far as they are known."""

    @classmethod
    def parse(cls, shown: str) -> Self:
        whole = " ".join(shown.casefold().replace("(", " (").split())
        return cls(*actor_and_agent(whole), whole, shown)

    def placed(self, argument: Argument) -> Self:
        """Return it with the offsets of an argument.

        Files write a missing span as blanks, as -1 twice or as 0 twice, and none of those is a
        place. An antecedent that lies before the sentence from which offsets count has lower ones.
        """
        extents = [span.extent for span in (argument.span, argument.antecedent) if span]
        offsets = tuple((start, end) for start, end in extents if -1 != start < end)
        return self._replace(offsets=offsets) if offsets else self

    def fits(self, other: Self) -> bool:
        """Say whether the codes match: `Iraq` fits `Military (Iraq)`, but `Rebel (Iraq)` does not.

        A name can have brackets of its own, so `Congo (DRC)` fits `Rebel (Congo (DRC))` too.
        """
        fitting = self.whole in (other.whole, other.actor) or other.whole == self.actor
        return fitting and bool(self.whole)

    def fits_or_coincides(self, other: Self) -> bool:
        return self.fits(other) or any(place in other.offsets for place in self.offsets)

    def conflicts(self, other: Self) -> bool:
        return (
            bool(self.agent and other.agent) and self.agent != other.agent and not self.fits(other)
        )


class Matchable(Protocol):
    """An event, as much of it as matching needs."""

    @property
    def doc_id(self) -> str: ...
    @property
    def sentence(self) -> str: ...
    @property
    def top(self) -> str: ...
    @property
    def family(self) -> str: ...
    @property
    def fillers(self) -> Sequence[Actor]: ...
    @property
    def content(self) -> tuple[Any, ...]:
        """What it sorts by, so that the order of rows can decide nothing."""


def actors_match(a: Matchable, b: Matchable, by_offsets: bool) -> Iterator[bool]:
    """Say of each argument whether it matches. Place and type are for the caller to compare."""
    return map(Actor.fits_or_coincides if by_offsets else Actor.fits, a.fillers, b.fillers)


def agents_conflict(a: Matchable, b: Matchable) -> bool:
    """Say whether the two give any argument different agents."""
    return any(map(Actor.conflicts, a.fillers, b.fillers))


MatchScope = tuple[str, str, str]
"""A document, sentence and family of codes. Only events of one scope can match."""


class Criterion(NamedTuple):
    """One way in which two events can count as one."""

    name: str
    label: str
    actors: Literal["offsets or codes", "codes"] | None = None
    whole_document: bool = False
    only_as_proposed: bool = False

    @property
    def by_offsets(self) -> bool:
        return self.actors == "offsets or codes"

    def scope(self, event: Matchable) -> MatchScope:
        return event.doc_id, "" if self.whole_document else event.sentence, event.family


PRIMARY = Criterion("primary", "Type and actors", "offsets or codes")
CODES = Criterion("codes", "Type and actor codes", "codes")
PROPOSED = Criterion("proposed", "Actors coded right", "offsets or codes", only_as_proposed=True)
SENTENCE = Criterion("sentence", "Type in sentence")
DOCUMENT = Criterion("document", "Type in document", whole_document=True)

CRITERIA = {
    criterion.name: criterion for criterion in (PRIMARY, CODES, PROPOSED, SENTENCE, DOCUMENT)
}


EventT = TypeVar("EventT", bound=Matchable, covariant=True, default=Any)


@dataclass(frozen=True, eq=False, slots=True)
class EventGroup(Generic[EventT]):
    """Events of one coder that count as one, in sorted order."""

    events: Sequence[EventT]
    top: str
    """The smallest of their top-level codes."""

    @property
    def doc_id(self) -> str:
        return self.events[0].doc_id


EventGroups = Mapping[MatchScope, Sequence[EventGroup[EventT]]]


def sort_events(events: Iterable[EventT]) -> list[EventT]:
    return sorted(events, key=attrgetter("content"))


def collapse(events: Iterable[EventT], criterion: Criterion) -> EventGroups[EventT]:
    """Join one coder's matching events into groups."""
    by_scope: defaultdict[MatchScope, list[EventT]] = defaultdict(list)
    for event in sort_events(events):
        by_scope[criterion.scope(event)].append(event)
    return {
        scope: [
            EventGroup(part, min(event.top for event in part))
            for part in _cluster(in_scope, criterion)
        ]
        for scope, in_scope in by_scope.items()
    }


def _cluster(events: list[EventT], criterion: Criterion) -> list[list[EventT]]:
    """Join matching events in sorted order, unless that brings conflicting agents together."""
    if len(events) == 1 or not criterion.actors:
        return [events]
    leaders = list(range(len(events)))
    parts = {index: [index] for index in leaders}
    refused = set()
    for a, b in combinations(range(len(events)), 2):
        leader, follower = sorted((leaders[a], leaders[b]))
        is_decided = leader == follower or (leader, follower) in refused
        if is_decided or not _are_one_event(events[a], events[b], criterion):
            continue
        if any(
            agents_conflict(events[x], events[y])
            for x, y in product(parts[leader], parts[follower])
        ):
            refused.add((leader, follower))
            continue
        for index in parts[follower]:
            leaders[index] = leader
        parts[leader] += parts.pop(follower)
    return [[events[index] for index in sorted(part)] for part in parts.values()]


def _are_one_event(a: Matchable, b: Matchable, criterion: Criterion) -> bool:
    """A missing actor matches nothing, yet a coder's repeats of such an event are one."""
    repeat = [actor.whole for actor in a.fillers] == [actor.whole for actor in b.fillers]
    return repeat or all(actors_match(a, b, criterion.by_offsets))


def match_groups(
    sought: EventGroups[EventT], others: EventGroups, criterion: Criterion
) -> set[EventGroup[EventT]]:
    """Return the `sought` groups that have a partner in `others`, when as many as possible have."""
    shared = {scope: groups for scope, groups in others.items() if scope in sought}
    groups, edges = [*flatten(sought), *flatten(shared)], _link_groups(sought, shared, criterion)
    same_code = np.array([groups[a].top == groups[b].top for a, b in edges.pairs()], dtype=float)
    # Equal codes only break ties: all of them together are worth less than one more pair.
    winners = assign(edges, len(groups) + same_code)
    return {groups[number] for number in winners.gold.tolist()}


def count_groups(
    doc_ids: Sequence[str], first: EventGroups, second: EventGroups, criterion: Criterion
) -> Tally[str]:
    """Match two coders' groups in these documents, with the first in the gold's place."""
    items: Items[str] = Items(doc_ids, has_sentences=not criterion.whole_document)
    documents, sentences = {doc_id: n for n, doc_id in enumerate(doc_ids)}, dict[str, int]()
    for side, is_gold in ((first, True), (second, False)):
        for (doc_id, sentence, _), groups in side.items():
            number = sentences.setdefault(sentence, len(sentences))
            tops = [group.top for group in groups]
            items.add(documents[doc_id], is_gold, tops, [number] * len(tops))
    return items.count(_link_groups(first, second, criterion))


def flatten(groups: EventGroups[EventT]) -> list[EventGroup[EventT]]:
    return [group for in_scope in groups.values() for group in in_scope]


def _link_groups(first: EventGroups, second: EventGroups, criterion: Criterion) -> Edges:
    """Groups are numbered as `flatten` orders them, the first coder's before the second's."""
    numbers = {group: n for n, group in enumerate([*flatten(first), *flatten(second)])}
    return Edges.of(
        (numbers[a], numbers[b])
        for scope, groups in first.items()
        for a, b in product(groups, second.get(scope, ()))
        if _groups_match(a, b, criterion)
    )


def _groups_match(a: EventGroup, b: EventGroup, criterion: Criterion) -> bool:
    pairs = product(a.events, b.events)
    return not criterion.actors or any(
        all(actors_match(x, y, criterion.by_offsets)) for x, y in pairs
    )
