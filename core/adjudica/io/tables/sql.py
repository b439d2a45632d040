"""A user's table as a view in DuckDB.

DuckDB scans a large, regular file where it lies. Any other is read row by row into a table,
so untidy input is interpreted in one place and both ways give the same rows.
"""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice
from typing import NamedTuple

import duckdb
import msgspec
from duckdb import DuckDBPyConnection

from adjudica.base.database import (
    quote_identifier,
    run_with_progress,
    scratch_file,
    scratch_folder,
    sql_literal,
)
from adjudica.base.parallel import in_background
from adjudica.base.progress import Progress, silent
from adjudica.io.archives import ZipMember
from adjudica.io.cells import (
    LONG_NUMBER,
    MAX_LONG_IDS,
    SPACE,
    SPREADSHEET_DIGITS,
    trim_sql,
    unescape_formula_sql,
    unquote_sql,
)
from adjudica.io.common.tables import Field, RawTable
from adjudica.io.files import File
from adjudica.io.tables.lines import RowLines
from adjudica.io.tables.rows import clean_rows, open_raw_table

_IS_LONG_ID = f"""CASE WHEN strlen(doc_id) > {SPREADSHEET_DIGITS} OR contains(doc_id, '+')
    OR doc_id LIKE '_.%' THEN regexp_full_match(doc_id, '{LONG_NUMBER}') END"""
"""The pattern is slow, so it sees only the ids that could match."""

LARGE_BYTES = 2**20
"""The size above which DuckDB scans a file in place."""
_MAX_COPIED_ROWS = 250_000
"""For more, another scan is about as quick as a copy, and holds nothing in memory."""
_BATCH_BYTES = 4 * 2**20
_VIEW_NUMBERS = count()


class _Scan(NamedTuple):
    """A file that DuckDB reads in place."""

    sql: str
    """The query of its raw cells, with `row`."""
    rows: int
    summary: str | None


@dataclass(frozen=True)
class TableView:
    """A user's table as a view in DuckDB, with a way back to the lines of its file."""

    view: str
    """The name of a view with `row`, which grows down the file, and each field as VARCHAR."""
    present: Mapping[str, str]
    """The header of each field that the file has."""
    lines: Callable[[Sequence[int]], Mapping[int, int]]
    """A function that gives the line in the file of each of some rows."""
    raw_table: RawTable
    summary: str | None
    """The name of a view with `row` and the columns of the summary, if a scan made them."""
    _raw_sql_of: Callable[[str], str]
    _create_view: Callable[[str], str]

    def only(self, rows: str) -> "TableView":
        """Keep the rows in the table or view of this name, before the others cost any cleaning."""
        kept = f"FROM ({self._raw_sql_of(rows)}) SEMI JOIN {quote_identifier(rows)} USING (row)"
        return replace(self, view=self._create_view(kept))

    def drop_summary(self, connection: DuckDBPyConnection) -> None:
        """Free the memory of the summary, which cannot be used afterwards."""
        if self.summary:
            connection.execute(f"DROP TABLE {self.summary}_rows")

    def rejected(self) -> Sequence[tuple[int, str]]:
        """Return the lines that are no rows, each with its reason."""
        return self.raw_table.rejected


def open_table(
    connection: DuckDBPyConnection,
    file: File,
    fields: Sequence[Field],
    columns: Mapping[str, str] | None = None,
    summary: str = "",
    progress: Progress = silent,
) -> TableView:
    """Make a view of a table's cleaned fields. `columns` gives the user's headers for some.

    `summary` is a SELECT list over those fields. The scan that checks a large file computes it too,
    on all cores, which a query of the numbered view cannot use.
    """
    is_large = not isinstance(file.data, bytes) and file.size > LARGE_BYTES
    if is_large and isinstance(file.data, ZipMember):
        with scratch_file(connection) as copy:
            file = replace(file, data=file.data.unpacked(copy))
    table = open_raw_table(file, fields, columns)
    scan = _try_scan(connection, table, summary, progress) if is_large else None
    raw_sql = scan.sql if scan else _copy_cells(connection, table)
    if table.late_headers:
        _survey_cells(connection, table, raw_sql)
    lines = RowLines(table, scan.rows if scan else None)
    if scan and scan.summary:
        lines.prepare()

    def raw_sql_of(rows: str) -> str:
        return (scan and _copy_rows(connection, table, lines, rows)) or raw_sql

    def create_view(sql: str) -> str:
        name = f"source_{next(_VIEW_NUMBERS)}"
        if scan or table.late_headers:
            # OFFSET keeps the filter above the steps, which it would otherwise repeat.
            marked = f"{_clean_sql(table, sql)} OFFSET 0"
            sql = f"SELECT * EXCLUDE (is_row, has_word) FROM ({marked}) WHERE is_row"
        connection.execute(f"CREATE VIEW {name} AS {_with_absent_fields(table, sql)}")
        return name

    present = {name: table.headers[place].strip() for name, place in table.places.items()}
    view, summarised = create_view(raw_sql), scan.summary if scan else None
    return TableView(view, present, lines.find, table, summarised, raw_sql_of, create_view)


def _with_absent_fields(table: RawTable, sql: str) -> str:
    absent = (
        f", NULL::VARCHAR AS {quote_identifier(field.name)}"
        for field in table.request.fields
        if field.name not in table.places
    )
    return f"SELECT *{''.join(absent)} FROM ({sql})"


def _try_scan(
    connection: DuckDBPyConnection, table: RawTable, summary: str, progress: Progress
) -> _Scan | None:
    """Check every cell of a file where it lies, or return None if DuckDB cannot read it."""
    if not (call := table.scan()):
        return None
    cells, name = _cells_sql(table, call), f"summary_{next(_VIEW_NUMBERS)}" if summary else None
    is_confirmed, rows = in_background(table.confirm_scan), None
    try:
        if name:
            rows = _summarise(connection, table, cells, summary, name, progress)
        if rows is None and is_confirmed():
            rows = _survey_cells(connection, table, cells)
    except duckdb.Error as error:
        if is_confirmed() and not isinstance(error, duckdb.InvalidInputException):
            raise
    # A quote that it misreads above the body leaves it with no row, and no error.
    if not (is_confirmed() and rows):
        connection.execute(f"DROP TABLE IF EXISTS {name}_rows")
        return None
    return _Scan(f"SELECT row_number() OVER () AS row, * FROM ({cells})", rows, name)


def _summarise(
    connection: DuckDBPyConnection,
    table: RawTable,
    cells: str,
    summary: str,
    name: str,
    progress: Progress,
) -> int | None:
    """Make the view `name` of each row's summary. Count the rows, unless they need a survey.

    A query with no join keeps the file's order, so a row's place in the table is its number.
    """
    has_ids = "doc_id" in _non_verbatim(table)
    sql = f"""CREATE TABLE {name}_rows AS
        SELECT {summary}, is_row, has_word OR {_IS_LONG_ID if has_ids else "false"} AS is_odd
        FROM ({_with_absent_fields(table, _clean_sql(table, cells))})"""
    run_with_progress(connection, sql, progress, f"Reading {table.file.path.name}")
    connection.execute(f"""CREATE VIEW {name} AS
        SELECT rowid + 1 AS row, * EXCLUDE (is_row, is_odd) FROM {name}_rows WHERE is_row""")
    query = f"SELECT count(*), bool_or(is_odd) FROM {name}_rows"
    [(rows, needs_survey)] = connection.execute(query).fetchall()
    table.file.new_cleaner()
    return None if needs_survey else int(rows)


def _cells_sql(table: RawTable, call: str) -> str:
    cells = ", ".join(
        f"c{place} AS {quote_identifier(name)}" for name, place in table.places.items()
    )
    columns = ", ".join(f"c{n}" for n in range(len(table.headers)))
    return f"SELECT {cells} FROM {call} AS cells({columns})"


def _copy_rows(
    connection: DuckDBPyConnection, table: RawTable, lines: RowLines, rows: str
) -> str | None:
    """Copy the rows that a table or view names, and return the query of their fields.

    Cutting out their lines is far quicker than another scan. Return None unless each row is a line,
    and they are few.
    """
    if not table.scan_copy or lines.offset is None:
        return None
    # With the first row, the copy begins as the file does: any byte-order mark and its line end.
    wanted = f"SELECT row FROM {quote_identifier(rows)} UNION SELECT 1 ORDER BY row"
    numbers = connection.execute(wanted).fetchnumpy()["row"] + lines.offset
    if len(numbers) > _MAX_COPIED_ROWS:
        return None
    cell_table = f"cells_{next(_VIEW_NUMBERS)}"
    with scratch_folder() as folder:
        with (path := folder / "rows").open("wb") as copy:
            copy.writelines(lines.read([*range(1, lines.offset + 1), *numbers.tolist()]))
        connection.execute(
            f"""CREATE TABLE {cell_table} AS
            FROM ({wanted}) POSITIONAL JOIN ({_cells_sql(table, table.scan_copy(path))})"""
        )
    return f"FROM {cell_table}"


def _copy_cells(connection: DuckDBPyConnection, table: RawTable) -> str:
    """Copy the cells into a table, and return the query of its fields. `row` is then the line."""
    records: Iterable[tuple[int, Sequence[str | None]]]
    if table.late_headers:  # No cell's field is known yet, so SQL will clean the cells.
        records = table.records()
    else:
        rows = clean_rows(table, table.records())
        records = ((line, [row[name] for name in table.places]) for line, row in rows)
    cell_table = f"cells_{next(_VIEW_NUMBERS)}"
    connection.execute(f"CREATE TABLE {cell_table} (row BIGINT, cells VARCHAR[])")
    # One JSON parameter crosses into DuckDB far faster than a value at a time.
    for batch in _json_batches({"row": line, "cells": cells} for line, cells in records):
        connection.execute(
            f"""INSERT INTO {cell_table} SELECT unnest(
                from_json(?, '[{{"row": "BIGINT", "cells": ["VARCHAR"]}}]'), max_depth := 2)""",
            [batch],
        )
    table.records = lambda: iter(())  # Let go of a workbook's cells.
    places = table.places if table.late_headers else dict(zip(table.places, count()))
    cells = ", ".join(
        f"cells[{place + 1}] AS {quote_identifier(name)}" for name, place in places.items()
    )
    return f"SELECT row, {cells} FROM {cell_table}"


def _json_batches(rows: Iterator[object]) -> Iterator[str]:
    """Yield JSON arrays of the rows, each of a few megabytes however long the rows are."""
    batch = bytearray()
    while chunk := list(islice(rows, 20)):
        try:
            array = msgspec.json.encode(chunk)
        except UnicodeEncodeError:  # JSON can hold half of an emoji, and DuckDB cannot.
            array = json.dumps(chunk, ensure_ascii=False).encode(errors="replace")
        batch += b"," + array[1:-1]
        if len(batch) > _BATCH_BYTES:
            yield f"[{batch[1:].decode()}]"
            batch.clear()
    yield f"[{batch[1:].decode()}]"


def _survey_cells(connection: DuckDBPyConnection, table: RawTable, sql: str) -> int:
    """Log the missing values and long ids among a query's cells, and return its number of rows."""
    cleaner, cleaned = table.file.new_cleaner(), _non_verbatim(table)
    rows, ids = 0, list[str]()
    tallies = {name: Counter[str]() for name in cleaned}
    for occurrences, long_ids, words in connection.execute(_survey_sql(table, sql)).fetchall():
        rows += occurrences
        ids += long_ids or ()
        for name, word in zip(cleaned, words or (), strict=False):
            if word:
                tallies[name][word] += occurrences
    cleaner.long_ids.update(sorted(ids)[:MAX_LONG_IDS])
    table.file.check_ids(cleaner)
    for field in table.request.fields:
        for word, times in tallies.get(field.name, Counter()).items():
            if field.quoted and word in cleaner.doubtful:
                cleaner.has_doubtful = True
            elif word in cleaner.empty:
                cleaner.count("missing-values", word, times)
    return rows


def _survey_sql(table: RawTable, sql: str) -> str:
    """Return SQL that groups rows by the missing-value words in them. Most have none.

    A `histogram` for each field would make DuckDB keep a copy of the table.
    """
    cleaned, words = _non_verbatim(table), _missing_words(table)
    matches = ", ".join(
        f"if({_is_among(words, cell)}, {cell}, NULL)" for cell in map(quote_identifier, cleaned)
    )
    ids = f"min(doc_id, {MAX_LONG_IDS}) FILTER ({_IS_LONG_ID})" if "doc_id" in cleaned else "NULL"
    return f"""SELECT count(*), {ids}, if(has_word, [{matches}], NULL) AS words
        FROM ({_trim_sql(table, sql)}) GROUP BY words"""


def _clean_sql(table: RawTable, sql: str) -> str:
    """Return SQL that cleans a query's raw cells, and adds `has_word` and `is_row`.

    A blank row or a repeated header is no row.
    """
    cleaner, places, cleaned = table.file.options.new_cleaner(), table.places, _non_verbatim(table)
    quoted = [f.name for f in table.request.fields if f.quoted and f.name in cleaned]
    sql = _trim_sql(table, sql)
    sql = _map_columns(
        sql, partial(_blank_sql, cleaner.empty), (name for name in cleaned if name not in quoted)
    )
    sql = _map_columns(sql, partial(_blank_sql, cleaner.empty - cleaner.doubtful), quoted)
    headers = {
        name: sql_literal(table.headers[place].strip(SPACE)) for name, place in places.items()
    }
    is_header = " AND ".join(
        f"{quote_identifier(name)} IS NOT DISTINCT FROM {header}"
        for name, header in headers.items()
    )
    is_blank = " AND ".join(f"{quote_identifier(name)} IS NULL" for name in places)
    return f"SELECT *, if(({is_blank}) OR ({is_header}), false, true) AS is_row FROM ({sql})"


def _blank_sql(words: Collection[str], cell: str) -> str:
    return f"if({cell} = '' OR (has_word AND {_is_among(words, cell)}), NULL, {cell})"


def _is_among(words: Collection[str], cell: str) -> str:
    """Return the SQL of IN, which DuckDB would turn into a join and so lose the rows' order."""
    longest = max((len(word.encode()) for word in words), default=0)
    listed = ", ".join(map(sql_literal, sorted(words)))
    # Most short cells are numbers, which a comparison rules out far sooner than a search.
    has_digits = any(word[:1].isdigit() for word in words)
    may_be = "true" if has_digits else f"({cell} < '0' OR {cell} >= ':')"
    return f"strlen({cell}) <= {longest} AND {may_be} AND list_contains([{listed}], {cell})"


def _missing_words(table: RawTable) -> frozenset[str]:
    cleaner = table.file.options.new_cleaner()
    return (cleaner.empty | cleaner.doubtful) - {""}


def _trim_sql(table: RawTable, sql: str) -> str:
    """Return SQL that trims a query's raw cells, and adds whether one `has_word` for no value."""
    sql = _map_columns(sql, unquote_sql, table.places) if table.scan_keeps_quotes else sql
    sql = _map_columns(sql, unescape_formula_sql, table.places) if table.escapes_formulas else sql
    sql, words = _map_columns(sql, trim_sql, _non_verbatim(table)), _missing_words(table)
    tests = " OR ".join(_is_among(words, quote_identifier(name)) for name in _non_verbatim(table))
    return f"SELECT *, if({tests or 'false'}, true, false) AS has_word FROM ({sql})"


def _map_columns(sql: str, change: Callable[[str], str], names: Iterable[str]) -> str:
    """Change some columns in a subquery of their own, so that no step is computed twice."""
    changes = ", ".join(
        f"{change(quote_identifier(name))} AS {quote_identifier(name)}" for name in names
    )
    return f"SELECT * REPLACE ({changes}) FROM ({sql})" if changes else sql


def _non_verbatim(table: RawTable) -> list[str]:
    return [f.name for f in table.request.fields if f.name in table.places and not f.verbatim]
