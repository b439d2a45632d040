"""Figures that are read before the last verdict."""

import json
from itertools import cycle, groupby

import pytest

import adjudica
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.folder import FORMAT
from adjudica.session.judging.desk import Desk
from adjudica.session.study import load_study
from adjudica.tasks.events.report.results import score
from tests.core.tasks.events.studies import NO, YES, Event, events, study_of
from tests.support.worlds import World


def report_of(path, drawn, *populations, **settings):
    return adjudica.report(study_of(path, drawn, *populations, **settings).session.path)


def judge(session, items, right, name="ann"):
    """`right` decides by an item's text."""
    store_decisions(session, [(each.id, name, YES if right(each.text) else NO) for each in items])


def number(text):
    return int(text.split()[2])


def waiting(session):
    done = load_study(session).outcomes
    return [item for item in session.items.values() if item.id not in done]


def judge_in_shares(session, count=None, **tenths):
    """Of every ten of a system's next items, so many are right."""
    verdicts = {
        name: cycle([n * 3 % 10 < right for n in range(10)]) for name, right in tenths.items()
    }
    judge(session, waiting(session)[:count], lambda text: next(verdicts[text[-2]]))


def test_half_a_session_in_document_order_counts_the_rest_both_ways(tmp_path):
    drawn = (
        events("A", "04", 85, 15) + events("B", "04", 20, 80) + events("AB", "04", undecided=100)
    )
    found = report_of(tmp_path, drawn, order="document")
    system = found["systems"]["A"]
    assert (system["provisional"], system["random_sample"]) == (True, False)
    assert system["precision"]["low"] < 0.425 < 0.925 < system["precision"]["high"]
    assert system["precision"]["covered"] == system["population_covered"] == 0.5
    assert found["answer"][0].startswith("So far A is right")
    assert [test["p"] for test in found["comparisons"]] == [None, None]
    assert not found["ranking"]["settled"]


def test_items_left_for_later_count_both_ways_but_those_not_reached_do_not(tmp_path):
    session = World(tmp_path, 1, 0, {"04": (400, 0.5)}).new("ab", per_code=200)
    reached = list(session.items.values())[:200]
    judge(session, [each for each in reached if number(each.text) % 2], lambda _: True)
    skipping = adjudica.report(session.path)
    assert skipping["systems"]["a"]["precision"]["low"] < 0.6
    assert skipping["comparisons"][0]["p"] is None
    judge(session, reached, lambda text: number(text) % 2)
    found = adjudica.report(session.path)
    precision = found["systems"]["a"]["precision"]
    assert (precision["high"] - precision["low"] < 0.25, "covered" in precision) == (True, False)
    assert found["comparisons"][0]["p"] > 0.05


@pytest.fixture
def skipping(tmp_path):
    """Of two equal systems, the judge has left all the wrong events of one for later."""
    session = World(tmp_path, 1, 0, {"04": (400, 0.5)}).new("ab", per_code=200)
    easy = [i for i in session.items.values() if i.text.endswith("a.") or number(i.text) % 2]
    judge(session, easy, lambda text: number(text) % 2)
    return session


@pytest.mark.filterwarnings("ignore:With one judge left")
def test_skipped_items_still_count_both_ways_after_a_hand_over(skipping):
    before = adjudica.report(skipping.path)
    adjudica.team_add(skipping.path, "bo")
    adjudica.team_hand_over(skipping.path, giver="ann", taker="bo")
    after = adjudica.report(skipping.path)
    assert (after["systems"], after["ranking"]) == (before["systems"], before["ranking"])
    assert not after["ranking"]["settled"]


def test_a_giver_who_goes_on_as_second_judge_has_skipped_nothing(tmp_path):
    session = World(tmp_path, 1, 0, {"04": (400, 0.5)}).new("ab", per_code=200)
    judge(session, waiting(session)[:100], lambda _: True)
    adjudica.team_add(session.path, "bo")
    adjudica.team_hand_over(session.path, giver="ann", taker="bo", codes=["04"])
    adjudica.team_double(session.path, 0.3)
    judge(session := session.latest(), session.items_of("ann"), lambda _: True)
    found = adjudica.report(session.path)["systems"]["a"]
    assert (found["provisional"], found["random_sample"]) == (True, True)


def test_the_forecast_counts_the_skipped_items_that_keep_a_ranking_open(skipping):
    ranking, left = adjudica.report(skipping.path)["ranking"], waiting(skipping)
    assert ranking["obstacle"] == "not at random"
    assert len(left) / 5 < ranking["more_judgments"] < len(left)
    judge(skipping, left[: ranking["more_judgments"] + 10], lambda _: True)
    assert adjudica.report(skipping.path)["ranking"]["settled"]


def test_one_skipped_item_does_not_keep_a_clear_ranking_open(tmp_path):
    session = World(tmp_path, 1, 0, {"04": (400, 0.5)}).new("ab", per_code=200)
    judge(session, list(session.items.values())[1:100], lambda text: text.endswith("b."))
    assert adjudica.report(session.path)["ranking"] == {
        "order": ["b", "a"],
        "settled": True,
        "more_judgments": 0,
        "more_to_draw": 0,
        "obstacle": None,
    }


def test_reused_and_new_items_are_weighted_by_their_shares_of_the_draw(tmp_path):
    world = World(tmp_path, 1, 0.5, {"04": (400, 0.5)})
    world.new("a", per_code="all")
    session = world.extended("b")
    before = adjudica.report(session.path)["systems"]["b"]
    assert (before["precision"]["value"], before["skewed"]) == (None, True)
    assert before["precision"]["low"] < 0.5 < before["precision"]["high"] == 1
    judge(session, waiting(session)[:60], lambda text: not text.endswith("b."))
    found = adjudica.report(session.path)
    assert found["systems"]["b"]["precision"]["value"] == pytest.approx(0.5)
    assert found["comparisons"][0]["provisional"]


def test_a_top_up_keeps_the_value_and_sets_the_always_valid_test_beside_the_plain(tmp_path):
    world = World(tmp_path, 1, 0, {"04": (400, 0.5)})
    first = world.new("ab", per_code=40)
    judge_in_shares(first, a=7, b=5)
    finished = adjudica.report(first.path)
    assert "always_valid" not in finished["comparisons"][0]
    adjudica.extend(first.path, per_code=100)
    values = (
        each["systems"]["a"]["precision"]["value"]
        for each in (finished, adjudica.report(first.path))
    )
    assert next(values) == pytest.approx(next(values))
    judge_in_shares(first.latest(), a=7, b=5)
    found = adjudica.report(first.path)
    test = found["comparisons"][0]
    assert test["p"] < 0.05 < test["always_valid"]["p"]
    assert not found["ranking"]["settled"]
    assert found["ranking"]["more_to_draw"] == found["ranking"]["more_judgments"] > 0


def test_rounds_visit_every_code_and_the_forecast_comes_true(tmp_path):
    session = World(tmp_path, 1, 0).new("ab", per_code=200, order="rounds")
    queue = list(session.items.values())
    turns = [(code, len(list(own))) for code, own in groupby(item.group for item in queue)]
    assert turns[:5] == [("01", 11), ("04", 5), ("14", 4), ("17", 4), ("01", 11)]
    assert session.manifest.format == FORMAT
    judge_in_shares(session, 150, a=7, b=5)
    found = adjudica.report(session.path)
    more = found["ranking"]["more_judgments"]
    assert 250 < found["systems"]["a"]["planning"][0]["more_judgments"] < 400, "for 5 points"
    assert "Ranking not settled: about" in score(load_study(session)).standing
    judge_in_shares(session, 2 * more, a=7, b=5)
    assert score(load_study(session)).standing == "Ranking settled: a > b."


def test_a_judge_at_work_goes_back_for_the_items_of_a_top_up(tmp_path):
    session = World(tmp_path, 1, 0, {"04": (400, 0.5)}).new("a", per_code=20)
    with Desk(session, "ann") as desk:
        for count in range(30):
            if count == 10:
                adjudica.extend(session.path, per_code=60)
            desk.decide(YES, 1)
    assert adjudica.report(session.path)["systems"]["a"]["random_sample"]


def test_conditions_are_weighted_unless_every_event_is_drawn(tmp_path):
    drawn = [
        each for name in "AB" for each in events(name, "01", 90, 10) + events(name, "04", 40, 60)
    ]
    populations = {"A": {"01": 900, "04": 100}, "B": {"01": 1800, "04": 200}}
    found = report_of(tmp_path / "some", drawn, populations, conditions=True)
    assert [each["precision"]["value"] for each in found["conditions"].values()] == pytest.approx(
        [0.85] * 2
    )
    assert found["condition_tests"][0]["p"] == 1
    assert (
        report_of(tmp_path / "all", drawn, conditions=True)["conditions"]["A"]["precision"]["value"]
        == 0.65
    )


def test_relative_yield_allows_for_counts_that_vary_by_document(tmp_path):
    counts = [(name, n, 1 + (n + (name == "B")) % 2 * 4) for name in "AB" for n in range(100)]
    drawn = [Event(name, "04", (YES,), f"d{n}") for name, n, count in counts for _ in range(count)]
    ratio = report_of(tmp_path, drawn)["relative_yield"][0]["ratio"]
    assert ratio["low"] < 0.8 < ratio["value"] == 1 < 1.25 < ratio["high"]


def test_disagreement_in_the_double_judged_tenth_stands_for_the_whole(tmp_path):
    disputed = [Event("A", "04", (YES, NO))] * 4 + [Event("A", "04", (YES, YES))] * 6
    agreed = [Event("B", "04", (YES, YES))] * 7 + [Event("B", "04", (NO, NO))] * 3
    drawn = disputed + agreed + events("A", "04", 72, 18) + events("B", "04", 63, 27)
    found = report_of(tmp_path, drawn)["sensitivity"]
    assert found["wrong"]["A"]["value"] == pytest.approx((6 + 72 * 0.6) / 100)
    assert found["wrong"]["A"]["high"] > 0.7 == pytest.approx(found["wrong"]["B"]["value"])
    assert found["ranking_holds"] is False


def test_no_ranking_is_said_to_hold_without_a_double_judged_item(tmp_path):
    found = report_of(tmp_path, events("A", "04", 9, 1) + events("B", "04", 1, 9))
    assert found["sensitivity"]["ranking_holds"] is None


def test_a_report_at_any_moment_is_plain_json(tmp_path):
    world = World(tmp_path, 1, 0.5)
    world.new("a", per_code=3, order="rounds")
    session = world.extended("b", per_code=5)
    for item in waiting(session):
        judge(session, [item], lambda text: number(text) % 3)
        found = adjudica.report(session.path)
        json.dumps(found, allow_nan=False)
        for figure in found["systems"]["b"]["precision"], found["comparisons"][0]["difference"]:
            assert figure["value"] is None or figure["low"] <= figure["value"] <= figure["high"]
    assert not found["provisional"]
