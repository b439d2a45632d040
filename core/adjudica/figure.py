"""A reported number with its interval and count, or the reason why there is none."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Figure:
    """An estimate with a 95% interval, resting on `n` units. Shares are fractions."""

    value: float | None
    low: float | None
    high: float | None
    n: int
    reason: str | None = None
    approximate: bool = False

    @classmethod
    def undefined(cls, reason: str, n: int = 0) -> Self:
        return cls(None, None, None, n, reason)

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"value": self.value, "low": self.low, "high": self.high}
        data["n"] = self.n
        if self.reason:
            data["reason"] = self.reason
        if self.approximate:
            data["approximate"] = True
        return data
