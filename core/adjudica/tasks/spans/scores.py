"""The scores of a span study, from whatever has been judged so far."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from math import hypot

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, replace

from adjudica.base.hashes import seeded_key
from adjudica.base.text import plural
from adjudica.compare.agreement import PairGraph, SpanAgreement, TeamGraphs
from adjudica.compare.assignment import Bools
from adjudica.compare.counts import align_units
from adjudica.compare.matchers import (
    DICE,
    NO_PUNCTUATION,
    RANDOM,
    THRESHOLDS,
    Matcher,
    paper_default,
)
from adjudica.compare.pairs import IDENTICAL, TOKENS, PairCounts
from adjudica.model.estimate import Estimate
from adjudica.reports.cells import format_number
from adjudica.session.folder import Session
from adjudica.session.results import Credits
from adjudica.session.study import Study
from adjudica.stats.intervals import Floats, Sample, sample_mean
from adjudica.stats.prf import mean_f1
from adjudica.stats.significance import sign_test
from adjudica.tasks.spans.key import SpanKey
from adjudica.tasks.spans.kind import MATCH, NO_MATCH

_RANDOM_RUNS = 3
FOLDS = 10
UNJUDGED = "no pair has been judged"
_RIVALS = ("dice-heads", "dice-tokens")


class MatcherDecisions:
    """What every matcher decides. Arrays have a value for each item, in the order of `items`."""

    def __init__(self, session: Session) -> None:
        key = session.key_as(SpanKey)
        self.pairing = key.pairing
        self.team = TeamGraphs(self.pairing)
        self.items = key.items
        self.heads = key.heads
        self.questions = np.array(key.questions, dtype=np.intp)
        self.passages = np.array(self.pairing.passages, dtype=np.intp)[self.questions]
        self.sampled = np.isin(np.arange(len(self.pairing.documents)), key.sampled)
        recurring = Counter(q for pair in self.pairing.comparisons for q in pair.overlapping[2::3])
        self.weights = np.array([recurring[question] for question in key.questions])
        """How many pairs each item stands for."""
        random = np.random.default_rng(int(seeded_key(session.seed, "matchers"), 16))
        self.shuffled = random.permutation(len(self.sampled))
        """A random rank for each passage."""
        self.decisions = self._decisions(random)
        """Whether each matcher finds a match. The random one has the mean of its runs."""
        self._count_pairs()
        self.agreement_under = cache(self.team.agreement)

    def _decisions(self, random: np.random.Generator) -> dict[Matcher, Floats]:
        overlaps = {name: rows[:, self.questions] for name, rows in self.team.overlaps.items()}
        families = [name for name, basis in DICE.items() if basis in overlaps]
        matchers = [Matcher(name, threshold) for name in families for threshold in THRESHOLDS]
        tosses = random.integers(2, size=(_RANDOM_RUNS, len(self.items)))
        return {Matcher(RANDOM): tosses.mean(axis=0)} | {
            matcher: matcher.decide(overlaps).astype(float)
            for matcher in (Matcher(NO_PUNCTUATION), *matchers)
        }

    def _count_pairs(self) -> None:
        kinds = zip(*(comparison.pairs() for comparison in self.pairing.comparisons), strict=True)
        by_kind = [
            np.array([passage for of_pair in kind for passage in of_pair], np.intp)
            for kind in kinds
        ]
        passages = [of_kind[self.sampled[of_kind]] for of_kind in by_kind]
        self.counts = PairCounts(*map(len, passages))
        partial = np.repeat([0.0, 1.0, 0.0], [*map(len, passages)])
        sample = Sample(partial, np.arange(len(partial)), np.concatenate(passages))
        self.partial_share = sample_mean(sample, "there are no pairs")


@lru_cache(maxsize=1)
def matcher_decisions(session: Session) -> MatcherDecisions:
    """Return the session's decisions.

    They are cached, as the dashboard scores after every verdict.
    """
    return MatcherDecisions(session)


class Verdicts(Struct, frozen=True):
    """How many pairs the judges found a match, no match, or were split on."""

    match: int
    no_match: int
    split: int

    @property
    def total(self) -> int:
        return self.match + self.no_match + self.split


class MatcherScorer:
    """Scores matchers against the judges' verdicts."""

    def __init__(self, study: Study, credits: Credits | None = None) -> None:
        self.trial = trial = matcher_decisions(study.session)
        in_order = (
            (outcome.credit for outcome in study.outcomes.values()) if credits is None else credits
        )
        by_item = dict(zip(study.outcomes, in_order, strict=True))
        self.credits = np.array(list(map(by_item.get, trial.items)), dtype=float)
        """How far the judges find each item a match, and NaN where they have not said."""
        self.judged = np.flatnonzero(~np.isnan(self.credits))
        self._credits, self._weights = self.credits[self.judged], trial.weights[self.judged]
        self._pairs = np.repeat(np.arange(len(self.judged)), self._weights)
        self._passages = trial.passages[self.judged]
        self._agreements: dict[Matcher, Floats] = {}
        match, no_match = (int(self._weights[self._credits == credit].sum()) for credit in (1, 0))
        self.verdicts = Verdicts(match, no_match, len(self._pairs) - match - no_match)
        waiting = int(trial.weights[[item not in by_item for item in trial.items]].sum())
        self.covered = len(self._pairs) / (len(self._pairs) + waiting) if waiting else 1
        """Pairs come in document order, so the judged ones speak for themselves alone."""

    def candidates(self, family: str | None = None) -> list[Matcher]:
        """Return the matchers of one family, or all that could be recommended."""
        matchers = [matcher for matcher in self.trial.decisions if matcher.name != RANDOM]
        return [matcher for matcher in matchers if family in (None, matcher.name)]

    def agreements(self, matcher: Matcher) -> Floats:
        """Return what the matcher earns on each judged item."""
        if matcher not in self._agreements:
            decisions = self.trial.decisions[matcher][self.judged]
            self._agreements[matcher] = 1 - self._credits + decisions * (2 * self._credits - 1)
        return self._agreements[matcher]

    def score(self, matcher: Matcher) -> Estimate:
        return self._estimate(self.agreements(matcher))

    def best(self, matchers: Sequence[Matcher]) -> Matcher:
        return _best(matchers, np.array([self.agreements(m) @ self._weights for m in matchers]))

    def cross_validated(self, matchers: Sequence[Matcher]) -> Estimate:
        """Score each fold of whole sentences with the matcher that is best on the others."""
        ranks, places = np.unique(self.trial.shuffled[self._passages], return_inverse=True)
        if len(ranks) < 2:
            reason = "cross-validation needs verdicts in two sentences"
            return Estimate.undefined(reason if len(ranks) else UNJUDGED, self.verdicts.total)
        folds = places % FOLDS
        totals = np.array(
            [np.bincount(folds, self.agreements(m) * self._weights) for m in matchers]
        )
        earned = np.empty(len(folds))
        for fold, in_fold in enumerate(totals.T):
            held_out: Bools = folds == fold
            earned[held_out] = self.agreements(_best(matchers, totals.sum(axis=1) - in_fold))[
                held_out
            ]
        return self._estimate(earned)

    def full_score(self, score: Estimate) -> Estimate:
        """Add the identical and disjoint pairs, on which no matcher can err.

        In the value, partial pairs not yet judged go as the judged ones did. Leaving them out would
        make a barely started session look perfect.
        """
        if score.value is None:
            return Estimate.undefined(UNJUDGED)
        (s, s_low, s_high), (p, p_low, p_high) = (
            _value_and_bounds(score),
            _value_and_bounds(self.trial.partial_share),
        )
        value = 1 - p * (1 - s)
        # Both factors are estimates, so their margins add in quadrature.
        low = value - hypot(p * (s - s_low), (1 - s) * (p_high - p))
        high = value + hypot(p * (s_high - s), (1 - s) * (p - p_low))
        unjudged = self.trial.counts.partial - self.verdicts.total
        count = self.trial.counts.total - unjudged
        return Estimate(
            value, max(0, low), min(1, high), count, covered=1 - p * (1 - score.covered)
        )

    def _estimate(self, earned: Floats) -> Estimate:
        sample = Sample(earned[self._pairs], self._pairs, self._passages[self._pairs])
        return sample_mean(sample, UNJUDGED).widened_for_unjudged(self.covered)


def _best(matchers: Sequence[Matcher], totals: Floats) -> Matcher:
    """Among equals take the simplest family, and the middle of its best thresholds."""
    tied = [matchers[index] for index in np.flatnonzero(totals > totals.max() - 1e-9).tolist()]
    tied = [matcher for matcher in tied if matcher.name == tied[0].name]
    return tied[len(tied) // 2]


def _value_and_bounds(estimate: Estimate) -> tuple[float, float, float]:
    assert estimate.value is not None
    assert estimate.low is not None
    assert estimate.high is not None
    return estimate.value, estimate.low, estimate.high


def judged_agreement(scorer: MatcherScorer, matcher: Matcher) -> SpanAgreement:
    """Return the whole corpus's agreement under a matcher, and beside it the judges' F1."""
    trial = scorer.trial
    agreement = trial.agreement_under(matcher)
    credits = np.full(len(trial.pairing.passages), np.nan)
    credits[trial.questions] = scorer.credits
    pairs = []
    for graph, pair in zip(trial.team.graphs, agreement.annotator_pairs, strict=True):
        among = trial.sampled[graph.pair.passages]
        if not trial.sampled.all():
            tally = graph.count_by_place(graph.accepted(matcher.decide(trial.team.overlaps)), among)
            pair = replace(pair, sample_f1=tally.prf().f1)
        pairs.append(replace(pair, judge_f1=_judge_f1(graph, credits, among)))
    return replace(agreement, annotator_pairs=pairs)


def _judge_f1(graph: PairGraph, credits: Floats, among: Bools) -> Estimate:
    def f1(unjudged: float) -> Estimate:
        known = np.nan_to_num(credits, nan=unjudged)
        # A pair on which the judges are split counts half: a match in one run of two.
        runs = [graph.count_by_place(graph.accepted(a), among) for a in (known > 0.5, known >= 0.5)]
        return mean_f1([np.mean(align_units(runs), axis=0)])

    asked = graph.questions[(graph.questions != IDENTICAL) & among[graph.edges.gold]]
    least, waiting = f1(0), int(np.isnan(credits[asked]).sum())
    if not waiting:
        return least
    low, high = (format_number(estimate.value or 0) for estimate in (least, f1(1)))
    reason = f"With {plural(waiting, 'pair')} still to judge, it will lie from {low} to {high}"
    return Estimate.undefined(reason, least.n)


class MatcherScore(Matcher, frozen=True, kw_only=True):
    """A matcher with its S and its full score."""

    score: Estimate
    full_score: Estimate


class BestMatcher(MatcherScore, frozen=True, kw_only=True):
    """The best of some matchers, with the cross-validated score of choosing so."""

    cross_validated: Estimate


class HeadsAgainstTokens(Struct, frozen=True):
    """The distinct pairs on which one matcher is nearer to the judges than the other."""

    matchers: tuple[str, str]
    only_heads_right: int
    only_tokens_right: int
    p: float


class Mistake(Struct, frozen=True):
    """An item on which the matcher contradicts most of the judges."""

    item: str
    doc_id: str
    a_text: str
    b_text: str
    a_heads: str | None
    b_heads: str | None
    dice: float
    verdict: str


class SpanStudyScores(Struct, frozen=True):
    """All that a span session's report finds. The fields are the JSON's."""

    pairs: PairCounts
    judged: Verdicts
    matchers: Sequence[MatcherScore]
    recommended: BestMatcher | None
    best: Sequence[BestMatcher]
    """Of each family of thresholds."""
    heads_against_tokens: HeadsAgainstTokens | None
    """Only once every pair is judged."""
    mistakes: Sequence[Mistake]
    corpus_agreement: SpanAgreement
    """Under the recommended matcher, or the paper's until there is one. So are the mistakes."""


def score_study(study: Study) -> SpanStudyScores:
    scorer = MatcherScorer(study)
    has_heads, started = scorer.trial.pairing.has_heads, scorer.verdicts.total > 0
    chosen = scorer.best(scorer.candidates()) if started else paper_default(has_heads)
    return SpanStudyScores(
        scorer.trial.counts,
        scorer.verdicts,
        [_score_matcher(scorer, matcher) for matcher in scorer.trial.decisions],
        _best_matcher(scorer, scorer.candidates()) if started else None,
        [
            _best_matcher(scorer, family)
            for family in map(scorer.candidates, DICE)
            if started and family
        ],
        _test_heads_against_tokens(scorer)
        if started and has_heads and not study.is_provisional
        else None,
        list(_mistakes(study.session, scorer, chosen)),
        judged_agreement(scorer, chosen),
    )


def headline(study: Study, credits: Credits) -> dict[str, Estimate]:
    """Return the best score on heads and on tokens."""
    scorer = MatcherScorer(study, credits)
    families = {name: scorer.candidates(name) for name in _RIVALS}
    return {name: scorer.score(scorer.best(family)) for name, family in families.items() if family}


def _score_matcher(scorer: MatcherScorer, matcher: Matcher) -> MatcherScore:
    score = scorer.score(matcher)
    return MatcherScore(
        matcher.name, matcher.threshold, score=score, full_score=scorer.full_score(score)
    )


def _best_matcher(scorer: MatcherScorer, matchers: Sequence[Matcher]) -> BestMatcher:
    scored = _score_matcher(scorer, scorer.best(matchers))
    return BestMatcher(**asdict(scored), cross_validated=scorer.cross_validated(matchers))


def _test_heads_against_tokens(scorer: MatcherScorer) -> HeadsAgainstTokens:
    heads, tokens = (scorer.best(scorer.candidates(name)) for name in _RIVALS)
    lead = scorer.agreements(heads) - scorer.agreements(tokens)
    wins, losses = int((lead > 0).sum()), int((lead < 0).sum())
    return HeadsAgainstTokens((str(heads), str(tokens)), wins, losses, sign_test(wins, losses))


def _mistakes(session: Session, scorer: MatcherScorer, matcher: Matcher) -> Iterator[Mistake]:
    trial, basis = scorer.trial, DICE.get(matcher.name, TOKENS)
    heads = trial.heads.get(basis) or trial.heads.get("heads")
    shared, sizes = trial.team.overlaps[basis][:, trial.questions]
    dice = 2 * shared / np.maximum(sizes, 1)
    for index in scorer.judged[scorer.agreements(matcher) < 0.5].tolist():
        item = session.items[trial.items[index]]
        a, b = map(str, session.kind.columns(item).values())
        a_heads, b_heads = heads[2 * index : 2 * index + 2] if heads else (None, None)
        verdict = NO_MATCH if scorer.credits[index] < 0.5 else MATCH
        yield Mistake(item.id, item.doc_id, a, b, a_heads, b_heads, float(dice[index]), verdict)
