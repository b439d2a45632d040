from dataclasses import replace

import numpy as np
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep, proportions_ztest

from adjudica.stats import contrasts
from adjudica.stats.contrasts import ratio
from adjudica.stats.intervals import Sample, WeightedSample
from adjudica.stats.stratified import StratifiedMean
from tests.core.stats.test_intervals import bootstrap_width, clustered, independent, width


def alone(*samples, events=10**9):
    return StratifiedMean.whole([WeightedSample(events, Sample.pooled(samples))])


def difference(first, second):
    return contrasts.difference(first, second).read(any_look=False)


def test_independent_samples_give_the_two_proportion_test():
    estimate, p = difference(alone(independent(3750, 5000)), alone(independent(3660, 5000, 5000)))
    assert estimate.value == pytest.approx(0.018)
    # The continuity correction takes half an item off the difference.
    assert p == pytest.approx(proportions_ztest([3749.75, 3660.25], [5000] * 2)[1], rel=0.01)
    assert estimate.low > 0


@pytest.mark.parametrize("right", [0, 30, 50])
def test_a_sample_does_not_differ_from_itself(right):
    same = alone(independent(right, 50))
    estimate, p = difference(same, same)
    assert p == 1
    assert estimate.value == 0
    assert -estimate.low == estimate.high == pytest.approx(1 - 0.025 ** (1 / 50), abs=1e-6)


@pytest.mark.parametrize(("precision", "added"), [(0.4, 0.5), (0.97, 0.1), (0.97, 0.5)])
def test_the_interval_covers_what_a_stratum_of_wrong_events_costs(precision, added):
    random, truth, estimates = np.random.default_rng(1), precision * added / (1 + added), []
    for _ in range(200):
        common = WeightedSample(100, independent(random.binomial(100, precision), 100))
        documents = np.flatnonzero(random.random(100) < added)
        invented = WeightedSample(
            len(documents), Sample(documents * 0.0, 100 + documents, documents)
        )
        sides = StratifiedMean.whole([common]), StratifiedMean.whole([common, invented])
        estimates.append(difference(*sides).estimate)
    assert np.mean([e.low <= truth <= e.high for e in estimates]) >= 0.93
    spread = np.ptp(np.percentile([e.value for e in estimates], [2.5, 97.5]))
    assert np.median(list(map(width, estimates))) < 1.5 * spread


def test_shared_items_cancel():
    first, second = independent(40, 50, 1000), independent(20, 50, 2000)
    shared, unshared = independent(340, 450), independent(340, 450, 450)
    assert difference(alone(shared, first), alone(shared, second)).p < 0.001
    assert difference(alone(shared, first), alone(unshared, second)).p > 0.1


def test_shared_documents_cancel():
    first, second = independent(110, 200), independent(100, 200, 200)
    assert difference(alone(first), alone(second)).p > 0.3
    assert difference(alone(first), alone(replace(second, documents=first.documents))).p < 0.01


@pytest.mark.parametrize(("first", "second"), [((2, 2), (0, 2)), ((5, 5), (450, 500))])
def test_a_few_equal_verdicts_prove_nothing(first, second):
    estimate, p = difference(alone(independent(*first)), alone(independent(*second, 10)))
    assert p > 0.1
    assert estimate.low < 0


def test_a_ratio_agrees_with_statsmodels():
    first, second = alone(independent(380, 500), events=3e9), alone(independent(230, 500, 500))
    estimate = ratio(first, second, "").estimate
    expected = confint_proportions_2indep(380, 500, 230, 500, compare="ratio", method="log")
    assert estimate.value == pytest.approx(3 * 380 / 230)
    assert (estimate.low, estimate.high) == pytest.approx(3 * np.array(expected), rel=0.005)
    assert not estimate.approximate


def test_a_ratio_over_nothing_is_undefined_and_one_of_nothing_has_width():
    some, none = alone(independent(5, 10)), alone(independent(0, 10, 10))
    assert ratio(some, none, "none right").estimate.reason == "none right"
    estimate = ratio(none, some, "").estimate
    assert estimate.low == estimate.value == 0
    assert estimate.high > 0.5
    assert estimate.approximate


def test_counts_vary_by_chance_even_when_every_event_is_judged_and_correct():
    samples = independent(100, 100), independent(110, 110, 100)
    estimate, p = ratio(*(alone(sample, events=len(sample)) for sample in samples), "")
    # The logarithm of a ratio of two Poisson counts has the variance 1/a + 1/b.
    assert np.log(estimate.high / estimate.low) / 2 == pytest.approx(
        1.97 * (1 / 100 + 1 / 110) ** 0.5, 0.03
    )
    assert p > 0.4
    assert ratio(*(alone(sample, events=100 * len(sample)) for sample in samples), "").p < 0.01


def in_strata(credits, documents, strata, first):
    """Return a system whose every event is judged, in so many strata."""
    groups = np.array_split(np.random.default_rng(1).permutation(len(credits)), strata)
    return StratifiedMean.whole(
        WeightedSample(len(rows), Sample(credits[rows] * 1.0, first + rows, documents[rows]))
        for rows in groups
    )


@pytest.mark.parametrize("strata", [1, 80])
def test_neither_a_large_gap_nor_tiny_strata_pass_for_noise(strata):
    (good, poor), documents = clustered([0.7, 0.15])
    systems = in_strata(good, documents, strata, 0), in_strata(poor, documents, strata, 240)
    expected = bootstrap_width(lambda rows: good[rows].mean() - poor[rows].mean())
    assert 1 < width(difference(*systems).estimate) / expected < 1.5
    expected = bootstrap_width(lambda rows: poor[rows].sum() / good[rows].sum())
    assert 1 < width(ratio(*systems[::-1], "").estimate) / expected < 1.5


@pytest.mark.parametrize("any_look", [False, True])
def test_a_ratio_excludes_one_just_when_its_test_rejects(any_look):
    for right in range(31):
        systems = alone(independent(right, 30)), alone(independent(10, 30, 30))
        estimate, p = ratio(*systems, "", any_look=any_look)
        assert (p < 0.05) == (not estimate.low <= 1 <= estimate.high)
