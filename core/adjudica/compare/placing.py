"""Two sides' events laid on one text, each trigger and argument with its words and its place."""

from collections.abc import Hashable, Iterator, Sequence

from msgspec import Struct

from adjudica.compare.units import sentence_finder
from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.ontology import name_key
from adjudica.text.alignment import OffsetMap, Ranges, ReferenceText, Shifted
from adjudica.text.normalize import normalize_value, normalize_words

TRIGGER = ""
"""The role of a trigger, or of a template's type."""
_TYPE_SEPARATOR = " / "
_SENTENCE_ROOM = 2**32
"""The offsets that a sentence is given when only its number is known."""
_NO_TRIGGER, _ANYWHERE = Trigger(""), OffsetMap(None)


class EventValue(Struct, frozen=True, gc=False):
    """A trigger, a template's type or an argument, as it is compared."""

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
    mention: str | None = None
    """The words that stand in the document, where `text` is a code."""

    def places(self, reference: ReferenceText) -> list[Ranges]:
        """Return its place, or else every place at which the text has its words."""
        if self.ranges:
            return [self.ranges]
        return reference.places(self.mention or self.text, self.within)


class AlignedEvent(Struct, frozen=True, gc=False):
    """An event with its values placed in the reference text."""

    type: str
    """Its `type_key`."""
    values: list[EventValue]
    """The trigger, which is blank for a template, and then the arguments."""
    identity: Hashable
    """Equal for an event and its repeats."""
    event: Event
    arguments: list[int]
    """Which of the event's arguments each value after the trigger is."""
    record: DocumentRecord
    modifiers: frozenset[str]
    """Its marks, such as negation, without their case."""


class AlignedEvents(Struct, frozen=True):
    """The gold's events and one system's in one document."""

    reference: ReferenceText
    gold: list[AlignedEvent]
    predicted: list[AlignedEvent]

    def sentences(self, events: Sequence[AlignedEvent]) -> Iterator[int]:
        """Yield the number of the sentence of each value of these events, or 0 if it has none."""
        text, sentence_at = self.reference.text, sentence_finder(self.reference.text)
        for value in (value for event in events for value in event.values):
            if ranges := next(iter(value.places(self.reference)), value.within):
                yield sentence_at(ranges[0][0]) if text else ranges[0][0] // _SENTENCE_ROOM
            else:
                yield 0


def type_key(name: str) -> str:
    """Return the form in which two spellings of a type, or of a choice of types, are equal."""
    return _TYPE_SEPARATOR.join(map(name_key, name.split(_TYPE_SEPARATOR)))


def allowed_types(name: str) -> list[str]:
    """Return the types that a gold template allows: several, as in `attack / bombing`, or one."""
    return list(dict.fromkeys([*map(str.strip, name.split(_TYPE_SEPARATOR)), name]))


def align_document(
    gold: Sequence[DocumentRecord], predicted: Sequence[DocumentRecord], templates: bool
) -> AlignedEvents:
    """Place both sides' events in the gold's text, or in the system's if the gold has none.

    Repeated events count once. Templates have no place to tell a repeat by, so all of them count.
    """
    all_records = [*gold, *predicted]
    by_number = (
        not templates
        and all(record.sentence_number is not None for record in all_records)
        and not all(record.document.text for record in all_records)
    )
    texts = gold if any(record.document.text for record in gold) else predicted
    excerpts = () if by_number else ((r.document.text, r.sentence_number) for r in texts)
    reference = ReferenceText(excerpts)

    def align(records: Sequence[DocumentRecord]) -> list[AlignedEvent]:
        aligned = []
        for record in records:
            if events := record.document.events:
                offsets = _ANYWHERE if templates else _offset_map(record, reference, by_number)
                aligned += [_align_event(e, record, offsets, reference, templates) for e in events]
        if templates:
            return sorted(aligned, key=_template_order)
        return _drop_repeats(aligned, reference)

    return AlignedEvents(reference, align(gold), align(predicted))


def _template_order(template: AlignedEvent) -> tuple[object, ...]:
    """Pairings may tie, and the order of the file must not choose among them."""
    values = ((v.role, v.words, v.text, v.aliases, v.mention or "") for v in template.values)
    return template.type, sorted(values)


def _offset_map(record: DocumentRecord, reference: ReferenceText, by_number: bool) -> OffsetMap:
    text, number = record.document.text, record.sentence_number
    if by_number:
        start = (number or 0) * _SENTENCE_ROOM
        return Shifted(start, ((start, start + _SENTENCE_ROOM),))
    if text:
        return reference.frame(text, number)
    return Shifted(0, None) if number is None else _ANYWHERE


def _align_event(
    event: Event,
    record: DocumentRecord,
    offsets: OffsetMap,
    reference: ReferenceText,
    templates: bool,
) -> AlignedEvent:
    trigger = _NO_TRIGGER if templates else event.trigger or _NO_TRIGGER
    first, trigger_key = _align_value(TRIGGER, trigger, record, offsets, reference)
    values, numbers, keys = [first], [], set()
    for number, argument in enumerate(event.arguments):
        if argument.text:
            role, nested = name_key(argument.role), argument.nested
            value, place = _align_value(role, argument, record, offsets, reference)
            inner = nested and _align_event(nested, record, offsets, reference, templates).identity
            if templates or (role, place, inner) not in keys:
                keys.add((role, place, inner))
                values.append(value)
                numbers.append(number)
    kind = normalize_words(event.type) if event.is_triple else type_key(event.type)
    modifiers = frozenset(map(str.casefold, event.modifiers))
    identity = kind, trigger_key, modifiers, frozenset(keys)
    return AlignedEvent(kind, values, identity, event, numbers, record, modifiers)


def _align_value(
    role: str,
    part: Trigger | Argument,
    record: DocumentRecord,
    offsets: OffsetMap,
    reference: ReferenceText,
) -> tuple[EventValue, Hashable]:
    """Return the value, and a key that tells it from another value of its role."""
    words, text = normalize_words(part.text), record.document.text
    aliases, mention = (part.aliases, part.mention) if isinstance(part, Argument) else ((), None)
    ranges = offsets.carried(part.span.ranges) if part.span else None
    # Offsets that came without a text may count in another.
    if ranges and reference.text and not text:
        there = "".join(reference.text[start:end] for start, end in ranges)
        ranges = ranges if normalize_value(there) == normalize_value(mention or part.text) else None
    if ranges:
        ranges = tuple(_close_blank_gaps(ranges, reference.text)) if ranges[1:] else ranges
        return EventValue(role, part.text, words, ranges, ranges, aliases, mention), ranges
    if part.span and offsets.is_foreign and any(map(str.isalnum, part.text)):
        return EventValue(role, part.text, words, None, (), aliases, mention), (text, part.span)
    return EventValue(role, part.text, words, None, offsets.within, aliases, mention), words


def _close_blank_gaps(ranges: Ranges, text: str) -> Iterator[tuple[int, int]]:
    start, end = ranges[0]
    for first, last in ranges[1:]:
        if first != end and not text[end:first].isspace():
            yield start, end
            start = first
        end = last
    yield start, end


def _drop_repeats(events: list[AlignedEvent], reference: ReferenceText) -> list[AlignedEvent]:
    equal: dict[Hashable, list[AlignedEvent]] = {}
    for event in events:
        equal.setdefault(event.identity, []).append(event)
    if len(equal) == len(events):
        return events
    return [event for group in equal.values() for event in _distinct_events(group, reference)]


def _distinct_events(equal: list[AlignedEvent], reference: ReferenceText) -> Iterator[AlignedEvent]:
    """With no offsets, equal events are as many as the places that their trigger can have."""

    def places_of(event: AlignedEvent) -> Sequence[Hashable]:
        trigger = event.values[0]
        if trigger.ranges or not equal[1:]:
            return [trigger.ranges]
        window = trigger.within or (trigger.within == () and event.record.document.text)
        return trigger.places(reference) or [window]

    def fewest_places_first(
        option: tuple[Sequence[Hashable], AlignedEvent],
    ) -> tuple[int, str, str]:
        places, event = option
        return len(places), event.record.document.text, repr(event.event)

    taken: set[Hashable] = set()
    for places, event in sorted(((places_of(e), e) for e in equal), key=fewest_places_first):
        if free := [place for place in places if place not in taken]:
            taken.add(free[0])
            yield event
