"""Any table or JSON as records, in which a user's headers, numbers and paths can be looked up."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import dropwhile, islice
from typing import NamedTuple

from adjudica.base.errors import InputError, listing
from adjudica.io.cells import as_text, unescape_formula
from adjudica.io.common.envelopes import BATCH_ID, batch_service
from adjudica.io.common.event_lists import EventList, has_events, is_answer_key, list_events
from adjudica.io.common.events import BAD_ROW, EventContext, UnreadableError
from adjudica.io.common.json_records import (
    SAMPLE_RECORDS,
    Where,
    is_json,
    parse_cell,
    read_json_records,
    sample_records,
)
from adjudica.io.common.tables import (
    Field,
    NumberedCells,
    RawTable,
    header_key,
    inspect_hint,
    looks_like_header,
)
from adjudica.io.common.triples import (
    RELATIONSHIPS,
    TRIPLE_LISTS,
    edge_as_triple,
    find_triple_list,
    has_triples,
)
from adjudica.io.events.fields import ANY_FIELDS, LATER_ALIASES, SENT
from adjudica.io.events.sides import MarkedKey, SideView, marked_keys
from adjudica.io.files import File, JsonRecord
from adjudica.io.options import Layout, Side
from adjudica.io.tables.rows import open_raw_table
from adjudica.model.corpus import Rejected
from adjudica.model.event import DYAD

ANY_ROLE = "*"
"""The role whose path leads to arguments that name their own roles."""
_WHOLE_LINE = "@"
_LISTS = ("events", *TRIPLE_LISTS)
_DOCUMENT_KEYS = ("doc_id", "text", "sentence_number")
"""The fields that come from the record: an event's own "id" or "text" is not its document's."""
_TOTALS = re.compile(r"(?i)(grand )?totals?:?(\t[\s\d.,%]*)?")
"""A spreadsheet's last row, which would pass for a document with no events."""


class RecordSource(NamedTuple):
    """A table or a JSON file, seen as a sequence of records."""

    file: File
    first: Sequence[JsonRecord]
    """A sample from the start of the file."""
    all: Callable[[EventContext], Iterator[JsonRecord]]
    headers: Sequence[str] | None = None
    """A table's headers, which may be empty, or None for JSON. Column numbers are keys too."""
    fields: Sequence[Field] = ANY_FIELDS
    """The fields to look for, with the aliases that this format has for them."""
    marked: Mapping[str, MarkedKey] = {}
    """The keys that are one side's, where predictions stand beside gold."""

    def has_side(self, side: Side) -> bool:
        """Say whether some keys are marked as this side's."""
        return any(mark.side == side for mark in self.marked.values())


class EventsPath(NamedTuple):
    """The path from a record to its events."""

    where: Where
    is_legacy: bool
    must_answer: bool = False
    """Whether it leads to a model's response, which says nothing if it is blank."""


class _UsualName(Where):
    """A field under any of its usual names, since a model does not keep to one."""

    def __init__(self, stated: str, field: Field) -> None:
        super().__init__(stated)
        self.names = [header_key(name) for name in (field.name, *field.aliases)]

    def find(self, value: object) -> object:
        if not isinstance(value, dict) or self.stated in value:
            return super().find(value)
        by_name = {header_key(key): inner for key, inner in value.items()}
        return next((by_name[name] for name in self.names if name in by_name), None)


class _Edges(Where):
    """A graph's edges, seen as triples."""

    def find(self, value: object) -> object:
        edges = super().find(value)
        return [*map(edge_as_triple, edges)] if isinstance(edges, list) else edges


class FieldPath(NamedTuple):
    """Where one field or role is found."""

    where: Where
    in_event: bool = True

    def find(self, event: object, record: object) -> object:
        """Return the value in the event, or else that in its record."""
        value = self.where.find(event) if self.in_event and event is not record else None
        return self.where.find(record) if value is None else value


class FieldPaths(NamedTuple):
    """Where a file has its events, and their fields and roles."""

    events: EventsPath | None
    fields: Mapping[str, FieldPath]
    roles: Mapping[str, FieldPath]
    are_triples: bool = False


def open_records(file: File, layout: Layout) -> RecordSource:
    """Open a table or JSON file as records. Of predictions beside gold, the layout's side is seen.

    A user who says where the events, types or triggers are sees the records as they stand.
    """
    records = _with_late_answers(_open_whole_records(file, layout))
    rows = [record.value for record in records.first]
    records = records._replace(marked={} if file.is_legacy else marked_keys(rows))
    if not records.marked or layout.each or layout.columns.keys() & {"code", "trigger"}:
        return records
    paths = (*layout.columns.values(), *layout.roles.values())
    tops = {header_key(top) for path in paths for top in (path, re.split(r"[.\[]", path)[0])}
    keys = _all_keys(rows)
    stated = [key for key in keys if header_key(key) in tops]
    view = SideView.of(records.marked, keys, layout.side, stated)

    def seen(entries: Iterable[JsonRecord]) -> Iterator[JsonRecord]:
        return (entry._replace(value=view.apply(entry.value)) for entry in entries)

    return records._replace(first=[*seen(records.first)], all=lambda c: seen(records.all(c)))


def _open_whole_records(file: File, layout: Layout) -> RecordSource:
    """Open a file as records, and decide whether a table has a header."""
    usual = _usual_fields(file)
    if is_json(file):
        rows = partial(read_json_records, file)
        return RecordSource(file, sample_records(file), rows, fields=usual)
    stated = [*layout.columns.values(), *layout.roles.values(), layout.each or ""]
    stated_fields = [Field(where) for where in stated if where and not where.isdecimal()]
    fields = [*usual, *stated_fields]
    table = open_raw_table(file, fields, None)
    headers, skipped = list(table.headers), 0
    # One usual name alone may be a word in a row of data.
    is_sure = table.request.fit(headers)[1] > 1 and looks_like_header(headers)
    is_sure = is_sure or (not file.is_legacy and _has_later_names(headers))
    is_named = {header_key(field.name) for field in stated_fields} & {*map(header_key, headers)}
    if table.header_line is not None and not (is_sure or is_named):
        table = open_raw_table(file, fields, None, headerless=True)
        headers, skipped = _guess_header(list(islice(table.records(), SAMPLE_RECORDS)))
    rows = partial(_table_records, table, headers, skipped)
    first = list(islice(rows(EventContext()), SAMPLE_RECORDS))
    return RecordSource(file, first, rows, headers, table.request.fields[: len(ANY_FIELDS)])


def resolve_paths(records: RecordSource, layout: Layout) -> FieldPaths:
    """Decide where each field and role is: as the user says, or else under a usual name."""
    known = [field.name for field in records.fields if field.name not in ("arguments", "modifiers")]
    for name in layout.columns.keys() - known:
        remedy = f"FIELD is one of {listing(known, 8)}. For an argument, use --role {name}=WHERE."
        raise InputError(f"--column: there is no field {name!r}.", remedy=remedy)
    events_path = find_events_path(records, layout)
    pairs = sample_events(records, events_path)
    roles = {
        role: FieldPath(_resolve_header(where, records)) for role, where in layout.roles.items()
    }
    stated_fields = {
        name: FieldPath(_resolve_header(where, records)) for name, where in layout.columns.items()
    }
    taken = {path.where.stated for path in (*roles.values(), *stated_fields.values())}
    event_keys = _all_keys(event for event, record in pairs if event is not record)
    if not any(" " in as_text(Where(SENT).find(record)).strip() for _, record in pairs):
        taken |= {SENT}  # It is a number or a sentiment, and no sentence.
    # What the events have is found there, which leaves the record's key of that name free.
    record_keys = _all_keys(json_record.value for json_record in records.first)
    of_record = _match_usual_names(records.fields, record_keys, taken.difference(event_keys))
    of_event = _match_usual_names(records.fields, event_keys, taken)
    if any(listed.is_answer for listed, _ in _sample_lists(records, events_path)):
        usual = {field.name: field for field in records.fields}
        of_event = {name: _UsualName(at.stated, usual[name]) for name, at in of_event.items()}
    fields = {name: FieldPath(where) for name, where in (of_record | of_event).items()}
    fields |= {
        name: FieldPath(of_record[name], False) for name in _DOCUMENT_KEYS if name in of_record
    }
    if events_path and events_path.where.stated == _WHOLE_LINE and BATCH_ID in record_keys:
        fields["doc_id"] = FieldPath(Where(BATCH_ID), False)
    if roles:
        fields = {n: p for n, p in fields.items() if not n.startswith((*DYAD, "arguments"))}
    fields |= stated_fields
    is_other = roles or "code" in stated_fields or fields.keys() & {"trigger", "arguments", *DYAD}
    are_triples = not (is_other or records.file.is_legacy) and has_triples(e for e, _ in pairs)
    return FieldPaths(events_path, fields, roles, are_triples)


def check_paths(records: RecordSource, layout: Layout) -> None:
    """Refuse a path that leads nowhere. An expression may find its first value late, and passes."""
    options = {f"--role {role}={where}": where for role, where in layout.roles.items()}
    options |= {f"--column {name}={where}": where for name, where in layout.columns.items()}
    options |= {f"--each {layout.each}": layout.each} if layout.each else {}
    pairs = sample_events(records, find_events_path(records, layout))
    keys = _all_keys(value for pair in pairs for value in pair)
    for option, stated in options.items():
        where = _resolve_header(stated, records)
        if where.stated in keys or finds_any(records, layout, [stated]):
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
        raise records.file.error(f"{option} {cause}.", inspect_hint(records.file))


def find_events(record: object, path: EventsPath | None) -> EventList:
    """Return the events in a record, which with no `path` is itself one."""
    if path is None:
        return EventList([record])
    return list_events(path.where.find(record), path.is_legacy, path.must_answer)


def sample_events(records: RecordSource, path: EventsPath | None) -> list[tuple[object, object]]:
    """Return each event of the sample with its record. A record with no events stands for one."""
    lists = _sample_lists(records, path)
    return [(event, record) for listed, record in lists for event in listed.values or [record]]


def find_events_path(records: RecordSource, layout: Layout) -> EventsPath | None:
    """Return the path from a record to its events, or None if each record is an event."""
    is_legacy = records.file.is_legacy
    rows = [record.value for record in records.first if isinstance(record.value, dict)]
    if layout.each:
        where = _resolve_header(layout.each, records)
        is_mapped = layout.roles or layout.columns.keys() & {"code", "trigger", *DYAD}
        if where.stated == RELATIONSHIPS and not (is_mapped or is_legacy):
            where = _Edges(RELATIONSHIPS)
        return EventsPath(where, is_legacy, is_answer_key(where.stated))
    if any(isinstance(row.get("events"), list | dict) for row in rows):
        return EventsPath(Where("events"), is_legacy)
    if is_legacy:
        return None
    if any(map(batch_service, rows)):
        return EventsPath(Where(_WHOLE_LINE), is_legacy)
    if key := find_triple_list(rows):
        return EventsPath((_Edges if key == RELATIONSHIPS else Where)(key), is_legacy)
    return _find_answers(records, layout, _all_keys(rows))


def finds_any(records: RecordSource, layout: Layout, stated: Iterable[str]) -> bool:
    """Say whether any of these paths leads to a value in the first records."""
    pairs = sample_events(records, find_events_path(records, layout))
    paths = [FieldPath(_resolve_header(where, records)) for where in stated]
    return any(path.find(*pair) not in (None, []) for path in paths for pair in pairs)


def _find_answers(records: RecordSource, layout: Layout, keys: Sequence[str]) -> EventsPath | None:
    """Return the path to answers that hold events, unless each record is an event already."""
    named = {*_match_usual_names(records.fields, keys, set()), *layout.columns}
    is_event = named & {"trigger", "arguments"} or named >= {*DYAD} or "code" in layout.columns
    if is_event or layout.roles or has_triples([dict.fromkeys(keys, "")]):
        return None
    for key in sorted(keys, key=lambda key: key not in _LISTS):
        path = EventsPath(Where(key), False, is_answer_key(key))
        lists = _sample_lists(records, path) if key in _LISTS or path.must_answer else ()
        holds = has_triples if key in TRIPLE_LISTS else has_events
        if any(holds(listed.values) for listed, _ in lists):
            return path
    return _find_empty_answers(records)


def _find_empty_answers(records: RecordSource) -> EventsPath | None:
    """Return the path to answers of which none in the sample has an event, and some say `[]`."""
    keys = [] if records.file.is_legacy else _all_keys(entry.value for entry in records.first)
    for key in filter(is_answer_key, keys):
        path = EventsPath(Where(key), False, True)
        if not any(listed.values for listed, _ in _sample_lists(records, path)) and any(
            not listed.fault for listed, _ in _sample_lists(records, path)
        ):
            return path
    return None


def _with_late_answers(records: RecordSource) -> RecordSource:
    """Add later answers to a sample of empty ones, which cannot show where an event's parts are."""
    if len(records.first) < SAMPLE_RECORDS or not (path := _find_empty_answers(records)):
        return records

    def has_values(entry: JsonRecord) -> bool:
        with suppress(UnreadableError):
            return bool(find_events(entry.value, path).values)
        return False

    later = islice(filter(has_values, records.all(EventContext())), SAMPLE_RECORDS)
    return records._replace(first=[*records.first, *later])


def _sample_lists(
    records: RecordSource, path: EventsPath | None
) -> Iterator[tuple[EventList, object]]:
    for json_record in records.first:
        with suppress(UnreadableError):
            yield find_events(json_record.value, path), json_record.value


def _has_later_names(headers: Sequence[str]) -> bool:
    """Say whether a row names the parts of a triple, two sides, or a model's response."""
    rows = [dict.fromkeys(headers, "")]
    is_named = has_triples(rows) or marked_keys(rows) or any(map(is_answer_key, headers))
    return bool(is_named) and looks_like_header(headers)


def _usual_fields(file: File) -> list[Field]:
    later = {} if file.is_legacy else LATER_ALIASES
    return [Field(f.name, (*f.aliases, *later.get(f.name, ()))) for f in ANY_FIELDS]


def _guess_header(rows: Sequence[NumberedCells]) -> tuple[list[str], int]:
    """Return the headers, if there are any, and the last line that holds no data."""
    filled = [row for row in rows if any(map(str.strip, row[1]))]
    body = list(dropwhile(lambda row: sum(bool(cell.strip()) for cell in row[1]) < 2, filled))
    if not body:
        return [], 0
    (line, top), *below = body
    if looks_like_header(top) and any(
        _is_column_header(cell, _column_cells(below, n)) for n, cell in enumerate(top)
    ):
        return list(top), line
    return [], line - 1


def _column_cells(rows: Iterable[NumberedCells], place: int) -> list[str]:
    return [cells[place] for _, cells in rows if place < len(cells) and cells[place].strip()]


def _is_column_header(cell: str, column: Sequence[str]) -> bool:
    """Say whether a cell is a name above numbers or sentences."""
    is_name = 0 < len(cell.split()) < 3 and cell.strip()[-1] not in ".!?"
    unlike = sum(
        not looks_like_header([below]) or len(below.split()) > 2 + (below[-1] != ".")
        for below in column
    )
    return is_name and unlike > 0.9 * len(column)


def _table_records(
    table: RawTable, headers: Sequence[str], skipped: int, context: EventContext
) -> Iterator[JsonRecord]:
    names, path = [header.strip() for header in headers], table.file.path
    legacy_rules = table.file.options.legacy_rules
    table.rejected.clear()
    for line, cells in table.records():
        if line <= skipped or (context.only is not None and line not in context.only):
            continue
        if names and any(map(str.strip, cells[len(names) :])):
            table.rejected.append((line, f"{len(cells)} cells under {len(names)} headers"))
        elif not legacy_rules and _TOTALS.fullmatch("\t".join(cells).strip()):
            table.rejected.append((line, "totals in place of an event"))
        elif any(map(str.strip, cells)) and cells != headers and not cells[0].startswith("```"):
            values = [
                parse_cell(unescape_formula(cell) if table.escapes_formulas else cell, legacy_rules)
                for cell in cells
            ]
            row = dict(zip(names, values, strict=False))
            yield JsonRecord(line, line, row | {str(n): value for n, value in enumerate(values, 1)})
    context.rejected += [Rejected(path, line, f"{BAD_ROW}: {why}") for line, why in table.rejected]


def _resolve_header(stated: str, records: RecordSource) -> Where:
    """Return the user's path, matched to a header whatever its case, spaces and punctuation."""
    headers = [header.strip() for header in records.headers or ()]
    matches = [header for header in headers if header_key(header) == header_key(stated)]
    is_plain = stated.isdecimal() or stated in headers or "[" in stated
    return Where(stated if is_plain or not matches else matches[0])


def _all_keys(values: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(key for value in values if isinstance(value, dict) for key in value))


def _match_usual_names(
    fields: Sequence[Field], keys: Sequence[str], taken: set[str]
) -> dict[str, Where]:
    free = {header_key(key): key for key in reversed(keys) if key not in taken}
    paths = {}
    for field in fields:
        names = (header_key(name) for name in (field.name, *field.aliases))
        if key := next((free[name] for name in names if name in free), None):
            paths[field.name] = Where(key)
    return paths
