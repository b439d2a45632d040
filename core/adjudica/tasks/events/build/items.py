"""Drawn events as blind items: one for each event, however many systems drew it."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from adjudica.base.hashes import item_id, keyed
from adjudica.model.document import Document, Passage
from adjudica.model.ontology import Ontology
from adjudica.sampling.actors.names import ActorNames
from adjudica.sampling.pooled import PooledEvent
from adjudica.session.records import Item
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import Claim, CodedClaim
from adjudica.text.search import find_actors, marks, mention, place_of

_LAYERS = 20
_BRACKETS = {"LRB": "(", "RRB": ")", "LSB": "[", "RSB": "]", "LCB": "{", "RCB": "}"}
_Rule = tuple[str, str | Callable[[re.Match[str]], str]]

_SPELLING: list[_Rule] = [
    (r"\\[nrt]", " "),
    (r"\\([/*])", r"\1"),
    (r"&(?:amp;)*(amp|lt|gt|quot|apos|nbsp|#\d{1,7});", lambda name: html.unescape(f"&{name[1]};")),
    (r"(?i)-([LR][RSC]B)-", lambda bracket: _BRACKETS[bracket[1].upper()]),
    (r"…", "..."),
    (r"--+|—", " — "),
    (r"</?[\w-]+/?>", r" \g<0> "),
    (r"\s+", " "),
]
_SPACING: list[_Rule] = [
    (r"[`‘] ?", "'"),
    (r"’", "'"),
    (r"(?i) (n't|'(?:s|d|m|re|ve|ll))(?![\w'])", r"\1"),
    (r"\b([Cc]an) not\b(?! only)", r"\1not"),
    (r"(?<=\w\.) \.(?! ?\.)", ""),  # A tokeniser doubles the stop of a final "U.S."
    (r" ([,.;:!?%)\]}'])(?![\w'])", r"\1"),
    (r"([(\[{]) ", r"\1"),
    (r"([$£€#]) (?=\d)", r"\1"),
]
_QUOTE = re.compile(r"""( ?)(``|“|”|(?<=\S)''(?!')"*|(?<!\S)''|"+)( ?)""")
# Either half may stand alone, as when quotes wrapped the article that a sentence began or ended.
_WRAPPED = re.compile(r"“?([^“”]*(?:“[^“”]*”[^“”]*)*)”?")


def plain_sentence(text: str) -> str:
    """Return a sentence as a person would type it, whether it came tokenised, escaped or plain."""
    # Undoing one layer can bare the next, as with an escaped quote around a sentence.
    for _ in range(_LAYERS):
        given, text = text, _apply(_SPACING, _quotes(_apply(_SPELLING, text).strip()))
        if text == given:
            break
    return text


def _apply(rules: list[_Rule], text: str) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def _quotes(text: str) -> str:
    """Write double quotes straight and close to their words, and drop those that only wrap."""
    inside = False

    def direct(quote: re.Match[str]) -> str:
        nonlocal inside
        inside = _opens(quote, inside)
        return quote[1] + "“" if inside else "”" + quote[3]

    text = _QUOTE.sub(direct, text)
    wrapped = _WRAPPED.fullmatch(text)
    return re.sub("[“”]", '"', wrapped[1] if wrapped else text)


def _opens(quote: re.Match[str], inside: bool) -> bool:
    """Tell a quote's side by its shape, else by the spaces around it, else by taking turns."""
    before, mark, after = quote.groups()
    following = quote.string[quote.end() : quote.end() + 1]
    if mark in ("``", "“") or quote.start() == 0:
        return True
    if mark == "”" or not following:
        return False
    if before and after:
        return mark != "''" and not inside
    return not after and (bool(before) or following.isalnum())


OFFSETS_NEEDED = 0.95
"""The share of its actors that every system must give offsets for, or nobody's are used."""


class _ItemStyle(NamedTuple):
    plain_text: bool
    names: ActorNames
    by_offsets: bool


def build_items(
    events: Sequence[PooledEvent],
    documents: Mapping[str, Document],
    ontology: Ontology,
    key: EventKey,
) -> list[Item[Claim]]:
    """The key's seed and settings decide how an item looks, and where it comes."""
    # The offsets of a row without text count from the start of its document's sentence.
    events = [e if e.text else replace(e, text=e.passage(documents).text.strip()) for e in events]
    same: defaultdict[str, list[PooledEvent]] = defaultdict(list)
    for each in events:
        same[item_id(key.seed, each.fingerprint)].append(each)
    strata = {name: index for index, name in enumerate(ontology.strata)}
    in_order = key.settings.order == "document"
    places = _sentence_places(events, key.seed, bool(documents)) if in_order else {}
    names = ActorNames(key.actor_names, key.settings.spell_actors)
    style = _ItemStyle(key.settings.plain_text, names, _all_give_offsets(events))
    items = []
    for identity, variants in same.items():
        each = min(variants, key=_plainest)
        passage = each.passage(documents)
        if not documents:
            passage = passage._replace(text=passage.text.replace("\\n", " "))
        order = strata[each.stratum], *places.get(each, ()), keyed(key.seed, "order", identity)
        text, claim = _question(each, passage, style)
        items.append(Item(identity, each.stratum, each.stratum, order, each.doc_id, text, claim))
    return items


def _plainest(each: PooledEvent) -> tuple[object, ...]:
    """Choose among the ways that systems wrote one event by the writing alone, not the writer."""
    text, arguments = each.text or "", each.event.arguments
    words = [argument.text for argument in arguments]
    offsets = [at for a in arguments for at in (a.span.extent if a.span else (None, None))]
    capitals = sum(map(str.isupper, text + "".join(words)))
    return text.islower(), len(text), capitals, text, words, str(tuple(offsets))


def _sentence_places(
    events: Sequence[PooledEvent], seed: int, from_documents: bool
) -> dict[PooledEvent, tuple[str, int, str]]:
    """Order sentences by number, unless having one would show which system an event is from."""
    if from_documents:
        return {event: (event.doc_id, event.first, "") for event in events}
    numbers: dict[tuple[str, str | None], int] = {}
    if all(event.sentence_number for event in events):
        for event in sorted(events, key=lambda event: event.sentence_number or 0):
            numbers.setdefault((event.doc_id, event.wording), event.sentence_number or 0)
    return {
        e: (e.doc_id, numbers.get((e.doc_id, e.wording), 0), keyed(seed, "sentence", e.wording))
        for e in events
    }


def _all_give_offsets(events: Sequence[PooledEvent]) -> bool:
    actors = [(each, actor) for each in events for actor in each.event.arguments if actor.text]
    total = Counter(each.system for each, _ in actors)
    given = Counter(each.system for each, actor in actors if mention(each.text, actor.span))
    return all(given[system] >= OFFSETS_NEEDED * count for system, count in total.items())


def _question(each: PooledEvent, passage: Passage, style: _ItemStyle) -> tuple[str, Claim]:
    before, text, after = (
        plain_sentence(part) if style.plain_text else " ".join(part.split()) for part in passage
    )
    actors = {actor.role: style.names.display(actor.text) for actor in each.event.arguments}
    ranges = find_actors(
        {r: style.names.wordings(name) for r, name in actors.items() if name}, text
    )
    for actor in each.event.arguments if style.by_offsets else ():
        if actors[actor.role] and (given := place_of(actor.span, each.text, text)):
            ranges[actor.role] = [given]
    return text, CodedClaim(
        each.event.type, **actors, marks=marks(ranges), before=before, after=after
    )
