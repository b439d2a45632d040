"""Writing a file in one step, and refusing a bad name for it before the work is done."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from adjudica.base.errors import InputError, StorageError

_NEVER_READ = (".md", ".markdown", ".html", ".htm")
_OF_A_SESSION = ("session.json", "reference.json", "batches", "journals")


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None], texts: Iterable[Path | None] = ()
) -> None:
    """The files in a folder are inputs too. In one of `texts`, those are its .txt files alone."""
    read, documents = ({path.resolve() for path in own if path} for own in (inputs, texts))
    taken = read | documents
    for output in filter(None, outputs):
        ending = output.suffix.lower()
        folders = read | documents if ending == ".txt" else set() if ending in _NEVER_READ else read
        is_within = output.is_file() and not folders.isdisjoint(output.resolve().parents)
        if output.resolve() in taken or is_within:
            remedy = "Choose another name."
            raise InputError("this command already uses that file.", path=output, remedy=remedy)
        if _is_of_a_session(output.resolve()):
            raise InputError(
                "that file is part of a session.", path=output, remedy="Choose another name."
            )
        if output.is_dir() or not os.access(output.parent, os.W_OK):
            remedy = "Check that its folder exists and may be written."
            raise InputError("cannot write it.", path=output, remedy=remedy)
        taken.add(output.resolve())


def _is_of_a_session(file: Path) -> bool:
    """An input may name a session by a short name, which is no path to compare."""
    owned = (path.parent for path in (file, *file.parents) if path.name in _OF_A_SESSION)
    return any(all(os.path.exists(folder / name) for name in _OF_A_SESSION) for folder in owned)  # noqa: PTH110


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a file to write, which takes the place of `path` only if the block succeeds."""
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        draft.touch()
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(
            f"cannot write it: {error.strerror}.",
            path=path,
            remedy="Check that its folder exists, may be written and has room.",
        ) from None


_NAMES = {".ds_store", "__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"}


def is_litter(name: str) -> bool:
    return name.startswith("._") or name.lower() in _NAMES
