"""The records of a JSON file under any ending, where a bad line costs only itself."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import cast

import msgspec

from adjudica.base.errors import InputError
from adjudica.base.text import replace_surrogates
from adjudica.io.common.events import NOT_JSON, EventContext, UnreadableError
from adjudica.io.files import JSON_LINES, JSON_REMARKS, File, JsonRecord, parse_json
from adjudica.model.corpus import Rejected

SAMPLE = 200
"""How many records are looked at, to tell what a file is."""
_WRAPPERS = ("documents", "docs", "data", "results", "records", "items", "examples")
_BINARY = (".parquet", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".zip", "/")
_HALF = re.compile(r"\\u[dD][89a-fA-F]")
_FENCE = re.compile(r"```(?:json\w*)?(.*?)```", re.DOTALL | re.IGNORECASE)


def is_text(file: File) -> bool:
    return file.ending not in _BINARY


def is_json(file: File) -> bool:
    if file.ending in (".json", *JSON_LINES, *_BINARY):
        return is_text(file)
    return bool(re.match(r'\{\s*("|$)|\[\s*(\{|$)', "".join(file.first_lines or ["["])))


def wanted_lines(file: File, context: EventContext) -> Iterator[tuple[int, str]]:
    only = context.only
    for number, line in enumerate(file.lines(own_ends=False), 1):
        if (
            (only is None or number in only)
            and not line.isspace()
            and not line.startswith(JSON_REMARKS)
        ):
            yield number, line


def entries(file: File, context: EventContext) -> Iterator[JsonRecord]:
    if not file.is_json_lines:
        yield from (e for e in _whole(file) if context.only is None or e.place in context.only)
        return
    for number, line in wanted_lines(file, context):
        try:
            yield JsonRecord(number, number, value_of(line))
        except UnreadableError as error:
            context.rejected.append(Rejected(file.path, number, str(error)))


def sample(file: File) -> list[JsonRecord]:
    """The first records, kept so that formats can look at them in turn."""
    if "sample" not in file.kept:
        file.kept["sample"] = (
            [*islice(entries(file, EventContext()), SAMPLE)] if is_json(file) else []
        )
        file.keys = {k for e in file.kept["sample"] if isinstance(e.value, dict) for k in e.value}
    return file.kept["sample"]


def value_of(text: str) -> object:
    try:
        return _whole_characters(parse_json(text.strip().removesuffix(","), Path()), text)
    except InputError as error:
        detail = error.problem.removeprefix("this is not JSON").strip(" ().")
        raise UnreadableError(f"{NOT_JSON}: {detail}") from None


def unfenced(answer: str) -> object:
    """The JSON in a language model's answer."""
    fenced = _FENCE.search(answer)
    return value_of(fenced[1] if fenced else answer)


def _whole_characters(value: object, text: str) -> object:
    """JSON can hold half of an emoji, which nothing after it could encode."""
    if not _HALF.search(text):
        return value
    return json.loads(replace_surrogates(json.dumps(value, ensure_ascii=False)))


def _whole(file: File) -> list[JsonRecord]:
    if "whole" not in file.kept:
        text = re.sub(r"(?m)^(```|//|#).*", "", file.text)
        value = _whole_characters(parse_json(text, file.path), text) if text.strip() else []
        keys, records = _records(value)
        lines = _lines(text.encode(), keys, len(records))
        file.kept["whole"] = [
            JsonRecord(place, line, record, key)
            for place, (line, (key, record)) in enumerate(zip(lines, records, strict=True), 1)
        ]
    return file.kept["whole"]


def _records(value: object) -> tuple[list[str] | None, list[tuple[str | None, object]]]:
    """The keys that lead to the records, or None if the value is one, and the records."""
    if isinstance(value, list):
        return [], [(None, each) for each in value]
    if isinstance(value, dict) and value and "text" not in value:
        for key in _WRAPPERS:
            if isinstance(value.get(key), list):
                return [key], _records(value[key])[1]
        if _is_keyed(value):
            [(name, first), *others] = value.items()
            is_tinydb = not others and _is_keyed(first) and all(map(str.isdecimal, first))
            return (
                ([name], [(None, v) for v in first.values()])
                if is_tinydb
                else ([], [*value.items()])
            )
    return None, [(None, value)]


def _is_keyed(value: dict[str, object]) -> bool:
    """Whether nearly all of its values are objects with the same keys."""
    objects = [each for each in value.values() if isinstance(each, dict)]
    return sum(not objects[0].keys().isdisjoint(each) for each in objects) > 0.9 * len(value)


def _lines(data: bytes, keys: list[str] | None, count: int) -> list[int | None]:
    """The line on which each record starts."""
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


class Where:
    def __init__(self, stated: str) -> None:
        self.stated = stated

    def find(self, value: object) -> object:
        """A key comes first, as one such as `event type` is no expression."""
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
        return self._search is not None

    @cached_property
    def _search(self) -> Callable[[object], object] | None:
        import jmespath

        try:
            return cast(Callable[[object], object], jmespath.compile(self.stated).search)
        except (ValueError, RecursionError):
            return None
