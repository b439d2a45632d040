"""A quick pass over benchmarks/simulation.py."""

from statistics import median

import pytest

from tests.support import looks, simulation
from tests.support.assisted import assisted
from tests.support.simulation import called_different, run_design


def test_a_budget_of_3800_is_as_exact_as_500_a_code():
    equal, budget = (run_design(d, "ACCENT", 20) for d in (simulation.equal, simulation.budget))
    assert (equal.items, budget.items) == (9500, 3800)
    assert 0.013 < budget.margin <= equal.margin < 0.015


@pytest.mark.parametrize("design", [simulation.small_budget, simulation.topped_up])
def test_budgets_and_top_ups_are_unbiased_and_cover(design):
    result = run_design(design, "ACCENT", 200)
    assert abs(result.bias) < 0.005
    assert result.coverage >= 0.93


@pytest.mark.parametrize("shared", [0, 0.5, 0.98])
def test_equal_systems_are_seldom_called_different(shared):
    assert called_different({"03": 300}, shared, 800) <= 0.06


def test_four_points_are_found_when_most_events_are_shared():
    assert called_different({"03": 500}, 0.9, 200, gap=0.04) >= 0.8


@pytest.mark.parametrize("stages", [looks.topped_up, looks.extended])
def test_equal_systems_are_seldom_called_different_at_any_look(tmp_path, stages):
    assert looks.alarms_at_any_look(tmp_path, stages, worlds=1, runs=20, looks=15) <= 0.05


def test_an_extended_session_is_unbiased_and_covers_at_every_moment(tmp_path):
    for found in looks.at_moments(tmp_path, looks.extended, worlds=4, runs=120).values():
        coverage, bias, _ = found["precision"]
        assert (coverage >= 0.9, abs(bias) < 0.015) == (True, True)


def test_the_accent_ranking_is_settled_within_500_judgments(tmp_path):
    assert median(looks.judgments_to_settle(tmp_path, runs=5, step=50)) <= 500


def test_a_stricter_judge_raises_few_alarms_and_a_small_change_few_judgments(tmp_path):
    assert looks.alarms_with_a_stricter_judge(tmp_path, shared=0, worlds=1, runs=100) <= 0.06
    assert 0.1 < looks.new_judgments(tmp_path, worlds=1)[0] <= 0.15


def test_a_score_saves_what_it_explains_and_a_useless_one_costs_little(tmp_path):
    good, useless = assisted(tmp_path, 100, 300, ["explains 30%", "useless"]).values()
    assert good.claimed >= 0.25
    assert (good.saved > 0.2, useless.saved > -0.02) == (True, True)
    assert min(good.coverage, useless.coverage) >= 0.93
