"""Making a session from a kind's items, and adding items to one."""

import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from msgspec import to_builtins

from adjudica.base.errors import InputError, SessionError
from adjudica.io.files import File
from adjudica.reports.blocks import Report
from adjudica.session.batches import Batch, append_batch, set_access, write_session
from adjudica.session.folder import FORMAT, Manifest, Roster, Session
from adjudica.session.kind import Kind
from adjudica.session.ledger import validate_judges
from adjudica.session.records import Item
from adjudica.session.team import assign_judges, check_share, read_examples
from adjudica.store.disk import atomic_folder, is_empty_folder, writing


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
    validate_judges(team.judges)
    check_share(team.double)
    _group_id(team.group)


def check_free(path: Path) -> None:
    """Raise SessionError unless the path is unused or an empty folder."""
    with writing(path):
        taken = path.exists() and not is_empty_folder(path)
    if taken:
        raise SessionError(
            "this already exists, and a session is never made over anything.",
            path=path,
            remedy="Choose another name, or add to a session with `adjudica extend`.",
        )


def create_session(path: Path, kind: Kind, batch: Batch, team: Team) -> Session:
    """Write a new session whose first batch is `batch`, which must have a key."""
    assert batch.key
    check_new(path, team)
    judges = validate_judges(team.judges)
    items = sorted(batch.items, key=attrgetter("order"))
    assignments = assign_judges(items, {}, judges, team.double, batch.key.seed)
    if team.training:
        batch = replace(batch, training=read_examples(team.training, kind, items))
    manifest = Manifest(FORMAT, secrets.token_hex(8), kind.name, to_builtins(kind.options))
    with atomic_folder(path) as draft:
        roster = Roster(judges, judges, team.double, assignments)
        write_session(draft, manifest, kind.reference, batch, roster)
        set_access(draft, _group_id(team.group))
    return Session(path, {kind.name: type(kind)})


def extend_session(session: Session, batch: Batch, restyled: Sequence[Item] = ()) -> Session:
    """Add the items that the session lacks, assign them, and replace the key if one is given.

    The `restyled` items ask what they did before, and replace those with their ids. An item that
    was withdrawn and comes back has its judges again, if they are still at work.
    """
    new = [item for item in batch.items if item.id not in session.items]
    items = {**session.items, **{item.id: item for item in (*new, *restyled)}}
    existing, active = dict(session.assignments), session.active_judges
    for name in batch.withdrawn:
        del items[name], existing[name]
    for name in items.keys() & session.withdrawn.keys():
        if judges := [judge for judge in session.withdrawn[name].judges if judge in active]:
            existing[name] = judges
    ordered = sorted(items.values(), key=attrgetter("order"))
    assignments = assign_judges(ordered, existing, active, session.double, session.seed)
    changed = {
        item: judges
        for item, judges in assignments.items()
        if judges != session.assignments.get(item)
    }
    roster = Roster(session.judges, active, session.double, changed)
    return append_batch(session, replace(batch, items=[*new, *restyled]), roster)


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
