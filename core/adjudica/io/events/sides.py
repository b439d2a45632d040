"""Rows that hold predictions beside gold, as `pred_type` and `gold_type`, seen from one side."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from adjudica.io.common.tables import header_key
from adjudica.io.common.triples import TRIPLE_KEYS, TRIPLE_LISTS
from adjudica.io.events.fields import ANY_FIELDS
from adjudica.io.options import Side
from adjudica.model.event import DYAD

_MARKS: Mapping[Side, str] = {"system": "pred|predicted|predictions?", "gold": "gold|true|expected"}
_MARKED = {
    side: re.compile(rf"(?i)(?:{marks})(?:[_ .-](.+))?|(.+)[_ .-](?:{marks})")
    for side, marks in _MARKS.items()
}
_JSON_START = re.compile(r"[\[{]")
_PARTS = (
    frozenset(
        header_key(name)
        for field in ANY_FIELDS
        if field.name in ("code", "trigger", "arguments", *DYAD)
        for name in (field.name, *field.aliases)
    )
    | (TRIPLE_KEYS - {"label"})
    | {"events", *TRIPLE_LISTS}
)
"""The names under which a marked key shows that a file has sides."""


class MarkedKey(NamedTuple):
    """A key that belongs to one side."""

    side: Side
    name: str
    """The key without its mark. For a mark alone, it is "events"."""


def marked_key(key: str) -> MarkedKey | None:
    """Return the side and the plain name of a key such as `pred_type`."""
    for side, pattern in _MARKED.items():
        if match := pattern.fullmatch(key.strip()):
            return MarkedKey(side, match[1] or match[2] or "events")
    return None


def marked_keys(rows: Iterable[object]) -> dict[str, MarkedKey]:
    """Return the marked keys of some rows, or none unless one of them holds a part of an event.

    A mark alone, such as `pred`, counts only if it holds a list or JSON, and no plain label.
    """
    is_list: dict[str, bool] = {}
    for row in rows:
        for key, value in row.items() if isinstance(row, dict) else ():
            is_list[key] = is_list.get(key, False) or _may_list_events(value)
    marked = {
        key: mark
        for key in is_list
        if (mark := marked_key(key)) and (is_list[key] or mark.name.lower() in key.lower())
    }
    return marked if any(header_key(mark.name) in _PARTS for mark in marked.values()) else {}


class SideView(NamedTuple):
    """A row as one side sees it: its keys under their plain names, and none of the other's."""

    renamed: Mapping[str, str]
    hidden: Collection[str]

    @classmethod
    def of(
        cls,
        marked: Mapping[str, MarkedKey],
        keys: Iterable[str],
        side: Side,
        stated: Collection[str],
    ) -> "SideView":
        """Make the view of one side. Keys that the user has `stated` stay as they are."""
        free = {key: mark for key, mark in marked.items() if key not in stated}
        own = {key: mark.name for key, mark in free.items() if mark.side == side}
        renamed = {k: name for k, name in own.items() if _is_read(name) and name not in stated}
        taken = {_field_of(name) for name in renamed.values()}
        outranked = {key for key in keys if _field_of(key) in taken and key not in stated}
        return cls(renamed, free.keys() - own.keys() | outranked)

    def apply(self, row: object) -> object:
        """Return a row as this side sees it."""
        if not isinstance(row, dict):
            return row
        return {self.renamed.get(k, k): value for k, value in row.items() if k not in self.hidden}


def _may_list_events(value: object) -> bool:
    return isinstance(value, list) or (isinstance(value, str) and bool(_JSON_START.search(value)))


def _is_read(name: str) -> bool:
    return header_key(name) in _PARTS or _field_of(name) in (field.name for field in ANY_FIELDS)


def _field_of(key: str) -> str:
    """Return the field of which a key is a usual name, or else the key as a `header_key`."""
    name = header_key(key)
    fields = (f.name for f in ANY_FIELDS if name in map(header_key, (f.name, *f.aliases)))
    return next(fields, name)
