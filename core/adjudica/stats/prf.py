"""Precision, recall and F1 from counts by document, with intervals that allow for documents."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from adjudica.model.estimate import Estimate
from adjudica.stats.intervals import Floats, Ints
from adjudica.stats.jackknife import as_share, jackknife, mean_ratio, share

Counts = Ints
"""A row for each document or sentence: its matches, its predictions and its gold."""

NO_PREDICTIONS, NO_GOLD = "nothing was predicted", "the gold has none"
NOTHING = "neither side has any"


class PRF(Struct, frozen=True):
    """Precision, recall and F1, and the totals behind them."""

    precision: Estimate
    recall: Estimate
    f1: Estimate
    matched: int
    predicted: int
    gold: int


def prf(counts: Counts) -> PRF:
    """Score counts. Rows may come in any order, and rows of zeros may be left out."""
    counts = counts.reshape(-1, 3)
    matched, predicted, gold = counts.T
    return PRF(
        share(matched, predicted, NO_PREDICTIONS),
        share(matched, gold, NO_GOLD),
        mean_f1([counts]),
        *counts.sum(axis=0).tolist(),
    )


def unpaired_prf(counts: Ints) -> PRF:
    """Score rows of right predictions, found gold items, all predictions and all gold items.

    The first two differ where matching is not one to one. `matched` is then the second.
    """
    right, found, predicted, gold = counts.T
    f1 = Estimate.undefined(NOTHING)
    if counts.any():
        terms, cases = counts.astype(float), np.maximum(predicted + gold - found, 0)[:, None]
        f1 = _from_jaccard(as_share(jackknife(terms, _unpaired_jaccard), cases.astype(float)))
    precision, recall = share(right, predicted, NO_PREDICTIONS), share(found, gold, NO_GOLD)
    return PRF(precision, recall, f1, *counts.sum(axis=0)[1:].tolist())


def _unpaired_jaccard(totals: Floats) -> Floats:
    right, found, predicted, gold = np.moveaxis(totals, -1, 0)
    f1 = 2 * right * found / np.maximum(right * gold + found * predicted, 1)
    return np.asarray(f1 / (2 - f1))


def _from_jaccard(jaccard: Estimate) -> Estimate:
    value, low, high = (x and 2 * x / (1 + x) for x in (jaccard.value, jaccard.low, jaccard.high))
    return replace(jaccard, value=value, low=low, high=high)


def mean_f1(comparisons: Sequence[Counts], reason: str = NOTHING) -> Estimate:
    """Estimate the plain mean of several F1s, whose counts have the same rows in one order.

    Comparisons in which neither side has anything are left out. A match is one case and not two,
    so `n` counts distinct cases, and the interval follows from the matches' share of those.
    """
    if not (comparisons := [counts for counts in comparisons if counts.any()]):
        return Estimate.undefined(reason)
    matched, predicted, gold = np.array(comparisons, dtype=float).T
    terms = np.hstack([2 * matched, predicted + gold])
    jaccard = as_share(jackknife(terms, _jaccard), predicted + gold - matched)
    return replace(_from_jaccard(jaccard), value=float(mean_ratio(terms.sum(axis=0))))


def _jaccard(totals: Floats) -> Floats:
    f1 = mean_ratio(totals)
    return f1 / (2 - f1)
