"""Events as recall compares them: by place, by family of codes, and argument by argument."""

from collections.abc import Callable, Iterable
from typing import Self

from msgspec.structs import asdict

from adjudica.matching.fillers import Actor
from adjudica.pool.pooled import PooledEvent


class CoderEvent(PooledEvent, frozen=True):
    """A coder's event, with what recall works out once for all its comparisons."""

    family: str
    """The first top-level code of its related group."""
    fillers: tuple[Actor, ...]
    """One for each of the event's arguments."""
    as_proposed: bool
    """Whether the actor coder kept all of the system's proposals."""

    @classmethod
    def of(cls, pooled: PooledEvent, family: str, filler: Callable[[str | None], Actor]) -> Self:
        arguments = pooled.event.arguments
        fillers = tuple(filler(each.text).placed(each) for each in arguments)
        kept = all(filler(each.text).whole == filler(each.proposed).whole for each in arguments)
        return cls(**asdict(pooled), family=family, fillers=fillers, as_proposed=kept)

    @property
    def place(self) -> tuple[str, str]:
        return self.doc_id, self.sentence

    @property
    def has_every_actor(self) -> bool:
        return all(each.actor for each in self.fillers)

    @property
    def content(self) -> tuple[object, ...]:
        claim = self.family, self.top, self.event.type, self.fillers, self.as_proposed
        return self.doc_id, self.sentence, *claim, self.text or "", self.fingerprint


def distinct(findings: Iterable[CoderEvent]) -> int:
    """Count events as the reader does, to which a repeated row is no new event."""
    return len({each.fingerprint for each in findings})
