"""Taking results out of a session, and decisions into it."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal, cast

from adjudica.api.call import as_list, open_call, path_of
from adjudica.api.options import (
    Columns,
    CorpusFormat,
    DecisionTable,
    Encoding,
    ExportCoder,
    ExportJudge,
    ExportKind,
    ExportOutput,
    Force,
    ImportJudge,
    LoneDocuments,
    Missing,
    SessionName,
    Sheets,
    UnresolvedSites,
    Without,
)
from adjudica.api.outputs import check_outputs, check_outside_sessions
from adjudica.api.public import public
from adjudica.api.values import Result, Rows
from adjudica.base.errors import InputError
from adjudica.io.spans.format_choice import PROVENANCE
from adjudica.io.tables.rows import write_table
from adjudica.session.exchange import importing
from adjudica.session.exchange.archive import write_archive
from adjudica.session.exchange.exports import select_coder
from adjudica.session.folder import Session
from adjudica.session.results import ExportTable
from adjudica.session.study import load_study
from adjudica.tasks.curation.kind import CurationKind
from adjudica.tasks.events.kind import EventKind
from adjudica.tasks.events.lookup import EventLookup
from adjudica.tasks.kinds import open_session
from adjudica.tasks.results import export_table

_ONLY_ENDING = {"training": ".jsonl", "events": ".jsonl", "spans": ".jsonl", "archive": ".zip"}
_BLIND = ("training", "events", "spans")
"""The tables that say nobody's name or verdict, and so need not be kept from judges."""


@public
def export(
    session: SessionName,
    what: ExportKind,
    *,
    output: ExportOutput = None,
    judge: ExportJudge = None,
    coder: ExportCoder = None,
    format: CorpusFormat = None,
    without: Without = (),
    unresolved: UnresolvedSites = "refuse",
    lone_documents: LoneDocuments = False,
    force: Force = False,
) -> Rows:
    """Return a session's rows as dictionaries, and write them to any `output`.

    An archive is only written. A coding session's "events" or "spans" are those of `judge`, or else
    the settled ones. A curated "corpus" is written in the format that came in; its rows say where
    each span came from, and are written beside it.
    """
    if judge and what not in ("items", "decisions", "events", "spans"):
        remedy = "--judge goes with items, decisions, events or spans, and not with --history."
        raise InputError("These options do not go together.", remedy=remedy)
    kinds = [kind.lower() for kind in as_list(without)]
    if what != "corpus" and (format or kinds or unresolved != "refuse"):
        remedy = (
            "--format, --without and --unresolved go with corpus. A table's ending says its format."
        )
        raise InputError("These options do not go together.", remedy=remedy)
    path, ending = path_of(output), _ONLY_ENDING.get(what)
    if path and ending and path.suffix.lower() != ending:
        raise InputError(f"{what} is written as {ending}.", path=path, remedy="Change the ending.")
    opened = open_session(session)
    if lone_documents and not (
        what in ("corpus", "gold") and isinstance(opened.kind, CurationKind)
    ):
        raise InputError("--lone-documents goes with the corpus or gold of a curation session.")
    if what == "corpus":
        form = format and format.lower()
        return _rows(_corpus(opened, path, form, kinds, unresolved, lone_documents, force))
    check_outputs([path], [opened.path], force=force, judge=judge)
    if what == "archive":
        if not path:
            raise InputError("An archive is a file.", remedy='Give output="session.zip".')
        write_archive(opened, path)
        return Rows()
    if lone_documents:
        table = _gold_with_lone(opened)
    else:
        table = (_coded if what in ("events", "spans") else export_table)(opened, what, judge)
    table = select_coder(table, coder) if path or coder else table
    if path:
        is_blind = bool(judge) or what in _BLIND
        write_table(path, table.columns, table.rows, name=what, private=not is_blind)
    return _rows(table)


def _corpus(
    session: Session,
    path: Path | None,
    form: str | None,
    without: Collection[str],
    unresolved: Literal["refuse", "drop"],
    with_lone: bool,
    force: bool,
) -> ExportTable:
    from adjudica.tasks.curation.report import write_gold
    from adjudica.tasks.curation.scores import CurationStudy

    session.require_owner()
    if not isinstance(session.kind, CurationKind):
        remedy = "`export gold` writes this session's settled verdicts."
        raise InputError("Only a curation session has a corpus.", remedy=remedy)
    if not path:
        raise InputError("A corpus is a file or a folder.", remedy='Give output="gold".')
    beside = path.resolve().with_name(f"{path.resolve().name}{PROVENANCE}")
    check_outside_sessions(path, [session])
    # A folder is never replaced unless it is empty.
    check_outputs([None if path.is_dir() else path, beside], [session.path], force=force)
    study = cast(CurationStudy, load_study(session))
    table, notices = write_gold(study, path, form, without, unresolved, with_lone)
    write_table(beside, table.columns, table.rows, name="provenance", private=True)
    notices += [table.notice, f"Where each {session.kind.noun} came from is in {beside.name}."]
    return table._replace(notice="\n".join(filter(None, notices)))


def _gold_with_lone(session: Session) -> ExportTable:
    from adjudica.tasks.curation.report import provenance
    from adjudica.tasks.curation.scores import CurationStudy

    return provenance(cast(CurationStudy, load_study(session)), with_lone=True)


def _coded(session: Session, what: str, coder: str | None) -> ExportTable:
    from adjudica.tasks.coding.gold import CodingStudy
    from adjudica.tasks.coding.report import documents

    session.require_owner()
    return documents(cast(CodingStudy, load_study(session)), what, coder)


def _rows(table: ExportTable) -> Rows:
    rows = Rows(map(dict, table.rows))
    rows.notice = table.notice
    return rows


@public
def import_decisions(
    session: SessionName,
    file: DecisionTable,
    *,
    judge: ImportJudge = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheets: Sheets = (),
    missing: Missing = None,
) -> Result:
    """Take in decisions that were made elsewhere: all rows or none.

    A row with no known `item` is found by its document and its event. Return the counts of rows
    `added`, `replaced`, `unchanged`, `without_verdict`, `without_item` and `ambiguous`.
    """
    with open_call(locals()) as call:
        opened, table = open_session(session), call.file(file, "file")
        lookup = EventLookup(opened, opened.kind) if isinstance(opened.kind, EventKind) else None
        imported = importing.import_decisions(opened, table, call.options.columns, judge, lookup)
        return call.counts("Rows", imported._asdict())
