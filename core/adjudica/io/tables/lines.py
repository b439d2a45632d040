"""The lines of a file that hold the rows which DuckDB read from it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from adjudica.io.common.tables import RawTable
from adjudica.io.files import File


class RowLines:
    """Finds a table's rows in its file. `scanned` is their number, if DuckDB read them in place."""

    def __init__(self, table: RawTable, scanned: int | None) -> None:
        self._table, self._scanned = table, scanned

    @cached_property
    def offset(self) -> int | None:
        """How far every line is from its `row`, or None if that varies. It costs a pass."""
        header_line = self._table.header_line
        if self._scanned is None or header_line is None:
            return 0
        ends, last = 0, b" "
        for block in self._table.file.blocks():
            feeds = np.frombuffer(block, np.uint8) == ord("\n")
            if b"\r" in block or last == b"\r":
                returns = np.frombuffer(last + block[:-1], np.uint8) == ord("\r")
                if (returns & ~feeds).any():  # A lone one ends a line too.
                    return None
            ends, last = ends + int(np.count_nonzero(feeds)), block[-1:]
        return header_line if ends + (last != b"\n") == header_line + self._scanned else None

    def find(self, rows: Sequence[int]) -> dict[int, int]:
        """Return the line of each of these rows."""
        if (shift := self.offset if rows else 0) is not None:
            return {row: row + shift for row in rows}
        sought, records = set(rows), enumerate(self._table.records(), 1)
        return {row: line for row, (line, _) in records if row in sought}


def read_lines(file: File, numbers: NDArray[np.int64]) -> Iterator[bytes]:
    """Stream the bytes of the lines with these ascending numbers, from 1."""
    first = 1
    for block in file.blocks():
        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
        edges = np.concatenate([[0], ends, [len(block)]])
        start, stop = np.searchsorted(numbers, [first, first + len(ends) + 1])
        wanted = numbers[start:stop] - first
        bounds = zip(edges[wanted].tolist(), edges[wanted + 1].tolist(), strict=True)
        yield b"".join([block[begin:end] for begin, end in bounds])
        first += len(ends)
