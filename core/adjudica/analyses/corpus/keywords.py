"""Keywords for the less common event codes, from the events of humans and systems."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adjudica.analyses.corpus.coders import Coders, documents_by_code, documents_read, load_coverage
from adjudica.analyses.corpus.lists import top_code
from adjudica.analyses.corpus.scores import (
    LEAST_FOR_HUMAN,
    LEAST_FOR_SYSTEM,
    StemScore,
    harvest,
    score_stems,
)
from adjudica.analyses.corpus.stems import load_stems
from adjudica.base.database import connect, run
from adjudica.base.errors import InputError
from adjudica.base.progress import Progress, silent
from adjudica.formats.ontology import read_ontology
from adjudica.formats.tables.write import write_table
from adjudica.pool.account import RowAccount
from adjudica.pool.options import EventOptions
from adjudica.pool.reading import load_events

_COLUMNS = (
    *("code", "keyword", "score", "coder", "event_code"),
    *("with_both", "with_keyword", "with_event", "documents"),
)


@dataclass(frozen=True)
class KeywordRequest:
    codes: Sequence[str] = ()
    """With none, the less common codes."""
    fewer_than: int = 40
    """A code is less common when the first gold coder found it in fewer documents than this."""
    keywords: int = 25


class CodeKeywords(NamedTuple):
    code: str
    label: str
    gold_documents: int | None
    keywords: list[StemScore]


class KeywordResults(NamedTuple):
    codes: list[CodeKeywords]
    documents: dict[str, int]
    """How many documents each coder read."""
    accounts: Mapping[str, RowAccount]
    warnings: list[str]


def find_keywords(
    coders: Coders, options: EventOptions, wanted: KeywordRequest, progress: Progress = silent
) -> KeywordResults:
    """`options` must name the documents. The codes that recall leaves out are left out here."""
    coders.check()
    ontology = read_ontology(options.ontology)
    asked = [top_code(code, ontology) for code in wanted.codes]
    if not asked and not coders.gold:
        raise InputError(
            "The less common codes are found from the gold.", remedy="Give --gold, or --code."
        )
    options = replace(options, exclude_codes=[*ontology.recall_excludes, *options.exclude_codes])
    with connect() as connection:
        loaded = load_events(connection, coders.events, options, progress)
        warnings = load_coverage(loaded, coders)
        documents = documents_read(connection)
        in_gold = documents_by_code(connection, next(iter(coders.gold), None))
        tops = asked or [t for t in ontology.tops if in_gold.get(t, 0) < wanted.fewer_than]
        if not tops:
            raise InputError(
                f"Every code is in {wanted.fewer_than} or more gold documents.",
                remedy="Raise --fewer-than, or give --code.",
            )
        _hold_stems(connection, options.first_sentences, progress)
        scores = _scores(connection, coders, progress)
    codes = [
        CodeKeywords(
            top,
            ontology.codes[top].label,
            in_gold.get(top, 0) if coders.gold else None,
            harvest(
                (s for s in scores if ontology.codes[s.event].top == top), top, wanted.keywords
            ),
        )
        for top in dict.fromkeys(tops)
    ]
    return KeywordResults(codes, documents, loaded.accounts, [*loaded.notices, *warnings])


def write_keywords(path: Path, found: KeywordResults) -> None:
    rows = (
        [
            *(each.code, s.stem, round(float(s.value), 3), s.coder, s.event),
            *(s.with_both, s.with_stem, s.with_event, s.documents),
        ]
        for each in found.codes
        for s in each.keywords
    )
    write_table(path, _COLUMNS, rows)


def _scores(connection: DuckDBPyConnection, coders: Coders, progress: Progress) -> list[StemScore]:
    scores = []
    for done, coder in enumerate(coders.events):
        progress("Scoring words", done / len(coders.events))
        least = LEAST_FOR_HUMAN if coder in coders.gold else LEAST_FOR_SYSTEM
        scores += score_stems(connection, coder, least)
    return scores


def _hold_stems(connection: DuckDBPyConnection, first: int | None, progress: Progress) -> None:
    pieces = f"pieces[:len([n FOR n IN numbers IF n <= {first:d}])]" if first else "pieces"
    connection.execute(f"""CREATE VIEW corpus AS
        SELECT doc_id, array_to_string({pieces}, '') AS text
        FROM documents SEMI JOIN covered USING (doc_id)""")
    load_stems(connection, progress)
    run(connection, "CREATE TABLE held AS SELECT DISTINCT * FROM stems", progress, "Counting words")
