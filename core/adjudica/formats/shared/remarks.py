"""What a reader had to assume of one input, in words for the user."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from adjudica.base.errors import listing
from adjudica.base.text import counted

LONG_NUMBER = r"[0-9]([.,][0-9]+)?[eE]\+[0-9]{2,}|[0-9]{16,}"
"""An id with more digits than a spreadsheet holds. It is a pattern for DuckDB too."""
MOST_IDS = 100
_LONG_NUMBER = re.compile(LONG_NUMBER)
DIGITS_HELD = 15


@dataclass
class Remarks:
    missing: Counter[str] = field(default_factory=Counter)
    """The words that were taken for no value."""
    kept: Counter[str] = field(default_factory=Counter)
    """Actors' names that a program may have written for no value."""
    long_ids: set[str] = field(default_factory=set)
    """The first few."""

    def see_id(self, doc_id: str) -> None:
        if len(self.long_ids) < MOST_IDS and _LONG_NUMBER.fullmatch(doc_id):
            self.long_ids.add(doc_id)

    def add(self, other: "Remarks") -> None:
        self.missing += other.missing
        self.kept += other.kept
        self.long_ids |= other.long_ids

    def warnings(self, path: Path) -> list[str]:
        said = []
        if self.missing:
            said.append(
                f"{path}: {counted(self.missing.total(), 'cell')} taken as missing: "
                f"{_tally(self.missing)}. If that is a real value, --missing '' keeps it."
            )
        if self.kept:
            said.append(
                f"{path}: {counted(self.kept.total(), 'actor')} kept under the name "
                f"{_tally(self.kept)}. If that means no actor, give "
                f"--missing '{','.join([*self.kept, *self.missing])}'."
            )
        if example := self._rounded():
            said.append(
                f"{path}: a spreadsheet seems to have rounded the document ids, as in {example}, "
                "so different documents may share one. Save the table again from its source with "
                "that column as text, or name another with --column doc_id=HEADER."
            )
        return said

    def _rounded(self) -> str | None:
        """A number that is written out looks rounded by chance, so all of those have to."""
        ids = sorted(self.long_ids)
        if powers := [each for each in ids if not each.isdecimal()]:
            return powers[0]
        return ids[0] if ids and all(map(_is_round, ids)) else None


def _is_round(digits: str) -> bool:
    """Whether it ends in Excel's zeros, or is just what a floating-point number can hold."""
    if len(digits) > 2 * DIGITS_HELD:
        return False
    return not digits[DIGITS_HELD:].strip("0") or 2**53 < int(digits) == float(digits)


def _tally(words: Counter[str]) -> str:
    return listing(
        f"{word} ({count:,})" if len(words) > 1 else word for word, count in sorted(words.items())
    )
