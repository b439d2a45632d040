"""Warning when something that the judge can see tells the systems apart."""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from itertools import permutations
from typing import NamedTuple

from adjudica.events.cues import Cue, Topic, cues
from adjudica.events.ontology import Ontology
from adjudica.session.items import Item
from adjudica.text import printable

FALSE_ALARMS = 0.005
"""The most often that systems with the same habits may get any warning."""

MIN_GAP = 0.05
MIN_ODDS_RATIO = 4
"""A rarer or weaker cue is no use to a judge, however many items prove it."""

SAMPLE = 2000
LINES = 6


class _Contrast(NamedTuple):
    """How often a cue shows in the items of one system, and of another."""

    cue: Cue
    example: str
    system: str
    count: int
    total: int
    other: str
    other_count: int
    other_total: int

    @property
    def gap(self) -> float:
        return self.count / self.total - self.other_count / self.other_total


def giveaways(
    items: Iterable[Item], draws: Mapping[str, Collection[str]], ontology: Ontology | None = None
) -> list[str]:
    """Return a warning for each kind of cue that gives a system away, with examples and remedy.

    `draws` has each system's item ids. An item drawn for both of two systems betrays neither, so
    each pair is compared on the rest, by Fisher's exact test with Bonferroni's correction.
    """
    contrasts = list(_contrasts(items, draws, ontology or Ontology.load()))
    telling = [c for c in contrasts if _strong(c) and _p_value(c) * len(contrasts) < FALSE_ALARMS]
    topics: dict[Topic, dict[Cue, _Contrast]] = {}
    for contrast in sorted(telling, key=lambda c: (-c.gap, c.cue)):
        topics.setdefault(contrast.cue.topic, {}).setdefault(contrast.cue, contrast)
    return [_warning(topic, list(found.values())) for topic, found in topics.items()]


def _contrasts(
    items: Iterable[Item], draws: Mapping[str, Collection[str]], ontology: Ontology
) -> Iterable[_Contrast]:
    by_id = {item.id: item for item in items}
    shown = cache(lambda item_id: cues(by_id[item_id], ontology))
    # Ids are hashes, so the smallest are a random sample.
    own = {
        (a, b): [shown(i) for i in heapq.nsmallest(SAMPLE, set(draws[a]).difference(draws[b]))]
        for a, b in permutations(draws, 2)
    }
    counts = {pair: Counter(cue for item in own[pair] for cue in item) for pair in own}
    for a, b in own:
        examples = {cue: example for item in own[a, b] for cue, example in item.items()}
        total, other_total = len(own[a, b]), len(own[b, a])
        for cue, count in counts[a, b].items():
            # Names seen once or twice can prove nothing, and would only swell the correction.
            if other_total and count + counts[b, a][cue] >= max(
                3, MIN_GAP * min(total, other_total)
            ):
                yield _Contrast(
                    cue, examples[cue], a, count, total, b, counts[b, a][cue], other_total
                )


def _strong(c: _Contrast) -> bool:
    odds, other_odds = (
        c.count * (c.other_total - c.other_count),
        c.other_count * (c.total - c.count),
    )
    return c.gap >= MIN_GAP and odds >= MIN_ODDS_RATIO * other_odds


def _p_value(c: _Contrast) -> float:
    """The chance that the first system would get so many of the cue's items, or more."""
    showing = c.count + c.other_count
    ways = _log_choose(c.total + c.other_total, showing)
    return sum(
        math.exp(_log_choose(c.total, k) + _log_choose(c.other_total, showing - k) - ways)
        for k in range(c.count, min(c.total, showing) + 1)
    )


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _warning(topic: Topic, contrasts: list[_Contrast]) -> str:
    lines = [f"{topic.name} tells the systems apart:"]
    for c in contrasts[:LINES]:
        shares = f"{c.count / c.total:.0%} of {c.system}"
        shares += f", {c.other_count / c.other_total:.0%} of {c.other}"
        lines.append(f"  {c.cue.name}: {shares}" + (f", as in: {c.example}" if c.example else ""))
    if len(contrasts) > LINES:
        lines.append(f"  and {len(contrasts) - LINES} more")
    return "\n".join(map(printable, [*lines, topic.remedy]))
