"""CSV and TSV files: where the header is, what parts the cells, and what quotes mean."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from adjudica.base import limits
from adjudica.base.errors import InputError
from adjudica.io.cells import flat, guard, unquote
from adjudica.io.common.contract import OTHER, TableFormat
from adjudica.io.common.tables import (
    TITLE_ROWS,
    NumberedCells,
    OutputTable,
    RawTable,
    TableRequest,
    empty_file,
)
from adjudica.io.files import File

ENDINGS = (".csv", ".tsv", ".tab", OTHER)
_SEPARATORS = "\t,;|"
_SAMPLE_LINES = 20_000
_HEADER_LINES = 20
_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_FENCE = "```"
"""It stands around a table that was pasted from a chat."""


def read(file: File, wanted: TableRequest) -> RawTable:
    """The header is the first line that, cut at some separator, names the most wanted fields."""
    lines = list(islice(file.lines(), _SAMPLE_LINES))
    candidates = [
        (number, separator, *_row_at(lines, number, separator))
        for number, line in enumerate(lines[:TITLE_ROWS])
        for separator in _SEPARATORS
        if line.strip()
    ]
    if not candidates:
        raise empty_file(file)
    widest_first = sorted(candidates, key=lambda each: (each[0], -len(each[2])))
    _, separator, headers, top = max(widest_first, key=lambda each: wanted.fit(each[2]))
    if wanted.headerless:
        top, (separator, headers) = 0, _steadiest(lines[:200])
    quoted = separator != "\t" or _quotes_hold_breaks(file, lines[top:], len(headers))

    def records() -> Iterator[NumberedCells]:
        body = islice(file.lines(), top, None)
        rows = _quoted_records(file, body, separator, top + 1) if quoted else _tabbed(body, top + 1)
        return (row for row in rows if len(row[1]) > 1 or not row[1][0].startswith(_FENCE))

    def scan() -> str:
        from adjudica.base.database import file_literal, literal

        mark, columns = literal('"' * quoted), {f"c{n}": "VARCHAR" for n in range(len(headers))}
        return f"""read_csv({file_literal(file.path)}, columns = {columns}, auto_detect = false,
            header = false, skip = {top}, delim = {literal(separator)}, quote = {mark},
            escape = {mark}, hive_partitioning = false)"""

    own = scan if file.encoding == "utf-8" and _can_skip(lines[:top], separator) else None
    return RawTable(
        wanted, headers, records, top, guarded=True, scan=own, scan_keeps_quotes=not quoted
    )


def _can_skip(lines: Sequence[str], separator: str) -> bool:
    """Whether DuckDB would start at the row below these lines.

    It skips rows and not lines, takes the first line's end for that of all, and sees no quote
    behind a byte-order mark.
    """
    ends = {line[len(line.rstrip("\r\n")) :] for line in lines}
    if ends not in ({"\n"}, {"\r\n"}) or {separator, '"'} & {
        *"".join(cells_of(lines[0], separator)[:1])
    }:
        return False
    return all(_without_gaps(line, separator) == line for line in lines)


def _without_gaps(line: str, separator: str) -> str | None:
    """Without the spaces that were typed before a cell's quotes. None if any quote is astray."""
    mark = re.escape(separator)
    cell = rf'(?: *{_QUOTED}|[^"{mark}]*)'
    if not re.fullmatch(rf"{cell}(?:{mark}{cell})*[\r\n]*", line):
        return None
    return re.sub(rf"(?<! ) *({_QUOTED})", r"\1", line)


def _row_at(lines: Sequence[str], index: int, separator: str) -> tuple[list[str], int]:
    """The cells that start on a line, and their last line from 1. A header may be wrapped."""
    if lines[index].count('"') % 2:
        reader = csv.reader(lines[index : index + _HEADER_LINES], delimiter=separator, strict=True)
        with suppress(csv.Error):
            return next(reader), index + reader.line_num
    return cells_of(lines[index], separator), index + 1


def _steadiest(lines: Sequence[str]) -> tuple[str, list[str]]:
    """The separator that cuts the most lines, then the most of them alike, and blank headers."""

    def widths(separator: str) -> Counter[int]:
        return Counter(n for line in lines if (n := len(cells_of(line, separator))) > 1)

    def steadiness(separator: str) -> tuple[int, int]:
        found = widths(separator)
        # Prose has commas and semicolons, but no tabs.
        weight = 4 if separator == "\t" else 1
        return weight * (found.total() + max(found.values(), default=0)), max(found, default=0)

    separator = max(_SEPARATORS, key=steadiness)
    [(width, _)] = widths(separator).most_common(1) or [(1, 0)]
    return separator, [""] * width


def _tabbed(lines: Iterable[str], first: int) -> Iterator[NumberedCells]:
    for number, line in enumerate(lines, first):
        if text := line.rstrip("\r\n"):
            yield number, [unquote(cell) for cell in text.split("\t")]


def cells_of(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])


def _quotes_hold_breaks(file: File, lines: Sequence[str], width: int) -> bool:
    """Whether some row of a TSV is whole only if its quotes hold a tab or a line end.

    Otherwise quotes are not trusted, as a stray one would swallow the rows after it.
    """
    try:
        for number, cells in _quoted_records(file, lines, "\t", 0):
            own = lines[number : number + 1 + sum(cell.count("\n") for cell in cells)]
            whole_lines = sum(line.count("\t") == width - 1 for line in own)
            if len(cells) == width and whole_lines < min(len(own), 2):
                return True
    except InputError:
        pass
    return False


def _quoted_records(
    file: File, lines: Iterable[str], sep: str, first: int
) -> Iterator[NumberedCells]:
    csv.field_size_limit(limits.ROW_BYTES)
    line, gap = first, f'{sep} "'

    def closed_up() -> Iterator[str]:
        """People type a space after a comma, and DuckDB takes the quote behind it as a cell's."""
        for number, text in enumerate(lines, first):
            has_gap = number == line and (gap in text or text.startswith(' "'))
            yield (has_gap and _without_gaps(text, sep)) or text

    reader = csv.reader(closed_up(), delimiter=sep, strict=True)
    try:
        for cells in reader:
            if cells:
                yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise file.too_long(line) from None
        problem = "a quote opens a cell in this row, and none closes it at the cell's end."
        remedy = 'Put the whole cell in quotes, and write each quote inside it as "".'
        raise file.error(problem, remedy, line) from None


def write(separator: str, path: Path, table: OutputTable) -> None:
    # Without a byte-order mark, Excel reads UTF-8 as Windows-1252.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(guard, table.columns))
        writer.writerows(map(_cell, row) for row in table.rows)


def _cell(value: object) -> object:
    if type(value) is str:
        return guard(value)
    return value if type(value) in (int, float) else guard(flat(value))


_WRITERS = {".csv": partial(write, ","), ".tsv": partial(write, "\t")}
FORMAT = TableFormat("CSV or TSV", ENDINGS, read, _WRITERS)
