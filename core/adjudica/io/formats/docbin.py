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
    cannot_hold,
    overlap,
    parse_of,
    refuse_overlap,
    runs_of,
    tokens_of,
)
from adjudica.io.files import File
from adjudica.io.formats.tags.schemes import TAG, which_tags
from adjudica.io.options import options_for
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.model.span import Span

if TYPE_CHECKING:
    from spacy import tokens as spacy
    from spacy.vocab import Vocab

_ENTS, _GROUP = "ents", "sc"
"""The second is the group that spaCy's span categoriser reads."""
_NAME = "a DocBin"
_LAYERS = {"TAG": "tags", "POS": "parts of speech", "LEMMA": "lemmas", "DEP": "dependencies"}


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    docs = _docs(file)
    layer = _layer(file, docs, context.columns.get(TAG) or context.options.layer)
    context.uncurated |= {f"layer {name}" for name in _filled(docs) if name != layer}
    context.curated.add(f"layer {layer}")
    for name in _filled(docs):
        count = sum(len(_spans(doc, name)) for doc in docs if name != layer)
        context.leave(file.path, None, f"in the layer {name}", count)
    for number, doc in enumerate(docs, 1):
        context.uncurated |= {
            name for key, name in _LAYERS.items() if doc and doc.has_annotation(key)
        }
        context.uncurated |= {"categories"} if doc.cats else set()
        marks = [
            RawSpan([(s.start_char, s.end_char)], s.label_, number) for s in _spans(doc, layer)
        ]
        doc_id = doc.user_data.get("doc_id")
        yield AnnotatedDocument(
            doc.text,
            marks,
            file.path,
            number,
            doc_id=str(doc_id) if isinstance(doc_id, str | int) else None,
            serial=str(number),
            parse=_parse(doc),
        )


def _docs(file: File) -> list[spacy.Doc]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    data = file.read()
    try:
        return list(DocBin().from_bytes(data).get_docs(Vocab()))
    except (ValueError, KeyError, TypeError, IndexError, AssertionError, zlib.error):
        raise file.error("This is no whole DocBin.", "Save it again with DocBin.to_disk.") from None


def _spans(doc: spacy.Doc, layer: str) -> list[spacy.Span]:
    return list(doc.ents if layer == _ENTS else doc.spans.get(layer, ()))


def _filled(docs: Sequence[spacy.Doc]) -> list[str]:
    groups = sorted({name for doc in docs for name, group in doc.spans.items() if len(group)})
    return [_ENTS] * any(doc.ents for doc in docs) + groups


def _layer(file: File, docs: Sequence[spacy.Doc], given: str | None) -> str:
    groups = sorted({name for doc in docs for name in doc.spans})
    if given and given not in (_ENTS, *groups):
        remedy = f"Choose from {listing([_ENTS, *groups])}."
        raise file.error(f"There is no span group {given!r}.", remedy)
    filled = [given] if given else _filled(docs)
    if len(filled) > 1:
        raise which_tags(file, "sets of spans", filled)
    return [*filled, *groups, _ENTS][0]


def _parse(doc: spacy.Doc) -> Parse | None:
    tokens = ((token.idx, token.idx + len(token)) for token in doc)
    return parse_of(doc.text, tokens, (token.idx for token in doc if token.is_sent_start))


def write(path: Path, documents: Sequence[Document]) -> None:
    from spacy.tokens import Span as DocSpan
    from spacy.vocab import Vocab

    vocab = Vocab()
    docs = [_doc(vocab, document) for document in documents]
    runs = [
        runs_of(d, d.spans, *_edges(doc), _NAME) for d, doc in zip(documents, docs, strict=True)
    ]
    # Entities cannot overlap or go without a label. One place serves the whole corpus.
    is_flat = not any(overlap(own) or not all(span.label for span in own) for own in runs)
    for doc, own in zip(docs, runs, strict=True):
        _put(doc, _ENTS if is_flat else _GROUP, [DocSpan(doc, *run) for run in own.values()])
    _save(path, docs)


def _doc(vocab: Vocab, document: Document) -> spacy.Doc:
    """spaCy keeps one space after a token, and any other white space as a token."""
    from spacy.tokens import Doc

    text, parse = document.text, tokens_of(document)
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


def _edges(doc: spacy.Doc) -> tuple[list[int], list[int]]:
    """Without white space, which is no part of a span's ends."""
    words = [(token.idx, token.text) for token in doc]
    starts = [start + (len(w) - len(w.lstrip()) if w.strip() else 0) for start, w in words]
    return starts, [start + len(word.rstrip()) for start, word in words]


def rewrite(path: Path, revised: Sequence[RevisedDocument], context: SpanContext) -> None:
    opened: dict[tuple[Path, str | None], tuple[list[spacy.Doc], str]] = {}
    docs = []
    for sheet, document in revised:
        assert sheet.file
        if (key := (sheet.path, sheet.annotator)) not in opened:
            columns, own = options_for(context.columns, key[1] or ""), _docs(sheet.file)
            opened[key] = own, _layer(sheet.file, own, columns.get(TAG) or context.options.layer)
        own, layer = opened[key]
        docs.append(own[(sheet.line or 1) - 1])
        _revise(docs[-1], layer, sheet, document)
    _save(path, docs)


def _revise(doc: spacy.Doc, layer: str, sheet: AnnotatedDocument, document: Document) -> None:
    from spacy.tokens import Span as DocSpan

    curated = {mark.label for mark in sheet.marks}
    # A span that stays is the same object, and so keeps its links to a knowledge base.
    old = {TokenSpan(span.start, span.end, span.label_): span for span in _spans(doc, layer)}
    runs = runs_of(document, document.spans, *_edges(doc), _NAME)
    for run, span in old.items():
        if run.label not in curated:
            runs[Span(((span.start_char, span.end_char),), run.label)] = run
    runs = dict(sorted(runs.items()))
    if layer == _ENTS:
        refuse_overlap(document, runs, "a DocBin's ents")
        for bare in (span for span in runs if not span.label):
            raise cannot_hold(document, bare, "has no label", "a DocBin's ents", "docbin or jsonl")
    _put(doc, layer, [old[run] if run in old else DocSpan(doc, *run) for run in runs.values()])


def _put(doc: spacy.Doc, layer: str, spans: list[spacy.Span]) -> None:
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
