"""The columns of a table of events, with their usual headers."""

import re
from itertools import islice, product
from pathlib import Path

from adjudica.base.errors import InputError
from adjudica.io.common.tables import Field
from adjudica.io.files import File
from adjudica.io.tables.rows import open_grid

OFFSETS = ("start", "end", "ref_start", "ref_end")

DOC_ID = Field(
    "doc_id",
    ("document_id", "story_id", "article_id", "document", "doc", "story", "article", "id"),
    required=True,
)
NUMBER = Field(
    "sentence_number",
    ("sentence_num", "sentence_no", "sentence_id", "sentence_index", "sent_num", "sent_id"),
)
CODE = Field(
    "code",
    ("cameo_code", "event_code", "cameo", "event_type", "root_code", "event_root_code"),
    required=True,
)
TEXT_NAMES = ("sentence_text", "sentence")


def _actor_fields(role: str, gdelt: str) -> list[Field]:
    names = [f"{role}_{ending}" for ending in ("name", "actor", "actor_name", "code", "text")]
    return [
        Field(role, (*names, f"{gdelt}_name", f"{gdelt}_code"), required=True),
        Field(f"{role}_agent", (f"{role}_agent_name",)),
        Field(f"{role}_mention", (f"{role}_text",)),
        Field(f"{role}_proposed"),
        *(Field(f"{role}_{offset}") for offset in OFFSETS),
    ]


EVENT_FIELDS = (
    DOC_ID,
    NUMBER,
    CODE,
    Field("text", TEXT_NAMES),
    *_actor_fields("source", "actor1"),
    *_actor_fields("target", "actor2"),
)
TRIGGER = Field("trigger", ("trigger_text", "trigger_word", "event_trigger"))
SCORE = Field("score", ("confidence",))

_MORE_NAMES = {
    "doc_id": ("doc_key", "source_url"),
    "code": ("type",),
    "text": ("context", "content", "doctext", "passage"),
}
ANY_FIELDS = tuple(
    Field(each.name, (*each.aliases, *_MORE_NAMES.get(each.name, ())))
    for each in (*EVENT_FIELDS[:4], TRIGGER, SCORE, *EVENT_FIELDS[4:], Field("arguments"))
)
"""Of events with any roles, where no one field is needed."""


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
