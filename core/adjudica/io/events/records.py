"""Any table or JSON as records, in which a user's headers, numbers and paths can be looked up."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import dropwhile, islice
from typing import NamedTuple

from adjudica.base.errors import InputError, listing
from adjudica.io.cells import unguard
from adjudica.io.common.events import BAD_ROW, EventContext, UnreadableError
from adjudica.io.common.json_records import SAMPLE, Where, entries, is_json, sample, value_of
from adjudica.io.common.tables import Field, NumberedCells, RawTable, are_names, bare, see_inspect
from adjudica.io.events.fields import ANY_FIELDS
from adjudica.io.files import File, JsonRecord
from adjudica.io.formats.json_events import listed
from adjudica.io.options import Layout
from adjudica.io.tables.rows import open_grid
from adjudica.model.corpus import Rejected
from adjudica.model.event import DYAD


class RecordSource(NamedTuple):
    file: File
    first: Sequence[JsonRecord]
    all: Callable[[EventContext], Iterator[JsonRecord]]
    headers: Sequence[str] | None = None
    """Of a table, and empty if it has none. A row's keys are its headers and column numbers."""
    fields: Sequence[Field] = ANY_FIELDS
    """With the headers that this format has for them."""


def records_of(file: File, layout: Layout) -> RecordSource:
    if is_json(file):
        return RecordSource(file, sample(file), partial(entries, file))
    stated = [*layout.columns.values(), *layout.roles.values(), layout.each or ""]
    named = [Field(where) for where in stated if where and not where.isdecimal()]
    fields = [*ANY_FIELDS, *named]
    grid = open_grid(file, fields, None)
    headers, skipped = list(grid.headers), 0
    # One usual name alone may be a word in a row of data.
    is_sure = grid.wanted.fit(headers)[1] > 1 and are_names(headers)
    is_named = {bare(each.name) for each in named} & {*map(bare, headers)}
    if grid.header_line is not None and not (is_sure or is_named):
        grid = open_grid(file, fields, None, headerless=True)
        headers, skipped = _header(list(islice(grid.records(), SAMPLE)))
    rows = partial(_rows, grid, headers, skipped)
    first = list(islice(rows(EventContext()), SAMPLE))
    return RecordSource(file, first, rows, headers, grid.wanted.fields[: len(ANY_FIELDS)])


def _header(rows: Sequence[NumberedCells]) -> tuple[list[str], int]:
    """The headers, if there are any, and the last line that holds no data."""
    filled = [row for row in rows if any(map(str.strip, row[1]))]
    body = list(dropwhile(lambda row: sum(bool(cell.strip()) for cell in row[1]) < 2, filled))
    if not body:
        return [], 0
    (line, top), *below = body
    if are_names(top) and any(_heads(cell, _column(below, n)) for n, cell in enumerate(top)):
        return list(top), line
    return [], line - 1


def _column(rows: Iterable[NumberedCells], place: int) -> list[str]:
    return [cells[place] for _, cells in rows if place < len(cells) and cells[place].strip()]


def _heads(cell: str, column: Sequence[str]) -> bool:
    """Whether it is a name above numbers or sentences."""
    is_name = 0 < len(cell.split()) < 3 and cell.strip()[-1] not in ".!?"
    unlike = sum(
        not are_names([each]) or len(each.split()) > 2 + (each[-1] != ".") for each in column
    )
    return is_name and unlike > 0.9 * len(column)


def _rows(
    grid: RawTable, headers: Sequence[str], skipped: int, context: EventContext
) -> Iterator[JsonRecord]:
    names, path = [header.strip() for header in headers], grid.wanted.file.path
    grid.rejected.clear()
    for line, cells in grid.records():
        if line <= skipped or (context.only is not None and line not in context.only):
            continue
        if names and any(map(str.strip, cells[len(names) :])):
            grid.rejected.append((line, f"{len(cells)} cells under {len(names)} headers"))
        elif any(map(str.strip, cells)) and cells != headers and not cells[0].startswith("```"):
            values = [_value(unguard(cell) if grid.guarded else cell) for cell in cells]
            row = dict(zip(names, values, strict=False))
            yield JsonRecord(line, line, row | {str(n): value for n, value in enumerate(values, 1)})
    context.rejected += [Rejected(path, line, f"{BAD_ROW}: {why}") for line, why in grid.rejected]


def _value(cell: str) -> object:
    """A cell may hold JSON, as a list does in Parquet."""
    if cell.startswith(('["', "[{", "[[", '{"', "[]")):
        with suppress(UnreadableError):
            return value_of(cell)
    return cell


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
