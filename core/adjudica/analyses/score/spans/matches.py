"""Which of a system's spans match the gold's, one to one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from adjudica.compare.bipartite import largest_matching
from adjudica.compare.deciding import SpanPair, accepted
from adjudica.compare.matchers import Matcher
from adjudica.compare.tally import Partners, SpansByDocument
from adjudica.model.document import Document
from adjudica.model.span import Span


def lenient(
    predicted: Sequence[Span], gold: Sequence[Span], matcher: Matcher, document: Document
) -> Partners:
    """Labels must be equal."""
    near = [(i, j) for i, j in _near(predicted, gold) if predicted[i].label == gold[j].label]
    asked: list[SpanPair] = [(predicted[i].ranges, gold[j].ranges) for i, j in near]
    matching = accepted(matcher, document, [(a, b) for a, b in asked if a != b])
    edges: list[list[int]] = [[] for _ in predicted]
    for (i, j), (a, b) in zip(near, asked, strict=True):
        if a == b or (a, b) in matching:
            edges[i].append(j)
    return {predicted[i]: gold[j] for i, j in largest_matching(edges).items()}


def unlabelled(marked: SpansByDocument) -> SpansByDocument:
    """Spans that are stacked on one place become one."""
    return {
        name: list(dict.fromkeys(Span(span.ranges) for span in spans))
        for name, spans in marked.items()
    }


def _near(first: Sequence[Span], second: Sequence[Span]) -> Iterator[tuple[int, int]]:
    """The pairs whose extents overlap or touch: those may share a token."""
    starts = [(*span.extent, 0, n) for n, span in enumerate(first)]
    starts += [(*span.extent, 1, n) for n, span in enumerate(second)]
    reaching: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for start, end, side, number in sorted(starts):
        others = reaching[1 - side] = [each for each in reaching[1 - side] if each[0] >= start]
        yield from ((other, number) if side else (number, other) for _, other in others)
        reaching[side].append((end, number))
