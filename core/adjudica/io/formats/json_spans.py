"""Adjudica's own JSON Lines: a document on each line, with its text and spans."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from adjudica.base.errors import listing
from adjudica.io.common.objects import (
    JsonObject,
    count_unread_fields,
    json_span_format,
    other_fields,
    write_json_lines,
)
from adjudica.io.common.offsets import place_spans
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, RevisedDocument, SpanContext
from adjudica.model.document import Document
from adjudica.model.span import Range

_OFFSET_KEYS = ("start", "end", "ranges")
_LINK_KEYS = ("relations", "events")


def fits(record: JsonObject) -> bool:
    return "spans" in record.fields


def read(records: Sequence[JsonObject], context: SpanContext) -> Iterator[AnnotatedDocument]:
    context.uncurated |= other_fields(records, "doc_id", "id", "text", "spans", "annotator")
    count_unread_fields(records, context, "spans")
    for record in records:
        if not fits(record):
            raise record.error('"spans" is missing. For a document without any, write "spans": [].')
        doc_id = record.name("doc_id")
        document = context.find_text(doc_id) if doc_id and "text" not in record else None
        doc_id, text = document or (doc_id, record.text("text"))
        spans = place_spans(
            text, [parse_span(span) for span in record.children("spans")], record.path
        )
        annotator = record.name("annotator")
        yield AnnotatedDocument(
            text, spans, record.path, record.line, annotator, doc_id, record.name("id")
        )


def parse_span(span: JsonObject) -> RawSpan:
    """Parse a span object, which has a start and an end, or ranges."""
    ranges = [span.range(pair) for pair in span.values("ranges")] or [span.offsets()]
    quote = span.text("text") if "text" in span else None
    return RawSpan(ranges, span.name("label") or "", span.line, quote)


def write(path: Path, documents: Sequence[Document]) -> None:
    """Write a line for each document, with its id, text and spans."""
    write_json_lines(
        path, ({"doc_id": d.id, "text": d.text, "spans": _span_rows(d, {})} for d in documents)
    )


def rewrite(path: Path, revised: Sequence[RevisedDocument], context: SpanContext) -> None:
    """Write the original records with the gold's spans, and keep their other fields."""
    files = {original.path: original.file for original, _ in revised if original.file}
    records = {name: dict(file.parsed) for name, file in files.items()}
    rows, linked = [], []
    for original, document in revised:
        rows.append(_revise_record(records[original.path][original.line or 0], original, document))
        before = {(tuple(span.ranges), span.label) for span in original.spans}
        is_changed = before != {(span.ranges, span.label) for span in document.spans}
        linked += [document.id] * (is_changed and any(map(rows[-1].get, _LINK_KEYS)))
    write_json_lines(path, rows)
    if linked:
        context.warn(
            "stale-links",
            "Relations and events are copied as they were, and may point to spans that changed, "
            f"in {listing(linked, 20)}.",
        )


def _revise_record(
    fields: Mapping[str, object], original: AnnotatedDocument, document: Document
) -> dict[str, object]:
    spans = JsonObject(fields, original.path, original.line).children("spans")
    raw_spans = place_spans(original.text, [parse_span(span) for span in spans], original.path)
    curated = {span.label for span in original.spans}
    old, uncurated = {}, []
    for span, raw_span in zip(spans, raw_spans, strict=True):
        extra_fields = {key: value for key, value in span.fields.items() if key not in _OFFSET_KEYS}
        old[tuple(raw_span.ranges), raw_span.label] = _offset_fields(raw_span.ranges) | extra_fields
        uncurated += [_offset_fields(raw_span.ranges) | extra_fields] * (
            raw_span.label not in curated
        )
    # The gold is no longer that annotator's work.
    record = {key: value for key, value in fields.items() if key != "annotator"}
    gold_spans = _span_rows(document, old)
    return record | {"spans": gold_spans + [span for span in uncurated if span not in gold_spans]}


def _span_rows(
    document: Document, old: Mapping[tuple[tuple[Range, ...], str], dict[str, object]]
) -> list[dict[str, object]]:
    """Return the spans as JSON objects. A span that was there before keeps its other fields."""
    rows = []
    for span in document.spans:
        label = {"label": span.label} if span.label else {}
        words = " ".join(document.text[start:end] for start, end in span.ranges)
        new = {**_offset_fields(span.ranges), **label, "text": words}
        rows.append(old.get((span.ranges, span.label), new))
    return rows


def _offset_fields(ranges: Sequence[Range]) -> dict[str, object]:
    return {"ranges": ranges} if len(ranges) > 1 else {"start": ranges[0][0], "end": ranges[0][1]}


FORMAT = replace(
    json_span_format("Adjudica spans", read, fits), key="jsonl", write=write, rewrite=rewrite
)
