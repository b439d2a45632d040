"""Refusing now an output that would otherwise fail, or destroy an input, after the work is done."""

import os
from collections.abc import Iterable
from pathlib import Path

from adjudica.errors import InputError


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
