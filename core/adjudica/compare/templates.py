"""Pairing templates one to one, at a cost that follows the fillers that they share."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from adjudica.compare.assignment import Edges, assign
from adjudica.compare.event_rules import Links, value_numbers
from adjudica.compare.placing import AlignedEvent, AlignedEvents, allowed_types

EventPair = tuple[int, int]
"""A gold event and a predicted one, each by its number on its side of a document."""
Gains = dict[EventPair, float]
"""What pairs that share a filler are worth, beyond the 1 that any pair of fitting types is."""
Fits = Callable[[AlignedEvent, AlignedEvent], bool]
"""Whether a gold template's type allows a predicted one's."""


class TemplatePair(NamedTuple):
    """A gold template and a predicted one of a type that it allows, by their numbers."""

    gold: int
    predicted: int
    links: Links
    """For each value of the predicted one, those of this gold one that it may match."""


def allows(gold: AlignedEvent, predicted: AlignedEvent) -> bool:
    """Say whether the predicted template's type is one of those that the gold one names."""
    return predicted.type in allowed_types(gold.type)


def template_pairs(document: AlignedEvents, links: Links) -> Iterator[TemplatePair]:
    """Yield the pairs that share a filler, and all those of a prediction that has no filler."""
    gold_values = value_numbers(document.gold)
    owners = [gold for gold, numbers in enumerate(gold_values) for _ in numbers]
    for predicted, values in enumerate(value_numbers(document.predicted)):
        fillers = links[values.start + 1 : values.stop]
        sharing = sorted({owners[number] for numbers in fillers for number in numbers})
        for gold in sharing if fillers else range(len(gold_values)):
            if allows(document.gold[gold], document.predicted[predicted]):
                yield _pair(gold, predicted, gold_values[gold], fillers)


def _pair(gold: int, predicted: int, gold_values: range, fillers: Links) -> TemplatePair:
    own = ([number for number in numbers if number in gold_values] for numbers in fillers)
    return TemplatePair(gold, predicted, [[gold_values[0]], *own])


def pair_templates(
    documents: Mapping[str, AlignedEvents], links: Mapping[str, Links]
) -> dict[str, list[TemplatePair]]:
    """Pair each document's templates one to one, so that most values match."""
    options = [(n, pair) for n in documents for pair in template_pairs(documents[n], links[n])]
    # Every option gets values of its own, so that one assignment counts the matches of them all.
    values: dict[tuple[int, bool, int], int] = {}
    value_edges = Edges.of(
        (
            values.setdefault((option, True, gold), len(values)),
            values.setdefault((option, False, predicted), len(values)),
        )
        for option, (_, pair) in enumerate(options)
        for predicted, candidates in enumerate(pair.links)
        for gold in candidates
    )
    option_of = np.array([option for option, _, _ in values], dtype=np.intp)
    fillers = np.bincount(option_of[assign(value_edges).gold], minlength=len(options)) - 1
    gains: dict[str, Gains] = {doc_id: {} for doc_id in documents}
    for (doc_id, pair), matches in zip(options, fillers.tolist(), strict=True):
        # Of two pairings with as many matches, take the one with more of them in the roles.
        gains[doc_id][pair.gold, pair.predicted] = matches * (1 + 1e-6)
    return {
        doc_id: _with_links(documents[doc_id], links[doc_id], pairs)
        for doc_id, pairs in best_pairs(documents, gains, allows).items()
    }


def _with_links(
    document: AlignedEvents, links: Links, pairs: Sequence[EventPair]
) -> list[TemplatePair]:
    wanted, given = value_numbers(document.gold), value_numbers(document.predicted)
    return [_pair(g, p, wanted[g], [links[value] for value in given[p][1:]]) for g, p in pairs]


def best_pairs(
    documents: Mapping[str, AlignedEvents], gains: Mapping[str, Gains], fits: Fits
) -> dict[str, list[EventPair]]:
    """Return the pairing that is worth most in each document.

    Where a gold type and a predicted one fit nothing but each other, every pairing makes as many
    pairs. So only the pairs with a gain are weighed, and the rest are paired in order afterwards.
    """
    numbers: dict[tuple[str, bool, int], int] = {}
    weights: dict[tuple[int, int], float] = {}
    exclusive: list[tuple[str, list[int], list[int]]] = []
    for doc_id, document in documents.items():
        worth = {pair: gain for pair, gain in gains[doc_id].items() if gain}
        groups = _fitting_groups(document, fits)
        gold_uses, uses = (Counter(group[side][0] for group in groups) for side in (0, 1))
        for gold, predicted in groups:
            if gold_uses[gold[0]] == uses[predicted[0]] == 1:
                exclusive.append((doc_id, gold, predicted))
            else:
                worth |= {pair: 1 + worth.get(pair, 0) for pair in product(gold, predicted)}
        for (g, p), weight in worth.items():
            first = numbers.setdefault((doc_id, True, g), len(numbers))
            weights[first, numbers.setdefault((doc_id, False, p), len(numbers))] = weight
    templates = list(numbers)
    chosen = assign(Edges.of(weights), np.fromiter(weights.values(), float))
    pairs: dict[str, list[EventPair]] = {doc_id: [] for doc_id in documents}
    for g, p in chosen.pairs():
        pairs[templates[g][0]].append((templates[g][2], templates[p][2]))
    taken = {templates[number] for edge in chosen.pairs() for number in edge}
    for doc_id, gold, predicted in exclusive:
        pairs[doc_id] += zip(
            (g for g in gold if (doc_id, True, g) not in taken),
            (p for p in predicted if (doc_id, False, p) not in taken),
            strict=False,
        )
    return pairs


def _fitting_groups(document: AlignedEvents, fits: Fits) -> list[tuple[list[int], list[int]]]:
    """Return the gold and the predicted templates of each two types that fit."""
    return [
        (gold, predicted)
        for gold, predicted in product(_by_type(document.gold), _by_type(document.predicted))
        if fits(document.gold[gold[0]], document.predicted[predicted[0]])
    ]


def _by_type(templates: Sequence[AlignedEvent]) -> list[list[int]]:
    groups: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for number, template in enumerate(templates):
        groups[template.type, template.event.type.casefold()].append(number)
    return list(groups.values())
