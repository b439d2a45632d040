"""Growing an event session: a larger draw, or another system.

The inputs are read again and must be unchanged. Since a larger draw contains a smaller one, and an
item's id depends only on the seed and the event, every verdict so far keeps its meaning.
"""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from msgspec.structs import asdict, replace

from adjudica.base.errors import InputError, SessionError, listing
from adjudica.base.progress import Progress, silent
from adjudica.pool.account import read_section
from adjudica.pool.actors.names import ActorNames
from adjudica.pool.draw import StratumCounts, count_populations
from adjudica.pool.options import EventOptions, Systems
from adjudica.pool.sizes import DrawSize
from adjudica.reports.blocks import Report
from adjudica.session.batches import SET_ASIDE, Batch
from adjudica.session.create import CreatedSession, extend_session
from adjudica.session.folder import Session
from adjudica.session.study import Study, load_study
from adjudica.tasks.events.build.changes import changes_section, reuse_section
from adjudica.tasks.events.build.create import Display, drawn_batch, loading, ordered, warnings_for
from adjudica.tasks.events.build.inputs import join_inputs, keeping
from adjudica.tasks.events.build.repeats import repeats_for
from adjudica.tasks.events.build.rounds import among_waiting
from adjudica.tasks.events.build.summary import drawn_section
from adjudica.tasks.events.key import EventKey, SystemDraw
from adjudica.tasks.events.kind import Claim, EventKind, Verdict

_NO_OPTIONS, _AS_BEFORE = EventOptions(), Display()
_FROZEN = (
    "Items that the session already had keep their look, since judges may have seen them.\n"
    "If judging has not begun, make the session anew with the same options for every system."
)


class Margin(NamedTuple):
    """A target for every system's overall precision: 0.02 asks for 2 points each way."""

    each_way: float


def extend_event_session(
    session: Session,
    *,
    size: DrawSize | Margin | None = None,
    systems: Systems | None = None,
    options: EventOptions = _NO_OPTIONS,
    display: Display = _AS_BEFORE,
    kept: Collection[Path] = (),
    progress: Progress = silent,
) -> CreatedSession:
    """Raise every system's draw to `size`, add `systems`, or both.

    A new system is drawn as the others were, and `options` add to the session's own for reading
    it. `display` applies to new items: old ones are frozen.
    """
    old, study = extendable_key(session), cast("Study[Claim, Verdict]", load_study(session))
    systems, options, inputs = join_inputs(session, systems or {}, options, progress)
    added = [name for name in systems if name not in old.systems]
    budgets = {}
    if isinstance(size, Margin):
        from adjudica.tasks.events.scores.planning import budget_for_margin  # It imports SciPy.

        budgets = {name: budget_for_margin(study, name, size.each_way) for name in old.systems}
        size = DrawSize(None, max(budgets.values()), 1)
    styled = _styled(old, display)
    key = _planned(styled, size, options)
    with loading(
        systems, options, key.settings.conditions, progress, cast(EventKind, session.kind)
    ) as loaded:
        progress("Drawing", None)
        populations = count_populations(loaded)
        batch = drawn_batch(
            loaded, populations, _sizes(old, key, populations, budgets), key, progress
        )
        now = cast(EventKey, batch.key).systems
        _check_contains_old(old, now)
        changes = [changes_section(loaded, populations, name, list(old.systems)) for name in added]
        if added or any(now[name].draws != own.draws for name, own in old.systems.items()):
            batch = keeping(batch, inputs, kept, len(session.batches) + 1)
            session = extend_session(
                session, _queued(study, _additions(study, batch, added), added)
            )
        read = [read_section(loaded.accounts, session.batches[-1] / SET_ASIDE)] if added else []
        sections = [*read, drawn_section(session), *changes, reuse_section(study, session)]
        warnings = warnings_for(loaded, session) + ([_FROZEN] if styled != old else [])
        warnings += _unhidden(study, session, added)
    return CreatedSession(session, Report("", {}, sections), warnings)


def _additions(study: Study, batch: Batch, added: Sequence[str]) -> Batch:
    """The items that the session lacks, with repeats to hide those of `added` systems."""
    session, key = study.session, cast(EventKey, batch.key)
    old = session.key_as(EventKey)
    new = [item for item in batch.items if item.id not in session.items]
    drawn = {item for name in added for item in key.systems[name].items}
    if not (repeats := repeats_for(study, batch.items, drawn)):
        return dataclasses.replace(batch, items=new)
    since = study.outcomes.keys() - {item for era in old.judged_before for item in era}
    key = replace(
        key,
        repeats={**old.repeats, **{again.id: first for first, again in repeats.items()}},
        judged_before=[*old.judged_before, sorted(since)],
    )
    return dataclasses.replace(batch, items=[*new, *repeats.values()], key=key, format=2)


def _queued(study: Study, batch: Batch, added: Sequence[str]) -> Batch:
    batch = ordered(batch)
    if not added or cast(EventKey, batch.key).settings.order != "rounds":
        return batch
    return dataclasses.replace(batch, items=among_waiting(batch.items, study))


def _unhidden(before: Study, session: Session, added: Sequence[str]) -> list[str]:
    """A stratum that the added systems alone have gives them away, whatever is mixed in."""
    systems = session.key_as(EventKey).systems
    old = {stratum for name, own in systems.items() if name not in added for stratum in own.draws}
    alone = [s for name in added for s in systems[name].draws if s not in old]
    if not (alone and before.outcomes):
        return []
    return [
        f"No earlier system has events in {listing(dict.fromkeys(alone), 6)}, so a judge who knows "
        "of the addition can tell whose those items are.\nKeep it from the judges."
    ]


def extendable_key(session: Session) -> EventKey:
    session.require_owner()
    if not isinstance(session.kind, EventKind):
        raise SessionError(
            "only a session made by `adjudica new events` can be extended.", path=session.path
        )
    key = session.key_as(EventKey)
    if subset := key.settings.subset:
        raise SessionError(f"a session of {subset} cannot be extended.", path=session.path)
    return key


def _styled(key: EventKey, display: Display) -> EventKey:
    """Remedies that a session has stay on."""
    settings = replace(
        key.settings,
        plain_text=key.settings.plain_text or display.plain_text,
        spell_actors=key.settings.spell_actors or display.spell_actors,
    )
    names = {**key.actor_names, **ActorNames.load(display.actor_names).names}
    return replace(key, settings=settings, actor_names=names)


def _planned(key: EventKey, size: DrawSize | None, options: EventOptions) -> EventKey:
    plan = [*key.plan, *([size] if size else [])]
    changes = asdict(plan[-1]) | asdict(options.settings()) | {"top_ups": len(plan) - 1}
    return replace(key, plan=plan, settings=replace(key.settings, **changes))


def _sizes(
    old: EventKey, key: EventKey, populations: StratumCounts, budgets: Mapping[str, int]
) -> StratumCounts:
    """An old system takes one more step from where it is. A new one takes every step so far."""
    sizes: StratumCounts = {}
    for name, counts in populations.items():
        sizes[name] = old.systems[name].sizes if name in old.systems else {}
        for step in key.plan[len(old.plan) :] if name in old.systems else key.plan:
            own = replace(step, budget=budgets.get(name, step.budget))
            sizes[name] = own.by_stratum(counts, sizes[name])
    return sizes


def _check_contains_old(key: EventKey, now: Mapping[str, SystemDraw]) -> None:
    for name, old in key.systems.items():
        if now[name].populations != old.populations or not old.items <= now[name].items:
            raise InputError(
                f"Read with these options, {name} no longer has the events that were drawn from.",
                remedy="Leave out the options that change it, or make a new session.",
            )
