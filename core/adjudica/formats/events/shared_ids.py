"""Finding the columns in which two tables name the same documents."""

import re
from itertools import islice, product
from pathlib import Path

from adjudica.base.errors import InputError
from adjudica.formats.events.fields import ANY_FIELDS
from adjudica.formats.files import File
from adjudica.formats.tables.read import open_grid

MATCH_WITH = "They match with: "
"""Stands before the options, in a warning."""
_ROWS = 20_000
_NAMED_AS_ID = re.compile(r"(?i)id\b|id_|url|link|doc|story|article|file")
_OF_SOMETHING_ELSE = re.compile(r"(?i)event|sent|date|time|year")
_NO_ID = re.compile(r"\D*|-?\d*[.,]\d+|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}.*")
"""Words, measures and dates, which tables of different documents share too."""


def shared_ids(first: tuple[str, Path], second: tuple[str, Path]) -> tuple[str, str] | None:
    """Given each table's owner and path, return its header. Only the first rows are compared."""
    one, other = (_candidates(*each) for each in (first, second))

    def fit(headers: tuple[str, str]) -> tuple[int, int]:
        a, b = one[headers[0]], other[headers[1]]
        named, shared = sum(bool(_NAMED_AS_ID.search(h)) for h in headers), len(a & b)
        is_enough = shared >= (0.1 if named == 2 else 0.8) * min(len(a), len(b))
        return (named, shared) if is_enough else (-1, 0)

    best = max(product(one, other), key=fit, default=None)
    return best if best and fit(best)[1] else None


def _candidates(owner: str, path: Path) -> dict[str, set[str]]:
    try:
        grid = open_grid(File.at(path, owner=owner), ANY_FIELDS, None)
        rows = [cells for _, cells in islice(grid.records(), _ROWS)]
        taken = {place for field, place in grid.places.items() if field != "doc_id"}
    except (InputError, OSError):
        return {}  # It is no table, and the caller's general advice will do.
    found = {}
    for place, header in enumerate(grid.headers):
        values = {cells[place].strip() for cells in rows if place < len(cells)} - {""}
        is_named = bool(_NAMED_AS_ID.search(header))
        could_be = is_named or (len(values) > 1 and not any(map(_NO_ID.fullmatch, values)))
        if values and could_be and place not in taken and not _OF_SOMETHING_ELSE.search(header):
            found[header.strip()] = values
    return found
