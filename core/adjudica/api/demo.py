"""Sample sessions."""

from adjudica.api.call import counts, overview
from adjudica.api.options import DemoKind
from adjudica.api.public import public
from adjudica.api.values import Result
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


@public
def new_demo(kind: DemoKind = "events") -> Result:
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
    path = HOME / ("demo" if kind == "events" else f"demo-{kind}")
    return Result.of(overview(open_session(path) if path.exists() else _BUILDERS[kind](path)))
