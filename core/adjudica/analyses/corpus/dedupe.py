"""Removing near duplicates from a corpus.

B covers A when it ranks above A and holds more than 80% of A's distinct trigrams.

If a covered document can spare s trigrams, its cover holds at least one of any s + 1 of them. So
it is compared only with the holders of its s + 1 rarest, which are its probes. Rarity is counted
among the documents that rank above it. Most documents have s + 1 trigrams that none of those
holds, and get no probe at all.

Hashes of trigrams only narrow the search: a collision can add a candidate, but never hide one.
The trigrams themselves decide.
"""

import json
import unicodedata
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from adjudica.analyses.corpus.loading import (
    count_rows,
    fetch_batches,
    insert_numbers,
    load_corpus,
    load_other_columns,
    stream_rows,
)
from adjudica.base.database import connect, run_with_progress
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.progress import Progress, silent
from adjudica.base.text import plural
from adjudica.io.options import ReadOptions
from adjudica.io.tables.rows import write_table

_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA")


_BITS = 1024

_STEPS = {
    "Ranking documents": """
        CREATE TABLE ranked AS SELECT doc, doc_id, size, size - (4 * size // 5 + 1) AS spare,
            row_number() OVER (ORDER BY size DESC, length(text) DESC, doc_id)::INTEGER AS rank
        FROM corpus JOIN sizes ON corpus.rowid = doc""",
    "Counting trigrams": """
        CREATE TABLE placed AS SELECT gram, rank,
            (row_number() OVER (PARTITION BY gram ORDER BY rank) - 1)::INTEGER AS place
        FROM hashed JOIN ranked USING (doc)""",
    "Choosing the rarest trigrams": """
        CREATE TABLE probes AS WITH suspects AS (
            SELECT rank, spare + 1 - (size - held) AS wanted
            FROM (SELECT rank, count(*) AS held FROM placed WHERE place > 0 GROUP BY rank)
            JOIN ranked USING (rank) WHERE wanted > 0
        )
        SELECT gram, rank, rank AS bound FROM placed JOIN suspects USING (rank) WHERE place > 0
        QUALIFY row_number() OVER (PARTITION BY rank ORDER BY place, gram) <= wanted""",
    "Finding their holders": "CREATE TABLE holders AS FROM placed SEMI JOIN probes USING (gram)",
    "Sketching documents": f"""
        CREATE TABLE bitmaps AS
        SELECT rank, bitstring_agg((gram & {_BITS - 1})::INTEGER, 0, {_BITS - 1}) AS bits
        FROM hashed JOIN (FROM ranked SEMI JOIN holders USING (rank)) USING (doc) GROUP BY rank;
        DROP TABLE hashed;
        DROP TABLE placed""",
}


_GROWTH = 4


_DROPPED_COLUMNS = ("doc_id", "covered_by", "shared_trigrams", "trigrams", "cover_kept")


class _Spacing(dict[int, str]):
    """A table for `str.translate` that leaves only words and spaces, filled as it is used."""

    def __missing__(self, point: int) -> str:
        character = chr(point)
        # Marks belong to words, as the vowels of Hindi do, though `\w` leaves them out.
        if unicodedata.category(character)[0] not in "LMN":
            character = " "
        elif unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
            character = f" {character} "
        self[point] = character
        return character


_SPACING = _Spacing()


class DedupeResult(NamedTuple):
    """How many documents were kept and dropped."""

    kept: int
    dropped: int
    diagnostics: list[Diagnostic]


def dedupe(
    options: ReadOptions, kept: Path, dropped: Path, progress: Progress = silent
) -> DedupeResult:
    """Write the documents that no other covers to `kept`, and what covers the rest to `dropped`."""
    with connect() as connection:
        in_sentences, diagnostics = load_corpus(connection, options, progress)
        find_covers(connection, progress)
        progress("Writing documents", None)
        _write_kept(connection, options, kept, in_sentences)
        write_table(dropped, _DROPPED_COLUMNS, _dropped_rows(connection))
        if short := count_rows(connection, "ranked WHERE size = 0"):
            message = f"Kept {plural(short, 'document')} too short to have a trigram."
            diagnostics.append(Diagnostic("short-documents", message))
        covered = count_rows(connection, "covers")
        return DedupeResult(count_rows(connection, "ranked") - covered, covered, diagnostics)


def find_covers(connection: DuckDBPyConnection, progress: Progress) -> None:
    """From the table `corpus`, make `ranked` (see `choose_probes`) and the view `covers`.

    That has the `rank` of each covered document, that of its highest `cover`, and how many
    trigrams are `shared`.
    """
    choose_probes(connection, progress)
    connection.execute("""
        CREATE TABLE compared (rank INTEGER, cover INTEGER, shared INTEGER);
        CREATE VIEW covers AS SELECT rank, min(cover) AS cover, arg_min(shared, cover) AS shared
            FROM compared JOIN ranked USING (rank) WHERE size - shared <= spare GROUP BY rank""")
    # A story that was printed k times would make k * k pairs. So holders are tried from the top,
    # more in each round, and a probe ends once its holders rank below a cover already found.
    start, end, number = 0, 1, 1
    while count_rows(connection, "probes"):
        run_with_progress(
            connection, _pairs_sql(start, end), progress, f"Round {number}: pairing documents"
        )
        _compare(connection, progress, f"Round {number}: comparing documents")
        _end_probes(connection, end)
        start, end, number = end, end * _GROWTH, number + 1


def trigrams(text: str) -> set[tuple[str, str, str]]:
    """Return a text's word trigrams.

    A word is a run of letters and digits in any case, or one Chinese or Japanese character.
    """
    words = unicodedata.normalize("NFC", text).casefold().translate(_SPACING).split()
    return set(zip(words, words[1:], words[2:], strict=False))


def choose_probes(connection: DuckDBPyConnection, progress: Progress) -> None:
    """Make these tables from the table `corpus`.

    ranked   a document's `rank` from 1, `doc_id`, `doc` (its rowid in `corpus`), `size` (its
             distinct trigrams), and how many of those a cover may lack (`spare`)
    probes   `gram`, its document's `rank`, and the rank that a cover must beat (`bound`)
    holders  a probe's `gram`, the `rank` of a document with it, and how many holders are above
             that one (`place`)
    bitmaps  a holder's `rank`, and `bits` with one set for each of its trigrams
    """
    _hash_trigrams(connection, progress)
    for stage, sql in _STEPS.items():
        run_with_progress(connection, sql, progress, stage)


def _hash_trigrams(connection: DuckDBPyConnection, progress: Progress) -> None:
    # In Python: DuckDB builds the lists of 2,048 rows at once, too much for long documents.
    connection.execute("""
        CREATE TABLE hashed (doc INTEGER, gram BIGINT);
        CREATE TABLE sizes (doc INTEGER, size INTEGER)""")
    done, total = 0, count_rows(connection, "corpus")
    for rows in fetch_batches(connection, "SELECT rowid, text FROM corpus"):
        progress("Finding trigrams", done / total)
        docs, sizes, grams = [], [], array("q")
        for doc, text in rows:
            doc_trigrams = trigrams(text)
            docs.append(doc)
            sizes.append(len(doc_trigrams))
            grams.extend(map(hash, doc_trigrams))
        insert_numbers(connection, "sizes", doc=docs, size=sizes)
        insert_numbers(connection, "hashed", doc=np.repeat(docs, sizes), gram=grams)
        done += len(rows)


def _pairs_sql(start: int, end: int) -> str:
    """Pair each probe's document with its holders in these places.

    A bit that is set for A and not for B is a trigram that B lacks, which rules out most pairs.
    """
    return f"""CREATE OR REPLACE TABLE pairs AS
        WITH met AS (
            SELECT p.rank, h.rank AS cover FROM probes p JOIN holders h USING (gram)
            WHERE h.place >= {start} AND h.place < {end} AND h.rank < p.bound
        )
        SELECT met.* FROM met JOIN ranked USING (rank)
            JOIN bitmaps a ON a.rank = met.rank JOIN bitmaps b ON b.rank = cover
        WHERE bit_count(a.bits & ~b.bits) <= spare
        EXCEPT SELECT rank, cover FROM compared"""


def _compare(connection: DuckDBPyConnection, progress: Progress, stage: str) -> None:
    sql = """WITH texts AS NOT MATERIALIZED (
            SELECT rank, text FROM ranked JOIN corpus ON corpus.rowid = doc
        )
        SELECT pairs.rank, cover, a.text, b.text
        FROM pairs JOIN texts a ON a.rank = pairs.rank JOIN texts b ON b.rank = cover"""
    done, total = 0, count_rows(connection, "pairs")
    for rows in fetch_batches(connection, sql):
        progress(stage, done / total)
        ranks, covers, texts, cover_texts = zip(*rows, strict=True)
        shared = [len(trigrams(a) & trigrams(b)) for a, b in zip(texts, cover_texts, strict=True)]
        insert_numbers(connection, "compared", rank=ranks, cover=covers, shared=shared)
        done += len(rows)


def _end_probes(connection: DuckDBPyConnection, place: int) -> None:
    """Keep the probes whose next holder, in this place, could still be the highest cover."""
    connection.execute(f"""CREATE OR REPLACE TABLE probes AS
        SELECT p.* FROM (
            SELECT gram, rank, coalesce(cover, bound) AS bound
            FROM probes LEFT JOIN covers USING (rank)
        ) p JOIN holders h USING (gram) WHERE h.place = {place} AND h.rank < p.bound""")


def _write_kept(
    connection: DuckDBPyConnection, options: ReadOptions, path: Path, in_sentences: bool
) -> None:
    """Write the kept documents. Sentences keep their rows and numbers, for events refer to them."""
    if in_sentences:
        columns = ["doc_id", "sentence_number", "text"]
        rows = "doc_id, number, text, cells FROM texts"
    else:
        columns, rows = ["doc_id", "text"], "doc_id, text, cells FROM corpus"
    others = load_other_columns(connection, options, columns)
    covered = "SELECT doc_id FROM covers JOIN ranked USING (rank)"
    sql = f"""SELECT {rows} LEFT JOIN others USING (doc_id{", number" * in_sentences})
        ANTI JOIN ({covered}) USING (doc_id) ORDER BY ALL"""
    kept_rows = (
        [*leading, *(json.loads(cells) if cells else [None] * len(others))]
        for *leading, cells in stream_rows(connection, sql)
    )
    write_table(path, [*columns, *others], kept_rows)


def _dropped_rows(connection: DuckDBPyConnection) -> Iterator[tuple[object, ...]]:
    sql = """SELECT a.doc_id, b.doc_id, shared, a.size,
            if(cover IN (SELECT rank FROM covers), 'no', 'yes')
        FROM covers JOIN ranked a USING (rank) JOIN ranked b ON b.rank = cover ORDER BY ALL"""
    return stream_rows(connection, sql)
