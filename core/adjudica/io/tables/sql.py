"""A user's table as a view in DuckDB.

DuckDB scans a large, regular file where it lies. Any other is read row by row into a table,
so untidy input is interpreted in one place and both ways give the same rows.
"""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb
import msgspec
import numpy as np
from duckdb import DuckDBPyConnection

from adjudica.base.database import quote_identifier, sql_literal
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
from adjudica.io.tables.lines import RowLines, read_lines
from adjudica.io.tables.rows import clean_rows, open_raw_table
from adjudica.model.event import SCORE_WORDS

_LONG_IDS = f"""min(doc_id, {MAX_LONG_IDS}) FILTER (CASE WHEN strlen(doc_id) > {SPREADSHEET_DIGITS}
    OR contains(doc_id, '+') OR doc_id LIKE '_.%'
    THEN regexp_full_match(doc_id, '{LONG_NUMBER}') END)"""
"""The SQL that collects long ids. The pattern is slow, so it sees only those that could match."""

LARGE_BYTES = 2**20
"""The size above which DuckDB scans a file in place."""
_SHARD_ROWS = 2**13
"""How many consecutive rows go to one shard."""
_BATCH_BYTES = 4 * 2**20
_VIEW_NUMBERS = count()


class _Survey(NamedTuple):
    """What one pass over a table's cells showed."""

    rows: int
    dirty: Collection[str]
    """The fields in which cleaning changes some cell. The others are spared it."""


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
    _raw_sql: str
    _raw_sql_of: Callable[[str], str]
    _create_view: Callable[[str], str]
    _is_scanned: bool

    def only(self, rows: str) -> "TableView":
        """Keep the rows in the table or view of this name, before the others cost any cleaning."""
        kept = f"FROM ({self._raw_sql_of(rows)}) SEMI JOIN {quote_identifier(rows)} USING (row)"
        return replace(self, view=self._create_view(kept))

    def shards(self, shard_count: int) -> Sequence["TableView"]:
        """Split it into shards to be worked on in parallel, which together have every row once.

        A scan that numbers its rows keeps all work on them on one core. So each shard scans the
        whole file, which is quick, and drops the rows of the others.
        """
        if shard_count < 2 or not self._is_scanned:
            return [self]
        views = (
            self._create_view(
                f"FROM ({self._raw_sql}) WHERE row // {_SHARD_ROWS} % {shard_count} = {n}"
            )
            for n in range(shard_count)
        )
        return [replace(self, view=view) for view in views]

    def rejected(self) -> Sequence[tuple[int, str]]:
        """Return the lines that are no rows, each with its reason."""
        return self.raw_table.rejected


def open_table(
    connection: DuckDBPyConnection,
    file: File,
    fields: Sequence[Field],
    columns: Mapping[str, str] | None = None,
) -> TableView:
    """Make a view of a table's cleaned fields. `columns` gives the user's headers for some."""
    table = open_raw_table(file, fields, columns)
    scan = _try_scan(connection, table) if file.data is None and file.size > LARGE_BYTES else None
    raw_sql, cell_survey = scan or (_copy_cells(connection, table), None)
    if table.late_headers:
        cell_survey = _survey_cells(connection, table, raw_sql)

    lines = RowLines(table, scan[1].rows if scan else None)

    def raw_sql_of(rows: str) -> str:
        return (scan and _copy_rows(connection, table, lines, rows)) or raw_sql

    def create_view(sql: str) -> str:
        name = f"source_{next(_VIEW_NUMBERS)}"
        sql = _clean_sql(table, sql, cell_survey.dirty) if cell_survey else sql
        absent = (
            f", NULL::VARCHAR AS {quote_identifier(f.name)}"
            for f in fields
            if f.name not in table.places
        )
        connection.execute(f"CREATE VIEW {name} AS SELECT *{''.join(absent)} FROM ({sql})")
        return name

    present = {name: table.headers[place].strip() for name, place in table.places.items()}
    view = create_view(raw_sql)
    return TableView(view, present, lines.find, table, raw_sql, raw_sql_of, create_view, bool(scan))


def _try_scan(connection: DuckDBPyConnection, table: RawTable) -> tuple[str, _Survey] | None:
    """Return the query of the file's cells and their survey, or None if DuckDB cannot read it."""
    if not (call := table.scan()):
        return None
    cells = _cells_sql(table, call)
    try:
        cell_survey = _survey_cells(connection, table, cells)
    except duckdb.InvalidInputException:
        return None
    # A quote that it misreads above the body leaves it with no row, and no error.
    if not cell_survey.rows:
        return None
    return f"SELECT row_number() OVER () AS row, * FROM ({cells})", cell_survey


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

    Cutting out their lines is far quicker than another scan. Return None unless each row is a line.
    """
    if not table.scan_copy or lines.offset is None:
        return None
    # With the first row, the copy begins as the file does: any byte-order mark and its line end.
    wanted = f"SELECT row FROM {quote_identifier(rows)} UNION SELECT 1 ORDER BY row"
    numbers = connection.execute(wanted).fetchnumpy()["row"] + lines.offset
    numbers = np.concatenate([np.arange(1, lines.offset + 1), numbers])
    cell_table = f"cells_{next(_VIEW_NUMBERS)}"
    with TemporaryDirectory(prefix="adjudica-") as folder:
        with (path := Path(folder, "rows")).open("wb") as copy:
            copy.writelines(read_lines(table.file, numbers))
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


def _survey_cells(connection: DuckDBPyConnection, table: RawTable, sql: str) -> _Survey:
    """Read every cell of a query once, and log the missing values and long ids among them."""
    cleaner, cleaned = table.file.new_cleaner(), _non_verbatim(table, table.places)
    rows, dirty, ids = 0, set[str](), list[str]()
    tallies = {name: Counter[str]() for name in cleaned}
    for occurrences, long_ids, trimmed, words in connection.execute(
        _survey_sql(table, sql, cleaner.empty | cleaner.doubtful)
    ).fetchall():
        rows += occurrences
        ids += long_ids or ()
        dirty.update(compress(table.places, trimmed))
        for name, word in zip(cleaned, words or (), strict=False):
            if word is not None:
                tallies[name][word] += occurrences
    cleaner.long_ids.update(sorted(ids)[:MAX_LONG_IDS])
    table.file.check_ids(cleaner)
    for field in table.request.fields:
        for word, times in tallies.get(field.name, Counter()).items():
            if field.quoted and word in cleaner.doubtful:
                cleaner.has_doubtful = True
            elif word in cleaner.empty:
                dirty.add(field.name)
                if word:
                    cleaner.count("missing-values", word, times)
    return _Survey(rows, dirty)


def _survey_sql(table: RawTable, sql: str, words: Collection[str]) -> str:
    """Return SQL that groups rows by the missing-value words in them. Most have none.

    A `histogram` for each field would make DuckDB keep a copy of the table.
    """
    cells = [*map(quote_identifier, table.places)]
    longest, cleaned = max(len(word.encode()) for word in words), _non_verbatim(table, table.places)
    tests = {
        c: f"strlen({c}) <= {longest} AND {c} IN {sql_list(words)}"
        for c in map(quote_identifier, cleaned)
    }
    matches = ", ".join(f"if({test}, {cell}, NULL)" for cell, test in tests.items())
    sizes = ", ".join(f"strlen({cell}) AS size{n}" for n, cell in enumerate(cells))
    # Whatever trimming does to a cell, it shortens it.
    trimmed = ", ".join(f"bool_or(strlen({cell}) < size{n})" for n, cell in enumerate(cells))
    rows = _trim_columns(table, f"SELECT *, {sizes} FROM ({sql})", table.places)
    return f"""SELECT count(*), {_LONG_IDS if "doc_id" in cleaned else "NULL"}, [{trimmed}],
            if({" OR ".join(tests.values()) or "false"}, [{matches}], NULL) AS words
        FROM ({rows}) GROUP BY words"""


def _clean_sql(table: RawTable, sql: str, dirty: Collection[str]) -> str:
    """Return SQL that cleans a query's raw cells, and drops blank rows and repeated headers."""
    cleaner, places = table.file.options.new_cleaner(), table.places
    quoted = {field.name for field in table.request.fields if field.quoted}
    sql = _trim_columns(table, sql, dirty)
    sql = _map_columns(
        sql, partial(_blank_sql, cleaner.empty), _non_verbatim(table, {*dirty} - quoted)
    )
    sql = _map_columns(
        sql,
        partial(_blank_sql, cleaner.empty - cleaner.doubtful),
        _non_verbatim(table, {*dirty} & quoted),
    )
    headers = {
        name: sql_literal(table.headers[place].strip(SPACE)) for name, place in places.items()
    }
    is_header = " AND ".join(
        f"{quote_identifier(name)} IS NOT DISTINCT FROM {header}"
        for name, header in headers.items()
    )
    first_value = f"coalesce({', '.join(map(quote_identifier, places))})"
    # OFFSET keeps the filter above the steps, which it would otherwise repeat.
    return f"FROM ({sql} OFFSET 0) WHERE {first_value} IS NOT NULL AND NOT ({is_header})"


def _blank_sql(words: Iterable[str], cell: str) -> str:
    return f"if({cell} IN {sql_list(words)}, NULL, {cell})"


def _trim_columns(table: RawTable, sql: str, names: Collection[str]) -> str:
    sql = _map_columns(sql, unquote_sql, names) if table.scan_keeps_quotes else sql
    sql = _map_columns(sql, unescape_formula_sql, names) if table.escapes_formulas else sql
    return _map_columns(sql, trim_sql, _non_verbatim(table, names))


def _map_columns(sql: str, change: Callable[[str], str], names: Iterable[str]) -> str:
    """Change some columns in a subquery of their own, so that no step is computed twice."""
    changes = ", ".join(
        f"{change(quote_identifier(name))} AS {quote_identifier(name)}" for name in names
    )
    return f"SELECT * REPLACE ({changes}) FROM ({sql})" if changes else sql


def _non_verbatim(table: RawTable, names: Collection[str]) -> list[str]:
    return [f.name for f in table.request.fields if f.name in names and not f.verbatim]


def sql_list(words: Iterable[str]) -> str:
    """Return the list that follows IN."""
    return f"({', '.join(map(sql_literal, sorted(words) or ['']))})"


def wording_sql(text: str) -> str:
    r"""Return the SQL of a text's `letters`, without the marks that tokenisers write as letters.

    `-LRB-` and its kin are a tokeniser's brackets, and `\n` an escaped line break. The commonest
    marks go first because the pattern alone is four times slower.
    """
    normalized = f"nfc_normalize({text})"
    for mark in " ,.":
        normalized = f"replace({normalized}, '{mark}', '')"
    return rf"regexp_replace(lower({normalized}), '-[lr][rsc]b-|\\n|[^\pL\pN]', '', 'g')"


def integer_sql(text: str) -> str:
    """Return the SQL of a cell as an integer, or NULL if it is none."""
    return f"try_cast({text} AS INTEGER)"


def score_sql(text: str) -> str:
    """Return the SQL of a cell as a score, as `CellCleaner.number` reads one."""
    words = " ".join(f"WHEN '{word}' THEN {value}" for word, value in SCORE_WORDS.items())
    number = f"try_cast(replace(rtrim({text}, '%'), ',', '.') AS FLOAT)"
    return f"CASE lower({text}) {words} ELSE {number} END"


def sentence_id_parts(sentence_id: str) -> tuple[str, str]:
    """Return the SQL of the document and the number in a PETRARCH id, such as AFP0808020625_4."""
    doc_id, number = (f"regexp_extract({sentence_id}, '^(.*)_([^_]*)$', {n})" for n in (1, 2))
    return f"coalesce(nullif({doc_id}, ''), {sentence_id})", number


def actor_sql(role: str) -> str:
    """Return the SQL of an actor with its agent, as `Military (Iraq)`, or '' if there is none.

    An agent that the actor already spells out, as in `ISRMIL`, is not said twice.
    """
    agent = f"{role}_agent"
    return f"""CASE
        WHEN {role} IS NULL OR {role} = '---' THEN coalesce({agent}, '')
        WHEN {agent} IS NULL OR starts_with({role}, {agent} || ' (') THEN {role}
        WHEN regexp_full_match({role}, '([A-Z0-9~-]{{3}})+')
            AND contains({role}, split_part({agent}, ';', 1)) THEN {role}
        ELSE {agent} || ' (' || {role} || ')' END"""
