"""Adjudica's own JSON Lines: a document on each line, with its text and spans."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from adjudica.base.errors import listing
from adjudica.io.common.labels import LABEL, choose_label_fields
from adjudica.io.common.objects import (
    JsonObject,
    count_unread_fields,
    json_span_format,
    other_fields,
    write_json_lines,
)
from adjudica.io.common.offsets import place_spans
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, RevisedDocument, SpanContext
from adjudica.io.memory import UNANNOTATED
from adjudica.model.document import Document
from adjudica.model.span import Range

_OFFSET_KEYS = ("start", "end", "ranges")
_LINK_KEYS = ("relations", "events")


def fits(record: JsonObject) -> bool:
    return "spans" in record.fields


def read(records: Sequence[JsonObject], context: SpanContext) -> Iterator[AnnotatedDocument]:
    context.uncurated |= other_fields(
        records, "doc_id", "id", "text", "spans", "annotator", UNANNOTATED
    )
    count_unread_fields(records, context, "spans")
    label_fields = find_label_fields(records, "spans", context)
    for record in records:
        if not fits(record):
            raise record.error('"spans" is missing. For a document without any, write "spans": [].')
        doc_id = record.name("doc_id")
        document = context.find_text(doc_id) if doc_id and "text" not in record else None
        doc_id, text = document or (doc_id, record.text("text"))
        spans = [parse_span(span, label_fields) for span in record.children("spans")]
        yield AnnotatedDocument(
            text,
            place_spans(text, spans, record.path),
            record.path,
            record.line,
            record.name("annotator"),
            doc_id,
            record.name("id"),
            unannotated=[record.range(pair) for pair in record.values(UNANNOTATED)],
            label_fields=label_fields,
        )


def find_label_fields(records: Sequence[JsonObject], key: str, context: SpanContext) -> list[str]:
    """Return the fields that hold the labels of the span objects under `key`."""

    def words(record: JsonObject, span: Mapping[str, object]) -> str:
        match record.fields.get("text"), span.get("start"), span.get("end"):
            case str(text), int(start), int(end):
                return text[start:end]
        return ""

    spans = ((r, span) for r in records for span in r.values(key) if isinstance(span, dict))
    unlabelled = ((span, words(r, span)) for r, span in spans if span.get(LABEL) is None)
    return choose_label_fields(unlabelled, records[0].path, context)


def parse_span(span: JsonObject, label_fields: Sequence[str]) -> RawSpan:
    """Parse a span object, which has a start and an end, or ranges."""
    ranges = [span.range(pair) for pair in span.values("ranges")] or [span.offsets()]
    quote = span.text("text") if "text" in span else None
    return RawSpan(ranges, span.name(*label_fields) or "", span.line, quote)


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
    # New spans take their label under the name that the others have it under.
    in_use = Counter(
        name
        for original, _ in revised
        for span in records[original.path][original.line or 0]["spans"] or ()
        for name in original.label_fields
        if name in span
    )
    label_field = max(in_use, key=in_use.__getitem__, default=LABEL)
    for original, document in revised:
        fields = records[original.path][original.line or 0]
        rows.append(_revise_record(fields, original, document, label_field))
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
    fields: Mapping[str, object], original: AnnotatedDocument, document: Document, label_field: str
) -> dict[str, object]:
    spans = JsonObject(fields, original.path, original.line).children("spans")
    parsed = [parse_span(span, original.label_fields) for span in spans]
    raw_spans = place_spans(original.text, parsed, original.path)
    curated = {span.label for span in original.spans}
    old, uncurated = {}, []
    for span, raw_span in zip(spans, raw_spans, strict=True):
        extra_fields = {key: value for key, value in span.fields.items() if key not in _OFFSET_KEYS}
        old[tuple(raw_span.ranges), raw_span.label] = _offset_fields(raw_span.ranges) | extra_fields
        uncurated += [_offset_fields(raw_span.ranges) | extra_fields] * (
            raw_span.label not in curated
        )
    # The gold is no longer that annotator's work.
    record = {key: value for key, value in fields.items() if key not in ("annotator", UNANNOTATED)}
    gold_spans = _span_rows(document, old, label_field)
    if {*old} == {(span.ranges, span.label) for span in document.spans}:
        gold_spans = [*old.values()]  # In their order, as relations may know them by position.
    return record | {"spans": gold_spans + [span for span in uncurated if span not in gold_spans]}


def _span_rows(
    document: Document,
    old: Mapping[tuple[tuple[Range, ...], str], dict[str, object]],
    label_field: str = LABEL,
) -> list[dict[str, object]]:
    """Return the spans as JSON objects. A span that was there before keeps its other fields."""
    rows = []
    for span in document.spans:
        label = {label_field: span.label} if span.label else {}
        words = " ".join(document.text[start:end] for start, end in span.ranges)
        new = {**_offset_fields(span.ranges), **label, "text": words}
        rows.append(old.get((span.ranges, span.label), new))
    return rows


def _offset_fields(ranges: Sequence[Range]) -> dict[str, object]:
    return {"ranges": ranges} if len(ranges) > 1 else {"start": ranges[0][0], "end": ranges[0][1]}


FORMAT = replace(
    json_span_format("Adjudica spans", read, fits), key="jsonl", write=write, rewrite=rewrite
)
