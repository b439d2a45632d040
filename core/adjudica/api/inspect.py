"""Looking into a file."""

import dataclasses
from collections.abc import Mapping
from typing import Unpack

from msgspec.structs import replace

from adjudica.analyses.inspect.findings import Inspection, InspectRequest
from adjudica.analyses.inspect.identify import identify
from adjudica.analyses.inspect.report import inspect_session, report
from adjudica.api.arguments import checked
from adjudica.api.call import calling, listed
from adjudica.api.people import resolve, session_at
from adjudica.api.values import Data, FileReading, Result
from adjudica.io.options import DOCUMENTS
from adjudica.io.sources import MemorySource, source_path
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
    with calling(
        reading, sheets=sheets, documents=documents, each=each, columns=columns, roles=roles
    ) as call:
        file = call.source(path, "data")
        if session := session_at(file):
            people = resolve(call, source_path(file), "path").sources.items()
            works = {name: each.work for name, own in people for each in own if each.work}
            return call.result(report(str(file), inspect_session(open_session(session[0]), works)))
        given = call.options
        names = [*given.each, *(key.rpartition(":")[0] for key in (*given.columns, *given.roles))]
        layout = given.layout(next((name for name in names if name not in ("", DOCUMENTS)), ""))
        found = identify(InspectRequest(file, dataclasses.replace(layout, owner=""), given))
        if isinstance(file, MemorySource) or isinstance(given.documents, MemorySource):
            found = _for_memory(found)
        return call.result(report(str(file), found))


def _for_memory(found: Inspection) -> Inspection:
    """No command can name data in memory."""
    advice = found.advice
    if found.command:
        advice = 'Give it to `new_events`, with the keywords in "options".'
        advice = advice if found.kind == "events" else "Give it to `agree`."
        advice += " It needs `documents` too." * found.needs_documents
    return replace(found, advice=advice, command=None)
