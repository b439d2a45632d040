import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from statsmodels.stats.multitest import multipletests

from adjudica.stats.significance import holm, sign_test


@given(st.integers(0, 200), st.integers(1, 200))
def test_the_sign_test_agrees_with_scipy(wins, losses):
    assert sign_test(wins, losses) == pytest.approx(binomtest(wins, wins + losses).pvalue)


def test_nothing_but_ties_gives_one():
    assert sign_test(0, 0) == 1


def test_holm_agrees_with_statsmodels():
    ps = [0.04, 0.001, 0.5, 0.04, 0.012, 0.9, 0.013]
    assert holm(ps) == pytest.approx(multipletests(ps, method="holm")[1])
    assert holm([]) == []
