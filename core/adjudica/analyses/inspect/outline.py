"""The paths or numbered columns of a file of no known format, with sample values."""

import json
import re
from collections.abc import Iterator

from adjudica.analyses.inspect.findings import SampledPath
from adjudica.formats.events.records import RecordSource
from adjudica.formats.shared.cells import as_text

_VALUES, _DEPTH, _WIDTH, _MOST = 2, 7, 60, 200


def step(path: str, key: str) -> str:
    """The JMESPath one key further on."""
    name = (
        key if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else json.dumps(key, ensure_ascii=False)
    )
    return f"{path}.{name}" if path else name


def outline(records: RecordSource) -> list[SampledPath]:
    values: dict[str, dict[str, None]] = {}
    for entry in records.first:
        leaves = _leaves(entry.value, "") if records.headers is None else _cells(entry.value)
        for path, value in leaves:
            seen = values.setdefault(path, {})
            if len(seen) < _VALUES and (text := " ".join(as_text(value).split())):
                seen[text if len(text) <= _WIDTH else f"{text[: _WIDTH - 1]}…"] = None
    headers = {str(n): header.strip() for n, header in enumerate(records.headers or (), 1)}
    return [SampledPath(path, headers.get(path), list(seen)) for path, seen in values.items()][
        :_MOST
    ]


def _cells(row: object) -> Iterator[tuple[str, object]]:
    if isinstance(row, dict):
        yield from ((key, cell) for key, cell in row.items() if key.isdecimal())


def _leaves(value: object, path: str, depth: int = 0) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict) and depth < _DEPTH:
        for key, each in value.items():
            yield from _leaves(each, step(path, key), depth + 1)
    elif isinstance(value, list) and any(isinstance(each, dict) for each in value):
        for each in value:
            yield from _leaves(each, f"{path}[]", depth + 1)
    else:
        while isinstance(value, list) and len(value) < 2:
            value = value[0] if value else None
        yield path or "@", value
