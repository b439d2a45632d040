import numpy as np
import pytest
from scipy import stats

from adjudica.stats.bootstrap import resampled

COUNTS = np.random.default_rng(1).poisson(3, (400, 2)).cumsum(axis=1)


def quotient(totals):
    return totals[..., 0] / totals[..., 1]


@pytest.mark.parametrize("share", [True, False])
def test_the_interval_agrees_with_scipy(share):
    def statistic(top, bottom, axis):
        return top.sum(axis) / bottom.sum(axis)

    expected = stats.bootstrap(COUNTS.T, statistic, paired=True, n_resamples=2000, rng=1)
    figure = resampled(COUNTS, quotient, COUNTS[:, 1].sum(), share=share)
    assert (figure.low, figure.high) == pytest.approx(expected.confidence_interval, abs=0.003)
    assert not figure.approximate


def test_row_order_changes_nothing():
    assert resampled(COUNTS, quotient, 2400) == resampled(COUNTS[::-1], quotient, 2400)


@pytest.mark.parametrize("share", [True, False])
@pytest.mark.parametrize("row", [[0, 2], [1, 2], [2, 2]])
def test_equal_units_keep_a_width(row, share):
    figure = resampled([row] * 60, quotient, 120, share=share)
    assert 0 <= figure.low <= figure.value <= figure.high
    assert figure.high - figure.low > 0.05


def test_fewer_than_50_units_with_anything_in_them_are_approximate():
    assert resampled([[1, 2]] * 49 + [[0, 0]] * 100, quotient, 98).approximate


@pytest.mark.parametrize("counts", [[], [[0, 0]], [[3, 0]]])
def test_division_by_zero_is_undefined(counts):
    figure = resampled(counts, quotient, 3, reason="no gold")
    assert (figure.value, figure.reason) == (None, "no gold")
