"""The events of the covered documents, brought from DuckDB into Python."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Self

from msgspec.structs import asdict

from adjudica.base.errors import InputError, listing
from adjudica.compare.criteria import CRITERIA, Actor
from adjudica.io.files import File
from adjudica.model.event import DYAD
from adjudica.model.ontology import Ontology
from adjudica.sampling.actors import ActorNames
from adjudica.sampling.coverage import Coverage, Scope, covered_codes
from adjudica.sampling.dyads import DyadPool, events_in_documents
from adjudica.sampling.pool import PooledEvent

EVENTS_IN_SENTENCE = 500
"""Of one coder. Matching compares every two, so more than this is refused."""
_PROPOSALS = [f"{role}_proposed" for role in DYAD]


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
        fillers = tuple(filler(argument.text).placed(argument) for argument in arguments)
        unchanged = all(filler(a.text).whole == filler(a.proposed).whole for a in arguments)
        return cls(**asdict(pooled), family=family, fillers=fillers, as_proposed=unchanged)

    @property
    def place(self) -> tuple[str, str]:
        return self.doc_id, self.sentence

    @property
    def has_every_actor(self) -> bool:
        return all(filler.actor for filler in self.fillers)

    @property
    def content(self) -> tuple[object, ...]:
        claim = self.family, self.top, self.event.type, self.fillers, self.as_proposed
        return self.doc_id, self.sentence, *claim, self.text or "", self.fingerprint


def count_distinct(events: Iterable[CoderEvent]) -> int:
    """Count events as the reader does, to which a repeated row is no new event."""
    return len({event.fingerprint for event in events})


@dataclass(frozen=True)
class RecallOptions:
    """The options of `recall` that do not concern reading."""

    covered: Mapping[str, Sequence[File]] = field(default_factory=dict)
    """Tables of the documents that a gold coder covered, by name, or "" for every coder."""
    read: Mapping[str, Sequence[File]] = field(default_factory=dict)
    """The same tables, as a coder's session knows them. `covered` can then only narrow them."""
    documents_are_read: bool = False
    """Whether the documents are just those that were read, so that a system has many others."""
    covered_codes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The top-level codes that a gold coder looked for, by name or "".

    The default is all of them.
    """
    criterion: str = "primary"
    """The criterion of the tables by code, and of what counts as unmatched."""
    proposer: str | None = None
    """The system whose proposed actors the gold holds. Needed only among several systems."""
    all_codes: bool = False
    """Keep the codes that the ontology leaves out of recall."""
    actor_names: File | None = None
    """A table of `actor, display` that renames actors before they are compared."""
    spell_actors: bool | None = None
    """Spell out codes such as ISRMIL before comparing. None does if only some coders use them."""

    def lists_of(self, name: str) -> list[File]:
        return [*self.covered.get("", ()), *self.covered.get(name, ())]

    def codes_of(self, name: str, ontology: Ontology) -> frozenset[str]:
        return covered_codes(self.covered_codes.get(name, self.covered_codes.get("")), ontology)

    def check(self, gold: Collection[str], systems: Collection[str]) -> None:
        if not gold:
            raise InputError(
                "Recall needs events that humans coded.", remedy="Give --gold NAME=FILE."
            )
        for name in gold:
            if name in systems:
                raise InputError(f"{name} names both a gold coder and a system.")
        _check_among("--covered", set(self.covered) - {""}, gold, "gold coder")
        _check_among("--covered-codes", set(self.covered_codes) - {""}, gold, "gold coder")
        _check_among("--proposer", [self.proposer] if self.proposer else [], systems, "system")
        _check_among("--criterion", [self.criterion], CRITERIA, "criterion")


def _check_among(option: str, names: Collection[str], valid: Collection[str], noun: str) -> None:
    for name in sorted(names):
        if name not in valid:
            remedy = f"Choose from {listing(valid)}." if valid else None
            raise InputError(f"{option}: there is no {noun} named {name!r}.", remedy=remedy)


@dataclass(frozen=True)
class CoderEvents:
    """Humans and systems, each with their events in the documents that any human covered."""

    events: Mapping[str, Sequence[CoderEvent]]
    coverage: Mapping[str, Coverage]
    """Of each gold coder."""
    systems: Sequence[str]
    with_proposals: frozenset[str]
    """The gold coders whose files say what a system proposed for each actor."""
    proposer: str | None
    ontology: Ontology
    are_codes_spelt: bool

    def gold(self, name: str, scope: Scope) -> list[CoderEvent]:
        """Return a human's events within a scope that have both actors."""
        events = self.events[name]
        return [e for e in events if e.has_every_actor and scope.holds(e.doc_id, e.top)]

    def covered(self, name: str) -> Sequence[CoderEvent]:
        """Return a human's events in their coverage, or a system's in anybody's documents."""
        if name not in self.coverage:
            return self.events[name]
        scopes = self.coverage[name].scopes
        return [e for e in self.events[name] if any(s.holds(e.doc_id, e.top) for s in scopes)]


def read_coders(
    loaded: DyadPool,
    stated: Mapping[str, Coverage | None],
    options: RecallOptions,
    names: ActorNames,
) -> CoderEvents:
    """Fetch everybody's events in the covered documents.

    `stated` has every gold coder, with None for one whose documents must be assumed.
    """
    coverage = _assume_coverage(loaded, stated, options)
    documents = {
        doc for covered in coverage.values() for s in covered.scopes for doc in s.documents
    }
    fetched = list(events_in_documents(loaded, sorted(documents)))
    spells = _mix_codes_and_names(fetched) if options.spell_actors is None else options.spell_actors
    names = replace(names, spell_codes=spells)
    filler = cache(lambda written: Actor.parse(names.display(written) if written else ""))
    events: dict[str, list[CoderEvent]] = {name: [] for name in loaded.accounts}
    for pooled in fetched:
        events[pooled.system].append(
            CoderEvent.of(pooled, loaded.ontology.related(pooled.top)[0], filler)
        )
    for name, coded in events.items():
        _check_crowding(name, coded)
    systems = [name for name in events if name not in coverage]
    lacking = {file.system for file in loaded.files if not all(map(file.has, _PROPOSALS))}
    proposer = options.proposer or (systems[0] if len(systems) == 1 else None)
    return CoderEvents(
        events, coverage, systems, frozenset(coverage) - lacking, proposer, loaded.ontology, spells
    )


def _mix_codes_and_names(events: Iterable[PooledEvent]) -> bool:
    """Say whether some coders give most actors as known codes, and others do not."""
    is_code = cache(
        lambda actor: ActorNames(spell_codes=True).display(actor) != ActorNames().display(actor)
    )
    lead: Counter[str] = Counter()
    for pooled in events:
        actors = filter(None, (argument.text for argument in pooled.event.arguments))
        lead[pooled.system] += sum(1 if is_code(actor) else -1 for actor in actors)
    return len({count > 0 for count in lead.values()}) > 1


def _assume_coverage(
    loaded: DyadPool, stated: Mapping[str, Coverage | None], options: RecallOptions
) -> dict[str, Coverage]:
    """Coders with no list are taken to have read the same documents: all that their files name.

    A coder's own rows would not do, as they leave out each document where that coder saw nothing.
    """
    named = loaded.documents_named([name for name, coverage in stated.items() if coverage is None])
    return {
        name: coverage or Coverage(Scope(named, options.codes_of(name, loaded.ontology)), {}, True)
        for name, coverage in stated.items()
    }


def _check_crowding(name: str, events: Sequence[CoderEvent]) -> None:
    sizes = Counter(event.place for event in events)
    for (doc_id, _), size in sizes.most_common(1):
        if size > EVENTS_IN_SENTENCE:
            raise InputError(
                f"{name} has {size:,} events in one sentence of document {doc_id}. "
                f"The limit is {EVENTS_IN_SENTENCE:,}.",
                remedy="Check which columns were read as doc_id and sentence_number.",
            )
