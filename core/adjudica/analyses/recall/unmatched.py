"""The events that found no partner, each beside its sentence and what came close."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from adjudica.analyses.recall.coders import CoderEvent
from adjudica.analyses.recall.searches import CriterionMatches
from adjudica.compare.criteria import Criterion, EventGroup, actors_match, sort_events
from adjudica.sampling.dyads import DyadPool, pool_documents

EVERY_HUMAN = "every human"


class UnmatchedEvent(Struct, frozen=True):
    """A row of the table of unmatched events."""

    coder: str
    missed_by: str
    doc_id: str
    sentence_number: int | None
    code: str
    source: str
    target: str
    text: str
    near_misses: str


def find_unmatched(loaded: DyadPool, comparison: CriterionMatches) -> list[UnmatchedEvent]:
    """List the random set's missed gold events, and the system events that no human coded."""
    coders = comparison.coders
    texts = _texts(loaded, coders.events)
    by_document: defaultdict[tuple[str, str], list[CoderEvent]] = defaultdict(list)
    for name, events in coders.events.items():
        for event in sort_events(events):
            by_document[name, event.doc_id].append(event)
    rows = []
    for coder, missed_by, seekers, group in _misses(comparison):
        # The first with the most agents says best what the group is.
        event = max(group.events, key=lambda e: sum(bool(actor.agent) for actor in e.fillers))
        near = (
            f"{name}: {format_event(other.event.type, *(a.shown for a in other.fillers))} [{gap}]"
            for name in seekers
            for other in by_document[name, group.doc_id]
            if (gap := _near_miss(group, other, comparison.criterion, name in coders.coverage))
        )
        source, target = (actor.shown for actor in event.fillers)
        claim = event.doc_id, event.sentence_number, event.event.type, source, target
        beside = texts.get(event.place, ""), "; ".join(dict.fromkeys(near))
        rows.append(UnmatchedEvent(coder, missed_by, *claim, *beside))
    return rows


def _misses(comparison: CriterionMatches) -> Iterator[tuple[str, str, Sequence[str], EventGroup]]:
    for gold, searches in comparison.recalled.items():
        for name, search in searches.items():
            if not comparison.obstacle(gold, name):
                yield from ((gold, name, [name], group) for group in search.missed)
    humans = list(comparison.coders.coverage)
    for system in comparison.coders.systems:
        missed = comparison.by_any_human(system).missed
        yield from ((system, EVERY_HUMAN, humans, group) for group in missed)


def _near_miss(
    group: EventGroup, other: CoderEvent, criterion: Criterion, is_gold: bool
) -> str | None:
    """Say what keeps `other` from matching, if it is in the same sentence or differs in no more."""
    gaps = min((_differences(event, other, criterion) for event in group.events), key=len)
    if "sentence" in gaps and len(gaps) > 1:
        return None
    if gaps:
        return "other " + ", ".join(gaps)
    if is_gold and not other.has_every_actor:
        return "not in the gold: an actor is not coded"
    return "paired with another event, or not covered"


def _differences(a: CoderEvent, b: CoderEvent, criterion: Criterion) -> list[str]:
    same = {
        "sentence": criterion.whole_document or a.sentence == b.sentence,
        "code": a.family == b.family,
    }
    if criterion.actors:
        roles = (argument.role for argument in a.event.arguments)
        same |= zip(roles, actors_match(a, b, criterion.by_offsets), strict=True)
    return [part for part, alike in same.items() if not alike]


def format_event(code: str, *actors: str) -> str:
    return f"{code} {' → '.join(actor or '(none)' for actor in actors)}"


def _texts(
    loaded: DyadPool, events: Mapping[str, Sequence[CoderEvent]]
) -> dict[tuple[str, str], str]:
    """Return each sentence from the documents, or else as the first coder who has it quotes it."""
    ordered = [event for coded in events.values() for event in sort_events(coded)]
    if documents := pool_documents(loaded, (event.doc_id for event in ordered)):
        return {event.place: event.passage(documents).text.strip() for event in reversed(ordered)}
    return {event.place: event.text for event in reversed(ordered) if event.text}
