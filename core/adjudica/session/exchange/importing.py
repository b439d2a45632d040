"""Taking in decisions made elsewhere: all rows or none."""

import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from msgspec.structs import replace

from adjudica.base.errors import AdjudicaError, InputError
from adjudica.base.text import plural
from adjudica.io.files import File
from adjudica.session.author import Author
from adjudica.session.exchange.sheets import (
    Sheet,
    find_misnamed,
    form_shown,
    parse_answer,
    read_sheet,
    with_reason_as_note,
)
from adjudica.session.folder import Session
from adjudica.session.kind import ImportRow, Kind
from adjudica.session.ledger import ALL_JOURNALS, IMPORTS, Ledger
from adjudica.session.records import Answer, Change, Decision, stamp

_NO_COLUMN = "-"
"""The header by which --column says that no other column holds a field."""


class Imported(NamedTuple):
    """What became of the rows of an import."""

    added: int
    replaced: int
    unchanged: int
    without_verdict: int


def import_decisions(
    session: Session, file: File, columns: Mapping[str, str] | None = None, judge: str | None = None
) -> Imported:
    """Validate every row of a table of verdicts, and then store them all in one write."""
    session.require_owner()
    judge = None if judge is None else session.judge_named(judge, or_machine=True)
    stated = {name: header for name, header in (columns or {}).items() if header != _NO_COLUMN}
    kind, path, sheet = session.kind, file.path, read_sheet(file, session, stated)
    _check_columns(session, path, sheet, settled=(columns or {}).keys())
    ledger = Ledger(session)
    # A document's blank cell may be an oversight too, as it takes the place of all its events.
    doubtful = [
        name
        for name in kind.details
        if (kind.joins_parts or name in sheet.absent) and (columns or {}).get(name) != _NO_COLUMN
    ]
    answers: dict[tuple[str, str], Answer] = {}
    editions: dict[tuple[str, str], str] = {}
    for row in sheet.rows:
        line, cells = row.line, row.cells
        if not cells["verdict"]:
            continue
        try:
            item, who = _parse_item_and_judge(session, cells, judge)
            cells = with_reason_as_note(cells) if who in session.machines else cells
            shown, editions[item, who] = form_shown(session, item, row)
            answer = parse_answer(kind, shown, cells)
            if not row.shown.keys() - {"item"}:
                editions[item, who] = _edition_repeated(
                    ledger, item, who, answer, editions[item, who]
                )
            unstated = [name for name in doubtful if not cells[name]]
            answer = _keep_details(kind, answer, ledger.answer(item, who), unstated)
            if answers.setdefault((item, who), answer) != answer:
                raise InputError(
                    f"an earlier row gives {who} another verdict on {item}.",
                    remedy="Keep one of the two.",
                )
        except AdjudicaError as error:
            remedy = f"{error.remedy} Nothing was imported."
            raise InputError(error.problem, path=path, line=line, remedy=remedy) from None
    if not answers:
        raise InputError("no row has a verdict.", path=path, remedy="Fill in the verdict column.")
    if judge:
        _check_assigned_to(session, path, judge, [item for item, _ in answers])
    rows = ((item, who, answer) for (item, who), answer in answers.items())
    blank = sum(not row.cells["verdict"] for row in sheet.rows)
    return store_decisions(session, rows, editions)._replace(without_verdict=blank)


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
) -> Imported:
    """Store (item id, judge, answer) triples in one write. Flags and unreplaced notes stay.

    `editions` has those in which the offsets count, by item and judge, if not the session's.
    """
    with Author(session, IMPORTS, "An import", [ALL_JOURNALS]) as author:
        records, replaced, unchanged = [], 0, 0
        part = None if session.kind.joins_parts else ""
        for item, judge, answer in decisions:
            old = author.ledger.answer(item, judge)
            answer = replace(answer, note=answer.note or old.note, flagged=old.flagged)
            heads = [head.id for head in author.ledger.heads_of(item, judge, part)]
            record = Decision(
                **stamp(session.id, judge),
                item=item,
                answer=answer,
                supersedes=heads,
                action="import",
                edition=(editions or {}).get((item, judge), session.edition),
            )
            if author.ledger.carried(record).answer == old:
                unchanged += 1
                continue
            replaced += session.kind.finished(old)
            records.append(record)
        author.store(records)
    return Imported(len(records) - replaced, replaced, unchanged, 0)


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


def _parse_item_and_judge(session: Session, cells: ImportRow, judge: str | None) -> tuple[str, str]:
    item = (cells["item"] or "").lower()
    if item not in session.all_items:
        raise InputError(
            f"this session has no item {cells['item'] or ''!r}.",
            remedy="Take the ids from `adjudica export SESSION items`.",
        )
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
    return item, who
