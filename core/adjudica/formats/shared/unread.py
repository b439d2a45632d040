"""Spans that lie in the fields of a JSON record beside the one that is read."""

from collections.abc import Iterable

from adjudica.formats.shared.objects import JsonObject
from adjudica.formats.shared.sheets import SpanContext

_SEGMENTS = ("tokens", "words", "sentences", "sents", "paragraphs")


def is_span(value: object) -> bool:
    match value:
        case [int(), int(), str()] | {"start": int(), "end": int()}:
            return True
        case {"start_offset": int(), "end_offset": int()} | {"ranges": [[int(), int()], *_]}:
            return True
    return False


def note_other_spans(records: Iterable[JsonObject], context: SpanContext, *read: str) -> None:
    for record in records:
        for key, values in record.fields.items():
            if isinstance(values, list) and key not in _SEGMENTS:
                count = 0 if key in read else sum(map(is_span, values))
                context.leave(record.path, record.line, f"in the field {key}", count)
