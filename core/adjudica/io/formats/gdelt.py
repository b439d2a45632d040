"""GDELT's event files: no header, and an article's URL in place of its text."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from adjudica.io.common.contract import ANY_ENDING, EventFormat
from adjudica.io.common.events import BAD_ROW, NO_DOCUMENT, EventContext, UnreadableError
from adjudica.io.common.json_records import is_text
from adjudica.io.common.tables import TableRequest
from adjudica.io.files import File
from adjudica.io.formats import delimited
from adjudica.model.corpus import DocumentRecord, Rejected
from adjudica.model.document import Document
from adjudica.model.event import SOURCE, TARGET, Argument, Event

_WIDTHS = (58, 61)
"""The columns of GDELT 1 since April 2013, and of GDELT 2. Both end in the URL."""
_WITHOUT_URL = 57
_CODE = 26
_ACTORS = {SOURCE: (6, 5), TARGET: (16, 15)}
"""The columns of each actor's name and code."""


def fits(file: File) -> bool:
    """Detect GDELT's rows with no header. With a header, the file is a table like any other."""
    if not is_text(file):
        return False
    lines = list(islice(filter(str.strip, file.lines()), 10))
    rows = (delimited.split_line(line, separator) for line in lines for separator in "\t,;|")
    return any(map(_is_event, rows)) and not any("eventcode" in line.lower() for line in lines)


def read(file: File, context: EventContext) -> Iterator[DocumentRecord]:
    table = delimited.read(file, TableRequest(file, (), {}, headerless=True))
    if len(table.headers) == _WITHOUT_URL:
        problem = "GDELT's files from before April 2013 name no article, so there is none to read."
        raise file.error(problem, "Use a later file, which ends each row in a URL.")
    stated = context.layout.columns.get("doc_id", "")
    id_column = int(stated) if stated.isdecimal() and 0 < int(stated) <= min(_WIDTHS) else None
    for line, cells in table.records():
        if (context.only is None or line in context.only) and any(map(str.strip, cells)):
            try:
                yield DocumentRecord(
                    _parse_row(cells, id_column, context.cells.clean),
                    line,
                    file.path,
                    line,
                    is_row=True,
                )
            except UnreadableError as error:
                context.rejected.append(Rejected(file.path, line, str(error)))


def _is_event(cells: Sequence[str]) -> bool:
    """Check a row's width, and that its number is followed by a day and then that day's month."""
    if not _WITHOUT_URL <= len(cells) <= max(_WIDTHS) + 1:
        return False
    day, month = (re.sub(r"\D", "", cell) for cell in cells[1:3])
    return len(day) >= 8 and day[:6] == month[:6]


def _parse_row(
    cells: Sequence[str], id_column: int | None, tidy: Callable[[str], str | None]
) -> Document:
    width = next((n for n in _WIDTHS if len(cells) >= n and not any(cells[n:])), None)
    if width is None:
        raise UnreadableError(f"{BAD_ROW}: {len(cells)} cells, where GDELT has 58 or 61")
    if not (url := tidy(cells[(id_column or width) - 1])):
        raise UnreadableError(f"{NO_DOCUMENT}: it has no URL")
    if not (code := tidy(cells[_CODE])):
        raise UnreadableError(f"{BAD_ROW}: it has no event code")
    names = {
        role: tidy(cells[name]) or tidy(cells[code_column])
        for role, (name, code_column) in _ACTORS.items()
    }
    arguments = tuple(Argument(role, name) for role, name in names.items() if name)
    return Document(url, "", events=(Event(code, arguments),))


FORMAT = EventFormat("GDELT", (ANY_ENDING,), read, fits=fits)
