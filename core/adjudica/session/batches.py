"""Writing a session's folder. A session appears in one rename, and so does each change to it."""

import dataclasses
import json
import os
import re
import shutil
import stat
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import SessionError
from adjudica.io.options import ReadOptions
from adjudica.io.sources import Source
from adjudica.session.editions import Edition
from adjudica.session.folder import DIAGNOSTICS, FORMAT, MANIFEST, Key, Manifest, Roster, Session
from adjudica.session.records import Answer, Example, Item
from adjudica.store.disk import atomic_folder, write_sealed, writing

SET_ASIDE = "key/set-aside.csv"
ALSO_READ = "key/also-read.json"
"""The paths of files that went into a batch beside its key's inputs, for no export to replace."""
_SHARED_JOURNALS = 0o770 | stat.S_ISGID
"""Set-group-id gives every judge's journal the session's group."""


@dataclass(frozen=True)
class Batch:
    """What a session starts with, or grows by."""

    items: Sequence[Item] = ()
    documents: Mapping[str, str] = field(default_factory=dict)
    """The whole text of the items' documents."""
    key: Key[Any] | None = None
    """Replaces the key so far."""
    key_files: Mapping[str, Source] = field(default_factory=dict)
    """Files to keep beside the key, by name."""
    set_aside: tuple[Sequence[str], Iterable[Sequence[object] | Mapping[str, object]]] | None = None
    """The columns and rows of the input that was not used."""
    training: Sequence[Example] | None = None
    to_read: Collection[str] = ()
    """Documents that have no item, and are for judges to read all the same."""
    rulings: Mapping[str, Answer] | None = None
    """Replaces the rulings that a packet shows its judge."""
    diagnostics: Sequence[Diagnostic] = ()
    """The diagnostics from making it, which are stored with its key."""
    paths_read: Collection[Path] = ()
    """Every file or folder that went into it, on which no export may write."""
    withdrawn: Collection[str] = ()
    """The ids of items to take out of the session. A later batch may bring one back."""
    editions: Sequence[Edition] = ()
    """The corrections that lead to the texts of this batch."""
    reference: Struct | None = None
    """With `editions`, what replaces the kind's reference. The default is to keep it."""
    model_items: Sequence[Item] = ()
    """New items for models alone. The roster says whose they are."""

    def with_log(self, options: ReadOptions, *diagnostics: Diagnostic) -> Self:
        """Add these diagnostics to the log of its inputs, and return it with all of that log."""
        options.log.diagnostics += diagnostics
        return dataclasses.replace(
            self, diagnostics=options.diagnostics(), paths_read=options.log.paths
        )


def write_session(
    folder: Path, manifest: Manifest, reference: Struct, batch: Batch, roster: Roster
) -> None:
    """Fill a draft folder with a new session."""
    (folder / MANIFEST).write_bytes(json.dumps(to_builtins(manifest), indent=2).encode() + b"\n")
    write_sealed(folder / "reference.json", reference)
    (folder / "journals").mkdir()
    first = folder / "batches" / "0001"
    first.mkdir(parents=True)
    _write_batch(first, batch, roster)


def append_batch(session: Session, batch: Batch, roster: Roster) -> Session:
    """Add a batch, unless another process has added one since `session` was opened."""
    if session.latest() is not session:
        raise SessionError(
            "the session was changed by another command in the meantime.",
            path=session.path,
            remedy="Nothing was written. Run this command again.",
        )
    upgrade_format(session)
    with atomic_folder(session.path / "batches" / f"{len(session.batches) + 1:04}") as draft:
        _write_batch(draft, batch, roster)
        if batch.editions:
            write_sealed(draft / "reference.json", batch.reference or session.kind.reference)
        set_access(draft, _shared_group(session))
    return session.latest()


def restore_journals_folder(session: Session) -> None:
    """Make the folder again, if it was empty and the tool that copied the session left it out."""
    with writing(session.journals), suppress(FileExistsError):
        session.journals.mkdir(0o700)
        if (group := _shared_group(session)) is not None:
            os.chown(session.journals, -1, group)
            session.journals.chmod(_SHARED_JOURNALS)


def _shared_group(session: Session) -> int | None:
    first = session.batches[0].stat()
    # Windows says of every folder that its group may read it.
    return first.st_gid if first.st_mode & stat.S_IRGRP and hasattr(os, "chown") else None


def set_access(folder: Path, group: int | None) -> None:
    """Keep a folder to its owner, or let a group read all but the key and write journals."""
    for path in [folder, *folder.rglob("*")]:
        mode = 0o750 if path.is_dir() else 0o640
        if group is None or "key" in path.relative_to(folder).parts:
            path.chmod(mode & 0o700)
            continue
        os.chown(path, -1, group)
        path.chmod(_SHARED_JOURNALS if path == folder / "journals" else mode)


def upgrade_format(session: Session) -> None:
    """Raise a session to the newest format, before it gets what an older release would misread."""
    if session.manifest.format == FORMAT:
        return
    # In place, since one digit cannot be half written, and the file keeps its permissions.
    manifest = session.path / MANIFEST
    with writing(manifest), manifest.open("r+b") as file:
        digit = re.search(rb'"format"\s*:\s*', file.read())
        assert digit
        file.seek(digit.end())
        file.write(b"%d" % FORMAT)
        file.flush()
        os.fsync(file.fileno())


def _write_batch(folder: Path, batch: Batch, roster: Roster) -> None:
    # Written in judging order, since the order in which items were made tells whose they are.
    items = sorted(batch.items, key=attrgetter("order"))
    write_sealed(folder / "items.json", items)
    assignments = dict(sorted(roster.assignments.items()))
    team = replace(
        roster,
        assignments=assignments,
        keyed=batch.key is not None,
        withdrawn=sorted(batch.withdrawn) or (),
        corrects=bool(batch.editions),
    )
    if batch.editions:
        write_sealed(folder / "editions.json", batch.editions)
    if roster.model_items is not None:
        write_sealed(folder / "model-items.json", sorted(batch.model_items, key=attrgetter("id")))
    write_sealed(folder / "team.json", team)
    needed = sorted({*(item.doc_id for item in items), *batch.to_read} & batch.documents.keys())
    if needed:
        write_sealed(folder / "documents.json", {name: batch.documents[name] for name in needed})
    if batch.training is not None:
        write_sealed(folder / "training.json", batch.training)
    if batch.rulings is not None:
        write_sealed(folder / "rulings.json", batch.rulings)
    if batch.key is not None:
        (folder / "key").mkdir()
        _write_key(folder, batch, batch.key)


def _write_key(folder: Path, batch: Batch, key: Key[Any]) -> None:
    write_sealed(folder / "key" / "key.json", key)
    if also_read := {str(path.absolute()) for path in batch.paths_read} - {
        i.path for i in key.inputs
    }:
        write_sealed(folder / ALSO_READ, sorted(also_read))
    if batch.diagnostics:
        write_sealed(folder / DIAGNOSTICS, batch.diagnostics)
    if batch.set_aside:
        from adjudica.io.tables.rows import write_table  # It imports every format.

        write_table(folder / SET_ASIDE, *batch.set_aside)
    for name, source in batch.key_files.items():
        (copy := folder / "key" / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(source, Path):
            shutil.copyfile(source, copy)
        else:
            copy.write_bytes(source.data)
