"""brat refuses a fragment with a line break in it. It is cut there, and a comment undoes that."""

import re
from collections.abc import Iterable, Sequence

from adjudica.formats.shared.sheets import RawSpan
from adjudica.model.span import Range

RANGES = r"\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*"
UNCUT = re.compile(rf"#\S*\tUncut (T\S*)\t({RANGES})\s*")
_ON_ONE_LINE = re.compile(r"\S(?:[^\n\v\f\r\x1c-\x1e\x85\u2028\u2029]*\S)?")


def ranges_of(offsets: str) -> list[Range]:
    return [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]


def offsets_of(ranges: Iterable[Range]) -> str:
    return ";".join(f"{start} {end}" for start, end in ranges)


def cut(ranges: Iterable[Range], text: str) -> list[Range]:
    return [part.span() for each in ranges for part in _ON_ONE_LINE.finditer(text, *each)]


def uncut(marks: Sequence[RawSpan], lines: Sequence[str], text: str) -> list[RawSpan]:
    """A comment no longer counts once its span has been moved in brat."""
    comments = {m[1]: ranges_of(m[2]) for m in map(UNCUT.fullmatch, lines) if m}
    whole = (comments.get(lines[(mark.line or 1) - 1].partition("\t")[0]) for mark in marks)
    return [
        mark._replace(ranges=ranges) if ranges and cut(ranges, text) == mark.ranges else mark
        for mark, ranges in zip(marks, whole, strict=True)
    ]
