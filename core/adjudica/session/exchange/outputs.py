"""Keeping what a command writes off a session and its inputs."""

from pathlib import Path

from adjudica.base.errors import InputError
from adjudica.formats.folders import paths_in
from adjudica.session.batches import ALSO_READ
from adjudica.session.folder import Session
from adjudica.store.disk import read_sealed


def check_session_output(session: Session, output: Path) -> None:
    """A slip of the shell's completion must not overwrite a journal or show judges the key."""
    target = output.resolve()
    if target.is_relative_to(session.path.resolve()):
        raise InputError("this is inside the session.", path=output, remedy="Write it elsewhere.")
    if not target.is_file() or not session.is_owned or session.packet_for:
        return
    inputs = [*(each.path for each in session.key.inputs), *_also_read(session)]
    if any(_holds(Path(each), target) for each in inputs):
        remedy = "Choose another name."
        raise InputError("the session was built from this file.", path=output, remedy=remedy)


def _also_read(session: Session) -> list[str]:
    lists = (batch / ALSO_READ for batch in session.batches)
    return [path for each in lists if each.exists() for path in read_sealed(each, list[str])]


def _holds(given: Path, target: Path) -> bool:
    """A folder also holds what its links lead to."""
    if target.is_relative_to(given.resolve()):
        return True
    return given.is_dir() and any(file.resolve() == target for file in paths_in(given))
