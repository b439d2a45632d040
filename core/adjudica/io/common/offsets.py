"""Turning a file's offsets into code points, checked against the text and the file's quotes."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from adjudica.base.errors import InputError
from adjudica.base.text import plural, shorten
from adjudica.io.common.spans import RawSpan, SourceRecord, SpanContext
from adjudica.model.span import Range

BOM = "\ufeff"
WORD = re.compile(rf"[^\s{BOM}]+")
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
"""A line with its end. `splitlines` would also cut at separators that a text may hold."""
ACCENT = "[\u0300-\u036f]"
"""A combining accent, which is stored apart from its letter."""
_ASTRAL = "[\U00010000-\U0010ffff]"

OffsetUnits = tuple[tuple[str, int], ...]
"""Patterns of the characters that a tool does not count as one, and what it counts them as."""

CODE_POINTS: OffsetUnits = ()
UTF_16: OffsetUnits = ((_ASTRAL, 2),)
BROWSER: OffsetUnits = (*UTF_16, ("\r(?=\n)", 0))

# Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese put no space between words, and Korean
# none before a particle.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\uff66-\uffdc\U00020000-\U0003ffff"
_IN_WORD = re.compile(rf"(?<=[^\W\d_{_UNSPACED}])[^\W\d_{_UNSPACED}]|(?<=\d)\d|{ACCENT}")


class Placement(NamedTuple):
    """The spans that fit a text, in code points, and the others with the reason for each."""

    spans: list[RawSpan]
    faults: list[tuple[RawSpan, str]]


class TextWithSpans(NamedTuple):
    """A document's text and spans, with offsets as the file counts them."""

    text: str
    spans: Sequence[RawSpan]


class Misfit(NamedTuple):
    """How badly spans sit on a text, worst sign first."""

    faults: int
    cuts: int
    blanks: int
    """Edges on white space. People do select some, so this only breaks a tie."""


def place_spans(
    text: str, spans: Sequence[RawSpan], path: Path, units: OffsetUnits = CODE_POINTS
) -> list[RawSpan]:
    """Convert all spans to code points, or refuse the file.

    A tool writes no bad offset, so a single one means that the text has changed.
    """
    placement = best_placement(text, spans, units)
    for span, fault in placement.faults:
        raise InputError(
            fault,
            path=path,
            line=span.line,
            remedy="Check that this is the text that was annotated, and export it again.",
        )
    return placement.spans


def best_placement(
    text: str, spans: Sequence[RawSpan], units: OffsetUnits = CODE_POINTS
) -> Placement:
    """Place spans in the format's units, unless the quotes prove that the tool used others."""
    best = _place_in_units(text, spans, units)
    if any(span.quote is not None for span, _ in best.faults):
        alternatives = (_place_in_units(text, spans, other) for other in possible_units(text))
        return min(best, *alternatives, key=lambda placement: len(placement.faults))
    return best


def place_by_word_edges(
    documents: Sequence[TextWithSpans], usual: OffsetUnits, path: Path, context: SpanContext
) -> list[list[RawSpan]]:
    """Place each document's spans in the units that cut the fewest words.

    A browser and a script that imports spans count differently, and one file may hold both. Where a
    document does not tell, the whole file does, and else the tool's `usual` units hold.
    """
    misfits = [_misfit_by_units(document) for document in documents]
    telling = list(filter(None, misfits))
    totals = {
        units: [sum(column) for column in zip(*(misfit[units] for misfit in telling), strict=True)]
        for units in possible_units()
    }
    placed, moved = [], 0
    for document, misfit in zip(documents, misfits, strict=True):
        best = min(misfit, key=lambda u: (misfit[u][:2], totals[u], u != usual), default=())
        placed.append(spans := place_spans(document.text, document.spans, path, best))
        moved += bool(misfit) and [s.ranges for s in spans] != [s.ranges for s in document.spans]
    if moved:
        context.warn(
            "guessed-offsets",
            f"{path}: in {plural(moved, 'document')} the offsets count emoji, accents or line "
            "ends their own way. With no quotes to check, they are read as word edges suggest.",
        )
    return placed


def normalize_ranges(span: RawSpan, text: str) -> list[Range]:
    """Return a span's ranges sorted, joined where they touch, and trimmed of white space."""
    ranges: list[Range] = []
    for start, end in sorted(span.ranges):
        piece = text[start:end].replace(BOM, " ")
        start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
        if start >= end:
            continue
        if ranges and start <= ranges[-1][1]:
            before = ranges.pop()
            start, end = min(start, before[0]), max(end, before[1])
        ranges.append((start, end))
    return ranges


def utf_16_converter(text: str) -> Callable[[int], int]:
    """Return a function from an offset in code points to one in UTF-16 units, as Java counts."""
    wide = [match.start() for match in re.finditer(_ASTRAL, text)]
    return lambda point: point + bisect_left(wide, point)


def offset_counter(text: str, record: SourceRecord, usual: OffsetUnits) -> Callable[[int], int]:
    """Return a function from code points to offsets as a record counts them, or else as `usual`."""
    pairs = [
        edges
        for placed, written in zip(record.spans, record.written, strict=True)
        for edges in zip(placed.ranges[0], written.ranges[0], strict=True)
    ]
    ways = (_code_point_positions(text, units) for units in (usual, *possible_units(text)))
    fitting = (way for way in ways if all([*way[at : at + 1]] == [point] for point, at in pairs))
    return partial(bisect_left, next(fitting, range(len(text) + 1)))


def possible_units(text: str | None = None) -> list[OffsetUnits]:
    """Return the ways to count offsets that differ on this text, or with no text all of them.

    Code points come first. Browsers count UTF-16 units, and line ends, a BOM or accents change as
    files are passed on.
    """
    line_ends = [("\r(?=\n)", 0), ("(?<!\r)\n", 2)]
    choices = ([(_ASTRAL, 2)], [(f"^{BOM}", 0)], line_ends, [(ACCENT, 0)])
    possible = [
        [None, *(rule for rule in rules if text is None or re.search(rule[0], text))]
        for rules in choices
    ]
    return [tuple(rule for rule in rules if rule) for rules in product(*possible)]


def count_word_cuts(text: str, span: RawSpan) -> int:
    """Count the edges of a span that are inside a word."""
    return sum(1 for part in span.ranges for edge in part if _IN_WORD.match(text, edge))


def measure_misfit(document: TextWithSpans, units: OffsetUnits) -> Misfit:
    """Measure how badly a document's spans fit its text when they are counted in these units."""
    spans, faults = best_placement(document.text, document.spans, units)
    pieces = [document.text[start:end] for span in spans for start, end in span.ranges]
    blanks = sum(piece[:1].isspace() + piece[-1:].isspace() for piece in pieces)
    return Misfit(len(faults), sum(count_word_cuts(document.text, span) for span in spans), blanks)


def _code_point_positions(text: str, units: OffsetUnits) -> Sequence[int]:
    """Return the code point at each offset."""
    widths = {m.start(): width for pattern, width in units for m in re.finditer(pattern, text)}
    points = range(len(text) + 1)
    return [point for point in points for _ in range(widths.get(point, 1))] if widths else points


def _place_in_units(text: str, spans: Sequence[RawSpan], units: OffsetUnits) -> Placement:
    positions = _code_point_positions(text, units)
    placement = Placement([], [])
    for span in spans:
        if not all(0 <= start <= end < len(positions) for start, end in span.ranges):
            offsets = _format_offsets(span)
            fault = f"Offsets {offsets} are no part of a text of {len(text):,} characters."
            placement.faults.append((span, fault))
            continue
        ranges = [(positions[start], positions[end]) for start, end in span.ranges]
        if span.quote is not None:
            words = " ".join([text[start:end] for start, end in ranges])
            if words != span.quote and _normalize_quote(words) != _normalize_quote(span.quote):
                actual, stated = shorten(words), shorten(span.quote)
                fault = f"The text at {_format_offsets(span)} is {actual!r}, not {stated!r}."
                placement.faults.append((span, fault))
                continue
        placement.spans.append(RawSpan(ranges, span.label, span.line, None, *span[4:]))
    return placement


def _normalize_quote(quote: str) -> str:
    """Remove white space, as tools replace or escape the line breaks in a quote."""
    return re.sub(rf"\\[nr]|[\s{BOM}]", "", unicodedata.normalize("NFC", quote))


def _format_offsets(span: RawSpan) -> str:
    return ", ".join(f"{start} to {end}" for start, end in span.ranges)


def _misfit_by_units(document: TextWithSpans) -> dict[OffsetUnits, Misfit]:
    """Return each way's misfit, or nothing if quotes settle it or all ways count alike."""
    if not document.spans or any(span.quote is not None for span in document.spans):
        return {}
    if len(candidates := possible_units(document.text)) == 1:
        return {}
    misfits = {units: measure_misfit(document, units) for units in candidates}
    rules = {rule for units in candidates for rule in units}
    return {units: misfits[tuple(r for r in units if r in rules)] for units in possible_units()}
