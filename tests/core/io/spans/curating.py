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


def export(read, parent, gold=None, key=None, **options):
    """Write the first annotator's spans, or the `gold` for each document, as (folder, notices)."""
    first = next(iter(read.spans.values()))
    documents = [
        Document(
            doc_id,
            read.texts[doc_id],
            spans=tuple(spans if gold is None else gold),
            **({"parse": read.parses[doc_id]} if doc_id in read.parses else {}),
        )
        for doc_id, spans in first.items()
    ]
    folder = new_folder(parent) / "gold"
    return folder, write_corpus(folder, documents, key, read, ReadOptions(**options))


def curated(path, *gold, **options):
    """Write (words, label) pairs over a file. Gives the new file's text, and the notices."""
    read = read_each(path, **options)
    [text] = read.texts.values()
    spans = [Span(((text.index(w), text.index(w) + len(w)),), label) for w, label in gold]
    folder, notices = export(read, path.parent, spans, **options)
    return (folder / path.name).read_bytes().decode(), " ".join(notices)
