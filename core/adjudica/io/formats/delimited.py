"""CSV and TSV files: finding the header, the separator and the meaning of quotes."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import chain, islice, tee
from pathlib import Path

from adjudica.base import limits
from adjudica.base.errors import InputError
from adjudica.io.cells import as_cell, escape_formula, unquote
from adjudica.io.common.contract import ANY_ENDING, TableFormat
from adjudica.io.common.tables import (
    TITLE_ROWS,
    NumberedCells,
    OutputTable,
    RawTable,
    TableRequest,
    empty_file_error,
)
from adjudica.io.files import File

ENDINGS = (".csv", ".tsv", ".tab", ANY_ENDING)
_SEPARATORS = "\t,;|"
_SAMPLE_LINES = 20_000
_HEADER_LINES = 20
_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_FENCE = "```"
"""The line that stands around a table which was pasted from a chat."""


def read(file: File, request: TableRequest) -> RawTable:
    """Open a delimited file as a table.

    The header is the first line that, cut at some separator, names the most wanted fields.
    """
    lines = list(islice(file.lines(), _SAMPLE_LINES))
    candidates = [
        (number, separator, *_row_at(lines, number, separator))
        for number, line in enumerate(lines[:TITLE_ROWS])
        for separator in _SEPARATORS
        if line.strip()
    ]
    if not candidates:
        raise empty_file_error(file)
    widest_first = sorted(candidates, key=lambda candidate: (candidate[0], -len(candidate[2])))
    _, separator, headers, top = max(widest_first, key=lambda candidate: request.fit(candidate[2]))
    if request.headerless:
        top, (separator, headers) = 0, _guess_separator(lines[:200])
    quoted = separator != "\t" or _quotes_hold_breaks(file, lines[top:], len(headers))

    @cache
    def is_quoted_later() -> bool:
        is_sampled = len(lines) < _SAMPLE_LINES or file.is_legacy
        return not is_sampled and _quotes_hold_breaks(
            file, islice(file.lines(), top, None), len(headers)
        )

    def records() -> Iterator[NumberedCells]:
        body = islice(file.lines(), top, None)
        rows = (
            _quoted_records(file, body, separator, top + 1)
            if quoted or is_quoted_later()
            else _unquoted_records(body, top + 1)
        )
        yield from (row for row in rows if len(row[1]) > 1 or not row[1][0].startswith(_FENCE))

    def scan() -> str | None:
        if file.encoding != "utf-8" or not _can_skip(lines[:top], separator):
            return None
        return read_csv_sql(file.disk_path)

    def read_csv_sql(path: Path) -> str:
        from adjudica.base.database import file_literal, sql_literal

        quote, columns = (
            sql_literal('"' * quoted),
            {f"c{n}": "VARCHAR" for n in range(len(headers))},
        )
        return f"""read_csv({file_literal(path)}, columns = {columns}, auto_detect = false,
            header = false, skip = {top}, delim = {sql_literal(separator)}, quote = {quote},
            escape = {quote}, hive_partitioning = false)"""

    return RawTable(
        request,
        headers,
        records,
        top,
        escapes_formulas=True,
        scan=scan,
        confirm_scan=lambda: not quoted or file.is_legacy or _has_regular_quotes(file, separator),
        scan_copy=read_csv_sql,
        scan_keeps_quotes=not quoted,
    )


def write(separator: str, path: Path, table: OutputTable) -> None:
    """Write a table, and escape the cells that a spreadsheet would run as formulas."""
    # Without a byte-order mark, Excel reads UTF-8 as Windows-1252.
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.write("\ufeff")
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(escape_formula, table.columns))
        # Most columns repeat a few values, and most cells are text.
        escape = lru_cache(maxsize=256)(escape_formula)
        writer.writerows(
            [escape(cell) if type(cell) is str else _format_value(cell) for cell in row]
            for row in table.rows
        )


def split_line(line: str, separator: str) -> list[str]:
    """Split one line into cells, as far as its first 100,000 characters go."""
    return next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])


def _can_skip(lines: Sequence[str], separator: str) -> bool:
    """Say whether DuckDB would start at the row below these lines.

    It skips rows and not lines, takes the first line's end for that of all, and sees no quote
    behind a byte-order mark.
    """
    ends = {line[len(line.rstrip("\r\n")) :] for line in lines}
    if ends not in ({"\n"}, {"\r\n"}) or {separator, '"'} & {
        *"".join(split_line(lines[0], separator)[:1])
    }:
        return False
    return all(_without_gaps(line, separator) == line for line in lines)


def _has_regular_quotes(file: File, separator: str) -> bool:
    """Say whether every quote opens a cell, closes one or is doubled, as in RFC 4180.

    DuckDB mends other quotes in its own way, and has no option to refuse them.
    """
    import numpy as np

    is_edge = np.zeros(256, bool)
    is_edge[list(f'{separator}"\r\n'.encode())] = True
    blocks, tail, seen = file.blocks(), b"\n", 0
    for block in chain([next(blocks).removeprefix(codecs.BOM_UTF8)], blocks, [b"\n"]):
        data = np.frombuffer(tail + block, np.uint8)
        quotes = np.flatnonzero(data[1:-1] == ord('"')) + 1
        opening, closing = quotes[seen % 2 :: 2], quotes[1 - seen % 2 :: 2]
        if not (is_edge[data[opening - 1]].all() and is_edge[data[closing + 1]].all()):
            return False
        tail, seen = data[-2:].tobytes(), seen + len(quotes)
    return seen % 2 == 0


def _without_gaps(line: str, separator: str) -> str | None:
    """Remove the spaces that were typed before a cell's quotes. Return None for a stray quote."""
    delimiter = re.escape(separator)
    cell = rf'(?: *{_QUOTED}|[^"{delimiter}]*)'
    if not re.fullmatch(rf"{cell}(?:{delimiter}{cell})*[\r\n]*", line):
        return None
    return re.sub(rf"(?<! ) *({_QUOTED})", r"\1", line)


def _row_at(lines: Sequence[str], index: int, separator: str) -> tuple[list[str], int]:
    """Return the cells that start on a line, and their last line from 1.

    A header may be wrapped.
    """
    if lines[index].count('"') % 2:
        reader = csv.reader(lines[index : index + _HEADER_LINES], delimiter=separator, strict=True)
        with suppress(csv.Error):
            return next(reader), index + reader.line_num
    return split_line(lines[index], separator), index + 1


def _guess_separator(lines: Sequence[str]) -> tuple[str, list[str]]:
    """Return the separator that cuts the most lines, then the most of them alike, and blank
    headers.
    """

    def widths(separator: str) -> Counter[int]:
        return Counter(n for line in lines if (n := len(split_line(line, separator))) > 1)

    def consistency(separator: str) -> tuple[int, int]:
        counts = widths(separator)
        # Prose has commas and semicolons, but no tabs.
        weight = 4 if separator == "\t" else 1
        return weight * (counts.total() + max(counts.values(), default=0)), max(counts, default=0)

    separator = max(_SEPARATORS, key=consistency)
    [(width, _)] = widths(separator).most_common(1) or [(1, 0)]
    return separator, [""] * width


def _unquoted_records(lines: Iterable[str], first: int) -> Iterator[NumberedCells]:
    for number, line in enumerate(lines, first):
        if text := line.rstrip("\r\n"):
            yield number, [unquote(cell) for cell in text.split("\t")]


def _quotes_hold_breaks(file: File, lines: Iterable[str], width: int) -> bool:
    """Say whether some row of a TSV is whole only if its quotes hold a tab or a line end.

    Otherwise quotes are not trusted, as a stray one would swallow the rows after it.
    """
    to_parse, to_count = tee(lines)
    passed = 0
    try:
        for number, cells in _quoted_records(file, to_parse, "\t", 0):
            end = number + 1 + "".join(cells).count("\n")
            row_lines, passed = list(islice(to_count, number - passed, end - passed)), end
            whole_lines = sum(line.count("\t") == width - 1 for line in row_lines)
            if len(cells) == width and whole_lines < min(len(row_lines), 2):
                return True
    except InputError:
        pass
    return False


def _quoted_records(
    file: File, lines: Iterable[str], separator: str, first: int
) -> Iterator[NumberedCells]:
    csv.field_size_limit(limits.ROW_BYTES)
    line, gap = first, f'{separator} "'

    def lines_without_gaps() -> Iterator[str]:
        """People type a space after a comma, and mean the quote behind it as a cell's."""
        for number, text in enumerate(lines, first):
            has_gap = number == line and (gap in text or text.startswith(' "'))
            yield (has_gap and _without_gaps(text, separator)) or text

    reader = csv.reader(lines_without_gaps(), delimiter=separator, strict=True)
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


def _format_value(value: object) -> object:
    return value if type(value) in (int, float) else escape_formula(as_cell(value))


_WRITERS = {".csv": partial(write, ","), ".tsv": partial(write, "\t")}
FORMAT = TableFormat("CSV or TSV", ENDINGS, read, _WRITERS)
