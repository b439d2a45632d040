"""The jackknife against SciPy and statsmodels, and its shares and ratios."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.api import WLS

from adjudica.stats.jackknife import jackknife, mean_ratio, paired_difference, ratio, share

COUNTS = np.random.default_rng(1).poisson(3, (400, 2)).cumsum(axis=1)


def quotient(counts, is_share, reason=""):
    numerators, denominators = np.reshape(counts, (-1, 2)).T
    if is_share:
        return share(numerators, denominators, reason)
    return ratio(numerators, denominators, int(denominators.sum()), reason)


def test_the_variance_of_a_ratio_is_the_leverage_corrected_sandwich():
    counts = COUNTS[COUNTS[:, 1] > 0][:40].astype(float)
    fit = WLS(*counts.T, weights=1 / counts[:, 1]).fit(cov_type="HC3")
    expected = fit.params[0], fit.bse[0] ** 2 * 39 / 40
    assert jackknife(counts, mean_ratio) == pytest.approx(expected, rel=1e-3)


def test_equal_documents_get_the_paired_t_test():
    first, second = np.random.default_rng(1).binomial(10, [[0.52], [0.5]], (2, 1000))
    sides = (np.column_stack([right, np.full(1000, 10)]) for right in (first, second))
    estimate, p = paired_difference(*sides, "")
    expected = stats.ttest_rel(first / 10, second / 10)
    assert p == pytest.approx(expected.pvalue, rel=0.05)
    assert (estimate.low, estimate.high) == pytest.approx(expected.confidence_interval(), abs=1e-4)


@pytest.mark.parametrize("is_share", [True, False])
def test_the_interval_agrees_with_scipy(is_share):
    def statistic(top, bottom, axis):
        return top.sum(axis) / bottom.sum(axis)

    expected = stats.bootstrap(COUNTS.T, statistic, paired=True, n_resamples=2000, rng=1)
    estimate = quotient(COUNTS, is_share)
    assert (estimate.low, estimate.high) == pytest.approx(expected.confidence_interval, abs=0.003)
    assert not estimate.approximate


@pytest.mark.parametrize("is_share", [True, False])
def test_row_order_changes_nothing(is_share):
    assert quotient(COUNTS, is_share) == quotient(COUNTS[::-1], is_share)


@pytest.mark.parametrize("is_share", [True, False])
@pytest.mark.parametrize("row", [[0, 2], [1, 2], [2, 2]])
@pytest.mark.parametrize("documents", [1, 60])
def test_equal_units_keep_a_width(documents, row, is_share):
    estimate = quotient([row] * documents, is_share)
    assert 0 <= estimate.low <= estimate.value <= estimate.high < np.inf
    assert estimate.high - estimate.low > 0.05


@pytest.mark.parametrize("is_share", [True, False])
def test_fewer_than_50_units_with_anything_in_them_are_approximate(is_share):
    assert quotient([[1, 2]] * 49 + [[0, 0]] * 100, is_share).approximate


@pytest.mark.parametrize("is_share", [True, False])
@pytest.mark.parametrize("counts", [[], [[0, 0]], [[3, 0]]])
def test_division_by_zero_is_undefined(counts, is_share):
    estimate = quotient(counts, is_share, "no gold")
    assert (estimate.value, estimate.reason) == (None, "no gold")
