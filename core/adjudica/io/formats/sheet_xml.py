"""What Calamine does not tell of a workbook in time, read from its XML: merged and stray cells."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial, reduce
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element

from adjudica.base import limits
from adjudica.io.files import File, parse_xml

_ODF = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODF_FAR_VALUE = re.compile(
    rb'rows-repeated="\d{4,}"(?:(?!</table:table>).)*?value-type', re.DOTALL
)
_FILLED_CELL = re.compile(rb'c (?:[^<>]* )?r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)><(?!/)')
"""A cell of .xlsx that holds something, and is not only formatted."""


class Merge(NamedTuple):
    """Cells of one column that show as one. All count from 0."""

    column: int
    top: int
    bottom: int


class _Extent(NamedTuple):
    """The last row and column of a sheet that hold something, and how many cells do."""

    rows: int = 0
    columns: int = 0
    cells: int = 0

    def joined(self, other: "_Extent") -> "_Extent":
        rows, columns = max(self.rows, other.rows), max(self.columns, other.columns)
        return _Extent(rows, columns, self.cells + other.cells)


def check_stray_cells(file: File) -> None:
    """Refuse a sheet with a cell far from the rest, as Calamine holds all the blanks between."""
    for rows, columns, cells in _extents(file):
        if rows * columns > max(limits.BLANK_CELLS, 100 * cells):
            raise file.error(
                f"a sheet has only {cells:,} filled cells, but they reach row {rows:,} and "
                f"column {columns:,}.",
                "Delete the stray cells, which Ctrl+End leads to, or save the table as CSV.",
            )


def odf_merges(file: File) -> dict[str, list[Merge]]:
    """Read the merged cells of an .ods file, as Calamine gives those of Excel's formats alone."""
    with zipfile.ZipFile(file.path) as archive:
        content = archive.read("content.xml")
    if b"number-rows-spanned" not in content:
        return {}
    return {
        table.get(f"{_ODF}name", ""): [
            Merge(column, top, top + height - 1)
            for top, column, cell in _odf_cells(table)
            if (height := _odf_count(cell, "rows-spanned")) > 1
        ]
        for table in parse_xml(content, file.path).iter(f"{_ODF}table")
    }


def _extents(file: File) -> Iterator[_Extent]:
    """Yield the extent of each sheet. A damaged file, or a binary one, is left to Calamine."""
    errors = zipfile.BadZipFile, zlib.error, OSError, RuntimeError
    with suppress(*errors), zipfile.ZipFile(file.path) as archive:
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    yield _excel_extent(sheet)
            elif name == "content.xml" and _ODF_FAR_VALUE.search(content := archive.read(name)):
                yield from map(_odf_extent, parse_xml(content, file.path).iter(f"{_ODF}table"))


def _excel_extent(sheet: IO[bytes]) -> _Extent:
    """Go by the cells' own addresses, since a sheet's stated dimension counts formatted blanks."""
    extent, tail = _Extent(), b""
    for block in iter(partial(sheet.read, 2**20), b""):
        if cells := _FILLED_CELL.findall(tail + block):
            columns, rows = map(set, zip(*cells, strict=True))
            extent = extent.joined(
                _Extent(max(map(int, rows)), max(map(_column_number, columns)), len(cells))
            )
        tail = block[-200:]  # An address may lie across two blocks.
    return extent


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _odf_extent(table: Element) -> _Extent:
    cells = (
        _Extent(row + 1, column + 1, 1) for row, column, cell in _odf_cells(table) if len(cell)
    )
    return reduce(_Extent.joined, cells, _Extent())


def _odf_cells(table: Element) -> Iterator[tuple[int, int, Element]]:
    for top, row in _with_positions(table.iter(f"{_ODF}table-row"), "rows"):
        yield from ((top, column, cell) for column, cell in _with_positions(row, "columns"))


def _with_positions(elements: Iterable[Element], unit: str) -> Iterator[tuple[int, Element]]:
    place = 0
    for element in elements:
        yield place, element
        place += _odf_count(element, f"{unit}-repeated")


def _odf_count(element: Element, what: str) -> int:
    stated = element.get(f"{_ODF}number-{what}", "")
    return int(stated) if stated.isdecimal() else 1
