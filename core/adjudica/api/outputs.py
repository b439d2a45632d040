"""Refusing, before any work is done, an output that would take the place of something needed."""

import hashlib
import os
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path

from adjudica.base.errors import InputError
from adjudica.io.folders import walk_folder
from adjudica.session.batches import ALSO_READ
from adjudica.session.exchange.sheets import find_unimported
from adjudica.session.folder import Session, parse_session_reference
from adjudica.store.disk import read_sealed
from adjudica.tasks.kinds import open_session

TEXT_ARGUMENTS = ("documents", "covered")
"""In a folder that is given as one of these, only the .txt files are inputs."""
_NEVER_READ = (".md", ".markdown", ".html", ".htm", ".tex")
_SESSION_FILES = ("session.json", "reference.json", "batches", "journals")
_RENAME = "Choose another name."


def check_outputs(
    outputs: Iterable[Path | None],
    inputs: Sequence[Path],
    texts: Sequence[Path] = (),
    *,
    force: bool,
    judge: str | None = None,
) -> None:
    """Refuse outputs that cannot be written, or whose writing would lose something.

    `inputs` are files, folders and sessions, and `texts` those of the `TEXT_ARGUMENTS`. A sheet
    that names no judge is taken for `judge`'s. No `force` writes on a session's own files.
    """
    taken: set[str] = set()
    for output in filter(None, outputs):
        if (real := os.path.realpath(output)) in taken:
            raise InputError("this command already uses that file.", path=output, remedy=_RENAME)
        taken.add(real)
        references = filter(None, map(parse_session_reference, [*inputs, *texts]))
        sessions = [open_session(path) for path, _ in references]
        check_outside_sessions(output, sessions)
        is_special = os.path.exists(real) and not os.path.isfile(real)  # noqa: PTH110, PTH113
        if is_special or not os.access(Path(real).parent, os.W_OK):
            remedy = "Name a file, and check that its folder exists and may be written."
            raise InputError("cannot write it.", path=output, remedy=remedy)
        if output.is_file() and not force:
            _check_replaceable(output, inputs, texts, sessions)
            _check_imported(output, sessions, judge)


def check_outside_sessions(output: Path, sessions: Iterable[Session]) -> None:
    """Refuse a path inside these sessions, or among the files of any other.

    A slip of the shell's completion must not overwrite a journal or show judges the key.
    """
    target = Path(os.path.realpath(output))
    if any(target.is_relative_to(session.path.resolve()) for session in sessions):
        raise InputError("this is inside the session.", path=output, remedy="Write it elsewhere.")
    folders = (path.parent for path in (target, *target.parents) if path.name in _SESSION_FILES)
    if any(all(os.path.exists(folder / name) for name in _SESSION_FILES) for folder in folders):  # noqa: PTH110
        raise InputError("that file is part of a session.", path=output, remedy=_RENAME)


def _check_replaceable(
    output: Path, inputs: Sequence[Path], texts: Sequence[Path], sessions: Sequence[Session]
) -> None:
    if _is_among(output, inputs) or _is_among(output, texts, only_texts=True):
        problem = "this command already uses that file."
    elif any(_is_input_of(output, session) for session in sessions):
        problem = "the session was built from this file."
    # The mode is asked too, since the superuser has access to any file.
    elif not (os.access(output, os.W_OK) and output.stat().st_mode & stat.S_IWUSR):
        problem = "this file is read-only."
    else:
        return
    raise InputError(
        problem, path=output, remedy="Choose another name, or replace it with --force."
    )


def _check_imported(output: Path, sessions: Sequence[Session], judge: str | None) -> None:
    if line := find_unimported(output, sessions[0] if sessions else None, judge):
        problem = (
            "this verdict or note was never imported, and would be lost."
            if sessions
            else "this table holds verdicts or notes, which may never have been imported."
        )
        remedy = (
            "Take it in with `adjudica import`, choose another name, or replace it with --force."
        )
        raise InputError(problem, path=output, line=line, remedy=remedy)


def _is_among(file: Path, sources: Iterable[Path], only_texts: bool = False) -> bool:
    """Return whether a file, by any name or link, is one of the sources or is read from one."""

    def is_read(path: Path) -> bool:
        ending = path.suffix.lower()
        return ending == ".txt" if only_texts else ending not in _NEVER_READ

    return any(
        os.path.exists(path) and file.samefile(path)  # noqa: PTH110
        for source in sources
        for path in (filter(is_read, walk_folder(source)) if os.path.isdir(source) else [source])  # noqa: PTH112
    )


def _is_input_of(file: Path, session: Session) -> bool:
    """Return whether a session was made of a file, even if the two have been moved since."""
    if not session.is_owned:
        return False
    inputs = [entry for entry in session.key.inputs if not entry.kept]
    lists = filter(Path.exists, (batch / ALSO_READ for batch in session.batches))
    also_read = [path for listed in lists for path in read_sealed(listed, list[str])]
    if _is_among(file, map(Path, [*(entry.path for entry in inputs), *also_read])):
        return True
    digests = {entry.sha256 for entry in inputs if Path(entry.path).name == file.name}
    if not digests:
        return False
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() in digests
