"""Keywords for the less common event codes, from the events of humans and systems."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adjudica.analyses.corpus.loading import count_rows, load_stems
from adjudica.base.database import connect, run_with_progress, sql_literal
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress, silent
from adjudica.base.text import plural
from adjudica.io.common.tables import DOCUMENT_FIELDS, Field
from adjudica.io.files import FOLDER, File
from adjudica.io.ontology import required_ontology
from adjudica.io.options import ReadOptions
from adjudica.io.sources import NamedSources, text_files
from adjudica.io.tables.rows import read_rows, write_table
from adjudica.model.ontology import Ontology
from adjudica.sampling.coverage import stated_coverage
from adjudica.sampling.dyads import DyadPool, pool_dyads
from adjudica.sampling.pool import RowAccount

MIN_SCORE = 2
MIN_SYSTEM_DOCUMENTS = 10
MIN_HUMAN_DOCUMENTS = 5


_DOC_ID = DOCUMENT_FIELDS[0]
_CODE = Field("code", ("cameo_code", "event_code"), required=True)
_KEYWORD = Field("keyword", ("word", "stem"), required=True)


_COLUMNS = (
    *("code", "keyword", "score", "coder", "event_code"),
    *("with_both", "with_keyword", "with_event", "documents"),
)


@dataclass(frozen=True)
class Coders:
    """The gold coders and systems whose events give keywords, and what each one read."""

    gold: NamedSources
    systems: NamedSources
    covered: Mapping[str, Sequence[File]] = field(default_factory=dict)
    """Lists of the documents that a coder read, by name, or "" for every gold coder."""
    read: Mapping[str, Sequence[File]] = field(default_factory=dict)
    """The same lists from a coder's session. `covered` can then only narrow them."""

    @property
    def events(self) -> NamedSources:
        return {**self.gold, **self.systems}

    def lists(self, coder: str) -> list[File]:
        """Return a coder's lists of documents. A coder with none read every document."""
        common = self.covered.get("", ()) if coder in self.gold else ()
        return [*common, *self.covered.get(coder, ())]

    def check(self) -> None:
        """Raise InputError if there are no events, or if names clash or are unknown."""
        if not self.events:
            raise InputError("There are no events to read.", remedy="Give --gold or --system.")
        if both := self.gold.keys() & self.systems.keys():
            raise InputError(f"{listing(sorted(both))} cannot be both --gold and --system.")
        if unknown := self.covered.keys() - {"", *self.events}:
            raise InputError(
                f"--covered: no input is named {listing(sorted(unknown))}.",
                remedy=f"The names are {listing(self.events)}.",
            )


class StemScore(NamedTuple):
    """P(event | stem) / P(event) for one coder, as counts of that coder's documents."""

    coder: str
    event: str
    stem: str
    with_both: int
    with_stem: int
    with_event: int
    documents: int

    @property
    def value(self) -> Fraction:
        return Fraction(self.with_both * self.documents, self.with_stem * self.with_event)


@dataclass(frozen=True)
class KeywordRequest:
    """Which codes to find keywords for, and how many for each."""

    codes: Sequence[str] = ()
    """The top-level codes. With none, the less common codes are taken."""
    fewer_than: int = 40
    """A code is less common when the first gold coder found it in fewer documents than this."""
    keywords: int = 25


class CodeKeywords(NamedTuple):
    """The keywords chosen for one top-level code."""

    code: str
    label: str
    gold_documents: int | None
    keywords: list[StemScore]


class KeywordResults(NamedTuple):
    """The keywords of every code, with an account of the input."""

    codes: list[CodeKeywords]
    documents: dict[str, int]
    """How many documents each coder read."""
    accounts: Mapping[str, RowAccount]
    diagnostics: list[Diagnostic]


def find_keywords(
    coders: Coders, options: ReadOptions, request: KeywordRequest, progress: Progress = silent
) -> KeywordResults:
    """Find the stems that best predict each code.

    `options` must name the documents. The codes that recall leaves out are left out here.
    """
    coders.check()
    ontology = required_ontology(options)
    requested = [parse_top_code(code, ontology) for code in request.codes]
    if not requested and not coders.gold:
        raise InputError(
            "The less common codes are found from the gold.", remedy="Give --gold, or --code."
        )
    options = replace(options, exclude_codes=[*ontology.recall_excludes, *options.exclude_codes])
    with connect() as connection:
        pool = pool_dyads(connection, coders.events, options, progress, gold=coders.gold)
        diagnostics = load_coverage(pool, coders)
        documents = documents_read(connection)
        in_gold = documents_by_code(connection, next(iter(coders.gold), None))
        tops = requested or [t for t in ontology.tops if in_gold.get(t, 0) < request.fewer_than]
        if not tops:
            raise InputError(
                f"Every code is in {request.fewer_than} or more gold documents.",
                remedy="Raise --fewer-than, or give --code.",
            )
        _index_stems(connection, options.first_sentences, progress)
        scores = _score_all_coders(connection, coders, progress)
    codes = [
        CodeKeywords(
            top,
            ontology.codes[top].label,
            in_gold.get(top, 0) if coders.gold else None,
            select_keywords(
                (s for s in scores if ontology.codes[s.event].top == top), top, request.keywords
            ),
        )
        for top in dict.fromkeys(tops)
    ]
    return KeywordResults(codes, documents, pool.accounts, [*pool.diagnostics, *diagnostics])


def write_keywords(path: Path, results: KeywordResults) -> None:
    """Write one row for each code and keyword, with the counts behind its score."""
    rows = (
        [
            *(code.code, s.stem, round(float(s.value), 3), s.coder, s.event),
            *(s.with_both, s.with_stem, s.with_event, s.documents),
        ]
        for code in results.codes
        for s in code.keywords
    )
    write_table(path, _COLUMNS, rows)


def load_coverage(pool: DyadPool, coders: Coders) -> list[Diagnostic]:
    """Make the views `covered` (coder, doc_id) and `coded` (those and event).

    An event counts under its own code and its top-level one. As in recall, gold keeps only those
    with both actors coded. Return the diagnostics.
    """
    pool.connection.execute(
        """CREATE TABLE lacking AS SELECT system AS coder, doc_id, file, row FROM events
        WHERE list_contains(?::VARCHAR[], system) AND '' IN (source, target)""",
        [list(coders.gold)],
    )
    pool.connection.execute("""
        CREATE TABLE listed (coder VARCHAR, doc_id VARCHAR);
        CREATE VIEW covered AS FROM listed SEMI JOIN documents USING (doc_id);
        CREATE VIEW coded AS SELECT DISTINCT coder, doc_id, unnest([code, top]) AS event
            FROM covered JOIN pool ON hash(doc_id) = doc_hash AND system = coder
            ANTI JOIN lacking USING (file, row)""")
    diagnostics = []
    for coder in coders.events:
        _list_documents(pool, coder, coders)
        diagnostics += _check_coverage(pool.connection, coder)
    return diagnostics


def _list_documents(pool: DyadPool, coder: str, coders: Coders) -> None:
    connection, lists = pool.connection, (coders.lists(coder), coders.read.get(coder, ()))
    stated = stated_coverage(*lists, frozenset(), pool.options.id_header(coder), pool.ontology)
    if stated is None:
        connection.execute("INSERT INTO listed SELECT ?, doc_id FROM documents", [coder])
        return
    # Targeted documents stay out: they were picked by keywords, and read for one code only.
    connection.execute(
        """INSERT INTO listed SELECT ?, unnest(strings(?))""",
        [coder, json.dumps(list(stated.random.documents))],
    )


def _check_coverage(connection: DuckDBPyConnection, coder: str) -> list[Diagnostic]:
    listed, covered, coded, lacking = (
        count_rows(connection, f"{table} WHERE coder = {sql_literal(coder)}")
        for table in (
            "listed",
            "covered",
            "coded",
            "lacking SEMI JOIN covered USING (coder, doc_id)",
        )
    )
    if not covered:
        raise InputError(
            f"--covered names none of the documents for {coder}.",
            remedy="List the randomly chosen documents by doc_id, with no code beside them.",
        )
    outside = count_rows(
        connection,
        f"""pool ANTI JOIN covered ON hash(doc_id) = doc_hash AND system = coder
        WHERE system = {sql_literal(coder)}""",
    )
    absent = listed - covered
    problems = {
        f"No event of {coder} is in the documents.": not coded,
        f"--covered names {plural(absent, 'document')} of {coder} with no text here.": absent,
        f"Left out {plural(outside, 'event')} of {coder} outside --covered.": outside,
        f"Left out {plural(lacking, 'event')} of {coder} with an actor not coded.": lacking,
    }
    return [Diagnostic("uncovered-events", message) for message in problems if problems[message]]


def documents_read(connection: DuckDBPyConnection) -> dict[str, int]:
    """Count the documents that each coder read."""
    return dict(connection.execute("SELECT coder, count(*) FROM covered GROUP BY ALL").fetchall())


def documents_by_code(connection: DuckDBPyConnection, coder: str | None) -> dict[str, int]:
    """Count the documents in which a coder found each code."""
    sql = "SELECT event, count(*) FROM coded WHERE coder = ? GROUP BY ALL"
    return dict(connection.execute(sql, [coder]).fetchall())


def score_stems(connection: DuckDBPyConnection, coder: str, min_documents: int) -> list[StemScore]:
    """Return the scores that pass both minimums, from `doc_stems`, `covered` and `coded`.

    Those are (doc_id, stem), (coder, doc_id) and (coder, doc_id, event), each without repeats.
    """
    rows = connection.execute(
        f"""WITH coder_documents AS (SELECT doc_id FROM covered WHERE coder = $coder),
            coder_events AS (SELECT doc_id, event FROM coded WHERE coder = $coder)
        SELECT event, stem, with_both, with_stem, with_event,
            (SELECT count(*) FROM coder_documents) AS total
        FROM (SELECT event, stem, count(*) AS with_both
                FROM coder_events JOIN doc_stems USING (doc_id) GROUP BY ALL)
            JOIN (SELECT stem, count(*) AS with_stem
                FROM doc_stems SEMI JOIN coder_documents USING (doc_id) GROUP BY ALL) USING (stem)
            JOIN (SELECT event, count(*) AS with_event
                FROM coder_events GROUP BY ALL) USING (event)
        WHERE with_both >= $least
            AND with_both * total >= {MIN_SCORE} * with_stem * with_event""",
        {"coder": coder, "least": min_documents},
    ).fetchall()
    return [StemScore(coder, *row) for row in rows]


def select_keywords(scores: Iterable[StemScore], top: str, count: int) -> list[StemScore]:
    """Choose keywords from the scores of a top-level code and its subcodes.

    First comes each coder's best stem for each of those codes, then the best of the rest for the
    top-level code, whoever's they are.
    """
    ordered = sorted(scores, key=lambda s: (-s.value, -s.with_both, s.stem, s.event, s.coder))
    best = _first_per_key(ordered, [(score.coder, score.event) for score in ordered])
    candidates = best + [score for score in ordered if score.event == top]
    return _first_per_key(candidates, [score.stem for score in candidates])[:count]


def _first_per_key(scores: Sequence[StemScore], keys: Sequence[object]) -> list[StemScore]:
    firsts: dict[object, StemScore] = {}
    for key, score in zip(keys, scores, strict=True):
        firsts.setdefault(key, score)
    return list(firsts.values())


def listed_documents(files: Iterable[File], header: str) -> list[str | None]:
    """Return the document ids in some tables or folders of .txt.

    `header` is that of the corpus's own ids, which a list may use as well as the usual ones.
    """
    field = Field("doc_id", (header, *_DOC_ID.aliases), required=True)
    return [doc_id for file in files for doc_id in _doc_ids(file, field)]


def _doc_ids(file: File, field: Field) -> Iterable[str | None]:
    if file.ending == FOLDER:
        return (text.stem for text in text_files(file.path))
    return (row["doc_id"] for _, row in read_rows(file, [field]))


def read_keywords(file: File, ontology: Ontology) -> dict[str, list[str]]:
    """Return each code's keywords in file order. One that is listed twice has twice the turns."""
    keywords: dict[str, list[str]] = {}
    path = file.path
    for line, row in read_rows(file, [_CODE, _KEYWORD]):
        code, keyword = row["code"], row["keyword"]
        if not code or not keyword or len(keyword.split()) > 1:
            raise InputError("A row needs a code and one word.", path=path, line=line)
        keywords.setdefault(parse_top_code(code, ontology, path, line), []).append(keyword.lower())
    if not keywords:
        raise InputError("There are no keywords here.", path=path)
    return keywords


def parse_top_code(
    text: str, ontology: Ontology, path: Path | None = None, line: int | None = None
) -> str:
    """Return the top-level code that `text` is, even if a spreadsheet took its leading zero."""
    tops = ontology.tops
    for code in ontology.restore(text):
        if code in tops:
            return code
    raise InputError(
        f"{text!r} is no top-level code of {ontology.name}.",
        path=path,
        line=line,
        remedy=f"Those are {listing(tops, 20)}. For another scheme, give --ontology FILE.",
    )


def _score_all_coders(
    connection: DuckDBPyConnection, coders: Coders, progress: Progress
) -> list[StemScore]:
    scores = []
    for done, coder in enumerate(coders.events):
        progress("Scoring words", done / len(coders.events))
        min_documents = MIN_HUMAN_DOCUMENTS if coder in coders.gold else MIN_SYSTEM_DOCUMENTS
        scores += score_stems(connection, coder, min_documents)
    return scores


def _index_stems(connection: DuckDBPyConnection, first: int | None, progress: Progress) -> None:
    pieces = f"pieces[:len([n FOR n IN numbers IF n <= {first:d}])]" if first else "pieces"
    connection.execute(f"""CREATE VIEW corpus AS
        SELECT doc_id, array_to_string({pieces}, '') AS text
        FROM documents SEMI JOIN covered USING (doc_id)""")
    load_stems(connection, progress)
    sql = "CREATE TABLE doc_stems AS SELECT DISTINCT * FROM stems"
    run_with_progress(connection, sql, progress, "Counting words")
