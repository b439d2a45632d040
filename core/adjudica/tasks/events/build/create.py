"""Making a session in which systems' events are judged blind."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import cast

from msgspec.structs import asdict, replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.base.hashes import Input, item_id, new_seed
from adjudica.base.progress import Progress, silent
from adjudica.base.text import counted
from adjudica.io.files import File
from adjudica.io.options import ReadOptions
from adjudica.io.sources import MemorySource, NamedSources, describe, source_path
from adjudica.reports.blocks import Cell, Report, Section, Table
from adjudica.sampling.actors import ActorNames
from adjudica.sampling.choice import pooling
from adjudica.sampling.draw import (
    StratumCounts,
    count_populations,
    draw,
    drawn_scores,
    unused_scores,
)
from adjudica.sampling.dyads import LoadedEvents, documents_of, drawn_events
from adjudica.sampling.pool import SET_ASIDE_COLUMNS, Pool, PooledEvent, read_section, set_aside
from adjudica.sampling.roles import DrawnEvent, RolePool, read_drawn
from adjudica.sampling.sizes import DrawSize
from adjudica.session.arrival import left_for_later
from adjudica.session.batches import SET_ASIDE, Batch
from adjudica.session.create import CreatedSession, Team, check_new, create_session
from adjudica.session.folder import Session
from adjudica.session.records import Item
from adjudica.session.study import Study
from adjudica.session.team import group_items
from adjudica.tasks.events.build.blinding import giveaways
from adjudica.tasks.events.build.items import DyadItemBuilder, RoleItemBuilder, whole_documents
from adjudica.tasks.events.key import EventKey, EventSettings, Order, SystemDraw
from adjudica.tasks.events.kind import Claim, EventKind, EventKindOptions, RoleEventKind


def drawn_section(session: Session) -> Section:
    systems = session.key_as(EventKey).systems
    items = Counter(item.group for item in session.items.values())
    sizes = [system.sizes for system in systems.values()]
    pairs = [(system.sizes, system.populations) for system in systems.values()]
    rows: list[list[Cell]] = [
        [
            session.kind.title(name),
            *(_of(drawn.get(name, 0), every.get(name, 0)) for drawn, every in pairs),
            count,
        ]
        for name, count in items.items()
    ]
    totals = (_of(sum(drawn.values()), sum(every.values())) for drawn, every in pairs)
    rows.append(["All", *totals, items.total()])
    saved = sum(sum(drawn.values()) for drawn in sizes) - items.total()
    note = (
        f"An event drawn for several systems is one item, which saves {counted(saved, 'verdict')}."
    )
    columns = ["Type" if isinstance(session.kind, RoleEventKind) else "Code", *systems, "Items"]
    return Section("Drawn", [Table("", columns, rows, note if saved else "")])


def _of(drawn: int, population: int) -> str:
    return f"{drawn:,} of {population:,}" if population else "none"


_USUAL, _LEAST = 5, 4
"""Items that a stratum has in one round."""


def in_rounds(items: Iterable[Item], systems: Mapping[str, SystemDraw]) -> list[Item]:
    """A stratum's turn grows with its weight, which narrows the overall estimates soonest."""
    weights: Counter[str] = Counter()
    for system in systems.values():
        total = sum(system.populations.values())
        weights.update({name: 10**6 * size // total for name, size in system.populations.items()})
    strata = group_items(sorted(items, key=attrgetter("order")), "group")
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


@dataclass(frozen=True)
class Design:
    """How many events are judged, and how they are put to the judges."""

    size: DrawSize = field(default_factory=DrawSize)
    order: Order = "shuffled"
    conditions: bool = False
    """Whether the systems are one system's output on an original, the first, and translations."""
    ask_subcode: bool = False


@dataclass(frozen=True)
class Display:
    """Ways to make unlike systems look alike. None of them changes which events are the same."""

    plain_text: bool = False
    """Show every sentence in one untokenised form."""
    actor_names: File | None = None
    """A table of `actor, display`."""
    spell_actors: bool = False
    """Spell out CAMEO actor codes such as ISRMIL."""


_USUAL_DESIGN, _AS_WRITTEN = Design(), Display()


def create_event_session(
    path: Path,
    systems: NamedSources,
    team: Team,
    *,
    options: ReadOptions | None = None,
    design: Design = _USUAL_DESIGN,
    display: Display = _AS_WRITTEN,
    seed: int | None = None,
    progress: Progress = silent,
) -> CreatedSession:
    """Draw events from each system's files, and make a session of them at `path`.

    The same files and seed give the same session. Without a seed, a secret one is chosen. The
    session holds a copy of the inputs that came in memory.
    """
    check_new(path, team)
    options = options or ReadOptions()
    key = first_key(systems, options, design, display, seed)
    with (
        loading(systems, options, design.conditions, progress) as loaded,
        ThreadPoolExecutor(1) as hasher,
    ):
        inputs = hasher.submit(options.inputs, systems)
        batch = first_batch(loaded, key, progress)
        batch = keeping(batch, inputs.result(), chain(*systems.values(), [options.documents]), 1)
        return _create(path, loaded, batch, team, design)


def create_from_loaded(
    path: Path,
    loaded: Pool,
    team: Team,
    *,
    subset: str,
    design: Design = _USUAL_DESIGN,
    display: Display = _AS_WRITTEN,
    seed: int | None = None,
    finished: Callable[[Batch], Batch] | None = None,
) -> CreatedSession:
    """Make a session from events that have been read and narrowed. It cannot be extended.

    `subset` says in words which they are, such as "events that no human coded". `finished` gives
    the batch its inputs, and whatever else its key is to hold.
    """
    check_new(path, team)
    key = first_key(loaded.accounts, loaded.options, design, display, seed, subset)
    batch = first_batch(loaded, key, silent)
    if not all(item.text for item in batch.items):
        raise InputError(
            "Some of these events have no sentence to show to a judge.",
            remedy="Give the text with --documents.",
        )
    if finished:
        return _create(path, loaded, finished(batch), team, design)
    systems = {
        name: [f.source for f in loaded.files if f.system == name] for name in loaded.accounts
    }
    return _create(
        path, loaded, keeping(batch, loaded.options.inputs(systems), (), 1), team, design
    )


def compare_event_designs(
    systems: NamedSources, options: ReadOptions, design: Design, double: float, progress: Progress
) -> tuple[Report, Sequence[Diagnostic]]:
    """Read the events, and show what each design would cost and give. Also return warnings."""
    from adjudica.tasks.events.build.dry_run import compare_designs  # SciPy is slow to import.

    with loading(systems, options, design.conditions, progress) as loaded:
        designs = compare_designs(count_populations(loaded), design.size, double)
        sections = [read_section(loaded.accounts), *designs.sections]
        return Report(designs.title, designs.data, sections), loaded.diagnostics


@contextmanager
def loading(
    systems: NamedSources,
    options: ReadOptions,
    conditions: bool,
    progress: Progress,
    kind: EventKind | None = None,
) -> Iterator[Pool]:
    """The systems' events, read for judging: as those of a session of this `kind`, if given."""
    if conditions and not options.documents:
        raise InputError(
            "Conditions are judged in the original text, so they need its documents.",
            remedy="Give the original documents with --documents.",
        )
    with pooling(
        systems,
        options,
        progress,
        translated=list(systems)[1:] if conditions else [],
        ontology=kind.ontology if kind else None,
        with_roles=isinstance(kind, RoleEventKind) if kind else None,
    ) as loaded:
        if conditions and isinstance(loaded, RolePool):
            raise InputError(
                "--conditions needs tables of codes, sources and targets.",
                remedy="Leave it out to compare these events as systems.",
            )
        for name, account in loaded.accounts.items():
            if not account.used:
                problem = f"{name} has no event to judge. Rows: {account}."
                raise InputError(problem, path=source_path(systems[name][0]))
        yield loaded


def first_key(
    systems: Iterable[str],
    options: ReadOptions,
    design: Design,
    display: Display,
    seed: int | None,
    subset: str | None = None,
) -> EventKey:
    """As yet without systems or inputs."""
    settings = EventSettings(
        **asdict(design.size),
        **asdict(options.settings()),
        order=design.order,
        plain_text=display.plain_text,
        spell_actors=display.spell_actors,
        conditions=design.conditions,
        subset=subset,
        baseline=next(iter(systems), None) if design.conditions else None,
    )
    return EventKey(
        settings=settings,
        inputs=(),
        seed=new_seed() if seed is None else seed,
        systems={},
        plan=[design.size],
        actor_names=ActorNames.load(display.actor_names).names,
    )


def first_batch(loaded: Pool, key: EventKey, progress: Progress) -> Batch:
    progress("Drawing", None)
    populations = count_populations(loaded)
    if not any(populations.values()):
        raise InputError("There are no events to judge.")
    sizes = {name: key.plan[0].by_stratum(counts) for name, counts in populations.items() if counts}
    return ordered(drawn_batch(loaded, populations, sizes, key, progress))


def ordered(batch: Batch) -> Batch:
    """Put a batch's items in rounds, if its key asks for them."""
    key = cast(EventKey, batch.key)
    if key.settings.order != "rounds":
        return batch
    return dataclasses.replace(batch, items=in_rounds(batch.items, key.systems))


def drawn_batch(
    loaded: Pool,
    populations: StratumCounts,
    sizes: StratumCounts,
    key: EventKey,
    progress: Progress,
) -> Batch:
    """Draw and make the items. Their key is `key` with the systems that drew them."""
    draw(loaded, sizes, key.seed)
    events, items, documents = _items(loaded, key, progress)
    draws: dict[str, dict[str, list[str]]] = {name: {} for name in sizes}
    for each in events:
        draws[each.system].setdefault(each.stratum, []).append(item_id(key.seed, each.fingerprint))
    scores = drawn_scores(loaded)
    systems = {
        name: SystemDraw(
            populations[name], own, **vars(loaded.accounts[name]), scores=scores.get(name)
        )
        for name, own in draws.items()
    }
    unused = SET_ASIDE_COLUMNS, set_aside(loaded.connection, loaded.files)
    return Batch(items, documents, replace(key, systems=systems), set_aside=unused)


def _items(
    loaded: Pool, key: EventKey, progress: Progress
) -> tuple[Sequence[PooledEvent | DrawnEvent], Sequence[Item], dict[str, str]]:
    if isinstance(loaded, RolePool):
        drawn = read_drawn(loaded, progress)
        progress("Making items", None)
        return (
            drawn.events,
            RoleItemBuilder(drawn, loaded, key).items(),
            whole_documents(drawn, loaded),
        )
    assert isinstance(loaded, LoadedEvents)
    events = drawn_events(loaded, progress)
    progress("Making items", None)
    documents = documents_of(loaded, (each.doc_id for each in events))
    texts = {name: document.text for name, document in documents.items()}
    return events, DyadItemBuilder(events, documents, loaded.ontology, key).items(), texts


def keeping(batch: Batch, inputs: Sequence[Input], sources: Iterable[object], number: int) -> Batch:
    """Give a batch's key its inputs. The batch of this `number` keeps the `sources` in memory."""
    assert batch.key
    kept = [source for source in sources if isinstance(source, MemorySource)]
    names = {(source.label, describe("", source).sha256): source.name for source in kept}
    inputs = [
        replace(entry, path=f"batches/{number:04}/key/{name}", kept=True)
        if (name := names.get((entry.path, entry.sha256)))
        else entry
        for entry in inputs
    ]
    files = {source.name: source for source in kept}
    return dataclasses.replace(batch, key=replace(batch.key, inputs=inputs), key_files=files)


def _create(path: Path, loaded: Pool, batch: Batch, team: Team, design: Design) -> CreatedSession:
    with_roles = isinstance(loaded, RolePool)
    if with_roles and design.ask_subcode:
        raise InputError("--ask-subcode needs tables of codes, sources and targets.")
    kind = (RoleEventKind if with_roles else EventKind)(
        loaded.ontology, EventKindOptions(design.ask_subcode)
    )
    doubts = diagnose_draw(loaded, cast(EventKey, batch.key), batch.items)
    session = create_session(path, kind, batch.with_log(loaded.options, *doubts), team)
    read = read_section(loaded.accounts, session.batches[-1] / SET_ASIDE)
    summary = Report("", {}, [read, drawn_section(session)])
    return CreatedSession(session, summary)


def diagnose_draw(loaded: Pool, key: EventKey, items: Iterable[Item]) -> list[Diagnostic]:
    """Return the doubts about the input, and whatever would tell a judge whose an item is."""
    draws = {name: system.items for name, system in key.systems.items()}
    return [
        *loaded.diagnostics,
        *unused_scores(loaded, [name for name, system in key.systems.items() if not system.scores]),
        *giveaways(cast(Iterable[Item[Claim]], items), draws, loaded.ontology),
    ]
