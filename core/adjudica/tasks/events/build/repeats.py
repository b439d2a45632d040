"""Old items to judge again, among which a new system's items hide.

They also show how far the judging has shifted since the old systems' items were judged.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import ceil

from msgspec.structs import replace

from adjudica.base.keyed import item_id, keyed
from adjudica.session.items import Item
from adjudica.session.study import Study

_LEAST_SHARE = 0.25
"""Repeats for each new item, where a version changes little. A wholly new system has twice that."""


def repeats_for(study: Study, items: Sequence[Item], added: set[str]) -> dict[str, Item]:
    """By the id of the item that each repeats. `items` are the old and the new, as they would look
    now, and `added` those that the new systems drew.

    Old items that still wait for a judge hide new ones already, and so lower the number.
    """
    session = study.session
    new = Counter(item.group for item in items if item.id in added and item.id not in session.items)
    old = _by_group(item for item in items if item.id in session.items)
    share = max(_LEAST_SHARE, new.total() / max(len(added), 1) / 2)

    def judged(group: str) -> Iterator[Item]:
        return (item for item in old[group] if study.outcome(item).credit is not None)

    def preference(item: Item) -> tuple[bool, str]:
        # Those that the new systems lack are the ones that their new items are compared with.
        return item.id in added, keyed(session.seed, "repeat", len(session.batches), item.id)

    chosen: list[Item] = []
    owed = 0.0
    for group, count in new.items():
        candidates = sorted(judged(group), key=preference)
        # The remainder carries over, or many small strata would each round up.
        owed += share * count * len(candidates) / max(len(old[group]), 1)
        taken = candidates[: max(0, ceil(owed))]
        owed = min(0, owed - len(taken))
        chosen += taken
    return {item.id: _again(item, session.seed, len(session.batches)) for item in chosen}


def _again(item: Item, seed: int, batch: int) -> Item:
    name = item_id(seed, "repeat", batch, item.id)
    return replace(item, id=name, order=(*item.order[:-1], keyed(seed, "order", name)))


def _by_group(items: Iterable[Item]) -> defaultdict[str, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[item.group].append(item)
    return groups
