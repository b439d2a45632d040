"""Loading a corpus into DuckDB, with its other columns and the stems of its words.

`load_corpus` leaves the table `corpus`, with the `doc_id` and the whole `text` of each document.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import snowballstemmer
from duckdb import DuckDBPyConnection
from numpy.typing import ArrayLike

from adjudica.base.database import run_with_progress
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.base.progress import Progress
from adjudica.base.text import plural
from adjudica.io.common.contract import TextFormat
from adjudica.io.common.tables import DOCUMENT_FIELDS, RawTable, header_key
from adjudica.io.documents import documents_file, load_texts, split_texts
from adjudica.io.options import ReadOptions
from adjudica.io.registry import detect_format
from adjudica.io.tables.expressions import integer_sql
from adjudica.io.tables.rows import open_raw_table, rows_with_values

_ROWS_AT_ONCE = 1_000


_SENTENCES_AT_ONCE = 500_000


_CELL_ROWS_AT_ONCE = 5_000


# Function words only. The usual long lists hold keywords of the paper: "would", "given", "amid".
_STOPWORDS_BY_CLASS = {
    "determiners": "a an the this that these those some any no each every either neither both all "
    "another other such many much more most few",
    "pronouns": "i me my we us our ours you your yours he him his she her hers it its they them "
    "their theirs myself ourselves yourself himself herself itself themselves",
    "question words": "who whom whose which what when where why how whether",
    "auxiliaries": "be am is are was were been being have has had having do does did will shall "
    "can should",
    "prepositions": "of in on at to for from by with without about as into onto upon over under "
    "above below between among through during before after since until against up down out off",
    "conjunctions": "and or nor but so yet if because although though while than",
    "adverbs": "not also too very only just then there here now again",
}
STOPWORDS = frozenset(" ".join(_STOPWORDS_BY_CLASS.values()).split())

_WORD = r"[\pL\pN\pM]+(?:[-‐‑.''’][\pL\pN\pM]+)*"
_CONTRACTION = r"^.*n[''’]t$|[''’](s|d|m|ll|re|ve)$"
_WORDS_AT_ONCE = 20_000


class LoadedCorpus(NamedTuple):
    """How a corpus was read."""

    in_sentences: bool
    """Whether the documents came in sentences. Those that are used then stay in `texts`."""
    diagnostics: list[Diagnostic]
    """The diagnostics of input that did not reach the corpus."""


def load_corpus(
    connection: DuckDBPyConnection, options: ReadOptions, progress: Progress
) -> LoadedCorpus:
    """Make the table `corpus`, cut to the documents' first sentences if the options ask."""
    documents = load_texts(connection, options, progress)
    blank = plural(documents.blank, "document" if documents.base is None else "sentence")
    diagnostics = []
    if documents.blank:
        diagnostics.append(
            Diagnostic("blank-documents", f"Left out {blank} with no id or no text.")
        )
    if documents.base is None:
        split_texts(connection, None)
        sql = f"CREATE TABLE corpus AS {_whole_texts_sql(options.first_sentences)}"
        run_with_progress(connection, sql, progress, "Reading documents")
        connection.execute("DROP TABLE texts")
        return LoadedCorpus(False, diagnostics)
    if first := options.first_sentences:
        last = first + documents.base - 1
        if late := count_rows(
            connection, f"(SELECT 1 FROM texts GROUP BY doc_id HAVING min(number) > {last:d})"
        ):
            message = (
                f"Left out {plural(late, 'document')} with no sentence among the first {first}."
            )
            diagnostics.append(Diagnostic("late-documents", message, "--first-sentences"))
        connection.execute("DELETE FROM texts WHERE number > ?", [last])
        if not count_rows(connection, "texts"):
            raise InputError(
                f"No sentence is among the first {first}.", path=documents_file(options).path
            )
    _join_sentences(connection, progress)
    return LoadedCorpus(True, diagnostics)


def count_rows(connection: DuckDBPyConnection, rows: str) -> int:
    """Return the number of rows in a table, which a WHERE clause may follow."""
    [(number,)] = connection.execute(f"SELECT count(*) FROM {rows}").fetchall()
    return int(number)


def fetch_batches(connection: DuckDBPyConnection, sql: str) -> Iterator[list[tuple[Any, ...]]]:
    """Yield a query's rows in batches, on a separate cursor so that the connection stays free."""
    with connection.cursor() as cursor:
        cursor.execute(sql)
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            yield rows


def stream_rows(connection: DuckDBPyConnection, sql: str) -> Iterator[tuple[Any, ...]]:
    for rows in fetch_batches(connection, sql):
        yield from rows


def insert_numbers(connection: DuckDBPyConnection, table: str, **columns: ArrayLike) -> None:
    """Insert integer columns as arrays, which cross into DuckDB far faster than parameters."""
    arrays = {name: np.asarray(values, np.int64) for name, values in columns.items()}
    connection.register("arrays", arrays)
    connection.execute(f"INSERT INTO {table} BY NAME FROM arrays")
    connection.unregister("arrays")


def _whole_texts_sql(first_sentences: int | None) -> str:
    whole = "SELECT DISTINCT doc_id, text FROM texts"
    if not first_sentences:
        return whole
    ends = f"""SELECT doc_id, sum(length(piece))::INTEGER AS characters FROM cut
        WHERE number <= {first_sentences:d} GROUP BY doc_id"""
    return rf"""SELECT doc_id, regexp_replace(left(text, characters), '\s+$', '') AS text
        FROM ({whole}) JOIN ({ends}) USING (doc_id)"""


def _join_sentences(connection: DuckDBPyConnection, progress: Progress) -> None:
    """Join a share of the documents at a time, as a text being joined cannot spill to disk."""
    n_shards = count_rows(connection, "texts") // _SENTENCES_AT_ONCE + 1
    # In order of share, so that reading one share skips the others.
    sql = f"""CREATE OR REPLACE TABLE texts AS
        SELECT DISTINCT hash(doc_id) % {n_shards} AS share, * FROM texts ORDER BY share"""
    run_with_progress(connection, sql, progress, "Sorting sentences")
    connection.execute("CREATE TABLE corpus (doc_id VARCHAR, text VARCHAR)")
    for share in range(n_shards):
        progress("Joining sentences", share / n_shards)
        connection.execute(f"""INSERT INTO corpus
            SELECT doc_id, string_agg(text, chr(10) ORDER BY number, text) FROM texts
            WHERE share = {share} GROUP BY doc_id""")


def load_other_columns(
    connection: DuckDBPyConnection, options: ReadOptions, reserved: Sequence[str]
) -> list[str]:
    """Fill the table `others`, and return its headers, which differ from the `reserved` ones.

    It has `doc_id`, `number` and `cells`, a JSON list. Of equal rows, it has the first.
    """
    connection.execute("CREATE TABLE others (doc_id VARCHAR, number INTEGER, cells VARCHAR)")
    if detect_format(file := documents_file(options), TextFormat):
        return []
    grid = open_raw_table(file, DOCUMENT_FIELDS, options.document_columns())
    rows = rows_with_values(grid)
    width = max(n for n, header in enumerate(grid.headers, 1) if header.strip())
    places = [n for n in range(width) if n not in grid.places.values()]
    entries = (
        (row["doc_id"], row["sentence_number"], json.dumps([cells[n] for n in places]))
        for row, cells in rows
        if row["text"]
    )
    while places and (batch := list(islice(entries, _CELL_ROWS_AT_ONCE))):
        connection.execute(
            f"""INSERT INTO others SELECT entry[1], {integer_sql("entry[2]")}, entry[3]
            FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS entry)""",
            [json.dumps(batch)],
        )
    connection.execute("""DELETE FROM others
        WHERE rowid NOT IN (SELECT min(rowid) FROM others GROUP BY doc_id, number)""")
    return _unique_headers(grid, places, reserved)


def _unique_headers(grid: RawTable, places: Sequence[int], reserved: Sequence[str]) -> list[str]:
    headers = list(reserved)
    for place in places:
        header = grid.headers[place].strip()
        is_taken = header in headers or header_key(header) in map(header_key, reserved)
        headers.append(f"{header or 'column'}_{place + 1}" if is_taken or not header else header)
    return headers[len(reserved) :]


def stem_words(words: Sequence[str]) -> list[str]:
    """Return the English Snowball stem of each word."""
    stems: list[str] = snowballstemmer.stemmer("english").stemWords(words)
    return stems


def load_stems(connection: DuckDBPyConnection, progress: Progress) -> None:
    """From `corpus`, make `lexicon` (token, stem) and the view `stems` (doc_id, stem).

    The view reads the corpus at each use, and may repeat a row.
    """
    connection.execute(f"""
        CREATE VIEW tokens AS SELECT doc_id,
            unnest(regexp_extract_all(nfc_normalize(text), '{_WORD}')) AS token FROM corpus;
        CREATE TABLE lexicon (token VARCHAR, stem VARCHAR);
        CREATE VIEW stems AS SELECT doc_id, stem FROM tokens JOIN lexicon USING (token)""")
    # Punctuation is stripped, not split at: the paper has "antigovern" from "anti-government".
    sql = rf"""CREATE TABLE vocabulary AS
        SELECT token,
            regexp_replace(regexp_replace(token, '{_CONTRACTION}', ''), '\pP', '', 'g') AS word
        FROM (SELECT DISTINCT token FROM tokens)
        WHERE token = lower(token) AND regexp_matches(word, '\p{{Ll}}')"""
    run_with_progress(connection, sql, progress, "Finding words")
    total = count_rows(connection, "vocabulary")
    for start in range(0, total, _WORDS_AT_ONCE):
        progress("Stemming words", start / total)
        _stem_batch(connection, start)


def _stem_batch(connection: DuckDBPyConnection, start: int) -> None:
    rows = connection.execute(
        "SELECT token, word FROM vocabulary WHERE rowid >= ? AND rowid < ?",
        [start, start + _WORDS_AT_ONCE],
    ).fetchall()
    words = {token: word for token, word in rows if word not in STOPWORDS}
    connection.execute(
        """INSERT INTO lexicon SELECT entry[1], entry[2]
        FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS entry)""",
        [json.dumps(list(zip(words, stem_words(list(words.values())), strict=True)))],
    )
