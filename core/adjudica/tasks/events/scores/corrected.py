"""Precision against gold, corrected by the verdicts on the predictions that it did not match.

A verdict counts only for what the gold left open. A trigger or an argument that matched stays
right whatever a judge says, and a repeat stays wrong.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean

import numpy as np
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from adjudica.model.estimate import Estimate
from adjudica.session.arrival import left_for_later
from adjudica.session.study import Outcome, Study
from adjudica.stats.intervals import Sample, WeightedSample, numbered
from adjudica.stats.stratified import corrected
from adjudica.tasks.events.key import EventKey, GoldPrecision, ScoredSystem, UnmatchedValues
from adjudica.tasks.events.kind import CORRECT, GARBLED, Claim, Verdict
from adjudica.tasks.events.scores.tallies import NO_VERDICTS

JudgedByStratum = Mapping[str, Sequence[tuple[Outcome[Claim, Verdict], UnmatchedValues]]]
"""By stratum, the items of a system's draw that have a verdict."""
CreditRule = Callable[[Sequence[Verdict], UnmatchedValues], Iterator[float]]
_NEGLIGIBLE = 0.005


class CorrectedPrecision(Struct, frozen=True):
    """The counts are of triggers, fillers or arguments."""

    uncorrected: Estimate
    corrected: Estimate
    matched: int
    unmatched: int
    repeats: int
    judged: int
    uncovered: int
    """The unmatched that no verdict speaks for."""


class CorrectedSystem(Struct, frozen=True, kw_only=True):
    trigger: CorrectedPrecision | UnsetType = UNSET
    template: CorrectedPrecision | UnsetType = UNSET
    argument: CorrectedPrecision
    provisional: bool


class CorrectedScores(Struct, frozen=True):
    measure: str
    matcher: str
    systems: Mapping[str, CorrectedSystem]

    @property
    def heads(self) -> dict[str, CorrectedPrecision]:
        """Each system's correction of its triggers, or of its templates."""
        return {n: each for n, own in self.systems.items() if (each := own.trigger or own.template)}


def corrected_scores(study: Study[Claim, Verdict]) -> CorrectedScores | UnsetType:
    """Unset unless `score events` made the session."""
    key = study.session.key_as(EventKey)
    if isinstance(scored := key.against_gold, UnsetType):
        return UNSET
    outcomes, passed = study.outcomes, left_for_later(study)
    names = [outcome.item.doc_id for outcome in outcomes.values()]
    documents = dict(zip(names, numbered(names).tolist(), strict=True))
    first = _of_template if scored.measure == "template" else _of_head

    def system(own: ScoredSystem) -> CorrectedSystem:
        judged: dict[str, list[tuple[Outcome[Claim, Verdict], UnmatchedValues]]] = {}
        for item in filter(outcomes.__contains__, sorted(own.items)):
            judged.setdefault(outcomes[item].item.group, []).append(
                (outcomes[item], own.items[item])
            )
        gaps: dict[str, list[UnmatchedValues]] = {}
        for item in passed & own.items.keys():
            gaps.setdefault(study.items[item].group, []).append(own.items[item])
        head = _correction(own.head, judged, gaps, first, documents)
        argument = _correction(own.argument, judged, gaps, _of_arguments, documents)
        if provisional := sum(map(len, judged.values())) < len(own.items):
            head, argument = _so_far(head), _so_far(argument)
        return CorrectedSystem(**{scored.measure: head}, argument=argument, provisional=provisional)

    systems = {name: system(own) for name, own in scored.systems.items()}
    return CorrectedScores(scored.measure, scored.matcher, systems)


def _correction(
    baseline: GoldPrecision,
    judged: JudgedByStratum,
    gaps: Mapping[str, Sequence[UnmatchedValues]],
    credits: CreditRule,
    documents: Mapping[str, int],
) -> CorrectedPrecision:
    """`gaps` are the items left for later, for whose like the verdicts cannot speak."""
    parts, count = [], 0
    for stratum, size in sorted(baseline.open.items()):
        cases = [
            (credit, documents[outcome.item.doc_id])
            for outcome, own in judged.get(stratum, ())
            for credit in credits([v for v in outcome.deciding if v.verdict != GARBLED], own)
        ]
        if cases:
            earned, where = zip(*cases, strict=True)
            numbers = count + np.arange(len(cases))
            skipped = sum(1 for own in gaps.get(stratum, ()) for _ in credits([], own))
            covered = size * len(cases) // (len(cases) + skipped)
            parts.append(
                WeightedSample(covered, Sample(np.array(earned), numbers, np.array(where)))
            )
            count += len(cases)
    before, matched, unmatched = baseline.precision, baseline.matched, sum(baseline.open.values())
    uncovered = unmatched - int(sum(weight for weight, _ in parts))
    after = corrected(before, matched, parts, uncovered, NO_VERDICTS)
    repeats = before.n - matched - unmatched
    return CorrectedPrecision(before, after, matched, unmatched, repeats, count, uncovered)


def _so_far(found: CorrectedPrecision) -> CorrectedPrecision:
    """Counting what is still to judge as wrong would bias the value, so only the limits stand."""
    count = found.uncorrected.n
    if found.uncovered <= _NEGLIGIBLE * count:
        return found
    reason = "no verdict speaks yet for some of the unmatched"
    return replace(found, corrected=found.corrected.showing(None, reason))


def _of_head(verdicts: Sequence[Verdict], own: UnmatchedValues) -> Iterator[float]:
    """An item that every judge found garbled earns nothing."""
    yield from [fmean([*map(_is_real, verdicts)] or [0])] * own.heads


def _of_arguments(verdicts: Sequence[Verdict], own: UnmatchedValues) -> Iterator[float]:
    for number in own.arguments:
        yield fmean(
            [_is_real(v) and number not in (v.wrong_arguments or ()) for v in verdicts] or [0]
        )


def _of_template(verdicts: Sequence[Verdict], own: UnmatchedValues) -> Iterator[float]:
    yield from _of_head(verdicts, own)
    yield from _of_arguments(verdicts, own)


def _is_real(verdict: Verdict) -> bool:
    return verdict.verdict == CORRECT or bool(verdict.wrong_arguments)
