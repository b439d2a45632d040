"""Making a session in which systems' events are judged blind."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, cast

from msgspec.structs import asdict, replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.base.hashes import Input, item_id, new_seed
from adjudica.base.progress import Progress, silent
from adjudica.base.text import plural
from adjudica.io.options import ReadOptions
from adjudica.io.sources import MemorySource, NamedSources, describe_input, source_path
from adjudica.reports.blocks import Cell, Report, Section, Table
from adjudica.sampling.choice import open_pool
from adjudica.sampling.draw import (
    StratumCounts,
    count_populations,
    diagnose_partial_scores,
    draw,
    drawn_scores,
    read_outputs,
)
from adjudica.sampling.dyads import DyadPool, drawn_events, pool_documents
from adjudica.sampling.pool import (
    SET_ASIDE_COLUMNS,
    Pool,
    read_section,
    set_aside_rows,
)
from adjudica.sampling.roles import RolePool, read_drawn, require_triples
from adjudica.sampling.sizes import DrawSize
from adjudica.session.batches import SET_ASIDE, Batch
from adjudica.session.create import CreatedSession, Team, check_new, create_session
from adjudica.session.folder import Session
from adjudica.tasks.events.blinding import Cues
from adjudica.tasks.events.build.display import Display, open_remedies, remedy_notice, with_remedies
from adjudica.tasks.events.build.items import (
    DyadItemBuilder,
    ItemBuilder,
    KeptItems,
    RoleItemBuilder,
    SystemEvent,
)
from adjudica.tasks.events.build.outputs import Outputs, with_outputs
from adjudica.tasks.events.build.rounds import apply_order
from adjudica.tasks.events.key import EventKey, EventSettings, Order, SystemDraw
from adjudica.tasks.events.kind import EventKind, EventKindOptions, RoleEventKind, TripleKind


@dataclass(frozen=True)
class Design:
    """How many events are judged, and how they are put to the judges."""

    size: DrawSize = field(default_factory=DrawSize)
    order: Order = "shuffled"
    conditions: bool = False
    """Whether the systems are one system's output on an original, the first, and translations."""
    ask_subcode: bool = False


_DEFAULT_DESIGN, _DEFAULT_DISPLAY = Design(), Display()


def create_event_session(
    path: Path,
    systems: NamedSources,
    team: Team,
    *,
    options: ReadOptions | None = None,
    design: Design = _DEFAULT_DESIGN,
    display: Display = _DEFAULT_DISPLAY,
    seed: int | None = None,
    progress: Progress = silent,
) -> CreatedSession:
    """Draw events from each system's files, and make a session of them at `path`.

    The same files and seed give the same session. Without a seed, a secret one is chosen. The
    session holds a copy of the inputs that came in memory.
    """
    check_new(path, team)
    options = options or ReadOptions()
    key = initial_key(systems, options, design, display, seed)
    # Unlike an executor, this pool does not hold up an error until a large file is hashed.
    with ThreadPool(1) as hasher:
        inputs = hasher.apply_async(options.inputs, [systems])
        with open_event_pool(systems, options, key.settings.baseline, progress) as pool:
            batch = initial_batch(pool, key, progress)
            sources = chain(*systems.values(), [options.documents])
            return _create(path, pool, attach_inputs(batch, inputs.get(), sources, 1), team, design)


def create_from_pool(
    path: Path,
    pool: Pool,
    team: Team,
    *,
    subset: str,
    design: Design = _DEFAULT_DESIGN,
    display: Display = _DEFAULT_DISPLAY,
    seed: int | None = None,
    finished: Callable[[Batch], Batch] | None = None,
) -> CreatedSession:
    """Make a session from events that have been read and narrowed.

    `subset` says in words which they are, such as "events that no human coded". `finished` gives
    the batch its inputs, and whatever else its key is to hold.
    """
    check_new(path, team)
    key = initial_key(pool.accounts, pool.options, design, display, seed, subset)
    batch = initial_batch(pool, key, silent)
    if not all(item.text for item in batch.items):
        raise InputError(
            "Some of these events have no sentence to show to a judge.",
            remedy="Give the text with --documents.",
        )
    if finished:
        return _create(path, pool, finished(batch), team, design)
    systems = {name: [f.source for f in pool.files if f.system == name] for name in pool.accounts}
    return _create(
        path, pool, attach_inputs(batch, pool.options.inputs(systems), (), 1), team, design
    )


def compare_event_designs(
    systems: NamedSources, options: ReadOptions, design: Design, double: float, progress: Progress
) -> tuple[Report, Sequence[Diagnostic]]:
    """Read the events, and return a report of each design's cost and margin, with diagnostics."""
    from adjudica.tasks.events.build.dry_run import compare_designs  # SciPy is slow to import.

    with open_event_pool(systems, options, _baseline(systems, design), progress) as pool:
        designs = compare_designs(count_populations(pool), design.size, double)
        sections = [read_section(pool.accounts), *designs.sections]
        return Report(designs.title, designs.data, sections), pool.diagnostics


@contextmanager
def open_event_pool(
    systems: NamedSources,
    options: ReadOptions,
    baseline: str | None,
    progress: Progress,
    kind: EventKind | None = None,
) -> Iterator[Pool]:
    """Read the systems' events for judging, as a session of this `kind` read them, if given.

    With a `baseline`, the other systems are its output on translations.
    """
    if baseline and not options.documents:
        raise InputError(
            "Conditions are judged in the original text, so they need its documents.",
            remedy="Give the original documents with --documents.",
        )
    with open_pool(
        systems,
        options,
        progress,
        translated=[name for name in systems if baseline and name != baseline],
        ontology=kind.ontology if kind else None,
        with_roles=isinstance(kind, RoleEventKind) if kind else None,
    ) as pool:
        if baseline and isinstance(pool, RolePool):
            raise InputError(
                "--conditions needs tables of codes, sources and targets.",
                remedy="Leave it out to compare these events as systems.",
            )
        if kind and isinstance(pool, RolePool):
            pool = dataclasses.replace(pool, are_triples=isinstance(kind, TripleKind))
            if pool.are_triples:
                require_triples(pool)
        for name, account in pool.accounts.items():
            if not account.used:
                problem = f"{name} has no event to judge. Rows: {account}."
                raise InputError(problem, path=source_path(systems[name][0]))
        yield pool


def initial_key(
    systems: Iterable[str],
    options: ReadOptions,
    design: Design,
    display: Display,
    seed: int | None,
    subset: str | None = None,
) -> EventKey:
    """Return a new session's key, with its settings and seed but no systems or inputs yet."""
    settings = EventSettings(
        **asdict(design.size),
        **asdict(options.settings()),
        order=design.order,
        conditions=design.conditions,
        subset=subset,
        baseline=_baseline(systems, design),
    )
    key = EventKey(
        settings=settings,
        inputs=(),
        seed=new_seed() if seed is None else seed,
        systems={},
        plan=[design.size],
    )
    return display.applied_to(key)


def _baseline(systems: Iterable[str], design: Design) -> str | None:
    return next(iter(systems), None) if design.conditions else None


def initial_batch(pool: Pool, key: EventKey, progress: Progress) -> Batch:
    """Draw the items that a new session starts with."""
    progress("Drawing", None)
    populations = count_populations(pool)
    if not any(populations.values()):
        raise InputError("There are no events to judge.")
    sizes = {name: key.plan[0].by_stratum(counts) for name, counts in populations.items() if counts}
    outputs = read_outputs(pool, populations)
    batch = draw_batch(pool, outputs, sizes, key, progress)
    return apply_order(with_outputs(batch, outputs, {}, ()))


def draw_batch(
    pool: Pool,
    outputs: Outputs,
    sizes: StratumCounts,
    key: EventKey,
    progress: Progress,
    kept: KeptItems | None = None,
) -> Batch:
    """Draw and make the items, with any remedy that they need to look alike.

    Their key is `key` with the systems that drew them, those remedies and the cues that are left.
    The key's other systems stay as they are, and their items are the `kept` ones.
    """
    draw(pool, outputs, sizes, key.seed)
    events, build = _item_builder(pool, kept, progress)
    draws: dict[str, dict[str, list[str]]] = {name: {} for name in sizes}
    for event in events:
        draws[event.system].setdefault(event.stratum, []).append(
            item_id(key.seed, event.fingerprint)
        )
    scores = drawn_scores(pool)
    systems = {
        name: SystemDraw(
            outputs[name].populations, strata, **vars(pool.accounts[name]), scores=scores.get(name)
        )
        for name, strata in draws.items()
    }
    systems = {name: s.with_models_of(key.systems.get(name)) for name, s in systems.items()}
    progress("Making items", None)
    builder = build(key := replace(key, systems={**key.systems, **systems}))
    cues = Cues(items := builder.items(), key, pool.ontology)
    if remedies := [remedy for remedy in open_remedies(key) if remedy in cues.remedies]:
        builder = build(key := with_remedies(key, remedies))
        cues = Cues(items := builder.items(), key, pool.ontology)
    unscored = [name for name, system in systems.items() if not system.scores]
    return Batch(
        items,
        builder.documents(),
        replace(key, cues=cues.names, by_offsets=builder.by_offsets),
        set_aside=(SET_ASIDE_COLUMNS, set_aside_rows(pool.connection, pool.files)),
    ).with_log(
        pool.options,
        *pool.diagnostics,
        *diagnose_partial_scores(pool, unscored),
        *map(remedy_notice, remedies),
        *cues.diagnostics(key),
    )


def _item_builder(
    pool: Pool, kept: KeptItems | None, progress: Progress
) -> tuple[Sequence[SystemEvent], Callable[[EventKey], ItemBuilder[Any]]]:
    """Read the drawn events, and return them with what makes their items under a key."""
    if isinstance(pool, RolePool):
        drawn = read_drawn(pool, progress)
        return drawn.events, partial(RoleItemBuilder, drawn, pool, kept=kept)
    assert isinstance(pool, DyadPool)
    events = drawn_events(pool, progress)
    documents = pool_documents(pool, (event.doc_id for event in events))
    return events, partial(DyadItemBuilder, events, documents, pool.ontology, kept=kept)


def attach_inputs(
    batch: Batch, inputs: Sequence[Input], sources: Iterable[object], number: int
) -> Batch:
    """Record the inputs in a batch's key.

    Batch `number` stores any `sources` that are in memory.
    """
    assert batch.key
    in_memory = [source for source in sources if isinstance(source, MemorySource)]
    names = {(source.label, describe_input("", source).sha256): source.name for source in in_memory}
    inputs = [
        replace(entry, path=f"batches/{number:04}/key/{name}", kept=True)
        if (name := names.get((entry.path, entry.sha256)))
        else entry
        for entry in inputs
    ]
    files = {**batch.key_files, **{source.name: source for source in in_memory}}
    return dataclasses.replace(batch, key=replace(batch.key, inputs=inputs), key_files=files)


def _create(path: Path, pool: Pool, batch: Batch, team: Team, design: Design) -> CreatedSession:
    kind_type = EventKind
    if isinstance(pool, RolePool):
        if design.ask_subcode:
            raise InputError("--ask-subcode needs tables of codes, sources and targets.")
        kind_type = TripleKind if pool.are_triples else RoleEventKind
    kind = kind_type(pool.ontology, EventKindOptions(design.ask_subcode))
    session = create_session(path, kind, batch.with_log(pool.options), team)
    read = read_section(pool.accounts, session.batches[-1] / SET_ASIDE)
    summary = Report("", {}, [read, drawn_section(session)])
    return CreatedSession(session, summary)


def drawn_section(session: Session) -> Section:
    """Return the table of events drawn, by stratum and system."""
    systems = session.key_as(EventKey).systems
    items = Counter(item.group for item in session.items.values())
    sizes = [system.sizes for system in systems.values()]
    pairs = [(system.sizes, system.populations) for system in systems.values()]
    rows: list[list[Cell]] = [
        [
            session.kind.title(name),
            *(
                _format_drawn(drawn.get(name, 0), populations.get(name, 0))
                for drawn, populations in pairs
            ),
            count,
        ]
        for name, count in items.items()
    ]
    totals = (
        _format_drawn(sum(drawn.values()), sum(populations.values()))
        for drawn, populations in pairs
    )
    kind = cast(EventKind, session.kind)
    rows = [*(rows if len(kind.ontology.strata) > 1 else ()), ["All", *totals, items.total()]]
    distinct = session.items.keys() - session.key.repeats.keys()
    saved = sum(sum(drawn.values()) for drawn in sizes) - len(distinct)
    note = (
        f"{kind.a_noun.capitalize()} drawn for several systems is one item, which saves "
        f"{plural(saved, 'verdict')}."
    )
    columns = [session.kind.group_noun.capitalize(), *systems, "Items"]
    return Section("Drawn", [Table("", columns, rows, note if saved else "")])


def _format_drawn(drawn: int, population: int) -> str:
    return f"{drawn:,} of {population:,}" if population else "none"
