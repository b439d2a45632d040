"""Every figure of a span study, from whatever has been judged so far."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from adjudica.matching.agreement import SpanAgreement
from adjudica.matching.matchers import DICE, Matcher, paper_default
from adjudica.matching.pairs import PairCounts
from adjudica.model.figure import Estimate
from adjudica.session.folder import Session
from adjudica.session.results import Credits
from adjudica.session.study import Study
from adjudica.stats.significance import sign_test
from adjudica.tasks.spans.kind import MATCH, NO_MATCH
from adjudica.tasks.spans.scores.scorer import MatcherScorer, Verdicts
from adjudica.tasks.spans.scores.verdicts import judged_agreement

_RIVALS = ("dice-heads", "dice-tokens")


class MatcherScore(Matcher, frozen=True, kw_only=True):
    score: Estimate
    full_score: Estimate


class BestMatcher(MatcherScore, frozen=True, kw_only=True):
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


def scores(study: Study) -> SpanStudyScores:
    scorer = MatcherScorer(study)
    has_heads, started = scorer.trial.pairing.has_heads, scorer.verdicts.total > 0
    chosen = scorer.best(scorer.candidates()) if started else paper_default(has_heads)
    return SpanStudyScores(
        scorer.trial.counts,
        scorer.verdicts,
        [_scored(scorer, matcher) for matcher in scorer.trial.decisions],
        _best(scorer, scorer.candidates()) if started else None,
        [_best(scorer, own) for own in map(scorer.candidates, DICE) if started and own],
        _duel(scorer) if started and has_heads and not study.is_provisional else None,
        list(_mistakes(study.session, scorer, chosen)),
        judged_agreement(scorer, chosen),
    )


def headline(study: Study, credits: Credits) -> dict[str, Estimate]:
    """Return the best score on heads and on tokens."""
    scorer = MatcherScorer(study, credits)
    families = {name: scorer.candidates(name) for name in _RIVALS}
    return {name: scorer.score(scorer.best(own)) for name, own in families.items() if own}


def _scored(scorer: MatcherScorer, matcher: Matcher) -> MatcherScore:
    score = scorer.score(matcher)
    return MatcherScore(
        matcher.name, matcher.threshold, score=score, full_score=scorer.full_score(score)
    )


def _best(scorer: MatcherScorer, matchers: Sequence[Matcher]) -> BestMatcher:
    scored = _scored(scorer, scorer.best(matchers))
    return BestMatcher(**asdict(scored), cross_validated=scorer.cross_validated(matchers))


def _duel(scorer: MatcherScorer) -> HeadsAgainstTokens:
    heads, tokens = (scorer.best(scorer.candidates(name)) for name in _RIVALS)
    lead = scorer.agreements(heads) - scorer.agreements(tokens)
    wins, losses = int((lead > 0).sum()), int((lead < 0).sum())
    return HeadsAgainstTokens((str(heads), str(tokens)), wins, losses, sign_test(wins, losses))


def _mistakes(session: Session, scorer: MatcherScorer, matcher: Matcher) -> Iterator[Mistake]:
    trial, basis = scorer.trial, DICE.get(matcher.name, "tokens")
    heads = trial.heads.get(basis) or trial.heads.get("heads")
    shared, sizes = trial.graphs.overlaps[basis][:, trial.questions]
    dice = 2 * shared / np.maximum(sizes, 1)
    for index in scorer.judged[scorer.agreements(matcher) < 0.5].tolist():
        item = session.items[trial.items[index]]
        a, b = map(str, session.kind.columns(item).values())
        a_heads, b_heads = heads[2 * index : 2 * index + 2] if heads else (None, None)
        verdict = NO_MATCH if scorer.credits[index] < 0.5 else MATCH
        yield Mistake(item.id, item.doc_id, a, b, a_heads, b_heads, float(dice[index]), verdict)
