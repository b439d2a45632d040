"""Growing an event session: a larger draw, or another system.

The inputs are read again and must be unchanged. Since a larger draw contains a smaller one, and an
item's id depends only on the seed and the event, every verdict so far keeps its meaning.
"""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import ceil
from pathlib import Path
from typing import NamedTuple, cast

from msgspec import to_builtins
from msgspec.structs import asdict, replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, SessionError, listing
from adjudica.base.hashes import Input, item_id, seeded_key
from adjudica.base.progress import Progress, silent
from adjudica.base.text import plural
from adjudica.io.events.fields import check_event_options
from adjudica.io.options import DOCUMENTS, ReadOptions, ReadSettings
from adjudica.io.sources import NamedSources
from adjudica.reports.blocks import Cell, Paragraph, Report, Section, Table
from adjudica.sampling.draw import StratumCounts, count_populations, count_shared
from adjudica.sampling.pool import Pool, read_section
from adjudica.sampling.roles import RolePool
from adjudica.sampling.sizes import DrawSize
from adjudica.session.batches import SET_ASIDE, Batch
from adjudica.session.create import CreatedSession, extend_session
from adjudica.session.exchange.packets import judges_with_packets
from adjudica.session.folder import Session
from adjudica.session.records import Item
from adjudica.session.study import Study, load_study
from adjudica.session.team import group_items
from adjudica.tasks.events.blinding import remaining_cues
from adjudica.tasks.events.build.create import (
    apply_order,
    attach_inputs,
    draw_batch,
    drawn_section,
    merge_into_queue,
    open_event_pool,
)
from adjudica.tasks.events.build.display import Display, looks_alike
from adjudica.tasks.events.key import EventKey, SystemDraw
from adjudica.tasks.events.kind import Claim, EventKind, Verdict, numbered_arguments

_MIN_REPEAT_SHARE = 0.25
"""Repeats for each new item, where a version changes little. A wholly new system has twice that."""


_DEFAULT_DISPLAY = Display()
_UNHIDDEN = "the late arrival of an added system's items"
"""The cue that repeats are there to hide."""


class Margin(NamedTuple):
    """A target for every system's overall precision: 0.02 asks for 2 points each way."""

    each_way: float


def extend_event_session(
    session: Session,
    *,
    size: DrawSize | Margin | None = None,
    systems: NamedSources | None = None,
    options: ReadOptions | None = None,
    display: Display = _DEFAULT_DISPLAY,
    force: bool = False,
    progress: Progress = silent,
) -> CreatedSession:
    """Raise every system's draw to `size`, add `systems`, or both.

    A new system is drawn as the others were, and `options` add to the session's own for reading
    it. `display` applies to every item that has no verdict. Only `force` adds a system while a
    packet is out.
    """
    old, study = extendable_key(session), cast("Study[Claim, Verdict]", load_study(session))
    away = judges_with_packets(study) if (systems or {}).keys() - old.systems.keys() else []
    if away and not force:
        raise SessionError(
            f"the packet of {listing(away)} has not been merged. The items in it cannot be asked "
            "again, so the new ones would show whose they are.",
            path=session.path,
            remedy="Take it in with `adjudica merge` first, or go on with --force.",
        )
    systems, options, inputs = join_inputs(
        session, systems or {}, options or ReadOptions(), progress
    )
    added = [name for name in systems if name not in old.systems]
    budgets = {}
    if isinstance(size, Margin):
        from adjudica.tasks.events.scores.planning import budget_for_margin  # It imports SciPy.

        budgets = {name: budget_for_margin(study, name, size.each_way) for name in old.systems}
        size = DrawSize(None, max(budgets.values()), 1)
    key = _with_draw_size(display.applied_to(old), size, options)
    with open_event_pool(
        systems, options, key.settings.conditions, progress, cast(EventKind, session.kind)
    ) as pool:
        progress("Drawing", None)
        populations = count_populations(pool)
        batch = draw_batch(
            pool, populations, _extended_sizes(old, key, populations, budgets), key, progress
        )
        key = cast(EventKey, batch.key)
        _check_contains_old(old, key.systems)
        changes = [changes_section(pool, populations, name, list(old.systems)) for name in added]
        has_grown = any(key.systems[name].draws != was.draws for name, was in old.systems.items())
        may_restyle = bool(added) or not looks_alike(old, key)
        if has_grown or may_restyle:
            batch = _with_earlier_cues(
                study, batch, options, _diagnose_unhidden(study, key, added, away)
            )
            restyled = list(_restyled_items(study, batch.items)) if may_restyle else []
            batch = attach_inputs(
                batch,
                inputs,
                chain(*systems.values(), [options.documents]),
                len(session.batches) + 1,
            )
            batch = _order_new_items(study, _new_items_batch(study, batch, added), added)
            session = extend_session(session, batch, restyled)
        read = [read_section(pool.accounts, session.batches[-1] / SET_ASIDE)] if added else []
        sections = [*read, drawn_section(session), *changes, reuse_section(study, session)]
    return CreatedSession(session, Report("", {}, sections))


def extendable_key(session: Session) -> EventKey:
    """Return the session's key, or raise SessionError if the session cannot be extended."""
    session.require_owner()
    if not isinstance(session.kind, EventKind):
        raise SessionError(
            "only a session of `adjudica new events`, `curation` or `coding` can be extended.",
            path=session.path,
        )
    key = session.key_as(EventKey)
    if subset := key.settings.subset:
        raise SessionError(f"a session of {subset} cannot be extended.", path=session.path)
    return key


def join_inputs(
    session: Session, new_systems: NamedSources, options: ReadOptions, progress: Progress
) -> tuple[NamedSources, ReadOptions, list[Input]]:
    """Return a session's inputs together with `new_systems`, if none of them has changed.

    An old system's name, the documents or the ontology may be given again, to say where they moved.
    """
    progress("Checking the inputs", None)
    key = session.key_as(EventKey)
    paths: defaultdict[tuple[str, str], list[Path]] = defaultdict(list)
    for entry in key.inputs:
        paths[entry.role, entry.name].append(
            session.path / entry.path if entry.kept else Path(entry.path)
        )
    systems = {**{name: paths["events", name] for name in key.systems}, **new_systems}
    stored = ReadOptions(
        documents=next(iter(paths["documents", "documents"]), None),
        ontology=next(iter(paths["ontology", "ontology"]), None),
        **{
            k: v
            for k, v in to_builtins(key.settings).items()
            if k in ReadSettings.__struct_fields__
        },
    )
    if session.manifest.format < 3:
        stored = stored.as_legacy([*key.systems, DOCUMENTS])
    added = [name for name in new_systems if name not in key.systems]
    check_event_options(options, added)
    options = stored.extended(options, added)
    _check_present(systems, options)
    inputs = options.inputs(systems)
    _check_unchanged(key.inputs, inputs)
    copies = {
        str((session.path / entry.path).absolute()): entry for entry in key.inputs if entry.kept
    }
    return systems, options, [copies.get(entry.path, entry) for entry in inputs]


def _check_present(systems: NamedSources, options: ReadOptions) -> None:
    places = {path: f"--system {name}=FILE" for name, paths in systems.items() for path in paths}
    others = {options.documents: "--documents PATH", options.ontology: "--ontology FILE"}
    for path, option in (places | others).items():
        if isinstance(path, Path) and not path.exists():
            raise InputError(
                "there is no such file, and extending reads every input again.",
                path=path,
                remedy=f"Say where it is now with {option}.",
            )


def _check_unchanged(old: Sequence[Input], new: Sequence[Input]) -> None:
    def contents(inputs: Sequence[Input]) -> set[tuple[str, str, str]]:
        return {(entry.role, entry.name, entry.sha256) for entry in inputs}

    before, now = contents(old), contents(new)
    old_names = {(role, name) for role, name, _ in before}
    for entry in [*new, *old]:
        if (entry.role, entry.name) in old_names and contents([entry]) <= before ^ now:
            raise InputError(
                f"the input {entry.name} has changed since the session was drawn from it.",
                path=entry.path,
                remedy="Restore it. A system's new output is added under a name of its own: "
                "--system NEW_NAME=FILE.",
            )


def _with_draw_size(key: EventKey, size: DrawSize | None, options: ReadOptions) -> EventKey:
    plan = [*key.plan, *([size] if size else [])]
    changes = asdict(plan[-1]) | asdict(options.settings()) | {"top_ups": len(plan) - 1}
    return replace(key, plan=plan, settings=replace(key.settings, **changes))


def _extended_sizes(
    old: EventKey, key: EventKey, populations: StratumCounts, budgets: Mapping[str, int]
) -> StratumCounts:
    """Return the new sizes.

    An old system takes the latest step, and a new one every step so far.
    """
    sizes: StratumCounts = {}
    for name, counts in populations.items():
        sizes[name] = old.systems[name].sizes if name in old.systems else {}
        for step in key.plan[len(old.plan) :] if name in old.systems else key.plan:
            size = replace(step, budget=budgets.get(name, step.budget))
            sizes[name] = size.by_stratum(counts, sizes[name])
    return sizes


def _check_contains_old(key: EventKey, draws: Mapping[str, SystemDraw]) -> None:
    for name, old in key.systems.items():
        if draws[name].populations != old.populations or not old.items <= draws[name].items:
            raise InputError(
                f"Read with these options, {name} no longer has the events that were drawn from.",
                remedy="Leave out the options that change it, or make a new session.",
            )


def _new_items_batch(study: Study, batch: Batch, added: Sequence[str]) -> Batch:
    """Keep the items that the session lacks, and add repeats to hide those of `added` systems."""
    session, key = study.session, cast(EventKey, batch.key)
    old = session.key_as(EventKey)
    new = [item for item in batch.items if item.id not in session.items]
    drawn = {item for name in added for item in key.systems[name].items}
    if not (repeats := choose_repeats(study, batch.items, drawn)):
        return dataclasses.replace(batch, items=new)
    since = study.outcomes.keys() - {item for era in old.judged_before for item in era}
    key = replace(
        key,
        repeats={**old.repeats, **{repeat.id: first for first, repeat in repeats.items()}},
        judged_before=[*old.judged_before, sorted(since)],
    )
    return dataclasses.replace(batch, items=[*new, *repeats.values()], key=key)


def choose_repeats(study: Study, items: Sequence[Item], added: set[str]) -> dict[str, Item]:
    """Choose old items to judge again, and return each repeat by the id of its original.

    The repeats hide which items are the new systems', and measure any shift in judging. Old items
    that still wait for a judge hide new ones already, and so lower the number.

    `items` are the old and the new, as they would look now. `added` has the ids that the new
    systems drew.
    """
    session = study.session
    new = Counter(item.group for item in items if item.id in added and item.id not in session.items)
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


def _order_new_items(study: Study, batch: Batch, added: Sequence[str]) -> Batch:
    batch = apply_order(batch)
    if not added or cast(EventKey, batch.key).settings.order != "rounds":
        return batch
    return dataclasses.replace(batch, items=merge_into_queue(batch.items, study))


def _restyled_items(study: Study, items: Iterable[Item]) -> Iterator[Item]:
    """Give the session's items the look of these. One that has a verdict stays as it was seen."""
    session, by_id = study.session, {item.id: item for item in items}
    for old in session.items.values():
        new = by_id[session.key.repeats.get(old.id, old.id)]
        # A verdict that is on its way names arguments by their numbers.
        if old.id not in study.touched and _numbered_roles(old) == _numbered_roles(new):
            restyled = replace(old, text=new.text, content=new.content)
            yield from [restyled] * (restyled != old)


def _numbered_roles(item: Item) -> list[str]:
    arguments = numbered_arguments(cast(Claim, item.content).event)
    return [argument.role for argument in arguments]


def _diagnose_unhidden(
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


def _with_earlier_cues(
    study: Study, batch: Batch, options: ReadOptions, unhidden: Sequence[Diagnostic]
) -> Batch:
    """Add the cues of this addition, and those that the verdicts so far were given under."""
    key, earlier = (
        cast(EventKey, batch.key),
        remaining_cues(study.session) if study.outcomes else [],
    )
    cues = dict.fromkeys([*(key.cues or ()), *earlier, *[_UNHIDDEN] * bool(unhidden)])
    return dataclasses.replace(batch, key=replace(key, cues=list(cues))).with_log(
        options, *unhidden
    )


def reuse_section(before: Study, after: Session) -> Section:
    """Return the section that says how many verdicts were reused and how many items are new."""
    old_systems, old_items = before.session.key_as(EventKey).systems, before.session.items.keys()
    lines, fresh = [], set[str]()
    for name, system in after.key_as(EventKey).systems.items():
        gained = system.items - (old_systems[name].items if name in old_systems else set())
        reused, new = len(gained & before.outcomes.keys()), gained - old_items
        fresh |= new
        if gained:
            lines.append(
                f"{name}: {plural(len(gained), 'event')} added to its draw. "
                f"{plural(reused, 'verdict')} reused, "
                f"{len(gained) - reused - len(new):,} already waiting for a judge, "
                f"{len(new):,} new."
            )
    total = f"{plural(len(fresh), 'new item')} to judge."
    if repeats := len(after.key.repeats) - len(before.session.key.repeats):
        total += (
            f" Mixed in with them: {plural(repeats, 'old item')} to judge again, to hide whose "
            "the new ones are and to measure any shift in judging."
        )
    if lines:
        lines.append(total)
    if restyled := sum(item != after.items[name] for name, item in before.session.items.items()):
        lines.append(f"The look of {plural(restyled, 'item')} with no verdict has changed.")
    lines = lines or ["Every draw is already that large, so nothing was changed."]
    return Section("Added", [Paragraph(line) for line in lines])


def changes_section(
    pool: Pool, populations: StratumCounts, new: str, old_systems: Sequence[str]
) -> Section:
    """Compare whole outputs, not draws. Of equally near systems, the latest is taken."""
    shared_with = {other: count_shared(pool, new, other) for other in reversed(old_systems)}
    old = max(shared_with, key=lambda other: shared_with[other].total())
    shared = shared_with[old]
    added, dropped = (Counter(populations[name]) - shared for name in (new, old))
    rows: list[list[Cell]] = [
        [pool.ontology.title(name), shared[name], added[name], dropped[name]]
        for name in pool.ontology.strata
        if shared[name] or added[name] or dropped[name]
    ]
    rows.append(["All", shared.total(), added.total(), dropped.total()])
    table = Table(
        "",
        ["Type" if isinstance(pool, RolePool) else "Code", "Shared", "Added", "Dropped"],
        rows,
        "Counts are of all events.",
    )
    return Section(f"From {old} to {new}", [table])
