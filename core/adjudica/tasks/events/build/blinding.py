"""Warning when something that the judge can see tells the systems apart."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from itertools import permutations
from typing import NamedTuple

from adjudica.base.diagnostics import BLINDING_CUE, Diagnostic
from adjudica.base.text import printable
from adjudica.model.event import actor_parts
from adjudica.model.ontology import Ontology
from adjudica.sampling.actors import is_actor_code
from adjudica.session.records import Item
from adjudica.tasks.events.kind import Claim, RoleClaim

FAMILYWISE_ALPHA = 0.002
"""The highest probability of any warning for systems that do not differ in their cues."""

MIN_GAP = 0.05
MIN_ODDS_RATIO = 4
"""A rarer or weaker cue is no use to a judge, however many items prove it."""

_SAMPLE_SIZE = 2000
_MAX_CUES_SHOWN = 5


class CueTopic(NamedTuple):
    """A group of cues that have one remedy."""

    name: str
    remedy: str

    @property
    def option(self) -> str | None:
        """The option with which the remedy opens, if it does."""
        return self.remedy.split()[0] if self.remedy.startswith("--") else None


FORM = CueTopic("The form of the sentences", "--plain-text shows every sentence in one form.")
TEXT = CueTopic("The text shown", "--documents shows each sentence as it stands in its document.")
CODES = CueTopic("The form of the actors", "--spell-actors writes CAMEO actor codes out in words.")
NAMES = CueTopic(
    "The naming of actors", "--actor-names FILE gives actors and agents the same names."
)
FIELDS = CueTopic(
    "What the events contain",
    "No option hides this. Make the files alike, or say so when you report the results.",
)


class Cue(NamedTuple):
    """A visible feature of an item that might reveal its system."""

    topic: CueTopic
    name: str


_TEXT_PATTERNS = {
    Cue(FORM, "tokenised text"): r" [,.;:!?](?: |$)|-[LR][RSC]B-| (?:'s|n't)\b",
    Cue(FORM, "literal \\n"): r"\\[nrt]",
    Cue(FORM, "line breaks or extra spaces"): r"\s\s|[\n\r\t]|^ | $",
    Cue(FORM, "wrapping quotes"): r'^"[^"]*"?$|^[^"]*"$',
    Cue(FORM, "quotes written `` or ''"): r"``|''",
    Cue(FORM, "curly quotes"): r"[“”‘’]",
    Cue(FORM, "HTML entities"): r"&(?:amp|lt|gt|quot|apos|nbsp|#\d+);",
    Cue(FIELDS, "several sentences"): r"[a-z]{4}[.!?]\W{0,2}(?:\s|\\n)+\W{0,2}[A-Z]",
    Cue(TEXT, "text cut off in mid-sentence"): r"[\w,;:] ?$",
    Cue(FIELDS, "text over 300 characters"): r"(?s)^.{300}(?=.)",
    Cue(TEXT, "markup tags"): r"</\w+>",
}
_ACTOR_TESTS: dict[Cue, Callable[[str], bool]] = {
    Cue(CODES, "actor codes"): lambda actor: is_actor_code(actor_parts(actor)[-1]),
    Cue(NAMES, "actors in lower case"): str.islower,
    Cue(NAMES, "actors in capitals"): lambda actor: actor.isupper() and not _is_all_codes(actor),
    Cue(NAMES, "an agent with its actor in brackets"): lambda actor: len(actor_parts(actor)) > 1,
}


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
    suspect: CueShare
    other: CueShare


def diagnose_blinding(
    items: Iterable[Item[Claim]], draws: Mapping[str, Collection[str]], ontology: Ontology
) -> list[Diagnostic]:
    """Return a warning for each kind of cue that gives a system away, with examples and remedy.

    `draws` has each system's item ids. An item drawn for both of two systems betrays neither, so
    each pair is compared on the rest, by Fisher's exact test with Bonferroni's correction.
    """
    contrasts = [c for c in _contrasts(items, draws, ontology) if _is_testable(c.suspect, c.other)]
    significant = [
        c for c in contrasts if _is_significant(c.suspect, c.other, tests=len(contrasts))
    ]
    topics: dict[CueTopic, dict[Cue, _CueContrast]] = {}
    for contrast in sorted(significant, key=lambda c: (c.other.rate - c.suspect.rate, c.cue)):
        topics.setdefault(contrast.cue.topic, {}).setdefault(contrast.cue, contrast)
    return [_cue_diagnostic(topic, list(by_cue.values())) for topic, by_cue in topics.items()]


def item_cues(item: Item[Claim], ontology: Ontology) -> dict[Cue, str]:
    """Return the cues that an item shows, each with an example ("" where none would help)."""
    if isinstance(item.content, RoleClaim):
        return dict([*_text_cues(item.text), *_role_cues(item.content)])
    return dict([*_text_cues(item.text), *_actor_cues(item), *_field_cues(item, ontology)])


def _text_cues(text: str) -> Iterator[tuple[Cue, str]]:
    for cue, pattern in _TEXT_PATTERNS.items():
        if match := re.search(pattern, text):
            yield cue, _excerpt(text, match.start())
    if text.isupper():
        yield Cue(TEXT, "text in capitals"), _excerpt(text, 0)
    if text.islower():
        yield Cue(TEXT, "text in lower case"), _excerpt(text, 0)


def _role_cues(claim: RoleClaim) -> Iterator[tuple[Cue, str]]:
    event = claim.event
    shown = {"no trigger": not event.trigger, "no arguments": not event.arguments}
    shown["five arguments or more"] = len(event.arguments) > 4
    shown[f"the type “{event.type}”"] = True
    shown |= {f"the mark “{modifier}”": True for modifier in event.modifiers}
    shown |= {f"the role “{argument.role}”": True for argument in event.arguments}
    yield from ((Cue(FIELDS, name), "") for name, shows in shown.items() if shows)
    for part in event.parts:
        if not part.span:
            yield Cue(FIELDS, "a value that the text does not hold"), _excerpt(part.text, 0)
    if neighbour := claim.before or claim.after:
        yield Cue(TEXT, "neighbouring sentences"), _excerpt(neighbour, 0)


def _actor_cues(item: Item[Claim]) -> Iterator[tuple[Cue, str]]:
    for actor in filter(None, (argument.text for argument in item.content.event.arguments)):
        yield from ((cue, actor) for cue, test in _ACTOR_TESTS.items() if test(actor))
        for part in actor_parts(actor):
            if not is_actor_code(part):
                yield Cue(NAMES, f"the name “{part}”"), ""


def _field_cues(item: Item[Claim], ontology: Ontology) -> Iterator[tuple[Cue, str]]:
    content = item.content
    for argument in content.event.arguments:
        if not argument.text:
            yield Cue(FIELDS, f"no {argument.role}"), _excerpt(item.text, 0)
    if (code := ontology.codes.get(content.code)) and code.code == code.top:
        yield Cue(FIELDS, "a top-level code with no subcode"), code.code
    if spans := [argument.span for argument in content.event.arguments if argument.span]:
        start, end = min(spans).extent
        yield Cue(FIELDS, "actors marked in the sentence"), item.text[start:end]
    if neighbour := content.before or content.after:
        yield Cue(TEXT, "neighbouring sentences"), _excerpt(neighbour, 0)


def _is_all_codes(actor: str) -> bool:
    return all(map(is_actor_code, actor_parts(actor)))


def _excerpt(text: str, position: int) -> str:
    start = max(0, position - 15)
    end = start + 40
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def fisher_p(suspect: CueShare, other: CueShare) -> float:
    """Return the one-sided p-value of Fisher's exact test that `suspect` shows a cue more often.

    SciPy has this test, but importing `scipy.stats` would add about a second to `new events`.
    """
    showing = suspect.showing + other.showing
    ways = _log_choose(suspect.total + other.total, showing)
    return sum(
        math.exp(_log_choose(suspect.total, k) + _log_choose(other.total, showing - k) - ways)
        for k in range(suspect.showing, min(suspect.total, showing) + 1)
    )


def _contrasts(
    items: Iterable[Item[Claim]], draws: Mapping[str, Collection[str]], ontology: Ontology
) -> Iterator[_CueContrast]:
    by_id = {item.id: item for item in items}
    cues_of = cache(lambda item_id: item_cues(by_id[item_id], ontology))
    # Ids are hashes, so the smallest are a random sample.
    shown = {
        (a, b): [
            cues_of(i) for i in heapq.nsmallest(_SAMPLE_SIZE, set(draws[a]).difference(draws[b]))
        ]
        for a, b in permutations(draws, 2)
    }
    counts = {pair: Counter(cue for item in shown[pair] for cue in item) for pair in shown}
    for a, b in shown:
        examples = {cue: example for item in shown[a, b] for cue, example in item.items()}
        for cue, example in examples.items():
            suspect = CueShare(a, counts[a, b][cue], len(shown[a, b]))
            yield _CueContrast(
                cue, example, suspect, CueShare(b, counts[b, a][cue], len(shown[b, a]))
            )


def _is_testable(suspect: CueShare, other: CueShare) -> bool:
    """Leave out cues that hardly any or all items show, which would only swell the correction."""
    smaller = min(suspect.total, other.total)
    showing = suspect.showing + other.showing
    return smaller > 0 and max(3, MIN_GAP * smaller) <= showing < suspect.total + other.total


def _is_significant(suspect: CueShare, other: CueShare, tests: int) -> bool:
    return (
        suspect.rate - other.rate >= MIN_GAP
        and suspect.rate * (1 - other.rate) >= MIN_ODDS_RATIO * other.rate * (1 - suspect.rate)
        and fisher_p(suspect, other) * tests < FAMILYWISE_ALPHA
    )


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _cue_diagnostic(topic: CueTopic, contrasts: list[_CueContrast]) -> Diagnostic:
    lines = [f"{topic.name} tells the systems apart:"]
    for cue, example, suspect, other in contrasts[:_MAX_CUES_SHOWN]:
        lines.append(f"  {cue.name}: {suspect}, {other}" + (example and f", as in: {example}"))
    if len(contrasts) > _MAX_CUES_SHOWN:
        lines.append(f"  and {len(contrasts) - _MAX_CUES_SHOWN} more")
    message = "\n".join(map(printable, [*lines, topic.remedy]))
    return Diagnostic(BLINDING_CUE, message, topic.option)
