"""Changing an event session: a larger draw, another system, or one system fewer.

Since a larger draw contains a smaller one, and an item's id depends only on the seed and the event,
every verdict so far keeps its meaning. An old system's file is read again only where that gains
something, and only a larger draw of it cannot do without.
"""

import dataclasses
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, cast

from msgspec import UNSET
from msgspec.structs import asdict, replace

from adjudica.base.diagnostics import BLINDING_CUE, Diagnostic, merge_equal
from adjudica.base.errors import InputError, SessionError, listing
from adjudica.io.options import ReadOptions
from adjudica.reports.blocks import Report
from adjudica.sampling.draw import count_populations, read_outputs
from adjudica.sampling.pool import Pool, RowAccount, read_section
from adjudica.sampling.sizes import DrawSize
from adjudica.session.batches import SET_ASIDE, Batch
from adjudica.session.create import CreatedSession, extend_session
from adjudica.session.exchange.packets import judges_with_packets
from adjudica.session.folder import Session
from adjudica.session.records import Item
from adjudica.session.study import Study, load_study
from adjudica.tasks.events.blinding import Cues, remaining_cues
from adjudica.tasks.events.build.changes import changes_section, retired_section, reuse_section
from adjudica.tasks.events.build.create import (
    draw_batch,
    drawn_section,
)
from adjudica.tasks.events.build.display import Display, looks_alike
from adjudica.tasks.events.build.inputs import SessionInputs
from adjudica.tasks.events.build.items import KeptItems
from adjudica.tasks.events.build.outputs import (
    Outputs,
    has_same_digest,
    stored_outputs,
    with_outputs,
)
from adjudica.tasks.events.build.repeats import UNHIDDEN, diagnose_unhidden, with_repeats
from adjudica.tasks.events.build.rounds import apply_order, merge_into_queue
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import Claim, EventKind, Verdict, numbered_arguments

_DEFAULT_DISPLAY = Display()
_NOT_TOPPED_UP = "not-topped-up"
_OUTDATED = {BLINDING_CUE, _NOT_TOPPED_UP, "applied-remedy", "lone-documents"}
"""The diagnostics that a later batch does not inherit."""


class Margin(NamedTuple):
    """A target for every system's overall precision: 0.02 asks for 2 points each way."""

    each_way: float


def extend_event_session(
    inputs: SessionInputs,
    *,
    size: DrawSize | Margin | None = None,
    retire: Sequence[str] = (),
    display: Display = _DEFAULT_DISPLAY,
    force: bool = False,
) -> CreatedSession:
    """Raise every system's draw to `size`, add the new systems of `inputs`, and `retire` others.

    A new system is drawn as the others were. `display` applies to every item that has no verdict.
    Only `force` adds a system while a packet is out.
    """
    session, old, added = inputs.session, inputs.key, inputs.added
    study = cast("Study[Claim, Verdict]", load_study(session))
    away = judges_with_packets(study) if added else []
    if away and not force:
        raise SessionError(
            f"the packet of {listing(away)} has not been merged. The items in it cannot be asked "
            "again, so the new ones would show whose they are.",
            path=session.path,
            remedy="Take it in with `adjudica merge` first, or go on with --force.",
        )
    key, budgets = _without(display.applied_to(old), retire, added), {}
    if isinstance(size, Margin):
        from adjudica.tasks.events.scores.planning import budget_for_margin  # It imports SciPy.

        budgets = {name: budget_for_margin(study, name, size.each_way) for name in key.systems}
        size = DrawSize(None, max(budgets.values(), default=1), 1)
    with ExitStack() as stack:
        drawer = _Drawer(
            study, inputs, replace(key, plan=[*key.plan, *filter(None, [size])]), budgets
        )
        batch, accounts = drawer.draw(stack)
        key = cast(EventKey, batch.key)
        has_grown = any(
            was.draws != old.systems[n].draws for n, was in key.systems.items() if n not in added
        )
        if added or retire or has_grown or not looks_alike(old, key):
            # A system that the gold matches in full has no draw.
            drawn = [name for name in added if name in key.systems]
            unhidden = diagnose_unhidden(study, key, drawn, away)
            batch = _with_earlier_cues(study, batch, inputs.options, unhidden)
            batch = inputs.finish(_as_judged(study, batch), retire)
            if not accounts.keys() >= set(key.system_names):
                batch = _with_earlier_diagnostics(session, batch, retire)
            session = _store(study, batch, drawn)
    read = [read_section(accounts, session.batches[-1] / SET_ASIDE)] if added else []
    sections = [
        *read,
        drawn_section(session),
        *(changes_section(session, name) for name in added),
        reuse_section(study, session),
        retired_section(study, session, retire),
    ]
    return CreatedSession(session, Report("", {}, [s for s in sections if s.blocks]))


def extendable_key(session: Session) -> EventKey:
    """Return the session's key, or raise SessionError if the session cannot be extended."""
    session.require_owner()
    if not isinstance(session.kind, EventKind):
        raise SessionError(
            "only a session of `adjudica new events`, `curation` or `coding` can be extended.",
            path=session.path,
        )
    key = session.key_as(EventKey)
    if (subset := key.settings.subset) and not key.against_gold:
        raise SessionError(f"a session of {subset} cannot be extended.", path=session.path)
    return key


def _without(key: EventKey, retire: Sequence[str], added: Sequence[str]) -> EventKey:
    """Return a key without the systems that retire."""
    names, retired = key.system_names, key.retired or ()
    for name in retire:
        if name not in names:
            problem = "is retired already" if name in retired else "is no system of this session"
            raise InputError(f"--retire: {name!r} {problem}.", remedy=f"It has {listing(names)}.")
        if name == key.settings.baseline:
            raise InputError(f"--retire: the other conditions are measured against {name}.")
    systems = {name: system for name, system in key.systems.items() if name not in retire}
    if scored := key.against_gold:
        staying = {name: system for name, system in scored.systems.items() if name not in retire}
        key = replace(key, against_gold=replace(scored, systems=staying))
    retired = [name for name in dict.fromkeys([*retired, *retire]) if name not in added]
    return replace(key, systems=systems, retired=retired or UNSET)


class _Drawer:
    """Draws a session's new items, reading as few of its old files as will do."""

    def __init__(
        self, study: Study, inputs: SessionInputs, key: EventKey, budgets: Mapping[str, int]
    ) -> None:
        self._session, self._inputs, self._key, self._budgets = study.session, inputs, key, budgets
        self._stored = stored_outputs(study.session)
        self._growing = [
            name
            for name, was in key.systems.items()
            if self._sizes(name, was.populations) != was.sizes
        ]

    def draw(self, stack: ExitStack) -> tuple[Batch, Mapping[str, RowAccount]]:
        """Return a batch of all the systems' items, and the rows of the systems that were read.

        The batch can be stored while `stack` is open.
        """
        inputs, log = self._inputs, self._inputs.options.log.diagnostics
        reads_all, logged = (
            inputs.changes_reading or not looks_alike(inputs.key, self._key),
            len(log),
        )
        while names := self._to_read(reads_all):
            stack.close()
            del log[logged:]
            pool = stack.enter_context(inputs.open(names))
            inputs.progress("Drawing", None)
            read = read_outputs(pool, count_populations(pool))
            if inputs.find_ids(pool, self._strangers(read)):
                continue
            batch = self._draw_from(pool, read)
            if changed := self._changed(cast(EventKey, batch.key), names, read):
                inputs.note_changed(changed[0])
            elif not reads_all and self._is_unlike(batch) and self._to_read(True) != names:
                reads_all = True  # Their texts may hide what sets the new items apart.
            else:
                return self._finished(batch, read), pool.accounts
        return self._finished(self._unchanged_batch(self._key), {}), {}

    def _to_read(self, reads_all: bool) -> list[str]:
        """Return the systems to read.

        That makes up for fingerprints that formats 1 and 2, or a large first pool, did not keep.
        """
        inputs, systems = self._inputs, self._key.systems
        complete = {name for name, output in self._stored.items() if output.is_complete}
        wanted = [
            name
            for name in systems
            if reads_all or self._growing or (inputs.added and name not in complete)
        ]
        problems = {n: problem for n in wanted if (problem := inputs.problem(inputs.of_system(n)))}
        if self._growing and problems.keys() >= set(self._growing) and not inputs.added:
            raise problems[self._growing[0]]
        for name in (name for name in problems if self._loses_events(name)):
            inputs.note_changed(name)
        return [*(name for name in wanted if name not in problems), *inputs.added]

    def _loses_events(self, name: str) -> bool:
        """Say whether a code that is newly excluded is one that a system may have."""
        ontology, options = cast(EventKind, self._session.kind).ontology, self._inputs.options
        new = [code for code in options.exclude_codes if code not in options.checked_codes]
        strata = {listed.stratum if (listed := ontology.listed(code)) else code for code in new}
        return not strata.isdisjoint(self._key.systems[name].populations)

    def _sizes(self, name: str, populations: Mapping[str, int]) -> dict[str, int]:
        """Size a draw. An old system takes the latest step, and a new one every step so far."""
        old, plan = self._key.systems.get(name), self._key.plan
        sizes = old.sizes if old else {}
        for step in plan[len(self._inputs.key.plan) :] if old else plan:
            size = replace(step, budget=self._budgets.get(name, step.budget))
            sizes = size.by_stratum(populations, sizes)
        return sizes

    def _strangers(self, read: Outputs) -> list[str]:
        """Return the added systems that share no event with the session's."""
        added = self._inputs.added
        known = [output for name, output in {**self._stored, **read}.items() if name not in added]
        return [
            name
            for name in added
            if name in read and not any(read[name].may_share(other) for other in known)
        ]

    def _draw_from(self, pool: Pool, read: Outputs) -> Batch:
        if not read:
            return self._unchanged_batch(self._key)
        sizes = {name: self._sizes(name, output.populations) for name, output in read.items()}
        items = self._items_of(self._key.systems.keys() - sizes.keys())
        kept = KeptItems(items, self._inputs.key, self._session.documents) if items else None
        return draw_batch(pool, read, sizes, self._key, self._inputs.progress, kept)

    def _unchanged_batch(self, key: EventKey) -> Batch:
        """Return the items as they are, where there is nothing to draw from."""
        if not key.systems:
            remedy = "Add its successor first, or at once, with --system NAME=FILE."
            raise InputError("--retire would leave the session nothing to judge.", remedy=remedy)
        if not looks_alike(self._inputs.key, key):
            name = self._inputs.of_system(next(iter(key.systems)))
            raise cast(InputError, self._inputs.problem(name))
        items = list(self._items_of(key.systems).values())
        cues = Cues(items, key, cast(EventKind, self._session.kind).ontology)
        batch = Batch(items, key=replace(key, cues=cues.names))
        return batch.with_log(self._inputs.options, *cues.diagnostics(key))

    def _items_of(self, systems: Collection[str]) -> dict[str, Item[Claim]]:
        drawn = {item for name in systems for item in self._key.systems[name].items}
        items = cast(Mapping[str, Item[Claim]], self._session.items)
        # Rounds put a number in front, which a repeat of the item would otherwise get twice.
        start = int(self._key.settings.order == "rounds")
        return {
            n: replace(item, order=item.order[start:]) for n, item in items.items() if n in drawn
        }

    def _changed(self, key: EventKey, names: Sequence[str], read: Outputs) -> list[str]:
        """Return the old systems that were read, and lack events that they had or have others."""
        return [
            name
            for name, was in self._key.systems.items()
            if name in names
            and not (
                name in read
                and has_same_digest(was, read[name])
                and was.populations == key.systems[name].populations
                and was.items <= key.systems[name].items
            )
        ]

    def _is_unlike(self, batch: Batch) -> bool:
        """Say whether a batch has a new cue, or needed a remedy for one."""
        key, old = cast(EventKey, batch.key), self._inputs.key
        return not looks_alike(old, key) or not set(key.cues or ()) <= set(old.cues or ())

    def _finished(self, batch: Batch, read: Outputs) -> Batch:
        """Enter the settings and the outputs in a batch's key, and say who was not topped up."""
        inputs, key = self._inputs, cast(EventKey, batch.key)
        changes = asdict(key.plan[-1]) | asdict(inputs.options.settings())
        key = replace(key, settings=replace(key.settings, **changes, top_ups=len(key.plan) - 1))
        first = [*self._session.earlier_keys(EventKey), inputs.key][0]
        versions = key.systems.keys() - first.systems.keys() | set(inputs.added)
        if key.against_gold or key.settings.conditions:  # Neither holds whole outputs of one text.
            versions = set()
        batch = with_outputs(dataclasses.replace(batch, key=key), read, self._stored, versions)
        notices = [
            Diagnostic(
                _NOT_TOPPED_UP,
                f"{name} was not topped up, as its file is gone or has changed.\nIf you have a "
                f"copy, run this again with {inputs.option_for(inputs.of_system(name))}.",
            )
            for name in self._growing
            if name not in read
        ]
        return batch.with_log(inputs.options, *inputs.notices, *notices)


def _as_judged(study: Study, batch: Batch) -> Batch:
    """Let the items that come back with a verdict look as their judges saw them."""
    seen = {name: outcome.item for name, outcome in study.withdrawn.items()}
    items = [replace(seen.get(item.id, item), order=item.order) for item in batch.items]
    return dataclasses.replace(batch, items=items)


def _store(study: Study, batch: Batch, added: Sequence[str]) -> Session:
    """Store what is new among all the systems' items, and withdraw those that nobody draws now."""
    session, key = study.session, cast(EventKey, batch.key)
    old, drawn = session.key_as(EventKey), {item.id for item in batch.items}
    gone = [name for name in session.items if old.repeats.get(name, name) not in drawn]
    has_new_marks = (old.by_offsets is False) != (key.by_offsets is False)
    may_restyle = added or has_new_marks or not looks_alike(old, key)
    restyled = list(_restyled_items(study, batch.items)) if may_restyle else []
    batch = _order_new_items(study, with_repeats(study, batch, added), added)
    return extend_session(session, dataclasses.replace(batch, withdrawn=gone), restyled)


def _order_new_items(study: Study, batch: Batch, added: Sequence[str]) -> Batch:
    batch = apply_order(batch)
    if not added or cast(EventKey, batch.key).settings.order != "rounds":
        return batch
    return dataclasses.replace(batch, items=merge_into_queue(batch.items, study))


def _restyled_items(study: Study, items: Iterable[Item]) -> Iterator[Item]:
    """Give the session's items the look of these. One that has a verdict stays as it was seen."""
    session, by_id = study.session, {item.id: item for item in items}
    for old in session.items.values():
        new = by_id.get(session.key.repeats.get(old.id, old.id), old)
        # A verdict that is on its way names arguments by their numbers.
        if not _was_seen(study, old) and _numbered_roles(old) == _numbered_roles(new):
            restyled = replace(old, text=new.text, content=new.content)
            yield from [restyled] * (restyled != old)


def _was_seen(study: Study, item: Item) -> bool:
    """Say whether a person has a record on an item. A model's verdict must not keep a cue in it."""
    if not (outcome := study.touched.get(item.id)):
        return False
    return not outcome.machines or any((outcome.deciding, outcome.remarks, outcome.forks))


def _numbered_roles(item: Item) -> list[str]:
    arguments = numbered_arguments(cast(Claim, item.content).event)
    return [argument.role for argument in arguments]


def _with_earlier_cues(
    study: Study, batch: Batch, options: ReadOptions, unhidden: Sequence[Diagnostic]
) -> Batch:
    """Add the cues of this addition, and those that the verdicts so far were given under."""
    key = cast(EventKey, batch.key)
    earlier = remaining_cues(study.session) if study.outcomes and len(key.systems) > 1 else []
    cues = dict.fromkeys([*(key.cues or ()), *earlier, *[UNHIDDEN] * bool(unhidden)])
    return dataclasses.replace(batch, key=replace(key, cues=list(cues))).with_log(
        options, *unhidden
    )


def _with_earlier_diagnostics(session: Session, batch: Batch, retired: Sequence[str]) -> Batch:
    """Keep what was said of the files that were not read again, unless their systems retire."""
    inputs = session.key.inputs
    paths = {Path(entry.path).name for entry in inputs if entry.name in retired}
    paths -= {Path(entry.path).name for entry in inputs if entry.name not in retired}
    names = [re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])") for name in (*retired, *paths)]
    earlier = [
        notice
        for notice in session.diagnostics
        if notice.code not in _OUTDATED and not any(name.search(notice.message) for name in names)
    ]
    return dataclasses.replace(batch, diagnostics=merge_equal([*earlier, *batch.diagnostics]))
