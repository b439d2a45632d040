"""Placing an event in its text, and the passage that a judge needs to read for it."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from adjudica.model.event import Event
from adjudica.model.span import Range, Span
from adjudica.text.search import Searchable
from adjudica.text.sentences import sentences_around

_CONTEXT = 32
"""The characters on either side of an example."""


def locate_event(event: Event, text: Searchable) -> Event:
    """Give a span to each part that has none and that the text holds.

    Of several places, the trigger takes the one closest to the arguments, and each argument the
    one closest to the trigger. With no trigger, the arguments take the places closest together.
    """
    parts = event.parts
    places = [[p.span.extent] if p.span else text.places(p.text) for p in parts]
    candidates = [options for options in places if options]
    if not candidates:
        return event
    anchors = places[0] if event.trigger and places[0] else min(candidates, key=len)
    anchor = min(
        anchors[:50],
        key=lambda at: sum(min(_gap(at, p) for p in options) for options in candidates),
    )
    spans = [
        part.span or (Span((min(options, key=partial(_gap, anchor)),)) if options else None)
        for part, options in zip(parts, places, strict=True)
    ]
    return with_spans(event, spans)


def with_spans(event: Event, spans: Sequence[Span | None]) -> Event:
    """Return the event with these spans: that of any trigger, then those of the arguments."""
    remaining = iter(spans)
    trigger = event.trigger and replace(event.trigger, span=next(remaining))
    arguments = tuple(replace(argument, span=next(remaining)) for argument in event.arguments)
    return replace(event, trigger=trigger, arguments=arguments)


def passage_of(event: Event, text: Searchable, starts: Sequence[int]) -> Range:
    """Return the trigger's sentence, widened to the arguments, or else the whole text."""
    length = len(text.text)
    if not event.trigger or len(starts) == 1:
        return 0, length
    start, end = length, 0
    for part in event.parts:  # With no calls, as this may run a million times.
        if not part.span:
            spans = [
                placed.span.extent for placed in locate_event(event, text).parts if placed.span
            ]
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


def _gap(a: Range, b: Range) -> int:
    return max(a[0] - b[1], b[0] - a[1], 0)


def in_context(text: str, extent: Range) -> str:
    """Return a stretch in brackets, on one line with the whole words around it."""
    start, end = extent
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    before = before.partition(" ")[2] if start > _CONTEXT and " " in before else before
    after = after.rpartition(" ")[0] if end + _CONTEXT < len(text) and " " in after else after
    return " ".join(f"{before}[{text[start:end]}]{after}".split())
