"""A precision against gold, raised by verdicts on a sample of what the gold did not match."""

from collections.abc import Sequence
from math import hypot

from adjudica.model.estimate import Estimate
from adjudica.stats.intervals import WeightedSample, weighted


def corrected(
    precision: Estimate, matched: int, judged: Sequence[WeightedSample], unjudged: int, reason: str
) -> Estimate:
    """`judged` weighs each stratum by its unmatched predictions, and credits the sampled ones.

    The `unjudged` are those of the other strata. They stay wrong in the estimate, and its interval
    allows for all of them being right. The uncertainty of the precision and that of the verdicts
    are added in squares, each side apart (Zou and Donner's method of recovered variances).
    """
    base, count = precision.value, precision.n
    if base is None or precision.low is None or precision.high is None or not (judged or unjudged):
        return precision
    rate, wrong = weighted(judged, reason), count - matched
    if rate.value is None or rate.low is None or rate.high is None:
        return rate
    covered = sum(weight for weight, _ in judged)
    value = min(1, (matched + sum(weight * sample.mean for weight, sample in judged)) / count)
    least, most = covered * rate.low / wrong, covered * rate.high / wrong
    share, room = covered * rate.value / wrong, unjudged / wrong
    below = hypot((1 - least) * (base - precision.low), (1 - base) * (share - least))
    above = hypot((1 - share - room) * (precision.high - base), (1 - base) * (most - share))
    low, high = max(precision.low, value - below), min(1, value + (1 - base) * room + above)
    return Estimate(value, low, high, count, approximate=precision.approximate)
