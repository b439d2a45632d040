"""A quick pass over the cases of benchmarks/coverage.py."""

import pytest

from tests.support import coverage

RUNS = 300


@pytest.mark.parametrize("together", [1, 5])
@pytest.mark.parametrize("p", coverage.SHARES)
@pytest.mark.parametrize("n", coverage.SIZES)
def test_proportions_cover(n, p, together):
    assert coverage.proportions(n, p, together, RUNS) >= 0.93


@pytest.mark.parametrize(("p", "together"), [(0.5, 1), (0.98, 5)])
@pytest.mark.parametrize("kind", coverage.ANY_SIZE[1:] + coverage.FROM_50_UNITS)
def test_other_intervals_cover_from_50_units(kind, p, together):
    assert kind(50, p, together, RUNS) >= 0.93


@pytest.mark.parametrize(
    ("p", "kappa", "together"), [(0.75, 0.6, 1), (0.95, 0.2, 1), (0.5, 0.9, 5)]
)
def test_agreement_covers_from_50_units(p, kappa, together):
    assert min(coverage.agreements(50, p, kappa, together, RUNS).values()) >= 0.93
