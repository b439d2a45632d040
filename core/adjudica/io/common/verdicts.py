"""Rows of events that carry a judge's verdict, as `export gold` writes them, read as gold."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from adjudica.base.text import plural
from adjudica.io.cells import as_text, parse_boolean
from adjudica.io.common.events import BAD_EVENT, EventContext, UnreadableError
from adjudica.io.common.tables import header_key
from adjudica.model.event import Event

_IS_CORRECT = {"correct": True, "incorrect": False, "garbled": False}


class GoldVerdicts:
    """Keeps of each judged event what its verdict upheld, and counts the rest."""

    def __init__(self, keys: Mapping[str, str]) -> None:
        self._keys, self._counts = keys, Counter[str]()

    @classmethod
    def of(cls, sample: Sequence[object]) -> Self | None:
        """Return a reader of these rows' verdicts, or None if they have none."""
        rows = [row for row in sample if isinstance(row, dict)]
        verdicts = cls({header_key(key): key for row in rows for key in row})
        words = {verdicts._cell(row, "verdict") for row in rows} - {""}
        # A court's verdict may be an argument like any other.
        return verdicts if any(_is_correct(word) is not None for word in words) else None

    def upheld(self, event: Event, row: object) -> Event | None:
        """Return the event as its judge corrected it, or None if it was not judged real."""
        word = self._cell(row, "verdict")
        if word and _is_correct(word) is None:
            raise UnreadableError(f"{BAD_EVENT}: {word[:30]!r} is no verdict")
        wrong = {
            int(n)
            for n in re.findall(r"\d+", self._cell(row, "wrong_arguments").removesuffix(".0"))
        }
        if _is_correct(word):
            return replace(event, type=self._cell(row, "subcode") or event.type)
        if not (word and wrong):
            self._counts["events"] += 1
            return None
        self._counts["arguments"] += len(wrong)
        arguments = (a for number, a in enumerate(event.arguments, 1) if number not in wrong)
        return replace(event, arguments=tuple(arguments))

    def report(self, path: Path, context: EventContext) -> None:
        """Say what was left out. That takes all rows, so a reader of some is left in doubt."""
        context.in_doubt = True
        events, arguments = self._counts["events"], self._counts["arguments"]
        left_out = plural(events, "event") + f" and {plural(arguments, 'argument')}" * bool(
            arguments
        )
        context.warn(
            "judged-gold",
            f"{path.name} has verdicts, so its gold is what was judged correct, which leaves out "
            f"{left_out}. Such a gold holds only what was judged: a right event that nobody judged "
            "counts as wrong, and one that no system found is not missed.",
        )

    def _cell(self, row: object, name: str) -> str:
        value = row.get(self._keys.get(header_key(name))) if isinstance(row, dict) else None
        return "" if value is None else as_text(value).strip()


def _is_correct(word: str) -> bool | None:
    return _IS_CORRECT.get(word.casefold(), parse_boolean(word))
