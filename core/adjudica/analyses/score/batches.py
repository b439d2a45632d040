"""Matching every system with the gold, a batch of documents at a time and on several cores.

Aligned events take several times the memory of the files. So only counts, and errors by their
numbers, are kept of a batch.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from adjudica.analyses.score.errors import EventError, classify_event_errors
from adjudica.analyses.score.event_account import count_scored
from adjudica.analyses.score.false_positives import FalsePositive, find_false_positives
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.parallel import parallel_map
from adjudica.base.progress import Progress
from adjudica.compare.event_matching import EventCounts
from adjudica.compare.event_rules import MainMeasure
from adjudica.compare.events import gold_documents, match_events
from adjudica.compare.matchers import FuzzyMatcher
from adjudica.compare.placing import GoldDocument
from adjudica.compare.units import interval_unit
from adjudica.model.corpus import Annotations

_BATCH_EVENTS = 2_500
_PARALLEL_BATCHES = 4


class Outcome(NamedTuple):
    """What became of one system's events."""

    counts: EventCounts
    exact: EventCounts | None
    """Under equality, where `counts` are a matcher's."""
    errors: Sequence[EventError]
    false_positives: Sequence[FalsePositive]
    scored_gold: Counter[str]
    scored: Counter[str]
    diagnostics: Sequence[Diagnostic]


def match_systems(
    gold: Annotations,
    systems: Sequence[Annotations],
    measure: MainMeasure,
    fuzzy: FuzzyMatcher | None,
    for_judging: bool,
    progress: Progress,
) -> list[Outcome]:
    """Return each system's outcome on the gold's documents."""
    unit = interval_unit(len(gold.documents))

    def outcome(documents: Mapping[str, GoldDocument], system: Annotations) -> Outcome:
        matching, exact, diagnostics = match_events(
            documents, system, measure, unit, fuzzy, progress
        )
        aligned = matching.documents.values()
        return Outcome(
            matching.counts(),
            exact,
            classify_event_errors(matching),
            list(find_false_positives(matching)) if for_judging else [],
            count_scored([event for document in aligned for event in document.gold]),
            count_scored([event for document in aligned for event in document.predicted]),
            diagnostics,
        )

    def match(doc_ids: Sequence[str]) -> list[Outcome]:
        documents = gold_documents(gold, doc_ids, measure)
        return [outcome(documents, system) for system in systems]

    progress("Matching", None)
    if fuzzy:  # The parser takes all the texts at once.
        return match(sorted(gold.documents))
    batches = _split(gold)
    # False positives hold their events, which are slow to send from one process to another.
    parts = (
        [*map(match, batches)] if for_judging else parallel_map(match, batches, _PARALLEL_BATCHES)
    )
    return [_add_up(of_system) for of_system in zip(*parts, strict=True)]


def _split(gold: Annotations) -> list[list[str]]:
    """Cut the documents, in order, into equal batches."""
    doc_ids = sorted(gold.documents)
    events = sum(len(record.document.events) for record in gold.records())
    count = max(min(events // _BATCH_EVENTS, len(doc_ids)), 1)
    edges = (len(doc_ids) * number // count for number in range(count + 1))
    return [doc_ids[start:stop] for start, stop in pairwise(edges)]


def _add_up(parts: Sequence[Outcome]) -> Outcome:
    """Join the outcomes of batches that were matched by equality."""
    return Outcome(
        EventCounts.sum([part.counts for part in parts]),
        None,
        list(chain.from_iterable(part.errors for part in parts)),
        list(chain.from_iterable(part.false_positives for part in parts)),
        sum((part.scored_gold for part in parts), Counter()),
        sum((part.scored for part in parts), Counter()),
        (),
    )
