"""Turning a file's offsets into code points, checked against the text and the file's quotes."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from adjudica.base.errors import InputError
from adjudica.base.text import counted, shorten
from adjudica.io.common.spans import RawSpan, SpanContext
from adjudica.model.span import Range

BOM = "\ufeff"
WORD = re.compile(rf"[^\s{BOM}]+")
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
"""A line with its end. `splitlines` would also cut at separators that a text may hold."""
ACCENT = "[\u0300-\u036f]"
"""One that is stored apart from its letter."""
_ASTRAL = "[\U00010000-\U0010ffff]"

Counting = tuple[tuple[str, int], ...]
"""Patterns of the characters that a tool does not count as one, and what it counts them as."""

CODE_POINTS: Counting = ()
UTF_16: Counting = ((_ASTRAL, 2),)
BROWSER: Counting = (*UTF_16, ("\r(?=\n)", 0))


class Placement(NamedTuple):
    marks: list[RawSpan]
    faults: list[tuple[RawSpan, str]]


def placed(
    text: str, marks: Sequence[RawSpan], path: Path, counting: Counting = CODE_POINTS
) -> list[RawSpan]:
    """All of the marks or none: a tool writes no bad offset, so one means that the text changed."""
    placement = best_placement(text, marks, counting)
    for mark, fault in placement.faults:
        raise InputError(
            fault,
            path=path,
            line=mark.line,
            remedy="Check that this is the text that was annotated, and export it again.",
        )
    return placement.marks


def best_placement(
    text: str, marks: Sequence[RawSpan], counting: Counting = CODE_POINTS
) -> Placement:
    """Count as the format says, unless the quotes prove that the tool counted another way."""
    best = _place(text, marks, counting)
    if any(mark.quote is not None for mark, _ in best.faults):
        others = (_place(text, marks, other) for other in countings(text))
        return min(best, *others, key=lambda placement: len(placement.faults))
    return best


def tidy_ranges(mark: RawSpan, text: str) -> list[Range]:
    """In text order, joined where they touch, and without white space at their ends."""
    ranges: list[Range] = []
    for start, end in sorted(mark.ranges):
        piece = text[start:end].replace(BOM, " ")
        start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
        if start >= end:
            continue
        if ranges and start <= ranges[-1][1]:
            before = ranges.pop()
            start, end = min(start, before[0]), max(end, before[1])
        ranges.append((start, end))
    return ranges


def utf_16(text: str) -> Callable[[int], int]:
    """From a code point's offset to the one that Java counts."""
    wide = [match.start() for match in re.finditer(_ASTRAL, text)]
    return lambda point: point + bisect_left(wide, point)


def countings(text: str | None = None) -> list[Counting]:
    """The ways that differ on this text, or with none all of them. Code points come first.

    Browsers count UTF-16 units, and line ends, a BOM or accents change as files are passed on.
    """
    line_ends = [("\r(?=\n)", 0), ("(?<!\r)\n", 2)]
    choices = ([(_ASTRAL, 2)], [(f"^{BOM}", 0)], line_ends, [(ACCENT, 0)])
    possible = [
        [None, *(rule for rule in rules if text is None or re.search(rule[0], text))]
        for rules in choices
    ]
    return [tuple(rule for rule in rules if rule) for rules in product(*possible)]


def _positions(text: str, counting: Counting) -> Sequence[int]:
    """The code point at each offset."""
    widths = {m.start(): width for pattern, width in counting for m in re.finditer(pattern, text)}
    points = range(len(text) + 1)
    return [point for point in points for _ in range(widths.get(point, 1))] if widths else points


def _place(text: str, marks: Sequence[RawSpan], counting: Counting) -> Placement:
    positions = _positions(text, counting)
    placement = Placement([], [])
    for mark in marks:
        if not all(0 <= start <= end < len(positions) for start, end in mark.ranges):
            fault = f"Offsets {_offsets(mark)} are no part of a text of {len(text):,} characters."
            placement.faults.append((mark, fault))
            continue
        ranges = [(positions[start], positions[end]) for start, end in mark.ranges]
        if mark.quote is not None:
            found = " ".join([text[start:end] for start, end in ranges])
            if found != mark.quote and _bare(found) != _bare(mark.quote):
                actual, stated = shorten(found), shorten(mark.quote)
                fault = f"The text at {_offsets(mark)} is {actual!r}, not {stated!r}."
                placement.faults.append((mark, fault))
                continue
        placement.marks.append(RawSpan(ranges, mark.label, mark.line, None, mark.layer))
    return placement


def _bare(quote: str) -> str:
    """Tools replace or escape the line breaks in a quote."""
    return re.sub(rf"\\[nr]|[\s{BOM}]", "", unicodedata.normalize("NFC", quote))


def _offsets(mark: RawSpan) -> str:
    return ", ".join(f"{start} to {end}" for start, end in mark.ranges)


# Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese put no space between words, and Korean
# none before a particle.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\uff66-\uffdc\U00020000-\U0003ffff"
_IN_WORD = re.compile(rf"(?<=[^\W\d_{_UNSPACED}])[^\W\d_{_UNSPACED}]|(?<=\d)\d|{ACCENT}")


class MarkedText(NamedTuple):
    """A document's marks, as the file counts them."""

    text: str
    marks: Sequence[RawSpan]


class Misfit(NamedTuple):
    """How badly marks sit on a text, worst sign first."""

    faults: int
    cuts: int
    blanks: int
    """Edges on white space. People do select some, so this only breaks a tie."""


def cuts(text: str, mark: RawSpan) -> int:
    """How many of its edges are inside a word."""
    return sum(1 for part in mark.ranges for edge in part if _IN_WORD.match(text, edge))


def misfit(work: MarkedText, counting: Counting) -> Misfit:
    marks, faults = best_placement(work.text, work.marks, counting)
    pieces = [work.text[start:end] for mark in marks for start, end in mark.ranges]
    blanks = sum(piece[:1].isspace() + piece[-1:].isspace() for piece in pieces)
    return Misfit(len(faults), sum(cuts(work.text, mark) for mark in marks), blanks)


def placed_by_edges(
    works: Sequence[MarkedText], usual: Counting, path: Path, context: SpanContext
) -> list[list[RawSpan]]:
    """Count each document of a file in the way that cuts the fewest words.

    A browser and a script that imports spans count differently, and one file may hold both. Where
    a document does not tell, the whole file does, and else the tool's `usual` way holds.
    """
    misfits = [_misfits(work) for work in works]
    totals = {
        way: [sum(column) for column in zip(*(own[way] for own in misfits if own), strict=True)]
        for way in countings()
    }
    result, moved = [], 0
    for work, own in zip(works, misfits, strict=True):
        way = min(own, key=lambda w: (own[w][:2], totals[w], w != usual), default=())
        result.append(marks := placed(work.text, work.marks, path, way))
        moved += bool(own) and [m.ranges for m in marks] != [m.ranges for m in work.marks]
    if moved:
        context.warn(
            "guessed-offsets",
            f"{path}: in {counted(moved, 'document')} the offsets count emoji, accents or line "
            "ends their own way. With no quotes to check, they are read as word edges suggest.",
        )
    return result


def _misfits(work: MarkedText) -> dict[Counting, Misfit]:
    """None if quotes settle it, or if all ways count this text alike."""
    if not work.marks or any(mark.quote is not None for mark in work.marks):
        return {}
    own = {way: misfit(work, way) for way in ways} if (ways := countings(work.text))[1:] else {}
    rules = {rule for way in own for rule in way}
    return {way: own[tuple(r for r in way if r in rules)] for way in countings() if own}
