"""Matches, predictions and gold items, counted by unit and label in a form that adds up."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Generic, Self, TypeVar

import numpy as np

from adjudica.compare.assignment import Bools, Edges, assign, components, group_positions
from adjudica.compare.units import IntervalUnit, interval_unit
from adjudica.stats.intervals import Ints
from adjudica.stats.prf import PRF, Counts, prf

Label = TypeVar("Label", bound=Hashable)
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Tally(Generic[Label]):
    """The outcome of a comparison. Each array has a row for each item of either side."""

    doc_ids: Sequence[str]
    """All the documents that were compared, also those that hold no item."""
    label_names: Sequence[Label]
    has_sentences: bool
    """If not, the unit is the document however few there are."""
    places: Ints
    """The item's document, sentence and label, each by number."""
    counts: Counts
    """What the item adds to the matches, the predictions and the gold."""

    @staticmethod
    def sum(tallies: "Sequence[Tally[Label]]") -> "Tally[Label]":
        """Pool comparisons, which may have different documents and labels."""
        doc_ids: dict[str, int] = {}
        labels: dict[Label, int] = {}
        places = []
        for tally in tallies:
            documents, sentences, label_numbers = tally.places.T
            documents = _renumber(tally.doc_ids, doc_ids)[documents]
            label_numbers = _renumber(tally.label_names, labels)[label_numbers]
            places.append(np.column_stack([documents, sentences, label_numbers]))
        has_sentences = all(tally.has_sentences for tally in tallies)
        counts = np.concatenate([tally.counts for tally in tallies])
        return Tally(list(doc_ids), list(labels), has_sentences, np.concatenate(places), counts)

    @property
    def unit(self) -> IntervalUnit:
        return interval_unit(len(self.doc_ids)) if self.has_sentences else "document"

    def prf(self) -> PRF:
        return prf(self.by_unit())

    def by_unit(self) -> Counts:
        """Return a row for each unit that holds an item."""
        return _sum_rows(self.counts, *self._number_units())

    def where(self, wanted: Callable[[Label], object]) -> Self:
        """Keep the items with some labels, and all the documents."""
        is_wanted = np.array([bool(wanted(label)) for label in self.label_names], dtype=bool)
        return self.select(is_wanted[self.places[:, 2]])

    def by_label(self, key: Callable[[Label], Key], always: Iterable[Key] = ()) -> dict[Key, Self]:
        """Split the items by some key of their labels, with a part for those `always` wanted."""
        numbers: dict[Key, int] = {}
        keys = _renumber([*map(key, self.label_names)], numbers)[self.places[:, 2]]
        names = list(numbers)
        parts = {names[number]: self.select(rows) for number, rows in group_positions(keys)}
        return parts | {name: self.select(np.arange(0)) for name in always if name not in parts}

    def without(self, doc_ids: Container[str]) -> Self:
        """Leave out the items of some documents."""
        is_kept = np.array([doc_id not in doc_ids for doc_id in self.doc_ids], dtype=bool)
        return self.select(is_kept[self.places[:, 0]])

    def with_false_positives(self) -> list[str]:
        """Return the documents in which some prediction has no match."""
        matched, predicted, _ = self.counts.T
        return [self.doc_ids[n] for n in np.unique(self.places[predicted > matched, 0]).tolist()]

    def by_document(self) -> dict[str, Self]:
        """Split into the tallies that each document would have if it were compared alone."""
        rows, parts = dict(group_positions(self.places[:, 0])), {}
        for number, doc_id in enumerate(self.doc_ids):
            part = self.select(rows.get(number, np.arange(0)))
            parts[doc_id] = replace(
                part, doc_ids=[doc_id], places=part.places * np.array([0, 1, 1])
            )
        return parts

    def compact(self) -> Self:
        """Add up the rows of each place. That keeps every score, in less memory."""
        documents, sentences, labels = self.places.T
        keys = (sentences * len(self.doc_ids) + documents) * len(self.label_names) + labels
        rows, size = _rank(keys)
        examples = np.empty(size, np.intp)
        examples[rows] = np.arange(len(rows))
        places = self.places.take(examples, 0)
        return replace(self, places=places, counts=_sum_rows(self.counts, rows, size))

    def select(self, rows: Bools | Ints) -> Self:
        """Keep some items."""
        # Indexing rows takes three times as long as `take`.
        at = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp, copy=False)
        return replace(self, places=self.places.take(at, 0), counts=self.counts.take(at, 0))

    def _number_units(self) -> tuple[Ints, int]:
        """Return the unit of each item, and how many units there are."""
        documents, sentences, _ = self.places.T
        keys = documents if self.unit == "document" else sentences * len(self.doc_ids) + documents
        return _rank(keys)


def align_units(tallies: Sequence[Tally[Any]]) -> list[Counts]:
    """Return each tally's counts on the same units in one order, for a paired test or a mean."""
    units, size = Tally.sum(tallies)._number_units()
    parts = np.split(units, np.cumsum([len(tally.counts) for tally in tallies])[:-1])
    return [_sum_rows(tally.counts, part, size) for tally, part in zip(tallies, parts, strict=True)]


class Items(Generic[Label]):
    """What two sides have in some documents, numbered in the order in which it is added."""

    def __init__(self, doc_ids: Sequence[str], has_sentences: bool) -> None:
        self.doc_ids, self.has_sentences = doc_ids, has_sentences
        self._numbers: defaultdict[Label, int] = defaultdict(count().__next__)
        self._columns = [array("q") for _ in range(4)]

    @staticmethod
    def of(
        doc_ids: Sequence[str],
        has_sentences: bool,
        label_names: Iterable[Label],
        places: Sequence[Ints],
        is_gold: Bools,
    ) -> "Items[Label]":
        """Take all items at once. `places` has their documents, sentences and labels, by number."""
        items: Items[Label] = Items(doc_ids, has_sentences)
        items._numbers.update((name, number) for number, name in enumerate(label_names))
        for column, values in zip(items._columns, (*places, is_gold), strict=True):
            column.frombytes(values.astype(np.int64).tobytes())
        return items

    def __len__(self) -> int:
        return len(self._columns[0])

    def add(
        self, document: int, is_gold: bool, labels: Sequence[Label], sentences: Iterable[int] = ()
    ) -> int:
        """Add some of one side's items in a document, and return the number of the first.

        `sentences` is read only if the items have sentences. Add all before counting any.
        """
        first, size = len(self), len(labels)
        documents, sentence_numbers, label_numbers, sides = self._columns
        documents.extend([document] * size)
        sentence_numbers.extend(sentences if self.has_sentences else [0] * size)
        label_numbers.extend(map(self._numbers.__getitem__, labels))
        sides.extend([is_gold] * size)
        return first

    def count(self, edges: Edges, among: Bools | None = None) -> Tally[Label]:
        """Match the items, or those `among` them, one to one along the edges, and count.

        Items that edges connect all count in the first of their sentences. So a match has one
        unit, whichever side is the gold and however the assignment breaks a tie.
        """
        table = np.array(self._columns, dtype=np.intp).T
        places, is_gold = table[:, :3], table[:, 3]
        if among is not None:
            edges = edges.select(among[edges.gold] & among[edges.predicted])
        sentences = places[:, 1]
        if (sentences[edges.gold] != sentences[edges.predicted]).any():
            groups, firsts = components(edges, len(self)), np.full(len(self), sentences.max())
            np.minimum.at(firsts, groups, sentences)
            places[:, 1] = firsts[groups]
        counts = np.column_stack([np.zeros_like(is_gold), 1 - is_gold, is_gold])
        counts[assign(edges).predicted, 0] = 1
        tally = Tally(self.doc_ids, list(self._numbers), self.has_sentences, places, counts)
        return tally if among is None else tally.select(among)


def _renumber(names: Sequence[Key], numbers: dict[Key, int]) -> Ints:
    """Return the number of each name, after giving the next ones to new names."""
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], dtype=np.intp)


def _rank(keys: Ints) -> tuple[Ints, int]:
    """Return each key's place among the distinct ones, and their number."""
    if len(keys) and keys.max() < 8 * len(keys):  # Counting is then quicker than sorting.
        distinct_so_far = np.cumsum(np.bincount(keys) > 0)
        return distinct_so_far[keys] - 1, int(distinct_so_far[-1])
    distinct, ranks = np.unique(keys, return_inverse=True)
    return ranks, len(distinct)


def _sum_rows(counts: Counts, units: Ints, size: int) -> Counts:
    columns = [np.bincount(units, column, size) for column in counts.T]
    return np.column_stack(columns).astype(np.intp)
