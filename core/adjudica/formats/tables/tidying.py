"""What `rows_of` does to cells and notes of them, in SQL."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import compress
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adjudica.base.database import literal, quote
from adjudica.formats.shared.cells import SPACE, trim_sql, unguard_sql, unquote_sql
from adjudica.formats.shared.grid import RawTable
from adjudica.formats.shared.remarks import DIGITS_HELD, LONG_NUMBER, MOST_IDS
from adjudica.formats.shared.table_reading import table_reading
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
    empty, places = _listed(table_reading().empty), grid.places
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
    reading, plain = table_reading(), _plain(grid, grid.places)
    rows, untidy, ids = 0, set[str](), list[str]()
    tallies = {name: Counter[str]() for name in plain}
    for count, long_ids, trimmed, words in connection.execute(_survey_sql(grid, sql)).fetchall():
        rows += count
        ids += long_ids or ()
        untidy.update(compress(grid.places, trimmed))
        for name, word in zip(plain, words or (), strict=False):
            if word is not None:
                tallies[name][word] += count
    remarks = reading.anew(grid.wanted.file.whose)
    remarks.long_ids.update(sorted(ids)[:MOST_IDS])
    for name, tally in tallies.items():
        for word in sorted(tally.keys() - {""}):
            if word in reading.empty:
                remarks.missing[word] += tally[word]
            elif name in DYAD:
                remarks.kept[word] += tally[word]
    return Survey(rows, untidy | {name for name in plain if reading.empty & tallies[name].keys()})


def _survey_sql(grid: RawTable, sql: str) -> str:
    """Rows in groups, by the words that stand for no value in them. Most have none.

    A `histogram` for each field would make DuckDB keep a copy of the table.
    """
    words, cells = table_reading().empty | table_reading().doubtful, [*map(quote, grid.places)]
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
