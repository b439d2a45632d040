"""The supervisor's desk, in a real pseudo-terminal."""

import pytest

from adjudica.session.exchange.importing import store_decisions
from adjudica.session.judging.desk import Desk
from adjudica.session.study import load_study
from adjudica.tasks.curation.kind import CurationAnswer
from adjudica.tasks.kinds import open_session
from adjudica.tasks.results import full_report
from tests.core.session.work import judge
from tests.support.sessions import event_session, word
from tests.support.tasks import TASKS
from tests.support.terminal import ADJUDICA, Terminal


@pytest.fixture
def session(cli, tmp_path):
    return event_session(tmp_path / "s", 10, ["ann", "bo"], double=1)


def opened(session, command, name):
    return Terminal([ADJUDICA, command, session.path, "--as", name])


def test_the_dashboard_follows_two_judges_and_equals_the_report(cli, session):
    with (
        opened(session, "review", "lead") as desk,
        opened(session, "judge", "ann") as ann,
        opened(session, "judge", "bo") as bo,
    ):
        desk.wait_for("Nothing is judged yet")
        for terminal, keys in ((ann, "yyyny"), (bo, "nyyn")):
            terminal.wait_for(word(0))
            terminal.send(keys)
            terminal.wait_for(word(len(keys)))
        desk.wait_for("5/10 judged · 1 to rule on")
        report = cli("report", session.path).out.splitlines()
        for row in [line for line in report if line.startswith("secret-")][:2]:
            assert "%" in row
            desk.wait_for(row.strip())
        desk.send("\t")
        desk.wait_for("Overall precision")
        assert "Examples" not in desk.text


def test_a_finished_curation_of_events_shows_its_f1_and_then_the_parts(cli, tmp_path):
    task, path = TASKS["event curation"], tmp_path / "s"
    kind, *arguments = task.inputs(tmp_path, 3)
    cli("new", kind, path, *arguments, "--judge=ann")
    session = open_session(path)
    store_decisions(session, [(item, "ann", CurationAnswer("1")) for item in session.items])
    study = load_study(session)
    preview, whole = full_report(study, preview=True), full_report(study)
    assert (preview.is_preview, whole.is_preview) == (True, False)
    assert whole.data == preview.data | {"events": whole.data["events"]}
    assert full_report(study, preview=True) == whole
    with Terminal([ADJUDICA, "review", path, "--as", "lead"], (120, 50)) as desk:
        desk.wait_for("The gold is finished")
        desk.send("\t\t")
        desk.wait_for("Parts of events against the gold")
        desk.settle()
        assert "Scoring" not in desk.text


def test_the_queue_is_blind_and_one_key_rules(session):
    with Desk(session, "ann") as desk:
        desk.annotate("[/b] <script>", 1)
    judge(session, "ann", "yyy")
    judge(session, "bo", "nyn")
    with opened(session, "review", "lead") as desk:
        desk.wait_for("2 to rule on")
        desk.send("r")
        for part in ("“[/b] <script>”", word(0), "ann: correct", "bo: incorrect"):
            desk.wait_for(part)
        assert "secret-" not in desk.text
        desk.send("ycDenied.\rnug")
        desk.wait_for("Ruled: garbled")
        desk.wait_for("Nothing is waiting")
        desk.send("/item7x\rn")
        desk.wait_for("Ruled: incorrect")
    outcomes = load_study(session).outcomes
    rulings = {name: outcome.ruling.verdict for name, outcome in outcomes.items() if outcome.ruling}
    assert rulings == {"i0": "correct", "i2": "garbled", "i7": "incorrect"}
    assert outcomes["i2"].ruling.note == "Denied."
