"""Every task, and a session of several versions, as format 3 wrote them."""

import json
import shutil
from pathlib import Path

import pytest

import adjudica
from adjudica.session.judge_links import issue_secrets
from adjudica.tasks.kinds import open_session
from tests.stored.make import contents, decide, folder_of, weekly_top_up
from tests.support.tasks import TASKS

STORED = Path(__file__).with_name("format-3")
SESSIONS = sorted(
    path.parent.parent.name for path in STORED.glob("*/batches/0001") if (path / "key").is_dir()
)
STORED_TASKS = [task for task in TASKS if folder_of(task) in SESSIONS]


@pytest.fixture(autouse=True)
def expected(cli, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    return json.loads(Path("expected.json").read_text("utf-8"))


def test_there_is_a_session_of_each_task_that_the_format_had():
    assert len({open_session(name).manifest.kind for name in SESSIONS}) == 9


@pytest.mark.parametrize("session", SESSIONS)
def test_a_session_opens_whole(cli, expected, session):
    assert "is sound" in cli("check", session).out
    found, stored = contents(session), expected[session]
    for table in ("items", "history"):
        for row, stored_row in zip(found[table], stored[table], strict=True):
            assert row.items() >= stored_row.items()
    assert {path: found["values"][path] for path in stored["values"]} == pytest.approx(
        stored["values"]
    )


@pytest.mark.parametrize("task", STORED_TASKS)
def test_its_judges_can_finish(task):
    for judge in ("ann", "bo"):
        decide(folder_of(task), judge, TASKS[task].answer, 99)
    judges = adjudica.report(folder_of(task))["progress"]["judges"]
    assert [(judge["decided"] > 0, judge["left"]) for judge in judges.values()] == [(True, 0)] * 2


def test_a_top_up_and_a_new_version_find_the_same_events(expected):
    with pytest.warns(adjudica.AdjudicaWarning, match="v2 was not topped up"):
        assert weekly_top_up() == expected["top-up"]


def test_a_packet_is_merged():
    assert adjudica.merge("weekly", "packet")["records"] > 0
    assert adjudica.report("weekly")["progress"]["judges"]["ann"]["left"] == 0


def test_a_link_goes_on_working():
    stored = Path("weekly/batches/0001/key/links/judge-ann.txt").read_text("ascii")
    assert issue_secrets(open_session("weekly")) == {"ann": stored}
