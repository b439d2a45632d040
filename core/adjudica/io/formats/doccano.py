"""doccano's JSON Lines: a file for each member, or in older versions a user on each span.

An export repeats every field that a document was imported with, another tool's spans included.
"""

from collections.abc import Iterator, Sequence

from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.objects import (
    JSON,
    JsonObject,
    is_span,
    note_other_spans,
    objects_of,
    other_fields,
)
from adjudica.io.common.offsets import BROWSER, MarkedText, placed_by_edges
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, SpanContext
from adjudica.io.files import File
from adjudica.io.formats.tags.schemes import TAG

_SPAN_LISTS = ("label", "entities", "annotations", "labels")
_STAMPS = ("_input_hash", "_task_hash", "annotation_id")
"""What Prodigy and Label Studio write after the fields that they were given."""


def fits(file: File) -> bool:
    records = objects_of(file)
    if not (key := _span_list(records)):
        return False
    foreign = [r for r in records if "spans" in r.fields or any(map(r.__contains__, _STAMPS))]
    if not foreign:
        return True
    # Where all lists are empty, only the name that doccano gives its own speaks for it.
    is_own = key == "label" or any(r.fields.get(key) or "relations" in r.fields for r in records)
    return is_own and all(_is_last_tool(record, key) for record in foreign)


def holds(file: File, key: str) -> bool:
    """Whether this field is a list of spans, so that --column can choose it."""
    lists = [record.fields[key] for record in objects_of(file) if key in record]
    return bool(lists) and all(isinstance(own, list) and all(map(is_span, own)) for own in lists)


def _is_last_tool(record: JsonObject, key: str) -> bool:
    keys = list(record.fields)
    is_numbered = isinstance(record.fields.get("id"), int)
    return is_numbered and key in keys and {*keys[keys.index(key) :]}.isdisjoint(_STAMPS)


def _span_list(records: Sequence[JsonObject]) -> str | None:
    """A project with relations calls it `entities`. So does one with intents, beside `cats`."""
    keys = [key for key in _SPAN_LISTS if _are_spans([r.fields[key] for r in records if key in r])]
    first = list(records[0].fields) if keys else []
    if {"label", "entities"} <= {*keys} & {*first} and {"relations", "cats"} & {*first}:
        return max("label", "entities", key=first.index)
    return next(iter(keys), None)


def _are_spans(fields: Sequence[object]) -> bool:
    """Other files keep tags or categories under the same names."""
    lists = [field for field in fields if isinstance(field, list)]
    firsts = [own[0] for own in lists if own]
    shaped = (isinstance(v, list) or (isinstance(v, dict) and "start_offset" in v) for v in firsts)
    return any(shaped) if firsts else bool(lists)


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    records = objects_of(file)
    chosen = context.columns.get(TAG)
    key = chosen if chosen and holds(file, chosen) else _span_list(records) or _SPAN_LISTS[0]
    context.uncurated |= other_fields(records, "id", "text", "data", key)
    note_other_spans(records, context, key)
    works = [
        (record, user, MarkedText(_text(record), marks))
        for record in records
        for user, marks in _marks_by_user(record, key).items()
    ]
    placed = placed_by_edges([work for *_, work in works], BROWSER, file.path, context)
    for (record, user, work), marks in zip(works, placed, strict=True):
        serial = record.name("id")
        yield AnnotatedDocument(
            work.text, marks, file.path, record.line, user, serial=serial, is_done=False
        )


def _text(record: JsonObject) -> str:
    return record.text("data" if "data" in record and "text" not in record else "text")


def _marks_by_user(record: JsonObject, key: str) -> dict[str | None, list[RawSpan]]:
    marks: dict[str | None, list[RawSpan]] = {}
    if key not in record:
        raise record.error(f'This document has no "{key}".')
    for value in record.values(key):
        if isinstance(value, list):
            value = dict(zip(("start", "end", "label"), value, strict=False))
        span = record.child(value)
        extent = span.offsets() if "start" in span else span.offsets("start_offset", "end_offset")
        mark = RawSpan([extent], span.name("label") or "", record.line)
        marks.setdefault(span.name("user"), []).append(mark)
    return marks or {None: []}


FORMAT = SpanFormat("doccano", JSON, read, fits=fits)
