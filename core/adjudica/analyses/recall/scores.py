"""Recall under every criterion, overall and by top-level code.

The structs' fields are the JSON's.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice, permutations
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from adjudica.analyses.recall.account import Frequencies, count_frequencies
from adjudica.analyses.recall.coders import CoderEvents
from adjudica.analyses.recall.searches import CriterionMatches, Search
from adjudica.compare.criteria import (
    CODES,
    PRIMARY,
    EventGroup,
    flatten,
)
from adjudica.compare.units import FEW_DOCUMENTS, interval_unit
from adjudica.model.estimate import Estimate
from adjudica.stats import jackknife
from adjudica.stats.prf import Counts, mean_f1

NO_EVENTS = "there is no event to find in what both covered"
ONE_HUMAN = "needs a second gold coder"


class RecallRatio(NamedTuple):
    """The groups that a coder found, over those that other humans found."""

    numerator: Sequence[EventGroup]
    denominator: Sequence[EventGroup]
    n: int
    """The events that it rests on."""
    searches: Sequence[Search]


def share_found(search: Search) -> Estimate:
    return mean_share([search])


def mean_share(searches: Sequence[Search]) -> Estimate:
    """Estimate the plain mean of the shares found, as the paper averages over annotators."""
    counts = _count_by_unit(searches, [part for s in searches for part in (s.matched, s.sought)])
    reason = "one of the averaged shares is undefined" if searches[1:] else NO_EVENTS
    return jackknife.share(counts[:, ::2], counts[:, 1::2], reason)


def pooled_f1(searches: Sequence[Search]) -> Estimate:
    """Estimate coders' F1 from their searches for each other's groups.

    Each match is found twice, once from either side.
    """
    matched = [group for search in searches for group in search.matched]
    sought = [group for search in searches for group in search.sought]
    counts = _count_by_unit(searches, [matched, sought])
    return mean_f1([np.divide(counts[:, [0, 1, 1]], 2)], NO_EVENTS)


def against_humans(search: Search, humans: Sequence[Search]) -> RecallRatio:
    """Set a coder against the humans, on the events that both had the chance to find.

    With several humans, each is set against the coder on their own part and the counts are added.
    """
    sought = set(search.sought)
    shared = [(human, [group for group in human.sought if group in sought]) for human in humans]
    return RecallRatio(
        [group for _, groups in shared for group in groups if group in search.found],
        [group for human, groups in shared for group in groups if group in human.found],
        len({group for _, groups in shared for group in groups}),
        humans,
    )


def relative_recall(ratios: Sequence[RecallRatio]) -> Estimate:
    """Estimate relative recall on one gold, or its plain mean over several."""
    if not all(ratio.n for ratio in ratios):
        return Estimate.undefined("no other human covered these events")
    searches = [search for ratio in ratios for search in ratio.searches]
    counts = _count_by_unit(
        searches, [part for r in ratios for part in (r.numerator, r.denominator)]
    )
    n, reason = sum(ratio.n for ratio in ratios), "the other human found none of these events"
    return jackknife.ratio(counts[:, ::2], counts[:, 1::2], n, reason)


def _count_by_unit(searches: Sequence[Search], columns: Sequence[Sequence[EventGroup]]) -> Counts:
    """Count some lists of groups, with a row for each unit of these searches that has any."""
    # Enough documents settle it, so no more than that of each search need be gathered.
    documents = {doc for search in searches for doc in islice(search.documents, FEW_DOCUMENTS)}
    by_sentence = interval_unit(len(documents)) == "sentence" and all(
        search.has_sentences for search in searches
    )
    counts = [
        Counter((group.doc_id, by_sentence and group.events[0].sentence) for group in groups)
        for groups in columns
    ]
    rows = [[column[unit] for column in counts] for unit in set().union(*counts)]
    return np.array(rows, dtype=np.intp).reshape(-1, len(columns))


Searches = Mapping[str, Mapping[str, Search]]


class Recall(Struct, frozen=True):
    """The share of the gold that was found, and that divided by the other humans' share."""

    absolute: Estimate
    relative: Estimate


class Recalls(Struct, frozen=True):
    """Everybody's recall of each gold, and the humans' agreement."""

    recall: Mapping[str, Mapping[str, Recall]]
    """By gold coder, then by whoever sought their events."""
    mean_recall: Mapping[str, Recall]
    human_recall: Estimate
    human_f1: Estimate


class EventCount(Struct, frozen=True):
    """A number of groups of events."""

    count: int


class SystemEvents(EventCount, frozen=True):
    """How many groups a system has in the random set."""

    codes: Mapping[str, EventCount]


class CriterionScores(Recalls, frozen=True):
    """The recalls under one criterion, overall and by code."""

    codes: Mapping[str, Recalls]
    system_events: Mapping[str, SystemEvents]
    targeted: Mapping[str, Mapping[str, Mapping[str, Estimate]]]
    """By gold coder, targeted code and system: absolute recall in the targeted documents."""


class SystemCoverage(Struct, frozen=True):
    """The share of a system's events that each human found, and that any did."""

    gold: Mapping[str, Estimate]
    union: Estimate


class FoundByHumans(SystemCoverage, frozen=True):
    """The share of a system's events that humans found, overall and by code."""

    codes: Mapping[str, SystemCoverage]


class RecallScores(Recalls, frozen=True):
    """All that `recall` finds. The recalls at the top are those of the primary criterion."""

    criteria: Mapping[str, CriterionScores]
    found_by_humans: Mapping[str, FoundByHumans]
    documents: Mapping[str, Frequencies]


def recall_scores(comparisons: Mapping[str, CriterionMatches]) -> RecallScores:
    coders = comparisons[PRIMARY.name].coders
    codes = _codes_in_use(coders)
    criteria = {
        name: _score_criterion(comparison, codes) for name, comparison in comparisons.items()
    }
    primary = criteria[PRIMARY.name]
    return RecallScores(
        *(primary.recall, primary.mean_recall, primary.human_recall, primary.human_f1),
        criteria,
        {name: _found_by_humans(comparisons[CODES.name], name, codes) for name in coders.systems},
        {gold: count_frequencies(coders, gold, codes) for gold in coders.coverage},
    )


def _codes_in_use(coders: CoderEvents) -> list[str]:
    """Return the top-level codes that were targeted, or that were looked for and occur."""
    occurring = {event.top for events in coders.events.values() for event in events}
    coverages = coders.coverage.values()
    used = {
        top
        for coverage in coverages
        for top in (*coverage.targeted, *(coverage.random.codes & occurring))
    }
    return [top for top in coders.ontology.tops if top in used]


def _by_code(search: Search) -> defaultdict[str, Search]:
    sought: defaultdict[str, list[EventGroup]] = defaultdict(list)
    for group in search.sought:
        sought[group.top].append(group)
    parts = {top: search._replace(sought=groups) for top, groups in sought.items()}
    return defaultdict(lambda: search._replace(sought=[]), parts)


def _score_criterion(comparison: CriterionMatches, codes: Sequence[str]) -> CriterionScores:
    split = {
        gold: {name: _by_code(search) for name, search in searches.items()}
        for gold, searches in comparison.recalled.items()
    }

    def of_code(top: str) -> Searches:
        return {
            gold: {name: by_name[name][top] for name in by_name} for gold, by_name in split.items()
        }

    return CriterionScores(
        **asdict(_RecallScorer(comparison, comparison.recalled).recalls()),
        codes={top: _RecallScorer(comparison, of_code(top)).recalls() for top in codes},
        system_events={s: _system_events(comparison, s, codes) for s in comparison.coders.systems},
        targeted=_targeted_recalls(comparison),
    )


class _RecallScorer(NamedTuple):
    comparison: CriterionMatches
    searches: Searches

    def recalls(self) -> Recalls:
        searches, coders = self.searches, self.comparison.coders
        golds = [gold for gold in searches if coders.coverage[gold].random.documents] or [*searches]
        return Recalls(
            {
                gold: {n: self._recall([gold], n) for n in by_name}
                for gold, by_name in searches.items()
            },
            {name: self._recall(golds, name) for name in coders.systems},
            *self._agreement(),
        )

    def _recall(self, golds: Sequence[str], name: str) -> Recall:
        for gold in golds:
            if obstacle := self.comparison.obstacle(gold, name):
                return Recall(Estimate.undefined(obstacle), Estimate.undefined(obstacle))
        searches = [self.searches[gold][name] for gold in golds]
        ratios = [against_humans(self.searches[gold][name], self._humans(gold)) for gold in golds]
        alone = len(self.searches) == 1
        return Recall(
            mean_share(searches),
            Estimate.undefined(ONE_HUMAN) if alone else relative_recall(ratios),
        )

    def _agreement(self) -> tuple[Estimate, Estimate]:
        pairs = [pair for pair in permutations(self.searches, 2) if self._overlap(*pair)]
        obstacle = next(filter(None, (self.comparison.obstacle(*pair) for pair in pairs)), None)
        if obstacle or not pairs:
            apart = ONE_HUMAN if len(self.searches) == 1 else "the humans share no document"
            return (Estimate.undefined(obstacle or apart),) * 2
        searches = [self.searches[gold][other] for gold, other in pairs]
        return mean_share(searches), pooled_f1(searches)

    def _humans(self, gold: str) -> list[Search]:
        return [search for name, search in self.searches[gold].items() if name in self.searches]

    def _overlap(self, a: str, b: str) -> bool:
        coverage = self.comparison.coders.coverage
        return not coverage[a].random.documents.isdisjoint(coverage[b].random.documents)


def _found_by_humans(
    comparison: CriterionMatches, system: str, codes: Sequence[str]
) -> FoundByHumans:
    by_gold, union = comparison.by_humans(system), comparison.by_any_human(system)
    split, split_union = {g: _by_code(s) for g, s in by_gold.items()}, _by_code(union)

    by_code = {
        top: SystemCoverage(
            {g: share_found(split[g][top]) for g in split}, share_found(split_union[top])
        )
        for top in codes
    }
    return FoundByHumans({g: share_found(by_gold[g]) for g in by_gold}, share_found(union), by_code)


def _targeted_recalls(comparison: CriterionMatches) -> dict[str, dict[str, dict[str, Estimate]]]:
    def estimate(gold: str, top: str, system: str) -> Estimate:
        if obstacle := comparison.obstacle(gold, system):
            return Estimate.undefined(obstacle)
        return share_found(comparison.targeted(gold, top, system))

    systems = comparison.coders.systems
    return {
        gold: {
            top: {name: estimate(gold, top, name) for name in systems} for top in coverage.targeted
        }
        for gold, coverage in comparison.coders.coverage.items()
        if coverage.targeted
    }


def _system_events(comparison: CriterionMatches, system: str, codes: Sequence[str]) -> SystemEvents:
    scopes = [coverage.random for coverage in comparison.coders.coverage.values()]
    counts = Counter(
        group.top
        for group in flatten(comparison.groups[system])
        if any(scope.holds(group.doc_id, group.top) for scope in scopes)
    )
    return SystemEvents(counts.total(), {top: EventCount(counts[top]) for top in codes})
