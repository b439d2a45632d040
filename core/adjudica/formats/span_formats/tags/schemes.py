"""Spans as a tag on each token: IOB1, IOB2, IOBES, BILOU, and the bare letters."""

import re
from collections.abc import Collection, Iterable, Sequence
from enum import Enum
from itertools import compress, count

from adjudica.formats.shared.sheets import TokenSpan

OUTSIDE = "O"
_TAG = re.compile(r"O|[BIESLU](?:-\S.*)?")


class TagScheme(Enum):
    """The letters of a span's first and last token, and of its only one."""

    IOB1 = "III"
    IOB2 = "BIB"
    IOBES = "BES"
    BILOU = "BLU"


def is_tag(cell: str) -> bool:
    return _TAG.fullmatch(cell) is not None


def decoded(tags: Sequence[str], breaks: Collection[int]) -> tuple[list[TokenSpan], int]:
    """The spans, and how many open with a tag that continues. `breaks` are sentences' starts."""
    runs: list[TokenSpan] = []
    parts = {tag: (tag[0] in "IEL", tag[0] in "BI", tag[2:]) for tag in set(tags)}
    strays, start, stop, label, is_open = 0, 0, 0, "", False
    for place in compress(count(), map(OUTSIDE.__ne__, tags)):
        continues, stays_open, own = parts[tags[place]]
        if not (continues and is_open and place == stop and own == label and place not in breaks):
            if stop:
                runs.append(TokenSpan(start, stop, label))
            start, label = place, own
            strays += continues
        stop, is_open = place + 1, stays_open
    if stop:
        runs.append(TokenSpan(start, stop, label))
    return runs, strays


def span_count(cells: Iterable[str]) -> int:
    """Of a column that is not read, and so may hold anything."""
    cells = list(cells)
    tags = {cell: tag if is_tag(tag := cell.strip()) else OUTSIDE for cell in set(cells)}
    return len(decoded(list(map(tags.__getitem__, cells)), ())[0])


def scheme_of(tags: Sequence[str]) -> TagScheme | None:
    """None if no token is in a span."""
    letters = {tag[0] for tag in set(tags)} - {OUTSIDE}
    if letters & {"L", "U"}:
        return TagScheme.BILOU
    if letters & {"E", "S"}:
        return TagScheme.IOBES
    pairs = zip([OUTSIDE, *tags], tags, strict=False)
    opening = {tag[0] for last, tag in pairs if last == OUTSIDE or last[1:] != tag[1:]}
    if "B" in opening:
        return TagScheme.IOB2
    return TagScheme.IOB1 if letters else None


def encoded(
    runs: Sequence[TokenSpan], size: int, scheme: TagScheme, breaks: Collection[int]
) -> list[str]:
    """The runs must be in order, and apart."""
    tags = [OUTSIDE] * size
    first, last, only = scheme.value
    for start, stop, label in runs:
        ending = f"-{label}" if label else ""
        tags[start:stop] = [f"I{ending}"] * (stop - start)
        tags[stop - 1] = last + ending
        tags[start] = (only if stop - start == 1 else first) + ending
        if scheme is TagScheme.IOB1 and start and start not in breaks:
            tags[start] = (
                f"B{ending}" if tags[start - 1] in (f"I{ending}", f"B{ending}") else tags[start]
            )
    return tags
