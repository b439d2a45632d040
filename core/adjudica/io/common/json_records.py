"""The records of a JSON file under any ending, and the paths that lead into them.

A line that is not JSON is rejected alone, and the rest of the file is read.
"""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import cast

import msgspec

from adjudica.base.errors import InputError
from adjudica.base.text import replace_surrogates
from adjudica.io.common.events import NOT_JSON, EventContext, UnreadableError
from adjudica.io.files import JSON_COMMENTS, JSON_LINES, File, JsonRecord, parse_json
from adjudica.model.corpus import Rejected

SAMPLE_RECORDS = 200
"""How many records are looked at, to tell what a file is."""
_WRAPPER_KEYS = ("documents", "docs", "data", "results", "records", "items", "examples")
_BINARY = (".parquet", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".zip", "/")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_JSON_STARTS = ('["', "[{", "[[", '{"', "[]")
_PYTHON_START = re.compile(r"""(c\(|[\[({])\s*(['"\[({]|None\b|nan\b|np\.str_)""")
_PYTHON_TOKEN = re.compile(
    r"""('(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?)(\s+(?=['"]))?|\b(nan|NA)\b|np\.str_|^c"""
)
"""A string that is never closed is a token too, or each quote in it would start a new search."""

Shortcut = Callable[[str | dict[str, object]], object]
"""A format's quicker reading of a line or an object. It gives None where it does not apply."""


class Where:
    """A user's path into a record: a key, a column number or a JMESPath expression."""

    def __init__(self, stated: str) -> None:
        self.stated = stated

    def find(self, value: object) -> object:
        """Return the value at the path, or None.

        A key is tried first, as one may be no expression.
        """
        if isinstance(value, dict) and (self.stated in value or self.stated.isidentifier()):
            return value.get(self.stated)
        if isinstance(value, list) and self.stated.isdecimal():
            return dict(enumerate(value, 1)).get(int(self.stated))
        try:
            return self._search(value) if self._search else None
        except (ValueError, TypeError):  # A function in it met a value of another type.
            return None

    @property
    def is_expression(self) -> bool:
        """Whether the path is valid JMESPath."""
        return self._search is not None

    @cached_property
    def _search(self) -> Callable[[object], object] | None:
        import jmespath

        try:
            return cast(Callable[[object], object], jmespath.compile(self.stated).search)
        except (ValueError, RecursionError):
            return None


def read_json_records(
    file: File, context: EventContext, shortcut: Shortcut | None = None
) -> Iterator[JsonRecord]:
    """Yield the records that the context selects, and reject each line that is not JSON."""
    if not file.is_json_lines:
        for record in _read_whole_json(file):
            if context.only is None or record.place in context.only:
                value = shortcut and isinstance(record.value, dict) and shortcut(record.value)
                yield record._replace(value=value) if value else record
        return
    for number, line in _selected_lines(file, context):
        try:
            yield JsonRecord(number, number, (shortcut and shortcut(line)) or parse_value(line))
        except UnreadableError as error:
            context.rejected.append(Rejected(file.path, number, str(error)))


def sample_records(file: File) -> list[JsonRecord]:
    """Return a file's first records, which are cached so that each format can look at them."""
    if "sample" not in file.cached_records:
        file.cached_records["sample"] = (
            [*islice(read_json_records(file, EventContext()), SAMPLE_RECORDS)]
            if is_json(file)
            else []
        )
        file.keys = {
            k for e in file.cached_records["sample"] if isinstance(e.value, dict) for k in e.value
        }
    return file.cached_records["sample"]


def is_text(file: File) -> bool:
    """Say whether a file's ending allows it to be text."""
    return file.ending not in _BINARY


def is_json(file: File) -> bool:
    """Say whether a file holds JSON, by its ending or else by its first lines."""
    if file.ending in (".json", *JSON_LINES, *_BINARY):
        return is_text(file)
    return bool(re.match(r'\{\s*("|$)|\[\s*(\{|$)', "".join(file.first_lines or ["["])))


def _selected_lines(file: File, context: EventContext) -> Iterator[tuple[int, str]]:
    only = context.only
    for number, line in enumerate(file.lines(keep_ends=False), 1):
        if (
            (only is None or number in only)
            and not line.isspace()
            and not line.startswith(JSON_COMMENTS)
        ):
            yield number, line


def parse_value(text: str) -> object:
    """Parse one line or cell as JSON, ignoring a trailing comma, or raise `UnreadableError`."""
    try:
        return _without_surrogates(parse_json(text.strip().removesuffix(","), ""), text)
    except InputError as error:
        detail = error.problem.removeprefix("this is not JSON").strip(" ().")
        raise UnreadableError(f"{NOT_JSON}: {detail}") from None


def parse_cell(cell: str, legacy_rules: bool = False) -> object:
    """Parse a cell that holds a list or an object, and return any other as it is.

    It may be JSON, as from Parquet, or as pandas, NumPy or R write one into a CSV.
    """
    if cell.startswith(_JSON_STARTS):
        with suppress(UnreadableError):
            return parse_value(cell)
    if not legacy_rules and _PYTHON_START.match(cell):
        errors = SyntaxError, ValueError, TypeError, RecursionError, MemoryError, UnreadableError
        with suppress(*errors), warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(_PYTHON_TOKEN.sub(_as_python, cell))
            if isinstance(value, list | tuple | set | dict):
                return parse_built(value)
    return cell


def _as_python(token: re.Match[str]) -> str:
    """Put in the commas that NumPy leaves out, where Python would join two strings into one."""
    string, gap, missing = token.groups()
    return string + "," * bool(gap) if string else "None" * bool(missing)


def parse_built(value: object) -> object:
    """Return a value that another parser built, under the limits that hold for JSON."""
    return parse_value(json.dumps(value, default=sorted))


def _without_surrogates(value: object, text: str) -> object:
    """Replace any half of an emoji in a value that was parsed from `text`."""
    if "\\" not in text or not _ESCAPED_SURROGATE.search(text):
        return value
    return json.loads(replace_surrogates(json.dumps(value, ensure_ascii=False)))


def _read_whole_json(file: File) -> list[JsonRecord]:
    if "whole" not in file.cached_records:
        text = re.sub(r"(?m)^(```|//|#).*", "", file.text)
        value = _without_surrogates(parse_json(text, file.path), text) if text.strip() else []
        keys, records = _unwrap_records(value)
        lines = _record_lines(text.encode(), keys, len(records))
        file.cached_records["whole"] = [
            JsonRecord(place, line, record, key)
            for place, (line, (key, record)) in enumerate(zip(lines, records, strict=True), 1)
        ]
    return file.cached_records["whole"]


def _unwrap_records(value: object) -> tuple[list[str] | None, list[tuple[str | None, object]]]:
    """Return the keys that lead to the records, or None if the value is one, and the records."""
    if isinstance(value, list):
        return [], [(None, record) for record in value]
    if isinstance(value, dict) and value and "text" not in value:
        for key in _WRAPPER_KEYS:
            if isinstance(value.get(key), list):
                return [key], _unwrap_records(value[key])[1]
        if _is_keyed(value):
            [(name, first), *other_tables] = value.items()
            is_tinydb = not other_tables and _is_keyed(first) and all(map(str.isdecimal, first))
            return (
                ([name], [(None, v) for v in first.values()])
                if is_tinydb
                else ([], [*value.items()])
            )
    return None, [(None, value)]


def _is_keyed(value: dict[str, object]) -> bool:
    """Say whether nearly all of its values are objects with the same keys."""
    objects = [inner for inner in value.values() if isinstance(inner, dict)]
    return sum(not objects[0].keys().isdisjoint(inner) for inner in objects) > 0.9 * len(value)


def _record_lines(data: bytes, keys: list[str] | None, count: int) -> list[int | None]:
    """Return the line on which each record starts."""
    if keys is None:
        return [data.count(b"\n", 0, len(data) - len(data.lstrip())) + 1]
    try:
        raw = msgspec.Raw(data)
        for key in keys:
            raw = msgspec.json.decode(raw, type=dict[str, msgspec.Raw])[key]
        parts = msgspec.json.Decoder(list[msgspec.Raw] | dict[str, msgspec.Raw]).decode(raw)
    except msgspec.DecodeError:  # NaN, which only the slower parser takes.
        return [None] * count
    lines: list[int | None] = []
    start, end, line = 0, 0, 1
    for part in parts.values() if isinstance(parts, dict) else parts:
        last, start = start, data.find(part, end)
        end, line = start + len(part), line + data.count(b"\n", last, start)
        lines.append(line)
    return lines if len(lines) == count else [None] * count
