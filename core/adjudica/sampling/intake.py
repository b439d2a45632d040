"""The table `intake`: one narrow row for each row read, with its fingerprint or its fault."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple, TypeVar

from duckdb import DuckDBPyConnection

from adjudica.base.database import (
    THREADS,
    run_in_parallel,
    run_with_progress,
    sql_literal,
    streaming,
)
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.progress import Progress
from adjudica.io import loading
from adjudica.io.documents import (
    DocumentSummary,
    default_to_document_sql,
    fetch_documents,
    locate_sentences_sql,
)
from adjudica.io.events.numbering import (
    SAMPLED_EVENTS,
    NumberedEvent,
    check_against_text,
    counts_from_0,
    is_base_assumed,
)
from adjudica.io.options import ReadOptions
from adjudica.io.tables.sql import wording_sql
from adjudica.sampling.actors import ActorNames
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


AnyFile = TypeVar("AnyFile", bound=InputFile)
_LOW_64 = f"{2**64 - 1}::UHUGEINT"


def fill_intake(
    connection: DuckDBPyConnection,
    files: Sequence[EventFile],
    rules: IntakeRules,
    progress: Progress,
) -> list[Diagnostic]:
    """Read every file into the table `intake`, and return the diagnostics."""
    create_intake(connection, files)
    bases = {
        system: _sentence_base(system_files[0], rules) for system, system_files in _by_system(files)
    }
    _insert_rows(connection, files, rules, bases, progress)
    diagnostics = []
    for system, system_files in _by_system(files):
        early = _first_row_below_base(connection, system_files)
        if early and rules.options.base_of(system) is None and bases[system] == 1:
            connection.execute(f"DELETE FROM intake WHERE {_files_filter_sql(system_files)}")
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


def create_intake(connection: DuckDBPyConnection, files: Sequence[InputFile]) -> None:
    """Create the empty table `intake`, the table `files` and the view `pool`."""
    reasons = ", ".join(sql_literal(reason.value) for reason in Reason)
    owners = ", ".join(f"({file.index}::USMALLINT, {sql_literal(file.system)})" for file in files)
    connection.execute(f"""
        CREATE TYPE reason AS ENUM ({reasons});
        CREATE TABLE files AS FROM (VALUES {owners}) AS owners(file, system);
        CREATE TABLE intake (file USMALLINT, row BIGINT, spelling INTEGER, doc_hash UBIGINT,
            number INTEGER, first INTEGER, last INTEGER, fingerprint UBIGINT, reason reason,
            score FLOAT);
        CREATE VIEW pool AS
            SELECT system, file, row, code, top, stratum, fingerprint, doc_hash,
                number AS sentence_number, first, last
            FROM intake JOIN files USING (file) JOIN spellings ON spelling = id
            WHERE reason IS NULL""")


def _by_system(files: Sequence[AnyFile]) -> list[tuple[str, list[AnyFile]]]:
    return [
        (system, list(system_files))
        for system, system_files in groupby(files, attrgetter("system"))
    ]


def _files_filter_sql(files: Sequence[InputFile]) -> str:
    return f"file BETWEEN {files[0].index} AND {files[-1].index}"


def _insert_rows(
    connection: DuckDBPyConnection,
    files: Sequence[EventFile],
    rules: IntakeRules,
    bases: Mapping[str, int],
    progress: Progress,
) -> None:
    # Each share would hold the documents in memory once more.
    shards = files if rules.documents else _split_into_shards(files)
    inserts = [
        f"INSERT INTO intake {_intake_rows_sql(shard, rules, bases[shard.system])}"
        for shard in shards
    ]
    with streaming(connection):
        run_in_parallel(connection, inserts, progress, "Reading the events")


def _split_into_shards(files: Sequence[EventFile]) -> list[EventFile]:
    """Give each file its part of the cores."""
    sizes = [file.table.raw_table.request.file.size for file in files]
    cores = (round(THREADS * size / (sum(sizes) or 1)) for size in sizes)
    return [
        shard for file, n_cores in zip(files, cores, strict=True) for shard in file.shards(n_cores)
    ]


def _first_row_below_base(
    connection: DuckDBPyConnection, files: Sequence[EventFile]
) -> tuple[int, int] | None:
    """Return the file and row of the first sentence number that is below its system's base."""
    return connection.execute(
        f"""SELECT file, row FROM intake WHERE {_files_filter_sql(files)}
        AND reason = {Reason.BEFORE_FIRST.sql} ORDER BY ALL LIMIT 1"""
    ).fetchone()


def _intake_rows_sql(file: EventFile, rules: IntakeRules, base: int) -> str:
    rows = f"""
        SELECT file, row, doc_id, source, target, id, code, excluded,
            written IS NULL OR (code IS NULL AND NOT excluded) AS no_code,
            score, number::BIGINT + {1 - base} AS number, number < {base} AS early,
            {wording_sql("text")} AS wording
        FROM ({file.sql}) r LEFT JOIN (SELECT * RENAME written AS known FROM spellings)
            ON lower(written) = known"""
    # A step of its own, because nullif computes its argument twice.
    rows = f"SELECT * REPLACE (nullif(wording, '') AS wording) FROM ({rows})"
    if rules.documents:
        rows = default_to_document_sql(rows) if file.origins else rows
        rows = locate_sentences_sql(rows, by_number=file.system in rules.translated)
    # The number stays out where it is a system's own, as systems number differently.
    sentence = "wording, number" if rules.documents else "coalesce(wording, '#' || number)"
    actors = "lower(nfc_normalize(source)), lower(nfc_normalize(target))"
    event = f"concat_ws(chr(31), doc_id, {sentence}, code, {actors})"
    faults = " ".join(
        f"WHEN {test} THEN {reason.sql}" for reason, test in _rejection_tests(rules).items()
    )
    return f"""SELECT file, row, id, hash(doc_id), try_cast(number AS INTEGER),
        {"first, last" if rules.documents else "NULL, NULL"},
        (md5_number({event}) & {_LOW_64})::UBIGINT, CASE {faults} END, score FROM ({rows})"""


def _rejection_tests(rules: IntakeRules) -> dict[Reason, str]:
    faults = {
        Reason.BEFORE_FIRST: "early",
        Reason.NO_CODE: "no_code",
        Reason.UNKNOWN_CODE: "id IS NULL",
        Reason.EXCLUDED: "excluded",
        Reason.NO_DOC_ID: "doc_id IS NULL",
    }
    if rules.documents:
        faults |= {Reason.NO_DOCUMENT: "NOT has_document", Reason.NOT_FOUND: "first IS NULL"}
    elif rules.for_judging:
        faults[Reason.NO_TEXT] = "wording IS NULL"
    else:
        faults[Reason.NO_SENTENCE] = "wording IS NULL AND number IS NULL"
    if limit := rules.options.first_sentences:
        faults |= {Reason.NO_NUMBER: "number IS NULL", Reason.TOO_LATE: f"number > {limit:d}"}
    return faults


def mark_repeats(
    connection: DuckDBPyConnection, files: Sequence[InputFile], progress: Progress
) -> None:
    """Keep the first of a system's equal rows, and set the others aside.

    Equal sentences under different numbers are twins, not repeats: each after the first gets a
    fingerprint of its own, by its place among them.
    """
    for system, system_files in _by_system(files):
        of_system = _files_filter_sql(system_files)
        usable = f"SELECT rowid AS entry, * FROM intake WHERE {of_system} AND reason IS NULL"
        sql = f"""CREATE OR REPLACE TABLE alike AS
            WITH alike AS (
                SELECT *, coalesce(number, min(number) OVER (PARTITION BY fingerprint)) AS sentence
                FROM ({usable}) SEMI JOIN (
                    SELECT fingerprint FROM ({usable}) GROUP BY ALL HAVING count(*) > 1
                ) USING (fingerprint)
            )
            SELECT entry, file, row, row_number() OVER same > 1 AS repeat,
                dense_rank() OVER (PARTITION BY fingerprint ORDER BY sentence) AS twin
            FROM alike
            WINDOW same AS (PARTITION BY fingerprint, sentence ORDER BY number, file, row)"""
        run_with_progress(connection, sql, progress, f"Finding the repeats of {system}")
        connection.execute(f"""
            UPDATE intake SET reason = {Reason.REPEAT.sql}
                WHERE rowid IN (SELECT entry FROM alike WHERE repeat);
            UPDATE intake SET fingerprint = md5_number(fingerprint || '#' || twin) & {_LOW_64}
                FROM alike WHERE intake.rowid = entry AND twin > 1;
            DROP TABLE alike""")
