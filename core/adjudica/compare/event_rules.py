"""The match rules for events: which of one side's values may match which of the other's.

Values are linked once, by their places or words alone. Each measure then keeps the links whose
types and roles it needs.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import starmap
from typing import Literal

from adjudica.compare.matchers import SpanPair
from adjudica.compare.placing import (
    TRIGGER,
    AlignedEvent,
    AlignedEvents,
    EventValue,
)
from adjudica.text.alignment import Ranges, overlap
from adjudica.text.normalize import normalize_words

MainMeasure = Literal["trigger", "template", "whole"]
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
_FEW_EQUAL = 16
"""So many values are quicker to try one by one than through an index."""


class _EqualValues:
    """The gold values with the same words, looked up by where they can stand."""

    def __init__(self) -> None:
        self.members: list[tuple[int, Ranges | None]] = []
        """The number of each, and its `within`."""

    def within(self, window: Ranges | None) -> list[int]:
        """Return in order those that may stand in a window."""
        if window is None or len(self.members) < _FEW_EQUAL:
            return [number for number, within in self.members if overlap(within, window)]
        anywhere, parts, longest = self._by_start
        numbers = set(anywhere if window else ())
        for start, end in window:
            near = parts[bisect_left(parts, (start - longest,)) : bisect_left(parts, (end,))]
            numbers.update(number for _, stop, number in near if stop > start)
        return sorted(numbers)

    @cached_property
    def _by_start(self) -> tuple[list[int], list[tuple[int, int, int]], int]:
        """Those that may be anywhere, the ranges of the others, and the longest range's length."""
        anywhere = [number for number, within in self.members if within is None]
        parts = sorted((*part, number) for number, within in self.members for part in within or ())
        return anywhere, parts, max((end - start for start, end, _ in parts), default=0)


class _GoldIndex:
    """A document's gold values, numbered, and looked up by what a prediction can share."""

    def __init__(
        self, document: AlignedEvents, measure: MainMeasure, accepts: Accepts | None
    ) -> None:
        self._gold, values = document.gold, _values(document.gold, measure)
        self._values = values
        self._measure, self._reference, self._accepts = measure, document.reference, accepts
        self._places: dict[tuple[str, Ranges | None], list[int]] = {}
        self._aliases: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self._all_placed = True
        self._known: dict[tuple[str, EventValue], list[int]] = {}
        for number, (kind, value) in enumerate(values):
            if value.ranges:
                self._places.setdefault((kind, value.ranges), []).append(number)
            else:
                self._all_placed = False
            for alias in value.aliases:
                self._aliases[kind, normalize_words(alias)].append(number)

    def link(self, events: Sequence[AlignedEvent]) -> Links:
        """Return the gold values that each predicted one may match. A template's type has none."""
        if self._measure == "whole":
            return [links for event in events for links in self._link_whole(event)]
        places, has_text = self._places, bool(self._reference.text)
        predicted, templates = _values(events, self._measure), self._measure == "template"
        by_place_alone = has_text and self._all_placed and not (self._aliases or self._accepts)
        return [
            places.get((kind, value.ranges), ())
            if by_place_alone and value.ranges
            else (() if templates and kind == TRIGGER else self._candidates(kind, value))
            for kind, value in predicted
        ]

    def _link_whole(self, event: AlignedEvent) -> Links:
        """All triples have the same blank trigger, so link it only where an argument is."""
        (kind, trigger), *arguments = _values([event], self._measure)
        links = list(starmap(self._candidates, arguments))
        if trigger.text or trigger.ranges or not links:
            return [self._candidates(kind, trigger), *links]
        heads = sorted({self._heads[number] for numbers in links for number in numbers})
        blank = ((head, gold) for head in heads if not (gold := self._values[head][1]).words)
        return [[head for head, gold in blank if overlap(gold.within, trigger.within)], *links]

    @cached_property
    def _heads(self) -> list[int]:
        """For each gold value, the number of its event's trigger."""
        return [numbers.start for numbers in value_numbers(self._gold) for _ in numbers]

    def _candidates(self, kind: str, value: EventValue) -> list[int]:
        """Return the gold values that one may match. Values with no offsets are often equal."""
        if (numbers := self._known.get((kind, value))) is None:
            numbers = self._known[kind, value] = self._find(kind, value)
        return numbers

    def _find(self, kind: str, value: EventValue) -> list[int]:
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
    def _words(self) -> dict[tuple[str, str], _EqualValues]:
        equal: dict[tuple[str, str], _EqualValues] = defaultdict(_EqualValues)
        for number, (kind, value) in enumerate(self._values):
            for words in _wordings(value):
                equal[kind, words].members.append((number, value.within))
        return equal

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
            equal = self._words.get((kind, words))
            for number in equal.within(value.within) if equal else ():
                _, gold = self._values[number]
                if not (gold.ranges and value.ranges) and _same_words(gold, value):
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


def link_values(document: AlignedEvents, measure: MainMeasure, accepts: Accepts | None) -> Links:
    """Return the gold values that each of a document's predicted ones may match."""
    return _GoldIndex(document, measure, accepts).link(document.predicted)


def link_equal_values(documents: Iterable[AlignedEvents], measure: MainMeasure) -> Iterator[Links]:
    """Yield each document's links under equality. In a crowd, many in a row have the same gold."""
    index, gold = None, None
    for document in documents:
        if not index or document.gold is not gold:
            index, gold = _GoldIndex(document, measure, None), document.gold
        yield index.link(document.predicted)


def _values(events: Sequence[AlignedEvent], measure: MainMeasure) -> list[_KindAndValue]:
    """Give each value its kind, which is as narrow as the measure's further scores allow."""
    if measure == "whole":
        return [(f"{event.type}\0{v.role}", v) for event in events for v in event.values]
    templates = measure == "template"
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
