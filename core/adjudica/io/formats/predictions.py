"""A system's spans in JSON records that mark them as predicted, perhaps beside the gold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from adjudica.base.errors import InputError, listing
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.objects import JSON, JsonObject, is_span, read_objects
from adjudica.io.common.spans import AnnotatedDocument, SpanContext
from adjudica.io.common.tables import header_key
from adjudica.io.files import File
from adjudica.io.formats import hugging_face, label_studio, taggers
from adjudica.io.formats.tags.schemes import TAG

_MARK = "pred(iction|icted)?s?"
_KINDS = "entities|ents|spans|ner|labels|(ner)?tags|annotations|mentions"
_USUAL = re.compile(f"(model|y|{_KINDS})?{_MARK}|{_MARK}({_KINDS})")
_MARKED = re.compile(rf"(?i)(?!.*(relation|event))(.*[_ .-])?{_MARK}([_ .-].*)?")
"""Any other marked name, as `pred_bert`, which counts only if it holds spans."""


def choose_format(file: File, own: SpanFormat | None, context: SpanContext) -> SpanFormat | None:
    """Return the reader of a file's predictions, or None if it has none. `own` is its format.

    Predictions that cannot be read are refused: the spans beside them are likely to be the gold.
    """
    if file.ending not in JSON or not all(isinstance(value, dict) for _, value in file.parsed):
        return None
    records = read_objects(file)
    if own is label_studio.FORMAT:
        _check_label_studio(file, records, context)
        return None
    if not (key := _find_key(file, records, context.owner)):
        return None
    filled = next((record for record in records if record.fields.get(key)), None)
    first = filled.fields[key] if filled else []
    has_offsets = isinstance(first, list) and all(isinstance(v, list | dict) for v in first)
    if has_offsets and own is taggers.TOKENS:
        return replace(own, read=lambda _, c: taggers.read_tokens(records, c, key))
    if filled and not has_offsets:
        if not (isinstance(first, list) and hugging_face.fits(file)):
            raise _unreadable_error(filled, key, "is no list of spans or of tokens' tags", context)
        return replace(hugging_face.FORMAT, read=partial(_read_tags, key))
    counts_characters = own and own is not hugging_face.FORMAT
    if filled and "tokens" in filled and not (counts_characters or _has_words(filled, key)):
        raise _unreadable_error(filled, key, "may count tokens or characters", context)
    return replace(taggers.OUTPUT, read=partial(taggers.read, key=key))


def _find_key(file: File, records: Sequence[JsonObject], owner: str) -> str | None:
    """Return the field of predictions. One with lists in it outranks one with anything else."""
    names = dict.fromkeys(key for record in records for key in record.fields)
    keys = [
        key
        for key in names
        if _USUAL.fullmatch(header_key(key))
        or (_MARKED.fullmatch(key) and any(map(is_span, _listed(records, key))))
    ]
    listed = [key for key in keys if _listed(records, key)]
    if len(listed) > 1:
        raise file.error(
            f"There are several fields of predictions: {listing(listed)}.",
            f"Choose one with --column {owner}:{TAG}={listed[0]}.",
        )
    filled = (key for key in keys if any(record.fields.get(key) for record in records))
    return next(iter([*listed, *filled, *keys]), None)


def _listed(records: Sequence[JsonObject], key: str) -> list[object]:
    return [v for r in records if isinstance(values := r.fields.get(key), list) for v in values]


def _has_words(record: JsonObject, key: str) -> bool:
    """Say whether spans quote their words, against which their offsets are checked."""
    return any("word" in span or "text" in span for span in record.objects_in(key))


def _read_tags(key: str, file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    return hugging_face.read(file, context, key)


def _check_label_studio(file: File, records: Sequence[JsonObject], context: SpanContext) -> None:
    """Refuse the gold's own export. In any other, predictions are what an annotator began with."""
    is_gold = any(document.path == file.path for document in context.first_input)
    if is_gold and any(record.fields.get("predictions") for record in records):
        raise file.error(
            "Label Studio's predictions are not read, and its annotations are the gold itself.",
            'For the system, save a copy in which "predictions" takes the place of "annotations".',
        )


def _unreadable_error(record: JsonObject, key: str, cause: str, context: SpanContext) -> InputError:
    return InputError(
        f'"{key}" names predictions, but {record.fields[key]!r:.40} {cause}.',
        path=record.path,
        line=record.line,
        remedy='Give each span as {"start": 0, "end": 3, "label": "PER", "text": "Ida"}, or name '
        f"the field that has the system's spans with --column {context.owner}:{TAG}=FIELD.",
    )
