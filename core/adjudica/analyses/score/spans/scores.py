"""Each system's spans against the gold's. Field names and their order are the JSON's."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from adjudica.analyses.score.comparisons import SystemComparison, compared
from adjudica.analyses.score.spans.matches import lenient, unlabelled
from adjudica.analyses.score.spans.sides import Sides
from adjudica.base.diagnostics import Diagnostic
from adjudica.compare.matchers import EXACT, Matcher
from adjudica.compare.tally import Partners, SpansByDocument, SpanTally, Units, equal
from adjudica.model.document import Document
from adjudica.model.span import Span
from adjudica.stats.prf import PRF, Counts, prf

MatchSpans = Callable[[Sequence[Span], Sequence[Span], Document], Partners]


class SystemSpanScores(Struct, frozen=True):
    overall: PRF
    unlabelled: PRF
    labels: Mapping[str, PRF]
    exact: "SystemSpanScores | UnsetType" = UNSET
    """Where the others are a matcher's."""


class SpanScores(Struct, frozen=True):
    matcher: str
    interval_unit: str
    documents: int
    systems: Mapping[str, SystemSpanScores]
    comparisons: Sequence[SystemComparison]
    diagnostics: Sequence[Diagnostic]


def scores(
    sides: Sides, documents: Sequence[Document], matcher: Matcher | None, seed: int
) -> SpanScores:
    """`documents` are the gold's, and are parsed if there is a `matcher`."""
    units, bare_gold = Units(documents), unlabelled(sides.gold)

    def tally(predicted: SpansByDocument, gold: SpansByDocument, match: MatchSpans) -> SpanTally:
        partners = {d.id: match(predicted.get(d.id, ()), gold[d.id], d) for d in documents}
        return units.tally(predicted, gold, partners)

    def scored(predicted: SpansByDocument, match: MatchSpans) -> tuple[SystemSpanScores, Counts]:
        own, bare = (
            tally(predicted, sides.gold, match),
            tally(unlabelled(predicted), bare_gold, match),
        )
        counts, labels = own.counts(*own.labels), {n: prf(own.counts(n)) for n in own.labels}
        return SystemSpanScores(prf(counts), prf(bare.counts(*bare.labels)), labels), counts

    systems, counts = {}, {}
    for name, predicted in sides.systems.items():
        systems[name], counts[name] = scored(predicted, lambda a, b, _: equal(a, b))
        if matcher:
            found, counts[name] = scored(predicted, lambda a, b, d: lenient(a, b, matcher, d))
            systems[name] = replace(found, exact=systems[name])
    comparisons = list(compared(counts, "span", seed))
    matching = str(matcher or EXACT)
    return SpanScores(matching, units.name, len(documents), systems, comparisons, sides.diagnostics)
