from collections import Counter

import pytest

from adjudica.base.errors import AdjudicaError
from adjudica.session import team
from adjudica.session.judging.desk import Desk
from tests.core.session.work import ANSWERS, judge, verdicts
from tests.support.sessions import event_session


@pytest.fixture
def session(tmp_path):
    return event_session(tmp_path / "s", 200, ["ann", "bo"], double=0.1, strata=4)


def doubled(session):
    return {item for item, judges in session.assignments.items() if len(set(judges)) == 2}


def test_each_code_has_one_primary_judge_and_a_tenth_has_a_second(session):
    primaries = {(item.group, session.assignments[item.id][0]) for item in session.items.values()}
    assert Counter(name for _, name in primaries) == {"ann": 2, "bo": 2}
    assert set(Counter(session.items[item].group for item in doubled(session)).values()) == {5}


def test_raising_the_double_share_keeps_what_was_assigned(session):
    raised = team.raise_double(session, 0.3)
    assert doubled(session) < doubled(raised)
    assert len(doubled(raised)) == 60
    with pytest.raises(AdjudicaError, match="only be raised"):
        team.raise_double(raised, 0.2)


def test_a_hand_over_moves_undecided_items_and_keeps_decisions(session):
    judge(session, "ann", "yny")
    before, hers = verdicts(session), len(session.items_of("ann"))
    after = team.hand_over(team.add_judge(session, "cy"), "ann", "cy")
    assert verdicts(after) == before
    assert (len(after.items_of("ann")), len(after.items_of("cy"))) == (3, hers - 3)
    assert len(doubled(after)) == 20


def test_a_judge_at_work_loses_nothing_to_a_hand_over(session):
    with Desk(session, "ann") as desk:
        team.hand_over(session, "ann", "bo")
        desk.decide(ANSWERS["y"], 1)
        assert (desk.item, desk.left) == (None, 0)
    assert list(verdicts(session).values()) == ["correct"]


def test_two_changes_at_once_cannot_overwrite_each_other(session):
    team.add_judge(session, "cy")
    with pytest.raises(AdjudicaError, match="changed by another command"):
        team.add_judge(session, "di")


@pytest.mark.parametrize("name", ["../../up", "a/b", "Zoë 李", ".", "imports"])
def test_any_name_keeps_its_journal_inside_the_session(tmp_path, name):
    session = event_session(tmp_path / "s", 2, [name])
    judge(session, name, "y")
    assert verdicts(session) == {("i0", name): "correct"}
    assert {path.parent for path in tmp_path.rglob("*.jsonl")} == {session.journals}
