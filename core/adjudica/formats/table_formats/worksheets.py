"""A workbook's sheets, with their cells as a person sees them."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from xml.etree.ElementTree import Element

from adjudica.formats.archives import check_expansion
from adjudica.formats.files import File
from adjudica.formats.shared.cells import as_text
from adjudica.formats.syntax import parse_xml

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ODF = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class Merge(NamedTuple):
    """Cells of one column that show as one. All count from 0."""

    column: int
    top: int
    bottom: int


class Worksheet:
    def __init__(self, sheet: "CalamineSheet", hidden: bool, merges: Sequence[Merge]) -> None:
        self.name, self.hidden, self._sheet, self._merges = sheet.name, hidden, sheet, merges

    def __str__(self) -> str:
        return f"{self.name} (hidden)" if self.hidden else self.name

    @cached_property
    def rows(self) -> list[list[str]]:
        """A merged cell counts in each of its rows, but a title is not spread over its columns."""
        rows = [[*map(as_text, row)] for row in self._sheet.to_python(skip_empty_area=False)]
        for column, top, bottom in self._merges:
            for row in rows[top + 1 : bottom + 1]:
                row[column : column + 1] = rows[top][column : column + 1]
        return rows


def worksheets(file: File) -> list[Worksheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    check_expansion(file.path)
    try:
        with CalamineWorkbook.from_path(file.path) as book:
            sheets = [
                (book.get_sheet_by_name(each.name), each.visible != SheetVisibleEnum.Visible)
                for each in book.sheets_metadata
                if each.typ == SheetTypeEnum.WorkSheet
            ]
    except CalamineError as error:
        problem = f"this workbook does not open ({error})."
        raise file.error(problem, "Save it again as .xlsx.") from None
    odf = _odf_merges(file) if file.ending == ".ods" else {}
    return [Worksheet(each, hidden, odf.get(each.name) or _merges(each)) for each, hidden in sheets]


def _merges(sheet: "CalamineSheet") -> list[Merge]:
    return [Merge(left, top, bottom) for (top, left), (bottom, _) in sheet.merged_cell_ranges or ()]


def _odf_merges(file: File) -> dict[str, list[Merge]]:
    """Calamine gives those of Excel's formats alone."""
    with zipfile.ZipFile(file.path) as archive:
        content = archive.read("content.xml")
    if b"number-rows-spanned" not in content:
        return {}
    return {
        table.get(f"{_ODF}name", ""): [
            Merge(column, top, top + height - 1)
            for top, row in _numbered(table.iter(f"{_ODF}table-row"), "rows")
            for column, cell in _numbered(row, "columns")
            if (height := _count(cell, "rows-spanned")) > 1
        ]
        for table in parse_xml(content, file.path).iter(f"{_ODF}table")
    }


def _numbered(elements: Iterable[Element], unit: str) -> Iterator[tuple[int, Element]]:
    place = 0
    for element in elements:
        yield place, element
        place += _count(element, f"{unit}-repeated")


def _count(element: Element, what: str) -> int:
    stated = element.get(f"{_ODF}number-{what}", "")
    return int(stated) if stated.isdecimal() else 1
