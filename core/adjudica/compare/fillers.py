"""When two arguments are one actor: by code, or by where they stand."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol, Self

from adjudica.model.event import Argument, actor_and_agent
from adjudica.model.span import Range


class Actor(NamedTuple):
    """An argument's actor code. All but `shown` are in lower case, and empty if there is none."""

    actor: str
    agent: str
    whole: str
    shown: str
    offsets: tuple[Range, ...] = ()
    """Of its mention and of what that resolves to, as far as they are known."""

    @classmethod
    def parse(cls, shown: str) -> Self:
        whole = " ".join(shown.casefold().replace("(", " (").split())
        return cls(*actor_and_agent(whole), whole, shown)

    def placed(self, argument: Argument) -> Self:
        """Files write a missing span as blanks, as -1 twice or as 0 twice. None is a place.

        An antecedent that lies before the sentence from which offsets count has lower ones.
        """
        extents = [span.extent for span in (argument.span, argument.antecedent) if span]
        offsets = tuple((start, end) for start, end in extents if -1 != start < end)
        return self._replace(offsets=offsets) if offsets else self

    def fits(self, other: Self) -> bool:
        """`Iraq` fits `Military (Iraq)`, but `Rebel (Iraq)` does not.

        A name can have brackets of its own, so `Congo (DRC)` fits `Rebel (Congo (DRC))` too.
        """
        fitting = self.whole in (other.whole, other.actor) or other.whole == self.actor
        return fitting and bool(self.whole)

    def fits_or_coincides(self, other: Self) -> bool:
        return self.fits(other) or any(each in other.offsets for each in self.offsets)

    def conflicts(self, other: Self) -> bool:
        return (
            bool(self.agent and other.agent) and self.agent != other.agent and not self.fits(other)
        )


class Matchable(Protocol):
    """An event, as much of it as matching needs."""

    @property
    def doc_id(self) -> str: ...
    @property
    def sentence(self) -> str: ...
    @property
    def top(self) -> str: ...
    @property
    def family(self) -> str: ...
    @property
    def fillers(self) -> Sequence[Actor]: ...
    @property
    def content(self) -> tuple[Any, ...]:
        """What it sorts by, so that the order of rows can decide nothing."""


def agreements(a: Matchable, b: Matchable, by_offsets: bool) -> Iterator[bool]:
    """Whether each argument matches. Place and type are for the caller to compare."""
    return map(Actor.fits_or_coincides if by_offsets else Actor.fits, a.fillers, b.fillers)


def conflict(a: Matchable, b: Matchable) -> bool:
    """Whether the two give any argument different agents."""
    return any(map(Actor.conflicts, a.fillers, b.fillers))
