"""A stratified mean, at any moment of a study: some of its weight may have no verdict yet."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from adjudica.model.estimate import Estimate
from adjudica.stats.intervals import WeightedSample, weighted, weighted_mean

SKEWED = "the judged items are unlike the rest, so there are only limits"
_NEGLIGIBLE = 0.01
"""So small a share cannot move a value by half a point unless it differs by fifty."""


class StratumSample(NamedTuple):
    """One stratum: the parts that have verdicts, and the weight of what has none."""

    parts: Sequence[WeightedSample]
    unknown: float = 0
    unlike: float = 0
    """How much of the unknown is of another kind than the parts, such as a version's changes."""

    @property
    def weight(self) -> float:
        return sum(part.weight for part in self.parts) + self.unknown

    def weighing(self, weight: float) -> Self:
        factor = weight / self.weight if self.weight else 0
        return type(self)(scaled(self.parts, factor), self.unknown * factor, self.unlike * factor)


@dataclass(frozen=True)
class StratifiedMean:
    """Its value is of the strata that have verdicts, and its interval of all of them."""

    strata: Mapping[Hashable, StratumSample]

    @classmethod
    def whole(cls, parts: Iterable[WeightedSample]) -> Self:
        """Of finished strata, a part each."""
        return cls({place: StratumSample([part]) for place, part in enumerate(parts)})

    @cached_property
    def parts(self) -> list[WeightedSample]:
        return [part for each in self.strata.values() for part in each.parts]

    @cached_property
    def filled(self) -> list[WeightedSample]:
        """The parts, standing for the whole of their strata."""
        return [
            part
            for each in self.strata.values()
            for part in (
                StratumSample(each.parts).weighing(each.weight) if each.unknown else each
            ).parts
        ]

    @cached_property
    def size(self) -> float:
        return sum(each.weight for each in self.strata.values())

    @cached_property
    def unknown(self) -> float:
        return sum(each.unknown for each in self.strata.values())

    @property
    def covered(self) -> float:
        return (self.size - self.unknown) / self.size if self.parts else 0

    @property
    def begun(self) -> list[Hashable]:
        return [name for name, each in self.strata.items() if each.parts]

    @property
    def is_skewed(self) -> bool:
        """Whether a value would be biased by what is still to judge."""
        unlike = sum(each.unlike for each in self.strata.values())
        return unlike > _NEGLIGIBLE * sum(part.weight for part in self.filled)

    def only(self, strata: Iterable[Hashable]) -> Self:
        return type(self)({name: self.strata[name] for name in strata})

    def figure(self, reason: str) -> Estimate:
        known = weighted(self.parts, reason)
        if not (self.unknown and self.parts):
            return known
        return self.showing(known.of_part(self.covered), weighted_mean(self.filled))

    def total(self, reason: str) -> Estimate:
        """The sum of weight x mean."""
        share, begun = self.figure(reason), sum(part.weight for part in self.filled)
        value = share.value and share.value * begun
        return self.showing(share.scaled(self.size), value)

    def showing(self, limits: Estimate, value: float | None) -> Estimate:
        return limits.showing(None if self.is_skewed else value, SKEWED)


def scaled(parts: Iterable[WeightedSample], factor: float) -> list[WeightedSample]:
    return [WeightedSample(weight * factor, sample) for weight, sample in parts]
