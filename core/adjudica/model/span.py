"""A labelled part of a text."""

from collections.abc import Collection, Iterator

from msgspec import Struct

Range = tuple[int, int]
"""A start and an exclusive end, in code points."""


class Span(Struct, frozen=True, order=True, omit_defaults=True, gc=False):
    """One or more ranges of a text, with a label."""

    ranges: tuple[Range, ...]
    """Disjoint ranges in text order. There are several if the span is discontinuous."""
    label: str = ""

    @property
    def extent(self) -> Range:
        """The range from its start to its end, gaps included."""
        return self.ranges[0][0], self.ranges[-1][1]

    def overlaps(self, other: "Span") -> bool:
        """Say whether the two spans share a character."""
        return any(a < d and c < b for a, b in self.ranges for c, d in other.ranges)

    def words(self, text: str) -> str:
        """Return the text that the span covers, with an ellipsis for each gap."""
        return " … ".join(text[start:end] for start, end in self.ranges)


def group_overlapping(spans: Collection[Span]) -> Iterator[list[Span]]:
    """Group spans that share a character, directly or through others. A gap joins nothing."""
    parents = {span: span for span in spans}

    def root(span: Span) -> Span:
        while parents[span] != span:
            parents[span] = parents[parents[span]]
            span = parents[span]
        return span

    reach, last = -1, Span(())
    parts = sorted((part, span) for span in spans for part in span.ranges)
    for (start, end), span in parts:
        if start < reach:
            parents[root(span)] = root(last)
        reach, last = max(reach, end), span
    groups: dict[Span, list[Span]] = {}
    for span in sorted(spans):
        groups.setdefault(root(span), []).append(span)
    yield from groups.values()
