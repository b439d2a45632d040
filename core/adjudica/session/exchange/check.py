"""Verifying every byte of a session, and recovering what a damaged journal still holds."""

from collections.abc import Iterator
from pathlib import Path

from adjudica.base.errors import SessionError, StorageError, listing
from adjudica.base.outputs import replacing
from adjudica.session.exchange.conflicts import absorb_copies, disagreements
from adjudica.session.folder import PARTS, Session, missing_key
from adjudica.session.ledger import journal_files
from adjudica.session.study import load_study
from adjudica.store.disk import read_bytes, read_sealed, sync, writing
from adjudica.store.journal import MODE, JournalReader, lock_journal, set_aside
from adjudica.store.lines import verified


def problems(session: Session) -> list[SessionError]:
    """Everything that stops the session from opening whole, each with its remedy."""
    return [*disagreements(session), *damage(session)]


def damage(session: Session) -> list[SessionError]:
    """Those problems that lie in the files that are read, and so would pass to a copy of them."""
    found: list[SessionError] = []
    found += [missing_key(folder) for folder in session.key_folders if not folder.is_dir()]
    for path in _sealed_files(session):
        try:
            read_sealed(path, object)
        except StorageError as error:
            found.append(error)
    found += [
        _journal_error(path, lines) for path in journal_files(session) if (lines := _damaged(path))
    ]
    if not found:
        try:
            load_study(session)
        except StorageError as error:
            found.append(error)
    return found


def torn_journals(session: Session) -> list[Path]:
    """Those that end in a record which was never acknowledged. They need no repair."""
    readers = [JournalReader(path) for path in journal_files(session)]
    for reader in readers:
        reader.read_new()
    return [reader.path for reader in readers if reader.torn]


def repair(session: Session) -> dict[Path, int]:
    """Move damaged lines out of the journals, and take in what only their copies hold.

    Returns how many lines went to which file.
    """
    moved = {}
    for path in filter(_damaged, journal_files(session)):
        lock = lock_journal(path, f"The writer of {path.name}")
        try:
            lines = [line for line in read_bytes(path).split(b"\n") if line.strip()]
            bad = [line for line in lines if not verified(line)]
            with writing(path):
                moved[set_aside(path, b"\n".join(bad))] = len(bad)
            with replacing(path) as draft:
                draft.write_bytes(b"".join(line + b"\n" for line in lines if verified(line)))
                draft.chmod(MODE)
                sync(draft)
        finally:
            lock.release()
    absorb_copies(session)
    return moved


def _sealed_files(session: Session) -> Iterator[Path]:
    yield session.path / "reference.json"
    for batch in session.batches:
        parts = (batch / f"{part}.json" for part in PARTS)
        yield from sorted({batch / "items.json", *filter(Path.exists, parts)})
    if session.is_owned:
        yield from (folder / "key.json" for folder in session.key_folders if folder.is_dir())


def _damaged(journal: Path) -> list[int]:
    *lines, _unfinished = read_bytes(journal).split(b"\n")
    return [number for number, line in enumerate(lines, 1) if line.strip() and not verified(line)]


def _journal_error(journal: Path, lines: list[int]) -> StorageError:
    return StorageError(
        f"damaged at line {listing(lines)}.",
        path=journal,
        remedy="Run `adjudica check SESSION --repair`. It moves the damaged lines to a file beside "
        "the journal and keeps all others. If you have a copy or a packet, `adjudica merge` then "
        "brings the lost records back; if not, their items are asked again.",
    )
