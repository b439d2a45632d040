"""A model's own draw, which goes on in the order of the judges' and so contains it.

The items beyond the judges' draw are stored apart, and no person is given them. An item's id
depends only on the seed and the event, so a model's verdict holds once the judges draw that far.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import cast

from msgspec.structs import replace

from adjudica.base.errors import InputError, SessionError
from adjudica.base.progress import Progress
from adjudica.base.text import plural
from adjudica.io.options import ReadOptions
from adjudica.reports.blocks import Cell, Report, Section, Table
from adjudica.sampling.draw import StratumCounts, count_populations
from adjudica.sampling.pool import Pool
from adjudica.sampling.sizes import budget_sizes
from adjudica.session.batches import Batch, append_batch
from adjudica.session.folder import Roster, Session
from adjudica.session.ledger import validate_judges
from adjudica.session.records import Item
from adjudica.tasks.events.build.create import draw_batch, open_event_pool
from adjudica.tasks.events.build.extend import join_inputs
from adjudica.tasks.events.key import EventKey, SystemDraw
from adjudica.tasks.events.kind import EventKind


def add_model(session: Session, name: str, events: int | None, progress: Progress) -> Session:
    """Give a model a draw of so many `events` of each system, or of all, and add it if it is new.

    A draw that it has already never shrinks.
    """
    if not isinstance(session.kind, EventKind) or session.key_as(EventKey).settings.subset:
        raise SessionError(
            "--events draws from the systems of a session that `adjudica new events` made.",
            path=session.path,
            remedy="Leave it out, and the model has the judges' items.",
        )
    known = {machine.casefold(): machine for machine in session.machines}
    model = known.get(name.strip().casefold()) or validate_judges([*session.judges, name])[-1]
    key = session.key_as(EventKey)
    budgets = dict(key.model_budgets or {})
    earlier = budgets.get(model, 0)
    budgets[model] = None if events is None or earlier is None else max(events, earlier)
    return _draw(session, replace(key, model_budgets=budgets), progress)


def top_up_models(session: Session, progress: Progress) -> Session:
    """Draw for the models from any system that was added since they were."""
    key = session.key_as(EventKey)
    return _draw(session, key, progress) if key.model_budgets else session


def _draw(session: Session, key: EventKey, progress: Progress) -> Session:
    """Bring every model's draws up to its budget. Only a system that lacks events is read."""
    budgets = key.model_budgets or {}
    wanted = {
        name: {model: _sizes(system, model, budget) for model, budget in budgets.items()}
        for name, system in key.systems.items()
    }
    largest = {
        name: {s: max(sizes[s] for sizes in wanted[name].values()) for s in system.populations}
        for name, system in key.systems.items()
    }
    orders = {name: _known_order(system) for name, system in key.systems.items()}
    lacking = {
        name: sizes
        for name, sizes in largest.items()
        if any(size > len(orders[name][stratum]) for stratum, size in sizes.items())
    }
    items: Sequence[Item] = ()
    if lacking:
        drawn, items = _draw_from_files(session, lacking, progress)
        orders |= drawn
    systems = {
        name: replace(
            system,
            model_draws={
                model: {stratum: orders[name][stratum][:size] for stratum, size in sizes.items()}
                for model, sizes in wanted[name].items()
            },
        )
        for name, system in key.systems.items()
    }
    return _store(session, replace(key, systems=systems), items)


def _sizes(system: SystemDraw, model: str, budget: int | None) -> dict[str, int]:
    """Spread a model's events over the strata, as a budget of the judges' is spread."""
    already = {stratum: len(drawn) for stratum, drawn in system.draws_of(model).items()}
    if budget is None:
        return dict(system.populations)
    return budget_sizes(system.populations, max(budget, len(system.populations)), 1, already)


def _known_order(system: SystemDraw) -> Mapping[str, Sequence[str]]:
    """Return each stratum's items in the order of the draw, as far as anybody has drawn."""
    draws = [system.draws, *(system.model_draws or {}).values()]
    return {s: max((draw.get(s, ()) for draw in draws), key=len) for s in system.populations}


def _draw_from_files(
    session: Session, sizes: StratumCounts, progress: Progress
) -> tuple[dict[str, Mapping[str, Sequence[str]]], Sequence[Item]]:
    """Return some systems' draws of these sizes, and their items."""
    key = session.key_as(EventKey)
    with _open_pool(session, list(sizes), progress) as pool:
        progress("Drawing", None)
        populations = count_populations(pool)
        _check(
            session, [name for name in sizes if populations[name] != key.systems[name].populations]
        )
        batch = draw_batch(pool, populations, sizes, replace(key, systems={}), progress)
    drawn = cast(EventKey, batch.key).systems
    _check(session, [name for name in sizes if not key.systems[name].items <= drawn[name].items])
    return {name: drawn[name].draws for name in sizes}, batch.items


@contextmanager
def _open_pool(session: Session, names: Sequence[str], progress: Progress) -> Iterator[Pool]:
    systems, options, _ = join_inputs(session, {}, ReadOptions(), progress)
    conditions = session.key_as(EventKey).settings.conditions
    with open_event_pool(
        systems, options, conditions, progress, cast(EventKind, session.kind)
    ) as pool:
        yield pool


def _check(session: Session, changed: Sequence[str]) -> None:
    if changed:
        raise InputError(
            f"{changed[0]} no longer has the events that were drawn from.",
            path=session.path,
            remedy="Leave out --events, and the model has the judges' items.",
        )


def _store(session: Session, key: EventKey, items: Sequence[Item]) -> Session:
    """Store the draws and the new items in one batch, unless nothing has changed."""
    beyond = {
        model: sorted(
            {i for s in key.systems.values() for ids in s.draws_of(model).values() for i in ids}
            - session.items.keys()
        )
        for model in key.model_budgets or ()
    }
    if key == session.key_as(EventKey) and beyond == session.model_items:
        return session
    new = [item for item in items if item.id not in session.all_items]
    roster = Roster(
        session.judges,
        session.active_judges,
        session.double,
        {},
        machines=[model for model in beyond if model not in session.machines],
        model_items=beyond,
    )
    batch = Batch(key=key, diagnostics=session.diagnostics, model_items=new)
    return append_batch(session, batch, roster)


def model_draw_report(session: Session, model: str) -> Report:
    """Say how many events of each system the judges and a model have."""
    rows: list[list[Cell]] = [
        [
            name,
            sum(system.populations.values()),
            len(system.items),
            sum(map(len, system.draws_of(model).values())),
        ]
        for name, system in session.key_as(EventKey).systems.items()
    ]
    total, own = len(session.items_of(model)), len(session.model_items[model])
    note = f"{model} has {plural(total, 'item')}, of which {own:,} go to no judge."
    table = Table("", ["System", "Events", "For the judges", f"For {model}"], rows, note)
    return Report("", {"model_items": total}, [Section("Drawn", [table])])
