"""Every two of a crowd's coders on events, with many pairs in one matching.

A case is two coders on one document, and takes a document's place in the matching.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.parallel import parallel_map
from adjudica.base.progress import Progress
from adjudica.compare.assignment import group_positions
from adjudica.compare.counts import Tally
from adjudica.compare.event_matching import EventMatching
from adjudica.compare.event_rules import MainMeasure, Slot
from adjudica.compare.events import match_events
from adjudica.compare.matchers import FuzzyMatcher
from adjudica.compare.placing import GoldDocument
from adjudica.compare.units import IntervalUnit, interval_unit
from adjudica.model.corpus import Annotations

Coders = tuple[str, str]
_BATCH_EVENTS = 5_000
_PARALLEL_BATCHES = 4


class Case(NamedTuple):
    """Two coders on one document. The first takes the gold's place."""

    doc_id: str
    coders: Coders


class EventCrowd:
    """A crowd's events under one measure and matcher."""

    def __init__(
        self,
        coders: Mapping[str, Annotations],
        measure: MainMeasure,
        fuzzy: FuzzyMatcher | None,
        progress: Progress,
    ) -> None:
        self._coders, self._measure, self._fuzzy, self._progress = coders, measure, fuzzy, progress
        self.diagnostics: list[Diagnostic] = []
        self._having: dict[str, list[str]] = defaultdict(list)
        for name, annotations in coders.items():
            for doc_id in annotations.documents:
                self._having[doc_id].append(name)
        self._documents: dict[Coders, list[str]] = defaultdict(list)
        for doc_id, names in sorted(self._having.items()):
            for pair in combinations(names, 2):
                self._documents[pair].append(doc_id)
        cases = [Case(n, pair) for pair, doc_ids in self._documents.items() for n in doc_ids]
        batches = self._split(cases)
        self._cases = [case for batch in batches for case in batch]
        count = partial(self._count, interval_unit(min(map(len, self._documents.values()))))
        # What a parser has read would be lost with another process.
        parts = [*map(count, batches)] if fuzzy else parallel_map(count, batches, _PARALLEL_BATCHES)
        self._tallies = {name: Tally.sum([part[name] for part in parts]) for name in parts[0]}

    def pairs(self) -> dict[Coders, dict[str, Tally[Slot]]]:
        """Return the counts of the main measure and of arguments, for each two who share work."""
        pairs = [pair for pair in combinations(self._coders, 2) if pair in self._documents]
        places = {
            Case(doc_id, pair): (number, position)
            for number, pair in enumerate(pairs)
            for position, doc_id in enumerate(self._documents[pair])
        }
        pair_of, position_of = np.array([places[case] for case in self._cases]).T
        tallies: dict[Coders, dict[str, Tally[Slot]]] = {pair: {} for pair in pairs}
        for name, tally in self._tallies.items():
            cases = tally.places[:, 0]
            moved = replace(
                tally, places=np.column_stack([position_of[cases], tally.places[:, 1:]])
            )
            rows_of = dict(group_positions(pair_of[cases]))
            for number, pair in enumerate(pairs):
                rows, doc_ids = rows_of.get(number, np.arange(0)), self._documents[pair]
                tallies[pair][name] = replace(moved.select(rows), doc_ids=doc_ids)
        return tallies

    def departures(self) -> Iterator[tuple[EventMatching, Mapping[str, Case]]]:
        """Match each document's coders with the one of them who differs least from the rest.

        Each matching comes with the case that each of its keys stands for.
        """
        unmatched = np.zeros(len(self._cases))
        for tally in self._tallies.values():
            matched, second, first = tally.counts.T
            left = first + second - 2 * matched
            unmatched += np.bincount(tally.places[:, 0], left, len(self._cases))
        distances: dict[tuple[str, str], float] = defaultdict(float)
        for (doc_id, coders), count in zip(self._cases, unmatched.tolist(), strict=True):
            for name in coders:
                distances[doc_id, name] += count
        cases = []
        for doc_id, names in self._having.items():
            _, usual = min((distances[doc_id, name], name) for name in names)
            cases += [Case(doc_id, (usual, name)) for name in names if name != usual]
        return (self._match(batch, "document") for batch in self._split(cases))

    def _split(self, cases: Sequence[Case]) -> list[list[Case]]:
        """A parse is found by its document's id, so under a matcher a batch is one pair's."""
        if self._fuzzy:
            by_coders = attrgetter("coders")
            return [
                list(of_pair) for _, of_pair in groupby(sorted(cases, key=by_coders), by_coders)
            ]
        batches, size = list[list[Case]](), _BATCH_EVENTS
        for case in sorted(cases):
            if size >= _BATCH_EVENTS:
                batches.append([])
                size = 0
            batches[-1].append(case)
            for record in self._coders[case.coders[0]].documents[case.doc_id]:
                size += len(record.document.events) or 1
        return batches

    def _count(self, unit: IntervalUnit, cases: Sequence[Case]) -> dict[str, Tally[Slot]]:
        names = ["\0".join((doc_id, *coders)) for doc_id, coders in cases]
        tallies = self._match(cases, unit)[0].tallies()
        return {measure: replace(tally, doc_ids=names) for measure, tally in tallies.items()}

    def _match(
        self, cases: Sequence[Case], unit: IntervalUnit
    ) -> tuple[EventMatching, dict[str, Case]]:
        keyed = {case.doc_id if self._fuzzy else str(n): case for n, case in enumerate(cases)}
        placed: dict[tuple[str, str], GoldDocument] = {}
        gold, others = {}, Annotations(cases[0].coders[1], Path())
        for key, (doc_id, (first, second)) in keyed.items():
            if (doc_id, first) not in placed:
                records = self._coders[first].documents[doc_id]
                placed[doc_id, first] = GoldDocument(records, self._measure == "template")
            gold[key] = placed[doc_id, first]
            others.documents[key] = self._coders[second].documents[doc_id]
        matches = match_events(gold, others, self._measure, unit, self._fuzzy, self._progress)
        self.diagnostics += [d for d in matches.diagnostics if d not in self.diagnostics]
        return matches.matching, keyed
