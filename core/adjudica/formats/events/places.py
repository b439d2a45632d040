"""Where each field and role stands in a file's records: as the user says, or by its usual name."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from adjudica.base.errors import InputError, listing
from adjudica.formats.event_formats.own_events import listed
from adjudica.formats.events.records import RecordSource
from adjudica.formats.shared.events import Layout, UnreadableError
from adjudica.formats.shared.grid import Field, bare, see_inspect
from adjudica.formats.shared.paths import Where
from adjudica.model.event import DYAD

ANY_ROLE = "*"
"""As a role, it leads to arguments that name their own roles."""
OF_RECORD = ("doc_id", "text", "sentence_number")
"""An event's own "id" or "text" is not its document's."""


class FieldPath(NamedTuple):
    where: Where
    in_event: bool = True

    def find(self, event: object, record: object) -> object:
        found = self.where.find(event) if self.in_event and event is not record else None
        return self.where.find(record) if found is None else found


class FieldPaths(NamedTuple):
    each: Where | None
    fields: Mapping[str, FieldPath]
    roles: Mapping[str, FieldPath]


def events_in(record: object, each: Where | None) -> list[object]:
    found = each.find(record) if each else [record]
    return listed(found)


def first_events(records: RecordSource, each: Where | None) -> list[tuple[object, object]]:
    """Each with its record. A record that has none stands for one."""
    pairs = []
    for entry in records.first:
        with suppress(UnreadableError):
            pairs += [(e, entry.value) for e in events_in(entry.value, each) or [entry.value]]
    return pairs


def each_of(records: RecordSource, layout: Layout) -> Where | None:
    if layout.each:
        return _where(layout.each, records)
    values = (entry.value for entry in records.first)
    usual = any(isinstance(v, dict) and isinstance(v.get("events"), list | dict) for v in values)
    return Where("events") if usual else None


def finds(records: RecordSource, layout: Layout, stated: Iterable[str]) -> bool:
    """Whether any of these leads to a value in the first records."""
    pairs = first_events(records, each_of(records, layout))
    places = [FieldPath(_where(where, records)) for where in stated]
    return any(place.find(*pair) not in (None, []) for place in places for pair in pairs)


def places_of(records: RecordSource, layout: Layout) -> FieldPaths:
    known = [field.name for field in records.fields if field.name != "arguments"]
    for name in layout.columns.keys() - known:
        remedy = f"FIELD is one of {listing(known, 8)}. For an argument, use --role {name}=WHERE."
        raise InputError(f"--column: there is no field {name!r}.", remedy=remedy)
    each = each_of(records, layout)
    pairs = first_events(records, each)
    roles = {role: FieldPath(_where(where, records)) for role, where in layout.roles.items()}
    given = {name: FieldPath(_where(where, records)) for name, where in layout.columns.items()}
    taken = {place.where.stated for place in (*roles.values(), *given.values())}
    inner = _keys(event for event, record in pairs if event is not record)
    # What the events have is found there, which leaves the record's key of that name free.
    outer = _keys(entry.value for entry in records.first)
    of_record = _usual(records.fields, outer, taken.difference(inner))
    of_event = _usual(records.fields, inner, taken)
    fields = {name: FieldPath(where) for name, where in (of_record | of_event).items()}
    fields |= {name: FieldPath(of_record[name], False) for name in OF_RECORD if name in of_record}
    if roles:
        fields = {n: p for n, p in fields.items() if not n.startswith((*DYAD, "arguments"))}
    return FieldPaths(each, fields | given, roles)


def check_stated(records: RecordSource, layout: Layout) -> None:
    """Refuse what leads nowhere. A path may find its first value late, and is let through."""
    options = {f"--role {role}={where}": where for role, where in layout.roles.items()}
    options |= {f"--column {name}={where}": where for name, where in layout.columns.items()}
    options |= {f"--each {layout.each}": layout.each} if layout.each else {}
    pairs = first_events(records, each_of(records, layout))
    keys = _keys(value for pair in pairs for value in pair)
    for option, stated in options.items():
        where = _where(stated, records)
        if where.stated in keys or finds(records, layout, [stated]):
            continue
        if stated.isdecimal() and int(stated) > 0 and not records.headers:
            continue  # A later row may be longer.
        if records.headers is None and where.is_expression:
            continue
        if records.headers:
            cause = (
                f"names no column. The headers are: {listing(filter(None, records.headers), 30)}"
            )
        elif records.headers is None:
            cause = "is no key and no JMESPath expression"
        else:
            cause = "names no column. There is no header, so give its number from 1"
        raise records.file.error(f"{option} {cause}.", see_inspect(records.file))


def _where(stated: str, records: RecordSource) -> Where:
    """Case, spaces and punctuation make no difference to a header."""
    headers = [header.strip() for header in records.headers or ()]
    alike = [header for header in headers if bare(header) == bare(stated)]
    is_plain = stated.isdecimal() or stated in headers or "[" in stated
    return Where(stated if is_plain or not alike else alike[0])


def _keys(values: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(key for value in values if isinstance(value, dict) for key in value))


def _usual(fields: Sequence[Field], keys: Sequence[str], taken: set[str]) -> dict[str, Where]:
    free = {bare(key): key for key in reversed(keys) if key not in taken}
    found = {}
    for field in fields:
        names = (bare(name) for name in (field.name, *field.aliases))
        if key := next((free[name] for name in names if name in free), None):
            found[field.name] = Where(key)
    return found
