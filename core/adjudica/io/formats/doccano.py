"""doccano's JSON Lines: a file for each member, or in older versions a user on each span.

An export repeats every field that a document was imported with, another tool's spans included.
"""

from collections.abc import Iterator, Sequence

from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.objects import (
    JSON,
    JsonObject,
    count_unread_fields,
    is_span,
    other_fields,
    read_objects,
)
from adjudica.io.common.offsets import BROWSER, TextWithSpans, place_by_word_edges
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, SpanContext
from adjudica.io.files import File
from adjudica.io.formats.json_spans import find_label_fields
from adjudica.io.formats.tags.schemes import TAG

_SPAN_LISTS = ("label", "entities", "annotations", "labels")
_OTHER_TOOLS_KEYS = ("_input_hash", "_task_hash", "annotation_id")
"""What Prodigy and Label Studio write after the fields that they were given."""


def fits(file: File) -> bool:
    records = read_objects(file)
    if not (key := _find_span_field(records)):
        return False
    foreign = [
        r for r in records if "spans" in r.fields or any(map(r.__contains__, _OTHER_TOOLS_KEYS))
    ]
    if not foreign:
        return True
    # Where all lists are empty, only the name that doccano gives its own speaks for it.
    is_doccanos = key == "label" or any(
        r.fields.get(key) or "relations" in r.fields for r in records
    )
    return is_doccanos and all(_is_last_tool(record, key) for record in foreign)


def has_span_field(file: File, key: str) -> bool:
    """Say whether this field is a list of spans, so that --column can choose it."""
    lists = [record.fields[key] for record in read_objects(file) if key in record]
    return bool(lists) and all(
        isinstance(values, list) and all(map(is_span, values)) for values in lists
    )


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    records = read_objects(file)
    chosen = context.columns.get(TAG)
    key = (
        chosen
        if chosen and has_span_field(file, chosen)
        else _find_span_field(records) or _SPAN_LISTS[0]
    )
    context.uncurated |= other_fields(records, "id", "text", "data", key)
    count_unread_fields(records, context, key)
    label_fields = find_label_fields(records, key, context)
    documents = [
        (record, user, TextWithSpans(_record_text(record), raw_spans))
        for record in records
        for user, raw_spans in _spans_by_user(record, key, label_fields).items()
    ]
    placed_spans = place_by_word_edges(
        [document for *_, document in documents], BROWSER, file.path, context
    )
    for (record, user, document), raw_spans in zip(documents, placed_spans, strict=True):
        serial = record.name("id")
        yield AnnotatedDocument(
            document.text, raw_spans, file.path, record.line, user, serial=serial, is_done=False
        )


def _is_last_tool(record: JsonObject, key: str) -> bool:
    keys = list(record.fields)
    is_numbered = isinstance(record.fields.get("id"), int)
    return is_numbered and key in keys and {*keys[keys.index(key) :]}.isdisjoint(_OTHER_TOOLS_KEYS)


def _find_span_field(records: Sequence[JsonObject]) -> str | None:
    """Return the field that holds the spans.

    A project with relations calls it `entities`. So does one with intents, beside `cats`.
    """
    keys = [key for key in _SPAN_LISTS if _are_spans([r.fields[key] for r in records if key in r])]
    first = list(records[0].fields) if keys else []
    if {"label", "entities"} <= {*keys} & {*first} and {"relations", "cats"} & {*first}:
        return max("label", "entities", key=first.index)
    return next(iter(keys), None)


def _are_spans(fields: Sequence[object]) -> bool:
    """Say whether these values of one field are lists of spans.

    Other files keep tags or categories under the same names.
    """
    lists = [field for field in fields if isinstance(field, list)]
    firsts = [values[0] for values in lists if values]
    shaped = (isinstance(v, list) or (isinstance(v, dict) and "start_offset" in v) for v in firsts)
    return any(shaped) if firsts else bool(lists)


def _record_text(record: JsonObject) -> str:
    return record.text("data" if "data" in record and "text" not in record else "text")


def _spans_by_user(
    record: JsonObject, key: str, label_fields: Sequence[str]
) -> dict[str | None, list[RawSpan]]:
    raw_spans: dict[str | None, list[RawSpan]] = {}
    if key not in record:
        raise record.error(f'This document has no "{key}".')
    for value in record.values(key):
        if isinstance(value, list):
            value = dict(zip(("start", "end", "label"), value, strict=False))
        span = record.child(value)
        extent = span.offsets() if "start" in span else span.offsets("start_offset", "end_offset")
        raw_span = RawSpan([extent], span.name(*label_fields) or "", record.line)
        raw_spans.setdefault(span.name("user"), []).append(raw_span)
    return raw_spans or {None: []}


FORMAT = SpanFormat("doccano", JSON, read, fits=fits)
