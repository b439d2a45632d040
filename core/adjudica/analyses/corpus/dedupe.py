"""Removing near duplicates from a corpus."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adjudica.analyses.corpus.covers import find_covers
from adjudica.analyses.corpus.loading import DocumentSource, load_corpus
from adjudica.analyses.corpus.other_columns import load_other_columns
from adjudica.analyses.corpus.rows import count, stream
from adjudica.base.database import connect
from adjudica.base.progress import Progress, silent
from adjudica.base.text import counted
from adjudica.formats.tables.write import write_table

_DROPPED_COLUMNS = ("doc_id", "covered_by", "shared_trigrams", "trigrams", "cover_kept")


class Deduped(NamedTuple):
    kept: int
    dropped: int
    warnings: list[str]


def dedupe(
    corpus: DocumentSource, kept: Path, dropped: Path, progress: Progress = silent
) -> Deduped:
    """Write the documents that no other covers to `kept`, and what covers the rest to `dropped`."""
    with connect() as connection:
        in_sentences, warnings = load_corpus(connection, corpus, progress)
        find_covers(connection, progress)
        progress("Writing documents", None)
        _write_kept(connection, corpus, kept, in_sentences)
        write_table(dropped, _DROPPED_COLUMNS, _dropped(connection))
        if short := count(connection, "ranked WHERE size = 0"):
            warnings.append(f"Kept {counted(short, 'document')} too short to have a trigram.")
        covered = count(connection, "covers")
        return Deduped(count(connection, "ranked") - covered, covered, warnings)


def _write_kept(
    connection: DuckDBPyConnection, corpus: DocumentSource, path: Path, in_sentences: bool
) -> None:
    """Sentences stay rows under their own numbers, as events may refer to those."""
    if in_sentences:
        columns, rows = (
            ["doc_id", "sentence_number", "text"],
            "doc_id, number, text, cells FROM texts",
        )
    else:
        columns, rows = ["doc_id", "text"], "doc_id, text, cells FROM corpus"
    others = load_other_columns(connection, corpus, columns)
    covered = "SELECT doc_id FROM covers JOIN ranked USING (rank)"
    sql = f"""SELECT {rows} LEFT JOIN others USING (doc_id{", number" * in_sentences})
        ANTI JOIN ({covered}) USING (doc_id) ORDER BY ALL"""
    kept = (
        [*own, *(json.loads(cells) if cells else [None] * len(others))]
        for *own, cells in stream(connection, sql)
    )
    write_table(path, [*columns, *others], kept)


def _dropped(connection: DuckDBPyConnection) -> Iterator[tuple[object, ...]]:
    sql = """SELECT a.doc_id, b.doc_id, shared, a.size,
            if(cover IN (SELECT rank FROM covers), 'no', 'yes')
        FROM covers JOIN ranked a USING (rank) JOIN ranked b ON b.rank = cover ORDER BY ALL"""
    return stream(connection, sql)
