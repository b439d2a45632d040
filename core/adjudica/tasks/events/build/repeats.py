"""Hiding an added system's items among old ones that are judged again."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil
from typing import cast

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.base.hashes import item_id, seeded_key
from adjudica.session.batches import Batch
from adjudica.session.records import Item
from adjudica.session.study import Study
from adjudica.session.team import group_items
from adjudica.tasks.events.key import EventKey

_MIN_REPEAT_SHARE = 0.25
"""Repeats for each new item, where a version changes little. A wholly new system has twice that."""
UNHIDDEN = "the late arrival of an added system's items"
"""The cue that repeats are there to hide."""


def with_repeats(study: Study, batch: Batch, added: Sequence[str]) -> Batch:
    """Keep the items that the session lacks, and add repeats to hide those of `added` systems."""
    session, key = study.session, cast(EventKey, batch.key)
    new = [item for item in batch.items if item.id not in session.items]
    drawn = {item for name in added for item in key.systems[name].items}
    if not (repeats := choose_repeats(study, batch.items, drawn)):
        return dataclasses.replace(batch, items=new)
    since = judged_items(study) - {item for era in key.judged_before for item in era}
    key = replace(
        key,
        repeats={**key.repeats, **{repeat.id: first for first, repeat in repeats.items()}},
        judged_before=[*key.judged_before, sorted(since)],
    )
    return dataclasses.replace(batch, items=[*new, *repeats.values()], key=key)


def judged_items(study: Study) -> set[str]:
    """Return the items that have a verdict, also those that only a retired system drew."""
    return {*study.outcomes, *(name for name, was in study.withdrawn.items() if was.deciding)}


def choose_repeats(study: Study, items: Sequence[Item], added: set[str]) -> dict[str, Item]:
    """Choose old items to judge again, and return each repeat by the id of its original.

    The repeats hide which items are the new systems', and measure any shift in judging. Old items
    that still wait for a judge hide new ones already, and so lower the number.

    `items` are the old and the new, as they would look now. `added` has the ids that the new
    systems drew.
    """
    session = study.session
    unseen = added - session.items.keys() - judged_items(study)
    new = Counter(item.group for item in items if item.id in unseen)
    old = group_items((item for item in items if item.id in session.items), "group")
    share = max(_MIN_REPEAT_SHARE, new.total() / max(len(added), 1) / 2)

    def judged(group: str) -> Iterator[Item]:
        return (item for item in old[group] if study.outcome(item).credit is not None)

    def preference(item: Item) -> tuple[bool, str]:
        # Those that the new systems lack are the ones that their new items are compared with.
        return item.id in added, seeded_key(session.seed, "repeat", len(session.batches), item.id)

    chosen: list[Item] = []
    owed = 0.0
    for group, count in new.items():
        candidates = sorted(judged(group), key=preference)
        # The remainder carries over, or many small strata would each round up.
        owed += share * count * len(candidates) / max(len(old[group]), 1)
        taken = candidates[: max(0, ceil(owed))]
        owed = min(0, owed - len(taken))
        chosen += taken
    return {item.id: _repeat_item(item, session.seed, len(session.batches)) for item in chosen}


def _repeat_item(item: Item, seed: int, batch: int) -> Item:
    name = item_id(seed, "repeat", batch, item.id)
    return replace(item, id=name, order=(*item.order[:-1], seeded_key(seed, "order", name)))


def diagnose_unhidden(
    before: Study, key: EventKey, added: Sequence[str], away: Sequence[str]
) -> list[Diagnostic]:
    """Warn where no repeats hide the added systems' items."""
    old = {s for name, system in key.systems.items() if name not in added for s in system.draws}
    alone = [s for name in added for s in key.systems[name].draws if s not in old]
    if away:
        why = f"The packet of {listing(away)} was out"
    elif alone and before.outcomes:
        why = f"No earlier system has events in {listing(dict.fromkeys(alone), 6)}"
    else:
        return []
    message = f"{why}, so a judge who knows of the addition can tell whose the new items are."
    return [Diagnostic("unhidden-items", f"{message}\nKeep it from the judges.")]
