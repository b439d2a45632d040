"""Every figure of every criterion, overall and by top-level code."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import asdict

from adjudica.analyses.recall.coders import CoderEvents
from adjudica.analyses.recall.comparison import CriterionMatches, Search, flat
from adjudica.analyses.recall.figures import (
    against_humans,
    mean_share,
    pooled_share,
    relative,
    share_found,
)
from adjudica.analyses.recall.frequency import Frequencies, frequencies
from adjudica.matching.criteria import CODES, PRIMARY
from adjudica.matching.groups import EventGroup
from adjudica.model.figure import Estimate

Searches = Mapping[str, Mapping[str, Search]]

ONE_HUMAN = "needs a second gold coder"


class Recall(Struct, frozen=True):
    absolute: Estimate
    relative: Estimate


class Recalls(Struct, frozen=True):
    recall: Mapping[str, Mapping[str, Recall]]
    """By gold coder, then by whoever sought their events."""
    mean_recall: Mapping[str, Recall]
    human_recall: Estimate
    human_f1: Estimate


class EventCount(Struct, frozen=True):
    count: int


class SystemEvents(EventCount, frozen=True):
    """How many groups a system has in the random set."""

    codes: Mapping[str, EventCount]


class CriterionScores(Recalls, frozen=True):
    codes: Mapping[str, Recalls]
    system_events: Mapping[str, SystemEvents]
    targeted: Mapping[str, Mapping[str, Mapping[str, Estimate]]]
    """By gold coder, targeted code and system: absolute recall in the targeted documents."""


class SystemCoverage(Struct, frozen=True):
    """The share of a system's events that each human found, and that any did."""

    gold: Mapping[str, Estimate]
    union: Estimate


class FoundByHumans(SystemCoverage, frozen=True):
    codes: Mapping[str, SystemCoverage]


class RecallScores(Recalls, frozen=True):
    """Its own recalls are those of the primary criterion."""

    criteria: Mapping[str, CriterionScores]
    found_by_humans: Mapping[str, FoundByHumans]
    documents: Mapping[str, Frequencies]


def recall_scores(comparisons: Mapping[str, CriterionMatches]) -> RecallScores:
    coders = comparisons[PRIMARY.name].coders
    codes = _codes_in_use(coders)
    criteria = {name: _criterion(comparison, codes) for name, comparison in comparisons.items()}
    primary = criteria[PRIMARY.name]
    return RecallScores(
        *(primary.recall, primary.mean_recall, primary.human_recall, primary.human_f1),
        criteria,
        {name: _found_by_humans(comparisons[CODES.name], name, codes) for name in coders.systems},
        {gold: frequencies(coders, gold, codes) for gold in coders.coverage},
    )


def _codes_in_use(coders: CoderEvents) -> list[str]:
    """The top-level codes that were targeted, or that a human looked for and anybody found."""
    found = {event.top for events in coders.events.values() for event in events}
    coverages = coders.coverage.values()
    used = {top for own in coverages for top in (*own.targeted, *(own.random.codes & found))}
    return [top for top in coders.ontology.tops if top in used]


def _by_code(search: Search) -> defaultdict[str, Search]:
    sought: defaultdict[str, list[EventGroup]] = defaultdict(list)
    for group in search.sought:
        sought[group.top].append(group)
    parts = {top: Search(groups, search.found) for top, groups in sought.items()}
    return defaultdict(lambda: Search([], set()), parts)


def _criterion(comparison: CriterionMatches, codes: Sequence[str]) -> CriterionScores:
    split = {
        gold: {name: _by_code(search) for name, search in own.items()}
        for gold, own in comparison.recalled.items()
    }

    def of_code(top: str) -> Searches:
        return {gold: {name: own[name][top] for name in own} for gold, own in split.items()}

    return CriterionScores(
        **asdict(_RecallScorer(comparison, comparison.recalled).recalls()),
        codes={top: _RecallScorer(comparison, of_code(top)).recalls() for top in codes},
        system_events={s: _system_events(comparison, s, codes) for s in comparison.coders.systems},
        targeted=_targeted(comparison),
    )


class _RecallScorer(NamedTuple):
    comparison: CriterionMatches
    searches: Searches

    def recalls(self) -> Recalls:
        searches, coders = self.searches, self.comparison.coders
        golds = [gold for gold in searches if coders.coverage[gold].random.documents] or [*searches]
        return Recalls(
            {gold: {n: self._recall([gold], n) for n in own} for gold, own in searches.items()},
            {name: self._recall(golds, name) for name in coders.systems},
            *self._agreement(),
        )

    def _recall(self, golds: Sequence[str], name: str) -> Recall:
        for gold in golds:
            if obstacle := self.comparison.obstacle(gold, name):
                return Recall(Estimate.undefined(obstacle), Estimate.undefined(obstacle))
        own = [self.searches[gold][name] for gold in golds]
        ratios = [against_humans(self.searches[gold][name], self._humans(gold)) for gold in golds]
        alone = len(self.searches) == 1
        return Recall(mean_share(own), Estimate.undefined(ONE_HUMAN) if alone else relative(ratios))

    def _agreement(self) -> tuple[Estimate, Estimate]:
        pairs = [pair for pair in permutations(self.searches, 2) if self._overlap(*pair)]
        obstacle = next(filter(None, (self.comparison.obstacle(*pair) for pair in pairs)), None)
        if obstacle or not pairs:
            apart = ONE_HUMAN if len(self.searches) == 1 else "the humans share no document"
            return (Estimate.undefined(obstacle or apart),) * 2
        searches = [self.searches[gold][other] for gold, other in pairs]
        return mean_share(searches), pooled_share(searches)

    def _humans(self, gold: str) -> list[Search]:
        return [search for name, search in self.searches[gold].items() if name in self.searches]

    def _overlap(self, a: str, b: str) -> bool:
        coverage = self.comparison.coders.coverage
        return not coverage[a].random.documents.isdisjoint(coverage[b].random.documents)


def _found_by_humans(
    comparison: CriterionMatches, system: str, codes: Sequence[str]
) -> FoundByHumans:
    each, union = comparison.by_humans(system), comparison.by_any_human(system)
    split, split_union = {g: _by_code(s) for g, s in each.items()}, _by_code(union)

    by_code = {
        top: SystemCoverage(
            {g: share_found(split[g][top]) for g in split}, share_found(split_union[top])
        )
        for top in codes
    }
    return FoundByHumans({g: share_found(each[g]) for g in each}, share_found(union), by_code)


def _targeted(comparison: CriterionMatches) -> dict[str, dict[str, dict[str, Estimate]]]:
    def figure(gold: str, top: str, system: str) -> Estimate:
        if obstacle := comparison.obstacle(gold, system):
            return Estimate.undefined(obstacle)
        return share_found(comparison.targeted(gold, top, system))

    systems = comparison.coders.systems
    return {
        gold: {top: {name: figure(gold, top, name) for name in systems} for top in own.targeted}
        for gold, own in comparison.coders.coverage.items()
        if own.targeted
    }


def _system_events(comparison: CriterionMatches, system: str, codes: Sequence[str]) -> SystemEvents:
    scopes = [own.random for own in comparison.coders.coverage.values()]
    counts = Counter(
        group.top
        for group in flat(comparison.groups[system])
        if any(scope.holds(group.doc_id, group.top) for scope in scopes)
    )
    return SystemEvents(counts.total(), {top: EventCount(counts[top]) for top in codes})
