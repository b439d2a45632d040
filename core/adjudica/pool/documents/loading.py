"""The documents that events came from, loaded into DuckDB.

`load_documents` makes the table `documents`, one row a document:

    doc_id
    pieces    the text, cut wherever a sentence might end; joined, they are the whole text
    numbers   each piece's sentence number, from 1
    wordings  each piece's letters and digits (see `wording`)
    starts    where each piece's wording starts in `wording`, from 1
    wording   the letters and digits of the whole text
"""

import json
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from duckdb import DuckDBPyConnection

from adjudica.base.database import run
from adjudica.base.progress import Progress
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.pool.documents.sentences import cut_texts
from adjudica.pool.documents.texts import DocumentSummary as Documents
from adjudica.pool.documents.texts import load_texts
from adjudica.pool.fields import wording

_PIECES_AT_ONCE = 500_000


def load_documents(
    connection: DuckDBPyConnection, path: Path, columns: dict[str, str], progress: Progress
) -> Documents:
    """Read a folder of .txt, PETRARCH's sentence XML, or a table of documents or sentences."""
    documents = load_texts(connection, path, columns, progress)
    cut_texts(connection, documents.base)
    run(connection, "CREATE TABLE pieces AS FROM cut", progress, "Finding sentences")
    _gather(connection, progress)
    connection.execute("DROP TABLE texts; DROP TABLE pieces")
    return documents


def _gather(connection: DuckDBPyConnection, progress: Progress) -> None:
    """Collect each document's pieces, a share at a time, as lists cannot spill to disk."""
    [(count,)] = connection.execute("SELECT count(*) FROM pieces").fetchall()
    shares = count // _PIECES_AT_ONCE + 1
    for share in range(shares):
        progress("Indexing documents", share / shares)
        connection.execute(f"""
            {"INSERT INTO documents" if share else "CREATE TABLE documents AS"}
            WITH worded AS (
                SELECT *, {wording("piece")} AS letters FROM pieces
                WHERE hash(doc_id) % {shares} = {share}
            ), placed AS (
                SELECT *, 1 - length(letters) + sum(length(letters)) OVER (
                    PARTITION BY doc_id ORDER BY place, piece) AS start
                FROM worded
            ), gathered AS (
                SELECT doc_id,
                    list_sort(list({{place: place, piece: piece, number: number,
                        letters: letters, start: start::INTEGER}})) AS parts
                FROM placed GROUP BY doc_id
            )
            SELECT doc_id, [part.piece FOR part IN parts] AS pieces,
                [part.number FOR part IN parts] AS numbers,
                [part.letters FOR part IN parts] AS wordings,
                [part.start FOR part IN parts] AS starts,
                array_to_string(wordings, '') AS wording
            FROM gathered""")


def or_whole_document(rows: str) -> str:
    """An event that names no sentence, as in GDELT, is judged in its whole document."""
    whole = "coalesce(r.wording, if(r.number IS NULL, d.wording, NULL))"
    return f"""SELECT r.* REPLACE ({whole} AS wording)
        FROM ({rows}) r LEFT JOIN documents d USING (doc_id)"""


def located(rows: str, by_number: bool) -> str:
    """Add to `rows` (doc_id, number, wording) the `first` and `last` piece of each one's sentence.

    Their number and wording become the document's. `first` is NULL where the sentence is absent.
    Text decides, as systems number differently, but a number settles which of two equal sentences.
    """
    return f"""
        WITH joined AS (
            SELECT r.*, d.numbers, d.wordings, d.starts, d.doc_id IS NOT NULL AS has_document,
                list_position(d.numbers, r.number) AS stated,
                {by_number} OR r.wording IS NULL AS by_number,
                CASE WHEN substr(d.wording, d.starts[stated], length(r.wording)) = r.wording
                    THEN d.starts[stated]
                    ELSE coalesce(d.starts[list_position(d.wordings, r.wording)],
                        nullif(instr(d.wording, r.wording), 0)) END AS found
            FROM ({rows}) r LEFT JOIN documents d USING (doc_id)
        ), placed AS (
            SELECT *,
                if(by_number, stated, nullif(len([s FOR s IN starts IF s <= found]), 0)) AS first,
                if(by_number, len([n FOR n IN numbers IF n <= number]),
                    len([s FOR s IN starts IF s < found + length(wording)])) AS last
            FROM joined
        )
        SELECT * EXCLUDE (numbers, wordings, starts) REPLACE (numbers[first] AS number,
            array_to_string(wordings[first:last], '') AS wording)
        FROM placed"""


def read_documents(
    connection: DuckDBPyConnection, names: Iterable[str] | None
) -> dict[str, Document]:
    """Those of these names, or all."""
    query = "SELECT doc_id, pieces, numbers FROM documents"
    if names is None:
        rows = connection.execute(query)
    else:
        query += " WHERE doc_id IN (SELECT unnest(strings(?)))"
        rows = connection.execute(query, [json.dumps(list(names))])
    return {row[0]: _document(*row) for row in rows.fetchall()}


def _document(name: str, pieces: list[str], numbers: list[int]) -> Document:
    edges = [0, *accumulate(map(len, pieces))]
    parse = Parse(edges[:-1], edges[1:], [0] * len(pieces), numbers, has_heads=False)
    return Document(name, "".join(pieces), parse)
