"""PETRARCH2's own output: tab-separated, with no header and no sentence text."""

import re
from collections.abc import Iterator
from itertools import islice

from adjudica.formats.files import File
from adjudica.formats.shared.contract import TableFormat
from adjudica.formats.shared.grid import (
    TITLE_ROWS,
    NumberedCells,
    RawTable,
    TableRequest,
    are_names,
)
from adjudica.formats.table_formats.delimited import ENDINGS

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


FORMAT = TableFormat("PETRARCH output", ENDINGS, read, fits=fits)
