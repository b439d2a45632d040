"""A private DuckDB database for one command, and the quoting of text for its SQL."""

import glob
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from uuid import uuid4

import duckdb
from duckdb import DuckDBPyConnection

from adjudica.base.errors import StorageError
from adjudica.base.progress import Progress

_MEMORY = "600MB"
THREADS = min(os.cpu_count() or 1, 4)
"""The number of threads is capped, as each needs its share of the memory."""


@contextmanager
def connect() -> Iterator[DuckDBPyConnection]:
    """Open a database in memory for the length of a block.

    What does not fit in memory goes to a temporary folder, which is removed afterwards.
    """
    with TemporaryDirectory(prefix="adjudica-") as folder:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "memory_limit": _MEMORY,
            "threads": THREADS,
            "read_ahead_depth": 0,  # Else a file is read ahead until it fills the memory.
            "temp_directory": folder,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        try:
            with duckdb.connect(config=settings) as connection:
                # A list crosses into DuckDB far faster as one JSON parameter.
                connection.execute(
                    """CREATE MACRO strings(list) AS from_json(list, '["VARCHAR"]')"""
                )
                yield _enable_progress(connection)
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise _no_room_error(str(error).splitlines()[0]) from None


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a temporary folder for the length of a block that writes to it."""
    try:
        with TemporaryDirectory(prefix="adjudica-") as folder:
            yield Path(folder)
    except OSError as error:
        raise _no_room_error(f"{error.strerror}.") from None


@contextmanager
def scratch_file(connection: DuckDBPyConnection) -> Iterator[Path]:
    """Name a file for a block to write, which then lasts as long as the database."""
    [(folder,)] = connection.execute("SELECT current_setting('temp_directory')").fetchall()
    try:
        yield Path(folder, uuid4().hex)
    except OSError as error:
        raise _no_room_error(f"{error.strerror}.") from None


def _no_room_error(cause: str) -> StorageError:
    remedy = "Free some disk space, or set TMPDIR to a larger disk."
    return StorageError(f"The work ran out of room: {cause}", remedy=remedy)


@contextmanager
def streaming(connection: DuckDBPyConnection) -> Iterator[None]:
    """Let each join stream its left side past its right.

    DuckDB takes a CSV file that it has not sniffed for 42 rows, and would hold that side in memory.
    """
    connection.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    yield
    connection.execute("RESET disabled_optimizers")


def quote_identifier(name: str) -> str:
    """Quote the name of a table or a column for SQL."""
    return '"' + name.replace('"', '""') + '"'


def sql_literal(text: str) -> str:
    """Quote a text as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def file_literal(path: Path) -> str:
    """Quote a file's name for SQL, where it would otherwise be a pattern or an address."""
    return sql_literal(glob.escape(str(path.absolute())))


def run_with_progress(
    connection: DuckDBPyConnection, sql: str, progress: Progress, stage: str
) -> None:
    """Execute a long statement, and report how far it is."""
    run_in_parallel(connection, [sql], progress, stage)


def run_in_parallel(
    connection: DuckDBPyConnection, statements: Sequence[str], progress: Progress, stage: str
) -> None:
    """Execute statements side by side: one that numbers a file's rows uses only one core."""
    progress(stage, None)
    with ExitStack() as stack:
        extra_cursors = [
            _enable_progress(stack.enter_context(connection.cursor())) for _ in statements[1:]
        ]
        cursors = [connection, *extra_cursors]
        workers = stack.enter_context(ThreadPoolExecutor(THREADS))
        jobs = [workers.submit(c.execute, sql) for c, sql in zip(cursors, statements, strict=True)]
        try:
            while wait(jobs, timeout=0.2).not_done:
                percent = fmean(
                    100 if job.done() else max(cursor.query_progress(), 0)
                    for cursor, job in zip(cursors, jobs, strict=True)
                )
                progress(stage, percent / 100 or None)
        except KeyboardInterrupt:
            workers.shutdown(wait=False, cancel_futures=True)
            for cursor in cursors:
                cursor.interrupt()
            raise
    for job in jobs:
        job.result()


def _enable_progress(connection: DuckDBPyConnection) -> DuckDBPyConnection:
    return connection.execute(
        "SET enable_progress_bar = true; SET enable_progress_bar_print = false"
    )
