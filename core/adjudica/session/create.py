"""Making a session from a kind's items, and adding items to one."""

import os
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import floor
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from msgspec import to_builtins

from adjudica.base.errors import InputError, SessionError
from adjudica.base.hashes import keyed
from adjudica.io.files import File
from adjudica.reports.blocks import Report
from adjudica.session.batches import Batch, append_batch, lay_out, set_access
from adjudica.session.examples import read_examples
from adjudica.session.folder import FORMAT, Manifest, Roster, Session
from adjudica.session.kind import Kind
from adjudica.session.ledger import checked_judges
from adjudica.session.records import Item
from adjudica.store.disk import building, is_vacant, writing

Assignments = dict[str, list[str]]


def assign(
    items: Sequence[Item],
    standing: Mapping[str, list[str]],
    judges: Sequence[str],
    double: float,
    seed: int,
) -> Assignments:
    """Complete the standing assignments. None of them is ever taken away."""
    assignments = dict(standing)
    _choose_primaries(items, assignments, judges)
    if len(judges) > 1:
        _choose_seconds(items, assignments, judges, Fraction(str(double)), seed)
    return assignments


def _choose_primaries(
    items: Sequence[Item], assignments: Assignments, judges: Sequence[str]
) -> None:
    load = Counter(judge for assigned in assignments.values() for judge in assigned)
    # The largest block first, each to the least loaded judge, ends close to even.
    for block in sorted(_grouped(items, lambda item: item.block), key=len, reverse=True):
        new = [item.id for item in block if item.id not in assignments]
        holders = Counter(assignments[item.id][0] for item in block if item.id in assignments)
        primary = min(judges, key=lambda judge: (-holders[judge], load[judge]))
        assignments.update({item: [primary] for item in new})
        load[primary] += len(new)


def _choose_seconds(
    items: Sequence[Item],
    assignments: Assignments,
    judges: Sequence[str],
    share: Fraction,
    seed: int,
) -> None:
    pairings = Counter(tuple(assigned) for assigned in assignments.values())
    owed = Fraction(1, 2)
    for group in _grouped(items, lambda item: item.group):
        # The remainder carries over, or many small groups would each round down to nothing.
        owed += share * len(group)
        wanted = floor(owed)
        owed -= wanted
        single = [item.id for item in group if len(assignments[item.id]) == 1]
        single.sort(key=lambda item: keyed(seed, "double", item))
        for item in single[: max(0, wanted - (len(group) - len(single)))]:
            [primary] = assignments[item]
            pairs = [(primary, judge) for judge in judges if judge != primary]
            pair = min(pairs, key=pairings.__getitem__)
            assignments[item] = list(pair)
            pairings[pair] += 1


def _grouped(items: Iterable[Item], by: Callable[[Item], str]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[by(item)].append(item)
    return list(groups.values())


@dataclass(frozen=True)
class Team:
    """Who judges a new session."""

    judges: Sequence[str]
    double: float = 0.1
    """The share of items that a second judge also sees."""
    group: str | None = None
    """A Unix group that may read items and write journals."""
    training: File | None = None
    """Examples that each judge practises on first."""


class CreatedSession(NamedTuple):
    """A session just made or extended."""

    session: Session
    summary: Report
    """What was read, set aside and put into it."""


def check_new(path: Path, team: Team) -> None:
    """Refuse now what would otherwise be refused after the inputs have been read."""
    check_free(path)
    checked_judges(team.judges)
    check_share(team.double)
    _group_id(team.group)


def check_free(path: Path) -> None:
    with writing(path):
        taken = path.exists() and not is_vacant(path)
    if taken:
        raise SessionError(
            "this already exists, and a session is never made over anything.",
            path=path,
            remedy="Choose another name, or add to a session with `adjudica extend`.",
        )


def check_share(double: float) -> None:
    if not 0 <= double <= 1:
        raise InputError(
            f"{double} is no share of the items.", remedy="Give a number from 0 to 1, such as 0.1."
        )


def create_session(path: Path, kind: Kind, batch: Batch, team: Team) -> Session:
    """`batch` must have a key."""
    assert batch.key
    check_new(path, team)
    judges = checked_judges(team.judges)
    items = sorted(batch.items, key=attrgetter("order"))
    assignments = assign(items, {}, judges, team.double, batch.key.seed)
    if team.training:
        batch = replace(batch, training=read_examples(team.training, kind, items))
    manifest = Manifest(FORMAT, secrets.token_hex(8), kind.name, to_builtins(kind.options))
    with building(path) as draft:
        roster = Roster(judges, judges, team.double, assignments)
        lay_out(draft, manifest, kind.reference, batch, roster)
        set_access(draft, _group_id(team.group))
    return Session(path, {kind.name: type(kind)})


def extend_session(session: Session, batch: Batch) -> Session:
    """Add the items that the session lacks, assign them, and replace the key if one is given."""
    new = [item for item in batch.items if item.id not in session.items]
    items = sorted([*session.items.values(), *new], key=attrgetter("order"))
    standing, active = session.assignments, session.active_judges
    assignments = assign(items, standing, active, session.double, session.seed)
    changed = {item: judges for item, judges in assignments.items() if judges != standing.get(item)}
    roster = Roster(session.judges, active, session.double, changed)
    return append_batch(session, replace(batch, items=new), roster)


def _group_id(name: str | None) -> int | None:
    if name is None:
        return None
    try:
        import grp

        group = grp.getgrnam(name).gr_gid
    except ImportError:
        remedy = "Leave --group out, and give each judge a packet."
        raise InputError("This system has no Unix groups.", remedy=remedy) from None
    except KeyError:
        raise InputError(
            f"There is no Unix group {name!r}.", remedy="`id -Gn` lists the groups you are in."
        ) from None
    if os.geteuid() != 0 and group not in [os.getegid(), *os.getgroups()]:
        raise InputError(
            f"You are not in the group {name!r}, so you could not read the judges' journals.",
            remedy="Have yourself added to it, and log in again.",
        )
    return group
