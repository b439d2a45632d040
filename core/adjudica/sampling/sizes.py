"""How many events to draw from each stratum.

The allocation depends on the populations alone. Using early verdicts would bias the estimates,
because a stratum that looked uniform by chance would never get the items that put it right.
"""

import heapq
from collections.abc import Iterator, Mapping
from itertools import islice

from msgspec import Struct

from adjudica.base.errors import InputError

StratumSizes = Mapping[str, int]
"""A number of events for each stratum."""


class DrawSize(Struct, frozen=True):
    """How many events are drawn."""

    per_code: int | None = 500
    """The events for each stratum and system. None takes all, unless there is a budget."""
    budget: int | None = None
    """In place of `per_code`: the events for each system, spread to narrow its interval most."""
    min_per_code: int = 50
    """What a budget gives each stratum at least."""

    def __post_init__(self) -> None:
        if any(n is not None and n < 1 for n in (self.per_code, self.budget)):
            raise InputError("A draw needs at least one event.")

    def by_stratum(
        self, populations: Mapping[str, int], already: Mapping[str, int] | None = None
    ) -> dict[str, int]:
        """Return how many events to draw from each stratum, and no fewer than `already` drawn."""
        if self.budget is None:
            return equal_sizes(populations, self.per_code, already)
        return budget_sizes(populations, self.budget, self.min_per_code, already)


def equal_sizes(
    populations: StratumSizes, per_code: int | None, already: StratumSizes | None = None
) -> dict[str, int]:
    """Take `per_code` from each stratum, or all (None), but no fewer than `already` drawn."""
    target = max(populations.values(), default=0) if per_code is None else per_code
    return {
        stratum: min(population, max(target, (already or {}).get(stratum, 0)))
        for stratum, population in populations.items()
    }


def budget_sizes(
    populations: StratumSizes, budget: int, min_per_code: int, already: StratumSizes | None = None
) -> dict[str, int]:
    """Spread `budget` items, those `already` drawn among them, to narrow overall precision most.

    A larger budget never takes fewer from a stratum, and no draw shrinks to meet a smaller one.
    """
    floor = max(1, min_per_code)
    min_budget = sum(equal_sizes(populations, floor).values())
    if budget < min_budget:
        raise InputError(
            f"A budget of {budget:,} cannot give each code {floor:,} items: "
            f"that takes {min_budget:,}.",
            remedy="Raise --budget or lower --min-per-code.",
        )
    if budget >= sum(populations.values()):
        return dict(populations)
    sizes = equal_sizes(populations, floor, already)
    for stratum in islice(top_ups(populations, sizes), max(0, budget - sum(sizes.values()))):
        sizes[stratum] += 1
    return sizes


def top_ups(populations: StratumSizes, sizes: StratumSizes) -> Iterator[str]:
    """Name the stratum in which each further item lowers the overall variance most.

    That variance goes as the sum of population² / size. The sum is convex, so taking the best step
    each time gives the best draw of every total.
    """

    def step(stratum: str, size: int) -> tuple[float, str, int]:
        return -(populations[stratum] ** 2) / (size * (size + 1)), stratum, size + 1

    steps = sorted(step(name, size) for name, size in sizes.items() if size < populations[name])
    while steps:
        _, stratum, size = heapq.heappop(steps)
        if size < populations[stratum]:
            heapq.heappush(steps, step(stratum, size))
        yield stratum
