"""Which field of a task was shown, and its text where the field holds only an address."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from adjudica.base.errors import InputError
from adjudica.formats.shared.objects import JsonObject
from adjudica.formats.shared.offsets import best_placement
from adjudica.formats.shared.sheets import RawSpan, SpanContext

_ADDRESS = re.compile(r"(?:https?://\S+|(?:(?:s3|gs|azure-blob|file)://|/data/|/tasks/\d+/).+)")
_UPLOADED = re.compile(r"^[0-9a-f]{8}-")
"""What Label Studio puts before the name of an upload."""


def shown_field(
    works: Sequence[tuple[JsonObject, Sequence[RawSpan]]], name: str, context: SpanContext
) -> str:
    """The export does not say, so take the field that the quotes fit, or else the tag's `name`."""
    scores: dict[str, tuple[float, bool, bool, float, int]] = {}
    for data, marks in works:
        is_quoted = any(mark.quote is not None for mark in marks)
        for key, value in data.fields.items():
            if isinstance(value, str):
                quoted, _, _, fitting, length = scores.get(key, (0, False, False, 0, 0))
                fits = _fitting(value, marks, context)
                quoted, fitting = quoted + fits * is_quoted, fitting + fits
                scores[key] = quoted, key == name, key == "text", fitting, length + len(value)
    return max(scores, key=scores.__getitem__, default="text")


def text_of(
    data: JsonObject, key: str, marks: Sequence[RawSpan], context: SpanContext
) -> tuple[str | None, str]:
    """The document's id, if it is one of --documents, and its text. Nothing is ever fetched."""
    value = data.text(key)
    if not _is_address(value, marks):
        return None, value
    if document := _document(value, context):
        return document
    remedy = (
        f"It is not among the texts in {context.documents}. Add it under the same file name."
        if context.documents
        else "Save the texts in a folder under their file names, and give it with --documents."
    )
    problem = f"This task holds only the address of its text, which is not fetched: {value:.200}"
    raise InputError(problem, path=data.path, line=data.line, remedy=remedy)


def _fitting(value: str, marks: Sequence[RawSpan], context: SpanContext) -> float:
    if _is_address(value, marks):
        if not (document := _document(value, context)):
            return len(marks) / 2  # Likelier than a field that few fit, such as a title.
        value = document[1]
    return len(best_placement(value, marks).marks)


def _is_address(value: str, marks: Sequence[RawSpan]) -> bool:
    """Unless the quotes show that the address itself was annotated."""
    if not _ADDRESS.fullmatch(value.strip()):
        return False
    quoted = [mark for mark in marks if mark.quote]
    return not quoted or bool(best_placement(value, quoted).faults)


def _document(address: str, context: SpanContext) -> tuple[str, str] | None:
    return next(filter(None, map(context.find_text, _names(address.strip()))), None)


def _names(address: str) -> Iterator[str]:
    """What a copy may be called, with the most folders first. An upload's spaces become _."""
    yield address
    path, _, query = address.partition("?")
    local = re.search(r"(?:^|&)d=([^&]+)", query)
    *folders, name = re.split(r"[/\\]", unquote(local[1] if local else path))
    yield from ("/".join([*folders[start:], name]) for start in range(len(folders) + 1))
    yield (name := _UPLOADED.sub("", name))
    yield name.replace("_", " ")
