import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import to_builtins
from scipy.stats import bootstrap
from statsmodels.stats.proportion import proportion_confint

from adjudica.stats.intervals import Sample, WeightedSample, korn_graubard, proportion


def independent(right, n, first=0):
    numbers = first + np.arange(n)
    return Sample((np.arange(n) < right).astype(float), numbers, numbers)


def bounds(estimate):
    return estimate.low, estimate.high


@pytest.mark.parametrize(("right", "n"), [(0, 10), (1, 10), (10, 10), (1, 1), (301, 500)])
def test_whole_credits_give_clopper_pearson(right, n):
    estimate = proportion([1] * right + [0] * (n - right))
    assert (estimate.value, estimate.n) == (right / n, n)
    assert bounds(estimate) == pytest.approx(proportion_confint(right, n, method="beta"))


def test_half_a_credit_counts_as_half_a_success():
    estimate = proportion([1] * 7 + [0.5] + [0] * 2)
    assert bounds(estimate) == pytest.approx(proportion_confint(7.5, 10, method="beta"))


def test_nothing_to_count_is_undefined_with_its_reason():
    assert to_builtins(proportion([], reason="no verdicts")) == {
        "value": None,
        "low": None,
        "high": None,
        "n": 0,
        "reason": "no verdicts",
    }


@pytest.mark.parametrize("right", [0, 12, 40])
def test_documents_judged_alike_throughout_count_once(right):
    documents = [1] * right + [0] * (40 - right)
    estimate = proportion(np.repeat(documents, 5), np.repeat(range(40), 5))
    assert estimate.n == 200
    assert bounds(estimate) == pytest.approx(bounds(proportion(documents)))


def test_documents_never_narrow_an_interval():
    credits = [1, 0] * 50
    assert proportion(credits, [place // 2 for place in range(100)]) == proportion(credits)


def test_one_document_counts_as_one_item():
    estimate = proportion([1, 1, 1, 0], ["d"] * 4)
    assert bounds(estimate) == pytest.approx(proportion_confint(0.75, 1, method="beta"))


def test_weighted_strata_give_korn_graubard():
    estimate = korn_graubard(
        [
            WeightedSample(900, independent(400, 500)),
            WeightedSample(100, independent(150, 500, 500)),
        ],
        "",
    )
    count = 0.75 * 0.25 / (0.9**2 * 0.8 * 0.2 / 500 + 0.1**2 * 0.3 * 0.7 / 500)
    assert (estimate.value, estimate.n) == (pytest.approx(0.75), 1000)
    expected = proportion_confint(0.75 * count, count, method="beta")
    assert bounds(estimate) == pytest.approx(expected, abs=1e-4)


def test_a_heavy_stratum_with_two_equal_verdicts_is_not_taken_for_certain():
    estimate = korn_graubard(
        [WeightedSample(1, independent(2, 2)), WeightedSample(1, independent(250, 500, 2))], ""
    )
    assert estimate.high - estimate.low > 0.4


@given(st.lists(st.tuples(st.sampled_from([0, 0.5, 1]), st.integers(0, 4)), min_size=1))
def test_every_interval_has_width_and_holds_its_value(rows):
    estimate = proportion(*zip(*rows, strict=True))
    assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
    assert estimate.low < estimate.high


def clustered(shares, seed=1):
    """Return the verdicts on ten events in each of 24 documents, at each of these shares."""
    chances = np.random.default_rng(seed).random((len(shares), 240))
    return chances < np.array(shares)[:, None], np.repeat(np.arange(24), 10)


def width(estimate):
    return estimate.high - estimate.low


def bootstrap_width(statistic):
    """Return the width of SciPy's interval for a statistic of the rows of 24 documents."""

    def of_documents(documents):
        return statistic((10 * documents[:, None] + np.arange(10)).ravel())

    result = bootstrap([np.arange(24)], of_documents, n_resamples=1000, rng=1)
    return result.confidence_interval.high - result.confidence_interval.low


def test_twenty_errors_are_trusted_to_show_how_errors_cluster():
    credits, documents = np.arange(240) % 11 > 0, np.arange(240) // 30
    assert width(proportion(credits, documents)) == pytest.approx(width(proportion(credits)))


def test_a_clustered_share_is_little_wider_than_scipys_bootstrap():
    (easy, hard), documents = clustered([0.9, 0.5])
    credits = np.where(documents % 3, easy, hard)
    expected = bootstrap_width(lambda rows: credits[rows].mean())
    assert 1 < width(proportion(credits, documents)) / expected < 1.3
