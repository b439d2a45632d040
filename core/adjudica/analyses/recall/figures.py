"""Shares and ratios of events found, with intervals that treat a document as the unit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from adjudica.analyses.recall.comparison import Search
from adjudica.matching.groups import EventGroup
from adjudica.model.figure import Estimate
from adjudica.stats.bootstrap import resampled
from adjudica.stats.intervals import Floats, proportion

NO_EVENTS = "there is no event to find in what both covered"


class RecallRatio(NamedTuple):
    above: Sequence[EventGroup]
    below: Sequence[EventGroup]
    n: int
    """The events that it rests on."""


def share_found(search: Search) -> Estimate:
    credits = [group in search.found for group in search.sought]
    return proportion(credits, (group.doc_id for group in search.sought), NO_EVENTS)


def mean_share(searches: Sequence[Search]) -> Estimate:
    """The plain mean of the shares found, as the paper averages over annotators."""
    if len(searches) == 1:
        return share_found(searches[0])
    ratios = [RecallRatio(_found(each), each.sought, len(each.sought)) for each in searches]
    return _mean(ratios, share=True, reason="one of the averaged shares is undefined")


def pooled_share(searches: Sequence[Search]) -> Estimate:
    """Found over sought in all. Over both directions between two coders, this is their F1."""
    found = [group for search in searches for group in _found(search)]
    sought = [group for search in searches for group in search.sought]
    return _mean([RecallRatio(found, sought, len(sought))], share=True, reason=NO_EVENTS)


def against_humans(search: Search, humans: Iterable[Search]) -> RecallRatio:
    """Events found for each that a human found, among the events that both had the chance to.

    With several humans, each is set against the coder on their own part and the counts are added.
    """
    own = set(search.sought)
    shared = [(human, [group for group in human.sought if group in own]) for human in humans]
    return RecallRatio(
        [group for _, groups in shared for group in groups if group in search.found],
        [group for human, groups in shared for group in groups if group in human.found],
        len({group for _, groups in shared for group in groups}),
    )


def relative(ratios: Sequence[RecallRatio]) -> Estimate:
    """Relative recall on one gold, or its plain mean over several."""
    if not all(ratio.n for ratio in ratios):
        return Estimate.undefined("no other human covered these events")
    return _mean(ratios, share=False, reason="the other human found none of these events")


def _found(search: Search) -> list[EventGroup]:
    return [group for group in search.sought if group in search.found]


def _mean(ratios: Sequence[RecallRatio], share: bool, reason: str) -> Estimate:
    columns = [
        Counter(group.doc_id for group in groups)
        for ratio in ratios
        for groups in (ratio.above, ratio.below)
    ]
    documents = set().union(*columns)
    counts = np.array([[column.get(doc_id, 0) for doc_id in documents] for column in columns]).T
    n = sum(ratio.n for ratio in ratios)
    return resampled(counts, _mean_of_ratios, n, share=share, reason=reason)


def _mean_of_ratios(totals: Floats) -> Floats:
    return np.asarray((totals[..., ::2] / totals[..., 1::2]).mean(axis=-1))
