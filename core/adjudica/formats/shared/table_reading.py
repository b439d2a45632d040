"""How one command reads all of its tables, and what it then has to say of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from adjudica.formats.shared.remarks import Remarks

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
