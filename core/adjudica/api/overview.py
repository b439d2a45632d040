"""The team that a new session is given, and who has what in one."""

from collections.abc import Iterable

from adjudica.api.call import Call, listed
from adjudica.api.values import Data
from adjudica.base.errors import listing
from adjudica.reports.blocks import Cell, Report, Section, Table
from adjudica.session.create import Team
from adjudica.session.folder import Session, session_name

JUDGES = "Judges"


def overview(session: Session, summary: Report | None = None) -> Report:
    """Who has what in a session, after any summary of how it was made."""
    judges = {}
    for judge in session.judges:
        places = [team.index(judge) for team in session.assignments.values() if judge in team]
        judges[judge] = {"primary": places.count(0), "second": len(places) - places.count(0)}
    name, summary = session_name(session.path), summary or Report("", {}, [])
    data = {"session": name, "items": len(session.assignments), "double_judged": session.doubled}
    rows: list[list[Cell]] = [[judge, *own.values()] for judge, own in judges.items()]
    note = f"Models: {listing(session.machines)}." if session.machines else ""
    table = Table(name, ["Judge", "As primary judge", "As second"], rows, note)
    sections = [*summary.sections, Section(JUDGES, [table])]
    team = {"judges": judges, "machines": session.machines}
    return Report(summary.title, {**data, **team, **summary.data}, sections)


def team_of(
    call: Call, judges: Iterable[str], double: float, group: str | None, training: Data | None
) -> Team:
    return Team(listed(judges), float(double), group, call.optional_file(training, "training"))
