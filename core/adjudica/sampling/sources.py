"""One file of a system's events, as a stream of rows in DuckDB."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from duckdb import DuckDBPyConnection

from adjudica.base.database import sql_literal
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress, silent
from adjudica.io.common.events import EventContext
from adjudica.io.common.tables import inspect_hint
from adjudica.io.events.fields import EVENT_FIELDS, OFFSETS, SCORE, TRIGGER
from adjudica.io.events.reading import (
    detect_event_format,
    event_files,
    has_verdicts,
    is_dyad_table,
    read_events,
)
from adjudica.io.events.zeros import zeros_to_restore
from adjudica.io.files import File
from adjudica.io.folders import open_source
from adjudica.io.formats import delimited
from adjudica.io.memory import encode_rows
from adjudica.io.options import ReadLog, ReadOptions
from adjudica.io.sources import MemorySource, Source, source_path
from adjudica.io.tables.expressions import actor_sql, integer_sql, score_sql
from adjudica.io.tables.sql import TableView, open_table
from adjudica.model.corpus import AnswerLog, DocumentRecord, Rejected
from adjudica.model.event import DYAD, SOURCE, TARGET, Event
from adjudica.sampling.identity import Hashing, summary_sql
from adjudica.sampling.pool import FileLine
from adjudica.text.passages import passage_of
from adjudica.text.search import Searchable
from adjudica.text.sentences import sentence_starts

_VIEWS = count()
_FIELDS = (*EVENT_FIELDS, SCORE)


@dataclass(frozen=True)
class EventFile:
    """One input of a system, opened as a table of codes, sources and targets."""

    index: int
    system: str
    source: Source
    table: TableView
    connection: DuckDBPyConnection
    origins: Sequence[FileLine] = ()
    """Where each row came from, if they were taken out of nested records."""
    unread: Sequence[Rejected] = ()
    diagnostics: Sequence[Diagnostic] = ()
    skipped_predictions: bool = False
    answers: AnswerLog = field(default_factory=AnswerLog)
    corrections: Mapping[str, str] = field(default_factory=dict)
    """The SQL that takes the place of some fields."""

    @property
    def path(self) -> Path:
        return source_path(self.source) if self.origins else self.table.raw_table.file.path

    @property
    def paths(self) -> set[Path]:
        """The files that its rows came from, which are several for a folder."""
        return {path for path, _ in self.origins} or {self.path}

    @property
    def ids_from(self) -> str:
        header = "" if self.origins else f"{self.table.present['doc_id']!r} in "
        return header + self.path.name

    def rejected(self) -> Sequence[Rejected]:
        return [*self.unread, *(Rejected(self.path, *entry) for entry in self.table.rejected())]

    def places(self, rows: Sequence[int]) -> Mapping[int, FileLine]:
        path, lines = self.path, self.table.lines(rows).items()
        return {row: self.origins[n - 1] if self.origins else (path, n) for row, n in lines}

    @property
    def has_sentence_ids(self) -> bool:
        """Whether its sentences are named as in the documents that the system was given."""
        return self.table.raw_table.sentence_ids

    def has(self, field: str) -> bool:
        return field in self.table.present

    def only(self, rows: str) -> "EventFile":
        """Keep the rows that a query names."""
        view = f"kept_rows_{next(_VIEWS)}"
        self.connection.execute(f"CREATE VIEW {view} AS {rows}")
        return replace(self, table=self.table.only(view))

    def summary_sql(self, hashing: Hashing) -> str:
        """Return the query of each row's summary, which the first scan has made where it could."""
        if self.table.summary and self.corrections.keys() <= {"code"}:
            return f"FROM {self.table.summary}"
        return f"SELECT row, {summary_sql(hashing)} FROM {self._corrected}"

    @property
    def _corrected(self) -> str:
        changes = ", ".join(f"{sql} AS {name}" for name, sql in self.corrections.items())
        view = self.table.view
        return f"(SELECT * REPLACE ({changes}) FROM {view})" if changes else view

    @property
    def sql(self) -> str:
        """The query for its rows, with integers cast and each agent joined to its actor."""
        actors = ", ".join(f"{actor_sql(role)} AS {role}" for role in DYAD)
        names = [f"{role}_{offset}" for role in DYAD for offset in OFFSETS]
        offsets = ", ".join(f"{integer_sql(name)} AS {name}" for name in names)
        return f"""SELECT {self.index}::USMALLINT AS file, row, doc_id, code AS written, text,
            {integer_sql("sentence_number")} AS number, {actors}, {offsets},
            source_mention, target_mention, source_proposed, target_proposed,
            {score_sql("score") if self.has("score") else "NULL::FLOAT"} AS score
            FROM {self._corrected}"""


def table_file(source: Source, options: ReadOptions, system: str) -> File:
    """Return a source as a file. A zip whose events are all in one CSV file stands for that file.

    Sessions from before format 3 read a zip's tables as records, and their items rest on that.
    """
    file = File.at(source, options, system)
    if file.ending != ".zip" or options.legacy_rules:
        return file
    archive = open_source(source, options, system)
    members = event_files(archive)
    is_lone = len(members) == 1 and members[0].ending in delimited.ENDINGS
    if is_lone and not detect_event_format(archive, options.layout(system)):
        return replace(members[0], owner=system)
    return file


def open_event_file(
    connection: DuckDBPyConnection,
    index: int,
    system: str,
    source: Source,
    options: ReadOptions,
    is_gold: bool,
    hashing: Hashing | None = None,
    progress: Progress = silent,
) -> EventFile:
    """Open a table where it lies. Events in any other form become the rows of one.

    With a `hashing`, which needs `load_spellings`, a large table is summed up as it is checked.
    """
    layout, file = options.layout(system), table_file(source, options, system)
    is_judged = is_gold and has_verdicts(open_source(source, options, system), layout)
    if is_dyad_table(file, layout) and not is_judged:
        columns = {name: where for name, where in layout.columns.items() if name != TRIGGER.name}
        zeros = zeros_to_restore(system, options).items()
        cases = " ".join(f"WHEN {sql_literal(w)} THEN {sql_literal(code)}" for w, code in zeros)
        corrections = {"code": f"CASE code {cases} ELSE code END"} if cases else {}
        summary = summary_sql(hashing, corrections.get("code", "code")) if hashing else ""
        # An earlier scan of a zip has logged these cells under the zip's name.
        options.log.cells.pop(File.at(source, options, system).log_key, None)
        table = open_table(connection, file, _FIELDS, columns, summary, progress)
        return EventFile(index, system, source, table, connection, corrections=corrections)
    opened = open_source(source, options, system)
    # Only a known format or a judged file has two sides. Elsewhere, uncoded actors stay blank.
    formats = (detect_event_format(f, layout) for f in (opened, *event_files(opened)[:1]))
    if is_judged or (is_gold and any(formats)):
        layout = replace(layout, side="gold")
    context, origins = EventContext(layout, options=options), list[FileLine]()
    rows = encode_rows(
        _dyad_rows(read_events(source, context), origins, options.legacy_rules), str(source)
    )
    if not origins:
        raise file.error("there is no event here.", inspect_hint(file))
    # With a log of its own, as the cells of these rows were cleaned when they were first read.
    missing = options.missing if options.legacy_rules else ()
    row_options = replace(options, missing=missing, exact_ids=True, log=ReadLog())
    table = open_table(
        connection, File.at(MemorySource("", "rows.jsonl", rows), row_options), _FIELDS
    )
    return EventFile(
        index,
        system,
        source,
        table,
        connection,
        origins,
        context.rejected,
        context.diagnostics,
        context.skipped_predictions,
        context.answers,
    )


def _dyad_rows(
    records: Iterable[DocumentRecord], origins: list[FileLine], legacy: bool
) -> Iterator[Mapping[str, object]]:
    """Yield each event as a table row with its passage, and append its location to `origins`."""
    for record in records:
        document = record.document
        text, starts = Searchable(document.text), sentence_starts(document, legacy)
        for event in document.events:
            if not is_dyad(event):
                roles = listing(argument.role for argument in event.arguments)
                problem = (
                    f"this event has the roles {roles}, and only a source and a target will do."
                )
                remedy = (
                    "Judge such events in a session of their own with `adjudica new events`, or "
                    "measure them against gold with `adjudica score events`."
                )
                raise InputError(problem, path=record.path, line=record.line, remedy=remedy)
            start, end = passage_of(event, text, starts, legacy)
            row: dict[str, object] = dict.fromkeys(DYAD)
            row |= {"doc_id": document.id, "code": event.type}
            optional = {
                "text": document.text[start:end] or None,
                "sentence_number": record.sentence_number,
                "score": event.score,
            }
            row |= {name: value for name, value in optional.items() if value is not None}
            for argument in event.arguments:
                role = argument.role.lower()
                row[role] = argument.text
                if argument.span:
                    row[f"{role}_start"], row[f"{role}_end"] = (
                        at - start for at in argument.span.extent
                    )
            origins.append((record.path, record.line))
            yield row


def is_dyad(event: Event) -> bool:
    """Return whether an event has at most a source and a target, as a CAMEO session shows."""
    roles = sorted(argument.role.lower() for argument in event.arguments)
    return roles in ([], [SOURCE], [TARGET], [SOURCE, TARGET]) and not event.modifiers


def require_column(file: EventFile, field: str, why: str, otherwise: str = "") -> None:
    """Raise InputError if the file lacks a column. `why` and `otherwise` go into the message."""
    if not file.has(field):
        where = "WHERE" if file.origins else "HEADER"
        raise InputError(
            f"There is no column for {field}, which {why}.",
            path=file.path,
            remedy=f"Name it with --column {file.system}:{field}={where}{otherwise}.",
        )
