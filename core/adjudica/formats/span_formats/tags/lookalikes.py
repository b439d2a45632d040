"""Tag files that were saved as a spreadsheet's table, in which the reader finds no tags."""

import csv
from contextlib import suppress
from itertools import islice

from adjudica.base.errors import InputError
from adjudica.formats.files import File
from adjudica.formats.span_formats.tags.layout import TagLayout, layout_of
from adjudica.formats.span_formats.tags.schemes import OUTSIDE, is_tag

_SAMPLE_LINES = 60
_QUOTES = "every tag stands in quotes"
_CAUSES = {
    "\t": _QUOTES,
    " ": _QUOTES,
    ",": "commas part its columns",
    ";": "semicolons part its columns",
}
_REMEDY = (
    "Save it as a .tsv with tabs between the columns and no quotes around the cells: a token on "
    "each line, and an empty line after each sentence."
)


def saved_as_table(file: File) -> InputError | None:
    """The better error for a file that could not be read, if it is such a one."""
    with suppress(InputError, csv.Error):
        if layout_of(file).tags:
            return None
        lines = list(islice(filter(str.strip, file.lines()), _SAMPLE_LINES))
        for separator, cause in _CAUSES.items():
            if _hold_tags(list(csv.reader(lines, delimiter=separator))):
                return file.error(f"This looks like tokens with tags, but {cause}.", _REMEDY)
    return None


def _hold_tags(rows: list[list[str]]) -> bool:
    if not rows or TagLayout(False, len(rows[0]), rows[0], (), ()).has_offsets:
        return False
    columns = ([row[n].strip() for row in rows if n < len(row)] for n in range(1, len(rows[0])))
    return any(OUTSIDE in cells and 2 * sum(map(is_tag, cells)) > len(rows) for cells in columns)
