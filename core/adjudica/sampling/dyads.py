"""Systems' events, read into DuckDB with an account of every row.

Only a narrow `intake` is held, with 64-bit hashes for each event, so that millions of rows take
little memory. `pool_dyads` leaves two views, each with one row for each distinct event.

`pool` is instant, and has
    system, file, row   whose event it is, and where; `file` and `row` together are unique
    code, top, stratum  as the ontology spells them
    key, fingerprint, verbatim  see `sampling.identity`; the last two may be NULL
    doc_hash            `hash(doc_id)`
    sentence_number     from 1, or NULL; with documents, the document's own number
    first, last         with documents, the pieces that hold the sentence (see `documents`)

`events` reads the files again at each use, so copy what you need of it into a table. It has
every fingerprint, and adds
    doc_id
    sentence            VARCHAR that is equal for the same sentence of a document in all inputs
    text                the system's own, or NULL
    source, target      as shown: "Military (Iraq)", or '' if there is none
    source_start, source_end, source_ref_start, source_ref_end  INTEGER or NULL
    source_mention      the words that stand for the actor; or NULL
    source_proposed     in corrected gold, the actor that the system proposed; or NULL
    and the same seven for the target.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Any

from duckdb import DuckDBPyConnection

from adjudica.base.database import run_in_parallel, streaming
from adjudica.base.progress import Progress, silent
from adjudica.io.documents import fetch_documents, load_documents
from adjudica.io.events.fields import OFFSETS, check_event_options
from adjudica.io.events.reading import check_files_of, list_sources, missing_text_error
from adjudica.io.ontology import required_ontology
from adjudica.io.options import ReadOptions
from adjudica.io.rivals import SHARED_DOCUMENTS, check_gold_apart, may_have_rivals
from adjudica.io.sources import NamedSources
from adjudica.io.tables.expressions import has_wording_sql, wording_sql
from adjudica.model.document import Document
from adjudica.model.event import DYAD, Argument, Event
from adjudica.model.ontology import Ontology
from adjudica.model.span import Span
from adjudica.sampling import intake
from adjudica.sampling.codes import check_codes, load_spellings
from adjudica.sampling.identity import Hashing, fingerprint_sql, same_event_sql
from adjudica.sampling.intake import Reason
from adjudica.sampling.missing import without_missing_actors
from adjudica.sampling.pool import (
    Pool,
    PooledEvent,
    count_rows,
    unreadable_answers,
    unshared_documents,
)
from adjudica.sampling.repeats import mark_repeats
from adjudica.sampling.sources import EventFile, open_event_file, require_column, table_file

_LOCATION_COLUMNS = ", ".join(PooledEvent.__struct_fields__[1:])
# The number stays out where there is text, as systems number differently.
_SENTENCE = f"if({has_wording_sql('text')}, {wording_sql('text')}, '#' || sentence_number)"
_FINGERPRINT = f"coalesce(fingerprint, {fingerprint_sql(_SENTENCE)})"

LARGE_BYTES = 2**26
"""The size of a pool's files above which fingerprints are made only where they are needed."""


class DyadPool(Pool):
    """Events of a source and a target, which DuckDB reads from their files."""

    files: Sequence[EventFile]

    def documents_named(self, systems: Collection[str]) -> frozenset[str]:
        """Return the document ids in any row of these systems' files, used or not."""
        return frozenset(
            doc_id
            for file in self.files
            if file.system in systems
            for (doc_id,) in self.connection.execute(
                f"SELECT DISTINCT doc_id FROM ({file.sql}) WHERE doc_id IS NOT NULL"
            ).fetchall()
        )

    def select(self, table: str | None) -> list[str]:
        """Return a query for each file, with the columns of `events`.

        `table` holds the wanted rows of `pool`, and None selects them all.
        """
        queries = []
        for file in self.files:
            rows = f"FROM {table or 'pool'} WHERE file = {file.index}"
            subset = file.only(rows) if table else file
            queries.append(f"""SELECT * REPLACE ({_FINGERPRINT} AS fingerprint),
                    {self._sentence_sql()} AS sentence
                FROM (SELECT * EXCLUDE (file, written, number, score) FROM ({subset.sql}))
                JOIN ({rows}) USING (row)""")
        return queries

    def _sentence_sql(self) -> str:
        number = "'#' || sentence_number"
        text = f"nullif({wording_sql('text')}, '')"
        numbered = all(file.has("sentence_number") for file in self.files)
        if self.options.documents or numbered or not all(file.has("text") for file in self.files):
            return f"coalesce({number}, {text})"
        return f"coalesce({text}, {number})"


def pool_dyads(
    connection: DuckDBPyConnection,
    systems: NamedSources,
    options: ReadOptions,
    progress: Progress = silent,
    *,
    for_judging: bool = False,
    translated: Sequence[str] = (),
    keep_repeats: bool = False,
    gold: Collection[str] = (),
    ontology: Ontology | None = None,
    all_fingerprints: bool = False,
) -> DyadPool:
    """Read each system's files into the views `pool` and `events`. Call once for a connection.

    `for_judging` sets aside rows with no sentence to show. Rows of the `translated` systems are
    found in the documents by their number, since their text is not the document's. Where a file
    holds predictions beside gold, the names in `gold` take the gold. `all_fingerprints`
    spares no row its fingerprint, however large the pool.
    """
    check_event_options(options, systems)
    ontology = ontology or required_ontology(options)
    spellings = load_spellings(connection, ontology, options)
    hashing = _choose_hashing(systems, options, all_fingerprints)
    while_read = None if options.documents else hashing
    files = [
        open_event_file(
            connection, index, name, source, options, name in gold, while_read, progress
        )
        for index, (name, source) in enumerate(list_sources(systems))
    ]
    for file in files:
        _check_columns(file, options, for_judging, file.system in translated)
    documents = load_documents(connection, options, progress) if options.documents else None
    files = [without_missing_actors(file, options) for file in files]
    rules = intake.IntakeRules(options, documents, for_judging, translated, hashing)
    diagnostics = [diagnostic for file in files for diagnostic in file.diagnostics]
    diagnostics += intake.fill_intake(connection, files, rules, progress)
    diagnostics += check_codes(connection, files, ontology, spellings, options)
    _check_rivals(files, systems, gold, options)
    if not keep_repeats:
        mark_repeats(connection, files, progress, partial(_identify, connection, files))
    accounts = count_rows(connection, files)
    diagnostics += unreadable_answers(files)
    diagnostics += unshared_documents(connection, files, options)
    pool = DyadPool(connection, options, ontology, files, accounts, diagnostics)
    connection.execute(f"CREATE VIEW events AS {' UNION ALL '.join(pool.select(None))}")
    return pool


def _choose_hashing(systems: NamedSources, options: ReadOptions, all_fingerprints: bool) -> Hashing:
    if options.legacy_rules or options.documents:
        return Hashing.FINGERPRINTS
    size = sum(table_file(source, options, name).size for name, source in list_sources(systems))
    return Hashing.ALL if all_fingerprints or size <= LARGE_BYTES else Hashing.KEYS


def _identify(
    connection: DuckDBPyConnection, files: Sequence[EventFile], table: str, condition: str
) -> None:
    """Give their fingerprints to some rows of `intake` or a copy, by reading them again."""
    connection.execute(f"""CREATE OR REPLACE TABLE unknown AS
        SELECT rowid AS entry, file, row, fingerprint, code_of(spelling) AS code,
            number AS sentence_number
        FROM {table} WHERE fingerprint IS NULL AND {condition}""")
    for (index,) in connection.execute("SELECT DISTINCT file FROM unknown").fetchall():
        rows = f"FROM unknown WHERE file = {index}"
        subset = files[index].only(rows)
        with streaming(connection):
            connection.execute(f"""CREATE OR REPLACE TABLE identified AS
                SELECT entry, {_FINGERPRINT} AS own
                FROM ({subset.sql}) JOIN ({rows}) USING (row)""")
        connection.execute(f"""UPDATE {table} SET fingerprint = own FROM identified
            WHERE {table}.rowid = identified.entry""")


def _check_rivals(
    files: Sequence[EventFile], systems: NamedSources, gold: Collection[str], options: ReadOptions
) -> None:
    by_name = {name: [file for file in files if file.system == name] for name in systems}
    readings = {
        name: {path: file.skipped_predictions for file in parts for path in file.paths}
        for name, parts in by_name.items()
    }
    check_gold_apart(systems, gold, readings, options)
    for name, parts in by_name.items():
        has_files = len(readings[name]) > 1 and may_have_rivals(name, options)
        if has_files and (any(file.origins for file in parts) or _share_many_documents(parts)):
            check_files_of(name, systems[name], options)


def _share_many_documents(tables: Sequence[EventFile]) -> bool:
    """Say whether a table shares enough documents to be a rival, which SQL tells far sooner."""
    indexes = [table.index for table in tables]
    query = f"""SELECT file FROM (
            SELECT file, count(*) OVER (PARTITION BY doc_hash) > 1 AS is_shared
            FROM (SELECT DISTINCT file, doc_hash FROM intake WHERE file IN {indexes})
        ) GROUP BY file HAVING avg(is_shared::INTEGER) >= {SHARED_DOCUMENTS}"""
    return bool(tables[0].connection.execute(query).fetchall())


def _check_columns(
    file: EventFile, options: ReadOptions, for_judging: bool, translated: bool
) -> None:
    or_documents = ", or give the text with --documents"
    if translated:
        require_column(file, "sentence_number", "finds a translated sentence in the original")
    if for_judging and not options.documents:
        if file.origins and not file.has("text"):
            raise missing_text_error(file.path)
        require_column(file, "text", "judges need to see", or_documents)
    if options.first_sentences and not options.documents:
        require_column(file, "sentence_number", "--first-sentences needs", or_documents)
    if not (file.has("text") or file.origins):
        require_column(file, "sentence_number", "identifies a sentence that has no text")


def drawn_events(pool: DyadPool, progress: Progress) -> list[PooledEvent]:
    """Return the drawn events, each stratum's in the order drawn."""
    return _fetch_events(pool, "drawn", "stratum, rank, system", progress)


def all_events(pool: DyadPool) -> list[PooledEvent]:
    """Return every event of the pool, in file order."""
    return _fetch_events(pool, None, "file, row")


def events_in_documents(pool: DyadPool, documents: Iterable[str]) -> list[PooledEvent]:
    """Return the events in these documents, with their repeats, which may have other offsets.

    From then on the pool has their fingerprints, so it can be `restricted_to` some of them.
    """
    pool.connection.execute(
        f"""CREATE OR REPLACE TABLE chosen AS
        WITH kept AS (FROM pool WHERE doc_hash IN (SELECT hash(unnest(strings(?))))),
        repeats AS (FROM intake JOIN files USING (file) WHERE reason = {Reason.REPEAT.sql})
        FROM kept UNION ALL
        SELECT kept.* REPLACE (repeats.file AS file, repeats.row AS row)
        FROM kept JOIN repeats ON {same_event_sql("kept", "repeats")}""",
        [json.dumps(list(documents))],
    )
    events = _fetch_events(pool, "chosen", "file, row")
    pool.connection.execute("""UPDATE intake SET fingerprint = fetched.fingerprint FROM fetched
        WHERE intake.fingerprint IS NULL AND intake.file = fetched.file
            AND intake.row = fetched.row""")
    return events


def pool_documents(pool: DyadPool, names: Iterable[str]) -> dict[str, Document]:
    """Return the named documents, or nothing if the pool was read without documents."""
    return fetch_documents(pool.connection, set(names)) if pool.options.documents else {}


def _fetch_events(
    pool: DyadPool, table: str | None, order: str, progress: Progress = silent
) -> list[PooledEvent]:
    """Read events again from their files. `table` holds the wanted rows of `pool`."""
    queries = [f"SELECT *, {wording_sql('text')} AS wording FROM ({q})" for q in pool.select(table)]
    pool.connection.execute(f"CREATE OR REPLACE TABLE fetched AS {queries[0]} LIMIT 0")
    inserts = [f"INSERT INTO fetched {query}" for query in queries]
    with streaming(pool.connection):
        run_in_parallel(pool.connection, inserts, progress, "Fetching the sentences")
    parts = ["", *(f"_{name}" for name in (*OFFSETS, "mention", "proposed"))]
    roles = ", ".join(f"({', '.join(role + table for table in parts)})" for role in DYAD)
    query = f"SELECT code, [{roles}], {_LOCATION_COLUMNS} FROM fetched ORDER BY {order}"
    return [
        PooledEvent(Event(code, tuple(map(_argument, DYAD, arguments))), *place)
        for code, arguments, *place in pool.connection.execute(query).fetchall()
    ]


def _argument(role: str, cells: tuple[Any, ...]) -> Argument:
    text, start, end, ref_start, ref_end, *rest = cells
    return Argument(role, text, _span(start, end), _span(ref_start, ref_end), *rest)


def _span(start: int | None, end: int | None) -> Span | None:
    return None if start is None or end is None else Span(((start, end),))
