"""The JSON Lines that Prodigy's `db-out` writes."""

import re
from collections.abc import Iterator, Sequence

from adjudica.io.common.objects import (
    JsonObject,
    count_unread_fields,
    json_span_format,
    other_fields,
)
from adjudica.io.common.offsets import place_spans
from adjudica.io.common.spans import AnnotatedDocument, SpanContext
from adjudica.io.common.writing import parse_from_tokens
from adjudica.io.formats.json_spans import find_label_fields, parse_span
from adjudica.model.parse import Parse

_UNNAMED_SESSION = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$")


def fits(record: JsonObject) -> bool:
    return "_input_hash" in record or ("answer" in record and "text" in record)


def read(records: Sequence[JsonObject], context: SpanContext) -> Iterator[AnnotatedDocument]:
    context.uncurated |= other_fields(records, "doc_id", "text", "tokens", "spans", "answer")
    count_unread_fields(records, context, "spans")
    label_fields = find_label_fields(records, "spans", context)
    for record in records:
        _count_unread(record, context)
        if (answer := record.name("answer")) not in ("accept", None):
            context.reject(record.path, record.line, f"The task's answer is {answer}, not accept.")
            continue
        text = record.text("text")
        spans = [span for span in record.children("spans") if span.name("answer") != "reject"]
        raw_spans = place_spans(
            text, [parse_span(span, label_fields) for span in spans], record.path
        )
        doc_id = record.name("doc_id")
        yield AnnotatedDocument(
            text,
            raw_spans,
            record.path,
            record.line,
            _annotator(record),
            doc_id,
            parse=_read_tokens(record, text),
        )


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
    name = record.name("_annotator_id", "_session_id")
    return None if name and _UNNAMED_SESSION.search(name) else name


FORMAT = json_span_format("Prodigy", read, fits)
