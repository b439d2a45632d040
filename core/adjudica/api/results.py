"""Taking results out of a session, and decisions into it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Unpack, cast, get_args

from adjudica.api.arguments import check_choice, checked
from adjudica.api.call import calling, path_of
from adjudica.api.values import Data, FilePath, FileReading, Result, Rows
from adjudica.base.errors import InputError, listing
from adjudica.io.tables.rows import write_table
from adjudica.session.exchange import importing
from adjudica.session.exchange.archive import write_archive
from adjudica.session.exchange.exports import check_session_output, of_coder
from adjudica.session.folder import Session
from adjudica.session.results import ExportTable
from adjudica.session.study import load_study
from adjudica.tasks.curation.kind import CurationKind
from adjudica.tasks.kinds import open_session
from adjudica.tasks.results import sheet

What = Literal[
    "items",
    "decisions",
    "history",
    "gold",
    "training",
    "archive",
    "corpus",
    "corrections",
    "events",
    "spans",
]
_ONLY_ENDING = {"training": ".jsonl", "events": ".jsonl", "spans": ".jsonl", "archive": ".zip"}


def export(
    session: str | Path,
    what: What,
    *,
    output: FilePath | None = None,
    judge: str | None = None,
    coder: str | None = None,
    format: str | None = None,
    unresolved: Literal["refuse", "drop"] = "refuse",
) -> Rows:
    """Give a session's rows, and write them to any `output`. An archive is only written.

    `judge` narrows items, which are then blind, or decisions. `coder` narrows actors' gold.
    A coding session's "events" or "spans" are those of `judge`, or else the settled ones.
    A curated corpus is written in the format that came in, or in `format`. Its rows say where
    each span came from, and are written beside it.
    """
    if what not in get_args(What):
        remedy = f"Use one of {listing(get_args(What))}."
        raise InputError(f"There is no table {what!r}.", remedy=remedy)
    if judge and what not in ("items", "decisions", "events", "spans"):
        remedy = "--judge goes with items, decisions, events or spans, and not with --history."
        raise InputError("These options do not go together.", remedy=remedy)
    check_choice("unresolved", unresolved, ["refuse", "drop"])
    if what != "corpus" and (format or unresolved != "refuse"):
        remedy = "--format and --unresolved go with corpus. A table's ending says its format."
        raise InputError("These options do not go together.", remedy=remedy)
    path, ending = path_of(output), _ONLY_ENDING.get(what)
    if path and ending and path.suffix.lower() != ending:
        raise InputError(f"{what} is written as {ending}.", path=path, remedy="Change the ending.")
    opened = open_session(session)
    if path:
        check_session_output(opened, path)
    if what == "archive":
        if not path:
            raise InputError("An archive is a file.", remedy='Give output="session.zip".')
        write_archive(opened, path)
        return Rows()
    if what == "corpus":
        return _rows(_corpus(opened, path, format and format.lower(), unresolved))
    table = (_coded if what in ("events", "spans") else sheet)(opened, what, judge)
    table = of_coder(table, coder) if path or coder else table
    if path:
        write_table(path, table.columns, table.rows, name=what)
    return _rows(table)


def _corpus(
    session: Session, path: Path | None, form: str | None, unresolved: Literal["refuse", "drop"]
) -> ExportTable:
    from adjudica.tasks.curation.report import write_gold
    from adjudica.tasks.curation.scores import CurationStudy

    session.require_owner()
    if not isinstance(session.kind, CurationKind):
        remedy = "`export gold` writes this session's settled verdicts."
        raise InputError("Only a curation session has a corpus.", remedy=remedy)
    if not path:
        raise InputError("A corpus is a file or a folder.", remedy='Give output="gold".')
    beside = path.resolve().with_name(f"{path.resolve().name}.provenance.csv")
    check_session_output(session, beside)
    study = cast(CurationStudy, load_study(session))
    table, notices = write_gold(study, path, form, unresolved)
    write_table(beside, table.columns, table.rows, name="provenance")
    notices += [table.notice, f"Where each {session.kind.noun} came from is in {beside.name}."]
    return table._replace(notice="\n".join(filter(None, notices)))


def _coded(session: Session, what: str, coder: str | None) -> ExportTable:
    from adjudica.tasks.coding.gold import CodingStudy
    from adjudica.tasks.coding.report import documents

    session.require_owner()
    return documents(cast(CodingStudy, load_study(session)), what, coder)


def _rows(table: ExportTable) -> Rows:
    rows = Rows(map(dict, table.rows))
    rows.notice = table.notice
    return rows


@checked
def import_decisions(
    session: str | Path,
    file: Data,
    *,
    judge: str | None = None,
    columns: Mapping[str, str] | None = None,
    **reading: Unpack[FileReading],
) -> Result:
    """Take in a table of item, judge and verdict: all rows or none.

    With a `judge`, all rows are theirs and need not say so.
    The result counts the rows that were added, replaced, unchanged and without a verdict.
    """
    with calling(reading) as call:
        done = importing.import_decisions(
            open_session(session), call.file(file, "file"), columns, judge
        )
        numbers = {name: n for name, n in done._asdict().items() if name != "diagnostics"}
        return call.counts("Rows", numbers, done.diagnostics)
