"""What an event session keeps from its judges: whose each item is, and how it was drawn."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from adjudica.io.options import ReadSettings
from adjudica.model.estimate import Estimate
from adjudica.model.event import ConfidenceScores
from adjudica.sampling.sizes import DrawSize
from adjudica.session.folder import Key

Order = Literal["shuffled", "document", "rounds"]
Remedy = Literal["plain_text", "spell_actors"]
"""A setting that makes systems look alike, and is turned on wherever they differ in it."""


class _Choices(ReadSettings, frozen=True):
    """How a session was drawn and displayed. The size is that of the latest draw."""

    per_code: int | None = None
    budget: int | None = None
    min_per_code: int = 50
    order: Order = "shuffled"
    plain_text: bool = False
    spell_actors: bool = False
    conditions: bool = False
    subset: str | None = None
    """Which events the session is of, in words, if not of all."""


class EventSettings(_Choices, frozen=True, kw_only=True):
    """An event session's settings. These two fields stand apart to come last in a signature."""

    baseline: str | None = None
    top_ups: int | UnsetType = UNSET


class Revision(Struct, frozen=True):
    """How a system that was added differs from the one that it follows."""

    previous: str
    shared: Mapping[str, int]
    """By stratum, how many of all their events both surely have."""
    added: Sequence[str]
    """Its drawn items that the previous system's whole output lacks."""
    dropped: Sequence[str]
    """The previous system's drawn items that its own whole output lacks."""
    undecided: int = 0
    """How many more events they may share, which only the previous system's file could tell."""


class SystemDraw(Struct, frozen=True):
    """One system's populations, its drawn items and the account of its rows."""

    populations: Mapping[str, int]
    draws: Mapping[str, Sequence[str]]
    """The item ids of each stratum, in the order drawn."""
    used: int = 0
    set_aside: Mapping[str, int] = {}
    scores: ConfidenceScores | None = None
    consensus: ConfidenceScores | UnsetType = UNSET
    """As a score: how many systems have each event, where there are three or more."""
    model_draws: Mapping[str, Mapping[str, Sequence[str]]] | UnsetType = UNSET
    """By model, its own larger draw in each stratum, which contains that of `draws`."""
    digest: str | UnsetType = UNSET
    """A hash of all its events, which only an equal output shares."""
    fingerprints: str | UnsetType = UNSET
    """The name of the file that holds its events' hashes, which is the hash of that file."""
    revision: Revision | UnsetType = UNSET
    answers: int = 0
    """The number of a language model's answers, which is 0 for any other system."""
    unreadable_answers: int = 0

    @property
    def items(self) -> set[str]:
        return {item for drawn in self.draws.values() for item in drawn}

    @property
    def sizes(self) -> dict[str, int]:
        return {stratum: len(drawn) for stratum, drawn in self.draws.items()}

    def draws_of(self, model: str) -> dict[str, Sequence[str]]:
        """Return a model's draw, which is the judges' wherever theirs has gone further."""
        own = (self.model_draws or {}).get(model, {})
        return {s: max(drawn, own.get(s, ()), key=len) for s, drawn in self.draws.items()}

    def with_models_of(self, earlier: "SystemDraw | None") -> "SystemDraw":
        """Keep the models' draws from before the judges' was made again."""
        if not (earlier and earlier.model_draws):
            return self
        kept = replace(self, model_draws=earlier.model_draws)
        return replace(self, model_draws={m: kept.draws_of(m) for m in earlier.model_draws})


class UnmatchedValues(Struct, frozen=True, array_like=True):
    """What the gold did not match in one item, and a verdict can therefore put right."""

    heads: int
    """The number of unmatched triggers, or of templates' types."""
    arguments: Sequence[int]
    """The unmatched arguments, by their numbers in the item."""


class GoldPrecision(Struct, frozen=True):
    """One precision against gold, whose `n` counts the predictions."""

    precision: Estimate
    matched: int
    open: Mapping[str, int]
    """The false positives by stratum, drawn or not.

    Other predictions are repeats, and stay wrong.
    """


class ScoredSystem(Struct, frozen=True):
    """One system's precision against gold, before any verdict corrects it."""

    head: GoldPrecision
    """The precision of triggers, or of templates' types and fillers together."""
    argument: GoldPrecision
    items: Mapping[str, UnmatchedValues]
    """What is unmatched in each item of the system's draw."""


class AgainstGold(Struct, frozen=True):
    """The scores that a session of unmatched predictions corrects."""

    measure: Literal["trigger", "template", "whole"]
    matcher: str
    systems: Mapping[str, ScoredSystem]
    model: str | UnsetType = UNSET
    """The spaCy model of a matcher that is not plain equality. Format 2 did not record it."""


class EventKey(Key[EventSettings], frozen=True, kw_only=True):
    """The key of an event session."""

    systems: Mapping[str, SystemDraw]
    plan: Sequence[DrawSize] = ()
    """The first draw, and each top-up."""
    actor_names: Mapping[str, str] = {}
    judged_before: Sequence[Sequence[str]] = ()
    """For each time that systems were added, the items judged since the time before."""
    model_budgets: Mapping[str, int | None] | UnsetType = UNSET
    """By model, the events that it draws from each system. None takes all."""
    against_gold: AgainstGold | UnsetType = UNSET
    declined: Sequence[Remedy] = ()
    """The remedies that the owner turned off."""
    cues: Sequence[str] | UnsetType = UNSET
    """What still tells the systems apart. Formats 1 and 2 did not record it."""
    by_offsets: bool | UnsetType = UNSET
    """Whether items are marked by the systems' offsets. Formats 1 and 2 did not record it."""
    retired: Sequence[str] | UnsetType = UNSET
    """The systems that have left. The earlier keys have their draws."""

    @property
    def system_names(self) -> list[str]:
        """All systems, also those with nothing to judge because the gold matches all of theirs."""
        return list(self.against_gold.systems if self.against_gold else self.systems)
