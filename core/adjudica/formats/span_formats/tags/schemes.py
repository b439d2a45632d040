"""Spans as a tag on each token: IOB1, IOB2, IOBES, BILOU, and the bare letters."""

import re
from collections.abc import Collection, Iterable, Sequence
from enum import Enum
from itertools import compress, count

from adjudica.formats.shared.sheets import Run

OUTSIDE = "O"
_TAG = re.compile(r"O|[BIESLU](?:-\S.*)?")


class Scheme(Enum):
    """The letters of a span's first and last token, and of its only one."""

    IOB1 = "III"
    IOB2 = "BIB"
    IOBES = "BES"
    BILOU = "BLU"


def is_tag(cell: str) -> bool:
    return _TAG.fullmatch(cell) is not None


def decoded(tags: Sequence[str], breaks: Collection[int]) -> tuple[list[Run], int]:
    """The spans, and how many open with a tag that continues. `breaks` are sentences' starts."""
    runs: list[Run] = []
    parts = {tag: (tag[0] in "IEL", tag[0] in "BI", tag[2:]) for tag in set(tags)}
    strays, start, stop, label, is_open = 0, 0, 0, "", False
    for place in compress(count(), map(OUTSIDE.__ne__, tags)):
        continues, stays_open, own = parts[tags[place]]
        if not (continues and is_open and place == stop and own == label and place not in breaks):
            if stop:
                runs.append(Run(start, stop, label))
            start, label = place, own
            strays += continues
        stop, is_open = place + 1, stays_open
    if stop:
        runs.append(Run(start, stop, label))
    return runs, strays


def span_count(cells: Iterable[str]) -> int:
    """Of a column that is not read, and so may hold anything."""
    cells = list(cells)
    tags = {cell: tag if is_tag(tag := cell.strip()) else OUTSIDE for cell in set(cells)}
    return len(decoded(list(map(tags.__getitem__, cells)), ())[0])


def scheme_of(tags: Sequence[str]) -> Scheme | None:
    """None if no token is in a span."""
    letters = {tag[0] for tag in set(tags)} - {OUTSIDE}
    if letters & {"L", "U"}:
        return Scheme.BILOU
    if letters & {"E", "S"}:
        return Scheme.IOBES
    pairs = zip([OUTSIDE, *tags], tags, strict=False)
    opening = {tag[0] for last, tag in pairs if last == OUTSIDE or last[1:] != tag[1:]}
    if "B" in opening:
        return Scheme.IOB2
    return Scheme.IOB1 if letters else None


def encoded(runs: Sequence[Run], size: int, scheme: Scheme, breaks: Collection[int]) -> list[str]:
    """The runs must be in order, and apart."""
    tags = [OUTSIDE] * size
    first, last, only = scheme.value
    for start, stop, label in runs:
        ending = f"-{label}" if label else ""
        tags[start:stop] = [f"I{ending}"] * (stop - start)
        tags[stop - 1] = last + ending
        tags[start] = (only if stop - start == 1 else first) + ending
        if scheme is Scheme.IOB1 and start and start not in breaks:
            tags[start] = (
                f"B{ending}" if tags[start - 1] in (f"I{ending}", f"B{ending}") else tags[start]
            )
    return tags
