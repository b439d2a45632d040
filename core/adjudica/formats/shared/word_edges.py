"""What the edges of words say of offsets that come with no quote to check."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from adjudica.base.text import counted
from adjudica.formats.shared.offsets import ACCENT, Counting, best_placement, countings, placed
from adjudica.formats.shared.sheets import RawSpan, SpanContext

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
        context.notices.append(
            f"{path}: in {counted(moved, 'document')} the offsets count emoji, accents or line "
            "ends their own way. With no quotes to check, they are read as word edges suggest."
        )
    return result


def _misfits(work: MarkedText) -> dict[Counting, Misfit]:
    """None if quotes settle it, or if all ways count this text alike."""
    if not work.marks or any(mark.quote is not None for mark in work.marks):
        return {}
    own = {way: misfit(work, way) for way in ways} if (ways := countings(work.text))[1:] else {}
    rules = {rule for way in own for rule in way}
    return {way: own[tuple(r for r in way if r in rules)] for way in countings() if own}
