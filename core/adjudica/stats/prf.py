"""Precision, recall and F1 from counts by document, with intervals that allow for documents."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from adjudica.model.estimate import Estimate
from adjudica.stats.intervals import FEW_UNITS, Ints, clopper_pearson, critical_value, squares

Counts = Ints
"""A row for each document: its matches, its predictions and its gold."""

NO_PREDICTIONS, NO_GOLD = "nothing was predicted", "the gold has none"
NOTHING = "neither side has any"


class PRF(Struct, frozen=True):
    precision: Estimate
    recall: Estimate
    f1: Estimate
    matched: int
    predicted: int
    gold: int


def prf(counts: Counts) -> PRF:
    matched, predicted, gold = counts.reshape(-1, 3).T
    return PRF(
        _share(matched, predicted, NO_PREDICTIONS),
        _share(matched, gold, NO_GOLD),
        _f1(matched, predicted + gold),
        *(int(each.sum()) for each in (matched, predicted, gold)),
    )


def _f1(matched: Ints, both: Ints) -> Estimate:
    """A match is one case and not two. So F1 follows from the matches' share of all cases."""
    share = _share(matched, both - matched, NOTHING)
    if share.low is None or share.high is None:
        return share
    low, high = (2 * limit / (1 + limit) for limit in (share.low, share.high))
    return replace(share, value=float(2 * matched.sum() / both.sum()), low=low, high=high)


def _share(right: Ints, tried: Ints, reason: str) -> Estimate:
    if not (count := int(tried.sum())):
        return Estimate.undefined(reason)
    value = int(right.sum()) / count
    limits = clopper_pearson(value, _effective_count(right, tried))
    return Estimate(value, *limits, count, approximate=int(np.count_nonzero(tried)) < FEW_UNITS)


def _effective_count(right: Ints, tried: Ints) -> float:
    """It lies between the count of documents, less for unequal sizes, and that of cases."""
    count, total = int(tried.sum()), int(right.sum())
    documents = count**2 / squares(tried)
    size, value = count / documents, total / count
    # In whole numbers, so that the order of the documents cannot touch the last digit.
    spread = int(right @ right) - 2 * value * int(right @ tried) + value**2 * int(tried @ tried)
    # Few errors say little about how errors cluster, so imagine one document that is all errors.
    effect = (max(spread, 0) + size**2) / (count * value * (1 - value) + size)
    effect *= (critical_value(documents) / critical_value(count)) ** 2
    return count / max(1, min(effect, size))
