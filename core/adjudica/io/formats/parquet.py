"""Parquet, read by DuckDB."""

from collections.abc import Iterator, Sequence
from typing import Any

from adjudica.io.common.contract import TableFormat
from adjudica.io.common.tables import NumberedCells, RawTable, TableRequest
from adjudica.io.files import File


def read(file: File, request: TableRequest) -> RawTable:
    """Open a Parquet file as a table.

    One query spells the values as text, whether the file is scanned or read row by row.
    """
    import duckdb

    from adjudica.base.database import connect, file_literal

    def rows(query: str) -> Iterator[Sequence[Any]]:
        with connect() as connection:
            try:
                connection.execute(query)
                while batch := connection.fetchmany(10_000):
                    yield from batch
            except duckdb.Error:
                raise file.error("this is no whole Parquet file.", "Write it again.") from None

    def records() -> Iterator[NumberedCells]:
        return ((n, [cell or "" for cell in row]) for n, row in enumerate(rows(scan), 1))

    source = f"read_parquet({file_literal(file.path)}, hive_partitioning = false)"
    columns = [(name, kind) for name, kind, *_ in rows(f"DESCRIBE FROM {source}")]
    cells = ", ".join(_as_text_sql(f"#{n}", kind) for n, (_, kind) in enumerate(columns, 1))
    scan = f"(SELECT {cells} FROM {source})"
    return RawTable(request, [name for name, _ in columns], records, scan=lambda: scan)


def _as_text_sql(column: str, kind: str) -> str:
    """Spell a column as `cells.as_text` would. With a blank, pandas keeps integers as floats."""
    if kind in ("FLOAT", "DOUBLE"):
        whole = f"if({column} = floor({column}), try_cast({column} AS HUGEINT)::VARCHAR, NULL)"
        return f"if(isnan({column}), NULL, coalesce({whole}, {column}::VARCHAR))"
    is_nested = kind.endswith("]") or kind.startswith(("STRUCT", "MAP"))
    return f"to_json({column})::VARCHAR" if is_nested else f"{column}::VARCHAR"


FORMAT = TableFormat("Parquet", (".parquet",), read)
