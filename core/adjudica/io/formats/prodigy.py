"""Prodigy's `db-out`."""

import re
from collections.abc import Iterator, Sequence

from adjudica.io.common.objects import JsonObject, json_format, note_other_spans, other_fields
from adjudica.io.common.offsets import placed
from adjudica.io.common.spans import AnnotatedDocument, SpanContext
from adjudica.io.common.writing import parse_of
from adjudica.io.formats.json_spans import mark
from adjudica.model.parse import Parse

_UNNAMED_SESSION = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$")


def fits(record: JsonObject) -> bool:
    return "_input_hash" in record or ("answer" in record and "text" in record)


def read(records: Sequence[JsonObject], context: SpanContext) -> Iterator[AnnotatedDocument]:
    context.uncurated |= other_fields(records, "doc_id", "text", "tokens", "spans", "answer")
    note_other_spans(records, context, "spans")
    for record in records:
        _note_unused(record, context)
        if (answer := record.name("answer")) not in ("accept", None):
            context.skip(record.path, record.line, f"The task's answer is {answer}, not accept.")
            continue
        text = record.text("text")
        spans = [span for span in record.children("spans") if span.name("answer") != "reject"]
        marks = placed(text, [mark(span) for span in spans], record.path)
        doc_id = record.name("doc_id")
        yield AnnotatedDocument(
            text,
            marks,
            record.path,
            record.line,
            _annotator(record),
            doc_id,
            parse=_tokens(record, text),
        )


def _note_unused(record: JsonObject, context: SpanContext) -> None:
    """A task from the review recipe keeps the versions that the reviewer chose from."""
    spans, versions = _spans(record.fields), record.fields.get("versions")
    if record.name("answer") in ("accept", None):
        spans = [s for s in spans if isinstance(s, dict) and s.get("answer") == "reject"]
    context.leave(record.path, record.line, "that were rejected or ignored", len(spans))
    if isinstance(versions, list):
        count = sum(len(_spans(version)) for version in versions)
        context.leave(record.path, record.line, "in the versions that were reviewed", count)


def _spans(task: object) -> list[object]:
    match task:
        case {"spans": list(spans)}:
            return spans
    return []


def _tokens(record: JsonObject, text: str) -> Parse | None:
    """Only if all fit the text: a recipe may give word pieces, or count otherwise."""
    tokens = record.fields.get("tokens")
    ranges = []
    for token in tokens if isinstance(tokens, list) else ():
        match token:
            case {"start": int(start), "end": int(end), "text": word} if text[start:end] == word:
                ranges.append((start, end))
            case _:
                return None
    return parse_of(text, ranges, (found.end() for found in re.finditer("\n", text)))


def _annotator(record: JsonObject) -> str | None:
    """A session that nobody named is called after its start, so one person has many."""
    name = record.name("_annotator_id", "_session_id")
    return None if name and _UNNAMED_SESSION.search(name) else name


FORMAT = json_format("Prodigy", read, fits)
