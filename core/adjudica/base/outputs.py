"""Writing a file atomically, with the right permissions."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from adjudica.base.errors import StorageError

_JUNK_NAMES = {".ds_store", "__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"}


@contextmanager
def atomic_file(path: Path, *, private: bool = False, follow_link: bool = True) -> Iterator[Path]:
    """Yield a temporary file, which replaces `path` only if the block succeeds.

    A new file that is `private` is for its owner alone. A replaced file keeps its mode and group.
    In a folder where others may write, do not `follow_link`.
    """
    target = Path(os.path.realpath(path)) if follow_link else path
    draft = target.with_name(f".{os.getpid()}.{path.name}")
    try:
        old = target.stat() if target.exists() else None
        draft.unlink(missing_ok=True)
        draft.touch(0o600 if private or old else 0o666, exist_ok=False)
        try:
            yield draft
            if old:
                _copy_access(old, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(
            f"cannot write it: {error.strerror}.",
            path=path,
            remedy="Check that its folder exists, may be written and has room.",
        ) from None


def _copy_access(old: os.stat_result, draft: Path) -> None:
    # Only a group's members can give a file to it, and some file systems store no modes.
    if old.st_gid != draft.stat().st_gid:
        with suppress(PermissionError):
            os.chown(draft, -1, old.st_gid)
    with suppress(PermissionError):
        draft.chmod(stat.S_IMODE(old.st_mode))


def is_junk_file(name: str) -> bool:
    """Say whether a file is one that an operating system leaves in folders by itself."""
    return name.startswith("._") or name.lower() in _JUNK_NAMES
