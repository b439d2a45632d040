"""A labelled part of a text."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import TypeVar

from msgspec import Struct

Range = tuple[int, int]
"""A start and an exclusive end, in code points."""
Attributes = tuple[tuple[str, str], ...]
"""Names and values, in sorted order. A name recurs if it has several values."""
FLAG = "true"
"""The value of an attribute that is either there or not."""
T = TypeVar("T")


class Span(Struct, frozen=True, order=True, omit_defaults=True, gc=False, cache_hash=True):
    """One or more ranges of a text, with a label and any attributes."""

    ranges: tuple[Range, ...]
    """Disjoint ranges in text order. There are several if the span is discontinuous."""
    label: str = ""
    attributes: Attributes = ()

    @property
    def bare(self) -> "Span":
        """The span without its attributes, as scores compare it."""
        return Span(self.ranges, self.label) if self.attributes else self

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


def group_overlapping(spans: Collection[Span]) -> list[list[Span]]:
    """Group spans that share a character, directly or through others. A gap joins nothing."""
    starts = [start for start, _ in merge_ranges(spans)]
    return group_connected(
        sorted(spans), lambda span: [bisect_right(starts, start) for start, _ in span.ranges]
    )


def merge_ranges(spans: Iterable[Span]) -> tuple[Range, ...]:
    """Return the ranges that some spans cover, with overlapping ones merged."""
    merged: list[Range] = []
    for start, end in sorted(part for span in spans for part in span.ranges):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return tuple(merged)


def group_connected(
    members: Iterable[T], keys_of: Callable[[T], Iterable[Hashable]]
) -> list[list[T]]:
    """Group members that share a key, directly or through others, and keep their order."""
    listed = list(members)
    parents = list(range(len(listed)))

    def root(place: int) -> int:
        while parents[place] != place:
            parents[place] = parents[parents[place]]
            place = parents[place]
        return place

    first_with: dict[Hashable, int] = {}
    for place, member in enumerate(listed):
        for key in keys_of(member):
            parents[root(place)] = root(first_with.setdefault(key, place))
    groups: dict[int, list[T]] = {}
    for place, member in enumerate(listed):
        groups.setdefault(root(place), []).append(member)
    return list(groups.values())
