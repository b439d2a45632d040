"""Drawing documents by keywords for a rare code, and the summaries of keywords and of the draw."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adjudica.analyses.corpus.keywords import Coders, KeywordResults, listed_documents
from adjudica.analyses.corpus.loading import count_rows, load_corpus, load_stems, stem_words
from adjudica.base.database import connect, run_with_progress, sql_literal
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.hashes import seeded_key
from adjudica.base.progress import Progress, silent
from adjudica.base.text import plural
from adjudica.io.documents import documents_file
from adjudica.io.files import File
from adjudica.io.options import ReadOptions
from adjudica.io.tables.rows import write_table
from adjudica.reports.blocks import Block, Paragraph, Report, Section, Table


@dataclass(frozen=True)
class TargetedDraw:
    """The keywords to draw documents by, and how many to draw for each code."""

    keywords: Mapping[str, Sequence[str]]
    """By code: stems, or words that are stemmed here."""
    seed: int
    per_code: int = 100
    exclude: Sequence[File] = ()
    """Lists of documents that may not be drawn."""


class CodeSelection(NamedTuple):
    """The documents drawn for one code."""

    code: str
    documents: dict[str, str]
    """The stem that each document was drawn for, in the order drawn."""
    unused: list[str]
    """The stems that ran out of documents."""


class Selection(NamedTuple):
    """The documents drawn for every code, and how many were eligible or excluded."""

    codes: list[CodeSelection]
    eligible: int
    excluded: int
    diagnostics: list[Diagnostic]


def select_documents(
    options: ReadOptions, draw: TargetedDraw, output: Path, progress: Progress = silent
) -> Selection:
    """Write a row for each document and code that it was drawn for."""
    with connect() as connection:
        listed = listed_documents(draw.exclude, options.columns.get("doc_id", "doc_id"))
        diagnostics = load_corpus(connection, options, progress).diagnostics
        excluded = _exclude(connection, listed)
        if draw.exclude and not excluded:
            message = "--exclude names none of the documents."
            diagnostics.append(Diagnostic("unused-exclusion", message, "--exclude"))
        load_stems(connection, progress)
        stems = _stem_keywords(connection, draw.keywords)
        _find_matches(
            connection,
            {keyword for code_stems in stems.values() for keyword in code_stems},
            progress,
        )
        codes = [
            _draw_for_code(connection, code, code_stems, draw) for code, code_stems in stems.items()
        ]
        if not any(code.documents for code in codes):
            raise InputError(
                "No document that may be drawn has any of the keywords.",
                path=documents_file(options).path,
                remedy="Keywords match words that are in lower case in the text.",
            )
        _write_selection(connection, codes, output)
        return Selection(codes, count_rows(connection, "corpus"), excluded, diagnostics)


def _exclude(connection: DuckDBPyConnection, listed: Sequence[str | None]) -> int:
    sql = "DELETE FROM corpus WHERE doc_id IN (SELECT unnest(strings(?)))"
    [(number,)] = connection.execute(sql, [json.dumps(listed)]).fetchall()
    return int(number)


def _stem_keywords(
    connection: DuckDBPyConnection, keywords: Mapping[str, Sequence[str]]
) -> dict[str, list[str]]:
    """Stem the keywords. A stem of the corpus stays, since stemming "agre" again gives "agr"."""
    words = sorted({word for code_words in keywords.values() for word in code_words})
    sql = "SELECT DISTINCT stem, stem FROM lexicon WHERE stem IN (SELECT unnest(?))"
    stems = dict(zip(words, stem_words(words), strict=True))
    stems.update(connection.execute(sql, [words]).fetchall())
    return {code: [stems[word] for word in code_words] for code, code_words in keywords.items()}


def _find_matches(connection: DuckDBPyConnection, stems: Iterable[str], progress: Progress) -> None:
    sql = f"""CREATE TABLE matches AS SELECT DISTINCT * FROM stems
        WHERE stem IN ({", ".join(map(sql_literal, stems))})"""
    run_with_progress(connection, sql, progress, "Finding keywords")


def _draw_for_code(
    connection: DuckDBPyConnection, code: str, stems: Sequence[str], draw: TargetedDraw
) -> CodeSelection:
    """Go through the documents in random order, each taking a keyword off the target list."""
    remaining = Counter(islice(cycle(stems), draw.per_code))
    # While a stem is on the list, every document with it is drawn: only its first few can matter.
    candidates = connection.execute(
        """SELECT doc_id, list(stem) FROM (
            SELECT *, md5($salt || doc_id) AS place FROM matches
            WHERE stem IN (SELECT unnest($stems))
            QUALIFY row_number() OVER (PARTITION BY stem ORDER BY place) <= $most
        ) GROUP BY doc_id, place ORDER BY place""",
        {
            "salt": seeded_key(draw.seed, "target", code),
            "stems": list(remaining),
            "most": draw.per_code,
        },
    ).fetchall()
    drawn = {}
    for doc_id, doc_stems in candidates:
        if matching := [keyword for keyword in doc_stems if remaining[keyword]]:
            drawn[doc_id] = min(
                matching, key=lambda s: seeded_key(draw.seed, "keyword", code, doc_id, s)
            )
            remaining[drawn[doc_id]] -= 1
    return CodeSelection(code, drawn, list(+remaining))


def _write_selection(
    connection: DuckDBPyConnection, codes: Sequence[CodeSelection], path: Path
) -> None:
    sql = """SELECT doc_id, text FROM corpus
        WHERE doc_id IN (SELECT unnest(strings(?)))"""
    drawn = [doc_id for code in codes for doc_id in code.documents]
    texts = dict(connection.execute(sql, [json.dumps(drawn)]).fetchall())
    rows = (
        [doc_id, code.code, keyword, texts[doc_id]]
        for code in codes
        for doc_id, keyword in code.documents.items()
    )
    write_table(path, ["doc_id", "code", "keyword", "text"], rows)


def keyword_summary(results: KeywordResults, coders: Coders) -> Report:
    """Return the report of the events read and the keywords found for each code."""
    blocks: list[Block] = []
    for coder, account in results.accounts.items():
        read = "Read" if coders.lists(coder) else "With no --covered, taken to have read all"
        documents = plural(results.documents[coder], "document")
        blocks.append(Paragraph(f"Events of {coder}: {account}. {read} {documents}."))
    rows = [
        (
            f"{code.code} {code.label}",
            "" if code.gold_documents is None else code.gold_documents,
            len(code.keywords),
            ", ".join(score.stem for score in code.keywords[:3]),
        )
        for code in results.codes
    ]
    first = next(iter(coders.gold), None)
    note = f"Gold is the number of documents in which {first} found the code." if first else ""
    blocks.append(Table("", ("Code", "Gold", "Keywords", "Best"), rows, note))
    return Report("Keywords", {}, [Section("Keywords", blocks)])


def keyword_diagnostics(results: KeywordResults) -> list[Diagnostic]:
    """Return the search's diagnostics, with one for any codes that got no keyword."""
    if empty := [code.code for code in results.codes if not code.keywords]:
        advice = "Add rows of code and keyword to the file by hand."
        return [
            *results.diagnostics,
            Diagnostic("no-keywords", f"No word qualifies for {listing(empty, 20)}. {advice}"),
        ]
    return results.diagnostics


def target_summary(selection: Selection, seed: int) -> Report:
    """Return the report of how many documents were drawn for each code."""
    rows = [(code.code, len(code.documents), listing(code.unused, 5)) for code in selection.codes]
    eligible = plural(selection.eligible, "document")
    note = f"Drawn from {eligible} ({selection.excluded:,} others excluded). Seed: {seed}"
    table = Table("", ("Code", "Documents", "Keywords that ran out of documents"), rows, note)
    return Report("Targeted documents", {}, [Section("Targeted documents", [table])])
