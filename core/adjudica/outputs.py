"""Refusing now an output that would otherwise fail, or destroy an input, after the work is done."""

import os
from collections.abc import Iterable
from pathlib import Path

from adjudica.errors import InputError
from adjudica.session.folder import Session


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    taken = {path.resolve() for path in inputs}
    for output in outputs:
        if output.resolve() in taken:
            remedy = "Choose another name."
            raise InputError("this command already uses that file.", path=output, remedy=remedy)
        if output.is_dir() or not os.access(output.parent, os.W_OK):
            remedy = "Check that its folder exists and may be written."
            raise InputError("cannot write it.", path=output, remedy=remedy)
        taken.add(output.resolve())


def check_session_output(session: Session, output: Path) -> None:
    """A slip of the shell's completion must not overwrite a journal or show judges the key."""
    target = output.resolve()
    if target.is_relative_to(session.path.resolve()):
        raise InputError("this is inside the session.", path=output, remedy="Write it elsewhere.")
    if not target.is_file() or not session.is_owned or session.packet_for:
        return
    if any(target.is_relative_to(Path(each["path"]).resolve()) for each in session.key["inputs"]):
        remedy = "Choose another name."
        raise InputError("the session was built from this file.", path=output, remedy=remedy)
