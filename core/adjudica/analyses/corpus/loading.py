"""A corpus in DuckDB, cut to its documents' first sentences if need be.

`load_corpus` leaves the table `corpus`, with the `doc_id` and the whole `text` of each document.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adjudica.analyses.corpus.rows import count
from adjudica.base.database import run
from adjudica.base.errors import InputError
from adjudica.base.progress import Progress
from adjudica.base.text import counted
from adjudica.pool.documents.sentences import cut_texts
from adjudica.pool.documents.texts import load_texts

_SENTENCES_AT_ONCE = 500_000


@dataclass(frozen=True)
class DocumentSource:
    """Where documents are, and how to read them."""

    path: Path
    """A folder of .txt, PETRARCH's sentence XML, or a table of documents or sentences."""
    columns: Mapping[str, str] = field(default_factory=dict)
    first_sentences: int | None = None


class LoadedCorpus(NamedTuple):
    in_sentences: bool
    """Whether the documents came in sentences. Those that are used then stay in `texts`."""
    warnings: list[str]
    """About input that did not reach the corpus."""


def load_corpus(
    connection: DuckDBPyConnection, corpus: DocumentSource, progress: Progress
) -> LoadedCorpus:
    documents = load_texts(connection, corpus.path, dict(corpus.columns), progress)
    blank = counted(documents.blank, "document" if documents.base is None else "sentence")
    warnings = [f"Left out {blank} with no id or no text."] if documents.blank else []
    if documents.base is None:
        cut_texts(connection, None)
        sql = f"CREATE TABLE corpus AS {_whole_texts(corpus.first_sentences)}"
        run(connection, sql, progress, "Reading documents")
        connection.execute("DROP TABLE texts")
        return LoadedCorpus(False, warnings)
    if first := corpus.first_sentences:
        last = first + documents.base - 1
        if late := count(
            connection, f"(SELECT 1 FROM texts GROUP BY doc_id HAVING min(number) > {last:d})"
        ):
            warnings.append(
                f"Left out {counted(late, 'document')} with no sentence among the first {first}."
            )
        connection.execute("DELETE FROM texts WHERE number > ?", [last])
        if not count(connection, "texts"):
            raise InputError(f"No sentence is among the first {first}.", path=corpus.path)
    _join_sentences(connection, progress)
    return LoadedCorpus(True, warnings)


def _whole_texts(first_sentences: int | None) -> str:
    whole = "SELECT DISTINCT doc_id, text FROM texts"
    if not first_sentences:
        return whole
    ends = f"""SELECT doc_id, sum(length(piece))::INTEGER AS characters FROM cut
        WHERE number <= {first_sentences:d} GROUP BY doc_id"""
    return rf"""SELECT doc_id, regexp_replace(left(text, characters), '\s+$', '') AS text
        FROM ({whole}) JOIN ({ends}) USING (doc_id)"""


def _join_sentences(connection: DuckDBPyConnection, progress: Progress) -> None:
    """Join a share of the documents at a time, as a text being joined cannot spill to disk."""
    shares = count(connection, "texts") // _SENTENCES_AT_ONCE + 1
    # In order of share, so that reading one share skips the others.
    sql = f"""CREATE OR REPLACE TABLE texts AS
        SELECT DISTINCT hash(doc_id) % {shares} AS share, * FROM texts ORDER BY share"""
    run(connection, sql, progress, "Sorting sentences")
    connection.execute("CREATE TABLE corpus (doc_id VARCHAR, text VARCHAR)")
    for share in range(shares):
        progress("Joining sentences", share / shares)
        connection.execute(f"""INSERT INTO corpus
            SELECT doc_id, string_agg(text, chr(10) ORDER BY number, text) FROM texts
            WHERE share = {share} GROUP BY doc_id""")
