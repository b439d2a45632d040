"""Every two systems, tested on the same documents."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import get_args

from msgspec import Struct

from adjudica.model.estimate import Estimate
from adjudica.stats.prf import Counts
from adjudica.stats.significance import Metric, holm, paired


class Difference(Struct, frozen=True):
    difference: Estimate
    p: float | None
    p_holm: float | None


class SystemComparison(Struct, frozen=True):
    """The first system less the second."""

    systems: tuple[str, str]
    measure: str
    precision: Difference
    recall: Difference
    f1: Difference


def compared(counts: Mapping[str, Counts], measure: str, seed: int) -> Iterator[SystemComparison]:
    """Holm's correction runs over the pairs of systems, for each figure apart."""
    pairs = list(combinations(counts, 2))
    sides = [(counts[first], counts[second]) for first, second in pairs]
    columns = [_differences(sides, score, seed) for score in get_args(Metric)]
    for pair, precision, recall, f1 in zip(pairs, *columns, strict=True):
        yield SystemComparison(pair, measure, precision, recall, f1)


def _differences(
    pairs: Sequence[tuple[Counts, Counts]], score: Metric, seed: int
) -> list[Difference]:
    found = [paired(first, second, score) for first, second in pairs]
    adjusted = iter(holm([p for _, p in found if p is not None]))
    return [Difference(figure, p, None if p is None else next(adjusted)) for figure, p in found]
