"""Looking into a file."""

import dataclasses
from collections.abc import Mapping
from typing import Unpack

from msgspec.structs import replace

from adjudica.analyses.inspect.findings import Inspection, InspectRequest
from adjudica.analyses.inspect.identify import identify
from adjudica.analyses.inspect.report import inspect_session, report
from adjudica.api.arguments import checked
from adjudica.api.call import Call, calling, listed
from adjudica.api.options import event_options
from adjudica.api.people import resolve
from adjudica.api.values import Data, FileReading, Result
from adjudica.sampling.options import DOCUMENTS
from adjudica.session.folder import named_session
from adjudica.tasks.kinds import open_session


@checked
def inspect(
    path: Data,
    *,
    each: str | Mapping[str, str] | None = None,
    columns: Mapping[str, str | int] | None = None,
    roles: Mapping[str, str | int] | None = None,
    documents: Data | None = None,
    **reading: Unpack[FileReading],
) -> Result:
    """Say what a file or session is, with its counts, its first events or spans, and how to go on.

    "options" holds the keywords with which `new_events` reads it. Data in memory has no "command".
    """
    # Options copied from another command may name the one system that this file is.
    sheets = [
        each if each.startswith(f"{DOCUMENTS}:") else each.rpartition(":")[2]
        for each in listed(reading.get("sheets") or ())
    ]
    with calling({**reading, "sheets": sheets}) as call:
        file = call.one(path, "data")
        if session := named_session(file):
            people = resolve(call, file, "path").sources.items()
            works = {name: each.work for name, own in people for each in own if each.work}
            return call.result(report(str(file), inspect_session(open_session(session[0]), works)))
        given = event_options(call, documents=documents, each=each, columns=columns, roles=roles)
        names = [*given.each, *(key.rpartition(":")[0] for key in (*given.columns, *given.roles))]
        layout = given.layout(next((name for name in names if name not in ("", DOCUMENTS)), ""))
        found = identify(
            InspectRequest(
                file,
                dataclasses.replace(layout, owner=""),
                given.documents,
                given.document_columns(),
                reading.get("encoding"),
                sheets,
                call.tables.missing,
            )
        )
        return call.result(report(call.relabelled(str(file)), _for_memory(call, found)))


def _for_memory(call: Call, found: Inspection) -> Inspection:
    """No command can name data in memory."""
    if not call.held:
        return found
    faults = [replace(fault, file=call.relabelled(fault.file)) for fault in found.set_aside]
    advice = found.advice
    if found.command:
        advice = 'Give it to `new_events`, with the keywords in "options".'
        advice = advice if found.kind == "events" else "Give it to `agree`."
        advice += " It needs `documents` too." * found.needs_documents
    return replace(found, set_aside=faults, advice=advice, command=None)
