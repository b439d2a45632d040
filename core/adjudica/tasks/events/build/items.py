"""Drawn events as blind items: one for each event, however many systems drew it."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Generic, Protocol, TypeVar

from msgspec.structs import replace

from adjudica.base.hashes import item_id, keyed
from adjudica.base.parallel import parallel_map
from adjudica.model.document import Document
from adjudica.model.ontology import Ontology
from adjudica.sampling.actors.names import ActorNames
from adjudica.sampling.pooled import PooledEvent
from adjudica.session.records import Item
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import Claim, CodedClaim
from adjudica.text.detokenize import detokenize
from adjudica.text.search import find_actors, marks, mention, place_of

OFFSETS_NEEDED = 0.95
"""The share of its values that every system must give offsets for, or nobody's are used."""


class SystemEvent(Protocol):
    """An event in one system's draw."""

    @property
    def system(self) -> str: ...
    @property
    def stratum(self) -> str: ...
    @property
    def fingerprint(self) -> int: ...
    @property
    def doc_id(self) -> str: ...


AnyEvent = TypeVar("AnyEvent", bound=SystemEvent)


class ItemBuilder(ABC, Generic[AnyEvent]):
    """Makes items that look the same whichever system wrote their events.

    The key's seed and settings decide how an item looks and where it comes. A subclass says how
    one sort of event is put to the judge.
    """

    def __init__(self, events: Sequence[AnyEvent], ontology: Ontology, key: EventKey) -> None:
        self.key, self.names = key, ActorNames(key.actor_names, key.settings.spell_actors)
        self._strata = {name: index for index, name in enumerate(ontology.strata)}
        self._variants: defaultdict[str, list[AnyEvent]] = defaultdict(list)
        values: defaultdict[str, list[bool]] = defaultdict(list)
        for event in events:
            self._variants[item_id(key.seed, event.fingerprint)].append(event)
            values[event.system] += self.has_offsets(event)
        self.by_offsets = all(sum(has) >= OFFSETS_NEEDED * len(has) for has in values.values())

    def items(self) -> list[Item[Claim]]:
        return parallel_map(self._item, list(self._variants), least=5_000)

    def tidy(self, text: str) -> str:
        return detokenize(text) if self.key.settings.plain_text else " ".join(text.split())

    @abstractmethod
    def has_offsets(self, event: AnyEvent) -> list[bool]:
        """Say of each of an event's values whether its system gave usable offsets."""

    @abstractmethod
    def plainness(self, event: AnyEvent) -> tuple[object, ...]:
        """Rank the ways that systems wrote one event by the writing alone, and not the writer."""

    @abstractmethod
    def question(self, event: AnyEvent) -> tuple[str, Claim, tuple[int | str, ...]]:
        """Return the text and the claim to judge, and a key that sorts it within its document."""

    def _item(self, name: str) -> Item[Claim]:
        variants = self._variants[name]
        event = min(variants, key=self.plainness) if variants[1:] else variants[0]
        text, claim, position = self.question(event)
        place = (event.doc_id, *position) if self.key.settings.order == "document" else ()
        order = self._strata[event.stratum], *place, keyed(self.key.seed, "order", name)
        return Item(name, event.stratum, event.stratum, order, event.doc_id, text, claim)


class DyadItemBuilder(ItemBuilder[PooledEvent]):
    """For events of a source and a target, such as CAMEO's."""

    def __init__(
        self,
        events: Sequence[PooledEvent],
        documents: Mapping[str, Document],
        ontology: Ontology,
        key: EventKey,
    ) -> None:
        # The offsets of a row without text count from the start of its document's sentence.
        events = [
            e if e.text else replace(e, text=e.passage(documents).text.strip()) for e in events
        ]
        super().__init__(events, ontology, key)
        self._documents = documents
        # Numbers order the sentences, unless having one would show whose an event is.
        self._numbers: dict[tuple[str, str | None], int] = {}
        if all(event.sentence_number for event in events):
            for event in sorted(events, key=lambda event: event.sentence_number or 0):
                self._numbers.setdefault((event.doc_id, event.wording), event.sentence_number or 0)

    def has_offsets(self, event: PooledEvent) -> list[bool]:
        return [bool(mention(event.text, a.span)) for a in event.event.arguments if a.text]

    def plainness(self, event: PooledEvent) -> tuple[object, ...]:
        text, arguments = event.text or "", event.event.arguments
        words = [argument.text for argument in arguments]
        offsets = [at for a in arguments for at in (a.span.extent if a.span else (None, None))]
        capitals = sum(map(str.isupper, text + "".join(words)))
        return text.islower(), len(text), capitals, text, words, str(tuple(offsets))

    def question(self, event: PooledEvent) -> tuple[str, Claim, tuple[int, str]]:
        passage, arguments = event.passage(self._documents), event.event.arguments
        if self._documents:
            position = event.first, ""
        else:
            passage = passage._replace(text=passage.text.replace("\\n", " "))
            number = self._numbers.get((event.doc_id, event.wording), 0)
            position = number, keyed(self.key.seed, "sentence", event.wording)
        before, text, after = map(self.tidy, passage)
        actors = {actor.role: self.names.display(actor.text) for actor in arguments}
        wordings = {role: self.names.wordings(name) for role, name in actors.items() if name}
        ranges = find_actors(wordings, text)
        for actor in arguments if self.by_offsets else ():
            if actors[actor.role] and (stated := place_of(actor.span, event.text, text)):
                ranges[actor.role] = [stated]
        claim = CodedClaim(
            event.event.type, **actors, marks=marks(ranges), before=before, after=after
        )
        return text, claim, position
