"""Sample sessions."""

from typing import Literal

from adjudica.api.call import counts
from adjudica.api.overview import overview
from adjudica.api.values import Result
from adjudica.base.errors import InputError, listing
from adjudica.demo import sessions
from adjudica.session.folder import HOME
from adjudica.tasks.kinds import open_session

_BUILDERS = {
    "events": sessions.build_events,
    "roles": sessions.build_roles,
    "spans": sessions.build_spans,
    "curation": sessions.build_curation,
    "coding": sessions.build_coding,
}


def new_demo(
    kind: Literal["events", "roles", "spans", "curation", "coding", "files"] = "events",
) -> Result:
    """Make a session on made-up text under sessions/, unless it is there. Its judge is "you".

    "files" makes none, but copies the demos' inputs to demo-files/.
    """
    if kind == "files":
        return Result.of(
            counts(
                "Demo files",
                {"folder": str(sessions.FOLDER), "files": ", ".join(sessions.copy_out())},
            )
        )
    if kind not in _BUILDERS:
        remedy = f"Use one of {listing([*_BUILDERS, 'files'])}."
        raise InputError(f"There is no demo {kind!r}.", remedy=remedy)
    path = HOME / ("demo" if kind == "events" else f"demo-{kind}")
    return Result.of(overview(open_session(path) if path.exists() else _BUILDERS[kind](path)))
