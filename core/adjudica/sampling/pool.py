"""The pool of systems' events to draw from, with an account of every row used or set aside."""

import json
from collections import ChainMap, Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from shlex import quote
from typing import Protocol, Self

from duckdb import DuckDBPyConnection
from msgspec import Struct

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.io.common.tables import ValueRows
from adjudica.io.events.fields import find_shared_id_columns
from adjudica.io.files import File
from adjudica.io.options import ReadOptions
from adjudica.io.sources import Source
from adjudica.model.corpus import AnswerLog, Rejected
from adjudica.model.document import Document, Passage
from adjudica.model.event import Event
from adjudica.model.ontology import Ontology
from adjudica.reports.blocks import Cell, Section, Table

MALFORMED, UNREADABLE_ANSWER = "malformed row", "unreadable answer"
UNSHARED = "unshared-documents"
SET_ASIDE_COLUMNS = ("system", "file", "line", "reason", "detail")


FileLine = tuple[Path, int | None]
"""A file and a line in it."""


class InputFile(Protocol):
    """One input of a system, whose rows are in the table `intake`."""

    @property
    def index(self) -> int: ...
    @property
    def system(self) -> str: ...
    @property
    def path(self) -> Path: ...
    @property
    def source(self) -> Source: ...
    @property
    def ids_from(self) -> str: ...
    @property
    def answers(self) -> AnswerLog: ...
    def rejected(self) -> Sequence[Rejected]: ...
    def places(self, rows: Sequence[int]) -> Mapping[int, FileLine]: ...


@dataclass(frozen=True)
class RowAccount:
    """How many of one system's rows were used, and why the others were set aside."""

    used: int
    set_aside: dict[str, int]
    """The count for each reason, largest first."""
    answers: int = 0
    """The number of a language model's answers, which is 0 for any other system."""
    unreadable_answers: int = 0

    @property
    def read(self) -> int:
        return self.used + sum(self.set_aside.values())

    def __str__(self) -> str:
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in self.set_aside.items())
        counts = f"{self.read:,} read, {self.used:,} used, {self.read - self.used:,} set aside"
        counts += f" ({reasons})" if reasons else ""
        unreadable = f"; {self.unreadable_answers:,} of {self.answers:,} answers are unreadable"
        return counts + unreadable * bool(self.unreadable_answers)


@dataclass(frozen=True)
class Pool:
    """The events of some systems, usable while `connection` is open."""

    connection: DuckDBPyConnection
    options: ReadOptions
    ontology: Ontology
    files: Sequence[InputFile]
    accounts: Mapping[str, RowAccount]
    """Rows read, used and set aside, by system, in the order given."""
    diagnostics: Sequence[Diagnostic]
    population: str = "pool"
    """The table of the events to count and draw from."""

    def has_any_document(self, system: str, doc_ids: Collection[str]) -> bool:
        """Say whether any row of a system, used or not, is in one of these documents."""
        query = """FROM intake JOIN files USING (file) WHERE system = ?
            AND doc_hash IN (SELECT unnest(from_json(?, '["UBIGINT"]'))) LIMIT 1"""
        hashes = json.dumps(self._document_hashes(doc_ids))
        return bool(self.connection.execute(query, [system, hashes]).fetchall())

    def _document_hashes(self, doc_ids: Collection[str]) -> list[int]:
        query, names = "SELECT hash(unnest(strings(?)))", json.dumps(list(doc_ids))
        return [hashed for (hashed,) in self.connection.execute(query, [names]).fetchall()]

    def restricted_to(self, events: Iterable[tuple[str, int]]) -> Self:
        """Return a pool of only these events, each given by its system and fingerprint."""
        self.connection.execute(
            """CREATE OR REPLACE TABLE subset AS FROM pool SEMI JOIN (
                SELECT unnest(?) AS system, unnest(?::UBIGINT[]) AS fingerprint
            ) USING (system, fingerprint)""",
            [list(column) for column in zip(*events, strict=True)],
        )
        return replace(self, population="subset")


class PooledEvent(Struct, frozen=True):
    """An event with its system and its location. `sampling.dyads` describes the fields."""

    event: Event
    system: str
    file: int
    row: int
    fingerprint: int
    top: str
    stratum: str
    doc_id: str
    sentence: str
    sentence_number: int | None
    text: str | None
    wording: str | None
    first: int
    last: int

    def passage(self, documents: Mapping[str, Document]) -> Passage:
        """Return its sentence from the documents if there are any, or as the system quotes it."""
        if documents:
            return documents[self.doc_id].passage(self.first - 1, self.last)
        return Passage("", self.text or "", "")


def count_rows(connection: DuckDBPyConnection, files: Sequence[InputFile]) -> dict[str, RowAccount]:
    """Return each system's counts of used and set-aside rows."""
    counts: dict[str, Counter[str]] = {file.system: Counter() for file in files}
    for index, reason, count in connection.execute(
        "SELECT file, reason, count(*) FROM intake GROUP BY ALL ORDER BY ALL"
    ).fetchall():
        counts[files[index].system][reason or "used"] += count
    for file in files:
        counts[file.system] += Counter(MALFORMED for _ in file.rejected())
    accounts = {}
    for system, log in _answer_logs(files).items():
        used, reasons = counts[system].pop("used", 0), dict(counts[system].most_common())
        accounts[system] = RowAccount(used, reasons, log.total, len(log.unreadable))
    return accounts


def unreadable_answers(files: Sequence[InputFile]) -> list[Diagnostic]:
    """Return the notices of what was not read in each system's answers."""
    return [notice for name, log in _answer_logs(files).items() for notice in log.diagnostics(name)]


def _answer_logs(files: Sequence[InputFile]) -> dict[str, AnswerLog]:
    logs: dict[str, AnswerLog] = {}
    for file in files:
        logs.setdefault(file.system, AnswerLog()).add(file.answers)
    return logs


def unshared_documents(
    connection: DuckDBPyConnection, files: Sequence[InputFile], options: ReadOptions
) -> Iterator[Diagnostic]:
    """Warn of systems with no document in common, which a wrong id column is the usual cause of."""
    for a, b in _unshared_pairs(connection, files):
        option = column_flags(_id_columns_of(files, options, a, b), files)
        remedy = "If another column holds the id that they share, give --column doc_id=HEADER."
        yield Diagnostic(
            UNSHARED,
            f"{a} and {b} share no document, so they may not have coded the same text.\n"
            f"The ids are from {_id_column(files, a)} and {_id_column(files, b)}. "
            + (f"They match with: {option}" if option else remedy),
            option or None,
        )


def shared_id_columns(pool: Pool) -> dict[str, str]:
    """Return any --column settings under which systems that share no document would."""
    if all(diagnostic.code != UNSHARED for diagnostic in pool.diagnostics):
        return {}
    pairs = _unshared_pairs(pool.connection, pool.files)
    return dict(ChainMap(*(_id_columns_of(pool.files, pool.options, *pair) for pair in pairs)))


def column_flags(columns: Mapping[str, str], files: Sequence[InputFile]) -> str:
    """Write the systems' id columns as a shell would take them."""
    headers = set(columns.values())
    if len(headers) == 1 and len(columns) == len({file.system for file in files}):
        columns = {"doc_id": headers.pop()}
    return " ".join(f"--column {quote(f'{field}={at}')}" for field, at in columns.items())


def _unshared_pairs(
    connection: DuckDBPyConnection, files: Sequence[InputFile]
) -> list[tuple[str, str]]:
    pairs = combinations(dict.fromkeys(file.system for file in files), 2)
    return [pair for pair in pairs if not _share_document(connection, files, *pair)]


def _id_columns_of(files: Sequence[InputFile], options: ReadOptions, *pair: str) -> dict[str, str]:
    sources = {file.system: file.source for file in reversed(files)}
    headers = find_shared_id_columns(*(File.at(sources[name], options, name) for name in pair))
    return {f"{name}:doc_id": at for name, at in zip(pair, headers or (), strict=False)}


def _share_document(
    connection: DuckDBPyConnection, files: Sequence[InputFile], a: str, b: str
) -> bool:
    first, second = (
        "SELECT doc_hash FROM intake WHERE file IN "
        + str([file.index for file in files if file.system == system])
        for system in (a, b)
    )
    # A few documents nearly always settle it, with no table of all of them.
    return any(
        connection.execute(f"{first} AND doc_hash IN ({second} {limit}) LIMIT 1").fetchone()
        for limit in ("LIMIT 10000", "")
    )


def _id_column(files: Sequence[InputFile], system: str) -> str:
    file = next(file for file in files if file.system == system)
    return file.ids_from


def set_aside_rows(connection: DuckDBPyConnection, files: Sequence[InputFile]) -> ValueRows:
    """Yield every unused row, with the cells that `SET_ASIDE_COLUMNS` names."""
    return (row for file in files for row in _file_set_aside_rows(connection, files, file))


def _file_set_aside_rows(
    connection: DuckDBPyConnection, files: Sequence[InputFile], file: InputFile
) -> Iterator[list[object]]:
    for path, line, reason in file.rejected():
        yield [file.system, str(path), line, MALFORMED, reason]
    for path, line, reason in file.answers.unreadable:
        yield [file.system, str(path), line, UNREADABLE_ANSWER, reason]
    rows = connection.execute(
        f"""SELECT row, reason FROM intake WHERE file = {file.index} AND reason IS NOT NULL
        ORDER BY row"""
    ).fetchall()
    places = file.places([row for row, _ in rows])
    for row, reason in rows:
        path, line = places[row]
        yield [file.system, str(path), line, reason, ""]


def read_section(accounts: Mapping[str, RowAccount], set_aside_path: Path | None = None) -> Section:
    """Return the table of rows read and used. `set_aside_path` is the file that lists the rest."""
    reasons = sum((Counter(account.set_aside) for account in accounts.values()), Counter[str]())
    columns = accounts.values()
    rows: list[list[Cell]] = [
        ["Read", *(account.read for account in columns)],
        ["Used", *(account.used for account in columns)],
        ["Set aside", *(account.read - account.used for account in columns)],
    ]
    for reason, _ in reasons.most_common():
        rows.append([f"- {reason}", *(account.set_aside.get(reason, 0) for account in columns)])
    rows += answer_rows([(account.answers, account.unreadable_answers) for account in columns])
    is_listed = reasons or any(account.unreadable_answers for account in columns)
    note = f"Lines and reasons: {set_aside_path}" if set_aside_path and is_listed else ""
    return Section("Read", [Table("", ["Rows", *accounts], rows, note)])


def answer_rows(counts: Sequence[tuple[int, int]]) -> list[list[Cell]]:
    """Return the rows of a table with a column for each system's answers and unreadable ones."""
    if not any(total for total, _ in counts):
        return []
    return [
        ["Answers", *(total or "" for total, _ in counts)],
        ["- unreadable", *(f"{n:,} ({n / total:.1%})" if total else "" for total, n in counts)],
    ]


def error_at(file: InputFile, row: int, problem: str, remedy: str) -> InputError:
    """Return an error that points to the file and line of a row."""
    path, line = file.places([row])[row]
    return InputError(problem, path=path, line=line, remedy=remedy)
