"""Which of one side's events and values match the other's under one rule, and the counts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from adjudica.compare.assignment import Edges, assign
from adjudica.compare.counts import Items, Tally
from adjudica.compare.event_rules import Links, MainMeasure, Slot, with_equal_slots
from adjudica.compare.event_table import EventTable, PairedArguments
from adjudica.compare.measures import count_by_place, count_entities, count_modifiers
from adjudica.compare.placing import TRIGGER, AlignedEvents, allowed_types
from adjudica.compare.templates import EventPair, pair_templates, template_pairs
from adjudica.compare.units import IntervalUnit
from adjudica.stats.intervals import Ints

ARGUMENT, WHOLE, ENTITIES = "argument", "whole", "ceaf_ree"


class EventCounts(NamedTuple):
    """All that the scores need of a matching. Those of different documents add up."""

    tallies: Mapping[str, Tally[Slot]]
    """Of the main measure and then of the arguments, by type and role."""
    further: Mapping[str, Ints]
    """For each other measure, a row for each unit."""
    differing_modifiers: int
    """The matches of events that would be lost if their modifiers had to be equal."""

    @staticmethod
    def sum(parts: "Sequence[EventCounts]") -> "EventCounts":
        return EventCounts(
            {name: Tally.sum([part.tallies[name] for part in parts]) for name in parts[0].tallies},
            {n: np.concatenate([part.further[n] for part in parts]) for n in parts[0].further},
            sum(part.differing_modifiers for part in parts),
        )


class EventMatching:
    """Which of one side's values may match which of the other's under one rule."""

    def __init__(
        self,
        documents: Mapping[str, AlignedEvents],
        measure: MainMeasure,
        links: Mapping[str, Links],
        unit: IntervalUnit,
    ) -> None:
        """Take the links by place alone, as `link_values` gives them."""
        self.documents, self.measure, self._links = documents, measure, links
        self._templates = templates = measure == "template"
        self._template_pairs = pair_templates(documents, links) if templates else {}
        # A template belongs to its whole document, and to no sentence of it.
        self.table = table = EventTable(documents, unit == "sentence" and not templates)
        self._loose_edges = self._edges = edges = table.value_edges(links[n] for n in documents)
        if not templates:
            self._edges = edges.select(
                table.have_equal_types(edges) & table.have_equal_roles(edges)
            )

    def tallies(self) -> dict[str, Tally[Slot]]:
        """Count the main measure, and then the arguments."""
        values = self._all_values
        if self.measure == WHOLE:
            main = self._whole_events
        else:
            main = values if self._templates else values.where(lambda slot: slot[1] == TRIGGER)
        arguments = values.where(lambda slot: slot[1] != TRIGGER)
        return {self.measure: main.compact(), ARGUMENT: arguments.compact()}

    def counts(self) -> EventCounts:
        """Count every measure that suits the kind of data."""
        further = {}
        if self.measure != WHOLE:
            further[WHOLE] = self._whole_events.by_unit()
            further["modifier"] = count_modifiers(self.table, self.event_pairs).by_unit()
        if self._templates:
            further[ENTITIES] = count_entities(self.documents)
        elif self.measure != WHOLE:
            by_place = count_by_place(self.table, self._loose_edges, self._items)
            further |= {name: tally.by_unit() for name, tally in by_place.items()}
        pairs = self.event_pairs
        alike = pairs.select(self.table.have_equal_modifiers(pairs))
        lost = len(assign(pairs).gold) - len(assign(alike).gold)
        return EventCounts(self.tallies(), further, lost)

    @cached_property
    def event_pairs(self) -> Edges:
        """The events whose triggers match, the paired templates, or the equal triples."""
        if self._templates:
            paired = self._template_pairs
            return self.table.event_edges((p[:2] for p in paired[n]) for n in self.documents)
        return self._whole_pairs if self.measure == WHOLE else self._trigger_pairs

    def event_pairs_in(self, doc_id: str) -> list[EventPair]:
        """Return one document's `event_pairs`, by their numbers there."""
        return self._pairs_by_document.get(doc_id, [])

    def arguments_of(self, pairs: Edges) -> PairedArguments:
        """Match the arguments within each of these pairs of events."""
        return PairedArguments(self.table, pairs, self._edges)

    def links(self, doc_id: str) -> Links:
        """Return a document's links between values of one role and, templates aside, one type."""
        links = self._links[doc_id]
        return links if self._templates else with_equal_slots(self.documents[doc_id], links)

    def paired_links(self, doc_id: str) -> Links:
        """Return a document's links between the values of paired templates."""
        paired = {pair.predicted: pair.links for pair in self._template_pairs[doc_id]}
        return [
            candidates
            for number, template in enumerate(self.documents[doc_id].predicted)
            for candidates in paired.get(number) or [[] for _ in template.values]
        ]

    def with_false_positives(self) -> list[str]:
        """Return the documents in which some predicted value has no match."""
        tally = self._whole_events if self.measure == WHOLE else self._all_values
        return tally.with_false_positives()

    def with_unmatched_predictions(self) -> set[str]:
        """Return the documents in which a matcher could change some measure."""
        return {*self.with_false_positives(), *self._whole_events.with_false_positives()}

    @cached_property
    def _items(self) -> Items[Slot]:
        """A template that allows several types counts under its partner's, or else its first."""
        events = self.table.events
        types = [event.type for event in events]
        if self._templates:
            for gold in np.flatnonzero(self.table.is_gold).tolist():
                types[gold] = allowed_types(types[gold])[0]
            for gold, predicted in self.event_pairs.pairs():
                types[gold] = types[predicted]
        return self.table.value_items(types)

    @cached_property
    def _all_values(self) -> Tally[Slot]:
        if self._templates:
            return self._items.count(self.table.value_edges(map(self.paired_links, self.documents)))
        return self._items.count(self._edges)

    @cached_property
    def _trigger_pairs(self) -> Edges:
        """Each pair once, though its triggers may be linked both by place and by words."""
        table, edges = self.table, self._edges
        pairs = table.events_of(edges.select(table.is_trigger[edges.gold]))
        return pairs.select(np.sort(np.unique(table.pair_keys(pairs), return_index=True)[1]))

    @cached_property
    def _whole_pairs(self) -> Edges:
        """The events that match in type, trigger, modifiers and every argument."""
        if self._templates:
            pairs = self.table.event_edges(
                (pair[:2] for pair in template_pairs(document, self._links[doc_id]))
                for doc_id, document in self.documents.items()
            )
        else:
            pairs = self._trigger_pairs
        return pairs.select(self.arguments_of(pairs).are_whole())

    @cached_property
    def _whole_events(self) -> Tally[Slot]:
        return self.table.event_items(np.arange(len(self.table.events))).count(self._whole_pairs)

    @cached_property
    def _pairs_by_document(self) -> dict[str, list[EventPair]]:
        table, (gold, predicted), doc_ids = self.table, self.event_pairs, list(self.documents)
        rows = np.column_stack([table.document_of[gold], *table.positions[[gold, predicted]]])
        pairs = defaultdict(list)
        for document, first, second in rows.tolist():
            pairs[doc_ids[document]].append((first, second))
        return pairs
