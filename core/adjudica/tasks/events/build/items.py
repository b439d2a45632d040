"""Drawn events as blind items: one for each event, however many systems drew it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from adjudica.base.keyed import item_id, keyed
from adjudica.language.marks import find_actors, marks, mention, place_of
from adjudica.model.document import Document, Passage
from adjudica.model.ontology import Ontology
from adjudica.pool.actors.names import ActorNames
from adjudica.pool.pooled import PooledEvent
from adjudica.session.items import Item
from adjudica.tasks.events.build.plain import plain_sentence
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import Claim, CodedClaim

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
