"""Sample sessions."""

from adjudica import demo
from adjudica.api.call import counts, overview
from adjudica.api.options import DemoKind
from adjudica.api.public import public
from adjudica.api.values import Result
from adjudica.session.folder import HOME
from adjudica.tasks.kinds import open_session

_BUILDERS = {
    "events": demo.build_events,
    "roles": demo.build_roles,
    "spans": demo.build_spans,
    "curation": demo.build_curation,
    "coding": demo.build_coding,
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
                {"folder": str(demo.FOLDER), "files": ", ".join(demo.copy_sample_files())},
            )
        )
    path = HOME / ("demo" if kind == "events" else f"demo-{kind}")
    return Result.of(overview(open_session(path) if path.exists() else _BUILDERS[kind](path)))
