"""The small tables that name documents or keywords."""

from collections.abc import Iterable
from pathlib import Path

from adjudica.base.errors import InputError, listing
from adjudica.base.inputs import text_files
from adjudica.formats.files import File
from adjudica.formats.tables.read import Field, read_rows
from adjudica.model.ontology import Ontology
from adjudica.pool.fields import DOCUMENT_FIELDS

_DOC_ID = DOCUMENT_FIELDS[0]
_CODE = Field("code", ("cameo_code", "event_code"), required=True)
_KEYWORD = Field("keyword", ("word", "stem"), required=True)


def listed_documents(paths: Iterable[Path], header: str) -> list[str | None]:
    """The ids in some tables or folders of .txt.

    `header` is that of the corpus's own ids, which a list may use as well as the usual ones.
    """
    field = Field("doc_id", (header, *_DOC_ID.aliases), required=True)
    return [doc_id for path in paths for doc_id in _doc_ids(path, field)]


def _doc_ids(path: Path, field: Field) -> Iterable[str | None]:
    if path.is_dir():
        return (file.stem for file in text_files(path))
    return (row["doc_id"] for _, row in read_rows(File.at(path, owner="exclude"), [field]))


def read_keywords(path: Path, ontology: Ontology) -> dict[str, list[str]]:
    """Each code's keywords, in the file's order. One that is listed twice has twice the turns."""
    keywords: dict[str, list[str]] = {}
    for line, row in read_rows(File.at(path, owner="keywords"), [_CODE, _KEYWORD]):
        code, keyword = row["code"], row["keyword"]
        if not code or not keyword or len(keyword.split()) > 1:
            raise InputError("A row needs a code and one word.", path=path, line=line)
        keywords.setdefault(top_code(code, ontology, path, line), []).append(keyword.lower())
    if not keywords:
        raise InputError("There are no keywords here.", path=path)
    return keywords


def top_code(
    text: str, ontology: Ontology, path: Path | None = None, line: int | None = None
) -> str:
    """The top-level code that `text` is, even if a spreadsheet took its leading zero."""
    tops = ontology.tops
    for code in ontology.restore(text):
        if code in tops:
            return code
    raise InputError(
        f"{text!r} is no top-level code of {ontology.name}.",
        path=path,
        line=line,
        remedy=f"Those are {listing(tops, 20)}. For another scheme, give --ontology FILE.",
    )
