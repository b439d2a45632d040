"""Tables of JSON objects: on a line each, in an array, or in a TinyDB file."""

import json
from collections.abc import Iterator
from pathlib import Path

from adjudica.io.cells import as_text
from adjudica.io.common.contract import TableFormat
from adjudica.io.common.objects import write_json_lines
from adjudica.io.common.tables import (
    NumberedCells,
    OutputTable,
    RawTable,
    TableRequest,
    empty_file_error,
)
from adjudica.io.files import JSON_LINES, File


def read(file: File, request: TableRequest) -> RawTable:
    """Open JSON objects as a table, whose headers are known only once all rows are read."""
    headers: list[str] = []

    def records() -> Iterator[NumberedCells]:
        """An optional key may first appear anywhere. Only one that may be wanted gets cells."""
        keys: dict[str, str | None] = {}
        for line, row in _rows(file):
            if not isinstance(row, dict):
                remedy = 'Write each row as {"name": value, ...}.'
                raise file.error("this is no JSON object.", remedy, line)
            if not row.keys() <= keys.keys():
                new = [key for key in row if key not in keys]
                keys |= {key: key if request.may_take(key) else None for key in new}
                headers.extend(new)
                table.nested |= any(_is_nested(row[key]) for key in new)
            yield line, [v if type(v) is str else as_text(v) for v in map(row.get, keys.values())]
        if not headers:
            raise empty_file_error(file)

    def values() -> Iterator[list[object]]:
        return ([*map(row.get, headers)] for _, row in _rows(file) if isinstance(row, dict))

    table = RawTable(request, headers, records, late_headers=True, values=values)
    return table


def _is_nested(value: object) -> bool:
    inner = value if isinstance(value, list) else []
    return isinstance(value, dict) or any(isinstance(item, list | dict) for item in inner)


def write_lines(path: Path, table: OutputTable) -> None:
    write_json_lines(path, _as_objects(table))


def write_tinydb(path: Path, table: OutputTable) -> None:
    """Write a table as a TinyDB file."""
    # In ASCII, because stock TinyDB opens a file in the machine's own encoding.
    path.write_text(json.dumps({table.name: dict(enumerate(_as_objects(table), 1))}), "ascii")


def _rows(file: File) -> Iterator[tuple[int, object]]:
    if file.ending in JSON_LINES:
        yield from file.records()
        return
    for number, value in file.records():
        tables = list(value.values()) if isinstance(value, dict) else []
        is_tinydb = len(tables) == 1 and isinstance(tables[0], dict)
        yield from enumerate(tables[0].values(), 1) if is_tinydb else [(number, value)]


def _as_objects(table: OutputTable) -> Iterator[dict[str, object]]:
    return (dict(zip(table.columns, row, strict=True)) for row in table.rows)


LINES = TableFormat("JSON Lines", JSON_LINES, read, {".jsonl": write_lines})
WHOLE = TableFormat("JSON", (".json",), read, {".json": write_tinydb})
