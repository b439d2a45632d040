"""Drawn events with roles as blind items, which look the same whichever system wrote them."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache

from msgspec.structs import replace

from adjudica.model.document import Document, Passage
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.ontology import name_key
from adjudica.model.span import Span
from adjudica.sampling.actors.names import ActorNames
from adjudica.sampling.roles.drawn import Drawn, DrawnEvent
from adjudica.sampling.roles.identity import claimed
from adjudica.sampling.roles.loading import RolePool, role_spellings, type_spellings
from adjudica.tasks.events.build.items import ItemBuilder
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import Claim, RoleClaim
from adjudica.text.normalize import letters, squeezed
from adjudica.text.passages import located, moved, with_spans
from adjudica.text.search import Searchable
from adjudica.text.sentences import sentence_starts


class RoleItemBuilder(ItemBuilder[DrawnEvent]):
    """For events with any roles."""

    def __init__(self, drawn: Drawn, pool: RolePool, key: EventKey) -> None:
        super().__init__(drawn.events, pool.ontology, key)
        self._spelling = _CommonSpelling(pool, self.names, self.tidy)
        self._texts = cache(
            lambda name: _DocumentTexts(drawn.texts[name], pool.documents.get(name))
        )

    def has_offsets(self, event: DrawnEvent) -> list[bool]:
        return [bool(part.span) for part in event.event.parts]

    def plainness(self, event: DrawnEvent) -> tuple[object, ...]:
        return _fullest(event.passage), repr(replace(event.event, score=None))

    def question(self, event: DrawnEvent) -> tuple[str, Claim, tuple[int, int]]:
        passage, position = self._texts(event.doc_id).around(event.passage)
        before, text, after = map(self.tidy, passage)
        placed = moved(event.event, event.passage, event.offset, Searchable(text))
        shown = self._spelling.claim(placed, text, self.by_offsets)
        return text, RoleClaim(shown, before=before, after=after), position


def whole_documents(drawn: Drawn, pool: RolePool) -> dict[str, str]:
    """A document is put together from its parts only where no system's could be told by them."""
    whole = {}
    for name, files in drawn.texts.items():
        joined = ["\n\n".join(part.text for part in parts) for parts in files]
        longest = min(joined, key=_fullest)
        if given := pool.documents.get(name):
            whole[name] = given.text
        elif len(files) == 1 or _holds(longest, files):
            whole[name] = longest
    return whole


def _holds(text: str, files: Sequence[Sequence[Document]]) -> bool:
    whole = letters(text)
    return all(letters(part.text) in whole for parts in files for part in parts)


class _DocumentTexts:
    """Every text of one document. A passage is shown from the first that holds it."""

    def __init__(self, files: Sequence[Sequence[Document]], given: Document | None) -> None:
        texts = sorted((part for parts in files for part in parts), key=lambda d: _fullest(d.text))
        self._texts = [(each, Searchable(each.text)) for each in filter(None, (given, *texts))]
        self._numbers = {letters(p.text): n for parts in files for n, p in enumerate(parts)}

    def around(self, quoted: str) -> tuple[Passage, tuple[int, int]]:
        """The passage between its neighbours, and a key that sorts it within the document."""
        for document, searchable in self._texts:
            if found := searchable.passage(quoted.strip()):
                (start, end), text = found, document.text
                starts = [*sentence_starts(document), len(text), len(text)]
                before = starts[max(bisect_right(starts, start) - 2, 0)]
                after = starts[bisect_right(starts, end - 1) + 1]
                passage = Passage(text[before:start], text[start:end], text[end:after])
                return passage, (self._numbers.get(letters(text), 0), start)
        return Passage("", quoted, ""), (0, 0)


class _CommonSpelling:
    """One spelling for each type, role and value, since a system's own would give it away."""

    def __init__(self, pool: RolePool, names: ActorNames, tidy: Callable[[str], str]) -> None:
        self._names, self._tidy = names, tidy
        listed = (role.name for code in pool.ontology.code_list for role in code.roles)
        self._roles: dict[str, str] = {}
        self._types: dict[str, str] = {}
        # The first system's spelling wins, so that one added later changes none.
        for system in reversed(list(pool.accounts)):
            own = [scan for scan in pool.files if scan.system == system]
            self._roles |= role_spellings(own)
            self._types |= type_spellings(own)
        self._roles |= {name_key(role): role for role in listed}
        self._types |= {name_key(name): name for name in pool.ontology.codes}

    def claim(self, event: Event, text: str, by_offsets: bool) -> Event:
        """With its arguments in the order of the text, then those that the text does not hold."""
        event, searchable = self._bare(event), Searchable(text)
        if not by_offsets:
            # Offsets may point into a word, where no search would look. Those stay.
            spans = [None if searchable.places(part.text) else part.span for part in event.parts]
            event = with_spans(event, spans)
        event = located(event, searchable)
        trigger = event.trigger and replace(event.trigger, text=_quoted(event.trigger, text))
        arguments = (
            replace(each, text=_quoted(each, text), nested=_inner(each.nested, searchable))
            for each in event.arguments
        )
        ordered = sorted(arguments, key=lambda a: (not a.span, a.span or Span(()), a.role, a.text))
        return replace(event, trigger=trigger, arguments=tuple(ordered))

    def _bare(self, event: Event, spans: bool = True) -> Event:
        """Only what a judge is shown, with each argument once."""
        arguments: dict[str, Argument] = {}
        for each in event.arguments:
            role, value = self._roles.get(name_key(each.role), each.role), self._tidy(each.text)
            inner = each.nested and self._bare(each.nested, spans=False)
            shown = self._names.display(value)
            span = each.span if spans and shown == value else None
            identity = claimed(Event("", (each,)))
            if value:
                arguments.setdefault(identity, Argument(role, shown, span, nested=inner))
        own, kind = event.trigger, self._types.get(name_key(event.type), event.type)
        trigger = own and Trigger(self._tidy(own.text), own.span if spans else None)
        in_order = tuple(arguments[identity] for identity in sorted(arguments))
        modifiers = tuple(sorted(map(str.capitalize, event.modifiers)))
        return Event(kind, in_order, trigger, modifiers)


def _inner(event: Event | None, text: Searchable) -> Event | None:
    """An event inside another is not marked, but is quoted as the outer one is."""
    if not event:
        return None
    event = located(event, text)
    trigger = event.trigger and Trigger(_quoted(event.trigger, text.text))
    arguments = tuple(
        Argument(each.role, _quoted(each, text.text), nested=_inner(each.nested, text))
        for each in event.arguments
    )
    return replace(event, trigger=trigger, arguments=arguments)


def _quoted(part: Trigger | Argument, text: str) -> str:
    """As the text has it, unless the system says more than case and spacing otherwise."""
    pieces = [text[start:end] for start, end in (part.span.ranges if part.span else ())]
    return " … ".join(pieces) if squeezed("".join(pieces)) == squeezed(part.text) else part.text


def _fullest(text: str) -> tuple[int, bool, int, str]:
    return -len(letters(text, str.lower).encode()), text.islower(), len(text), text
