"""Two sides' events laid on one text, each trigger and argument with its words and its place."""

from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from adjudica.compare.units import sentence_finder
from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.ontology import name_key
from adjudica.text.alignment import Excerpt, OffsetMap, Ranges, ReferenceText, Shifted
from adjudica.text.normalize import normalize_value, normalize_words

TRIGGER = ""
"""The role of a trigger, or of a template's type."""
_TYPE_SEPARATOR = " / "
_SENTENCE_ROOM = 2**32
"""The offsets that a sentence is given when only its number is known."""
_NO_TRIGGER, _ANYWHERE = Trigger(""), OffsetMap(None)
_NO_MODIFIERS: frozenset[str] = frozenset()


class EventValue(Struct, frozen=True, gc=False):
    """A trigger, a template's type or an argument, as it is compared."""

    role: str
    """Its `name_key`."""
    text: str
    ranges: Ranges | None
    """In the document's reference text. None where it is compared by its words."""
    within: Ranges | None
    """Where it can stand: None is anywhere, and no range at all is outside the reference."""
    aliases: tuple[str, ...] = ()
    mention: str | None = None
    """The words that stand in the document, where `text` is a code."""

    @property
    def words(self) -> str:
        """The text without case, punctuation, articles and spaces."""
        return normalize_words(self.text)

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


@lru_cache(maxsize=2**12)
def type_key(name: str) -> str:
    """Return the form in which two spellings of a type, or of a choice of types, are equal."""
    return _TYPE_SEPARATOR.join(map(name_key, name.split(_TYPE_SEPARATOR)))


def allowed_types(name: str) -> list[str]:
    """Return the types that a gold template allows: several, as in `attack / bombing`, or one."""
    return list(dict.fromkeys([*map(str.strip, name.split(_TYPE_SEPARATOR)), name]))


class GoldDocument:
    """The gold's records of one document, with which any number of systems are aligned."""

    def __init__(self, records: Sequence[DocumentRecord], templates: bool) -> None:
        self._records, self._templates = records, templates
        self._has_text = any(record.document.text for record in records)
        self._is_numbered = all(record.sentence_number is not None for record in records)
        self._frames: dict[tuple[Excerpt, ...] | None, tuple[_Frame, list[AlignedEvent]]] = {}

    def align(self, predicted: Sequence[DocumentRecord]) -> AlignedEvents:
        """Place both sides' events in the gold's text, or in the system's if the gold has none."""
        by_number = (
            self._is_numbered
            and not self._templates
            and all(record.sentence_number is not None for record in predicted)
            and not all(record.document.text for record in (*self._records, *predicted))
        )
        texts = self._records if self._has_text else predicted
        excerpts = None if by_number else tuple(map(_excerpt, texts))
        if excerpts not in self._frames:
            frame = _Frame(ReferenceText(excerpts or ()), by_number, self._templates)
            self._frames[excerpts] = frame, frame.place(self._records)
        frame, gold = self._frames[excerpts]
        return AlignedEvents(frame.reference, gold, frame.place(predicted))


class _Frame:
    """A reference text, in which an event is placed once however many sides have it."""

    def __init__(self, reference: ReferenceText, by_number: bool, templates: bool) -> None:
        self.reference, self._by_number, self._templates = reference, by_number, templates
        self._excerpts: dict[Excerpt, tuple[OffsetMap, dict[int, AlignedEvent]]] = {}
        """Each one's offsets, and its events by their `id`: `load` makes one of equal events."""

    def place(self, records: Sequence[DocumentRecord]) -> list[AlignedEvent]:
        """Repeated events count once. Templates have no place to tell a repeat by, so all count."""
        reference, templates, aligned = self.reference, self._templates, []
        for record in records:
            if not record.document.events:
                continue
            if (excerpt := _excerpt(record)) not in self._excerpts:
                self._excerpts[excerpt] = self._offset_map(*excerpt), {}
            offsets, known = self._excerpts[excerpt]
            for event in record.document.events:
                if placed := known.get(id(event)):
                    placed = replace(placed, record=record)
                else:
                    placed = _align_event(event, record, offsets, reference, templates)
                    known[id(event)] = placed
                aligned.append(placed)
        if templates:
            return sorted(aligned, key=_template_order)
        return _drop_repeats(aligned, reference)

    def _offset_map(self, text: str, number: int | None) -> OffsetMap:
        if self._templates:
            return _ANYWHERE
        if self._by_number:
            start = (number or 0) * _SENTENCE_ROOM
            return Shifted(start, ((start, start + _SENTENCE_ROOM),))
        if text:
            return self.reference.frame(text, number)
        return Shifted(0, None) if number is None else _ANYWHERE


def _excerpt(record: DocumentRecord) -> Excerpt:
    return record.document.text, record.sentence_number


def _template_order(template: AlignedEvent) -> tuple[object, ...]:
    """Pairings may tie, and the order of the file must not choose among them."""
    values = ((v.role, v.words, v.text, v.aliases, v.mention or "") for v in template.values)
    return template.type, sorted(values)


def _align_event(
    event: Event,
    record: DocumentRecord,
    offsets: OffsetMap,
    reference: ReferenceText,
    templates: bool,
) -> AlignedEvent:
    trigger, text = _NO_TRIGGER if templates else event.trigger or _NO_TRIGGER, record.document.text
    ranges, within, trigger_key = _locate(trigger, None, text, offsets, reference)
    values, numbers, keys = [EventValue(TRIGGER, trigger.text, ranges, within)], [], set()
    for number, argument in enumerate(event.arguments):
        if argument.text:
            role, nested, mention = name_key(argument.role), argument.nested, argument.mention
            ranges, within, place = _locate(argument, mention, text, offsets, reference)
            inner = nested and _align_event(nested, record, offsets, reference, templates).identity
            keys.add((role, place, inner))
            if templates or len(keys) == len(values):
                values.append(
                    EventValue(role, argument.text, ranges, within, argument.aliases, mention)
                )
                numbers.append(number)
    is_triple = not event.trigger and event.is_triple
    kind = normalize_words(event.type) if is_triple else type_key(event.type)
    modifiers = frozenset(map(str.casefold, event.modifiers)) if event.modifiers else _NO_MODIFIERS
    identity = kind, trigger_key, modifiers, frozenset(keys)
    return AlignedEvent(kind, values, identity, event, numbers, record, modifiers)


def _locate(
    part: Trigger | Argument,
    mention: str | None,
    text: str,
    offsets: OffsetMap,
    reference: ReferenceText,
) -> tuple[Ranges | None, Ranges | None, Hashable]:
    """Return a value's `ranges` and `within`, and a key that tells it from another of its role."""
    ranges = offsets.carried(part.span.ranges) if part.span else None
    # Offsets that came without a text may count in another.
    if not text and ranges and reference.text:
        there = "".join(reference.text[start:end] for start, end in ranges)
        ranges = ranges if normalize_value(there) == normalize_value(mention or part.text) else None
    if ranges:
        if len(ranges) > 1:
            ranges = tuple(_close_blank_gaps(ranges, reference.text))
        return ranges, ranges, ranges
    if part.span and offsets.is_foreign and any(map(str.isalnum, part.text)):
        return None, (), (text, part.span)
    return None, offsets.within, normalize_words(part.text)


def _close_blank_gaps(ranges: Ranges, text: str) -> Iterator[tuple[int, int]]:
    start, end = ranges[0]
    for first, last in ranges[1:]:
        if first != end and not text[end:first].isspace():
            yield start, end
            start = first
        end = last
    yield start, end


def _drop_repeats(events: list[AlignedEvent], reference: ReferenceText) -> list[AlignedEvent]:
    if len({event.identity for event in events}) == len(events):
        return events
    equal: dict[Hashable, list[AlignedEvent]] = {}
    for event in events:
        equal.setdefault(event.identity, []).append(event)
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
