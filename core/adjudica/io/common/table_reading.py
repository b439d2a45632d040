"""How one command reads all of its tables, and what it then has to say of them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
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


MISSING = ("NULL", "null", "NA", "N/A", "n/a", "#N/A", "NaN")
DOUBTFUL = ("None", "none", "NONE", "nan", "<NA>")
"""Programs and language models write these for no value, but a text may hold them too."""

Whose = tuple[Path, str]
"""A file, and the input that it is read as."""


class TableReading:
    def __init__(self, sheets: Sequence[str] = (), missing: Sequence[str] | None = None) -> None:
        """Each sheet is SHEET or NAME:SHEET. A sheet's own name cannot hold a colon."""
        self.sheets, self.missing = sheets, missing
        self.empty = frozenset(["", *(MISSING if missing is None else map(str.strip, missing))])
        self.doubtful = frozenset(DOUBTFUL if missing is None else ())
        self.remarks: dict[Whose, Remarks] = {}
        """From the latest reading of each, since a file may be read more than once."""
        self.current = Remarks()
        """Those of the events that are being read."""
        self.other_sheets: dict[Whose, str] = {}
        self.hints: dict[Whose, str] = {}
        """What is worth saying only if the file is refused."""
        self.sheets_met: set[str] = set()

    def sheets_of(self, owner: str) -> dict[str, str]:
        """The sheets asked for, each by its option. An input's own take the place of the rest."""
        parts = [(option, *option.rpartition(":")[::2]) for option in self.sheets]
        own = {option: sheet for option, name, sheet in parts if name.strip() == owner}
        return own or {option: sheet for option, name, sheet in parts if not name}

    def anew(self, whose: Whose) -> Remarks:
        self.remarks[whose] = Remarks()
        return self.remarks[whose]

    @property
    def warnings(self) -> list[str]:
        unmet = (
            f"--sheet {option} was not used: no workbook that it is for has such a sheet."
            for option in self.sheets
            if option not in self.sheets_met
        )
        return [*dict.fromkeys(text for _, text in self._said()), *unmet]

    def advice(self, path: Path | str | None) -> list[str]:
        """What may explain an error in this file, or in none."""
        said = [*self._said(), *((own, hint) for (own, _), hint in self.hints.items())]
        return [*dict.fromkeys(text for own, text in said if not path or own == Path(path))]

    def _said(self) -> Iterator[tuple[Path, str]]:
        yield from ((path, text) for (path, _), text in self.other_sheets.items() if text)
        for (path, _), remarks in self.remarks.items():
            yield from ((path, text) for text in remarks.warnings(path))


_CURRENT = ContextVar("table_reading", default=TableReading())  # noqa: B039 (nobody reads its notes)
table_reading = _CURRENT.get


@contextmanager
def reading_tables(
    sheets: Sequence[str] = (), missing: Sequence[str] | None = None
) -> Iterator[TableReading]:
    token = _CURRENT.set(TableReading(sheets, missing))
    try:
        yield _CURRENT.get()
    finally:
        _CURRENT.reset(token)
