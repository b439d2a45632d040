"""The copies that a sync tool leaves when one file was changed on two machines."""

from collections.abc import Collection, Iterator
from pathlib import Path

from adjudica.base.errors import StorageError
from adjudica.base.litter import is_litter
from adjudica.session.author import Author
from adjudica.session.folder import MANIFEST, PARTS, Session
from adjudica.session.ledger import Ledger, journal_files
from adjudica.session.names import MERGES, is_journal_copy, original_of
from adjudica.session.records import Record
from adjudica.store.disk import read_bytes
from adjudica.store.lines import verified


def unread_copies(session: Session) -> dict[Path, Path]:
    """Copies of anything but a journal, each with the file or folder that is read instead."""
    names = {session.path: [MANIFEST, "reference.json", "batches", "journals"]}
    names[session.path / "batches"] = [batch.name for batch in session.batches]
    for batch in session.batches:
        names[batch] = ["key", *(f"{part}.json" for part in PARTS)]
        if session.is_owned and (batch / "key").is_dir():
            names[batch / "key"] = ["key.json"]
    return dict(pair for folder, own in names.items() for pair in _copies_in(folder, own))


def disagreements(session: Session, of: Path | None = None) -> Iterator[StorageError]:
    """A copy that holds nothing of its own does no harm."""
    for copy, original in unread_copies(session).items():
        if of not in (None, original) or _is_within(copy, original):
            continue
        remedy = f"Keep the right one as {original.name}, and move the other out of the session."
        if original == session.journals:
            remedy = "Move its files into `journals`, adding ` (1)` to a name that is taken."
        problem = f"this conflicted copy differs from {original.name}, and is not read."
        yield StorageError(problem, path=copy, remedy=remedy)


def journal_copies(session: Session) -> dict[Path, list[Record]]:
    """Copies of journals, each with the records that would be lost with it."""
    every = set(journal_files(session))
    copies = sorted(path for path in every if is_journal_copy(path.name, session.judges))
    kept = Ledger(session, without=copies).records if copies else {}
    held = {copy: Ledger(session, without=every - {copy}).records for copy in copies}
    return {copy: [own[name] for name in own if name not in kept] for copy, own in held.items()}


def absorb_copies(session: Session) -> None:
    """Store what only copies of journals hold, so that they can be deleted."""
    records = {each.id: each for own in journal_copies(session).values() for each in own}
    if records:
        with Author(session, MERGES, "A merge") as author:
            author.store(list(records.values()))


def _copies_in(folder: Path, names: Collection[str]) -> Iterator[tuple[Path, Path]]:
    for path in sorted(folder.iterdir()):
        original = original_of(path.name, names)
        if original and original != path.name and _is_like(path, original):
            yield path, folder / original


def _is_like(path: Path, original: str) -> bool:
    """A user's own file may have a name that a copy could have."""
    if path.is_dir() or "." not in original:
        return path.is_dir() and "." not in original
    data = read_bytes(path)
    return b'"format":' in data if original == MANIFEST else verified(data) is not None


def _is_within(copy: Path, original: Path) -> bool:
    if copy.is_dir():
        inside = (path for path in copy.iterdir() if not is_litter(path.name))
        return all(_is_within(path, original / path.name) for path in inside)
    return original.is_file() and read_bytes(original).startswith(read_bytes(copy))
