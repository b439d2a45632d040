"""The columns of a table of documents that no command reads, such as a date or an address."""

import json
from collections.abc import Sequence
from itertools import islice

from duckdb import DuckDBPyConnection

from adjudica.analyses.corpus.loading import DocumentSource
from adjudica.formats.files import File
from adjudica.formats.registry import format_of
from adjudica.formats.shared.contract import TextFormat
from adjudica.formats.shared.grid import RawTable, bare
from adjudica.formats.tables.read import open_grid, whole_rows
from adjudica.pool.fields import DOCUMENT_FIELDS, whole_number
from adjudica.pool.options import DOCUMENTS

_ROWS_AT_ONCE = 5_000


def load_other_columns(
    connection: DuckDBPyConnection, corpus: DocumentSource, own: Sequence[str]
) -> list[str]:
    """Give their headers, which differ from the `own`, and fill the table `others`.

    It has `doc_id`, `number` and `cells`, a JSON list. Of equal rows, it has the first.
    """
    connection.execute("CREATE TABLE others (doc_id VARCHAR, number INTEGER, cells VARCHAR)")
    if format_of(file := File.at(corpus.path, owner=DOCUMENTS), TextFormat):
        return []
    grid = open_grid(file, DOCUMENT_FIELDS, corpus.columns)
    rows = whole_rows(grid)
    width = max(n for n, header in enumerate(grid.headers, 1) if header.strip())
    places = [n for n in range(width) if n not in grid.places.values()]
    entries = (
        (row["doc_id"], row["sentence_number"], json.dumps([cells[n] for n in places]))
        for row, cells in rows
        if row["text"]
    )
    while places and (batch := list(islice(entries, _ROWS_AT_ONCE))):
        connection.execute(
            f"""INSERT INTO others SELECT entry[1], {whole_number("entry[2]")}, entry[3]
            FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS entry)""",
            [json.dumps(batch)],
        )
    connection.execute("""DELETE FROM others
        WHERE rowid NOT IN (SELECT min(rowid) FROM others GROUP BY doc_id, number)""")
    return _headers(grid, places, own)


def _headers(grid: RawTable, places: Sequence[int], own: Sequence[str]) -> list[str]:
    headers = list(own)
    for place in places:
        header = grid.headers[place].strip()
        is_taken = header in headers or bare(header) in map(bare, own)
        headers.append(f"{header or 'column'}_{place + 1}" if is_taken or not header else header)
    return headers[len(own) :]
