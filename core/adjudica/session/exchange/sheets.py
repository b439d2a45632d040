"""A table of verdicts as it was filled in: its rows, and whether a session already has them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from adjudica.base.errors import AdjudicaError, InputError
from adjudica.base.hashes import is_item_id
from adjudica.io.cells import as_cell, as_text, parse_boolean
from adjudica.io.common.tables import Field, header_key
from adjudica.io.files import File
from adjudica.io.options import ReadOptions
from adjudica.io.tables.rows import clean_rows, open_raw_table, table_writers
from adjudica.session.editions import FIRST_EDITION
from adjudica.session.exchange.exports import answer_row, item_columns
from adjudica.session.folder import Session
from adjudica.session.kind import ImportRow, Kind
from adjudica.session.ledger import Ledger, current_answer
from adjudica.session.records import Answer, Change, Item

_ITEM = Field("item", ("item_id",), required=True)
_VERDICT_HEADERS = ("decision", "judgment", "judgement", "answer", "correct")
_OWNERS_COLUMNS = ("judges", "systems", "annotators", "repeat_of", "prompt")
"""The columns that exports have beside a blind list's, and that no judge fills in."""
_VERDICT_WORDS = ("correct", "incorrect", "garbled", "match", "no-match", "coded", "done", "edited")
"""The words by which a column of verdicts is known where the session is not."""
_WORDS = re.compile(r"\w+")

Statement = tuple[str, str]
"""A field of an answer, with its value as a cell has it."""


class SheetRow(NamedTuple):
    """A row of a table of verdicts."""

    line: int
    cells: ImportRow
    added: Mapping[str, str]
    """The filled cells in the columns that neither an export writes nor an import reads."""
    shown: Mapping[str, str] = {}
    """In a session that was corrected, the cells that show the item, by an export's headers."""


class Sheet(NamedTuple):
    """A table of verdicts."""

    rows: Sequence[SheetRow]
    absent: Sequence[str]
    """The fields for which it has no column."""


def read_sheet(
    file: File,
    session: Session | None,
    columns: Mapping[str, str] | None = None,
    needs_verdict: bool = True,
    naming: Sequence[Field] = (),
) -> Sheet:
    """Read a table of verdicts on a session's items, which the fields `naming` may describe."""
    details = session.kind.details + session.kind.also_imported if session else ()
    explanations = {"reason", "explanation", "rationale"}.difference(details)
    fields = [
        _ITEM._replace(required=not naming),
        Field("judge"),
        Field("verdict", _VERDICT_HEADERS, required=needs_verdict),
        *map(Field, details),
        Field("note", ("notes", "comment", "comments", "remark", "remarks", *sorted(explanations))),
        *naming,
    ]
    table = open_raw_table(file, fields, columns)
    records = list(table.records())
    values = list(table.values()) if table.values else [cells for _, cells in records]
    exported = {*map(header_key, [*_OWNERS_COLUMNS, *(item_columns(session) if session else ())])}
    added = {
        place: header
        for place, header in enumerate(table.headers)
        if place not in table.places.values() and header_key(header) not in exported
    }
    names = item_columns(session) if session and session.editions else ()
    keys = {header_key(name): name for name in names}
    showing = {n: keys[key] for n, key in enumerate(map(header_key, table.headers)) if key in keys}
    rows = []
    for index, cells in clean_rows(table, enumerate(cells for _, cells in records)):
        others = ((added.get(n), as_text(value).strip()) for n, value in enumerate(values[index]))
        filled = {header: cell for header, cell in others if header is not None and cell}
        shown = {showing[n]: as_cell(v) for n, v in enumerate(values[index]) if n in showing}
        rows.append(SheetRow(records[index][0], cells, filled, shown))
    for index, reason in table.rejected:
        remedy = "Give every column a header, and put a cell that holds the separator in quotes."
        raise file.error(f"this row has {reason}.", remedy, records[index][0])
    return Sheet(rows, [field.name for field in fields if field.name not in table.places])


def parse_answer(kind: Kind[Any, Answer], item: Item, cells: ImportRow) -> Answer:
    """Return the answer in a row that has a verdict, or raise InputError."""
    if (yes := parse_boolean(cells["verdict"] or "")) is not None:
        cells = {**cells, **kind.expand_yes_no(item, yes, cells)}
    return kind.validate(item, replace(kind.parse(cells), note=cells["note"] or ""))


def with_reason_as_note(cells: ImportRow) -> ImportRow:
    """Take a model's `reason` for its note, unless it is one word, as a judge's would be."""
    if len((reason := cells.get("reason") or "").split()) < 2:
        return cells
    return {**cells, "reason": None, "note": cells["note"] or reason}


def form_shown(session: Session, name: str, row: SheetRow) -> tuple[Item, str]:
    """Return an item as a row shows it, and the edition in which the row's offsets so count.

    A sheet may have been exported before a correction. A row that does not tell is of the newest.
    """

    def is_shown(item: Item) -> bool:
        cells = {"text": item.text, **session.kind.columns(item)}
        # Letters and digits are what a spreadsheet leaves alone.
        return all(
            _WORDS.findall(as_cell(cells[column])) == _WORDS.findall(row.shown[column])
            for column in cells.keys() & row.shown.keys()
        )

    gone = session.withdrawn.get(name)
    newest = session.all_items[name], gone.edition if gone else session.edition
    if not (earlier := session.earlier_forms.get(name)):
        return newest
    return next((form for form in (newest, *earlier) if is_shown(form[0])), newest)


def find_misnamed(session: Session, sheet: Sheet, details: Sequence[str]) -> tuple[str, str] | None:
    """Return a detail of the verdicts, and the header of an unread column that seems to hold it.

    Such a column has valid values of the detail where the detail is blank. Each of them would
    change its verdict, or some would and the header resembles the detail's name.
    """
    rows = [row for row in sheet.rows if row.cells["verdict"] and _item_of(session, row)]
    for header in dict.fromkeys(header for row in rows for header in row.added):
        for detail in details:
            blank = [row for row in rows if header in row.added and not row.cells[detail]]
            try:
                changes = [_is_changed_by(session, row, detail, row.added[header]) for row in blank]
            except InputError:
                continue
            is_like = SequenceMatcher(None, header_key(header), header_key(detail)).ratio() >= 0.5
            if any(changes) and (is_like or all(changes)):
                return detail, header
    return None


def _is_changed_by(session: Session, row: SheetRow, detail: str, cell: str) -> bool:
    item = session.all_items[_item_of(session, row)]
    with_cell = parse_answer(session.kind, item, {**row.cells, detail: cell})
    try:
        return with_cell != parse_answer(session.kind, item, row.cells)
    except InputError:
        return True


def _item_of(session: Session, row: SheetRow) -> str:
    """Return the id of a row's item, or "" if the session has no such item."""
    return name if (name := (row.cells["item"] or "").lower()) in session.all_items else ""


def find_unimported(path: Path, session: Session | None, judge: str | None) -> int | None:
    """Return the line of a verdict or note in a file that the session has never had, if any.

    Rows that name no judge must be `judge`'s, or else all one person's, as only gold mixes them.
    """
    if path.suffix.lower() not in table_writers():
        return None
    # Any bytes are Latin-1, and the ids and verdicts are ASCII.
    file = File.at(path, ReadOptions(encoding="latin-1", sheets=["*"]))
    try:
        columns = _renamed_item_column(file)
        sheet = read_sheet(file, session, columns, needs_verdict=False)
    except AdjudicaError as error:
        return _line_of_damage(file, error)
    rows = list(_filled_rows(sheet, session))
    if not rows or not session or not session.is_owned:
        return rows[0].line if rows else None
    history = _History(session)
    people = [judge] if judge else [None] if _is_gold(rows[0]) else history.people
    lines = [
        next((row.line for row in rows if not history.has(row, person)), None) for person in people
    ]
    return None if None in lines else max(filter(None, lines))


def _renamed_item_column(file: File) -> dict[str, str]:
    """Return the header over the items' ids as --column would give it, unless it is a usual one."""
    with suppress(AdjudicaError):
        if open_raw_table(file, [_ITEM], None).places:
            return {}
    table = open_raw_table(file, [], None)
    rows = [cells for _, cells in islice(table.records(), None if table.values else 1)]
    first = next(table.values() if table.values else iter(rows), ())
    cells = zip(table.headers, first, strict=False)
    header = next((header for header, cell in cells if is_item_id(as_text(cell).strip())), None)
    return {"item": header} if header else {}


def _line_of_damage(file: File, error: AdjudicaError) -> int | None:
    """Return the line at which a table of items cannot be read, or None for any other file."""
    try:
        places = open_raw_table(file, [_ITEM], None).places
    except AdjudicaError:
        return None
    return (error.line or 1) if places else None


def _is_gold(row: SheetRow) -> bool:
    return "basis" in row.added


def _filled_rows(sheet: Sheet, session: Session | None) -> Iterator[SheetRow]:
    """Yield the rows that hold a note, or a verdict under whichever header a judge has put it."""
    kind = session.kind if session else None
    fields = ("verdict", "note", *(kind.details if kind else ()))

    def is_verdict(cell: str) -> bool:
        is_word = kind.is_verdict(cell.lower()) if kind else cell.lower() in _VERDICT_WORDS
        return is_word or (kind is not None and parse_boolean(cell) is not None)

    # Gold has columns of numbers, which would pass for a curator's verdicts.
    is_named = any(row.cells["verdict"] or _is_gold(row) for row in sheet.rows)
    for row in sheet.rows:
        unnamed = None if is_named else next(filter(is_verdict, row.added.values()), None)
        cells = {**row.cells, "verdict": row.cells["verdict"] or unnamed}
        # A training example has an "answer" too, and its "kind" tells it from a verdict.
        is_example = {"kind", "content"} <= row.added.keys()
        if not is_example and any(cells[field] for field in fields):
            yield row._replace(cells=cells)


class _History:
    """Every answer that a session's people have had, including those that they changed later."""

    def __init__(self, session: Session) -> None:
        self._session, self._ledger = session, Ledger(session)
        self._records = self._ledger.records
        self._chains: dict[str, dict[str, list[Change]]] = defaultdict(lambda: defaultdict(list))
        for record in sorted(self._records.values(), key=attrgetter("at")):
            if isinstance(record, Change):
                self._chains[record.item][record.chain.casefold()].append(record)
        self.people: list[str | None] = [*session.judges, *session.machines]

    def has(self, row: SheetRow, person: str | None) -> bool:
        """Return whether all that a row says was said by its judge, else `person`, else anyone."""
        if row.added.get("id") in self._records:
            return True
        if not (name := _item_of(self._session, row)):
            return False
        kind, chains, who = self._session.kind, self._chains[name], row.cells["judge"] or person
        fields = ("verdict", *kind.details, "note")
        answers = (
            answer
            for chain in ([chains[who.strip().casefold()]] if who else chains.values())
            for answer in self._states(chain)
        )
        known = {entry for answer in answers for entry in _statements(answer_row(kind, answer))}
        if _statements({field: row.cells[field] for field in fields}) <= known:
            return True
        if not row.cells["verdict"]:
            return False
        try:
            answer = parse_answer(kind, self._session.all_items[name], row.cells)
        except InputError:
            return False
        return _statements(answer_row(kind, answer)) <= known

    def _states(self, chain: Sequence[Change]) -> Iterator[Answer]:
        """Yield each answer that a chain has given, in each edition."""
        for edition in (FIRST_EDITION, *(edition.id for edition in self._session.editions)):
            heads: list[Change] = []
            for record in chain:
                heads = [head for head in heads if head.id not in record.supersedes]
                heads.append(self._ledger.carried(record, edition))
                yield current_answer(self._session.kind, heads)


def _statements(row: Mapping[str, object]) -> set[Statement]:
    """Return a row's filled cells. Notes count by their ASCII, as their encoding is not known."""
    notes = as_text(row["note"]).encode("ascii", "ignore").decode().split(" / ")
    cells = [(name, as_cell(value)) for name, value in row.items() if name != "note"]
    cells += (("note", note.strip()) for note in notes)
    return {(name, cell) for name, cell in cells if cell}
