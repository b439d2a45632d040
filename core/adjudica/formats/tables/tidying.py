"""What `rows_of` does to cells and notes of them, in SQL."""

from collections.abc import Callable, Iterable

from duckdb import DuckDBPyConnection

from adjudica.base.database import literal, quote
from adjudica.formats.shared.cells import SPACE, trim_sql, unguard_sql, unquote_sql
from adjudica.formats.shared.grid import Grid
from adjudica.formats.shared.remarks import LONG_NUMBER, MOST_IDS
from adjudica.formats.shared.table_reading import table_reading
from adjudica.model.event import DYAD


def tidied(grid: Grid, sql: str) -> str:
    """The rows of a query of raw cells that hold something, and are no repeated header."""
    empty, places = _listed(table_reading().empty), grid.places
    sql = _step(_trimmed(grid, sql), lambda c: f"if({c} IN {empty}, NULL, {c})", _plain(grid))
    header = " AND ".join(
        f"{quote(name)} IS NOT DISTINCT FROM {literal(grid.headers[place].strip(SPACE))}"
        for name, place in places.items()
    )
    # OFFSET keeps the filter above the steps, which it would otherwise repeat.
    return f"""FROM ({sql} OFFSET 0)
        WHERE coalesce({", ".join(map(quote, places))}) IS NOT NULL AND NOT ({header})"""


def survey(connection: DuckDBPyConnection, grid: Grid, sql: str) -> int:
    """Read every cell of a query once, take remarks of them, and count the rows."""
    reading, names = table_reading(), _plain(grid)
    words = (reading.empty | reading.doubtful) - {""}
    longest = max((len(word.encode()) for word in words), default=0)
    tallies = [
        f"histogram(if(strlen({cell}) <= {longest} AND {cell} IN {_listed(words)}, {cell}, NULL))"
        for cell in map(quote, names)
    ]
    is_long = f"regexp_full_match(doc_id, '{LONG_NUMBER}')"
    ids = f"min(doc_id, {MOST_IDS}) FILTER ({is_long})"
    wanted = ", ".join(["count(*)", ids if "doc_id" in names else "NULL", *tallies])
    query = f"SELECT {wanted} FROM ({_trimmed(grid, sql)})"
    [(rows, long_ids, *found)] = connection.execute(query).fetchall()
    remarks = reading.anew(grid.wanted.file.whose)
    remarks.long_ids.update(long_ids or ())
    for name, tally in zip(names, found, strict=True):
        for word, count in (tally or {}).items():
            if word and word in reading.empty:
                remarks.missing[word] += count
            elif word in reading.doubtful and name in DYAD:
                remarks.kept[word] += count
    return int(rows)


def _trimmed(grid: Grid, sql: str) -> str:
    sql = _step(sql, unquote_sql, grid.places) if grid.scan_keeps_quotes else sql
    sql = _step(sql, unguard_sql, grid.places) if grid.guarded else sql
    return _step(sql, trim_sql, _plain(grid))


def _step(sql: str, change: Callable[[str], str], names: Iterable[str]) -> str:
    """A subquery for each, so that none is computed twice."""
    changes = ", ".join(f"{change(quote(name))} AS {quote(name)}" for name in names)
    return f"SELECT * REPLACE ({changes}) FROM ({sql})" if changes else sql


def _plain(grid: Grid) -> list[str]:
    return [f.name for f in grid.wanted.fields if f.name in grid.places and not f.verbatim]


def _listed(words: Iterable[str]) -> str:
    return f"({', '.join(map(literal, sorted(words) or ['']))})"
