"""How well each matcher agrees with the judges, on whatever they have judged so far."""

from collections.abc import Sequence
from math import hypot

import numpy as np
from msgspec import Struct

from adjudica.matching.matchers import RANDOM, Bools, Matcher
from adjudica.model.figure import Estimate
from adjudica.session.results import Credits
from adjudica.session.study import Study
from adjudica.stats.intervals import Floats, Sample, unweighted
from adjudica.tasks.spans.scores.trial import trial_of

FOLDS = 10
UNJUDGED = "no pair has been judged"


class Verdicts(Struct, frozen=True):
    """How many pairs the judges found a match, no match, or were split on."""

    match: int
    no_match: int
    split: int

    @property
    def total(self) -> int:
        return self.match + self.no_match + self.split


class MatcherScorer:
    def __init__(self, study: Study, credits: Credits | None = None) -> None:
        self.trial = trial = trial_of(study.session)
        given = (each.credit for each in study.outcomes.values()) if credits is None else credits
        by_item = dict(zip(study.outcomes, given, strict=True))
        self.credits = np.array(list(map(by_item.get, trial.items)), dtype=float)
        """How far the judges find each item a match, and NaN where they have not said."""
        self.judged = np.flatnonzero(~np.isnan(self.credits))
        self._credits, self._weights = self.credits[self.judged], trial.weights[self.judged]
        self._pairs = np.repeat(np.arange(len(self.judged)), self._weights)
        self._passages = trial.passages[self.judged]
        self._agreements: dict[Matcher, Floats] = {}
        match, no_match = (int(self._weights[self._credits == each].sum()) for each in (1, 0))
        self.verdicts = Verdicts(match, no_match, len(self._pairs) - match - no_match)
        waiting = int(trial.weights[[item not in by_item for item in trial.items]].sum())
        self.covered = len(self._pairs) / (len(self._pairs) + waiting) if waiting else 1
        """Pairs come in document order, so the judged ones speak for themselves alone."""

    def candidates(self, family: str | None = None) -> list[Matcher]:
        """The matchers of one family, or all that could be recommended."""
        matchers = [matcher for matcher in self.trial.decisions if matcher.name != RANDOM]
        return [matcher for matcher in matchers if family in (None, matcher.name)]

    def agreements(self, matcher: Matcher) -> Floats:
        """What the matcher earns on each judged item."""
        if matcher not in self._agreements:
            decisions = self.trial.decisions[matcher][self.judged]
            self._agreements[matcher] = 1 - self._credits + decisions * (2 * self._credits - 1)
        return self._agreements[matcher]

    def score(self, matcher: Matcher) -> Estimate:
        return self._figure(self.agreements(matcher))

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
        for fold, own in enumerate(totals.T):
            held_out: Bools = folds == fold
            earned[held_out] = self.agreements(_best(matchers, totals.sum(axis=1) - own))[held_out]
        return self._figure(earned)

    def full_score(self, score: Estimate) -> Estimate:
        """Add the identical and disjoint pairs, on which no matcher can err.

        In the value, partial pairs not yet judged go as the judged ones did. Leaving them out would
        make a barely started session look perfect.
        """
        if score.value is None:
            return Estimate.undefined(UNJUDGED)
        (s, s_low, s_high), (p, p_low, p_high) = _limits(score), _limits(self.trial.partial_share)
        value = 1 - p * (1 - s)
        # Both factors are estimates, so their margins add in quadrature.
        low = value - hypot(p * (s - s_low), (1 - s) * (p_high - p))
        high = value + hypot(p * (s_high - s), (1 - s) * (p - p_low))
        unjudged = self.trial.counts.partial - self.verdicts.total
        count = self.trial.counts.total - unjudged
        return Estimate(
            value, max(0, low), min(1, high), count, covered=1 - p * (1 - score.covered)
        )

    def _figure(self, earned: Floats) -> Estimate:
        sample = Sample(earned[self._pairs], self._pairs, self._passages[self._pairs])
        return unweighted(sample, UNJUDGED).of_part(self.covered)


def _best(matchers: Sequence[Matcher], totals: Floats) -> Matcher:
    """Among equals take the simplest family, and the middle of its best thresholds."""
    tied = [matchers[index] for index in np.flatnonzero(totals > totals.max() - 1e-9).tolist()]
    tied = [matcher for matcher in tied if matcher.name == tied[0].name]
    return tied[len(tied) // 2]


def _limits(figure: Estimate) -> tuple[float, float, float]:
    assert figure.value is not None
    assert figure.low is not None
    assert figure.high is not None
    return figure.value, figure.low, figure.high
