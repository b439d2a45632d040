"""JSON objects whose fields are checked as they are read, for the JSON formats of spans."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from adjudica.base.errors import InputError
from adjudica.base.text import replace_surrogates
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.spans import AnnotatedDocument, SpanContext
from adjudica.io.files import JSON_LINES, File
from adjudica.model.span import Range

JSON = (".json", *JSON_LINES)
_OFFSET = re.compile(r"[0-9]{1,12}(\.0+)?")
_EMPTY: tuple[object, ...] = (None, "", [], {})

_SEGMENTS = ("tokens", "words", "sentences", "sents", "paragraphs")


@dataclass(frozen=True)
class JsonObject:
    """A JSON object that knows its file and line, so that a bad field gets a precise error."""

    fields: Mapping[str, object]
    path: Path
    line: int | None

    @classmethod
    def of(cls, value: object, path: Path, line: int | None) -> "JsonObject":
        """Wrap a value, and refuse one that is no object."""
        if not isinstance(value, dict):
            raise InputError(f"{value!r:.40} should be a JSON object.", path=path, line=line)
        return cls(value, path, line)

    def __contains__(self, key: str) -> bool:
        return self.fields.get(key) is not None

    def error(self, problem: str) -> InputError:
        return InputError(problem, path=self.path, line=self.line)

    def child(self, value: object) -> "JsonObject":
        return JsonObject.of(value, self.path, self.line)

    def children(self, key: str) -> list["JsonObject"]:
        """Return the objects in a list field."""
        return [self.child(value) for value in self.values(key)]

    def values(self, key: str) -> list[object]:
        """Return a list field, which may be left out when it is empty."""
        values = self.fields[key] if key in self else []
        if not isinstance(values, list):
            raise self.error(f'"{key}" should be a list.')
        return values

    def text(self, key: str) -> str:
        """Return a required text field."""
        text = self.fields.get(key)
        if not isinstance(text, str):
            raise self.error(f'"{key}" should be text.' if key in self else f'"{key}" is missing.')
        return replace_surrogates(text)

    def name(self, *keys: str) -> str | None:
        """Return the first of these fields that is present, as text: ids may be numbers too."""
        for key in filter(self.__contains__, keys):
            if not isinstance(value := _float_to_int(self.fields[key]), str | int):
                raise self.error(f'"{key}" should be text or a whole number.')
            return replace_surrogates(str(value)).strip() or None
        return None

    def objects_in(self, key: str) -> list["JsonObject"]:
        """Return the objects in a field, and pass over whatever else it holds."""
        values = self.fields.get(key)
        return (
            [self.child(v) for v in values if isinstance(v, dict)]
            if isinstance(values, list)
            else []
        )

    def word(self, *keys: str) -> str | None:
        """Return the first of these fields that holds text or a number, and never refuse one."""
        return next(filter(None, (as_word(self.fields.get(key)) for key in keys)), None)

    def range(self, pair: object) -> Range:
        """Return a pair of offsets, which may be written as text or with a decimal point."""
        match pair:
            case [bool(), _] | [_, bool()]:
                pass
            case [int(start), int(end)]:
                return start, end
            case [start, end] if all(_OFFSET.fullmatch(str(edge)) for edge in (start, end)):
                return int(float(str(start))), int(float(str(end)))
        raise self.error(f"A span's start and end should be whole numbers, not {pair!r:.40}.")

    def offsets(self, start: str = "start", end: str = "end") -> Range:
        """Return the range in these two fields."""
        return self.range([self.fields.get(start), self.fields.get(end)])


def as_word(value: object) -> str:
    """Return text as it is, a number or a flag as JSON spells it, and anything else as ""."""
    if isinstance(value, str):
        return replace_surrogates(value)
    return json.dumps(_float_to_int(value)) if isinstance(value, int | float) else ""


def other_fields(records: Iterable[JsonObject], *read_keys: str) -> set[str]:
    """Describe the non-empty fields that are not read, apart from a tool's private ones."""
    filled = {key for r in records for key, value in r.fields.items() if value not in _EMPTY}
    return {f"field {key}" for key in filled.difference(read_keys) if not key.startswith("_")}


def write_json_lines(path: Path, records: Iterable[Mapping[str, object]]) -> None:
    """Write each record as one line of JSON."""
    # Half of an emoji goes back as the escape that it came as.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.writelines(json.dumps(r, ensure_ascii=False, default=str) + "\n" for r in records)


def record_of(annotated: AnnotatedDocument) -> JsonObject:
    """Return the object that a document was read from, which is empty if it is new."""
    return JsonObject(annotated.record.fields, annotated.path, annotated.line)


def read_objects(file: File) -> list[JsonObject]:
    """Return a file's records, and refuse any that is no object."""
    return [JsonObject.of(value, file.path, line) for line, value in file.parsed]


def json_span_format(
    name: str,
    read: Callable[[Sequence[JsonObject], SpanContext], Iterable[AnnotatedDocument]],
    fits: Callable[[JsonObject], bool],
) -> SpanFormat:
    """Return a format of JSON objects, which fits a file if it fits any of them."""
    return SpanFormat(
        name,
        JSON,
        lambda f, c: read(read_objects(f), c),
        fits=lambda f: any(map(fits, read_objects(f))),
    )


def is_span(value: object) -> bool:
    """Say whether a JSON value looks like a span in any tool's form."""
    match value:
        case [int(), int(), str()] | {"start": int(), "end": int()}:
            return True
        case {"start_offset": int(), "end_offset": int()} | {"ranges": [[int(), int()], *_]}:
            return True
    return False


def count_unread_fields(
    records: Iterable[JsonObject], context: SpanContext, *read_keys: str
) -> None:
    """Count the spans in each list field that is not read."""
    for record in records:
        for key, values in record.fields.items():
            if isinstance(values, list) and key not in _SEGMENTS:
                count = 0 if key in read_keys else sum(map(is_span, values))
                context.count_unread(record.path, record.line, f"in the field {key}", count)


def _float_to_int(value: object) -> object:
    """Undo the 7.0 that pandas writes in a column with blanks, unless it may have been rounded."""
    is_exact = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return int(value) if isinstance(value, float) and is_exact else value


def prefer_doc_ids(
    numbers: Sequence[str | None], metadata: Sequence[JsonObject], legacy_rules: bool
) -> Sequence[str | None]:
    """Return the doc_id that a tool kept for each record, if each of its numbers has its own."""
    if legacy_rules or not all(isinstance(m.fields.get("doc_id"), str | int) for m in metadata):
        return numbers
    names = [record.name("doc_id") for record in metadata]
    pairs = set(zip(numbers, names, strict=True))
    return names if all(names) and len(pairs) == len(set(names)) else numbers
