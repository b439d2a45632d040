"""Writing a corpus of spans, whole or not at all."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from adjudica.base.diagnostics import messages
from adjudica.base.errors import InputError, listing
from adjudica.base.outputs import atomic_file
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.links import map_spans
from adjudica.io.common.spans import AnnotatedDocument, RevisedDocument, SpanContext
from adjudica.io.options import ReadOptions
from adjudica.io.registry import formats
from adjudica.io.spans.alignment import map_parse, range_mapper
from adjudica.io.spans.layout import may_be_read
from adjudica.io.spans.offset_table import TextLookup
from adjudica.io.spans.reading import SpanCorpus
from adjudica.model.document import Document

WRITERS = {span_format.key: span_format for span_format in formats(SpanFormat) if span_format.write}
_DEFAULT_FORMAT = "jsonl"
_BY_ENDING = {".jsonl": "jsonl", ".spacy": "docbin"}


def write_corpus(
    path: Path,
    documents: Sequence[Document],
    key: str | None,
    corpus: SpanCorpus,
    options: ReadOptions,
) -> list[str]:
    """Write documents in the format that `key` names, or else as `corpus` came. Return warnings."""
    if key and key not in WRITERS:
        raise InputError(f"There is no format {key!r}.", remedy=f"Use one of {listing(WRITERS)}.")
    if not all(_is_in_corpus(document, corpus) for document in documents):
        return _write_plain(path, documents, key)
    places = {name: place for place, name in enumerate(corpus.versions)}
    documents = sorted(documents, key=lambda document: places[document.id])
    annotated_docs = [corpus.versions[document.id][0] for document in documents]
    input_names = dict.fromkeys(original.format_name or "a session" for original in annotated_docs)
    writable = (
        span_format
        for span_format in formats(SpanFormat)
        if span_format.write or span_format.rewrite
    )
    input_format = next(
        (span_format for span_format in writable if [span_format.name] == list(input_names)), None
    )
    if not key and path.suffix.lower() not in (input_format.endings if input_format else ()):
        key = _BY_ENDING.get(path.suffix.lower())
    if not key and input_format and input_format.rewrite:
        context = SpanContext(options, TextLookup(options).find)
        context.columns = dict(options.columns)  # Everyone's, as the originals may be anyone's.
        context.layers = dict(corpus.layers)
        context.versions = list(chain(*corpus.versions.values()))
        with _atomic_output(path, input_format) as draft:
            input_format.rewrite(
                draft, list(map(_onto_original, annotated_docs, documents)), context
            )
        return messages(context.diagnostics)
    span_format = WRITERS[key] if key else input_format or WRITERS[_DEFAULT_FORMAT]
    with _atomic_output(path, span_format) as draft:
        assert span_format.write
        span_format.write(
            draft, [replace(d, parse=corpus.parses.get(d.id, d.parse)) for d in documents]
        )
    notes = [f"Only the curated spans are written. Left out: {listing(corpus.uncurated, 20)}."]
    notes = notes if corpus.uncurated else []
    if not key and not input_format:
        notes.append(
            f"The spans came as {listing(input_names)}, and are written as {span_format.name}."
        )
    return notes


def write_documents(path: Path, documents: Sequence[Document], key: str) -> None:
    """Write documents afresh, in the format that `key` names."""
    span_format = WRITERS[key]
    with _atomic_output(path, span_format) as draft:
        assert span_format.write
        span_format.write(draft, documents)


def _is_in_corpus(document: Document, corpus: SpanCorpus) -> bool:
    return corpus.texts.get(document.id) == document.text


def _write_plain(path: Path, documents: Sequence[Document], key: str | None) -> list[str]:
    """Write without the original files, which an earlier release may have read differently."""
    span_format = WRITERS[key or _BY_ENDING.get(path.suffix.lower(), _DEFAULT_FORMAT)]
    write_documents(path, documents, span_format.key)
    return [
        f"The inputs do not read as the session's documents, so this is plain {span_format.name}."
    ]


def _onto_original(original: AnnotatedDocument, document: Document) -> RevisedDocument:
    move = range_mapper(document.text, original.text)
    moved = map_spans(document, lambda span: replace(span, ranges=tuple(map(move, span.ranges))))
    parse = map_parse(document.parse, document.text, original.text)
    return RevisedDocument(original, replace(moved, text=original.text, parse=parse))


@contextmanager
def _atomic_output(path: Path, span_format: SpanFormat) -> Iterator[Path]:
    if not os.access(path.parent, os.W_OK):
        remedy = "Check that its folder exists and may be written."
        raise InputError("cannot write it.", path=path, remedy=remedy)
    if not span_format.one_document:
        _check_ending(path, span_format)
        with atomic_file(path) as draft:
            yield draft
        return
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        remedy = "Choose a new or empty folder, so that no older file passes for a part of it."
        raise InputError(
            f"{span_format.name} is a folder of files, and this is taken.", path=path, remedy=remedy
        )
    with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        (draft := Path(folder, path.name)).mkdir()
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


def _check_ending(path: Path, span_format: SpanFormat) -> None:
    """Refuse another format's ending, which would mislead and might replace a user's text."""
    endings = [ending for ending in span_format.endings if ending != ".parquet"]
    ending = path.suffix.lower()
    if ending not in endings and may_be_read(path):
        usual = next(known for known in _BY_ENDING if known in endings)
        problem = f"The corpus is written as {span_format.name}, which is no {ending} file."
        raise InputError(problem, path=path, remedy=f"End the name in {usual}, or give --format.")
