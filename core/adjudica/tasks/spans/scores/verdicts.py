"""Agreement between annotators with the judges' verdicts in the matcher's place."""

import numpy as np
from msgspec.structs import replace

from adjudica.base.text import counted
from adjudica.matching.agreement import OverlapGraph, SpanAgreement, share
from adjudica.matching.matchers import Bools, Matcher
from adjudica.model.figure import Estimate
from adjudica.reports.cells import number
from adjudica.stats.intervals import Floats
from adjudica.tasks.spans.scores.scorer import MatcherScorer


def judged_agreement(scorer: MatcherScorer, matcher: Matcher) -> SpanAgreement:
    """Return the whole corpus's agreement under a matcher, and beside it the judges' F1."""
    trial = scorer.trial
    found = trial.agreement_under(matcher)
    credits = np.full(len(trial.pairing.passages), np.nan)
    credits[trial.questions] = scorer.credits
    pairs = []
    for graph, pair in zip(trial.graphs.each, found.annotator_pairs, strict=True):
        among = trial.sampled[graph.passages]
        if not trial.sampled.all():
            matched = graph.matched(matcher.decide(trial.graphs.overlaps), among)
            pair = replace(pair, sample_f1=share(graph.sample(matched, among)))
        pairs.append(replace(pair, judge_f1=_judge_f1(graph, credits, among)))
    return replace(found, annotator_pairs=pairs)


def _judge_f1(graph: OverlapGraph, credits: Floats, among: Bools) -> Estimate:
    def f1(unjudged: float) -> Estimate:
        known = np.nan_to_num(credits, nan=unjudged)
        # A pair on which the judges are split counts half: a match in one run of two.
        matched = (graph.matched(known > 0.5, among) + graph.matched(known >= 0.5, among)) / 2
        return share(graph.sample(matched, among))

    asked = graph.questions[(graph.questions >= 0) & among[graph.left]]
    least, waiting = f1(0), int(np.isnan(credits[asked]).sum())
    if not waiting:
        return least
    low, high = (number(figure.value or 0) for figure in (least, f1(1)))
    reason = f"With {counted(waiting, 'pair')} still to judge, it will lie from {low} to {high}"
    return Estimate.undefined(reason, least.n)
