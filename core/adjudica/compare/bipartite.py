"""Matching one to one, as many as possible, in the small graphs of one document."""

from collections.abc import Sequence


def largest_matching(edges: Sequence[Sequence[int]]) -> dict[int, int]:
    """`edges` has the possible partners of each on the left. Return the partner of each matched."""
    partners: dict[int, int] = {}
    owners: dict[int, int] = {}
    for left, own in enumerate(edges):
        if not own:
            continue
        if own[0] in owners:
            _augment(left, edges, partners, owners)
        else:
            partners[left], owners[own[0]] = own[0], left
    return partners


def _augment(
    start: int, edges: Sequence[Sequence[int]], partners: dict[int, int], owners: dict[int, int]
) -> None:
    """Find a chain of partners who can each move on, the last of them to one that is free."""
    reached_from: dict[int, int] = {}
    waiting = [start]
    for left in waiting:
        for right in edges[left]:
            if right in reached_from:
                continue
            reached_from[right] = left
            if right in owners:
                waiting.append(owners[right])
                continue
            free: int | None = right
            while free is not None:
                taker = owners[free] = reached_from[free]
                partners[taker], free = free, partners.get(taker)
            return
