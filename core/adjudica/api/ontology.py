"""Drafting an ontology."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

from adjudica.api.arguments import checked
from adjudica.api.call import calling
from adjudica.api.values import Data, FilePath, FileReading, Result
from adjudica.base.errors import InputError
from adjudica.base.outputs import check_outputs
from adjudica.base.progress import Progress, silent
from adjudica.base.text import counted
from adjudica.io.ontology import write_draft
from adjudica.io.sources import paths_among, source_path
from adjudica.model.ontology import name_key
from adjudica.reports.blocks import Cell, Report, Section, Table
from adjudica.sampling.roles.loading import count_types, found_ontology
from adjudica.sampling.roles.scan import scan_files

_SHOWN = 50


@checked
def ontology(
    *events: Data,
    output: FilePath,
    each: str | None = None,
    columns: Mapping[str, str | int] | None = None,
    roles: Mapping[str, str | int] | None = None,
    progress: Progress = silent,
    **reading: Unpack[FileReading],
) -> Result:
    """Write a TOML draft of the types and roles that some events have, with room for guidelines.

    The result has the "events" and "roles" of each of the "types".
    """
    path = Path(output).expanduser()
    with calling(reading, each=each, columns=columns, roles=roles) as call:
        files = [file for data in events for file in call.sources(data, "events")]
        check_outputs([path], paths_among(files))
        if path.exists():
            remedy = "Choose another name, or delete it."
            raise InputError("this exists, and may hold guidelines.", path=path, remedy=remedy)
        scans = scan_files({"events": files}, call.options, {}, progress)
        counts: Counter[str] = Counter()
        for name, count in count_types(scans).items():
            counts[name_key(name)] += count
        if not counts:
            raise InputError("there is no event here.", path=source_path(files[0]))
        found = found_ontology(scans, counts)
        write_draft(path, found, counts)
        listed = [
            (c.code, counts[name_key(c.code)], [r.name for r in c.roles]) for c in found.code_list
        ]
        rows: list[list[Cell]] = [[name, n, ", ".join(own)] for name, n, own in listed[:_SHOWN]]
        note = f"The file has {counted(len(listed), 'type')}." if listed[_SHOWN:] else ""
        table = Table("", ["Type", "Events", "Roles"], rows, note)
        types = {name: {"events": n, "roles": own} for name, n, own in listed}
        doubts = [notice for scan in scans for notice in scan.context.diagnostics]
        report = Report("", {"types": types}, [Section("Types found", [table])])
        return call.result(report, doubts)
