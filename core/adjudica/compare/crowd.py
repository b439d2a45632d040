"""The F1s of `agreement` for a crowd, without matching every two annotators.

Spans that the matcher connects form a cluster, of which even a crowd has few distinct versions.
Each two versions are matched once, as a case, which counts for every two annotators who have them.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from adjudica.compare.agreement import (
    CrowdAgreement,
    CrowdPair,
    MeanF1,
    TeamAgreement,
    pool_team,
    tally_f1,
)
from adjudica.compare.assignment import Edges
from adjudica.compare.counts import Tally
from adjudica.compare.matchers import Matcher
from adjudica.compare.pairs import DocumentMentions, Mention, overlapping_extents
from adjudica.compare.spans import SpanGraph, SpanNode
from adjudica.compare.units import IntervalUnit, interval_unit
from adjudica.model.span import group_connected
from adjudica.stats.intervals import Ints
from adjudica.stats.prf import Counts, mean_f1


class _Cases:
    """Every two versions of each cluster, as a graph in which a case takes a document's place."""

    def __init__(self, annotators: Sequence[str], matcher: Matcher, same_label: bool) -> None:
        self._numbers = {name: number for number, name in enumerate(annotators)}
        self._matcher, self._same_label = matcher, same_label
        self.documents: list[int] = []
        """The document of each case."""
        self.nodes: list[SpanNode] = []
        self.edges: list[tuple[int, int]] = []
        self.is_exact: list[bool] = []
        self.holders: list[Ints] = [np.empty((2, 0), np.intp)]
        """Two rows: a pair of annotators, as first * annotators + second, and a case of theirs."""

    def add(self, number: int, markup: DocumentMentions, annotators: Sequence[str]) -> None:
        holders: dict[Mention, list[int]] = defaultdict(list)
        sentences: dict[Mention, int] = {}
        for place, name in enumerate(annotators):
            sentences.update(zip(markup.mentions[name], markup.sentences[name], strict=True))
            for mention in markup.mentions[name]:
                holders[mention].append(place)
        partners = self._partners(markup, sorted(holders))
        numbers = np.array([self._numbers[name] for name in annotators])
        firsts, seconds = np.triu_indices(len(annotators), 1)
        pairs = numbers[firsts] * len(self._numbers) + numbers[seconds]
        for cluster in group_connected(partners, partners.__getitem__):
            held: dict[int, tuple[Mention, ...]] = defaultdict(tuple)
            for mention in cluster:
                for place in holders[mention]:
                    held[place] += (mention,)
            versions = {version: n for n, version in enumerate(dict.fromkeys([(), *held.values()]))}
            cases = np.full((len(versions), len(versions)), -1)
            for (a, i), (b, j) in combinations_with_replacement(versions.items(), 2):
                if b:
                    cases[i, j] = cases[j, i] = len(self.documents)
                    self._add_case(number, (a, b), partners, sentences)
            chosen = np.zeros(len(annotators), np.intp)
            chosen[list(held)] = [versions[version] for version in held.values()]
            theirs = cases[chosen[firsts], chosen[seconds]]
            self.holders.append(np.array([pairs[theirs >= 0], theirs[theirs >= 0]]))

    def _partners(
        self, markup: DocumentMentions, mentions: Sequence[Mention]
    ) -> dict[Mention, set[Mention]]:
        """Return the mentions that each one matches, itself included."""
        pairs = [
            (mentions[i], mentions[j])
            for i, j in overlapping_extents(mentions, mentions)
            if i <= j and (not self._same_label or mentions[i].labels == mentions[j].labels)
        ]
        accepted = self._matcher.accepts(markup.document, [(a.tokens, b.tokens) for a, b in pairs])
        partners: dict[Mention, set[Mention]] = {mention: set() for mention in mentions}
        for (a, b), is_match in zip(pairs, accepted, strict=True):
            if is_match:
                partners[a].add(b)
                partners[b].add(a)
        return partners

    def _add_case(
        self,
        document: int,
        sides: tuple[Sequence[Mention], Sequence[Mention]],
        partners: Mapping[Mention, Collection[Mention]],
        sentences: Mapping[Mention, int],
    ) -> None:
        case, start = len(self.documents), len(self.nodes)
        self.documents.append(document)
        for is_gold, side in zip((True, False), sides, strict=True):
            self.nodes += [SpanNode(case, sentences[m], is_gold, m.labels) for m in side]
        numbered = enumerate(sides[0], start), enumerate(sides[1], start + len(sides[0]))
        for (i, a), (j, b) in product(*numbered):
            if b in partners[a]:
                self.edges.append((i, j))
                self.is_exact.append(a.tokens == b.tokens)


class _ByUnit(NamedTuple):
    """What each case adds to each unit."""

    matches: "csr_array[np.intp, tuple[int, int]]"
    spans: "csr_array[np.intp, tuple[int, int]]"


class Crowd:
    """A crowd's spans under one matcher. F1 is the same whichever of two takes the gold's place."""

    def __init__(
        self,
        annotators: Sequence[str],
        markups: Mapping[str, DocumentMentions],
        matcher: Matcher,
        same_label: bool,
        unread: Mapping[str, Collection[str]],
    ) -> None:
        """`unread` has, by annotator, documents to leave out."""
        self._annotators, self._doc_ids, self._matcher = annotators, list(markups), matcher
        cases = _Cases(annotators, matcher, same_label)
        self._has = np.array([[n in m.mentions for m in markups.values()] for n in annotators])
        for number, (doc_id, markup) in enumerate(markups.items()):
            cases.add(
                number, markup, [n for n in markup.mentions if doc_id not in unread.get(n, ())]
            )
        self._documents = np.array(cases.documents, dtype=np.intp)
        pairs, held = np.concatenate(cases.holders, axis=1)
        shape = len(annotators) ** 2, len(self._documents)
        self._holders = csr_array((np.ones_like(held), (pairs, held)), shape=shape)
        self._weights = np.bincount(held, minlength=len(self._documents))
        self._graph = graph = SpanGraph([""] * shape[1], cases.nodes, Edges.of(cases.edges))
        self._accepted = np.ones(len(cases.edges), dtype=bool)
        self._exact = graph.count_by_place(np.array(cases.is_exact, dtype=bool))
        self._tallies = (
            graph.count_by_place(self._accepted),
            graph.count_with_labels(self._accepted),
        )

    def pooled_f1(self) -> MeanF1:
        return MeanF1(*(tally_f1(self._pool(tally)) for tally in self._tallies))

    def agreement(self, labels: Sequence[str]) -> tuple[CrowdAgreement, TeamAgreement]:
        """Score the pairs and the team. The `labels` get a row even if no span has them."""
        by_place, labelled = map(self._pool, self._tallies)
        means, pairs = self._score_annotators()
        confusions: Counter[tuple[str, str]] = Counter()
        for case, confused in self._graph.confusions(self._accepted):
            confusions[confused] += int(self._weights[case])
        f1, exact_f1, labelled_f1 = map(tally_f1, (by_place, self._pool(self._exact), labelled))
        return (
            CrowdAgreement(self._matcher, by_place.unit, f1, exact_f1, labelled_f1, pairs),
            pool_team(means, +confusions, by_place, labelled, labels),
        )

    def _pool(self, tally: Tally[str]) -> Tally[str]:
        """Turn a tally of cases into that of all pairs of annotators."""
        cases = tally.places[:, 0]
        places = np.column_stack([self._documents[cases], tally.places[:, 1:]])
        counts = tally.counts * self._weights[cases, None]
        return replace(tally, doc_ids=self._doc_ids, places=places, counts=counts)

    def _score_annotators(self) -> tuple[dict[str, MeanF1], list[CrowdPair]]:
        units: tuple[IntervalUnit, ...] = ("document", "sentence")
        tables = {unit: [self._by_unit(tally, unit) for tally in self._tallies] for unit in units}
        names, means, pairs = self._annotators, {}, []
        for number, name in enumerate(names):
            shared = self._has[:, self._has[number]].sum(axis=1)
            others = [other for other in np.flatnonzero(shared).tolist() if other != number]
            own_unit = interval_unit(shared[number])
            pair_units = [interval_unit(shared[other]) for other in others]
            holders = self._holders[[min(number, o) * len(names) + max(number, o) for o in others]]
            counts = {
                unit: [list(_counts(holders, table)) for table in tables[unit]]
                for unit in {own_unit, *pair_units}
            }
            means[name] = MeanF1(*map(mean_f1, counts[own_unit]))
            pairs += [
                CrowdPair((name, names[other]), *(mean_f1([own[n]]) for own in counts[unit]))
                for n, (other, unit) in enumerate(zip(others, pair_units, strict=True))
                if other > number
            ]
        return means, pairs

    def _by_unit(self, tally: Tally[str], unit: IntervalUnit) -> _ByUnit:
        cases, sentences, _ = tally.places.T
        keys = self._documents[cases] + len(self._doc_ids) * sentences * (unit == "sentence")
        distinct, units = np.unique(keys, return_inverse=True)
        columns = tally.counts[:, 0], tally.counts[:, 1:].sum(axis=1)
        shape = len(self._documents), len(distinct)
        return _ByUnit(*(csr_array((column, (cases, units)), shape=shape) for column in columns))


def _counts(holders: "csr_array[np.intp, tuple[int, int]]", table: _ByUnit) -> Iterator[Counts]:
    """Yield each pair's counts on the same units, with both annotators' spans in one column."""
    matches, spans = holders @ table.matches, holders @ table.spans
    used = np.unique(spans.indices)
    matched, marked = matches[:, used].toarray(), spans[:, used].toarray()
    yield from np.stack([matched, marked, np.zeros_like(marked)], axis=-1)
