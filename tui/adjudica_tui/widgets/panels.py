"""The panels that show a claim and its passage: one under the other, or sharing their rows."""

from collections.abc import Callable
from typing import NamedTuple

from textual.content import Content

from adjudica_tui.widgets.bars import Panel, plain
from adjudica_tui.widgets.excerpt import (
    NEIGHBOUR_ROWS,
    ExcerptWindow,
    MarkedContent,
    WrappedExcerpt,
    overflow_row,
    wrap_truncated,
)

_ROOMY_HEIGHT = 14

_EDGES = 2
"""A row above the passage and one below it, which say what is out of sight."""
_STEADY_ROWS = 6
"""A short claim is padded to this, so that the eye finds most passages on the same row."""
_LEAST_TEXT, _GUIDELINE_ROWS = 4, 4
_BLANK = Content()


class ClaimPanel(Panel):
    """Labelled rows. A long one wraps under its own text, so the labels keep their column."""

    _rows = Content()

    def on_resize(self) -> None:
        self.show_rows(self._rows)

    def show_rows(self, rows: Content) -> None:
        self._rows = rows
        self.show(hanging_indent(rows, self.size.width))


def hanging_indent(rows: Content, width: int) -> Content:
    """Wrap labelled rows with a hanging indent."""
    return Content("\n").join(_wrap_row(row, width) for row in rows.split())


def _wrap_row(row: Content, width: int) -> Content:
    _, _, text = row.plain.partition("  ")
    indent = len(row) - len(text.lstrip())
    if row.cell_length <= width or width <= indent:
        return row
    lines = (line.rstrip() for line in row[indent:].wrap(width - indent))
    return row[:indent] + Content("\n" + " " * indent).join(lines)


class PassagePanel(ExcerptWindow):
    """A sentence in its context. One that fits always starts on the same row, to spare the eye."""

    _shown = "", MarkedContent(_BLANK, ()), ""
    _jump_key = ""

    def open(
        self, before: str, sentence: MarkedContent, after: str, jump_key: str, *, keep_place: bool
    ) -> None:
        self._shown, self._jump_key = (before, sentence, after), jump_key
        if not keep_place:
            self.rewind()
        self._draw()

    def _draw(self) -> None:
        width, height = self.size
        self._excerpt = None
        if width > 10:
            excerpt = WrappedExcerpt(*self._shown, width)
            draw = self._whole if len(excerpt) <= height else self._part
            self.show(draw(excerpt, width, height))

    def _whole(self, excerpt: WrappedExcerpt, width: int, height: int) -> list[Content]:
        self._top = None
        self.frame(excerpt, height)
        spare = height - len(excerpt)
        padded = height >= _ROOMY_HEIGHT and spare >= NEIGHBOUR_ROWS + 2
        padding = [excerpt.with_bar(_BLANK)] * padded
        lead = min(NEIGHBOUR_ROWS, spare)
        passage, after = excerpt.rows(0, len(excerpt)), excerpt.rows(len(excerpt), NEIGHBOUR_ROWS)
        return [*excerpt.rows(-lead, lead), *padding, *passage, *padding, *after]

    def _part(self, excerpt: WrappedExcerpt, width: int, height: int) -> list[Content]:
        rows = height - (height > 1)
        top = self.frame(excerpt, rows)
        above, below = excerpt.hidden(top, rows)
        goes_on = top + rows < len(excerpt)
        arrow = "↓" if below or (goes_on and not above) else "↑"
        return [
            *excerpt.rows(top, rows),
            overflow_row(arrow, below or above, True, self._jump_key, width),
        ]


class ClaimPage(NamedTuple):
    """All that is shown of an event with roles."""

    claim: Callable[[int, int, int], list[Content]]
    """Gives the claim's lines for a width, a number of rows to aim for, and the most allowed."""
    before: str
    passage: MarkedContent
    after: str
    guideline: str
    jump_key: str
    whole_key: str


class ClaimPassagePanel(ExcerptWindow):
    """A claim, its passage and its guideline, which divide the height between them."""

    _page: ClaimPage | None = None
    _placeholder = _BLANK

    def open(
        self, page: ClaimPage | None, placeholder: Content = _BLANK, *, keep_place: bool = False
    ) -> None:
        self._page, self._placeholder = page, placeholder
        if not keep_place:
            self.rewind()
        self._draw()

    def _draw(self) -> None:
        (width, height), page = self.size, self._page
        self._excerpt = None
        if page and width > 10:
            self.show(self._lines(page, width, height))
        else:
            self.show([_BLANK, *wrap_truncated(self._placeholder, width, height or 1)])

    def _lines(self, page: ClaimPage, width: int, height: int) -> list[Content]:
        excerpt = self._excerpt = WrappedExcerpt(page.before, page.passage, page.after, width)
        free = height - _EDGES
        rows, max_rows = (
            max(free - min(len(excerpt), text), 3)
            for text in (free // 2, max(free // 4, _LEAST_TEXT))
        )
        claim = page.claim(width, min(rows, max_rows), max_rows)
        spare = free - len(claim) - min(len(excerpt), max(_LEAST_TEXT, free // 2))
        guideline = _guideline(
            page, width, min(spare, _GUIDELINE_ROWS if len(excerpt) <= free // 2 else 2)
        )
        spare = free - len(claim) - len(excerpt) - len(guideline)
        if spare > 0:
            claim = [_BLANK, *claim, *[_BLANK] * min(spare - 3, _STEADY_ROWS - len(claim) - 1)]
        claim = claim[: max(free, 0)]
        rows = min(max(free - len(claim) - len(guideline), 1), max(height - 1, 0))
        top = self.frame(excerpt, rows)
        above, below = excerpt.hidden(top, rows)
        return [
            *claim,
            overflow_row("↑", above, top > 0, page.jump_key, width),
            *excerpt.rows(top, rows),
            overflow_row("↓", below, top + rows < len(excerpt), page.jump_key, width),
            *guideline,
        ]


def _guideline(page: ClaimPage, width: int, rows: int) -> list[Content]:
    if rows < 1 or not page.guideline:
        return []
    text = plain(page.guideline.replace("\n", " · "), "$foreground 60%")
    lines = wrap_truncated(text, width, rows)
    if lines[-1].plain.endswith("…"):
        suffix = Content.assemble("… ", (page.whole_key, "bold $text-accent"), " for all")
        lines[-1] = lines[-1][:-1].truncate(width - suffix.cell_length) + suffix
    return lines
