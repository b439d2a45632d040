"""A table as its format gives it, and the columns that a reader wants of it."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from adjudica.base.errors import InputError, listing
from adjudica.io.files import File
from adjudica.text.normalize import letters

TITLE_ROWS = 50
"""How far down a file its header is looked for."""
_NUMBER = re.compile(r"[-+]?\d[\d.,/-]*")
NumberedCells = tuple[int, Sequence[str]]
"""A row's first line, and its cells."""
ValueRows = Iterable[Sequence[object]]


class Field(NamedTuple):
    name: str
    aliases: Sequence[str] = ()
    """Other usual headers, best first."""
    required: bool = False
    verbatim: bool = False
    """Whether its cells keep their spaces, and "NA" means just that."""


@dataclass(frozen=True)
class TableRequest:
    """The fields to find in a file, and the headers that the user gave for some of them."""

    file: File
    fields: Sequence[Field]
    columns: Mapping[str, str]
    headerless: bool = False
    """Whether every row is wanted as a record, for a reader that goes by column numbers."""

    def __post_init__(self) -> None:
        for name in self.columns:
            check_field_name(name, [field.name for field in self.fields])

    def fit(self, cells: Sequence[str]) -> tuple[bool, int]:
        """How much a row looks like the header: whether it has all that is needed, and how much."""
        found = self._places(cells)
        return not self._missing(found), len(found)

    def may_take(self, header: str) -> bool:
        return bool(self._places([header]))

    def places(
        self, headers: Sequence[str], line: int | None, nested: bool = False
    ) -> dict[str, int]:
        """The index of each field that the table has."""
        found = self._places(headers)
        if missing := self._missing(found):
            names = [f"{n} ({self.columns[n]!r})" if n in self.columns else n for n in missing]
            shown = listing((header[:30] for header in headers if header.strip()), 30)
            problem = f"there is no column for {listing(names)}. The headers are: {shown}."
            remedy = f"Add it, or say which it is with --column {missing[0]}=HEADER."
            if nested:
                remedy = "Its records are nested, and only their top keys are columns."
            elif len(found) < 2 and not are_names(headers):
                problem = f"there is no header, so no column for {listing(names)}."
                remedy = "Add a first row that names the columns."
            raise self.file.error(problem, f"{remedy}\n{see_inspect(self.file)}", line)
        for name, places in found.items():
            if len(places) > 1:
                problem = f"columns {places[0] + 1} and {places[1] + 1} could both be {name}."
                raise self.file.error(problem, "Rename or remove one of them.", line)
        return {name: places[0] for name, places in found.items()}

    def _missing(self, found: Mapping[str, list[int]]) -> list[str]:
        needed = (f.name for f in self.fields if f.required or f.name in self.columns)
        return [name for name in needed if name not in found]

    def _places(self, headers: Sequence[str]) -> dict[str, list[int]]:
        by_name: dict[str, list[int]] = {}
        for index, header in enumerate(headers):
            by_name.setdefault(bare(header), []).append(index)
        given = {name: bare(header) for name, header in self.columns.items()}
        found = {name: by_name[header] for name, header in given.items() if header in by_name}
        for field in self.fields:
            usual = [bare(name) for name in (field.name, *field.aliases)]
            free = [name for name in usual if name in by_name and name not in given.values()]
            if free and field.name not in given:
                found[field.name] = by_name[free[0]]
        return found


def check_field_name(name: str, valid: Sequence[str]) -> None:
    """Refuse a --column option that names no field."""
    if name not in valid:
        raise InputError(
            f"--column: there is no field {name!r}.",
            remedy=f"Write FIELD=HEADER, where FIELD is one of {listing(valid, 20)}.",
        )


def are_names(cells: Sequence[str]) -> bool:
    """Whether a row could be a header: it holds no number and no sentence."""
    return not any(len(cell) > 60 or _NUMBER.fullmatch(cell.strip()) for cell in cells)


def see_inspect(file: File) -> str:
    if file.in_memory:
        return "To see what it holds, run: `adjudica.inspect(data)`"
    return f"To see what it holds, run: adjudica inspect {shlex.quote(str(file.path))}"


def bare(header: str) -> str:
    return letters(header[:200])


@dataclass
class RawTable:
    wanted: TableRequest
    headers: Sequence[str]
    records: Callable[[], Iterator[NumberedCells]]
    header_line: int | None = None
    late_headers: bool = False
    """Whether `headers` grows as `records` are read, which can then be done only once."""
    guarded: bool = False
    """Whether an apostrophe may have been put before a formula."""
    sentence_ids: bool = False
    """Whether sentences are named as in the system's input."""
    scan: Callable[[], str] | None = None
    """Gives the call by which DuckDB reads the file in place."""
    scan_keeps_quotes: bool = False
    nested: bool = False
    """Whether some cells hold objects, into which no header leads."""
    values: Callable[[], Iterator[Sequence[object]]] | None = None
    """With late headers, gives every value of each row once the records have been read."""

    def __post_init__(self) -> None:
        self.rejected: list[tuple[int, str]] = []

    @cached_property
    def places(self) -> dict[str, int]:
        return self.wanted.places(self.headers, self.header_line, self.nested)


class OutputTable(NamedTuple):
    """A table to write."""

    name: str
    columns: Sequence[str]
    rows: ValueRows


def empty_file(file: File) -> InputError:
    return file.error("the file is empty.", "Give a table with a header row.")
