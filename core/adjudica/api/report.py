"""A session's report. It is apart from the exports, so that it waits for no file format."""

from pathlib import Path

from adjudica.api.values import Result
from adjudica.session.study import load_study
from adjudica.tasks.kinds import open_session
from adjudica.tasks.results import full_report


def report(session: str | Path, *, half_credit: bool = False) -> Result:
    """Give a session's scores, agreement and progress, at any point of it.

    With `half_credit`, rulings are left out and a disagreement earns one half.
    """
    opened = open_session(session)
    opened.require_owner()
    return Result.of(full_report(load_study(opened), with_rulings=not half_credit))
