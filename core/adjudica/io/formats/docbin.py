"""spaCy's DocBin, with spans as `ents` or in a span group."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from adjudica.base.errors import listing
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.spans import (
    AnnotatedDocument,
    RawSpan,
    RevisedDocument,
    SpanContext,
    TokenSpan,
)
from adjudica.io.common.writing import (
    find_overlap,
    parse_from_tokens,
    refuse_overlap,
    to_token_spans,
    tokenize_document,
    unsupported_error,
)
from adjudica.io.files import File
from adjudica.io.formats.tags.schemes import TAG, ambiguous_tags_error
from adjudica.io.memory import unannotated_ranges
from adjudica.io.options import options_for
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.model.span import Range, Span

if TYPE_CHECKING:
    from spacy import tokens as spacy
    from spacy.vocab import Vocab

_ENTS, _GROUP = "ents", "sc"
"""The second is the group that spaCy's span categoriser reads."""
_NAME = "a DocBin"
_TOKEN_ANNOTATIONS = {
    "TAG": "tags",
    "POS": "parts of speech",
    "LEMMA": "lemmas",
    "DEP": "dependencies",
}


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    docs = _load_docs(file)
    layer = _choose_layer(file, docs, context.columns.get(TAG) or context.options.layer)
    context.uncurated |= {f"layer {name}" for name in _layers_with_spans(docs) if name != layer}
    context.curated.add(f"layer {layer}")
    for name in _layers_with_spans(docs):
        count = sum(len(_layer_spans(doc, name)) for doc in docs if name != layer)
        context.count_unread(file.path, None, f"in the layer {name}", count)
    for number, doc in enumerate(docs, 1):
        context.uncurated |= {
            name for key, name in _TOKEN_ANNOTATIONS.items() if doc and doc.has_annotation(key)
        }
        context.uncurated |= {"categories"} if doc.cats else set()
        raw_spans = [
            RawSpan([(s.start_char, s.end_char)], s.label_, number)
            for s in _layer_spans(doc, layer)
        ]
        doc_id = doc.user_data.get("doc_id")
        yield AnnotatedDocument(
            doc.text,
            raw_spans,
            file.path,
            number,
            doc_id=str(doc_id) if isinstance(doc_id, str | int) else None,
            serial=str(number),
            parse=_doc_tokens(doc),
            unannotated=_unannotated(doc, layer),
        )


def write(path: Path, documents: Sequence[Document]) -> None:
    """Write the spans as `ents` if all are labelled and disjoint, and else as a span group."""
    from spacy.tokens import Span as DocSpan
    from spacy.vocab import Vocab

    vocab = Vocab()
    docs = [_to_doc(vocab, document) for document in documents]
    token_spans = [
        to_token_spans(d, d.spans, *_token_edges(doc), _NAME)
        for d, doc in zip(documents, docs, strict=True)
    ]
    # Entities cannot overlap or go without a label. One place serves the whole corpus.
    is_flat = not any(
        find_overlap(doc_spans) or not all(span.label for span in doc_spans)
        for doc_spans in token_spans
    )
    for doc, doc_spans in zip(docs, token_spans, strict=True):
        _set_spans(
            doc,
            _ENTS if is_flat else _GROUP,
            [DocSpan(doc, *token_span) for token_span in doc_spans.values()],
        )
    _save(path, docs)


def rewrite(path: Path, revised: Sequence[RevisedDocument], context: SpanContext) -> None:
    """Write the original Docs with the gold in place of the curated spans."""
    opened: dict[tuple[Path, str | None], tuple[list[spacy.Doc], str]] = {}
    docs = []
    for original, document in revised:
        assert original.file
        if (key := (original.path, original.annotator)) not in opened:
            columns, file_docs = (
                options_for(context.columns, key[1] or ""),
                _load_docs(original.file),
            )
            opened[key] = (
                file_docs,
                _choose_layer(original.file, file_docs, columns.get(TAG) or context.options.layer),
            )
        file_docs, layer = opened[key]
        docs.append(file_docs[(original.line or 1) - 1])
        _revise(docs[-1], layer, original, document)
    _save(path, docs)


def _load_docs(file: File) -> list[spacy.Doc]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    data = file.read()
    try:
        return list(DocBin().from_bytes(data).get_docs(Vocab()))
    except (ValueError, KeyError, TypeError, IndexError, AssertionError, zlib.error):
        raise file.error("This is no whole DocBin.", "Save it again with DocBin.to_disk.") from None


def _layer_spans(doc: spacy.Doc, layer: str) -> list[spacy.Span]:
    return list(doc.ents if layer == _ENTS else doc.spans.get(layer, ()))


def _unannotated(doc: spacy.Doc, layer: str) -> list[Range]:
    """Return what spaCy's scorer passes over: tokens with no tag, or a Doc without the group."""
    if layer == _ENTS:
        return unannotated_ranges(doc)
    return [] if layer in doc.spans else [(0, len(doc.text))]


def _layers_with_spans(docs: Sequence[spacy.Doc]) -> list[str]:
    groups = sorted({name for doc in docs for name, group in doc.spans.items() if len(group)})
    return [_ENTS] * any(doc.ents for doc in docs) + groups


def _choose_layer(file: File, docs: Sequence[spacy.Doc], requested: str | None) -> str:
    groups = sorted({name for doc in docs for name in doc.spans})
    if requested and requested not in (_ENTS, *groups):
        remedy = f"Choose from {listing([_ENTS, *groups])}."
        raise file.error(f"There is no span group {requested!r}.", remedy)
    filled = [requested] if requested else _layers_with_spans(docs)
    if len(filled) > 1:
        raise ambiguous_tags_error(file, "sets of spans", filled)
    return [*filled, *groups, _ENTS][0]


def _doc_tokens(doc: spacy.Doc) -> Parse | None:
    tokens = ((token.idx, token.idx + len(token)) for token in doc)
    return parse_from_tokens(doc.text, tokens, (token.idx for token in doc if token.is_sent_start))


def _to_doc(vocab: Vocab, document: Document) -> spacy.Doc:
    """Build a Doc with the document's exact text.

    spaCy keeps one space after a token, and any other white space as a token.
    """
    from spacy.tokens import Doc

    text, parse = document.text, tokenize_document(document)
    words: list[str] = []
    spaces: list[bool] = []
    firsts: list[bool | int | None] = []
    done, last = 0, None
    tokens = zip(parse.starts, parse.ends, parse.sentences, strict=True)
    for start, end, sentence in [*tokens, (len(text), len(text), -1)]:
        if text[done:start] and text[done] == " " and words:
            spaces[-1], done = True, done + 1
        for word, is_first in ((text[done:start], False), (text[start:end], sentence != last)):
            if word:
                firsts.append(not words or (is_first and last is not None))
                words.append(word)
                spaces.append(False)
        done, last = end, sentence
    return Doc(vocab, words, spaces, user_data={"doc_id": document.id}, sent_starts=firsts)


def _token_edges(doc: spacy.Doc) -> tuple[list[int], list[int]]:
    """Return the tokens' starts and ends without white space, which is no part of a span's ends."""
    words = [(token.idx, token.text) for token in doc]
    starts = [start + (len(w) - len(w.lstrip()) if w.strip() else 0) for start, w in words]
    return starts, [start + len(word.rstrip()) for start, word in words]


def _revise(doc: spacy.Doc, layer: str, original: AnnotatedDocument, document: Document) -> None:
    from spacy.tokens import Span as DocSpan

    curated = {raw_span.label for raw_span in original.spans}
    # A span that stays is the same object, and so keeps its links to a knowledge base.
    old = {TokenSpan(span.start, span.end, span.label_): span for span in _layer_spans(doc, layer)}
    token_spans = to_token_spans(document, document.spans, *_token_edges(doc), _NAME)
    for token_span, span in old.items():
        if token_span.label not in curated:
            token_spans[Span(((span.start_char, span.end_char),), token_span.label)] = token_span
    token_spans = dict(sorted(token_spans.items()))
    if layer == _ENTS:
        refuse_overlap(document, token_spans, "a DocBin's ents")
        for unlabelled in (span for span in token_spans if not span.label):
            raise unsupported_error(
                document, unlabelled, "has no label", "a DocBin's ents", "docbin or jsonl"
            )
    _set_spans(
        doc,
        layer,
        [
            old[token_span] if token_span in old else DocSpan(doc, *token_span)
            for token_span in token_spans.values()
        ],
    )


def _set_spans(doc: spacy.Doc, layer: str, spans: list[spacy.Span]) -> None:
    if layer == _ENTS:
        doc.set_ents(spans, default="outside")
    else:
        attributes = doc.spans[layer].attrs if layer in doc.spans else {}
        doc.spans[layer] = spans
        doc.spans[layer].attrs.update(attributes)


def _save(path: Path, docs: Sequence[spacy.Doc]) -> None:
    from spacy.tokens import DocBin

    path.write_bytes(DocBin(store_user_data=True, docs=docs).to_bytes())


FORMAT = SpanFormat("spaCy DocBin", (".spacy",), read, key="docbin", write=write, rewrite=rewrite)
