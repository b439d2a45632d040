"""PETRARCH2's input sentences in XML, and its output, which has no header and no text."""

import re
from collections.abc import Iterator
from itertools import islice

from adjudica.io.common.contract import TableFormat, TextFormat
from adjudica.io.common.tables import (
    TITLE_ROWS,
    NumberedCells,
    RawTable,
    TableRequest,
    looks_like_header,
)
from adjudica.io.files import File
from adjudica.io.formats.delimited import ENDINGS
from adjudica.model.document import Document

# The date, source, target and code; then issues, which may be absent; then the sentences' ids.
_EVENT = re.compile(
    r"\s*\d{6,8}\t([^\t]*)\t([^\t]*)\t([^\t]*)\t"
    r"(?:(?:[^\t]*,\d+)?\t)*([^\t;]+)_([\d.]+)(?:[;\t]|\s*$)"
)
_HEADERS = ("source", "target", "code", "the sentence id", "sentence_number")


def fits(file: File) -> bool:
    """Look for an event, which may come after a title or a damaged row, but not after a header."""
    for line in islice(file.lines(), TITLE_ROWS):
        if _EVENT.match(line):
            return True
        cells = [cell for cell in line.split("\t") if cell.strip()]
        if len(cells) > 3 and looks_like_header(cells):
            break
    return False


def read(file: File, request: TableRequest) -> RawTable:
    """Open the output as a table. An event merged from several sentences counts under the first."""

    def records() -> Iterator[NumberedCells]:
        for number, line in enumerate(file.lines(), 1):
            if event := _EVENT.match(line):
                yield number, [cell.strip() for cell in event.groups()]
            elif line.strip():
                table.rejected.append((number, "no date, actors, code and sentence id"))

    # Its columns are fixed, whatever --column says of other files, and NA is an actor.
    names = {"doc_id": ["the sentence id"]}
    fields = [f._replace(aliases=names.get(f.name, ()), verbatim=True) for f in request.fields]
    table = RawTable(TableRequest(file, fields, {}), _HEADERS, records, sentence_ids=True)
    return table


OUTPUT = TableFormat("PETRARCH output", ENDINGS, read, fits=fits)


def read_input(file: File) -> Iterator[Document]:
    """Yield each sentence of the input XML as a document."""
    for node in file.read_xml().iter("Sentence"):
        yield Document(node.get("id", "").strip(), " ".join(node.findtext("Text", "").split()))


INPUT = TextFormat("PETRARCH sentences", (".xml",), read_input, by_sentence=True)
