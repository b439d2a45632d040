"""Reading documents as they were saved into the DuckDB table `texts`.

It has `doc_id`, `number` and `text`: a row for each sentence, or with `number` NULL for each whole
document. A row may be there twice.
"""

import json
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adjudica.base.database import run
from adjudica.base.errors import InputError
from adjudica.base.progress import Progress
from adjudica.formats.files import File
from adjudica.formats.registry import format_of
from adjudica.formats.shared.contract import TextFormat
from adjudica.formats.tables.source import open_table
from adjudica.pool.fields import DOCUMENT_FIELDS, sentence_id_parts, whole_number
from adjudica.pool.options import DOCUMENTS


class DocumentSummary(NamedTuple):
    base: int | None
    """The number that the file gives a first sentence, or None if documents came whole."""
    blank: int
    """How many rows, files or sentences were left out for having no id or no text."""


def load_texts(
    connection: DuckDBPyConnection, path: Path, columns: dict[str, str], progress: Progress
) -> DocumentSummary:
    """Read texts in a format of their own, or a table of documents or sentences."""
    progress("Reading documents", None)
    connection.execute("CREATE TABLE texts (doc_id VARCHAR, number INTEGER, text VARCHAR)")
    if form := format_of(file := File.at(path), TextFormat):
        _insert(connection, file, form)
    else:
        _insert_table(connection, path, columns, progress)
    [(blank,)] = connection.execute(
        r"""DELETE FROM texts
        WHERE coalesce(doc_id, '') = '' OR NOT regexp_matches(coalesce(text, ''), '\S')"""
    ).fetchall()
    return DocumentSummary(_check(connection, path), blank)


def _insert(connection: DuckDBPyConnection, file: File, form: TextFormat) -> None:
    # Events name a document by its file alone, whichever sub-folder it is in.
    nested = file.path.is_dir()
    rows = ((d.id.rpartition("/")[2] if nested else d.id, d.text) for d in form.read(file))
    doc_id, number = sentence_id_parts("entry[1]") if form.by_sentence else ("entry[1]", "NULL")
    # One JSON parameter crosses into DuckDB far faster than a value at a time.
    while batch := list(islice(rows, 5_000)):
        connection.execute(
            f"""INSERT INTO texts SELECT {doc_id}, {whole_number(number)}, entry[2]
            FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS entry)""",
            [json.dumps(batch)],
        )


def _insert_table(
    connection: DuckDBPyConnection, path: Path, columns: dict[str, str], progress: Progress
) -> None:
    source = open_table(connection, File.at(path, owner=DOCUMENTS), DOCUMENT_FIELDS, columns)
    sql = f"""INSERT INTO texts SELECT doc_id, {whole_number("sentence_number")}, text
        FROM {source.view}"""
    run(connection, sql, progress, "Reading documents")
    for line, reason in source.rejected():
        raise InputError(f"This row cannot be read: {reason}", path=path, line=line)


def _check(connection: DuckDBPyConnection, path: Path) -> int | None:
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
    twice = "SELECT doc_id FROM texts GROUP BY ALL HAVING min(hash(text)) < max(hash(text))"
    for (doc_id,) in connection.execute(f"{twice} ORDER BY ALL LIMIT 1").fetchall():
        raise InputError(
            f"Document {doc_id} is here more than once, with different texts.",
            path=path,
            remedy="If each row is a sentence, add a sentence_number column.",
        )
    return None
