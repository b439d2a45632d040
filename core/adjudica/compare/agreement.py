"""Agreement between annotators on spans. The structs' fields are the JSON's.

The first annotator of a pair takes the gold's place, so recall is the share of their spans that
found a partner, and precision that of the second's.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from msgspec import UNSET, Struct, UnsetType

from adjudica.compare.assignment import Bools, Edges
from adjudica.compare.counts import Tally, align_units
from adjudica.compare.matchers import Matcher, as_arrays
from adjudica.compare.pairs import IDENTICAL, AnnotatorPair, PairCounts, Pairing
from adjudica.compare.spans import SpanGraph, SpanNode
from adjudica.compare.units import IntervalUnit
from adjudica.model.estimate import Estimate
from adjudica.stats.prf import PRF, mean_f1, prf

MOST_IN_TEAM = 20
"""More annotators are a crowd, whose pairs are too many to score by label and document."""


class DocumentAgreement(Struct, frozen=True):
    """Two annotators in one document, by place alone."""

    precision: Estimate
    recall: Estimate
    f1: Estimate


class LabelAgreement(Struct, frozen=True):
    """Two annotators on the spans that have one label."""

    spans: Mapping[str, int]
    matches: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    exact_f1: Estimate


class PairAgreement(Struct, frozen=True):
    """Two annotators, by place alone unless a field says otherwise."""

    annotators: Sequence[str]
    pairs: PairCounts
    spans: Mapping[str, int]
    matches: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    exact_f1: Estimate
    labelled_f1: Estimate
    labelled: PRF
    interval_unit: IntervalUnit
    labels: Mapping[str, LabelAgreement]
    documents: Mapping[str, DocumentAgreement]
    judge_f1: Estimate | UnsetType = UNSET
    """In a session: with the judges' verdicts in the matcher's place."""
    sample_f1: Estimate | UnsetType = UNSET
    """Where only a sample is judged: the matcher's F1 on that sample."""


class SpanAgreement(Struct, frozen=True):
    """Every pair of annotators under one matcher, and all pairs pooled."""

    matcher: Matcher
    interval_unit: IntervalUnit
    f1: Estimate
    exact_f1: Estimate
    labelled_f1: Estimate
    annotator_pairs: Sequence[PairAgreement]


class CrowdPair(Struct, frozen=True):
    """Two of a crowd who share a document. The fields are the JSON's."""

    annotators: Sequence[str]
    f1: Estimate
    labelled_f1: Estimate


class CrowdAgreement(Struct, frozen=True):
    """All pairs of a crowd pooled, under the names that `SpanAgreement` has."""

    matcher: Matcher
    interval_unit: IntervalUnit
    f1: Estimate
    exact_f1: Estimate
    labelled_f1: Estimate
    annotator_pairs: Sequence[CrowdPair]


class MeanF1(Struct, frozen=True):
    """The plain mean over an annotator's pairs."""

    f1: Estimate
    labelled_f1: Estimate


class LabelConfusion(Struct, frozen=True):
    """How often spans that match by place have these two labels."""

    labels: tuple[str, str]
    count: int


class PooledF1(Struct, frozen=True):
    """The F1 of all pairs of annotators together."""

    f1: Estimate


class TeamAgreement(Struct, frozen=True):
    """The whole team, by annotator, label and document."""

    annotators: Mapping[str, MeanF1]
    label_confusions: Sequence[LabelConfusion]
    """The commonest first."""
    labels: Mapping[str, PooledF1]
    documents: Mapping[str, PooledF1]


class PairGraph(SpanGraph):
    """The graph of two annotators' paired spans, in which each edge asks one question."""

    def __init__(self, pair: AnnotatorPair, pairing: Pairing) -> None:
        numbers = {doc_id: number for number, doc_id in enumerate(pair.documents)}
        documents = (numbers[pairing.documents[passage]] for passage in pair.passages)
        is_first = (not side for side in pair.sides)
        nodes = map(SpanNode, documents, pair.sentences or pair.passages, is_first, pair.labels)
        first, second, self.questions = np.array(pair.overlapping, dtype=np.intp).reshape(-1, 3).T
        super().__init__(pair.documents, list(nodes), Edges(first, second))
        self.pair = pair

    def accepted(self, answers: Bools) -> Bools:
        """Turn an answer to each question into one for each edge. Identical spans always match."""
        accepted = np.asarray(self.questions == IDENTICAL)
        accepted[~accepted] = answers[self.questions[~accepted]]
        return accepted


class _Tallies(NamedTuple):
    by_place: Tally[str]
    labelled: Tally[str]


class TeamGraphs:
    """The graph of every two annotators, to be scored under any matcher."""

    def __init__(self, pairing: Pairing, labels: Sequence[str] = ()) -> None:
        """The `labels` get a row even if no span has them."""
        self._labels = labels
        self.overlaps = as_arrays(pairing.overlaps)
        self.graphs = [PairGraph(pair, pairing) for pair in pairing.comparisons]
        self._exact = self._count(np.zeros(len(pairing.passages), dtype=bool))

    def agreement(self, matcher: Matcher) -> SpanAgreement:
        """Score each pair of annotators, and all of them pooled."""
        tallies = self._count(matcher.decide(self.overlaps))
        by_place, labelled = map(Tally.sum, zip(*tallies, strict=True))
        exact = Tally.sum([pair.by_place for pair in self._exact])
        pairs = list(map(_pair_agreement, self.graphs, tallies, self._exact, repeat(self._labels)))
        return SpanAgreement(
            matcher, by_place.unit, tally_f1(by_place), tally_f1(exact), tally_f1(labelled), pairs
        )

    def team_agreement(self, matcher: Matcher) -> TeamAgreement:
        """Average each annotator's pairs, and pool all pairs by label and by document."""
        answers = matcher.decide(self.overlaps)
        tallies = self._count(answers)
        by_annotator: dict[str, list[_Tallies]] = defaultdict(list)
        confusions: Counter[tuple[str, str]] = Counter()
        for graph, pair in zip(self.graphs, tallies, strict=True):
            confusions.update(labels for _, labels in graph.confusions(graph.accepted(answers)))
            for name in graph.pair.annotators:
                by_annotator[name].append(pair)
        means = {
            name: MeanF1(*(mean_f1(align_units(part)) for part in zip(*pairs, strict=True)))
            for name, pairs in by_annotator.items()
        }
        by_place, labelled = map(Tally.sum, zip(*tallies, strict=True))
        return pool_team(means, confusions, by_place, labelled, self._labels)

    def f1_without(self, matcher: Matcher, doc_ids: Mapping[str, Sequence[str]]) -> MeanF1:
        """Pool all pairs, each without the documents that are listed for its two annotators."""
        kept = [
            [tally.without({*doc_ids.get(a, ()), *doc_ids.get(b, ())}) for tally in tallies]
            for (a, b), tallies in zip(
                (graph.pair.annotators for graph in self.graphs),
                self._count(matcher.decide(self.overlaps)),
                strict=True,
            )
        ]
        return MeanF1(*(tally_f1(Tally.sum(part)) for part in zip(*kept, strict=True)))

    def _count(self, answers: Bools) -> list[_Tallies]:
        masks = ((graph, graph.accepted(answers)) for graph in self.graphs)
        return [_Tallies(g.count_by_place(mask), g.count_with_labels(mask)) for g, mask in masks]


def pool_team(
    means: Mapping[str, MeanF1],
    confusions: Counter[tuple[str, str]],
    by_place: Tally[str],
    labelled: Tally[str],
    selected: Sequence[str],
) -> TeamAgreement:
    """Split the tallies of all pairs by label and by document."""
    labels, documents = labelled.by_label(str, selected), by_place.by_document()
    return TeamAgreement(
        means,
        [LabelConfusion(*row) for row in sorted(confusions.items(), key=lambda c: (-c[1], c[0]))],
        {label: PooledF1(tally_f1(labels[label])) for label in sorted(labels)},
        {doc_id: PooledF1(_in_document(documents[doc_id]).f1) for doc_id in sorted(documents)},
    )


def _pair_agreement(
    graph: PairGraph, tallies: _Tallies, exact: _Tallies, selected: Sequence[str]
) -> PairAgreement:
    def columns(
        tally: Tally[str], exact: Tally[str]
    ) -> tuple[dict[str, int], int, Estimate, Estimate, Estimate, Estimate]:
        scores = tally.prf()
        spans = dict(zip(graph.pair.annotators, (scores.gold, scores.predicted), strict=True))
        return spans, scores.matched, scores.precision, scores.recall, scores.f1, tally_f1(exact)

    labelled = tallies.labelled.prf()
    labels, exact_labels = (side.labelled.by_label(str, selected) for side in (tallies, exact))
    return PairAgreement(
        graph.pair.annotators,
        graph.pair.counts(),
        *columns(tallies.by_place, exact.by_place),
        labelled.f1,
        labelled,
        tallies.by_place.unit,
        {
            name: LabelAgreement(*columns(labels[name], exact_labels[name]))
            for name in sorted(labels)
        },
        {doc_id: _in_document(tally) for doc_id, tally in tallies.by_place.by_document().items()},
    )


def tally_f1(tally: Tally[Any]) -> Estimate:
    """Estimate F1 alone, which costs a third of `Tally.prf`."""
    return mean_f1([tally.by_unit()])


def _in_document(tally: Tally[str]) -> DocumentAgreement:
    return _score_rows(tuple(sorted(map(tuple, tally.by_unit().tolist()))))


@lru_cache(maxsize=2**12)
def _score_rows(rows: tuple[tuple[int, ...], ...]) -> DocumentAgreement:
    """Cached, because a corpus of short documents has the same few counts over and over."""
    scores = prf(np.array(rows, dtype=np.intp))
    return DocumentAgreement(scores.precision, scores.recall, scores.f1)
