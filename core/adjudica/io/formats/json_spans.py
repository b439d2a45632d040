"""Adjudica's own JSON Lines: a document on each line, with its text and spans."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from adjudica.base.errors import listing
from adjudica.io.common.objects import (
    JsonObject,
    json_format,
    note_other_spans,
    other_fields,
    write_objects,
)
from adjudica.io.common.offsets import placed
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, RevisedDocument, SpanContext
from adjudica.io.events.marked import span_row
from adjudica.model.document import Document
from adjudica.model.span import Range

_PLACE = ("start", "end", "ranges")
_LINKS = ("relations", "events")


def fits(record: JsonObject) -> bool:
    return "spans" in record.fields


def read(records: Sequence[JsonObject], context: SpanContext) -> Iterator[AnnotatedDocument]:
    context.uncurated |= other_fields(records, "doc_id", "id", "text", "spans", "annotator")
    note_other_spans(records, context, "spans")
    for record in records:
        if not fits(record):
            raise record.error('"spans" is missing. For a document without any, write "spans": [].')
        doc_id = record.name("doc_id")
        known = context.find_text(doc_id) if doc_id and "text" not in record else None
        doc_id, text = known or (doc_id, record.text("text"))
        marks = placed(text, [mark(span) for span in record.children("spans")], record.path)
        annotator = record.name("annotator")
        yield AnnotatedDocument(
            text, marks, record.path, record.line, annotator, doc_id, record.name("id")
        )


def mark(span: JsonObject) -> RawSpan:
    ranges = [span.range(pair) for pair in span.values("ranges")] or [span.offsets()]
    quote = span.text("text") if "text" in span else None
    return RawSpan(ranges, span.name("label") or "", span.line, quote)


def write(path: Path, documents: Sequence[Document]) -> None:
    write_objects(
        path, ({"doc_id": d.id, "text": d.text, "spans": _spans(d, {})} for d in documents)
    )


def rewrite(path: Path, revised: Sequence[RevisedDocument], context: SpanContext) -> None:
    files = {sheet.path: sheet.file for sheet, _ in revised if sheet.file}
    records = {name: dict(file.parsed) for name, file in files.items()}
    rows, linked = [], []
    for sheet, document in revised:
        rows.append(_revised(records[sheet.path][sheet.line or 0], sheet, document))
        before = {(tuple(own.ranges), own.label) for own in sheet.marks}
        is_changed = before != {(span.ranges, span.label) for span in document.spans}
        linked += [document.id] * (is_changed and any(map(rows[-1].get, _LINKS)))
    write_objects(path, rows)
    if linked:
        context.warn(
            "stale-links",
            "Relations and events are copied as they were, and may point to spans that changed, "
            f"in {listing(linked, 20)}.",
        )


def _revised(
    fields: Mapping[str, object], sheet: AnnotatedDocument, document: Document
) -> dict[str, object]:
    spans = JsonObject(fields, sheet.path, sheet.line).children("spans")
    marks = placed(sheet.text, [mark(span) for span in spans], sheet.path)
    curated = {own.label for own in sheet.marks}
    old, kept = {}, []
    for span, own in zip(spans, marks, strict=True):
        rest = {key: value for key, value in span.fields.items() if key not in _PLACE}
        old[tuple(own.ranges), own.label] = _place(own.ranges) | rest
        kept += [_place(own.ranges) | rest] * (own.label not in curated)
    # The gold is no longer that annotator's work.
    others = {key: value for key, value in fields.items() if key != "annotator"}
    spans_now = _spans(document, old)
    return others | {"spans": spans_now + [span for span in kept if span not in spans_now]}


def _spans(
    document: Document, old: Mapping[tuple[tuple[Range, ...], str], dict[str, object]]
) -> list[dict[str, object]]:
    """A span that was there before keeps its other fields."""
    return [old.get((s.ranges, s.label)) or span_row(s, document.text) for s in document.spans]


def _place(ranges: Sequence[Range]) -> dict[str, object]:
    return {"ranges": ranges} if len(ranges) > 1 else {"start": ranges[0][0], "end": ranges[0][1]}


FORMAT = replace(
    json_format("Adjudica spans", read, fits), key="jsonl", write=write, rewrite=rewrite
)
