"""A private DuckDB for one command."""

import glob
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from adjudica.errors import StorageError
from adjudica.progress import Progress

_MEMORY = "600MB"
_MOST_THREADS = 4
"""Each thread needs its share of the memory."""


@contextmanager
def connect() -> Iterator[DuckDBPyConnection]:
    """What does not fit in memory goes to a temporary folder, which is removed afterwards."""
    with TemporaryDirectory(prefix="adjudica-") as folder:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "memory_limit": _MEMORY,
            "threads": min(os.cpu_count() or 1, _MOST_THREADS),
            "temp_directory": folder,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        try:
            with duckdb.connect(config=settings) as connection:
                connection.execute("SET enable_progress_bar = true")
                connection.execute("SET enable_progress_bar_print = false")
                yield connection
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise StorageError(
                f"The work ran out of room: {str(error).splitlines()[0]}",
                remedy="Free some disk space, or set TMPDIR to a larger disk.",
            ) from None


def scratch_folder(connection: DuckDBPyConnection) -> Path:
    [(folder,)] = connection.execute("SELECT current_setting('temp_directory')").fetchall()
    return Path(folder)


def quote(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def file_literal(path: Path) -> str:
    """A file's name in SQL, where it would otherwise be a pattern or an address."""
    return literal(glob.escape(str(path.absolute())))


def run(connection: DuckDBPyConnection, sql: str, progress: Progress, stage: str) -> None:
    """Execute a long statement, and report how far it is."""
    progress(stage, None)
    with ThreadPoolExecutor(1) as worker:
        work = worker.submit(connection.execute, sql)
        try:
            while wait([work], timeout=0.2).not_done:
                percent = connection.query_progress()
                progress(stage, percent / 100 if percent > 0 else None)
        except KeyboardInterrupt:
            connection.interrupt()
            raise
    work.result()
