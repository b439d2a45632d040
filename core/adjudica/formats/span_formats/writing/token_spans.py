"""Laying spans over tokens, for formats that can hold no others."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from adjudica.base.errors import InputError
from adjudica.formats.shared.sheets import TokenSpan
from adjudica.formats.span_formats.writing.revision import named, refusal
from adjudica.formats.span_formats.writing.segments import sentences_of
from adjudica.model.document import Document
from adjudica.model.parse import Parse, Token
from adjudica.model.span import Span


def cannot_hold(document: Document, span: Span, fault: str, form: str, able: str) -> InputError:
    return refusal(document, span, f"it {fault}, which {form} cannot hold", able=able)


def tokens_of(document: Document) -> Parse:
    """Its own. Or else plain ones, cut at the edges of its spans."""
    spans = () if document.parse.starts else document.spans
    edges = sorted({edge for span in spans for part in span.ranges for edge in part})

    def pieces(start: int, end: int) -> Iterator[Token]:
        inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        return (Token(*pair, 0) for pair in pairwise([start, *inside, end]))

    cut = ([piece for token in own for piece in pieces(*token)] for own in sentences_of(document))
    return Parse.of(cut, has_heads=False)


def runs_of(
    document: Document, spans: Iterable[Span], starts: Sequence[int], ends: Sequence[int], form: str
) -> dict[Span, TokenSpan]:
    """In text order."""
    runs = {}
    for span in sorted(spans):
        if len(span.ranges) > 1:
            raise cannot_hold(document, span, "has a gap", form, "brat or jsonl")
        start, end = span.extent
        first, stop = bisect_right(ends, start), bisect_left(starts, end)
        if first >= stop or (starts[first], ends[stop - 1]) != (start, end):
            raise cannot_hold(
                document, span, "starts or ends inside a token", form, "brat, webanno or jsonl"
            )
        runs[span] = TokenSpan(first, stop, span.label)
    return runs


def overlap(runs: dict[Span, TokenSpan]) -> tuple[Span, Span] | None:
    return next(((a, b) for a, b in pairwise(runs) if runs[b].start < runs[a].stop), None)


def refuse_overlap(document: Document, runs: dict[Span, TokenSpan], form: str) -> None:
    if pair := overlap(runs):
        fault = f"overlaps {named(pair[0], document.text)}"
        raise cannot_hold(document, pair[1], fault, form, "docbin, brat, webanno or jsonl")
