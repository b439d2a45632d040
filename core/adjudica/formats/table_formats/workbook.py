"""Spreadsheets' own files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from adjudica.base.errors import InputError, listing
from adjudica.formats.files import File
from adjudica.formats.shared.cells import flat
from adjudica.formats.shared.contract import TableFormat
from adjudica.formats.shared.grid import (
    TITLE_ROWS,
    NumberedCells,
    OutputTable,
    RawTable,
    TableRequest,
    bare,
    empty_file,
)
from adjudica.formats.shared.table_reading import table_reading
from adjudica.formats.table_formats.worksheets import Worksheet, worksheets

ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_EVERY = "*"
_SHEET_ROWS, _SHEET_CELL = 1_048_576, 32_767


class _SheetTable(NamedTuple):
    sheet: Worksheet
    line: int
    """That of the header, or 0."""
    headers: Sequence[str]
    fit: tuple[bool, int]

    @property
    def width(self) -> int:
        return max(sum(map(bool, row)) for row in self.sheet.rows[: self.line + TITLE_ROWS])


def read(file: File, wanted: TableRequest) -> RawTable:
    """Read the sheets that were asked for, or else the first visible one of those that fit best."""
    sheets, reading = worksheets(file), table_reading()
    named = _named(file, sheets)
    visible = [each for each in sheets if not each.hidden]
    tables = [table for each in named or visible if (table := _table(each, wanted))]
    if sheets[1:]:
        hint = f"Its sheets are {listing(sheets, 20)}. Choose with --sheet."
        reading.hints[file.whose] = hint
    if not tables:
        raise empty_file(file)
    best = max(tables, key=lambda table: table.fit)
    alike = [t for t in tables if 2 * t.fit[1] > best.fit[1] or t.width >= best.width]
    if not named:
        asked = reading.sheets_of(file.owner)
        stars = [option for option, name in asked.items() if name == _EVERY]
        reading.sheets_met.update(stars)
        if asked and not stars and alike[1:]:
            raise _no_sheet(file, list(asked.values()))
        tables = alike if stars else [best]
        reading.other_sheets[file.whose] = "" if stars else _left_out(file, best, alike)
    return _joined(file, wanted, tables)


def _named(file: File, sheets: Sequence[Worksheet]) -> list[Worksheet]:
    reading, by_name = table_reading(), {each.name.strip().casefold(): each for each in sheets}
    asked = reading.sheets_of(file.owner)
    found = {o: by_name[key] for o, n in asked.items() if (key := n.strip().casefold()) in by_name}
    reading.sheets_met.update(found)
    return [each for each in sheets if each in found.values()]


def _no_sheet(file: File, names: Sequence[str]) -> InputError:
    remedy = f"For this input alone, write --sheet {file.owner}:SHEET." if file.owner else None
    return file.error(f"there is no sheet {listing(map(repr, names))}.", remedy)


def _left_out(file: File, best: _SheetTable, alike: Sequence[_SheetTable]) -> str:
    others = listing(repr(table.sheet.name) for table in alike if table is not best)
    return others and (
        f"{file.path}: only the sheet {best.sheet.name!r} was read, and not {others}. Choose with "
        f"--sheet, once for each, or give --sheet '{_EVERY}' for all of these."
    )


def _table(sheet: Worksheet, wanted: TableRequest) -> _SheetTable | None:
    rows = [(line, row) for line, row in enumerate(sheet.rows[:TITLE_ROWS], 1) if any(row)]
    if not rows:
        return None
    if wanted.headerless:
        return _SheetTable(sheet, 0, [], (True, len(sheet.rows)))
    line, headers = max(rows, key=lambda each: wanted.fit(each[1]))
    return _SheetTable(sheet, line, headers, wanted.fit(headers))


def _joined(file: File, wanted: TableRequest, tables: Sequence[_SheetTable]) -> RawTable:
    """One below the other, under the first one's headers. Lines are counted on through them."""
    first, *rest = tables
    orders = [None, *(_order(file, wanted, first, table) for table in rest)]
    if rest:
        names = listing(table.sheet.name for table in tables)
        table_reading().hints[file.whose] = f"Lines are counted on through the sheets {names}."

    def records() -> Iterator[NumberedCells]:
        above = 0
        for table, order in zip(tables, orders, strict=True):
            for line, row in enumerate(table.sheet.rows[table.line :], above + table.line + 1):
                yield line, ["" if at is None else row[at] for at in order] if order else row
            above += len(table.sheet.rows)

    return RawTable(wanted, first.headers, records, first.line)


def _order(
    file: File, wanted: TableRequest, first: _SheetTable, table: _SheetTable
) -> list[int | None] | None:
    """Where each of the first table's columns stands in another, unless in the same place."""
    ours, theirs = ([*map(bare, each.headers)] for each in (first, table))
    if ours == theirs:
        return None
    if odd := sorted(filter(wanted.may_take, {*ours} ^ {*theirs})):
        spelled = {bare(header): header for header in (*first.headers, *table.headers)}
        problem = (
            f"of the sheets {first.sheet.name!r} and {table.sheet.name!r}, only one has the "
            f"header {spelled[odd[0]]!r}."
        )
        raise file.error(problem, "Give them the same headers, or choose one with --sheet.")
    return [theirs.index(header) if header and header in theirs else None for header in ours]


def write(path: Path, table: OutputTable) -> None:
    import xlsxwriter

    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet(table.name)
        # The text format keeps 020 whole even when somebody edits the cell.
        text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
        for place, column in enumerate(table.columns):
            sheet.set_column(place, place, 70 if column.endswith("text") else 18, text)
            sheet.write_string(0, place, column, bold)
        sheet.freeze_panes(1, 0)
        plain = book.add_format()
        for number, row in enumerate(table.rows, 1):
            for place, value in enumerate(row):
                cell = flat(value)
                if number >= _SHEET_ROWS or len(cell) > _SHEET_CELL:
                    problem = f"Row {number:,} is more than a workbook can hold."
                    raise InputError(problem, remedy="Write the table as .csv or .jsonl.")
                if type(value) in (int, float):
                    sheet.write_number(number, place, value, plain)
                elif cell:
                    sheet.write_string(number, place, cell, text)


FORMAT = TableFormat("workbook", ENDINGS, read, {".xlsx": write})
