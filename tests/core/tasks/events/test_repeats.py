"""A new system's items, hidden among old ones to judge again."""

import pytest

import adjudica
from adjudica.session.folder import FORMAT
from adjudica.session.study import load_study
from tests.core.tasks.events.studies import NO, YES, Event
from tests.core.tasks.events.test_unfinished import judge, number, report_of, waiting
from tests.support.worlds import World


@pytest.fixture
def extended(tmp_path):
    world = World(tmp_path, 1, 0, {"04": (400, 0.5)})
    world.new("a", per_code="all")
    return world.extended("b")


def test_a_third_of_what_is_left_to_judge_is_old_and_comes_at_any_time(extended):
    left = waiting(extended)
    old = [place for place, item in enumerate(left) if item.text.endswith("a.")]
    assert (len(left), len(old)) == (600, 200)
    assert 80 < sum(place < 300 for place in old) < 120
    assert extended.manifest.format == FORMAT


def test_repeats_enter_neither_credit_nor_agreement_nor_the_gold(extended):
    adjudica.team_add(extended.path, "bo")
    session = extended.latest()
    repeats = [item for item in waiting(session) if item.id in session.key.repeats]
    for name in ("ann", "bo"):
        judge(session, repeats, lambda _: False, name)
    found = adjudica.report(session.path)
    assert found["systems"]["a"]["precision"]["value"] == 1
    assert found["agreement"]["percent"]["n"] == 0
    assert len(adjudica.export(session.path, "gold")) == 400
    assert len(adjudica.export(session.path, "decisions")) == 800
    rows = [row for row in adjudica.export(session.path, "items") if row["repeat_of"]]
    assert {(*row["systems"], row["text"]) for row in rows} == {
        ("a", item.text) for item in repeats
    }


def test_a_stricter_judge_is_named_and_taken_off_the_difference(extended):
    adjudica.team_add(extended.path, "bo")
    session = extended.latest()
    judge(session, waiting(session), lambda text: number(text) % 10, "bo")
    found = adjudica.report(session.path)
    test = found["comparisons"][0]
    assert found["systems"]["b"]["precision"]["value"] == pytest.approx(0.9)
    assert abs(test["difference"]["value"]) < 0.04 < test["judging_shift"]
    assert test["p"] > 0.05
    assert "a's went more to ann and b's went more to bo" in found["cautions"][0]
    assert abs(found["relative_yield"][0]["ratio"]["value"] - 1) < 0.04


def test_repeats_do_not_measure_a_judge_who_had_none_of_them(extended):
    adjudica.team_add(extended.path, "bo")
    session = extended.latest()
    judge(session, [i for i in waiting(session) if i.id in session.key.repeats], lambda _: True)
    judge(session, waiting(session), lambda text: number(text) % 10, "bo")
    found = adjudica.report(session.path)
    assert (found["ranking"]["settled"], found["ranking"]["obstacle"]) == (False, "judges")
    assert "No repeated item measures that" in found["cautions"][0]


def test_a_second_addition_is_referred_back_to_the_first_judging(tmp_path):
    world = World(tmp_path, 1, 0, {"04": (400, 0.5)})
    world.events["c"] = [each._replace(text=each.text[:-2] + "c.") for each in world.events["b"]]
    world.new("a", per_code="all")
    session = world.extended("b")
    judge(session, waiting(session), lambda text: number(text) % 5)
    adjudica.extend(session.path, systems=world.rows("c"))
    judge(session := session.latest(), waiting(session), lambda text: number(text) % 5)
    overall = [
        test for test in adjudica.report(session.path)["comparisons"] if test["code"] == "all"
    ]
    assert [test["difference"]["value"] for test in overall] == pytest.approx([0] * 3, abs=0.05)


def test_in_rounds_an_added_system_comes_among_the_old_items_that_wait(tmp_path):
    world = World(tmp_path, 1, 0, {"04": (400, 0.5)})
    world.events["c"] = [each._replace(text=each.text[:-2] + "c.") for each in world.events["b"]]
    session = world.new("ab", per_code="all", order="rounds")
    judge(session, waiting(session)[:200], lambda _: True)
    adjudica.extend(session.path, systems=world.rows("c"))
    assert 30 < sum(item.text.endswith("c.") for item in waiting(session.latest())[:100]) < 60


def test_nothing_is_repeated_before_judging_begins(tmp_path):
    world = World(tmp_path, 1, 0, {"04": (40, 0.5)})
    session = world.new("a")
    adjudica.extend(session.path, systems=world.rows("b"))
    session = load_study(session).session
    assert (len(session.items), session.key.repeats) == (80, {})


def test_judges_who_split_the_systems_between_them_leave_the_ranking_open(tmp_path):
    drawn = [Event("A", "04", (YES,))] * 40 + [Event("B", "04", (None, NO))] * 40
    found = report_of(tmp_path, drawn)
    assert found["judge_confounds"] == [
        {"systems": ["A", "B"], "judges": [["ann"], ["bo"]], "measured": False}
    ]
    assert found["ranking"]["obstacle"] == "judges"
