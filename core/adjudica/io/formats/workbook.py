"""Excel and OpenDocument workbooks: choosing among their sheets, and writing .xlsx."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

from adjudica.base.errors import AmbiguousInputError, InputError, listing
from adjudica.io.archives import check_expansion
from adjudica.io.cells import as_cell, as_text
from adjudica.io.common.contract import TableFormat
from adjudica.io.common.tables import (
    TITLE_ROWS,
    NumberedCells,
    OutputTable,
    RawTable,
    TableRequest,
    empty_file_error,
    header_key,
    looks_like_header,
)
from adjudica.io.files import File
from adjudica.io.formats.sheet_xml import Merge, check_stray_cells, odf_merges

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ALL_SHEETS = "*"
_SHEET_ROWS, _SHEET_CELL = 1_048_576, 32_767


class Worksheet:
    """One sheet of a workbook, whose cells are read on first use."""

    def __init__(self, sheet: "CalamineSheet", hidden: bool, merges: Sequence[Merge]) -> None:
        self.name, self.hidden, self._sheet, self._merges = sheet.name, hidden, sheet, merges

    def __str__(self) -> str:
        return f"{self.name} (hidden)" if self.hidden else self.name

    @cached_property
    def rows(self) -> list[list[str]]:
        """Its cells as text.

        A merged cell counts in each of its rows, but only in its first column.
        """
        rows = [[*map(as_text, row)] for row in self._sheet.to_python(skip_empty_area=False)]
        for column, top, bottom in self._merges:
            for row in rows[top + 1 : bottom + 1]:
                row[column : column + 1] = rows[top][column : column + 1]
        return rows


class _SheetTable(NamedTuple):
    sheet: Worksheet
    line: int
    """The line of the header, or 0."""
    headers: Sequence[str]
    fit: tuple[bool, int]

    @property
    def width(self) -> int:
        return max(sum(map(bool, row)) for row in self.sheet.rows[: self.line + TITLE_ROWS])

    def could_replace(self, best: "_SheetTable") -> bool:
        """Say whether it has most of the best table's fields, or is as wide and has no header."""
        is_continuation = self.width >= best.width and not looks_like_header(self.headers)
        return 2 * self.fit[1] > best.fit[1] or is_continuation


def read(file: File, request: TableRequest) -> RawTable:
    """Read the sheets that were asked for, or else the one visible sheet that has the table."""
    sheets, log = _open_worksheets(file), file.options.log
    named = _requested_sheets(file, sheets)
    visible = [sheet for sheet in sheets if not sheet.hidden]
    tables = [table for sheet in named or visible if (table := _find_table(sheet, request))]
    if sheets[1:]:
        hint = f"Its sheets are {listing(sheets, 20)}. Choose with --sheet."
        log.hints[file.log_key] = hint
    if not tables:
        raise empty_file_error(file)
    best = max(tables, key=lambda table: table.fit)
    alike = [t for t in tables if 2 * t.fit[1] > best.fit[1] or t.width >= best.width]
    asked = file.options.sheets_of(file.owner)
    if stars := [option for option, name in asked.items() if name == _ALL_SHEETS]:
        log.used_sheets.update(stars)
    if named:
        _check_absent_sheets(file, request, sheets, named, best)
    elif stars:
        tables = alike
    elif asked and alike[1:]:
        raise _no_sheet_error(file, list(asked.values()))
    else:
        _check_unread_sheets(file, best, [table for table in alike if table is not best])
        tables = [best]
    return _concatenate(file, request, tables)


@contextmanager
def _new_workbook(path: Path) -> Iterator[Any]:
    """Yield a workbook to fill. A full disk raises OSError, as it does for any other format."""
    import xlsxwriter

    # XlsxWriter leaves its zip open after a failure, which on a file would fail again at exit.
    packed = io.BytesIO()
    with TemporaryDirectory() as scratch:
        try:
            with xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": scratch}) as book:
                yield book
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    path.write_bytes(packed.getvalue())


def write(path: Path, table: OutputTable) -> None:
    """Write a table as one sheet of an .xlsx file, with text that stays text."""
    with _new_workbook(path) as book:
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
                cell = as_cell(value)
                if number >= _SHEET_ROWS or len(cell) > _SHEET_CELL:
                    problem = f"Row {number:,} is more than a workbook can hold."
                    raise InputError(problem, remedy="Write the table as .csv or .jsonl.")
                if type(value) in (int, float):
                    sheet.write_number(number, place, value, plain)
                elif cell:
                    sheet.write_string(number, place, cell, text)


def _open_worksheets(file: File) -> list[Worksheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    check_expansion(file.path)
    if not file.is_legacy:
        check_stray_cells(file)
    is_odf = file.ending == ".ods"
    try:
        with CalamineWorkbook.from_path(file.path) as book:
            sheets = [
                (
                    book.get_sheet_by_name(sheet.name, load_merged_cells=not is_odf),
                    sheet.visible != SheetVisibleEnum.Visible,
                )
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
            ]
    except CalamineError as error:
        problem = f"this workbook does not open ({error})."
        raise file.error(problem, "Save it again as .xlsx.") from None
    odf = odf_merges(file) if is_odf else {}
    return [
        Worksheet(sheet, hidden, odf.get(sheet.name, ()) if is_odf else _excel_merges(sheet))
        for sheet, hidden in sheets
    ]


def _excel_merges(sheet: "CalamineSheet") -> list[Merge]:
    return [Merge(left, top, bottom) for (top, left), (bottom, _) in sheet.merged_cell_ranges or ()]


def _requested_sheets(file: File, sheets: Sequence[Worksheet]) -> list[Worksheet]:
    by_name = {sheet.name.strip().casefold(): sheet for sheet in sheets}
    asked = file.options.sheets_of(file.owner)
    matches = {
        o: by_name[key] for o, n in asked.items() if (key := n.strip().casefold()) in by_name
    }
    file.options.log.used_sheets.update(matches)
    return [sheet for sheet in sheets if sheet in matches.values()]


def _no_sheet_error(file: File, names: Sequence[str]) -> InputError:
    remedy = f"For this input alone, write --sheet {file.owner}:SHEET." if file.owner else None
    return file.error(f"there is no sheet {listing(map(repr, names))}.", remedy)


def _check_absent_sheets(
    file: File,
    request: TableRequest,
    sheets: Sequence[Worksheet],
    named: Sequence[Worksheet],
    best: _SheetTable,
) -> None:
    """Refuse a name that this workbook lacks, if it may be a slip for a sheet that goes unread."""
    names = {sheet.name.strip().casefold() for sheet in sheets} | {_ALL_SHEETS}
    asked = file.options.sheets_of(file.owner).values()
    absent = [name for name in asked if name.strip().casefold() not in names]
    unread = (_find_table(s, request) for s in sheets if not s.hidden and s not in named)
    if absent and not file.is_legacy and any(t and t.could_replace(best) for t in unread):
        raise _no_sheet_error(file, absent)


def _check_unread_sheets(file: File, best: _SheetTable, others: Sequence[_SheetTable]) -> None:
    """Refuse to choose among sheets that could each be the table, and name any other table."""
    if not file.is_legacy and (rivals := [t for t in others if t.could_replace(best)]):
        names = listing(repr(table.sheet.name) for table in (best, *rivals))
        del file.options.log.hints[file.log_key]  # It would only repeat the remedy.
        raise AmbiguousInputError(
            f"the sheets {names} could each hold its table.",
            path=file.path,
            remedy=f"Give --sheet NAME for each one to read, or --sheet '{_ALL_SHEETS}' for all.",
        )
    unread = listing(repr(table.sheet.name) for table in others)
    file.options.log.unread_sheets[file.log_key] = unread and (
        f"{file.path}: the sheet {best.sheet.name!r} was read, as its columns fit best, and not "
        f"{unread}. --sheet chooses another."
    )


def _find_table(sheet: Worksheet, request: TableRequest) -> _SheetTable | None:
    rows = [(line, row) for line, row in enumerate(sheet.rows[:TITLE_ROWS], 1) if any(row)]
    if not rows:
        return None
    if request.headerless:
        return _SheetTable(sheet, 0, [], (True, len(sheet.rows)))
    line, headers = max(rows, key=lambda row: request.fit(row[1]))
    return _SheetTable(sheet, line, headers, request.fit(headers))


def _concatenate(file: File, request: TableRequest, tables: Sequence[_SheetTable]) -> RawTable:
    """Stack the tables under the first one's headers. Lines are counted on through them."""
    first, *following = tables
    orders = [None, *(_column_order(file, request, first, table) for table in following)]
    if following:
        names = listing(table.sheet.name for table in tables)
        file.options.log.hints[file.log_key] = f"Lines are counted on through the sheets {names}."

    def records() -> Iterator[NumberedCells]:
        above = 0
        for table, order in zip(tables, orders, strict=True):
            for line, row in enumerate(table.sheet.rows[table.line :], above + table.line + 1):
                yield line, ["" if at is None else row[at] for at in order] if order else row
            above += len(table.sheet.rows)

    return RawTable(request, first.headers, records, first.line)


def _column_order(
    file: File, request: TableRequest, first: _SheetTable, table: _SheetTable
) -> list[int | None] | None:
    """Return where the first table's columns stand in another, or None if in the same places."""
    first_keys, other_keys = ([*map(header_key, part.headers)] for part in (first, table))
    if first_keys == other_keys:
        return None
    if odd := sorted(filter(request.may_take, {*first_keys} ^ {*other_keys})):
        spelled = {header_key(header): header for header in (*first.headers, *table.headers)}
        problem = (
            f"of the sheets {first.sheet.name!r} and {table.sheet.name!r}, only one has the "
            f"header {spelled[odd[0]]!r}."
        )
        raise file.error(problem, "Give them the same headers, or choose one with --sheet.")
    return [
        other_keys.index(header) if header and header in other_keys else None
        for header in first_keys
    ]


FORMAT = TableFormat("workbook", ENDINGS, read, {".xlsx": write})
