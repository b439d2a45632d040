"""The texts given with --documents, for formats that hold offsets alone."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from adjudica.formats.files import File
from adjudica.formats.registry import format_of
from adjudica.formats.shared.contract import TextFormat
from adjudica.formats.tables.read import Field, read_rows

ID_HEADERS = ("document", "document_id", "doc", "file", "filename", "article_id", "pmcid", "pmid")
_FIELDS = (
    Field("doc_id", (*ID_HEADERS, "id"), required=True),
    Field("text", ("content", "body", "document_text"), required=True, verbatim=True),
)


class GivenTexts:
    """Read on first use, since most formats bring their own texts."""

    def __init__(self, path: Path | None, columns: Mapping[str, str]) -> None:
        self._path, self._columns = path, columns

    def find(self, name: str) -> tuple[str, str] | None:
        """The id and text of the document that a file calls `name`."""
        name = name.removesuffix(".txt")
        ids = [name] if name in self._texts else self._short_names.get(name, [])
        return (ids[0], self._texts[ids[0]]) if len(ids) == 1 else None

    @cached_property
    def _texts(self) -> dict[str, str]:
        return _read(File.at(self._path, owner="documents"), self._columns) if self._path else {}

    @cached_property
    def _short_names(self) -> dict[str, list[str]]:
        """Tables often leave out a file's folder or prefix: 32174 for txt/PMC32174.txt."""
        ids: dict[str, list[str]] = {}
        for doc_id in self._texts:
            name = doc_id.rpartition("/")[2]
            for short in {name, re.sub(r"^[A-Za-z_-]+(?=\d+$)", "", name)}:
                ids.setdefault(short, []).append(doc_id)
        return ids


def _read(file: File, columns: Mapping[str, str]) -> dict[str, str]:
    texts: dict[str, str] = {}
    if (form := format_of(file, TextFormat)) and not form.by_sentence:
        texts = {document.id: document.text for document in form.read(file)}
    else:
        for line, row in read_rows(file, _FIELDS, columns):
            doc_id, text = (row["doc_id"] or "").removesuffix(".txt"), row["text"] or ""
            if doc_id and texts.setdefault(doc_id, text) != text:
                problem = f"Document {doc_id} is here more than once, with different texts."
                remedy = "Offsets count from the start of a document, so give each one whole."
                raise file.error(problem, remedy, line)
    if not texts:
        remedy = "Give a folder of .txt files, or a table of doc_id and text."
        raise file.error("There are no documents here.", remedy)
    return texts
