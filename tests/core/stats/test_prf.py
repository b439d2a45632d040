"""Intervals and paired tests of precision, recall and F1."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adjudica.stats.intervals import clopper_pearson
from adjudica.stats.prf import prf
from adjudica.stats.significance import paired
from tests.support import scoring

CLUSTERED = scoring.WORLDS["uneven, clustered"]


def test_one_case_a_document_gives_the_exact_interval():
    found = prf(np.array([[1, 1, 1]] * 30 + [[0, 1, 0]] * 30))
    assert (found.precision.low, found.precision.high) == pytest.approx(clopper_pearson(0.5, 60))
    assert (found.f1.value, found.recall.value) == (2 / 3, 1)
    assert (found.precision.approximate, found.recall.approximate) == (False, True)


def test_nothing_to_count_is_undefined():
    found = prf(np.array([[0, 0, 3]]))
    assert (found.precision.value, found.recall.value, found.f1.value) == (None, 0, 0)
    assert paired(np.array([[0, 0, 3]]), np.array([[1, 1, 3]]), "precision").p is None


counts = st.tuples(st.integers(0, 3), st.integers(0, 3))


@given(st.lists(st.tuples(counts, counts), min_size=1, max_size=8))
def test_the_test_equals_trying_every_swap(documents):
    a, b = (
        np.array([[m, m + more, 3] for m, more in side]) for side in zip(*documents, strict=True)
    )

    def gap(swapped):
        sides = np.where(np.array(swapped)[:, None], [b, a], [a, b]).sum(axis=1)
        return abs(np.subtract(*(2 * m / (p + g) for m, p, g in sides)))

    gaps = [gap(swapped) for swapped in product((False, True), repeat=len(a))]
    assert paired(a, b, "f1").p == pytest.approx(np.mean(np.array(gaps) >= gaps[0] - 1e-12))
    assert paired(a, a, "f1").p == 1


def test_shuffles_do_not_follow_the_order_of_documents_or_systems():
    matched = np.random.default_rng(0).integers(0, 9, (2, 200, 1))
    a, b = (np.hstack([own, own + own % 3, own * 0 + 9]) for own in matched)
    found = paired(a, b, "f1")
    assert 0.001 < found.p < 1
    assert paired(a[::-1], b[::-1], "f1") == found
    assert paired(b, a, "f1").p == found.p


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
