"""The field's further measures of events, each counted from the links between their values."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from adjudica.compare.assignment import Edges
from adjudica.compare.counts import Items, Tally
from adjudica.compare.event_rules import Slot
from adjudica.compare.event_table import EventTable
from adjudica.compare.placing import AlignedEvent, AlignedEvents
from adjudica.compare.templates import EventPair, Gains, allows, best_pairs
from adjudica.model.ontology import name_key
from adjudica.stats.intervals import Ints
from adjudica.text.normalize import normalize_tokens

Documents = Mapping[str, AlignedEvents]
Entities = list[set[tuple[str, str]]]


def count_by_place(table: EventTable, edges: Edges, items: Items[Slot]) -> dict[str, Tally[Slot]]:
    """Count the identification of triggers and arguments, and arguments that keep their trigger."""
    has_type, has_role = table.have_equal_types(edges), table.have_equal_roles(edges)
    pairs, is_trigger = table.pair_keys(table.events_of(edges)), table.is_trigger
    has_trigger = has_type & np.isin(pairs, pairs[is_trigger[edges.gold]])
    return {
        "trigger_identification": items.count(edges, is_trigger),
        "argument_identification": items.count(edges.select(has_type), ~is_trigger),
        "attached_argument": items.count(edges.select(has_trigger & has_role), ~is_trigger),
        "attached_argument_identification": items.count(edges.select(has_trigger), ~is_trigger),
    }


def count_modifiers(table: EventTable, pairs: Edges) -> Tally[Slot]:
    """Count marks such as negation. One matches an equal mark on a paired event."""
    events = table.events
    marks = [(n, mark) for n, e in enumerate(events) if e.modifiers for mark in sorted(e.modifiers)]
    numbers = {mark: number for number, mark in enumerate(marks)}
    edges = Edges.of(
        (numbers[gold, mark], numbers[predicted, mark])
        for gold, predicted in (pairs.pairs() if marks else ())
        for mark in events[gold].modifiers & events[predicted].modifiers
    )
    return table.event_items(np.array([n for n, _ in marks], dtype=np.intp)).count(edges)


def count_entities(documents: Documents) -> Ints:
    """Count for CEAF-REE: a predicted entity is right if a gold one has all its mentions.

    Templates pair one to one. Entities do not, so precision and recall have counts of their own.
    """
    counts = np.zeros((len(documents), 4), dtype=np.intp)
    matches = {}
    for number, (doc_id, document) in enumerate(documents.items()):
        gold, predicted = ([*map(_entities, side)] for side in (document.gold, document.predicted))
        counts[number, 2:] = [len(side) + sum(map(len, side)) for side in (predicted, gold)]
        matches[doc_id] = _entity_matches(document, gold, predicted)
    # Equal types are worth one match to precision and one to recall.
    gains: dict[str, Gains] = {
        doc_id: {pair: (right + found) / 2 for pair, (right, found) in shared.items()}
        for doc_id, shared in matches.items()
    }
    for number, (doc_id, pairs) in enumerate(best_pairs(documents, gains, _has_type).items()):
        counts[number, :2] = len(pairs)
        for pair in pairs:
            counts[number, :2] += matches[doc_id].get(pair, (0, 0))
    return counts


def _entity_matches(
    document: AlignedEvents, gold: Sequence[Entities], predicted: Sequence[Entities]
) -> dict[EventPair, tuple[int, int]]:
    """Count the right and the found entities of each two templates that share a mention."""
    holders = defaultdict(set)
    for g, entities in enumerate(gold):
        for mention in set().union(*entities):
            holders[mention].add(g)
    return {
        (g, p): (
            sum(any(entity <= other for other in gold[g]) for entity in given),
            sum(any(other <= entity for other in given) for entity in gold[g]),
        )
        for p, given in enumerate(predicted)
        for g in sorted({g for entity in given for mention in entity for g in holders[mention]})
        if _has_type(document.gold[g], document.predicted[p])
    }


def _has_type(gold: AlignedEvent, predicted: AlignedEvent) -> bool:
    """GTT's scorer takes a part of the gold's type too, as "stoppage" for "work stoppage"."""
    is_part = f" {predicted.event.type.casefold()} " in f" {gold.event.type.casefold()} "
    return is_part or allows(gold, predicted)


def _entities(template: AlignedEvent) -> Entities:
    """Return each filler's mentions with its role, in the file's own tokens."""
    event = (template.record.written or {}).get(template.event, template.event)
    return [
        {(name_key(filler.role), normalize_tokens(m)) for m in (filler.text, *filler.aliases)}
        for filler in event.arguments
        if filler.text
    ]
