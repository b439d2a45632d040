"""Turning drawn events into blind items, which look the same whichever system wrote them.

An event is one item, however many systems drew it.
"""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Generic, NamedTuple, Protocol, TypeVar

from msgspec.structs import replace

from adjudica.base.hashes import item_id, seeded_key
from adjudica.base.parallel import parallel_map
from adjudica.model.document import Document, Passage
from adjudica.model.event import TRIPLE_ROLES, Argument, Event, Trigger
from adjudica.model.ontology import Ontology, name_key
from adjudica.model.span import Span
from adjudica.sampling.actors import ActorNames
from adjudica.sampling.pool import PooledEvent
from adjudica.sampling.roles import (
    DrawnEvent,
    DrawnSample,
    RolePool,
    role_spellings,
    type_spellings,
)
from adjudica.sampling.scan import event_signature
from adjudica.session.records import Item
from adjudica.tasks.events.build.display import looks_alike
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import Claim, CodedClaim, RoleClaim
from adjudica.text.detokenize import detokenize
from adjudica.text.normalize import letters, normalize_value
from adjudica.text.passages import locate_event, move_event, with_spans
from adjudica.text.search import (
    Searchable,
    SearchableTexts,
    find_actors,
    find_span,
    mention,
    role_highlights,
)
from adjudica.text.sentences import sentence_starts

MIN_OFFSET_SHARE = 0.95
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


class KeptItems(NamedTuple):
    """A session's items of the systems that are not read again, which new items must resemble."""

    items: Mapping[str, Item[Claim]]
    key: EventKey
    """The key under which they were made."""
    documents: Mapping[str, str]


class ItemBuilder(ABC, Generic[AnyEvent]):
    """Makes items that look the same whichever system wrote their events.

    The key's seed and settings decide how an item looks and where it comes. A subclass says how
    one sort of event is put to the judge.
    """

    def __init__(
        self, events: Sequence[AnyEvent], ontology: Ontology, key: EventKey, kept: KeptItems | None
    ) -> None:
        self._kept = kept
        self.key, self.names = key, ActorNames(key.actor_names, key.settings.spell_actors)
        self._strata = {name: index for index, name in enumerate(ontology.strata)}
        self._variants: defaultdict[str, list[AnyEvent]] = defaultdict(list)
        values: defaultdict[str, list[bool]] = defaultdict(list)
        for event in events:
            self._variants[item_id(key.seed, event.fingerprint)].append(event)
            values[event.system] += self.has_offsets(event)
        self.by_offsets = all(sum(has) >= MIN_OFFSET_SHARE * len(has) for has in values.values())
        self.by_offsets &= not kept or bool(kept.key.by_offsets)

    def items(self) -> list[Item[Claim]]:
        """Return one item for each distinct event, the kept ones among them."""
        kept = self._kept.items if self._kept else {}
        names = [name for name in self._variants if name not in kept]
        shown = map(self.restyled, kept.values()) if self.restyles_kept else kept.values()
        return [*parallel_map(self._item, names, least=5_000), *shown]

    @property
    def restyles_kept(self) -> bool:
        """Whether the kept items were made with another look."""
        if not self._kept:
            return False
        loses_offsets = self._kept.key.by_offsets is not False and not self.by_offsets
        return loses_offsets or not looks_alike(self._kept.key, self.key)

    @abstractmethod
    def restyled(self, item: Item[Claim]) -> Item[Claim]:
        """Give an item the present look, from what it shows alone."""

    def normalize_text(self, text: str) -> str:
        """Normalise the spacing of a text, and detokenise it if the session asks for plain text."""
        return detokenize(text) if self.key.settings.plain_text else " ".join(text.split())

    @abstractmethod
    def documents(self) -> dict[str, str]:
        """Return the whole texts that a judge may open, by document id."""

    @abstractmethod
    def has_offsets(self, event: AnyEvent) -> list[bool]:
        """Say of each of an event's values whether its system gave usable offsets."""

    @abstractmethod
    def variant_rank(self, event: AnyEvent) -> tuple[object, ...]:
        """Rank the ways that systems wrote one event by the writing alone, and not the writer."""

    @abstractmethod
    def question(self, event: AnyEvent) -> tuple[str, Claim, tuple[int | str, ...]]:
        """Return the text and the claim to judge, and a key that sorts it within its document."""

    def _item(self, name: str) -> Item[Claim]:
        variants = self._variants[name]
        event = min(variants, key=self.variant_rank) if variants[1:] else variants[0]
        text, claim, position = self.question(event)
        place = (event.doc_id, *position) if self.key.settings.order == "document" else ()
        order = self._strata[event.stratum], *place, seeded_key(self.key.seed, "order", name)
        return Item(name, event.stratum, event.stratum, order, event.doc_id, text, claim)


class DyadItemBuilder(ItemBuilder[PooledEvent]):
    """Makes the items for events of a source and a target, such as CAMEO's."""

    def __init__(
        self,
        events: Sequence[PooledEvent],
        documents: Mapping[str, Document],
        ontology: Ontology,
        key: EventKey,
        kept: KeptItems | None = None,
    ) -> None:
        # The offsets of a row without text count from the start of its document's sentence.
        events = [
            e if e.text else replace(e, text=e.passage(documents).text.strip()) for e in events
        ]
        super().__init__(events, ontology, key, kept)
        self._documents = documents
        self._display, self._wordings = cache(self.names.display), cache(self.names.wordings)
        # Numbers order the sentences, unless having one would show whose an event is.
        self._numbers: dict[tuple[str, str | None], int] = {}
        if all(event.sentence_number for event in events):
            for event in sorted(events, key=lambda event: event.sentence_number or 0):
                self._numbers.setdefault((event.doc_id, event.wording), event.sentence_number or 0)

    def documents(self) -> dict[str, str]:
        return {name: document.text for name, document in self._documents.items()}

    def has_offsets(self, event: PooledEvent) -> list[bool]:
        return [bool(mention(event.text, a.span)) for a in event.event.arguments if a.text]

    def variant_rank(self, event: PooledEvent) -> tuple[object, ...]:
        text, arguments = event.text or "", event.event.arguments
        words = [argument.text for argument in arguments]
        offsets = [at for a in arguments for at in (a.span.extent if a.span else (None, None))]
        capitals = sum(map(str.isupper, text + "".join(words)))
        return text.islower(), len(text), capitals, text, words, str(tuple(offsets))

    def question(self, event: PooledEvent) -> tuple[str, Claim, tuple[int, str]]:
        passage = event.passage(self._documents)
        if self._documents:
            position = event.first, ""
        else:
            passage = passage._replace(text=passage.text.replace("\\n", " "))
            number = self._numbers.get((event.doc_id, event.wording), 0)
            position = number, seeded_key(self.key.seed, "sentence", event.wording)
        return *self._shown(event.event, event.text, passage), position

    def restyled(self, item: Item[Claim]) -> Item[Claim]:
        text, claim = self._shown(item.content.event, item.text, _passage_of(item))
        return replace(item, text=text, content=claim)

    def _shown(self, event: Event, quoted: str | None, passage: Passage) -> tuple[str, Claim]:
        """Return the text and the claim of an event whose spans count in `quoted`."""
        before, text, after = map(self.normalize_text, passage)
        arguments = event.arguments
        actors = {actor.role: self._display(actor.text) for actor in arguments}
        wordings = {role: self._wordings(name) for role, name in actors.items() if name}
        ranges = find_actors(wordings, text)
        for actor in arguments if self.by_offsets else ():
            if actors[actor.role] and (stated := find_span(actor.span, quoted, text)):
                ranges[actor.role] = [stated]
        claim = CodedClaim(
            event.type, **actors, marks=role_highlights(ranges), before=before, after=after
        )
        return text, claim


class RoleItemBuilder(ItemBuilder[DrawnEvent]):
    """Makes the items for events with any roles."""

    def __init__(
        self, drawn: DrawnSample, pool: RolePool, key: EventKey, kept: KeptItems | None = None
    ) -> None:
        super().__init__(drawn.events, pool.ontology, key, kept)
        drawn = _with_kept_texts(drawn, kept) if kept else drawn
        shown = [item.content.event for item in kept.items.values()] if kept else []
        self._drawn, self._supplied = drawn, pool.documents
        # A session of format 2 numbers every event's arguments in the order of the text.
        self._puts_subject_first = not pool.options.legacy_rules
        self._spelling = _CommonSpelling(pool, shown, self.names, self.normalize_text)
        # With no trigger, the passage of all of a document's events is its whole text.
        self._prepared = lru_cache(maxsize=16)(self._prepare)
        self._texts = cache(
            lambda name: _DocumentTexts(drawn.texts[name], pool.documents.get(name))
        )

    def documents(self) -> dict[str, str]:
        """Assemble a document from its parts only if the result cannot reveal a system."""
        whole = {}
        for name, files in self._drawn.texts.items():
            joined = ["\n\n".join(part.text for part in parts) for parts in files]
            longest = min(joined, key=_fullest_first)
            if supplied := self._supplied.get(name):
                whole[name] = supplied.text
            elif len(files) == 1 or _contains_all_parts(longest, files):
                plain = map(detokenize, longest.split("\n\n"))
                whole[name] = "\n\n".join(plain) if self.key.settings.plain_text else longest
        return whole

    def has_offsets(self, event: DrawnEvent) -> list[bool]:
        return [bool(part.span) for part in event.event.parts]

    def variant_rank(self, event: DrawnEvent) -> tuple[object, ...]:
        return _fullest_first(event.passage), repr(replace(event.event, score=None))

    def question(self, event: DrawnEvent) -> tuple[str, Claim, tuple[int, int]]:
        passage, position = self._texts(event.doc_id).around(event.passage)
        return *self._shown(event.event, event.passage, event.offset, passage), position

    def restyled(self, item: Item[Claim]) -> Item[Claim]:
        text, claim = self._shown(item.content.event, item.text, 0, _passage_of(item))
        return replace(item, text=text, content=claim)

    def _shown(self, event: Event, quoted: str, offset: int, passage: Passage) -> tuple[str, Claim]:
        """Return the text and the claim of an event in `quoted`, which starts at `offset`."""
        before, searchable, after = self._prepared(passage)
        placed = move_event(event, quoted, offset, searchable)
        shown = self._spelling.claim(placed, searchable, self.by_offsets)
        if placed.is_triple and self._puts_subject_first:
            shown = _as_triple(shown)
        return searchable.text, RoleClaim(shown, before=before, after=after)

    def _prepare(self, passage: Passage) -> tuple[str, Searchable, str]:
        before, text, after = map(self.normalize_text, passage)
        return before, Searchable(text), after


def _passage_of(item: Item[Claim]) -> Passage:
    return Passage(item.content.before, item.text, item.content.after)


def _with_kept_texts(drawn: DrawnSample, kept: KeptItems) -> DrawnSample:
    """Add what the session shows of each drawn document, in place of the unread systems' texts."""
    passages: defaultdict[str, list[str]] = defaultdict(list)
    for item in kept.items.values():
        passages[item.doc_id].append(" ".join(filter(None, _passage_of(item))))
    texts = dict(drawn.texts)
    for name in texts.keys() & passages.keys():
        shown = [kept.documents[name]] if name in kept.documents else sorted({*passages[name]})
        texts[name] = [*texts[name], [Document(name, text) for text in shown]]
    return drawn._replace(texts=texts)


class _DocumentTexts:
    """Every text of one document. A passage is shown from the first that holds it."""

    def __init__(self, files: Sequence[Sequence[Document]], supplied: Document | None) -> None:
        texts = sorted(
            (part for parts in files for part in parts), key=lambda d: _fullest_first(d.text)
        )
        self._documents = list(filter(None, (supplied, *texts)))
        self._texts = SearchableTexts(document.text for document in self._documents)
        self._numbers = {letters(p.text): n for parts in files for n, p in enumerate(parts)}
        self._layout = cache(self._lay_out)

    def around(self, quoted: str) -> tuple[Passage, tuple[int, int]]:
        """Return the passage with its neighbours, and a key that sorts it within the document."""
        if not (match := self._texts.passage(quoted.strip())):
            return Passage("", quoted, ""), (0, 0)
        number, (start, end) = match
        text, (starts, position) = self._documents[number].text, self._layout(number)
        before = starts[max(bisect_right(starts, start) - 2, 0)]
        after = starts[bisect_right(starts, end - 1) + 1]
        return Passage(text[before:start], text[start:end], text[end:after]), (position, start)

    def _lay_out(self, number: int) -> tuple[list[int], int]:
        """Return where a text's sentences start and end, and its place among the document's."""
        document = self._documents[number]
        end = len(document.text)
        return [*sentence_starts(document), end, end], self._numbers.get(letters(document.text), 0)


class _CommonSpelling:
    """One spelling for each type, role and value, since a system's own would give it away."""

    def __init__(
        self,
        pool: RolePool,
        shown: Sequence[Event],
        names: ActorNames,
        normalize_text: Callable[[str], str],
    ) -> None:
        self._names, self._normalize_text = names, normalize_text
        self._legacy_rules = pool.options.legacy_rules
        listed = (role.name for code in pool.ontology.code_list for role in code.roles)
        self._roles: dict[str, str] = {}
        self._types: dict[str, str] = {}
        # The first system's spelling wins, so that one added later changes none.
        for system in reversed(list(pool.accounts)):
            scans = [scan for scan in pool.files if scan.system == system]
            self._roles |= role_spellings(scans)
            self._types |= type_spellings(scans)
        self._types |= {name_key(event.type): event.type for event in shown}
        self._roles |= {name_key(a.role): a.role for event in shown for a in event.arguments}
        self._roles |= {name_key(role): role for role in listed}
        self._types |= {name_key(name): name for name in pool.ontology.codes}

    def claim(self, event: Event, searchable: Searchable, by_offsets: bool) -> Event:
        """Return the event to show, with arguments in text order and those not in the text last."""
        event, text = self._visible_parts(event), searchable.text
        if not by_offsets:
            # Offsets may point into a word, where no search would look. Those stay.
            spans = [None if searchable.places(part.text) else part.span for part in event.parts]
            event = with_spans(event, spans)
        event = locate_event(event, searchable, self._legacy_rules)
        trigger = event.trigger and replace(event.trigger, text=_quote(event.trigger, text))
        arguments = (
            replace(
                argument,
                text=_quote(argument, text),
                nested=_nested_event(argument.nested, searchable, self._legacy_rules),
            )
            for argument in event.arguments
        )
        ordered = sorted(arguments, key=lambda a: (not a.span, a.span or Span(()), a.role, a.text))
        return replace(event, trigger=trigger, arguments=tuple(ordered))

    def _visible_parts(self, event: Event, spans: bool = True) -> Event:
        """Return only what a judge is shown of an event, with each argument once."""
        arguments: dict[str, Argument] = {}
        for argument in event.arguments:
            role, value = (
                self._roles.get(name_key(argument.role), argument.role),
                self._normalize_text(argument.text),
            )
            inner = argument.nested and self._visible_parts(argument.nested, spans=False)
            shown = self._names.display(value)
            span = argument.span if spans and shown == value else None
            identity = event_signature(Event("", (argument,)))
            if value:
                arguments.setdefault(identity, Argument(role, shown, span, nested=inner))
        original, event_type = event.trigger, self._types.get(name_key(event.type), event.type)
        trigger = original and Trigger(
            self._normalize_text(original.text), original.span if spans else None
        )
        in_order = tuple(arguments[identity] for identity in sorted(arguments))
        modifiers = tuple(sorted(map(str.capitalize, event.modifiers)))
        return Event(event_type, in_order, trigger, modifiers)


def _as_triple(event: Event) -> Event:
    """Return an event with its subject and then its object, either of which may be empty."""
    by_role = {name_key(argument.role): argument for argument in event.arguments}
    arguments = (replace(by_role.get(r, Argument(r, "")), role=r) for r in TRIPLE_ROLES)
    return replace(event, arguments=tuple(arguments))


def _contains_all_parts(text: str, files: Sequence[Sequence[Document]]) -> bool:
    whole = letters(text)
    return all(letters(part.text) in whole for parts in files for part in parts)


def _nested_event(event: Event | None, text: Searchable, legacy_rules: bool) -> Event | None:
    """Return a nested event quoted as the outer one is, but with no spans to mark."""
    if not event:
        return None
    event = locate_event(event, text, legacy_rules)
    trigger = event.trigger and Trigger(_quote(event.trigger, text.text))
    arguments = tuple(
        Argument(
            argument.role,
            _quote(argument, text.text),
            nested=_nested_event(argument.nested, text, legacy_rules),
        )
        for argument in event.arguments
    )
    return replace(event, trigger=trigger, arguments=arguments)


def _quote(part: Trigger | Argument, text: str) -> str:
    """Return a part's words as the text has them, unless they differ beyond case and spacing."""
    pieces = [text[start:end] for start, end in (part.span.ranges if part.span else ())]
    return (
        " … ".join(pieces)
        if normalize_value("".join(pieces)) == normalize_value(part.text)
        else part.text
    )


def _fullest_first(text: str) -> tuple[int, bool, int, str]:
    """Return a sort key that puts the most complete version of a text first."""
    return -len(letters(text, str.lower).encode()), text.islower(), len(text), text
