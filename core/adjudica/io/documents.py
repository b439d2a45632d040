"""The documents that events came from, loaded into DuckDB.

`load_documents` makes the table `documents`, one row a document:

    doc_id
    pieces    the text, cut wherever a sentence might end; joined, they are the whole text
    numbers   each piece's sentence number, from 1
    wordings  each piece's letters and digits, in lower case
    starts    where each piece's wording starts in `wording`, from 1
    wording   the letters and digits of the whole text
"""

import json
from collections.abc import Iterable
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adjudica.base.database import connect, run_with_progress, sql_literal
from adjudica.base.errors import InputError
from adjudica.base.progress import Progress
from adjudica.io.common.contract import TextFormat
from adjudica.io.common.tables import DOCUMENT_FIELDS
from adjudica.io.files import FOLDER, File
from adjudica.io.options import DOCUMENTS, ReadOptions
from adjudica.io.registry import detect_format
from adjudica.io.tables.expressions import integer_sql, sentence_id_parts, wording_sql
from adjudica.io.tables.sql import open_table
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.text.sentences import ABBREVIATIONS
from adjudica.text.wrapping import unwrap

_WRAP = "\x1e"
"""Stands for a line break within a sentence, until the text is cut."""
_STOP = rf"""[.!?…]["'”’»)\]]*[\s{_WRAP}]+|[。！？]+[”」]?\s*"""
_ABBREVIATION_WORDS = "|".join(ABBREVIATIONS)
_ABBREVIATION = rf"(^|[^\pL\pN'’])(\p{{Lu}}|{_ABBREVIATION_WORDS})\.( +|\s*{_WRAP}\s*)$"
_LEGACY_WRAP = r"[\pL,] *\r?\n *\p{Ll}"
_MAY_WRAP = r"(?:[^.!?\s]|\b(?:\w|Mr|Mrs|Ms|Dr)\.)[ \t\r]*\n[ \t]*\S"
_ENTRIES = """(SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS entry)"""
"""Rows of strings in one JSON parameter, which enters DuckDB far faster than a value at a time."""
_PIECES_AT_ONCE = 500_000


class DocumentSummary(NamedTuple):
    """What loading the documents showed about their file."""

    base: int | None
    """The number that the file gives a first sentence, or None if documents came whole."""
    blank: int
    """How many rows, files or sentences were left out for having no id or no text."""


def load_documents(
    connection: DuckDBPyConnection, options: ReadOptions, progress: Progress
) -> DocumentSummary:
    """Read the option `documents` into the table of that name."""
    summary = load_texts(connection, options, progress)
    split_texts(connection, summary.base, options.legacy_rules)
    run_with_progress(connection, "CREATE TABLE pieces AS FROM cut", progress, "Finding sentences")
    _index_documents(connection, progress)
    connection.execute("DROP TABLE texts; DROP TABLE pieces; DROP TABLE IF EXISTS unwrapped")
    return summary


def read_option_documents(options: ReadOptions, progress: Progress) -> dict[str, Document]:
    """Return the documents of the option `documents`, if it is given, cut into sentences."""
    if not options.documents:
        return {}
    with connect() as connection:
        load_documents(connection, options, progress)
        return fetch_documents(connection, None)


def documents_file(options: ReadOptions) -> File:
    """Return the file or folder of the option `documents`, which must be given."""
    assert options.documents
    return File.at(options.documents, options, DOCUMENTS)


def load_texts(
    connection: DuckDBPyConnection, options: ReadOptions, progress: Progress
) -> DocumentSummary:
    """Read texts in a format of their own, or a table of documents or sentences, into `texts`.

    That table has `doc_id`, `number` and `text`: a row for each sentence, or with `number` NULL
    for each whole document. A row may be there twice.
    """
    progress("Reading documents", None)
    connection.execute("CREATE TABLE texts (doc_id VARCHAR, number INTEGER, text VARCHAR)")
    if file_format := detect_format(file := documents_file(options), TextFormat):
        _insert_texts(connection, file, file_format)
    else:
        _insert_table(connection, file, progress)
    [(blank,)] = connection.execute(
        r"""DELETE FROM texts
        WHERE coalesce(doc_id, '') = '' OR NOT regexp_matches(coalesce(text, ''), '\S')"""
    ).fetchall()
    return DocumentSummary(_check_texts(connection, file.path), blank)


def split_texts(connection: DuckDBPyConnection, base: int | None, legacy: bool = False) -> None:
    """Make the view `cut`: `doc_id`, `piece`, its `place`, and its sentence's `number` from 1.

    `base` is the number that `texts` gives a first sentence, or None if documents came whole. A
    document that comes in sentences has one piece for each. One that comes whole is cut more often
    than its sentences are counted, so that a system that ends a sentence at "U.S." is followed too.
    By the `legacy` rule of format 2, all line breaks of a document are wraps, or none.
    """
    if base is None:
        _mark_wraps(connection, legacy)
    pieces = _split_pieces_sql(legacy) if base is None else _sentence_pieces_sql(base)
    connection.execute(f"CREATE VIEW cut AS {pieces}")


def fetch_documents(
    connection: DuckDBPyConnection, names: Iterable[str] | None
) -> dict[str, Document]:
    """Fetch the named documents from the table `documents`, or with None all of them."""
    query = "SELECT doc_id, pieces, numbers FROM documents"
    if names is None:
        rows = connection.execute(query)
    else:
        query += " WHERE doc_id IN (SELECT unnest(strings(?)))"
        rows = connection.execute(query, [json.dumps(list(names))])
    return {row[0]: _build_document(*row) for row in rows.fetchall()}


def _insert_texts(connection: DuckDBPyConnection, file: File, file_format: TextFormat) -> None:
    # Events name a document by its file alone, whichever sub-folder it is in.
    nested = file.ending == FOLDER
    rows = ((d.id.rpartition("/")[2] if nested else d.id, d.text) for d in file_format.read(file))
    doc_id, number = (
        sentence_id_parts("entry[1]") if file_format.by_sentence else ("entry[1]", "NULL")
    )
    while batch := list(islice(rows, 5_000)):
        connection.execute(
            f"""INSERT INTO texts SELECT {doc_id}, {integer_sql(number)}, entry[2]
            FROM {_ENTRIES}""",
            [json.dumps(batch)],
        )


def _insert_table(connection: DuckDBPyConnection, file: File, progress: Progress) -> None:
    table = open_table(connection, file, DOCUMENT_FIELDS, file.options.document_columns())
    sql = f"""INSERT INTO texts SELECT doc_id, {integer_sql("sentence_number")}, text
        FROM {table.view}"""
    run_with_progress(connection, sql, progress, "Reading documents")
    for line, reason in table.rejected():
        raise InputError(f"This row cannot be read: {reason}", path=file.path, line=line)


def _check_texts(connection: DuckDBPyConnection, path: Path) -> int | None:
    """Refuse documents that are missing or ambiguous, and return their sentence base."""
    [(count, lowest, unnumbered)] = connection.execute(
        "SELECT count(*), min(number), min(doc_id) FILTER (number IS NULL) FROM texts"
    ).fetchall()
    if not count:
        raise InputError(
            "There are no documents here.",
            path=path,
            remedy="Give a folder of .txt files, PETRARCH's sentence XML, or a table of "
            "doc_id and text.",
        )
    if lowest is not None:
        if unnumbered is not None:
            raise InputError(f"A sentence of document {unnumbered} has no number.", path=path)
        return 0 if lowest == 0 else 1
    duplicates = "SELECT doc_id FROM texts GROUP BY ALL HAVING min(hash(text)) < max(hash(text))"
    for (doc_id,) in connection.execute(f"{duplicates} ORDER BY ALL LIMIT 1").fetchall():
        raise InputError(
            f"Document {doc_id} is here more than once, with different texts.",
            path=path,
            remedy="If each row is a sentence, add a sentence_number column.",
        )
    return None


def _sentence_pieces_sql(base: int) -> str:
    return f"""SELECT DISTINCT doc_id, number AS place, number + {1 - base} AS number,
        text || chr(10) AS piece FROM texts"""


def _mark_wraps(connection: DuckDBPyConnection, legacy: bool) -> None:
    """Make the table `unwrapped`, of the documents that have a line break within a sentence."""
    connection.execute("CREATE TABLE unwrapped (doc_id VARCHAR, text VARCHAR)")
    if legacy:
        return
    with connection.cursor() as reader:
        reader.execute(
            "SELECT DISTINCT doc_id, text FROM texts WHERE regexp_matches(text, ?)", [_MAY_WRAP]
        )
        while batch := reader.fetchmany(5_000):
            marked = ((doc_id, unwrap(text.replace(_WRAP, " "), _WRAP)) for doc_id, text in batch)
            connection.execute(
                f"INSERT INTO unwrapped SELECT entry[1], entry[2] FROM {_ENTRIES}",
                [json.dumps([entry for entry in marked if _WRAP in entry[1]])],
            )


def _split_pieces_sql(legacy: bool) -> str:
    cut = sql_literal(rf"{_STOP}|\n\s*|{_WRAP}\s*")
    opens_sentence = rf"""CASE
        WHEN regexp_matches(previous, '^\s*$') THEN place = 1
        WHEN regexp_matches(previous, '\n\s*\n') THEN true
        WHEN contains(previous, chr(10)) AND NOT wrapped THEN true
        ELSE regexp_matches(previous, {sql_literal(f"({_STOP})$")})
            AND NOT regexp_matches(previous, {sql_literal(_ABBREVIATION)})
            AND NOT regexp_matches(piece, '^\p{{Ll}}') END"""
    return rf"""
        WITH marked AS (
            SELECT DISTINCT doc_id,
                replace(coalesce(u.text, replace(t.text, '{_WRAP}', ' ')), chr(31), ' ') AS text
            FROM texts t LEFT JOIN unwrapped u USING (doc_id)
        ), split AS (
            SELECT doc_id,
                {legacy} AND regexp_matches(text, {sql_literal(_LEGACY_WRAP)}) AS wrapped,
                string_split(regexp_replace(text, {cut}, '\0' || chr(31), 'g'), chr(31)) AS pieces
            FROM marked
        ), pairs AS (
            SELECT doc_id, wrapped, unnest(range(1, len(pieces) + 1)) AS place,
                unnest(pieces) AS piece, unnest(list_prepend('', pieces[:-2])) AS previous
            FROM split
        )
        SELECT doc_id, place, replace(piece, '{_WRAP}', chr(10)) AS piece,
            count_if({opens_sentence}) OVER (PARTITION BY doc_id ORDER BY place)::INTEGER AS number
        FROM pairs WHERE piece <> '' """


def _index_documents(connection: DuckDBPyConnection, progress: Progress) -> None:
    """Collect each document's pieces, a batch at a time, as lists cannot spill to disk."""
    [(count,)] = connection.execute("SELECT count(*) FROM pieces").fetchall()
    batches = count // _PIECES_AT_ONCE + 1
    for batch in range(batches):
        progress("Indexing documents", batch / batches)
        connection.execute(f"""
            {"INSERT INTO documents" if batch else "CREATE TABLE documents AS"}
            WITH worded AS (
                SELECT *, {wording_sql("piece")} AS letters FROM pieces
                WHERE hash(doc_id) % {batches} = {batch}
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


def _build_document(name: str, pieces: list[str], numbers: list[int]) -> Document:
    edges = [0, *accumulate(map(len, pieces))]
    parse = Parse(edges[:-1], edges[1:], [0] * len(pieces), numbers, has_heads=False)
    return Document(name, "".join(pieces), parse)
