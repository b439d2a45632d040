"""Figures of the whole team. Field names and their order are the JSON's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from adjudica.compare.agreement import OverlapGraph, OverlapGraphs, share
from adjudica.compare.matchers import Bools, Matcher
from adjudica.model.estimate import Estimate
from adjudica.stats.intervals import Sample, WeightedSample, weighted


class MeanF1(Struct, frozen=True):
    """Over an annotator's pairs, which count alike."""

    f1: Estimate
    labelled_f1: Estimate


class LabelConfusion(Struct, frozen=True):
    labels: tuple[str, str]
    count: int


class PooledF1(Struct, frozen=True):
    f1: Estimate


class TeamAgreement(Struct, frozen=True):
    annotators: Mapping[str, MeanF1]
    label_confusions: Sequence[LabelConfusion]
    """The commonest first."""
    labels: Mapping[str, PooledF1]
    documents: Mapping[str, PooledF1]


def team_figures(graphs: OverlapGraphs, matcher: Matcher) -> TeamAgreement:
    accepted = matcher.decide(graphs.overlaps)
    pairs: dict[str, list[tuple[Sample, Sample]]] = defaultdict(list)
    labels: dict[str, list[Sample]] = defaultdict(list)
    confused: Counter[tuple[str, str]] = Counter()
    counted = []
    for graph in graphs.each:
        overall, by_label = graph.overall(accepted), graph.by_label(accepted)
        confused.update(_confusions(graph, accepted, by_label))
        counted.append((graph, overall.credits, graph.everything))
        both = overall, Sample.pooled(list(by_label.values()))
        for name in graph.comparison.annotators:
            pairs[name].append(both)
        for label, sample in by_label.items():
            labels[label].append(sample)
    names = sorted({name for graph in graphs.each for name in graph.comparison.documents})
    return TeamAgreement(
        {name: MeanF1(*map(_mean, zip(*own, strict=True))) for name, own in pairs.items()},
        [LabelConfusion(*each) for each in sorted(confused.items(), key=lambda c: (-c[1], c[0]))],
        {label: PooledF1(share(Sample.pooled(labels[label]))) for label in sorted(labels)},
        dict(zip(names, map(PooledF1, graphs.by_document(names, counted)), strict=True)),
    )


def _mean(samples: Sequence[Sample]) -> Estimate:
    return weighted(
        [WeightedSample(1, each) for each in samples if each], "no shared document has a span"
    )


def _confusions(
    graph: OverlapGraph, accepted: Bools, by_label: Mapping[str, Sample]
) -> Iterator[tuple[str, str]]:
    """Among the spans that their labels leave without a partner, those that match by place."""
    spare: dict[int, list[str]] = defaultdict(list)
    for label, sample in by_label.items():
        for span in sample.items[sample.credits == 0].tolist():
            spare[span].append(label)
    among = ~graph.everything
    among[list(spare)] = True
    for first, second in zip(*graph.partners(accepted, among), strict=True):
        for one, other in zip(spare[first], spare[second], strict=False):
            yield min(one, other), max(one, other)
