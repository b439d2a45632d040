"""Placing an event in its text, and the passage that a judge needs to read for it."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from operator import itemgetter

from msgspec.structs import replace

from adjudica.model.event import Event
from adjudica.model.span import Range, Span
from adjudica.text.search import Searchable
from adjudica.text.sentences import sentences_around

_CONTEXT = 32
"""The characters on either side of an example."""
_MOST_ANCHORS = 50
"""The places of one part from which the others are sought, as each costs a search."""
_LONGEST_READ = 50_000
"""The characters of a text that a judge may be asked to read whole for one event."""


def locate_event(event: Event, text: Searchable, legacy_rules: bool) -> Event:
    """Give a span to each part that has none and that the text holds.

    Of several places, the trigger takes the one closest to the arguments, and each argument the
    one closest to the trigger. With no trigger, the arguments take the places closest together.
    Sessions from before format 3 looked only at a trigger's first places, and rest on that.
    """
    parts = event.parts
    places = [[p.span.extent] if p.span else text.places(p.text) for p in parts]
    candidates = [options for options in places if options]
    if not candidates:
        return event
    rarest = min(candidates, key=len)
    anchors = places[0] if event.trigger and places[0] else rarest
    if len(anchors) <= _MOST_ANCHORS or legacy_rules:
        anchors = anchors[:_MOST_ANCHORS]
    else:
        anchors = sorted({at for place in rarest[:_MOST_ANCHORS] for at in _around(place, anchors)})
    anchor = min(
        anchors, key=lambda at: sum(_gap(at, _nearest(at, options)) for options in candidates)
    )
    spans = [
        part.span or (Span((_nearest(anchor, options),)) if options else None)
        for part, options in zip(parts, places, strict=True)
    ]
    return with_spans(event, spans)


def with_spans(event: Event, spans: Sequence[Span | None]) -> Event:
    """Return the event with these spans: that of any trigger, then those of the arguments."""
    remaining = iter(spans)
    trigger = event.trigger and replace(event.trigger, span=next(remaining))
    arguments = tuple(replace(argument, span=next(remaining)) for argument in event.arguments)
    return replace(event, trigger=trigger, arguments=arguments)


def passage_of(event: Event, text: Searchable, starts: Sequence[int], legacy_rules: bool) -> Range:
    """Return the trigger's sentence, widened to the arguments.

    With no trigger it is the whole text, or in a very long one the sentences of the arguments.
    """
    length = len(text.text)
    is_cut = event.trigger or (length > _LONGEST_READ and event.arguments and not legacy_rules)
    if not is_cut or len(starts) == 1:
        return 0, length
    start, end = length, 0
    for part in event.parts:  # With no calls, as this may run a million times.
        if not part.span:
            located = locate_event(event, text, legacy_rules)
            spans = [placed.span.extent for placed in located.parts if placed.span]
            start, end = min(spans, default=(0, 0))[0], max((b for _, b in spans), default=length)
            break
        ranges = part.span.ranges
        start = ranges[0][0] if ranges[0][0] < start else start
        end = ranges[-1][1] if ranges[-1][1] > end else end
    return sentences_around(starts, length, start, end)


def move_event(event: Event, source: str, offset: int, target: Searchable) -> Event:
    """Carry spans from a passage that began at `offset` of its text to another spelling of it."""

    def move(start: int, end: int) -> Range | None:
        if source.rstrip() == target.text:
            return start - offset, end - offset
        expected = (start - offset) * len(target.text) / max(len(source), 1)
        places = target.places(source[start - offset : end - offset], whole=False)
        return min(places, key=lambda place: abs(place[0] - expected), default=None)

    spans = []
    for part in event.parts:
        old_ranges = part.span.ranges if part.span and part.span.extent[0] >= offset else ()
        ranges = tuple(place for old in old_ranges if (place := move(*old)))
        spans.append(Span(ranges) if ranges and len(ranges) == len(old_ranges) else None)
    return with_spans(event, spans)


def _nearest(at: Range, places: Sequence[Range]) -> Range:
    """Return the first of some words' places that none is nearer than."""
    return min(_around(at, places), key=partial(_gap, at))


def _around(at: Range, places: Sequence[Range]) -> Sequence[Range]:
    """Return the last of some words' places that ends before a range, and the one after it."""
    after = bisect_left(places, at[0], key=itemgetter(1))
    return places[max(after - 1, 0) : after + 1]


def _gap(a: Range, b: Range) -> int:
    return max(a[0] - b[1], b[0] - a[1], 0)


def in_context(text: str, extent: Range) -> str:
    """Return a stretch in brackets, on one line with the whole words around it."""
    start, end = extent
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    before = before.partition(" ")[2] if start > _CONTEXT and " " in before else before
    after = after.rpartition(" ")[0] if end + _CONTEXT < len(text) and " " in after else after
    return " ".join(f"{before}[{text[start:end]}]{after}".split())
