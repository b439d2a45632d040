"""The JSON Lines that Prodigy's `db-out` writes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from adjudica.io.common.links import plain_relation
from adjudica.io.common.objects import (
    JsonObject,
    count_unread_fields,
    json_span_format,
    other_fields,
    record_of,
    write_json_lines,
)
from adjudica.io.common.offsets import place_spans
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
from adjudica.io.common.writing import parse_from_tokens, report_lost_links, tokenize_document
from adjudica.io.formats.json_spans import find_label_fields, parse_span
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.model.span import Range

NAME = "Prodigy"
_SIDES = ("head", "child")
_SESSION_KEYS = ("_annotator_id", "_session_id")
_UNNAMED_SESSION = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$")


def fits(record: JsonObject) -> bool:
    return "_input_hash" in record or ("answer" in record and "text" in record)


def read(records: Sequence[JsonObject], context: SpanContext) -> Iterator[AnnotatedDocument]:
    context.uncurated |= other_fields(
        records, "doc_id", "text", "tokens", "spans", "relations", "answer"
    )
    count_unread_fields(records, context, "spans")
    label_fields = find_label_fields(records, "spans", context)
    for record in records:
        _count_unread(record, context)
        if (answer := record.name("answer")) not in ("accept", None):
            context.reject(record.path, record.line, f"The task's answer is {answer}, not accept.")
            continue
        text = record.text("text")
        objects = enumerate(record.children("spans"))
        written = [
            parse_span(s, label_fields, at) for at, s in objects if s.name("answer") != "reject"
        ]
        raw_spans = place_spans(text, written, record.path)
        doc_id = record.name("doc_id")
        yield AnnotatedDocument(
            text,
            raw_spans,
            record.path,
            record.line,
            _annotator(record),
            doc_id,
            parse=_read_tokens(record, text),
            links=_read_relations(record, written),
            record=SourceRecord(record.fields, raw_spans),
        )


def write(path: Path, documents: Sequence[Document]) -> None:
    """Write an accepted task for each document."""
    write_json_lines(path, (_revise_task(unannotated(document))[0] for document in documents))


def rewrite(path: Path, corpus: Sequence[RevisedDocument], context: SpanContext) -> None:
    """Write the original tasks with the gold's spans and relations, and keep their other fields."""
    tasks = list(map(_revise_task, corpus))
    write_json_lines(path, (task for task, _ in tasks))
    for _, revision in tasks:
        context.diagnostics += report_lost_links(revision.document, revision.lost)


def _read_relations(record: JsonObject, spans: Sequence[RawSpan]) -> list[RawLink]:
    """Return the relations, which repeat their spans. An end may be a token and no span."""
    keys = {(*span.ranges[0], span.label): span.key for span in spans}

    def key_of(relation: JsonObject, side: str) -> str:
        match relation.fields.get(f"{side}_span"):
            case {"start": int(start), "end": int(end)} as span:
                label = (relation.child(span).word("label") or "").strip()
                return keys.get((start, end, label), "" if label else "token")
        return "token"

    return [
        plain_relation(f"relation {at}", x.word("label") or "", *(key_of(x, s) for s in _SIDES))
        for at, x in enumerate(record.objects_in("relations"))
        if x.word("answer") != "reject"
    ]


def _revise_task(revised: RevisedDocument) -> tuple[dict[str, object], Revision]:
    original, document = revised
    require_plain_annotations(document, NAME)
    revision, record = Revision.of_record(revised), record_of(original)
    task = {"doc_id": document.id, "text": document.text, **record.fields, "answer": "accept"}
    tokens = _token_ranges(revised, revision)
    if tokens and tokens != [
        (t.fields.get("start"), t.fields.get("end")) for t in record.objects_in("tokens")
    ]:
        text = document.text
        task["tokens"] = [
            {"text": text[a:b], "start": a, "end": b, "id": at, "ws": text[b : b + 1].isspace()}
            for at, (a, b) in enumerate(tokens)
        ]
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]

    def place(start: int, end: int) -> dict[str, object]:
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        return {"start": start, "end": end} | (
            {"token_start": first, "token_end": last} if tokens else {}
        )

    old, spans = record.objects_in("spans"), []
    for raw in revision.spans_in_order():
        start, end = raw.ranges[0]
        new = {"text": document.text[start:end], **({"label": raw.label} if raw.label else {})}
        spans.append(
            {
                **(new if raw.key in revision.edited else old[int(raw.key)].fields),
                **place(start, end),
            }
        )
    task["spans"] = spans
    before = {f"relation {at}": x.fields for at, x in enumerate(record.objects_in("relations"))}
    relations = []
    for key, link in revision.links.items():
        relation = {**before.get(key, {"label": link.label})}
        for side, link_end in zip(_SIDES, link.ends, strict=True):
            span = revision.spans.get(link_end.key)
            held = (
                {**place(*span.ranges[0]), "label": span.label}
                if span
                else relation.get(f"{side}_span")
            )
            match held:
                case {"start": int(start), "end": int(end)} if isinstance(held, dict):
                    relation[f"{side}_span"] = moved = held | place(start, end)
                    relation[side] = moved.get("token_end", relation.get(side))
        relations.append(relation)
    if relations or "relations" in record:
        task["relations"] = relations
    # The gold is no longer that annotator's work.
    return {key: value for key, value in task.items() if key not in _SESSION_KEYS}, revision


def _token_ranges(revised: RevisedDocument, revision: Revision) -> list[Range]:
    """Return the task's tokens, cut at the gold's edges. Without relations, it may need none."""
    original, document = revised
    if not (revision.links or "tokens" in original.record.fields or document.parse.starts):
        return []
    edges = sorted({edge for span in document.spans for edge in span.extent})
    parse = original.parse or tokenize_document(document)
    return [
        piece
        for start, end in zip(parse.starts, parse.ends, strict=True)
        for piece in pairwise(
            [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
        )
    ]


def _count_unread(record: JsonObject, context: SpanContext) -> None:
    """Count rejected spans, and those in the versions that a task of the review recipe keeps."""
    spans, versions = _task_spans(record.fields), record.fields.get("versions")
    if record.name("answer") in ("accept", None):
        spans = [s for s in spans if isinstance(s, dict) and s.get("answer") == "reject"]
    context.count_unread(record.path, record.line, "that were rejected or ignored", len(spans))
    if isinstance(versions, list):
        count = sum(len(_task_spans(version)) for version in versions)
        context.count_unread(record.path, record.line, "in the versions that were reviewed", count)


def _task_spans(task: object) -> list[object]:
    match task:
        case {"spans": list(spans)}:
            return spans
    return []


def _read_tokens(record: JsonObject, text: str) -> Parse | None:
    """Return the tokens only if all fit the text: a recipe may give word pieces, or count
    otherwise.
    """
    tokens = record.fields.get("tokens")
    ranges = []
    for token in tokens if isinstance(tokens, list) else ():
        match token:
            case {"start": int(start), "end": int(end), "text": word} if text[start:end] == word:
                ranges.append((start, end))
            case _:
                return None
    return parse_from_tokens(text, ranges, (match.end() for match in re.finditer("\n", text)))


def _annotator(record: JsonObject) -> str | None:
    """Return the annotator's name.

    An unnamed session is called after its start, and names nobody.
    """
    name = record.name(*_SESSION_KEYS)
    return None if name and _UNNAMED_SESSION.search(name) else name


FORMAT = replace(
    json_span_format(NAME, read, fits),
    key="prodigy",
    write=write,
    rewrite=rewrite,
    holds=["relations"],
)
