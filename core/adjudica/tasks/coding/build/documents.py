"""The documents to be read, and the codes that a targeted list reads them for."""

from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

from adjudica.base.database import connect
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress
from adjudica.formats.files import File
from adjudica.formats.registry import format_of
from adjudica.formats.shared.contract import TextFormat
from adjudica.formats.tables.read import Field, read_rows
from adjudica.model.document import Document
from adjudica.model.ontology import Ontology
from adjudica.pool.documents.loading import Documents, load_documents, read_documents
from adjudica.pool.fields import DOCUMENT_FIELDS
from adjudica.pool.options import DOCUMENTS

CODE = "code"


def read_texts(
    path: Path, columns: Mapping[str, str], progress: Progress
) -> tuple[list[Document], Documents]:
    """Sentences are cut as for systems' events. Also says what the file was like."""
    with connect() as connection:
        own = {field: header for field, header in columns.items() if field != CODE}
        loaded = load_documents(connection, path, own, progress)
        return [each for _, each in sorted(read_documents(connection, None).items())], loaded


def sentences(document: Document, most: int | None) -> tuple[dict[int, int], int]:
    """The number of each sentence by its start, and where the last that is wanted ends."""
    pieces = zip(document.parse.starts, document.parse.sentences, strict=True)
    numbers = {next(own)[0]: number for number, own in groupby(pieces, lambda piece: piece[1])}
    unread = [start for start, number in numbers.items() if most and number > most]
    end = min(unread, default=len(document.text))
    return {start: number for start, number in numbers.items() if start < end}, end


def targets(
    path: Path, columns: Mapping[str, str], ontology: Ontology
) -> dict[str, tuple[str, ...]]:
    """By document. One that is also listed without a code is read for all."""
    file = File.at(path, owner=DOCUMENTS)
    if format_of(file, TextFormat):
        return {}
    found: dict[str, set[str | None]] = {}
    for line, row in read_rows(file, [*DOCUMENT_FIELDS, Field(CODE)], columns):
        written = row[CODE]
        tops = [code for code in ontology.restore(written or "") if code in ontology.tops]
        if written and not tops:
            raise InputError(
                f"a document is read for a top-level code, and {written[:40]!r} is none.",
                path=path,
                line=line,
                remedy=f"{ontology.name} has {listing(ontology.tops, 20)}. If the column holds "
                "something else, rename it.",
            )
        found.setdefault(row["doc_id"] or "", set()).add(tops[0] if tops else None)
    return {
        name: tuple(top for top in ontology.tops if top in own)
        for name, own in found.items()
        if None not in own
    }
