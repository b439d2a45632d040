"""Finding what a judge could tell the systems apart by, and what would hide it."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import permutations
from typing import NamedTuple, cast

from msgspec import UNSET

from adjudica.base.diagnostics import BLINDING_CUE, Diagnostic
from adjudica.base.text import printable
from adjudica.model.event import actor_parts, is_actor_code
from adjudica.model.ontology import Ontology
from adjudica.session.folder import Session
from adjudica.session.records import Item
from adjudica.tasks.events.key import EventKey, Remedy
from adjudica.tasks.events.kind import Claim, EventKind, RoleClaim

FAMILYWISE_ALPHA = 0.002
"""The highest probability of any warning for systems that do not differ in their cues."""

MIN_GAP = 0.05
MIN_ODDS_RATIO = 4
"""A rarer or weaker cue is no use to a judge, however many items prove it."""

_PLAIN_GAP = 0.25
"""A gap that gets its remedy with no test, since a small draw proves nothing."""

_SAMPLE_SIZE = 2000
_MAX_CUES_SHOWN = 5


class CueTopic(NamedTuple):
    """A group of cues that have one remedy."""

    name: str
    remedy: str
    setting: Remedy | None = None

    @property
    def option(self) -> str | None:
        """The option with which the remedy opens, if it does."""
        return self.remedy.split()[0] if self.remedy.startswith("--") else None


FORM = CueTopic(
    "The form of the sentences", "--plain-text shows every sentence in one form.", "plain_text"
)
TEXT = CueTopic("The text shown", "--documents shows each sentence as it stands in its document.")
CODES = CueTopic(
    "The form of the actors",
    "--spell-actors writes CAMEO actor codes out in words.",
    "spell_actors",
)
NAMES = CueTopic(
    "The naming of actors", "--actor-names FILE gives actors and agents the same names."
)
FIELDS = CueTopic(
    "What the events contain",
    "No option hides this, so the report will name it. To be rid of it, make the files alike.",
)


class Cue(NamedTuple):
    """A visible feature of an item that might reveal its system."""

    topic: CueTopic
    name: str
    is_type: bool = False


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
_RELATION_PATTERNS = {
    Cue(FIELDS, "a relation with underscores"): r"_",
    Cue(FIELDS, "a relation in capitals"): r"^[^a-z]*[A-Z]{2}[^a-z]*$",
    Cue(FIELDS, "a relation of four words or more"): r"(?:\S+ ){3}",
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


class CueContrast(NamedTuple):
    """A cue that one system's items show, against another's."""

    cue: Cue
    example: str
    suspect: CueShare
    other: CueShare


class Cues:
    """Compares what the items of each two systems show.

    An item drawn for both of two systems betrays neither, so each pair is compared on the rest,
    by Fisher's exact test with Bonferroni's correction.
    """

    def __init__(self, items: Iterable[Item[Claim]], key: EventKey, ontology: Ontology) -> None:
        draws = {name: system.items for name, system in key.systems.items()}
        self._contrasts = list(_contrasts(items, draws, ontology))

    @cached_property
    def proven(self) -> list[CueContrast]:
        """The cues that give a system away, each by its widest contrast, the widest first."""
        testable = [c for c in self._contrasts if _is_testable(c.suspect, c.other)]
        widest: dict[Cue, CueContrast] = {}
        for contrast in sorted(testable, key=lambda c: (c.other.rate - c.suspect.rate, c.cue)):
            if _is_significant(contrast.suspect, contrast.other, tests=len(testable)):
                widest.setdefault(contrast.cue, contrast)
        return list(widest.values())

    @property
    def names(self) -> list[str]:
        return [contrast.cue.name for contrast in self.proven]

    @property
    def remedies(self) -> set[Remedy]:
        """The settings that would hide a cue."""
        plain = (c for c in self._contrasts if _is_usable(c.suspect, c.other, _PLAIN_GAP))
        return {setting for c in (*self.proven, *plain) if (setting := c.cue.topic.setting)}

    def diagnostics(self, key: EventKey) -> list[Diagnostic]:
        """Return a warning for each kind of cue, with examples and any remedy that is left."""
        topics: dict[CueTopic, list[CueContrast]] = {}
        for contrast in self.proven:
            topic = contrast.cue.topic
            if topic.setting and getattr(key.settings, topic.setting):
                topic = topic._replace(remedy=FIELDS.remedy)
            topics.setdefault(topic, []).append(contrast)
        return [_cue_diagnostic(topic, contrasts) for topic, contrasts in topics.items()]


def item_cues(item: Item[Claim], ontology: Ontology) -> dict[Cue, str]:
    """Return the cues that an item shows, each with an example ("" where none would help)."""
    if isinstance(item.content, RoleClaim):
        return dict([*_text_cues(item.text), *_role_cues(item.content)])
    return dict([*_text_cues(item.text), *_actor_cues(item), *_field_cues(item, ontology)])


@lru_cache(maxsize=16)
def _text_cues(text: str) -> list[tuple[Cue, str]]:
    """The cues are kept, as many items may show the whole of one long document."""
    return list(_find_text_cues(text))


def _find_text_cues(text: str) -> Iterator[tuple[Cue, str]]:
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
    shown |= {f"no {argument.role}": not argument.text for argument in event.arguments}
    shown["five arguments or more"] = len(event.arguments) > 4
    shown |= {f"the mark “{modifier}”": True for modifier in event.modifiers}
    shown |= {f"the role “{argument.role}”": True for argument in event.arguments}
    yield from ((Cue(FIELDS, name), "") for name, shows in shown.items() if shows)
    noun = "relation" if event.is_triple else "type"
    yield Cue(FIELDS, f"the {noun} “{event.type}”", is_type=True), ""
    for part in event.parts:
        if part.text and not part.span:
            yield Cue(FIELDS, "a value that the text does not hold"), _excerpt(part.text, 0)
    if event.is_triple:
        for cue, pattern in _RELATION_PATTERNS.items():
            if re.search(pattern, event.type):
                yield cue, _excerpt(event.type, 0)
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
    items: Iterable[Item[Claim]], draws: Mapping[str, set[str]], ontology: Ontology
) -> Iterator[CueContrast]:
    by_id = {item.id: item for item in items}
    cues_of = cache(lambda item_id: item_cues(by_id[item_id], ontology))
    # Ids are hashes, so the smallest are a random sample. A system that has no item to itself
    # stands for the shared ones, from which a cue would set the other's apart.
    shown = {
        (a, b): list(map(cues_of, heapq.nsmallest(_SAMPLE_SIZE, draws[a] - draws[b] or draws[a])))
        for a, b in permutations(draws, 2)
    }
    counts = {pair: Counter(cue for item in shown[pair] for cue in item) for pair in shown}
    for a, b in shown:
        examples = {cue: example for item in shown[a, b] for cue, example in item.items()}
        is_subset = draws[a] <= draws[b]
        for cue, example in examples.items():
            if cue.is_type and is_subset:  # The other has every one of these items too.
                continue
            suspect = CueShare(a, counts[a, b][cue], len(shown[a, b]))
            yield CueContrast(
                cue, example, suspect, CueShare(b, counts[b, a][cue], len(shown[b, a]))
            )


def _is_testable(suspect: CueShare, other: CueShare) -> bool:
    """Leave out cues that hardly any or all items show, which would only swell the correction."""
    smaller = min(suspect.total, other.total)
    showing = suspect.showing + other.showing
    return smaller > 0 and max(3, MIN_GAP * smaller) <= showing < suspect.total + other.total


def _is_significant(suspect: CueShare, other: CueShare, tests: int) -> bool:
    is_usable = _is_usable(suspect, other, MIN_GAP)
    return is_usable and fisher_p(suspect, other) * tests < FAMILYWISE_ALPHA


def _is_usable(suspect: CueShare, other: CueShare, gap: float) -> bool:
    if not other.total or suspect.rate - other.rate < gap:
        return False
    return suspect.rate * (1 - other.rate) >= MIN_ODDS_RATIO * other.rate * (1 - suspect.rate)


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _cue_diagnostic(topic: CueTopic, contrasts: list[CueContrast]) -> Diagnostic:
    lines = [f"{topic.name} tells the systems apart:"]
    for cue, example, suspect, other in contrasts[:_MAX_CUES_SHOWN]:
        lines.append(f"  {cue.name}: {suspect}, {other}" + (example and f", as in: {example}"))
    if len(contrasts) > _MAX_CUES_SHOWN:
        lines.append(f"  and {len(contrasts) - _MAX_CUES_SHOWN} more")
    message = "\n".join(map(printable, [*lines, topic.remedy]))
    return Diagnostic(BLINDING_CUE, message, topic.option)


@lru_cache(maxsize=1)
def remaining_cues(session: Session) -> Sequence[str]:
    """Name what tells a session's systems apart, from its items if its key does not say."""
    key = session.key_as(EventKey)
    if key.cues is not UNSET:
        return key.cues
    items = cast(Iterable[Item[Claim]], session.items.values())
    return Cues(items, key, cast(EventKind, session.kind).ontology).names
