"""The events of the covered documents, brought from DuckDB into Python."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from adjudica.analyses.recall.findings import CoderEvent
from adjudica.analyses.recall.options import RecallOptions
from adjudica.base.errors import InputError
from adjudica.matching.fillers import Actor
from adjudica.model.event import DYAD
from adjudica.model.ontology import Ontology
from adjudica.pool.actors.names import ActorNames
from adjudica.pool.coverage import Coverage, Scope
from adjudica.pool.fetch import events_in
from adjudica.pool.reading import LoadedEvents

EVENTS_IN_SENTENCE = 500
"""Of one coder. Matching compares every two, so more than this is refused."""

_PROPOSALS = [f"{role}_proposed" for role in DYAD]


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

    def gold(self, name: str, scope: Scope) -> list[CoderEvent]:
        own = self.events[name]
        return [each for each in own if each.has_every_actor and scope.holds(each.doc_id, each.top)]

    def covered(self, name: str) -> Sequence[CoderEvent]:
        """A human's events within their own coverage, or a system's within anybody's documents."""
        if name not in self.coverage:
            return self.events[name]
        scopes = self.coverage[name].scopes
        return [e for e in self.events[name] if any(s.holds(e.doc_id, e.top) for s in scopes)]


def read_coders(
    loaded: LoadedEvents,
    stated: Mapping[str, Coverage | None],
    options: RecallOptions,
    names: ActorNames,
) -> CoderEvents:
    """`stated` has every gold coder, with None for one whose documents must be assumed."""
    coverage = _completed(loaded, stated, options)
    documents = {doc for own in coverage.values() for s in own.scopes for doc in s.documents}
    filler = cache(lambda written: Actor.parse(names.display(written) if written else ""))
    events: dict[str, list[CoderEvent]] = {name: [] for name in loaded.accounts}
    for each in events_in(loaded, sorted(documents)):
        events[each.system].append(
            CoderEvent.of(each, loaded.ontology.related(each.top)[0], filler)
        )
    for name, own in events.items():
        _check_crowding(name, own)
    systems = [name for name in events if name not in coverage]
    lacking = {file.system for file in loaded.files if not all(map(file.has, _PROPOSALS))}
    proposer = options.proposer or (systems[0] if len(systems) == 1 else None)
    return CoderEvents(
        events, coverage, systems, frozenset(coverage) - lacking, proposer, loaded.ontology
    )


def _completed(
    loaded: LoadedEvents, stated: Mapping[str, Coverage | None], options: RecallOptions
) -> dict[str, Coverage]:
    """Coders with no list are taken to have read the same documents: all that their files name.

    A coder's own rows would not do, as they leave out each document where that coder saw nothing.
    """
    named = loaded.documents_named([name for name, own in stated.items() if own is None])
    return {
        name: own or Coverage(Scope(named, options.codes_of(name, loaded.ontology)), {}, True)
        for name, own in stated.items()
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
