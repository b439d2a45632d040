"""Writing a corpus of spans, whole or not at all."""

import os
import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from adjudica.base.diagnostics import messages
from adjudica.base.errors import InputError, listing
from adjudica.base.outputs import atomic_file
from adjudica.base.text import plural
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.links import map_spans
from adjudica.io.common.spans import AnnotatedDocument, RevisedDocument, SpanContext
from adjudica.io.common.structure import leave_out, refuse_unheld
from adjudica.io.options import ReadOptions
from adjudica.io.registry import formats
from adjudica.io.spans.alignment import map_parse, range_mapper
from adjudica.io.spans.format_choice import may_be_read
from adjudica.io.spans.offset_table import TextLookup
from adjudica.io.spans.reading import SpanCorpus
from adjudica.model.document import Document

WRITERS = {span_format.key: span_format for span_format in formats(SpanFormat) if span_format.write}
_DEFAULT_FORMAT = "jsonl"
_BY_ENDING = {".jsonl": "jsonl", ".spacy": "docbin"}
_OPTIONAL = ("attributes", "relations", "events", "chains")
_NAMED_FORMATS = ("doccano", "label-studio")
"""Formats that an output named .jsonl gets only from --format, as it asks for Adjudica's own."""
_RECORD_FORMATS = ("prodigy", *_NAMED_FORMATS)
"""Formats whose original records --format keeps too."""


def write_corpus(
    path: Path,
    documents: Sequence[Document],
    key: str | None,
    corpus: SpanCorpus,
    options: ReadOptions,
    without: Collection[str] = (),
) -> list[str]:
    """Write documents in the format that `key` names, or else as `corpus` came. Return notices.

    What the format cannot hold is refused, unless it is of a kind to go `without`.
    """
    if key and key not in WRITERS:
        raise InputError(f"There is no format {key!r}.", remedy=f"Use one of {listing(WRITERS)}.")
    if unknown := sorted({*without} - {*_OPTIONAL}):
        remedy = f"Use one of {listing(_OPTIONAL)}."
        raise InputError(f"--without cannot be {unknown[0]!r}.", remedy=remedy)
    if without:
        documents = [leave_out(document, without) for document in documents]
    if not all(_is_in_corpus(document, corpus) for document in documents):
        return _write_plain(path, documents, key)
    places = {name: place for place, name in enumerate(corpus.versions)}
    documents = sorted(documents, key=lambda document: places[document.id])
    originals = [corpus.versions[document.id][0] for document in documents]
    input_names = dict.fromkeys(original.format_name or "a session" for original in originals)
    writable = (known for known in formats(SpanFormat) if known.write or known.rewrite)
    came_as = next((known for known in writable if [known.name] == list(input_names)), None)
    ending, own_key = path.suffix.lower(), came_as.key if came_as else None
    asked = key
    if not key and (
        ending not in (came_as.endings if came_as else ()) or own_key in _NAMED_FORMATS
    ):
        key = _BY_ENDING.get(ending)
    if came_as and came_as.rewrite and (not key or (key == own_key and key in _RECORD_FORMATS)):
        context = SpanContext(options, TextLookup(options).find)
        context.columns = dict(options.columns)  # Everyone's, as the originals may be anyone's.
        context.layers = dict(corpus.layers)
        context.versions = list(chain(*corpus.versions.values()))
        notices = _check_held(documents, came_as)
        with _atomic_output(path, came_as) as draft:
            came_as.rewrite(draft, list(map(_onto_original, originals, documents)), context)
        return [*notices, *messages(context.diagnostics)]
    span_format = WRITERS[key or _DEFAULT_FORMAT]
    documents = [replace(d, parse=corpus.parses.get(d.id, d.parse)) for d in documents]
    notices = write_documents(path, documents, span_format.key)
    if corpus.uncurated:
        notices.append(
            f"Only what was curated is written. Left out: {listing(corpus.uncurated, 20)}."
        )
    if not asked and (not key or own_key in _NAMED_FORMATS):
        way_back = f" --format {own_key} writes them back." * bool(own_key)
        notices.append(
            f"The spans came as {listing(input_names)}, and are written as {span_format.name}."
            + way_back
        )
    return notices


def _check_held(documents: Sequence[Document], span_format: SpanFormat) -> list[str]:
    """Refuse the attributes and links that a format cannot hold, and count such notes."""
    refuse_unheld(documents, span_format.holds, span_format.name)
    size = sum(len(document.notes) for document in documents)
    if not size or "notes" in span_format.holds:
        return []
    return [f"Left out, as there are none in {span_format.name}: {plural(size, 'note')}."]


def write_documents(path: Path, documents: Sequence[Document], key: str) -> list[str]:
    """Write documents afresh, in the format that `key` names. Return notices."""
    span_format = WRITERS[key]
    notices = _check_held(documents, span_format)
    with _atomic_output(path, span_format) as draft:
        assert span_format.write
        return [*notices, *messages(span_format.write(draft, documents) or ())]


def _is_in_corpus(document: Document, corpus: SpanCorpus) -> bool:
    return corpus.texts.get(document.id) == document.text


def _write_plain(path: Path, documents: Sequence[Document], key: str | None) -> list[str]:
    """Write without the original files, which an earlier release may have read differently."""
    span_format = WRITERS[key or _BY_ENDING.get(path.suffix.lower(), _DEFAULT_FORMAT)]
    return [
        *write_documents(path, documents, span_format.key),
        f"The inputs do not read as the session's documents, so this is plain {span_format.name}.",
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
        usual = ".json" if span_format.key == "label-studio" else usual
        problem = f"The corpus is written as {span_format.name}, which is no {ending} file."
        raise InputError(problem, path=path, remedy=f"End the name in {usual}, or give --format.")
