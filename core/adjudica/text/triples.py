"""Finding a triple's words in its passage, where a system has reordered or rephrased them."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby

from msgspec.structs import replace

from adjudica.model.event import Event, Trigger
from adjudica.model.span import Range, Span, merge_ranges
from adjudica.text.passages import with_spans
from adjudica.text.search import Searchable

_WORD = re.compile(r"[^\W_]+(?:[.,'’-][^\W_]+)*")
_SHORTEST = 4
"""The fewest characters worth marking away from the rest. "Of" and "the" are found anywhere."""


def highlight_triple(triple: Event, passage: str) -> Event:
    """Return a triple with all the spans that help to read it, and its relation as a trigger.

    A part that the passage does not hold whole gets the pieces that it does hold.
    """
    spans = [argument.span or find_pieces(argument.text, passage) for argument in triple.arguments]
    taken = [extent for span in spans if span for extent in span.ranges]
    words = triple.type.replace("_", " ")
    whole = [Span((place,)) for place in Searchable(passage).places(words)]
    places = [
        place
        for place in whole or filter(None, [find_pieces(words, passage)])
        if not any(place.overlaps(span) for span in spans if span)
    ]
    first, last = min(taken, default=(0, 0))[0], max(taken, default=(0, 0))[1]
    between = [place for place in places if first <= place.extent[0] < last]
    if len(between) == 1 or len(triple.type) < _SHORTEST:
        places = between
    relation = Trigger(triple.type, places[0]) if len(places) == 1 else None
    return replace(with_spans(triple, spans), trigger=relation)


def absent_words(words: str, passage: str) -> list[str]:
    """Return the runs of these words that are nowhere in the passage."""
    text = Searchable(passage)
    runs = groupby(_WORD.findall(words), key=lambda word: bool(text.places(word)))
    return [" ".join(run) for is_present, run in runs if not is_present]


def find_pieces(words: str, passage: str) -> Span | None:
    """Return the longest runs of these words that the passage has, in whatever order."""
    sought, tokens = _WORD.findall(words.lower()), list(_WORD.finditer(passage))
    matcher = SequenceMatcher(None, sought, [token[0].lower() for token in tokens], autojunk=False)

    def runs() -> Iterator[Range]:
        waiting = [(0, len(sought))]
        while waiting:
            low, high = waiting.pop()
            at, first, size = matcher.find_longest_match(low, high)
            if size:
                yield tokens[first].start(), tokens[first + size - 1].end()
                waiting += [(low, at), (at + size, high)]

    ranges = merge_ranges(Span((run,)) for run in runs() if run[1] - run[0] >= _SHORTEST)
    return Span(ranges) if ranges else None
