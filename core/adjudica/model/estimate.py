"""A reported number with its interval and count, or the reason why there is none."""

from typing import Self

from msgspec import Struct
from msgspec.structs import replace


class Estimate(Struct, frozen=True, omit_defaults=True):
    """An estimate with a 95% interval, resting on `n` units. Shares are fractions."""

    value: float | None
    low: float | None
    high: float | None
    n: int
    reason: str | None = None
    approximate: bool = False
    covered: float = 1
    """The share that verdicts speak for. The interval allows any value for the rest."""

    @classmethod
    def undefined(cls, reason: str, n: int = 0) -> Self:
        return cls(None, None, None, n, reason)

    def widened_for_unjudged(self, covered: float) -> Self:
        """Widen the interval of a share that was measured on only `covered` of the whole."""
        if covered >= 1 or self.low is None or self.high is None:
            return self
        low, high = covered * self.low, covered * self.high + 1 - covered
        return replace(self, low=low, high=high, covered=covered)

    def scaled(self, factor: float) -> Self:
        """Multiply the point value and the bounds by a positive factor."""
        value, low, high = (x and x * factor for x in (self.value, self.low, self.high))
        return replace(self, value=value, low=low, high=high)

    def with_value(self, value: float | None, reason: str | None = None) -> Self:
        """Replace the point value and stretch the bounds to hold it. None leaves only bounds."""
        if self.low is None or self.high is None:
            return self
        if value is None:
            return replace(self, value=None, reason=reason)
        return replace(self, value=value, low=min(self.low, value), high=max(self.high, value))
