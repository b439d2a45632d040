"""Pairing events again, with a matcher in place of equality."""

from collections.abc import Callable, Mapping

from adjudica.analyses.score.events.pairing import Accepts, Paired
from adjudica.analyses.score.events.values import AlignedEvents
from adjudica.analyses.score.leniency import FuzzyMatcher
from adjudica.base.progress import Progress
from adjudica.compare.deciding import SpanPair, accepted

PairEvents = Callable[[AlignedEvents, Accepts | None], Paired]


def paired_leniently(
    leniency: FuzzyMatcher,
    documents: Mapping[str, AlignedEvents],
    pair: PairEvents,
    exact: Mapping[str, Paired],
    progress: Progress,
) -> dict[str, Paired]:
    """Only a document with spans that overlap in part is parsed."""
    asked = {
        name: questions
        for name, sides in documents.items()
        if not exact[name].is_perfect and (questions := _questions(sides, pair))
    }
    paired = dict(exact)
    for parsed in leniency.documents({n: documents[n].reference.text for n in asked}, progress):
        if found := accepted(leniency.matcher, parsed, asked[parsed.id]):
            paired[parsed.id] = pair(documents[parsed.id], found.__contains__)
    return paired


def _questions(sides: AlignedEvents, pair: PairEvents) -> list[SpanPair]:
    asked: set[SpanPair] = set()

    def note(spans: SpanPair) -> bool:
        asked.add(spans)
        return False

    if sides.reference.text:
        pair(sides, note)
    return sorted(asked)
