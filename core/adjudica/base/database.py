"""A private DuckDB for one command."""

import glob
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from adjudica.base.errors import StorageError
from adjudica.base.progress import Progress

_MEMORY = "600MB"
THREADS = min(os.cpu_count() or 1, 4)
"""Each thread needs its share of the memory."""


@contextmanager
def connect() -> Iterator[DuckDBPyConnection]:
    """What does not fit in memory goes to a temporary folder, which is removed afterwards."""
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
                yield _with_progress(connection)
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise StorageError(
                f"The work ran out of room: {str(error).splitlines()[0]}",
                remedy="Free some disk space, or set TMPDIR to a larger disk.",
            ) from None


@contextmanager
def streaming(connection: DuckDBPyConnection) -> Iterator[None]:
    """Let each join stream its left side past its right.

    DuckDB takes a CSV file that it has not sniffed for 42 rows, and would hold that side in memory.
    """
    connection.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    yield
    connection.execute("RESET disabled_optimizers")


def quote(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def file_literal(path: Path) -> str:
    """A file's name in SQL, where it would otherwise be a pattern or an address."""
    return literal(glob.escape(str(path.absolute())))


def run(connection: DuckDBPyConnection, sql: str, progress: Progress, stage: str) -> None:
    """Execute a long statement, and report how far it is."""
    run_together(connection, [sql], progress, stage)


def run_together(
    connection: DuckDBPyConnection, statements: Sequence[str], progress: Progress, stage: str
) -> None:
    """Execute statements side by side: one that numbers a file's rows uses only one core."""
    progress(stage, None)
    with ExitStack() as stack:
        more = [_with_progress(stack.enter_context(connection.cursor())) for _ in statements[1:]]
        cursors = [connection, *more]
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


def _with_progress(connection: DuckDBPyConnection) -> DuckDBPyConnection:
    return connection.execute(
        "SET enable_progress_bar = true; SET enable_progress_bar_print = false"
    )
