"""Reading inputs of events on several cores, each of which takes a part of every large file."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from adjudica.base.parallel import run_in_shards
from adjudica.base.progress import Progress, silent
from adjudica.io.common.events import EventContext
from adjudica.io.files import JSON_LINES, File
from adjudica.io.options import Layout, ReadOptions
from adjudica.io.sources import Source

T = TypeVar("T")
Part = tuple[EventContext, T]
"""What a reader had to report of some records, and what was made of them."""

LARGE_BYTES = 16 * 2**20


def read_in_parts(
    inputs: Sequence[tuple[Source, Layout]],
    options: ReadOptions,
    read: Callable[[Source, EventContext, Progress], T],
    progress: Progress,
    *,
    may_cut: bool = True,
    lead: float = 0,
) -> list[list[Part[T]]]:
    """Call `read` on each input, and return the parts of each in the order of its file.

    Only a large file of JSON Lines has more than one part. Its first is longer than the others
    by the share `lead`, since their processes must also send what they have read.
    """
    lines = [_lines_if_large(source) if may_cut else 0 for source, _ in inputs]

    def read_part(number: int, shard: int = 0, n_shards: int = 1) -> Part[T]:
        (source, layout), n_lines = inputs[number], lines[number]
        context = EventContext(layout, options=options)
        if n_lines and n_shards > 1:
            cuts = (int(n_lines * (n + lead) / (n_shards + lead)) for n in range(1, n_shards))
            edges = [0, *cuts, sys.maxsize]
            context.only = range(edges[shard], edges[shard + 1])
            # Its notices then come in the order of the inputs, as they do on one core.
            File.at(source, options, layout.owner).new_cleaner()
        return context, read(source, context, silent if shard else progress)

    def read_shard(shard: int, n_shards: int) -> dict[int, Part[T]]:
        numbers = (number for number, n_lines in enumerate(lines) if n_lines or not shard)
        return {number: read_part(number, shard, n_shards) for number in numbers}

    shards, by_input = run_in_shards(read_shard, any(lines)), []
    for number, (source, layout) in enumerate(inputs):
        parts = [shard[number] for shard in shards if number in shard]
        if parts[1:] and any(context.in_doubt for context, _ in parts):
            parts = [read_part(number)]  # Only a reader that sees the whole file can judge it.
        elif parts[1:]:
            _join_cells(File.at(source, options, layout.owner), [context for context, _ in parts])
        by_input.append(parts)
    return by_input


def _join_cells(file: File, contexts: Sequence[EventContext]) -> None:
    cleaner = file.new_cleaner()
    for context in contexts:
        cleaner.add(context.cells)
    file.check_ids(cleaner)


def _lines_if_large(path: Source) -> int:
    """Estimate a large file's lines, to decide where to cut it. Return 0 for any other file."""
    if not isinstance(path, Path) or path.suffix.lower() not in JSON_LINES or not path.is_file():
        return 0
    size = path.stat().st_size
    with path.open("rb") as file:
        return size * file.read(2**20).count(b"\n") // 2**20 if size > LARGE_BYTES else 0
