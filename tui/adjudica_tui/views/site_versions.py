"""The versions of a site, laid out so that their differences stand out."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from textual.content import Content

from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.link import spans_among
from adjudica.model.span import Span
from adjudica.session.records import Item
from adjudica.tasks.curation.event_kind import EventCuration, describe_filler, event_of
from adjudica.tasks.curation.kind import Site
from adjudica.tasks.curation.structure import has_structure
from adjudica_tui.views.site_blocks import elide, version_blocks, words_before
from adjudica_tui.views.view import PRIMARY_MARK
from adjudica_tui.widgets.bars import plain
from adjudica_tui.widgets.excerpt import WrappedText

_SIGN, _ODD_LABEL = "bold $text-accent", "bold reverse $text-warning"
_RUN_LENGTHS = (10_000, 72, 60, 50, 42, 36, 30, 25)
"""How far a run of words between two edges may be shortened, step by step."""


EventPart = Trigger | Argument
VersionColumn = list[Content]
"""One cell for each version."""


def version_lines(item: Item[Site], heads: Sequence[Content], width: int) -> list[Content]:
    """Return the versions, each behind its head.

    Plain spans stand word under word if a line holds them. Any other version is a block of lines.
    """
    versions, room = item.content.versions, width - max(head.cell_length for head in heads)
    if not has_structure(item.content.annotations):
        for longest in _RUN_LENGTHS:
            columns = list(_columns(item, longest))
            if sum(map(_width, columns)) <= room:
                rows = (
                    Content("").join(c[index].truncate(_width(c), pad=True) for c in columns)
                    if version
                    else plain("no span", "italic")
                    for index, version in enumerate(versions)
                )
                return [head + row.rstrip() for head, row in zip(heads, rows, strict=True)]
    return version_blocks(versions, heads, item.text, item.content.offset, width)


def _columns(item: Item[Site], longest: int) -> Iterator[VersionColumn]:
    versions, offset = [*map(spans_among, item.content.versions)], item.content.offset
    spans = {span for version in versions for span in version}
    has_rival = {a for a in spans for b in spans if a.ranges == b.ranges and a.label != b.label}
    cuts = sorted({edge for span in spans for part in span.ranges for edge in part})
    for start, end in pairwise(cuts):
        yield [_opening_signs(version, start) for version in versions]
        text = elide(item.text[start - offset : end - offset], longest)
        inside = [any(a <= start < b for span in v for a, b in span.ranges) for v in versions]
        style = "bold" if all(inside) else PRIMARY_MARK
        yield [plain(text, style if marked else "dim") for marked in inside]
        yield [_closing_signs(version, end, has_rival) for version in versions]


def _opening_signs(version: Sequence[Span], at: int) -> Content:
    signs = ("~" if n else "[" for s in version for n, (a, _) in enumerate(s.ranges) if a == at)
    return plain("".join(signs), _SIGN)


def _closing_signs(version: Sequence[Span], at: int, has_rival: set[Span]) -> Content:
    signs = []
    for span in sorted(version, key=lambda span: -span.extent[0]):
        if span.extent[1] == at:
            label = plain(span.label, _ODD_LABEL if span in has_rival else "$text-accent")
            signs += [plain("]", _SIGN), label]
        elif any(end == at for _, end in span.ranges):
            signs.append(plain("~", _SIGN))
    return Content("").join(signs)


def _width(column: VersionColumn) -> int:
    return max(cell.cell_length for cell in column)


def event_version_lines(
    kind: EventCuration, item: Item[Site], heads: Sequence[Content], width: int
) -> list[Content]:
    """Return the versions of events, each behind its head, with their differences underlined."""
    versions = [[*map(event_of, version)] for version in item.content.versions]
    filled, lines = [version for version in versions if version], []
    for head, version in zip(heads, versions, strict=True):
        room = width - head.cell_length
        rows = [line for event in version for line in _event_lines(kind, item, event, filled, room)]
        first, *rest = rows or [plain(kind.coding.worded("no event"), "italic")]
        lines += [head + first, *(line.pad_left(head.cell_length) for line in rest)]
    return lines


def _event_lines(
    kind: EventCuration,
    item: Item[Site],
    event: Event,
    versions: Sequence[Sequence[Event]],
    width: int,
) -> Iterator[Content]:
    """Yield an event's type, then its parts, as many to a line as fit whole."""
    claim = event.type, event.modifiers
    is_common = all(any((e.type, e.modifiers) == claim for e in version) for version in versions)
    name = " · ".join([kind.coding.named(event.type), *event.modifiers])
    style = "bold" if is_common else PRIMARY_MARK
    if event.is_triple:
        subject, object_ = (_part_cell(kind, item, part, versions, False) for part in event.parts)
        line = Content(" ").join([subject, plain(f"«{name}»", style), object_])
        yield from WrappedText(line, width).first()
        return
    yield from WrappedText(plain(name, style), width).first()
    rows: list[Content] = []
    for part in event.parts:
        cell = _part_cell(kind, item, part, versions)
        if rows and rows[-1].cell_length + 3 + cell.cell_length <= width - 2:
            cell = rows.pop() + "   " + cell
        rows.append(cell)
    yield from (line.pad_left(2) for row in rows for line in WrappedText(row, width - 2).first())


def _part_cell(
    kind: EventCuration,
    item: Item[Site],
    part: EventPart,
    versions: Sequence[Sequence[Event]],
    with_role: bool = True,
) -> Content:
    text = kind.reading(item).text
    parts = [[other for event in version for other in event.parts] for version in versions]
    role, words = (
        (part.role, describe_filler(part, text))
        if isinstance(part, Argument)
        else ("trigger", part.text)
    )
    is_common = all(part in version_parts for version_parts in parts)
    shown = plain(f"{role} " * with_role, "$text-accent") + plain(
        words, "bold" if is_common else PRIMARY_MARK
    )
    others = {span for version_parts in parts for other in version_parts for span in _spans(other)}
    for span in _spans(part):
        if any(other != span and other.words(text) == span.words(text) for other in others):
            shown += plain(f" ({words_before(text, span.extent[0])})", "dim")
    return shown


def _spans(part: EventPart) -> list[Span]:
    return [*filter(None, [part.span, part.antecedent if isinstance(part, Argument) else None])]
