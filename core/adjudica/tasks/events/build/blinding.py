"""Warning when something that the judge can see tells the systems apart."""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from itertools import permutations
from typing import NamedTuple

from adjudica.base.text import printable
from adjudica.model.ontology import Ontology
from adjudica.session.items import Item
from adjudica.tasks.events.build.cues import Cue, Topic, cues
from adjudica.tasks.events.kind import Claim

FALSE_ALARMS = 0.002
"""The most often that systems with the same habits may get any warning."""

MIN_GAP = 0.05
MIN_ODDS_RATIO = 4
"""A rarer or weaker cue is no use to a judge, however many items prove it."""

_SAMPLE = 2000
_LINES = 5


class CueShare(NamedTuple):
    """How many of a system's items show a cue."""

    system: str
    showing: int
    total: int

    @property
    def rate(self) -> float:
        return self.showing / self.total

    def __str__(self) -> str:
        return f"{self.rate:.0%} of {self.system}"


class _CueContrast(NamedTuple):
    cue: Cue
    example: str
    own: CueShare
    other: CueShare


def giveaways(
    items: Iterable[Item[Claim]], draws: Mapping[str, Collection[str]], ontology: Ontology
) -> list[str]:
    """Return a warning for each kind of cue that gives a system away, with examples and remedy.

    `draws` has each system's item ids. An item drawn for both of two systems betrays neither, so
    each pair is compared on the rest, by Fisher's exact test with Bonferroni's correction.
    """
    contrasts = [c for c in _contrasts(items, draws, ontology) if _testable(c.own, c.other)]
    telling = [c for c in contrasts if _tells(c.own, c.other, tests=len(contrasts))]
    topics: dict[Topic, dict[Cue, _CueContrast]] = {}
    for contrast in sorted(telling, key=lambda c: (c.other.rate - c.own.rate, c.cue)):
        topics.setdefault(contrast.cue.topic, {}).setdefault(contrast.cue, contrast)
    return [_warning(topic, list(found.values())) for topic, found in topics.items()]


def fisher_p(own: CueShare, other: CueShare) -> float:
    """Return the chance that `own` would get so many of the items that show a cue, or more."""
    showing = own.showing + other.showing
    ways = _log_choose(own.total + other.total, showing)
    return sum(
        math.exp(_log_choose(own.total, k) + _log_choose(other.total, showing - k) - ways)
        for k in range(own.showing, min(own.total, showing) + 1)
    )


def _contrasts(
    items: Iterable[Item[Claim]], draws: Mapping[str, Collection[str]], ontology: Ontology
) -> Iterator[_CueContrast]:
    by_id = {item.id: item for item in items}
    cues_of = cache(lambda item_id: cues(by_id[item_id], ontology))
    # Ids are hashes, so the smallest are a random sample.
    shown = {
        (a, b): [cues_of(i) for i in heapq.nsmallest(_SAMPLE, set(draws[a]).difference(draws[b]))]
        for a, b in permutations(draws, 2)
    }
    counts = {pair: Counter(cue for item in shown[pair] for cue in item) for pair in shown}
    for a, b in shown:
        examples = {cue: example for item in shown[a, b] for cue, example in item.items()}
        for cue, example in examples.items():
            own = CueShare(a, counts[a, b][cue], len(shown[a, b]))
            yield _CueContrast(cue, example, own, CueShare(b, counts[b, a][cue], len(shown[b, a])))


def _testable(own: CueShare, other: CueShare) -> bool:
    """A cue that hardly any or all items show can prove nothing, but would swell the correction."""
    smaller = min(own.total, other.total)
    showing = own.showing + other.showing
    return smaller > 0 and max(3, MIN_GAP * smaller) <= showing < own.total + other.total


def _tells(own: CueShare, other: CueShare, tests: int) -> bool:
    return (
        own.rate - other.rate >= MIN_GAP
        and own.rate * (1 - other.rate) >= MIN_ODDS_RATIO * other.rate * (1 - own.rate)
        and fisher_p(own, other) * tests < FALSE_ALARMS
    )


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _warning(topic: Topic, contrasts: list[_CueContrast]) -> str:
    lines = [f"{topic.name} tells the systems apart:"]
    for cue, example, own, other in contrasts[:_LINES]:
        lines.append(f"  {cue.name}: {own}, {other}" + (example and f", as in: {example}"))
    if len(contrasts) > _LINES:
        lines.append(f"  and {len(contrasts) - _LINES} more")
    return "\n".join(map(printable, [*lines, topic.remedy]))
