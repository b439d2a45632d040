"""How many of the documents that a gold coder covered hold an event of each code."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from adjudica.analyses.recall.coders import CoderEvents
from adjudica.model.figure import Estimate
from adjudica.pool.coverage import Scope
from adjudica.stats.intervals import clopper_pearson


class Frequency(Struct, frozen=True):
    count: int
    share: Estimate


class Frequencies(Struct, frozen=True):
    random: Mapping[str, Frequency]
    targeted: Mapping[str, Frequency]


def frequencies(coders: CoderEvents, gold: str, codes: Sequence[str]) -> Frequencies:
    own = coders.coverage[gold]
    targeted = {top: _count(coders, gold, scope, [top])[top] for top, scope in own.targeted.items()}
    return Frequencies(_count(coders, gold, own.random, codes), targeted)


def _count(
    coders: CoderEvents, gold: str, scope: Scope, codes: Sequence[str]
) -> dict[str, Frequency]:
    holding: dict[str, set[str]] = {top: set() for top in codes if top in scope.codes}
    for event in coders.gold(gold, scope):
        holding[event.top].add(event.doc_id)
    return {top: _frequency(len(own), len(scope.documents)) for top, own in holding.items()}


def _frequency(count: int, total: int) -> Frequency:
    if not total:
        return Frequency(count, Estimate.undefined("no document was covered for every code"))
    return Frequency(count, Estimate(count / total, *clopper_pearson(count / total, total), total))
