"""Sample sessions."""

from typing import Literal

from adjudica.api.overview import overview
from adjudica.api.values import Result
from adjudica.base.errors import InputError, listing
from adjudica.demo import coding, events, roles, spans
from adjudica.session.folder import HOME
from adjudica.tasks.kinds import open_session

_BUILDERS = {
    "events": events.build,
    "roles": roles.build,
    "spans": spans.build,
    "curation": spans.build_curation,
    "coding": coding.build,
}


def new_demo(kind: Literal["events", "roles", "spans", "curation", "coding"] = "events") -> Result:
    """Make a session on made-up text under sessions/, unless it is there. Its judge is "you"."""
    if kind not in _BUILDERS:
        raise InputError(f"There is no demo {kind!r}.", remedy=f"Use one of {listing(_BUILDERS)}.")
    path = HOME / ("demo" if kind == "events" else f"demo-{kind}")
    return Result.of(overview(open_session(path) if path.exists() else _BUILDERS[kind](path)))
