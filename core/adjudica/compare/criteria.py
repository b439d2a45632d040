"""The five ways in which two events can count as one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from operator import attrgetter
from typing import Any, Generic, Literal, NamedTuple, Protocol, Self

import numpy as np
from scipy.optimize import linear_sum_assignment
from typing_extensions import TypeVar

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
        """Files write a missing span as blanks, as -1 twice or as 0 twice. None is a place.

        An antecedent that lies before the sentence from which offsets count has lower ones.
        """
        extents = [span.extent for span in (argument.span, argument.antecedent) if span]
        offsets = tuple((start, end) for start, end in extents if -1 != start < end)
        return self._replace(offsets=offsets) if offsets else self

    def fits(self, other: Self) -> bool:
        """`Iraq` fits `Military (Iraq)`, but `Rebel (Iraq)` does not.

        A name can have brackets of its own, so `Congo (DRC)` fits `Rebel (Congo (DRC))` too.
        """
        fitting = self.whole in (other.whole, other.actor) or other.whole == self.actor
        return fitting and bool(self.whole)

    def fits_or_coincides(self, other: Self) -> bool:
        return self.fits(other) or any(each in other.offsets for each in self.offsets)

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


def agreements(a: Matchable, b: Matchable, by_offsets: bool) -> Iterator[bool]:
    """Whether each argument matches. Place and type are for the caller to compare."""
    return map(Actor.fits_or_coincides if by_offsets else Actor.fits, a.fillers, b.fillers)


def conflict(a: Matchable, b: Matchable) -> bool:
    """Whether the two give any argument different agents."""
    return any(map(Actor.conflicts, a.fillers, b.fillers))


MatchScope = tuple[str, str, str]
"""A document, sentence and family of codes. Only events of one cell can match."""


class Criterion(NamedTuple):
    name: str
    label: str
    actors: Literal["offsets or codes", "codes"] | None = None
    whole_document: bool = False
    only_as_proposed: bool = False

    @property
    def by_offsets(self) -> bool:
        return self.actors == "offsets or codes"

    def cell(self, event: Matchable) -> MatchScope:
        return event.doc_id, "" if self.whole_document else event.sentence, event.family


PRIMARY = Criterion("primary", "Type and actors", "offsets or codes")
CODES = Criterion("codes", "Type and actor codes", "codes")
PROPOSED = Criterion("proposed", "Actors coded right", "offsets or codes", only_as_proposed=True)
SENTENCE = Criterion("sentence", "Type in sentence")
DOCUMENT = Criterion("document", "Type in document", whole_document=True)

CRITERIA = {each.name: each for each in (PRIMARY, CODES, PROPOSED, SENTENCE, DOCUMENT)}


Found = TypeVar("Found", bound=Matchable, covariant=True, default=Any)


@dataclass(frozen=True, eq=False, slots=True)
class EventGroup(Generic[Found]):
    """Events of one coder that count as one, in sorted order."""

    events: Sequence[Found]
    top: str
    """The smallest of their top-level codes."""

    @property
    def doc_id(self) -> str:
        return self.events[0].doc_id


EventGroups = Mapping[MatchScope, Sequence[EventGroup[Found]]]


def in_order(events: Iterable[Found]) -> list[Found]:
    return sorted(events, key=attrgetter("content"))


def collapse(events: Iterable[Found], criterion: Criterion) -> EventGroups[Found]:
    cells: defaultdict[MatchScope, list[Found]] = defaultdict(list)
    for event in in_order(events):
        cells[criterion.cell(event)].append(event)
    return {
        cell: [
            EventGroup(part, min(event.top for event in part)) for part in _parts(own, criterion)
        ]
        for cell, own in cells.items()
    }


def _parts(events: list[Found], criterion: Criterion) -> list[list[Found]]:
    """Join matching events in sorted order, unless that brings conflicting agents together."""
    if len(events) == 1 or not criterion.actors:
        return [events]
    leaders = list(range(len(events)))
    parts = {index: [index] for index in leaders}
    refused = set()
    for a, b in combinations(range(len(events)), 2):
        kept, joined = sorted((leaders[a], leaders[b]))
        settled = kept == joined or (kept, joined) in refused
        if settled or not _alike(events[a], events[b], criterion):
            continue
        if any(conflict(events[x], events[y]) for x, y in product(parts[kept], parts[joined])):
            refused.add((kept, joined))
            continue
        for index in parts[joined]:
            leaders[index] = kept
        parts[kept] += parts.pop(joined)
    return [[events[index] for index in sorted(part)] for part in parts.values()]


def _alike(a: Matchable, b: Matchable, criterion: Criterion) -> bool:
    """A missing actor matches nothing, yet a coder's repeats of such an event are one."""
    repeat = [each.whole for each in a.fillers] == [each.whole for each in b.fillers]
    return repeat or all(agreements(a, b, criterion.by_offsets))


def match_groups(
    own: EventGroups[Found], others: EventGroups, criterion: Criterion
) -> set[EventGroup[Found]]:
    """Those of `own` that have a partner in `others`, when as many as possible have."""
    return {
        group
        for cell, groups in own.items()
        if cell in others
        for group in _matched_in_cell(groups, others[cell], criterion)
    }


def _matched_in_cell(
    own: Sequence[EventGroup], others: Sequence[EventGroup], criterion: Criterion
) -> Sequence[EventGroup]:
    if len(own) == 1:
        return own if any(_match(own[0], other, criterion) for other in others) else []
    fits = np.array([[_match(a, b, criterion) for b in others] for a in own])
    same_code = np.array([[a.top == b.top for b in others] for a in own])
    # Equal codes only break ties: all of them together are worth less than one more pair.
    worth = fits * (len(own) + 1 + same_code)
    pairs = zip(*linear_sum_assignment(worth, maximize=True), strict=True)
    return [own[int(a)] for a, b in pairs if fits[a, b]]


def _match(a: EventGroup, b: EventGroup, criterion: Criterion) -> bool:
    pairs = product(a.events, b.events)
    return not criterion.actors or any(
        all(agreements(x, y, criterion.by_offsets)) for x, y in pairs
    )
