"""How far verdicts have shifted since a system was added, measured on items judged again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from adjudica.stats.amounts import WeightedItems
from adjudica.stats.intervals import Floats, Ints, squares


class Shift(NamedTuple):
    """What the time of judging adds to a weighted sum."""

    offset: float = 0
    variance: float = 0


Shifting = Callable[[WeightedItems], Shift]


def unshifted(_: WeightedItems) -> Shift:
    return Shift()


@dataclass(frozen=True)
class Repeats:
    eras: Ints
    """For each judged item, how many extensions came before its verdict."""
    strata: Ints
    """For each judged item."""
    first: Ints
    again: Ints
    """The numbers of the items that were judged twice over, and of their repeats."""

    def of(self, amounts: Floats) -> Shifting:
        """`amounts` has a value for each judged item, or NaN."""
        changes = amounts[self.again] - amounts[self.first]
        if not (usable := ~np.isnan(changes)).any():
            return unshifted
        kept = Repeats(self.eras, self.strata, self.first[usable], self.again[usable])
        return lambda contrast: kept._shift(contrast, changes[usable])

    def _shift(self, contrast: WeightedItems, changes: Floats) -> Shift:
        """Refer each era's verdicts to earlier ones, by the repeats of their own stratum if any."""
        loads = np.zeros((self.eras.max() + 1, self.strata.max() + 1))
        np.add.at(loads, (self.eras[contrast.items], self.strata[contrast.items]), contrast.weights)
        offset = variance = 0.0
        for era in range(len(loads) - 1, 0, -1):
            if not (own := self.eras[self.again] == era).any():
                continue
            strata, seen = self.strata[self.again[own]], changes[own]
            counts = np.bincount(strata, minlength=loads.shape[1])
            weights = loads[era, strata] / counts[strata] + loads[era, counts == 0].sum() / len(
                seen
            )
            offset += float(weights @ seen)
            # One imagined change, so that a few equal verdicts do not pass for no shift.
            variance += squares(weights) * (squares(seen - seen.mean()) + 1) / len(seen)
            np.add.at(loads, (self.eras[self.first[own]], strata), weights)
        return Shift(offset, variance)
