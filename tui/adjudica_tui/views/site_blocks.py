"""Versions that need several lines, each as a block of its own with its differences marked."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from textual.content import Content

from adjudica.model.link import Annotation, End, Link, links_among, spans_among
from adjudica.model.span import Span
from adjudica.tasks.curation.kind import Version
from adjudica.tasks.curation.rows import attribute_names
from adjudica.tasks.curation.structure import spans_of
from adjudica_tui.views.view import PRIMARY_MARK
from adjudica_tui.widgets.bars import plain
from adjudica_tui.widgets.excerpt import WrappedText

_NAME, _SIGN = "$text-accent", "bold $text-warning"
_DIFFERS, _SAME = plain("≠ ", _SIGN), Content("  ")
_RUN_LENGTHS = (10_000, 64, 52, 42, 34, 28, 22)
_LONGEST_WORD = 16
_WORDS_BEFORE = 2


class _Row(NamedTuple):
    """One line of a version: a span, the head of a link, or one of its further ends."""

    span: Span
    name: str
    """The span's label, the link's label, or the end's role."""
    details: tuple[str, ...]
    link: Link | None = None
    is_end: bool = False

    @property
    def is_slot(self) -> bool:
        return self.is_end and self.link is not None and self.link.kind == "event"

    @property
    def has_label(self) -> bool:
        return bool(self.details) and self.details[0].startswith("(")

    @property
    def claim(self) -> tuple[object, ...]:
        return self.span.ranges, self.name, self.details

    def is_rival(self, other: "_Row") -> bool:
        """Say whether another version's row is of the same thing."""
        if self.is_end != other.is_end:
            return False
        if self.is_end and self.link and other.link:
            is_one_end = not self.is_slot and self.span.overlaps(other.span)
            return is_one_end or self.link.spans[0].overlaps(other.link.spans[0])
        # Two relations that end alike are rivals, although they start from different spans.
        ends = [
            row.link.spans[-1] for row in (self, other) if row.link and row.link.kind != "event"
        ]
        return self.span.overlaps(other.span) or (len(ends) == 2 and ends[0].overlaps(ends[1]))


def version_blocks(
    versions: Sequence[Version], heads: Sequence[Content], text: str, offset: int, width: int
) -> list[Content]:
    """Return a block of lines behind each head. `text` starts at `offset` in the document.

    Versions beyond the last head are not shown, and only serve for comparison.
    """
    rows = _without_common_label([[*_rows(version)] for version in versions])
    shown = [row for own in rows[: len(heads)] for row in own]
    column = min(max((len(row.name) + 2 * row.is_end for row in shown), default=0), width // 3)
    layout = _Layout(rows, text, offset, column)
    lines = []
    for head, own in zip(heads, rows, strict=False):
        room = width - head.cell_length
        block = [line for row in own for line in layout.lines(row, own, room)]
        first, *rest = block or [_SAME + plain(_nothing(versions), "italic")]
        lines += [head + first, *(line.pad_left(head.cell_length) for line in rest)]
    return lines


def _nothing(versions: Sequence[Version]) -> str:
    return "no span" if any(map(spans_among, versions)) or not any(versions) else "no link"


def _rows(version: Version) -> Iterator[_Row]:
    links = links_among(version)
    linked = {end.target for link in links for end in link.ends}
    members: list[Annotation] = [*links, *(s for s in spans_among(version) if s not in linked)]
    for member in sorted(members, key=lambda member: spans_of(member)[0]):
        names = attribute_names(member.attributes)
        if not isinstance(member, Link):
            yield _Row(member, member.label, tuple(names))
            continue
        first, *others = member.ends
        details = (*_end_details(first, member.label), *names)
        yield _Row(member.spans[0], member.label or member.kind, details, member)
        for end in others:
            role = _role(member, end)
            yield _Row(spans_of(end.target)[0], role, _end_details(end, role), member, is_end=True)


def _without_common_label(rows: list[list[_Row]]) -> list[list[_Row]]:
    """Leave out a label that the slots of all events have, such as Argument."""
    slots = {row for own in rows for row in own if row.is_slot}
    if len({row.details[:1] for row in slots}) != 1 or not all(r.has_label for r in slots):
        return rows
    return [[r._replace(details=r.details[1:]) if r in slots else r for r in own] for own in rows]


def _role(link: Link, end: End) -> str:
    if link.kind == "event":
        return end.role or end.feature
    step = link.ends[0].role if link.kind == "chain" else ""
    return f"→ {step}".strip()


def _end_details(end: End, name: str) -> tuple[str, ...]:
    """Return an end's own label, unless its row has that name, and its attributes."""
    target = end.target
    label = f"{target.label} {target.kind}" if isinstance(target, Link) else target.label
    attributes = () if isinstance(target, Link) else attribute_names(target.attributes)
    return (*[f"({label})"] * (label not in ("", name)), *attributes)


class _Layout:
    """Draws rows, each compared with its rivals in the other versions."""

    def __init__(self, rows: Sequence[Sequence[_Row]], text: str, offset: int, column: int) -> None:
        self._versions = [own for own in rows if own]
        self._text, self._offset, self._column = text, offset, column

    def lines(self, row: _Row, own: Sequence[_Row], width: int) -> Iterator[Content]:
        """Yield a row on one line if its words can be shortened so far, or else on several."""
        rivals = [self._rival(row, other) for other in self._versions if other is not own]
        present = [rival for rival in rivals if rival]
        differs = any(rival is None or rival.claim != row.claim for rival in rivals)
        is_common = all(rival and rival.name == row.name for rival in rivals)
        name = plain("  " * row.is_end) + plain(row.name, _NAME if is_common else PRIMARY_MARK)
        name += " " * (max(self._column - name.cell_length, 0) + 1)
        details = [
            plain(detail, "dim") if all(detail in r.details for r in present) else _marked(detail)
            for detail in row.details
        ]
        if any(self._is_elsewhere(row.span, rival.span) for rival in present):
            details.append(
                plain(words_before(self._text, row.span.extent[0] - self._offset), "dim")
            )
        room = max(width - name.cell_length - 2, 8)
        for longest in _RUN_LENGTHS:
            body = Content(" ").join([self._quote(row.span, present, longest), *details])
            if body.cell_length <= room:
                break
        for number, line in enumerate(WrappedText(body, room).first()):
            start = Content(" " * name.cell_length) if number else name
            yield (_DIFFERS if differs else _SAME) + start + line

    @staticmethod
    def _rival(row: _Row, others: Sequence[_Row]) -> _Row | None:
        """Return the row of another version that is most like this one, if any is of its thing."""

        def likeness(other: _Row) -> tuple[bool, ...]:
            is_near = other.span.overlaps(row.span)
            is_same = other.span.ranges == row.span.ranges
            return other.claim == row.claim, is_near and other.name == row.name, is_same, is_near

        rivals = (o for o in others if row.is_rival(o))
        alike = (o for o in rivals if o.name == row.name or o.span.overlaps(row.span))
        return max(alike, key=likeness, default=None)

    def _quote(self, span: Span, rivals: Sequence[_Row], longest: int) -> Content:
        """Return a span's words, with those that a rival lacks between « and »."""
        others = [rival.span for rival in rivals]
        cuts = {edge for other in others for part in other.ranges for edge in part}
        parts = []
        for first, last in span.ranges:
            runs: list[tuple[int, int, bool]] = []
            for a, b in pairwise(sorted({first, last, *(at for at in cuts if first < at < last)})):
                is_shared = all(other.overlaps(Span(((a, b),))) for other in others)
                start = runs.pop()[0] if runs and runs[-1][2] == is_shared else a
                runs.append((start, b, is_shared))
            parts.append(Content("").join(self._run(*run, longest) for run in runs))
        return plain("[", _NAME) + plain(" ~ ", _NAME).join(parts) + plain("]", _NAME)

    def _run(self, start: int, end: int, is_shared: bool, longest: int) -> Content:
        words = elide(self._words(Span(((start, end),))), longest)
        return plain(words, "bold") if is_shared else _marked(words)

    def _words(self, span: Span) -> str:
        ranges = ((a - self._offset, b - self._offset) for a, b in span.ranges)
        return " ".join(self._text[max(a, 0) : max(b, 0)] for a, b in ranges).replace("\n", " ")

    def _is_elsewhere(self, span: Span, other: Span) -> bool:
        """Say whether two spans have the same words in different places."""
        return span.ranges != other.ranges and self._words(span) == self._words(other)


def _marked(words: str) -> Content:
    """Return words that another version lacks, with signs for those who see no style."""
    return plain("«", _SIGN) + plain(words, PRIMARY_MARK) + plain("»", _SIGN)


def words_before(text: str, at: int) -> str:
    """Return the context that tells the same words in two places apart."""
    before = text[max(at - 60, 0) : at].split()[-_WORDS_BEFORE:]
    return f"after “{' '.join(before)}”" if before else "at the start"


def elide(text: str, longest: int) -> str:
    """Cut out the middle of a text. Its first and last words stay whole, unless very long."""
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
