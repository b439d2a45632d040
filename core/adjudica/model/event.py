"""An event: a type, perhaps a trigger, and arguments with roles."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from adjudica.model.span import Span

SOURCE, TARGET = DYAD = ("source", "target")
"""The roles of a CAMEO event."""
SCORE_WORDS = {
    **dict.fromkeys(("yes", "y", "true", "correct", "high"), 1.0),
    "medium": 0.5,
    **dict.fromkeys(("no", "n", "false", "incorrect", "low"), 0.0),
}
"""A model's verdicts and grades, where they stand for a score."""


class Trigger(Struct, frozen=True, omit_defaults=True, gc=False):
    """The words that report an event."""

    text: str
    span: Span | None = None


class Argument(Struct, frozen=True, omit_defaults=True, gc=False):
    role: str
    text: str
    """What fills the role: words, or a code such as `Military (Iraq)`. It may be empty."""
    span: Span | None = None
    antecedent: Span | None = None
    """What a pronoun at `span` refers to."""
    mention: str | None = None
    """The words that stand for it, where `text` is a code."""
    proposed: str | None = None
    """What a system gave, before a person corrected it to `text`."""
    aliases: tuple[str, ...] = ()
    """In gold, the other mentions of the same entity."""
    nested: "Event | None" = None
    """The event that fills the role. `text` and `span` are then those of its trigger."""


class Event(Struct, frozen=True, omit_defaults=True, gc=False):
    type: str
    arguments: tuple[Argument, ...] = ()
    trigger: Trigger | None = None
    modifiers: tuple[str, ...] = ()
    """Such as Negation or Speculation."""
    score: float | None = None
    """A system's confidence."""

    @property
    def parts(self) -> tuple[Trigger | Argument, ...]:
        """Any trigger, then the arguments."""
        return (self.trigger, *self.arguments) if self.trigger else self.arguments

    def argument(self, role: str) -> Argument:
        """The first in this role, or an empty one."""
        return next((each for each in self.arguments if each.role == role), Argument(role, ""))


class ConfidenceScores(Struct, frozen=True):
    """The `score` of a system that gives one for every event."""

    means: Mapping[str, float]
    """Of all of each stratum's events."""
    draws: Mapping[str, Sequence[float]]
    """Of those drawn, in their order."""


_CODE = re.compile(r"([^()]*[^() ]) *\((.+)\)")
_AGENT = re.compile(r"(.+) \(([^()]+)\)")


def actor_parts(actor: str) -> tuple[str, ...]:
    """Split "Military (Iraq)" into its agent and actor. Any other name is one part."""
    both = _AGENT.fullmatch(actor)
    return both.groups() if both else (actor,)


def actor_code(actor: str | None, agent: str | None) -> str:
    """Write a code as `Military (Iraq)`."""
    return f"{agent} ({actor})" if actor and agent else actor or agent or ""


def actor_and_agent(code: str) -> tuple[str, str]:
    """Undo `actor_code`. An actor's name may have brackets of its own: `Rebel (Congo (DRC))`."""
    both = _CODE.fullmatch(code)
    return (both[2], both[1]) if both else (code, "")
