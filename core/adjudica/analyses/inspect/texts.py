"""Files that hold documents or their parses, and no annotation."""

import csv
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from adjudica.analyses.inspect.findings import (
    SHOWN,
    ExampleRecord,
    Inspection,
    InspectRequest,
    excerpt,
)
from adjudica.formats.files import File
from adjudica.formats.registry import format_of
from adjudica.formats.shared.contract import ParseFormat, TextFormat
from adjudica.formats.shared.entries import is_json
from adjudica.formats.tables.read import read_rows
from adjudica.model.document import Document
from adjudica.pool.fields import DOCUMENT_FIELDS


def documents_in(path: Path, columns: Mapping[str, str]) -> Iterator[Document]:
    """A document may come in parts, which share its id."""
    if not (form := format_of(file := File.at(path), TextFormat)):
        for _, row in read_rows(file, DOCUMENT_FIELDS, columns):
            yield Document(row["doc_id"] or "", row["text"] or "")
        return
    for each in form.read(file):
        story = each.id.rpartition("_")[0] if form.by_sentence else ""
        yield Document(story or each.id, each.text)


def document_ids(path: Path, columns: Mapping[str, str]) -> set[str]:
    return {document.id for document in documents_in(path, columns)}


def inspect_documents(request: InspectRequest, name: str) -> Inspection:
    ids, words = set(), 0
    first: list[ExampleRecord] = []
    for document in documents_in(request.path, request.layout.columns):
        ids.add(document.id)
        words += len(document.text.split())
        first += [ExampleRecord(document.id, excerpt(document.text))] if len(first) < SHOWN else []
    advice = "It holds texts and no annotation. Give it as --documents, beside events or spans."
    counts = {"documents": len(ids), "words": words}
    return Inspection(kind="documents", format=name, counts=counts, first=first, advice=advice)


def is_prose(file: File) -> bool:
    """A .txt may be a table too, but then most of its lines are cut alike."""
    if file.ending not in (".txt", ".md", "") or is_json(file):
        return False
    lines = list(islice(filter(str.strip, file.lines()), 200))
    if not lines or 2 * sum("\t" in line for line in lines) > len(lines):
        return False
    widths = Counter((mark, len(row)) for mark in ",;|" for row in _rows(lines, mark) if row[1:])
    return len(lines) < 2 or max(widths.values(), default=0) < 0.7 * len(lines)


def _rows(lines: list[str], separator: str) -> Iterator[list[str]]:
    return (next(csv.reader([line[:100_000]], delimiter=separator)) for line in lines)


def inspect_prose(file: File) -> Inspection:
    return Inspection(
        kind="documents",
        format="plain text",
        counts={"documents": 1, "words": len(file.text.split())},
        first=[ExampleRecord(file.doc_id, excerpt(file.text))],
        advice="Give a folder of such .txt files as --documents, beside events or spans.",
    )


def inspect_parses(files: list[File], form: ParseFormat) -> Inspection:
    sentences = [(file, words) for file in files for words in form.read(file)[0]]
    first = [
        ExampleRecord(file.doc_id, excerpt(" ".join(word.form for word in words)))
        for file, words in sentences[:SHOWN]
    ]
    counts = {"sentences": len(sentences), "words": sum(len(words) for _, words in sentences)}
    advice = "Name such files by their documents, and give their folder to `agree` as --parses."
    return Inspection(kind="parses", format=form.name, counts=counts, first=first, advice=advice)
