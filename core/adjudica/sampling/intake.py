"""The table `intake`: one narrow row for each row read, with its hashes or its fault."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple, TypeVar

from duckdb import DuckDBPyConnection

from adjudica.base.database import (
    run_in_parallel,
    sql_literal,
    streaming,
)
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.progress import Progress
from adjudica.io import loading
from adjudica.io.documents import (
    DocumentSummary,
    fetch_documents,
)
from adjudica.io.events.numbering import (
    SAMPLED_EVENTS,
    NumberedEvent,
    check_against_text,
    counts_from_0,
    is_base_assumed,
)
from adjudica.io.options import ReadOptions
from adjudica.io.sentence_lookup import default_to_document_sql, locate_sentences_sql
from adjudica.io.tables.expressions import wording_sql
from adjudica.sampling.actors import ActorNames
from adjudica.sampling.identity import Hashing, fingerprint_sql
from adjudica.sampling.pool import InputFile, error_at
from adjudica.sampling.sources import EventFile


class Reason(Enum):
    """Why a row is not used. A row gets the first that applies."""

    BEFORE_FIRST = "sentence number too low"
    NO_CODE = "no code"
    UNKNOWN_CODE = "unknown code"
    EXCLUDED = loading.EXCLUDED
    NO_DOC_ID = "no document id"
    NO_SENTENCE = "no sentence text or number"
    NO_TEXT = "no sentence text"
    NO_DOCUMENT = "document not found"
    NOT_FOUND = "sentence not found in its document"
    NO_NUMBER = "no sentence number"
    TOO_LATE = loading.TOO_LATE
    REPEAT = "repeat"

    @property
    def sql(self) -> str:
        return f"'{self.value}'::reason"


class IntakeRules(NamedTuple):
    """What decides whether a row can be used."""

    options: ReadOptions
    documents: DocumentSummary | None
    for_judging: bool
    translated: Sequence[str]
    hashing: Hashing


AnyFile = TypeVar("AnyFile", bound=InputFile)


def fill_intake(
    connection: DuckDBPyConnection,
    files: Sequence[EventFile],
    rules: IntakeRules,
    progress: Progress,
) -> list[Diagnostic]:
    """Read every file into the table `intake`, and return the diagnostics."""
    create_intake(connection, files, bool(rules.documents), any(f.has("score") for f in files))
    bases = {
        system: _sentence_base(system_files[0], rules) for system, system_files in by_system(files)
    }
    _insert_rows(connection, files, rules, bases, progress)
    diagnostics = []
    for system, system_files in by_system(files):
        early = _first_row_below_base(connection, system_files)
        if early and rules.options.base_of(system) is None and bases[system] == 1:
            connection.execute(f"DELETE FROM intake WHERE {files_filter_sql(system_files)}")
            _insert_rows(connection, system_files, rules, {system: 0}, progress)
            early = _first_row_below_base(connection, system_files)
            diagnostics.append(counts_from_0(system))
        elif rules.documents and bases[system] == 1 and is_base_assumed(system, rules.options):
            is_translated = system in rules.translated
            samples = (_numbered_events(file, is_translated) for file in system_files)
            check_against_text(system, chain.from_iterable(samples))
        if early:
            file, row = files[early[0]], early[1]
            raise error_at(
                file,
                row,
                "This sentence number is lower than a document's first.",
                f"If sentences count from 0, give --sentence-base {system}:0.",
            )
    for file in files:
        file.table.drop_summary(connection)
    return diagnostics


def _numbered_events(file: EventFile, is_translated: bool) -> Iterator[NumberedEvent]:
    """Yield the first events that are found in the documents by their sentence's number."""
    if file.has_sentence_ids or not file.has("sentence_number"):
        return
    rows = file.connection.execute(
        f"""SELECT doc_id, number, source, target, source_mention, target_mention FROM ({file.sql})
        WHERE number IS NOT NULL AND (text IS NULL OR {is_translated})
            AND doc_id IN (SELECT doc_id FROM documents) ORDER BY row LIMIT {SAMPLED_EVENTS}"""
    ).fetchall()
    documents = fetch_documents(file.connection, {row[0] for row in rows})
    spelled = ActorNames(spell_codes=True).display
    for doc_id, number, *actors in rows:
        yield (
            documents[doc_id],
            number,
            [name for actor in actors if actor for name in (actor, spelled(actor))],
        )


def _sentence_base(file: EventFile, rules: IntakeRules) -> int:
    if (stated := rules.options.base_of(file.system)) is not None:
        return stated
    # PETRARCH copies a sentence's id from its input, so the two count alike.
    counted_alike = file.has_sentence_ids and rules.documents and rules.documents.base == 0
    return 0 if counted_alike else 1


def create_intake(
    connection: DuckDBPyConnection,
    files: Sequence[InputFile],
    has_documents: bool = False,
    has_scores: bool = True,
) -> None:
    """Create the empty table `intake`, the table `files` and the view `pool`."""
    # Even a column of NULL takes memory.
    pieces = ", first INTEGER, last INTEGER" * has_documents
    score = "FLOAT" if has_scores else "UTINYINT"
    shown = "first, last" if has_documents else "NULL::INTEGER AS first, NULL::INTEGER AS last"
    reasons = ", ".join(sql_literal(reason.value) for reason in Reason)
    owners = ", ".join(f"({file.index}::USMALLINT, {sql_literal(file.system)})" for file in files)
    connection.execute(f"""
        CREATE TYPE reason AS ENUM ({reasons});
        CREATE TABLE files AS FROM (VALUES {owners}) AS owners(file, system);
        CREATE TABLE intake (file USMALLINT, row UINTEGER, spelling INTEGER, doc_hash UBIGINT,
            number INTEGER, key UBIGINT, fingerprint UBIGINT,
            verbatim UBIGINT, reason reason, score {score}{pieces});
        CREATE VIEW pool AS
            SELECT system, file, row, code, top, stratum, key, fingerprint, verbatim, doc_hash,
                number AS sentence_number, {shown}
            FROM intake JOIN files USING (file) JOIN spellings ON spelling = id
            WHERE reason IS NULL""")


def by_system(files: Sequence[AnyFile]) -> list[tuple[str, list[AnyFile]]]:
    """Return each system with its files."""
    return [
        (system, list(system_files))
        for system, system_files in groupby(files, attrgetter("system"))
    ]


def files_filter_sql(files: Sequence[InputFile]) -> str:
    """Return the SQL that selects the rows of one system's files."""
    return f"file BETWEEN {files[0].index} AND {files[-1].index}"


def _insert_rows(
    connection: DuckDBPyConnection,
    files: Sequence[EventFile],
    rules: IntakeRules,
    bases: Mapping[str, int],
    progress: Progress,
) -> None:
    inserts = [
        f"INSERT INTO intake BY NAME {_intake_rows_sql(file, rules, bases[file.system])}"
        for file in files
    ]
    with streaming(connection):
        run_in_parallel(connection, inserts, progress, "Reading the events")


def _first_row_below_base(
    connection: DuckDBPyConnection, files: Sequence[EventFile]
) -> tuple[int, int] | None:
    """Return the file and row of the first sentence number that is below its system's base."""
    return connection.execute(
        f"""SELECT file, row FROM intake WHERE {files_filter_sql(files)}
        AND reason = {Reason.BEFORE_FIRST.sql} ORDER BY ALL LIMIT 1"""
    ).fetchone()


def _intake_rows_sql(file: EventFile, rules: IntakeRules, base: int) -> str:
    if rules.documents:
        rows, hashes = _located_rows_sql(file, rules, base), "first, last, key, key AS fingerprint"
    else:
        rows = f"""SELECT * REPLACE (number::BIGINT + {1 - base} AS number),
            number < {base} AS early FROM ({file.summary_sql(rules.hashing)})"""
        is_whole = rules.hashing is Hashing.FINGERPRINTS
        hashes = f"key, {'key' if is_whole else 'fingerprint'} AS fingerprint, verbatim"
    faults = " ".join(
        f"WHEN {test} THEN {reason.sql}" for reason, test in _rejection_tests(rules).items()
    )
    return f"""SELECT {file.index} AS file, row, spelling, doc_hash, {hashes},
            try_cast(number AS INTEGER) AS number, CASE {faults} END AS reason, score
        FROM ({rows})
        LEFT JOIN (SELECT id, code AS known, excluded FROM spellings) ON spelling = id"""


def _located_rows_sql(file: EventFile, rules: IntakeRules, base: int) -> str:
    """Return the rows with their sentences in the documents, which takes every row's wording."""
    rows = f"""SELECT row, doc_id, source, target, score, spelling_of(written) AS spelling,
            written IS NULL AS lacks_code, hash(doc_id) AS doc_hash, doc_id IS NULL AS lacks_id,
            number::BIGINT + {1 - base} AS number, number < {base} AS early,
            {wording_sql("text")} AS wording
        FROM ({file.sql})"""
    # A step of its own, because nullif computes its argument twice.
    rows = f"SELECT * REPLACE (nullif(wording, '') AS wording) FROM ({rows})"
    rows = default_to_document_sql(rows) if file.origins else rows
    rows = locate_sentences_sql(rows, by_number=file.system in rules.translated)
    # Here the number is the document's own, so it is the same for every system.
    fingerprint = fingerprint_sql("wording, number", "code_of(spelling)")
    return f"SELECT *, {fingerprint} AS key FROM ({rows})"


def _rejection_tests(rules: IntakeRules) -> dict[Reason, str]:
    faults = {
        Reason.BEFORE_FIRST: "early",
        Reason.NO_CODE: "lacks_code OR (known IS NULL AND NOT excluded)",
        Reason.UNKNOWN_CODE: "id IS NULL",
        Reason.EXCLUDED: "excluded",
        Reason.NO_DOC_ID: "lacks_id",
    }
    if rules.documents:
        faults |= {Reason.NO_DOCUMENT: "NOT has_document", Reason.NOT_FOUND: "first IS NULL"}
    elif rules.for_judging:
        faults[Reason.NO_TEXT] = "NOT has_wording"
    else:
        faults[Reason.NO_SENTENCE] = "NOT has_wording AND number IS NULL"
    if limit := rules.options.first_sentences:
        faults |= {Reason.NO_NUMBER: "number IS NULL", Reason.TOO_LATE: f"number > {limit:d}"}
    return faults
