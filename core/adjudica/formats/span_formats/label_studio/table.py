"""Label Studio's CSV and TSV."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from adjudica.base.errors import InputError
from adjudica.formats.files import File
from adjudica.formats.shared.grid import TITLE_ROWS, Field, TableRequest, bare
from adjudica.formats.shared.objects import JsonObject
from adjudica.formats.shared.sheets import AnnotatedDocument, SpanContext
from adjudica.formats.span_formats.label_studio import tasks
from adjudica.formats.syntax import parse_json
from adjudica.formats.table_formats import delimited

_HEADERS = {bare(name): name for name in (*tasks.OWN, "text")}
_REGIONS = re.compile(r'\s*\[\{.*"start"', re.DOTALL)
_LABELLED = re.compile('(labels|taxonomy)"')


def fits(file: File) -> bool:
    """A table of offsets may have these ids too, but has no regions in a cell."""
    with suppress(InputError):
        lines = list(islice(file.lines(), 200))
        for header in (re.sub(r"[\W_]", "", line.lower()) for line in lines[:TITLE_ROWS]):
            if "annotationid" in header:
                is_bare = "leadtime" in header and "start" not in header
                return is_bare or any(map(_LABELLED.search, lines))
    return False


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    """Its rows are those of JSON-MIN, with the regions as JSON in a cell."""
    grid = delimited.read(file, TableRequest(file, [Field("annotation_id")], {}))
    rows = list(grid.records())
    # By column, so that a damaged cell is an error and not an annotator who marked nothing.
    regions = {n for _, cells in rows for n, cell in enumerate(cells) if _REGIONS.match(cell)}
    keys = [_HEADERS.get(bare(header), header.strip()) for header in grid.headers]
    records = []
    for line, cells in rows:
        fields: dict[str, object] = dict(zip(keys, cells, strict=False))
        if str(fields.get("annotation_id")).strip()[:1].isdecimal():
            for key, cell in (
                (keys[n], cells[n]) for n in regions if n < min(len(keys), len(cells))
            ):
                fields[key] = parse_json(cell, file.path, line) if cell.strip() else []
            records.append(JsonObject(fields, file.path, line))
    return tasks.read(records, context)
