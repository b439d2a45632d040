"""Precision, recall and F1 between annotators, with spans matched one to one.

Each figure is a share of spans that found a partner: the second annotator's for precision, the
first's for recall, and both's for F1. So each takes the interval of a clustered proportion.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from adjudica.compare.assignment import Bools
from adjudica.compare.matchers import Matcher, as_arrays
from adjudica.compare.pairs import AnnotatorPair, PairCounts, Pairing
from adjudica.model.estimate import Estimate
from adjudica.stats.intervals import Floats, Ints, Sample, clopper_pearson, numbered, unweighted

FEW_DOCUMENTS = 10
"""Fewer say too little about how documents vary, so intervals then go by sentence."""
_NO_SPANS = "there are no spans to count"


class Shares(Struct, frozen=True):
    precision: Estimate
    recall: Estimate
    f1: Estimate


class Matches(Struct, frozen=True):
    spans: Mapping[str, int]
    matches: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    exact_f1: Estimate


class PairAgreement(Struct, frozen=True):
    annotators: Sequence[str]
    pairs: PairCounts
    spans: Mapping[str, int]
    matches: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    exact_f1: Estimate
    labelled_f1: Estimate
    labels: Mapping[str, Matches]
    documents: Mapping[str, Shares]
    judge_f1: Estimate | UnsetType = UNSET
    """In a session: with the judges' verdicts in the matcher's place."""
    sample_f1: Estimate | UnsetType = UNSET
    """Where only a sample is judged: the matcher's F1 on that sample."""


class SpanAgreement(Struct, frozen=True):
    matcher: Matcher
    interval_unit: str
    f1: Estimate
    exact_f1: Estimate
    labelled_f1: Estimate
    annotator_pairs: Sequence[PairAgreement]


class OverlapGraph:
    """Two annotators' spans, joined where they overlap."""

    def __init__(self, comparison: AnnotatorPair, clusters: Ints) -> None:
        self.comparison = comparison
        self.passages = np.array(comparison.passages, dtype=np.intp)
        self.clusters = clusters[self.passages]
        self.everything = np.ones(len(self.passages), dtype=bool)
        second = np.array(comparison.sides, dtype=bool)
        self.counted = second, ~second, self.everything
        """The spans that count for precision, recall and F1."""
        edges = np.array(comparison.overlapping, dtype=np.intp).reshape(-1, 3)
        self.left, self.right, self.questions = edges.T

    def matched(self, accepted: Bools, among: Bools) -> Floats:
        """Return 1 for each span that has a partner."""
        found = np.zeros(len(among))
        found[np.concatenate(self.partners(accepted, among))] = 1
        return found

    def partners(self, accepted: Bools, among: Bools) -> tuple[Ints, Ints]:
        """Match as many spans as possible, and return the two sides of the matches."""
        # An identical pair's question is -1, which finds the True at the end.
        usable = np.append(accepted, True)[self.questions] & among[self.left] & among[self.right]
        size, ends = len(among), (self.left[usable], self.right[usable])
        if not usable.any():
            return ends
        edges = csr_array((np.ones(usable.sum()), ends), shape=(size, size))
        partners = maximum_bipartite_matching(edges, perm_type="column")
        return np.flatnonzero(partners >= 0), partners[partners >= 0].astype(np.intp)

    def sample(self, matched: Floats, among: Bools) -> Sample:
        return Sample(matched[among], np.flatnonzero(among), self.clusters[among])

    def figures(self, accepted: Bools, among: Bools) -> Matches:
        matched, exact = (self.matched(each, among) for each in (accepted, accepted & False))
        second, first, both = (self.sample(matched, own & among) for own in self.counted)
        spans = dict(zip(self.comparison.annotators, (len(first), len(second)), strict=True))
        shares = map(share, (second, first, both, self.sample(exact, among)))
        return Matches(spans, int(first.total), *shares)

    def overall(self, accepted: Bools) -> Sample:
        return self.sample(self.matched(accepted, self.everything), self.everything)

    def by_label(self, accepted: Bools) -> dict[str, Sample]:
        """A span with several labels counts once for each."""
        return {n: self.sample(self.matched(accepted, own), own) for n, own in self.labels.items()}

    def with_labels(self, accepted: Bools) -> Sample:
        return Sample.pooled(list(self.by_label(accepted).values()))

    @cached_property
    def labels(self) -> dict[str, Bools]:
        """For each label, which spans have it."""
        masks: dict[str, Bools] = defaultdict(lambda: ~self.everything)
        for span, labels in enumerate(self.comparison.labels):
            for label in labels:
                masks[label][span] = True
        return dict(sorted(masks.items()))


class OverlapGraphs:
    """The graph of every two annotators, to be scored under any matcher."""

    def __init__(self, pairing: Pairing) -> None:
        self.overlaps = as_arrays(pairing.overlaps)
        self._documents = numbered(pairing.documents)
        self._numbers = {name: n for n, name in enumerate(dict.fromkeys(pairing.documents))}
        shared = [len(each.documents) for each in pairing.comparisons if each.documents]
        self.unit = "document" if min(shared) >= FEW_DOCUMENTS else "sentence"
        clusters = self._documents if self.unit == "document" else np.arange(len(self._documents))
        self.each = [OverlapGraph(each, clusters) for each in pairing.comparisons]

    def under(self, matcher: Matcher) -> SpanAgreement:
        accepted = matcher.decide(self.overlaps)
        f1, exact_f1 = self._pooled_f1(accepted), self._pooled_f1(accepted & False)
        labelled = {graph: graph.with_labels(accepted) for graph in self.each}
        pairs = [self._compare(graph, accepted, own) for graph, own in labelled.items()]
        labelled_f1 = share(Sample.pooled(list(labelled.values())))
        return SpanAgreement(matcher, self.unit, f1, exact_f1, labelled_f1, pairs)

    def _pooled_f1(self, accepted: Bools) -> Estimate:
        return share(Sample.pooled([graph.overall(accepted) for graph in self.each]))

    def _compare(self, graph: OverlapGraph, accepted: Bools, labelled: Sample) -> PairAgreement:
        comparison, matched = graph.comparison, graph.matched(accepted, graph.everything)
        names = comparison.documents
        columns = (self.by_document(names, [(graph, matched, own)]) for own in graph.counted)
        counts = PairCounts(*map(len, comparison.pairs()))
        labels = {label: graph.figures(accepted, own) for label, own in graph.labels.items()}
        documents = dict(zip(names, map(Shares, *columns), strict=True))
        overall = asdict(graph.figures(accepted, graph.everything))
        overall["labelled_f1"] = share(labelled)
        return PairAgreement(
            comparison.annotators, counts, **overall, labels=labels, documents=documents
        )

    def by_document(
        self, names: Sequence[str], counted: Sequence[tuple[OverlapGraph, Floats, Bools]]
    ) -> Sequence[Estimate]:
        """One document is too small to show how its errors cluster, so take the worst case."""
        # The last bin stays empty, for documents in which nobody marked anything.
        bins = len(self._numbers) + 1
        passages = np.concatenate([graph.passages[own] for graph, _, own in counted])
        credits = np.concatenate([matched[own] for _, matched, own in counted])
        in_passage = np.bincount(passages, minlength=len(self._documents))
        sums = zip(
            np.bincount(self._documents[passages], credits, bins).tolist(),
            np.bincount(self._documents[passages], minlength=bins).tolist(),
            np.bincount(self._documents, in_passage**2, bins).tolist(),
            strict=True,
        )
        figures = [
            Estimate(found / n, *clopper_pearson(found / n, n**2 / squares), n)
            if n
            else Estimate.undefined(_NO_SPANS)
            for found, n, squares in sums
        ]
        return [figures[self._numbers.get(name, -1)] for name in names]


def share(sample: Sample) -> Estimate:
    return unweighted(sample, _NO_SPANS)
