"""What a person has begun to edit and not yet saved, kept so that it outlives the process.

It is no record: nothing but its author's screen reads it, and it never counts as a decision.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from adjudica.base.outputs import atomic_file
from adjudica.store.disk import decode_json, read_bytes, seal, unseal, writing
from adjudica.store.journal import MODE

Edits = Mapping[str, Any]
"""Each unfinished edit under the name that its screen gave it. They are JSON when read back."""


class UnsavedEdits:
    """The file of unfinished edits beside a journal, whose lock its writer holds."""

    def __init__(self, journal: Path) -> None:
        self._path = journal.with_suffix(".unsaved")
        self._written = read_bytes(self._path) if self._path.exists() else b""

    @property
    def edits(self) -> Edits:
        """The edits on disk. The file is not synced, so a power cut may have left none."""
        body = unseal(self._written)
        return decode_json(body, dict[str, Any]) if body else {}

    def keep(self, edits: Edits) -> None:
        """Replace the edits on disk, unless they are the same."""
        line = seal(edits) if edits else b""
        if line == self._written:
            return
        if line:
            with atomic_file(self._path, follow_link=False) as draft:
                draft.write_bytes(line)
                draft.chmod(MODE)
        else:
            with writing(self._path):
                self._path.unlink(missing_ok=True)
        self._written = line
