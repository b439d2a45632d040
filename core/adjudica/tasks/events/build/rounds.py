"""The order `rounds`: every stratum in turn, a few items at a time, so that a study may stop."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from operator import attrgetter

from msgspec.structs import replace

from adjudica.session.items import Item
from adjudica.tasks.events.key import System

_USUAL, _LEAST = 5, 4
"""Items that a stratum has in one round."""


def in_rounds(items: Iterable[Item], systems: Mapping[str, System]) -> list[Item]:
    """A stratum's turn grows with its weight, which narrows the overall figures soonest."""
    weights: Counter[str] = Counter()
    for system in systems.values():
        total = sum(system.populations.values())
        weights.update({name: 10**6 * size // total for name, size in system.populations.items()})
    strata = defaultdict(list)
    for item in sorted(items, key=attrgetter("order")):
        strata[item.group].append(item)
    mean = weights.total() / len(weights)
    return [
        replace(item, order=(place // turn, *item.order))
        for name, own in strata.items()
        for turn in [max(_LEAST, round(_USUAL * weights[name] / mean))]
        for place, item in enumerate(own)
    ]
