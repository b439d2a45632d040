"""The match rules for events: which of one side's values may match which of the other's.

Values are linked once, by their places or words alone. Each measure then keeps the links whose
types and roles it needs.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from adjudica.compare.matchers import SpanPair
from adjudica.compare.placing import (
    TRIGGER,
    AlignedEvent,
    AlignedEvents,
    EventValue,
)
from adjudica.text.alignment import Ranges, ReferenceText, overlap
from adjudica.text.normalize import normalize_words

Slot = tuple[str, str]
"""An event's type and a role."""
Accepts = Callable[[SpanPair], bool]
"""A matcher's decision on two spans that overlap."""
Links = Sequence[Sequence[int]]
"""For each predicted value of a document, the numbers of the gold values that it may match."""

_KindAndValue = tuple[str, EventValue]
"""Only values of one kind are linked."""
_ANY_ROLE = "*"
_BUCKET = 64
"""Characters. Spans are looked up by the stretches of this length that they touch."""


class _GoldIndex:
    """A document's gold values, numbered, and looked up by what a prediction can share."""

    def __init__(
        self, values: Sequence[_KindAndValue], reference: ReferenceText, accepts: Accepts | None
    ) -> None:
        self._values, self._reference, self._accepts = values, reference, accepts
        self._places: dict[tuple[str, Ranges | None], list[int]] = {}
        self._aliases: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self._all_placed = True
        for number, (kind, value) in enumerate(values):
            if value.ranges:
                self._places.setdefault((kind, value.ranges), []).append(number)
            else:
                self._all_placed = False
            for alias in value.aliases:
                self._aliases[kind, normalize_words(alias)].append(number)

    def link(self, predicted: Iterable[_KindAndValue], templates: bool) -> Links:
        """Return the gold values that each predicted one may match. A template's type has none."""
        places, has_text = self._places, bool(self._reference.text)
        by_place_alone = has_text and self._all_placed and not (self._aliases or self._accepts)
        return [
            places.get((kind, value.ranges), ())
            if by_place_alone and value.ranges
            else (() if templates and kind == TRIGGER else self._candidates(kind, value))
            for kind, value in predicted
        ]

    def _candidates(self, kind: str, value: EventValue) -> list[int]:
        numbers = [*self._places.get((kind, value.ranges), ())]
        if numbers and not self._reference.text:
            # With no text to check them by, equal offsets may count in different sentences.
            numbers = [number for number in numbers if _same_words(self._values[number][1], value)]
        if not (value.ranges and self._all_placed):
            numbers += self._by_words(kind, value)
        if self._aliases:
            numbers += (
                n for words in _wordings(value) for n in self._aliases.get((kind, words), ())
            )
        if self._accepts:
            numbers += list(self._by_matcher(kind, value, self._accepts, numbers))
        return numbers

    @cached_property
    def _words(self) -> dict[tuple[str, str], list[int]]:
        numbers = defaultdict(list)
        for number, (kind, value) in enumerate(self._values):
            for words in _wordings(value):
                numbers[kind, words].append(number)
        return numbers

    @cached_property
    def _near(self) -> dict[tuple[str, int], list[tuple[int, Ranges]]]:
        near, reference = defaultdict(list), self._reference
        for number, (kind, value) in enumerate(self._values):
            elsewhere = (at for alias in value.aliases for at in reference.places(alias, None))
            for place in (*value.places(reference), *elsewhere):
                for bucket in _buckets(place):
                    near[kind, bucket].append((number, place))
        return near

    def _by_words(self, kind: str, value: EventValue) -> Iterator[int]:
        """Words decide where either value has no offsets."""
        for words in _wordings(value):
            for number in self._words.get((kind, words), ()):
                _, gold = self._values[number]
                is_equal = not (gold.ranges and value.ranges) and _same_words(gold, value)
                if is_equal and overlap(gold.within, value.within):
                    yield number

    def _by_matcher(
        self, kind: str, value: EventValue, accepts: Accepts, known: Sequence[int]
    ) -> Iterator[int]:
        for place in value.places(self._reference):
            near = {entry for n in _buckets(place) for entry in self._near.get((kind, n), ())}
            for number, other in sorted(near):
                if number not in known and overlap(place, other) and accepts((other, place)):
                    yield number


def _wordings(value: EventValue) -> tuple[str, ...]:
    return (value.words, normalize_words(value.mention)) if value.mention else (value.words,)


def _same_words(a: EventValue, b: EventValue) -> bool:
    """Two coded actors need the same code. Plain words may equal a code or its mention."""
    if a.words == b.words:
        return True
    return not (a.mention and b.mention) and (a.words in _wordings(b) or b.words in _wordings(a))


def _buckets(place: Ranges) -> range:
    return range(place[0][0] // _BUCKET, place[-1][1] // _BUCKET + 1)


def link_values(document: AlignedEvents, templates: bool, accepts: Accepts | None) -> Links:
    """Link triggers to triggers and arguments to arguments, but a template's fillers by role."""
    index = _GoldIndex(_values(document.gold, templates), document.reference, accepts)
    return index.link(_values(document.predicted, templates), templates)


def link_equal_values(documents: Iterable[AlignedEvents], templates: bool) -> Iterator[Links]:
    """Yield each document's links under equality. In a crowd, many in a row have the same gold."""
    for _, with_same_gold in groupby(documents, lambda document: id(document.gold)):
        first, *others = with_same_gold
        index = _GoldIndex(_values(first.gold, templates), first.reference, None)
        for document in (first, *others):
            yield index.link(_values(document.predicted, templates), templates)


def _values(events: Sequence[AlignedEvent], templates: bool) -> list[_KindAndValue]:
    return [
        (v.role if templates or v.role == TRIGGER else _ANY_ROLE, v)
        for event in events
        for v in event.values
    ]


def with_equal_slots(document: AlignedEvents, links: Links) -> Links:
    """Keep the links between values of one type and role."""
    gold, predicted = (
        [(event.type, value.role) for event in events for value in event.values]
        for events in (document.gold, document.predicted)
    )
    return [
        [number for number in numbers if gold[number] == slot]
        for slot, numbers in zip(predicted, links, strict=True)
    ]


def value_numbers(events: Sequence[AlignedEvent]) -> list[range]:
    """Return the numbers that each event's values have among those of its side of a document."""
    numbers, start = [], 0
    for event in events:
        numbers.append(range(start, start := start + len(event.values)))
    return numbers
