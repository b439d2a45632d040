"""Finding in a document what an import says was marked there."""

from bisect import bisect_right
from collections.abc import Sequence

from adjudica.base.errors import InputError
from adjudica.language.search import Searchable
from adjudica.model.event import Argument, Trigger
from adjudica.model.span import Span

_OFFSETS = "Count from 0 at the document's start, and end at the first character after the words."


def placed(parts: Sequence[Trigger | Argument], text: str, sentences: Sequence[int]) -> list[Span]:
    """Words without offsets must stand once in the text, or in a sentence with the other parts."""
    document = Searchable(text)
    choices = [_places(part, document) for part in parts]
    known = {bisect_right(sentences, own[0].extent[0]) for own in choices if len(own) == 1}
    spans = []
    for part, own in zip(parts, choices, strict=True):
        near = [span for span in own if bisect_right(sentences, span.extent[0]) in known]
        if len(near or own) > 1:
            problem = f"{part.text!r} stands {len(own):,} times in this document."
            raise InputError(problem, remedy="Say which is meant with its start and end.")
        spans += near or own
    return spans


def placed_antecedent(stated: Span, text: str) -> Span:
    """Its label has the words that were given for it, if any were."""
    [span] = placed(
        [Trigger(stated.label, Span(stated.ranges) if stated.ranges else None)], text, ()
    )
    return span


def _within(span: Span, text: str) -> Span:
    edges = [edge for part in span.ranges for edge in part]
    if edges != sorted(set(edges)) or edges[0] < 0 or edges[-1] > len(text):
        problem = f"{edges[0]} to {edges[-1]} is no span of a text of {len(text):,} characters."
        raise InputError(problem, remedy=_OFFSETS)
    return span


def _places(part: Trigger | Argument, document: Searchable) -> list[Span]:
    words = (isinstance(part, Argument) and part.mention) or part.text
    if part.span:
        there = _within(part.span, document.text).words(document.text)
        if words and _bare(words) != _bare(there):
            start, end = part.span.extent
            problem = f"the text has {there[:60]!r} at {start} to {end}, not {words[:60]!r}."
            raise InputError(problem, remedy=_OFFSETS)
        return [part.span]
    if not (found := document.places(words)):
        remedy = "Give words of the document, or their start and end."
        raise InputError(f"{words[:60]!r} is not in this document.", remedy=remedy)
    return [Span((each,)) for each in found]


def _bare(words: str) -> list[str]:
    return words.replace(" … ", " ").split()
