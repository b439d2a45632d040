"""The columns of a table of events: their usual headers, and the options that name them."""

import re
from collections.abc import Collection
from itertools import islice, product

from adjudica.base.errors import InputError, listing
from adjudica.io.common.tables import (
    DOC_ID,
    DOCUMENT_FIELDS,
    SENTENCE_NUMBER,
    TEXT_NAMES,
    Field,
    check_field_name,
)
from adjudica.io.files import File
from adjudica.io.options import DOCUMENTS, ReadOptions
from adjudica.io.tables.rows import open_raw_table

OFFSETS = ("start", "end", "ref_start", "ref_end")

CODE = Field(
    "code",
    ("cameo_code", "event_code", "cameo", "event_type", "root_code", "event_root_code"),
    required=True,
)
TRIGGER = Field("trigger", ("trigger_text", "trigger_word", "event_trigger"))
SCORE = Field("score", ("confidence",))

_EXTRA_ALIASES = {
    "doc_id": ("doc_key", "source_url"),
    "code": ("type",),
    "text": ("context", "content", "doctext", "passage"),
}

_SAMPLE_ROWS = 20_000
_NAMED_AS_ID = re.compile(r"(?i)id\b|id_|url|link|doc|story|article|file")
_NOT_A_DOCUMENT = re.compile(r"(?i)event|sent|date|time|year")
_NO_ID = re.compile(r"\D*|-?\d*[.,]\d+|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}.*")
"""Words, measures and dates, which tables of different documents share too."""


def check_event_options(options: ReadOptions, names: Collection[str]) -> None:
    """Refuse an option that names no system or no field, and would be silently ignored."""
    names = list(dict.fromkeys([*options.earlier_systems, *names]))
    for key in options.columns:
        owner, _, name = key.rpartition(":")
        _check_owner(owner, [*names, DOCUMENTS], "--column")
        fields = [f.name for f in (DOCUMENT_FIELDS if owner == DOCUMENTS else EVENT_FIELDS)]
        fields[4:4] = () if owner == DOCUMENTS else (TRIGGER.name, SCORE.name)
        check_field_name(name, fields)
    for key in options.roles:
        _check_owner(key.rpartition(":")[0], names, "--role")
    for owner in options.lost_zeros:
        _check_owner(owner, names, "--lost-zeros")
    for owner in options.each:
        _check_owner(owner, names, "--each")
    for owner, base in options.sentence_bases.items():
        _check_owner(owner, names, "--sentence-base")
        if base not in (0, 1):
            raise InputError(f"Sentences count from 0 or 1, not from {base}.")


def find_shared_id_columns(first: File, second: File) -> tuple[str, str] | None:
    """Return each table's header of the ids that they share, judging by their first rows."""
    first_ids, second_ids = _id_candidates(first), _id_candidates(second)

    def fit(headers: tuple[str, str]) -> tuple[int, int]:
        a, b = first_ids[headers[0]], second_ids[headers[1]]
        named, shared = sum(bool(_NAMED_AS_ID.search(h)) for h in headers), len(a & b)
        is_enough = shared >= (0.1 if named == 2 else 0.8) * min(len(a), len(b))
        return (named, shared) if is_enough else (-1, 0)

    best = max(product(first_ids, second_ids), key=fit, default=None)
    return best if best and fit(best)[1] else None


def find_id_column(file: File, ids: Collection[str]) -> str | None:
    """Return the header under which a table has these documents' ids, which may be a sample."""
    if not (shared := {header: set[str]() for header in _id_candidates(file)}):
        return None
    table = open_raw_table(file, ANY_FIELDS, None)
    for _, cells in table.records():
        for header, cell in zip(table.headers, cells, strict=False):
            if cell.strip() in ids and header.strip() in shared:
                shared[header.strip()].add(cell.strip())
    fits = [(bool(_NAMED_AS_ID.search(h)), len(held) / len(ids), h) for h, held in shared.items()]
    return next(
        (h for named, share, h in sorted(fits)[::-1] if share >= (0.1 if named else 0.8)), None
    )


def _actor_fields(role: str, gdelt: str) -> list[Field]:
    names = [f"{role}_{ending}" for ending in ("name", "actor", "actor_name", "code", "text")]
    return [
        Field(role, (*names, f"{gdelt}_name", f"{gdelt}_code"), required=True, quoted=True),
        Field(f"{role}_agent", (f"{role}_agent_name",), quoted=True),
        Field(f"{role}_mention", (f"{role}_text",), quoted=True),
        Field(f"{role}_proposed", quoted=True),
        *(Field(f"{role}_{offset}") for offset in OFFSETS),
    ]


def _id_candidates(file: File) -> dict[str, set[str]]:
    try:
        table = open_raw_table(file, ANY_FIELDS, None)
        rows = [cells for _, cells in islice(table.records(), _SAMPLE_ROWS)]
        taken = {place for field, place in table.places.items() if field != "doc_id"}
    except (InputError, OSError):
        return {}  # It is no table, and the caller's general advice will do.
    candidates = {}
    for place, header in enumerate(table.headers):
        values = {cells[place].strip() for cells in rows if place < len(cells)} - {""}
        is_named = bool(_NAMED_AS_ID.search(header))
        could_be = is_named or (len(values) > 1 and not any(map(_NO_ID.fullmatch, values)))
        if values and could_be and place not in taken and not _NOT_A_DOCUMENT.search(header):
            candidates[header.strip()] = values
    return candidates


def _check_owner(owner: str, names: Collection[str], option: str) -> None:
    if owner and owner not in names:
        raise InputError(
            f"{option}: no input is named {owner!r}.", remedy=f"The names are {listing(names)}."
        )


EVENT_FIELDS = (
    DOC_ID,
    SENTENCE_NUMBER,
    CODE,
    Field("text", TEXT_NAMES),
    *_actor_fields("source", "actor1"),
    *_actor_fields("target", "actor2"),
)
ANY_FIELDS = tuple(
    Field(field.name, (*field.aliases, *_EXTRA_ALIASES.get(field.name, ())))
    for field in (
        *EVENT_FIELDS[:4],
        TRIGGER,
        SCORE,
        *EVENT_FIELDS[4:],
        Field("arguments"),
        Field("modifiers"),
    )
)
"""The fields of events with any roles, of which none is required."""
SENT = "sent"
LATER_ALIASES = {"text": (SENT,), "arguments": ("args",)}
"""Usual names that do not count in an input which a session took in before format 3."""
