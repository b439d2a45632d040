"""The lines of a file that hold the rows which DuckDB read from it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adjudica.base.parallel import in_background
from adjudica.io.common.tables import RawTable
from adjudica.io.files import File

_STEP = 16
_TAIL_BYTES = 1000


class _LineIndex(NamedTuple):
    n_lines: int
    """Without any empty lines at the end."""
    starts: NDArray[np.int64]
    """The byte at which the first line starts, and every `_STEP`th after it."""


class RowLines:
    """Finds a table's rows in its file. `scanned` is their number, if DuckDB read them in place."""

    def __init__(self, table: RawTable, scanned: int | None) -> None:
        self._table, self._scanned = table, scanned
        self._make_index: Callable[[], _LineIndex | None] = partial(_index_lines, table.file)

    def prepare(self) -> None:
        """Start the pass over the file that finding any row takes."""
        if self._table.header_line is not None:
            self._make_index = in_background(self._make_index)

    @cached_property
    def _index(self) -> _LineIndex | None:
        return self._make_index()

    @property
    def offset(self) -> int | None:
        """How far every line is from its `row`, or None if that varies."""
        header_line = self._table.header_line
        if self._scanned is None or header_line is None:
            return 0
        is_even = self._index and self._index.n_lines == header_line + self._scanned
        return header_line if is_even else None

    def find(self, rows: Sequence[int]) -> dict[int, int]:
        """Return the line of each of these rows."""
        if (shift := self.offset if rows else 0) is not None:
            return {row: row + shift for row in rows}
        sought, records = set(rows), enumerate(self._table.records(), 1)
        return {row: line for row, (line, _) in records if row in sought}

    def read(self, numbers: Iterable[int]) -> Iterator[bytes]:
        """Stream the lines with these ascending numbers, from 1. There must be an `offset`."""
        assert self._index
        with self._table.file.open() as stream:
            passed = 0
            for number in numbers:
                if (mark := (number - 1) // _STEP) * _STEP > passed:
                    stream.seek(int(self._index.starts[mark]))
                    passed = mark * _STEP
                yield from islice(stream, number - 1 - passed, number - passed)
                passed = number


def _index_lines(file: File) -> _LineIndex | None:
    """Return None if a lone carriage return ends some line."""
    starts, size, n_feeds, tail = [np.zeros(1, np.int64)], 0, 0, b" "
    for block in file.blocks():
        feeds = np.frombuffer(block, np.uint8) == ord("\n")
        if b"\r" in block or tail.endswith(b"\r"):
            returns = np.frombuffer(tail[-1:] + block[:-1], np.uint8) == ord("\r")
            if (returns & ~feeds).any():
                return None
        ends = np.flatnonzero(feeds)
        starts.append(ends[(-n_feeds - 1) % _STEP :: _STEP] + size + 1)
        size, n_feeds = size + len(block), n_feeds + len(ends)
        tail = (tail + block[-_TAIL_BYTES:])[-_TAIL_BYTES:]
    closing = tail.count(b"\n", len(tail.rstrip(b"\r\n")))
    return _LineIndex(n_feeds - closing + 1, np.concatenate(starts))
