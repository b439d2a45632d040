"""Reading a user's table row by row, and writing a table in the format that its name asks for."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import tee
from pathlib import Path

from adjudica.base.errors import InputError, listing
from adjudica.base.outputs import atomic_file
from adjudica.io.cells import SPACE, as_text, unescape_formula
from adjudica.io.common.contract import TableFormat
from adjudica.io.common.tables import Field as Field
from adjudica.io.common.tables import (
    NumberedCells,
    OutputTable,
    RawTable,
    TableRequest,
    empty_file_error,
)
from adjudica.io.files import File
from adjudica.io.registry import detect_format

FieldRow = tuple[int, dict[str, str | None]]
"""A row's line, and each field's cell: None where it is blank or the column is absent."""


def open_raw_table(
    file: File, fields: Sequence[Field], columns: Mapping[str, str] | None, headerless: bool = False
) -> RawTable:
    """Open a table in whichever format it has, and find its header."""
    request = TableRequest(file, fields, columns or {}, headerless)
    with file.open() as stream:
        if not stream.read(1) or not (table_format := detect_format(file, TableFormat)):
            raise empty_file_error(file)
    return table_format.read(file, request)


def read_rows(
    file: File, fields: Sequence[Field], columns: Mapping[str, str] | None = None
) -> Iterator[FieldRow]:
    """Yield the fields of each row that is not blank, and refuse a malformed row."""
    table = open_raw_table(file, fields, columns)
    yield from clean_rows(table, list(table.records()) if table.late_headers else table.records())
    for line, reason in table.rejected:
        remedy = "Put a cell that holds the separator in quotes."
        raise file.error(f"this row has {reason}.", remedy, line)


def rows_with_values(table: RawTable) -> Iterator[tuple[dict[str, str | None], Sequence[object]]]:
    """Yield each row's fields, and its value under every header. JSON's values keep their types."""
    if table.values:
        deque(table.records(), 0)  # Only then are all of its headers known.
    to_clean, to_keep = tee(
        table.values() if table.values else (cells for _, cells in table.records())
    )
    rows = clean_rows(
        table, ((n, [*map(as_text, row_values)]) for n, row_values in enumerate(to_clean))
    )
    numbered = enumerate(to_keep)

    def values_at(place: int) -> Sequence[object]:
        values = next(row_values for n, row_values in numbered if n == place)
        values = (
            [unescape_formula(str(value)) for value in values] if table.escapes_formulas else values
        )
        return [*values, *[None] * (len(table.headers) - len(values))]

    return ((row, values_at(place)) for place, row in rows)


def clean_rows(table: RawTable, records: Iterable[NumberedCells]) -> Iterator[FieldRow]:
    """Yield the cleaned fields of each record, and add any with too many cells to `rejected`."""
    fields, places, cleaner = table.request.fields, table.places, table.file.new_cleaner()
    present = [(f.name, places[f.name], f.verbatim, f.quoted) for f in fields if f.name in places]
    blank = dict.fromkeys(field.name for field in fields)
    width = len(table.headers)
    header = [(place, table.headers[place].strip(SPACE)) for place in places.values()]
    suspect = cleaner.empty | cleaner.doubtful
    for line, cells in records:
        if any(map(str.strip, cells[width:])):
            table.rejected.append((line, f"{len(cells)} cells under {width} headers"))
            continue
        cells = [*cells, *[""] * width] if len(cells) < width else cells
        row, is_filled = blank.copy(), False
        for name, place, verbatim, quoted in present:
            cell = unescape_formula(cells[place]) if table.escapes_formulas else cells[place]
            if not (word := cell.strip(SPACE)):
                row[name] = cell if verbatim and cell else None
                continue
            if word in suspect and not verbatim:
                if quoted and word in cleaner.doubtful:
                    cleaner.has_doubtful = True
                elif word in cleaner.empty:
                    cleaner.count("missing-values", word)
                    continue
            row[name], is_filled = cell if verbatim else word, True
        if doc_id := row.get("doc_id"):
            cleaner.record_id(doc_id)
        # Files that were joined repeat their header.
        if is_filled and any(cells[place].strip(SPACE) != name for place, name in header):
            yield line, row
    table.file.check_ids(cleaner)


def table_writers() -> dict[str, Callable[[Path, OutputTable], None]]:
    """Return the writer for each ending. They are imported here, to keep start-up quick."""
    from adjudica.io.registry import formats

    return {
        end: write
        for table_format in formats(TableFormat)
        for end, write in table_format.writers.items()
    }


def check_ending(path: Path) -> None:
    """Refuse an output path whose ending names no table format that can be written."""
    if path.suffix.lower() not in table_writers():
        remedy = f"End the name in one of {listing(table_writers())}."
        raise InputError("a table cannot be written in this form.", path=path, remedy=remedy)


def write_table(
    path: Path,
    columns: Sequence[str],
    rows: Iterable[Sequence[object] | Mapping[str, object]],
    name: str = "rows",
    *,
    private: bool = False,
) -> None:
    """Write all of the table or none. `name` is that of the sheet, or of the TinyDB table."""
    check_ending(path)
    values = ([*map(row.get, columns)] if isinstance(row, Mapping) else row for row in rows)
    with atomic_file(path, private=private) as draft:
        table_writers()[path.suffix.lower()](draft, OutputTable(name, columns, values))
