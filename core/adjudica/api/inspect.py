"""Looking into a file, and drafting an ontology of its events."""

import dataclasses
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from adjudica.analyses.inspect.findings import Inspection, InspectRequest
from adjudica.analyses.inspect.identify import identify
from adjudica.analyses.inspect.report import inspect_session, inspection_report
from adjudica.api.call import as_list, open_call
from adjudica.api.options import (
    Columns,
    Documents,
    Each,
    Encoding,
    EventFiles,
    ExactIds,
    Force,
    IgnoreUnread,
    InspectedPath,
    Missing,
    OnProgress,
    OntologyOutput,
    Roles,
    Sheets,
)
from adjudica.api.people import resolve_people, session_at
from adjudica.api.public import public
from adjudica.api.values import Result
from adjudica.base.errors import InputError
from adjudica.base.progress import silent
from adjudica.base.text import plural
from adjudica.io.ontology import write_draft
from adjudica.io.options import DOCUMENTS
from adjudica.io.sources import MemorySource, source_path
from adjudica.model.ontology import name_key
from adjudica.reports.blocks import Cell, Report, Section, Table
from adjudica.sampling.roles import count_types, infer_ontology
from adjudica.sampling.scan import scan_files
from adjudica.tasks.kinds import open_session


@public
def inspect(
    path: InspectedPath,
    *,
    each: Each = None,
    columns: Columns = None,
    roles: Roles = None,
    documents: Documents = None,
    encoding: Encoding = None,
    sheets: Sheets = (),
    missing: Missing = None,
    exact_ids: ExactIds = False,
    ignore_unread: IgnoreUnread = False,
) -> Result:
    """Say what a file or session is, with its counts and its first events or spans.

    In the result, `options` holds the keywords with which `new_events` reads it, and `command` is a
    command to go on with. Data in memory has no command.
    """
    # Options copied from another command may name the one system that this file is.
    bare_sheets = [
        sheet if sheet.startswith(f"{DOCUMENTS}:") else sheet.rpartition(":")[2]
        for sheet in as_list(sheets or ())
    ]
    with open_call(locals(), sheets=bare_sheets) as call:
        file = call.source(path, "data")
        if session := session_at(file):
            people = resolve_people(call, source_path(file), "path").sources.items()
            works = {
                name: contribution.work
                for name, contributions in people
                for contribution in contributions
                if contribution.work
            }
            return call.result(
                inspection_report(str(file), inspect_session(open_session(session[0]), works))
            )
        given = call.options
        names = [*given.each, *(key.rpartition(":")[0] for key in (*given.columns, *given.roles))]
        layout = given.layout(next((name for name in names if name not in ("", DOCUMENTS)), ""))
        inspection = identify(InspectRequest(file, dataclasses.replace(layout, owner=""), given))
        if isinstance(file, MemorySource) or isinstance(given.documents, MemorySource):
            inspection = _for_memory(inspection)
        return call.result(inspection_report(str(file), inspection))


def _for_memory(inspection: Inspection) -> Inspection:
    """Advise a function in place of a command, which cannot name data in memory."""
    advice = inspection.advice
    if inspection.command:
        advice = 'Give it to `new_events`, with the keywords in "options".'
        advice = advice if inspection.kind == "events" else "Give it to `agree`."
        advice += " It needs `documents` too." * inspection.needs_documents
    return replace(inspection, advice=advice, command=None)


_SHOWN = 50


@public
def ontology(
    *events: EventFiles,
    output: OntologyOutput,
    force: Force = False,
    each: Each = None,
    columns: Columns = None,
    roles: Roles = None,
    encoding: Encoding = None,
    sheets: Sheets = (),
    missing: Missing = None,
    exact_ids: ExactIds = False,
    ignore_unread: IgnoreUnread = False,
    progress: OnProgress = silent,
) -> Result:
    """Write a TOML draft of the types and roles that some events have, with room for guidelines.

    Return the `events` and `roles` of each of the `types`.
    """
    path = Path(output).expanduser()
    with open_call(locals()) as call:
        files = [file for data in events for file in call.sources(data, "events")]
        call.check_outputs(path)
        if path.exists() and not force:
            remedy = "Choose another name, or replace it with --force."
            raise InputError("this exists, and may hold guidelines.", path=path, remedy=remedy)
        scans = scan_files({"events": files}, call.options, {}, progress)
        counts: Counter[str] = Counter()
        for name, count in count_types(scans).items():
            counts[name_key(name)] += count
        if not counts:
            raise InputError("there is no event here.", path=source_path(files[0]))
        draft = infer_ontology(scans, counts)
        write_draft(path, draft, counts)
        listed = [
            (c.code, counts[name_key(c.code)], [r.name for r in c.roles]) for c in draft.code_list
        ]
        rows: list[list[Cell]] = [
            [name, n, ", ".join(role_names)] for name, n, role_names in listed[:_SHOWN]
        ]
        note = f"The file has {plural(len(listed), 'type')}." if listed[_SHOWN:] else ""
        table = Table("", ["Type", "Events", "Roles"], rows, note)
        types = {name: {"events": n, "roles": role_names} for name, n, role_names in listed}
        doubts = [notice for scan in scans for notice in scan.context.diagnostics]
        report = Report("", {"types": types}, [Section("Types found", [table])])
        return call.result(report, doubts)
