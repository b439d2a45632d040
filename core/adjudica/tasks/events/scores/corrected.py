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
from adjudica.session.arrival import skipped_items
from adjudica.session.study import Outcome, Study
from adjudica.stats.intervals import Sample, WeightedSample, factorize
from adjudica.stats.stratified import corrected_precision
from adjudica.tasks.events.key import EventKey, GoldPrecision, ScoredSystem, UnmatchedValues
from adjudica.tasks.events.kind import CORRECT, GARBLED, Claim, Verdict
from adjudica.tasks.events.scores.tallies import NO_VERDICTS

JudgedByStratum = Mapping[str, Sequence[tuple[Outcome[Claim, Verdict], UnmatchedValues]]]
"""By stratum, the items of a system's draw that have a verdict."""
CreditRule = Callable[[Sequence[Verdict], UnmatchedValues], Iterator[float]]
_NEGLIGIBLE = 0.005


class CorrectedPrecision(Struct, frozen=True):
    """A precision before and after correction. Counts are of triggers, fillers or arguments."""

    uncorrected: Estimate
    corrected: Estimate
    matched: int
    unmatched: int
    repeats: int
    judged: int
    uncovered: int
    """The unmatched that no verdict speaks for."""


class CorrectedSystem(Struct, frozen=True, kw_only=True):
    """One system's corrected precisions."""

    trigger: CorrectedPrecision | UnsetType = UNSET
    template: CorrectedPrecision | UnsetType = UNSET
    whole: CorrectedPrecision | UnsetType = UNSET
    argument: CorrectedPrecision
    provisional: bool


class CorrectedScores(Struct, frozen=True):
    """Every system's corrected precisions, and how its predictions were matched."""

    measure: str
    matcher: str
    systems: Mapping[str, CorrectedSystem]

    @property
    def heads(self) -> dict[str, CorrectedPrecision]:
        """Return each system's corrected precision of triggers, templates or whole triples."""
        return {
            n: head
            for n, system in self.systems.items()
            if (head := system.trigger or system.template or system.whole)
        }


def corrected_scores(study: Study[Claim, Verdict]) -> CorrectedScores | UnsetType:
    """Correct each system's precision, or return UNSET unless `score events` made the session."""
    key = study.session.key_as(EventKey)
    if isinstance(scored := key.against_gold, UnsetType):
        return UNSET
    outcomes, passed = study.outcomes, skipped_items(study)
    names = [outcome.item.doc_id for outcome in outcomes.values()]
    documents = dict(zip(names, factorize(names).tolist(), strict=True))
    head_credits = {
        "trigger": _head_credits,
        "template": _template_credits,
        "whole": _whole_credits,
    }[scored.measure]

    def system(scored_system: ScoredSystem) -> CorrectedSystem:
        judged: dict[str, list[tuple[Outcome[Claim, Verdict], UnmatchedValues]]] = {}
        for item in filter(outcomes.__contains__, sorted(scored_system.items)):
            judged.setdefault(outcomes[item].item.group, []).append(
                (outcomes[item], scored_system.items[item])
            )
        gaps: dict[str, list[UnmatchedValues]] = {}
        for item in passed & scored_system.items.keys():
            gaps.setdefault(study.items[item].group, []).append(scored_system.items[item])
        head = _correction(scored_system.head, judged, gaps, head_credits, documents)
        argument = _correction(scored_system.argument, judged, gaps, _argument_credits, documents)
        if provisional := sum(map(len, judged.values())) < len(scored_system.items):
            head, argument = _withhold_value(head), _withhold_value(argument)
        return CorrectedSystem(**{scored.measure: head}, argument=argument, provisional=provisional)

    systems = {name: system(scored_system) for name, scored_system in scored.systems.items()}
    return CorrectedScores(scored.measure, scored.matcher, systems)


def _correction(
    baseline: GoldPrecision,
    judged: JudgedByStratum,
    gaps: Mapping[str, Sequence[UnmatchedValues]],
    credits: CreditRule,
    documents: Mapping[str, int],
) -> CorrectedPrecision:
    """Correct one precision. `gaps` are skipped items, for whose like no verdict speaks."""
    parts, count = [], 0
    for stratum, size in sorted(baseline.open.items()):
        cases = [
            (credit, documents[outcome.item.doc_id])
            for outcome, values in judged.get(stratum, ())
            for credit in credits([v for v in outcome.deciding if v.verdict != GARBLED], values)
        ]
        if cases:
            earned, where = zip(*cases, strict=True)
            numbers = count + np.arange(len(cases))
            skipped = sum(1 for values in gaps.get(stratum, ()) for _ in credits([], values))
            covered = size * len(cases) // (len(cases) + skipped)
            parts.append(
                WeightedSample(covered, Sample(np.array(earned), numbers, np.array(where)))
            )
            count += len(cases)
    before, matched, unmatched = baseline.precision, baseline.matched, sum(baseline.open.values())
    uncovered = unmatched - int(sum(weight for weight, _ in parts))
    after = corrected_precision(before, matched, parts, uncovered, NO_VERDICTS)
    repeats = before.n - matched - unmatched
    return CorrectedPrecision(before, after, matched, unmatched, repeats, count, uncovered)


def _withhold_value(precision: CorrectedPrecision) -> CorrectedPrecision:
    """Keep only the bounds, since counting what is still to judge as wrong would bias the value."""
    count = precision.uncorrected.n
    if precision.uncovered <= _NEGLIGIBLE * count:
        return precision
    reason = "no verdict speaks yet for some of the unmatched"
    return replace(precision, corrected=precision.corrected.with_value(None, reason))


def _head_credits(verdicts: Sequence[Verdict], unmatched: UnmatchedValues) -> Iterator[float]:
    """Yield the credit of each unmatched trigger or type. A garbled item earns none."""
    yield from [fmean([*map(_is_real, verdicts)] or [0])] * unmatched.heads


def _whole_credits(verdicts: Sequence[Verdict], unmatched: UnmatchedValues) -> Iterator[float]:
    yield from [fmean([v.verdict == CORRECT for v in verdicts] or [0])] * unmatched.heads


def _argument_credits(verdicts: Sequence[Verdict], unmatched: UnmatchedValues) -> Iterator[float]:
    for number in unmatched.arguments:
        yield fmean(
            [_is_real(v) and number not in (v.wrong_arguments or ()) for v in verdicts] or [0]
        )


def _template_credits(verdicts: Sequence[Verdict], unmatched: UnmatchedValues) -> Iterator[float]:
    yield from _head_credits(verdicts, unmatched)
    yield from _argument_credits(verdicts, unmatched)


def _is_real(verdict: Verdict) -> bool:
    return verdict.verdict == CORRECT or bool(verdict.wrong_arguments)
