"""What GLiNER and Hugging Face's pipelines predict, and GLiNER's form for training data."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from adjudica.base.errors import InputError
from adjudica.base.text import plural
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.objects import (
    JSON,
    JsonObject,
    as_word,
    count_unread_fields,
    json_span_format,
    other_fields,
)
from adjudica.io.common.offsets import place_spans
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, SpanContext
from adjudica.io.files import File
from adjudica.io.formats.json_spans import find_label_fields
from adjudica.io.formats.tags.schemes import OUTSIDE, TaggedTokens
from adjudica.model.parse import Parse
from adjudica.model.span import Range
from adjudica.text.normalize import letters

_ENTITIES, _TOKENS = "entities", "tokenized_text"
_PREDICTIONS = re.compile(r"pred(iction|icted)?s?(_(entities|ents|spans|ner))?")
_LISTS = (_ENTITIES, "ner_results", "results", "output", "outputs", "ner")
_TEXTS = ("text", "sentence", "inputs", "input")
_OF_OTHER_FORMATS = ("spans", "events", "predicted_events", "event_mentions", "annotations")
_PREFIX = re.compile(r"(?:([BIMESLU])-)?(.*)", re.DOTALL)


def fits(file: File) -> bool:
    return _list_name(_records(file)) is not None


def read(file: File, context: SpanContext, key: str = "") -> Iterator[AnnotatedDocument]:
    records = _records(file)
    key = key or _list_name(records) or _ENTITIES
    records = [_with_span_objects(record, key) for record in records]
    context.uncurated |= other_fields(records, "doc_id", "id", "annotator", key, *_TEXTS)
    count_unread_fields(records, context, key)
    is_pipeline = any("word" in entity for r in records for entity in r.children(key))
    label_fields = [] if is_pipeline else find_label_fields(records, key, context)
    for record, document in zip(records, _documents(records, context), strict=True):
        entities = record.children(key)
        if is_pipeline:
            _check_words(entities, document)
            spans = _group_pieces(entities)
        else:
            spans = [
                RawSpan(_ranges(e), e.name(*label_fields) or "", e.line, e.word("text"))
                for e in entities
            ]
        yield document._replace(spans=place_spans(document.text, spans, record.path))


def _records(file: File) -> list[JsonObject]:
    """Return an object for each text. A model's own output is a list for each, or just one list."""
    values = file.parsed
    if values and all(
        _is_entity(value) and "score" in value and "doc_id" not in value for _, value in values
    ):
        values = [(values[0][0], [value for _, value in values])]
    return [
        JsonObject(value if isinstance(value, dict) else {_ENTITIES: value}, file.path, line)
        for line, value in values
    ]


def _with_span_objects(record: JsonObject, key: str) -> JsonObject:
    """Return a record in which the spans that are lists or doccano's have a start and an end."""

    def as_object(span: object) -> object:
        match span:
            case [start, end, *rest]:
                return {"start": start, "end": end, "label": next(iter(rest), None)}
            case {"start_offset": start, "end_offset": end, **others}:
                return {"start": start, "end": end, **others}
        return span

    return replace(record, fields={**record.fields, key: [*map(as_object, record.values(key))]})


def _ranges(entity: JsonObject) -> list[Range]:
    return [entity.range(pair) for pair in entity.values("ranges")] or [entity.offsets()]


def _is_entity(value: object) -> bool:
    match value:
        case {"start": _, "end": _} if isinstance(value, dict):
            return not value.keys().isdisjoint(
                ("entity_group", "entity", "label", "type", "entity_type")
            )
    return False


def _list_name(records: Sequence[JsonObject]) -> str | None:
    """Return the field that lists entities, in a file of no other format."""
    if any(key in record for record in records for key in _OF_OTHER_FORMATS):
        return None
    keys = (*_LISTS[:1], *_prediction_keys(records), *_LISTS[1:])
    return next((key for key in keys if _lists_entities(records, key)), None)


def _prediction_keys(records: Sequence[JsonObject]) -> list[str]:
    keys = dict.fromkeys(key for record in records for key in record.fields)
    return [*filter(_PREDICTIONS.fullmatch, keys)]


def _lists_entities(records: Sequence[JsonObject], key: str) -> bool:
    """Say whether a field has entities by character. Beside tokens, they may count those."""
    for record in (record for record in records if record.objects_in(key)):
        first, has_text = record.objects_in(key)[0], any(map(record.__contains__, _TEXTS))
        if "tokens" in record:
            return _is_entity(first.fields) and has_text and "word" in first
        return _is_entity(first.fields) and (has_text or "word" in first or "text" in first)
    return False


def _documents(records: Sequence[JsonObject], context: SpanContext) -> Iterator[AnnotatedDocument]:
    """Yield each record's document, with no spans. One with no text is of the first input's."""
    earlier = context.first_input
    named = {document.doc_id or document.serial: document for document in earlier}
    for place, record in enumerate(records):
        doc_id, serial = record.name("doc_id"), record.name("id")
        own = AnnotatedDocument(
            "", (), record.path, record.line, record.name("annotator"), doc_id, serial
        )
        if field := next(filter(record.__contains__, _TEXTS), None):
            yield own._replace(text=record.text(field))
        elif (name := doc_id or serial) and (listed := context.find_text(name)):
            yield own._replace(doc_id=listed[0], text=listed[1])
        elif twin := named.get(name) if name else len(earlier) == len(records) and earlier[place]:
            yield own._replace(
                text=twin.text, doc_id=twin.doc_id, serial=twin.serial, rebuilt=twin.rebuilt
            )
        else:
            raise _no_text_error(record.path, record.line, len(records), len(earlier))


def _no_text_error(path: Path, line: int | None, count: int, earlier: int) -> InputError:
    return InputError(
        f"these entities come without their text. The file has {plural(count, 'record')}, and the "
        f"input before it {plural(earlier, 'document')}.",
        path=path,
        line=line,
        remedy='Save each as {"text": ..., "entities": [...]}, or give one list for each of the '
        "gold's documents, in their order.",
    )


def _check_words(entities: Sequence[JsonObject], document: AnnotatedDocument) -> None:
    """Refuse the output for another text. A `word` is decoded from pieces, and so is no quote."""
    words = [
        (e, letters(e.word("word") or ""))
        for e in entities
        if "[UNK]" not in str(e.fields.get("word"))
    ]
    unfit = [e for e, word in words if word.isascii() and word not in _letters_at(e, document.text)]
    if 2 * len(unfit) > len(words):
        raise InputError(
            f"{unfit[0].word('word')!r} is not at its offsets in the text {document.text[:40]!r}.",
            path=document.path,
            line=document.line,
            remedy="Check that the pipeline read this text, and that the order is the gold's.",
        )


def _letters_at(entity: JsonObject, text: str) -> str:
    bare = unicodedata.normalize("NFKD", text[slice(*entity.offsets())])
    return letters(bare.encode("ascii", "ignore").decode())


def _group_pieces(entities: Sequence[JsonObject]) -> list[RawSpan]:
    """Return a pipeline's spans. Tagged pieces are joined as its simple aggregation joins them."""
    spans: list[RawSpan] = []
    following = None
    for entity in entities:
        start, end = entity.offsets()
        index, tag = entity.fields.get("index"), entity.name("entity") or ""
        prefix, label = _PREFIX.findall(tag)[0]
        label = entity.name("entity_group") or label
        if (
            index is not None
            and index == following
            and spans[-1].label == label
            and prefix not in ("B", "S", "U")
        ):
            start = spans.pop().ranges[0][0]
        spans.append(RawSpan([(start, end)], label, entity.line))
        is_open = prefix not in ("E", "L", "S", "U")
        following = index + 1 if isinstance(index, int) and is_open else None
    return [span for span in spans if span.label != OUTSIDE]


def read_tokens(
    records: Sequence[JsonObject], context: SpanContext, key: str = "ner"
) -> Iterator[AnnotatedDocument]:
    """Read GLiNER's training data, in which a span is its first token, its last and its label."""
    context.uncurated |= other_fields(records, "doc_id", "id", "annotator", _TOKENS, key)
    for number, record in enumerate(records, 1):
        words = [as_word(word) for word in record.values(_TOKENS)]
        tokens = TaggedTokens(words, [OUTSIDE] * len(words))
        yield tokens.to_document(record.path, lambda _: None)._replace(
            spans=[_token_span(record, key, span, tokens.rows) for span in record.values(key)],
            line=record.line,
            annotator=record.name("annotator"),
            doc_id=record.name("doc_id"),
            serial=record.name("id") or str(number),
        )


def _token_span(record: JsonObject, key: str, span: object, tokens: Parse) -> RawSpan:
    match span:
        case [int(first), int(last), str(label), *_] if 0 <= first <= last < len(tokens.starts):
            return RawSpan([(tokens.starts[first], tokens.ends[last])], label, record.line)
    raise record.error(
        f'{span!r:.40} in "{key}" should be a first token, a last token and a label, counted '
        f"from 0 among {plural(len(tokens.starts), 'token')}."
    )


OUTPUT = SpanFormat("GLiNER or Hugging Face output", JSON, read, fits=fits)
TOKENS = json_span_format("GLiNER tokens", read_tokens, lambda record: _TOKENS in record)
