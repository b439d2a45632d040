"""What a span session holds before anybody judges: its pairs, and every matcher's decisions."""

from collections import Counter
from functools import cache, lru_cache

import numpy as np

from adjudica.base.keyed import keyed
from adjudica.matching.agreement import OverlapGraphs
from adjudica.matching.matchers import DICE, NO_PUNCTUATION, RANDOM, THRESHOLDS, Matcher
from adjudica.matching.pairs import PairCounts
from adjudica.session.folder import Session
from adjudica.stats.intervals import Floats, Sample, unweighted
from adjudica.tasks.spans.key import SpanKey

_RANDOM_RUNS = 3


class MatcherDecisions:
    """Arrays have a value for each item, in the order of `items`."""

    def __init__(self, session: Session) -> None:
        key = session.key_as(SpanKey)
        self.pairing = key.pairing
        self.graphs = OverlapGraphs(self.pairing)
        self.items = key.items
        self.heads = key.heads
        self.questions = np.array(key.questions, dtype=np.intp)
        self.passages = np.array(self.pairing.passages, dtype=np.intp)[self.questions]
        self.sampled = np.isin(np.arange(len(self.pairing.documents)), key.sampled)
        recurring = Counter(q for each in self.pairing.comparisons for q in each.overlapping[2::3])
        self.weights = np.array([recurring[question] for question in key.questions])
        """How many pairs each item stands for."""
        random = np.random.default_rng(int(keyed(session.seed, "matchers"), 16))
        self.shuffled = random.permutation(len(self.sampled))
        """A random rank for each passage."""
        self.decisions = self._decisions(random)
        """Whether each matcher finds a match. The random one has the mean of its runs."""
        self._count_pairs()
        self.agreement_under = cache(self.graphs.under)

    def _decisions(self, random: np.random.Generator) -> dict[Matcher, Floats]:
        overlaps = {name: rows[:, self.questions] for name, rows in self.graphs.overlaps.items()}
        families = [name for name, basis in DICE.items() if basis in overlaps]
        matchers = [Matcher(name, threshold) for name in families for threshold in THRESHOLDS]
        tosses = random.integers(2, size=(_RANDOM_RUNS, len(self.items)))
        return {Matcher(RANDOM): tosses.mean(axis=0)} | {
            matcher: matcher.decide(overlaps).astype(float)
            for matcher in (Matcher(NO_PUNCTUATION), *matchers)
        }

    def _count_pairs(self) -> None:
        kinds = zip(*(comparison.pairs() for comparison in self.pairing.comparisons), strict=True)
        every = [np.array([passage for own in kind for passage in own], np.intp) for kind in kinds]
        passages = [each[self.sampled[each]] for each in every]
        self.counts = PairCounts(*map(len, passages))
        partial = np.repeat([0.0, 1.0, 0.0], [*map(len, passages)])
        sample = Sample(partial, np.arange(len(partial)), np.concatenate(passages))
        self.partial_share = unweighted(sample, "there are no pairs")


@lru_cache(maxsize=1)
def trial_of(session: Session) -> MatcherDecisions:
    """Kept, because the dashboard scores one session again after every verdict."""
    return MatcherDecisions(session)
