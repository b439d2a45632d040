"""What a command says after it has made or changed a session."""

import shlex
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from adjudica.base.errors import listing
from adjudica.base.text import plural
from adjudica.session.folder import Session, session_name
from adjudica.tasks.kinds import open_session
from adjudica_tui.console import out, say, warn

if TYPE_CHECKING:
    from adjudica.api.values import Result


def print_created(result: "Result") -> None:
    """Print what was read and made, the warnings, and who has what in any session."""
    from adjudica_tui.render.blocks import draw

    report = result.report
    # The last section of a session's result is its judges, which `announce` words for a terminal.
    sections = report.sections[:-1] if "session" in result else report.sections
    if "pairs" in result:
        out.print(draw(replace(report, sections=sections)))
    else:
        for section in sections:
            out.print(draw(section), "")
    warn(*result.warnings)
    if "session" in result:
        print_assignments(open_session(result["session"]))


def print_assignments(session: Session) -> None:
    """Print who has what, and the command that starts them off."""
    if not session.items:
        say(f"{session.path}: nothing is left to decide, so it can be exported as it is.")
        return
    total = plural(len(session.items), "item")
    say(f"{session.path}: {total}, {session.doubled:,} for two judges.")
    for judge in session.judges:
        items = session.items_of(judge)
        first = Counter(item.group for item in items if session.assignments[item.id][0] == judge)
        where = f" ({listing(first, 20)})" if first and len(session.groups) > 1 else ""
        second = len(items) - first.total()
        say(f"  {judge}: {first.total():,} as primary judge{where}, {second:,} as second")
    say(f"Start with: {judge_command(session, session.active_judges[0])}")


def judge_command(session: Session, judge: str) -> str:
    """Return the shell command with which a judge starts on a session."""
    return shlex.join(["adjudica", "judge", session_name(session.path), "--as", judge])
