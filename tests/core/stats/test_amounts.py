"""Ratios and totals against plain loops, and a quick pass over the simulations of roles."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adjudica.stats.amounts import RatioSample, WeightedItems, mean, share, total
from adjudica.stats.contrasts import mean_difference, share_difference
from adjudica.stats.intervals import clopper_pearson
from tests.core.stats.test_intervals import bootstrap_width, clustered, width
from tests.support import roles

ROWS = st.lists(
    st.tuples(st.integers(1, 50), st.integers(0, 8), st.lists(st.booleans(), max_size=6)),
    min_size=1,
    max_size=40,
).filter(lambda rows: any(units for *_, units in rows))
"""For each item its weight, its document, and whether each unit is right."""


def ratio_of(rows):
    weights, documents, units = zip(*rows, strict=True)
    draw = WeightedItems(np.array(weights, float), np.arange(len(rows)), np.array(documents))
    return RatioSample(draw, *(np.array(list(map(count, units)), float) for count in (sum, len)))


@given(ROWS)
def test_a_ratio_and_its_variance_equal_a_loop_over_single_units(rows):
    units = [(weight, document, right) for weight, document, verdicts in rows for right in verdicts]
    size = sum(weight for weight, _, _ in units)
    value = sum(weight for weight, _, right in units if right) / size
    residuals = defaultdict(float)
    for weight, document, right in units:
        residuals[document] += weight * (right - value) / size
    ratio = ratio_of(rows)
    estimate = share(ratio, "")
    assert (estimate.value, estimate.n) == (pytest.approx(value), len(units))
    assert ratio.variance == pytest.approx(sum(residual**2 for residual in residuals.values()))
    assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
    assert estimate.high > estimate.low


@given(ROWS)
def test_totals_and_means_are_weighted_and_never_certain(rows):
    ratio = ratio_of(rows)
    expected = sum(weight * sum(units) for weight, _, units in rows)
    estimate = total(ratio.draw, ratio.right, "", most=ratio.tried)
    assert 0 <= estimate.low <= estimate.value == expected < estimate.high
    average = mean(ratio.draw, ratio.right, "").value
    assert average == pytest.approx(expected / sum(weight for weight, *_ in rows))


@given(ROWS)
def test_a_draw_does_not_differ_from_itself(rows):
    ratio = ratio_of(rows)
    estimate, p = share_difference(ratio, ratio).read(any_look=False)
    assert estimate.low < estimate.value == 0 < estimate.high
    assert p == mean_difference(ratio.draw, ratio.draw, ratio.tried).p == 1


@pytest.mark.parametrize("copies", [1, 4])
def test_units_that_are_always_judged_alike_count_once(copies):
    estimate = share(ratio_of([(1, n, [n < 70] * copies) for n in range(100)]), "")
    assert (estimate.low, estimate.high) == pytest.approx(clopper_pearson(0.7, 100), abs=1e-3)


def test_nothing_to_count_is_undefined():
    empty = ratio_of([(1, 0, [])])
    assert (
        share(empty, "why").reason
        == total(WeightedItems.of([]), empty.right, "why").reason
        == "why"
    )


@pytest.mark.parametrize("case", [(10, 0.5, 1), (50, 0.98, 5), (200, 0.02, 5), (200, 0.5, 1)])
def test_intervals_cover(case):
    assert min(roles.coverage(*case, runs=300).values()) >= 0.93


@pytest.mark.parametrize("shared", [0, 0.9])
def test_equal_systems_are_seldom_called_different(shared):
    assert max(roles.called_different(200, 0.7, 5, shared, runs=300).values()) <= 0.06


def test_a_real_gap_is_found():
    assert roles.called_different(500, 0.8, 1, 0, runs=50, gap=0.2)["argument precision"] > 0.9


def test_a_total_is_little_wider_than_scipys_bootstrap():
    verdicts, documents = clustered([0.8] * 3)
    verdicts[:2, documents % 3 == 0] = False
    ratio = ratio_of([(1, d, [*units]) for d, units in zip(documents, verdicts.T, strict=True)])
    expected = bootstrap_width(lambda rows: ratio.right[rows].sum())
    assert 1 < width(total(ratio.draw, ratio.right, "", most=ratio.tried)) / expected < 1.5
