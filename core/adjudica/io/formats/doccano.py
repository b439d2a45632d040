"""doccano's JSON Lines: a file for each member, or in older versions a user on each span.

An export repeats every field that a document was imported with, another tool's spans included.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.links import plain_relation
from adjudica.io.common.objects import (
    JSON,
    JsonObject,
    as_word,
    count_unread_fields,
    is_span,
    other_fields,
    prefer_doc_ids,
    read_objects,
    record_of,
    write_json_lines,
)
from adjudica.io.common.offsets import BROWSER, TextWithSpans, offset_counter, place_by_word_edges
from adjudica.io.common.revision import Revision, unannotated
from adjudica.io.common.spans import (
    AnnotatedDocument,
    RawLink,
    RawSpan,
    RevisedDocument,
    SourceRecord,
    SpanContext,
)
from adjudica.io.common.structure import require_plain_annotations
from adjudica.io.common.writing import report_lost_links
from adjudica.io.files import File
from adjudica.io.formats.json_spans import find_label_fields
from adjudica.io.formats.tags.schemes import TAG
from adjudica.io.options import ReadOptions
from adjudica.model.document import Document

NAME = "doccano"
_ENDS = ("from_id", "to_id")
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
    context.uncurated |= other_fields(records, "id", "text", "data", "relations", key)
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
    rows = [record for record, *_ in documents]
    serials = prefer_doc_ids([row.name("id") for row in rows], rows, context.options.legacy_rules)
    for (record, user, document), raw_spans, serial in zip(
        documents, placed_spans, serials, strict=True
    ):
        yield AnnotatedDocument(
            document.text,
            raw_spans,
            file.path,
            record.line,
            user,
            serial=serial,
            is_done=False,
            links=_read_relations(record, key),
            record=SourceRecord(record.fields, raw_spans, document.spans, key),
        )


def write(path: Path, documents: Sequence[Document]) -> None:
    """Write a line for each document, as for a project with relations if there are any."""
    context = SpanContext(ReadOptions(), lambda _: None)
    rewrite(path, list(map(unannotated, documents)), context)


def rewrite(path: Path, corpus: Sequence[RevisedDocument], context: SpanContext) -> None:
    """Write the original records with the gold's spans and relations, and keep all else."""
    has_relations = any(document.links for _, document in corpus)
    old = [
        held
        for original, _ in corpus
        for field in (original.record.span_field, "relations")
        for held in record_of(original).objects_in(field)
    ]
    taken = [number for held in old if isinstance(number := held.fields.get("id"), int)]
    ids, rows = count(max(taken, default=-1) + 1), []
    for revised in corpus:
        require_plain_annotations(revised.document, NAME)
        revision = Revision.of_record(revised)
        field = revised.original.record.span_field or "label"
        has_objects = has_relations or bool(old) or field in ("entities", "annotations")
        new_field = "entities" if has_relations else field
        row = {
            **(
                revised.original.record.fields
                or {"id": revised.document.id, "text": revised.document.text}
            )
        }
        if new_field != field:
            row.pop(field, None)
        spans, relations = _spell_out(revised, revision, ids)
        triples = [
            [span["start_offset"], span["end_offset"], span.get("label", "")] for span in spans
        ]
        row[new_field] = spans if has_objects else triples
        rows.append(row | ({"relations": relations} if has_relations or "relations" in row else {}))
        context.diagnostics += report_lost_links(revised.document, revision.lost)
    write_json_lines(path, rows)


def _spell_out(
    revised: RevisedDocument, revision: Revision, ids: Iterator[int]
) -> tuple[list[dict[str, object]], list[dict[str, object]]]:
    """Return a document's entities and relations, with the offsets counted as its record does."""
    source, record = revised.original.record, record_of(revised.original)
    offset = offset_counter(revised.document.text, source, BROWSER)
    old = {
        str(at): v for at, v in enumerate(record.values(source.span_field)) if isinstance(v, dict)
    }
    uses = Counter(filter(None, (as_word(span.get("id")) for span in old.values())))
    spans: dict[str, dict[str, object]] = {}
    for raw in revision.spans_in_order():
        before, (start, end) = old.get(raw.key, {}), raw.ranges[0]
        # Older exports have labels as numbers.
        is_numbered = source.span_field == "annotations" and raw.label.isdecimal()
        new = {"label": int(raw.label) if is_numbered else raw.label}
        kept = before if before and raw.key not in revision.edited else new
        spans[raw.key] = {
            "id": before["id"] if uses[as_word(before.get("id"))] == 1 else next(ids),
            **{
                key: value
                for key, value in kept.items()
                if key not in ("start", "end", "user", "id")
            },
            "start_offset": offset(start),
            "end_offset": offset(end),
        }
    listed = {f"relation {at}": x.fields for at, x in enumerate(record.objects_in("relations"))}
    relations = [
        {
            **(listed.get(key) or {"id": next(ids), "type": link.label}),
            **{at: spans[e.key]["id"] for at, e in zip(_ENDS, link.ends, strict=True)},
        }
        for key, link in revision.links.items()
    ]
    return [*spans.values()], relations


def _read_relations(record: JsonObject, key: str) -> list[RawLink]:
    spans = ((at, v) for at, v in enumerate(record.values(key)) if isinstance(v, dict))
    keys = {as_word(span.get("id")): str(at) for at, span in spans}
    return [
        plain_relation(
            f"relation {at}",
            relation.word("type") or "",
            *(keys.get(relation.word(end) or "?", "") for end in _ENDS),
        )
        for at, relation in enumerate(record.objects_in("relations"))
    ]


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
    for at, value in enumerate(record.values(key)):
        if isinstance(value, list):
            value = dict(zip(("start", "end", "label"), value, strict=False))
        span = record.child(value)
        extent = span.offsets() if "start" in span else span.offsets("start_offset", "end_offset")
        raw_span = RawSpan([extent], span.name(*label_fields) or "", record.line, key=str(at))
        raw_spans.setdefault(span.name("user"), []).append(raw_span)
    return raw_spans or {None: []}


FORMAT = SpanFormat(
    NAME, JSON, read, fits=fits, key="doccano", write=write, rewrite=rewrite, holds=["relations"]
)
