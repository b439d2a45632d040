"""Adjudica's own JSON Lines: a document on each line, with its text, spans and links."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from adjudica.base.errors import listing
from adjudica.io.common.contract import STRUCTURE
from adjudica.io.common.labels import LABEL, choose_label_fields
from adjudica.io.common.objects import (
    JsonObject,
    count_unread_fields,
    json_span_format,
    other_fields,
    record_of,
    write_json_lines,
)
from adjudica.io.common.offsets import normalize_ranges, place_spans
from adjudica.io.common.revision import Revision, unannotated
from adjudica.io.common.spans import (
    AnnotatedDocument,
    RawSpan,
    RevisedDocument,
    SourceRecord,
    SpanContext,
)
from adjudica.io.common.writing import report_lost_links
from adjudica.io.formats.json_links import (
    DETAILS,
    LINKS,
    RELATIONS,
    detail_fields,
    link_fields,
    name_spans,
    parse_details,
    parse_links,
    unread_entries,
)
from adjudica.io.memory import UNANNOTATED
from adjudica.model.document import Document
from adjudica.model.link import Annotation
from adjudica.model.span import Range, Span

NAME = "Adjudica spans"
_OFFSET_KEYS = ("start", "end", "ranges")
_LINK_KEYS = (RELATIONS, "events")


def fits(record: JsonObject) -> bool:
    return "spans" in record.fields


def read(records: Sequence[JsonObject], context: SpanContext) -> Iterator[AnnotatedDocument]:
    context.uncurated |= other_fields(
        records, "doc_id", "id", "text", "spans", "annotator", UNANNOTATED, RELATIONS, LINKS
    )
    context.uncurated |= {
        f"field {key}" for key in (RELATIONS, LINKS) for r in records if unread_entries(r, key)
    }
    count_unread_fields(records, context, "spans")
    label_fields = find_label_fields(records, "spans", context)
    for record in records:
        if not fits(record):
            raise record.error('"spans" is missing. For a document without any, write "spans": [].')
        doc_id = record.name("doc_id")
        document = context.find_text(doc_id) if doc_id and "text" not in record else None
        doc_id, text = document or (doc_id, record.text("text"))
        objects = enumerate(record.children("spans"))
        spans = [_with_details(parse_span(span, label_fields, at), span) for at, span in objects]
        yield AnnotatedDocument(
            text,
            placed := place_spans(text, spans, record.path),
            record.path,
            record.line,
            record.name("annotator"),
            doc_id,
            record.name("id"),
            unannotated=[record.range(pair) for pair in record.values(UNANNOTATED)],
            label_fields=label_fields,
            links=parse_links(record),
            record=SourceRecord(record.fields, placed),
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


def parse_span(span: JsonObject, label_fields: Sequence[str], position: int) -> RawSpan:
    """Parse a span object, which has a start and an end, or ranges. Its position is its key."""
    ranges = [span.range(pair) for pair in span.values("ranges")] or [span.offsets()]
    quote = span.text("text") if "text" in span else None
    return RawSpan(ranges, span.name(*label_fields) or "", span.line, quote, key=str(position))


def write(path: Path, documents: Sequence[Document]) -> None:
    """Write a line for each document, with its id, text, spans and any links."""
    write_json_lines(
        path,
        (
            {"doc_id": d.id, "text": d.text} | _revise_record(unannotated(d), {}, LABEL)[0]
            for d in documents
        ),
    )


def rewrite(path: Path, corpus: Sequence[RevisedDocument], context: SpanContext) -> None:
    """Write the original records with the gold's spans and links, and keep their other fields."""
    # New spans take their label under the name that the others have it under.
    in_use = Counter(
        name
        for original, _ in corpus
        for span in span_objects(original)
        for name in original.label_fields
        if name in span
    )
    label_field = max(in_use, key=in_use.__getitem__, default=LABEL)
    versions: dict[str | None, list[AnnotatedDocument]] = defaultdict(list)
    for version in context.versions:
        versions[version.doc_id] += [version] * (version.format_name == NAME)
    rows, stale = [], []
    for revised in corpus:
        others = _other_fields_by_span(versions[revised.original.doc_id])
        row, revision = _revise_record(revised, others, label_field)
        rows.append(row)
        context.diagnostics += report_lost_links(revised.document, revision.lost)
        if not revision.is_unchanged and any(
            unread_entries(record_of(revised.original), key) for key in _LINK_KEYS
        ):
            stale.append(revised.document.id)
    write_json_lines(path, rows)
    if stale:
        context.warn(
            "stale-links",
            "Relations and events in a form that is not read are copied as they were, and may "
            f"point to spans that changed, in {listing(stale, 20)}.",
        )


def span_objects(original: AnnotatedDocument) -> list[JsonObject]:
    """Return the objects that a document's spans were read from, by the positions in their keys."""
    return record_of(original).objects_in("spans")


def _with_details(raw: RawSpan, span: JsonObject) -> RawSpan:
    if span.fields.keys().isdisjoint(DETAILS):
        return raw
    attributes, notes = parse_details(span)
    return raw._replace(attributes=attributes, notes=notes)


def _other_fields_by_span(
    versions: Sequence[AnnotatedDocument],
) -> dict[Annotation, Mapping[str, object]]:
    """Return each span's fields that are not read, from the first annotator who has that span."""
    others: dict[Annotation, Mapping[str, object]] = {}
    for version in versions:
        read = {*_OFFSET_KEYS, *DETAILS, *version.label_fields, "id", "text"}
        for raw, span in zip(version.record.spans, span_objects(version), strict=True):
            whole = Span(tuple(normalize_ranges(raw, version.text)), raw.label, raw.attributes)
            others.setdefault(whole, {k: v for k, v in span.fields.items() if k not in read})
    return others


def _revise_record(
    revised: RevisedDocument, others: Mapping[Annotation, Mapping[str, object]], label_field: str
) -> tuple[dict[str, object], Revision]:
    revision, record = Revision.of_record(revised), record_of(revised.original)
    spans = revision.spans_in_order()
    old = {str(at): span.fields for at, span in enumerate(span_objects(revised.original))}
    names = name_spans(record, revision, [raw.key for raw in spans])
    has_ids = any("id" in fields for fields in old.values()) or (
        revision.links and all(isinstance(name, str) for name in names.values())
    )
    rows = []
    for raw in spans:
        row = ({"id": names[raw.key]} if has_ids else {}) | _offset_fields(raw.ranges)
        if raw.key in revision.edited:
            row |= {label_field: raw.label} if raw.label else {}
            row["text"] = " ".join(revised.document.text[start:end] for start, end in raw.ranges)
            row |= {**detail_fields(raw), **others.get(revision.gold[raw.key], {})}
        else:
            row |= {k: v for k, v in old[raw.key].items() if k not in (*_OFFSET_KEYS, *row)}
        rows.append(row)
    # The gold is no longer that annotator's work.
    fields = {k: v for k, v in record.fields.items() if k not in ("annotator", UNANNOTATED)}
    return fields | {"spans": rows} | link_fields(record, revision, names), revision


def _offset_fields(ranges: Sequence[Range]) -> dict[str, object]:
    return {"ranges": ranges} if len(ranges) > 1 else {"start": ranges[0][0], "end": ranges[0][1]}


FORMAT = replace(
    json_span_format(NAME, read, fits), key="jsonl", write=write, rewrite=rewrite, holds=STRUCTURE
)
