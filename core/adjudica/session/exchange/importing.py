"""Taking in decisions made elsewhere: all rows or none."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, cast

from msgspec.structs import replace

from adjudica.base.errors import AdjudicaError, InputError
from adjudica.base.text import plural
from adjudica.io.common.tables import Field
from adjudica.io.files import File
from adjudica.session.author import Author
from adjudica.session.exchange.sheets import (
    Sheet,
    SheetRow,
    find_misnamed,
    form_shown,
    parse_answer,
    read_sheet,
    with_reason_as_note,
)
from adjudica.session.folder import Session
from adjudica.session.kind import ImportRow, Kind
from adjudica.session.ledger import ALL_JOURNALS, IMPORTS, Ledger
from adjudica.session.records import MATCHED_IMPORT, Answer, Change, Decision, stamp

_NO_COLUMN = "-"
"""The header by which --column says that no other column holds a field."""


class Imported(NamedTuple):
    """What became of the rows of an import."""

    added: int
    replaced: int
    unchanged: int
    without_verdict: int = 0
    without_item: int = 0
    """Rows whose event is no item of the session."""
    ambiguous: int = 0
    """Rows that fit several items, or that contradict another which fits their item as well."""


class Candidates(NamedTuple):
    """The items that fit a row's description."""

    items: Sequence[str]
    looseness: int
    """How far the wording differs, from 0."""


class Lookup(Protocol):
    """Finds the item of a row that has no id of this session's."""

    @property
    def fields(self) -> Sequence[Field]:
        """The columns that describe an item."""

    def find(self, cells: ImportRow) -> Candidates | None:
        """Return the items that fit a row, or None if it describes none."""

    def restate(self, cells: ImportRow, item: str) -> ImportRow:
        """Return a row's answer in the terms of the item that was found for it."""


def import_decisions(
    session: Session,
    file: File,
    columns: Mapping[str, str] | None = None,
    judge: str | None = None,
    lookup: Lookup | None = None,
) -> Imported:
    """Validate every row of a table of verdicts, and then store them all in one write."""
    session.require_owner()
    judge = None if judge is None else session.judge_named(judge, or_machine=True)
    stated = {name: header for name, header in (columns or {}).items() if header != _NO_COLUMN}
    sheet = read_sheet(file, session, stated, naming=lookup.fields if lookup else ())
    if {"item", "doc_id"} <= {*sheet.absent} or {"item", "code"} <= {*sheet.absent}:
        sheet = read_sheet(file, session, stated)  # This asks for the column of items.
    _check_columns(session, file.path, sheet, settled=(columns or {}).keys())
    verdicts = _Verdicts(session, sheet, columns or {}, judge, lookup)
    if not (filled := [row for row in sheet.rows if row.cells["verdict"]]):
        raise file.error("no row has a verdict.", "Fill in the verdict column.")
    for row in filled:
        try:
            verdicts.add(row)
        except AdjudicaError as error:
            remedy = f"{error.remedy} Nothing was imported."
            raise file.error(error.problem, remedy, row.line) from None
    if verdicts.without_item == len(filled):
        remedy = "Check that the document ids, and the wording of the events, are the session's."
        raise file.error("no row has the id, or the document and event, of an item here.", remedy)
    if judge:
        _check_assigned_to(session, file.path, judge, [item for item, _ in verdicts.by_id])
    found = dict(verdicts.settle_found())
    rows = ((item, who, answer) for (item, who), answer in (found | verdicts.by_id).items())
    # Sessions with one seed give an event one id, so a known id does not show whose row it is.
    by_id = verdicts.by_id.keys()
    matched = found.keys() | by_id if verdicts.has_foreign_ids else found.keys() - by_id
    return store_decisions(session, rows, verdicts.editions, matched)._replace(
        without_verdict=len(sheet.rows) - len(filled),
        without_item=verdicts.without_item,
        ambiguous=verdicts.ambiguous,
    )


class _Verdicts:
    """The answers in a table, by item and judge."""

    def __init__(
        self,
        session: Session,
        sheet: Sheet,
        columns: Mapping[str, str],
        judge: str | None,
        lookup: Lookup | None,
    ) -> None:
        self._session, self._judge, self._lookup = session, judge, lookup
        self._ledger, kind = Ledger(session), session.kind
        # A document's blank cell may be an oversight too, as it takes the place of all its events.
        self._doubtful = [
            name
            for name in kind.details
            if (kind.joins_parts or name in sheet.absent) and columns.get(name) != _NO_COLUMN
        ]
        self._found: dict[tuple[str, str], list[tuple[tuple[bool, int], Answer]]] = defaultdict(
            list
        )
        self.by_id: dict[tuple[str, str], Answer] = {}
        self.editions: dict[tuple[str, str], str] = {}
        self.without_item = self.ambiguous = 0
        self.has_foreign_ids = False

    def add(self, row: SheetRow) -> None:
        """Take a row that has a verdict, or raise InputError."""
        cells = row.cells
        if (item := (cells["item"] or "").lower()) in self._session.all_items:
            if not self._may_judge(cells, item):
                remedy = "Give the model's name as the judge, or leave out the row."
                raise InputError(f"{item} was drawn for a model, and for no person.", remedy=remedy)
            who, answer = self._parse(item, row)
            if self.by_id.setdefault((item, who), answer) != answer:
                problem = f"an earlier row gives {who} another verdict on {item}."
                raise InputError(problem, remedy="Keep one of the two.")
        elif self._lookup and (found := self._lookup.find(cells)):
            self.has_foreign_ids |= bool(item)
            self._add_found(row, found, self._lookup)
        else:
            remedy = "Take the ids from `adjudica export SESSION items`."
            remedy += " Or give each row its doc_id and its event." * bool(self._lookup)
            raise InputError(f"this session has no item {cells['item'] or ''!r}.", remedy=remedy)

    def _add_found(self, row: SheetRow, found: Candidates, lookup: Lookup) -> None:
        cells = row.cells
        if len(items := [i for i in found.items if self._may_judge(cells, i)]) == 1:
            who, answer = self._parse(items[0], row._replace(cells=lookup.restate(cells, items[0])))
            # A repeat earned no credit where it was judged, so it yields to the first verdict.
            rank = bool(cells.get("repeat_of")), found.looseness
            self._found[items[0], who].append((rank, answer))
        elif items:
            self.ambiguous += 1
        else:
            self.without_item += 1

    def settle_found(self) -> Iterator[tuple[tuple[str, str], Answer]]:
        """Yield the answer of the rows that fit each item best, and count those that conflict."""
        for key, rows in self._found.items():
            closest = min(rank for rank, _ in rows)
            answers = [answer for rank, answer in rows if rank == closest]
            if len({answer.judgment for answer in answers}) == 1:
                yield key, answers[0]
            else:
                self.ambiguous += len(answers)

    def _may_judge(self, cells: ImportRow, item: str) -> bool:
        session = self._session
        return (
            session.is_for_people(item)
            or _parse_judge(session, cells, self._judge) in session.machines
        )

    def _parse(self, item: str, row: SheetRow) -> tuple[str, Answer]:
        session, who = self._session, _parse_judge(self._session, row.cells, self._judge)
        cells = with_reason_as_note(row.cells) if who in session.machines else row.cells
        shown, edition = form_shown(session, item, row)
        answer = parse_answer(session.kind, shown, cells)
        if not row.shown.keys() - {"item"}:
            edition = _edition_repeated(self._ledger, item, who, answer, edition)
        self.editions[item, who] = edition
        unstated = [name for name in self._doubtful if not cells[name]]
        return who, _keep_details(session.kind, answer, self._ledger.answer(item, who), unstated)


def _edition_repeated(ledger: Ledger, item: str, who: str, answer: Answer, default: str) -> str:
    """Return the edition of a judge's answer that a row repeats, as an old export of it does."""
    written = (cast(Change, ledger.records[head.id]) for head in ledger.heads_of(item, who, ""))
    same = (record.edition for record in written if record.answer.judgment == answer.judgment)
    is_current = ledger.answer(item, who).judgment == answer.judgment
    # Finishing a reopened document again can repeat the answer from before its correction.
    return default if is_current or ledger.session.kind.joins_parts else next(same, default)


def store_decisions(
    session: Session,
    decisions: Iterable[tuple[str, str, Answer]],
    editions: Mapping[tuple[str, str], str] | None = None,
    matched: Container[tuple[str, str]] = (),
) -> Imported:
    """Store (item id, judge, answer) triples in one write. Flags and unreplaced notes stay.

    `editions` has those in which the offsets count, by item and judge, if not the session's.
    `matched` has the item and judge of those that were given outside this session's queues.
    """
    with Author(session, IMPORTS, "An import", [ALL_JOURNALS]) as author:
        records, added, replaced, unchanged = [], 0, 0, 0
        part = None if session.kind.joins_parts else ""
        for item, judge, answer in decisions:
            old = author.ledger.answer(item, judge)
            answer = replace(answer, note=answer.note or old.note, flagged=old.flagged)
            heads, is_matched = author.ledger.heads_of(item, judge, part), (item, judge) in matched
            record = Decision(
                **stamp(session.id, judge),
                item=item,
                answer=answer,
                supersedes=[head.id for head in heads],
                action=MATCHED_IMPORT if is_matched else "import",
                edition=(editions or {}).get((item, judge), session.edition),
            )
            if is_same := author.ledger.carried(record).answer == old:
                unchanged += 1
            elif session.kind.finished(old):
                replaced += 1
            else:
                added += 1
            # Even an equal verdict must mark its item, or the rest would be no random sample.
            if not is_same or (is_matched and all(head.action != MATCHED_IMPORT for head in heads)):
                records.append(record)
        author.store(records)
    return Imported(added, replaced, unchanged)


def _check_columns(session: Session, path: Path, sheet: Sheet, settled: Collection[str]) -> None:
    """Refuse a table in which a part of the verdicts would go unread for its header."""
    kind = session.kind
    if misnamed := find_misnamed(session, sheet, [n for n in kind.details if n not in settled]):
        detail, header = misnamed
        raise InputError(
            f"the column {header!r} seems to hold the {detail}, and would not be read.",
            path=path,
            remedy=f"If it does, give --column {shlex.quote(f'{detail}={header}')}. If not, give "
            f"--column {detail}={_NO_COLUMN}. Nothing was imported.",
        )
    for detail in kind.details if kind.joins_parts else ():
        if detail in sheet.absent and detail not in settled:
            raise InputError(
                f"there is no column for {detail}, so every document would count as having none.",
                path=path,
                remedy=f"Say which it is with --column {detail}=HEADER, or that they have none "
                f"with --column {detail}={_NO_COLUMN}. Nothing was imported.",
            )


def _keep_details(kind: Kind, answer: Answer, old: Answer, unstated: Sequence[str]) -> Answer:
    """Return the old verdict if a row only repeats it, and refuse a row that would weaken it."""
    if answer.verdict != old.verdict and not kind.joins_parts:
        return answer
    lost = {
        name: getattr(old, name)
        for name in unstated
        if getattr(answer, name) in (None, ()) and getattr(old, name) not in (None, ())
    }
    if not lost:
        return answer
    if (kept := replace(answer, **lost)).judgment == old.judgment and not kind.joins_parts:
        return kept
    name = next(iter(lost))
    raise InputError(
        f"this row has no {name}, and would erase what the session has.",
        remedy=f"Fill it in, or name its column with --column {name}=HEADER. To erase it, "
        + ("write []." if kind.joins_parts else f"give --column {name}={_NO_COLUMN}."),
    )


def _check_assigned_to(session: Session, path: Path, judge: str, items: Sequence[str]) -> None:
    """Refuse items that are mostly another's, which is the only sign of a wrong --judge."""
    assigned = {item.id for item in session.items_of(judge)} | session.withdrawn.keys()
    n_unassigned = sum(item not in assigned for item in items)
    if 2 * n_unassigned > len(items):
        raise InputError(
            f"{n_unassigned:,} of these {plural(len(items), 'item')} are not {judge}'s.",
            path=path,
            remedy=f"Check the name. If {judge} did judge them, say so in a judge column, and "
            "leave out --judge. Nothing was imported.",
        )


def _parse_judge(session: Session, cells: ImportRow, judge: str | None) -> str:
    if not (name := cells["judge"] or judge):
        remedy = (
            "Fill in a judge column, or give --judge NAME. An export made with --history cannot "
            "be imported."
        )
        raise InputError("this verdict has no judge.", remedy=remedy)
    who = session.judge_named(name, or_machine=True)
    if judge not in (None, who):
        remedy = "Leave out --judge, or that row."
        raise InputError(f"this verdict is {who}'s, and --judge says {judge}.", remedy=remedy)
    return who
