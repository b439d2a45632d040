"""Verifying every byte of a session, and recovering what a damaged journal still holds."""

from collections.abc import Collection, Iterator
from pathlib import Path

from adjudica.base.errors import SessionError, StorageError, listing
from adjudica.base.outputs import atomic_file, is_junk_file
from adjudica.session.author import Author
from adjudica.session.folder import BATCH_FILES, MANIFEST, Session, missing_key_error
from adjudica.session.ledger import MERGES, Ledger, is_journal_copy, journal_files, original_of
from adjudica.session.records import Record
from adjudica.session.study import load_study
from adjudica.store.disk import read_bytes, read_sealed, sync, unseal, writing
from adjudica.store.journal import JournalReader, lock_journal, set_aside


def unread_copies(session: Session) -> dict[Path, Path]:
    """Map each conflicted copy, apart from journals, to the file or folder that is read instead."""
    names = {session.path: [MANIFEST, "reference.json", "batches", "journals"]}
    names[session.path / "batches"] = [batch.name for batch in session.batches]
    for batch in session.batches:
        names[batch] = ["key", *(f"{part}.json" for part in BATCH_FILES)]
        if session.is_owned and (batch / "key").is_dir():
            names[batch / "key"] = ["key.json"]
    return dict(pair for folder, expected in names.items() for pair in _copies_in(folder, expected))


def copy_conflicts(session: Session, of: Path | None = None) -> Iterator[StorageError]:
    """Yield an error for each conflicted copy that holds something that its original lacks."""
    for copy, original in unread_copies(session).items():
        if of not in (None, original) or _is_contained_in(copy, original):
            continue
        remedy = f"Keep the right one as {original.name}, and move the other out of the session."
        if original == session.journals:
            remedy = "Move its files into `journals`, adding ` (1)` to a name that is taken."
        problem = f"this conflicted copy differs from {original.name}, and is not read."
        yield StorageError(problem, path=copy, remedy=remedy)


def journal_copies(session: Session) -> dict[Path, list[Record]]:
    """Return the copies of journals, each with the records that would be lost with it."""
    journals = set(journal_files(session))
    copies = sorted(path for path in journals if is_journal_copy(path.name, session.judges))
    in_originals = Ledger(session, without=copies).records if copies else {}
    by_copy = {copy: Ledger(session, without=journals - {copy}).records for copy in copies}
    return {
        copy: [records[name] for name in records if name not in in_originals]
        for copy, records in by_copy.items()
    }


def absorb_copies(session: Session) -> None:
    """Store what only copies of journals hold, so that they can be deleted."""
    records = {
        record.id: record for unique in journal_copies(session).values() for record in unique
    }
    if records:
        with Author(session, MERGES, "A merge") as author:
            author.store(list(records.values()))


def _copies_in(folder: Path, names: Collection[str]) -> Iterator[tuple[Path, Path]]:
    for path in sorted(folder.iterdir()):
        original = original_of(path.name, names)
        if original and original != path.name and _looks_like_copy(path, original):
            yield path, folder / original


def _looks_like_copy(path: Path, original: str) -> bool:
    """Check the contents too, since a user's own file may have a name that a copy could have."""
    if path.is_dir() or "." not in original:
        return path.is_dir() and "." not in original
    data = read_bytes(path)
    return b'"format":' in data if original == MANIFEST else unseal(data) is not None


def _is_contained_in(copy: Path, original: Path) -> bool:
    if copy.is_dir():
        inside = (path for path in copy.iterdir() if not is_junk_file(path.name))
        return all(_is_contained_in(path, original / path.name) for path in inside)
    return original.is_file() and read_bytes(original).startswith(read_bytes(copy))


def find_problems(session: Session) -> list[SessionError]:
    """Return everything that stops the session from opening whole, each with its remedy."""
    return [*copy_conflicts(session), *find_damage(session)]


def find_damage(session: Session) -> list[SessionError]:
    """Return the problems in the files that are read, which would pass to a copy of them."""
    errors: list[SessionError] = []
    errors += [missing_key_error(folder) for folder in session.key_folders if not folder.is_dir()]
    for path in _sealed_files(session):
        try:
            read_sealed(path, object)
        except StorageError as error:
            errors.append(error)
    errors += [
        _journal_error(path, lines)
        for path in journal_files(session)
        if (lines := _damaged_lines(path))
    ]
    if not errors:
        try:
            load_study(session)
        except StorageError as error:
            errors.append(error)
    return errors


def torn_journals(session: Session) -> list[Path]:
    """Return the journals that end in an unacknowledged record. They need no repair."""
    readers = [JournalReader(path) for path in journal_files(session)]
    for reader in readers:
        reader.read_new()
    return [reader.path for reader in readers if reader.torn]


def repair(session: Session) -> dict[Path, int]:
    """Move damaged lines out of the journals, and take in what only their copies hold.

    Returns how many lines went to which file.
    """
    moved = {}
    for path in filter(_damaged_lines, journal_files(session)):
        lock = lock_journal(path, f"The writer of {path.name}")
        try:
            lines = [line for line in read_bytes(path).split(b"\n") if line.strip()]
            bad = [line for line in lines if not unseal(line)]
            with writing(path):
                moved[set_aside(path, b"\n".join(bad))] = len(bad)
            with atomic_file(path, follow_link=False) as draft:
                draft.write_bytes(b"".join(line + b"\n" for line in lines if unseal(line)))
                sync(draft)
        finally:
            lock.release()
    absorb_copies(session)
    return moved


def _sealed_files(session: Session) -> Iterator[Path]:
    yield session.path / "reference.json"
    for batch in session.batches:
        parts = (batch / f"{part}.json" for part in BATCH_FILES)
        yield from sorted({batch / "items.json", *filter(Path.exists, parts)})
    if session.is_owned:
        yield from (folder / "key.json" for folder in session.key_folders if folder.is_dir())


def _damaged_lines(journal: Path) -> list[int]:
    *lines, _unfinished = read_bytes(journal).split(b"\n")
    return [number for number, line in enumerate(lines, 1) if line.strip() and not unseal(line)]


def _journal_error(journal: Path, lines: list[int]) -> StorageError:
    return StorageError(
        f"damaged at line {listing(lines)}.",
        path=journal,
        remedy="Run `adjudica check SESSION --repair`. It moves the damaged lines to a file beside "
        "the journal and keeps all others. If you have a copy or a packet, `adjudica merge` then "
        "brings the lost records back; if not, their items are asked again.",
    )
