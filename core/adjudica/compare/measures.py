"""The field's further measures of events, each counted from the links between their values."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from adjudica.compare.assignment import Edges, assign
from adjudica.compare.counts import Items, Tally
from adjudica.compare.event_rules import Links, Slot, value_numbers
from adjudica.compare.placing import TRIGGER, AlignedEvent, AlignedEvents
from adjudica.compare.templates import EventPair, Gains, allows, best_pairs, template_pairs
from adjudica.model.ontology import name_key
from adjudica.stats.intervals import factorize
from adjudica.stats.prf import PRF, unpaired_prf
from adjudica.text.normalize import normalize_tokens

Documents = Mapping[str, AlignedEvents]
Entities = list[set[tuple[str, str]]]


def value_edges(documents: Iterable[AlignedEvents], links: Iterable[Links]) -> Edges:
    """Return the links as edges, where values are numbered by document with the gold's first."""
    edges: list[tuple[int, int]] = []
    first_gold = 0
    for document, linked in zip(documents, links, strict=True):
        first = first_gold + sum(len(event.values) for event in document.gold)
        edges += [(first_gold + n, at) for at, numbers in enumerate(linked, first) for n in numbers]
        first_gold = first + len(linked)
    return Edges.of(edges)


def count_by_place(
    documents: Documents, links: Mapping[str, Links], items: Items[Slot]
) -> dict[str, Tally[Slot]]:
    """Count the identification of triggers and arguments, and arguments that keep their trigger."""
    events = [event for d in documents.values() for event in (*d.gold, *d.predicted)]
    sizes = np.fromiter((len(event.values) for event in events), np.intp)
    heads = np.repeat(np.cumsum(sizes) - sizes, sizes)
    is_trigger = heads == np.arange(len(heads))
    types = np.repeat(factorize([event.type for event in events]), sizes)
    roles = factorize([value.role for event in events for value in event.values])
    edges = value_edges(documents.values(), map(links.__getitem__, documents))
    gold, predicted = edges
    has_type, has_role = types[gold] == types[predicted], roles[gold] == roles[predicted]
    event_pairs = heads[gold] * len(heads) + heads[predicted]
    has_trigger = has_type & np.isin(event_pairs, event_pairs[is_trigger[gold]])
    return {
        "trigger_identification": items.count(edges, is_trigger),
        "argument_identification": items.count(edges.select(has_type), ~is_trigger),
        "attached_argument": items.count(edges.select(has_trigger & has_role), ~is_trigger),
        "attached_argument_identification": items.count(edges.select(has_trigger), ~is_trigger),
    }


def trigger_pairs(document: AlignedEvents, links: Links) -> Iterator[EventPair]:
    """Yield the events whose triggers are linked."""
    by_trigger = {values[0]: number for number, values in enumerate(value_numbers(document.gold))}
    for predicted, values in enumerate(value_numbers(document.predicted)):
        yield from ((by_trigger[trigger], predicted) for trigger in links[values[0]])


def whole_pairs(
    document: AlignedEvents, links: Links, templates: bool = False
) -> Iterator[EventPair]:
    """Yield the events that match in type, trigger, modifiers and every argument."""
    pairs = (
        (pair[:2] for pair in template_pairs(document, links))
        if templates
        else trigger_pairs(document, links)
    )
    gold_values, predicted_values = value_numbers(document.gold), value_numbers(document.predicted)
    for gold, predicted in pairs:
        wanted, given = gold_values[gold], predicted_values[predicted]
        modifiers = document.gold[gold].modifiers, document.predicted[predicted].modifiers
        if len(wanted) == len(given) and modifiers[0] == modifiers[1]:
            options = [[n for n in links[value] if n in wanted] for value in given[1:]]
            if all(options) and _can_all_match(options):
                yield gold, predicted


def _can_all_match(options: Links) -> bool:
    if len({numbers[0] for numbers in options}) == len(options):
        return True
    first = len(options)
    edges = Edges.of((first + n, value) for value, numbers in enumerate(options) for n in numbers)
    return len(assign(edges).gold) == len(options)


def count_events(
    documents: Documents, pairs: Mapping[str, Sequence[EventPair]], by_sentence: bool
) -> Tally[Slot]:
    """Count events as units, of which these pairs may match."""
    items: Items[Slot] = Items(list(documents), by_sentence)
    edges: list[tuple[int, int]] = []
    for number, (doc_id, document) in enumerate(documents.items()):
        first_gold, first = (
            items.add(
                number, is_gold, [(e.type, TRIGGER) for e in events], _sentences(document, events)
            )
            for is_gold, events in ((True, document.gold), (False, document.predicted))
        )
        edges += [(first_gold + gold, first + predicted) for gold, predicted in pairs[doc_id]]
    return items.count(Edges.of(edges))


def count_modifiers(
    documents: Documents, pairs_in: Callable[[str], Iterable[EventPair]], by_sentence: bool
) -> Tally[Slot]:
    """Count marks such as negation. One matches an equal mark on a paired event."""
    items: Items[Slot] = Items(list(documents), by_sentence)
    edges: list[tuple[int, int]] = []
    for number, (doc_id, document) in enumerate(documents.items()):
        marks: dict[tuple[bool, int, str], int] = {}
        for is_gold, events in ((True, document.gold), (False, document.predicted)):
            for at, event in enumerate(events):
                for mark in sorted(event.modifiers):
                    sentence = _sentences(document, [event])
                    marks[is_gold, at, mark] = items.add(
                        number, is_gold, [(event.type, mark)], sentence
                    )
        edges += [
            (marks[True, gold, mark], marks[False, predicted, mark])
            for gold, predicted in (pairs_in(doc_id) if marks else ())
            for mark in document.gold[gold].modifiers & document.predicted[predicted].modifiers
        ]
    return items.count(Edges.of(edges))


def _sentences(document: AlignedEvents, events: Sequence[AlignedEvent]) -> Iterator[int]:
    """Yield each event's sentence: its trigger's, or else its first argument's."""
    numbers = list(document.sentences(events))
    for event, values in zip(events, value_numbers(events), strict=True):
        yield numbers[values[0] if event.values[0].text else values[:2][-1]]


def score_entities(documents: Documents) -> PRF:
    """Score CEAF-REE: a predicted entity is right if all its mentions lie in one gold entity.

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
    return unpaired_prf(counts)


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
