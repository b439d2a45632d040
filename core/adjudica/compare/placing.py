"""Events as they are compared: each trigger and argument with its plain words and its place."""

import string
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.ontology import name_key
from adjudica.text.alignment import OffsetMap, Ranges, ReferenceText, Shifted
from adjudica.text.normalize import squeezed

TRIGGER = ""
"""The role of a trigger, or of a template's type."""
EITHER = " / "
"""Between the types that a gold template allows."""
_ARTICLES = frozenset(("a", "an", "the"))


class Value(Struct, frozen=True, gc=False):
    role: str
    """Its `name_key`."""
    text: str
    words: str
    """The text without case, punctuation, articles and spaces."""
    ranges: Ranges | None
    """In the document's reference text. None where it is compared by its words."""
    within: Ranges | None
    """Where it can stand: None is anywhere, and no range at all is outside the reference."""
    aliases: tuple[str, ...] = ()


class AlignedEvent(Struct, frozen=True, gc=False):
    type: str
    """Its `type_key`."""
    values: list[Value]
    """The head, then the arguments."""
    identity: Hashable
    event: Event
    arguments: list[int]
    """Which of the event's arguments each value after the head is."""
    record: DocumentRecord


class AlignedEvents(Struct, frozen=True):
    """The gold's events and one system's in one document."""

    reference: ReferenceText
    gold: list[AlignedEvent]
    predicted: list[AlignedEvent]


def type_key(name: str) -> str:
    return EITHER.join(map(name_key, name.split(EITHER)))


class _NoPunctuation(dict[int, int | None]):
    def __missing__(self, code: int) -> int | None:
        is_mark = chr(code) in string.punctuation or unicodedata.category(chr(code))[0] == "P"
        self[code] = None if is_mark else code
        return self[code]


_NO_PUNCTUATION = _NoPunctuation()


@lru_cache(maxsize=2**16)
def plain(text: str) -> str:
    """A value that is nothing but punctuation or an article keeps it."""
    lower = unicodedata.normalize("NFC", text).casefold()
    words = lower.translate(_NO_PUNCTUATION).split()
    return "".join([word for word in words if word not in _ARTICLES] or words or lower.split())


EventRecords = Sequence[DocumentRecord]

_SENTENCE = 2**32
"""The room that a sentence is given when only its number is known."""
_NO_TRIGGER, _ANYWHERE = Trigger(""), OffsetMap(None)


def align_document(gold: EventRecords, predicted: EventRecords, templates: bool) -> AlignedEvents:
    """The reference is the gold's text, or else the system's.

    Repeated events count once. Templates have no place to tell a repeat by, so all of them count.
    """
    records = [*gold, *predicted]
    by_number = (
        not templates
        and all(record.sentence_number is not None for record in records)
        and not all(record.document.text for record in records)
    )
    texts = gold if any(record.document.text for record in gold) else predicted
    excerpts = () if by_number else ((r.document.text, r.sentence_number) for r in texts)
    reference = ReferenceText(excerpts)

    def placed(own: EventRecords) -> list[AlignedEvent]:
        events = []
        for record in own:
            if found := record.document.events:
                frame = _ANYWHERE if templates else _frame(record, reference, by_number)
                events += [_placed(e, record, frame, reference, templates) for e in found]
        return sorted(events, key=_contents) if templates else _once(events, reference)

    return AlignedEvents(reference, placed(gold), placed(predicted))


def _contents(template: AlignedEvent) -> tuple[object, ...]:
    """Pairings may tie, and the order of the file must not choose among them."""
    return template.type, sorted((v.role, v.words, v.text, v.aliases) for v in template.values)


def _frame(record: DocumentRecord, reference: ReferenceText, by_number: bool) -> OffsetMap:
    text, number = record.document.text, record.sentence_number
    if by_number:
        start = (number or 0) * _SENTENCE
        return Shifted(start, ((start, start + _SENTENCE),))
    if text:
        return reference.frame(text, number)
    return Shifted(0, None) if number is None else _ANYWHERE


def _placed(
    event: Event,
    record: DocumentRecord,
    frame: OffsetMap,
    reference: ReferenceText,
    templates: bool,
) -> AlignedEvent:
    trigger = _NO_TRIGGER if templates else event.trigger or _NO_TRIGGER
    head, first = _value(TRIGGER, trigger, record, frame, reference)
    values, numbers, keys = [head], [], set()
    for number, argument in enumerate(event.arguments):
        if argument.text:
            value, place = _value(name_key(argument.role), argument, record, frame, reference)
            nested = argument.nested
            inner = nested and _placed(nested, record, frame, reference, templates).identity
            key = value.role, place, inner
            if templates or key not in keys:
                keys.add(key)
                values.append(value)
                numbers.append(number)
    kind, modifiers = type_key(event.type), frozenset(map(str.casefold, event.modifiers))
    return AlignedEvent(
        kind, values, (kind, first, modifiers, frozenset(keys)), event, numbers, record
    )


def _value(
    role: str,
    part: Trigger | Argument,
    record: DocumentRecord,
    frame: OffsetMap,
    reference: ReferenceText,
) -> tuple[Value, Hashable]:
    """Also what tells it from another value of its role."""
    words, text = plain(part.text), record.document.text
    aliases = part.aliases if isinstance(part, Argument) else ()
    ranges = frame.carried(part.span.ranges) if part.span else None
    if ranges and reference.text and not text and not _fits(part.text, ranges, reference.text):
        ranges = None
    if ranges:
        ranges = tuple(_closed(ranges, reference.text)) if ranges[1:] else ranges
        return Value(role, part.text, words, ranges, ranges, aliases), ranges
    if part.span and frame.is_foreign and any(map(str.isalnum, part.text)):
        return Value(role, part.text, words, None, (), aliases), (text, part.span)
    return Value(role, part.text, words, None, frame.within, aliases), words


def _fits(words: str, ranges: Ranges, text: str) -> bool:
    """Offsets that came without a text may count in another."""
    return squeezed("".join(text[start:end] for start, end in ranges)) == squeezed(words)


def _closed(ranges: Ranges, text: str) -> Iterator[tuple[int, int]]:
    """White space is no gap."""
    start, end = ranges[0]
    for first, last in ranges[1:]:
        if first != end and not text[end:first].isspace():
            yield start, end
            start = first
        end = last
    yield start, end


def _once(events: list[AlignedEvent], reference: ReferenceText) -> list[AlignedEvent]:
    same: dict[Hashable, list[AlignedEvent]] = {}
    for event in events:
        same.setdefault(event.identity, []).append(event)
    if len(same) == len(events):
        return events
    return [event for group in same.values() for event in _distinct(group, reference)]


def _distinct(group: list[AlignedEvent], reference: ReferenceText) -> Iterator[AlignedEvent]:
    """With no offsets, equal events are as many as the places that their trigger can have."""

    def places(event: AlignedEvent) -> Sequence[Hashable]:
        head = event.values[0]
        if head.ranges or not group[1:]:
            return [head.ranges]
        own = head.within or (head.within == () and event.record.document.text)
        return reference.places(head.text, head.within) or [own]

    taken: set[Hashable] = set()
    options = [(places(event), event) for event in group]
    for own, event in sorted(options, key=lambda each: (len(each[0]), _text(each[1]))):
        if free := [place for place in own if place not in taken]:
            taken.add(free[0])
            yield event


def _text(event: AlignedEvent) -> tuple[str, str]:
    return event.record.document.text, repr(event.event)
