"""Shorthands for writing a corpus and reading it again."""

from pathlib import Path
from tempfile import mkdtemp

from adjudica.io.options import ReadOptions
from adjudica.io.spans.writing import write_corpus
from adjudica.model.document import Document
from adjudica.model.span import Span
from tests.core.io.spans.samples import read_each


def new_folder(parent):
    return Path(mkdtemp(dir=parent))


def export(read, parent, gold=None, key=None, without=(), **options):
    """Write the first annotator's work, or the `gold` for each document, as (folder, notices).

    The `gold` is a whole document, or only spans.
    """
    documents = [
        document
        if gold is None
        else gold
        if isinstance(gold, Document)
        else Document(document.id, document.text, document.parse, tuple(gold))
        for document in next(iter(read.annotated.values())).values()
    ]
    folder = new_folder(parent) / "gold"
    return folder, write_corpus(folder, documents, key, read, ReadOptions(**options), without)


def curated(path, *gold, **options):
    """Write (words, label, *attributes) over a file. Gives the new file's text, and the notices."""
    read = read_each(path, **options)
    [text] = read.texts.values()
    spans = [
        Span(((text.index(w), text.index(w) + len(w)),), label, (*more,))
        for w, label, *more in gold
    ]
    folder, notices = export(read, path.parent, spans, **options)
    return (folder / path.name).read_bytes().decode(), " ".join(notices)
