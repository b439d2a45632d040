"""Two sides' events and values in columns, on which whole arrays of links are counted at once."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from adjudica.compare.assignment import Bools, Edges, assign
from adjudica.compare.counts import Items
from adjudica.compare.event_rules import Links, Slot
from adjudica.compare.placing import TRIGGER, AlignedEvents
from adjudica.compare.templates import EventPair
from adjudica.stats.intervals import Ints, factorize


class EventTable:
    """Events numbered by document with the gold's first, and their values in the same order."""

    def __init__(self, documents: Mapping[str, AlignedEvents], by_sentence: bool) -> None:
        self.documents, self.by_sentence = documents, by_sentence
        sides = [side for d in documents.values() for side in (d.gold, d.predicted)]
        self.events = list(chain.from_iterable(sides))
        self._firsts, side_of, self.positions = _lay_out(_lengths(sides))
        self.document_of, self.is_gold = side_of // 2, side_of % 2 == 0
        self.types = factorize([event.type for event in self.events])
        self.modifiers = factorize([event.modifiers for event in self.events])

        values = [event.values for event in self.events]
        self.sizes = _lengths(values)
        self.heads, self.event_of, position = _lay_out(self.sizes)
        self.is_trigger = position == 0
        roles = [value.role for value in chain.from_iterable(values)]
        self.roles, self._role_names = factorize(roles), list(dict.fromkeys(roles))

    def value_edges(self, links: Iterable[Links]) -> Edges:
        """Return each document's links as edges between values."""
        candidates = list(chain.from_iterable(links))
        predicted = np.repeat(np.flatnonzero(~self.is_gold[self.event_of]), _lengths(candidates))
        first = self.heads[self._firsts[2 * self.document_of[self.event_of[predicted]]]]
        return Edges(first + np.fromiter(chain.from_iterable(candidates), np.intp), predicted)

    def event_edges(self, pairs: Iterable[Iterable[EventPair]]) -> Edges:
        """Return each document's pairs as edges between events."""
        firsts = self._firsts.reshape(-1, 2).tolist()
        return Edges.of(
            (first_gold + gold, first + predicted)
            for (first_gold, first), of_document in zip(firsts, pairs, strict=True)
            for gold, predicted in of_document
        )

    def pair_keys(self, events: Edges) -> Ints:
        """Return a number for each pair of events."""
        return events.gold * len(self.events) + events.predicted

    def events_of(self, values: Edges) -> Edges:
        return Edges(self.event_of[values.gold], self.event_of[values.predicted])

    def have_equal_types(self, values: Edges) -> Bools:
        """Say of each two values whether their events have one type."""
        events = self.events_of(values)
        return np.asarray(self.types[events.gold] == self.types[events.predicted])

    def have_equal_roles(self, values: Edges) -> Bools:
        return np.asarray(self.roles[values.gold] == self.roles[values.predicted])

    def have_equal_modifiers(self, events: Edges) -> Bools:
        return np.asarray(self.modifiers[events.gold] == self.modifiers[events.predicted])

    def value_items(self, types: Sequence[str]) -> Items[Slot]:
        """Return every value as an item, with these types for the events."""
        type_names, width = list(dict.fromkeys(types)), len(self._role_names)
        slots = factorize(types)[self.event_of] * width + self.roles
        distinct, labels = np.unique(slots, return_inverse=True)
        names = [(type_names[n // width], self._role_names[n % width]) for n in distinct.tolist()]
        places = self.document_of[self.event_of], self._sentences, labels
        is_gold = self.is_gold[self.event_of]
        return Items.of(list(self.documents), self.by_sentence, names, places, is_gold)

    def event_items(self, numbers: Ints) -> Items[Slot]:
        """Return an item for each of these events.

        An event's sentence is its trigger's, or else its first argument's.
        """
        values = self.heads
        if self.by_sentence:
            is_blank = np.array([not event.values[0].text for event in self.events], dtype=bool)
            values = values + (is_blank & (self.sizes > 1))
        places = self.document_of[numbers], self._sentences[values[numbers]], self.types[numbers]
        names = [(name, TRIGGER) for name in dict.fromkeys(event.type for event in self.events)]
        return Items.of(
            list(self.documents), self.by_sentence, names, places, self.is_gold[numbers]
        )

    @cached_property
    def _sentences(self) -> Ints:
        """The sentence of each value, where intervals need it."""
        if not self.by_sentence:
            return np.zeros_like(self.event_of)
        numbers = (d.sentences([*d.gold, *d.predicted]) for d in self.documents.values())
        return np.fromiter(chain.from_iterable(numbers), np.intp)


class PairedArguments:
    """The arguments of some pairs of events, matched one to one within each pair.

    An event may be in several pairs, so each pair has its own copy of both events' values.
    """

    def __init__(self, table: EventTable, pairs: Edges, edges: Edges) -> None:
        """Take distinct pairs of events, and the edges between the values that may match."""
        self._table, self._pairs = table, pairs
        sizes = np.column_stack([table.sizes[pairs.gold], table.sizes[pairs.predicted]]).ravel()
        firsts, self._event_of, self._positions = _lay_out(sizes)
        pair_keys, keys = table.pair_keys(pairs), table.pair_keys(table.events_of(edges))
        order = np.argsort(pair_keys)
        in_order = np.append(pair_keys[order], -1)  # For a key above all of the pairs'.
        places = np.searchsorted(in_order[:-1], keys)
        is_inside = in_order[places] == keys
        pair = order[places[is_inside]]
        gold, predicted = edges.select(is_inside)
        self._edges = Edges(
            firsts[2 * pair] + gold - table.heads[pairs.gold[pair]],
            firsts[2 * pair + 1] + predicted - table.heads[pairs.predicted[pair]],
        )

    def count_linked(self) -> Ints:
        """Count in each pair the predicted values that have any link to the gold's."""
        is_linked = np.zeros(len(self._event_of), dtype=bool)
        is_linked[self._edges.predicted] = True
        return self._count(is_linked)

    def are_whole(self) -> Bools:
        """Say of each pair whether the modifiers and all the arguments match."""
        have_no_spare = self._count(self._is_spare) == 0
        return np.asarray(self._table.have_equal_modifiers(self._pairs) & have_no_spare)

    def spare(self) -> dict[int, tuple[list[int], list[int]]]:
        """Return, for each pair that is not whole, both sides' positions that have no match."""
        spare: dict[int, tuple[list[int], list[int]]] = {
            pair: ([], []) for pair in np.flatnonzero(~self.are_whole()).tolist()
        }
        events, positions = self._event_of[self._is_spare], self._positions[self._is_spare]
        for event, position in zip(events.tolist(), positions.tolist(), strict=True):
            spare[event // 2][event % 2].append(position)
        return spare

    @cached_property
    def _is_spare(self) -> Bools:
        is_spare = self._positions > 0
        is_spare[np.concatenate(assign(self._edges))] = False
        return is_spare

    def _count(self, values: Bools) -> Ints:
        return np.bincount(self._event_of[values] // 2, minlength=len(self._pairs.gold))


def _lengths(lists: Sequence[Sequence[object]]) -> Ints:
    return np.fromiter(map(len, lists), np.intp, len(lists))


def _lay_out(sizes: Ints) -> tuple[Ints, Ints, Ints]:
    """Put groups end to end. Return where each starts, and each member's group and place in it."""
    firsts, groups = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    return firsts, groups, np.arange(len(groups)) - firsts[groups]
