"""A table as its format gives it, and how the wanted fields are found among its headers."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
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
    """A column that a reader looks for, under its name or an alias."""

    name: str
    aliases: Sequence[str] = ()
    """Other usual headers, best first."""
    required: bool = False
    verbatim: bool = False
    """Whether its cells keep their spaces, and "NA" means just that."""
    quoted: bool = False
    """Whether it holds names, so that the caller decides from their text if "NA" is one."""


ANNOTATOR = Field("annotator", ("annotator_id", "user", "user_id", "userid", "coder", "rater"))
DOC_ID = Field(
    "doc_id",
    ("document_id", "story_id", "article_id", "document", "doc", "story", "article", "id"),
    required=True,
)
SENTENCE_NUMBER = Field(
    "sentence_number",
    ("sentence_num", "sentence_no", "sentence_id", "sentence_index", "sent_num", "sent_id"),
)
TEXT_NAMES = ("sentence_text", "sentence")
DOCUMENT_FIELDS = (
    DOC_ID,
    SENTENCE_NUMBER,
    Field("text", (*TEXT_NAMES, "content", "body", "document_text", "sent"), required=True),
)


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
        """Score a row as the header: whether it has all required fields, and how many it has."""
        matches = self._match_headers(cells)
        return not self._missing_fields(matches), len(matches)

    def may_take(self, header: str) -> bool:
        """Say whether a header could be that of a requested field."""
        return bool(self._match_headers([header]))

    def places(
        self, headers: Sequence[str], line: int | None, nested: bool = False
    ) -> dict[str, int]:
        """Return the index of each field that the table has. Refuse a missing or ambiguous one."""
        matches = self._match_headers(headers)
        if missing := self._missing_fields(matches):
            names = [f"{n} ({self.columns[n]!r})" if n in self.columns else n for n in missing]
            shown = listing((header[:30] for header in headers if header.strip()), 30)
            problem = f"there is no column for {listing(names)}. The headers are: {shown}."
            remedy = f"Add it, or say which it is with --column {missing[0]}=HEADER."
            if nested:
                remedy = "Its records are nested, and only their top keys are columns."
            elif len(matches) < 2 and not looks_like_header(headers):
                problem = f"there is no header, so no column for {listing(names)}."
                remedy = "Add a first row that names the columns."
            raise self.file.error(problem, f"{remedy}\n{inspect_hint(self.file)}", line)
        for name, indexes in matches.items():
            if len(indexes) > 1:
                problem = f"columns {indexes[0] + 1} and {indexes[1] + 1} could both be {name}."
                raise self.file.error(problem, "Rename or remove one of them.", line)
        return {name: indexes[0] for name, indexes in matches.items()}

    def _missing_fields(self, matches: Mapping[str, list[int]]) -> list[str]:
        needed = (f.name for f in self.fields if f.required or f.name in self.columns)
        return [name for name in needed if name not in matches]

    def _match_headers(self, headers: Sequence[str]) -> dict[str, list[int]]:
        by_name: dict[str, list[int]] = {}
        for index, header in enumerate(headers):
            by_name.setdefault(header_key(header), []).append(index)
        stated = {name: header_key(header) for name, header in self.columns.items()}
        matches = {name: by_name[header] for name, header in stated.items() if header in by_name}
        for field in self.fields:
            usual = [header_key(name) for name in (field.name, *field.aliases)]
            free = [name for name in usual if name in by_name and name not in stated.values()]
            if free and field.name not in stated:
                matches[field.name] = by_name[free[0]]
        return matches


@dataclass
class RawTable:
    """A table's headers and uncleaned rows, as its format reads them."""

    request: TableRequest
    headers: Sequence[str]
    records: Callable[[], Iterator[NumberedCells]]
    header_line: int | None = None
    late_headers: bool = False
    """Whether `headers` grows as `records` are read, which can then be done only once."""
    escapes_formulas: bool = False
    """Whether an apostrophe may have been put before a formula."""
    sentence_ids: bool = False
    """Whether sentences are named as in the system's input."""
    scan: Callable[[], str | None] = lambda: None
    """Gives the call by which DuckDB reads the file in place, if it would get the same rows."""
    confirm_scan: Callable[[], bool] = lambda: True
    """Makes any check of the whole file that the scan's rows must wait for."""
    scan_copy: Callable[[Path], str] | None = None
    """Gives that call for a copy of some of the file's lines, with all that is above its rows."""
    scan_keeps_quotes: bool = False
    nested: bool = False
    """Whether some cells hold objects, into which no header leads."""
    values: Callable[[], Iterator[Sequence[object]]] | None = None
    """With late headers, gives every value of each row once the records have been read."""

    def __post_init__(self) -> None:
        self.rejected: list[tuple[int, str]] = []

    @property
    def file(self) -> File:
        return self.request.file

    @cached_property
    def places(self) -> dict[str, int]:
        """The column index of each requested field that the table has."""
        return self.request.places(self.headers, self.header_line, self.nested)


class OutputTable(NamedTuple):
    """A table to write."""

    name: str
    columns: Sequence[str]
    rows: ValueRows


def check_field_name(name: str, valid: Sequence[str]) -> None:
    """Refuse a --column option that names no field."""
    if name not in valid:
        raise InputError(
            f"--column: there is no field {name!r}.",
            remedy=f"Write FIELD=HEADER, where FIELD is one of {listing(valid, 20)}.",
        )


def looks_like_header(cells: Sequence[str]) -> bool:
    """Say whether a row could be a header: it holds no number and no sentence."""
    return not any(len(cell) > 60 or _NUMBER.fullmatch(cell.strip()) for cell in cells)


def inspect_hint(file: File) -> str:
    """Return the advice to run `inspect` on a file."""
    if file.in_memory:
        return "To see what it holds, run: `adjudica.inspect(data)`"
    return f"To see what it holds, run: adjudica inspect {shlex.quote(str(file.path))}"


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """Normalise a header for comparison, so that case, spaces and punctuation do not count."""
    return letters(header[:200])


def empty_file_error(file: File) -> InputError:
    """Return the error for a table with no rows at all."""
    return file.error("the file is empty.", "Give a table with a header row.")
