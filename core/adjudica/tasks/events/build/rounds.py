"""The order of the queue under `--order rounds`, which visits every stratum in small turns."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import cast

from msgspec.structs import replace

from adjudica.session.arrival import skipped_items
from adjudica.session.batches import Batch
from adjudica.session.records import Item
from adjudica.session.study import Study
from adjudica.session.team import group_items
from adjudica.tasks.events.key import EventKey, SystemDraw

_ROUND_SIZE, _MIN_ROUND_SIZE = 5, 4
"""Items that a stratum has in one round."""


def apply_order(batch: Batch) -> Batch:
    """Put a batch's items in rounds, if its key asks for them."""
    key = cast(EventKey, batch.key)
    if key.settings.order != "rounds":
        return batch
    return dataclasses.replace(batch, items=order_in_rounds(batch.items, key.systems))


def order_in_rounds(items: Iterable[Item], systems: Mapping[str, SystemDraw]) -> list[Item]:
    """Order items in rounds through the strata.

    A stratum's turn grows with its weight, which narrows the overall intervals soonest.
    """
    weights: Counter[str] = Counter()
    for system in systems.values():
        total = sum(system.populations.values())
        weights.update({name: 10**6 * size // total for name, size in system.populations.items()})
    strata = group_items(sorted(items, key=attrgetter("order")), "group")
    mean = weights.total() / len(weights)
    return [
        replace(item, order=(index // turn, *item.order))
        for name, stratum_items in strata.items()
        for turn in [max(_MIN_ROUND_SIZE, round(_ROUND_SIZE * weights[name] / mean))]
        for index, item in enumerate(stratum_items)
    ]


def merge_into_queue(items: Iterable[Item], study: Study) -> list[Item]:
    """Start each stratum's rounds at the one that its judge has reached.

    From the first round, an added system's items would come before all the old ones that wait.
    """
    seen = study.outcomes.keys() | skipped_items(study)
    waiting = (item for item in reversed(study.session.items.values()) if item.id not in seen)
    reached = {item.group: int(item.order[0]) for item in waiting}
    return [
        replace(item, order=(int(item.order[0]) + reached.get(item.group, 0), *item.order[1:]))
        for item in items
    ]
