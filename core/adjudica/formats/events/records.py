"""Any table or JSON as records, in which a user's headers, numbers and paths can be looked up."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import dropwhile, islice
from typing import NamedTuple

from adjudica.formats.events.fields import ANY_FIELDS
from adjudica.formats.files import File, JsonRecord
from adjudica.formats.shared.cells import unguard
from adjudica.formats.shared.entries import SAMPLE, entries, is_json, sample, value_of
from adjudica.formats.shared.events import BAD_ROW, EventContext, Layout, Rejected, UnreadableError
from adjudica.formats.shared.grid import Field, NumberedCells, RawTable, are_names, bare
from adjudica.formats.tables.read import open_grid


class RecordSource(NamedTuple):
    file: File
    first: Sequence[JsonRecord]
    all: Callable[[EventContext], Iterator[JsonRecord]]
    headers: Sequence[str] | None = None
    """Of a table, and empty if it has none. A row's keys are its headers and column numbers."""
    fields: Sequence[Field] = ANY_FIELDS
    """With the headers that this format has for them."""


def records_of(file: File, layout: Layout) -> RecordSource:
    if is_json(file):
        return RecordSource(file, sample(file), partial(entries, file))
    stated = [*layout.columns.values(), *layout.roles.values(), layout.each or ""]
    named = [Field(where) for where in stated if where and not where.isdecimal()]
    fields = [*ANY_FIELDS, *named]
    grid = open_grid(file, fields, None)
    headers, skipped = list(grid.headers), 0
    # One usual name alone may be a word in a row of data.
    is_sure = grid.wanted.fit(headers)[1] > 1 and are_names(headers)
    is_named = {bare(each.name) for each in named} & {*map(bare, headers)}
    if grid.header_line is not None and not (is_sure or is_named):
        grid = open_grid(file, fields, None, headerless=True)
        headers, skipped = _header(list(islice(grid.records(), SAMPLE)))
    rows = partial(_rows, grid, headers, skipped)
    first = list(islice(rows(EventContext()), SAMPLE))
    return RecordSource(file, first, rows, headers, grid.wanted.fields[: len(ANY_FIELDS)])


def _header(rows: Sequence[NumberedCells]) -> tuple[list[str], int]:
    """The headers, if there are any, and the last line that holds no data."""
    filled = [row for row in rows if any(map(str.strip, row[1]))]
    body = list(dropwhile(lambda row: sum(bool(cell.strip()) for cell in row[1]) < 2, filled))
    if not body:
        return [], 0
    (line, top), *below = body
    if are_names(top) and any(_heads(cell, _column(below, n)) for n, cell in enumerate(top)):
        return list(top), line
    return [], line - 1


def _column(rows: Iterable[NumberedCells], place: int) -> list[str]:
    return [cells[place] for _, cells in rows if place < len(cells) and cells[place].strip()]


def _heads(cell: str, column: Sequence[str]) -> bool:
    """Whether it is a name above numbers or sentences."""
    is_name = 0 < len(cell.split()) < 3 and cell.strip()[-1] not in ".!?"
    unlike = sum(
        not are_names([each]) or len(each.split()) > 2 + (each[-1] != ".") for each in column
    )
    return is_name and unlike > 0.9 * len(column)


def _rows(
    grid: RawTable, headers: Sequence[str], skipped: int, context: EventContext
) -> Iterator[JsonRecord]:
    names, path = [header.strip() for header in headers], grid.wanted.file.path
    grid.rejected.clear()
    for line, cells in grid.records():
        if line <= skipped or (context.only is not None and line not in context.only):
            continue
        if names and any(map(str.strip, cells[len(names) :])):
            grid.rejected.append((line, f"{len(cells)} cells under {len(names)} headers"))
        elif any(map(str.strip, cells)) and cells != headers and not cells[0].startswith("```"):
            values = [_value(unguard(cell) if grid.guarded else cell) for cell in cells]
            row = dict(zip(names, values, strict=False))
            yield JsonRecord(line, line, row | {str(n): value for n, value in enumerate(values, 1)})
    context.rejected += [Rejected(path, line, f"{BAD_ROW}: {why}") for line, why in grid.rejected]


def _value(cell: str) -> object:
    """A cell may hold JSON, as a list does in Parquet."""
    if cell.startswith(('["', "[{", "[[", '{"', "[]")):
        with suppress(UnreadableError):
            return value_of(cell)
    return cell
