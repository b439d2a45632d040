import pytest

import adjudica
from adjudica.base.errors import InputError
from adjudica.io.tables.rows import write_table
from adjudica.session import team
from adjudica.session.judging.desk import Desk
from adjudica.tasks.results import export_table
from tests.core.session.work import ANSWERS, judge, verdicts
from tests.support.sessions import event_session


def training_file(folder, count=10):
    """Every example is correct."""
    earlier = event_session(folder / "earlier", count, texts=[f"Old {n}" for n in range(count)])
    judge(earlier, "ann", "y" * count)
    table = export_table(earlier, "training")
    write_table(folder / "training.jsonl", table.columns, table.rows)
    return folder / "training.jsonl"


@pytest.fixture
def session(tmp_path):
    return event_session(tmp_path / "s", 4, training=training_file(tmp_path))


def practise(session, keys):
    """Say whether more practice is due afterwards."""
    with Desk(session, "ann") as desk:
        for key in keys:
            desk.practice.answer(desk.practice.due("01"), ANSWERS[key], 1)
        return desk.practice.due("01") is not None


def test_a_judge_moves_on_at_80_percent_and_practice_never_scores(session):
    assert practise(session, "nnnyyyyyyy")
    assert practise(session, "yyyyyyyyn")
    assert not practise(session, "n")
    assert verdicts(session) == {}
    [standing] = adjudica.report(session.path)["training"]
    assert (standing["round"], standing["agreed"], standing["passed"]) == (2, 8, True)


def test_a_sign_off_is_recorded_and_ends_practice(session):
    assert practise(session, "n")
    team.sign_off(session, "lead", "ann", ["01"])
    assert not practise(session, "")
    assert adjudica.report(session.path)["training"][0]["signed_off_by"] == "lead"


def test_an_example_never_gives_a_live_item_away(tmp_path):
    examples = training_file(tmp_path, 2)
    with pytest.raises(InputError, match="also an item of this session"):
        event_session(tmp_path / "s", 2, texts=["Old 0", "Old 1"], training=examples)
    assert not (tmp_path / "s").exists()
