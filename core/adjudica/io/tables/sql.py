"""A user's table as a view in DuckDB.

DuckDB scans a large, regular file where it lies. Any other is read row by row into a table,
so untidy input is interpreted in one place and both ways give the same rows.
"""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import compress, count, islice
from typing import NamedTuple

import duckdb
import msgspec
import numpy as np
from duckdb import DuckDBPyConnection

from adjudica.base.database import literal, quote
from adjudica.io.cells import (
    DIGITS_HELD,
    LONG_NUMBER,
    MOST_IDS,
    SPACE,
    CellCleaner,
    trim_sql,
    unguard_sql,
    unquote_sql,
)
from adjudica.io.common.tables import Field, RawTable
from adjudica.io.files import File
from adjudica.io.tables.rows import open_grid, rows_of
from adjudica.model.event import DYAD

_LONG_IDS = f"""min(doc_id, {MOST_IDS}) FILTER (CASE WHEN strlen(doc_id) > {DIGITS_HELD}
    OR contains(doc_id, '+') THEN regexp_full_match(doc_id, '{LONG_NUMBER}') END)"""
"""The pattern is slow, so it sees only the ids that could match."""


class Survey(NamedTuple):
    rows: int
    untidy: Collection[str]
    """The fields in which tidying changes some cell. The others are spared it."""


def tidied(grid: RawTable, sql: str, untidy: Collection[str]) -> str:
    """The rows of a query of raw cells that hold something, and are no repeated header."""
    empty, places = _listed(CellCleaner(grid.wanted.file.options.missing).empty), grid.places
    sql = _trimmed(grid, sql, untidy)
    sql = _step(sql, lambda c: f"if({c} IN {empty}, NULL, {c})", _plain(grid, untidy))
    header = " AND ".join(
        f"{quote(name)} IS NOT DISTINCT FROM {literal(grid.headers[place].strip(SPACE))}"
        for name, place in places.items()
    )
    # OFFSET keeps the filter above the steps, which it would otherwise repeat.
    return f"""FROM ({sql} OFFSET 0)
        WHERE coalesce({", ".join(map(quote, places))}) IS NOT NULL AND NOT ({header})"""


def survey(connection: DuckDBPyConnection, grid: RawTable, sql: str) -> Survey:
    """Read every cell of a query once, and take remarks of them."""
    cleaner, plain = grid.wanted.file.new_cleaner(), _plain(grid, grid.places)
    rows, untidy, ids = 0, set[str](), list[str]()
    tallies = {name: Counter[str]() for name in plain}
    for occurrences, long_ids, trimmed, words in connection.execute(
        _survey_sql(grid, sql, cleaner.empty | cleaner.doubtful)
    ).fetchall():
        rows += occurrences
        ids += long_ids or ()
        untidy.update(compress(grid.places, trimmed))
        for name, word in zip(plain, words or (), strict=False):
            if word is not None:
                tallies[name][word] += occurrences
    cleaner.long_ids.update(sorted(ids)[:MOST_IDS])
    for name, tally in tallies.items():
        for word in sorted(tally.keys() - {""}):
            if word in cleaner.empty:
                cleaner.missing[word] += tally[word]
            elif name in DYAD:
                cleaner.kept[word] += tally[word]
    return Survey(rows, untidy | {name for name in plain if cleaner.empty & tallies[name].keys()})


def _survey_sql(grid: RawTable, sql: str, words: Collection[str]) -> str:
    """Rows in groups, by the words that stand for no value in them. Most have none.

    A `histogram` for each field would make DuckDB keep a copy of the table.
    """
    cells = [*map(quote, grid.places)]
    longest, plain = max(len(word.encode()) for word in words), _plain(grid, grid.places)
    tests = {c: f"strlen({c}) <= {longest} AND {c} IN {_listed(words)}" for c in map(quote, plain)}
    found = ", ".join(f"if({test}, {cell}, NULL)" for cell, test in tests.items())
    sizes = ", ".join(f"strlen({cell}) AS size{n}" for n, cell in enumerate(cells))
    # Whatever trimming does to a cell, it shortens it.
    trimmed = ", ".join(f"bool_or(strlen({cell}) < size{n})" for n, cell in enumerate(cells))
    return f"""SELECT count(*), {_LONG_IDS if "doc_id" in plain else "NULL"}, [{trimmed}],
            if({" OR ".join(tests.values()) or "false"}, [{found}], NULL) AS words
        FROM ({_trimmed(grid, f"SELECT *, {sizes} FROM ({sql})", grid.places)}) GROUP BY words"""


def _trimmed(grid: RawTable, sql: str, names: Collection[str]) -> str:
    sql = _step(sql, unquote_sql, names) if grid.scan_keeps_quotes else sql
    sql = _step(sql, unguard_sql, names) if grid.guarded else sql
    return _step(sql, trim_sql, _plain(grid, names))


def _step(sql: str, change: Callable[[str], str], names: Iterable[str]) -> str:
    """A subquery for each, so that none is computed twice."""
    changes = ", ".join(f"{change(quote(name))} AS {quote(name)}" for name in names)
    return f"SELECT * REPLACE ({changes}) FROM ({sql})" if changes else sql


def _plain(grid: RawTable, names: Collection[str]) -> list[str]:
    return [f.name for f in grid.wanted.fields if f.name in names and not f.verbatim]


def _listed(words: Iterable[str]) -> str:
    return f"({', '.join(map(literal, sorted(words) or ['']))})"


LARGE_BYTES = 2**20
_RUN = 2**13
"""How many rows on end go to one share."""
_BATCH_BYTES = 4 * 2**20
_VIEWS = count()


@dataclass(frozen=True)
class TableView:
    view: str
    """The name of a view with `row`, which grows down the file, and each field as VARCHAR."""
    present: Mapping[str, str]
    """The header of each field that the file has."""
    lines: Callable[[Sequence[int]], Mapping[int, int]]
    """Gives the line in the file of each of some rows."""
    grid: RawTable
    _view_of: Callable[[str], str]
    _is_scanned: bool

    def only(self, rows: str) -> "TableView":
        """Keep the rows in the table or view of this name, before the others cost any tidying."""
        return replace(self, view=self._view_of(f"SEMI JOIN {quote(rows)} USING (row)"))

    def shares(self, most: int) -> Sequence["TableView"]:
        """Parts to be worked on side by side, which together have every row once.

        A scan that numbers its rows keeps all work on them on one core. So each share scans the
        whole file, which is quick, and drops the rows of the others.
        """
        if most < 2 or not self._is_scanned:
            return [self]
        views = (self._view_of(f"WHERE row // {_RUN} % {most} = {n}") for n in range(most))
        return [replace(self, view=view) for view in views]

    def rejected(self) -> Sequence[tuple[int, str]]:
        """The lines that are no rows, each with its reason."""
        return self.grid.rejected


def open_table(
    connection: DuckDBPyConnection,
    file: File,
    fields: Sequence[Field],
    columns: Mapping[str, str] | None = None,
) -> TableView:
    grid = open_grid(file, fields, columns)
    scan = _scan(connection, grid) if file.data is None and file.size > LARGE_BYTES else None
    raw, found = scan or (_copy(connection, grid), None)
    if grid.late_headers:
        found = survey(connection, grid, raw)

    def view_of(choice: str) -> str:
        name, sql = f"source_{next(_VIEWS)}", f"FROM ({raw}) {choice}"
        sql = tidied(grid, sql, found.untidy) if found else sql
        absent = (
            f", NULL::VARCHAR AS {quote(f.name)}" for f in fields if f.name not in grid.places
        )
        connection.execute(f"CREATE VIEW {name} AS SELECT *{''.join(absent)} FROM ({sql})")
        return name

    present = {name: grid.headers[place].strip() for name, place in grid.places.items()}
    # The offset costs a pass over the file, and only a message needs it.
    line_offset = cache(partial(_offset, grid, scan[1].rows if scan else None))
    lines = partial(_lines, grid, line_offset)
    return TableView(view_of(""), present, lines, grid, view_of, bool(scan))


def _copy(connection: DuckDBPyConnection, grid: RawTable) -> str:
    """Copy the cells into a table, and return the query of its fields. `row` is then the line."""
    records: Iterable[tuple[int, Sequence[str | None]]]
    if grid.late_headers:  # No cell's field is known yet, so SQL will clean the cells.
        records = grid.records()
    else:
        rows = rows_of(grid, grid.records())
        records = ((line, [row[name] for name in grid.places]) for line, row in rows)
    cell_table = f"cells_{next(_VIEWS)}"
    connection.execute(f"CREATE TABLE {cell_table} (row BIGINT, cells VARCHAR[])")
    # One JSON parameter crosses into DuckDB far faster than a value at a time.
    for batch in _json_batches({"row": line, "cells": cells} for line, cells in records):
        connection.execute(
            f"""INSERT INTO {cell_table} SELECT unnest(
                from_json(?, '[{{"row": "BIGINT", "cells": ["VARCHAR"]}}]'), max_depth := 2)""",
            [batch],
        )
    grid.records = lambda: iter(())  # Let go of a workbook's cells.
    places = grid.places if grid.late_headers else dict(zip(grid.places, count()))
    cells = ", ".join(f"cells[{place + 1}] AS {quote(name)}" for name, place in places.items())
    return f"SELECT row, {cells} FROM {cell_table}"


def _json_batches(rows: Iterator[object]) -> Iterator[str]:
    """Yield JSON arrays of the rows, each of a few megabytes however long the rows are."""
    batch = bytearray()
    while some := list(islice(rows, 20)):
        try:
            array = msgspec.json.encode(some)
        except UnicodeEncodeError:  # JSON can hold half of an emoji, and DuckDB cannot.
            array = json.dumps(some, ensure_ascii=False).encode(errors="replace")
        batch += b"," + array[1:-1]
        if len(batch) > _BATCH_BYTES:
            yield f"[{batch[1:].decode()}]"
            batch.clear()
    yield f"[{batch[1:].decode()}]"


def _scan(connection: DuckDBPyConnection, grid: RawTable) -> tuple[str, Survey] | None:
    """The query and what its cells hold, if DuckDB can read the file."""
    if not grid.scan:
        return None
    source = f"{grid.scan()} AS cells({', '.join(f'c{n}' for n in range(len(grid.headers)))})"
    cells = ", ".join(f"c{place} AS {quote(name)}" for name, place in grid.places.items())
    try:
        found = survey(connection, grid, f"SELECT {cells} FROM {source}")
    except duckdb.InvalidInputException:
        return None
    # A quote that it misreads above the body leaves it with no row, and no error.
    if not found.rows:
        return None
    return f"SELECT row_number() OVER () AS row, {cells} FROM {source}", found


def _offset(grid: RawTable, scanned: int | None) -> int | None:
    """How far every line is from its `row`, or None if that varies."""
    if scanned is None or grid.header_line is None:
        return 0
    ends, last = 0, b" "
    with grid.wanted.file.open() as stream:
        while block := stream.read(2**20):
            feeds = np.frombuffer(block, np.uint8) == ord("\n")
            if b"\r" in block or last == b"\r":
                returns = np.frombuffer(last + block[:-1], np.uint8) == ord("\r")
                if (returns & ~feeds).any():  # A lone one ends a line too.
                    return None
            ends, last = ends + int(np.count_nonzero(feeds)), block[-1:]
    return grid.header_line if ends + (last != b"\n") == grid.header_line + scanned else None


def _lines(grid: RawTable, offset: Callable[[], int | None], rows: Sequence[int]) -> dict[int, int]:
    if (shift := offset() if rows else 0) is not None:
        return {row: row + shift for row in rows}
    sought = set(rows)
    return {row: line for row, (line, _) in enumerate(grid.records(), 1) if row in sought}
