from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple

from adjudica.base.errors import InputError
from adjudica.sampling.sizes import DrawSize, budget_sizes, equal_sizes
from adjudica.tasks.events.build.dry_run import compare_designs
from tests.support.accent import SYSTEMS

ACCENT = {name: stratum.population for name, stratum in SYSTEMS["ACCENT"].items()}
POPULATIONS = st.dictionaries(st.sampled_from("abcde"), st.integers(0, 500), min_size=1)


def test_equal_draws_take_all_where_there_are_fewer_and_never_shrink():
    populations = {"a": 900, "b": 30, "c": 0}
    assert equal_sizes(populations, 500) == {"a": 500, "b": 30, "c": 0}
    assert equal_sizes(populations, None) == populations
    assert equal_sizes(populations, 10, {"a": 40}) == {"a": 40, "b": 10, "c": 0}


def test_a_budget_gives_the_least_variance_of_any_draw():
    populations = {"a": 300, "b": 90, "c": 4, "d": 25}

    def variance(sizes):
        return sum(n**2 / size for n, size in zip(populations.values(), sizes, strict=True))

    draws = product(range(3, 22), range(3, 22), (3, 4), range(3, 22))
    best = min(variance(sizes) for sizes in draws if sum(sizes) == 30)
    assert variance(budget_sizes(populations, 30, 3).values()) == best


@given(POPULATIONS, st.integers(50, 600), st.integers(0, 200), st.integers(0, 10))
def test_budgets_are_spent_within_bounds_and_nest(populations, budget, more, floor):
    first = budget_sizes(populations, budget, floor)
    second = budget_sizes(populations, budget + more, floor)
    assert sum(first.values()) == min(budget, sum(populations.values()))
    for name, population in populations.items():
        assert min(population, max(1, floor)) <= first[name] <= second[name] <= population
    assert budget_sizes(populations, budget + more, floor, first) == second
    assert budget_sizes(dict(reversed(populations.items())), budget, floor) == first


def test_a_top_up_keeps_what_is_drawn():
    populations, already = {"a": 9000, "b": 1000}, {"a": 100, "b": 100}
    assert budget_sizes(populations, 500, 10, already) == {"a": 400, "b": 100}
    assert budget_sizes(populations, 150, 10, already) == already


def test_a_budget_below_the_floors_is_refused():
    with pytest.raises(InputError, match="that takes 950"):
        budget_sizes(ACCENT, 900, 50)


def test_the_dry_run_shows_the_saving_and_what_rare_codes_give_up():
    report = compare_designs({"ACCENT": ACCENT}, DrawSize(500, 3800, 50), 0.1)
    equal, budget = astuple(report.data["designs"]["ACCENT"])
    assert (equal.items, equal.judgments, budget.items) == (9500, 10450, 3800)
    assert budget.hours == pytest.approx(0.4 * equal.hours)
    assert 0.013 < budget.margin < equal.margin < 0.015
    rarest = report.sections[0].blocks[1].rows[-1]
    assert rarest == ["20", 778, 500, "±3.9%", 50, "±12.7%", "+8.8"]


def test_without_a_budget_the_dry_run_finds_the_least_that_is_as_exact():
    def designs(budget):
        report = compare_designs({"A": ACCENT}, DrawSize(500, budget, 50), 0)
        return astuple(report.data["designs"]["A"])

    equal, least = designs(None)
    _, fewer = designs(least.items - 1)
    assert least.margin <= equal.margin < fewer.margin


@pytest.mark.parametrize("per_code", [None, 5, 500])
def test_the_dry_run_takes_tiny_and_empty_strata(per_code):
    designs = compare_designs({"A": {"a": 7, "b": 0}}, DrawSize(per_code), 0).data["designs"]["A"]
    assert designs.budget.items == 7
