"""A model's own draw, which goes on in the order of the judges' and so contains it.

The items beyond the judges' draw are stored apart, and no person is given them. An item's id
depends only on the seed and the event, so a model's verdict holds once the judges draw that far.
"""

from collections.abc import Mapping, Sequence
from typing import cast

from msgspec.structs import replace

from adjudica.base.errors import InputError, SessionError, listing
from adjudica.base.progress import Progress
from adjudica.base.text import plural
from adjudica.io.options import ReadOptions
from adjudica.reports.blocks import Cell, Report, Section, Table
from adjudica.sampling.draw import StratumCounts, count_populations, read_outputs
from adjudica.sampling.sizes import budget_sizes
from adjudica.session.batches import Batch, append_batch
from adjudica.session.folder import Roster, Session
from adjudica.session.ledger import validate_judges
from adjudica.session.records import Item
from adjudica.tasks.events.build.create import draw_batch
from adjudica.tasks.events.build.inputs import SessionInputs
from adjudica.tasks.events.build.outputs import has_same_digest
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
    inputs = SessionInputs(session, {}, ReadOptions(), progress)
    return _draw(inputs, replace(key, model_budgets=budgets), must_grow=True)


def top_up_models(session: Session, progress: Progress) -> Session:
    """Draw for the models from any system that was added since they were."""
    key = session.key_as(EventKey)
    if not key.model_budgets:
        return session
    return _draw(SessionInputs(session, {}, ReadOptions(), progress), key)


def _draw(inputs: SessionInputs, key: EventKey, must_grow: bool = False) -> Session:
    """Bring every model's draws up to its budget.

    Only a system that lacks events is read. One whose file is gone keeps the draws that it has,
    and with `must_grow` it is an error if that leaves none to read.
    """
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
    problems = {name: p for name in lacking if (p := inputs.problem(inputs.of_system(name)))}
    lacking = {name: sizes for name, sizes in lacking.items() if name not in problems}
    if must_grow and problems and not lacking:
        gone = next(iter(problems.values()))
        remedy = "Restore it, or leave out --events, and the model has the judges' items."
        raise InputError(gone.problem, path=gone.path, remedy=remedy)
    items: Sequence[Item] = ()
    if lacking:
        drawn, items = _draw_from_files(inputs, lacking)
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
    return _store(inputs.session, replace(key, systems=systems), items)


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
    inputs: SessionInputs, sizes: StratumCounts
) -> tuple[dict[str, Mapping[str, Sequence[str]]], Sequence[Item]]:
    """Return the draws of these sizes, and their items, of the systems that are unchanged."""
    systems = inputs.key.systems
    with inputs.open(list(sizes)) as pool:
        inputs.progress("Drawing", None)
        populations = count_populations(pool)
        outputs = read_outputs(pool, populations)
        sizes = {
            name: wanted
            for name, wanted in sizes.items()
            if populations[name] == systems[name].populations
            and has_same_digest(systems[name], outputs[name])
        }
        if not sizes:
            return {}, ()
        key = replace(inputs.key, systems={})
        batch = draw_batch(pool, outputs, sizes, key, inputs.progress)
    drawn = cast(EventKey, batch.key).systems
    same = (name for name in sizes if systems[name].items <= drawn[name].items)
    return {name: drawn[name].draws for name in same}, batch.items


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
    key = session.key_as(EventKey)
    budget = (key.model_budgets or {})[model]
    if short := [
        name
        for name, system in key.systems.items()
        if _sizes(system, model, budget) != {s: len(d) for s, d in system.draws_of(model).items()}
    ]:
        note += f" It has fewer of {listing(short)}, whose files are gone or have changed."
    table = Table("", ["System", "Events", "For the judges", f"For {model}"], rows, note)
    return Report("", {"model_items": total}, [Section("Drawn", [table])])
