"""Scanning every system's files."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from adjudica.base.cores import run_in_shards
from adjudica.base.database import connect
from adjudica.base.progress import Progress, silent
from adjudica.formats.events.reading import read_events
from adjudica.formats.files import JSON_LINES, File
from adjudica.formats.shared.table_reading import table_reading
from adjudica.model.document import Document
from adjudica.pool.documents.loading import load_documents, read_documents
from adjudica.pool.options import EventOptions, Systems, named_files
from adjudica.pool.roles.scan import Scan

LARGE_BYTES = 16 * 2**20


def given_documents(options: EventOptions, progress: Progress) -> dict[str, Document]:
    if not options.documents:
        return {}
    with connect() as connection:
        load_documents(connection, options.documents, options.document_columns(), progress)
        return read_documents(connection, None)


def scan_files(
    systems: Systems, options: EventOptions, documents: Mapping[str, Document], progress: Progress
) -> list[Scan]:
    """A large file of JSON Lines is scanned in parts, side by side. Each then counts as a file."""
    options.check(systems)
    scans = []
    for name, path in named_files(systems):
        scan = partial(
            Scan, 0, name, path, partial(read_events, path), options.layout(name), documents
        )
        base, lines = options.base_of(name), 0 if documents else _lines_if_large(path)
        run = partial(_scan_part, lines, options.first_sentences, progress)
        parts = run_in_shards(partial(run, partial(scan, 1 if base is None else base)), bool(lines))
        if any(part.context.in_doubt for part in parts):
            # Only a reader that sees the whole file can refuse it.
            lines, parts = 0, [run(partial(scan, 1 if base is None else base), 0, 1)]
        if base is None and any(part.needs_base_0 for part in parts):
            parts = run_in_shards(partial(run, partial(scan, 0)), bool(lines))
        remarks = table_reading().anew((path, name))
        for part in parts:
            remarks.add(part.context.remarks)
        scans += parts
    for index, each in enumerate(scans):
        each.index = index
    return scans


def _lines_if_large(path: Path) -> int:
    """An estimate, which only sets where the file is cut."""
    if path.suffix.lower() not in JSON_LINES or not path.is_file():
        return 0
    size = path.stat().st_size
    with File.at(path).open() as file:
        return size * file.read(2**20).count(b"\n") // 2**20 if size > LARGE_BYTES else 0


def _scan_part(
    lines: int,
    first_sentences: int | None,
    progress: Progress,
    new_scan: Callable[[], Scan],
    share: int,
    shares: int,
) -> Scan:
    scan = new_scan()
    if shares > 1:
        end = lines * (share + 1) // shares if share + 1 < shares else sys.maxsize
        scan.context.only = range(lines * share // shares, end)
    return scan.run(first_sentences, silent if share else progress)
