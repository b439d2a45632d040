"""The order `rounds`: every stratum in turn, a few items at a time, so that a study may stop."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from operator import attrgetter

from msgspec.structs import replace

from adjudica.session.arrival import left_for_later
from adjudica.session.items import Item
from adjudica.session.study import Study
from adjudica.tasks.events.key import SystemDraw

_USUAL, _LEAST = 5, 4
"""Items that a stratum has in one round."""


def in_rounds(items: Iterable[Item], systems: Mapping[str, SystemDraw]) -> list[Item]:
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


def among_waiting(items: Iterable[Item], study: Study) -> list[Item]:
    """Start each stratum's rounds at the one that its judge has reached.

    From the first round, an added system's items would come before all the old ones that wait.
    """
    met = study.outcomes.keys() | left_for_later(study)
    waiting = (item for item in reversed(study.session.items.values()) if item.id not in met)
    reached = {item.group: int(item.order[0]) for item in waiting}
    return [
        replace(item, order=(int(item.order[0]) + reached.get(item.group, 0), *item.order[1:]))
        for item in items
    ]
