"""A window on a text of any length, with its spans ruled. Words are chosen by tag or by mouse."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from rich.cells import cell_len
from textual import events
from textual.content import Content
from textual.content import Span as Styled

from adjudica.base.text import printable, printable_lines
from adjudica.model.span import Range, Span
from adjudica.session.judging.editor import word_at, words_in
from adjudica_tui.widgets.excerpt import line_starts
from adjudica_tui.widgets.rows import WrappedRows

_LETTERS = "asdfghjklqwertyuiopzxcvbnm"
_TAGS = [*map("".join, product(_LETTERS, repeat=2))]
_SHORT_TAGS = [*_LETTERS[:19], *(tag for tag in _TAGS if tag[0] in _LETTERS[19:])]
"""Tags of one letter for the nearest words, and two for the rest. None begins another."""
_LEAD = 3
"""Rows of text kept above what is brought into sight."""
_BAR_ROWS = 4
"""The rows of the bars, by which the size is guessed for keys that come before the first layout."""


class RuleStyle(NamedTuple):
    """How a span is drawn. Each style has its own characters, for those who see no colour."""

    rule: str
    """The characters of the rule's start, middle and end."""
    rule_style: str
    words: str


SETTLED = RuleStyle("└─┘", "$text-success", "underline")
SELECTED = RuleStyle("╚═╝", "bold $text-warning", "bold reverse $text-warning")
ASKED = RuleStyle("^^^", "bold $text-warning", "bold reverse $text-warning")
OPEN = RuleStyle("???", "$text-primary", "italic $text-primary")
FILLED = RuleStyle("└─┘", "$text-success", "bold reverse $text-success")
MARKED = RuleStyle("", "", "underline $text-success")
"""A style with no rule, for where there are too many spans to rule them all."""
_GAP = "~"
_TAG, _TOUCHING_TAG = "bold reverse $text-accent", "bold underline $text-accent"


class RuledSpan(NamedTuple):
    """A span with the style to draw it in."""

    span: Span
    style: RuleStyle


class RuledText:
    """A wrapped text that draws rules under its spans.

    Offsets count in the document, in which the text starts at `offset`.
    """

    def __init__(self, text: str, width: int, offset: int = 0) -> None:
        self.width, self._offset = width, offset
        self._text = printable_lines(text)
        # The space at which a line breaks keeps a column, as a span may end on it.
        self._starts = [*line_starts(self._text, max(width - 1, 1)), len(text)]

    def __len__(self) -> int:
        return len(self._starts) - 1

    def row_of(self, offset: int) -> int:
        return max(0, min(bisect_right(self._starts, offset - self._offset), len(self)) - 1)

    def extent(self, row: int) -> Range:
        return self._starts[row] + self._offset, self._starts[row + 1] + self._offset

    def offset_at(self, row: int, column: int) -> int | None:
        line = self._line(row)
        reaching = (n for n in range(len(line)) if cell_len(line[: n + 1]) > column)
        return next((self.extent(row)[0] + n for n in reaching), None)

    def lines(self, row: int, marks: Iterable[RuledSpan]) -> list[Content]:
        """Return a row of the text, and under it the rules of the spans that have an edge in it."""
        line, (start, end) = self._line(row), self.extent(row)
        styles, rules = [], []
        for span, style in marks:
            for a, b in span.ranges:
                if a < end and b > start:
                    left, right = max(a, start) - start, min(b, end) - start
                    styles.append(Styled(left, right, style.words))
                    if style.rule and (a >= start or b <= end):
                        ends = _rule_characters(span, style, (a, b), (start, end))
                        rules.append(
                            (*self._rule(line, (left, right), ends, span.label), style.rule_style)
                        )
        return [Content(line, styles), *_pack_rules(rules)]

    def tags(self, row: int, tags: Mapping[int, str]) -> Content:
        """Return a line with a few letters under some offsets of a row.

        Where tags touch, every other one is in capitals.
        """
        line, (start, end) = self._line(row), self.extent(row)
        placed: list[tuple[int, str, str]] = []
        reach = -1
        for at in (at for at in tags if start <= at < end):
            column, tag = max(cell_len(line[: at - start]), reach), tags[at]
            touches = column == reach and placed[-1][2] == _TAG
            placed.append((column, tag.upper(), _TOUCHING_TAG) if touches else (column, tag, _TAG))
            reach = column + len(tag)
        return next(_pack_rules(placed), Content())

    def _line(self, row: int) -> str:
        return self._text[self._starts[row] : self._starts[row + 1]].replace("\n", " ")

    def _rule(self, line: str, part: Range, signs: str, label: str) -> tuple[int, str]:
        column, size = cell_len(line[: part[0]]), cell_len(line[part[0] : part[1]])
        (first, middle, last), label = tuple(signs), printable(label)
        if (spare := size - 2 - cell_len(label)) >= 0:
            return column, first + label + middle * spare + last
        rule = first + middle * (size - 2) + last if size > 1 else first
        if column + size + cell_len(label) <= self.width or column < cell_len(label):
            return column, rule + label
        return column - cell_len(label), label + rule


def _rule_characters(span: Span, style: RuleStyle, part: Range, row: Range) -> str:
    """Return a rule's three characters, for the part of a span that lies in one row."""
    first, middle, last = tuple(style.rule)
    first = middle if part[0] < row[0] else first if part[0] == span.extent[0] else _GAP
    last = middle if part[1] > row[1] else last if part[1] == span.extent[1] else _GAP
    return first + middle + last


def _pack_rules(rules: Sequence[tuple[int, str, str]]) -> Iterator[Content]:
    """Pack rules into as few lines as keep them apart."""
    lanes: list[str] = []
    styles: list[list[Styled]] = []
    reach: list[int] = []
    for column, text, style in sorted(rules):
        lane = next((n for n, end in enumerate(reach) if end <= column), len(lanes))
        if lane == len(lanes):
            lanes.append("")
            styles.append([])
            reach.append(0)
        lanes[lane] += " " * (column - reach[lane]) + text
        styles[lane].append(Styled(len(lanes[lane]) - len(text), len(lanes[lane]), style))
        reach[lane] = column + cell_len(text)
    return map(Content, lanes, styles)


@lru_cache(maxsize=4)
def _words(text: str, start: int, end: int) -> list[Range]:
    """Return the words in a stretch. They are cached, as it is tagged again for every role."""
    return [*words_in(text, start, end)]


def choose_tags(text: str, words: Sequence[Range]) -> list[str]:
    """Return two letters for each word, but one for a word so narrow that two would touch the next.

    The single letters are those that begin no other tag, for as long as they last.
    """
    tags = _TAGS[: len(words)]
    free = list(_LETTERS[math.ceil(len(tags) / len(_LETTERS)) :])
    for index, ((start, end), (following, _)) in enumerate(pairwise(words[: len(tags)])):
        if free and cell_len(text[start:end]) == 1 and following - start <= 2:
            tags[index] = free.pop()
    return tags


class Canvas(WrappedRows):
    """The editor's text. `on_point` gets the words at which the mouse went down and came up.

    A text that is `spaced` keeps a line free under each row, so that tags move no word.
    """

    def __init__(
        self,
        text: str,
        first: int,
        on_point: Callable[[Range, Range], object],
        spaced: bool = False,
    ) -> None:
        super().__init__()
        self._text, self._first, self._on_point = text, first, on_point
        self._spaced = spaced
        self._ruled: RuledText | None = None
        self.top_offset = first
        """An offset in the top row, which a new width leaves in place."""
        self._head: Callable[[int], list[Content]] = lambda width: []
        self._marks: Sequence[RuledSpan] = ()
        self._foot: Sequence[Content] = ()
        self._tagging: tuple[Range, bool] | None = None
        self.tagged: Mapping[str, Range] = {}
        """The words in sight by their tags, while they have any."""
        self._row_at: list[int | None] = []
        """The row of the text that each line of the window belongs to."""
        self._pressed: Range | None = None
        self._wanted: Range | None = None

    def load(self, text: str, anchor: int) -> None:
        """Take another text, which the next `open` draws."""
        self._text, self.top_offset = text, anchor
        self._ruled = self._wanted = self._tagging = None

    def open(
        self,
        head: Callable[[int], list[Content]],
        marks: Sequence[RuledSpan],
        foot: Sequence[Content],
    ) -> None:
        """Draw the text with marks, under the lines that `head` gives for a width and behind
        `foot`.
        """
        self._head, self._marks, self._foot = head, marks, foot
        self._draw()

    @property
    def visible_range(self) -> Range:
        rows = [row for row in self._row_at if row is not None] or [self._top]
        return self._lines.extent(rows[0])[0], self._lines.extent(rows[-1])[1]

    def shows(self, extent: Range) -> bool:
        """Return whether any of a range is in sight."""
        start, end = self.visible_range
        return extent[0] < end and extent[1] > start

    def reveal(self, extent: Range) -> None:
        """Scroll, if need be, to show as much of it as fits from its start on."""
        self._wanted = extent
        row = self._lines.row_of(extent[0])
        for lead in range(_LEAD, -1, -1):
            start, end = self.visible_range
            if start <= extent[0] and extent[1] <= end:
                return
            self._start_at(row - lead)

    def scroll_rows(self, rows: int) -> None:
        self._wanted = None
        self._start_at(self._top + rows)

    def scroll_pages(self, pages: int) -> None:
        shown = len({*self._row_at} - {None})
        self.scroll_rows(pages * max(shown - 1, 1))

    def tag_words(self, near: int, within: Range | None = None, short: bool = False) -> None:
        """Put letters under each word in sight, also after a scroll. The first may be `short`."""
        self._tagging = within or (0, len(self._text)), short
        if not self._spaced:
            self._draw()
        if not self.shows((near, near + 1)):
            self._start_at(self._lines.row_of(near) - 1)

    def untag(self) -> None:
        """Remove the tags, from the next `open` on."""
        self._tagging = None

    def on_resize(self) -> None:
        self._draw()
        if self._wanted and not self._tagging:
            self.reveal(self._wanted)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.scroll_rows(1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.scroll_rows(-1)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pressed = self._word_under(event)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed and (released := self._word_under(event)):
            self._on_point(pressed, released)

    def _word_under(self, event: events.MouseEvent) -> Range | None:
        point = event.get_content_offset(self)
        row = self._row_at[point.y] if point is not None and point.y < len(self._row_at) else None
        at = None if point is None or row is None else self._lines.offset_at(row, point.x)
        return None if at is None or self._text[at].isspace() else word_at(self._text, at)

    @property
    def _lines(self) -> RuledText:
        width = self.size.width or self.app.size.width - 2
        if self._ruled is None or self._ruled.width != width:
            self._ruled = RuledText(self._text[self._first :], width, self._first)
        return self._ruled

    @property
    def _top(self) -> int:
        return self._lines.row_of(self.top_offset)

    def _start_at(self, row: int) -> None:
        self.top_offset = self._lines.extent(max(0, min(row, len(self._lines) - 1)))[0]
        self._draw()

    def _draw(self) -> None:
        ruled, top = self._lines, self._top
        height = self.size.height or self.app.size.height - _BAR_ROWS
        rows = range(top, min(top + height, len(ruled)))
        start, end = ruled.extent(top)[0], ruled.extent(rows[-1])[1]
        marks = [
            m for m in self._marks if m.span.ranges[0][0] < end and m.span.ranges[-1][1] > start
        ]
        lines = self._head(ruled.width)
        if len(lines) > height // 2:
            lines = [*lines[: height // 2 - 1], Content.styled("  …", "dim")]
        self._row_at = [None] * len(lines)
        last = rows[: max((height - len(lines)) // 2, 1)][-1]
        self.tagged = self._tag((start, ruled.extent(last)[1]))
        tags = {word[0]: tag for tag, word in self.tagged.items()}
        for row in rows:
            row_lines = ruled.lines(row, marks)
            if self._tagging:
                row_lines = [row_lines[0], ruled.tags(row, tags)]
            elif self._spaced and len(row_lines) == 1:
                row_lines.append(Content())
            if row > top and len(lines) + len(row_lines) > height:
                break
            lines += row_lines
            self._row_at += [row] * len(row_lines)
        if self._foot:
            lines += [Content()] * (height - len(lines))
            covered = max(height - len(self._foot), 0)
            lines[covered:], self._row_at[covered:] = self._foot, []
        self.show(lines)

    def _tag(self, visible_range: Range) -> dict[str, Range]:
        if not self._tagging:
            return {}
        (first, last), short = self._tagging
        words = _words(self._text, max(visible_range[0], first), min(visible_range[1], last))
        # Two letters need two columns. Punctuation gives way, and an edge can be moved onto it.
        starts = {a for a, _ in words if self._text[a].isalnum()}
        spaced: list[Range] = []
        for a, b in words:
            crowds = spaced and (spaced[-1][0] == a - 1 or (self._spaced and spaced[-1][1] == a))
            if a in starts or not ({a - 1, a + 1} & starts or crowds):
                spaced.append((a, b))
        return dict(
            zip(_SHORT_TAGS if short else choose_tags(self._text, spaced), spaced, strict=False)
        )
