"""Writing a file atomically, and refusing a bad output path before the work is done."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from adjudica.base.errors import InputError, StorageError

_NEVER_READ = (".md", ".markdown", ".html", ".htm")
_SESSION_FILES = ("session.json", "reference.json", "batches", "journals")

_JUNK_NAMES = {".ds_store", "__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"}


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None], texts: Iterable[Path | None] = ()
) -> None:
    """Refuse an output that is unwritable, or would overwrite an input or a session's file.

    The files in an input folder are inputs too. In a folder of `texts`, only the .txt files are.
    """
    input_paths, text_paths = (
        {path.resolve() for path in paths if path} for paths in (inputs, texts)
    )
    taken = input_paths | text_paths
    for output in filter(None, outputs):
        ending = output.suffix.lower()
        folders = (
            input_paths | text_paths
            if ending == ".txt"
            else set()
            if ending in _NEVER_READ
            else input_paths
        )
        is_within = output.is_file() and not folders.isdisjoint(output.resolve().parents)
        if output.resolve() in taken or is_within:
            remedy = "Choose another name."
            raise InputError("this command already uses that file.", path=output, remedy=remedy)
        if _is_session_file(output.resolve()):
            raise InputError(
                "that file is part of a session.", path=output, remedy="Choose another name."
            )
        if output.is_dir() or not os.access(output.parent, os.W_OK):
            remedy = "Check that its folder exists and may be written."
            raise InputError("cannot write it.", path=output, remedy=remedy)
        taken.add(output.resolve())


def _is_session_file(file: Path) -> bool:
    """Look on disk, as an input may name a session by a short name, which is no path."""
    folders = (path.parent for path in (file, *file.parents) if path.name in _SESSION_FILES)
    return any(all(os.path.exists(folder / name) for name in _SESSION_FILES) for folder in folders)  # noqa: PTH110


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a temporary file, which replaces `path` only if the block succeeds."""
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


def is_junk_file(name: str) -> bool:
    """Say whether a file is one that an operating system leaves in folders by itself."""
    return name.startswith("._") or name.lower() in _JUNK_NAMES
