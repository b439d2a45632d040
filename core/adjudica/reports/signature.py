"""What a report was made from, so that anybody can tell whether another was made from the same."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePath

from adjudica.base.errors import listing
from adjudica.base.inputs import Input
from adjudica.base.version import __version__
from adjudica.reports.blocks import Cell, ReportPart, Table


def signature(
    settings: Mapping[str, object],
    inputs: Sequence[Input],
    unlisted: Collection[str] = (),
    **identity: str | int,
) -> ReportPart:
    """The JSON has all the settings, and the table those that are set and not `unlisted`."""
    head = {"version": __version__, **identity}
    rows: list[list[Cell]] = [[name.capitalize(), str(value)] for name, value in head.items()]
    listed = {k: v for k, v in settings.items() if k not in unlisted and v not in (None, [], {})}
    if listed:
        rows.append(["Settings", ", ".join(f"{k}={json.dumps(v)}" for k, v in listed.items())])
    files = [{"name": i.name, "file": PurePath(i.path).name, "sha256": i.sha256} for i in inputs]
    for name in dict.fromkeys(each.name for each in inputs):
        own = (f"{each['file']} {each['sha256'][:12]}" for each in files if each["name"] == name)
        rows.append([f"Input {name}", listing(own, 6)])
    table = Table("Signature", ["", "Value"], rows, "Each file is followed by its SHA-256's start.")
    return ReportPart({"signature": {**head, "settings": settings, "inputs": files}}, [table])
