"""Writing a corpus of spans, whole or not at all."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from adjudica.base.diagnostics import messages
from adjudica.base.errors import InputError, listing
from adjudica.base.outputs import replacing
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.spans import AnnotatedDocument, RevisedDocument, SpanContext
from adjudica.io.options import ReadOptions
from adjudica.io.registry import formats
from adjudica.io.spans.alignment import moved_parse, mover
from adjudica.io.spans.layout import may_be_read
from adjudica.io.spans.offset_table import GivenTexts
from adjudica.io.spans.reading import SpanCorpus
from adjudica.model.document import Document
from adjudica.model.span import Span

WRITERS = {form.key: form for form in formats(SpanFormat) if form.write}
_USUAL = "jsonl"
_BY_ENDING = {".jsonl": "jsonl", ".spacy": "docbin"}


def write_corpus(
    path: Path,
    documents: Sequence[Document],
    key: str | None,
    read: SpanCorpus,
    options: ReadOptions,
) -> list[str]:
    """Write in the format of this `key`, or with none as it was `read`. Returns notices."""
    if key and key not in WRITERS:
        raise InputError(f"There is no format {key!r}.", remedy=f"Use one of {listing(WRITERS)}.")
    if not all(_is_read(document, read) for document in documents):
        return _write_apart(path, documents, key)
    places = {name: place for place, name in enumerate(read.originals)}
    documents = sorted(documents, key=lambda document: places[document.id])
    sheets = [read.originals[document.id] for document in documents]
    came_as = dict.fromkeys(sheet.form or "a table" for sheet in sheets)
    able = (form for form in formats(SpanFormat) if form.write or form.rewrite)
    own = next((form for form in able if [form.name] == list(came_as)), None)
    if not key and path.suffix.lower() not in (own.endings if own else ()):
        key = _BY_ENDING.get(path.suffix.lower())
    if not key and own and own.rewrite:
        context = SpanContext(options, GivenTexts(options).find)
        context.columns = dict(options.columns)  # Everyone's, as sheets may be anyone's.
        with _draft(path, own) as draft:
            own.rewrite(draft, list(map(_revised, sheets, documents)), context)
        return messages(context.diagnostics)
    form = WRITERS[key] if key else own or WRITERS[_USUAL]
    with _draft(path, form) as draft:
        assert form.write
        form.write(draft, [replace(d, parse=read.parses.get(d.id, d.parse)) for d in documents])
    notices = [f"Only the curated spans are written. Left out: {listing(read.uncurated, 20)}."]
    notices = notices if read.uncurated else []
    if not key and not own:
        notices.append(f"The spans came as {listing(came_as)}, and are written as {form.name}.")
    return notices


def _is_read(document: Document, read: SpanCorpus) -> bool:
    return read.texts.get(document.id) == document.text


def _write_apart(path: Path, documents: Sequence[Document], key: str | None) -> list[str]:
    """The release that made a session may have read its inputs differently."""
    form = WRITERS[key or _BY_ENDING.get(path.suffix.lower(), _USUAL)]
    with _draft(path, form) as draft:
        assert form.write
        form.write(draft, documents)
    return [f"The inputs do not read as the session's documents, so this is plain {form.name}."]


def _revised(sheet: AnnotatedDocument, document: Document) -> RevisedDocument:
    move = mover(document.text, sheet.text)
    spans = tuple(Span(tuple(map(move, span.ranges)), span.label) for span in document.spans)
    parse = moved_parse(document.parse, document.text, sheet.text)
    return RevisedDocument(sheet, replace(document, text=sheet.text, parse=parse, spans=spans))


@contextmanager
def _draft(path: Path, form: SpanFormat) -> Iterator[Path]:
    if not os.access(path.parent, os.W_OK):
        remedy = "Check that its folder exists and may be written."
        raise InputError("cannot write it.", path=path, remedy=remedy)
    if not form.one_document:
        _check_ending(path, form)
        with replacing(path) as draft:
            yield draft
        return
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        remedy = "Choose a new or empty folder, so that no older file passes for a part of it."
        raise InputError(
            f"{form.name} is a folder of files, and this is taken.", path=path, remedy=remedy
        )
    with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        (draft := Path(folder, path.name)).mkdir()
        yield draft
        draft.replace(path)


def _check_ending(path: Path, form: SpanFormat) -> None:
    """Under another format's ending the file would mislead, and might replace a user's text."""
    own = [ending for ending in form.endings if ending != ".parquet"]
    ending = path.suffix.lower()
    if ending not in own and may_be_read(path):
        usual = next(each for each in _BY_ENDING if each in own)
        problem = f"The corpus is written as {form.name}, which is no {ending} file."
        raise InputError(problem, path=path, remedy=f"End the name in {usual}, or give --format.")
