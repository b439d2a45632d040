"""A whole session, key included, as one zip file that opens on another machine."""

import zipfile
from collections.abc import Container, Iterator
from pathlib import Path

from adjudica.base.errors import InputError, SessionError
from adjudica.base.outputs import atomic_file, is_junk_file
from adjudica.io.archives import extract_zip
from adjudica.session.batches import set_access
from adjudica.session.create import check_free
from adjudica.session.exchange.check import find_damage, find_problems, unread_copies
from adjudica.session.folder import MANIFEST, Session
from adjudica.session.judge_links import links_folder
from adjudica.session.kind import Kinds
from adjudica.session.ledger import journal_files
from adjudica.store.disk import atomic_folder


def write_archive(session: Session, path: Path) -> None:
    """Write the whole session as a zip file, unless it is damaged."""
    session.require_owner()
    # `unpack` would refuse it, perhaps when it is the only copy left.
    for error in find_damage(session):
        raise error
    # Journals go first: every record in them then has its item in a batch that is listed later.
    journals = {file: file.read_bytes() for file in journal_files(session)}
    files = [session.path / MANIFEST, session.path / "reference.json"]
    session = session.latest()
    # An archive is handed on and published, and a link in it would open the running server.
    left_out = {*unread_copies(session), links_folder(session)}
    files += [file for batch in session.batches for file in _walk(batch, left_out)]
    with (
        atomic_file(path, private=True) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        archive.mkdir("journals", 0o700)
        for journal, data in journals.items():
            archive.writestr(f"journals/{journal.name}", data)
        for file in files:
            archive.write(file, file.relative_to(session.path))


def unpack(archive: Path, path: Path, kinds: Kinds) -> Session:
    """Restore a session from an archive to `path`, and verify it."""
    check_free(path)
    with atomic_folder(path) as draft:
        extract_zip(archive, draft)
        _unwrap(draft)
        (draft / "journals").mkdir(exist_ok=True)
        set_access(draft, None)
        try:
            is_intact = not find_problems(Session(draft, kinds))
        except SessionError as error:
            raise _unusable_archive_error(archive, error.problem) from None
        if not is_intact:
            raise _unusable_archive_error(archive, "some of its files are damaged.")
    return Session(path, kinds)


def _walk(folder: Path, without: Container[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if not is_junk_file(path.name) and path not in without:
            yield path
            yield from _walk(path, without) if path.is_dir() else ()


def _unwrap(folder: Path) -> None:
    """Remove the outer folder in which a file manager zips a session."""
    top, *others = [*folder.iterdir()] or [folder]
    if not others and (top / MANIFEST).exists():
        top = top.rename(folder / ".wrapper")
        for path in [*top.iterdir()]:
            path.rename(folder / path.name)
        top.rmdir()


def _unusable_archive_error(archive: Path, why: str) -> InputError:
    return InputError(
        f"this archive does not open: {why}",
        path=archive,
        remedy="Write it again with `adjudica export SESSION archive -o FILE.zip`, and open it "
        "with the same or a later Adjudica.",
    )
