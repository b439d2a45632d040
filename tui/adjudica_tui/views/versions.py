"""A site's versions, one under another, with the same words in the same columns."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from textual.content import Content

from adjudica.model.span import Span
from adjudica.session.items import Item
from adjudica.tasks.curation.kind import Site, Version
from adjudica_tui.views.view import FIRST
from adjudica_tui.widgets.bars import plain
from adjudica_tui.widgets.lines import Lines

_SIGN, _ODD_LABEL = "bold $text-accent", "bold reverse $text-warning"
_RUNS = (10_000, 72, 60, 50, 42, 36, 30, 25, 21, 17)
"""How far a run of words between two edges may be shortened, step by step."""
_LONGEST_WORD = 16

VersionColumn = list[Content]
"""A cell for each version."""


def version_lines(item: Item[Site], heads: Sequence[Content], width: int) -> list[Content]:
    """Where a line cannot hold them, they go on together in another band."""
    versions, room = item.content.versions, width - max(head.cell_length for head in heads)
    for longest in _RUNS:
        columns = list(_columns(item, longest))
        if sum(map(_width, columns)) <= room:
            break
    lines: list[Content] = []
    for number, band in enumerate(_bands(columns, room)):
        lines += [Content()] * bool(number)
        for place, head in enumerate(heads):
            if versions[place]:
                cells = (column[place].truncate(_width(column), pad=True) for column in band)
                lines += (head + line for line in Lines(Content("").join(cells), room).first())
            elif not number:
                lines.append(head + plain("no span", "italic"))
    return lines


def _columns(item: Item[Site], longest: int) -> Iterator[VersionColumn]:
    versions, offset = item.content.versions, item.content.offset
    spans = {span for version in versions for span in version}
    has_rival = {a for a in spans for b in spans if a.ranges == b.ranges and a.label != b.label}
    cuts = sorted({edge for span in spans for part in span.ranges for edge in part})
    for start, end in pairwise(cuts):
        yield [_opening(version, start) for version in versions]
        text = _shortened(item.text[start - offset : end - offset], longest)
        inside = [any(a <= start < b for span in v for a, b in span.ranges) for v in versions]
        style = "bold" if all(inside) else FIRST
        yield [plain(text, style if marked else "dim") for marked in inside]
        yield [_closing(version, end, has_rival) for version in versions]


def _opening(version: Version, at: int) -> Content:
    signs = ("~" if n else "[" for s in version for n, (a, _) in enumerate(s.ranges) if a == at)
    return plain("".join(signs), _SIGN)


def _closing(version: Version, at: int, has_rival: set[Span]) -> Content:
    signs = []
    for span in sorted(version, key=lambda span: -span.extent[0]):
        if span.extent[1] == at:
            label = plain(span.label, _ODD_LABEL if span in has_rival else "$text-accent")
            signs += [plain("]", _SIGN), label]
        elif any(end == at for _, end in span.ranges):
            signs.append(plain("~", _SIGN))
    return Content("").join(signs)


def _shortened(text: str, longest: int) -> str:
    """Its first and last words stay whole, unless they are very long."""
    if len(text) <= longest:
        return text
    half = (longest - 3) // 2
    most = max(half, _LONGEST_WORD)
    spaces = [at for at in range(1, len(text) - 1) if text[at] == " "]
    head = max((at for at in spaces if at <= half), default=min([*spaces[:1], most]))
    ends = [len(text) - at - 1 for at in spaces]
    tail = max((size for size in ends if size <= half), default=min([*ends[-1:], most]))
    if len(text) <= head + tail + 3:
        return text
    return f"{text[:head]} … {text[-tail:]}"


def _width(column: VersionColumn) -> int:
    return max(cell.cell_length for cell in column)


def _bands(columns: Sequence[VersionColumn], room: int) -> list[list[VersionColumn]]:
    """A run of words stays with the signs on either side of it."""
    bands: list[list[VersionColumn]] = []
    for place in range(0, len(columns), 3):
        run = columns[place : place + 3]
        if not bands or sum(map(_width, [*bands[-1], *run])) > room:
            bands.append([])
        bands[-1] += run
    return bands
