from math import exp, pi, sqrt

import numpy as np
import pytest
from scipy.integrate import quad

from adjudica.stats.contrasts import p_at_any_look, sequential_boundary


@pytest.mark.parametrize(("z", "error"), [(3, 0.1), (4, 0.01), (2.5, 0.2)])
def test_p_is_one_over_the_likelihood_ratio_averaged_over_a_normal_prior(z, error):
    def ratio(mean):
        prior = exp(-(mean**2) / (2 * 0.15**2)) / (0.15 * sqrt(2 * pi))
        return prior * exp(z * mean / error - mean**2 / (2 * error**2))

    assert p_at_any_look(z, error) == pytest.approx(1 / quad(ratio, -2, 2, points=[z * error])[0])


@pytest.mark.parametrize("error", [0.3, 0.05, 0.001])
def test_the_boundary_is_where_p_is_one_in_twenty(error):
    assert p_at_any_look(sequential_boundary(error), error) == pytest.approx(0.05)


def test_a_running_mean_seldom_crosses_the_boundary_in_5000_looks():
    counts = np.arange(1, 5001)
    sums = np.random.default_rng(1).normal(0, 0.7, (1000, len(counts))).cumsum(axis=1)
    errors = 0.7 / np.sqrt(counts)
    crossed = np.abs(sums / counts) > errors * np.array(list(map(sequential_boundary, errors)))
    assert 0.02 < crossed.any(axis=1).mean() <= 0.05
