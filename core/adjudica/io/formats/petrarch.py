"""PETRARCH2's own output: tab-separated, with no header and no sentence text."""

import re
from collections.abc import Iterator
from itertools import islice

from adjudica.io.common.contract import TableFormat, TextFormat
from adjudica.io.common.tables import TITLE_ROWS, NumberedCells, RawTable, TableRequest, are_names
from adjudica.io.files import File, parse_xml
from adjudica.io.formats.delimited import ENDINGS
from adjudica.model.document import Document

# The date, source, target and code; then issues, which may be absent; then the sentences' ids.
_EVENT = re.compile(
    r"\s*\d{6,8}\t([^\t]*)\t([^\t]*)\t([^\t]*)\t"
    r"(?:(?:[^\t]*,\d+)?\t)*([^\t;]+)_([\d.]+)(?:[;\t]|\s*$)"
)
_HEADERS = ("source", "target", "code", "the sentence id", "sentence_number")


def fits(file: File) -> bool:
    """An event may come after a title or a damaged row, but not after a header."""
    for line in islice(file.lines(), TITLE_ROWS):
        if _EVENT.match(line):
            return True
        cells = [cell for cell in line.split("\t") if cell.strip()]
        if len(cells) > 3 and are_names(cells):
            break
    return False


def read(file: File, wanted: TableRequest) -> RawTable:
    """An event that PETRARCH merged from several sentences counts once, under the first."""

    def records() -> Iterator[NumberedCells]:
        for number, line in enumerate(file.lines(), 1):
            if event := _EVENT.match(line):
                yield number, [cell.strip() for cell in event.groups()]
            elif line.strip():
                grid.rejected.append((number, "no date, actors, code and sentence id"))

    # Its columns are fixed, whatever --column says of other files, and NA is an actor.
    names = {"doc_id": ["the sentence id"]}
    fields = [f._replace(aliases=names.get(f.name, ()), verbatim=True) for f in wanted.fields]
    grid = RawTable(TableRequest(file, fields, {}), _HEADERS, records, sentence_ids=True)
    return grid


OUTPUT = TableFormat("PETRARCH output", ENDINGS, read, fits=fits)


def read_input(file: File) -> Iterator[Document]:
    for each in parse_xml(file.read(), file.path).iter("Sentence"):
        yield Document(each.get("id", "").strip(), " ".join(each.findtext("Text", "").split()))


INPUT = TextFormat("PETRARCH sentences", (".xml",), read_input, by_sentence=True)
