"""A whole session, key included, as one zip file that opens on another machine."""

import zipfile
from collections.abc import Container, Iterator
from pathlib import Path

from adjudica.base.errors import InputError, SessionError
from adjudica.base.outputs import is_litter, replacing
from adjudica.io.folders import extract_zip
from adjudica.session.batches import set_access
from adjudica.session.create import check_free
from adjudica.session.exchange.check import damage, problems, unread_copies
from adjudica.session.folder import MANIFEST, Session
from adjudica.session.kind import Kinds
from adjudica.session.ledger import journal_files
from adjudica.store.disk import building


def write_archive(session: Session, path: Path) -> None:
    session.require_owner()
    # `unpack` would refuse it, perhaps when it is the only copy left.
    for error in damage(session):
        raise error
    # Journals go first: every record in them then has its item in a batch that is listed later.
    journals = {each: each.read_bytes() for each in journal_files(session)}
    files = [session.path / MANIFEST, session.path / "reference.json"]
    session = session.latest()
    copies = unread_copies(session)
    files += [each for batch in session.batches for each in _contents(batch, copies)]
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        draft.chmod(0o600)
        archive.mkdir("journals", 0o700)
        for journal, data in journals.items():
            archive.writestr(f"journals/{journal.name}", data)
        for file in files:
            archive.write(file, file.relative_to(session.path))


def unpack(archive: Path, path: Path, kinds: Kinds) -> Session:
    check_free(path)
    with building(path) as draft:
        extract_zip(archive, draft)
        _unwrap(draft)
        (draft / "journals").mkdir(exist_ok=True)
        set_access(draft, None)
        try:
            whole = not problems(Session(draft, kinds))
        except SessionError as error:
            raise _unusable(archive, error.problem) from None
        if not whole:
            raise _unusable(archive, "some of its files are damaged.")
    return Session(path, kinds)


def _contents(folder: Path, without: Container[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if not is_litter(path.name) and path not in without:
            yield path
            yield from _contents(path, without) if path.is_dir() else ()


def _unwrap(folder: Path) -> None:
    """A file manager zips a session under the name of its folder."""
    top, *others = [*folder.iterdir()] or [folder]
    if not others and (top / MANIFEST).exists():
        top = top.rename(folder / ".wrapper")
        for path in [*top.iterdir()]:
            path.rename(folder / path.name)
        top.rmdir()


def _unusable(archive: Path, why: str) -> InputError:
    return InputError(
        f"this archive does not open: {why}",
        path=archive,
        remedy="Write it again with `adjudica export SESSION archive -o FILE.zip`, and open it "
        "with the same or a later Adjudica.",
    )
