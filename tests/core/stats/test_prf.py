"""Intervals and paired tests of precision, recall and F1."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import bootstrap

from adjudica.stats.intervals import clopper_pearson
from adjudica.stats.prf import mean_f1, prf
from adjudica.stats.significance import paired, sign_test
from tests.support import scoring

CLUSTERED = scoring.WORLDS["uneven, clustered"]


def test_one_case_a_document_gives_the_exact_interval():
    scores = prf(np.array([[1, 1, 1]] * 30 + [[0, 1, 0]] * 30))
    assert (scores.precision.low, scores.precision.high) == pytest.approx(clopper_pearson(0.5, 60))
    assert (scores.f1.value, scores.recall.value) == (2 / 3, 1)
    assert (scores.precision.approximate, scores.recall.approximate) == (False, True)


def test_nothing_to_count_is_undefined():
    scores = prf(np.array([[0, 0, 3]]))
    assert (scores.precision.value, scores.recall.value, scores.f1.value) == (None, 0, 0)
    assert paired(np.array([[0, 0, 3]]), np.array([[1, 1, 3]]), "precision").p is None


ROW = st.tuples(*[st.integers(0, 6)] * 3).map(lambda r: (r[0], r[0] + r[1], r[0] + r[2]))
ROWS = st.lists(ROW, min_size=1, max_size=30).map(np.array)
RIVALS = st.lists(st.tuples(ROW, ROW), min_size=1, max_size=30).map(
    lambda rows: np.array(rows).swapaxes(0, 1)
)
METRICS = st.sampled_from(["precision", "recall", "f1"])


@given(ROWS)
def test_neither_order_nor_empty_rows_nor_sides_change_a_score(rows):
    scores, swapped = prf(rows), prf(rows[:, [0, 2, 1]])
    assert prf(np.vstack([[0, 0, 0], rows[::-1]])) == scores
    assert (swapped.f1, swapped.precision.low) == (scores.f1, scores.recall.low)
    for estimate in scores.precision, scores.recall, scores.f1:
        if estimate.value is not None:
            assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
            assert estimate.low < estimate.high


@given(RIVALS, METRICS)
def test_an_interval_excludes_zero_just_when_its_test_rejects(rivals, metric):
    a, b = rivals
    for other in b, b * [0, 1, 1]:
        estimate, p = paired(a, other, metric)
        if p is not None:
            assert (p < 0.05) == (not estimate.low <= 0 <= estimate.high)
            assert estimate.low < estimate.high
    assert paired(a, a, metric).p in (1, None)


@given(RIVALS, METRICS)
def test_a_test_does_not_follow_the_order_of_documents_or_systems(rivals, metric):
    a, b = rivals
    contrast = paired(a, b, metric)
    assert paired(*(np.vstack([rows[::-1], [0, 0, 0]]) for rows in rivals), metric) == contrast
    assert paired(b, a, metric).p == pytest.approx(contrast.p)


@pytest.mark.parametrize("documents", [2, 5, 6, 12])
def test_a_clean_sweep_gets_the_sign_test(documents):
    perfect, useless = (np.array([[matched, 4, 4]] * documents) for matched in (4, 0))
    assert paired(perfect, useless, "f1").p == pytest.approx(sign_test(documents, 0))


def test_documents_without_variance_are_bounded_by_their_count():
    rows = np.array([[5, 10, 10]] * 20)
    precision, same = prf(rows).precision, paired(rows, rows, "f1").estimate
    assert (precision.low, precision.high) == pytest.approx(clopper_pearson(0.5, 20))
    assert -same.low == same.high == pytest.approx(clopper_pearson(0, 20)[1])


def test_one_differing_document_does_not_make_two_systems_level():
    rows = np.array([[n % 7 + 3, 10, 12] for n in range(20)])
    changed = np.vstack([[4, 10, 12], rows[1:]])
    assert paired(rows, changed, "f1").estimate.high > 0.1


def test_a_few_right_predictions_prove_nothing():
    many = np.array([[n % 5 > 0, 1, 1] for n in range(200)])
    few = np.array([[n < 10, n < 10, 1] for n in range(200)])
    assert paired(few, many, "precision").p > 0.05


GOLD = [16, 36, 18, 20, 12, 4, 4, 2, 10, 13, 4, 52, 23, 7, 11, 32, 5, 26, 11, 39]
LLAMA = np.column_stack(
    [
        [3, 3, 3, 1, 4, 1, 0, 0, 2, 4, 1, 7, 5, 2, 3, 8, 0, 2, 4, 5],
        [11, 19, 10, 12, 8, 3, 2, 2, 4, 7, 4, 22, 12, 6, 7, 20, 4, 6, 6, 19],
        GOLD,
    ]
)
QWEN = np.column_stack(
    [
        [3, 2, 1, 1, 2, 1, 0, 0, 0, 1, 0, 1, 1, 1, 1, 2, 0, 0, 1, 3],
        [11, 19, 9, 12, 8, 3, 2, 2, 4, 7, 4, 21, 12, 6, 7, 20, 4, 6, 6, 19],
        GOLD,
    ]
)
"""Two language models' triggers in the 20 documents of WikiEvents' development set."""


@pytest.mark.parametrize("systems", [[LLAMA], [QWEN], [LLAMA, QWEN]])
def test_real_documents_get_little_more_width_than_scipys_bootstrap(systems):
    def statistic(documents):
        totals = (rows[documents].sum(axis=0) for rows in systems)
        return np.subtract.reduce([2 * m / (p + g) for m, p, g in totals])

    low, high = bootstrap([np.arange(20)], statistic, n_resamples=2000, rng=1).confidence_interval
    estimate = paired(*systems, "f1").estimate if systems[1:] else prf(*systems).f1
    assert 1 < (estimate.high - estimate.low) / (high - low) < 1.5
    assert estimate.low < (low + high) / 2 < estimate.high


def test_a_mean_of_f1s_leaves_out_empty_comparisons_and_knows_shared_documents():
    assert mean_f1([LLAMA, 0 * QWEN]) == prf(LLAMA).f1
    once, twice = prf(LLAMA).f1, mean_f1([LLAMA, LLAMA])
    assert (twice.low, twice.high) == pytest.approx((once.low, once.high), abs=0.002)
    assert mean_f1([LLAMA, QWEN]).value == pytest.approx((116 / 529 + 42 / 527) / 2)


@pytest.mark.parametrize(("documents", "score"), [*product((5, 50), (0.02, 0.5, 0.98))])
def test_intervals_cover(documents, score):
    assert scoring.coverage(CLUSTERED, documents, score, 300) >= 0.93


def test_equal_systems_seldom_differ_and_unequal_ones_do():
    assert scoring.rejections(CLUSTERED, 20, 0.5, 0.5, 300) <= 0.07
    assert scoring.rejections(CLUSTERED, 100, 0.7, 0.4, 20) >= 0.9
    assert scoring.difference_coverage(CLUSTERED, 50, 0.5, 100) >= 0.93


@pytest.mark.parametrize("judged", [(5, 5, 5), (30, 3, 0), (1000, 1000, 1000)])
def test_corrected_precision_covers(judged):
    assert scoring.corrected_coverage(CLUSTERED, 50, 0.5, 0.5, judged, 300) >= 0.93
