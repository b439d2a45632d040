"""Reading a table that a user saved, row by row."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import tee
from pathlib import Path

from adjudica.base.errors import InputError, listing
from adjudica.base.outputs import replacing
from adjudica.io.cells import SPACE, as_text, unguard
from adjudica.io.common.contract import TableFormat
from adjudica.io.common.tables import Field as Field
from adjudica.io.common.tables import NumberedCells, OutputTable, RawTable, TableRequest, empty_file
from adjudica.io.files import File
from adjudica.io.registry import format_of
from adjudica.model.event import DYAD

FieldRow = tuple[int, dict[str, str | None]]
"""A row's line, and each field's cell: None where it is blank or the column is absent."""


def open_grid(
    file: File, fields: Sequence[Field], columns: Mapping[str, str] | None, headerless: bool = False
) -> RawTable:
    wanted = TableRequest(file, fields, columns or {}, headerless)
    with file.open() as stream:
        if not stream.read(1) or not (form := format_of(file, TableFormat)):
            raise empty_file(file)
    return form.read(file, wanted)


def read_rows(
    file: File, fields: Sequence[Field], columns: Mapping[str, str] | None = None
) -> Iterator[FieldRow]:
    """Give the rows that hold something, and refuse a malformed one."""
    grid = open_grid(file, fields, columns)
    yield from rows_of(grid, list(grid.records()) if grid.late_headers else grid.records())
    for line, reason in grid.rejected:
        remedy = "Put a cell that holds the separator in quotes."
        raise file.error(f"this row has {reason}.", remedy, line)


def whole_rows(grid: RawTable) -> Iterator[tuple[dict[str, str | None], Sequence[object]]]:
    """Each row's fields, and its value under every header. JSON's values keep their types."""
    if grid.values:
        deque(grid.records(), 0)  # Only then are all of its headers known.
    given, kept = tee(grid.values() if grid.values else (cells for _, cells in grid.records()))
    rows = rows_of(grid, ((n, [*map(as_text, each)]) for n, each in enumerate(given)))
    numbered = enumerate(kept)

    def values_at(place: int) -> Sequence[object]:
        values = next(each for n, each in numbered if n == place)
        values = [unguard(str(each)) for each in values] if grid.guarded else values
        return [*values, *[None] * (len(grid.headers) - len(values))]

    return ((row, values_at(place)) for place, row in rows)


def rows_of(grid: RawTable, records: Iterable[NumberedCells]) -> Iterator[FieldRow]:
    fields, places, cleaner = grid.wanted.fields, grid.places, grid.wanted.file.new_cleaner()
    present = [(f.name, places[f.name], f.verbatim) for f in fields if f.name in places]
    blank = dict.fromkeys(field.name for field in fields)
    width = len(grid.headers)
    header = [(place, grid.headers[place].strip(SPACE)) for place in places.values()]
    suspect = cleaner.empty | cleaner.doubtful
    for line, cells in records:
        if any(map(str.strip, cells[width:])):
            grid.rejected.append((line, f"{len(cells)} cells under {width} headers"))
            continue
        cells = [*cells, *[""] * width] if len(cells) < width else cells
        row, is_filled = blank.copy(), False
        for name, place, verbatim in present:
            cell = unguard(cells[place]) if grid.guarded else cells[place]
            if not (word := cell.strip(SPACE)):
                row[name] = cell if verbatim and cell else None
                continue
            if word in suspect and not verbatim:
                if word in cleaner.empty:
                    cleaner.missing[word] += 1
                    continue
                if name in DYAD:
                    cleaner.kept[word] += 1
            row[name], is_filled = cell if verbatim else word, True
        if doc_id := row.get("doc_id"):
            cleaner.see_id(doc_id)
        # Files that were joined repeat their header.
        if is_filled and any(cells[place].strip(SPACE) != name for place, name in header):
            yield line, row


def writers() -> dict[str, Callable[[Path, OutputTable], None]]:
    """By ending. Imported on use, or judging and reports would wait for every format."""
    from adjudica.io.registry import formats

    return {end: write for form in formats(TableFormat) for end, write in form.writers.items()}


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in writers():
        remedy = f"End the name in one of {listing(writers())}."
        raise InputError("a table cannot be written in this form.", path=path, remedy=remedy)


def write_table(
    path: Path,
    columns: Sequence[str],
    rows: Iterable[Sequence[object] | Mapping[str, object]],
    name: str = "rows",
) -> None:
    """Write all of the table or none. `name` is that of the sheet, or of the TinyDB table."""
    check_ending(path)
    values = ([*map(row.get, columns)] if isinstance(row, Mapping) else row for row in rows)
    with replacing(path) as draft:
        writers()[path.suffix.lower()](draft, OutputTable(name, columns, values))
