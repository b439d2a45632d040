"""The match rules for spans: equal offsets, or overlapping sets of tokens under a matcher."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count, groupby, repeat
from typing import NamedTuple

import numpy as np

from adjudica.compare.assignment import Bools, Edges, assign
from adjudica.compare.counts import Items, Tally
from adjudica.compare.matchers import Matcher
from adjudica.compare.pairs import DocumentMentions, overlapping_extents
from adjudica.compare.units import interval_unit, sentence_finder
from adjudica.model.span import Span

SpansByDocument = Mapping[str, Sequence[Span]]


def count_equal_spans(
    texts: Mapping[str, str], gold: SpansByDocument, predicted: SpansByDocument
) -> Tally[str]:
    """Match spans that have equal offsets and labels, in the documents of `texts`."""
    items: Items[str] = Items(list(texts), interval_unit(len(texts)) == "sentence")
    edges = []
    for document, (doc_id, text) in enumerate(texts.items()):
        sides = {True: gold[doc_id], False: predicted.get(doc_id, ())}
        first_gold, first_predicted = (
            items.add(document, is_gold, [span.label for span in spans], _sentences(text, spans))
            for is_gold, spans in sides.items()
        )
        numbers = dict(zip(sides[True], count(first_gold)))
        partners = enumerate(map(numbers.get, sides[False]), first_predicted)
        edges += [(partner, number) for number, partner in partners if partner is not None]
    return items.count(Edges.of(edges))


def _sentences(text: str, spans: Iterable[Span]) -> Iterator[int]:
    yield from map(sentence_finder(text), (span.extent[0] for span in spans))


def without_labels(spans: SpansByDocument) -> SpansByDocument:
    """Remove the labels, so that spans which are stacked on one place become one."""
    return {n: list(dict.fromkeys(Span(span.ranges) for span in spans[n])) for n in spans}


class SpanNode(NamedTuple):
    """One side's spans on one set of tokens."""

    document: int
    sentence: int
    is_gold: bool
    labels: Sequence[str]


class SpanGraph:
    """Two sides' spans as sets of tokens, with edges between those that overlap.

    Its methods take a mask of the edges that a matcher, or a judge, has `accepted`.
    """

    def __init__(self, doc_ids: Sequence[str], nodes: Sequence[SpanNode], edges: Edges) -> None:
        self.doc_ids, self.nodes, self.edges = doc_ids, nodes, edges

    def count_by_place(self, accepted: Bools, among: Bools | None = None) -> Tally[str]:
        """Match the spans, or those `among` them, whatever their labels."""
        return self._places.count(self.edges.select(accepted), among)

    def count_with_labels(self, accepted: Bools) -> Tally[str]:
        """Match spans that share a label. A span with several counts once for each."""
        return self._labelled.items.count(self._labelled.accepted(accepted))

    def unmatched(self, accepted: Bools) -> Iterator[tuple[int, str]]:
        """Yield the node and the label of each span that has no match with labels."""
        matched = set(np.concatenate(assign(self._labelled.accepted(accepted))).tolist())
        return (span for span, number in self._labelled.numbers.items() if number not in matched)

    def confusions(self, accepted: Bools) -> Iterator[tuple[int, tuple[str, str]]]:
        """Yield the document and labels of spans that match by place, but not with labels."""
        spare: dict[int, list[str]] = defaultdict(list)
        for node, label in self.unmatched(accepted):
            spare[node].append(label)
        is_spare = np.isin(np.arange(len(self.nodes)), list(spare))
        usable = accepted & is_spare[self.edges.gold] & is_spare[self.edges.predicted]
        for first, second in assign(self.edges.select(usable)).pairs():
            for one, other in zip(spare[first], spare[second], strict=False):
                yield self.nodes[first].document, (min(one, other), max(one, other))

    @cached_property
    def _places(self) -> Items[str]:
        return _as_items(self.doc_ids, ((node, "") for node in self.nodes))

    @cached_property
    def _labelled(self) -> "_LabelledGraph":
        return _LabelledGraph(self)


class _LabelledGraph:
    """A graph with an item for each label of each span."""

    def __init__(self, graph: SpanGraph) -> None:
        nodes = graph.nodes
        labelled = [(number, label) for number, node in enumerate(nodes) for label in node.labels]
        self.items = _as_items(graph.doc_ids, ((nodes[n], label) for n, label in labelled))
        self.numbers = numbers = dict(zip(labelled, count()))
        """The item of each node and label."""
        origins = {
            (numbers[gold, label], numbers[predicted, label]): edge
            for edge, (gold, predicted) in enumerate(graph.edges.pairs())
            for label in graph.nodes[gold].labels
            if (predicted, label) in numbers
        }
        self._edges, self._origins = Edges.of(origins), np.fromiter(origins.values(), np.intp)

    def accepted(self, by_place: Bools) -> Edges:
        return self._edges.select(by_place[self._origins])


def _as_items(doc_ids: Sequence[str], labelled: Iterable[tuple[SpanNode, str]]) -> Items[str]:
    items: Items[str] = Items(doc_ids, has_sentences=True)
    for side, run in groupby(labelled, lambda pair: (pair[0].document, pair[0].is_gold)):
        nodes, labels = zip(*run, strict=True)
        items.add(*side, labels, [node.sentence for node in nodes])
    return items


def link_spans(
    markups: Sequence[DocumentMentions], gold: str, system: str, matcher: Matcher
) -> tuple[SpanGraph, Bools]:
    """Return the graph of two named sides' spans in some documents, and the edges that match."""
    nodes: list[SpanNode] = []
    edges: list[tuple[int, int]] = []
    accepted: list[bool] = []
    by_sentence = interval_unit(len(markups)) == "sentence"
    for number, markup in enumerate(markups):
        first, second = markup.mentions[gold], markup.mentions[system]
        pairs, start = list(overlapping_extents(first, second)), len(nodes)
        edges += [(start + i, start + len(first) + j) for i, j in pairs]
        tokens = [(first[i].tokens, second[j].tokens) for i, j in pairs]
        accepted += matcher.accepts(markup.document, tokens)
        for side in (gold, system):
            sentences = markup.sentences[side] if by_sentence else repeat(0)
            placed = zip(markup.mentions[side], sentences, strict=False)
            nodes += [SpanNode(number, n, side == gold, labels) for (_, labels), n in placed]
    graph = SpanGraph([markup.document.id for markup in markups], nodes, Edges.of(edges))
    return graph, np.array(accepted, dtype=bool)
