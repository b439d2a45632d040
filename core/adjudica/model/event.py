"""An event: a type, perhaps a trigger, and arguments with roles."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from adjudica.model.span import Span

SOURCE, TARGET = DYAD = ("source", "target")
"""The roles of a CAMEO event."""
SUBJECT, OBJECT = TRIPLE_ROLES = ("subject", "object")
"""The roles of a triple, in the order of its arguments."""
SCORE_WORDS = {
    **dict.fromkeys(("yes", "y", "true", "correct", "high"), 1.0),
    "medium": 0.5,
    **dict.fromkeys(("no", "n", "false", "incorrect", "low"), 0.0),
}
"""A model's verdicts and grades, where they stand for a score."""

_AGENT_THEN_ACTOR = re.compile(r"([^()]*[^() ]) *\((.+)\)")
_CODE = re.compile(r"(?:[A-Z]{3}|---){1,8}")
_LAST_BRACKETS = re.compile(r"(.+) \(([^()]+)\)")


class Trigger(Struct, frozen=True, omit_defaults=True, gc=False):
    """The words that report an event."""

    text: str
    span: Span | None = None


class Argument(Struct, frozen=True, omit_defaults=True, gc=False):
    """A participant of an event, in a role."""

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
    """An occurrence of some type that a text reports, with its trigger and arguments."""

    type: str
    arguments: tuple[Argument, ...] = ()
    trigger: Trigger | None = None
    modifiers: tuple[str, ...] = ()
    """Its attributes, such as Negation or Speculation."""
    score: float | None = None
    """A system's confidence."""

    @property
    def parts(self) -> tuple[Trigger | Argument, ...]:
        """The trigger, if there is one, and then the arguments."""
        return (self.trigger, *self.arguments) if self.trigger else self.arguments

    @property
    def is_triple(self) -> bool:
        """Whether it is a subject and then an object, with the relation as type and no trigger."""
        return self.trigger is None and tuple(a.role for a in self.arguments) == TRIPLE_ROLES

    def as_line(self) -> str:
        """Return a triple as `subject «relation» object`."""
        relation = " +".join([self.type, *self.modifiers])
        return f"{self.argument(SUBJECT).text} «{relation}» {self.argument(OBJECT).text}".strip()

    def argument(self, role: str) -> Argument:
        """Return the first argument in this role, or an empty one."""
        return next(
            (argument for argument in self.arguments if argument.role == role), Argument(role, "")
        )


class ConfidenceScores(Struct, frozen=True):
    """The `score` of a system that gives one for every event."""

    means: Mapping[str, float]
    """The mean score of all events in each stratum."""
    draws: Mapping[str, Sequence[float]]
    """The scores of each stratum's sampled events, in the order of their draw."""


def actor_parts(actor: str) -> tuple[str, ...]:
    """Split "Military (Iraq)" into its agent and actor. Any other name is one part."""
    match = _LAST_BRACKETS.fullmatch(actor)
    return match.groups() if match else (actor,)


def is_actor_code(text: str) -> bool:
    """Return whether the text has the form of a CAMEO actor code, such as ISRMIL."""
    return _CODE.fullmatch(text) is not None


def actor_code(actor: str | None, agent: str | None) -> str:
    """Write a code as `Military (Iraq)`."""
    return f"{agent} ({actor})" if actor and agent else actor or agent or ""


def actor_and_agent(code: str) -> tuple[str, str]:
    """Undo `actor_code`. An actor's name may have brackets of its own: `Rebel (Congo (DRC))`."""
    match = _AGENT_THEN_ACTOR.fullmatch(code)
    return (match[2], match[1]) if match else (code, "")
