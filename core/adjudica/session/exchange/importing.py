"""Taking in decisions made elsewhere: all rows or none."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import AdjudicaError, InputError
from adjudica.base.text import plural
from adjudica.io.cells import parse_boolean
from adjudica.io.common.tables import Field
from adjudica.io.files import File
from adjudica.io.tables.rows import read_rows
from adjudica.session.author import Author
from adjudica.session.folder import Session
from adjudica.session.kind import ImportRow, Kind
from adjudica.session.ledger import ALL_JOURNALS, IMPORTS
from adjudica.session.records import Answer, Decision, Item, stamp


class Imported(NamedTuple):
    """What became of the rows of an import."""

    added: int
    replaced: int
    unchanged: int
    without_verdict: int
    diagnostics: Sequence[Diagnostic] = ()


def import_decisions(
    session: Session, file: File, columns: Mapping[str, str] | None = None, judge: str | None = None
) -> Imported:
    """Validate every row of a table of verdicts, and then store them all in one write."""
    session.require_owner()
    judge = None if judge is None else session.judge_named(judge, or_machine=True)
    fields = [
        Field("item", ("item_id",), required=True),
        Field("judge"),
        Field("verdict", ("decision", "judgment", "judgement", "answer", "correct"), required=True),
        *map(Field, session.kind.details + session.kind.also_imported),
        Field("note", ("notes", "comment")),
    ]
    answers: dict[tuple[str, str], Answer] = {}
    blank, has_details = 0, False
    path = file.path
    for line, cells in read_rows(file, fields, columns):
        if not cells["verdict"]:
            blank += 1
            continue
        has_details |= any(cells[name] for name in session.kind.details)
        try:
            item, who = _parse_item_and_judge(session, cells, judge)
            answer = _parse_answer(session.kind, session.items[item], cells)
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
    diagnostics = [] if has_details else _diagnose_empty_columns(session.kind)
    return store_decisions(session, rows)._replace(without_verdict=blank, diagnostics=diagnostics)


def store_decisions(session: Session, decisions: Iterable[tuple[str, str, Answer]]) -> Imported:
    """Store (item id, judge, answer) triples in one write. Flags and unreplaced notes stay."""
    with Author(session, IMPORTS, "An import", [ALL_JOURNALS]) as author:
        records, replaced, unchanged = [], 0, 0
        part = None if session.kind.joins_parts else ""
        for item, judge, answer in decisions:
            old = author.ledger.answer(item, judge)
            answer = replace(answer, note=answer.note or old.note, flagged=old.flagged)
            if answer == old:
                unchanged += 1
                continue
            replaced += session.kind.finished(old)
            heads = [head.id for head in author.ledger.heads_of(item, judge, part)]
            new = stamp(session.id, judge)
            records.append(
                Decision(**new, item=item, answer=answer, supersedes=heads, action="import")
            )
        author.store(records)
    return Imported(len(records) - replaced, replaced, unchanged, 0)


def _parse_answer(kind: Kind[Any, Answer], item: Item, cells: ImportRow) -> Answer:
    if (yes := parse_boolean(cells["verdict"] or "")) is not None:
        cells = {**cells, **kind.expand_yes_no(item, yes, cells)}
    return kind.validate(item, replace(kind.parse(cells), note=cells["note"] or ""))


def _diagnose_empty_columns(kind: Kind[Any, Answer]) -> list[Diagnostic]:
    """Warn where parts are the whole answer, since a misnamed column would pass for no findings."""
    return [
        Diagnostic(
            "empty-column",
            f"No row has {name}, so each counts as read with none. If they are under another "
            f"header, import again with --column {name}=HEADER.",
            "--column",
        )
        for name in (kind.details if kind.joins_parts else ())
    ]


def _check_assigned_to(session: Session, path: Path, judge: str, items: Sequence[str]) -> None:
    """Refuse items that are mostly another's, which is the only sign of a wrong --judge."""
    assigned = {item.id for item in session.items_of(judge)}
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
    if item not in session.items:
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
