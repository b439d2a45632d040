"""What is kept from one report to the next must never show in a report."""

from itertools import pairwise

import pytest

from adjudica.reports.formats import to_json
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.ledger import Ledger
from adjudica.session.study import Tracker, load_study
from adjudica.tasks.curation.kind import CurationAnswer
from adjudica.tasks.kinds import open_session
from adjudica.tasks.results import full_report
from tests.support.kills import new_command
from tests.support.tasks import TASKS


@pytest.mark.parametrize("task", ["CAMEO events", "curation", "event curation"])
def test_a_session_that_is_followed_reports_as_one_that_is_opened_anew(cli, tmp_path, task):
    cli(*new_command(TASKS[task], tmp_path / "s", 3, ["ann"]))
    session = open_session("s")
    tracker = Tracker(session, Ledger(session))
    steps = [(item, TASKS[task].answer) for item in session.items]
    steps += [(item, CurationAnswer("1")) for item in session.items if "curation" in task]
    live, studies = [], []
    for item, answer in steps:
        store_decisions(session, [(item, "ann", answer)])
        tracker.refresh()
        live.append(to_json(full_report(tracker.study)))
        studies.append(load_study(open_session("s")))
    assert live == [to_json(full_report(study)) for study in studies]
    assert all(before != after for before, after in pairwise(live))
