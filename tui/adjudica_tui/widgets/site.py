"""A site's versions above its sentence. It knows whether all of the site has been in sight."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from textual.content import Content

from adjudica.model.link import links_among
from adjudica.model.span import Span
from adjudica.session.records import Item
from adjudica.tasks.curation.differences import contested_ranges
from adjudica.tasks.curation.event_kind import EventSite
from adjudica.tasks.curation.kind import Site
from adjudica_tui.widgets.bars import plain
from adjudica_tui.widgets.canvas import ASKED, RuledSpan, RuledText, RuleStyle
from adjudica_tui.widgets.excerpt import WrappedText, wrap_truncated
from adjudica_tui.widgets.rows import ScrollingRows

_BLANK, _BAR = Content(), Content.styled("▌ ", "$accent")
_STEADY_ROWS, _NEIGHBOUR_ROWS, _GUIDELINE_ROWS = 5, 2, 4
_ELLIPSIS = plain("  …", "dim")
_UNCONTESTED = RuleStyle("", "", "bold underline $text-warning")
"""The words of a long site that all versions mark alike."""


class SitePage(NamedTuple):
    """All that is shown of a site."""

    item: Item[Site]
    versions: Callable[[int], list[Content]]
    """Gives the lines of the versions for a width."""
    nearby: Sequence[RuledSpan]
    guideline: str = ""


class SitePanel(ScrollingRows):
    """A site's versions and sentence.

    Context gives way first, then the guideline, and a site still too tall scrolls.
    """

    _page: SitePage | None = None
    _placeholder = _BLANK
    _top = 0
    _needed = 0
    """How many rows it takes to reach the end of the site."""
    _seen = 0
    """How many rows were in sight before the last scroll."""
    _width = 0

    def open(self, page: SitePage | None, placeholder: Content) -> None:
        if not (page and self._page and page.item is self._page.item):
            self._top = self._seen = 0
        self._page, self._placeholder = page, placeholder
        self._draw()

    @property
    def is_read(self) -> bool:
        """Whether all of the site has been in sight."""
        return bool(self._width) and max(self._seen, self._reach) >= self._needed

    def scroll_rows(self, rows: int) -> None:
        self._seen = max(self._seen, self._reach)
        self._top = max(self._top + min(rows, self.size.height - 1), 0)
        self._draw()

    def jump(self) -> None:
        """Scroll a page down, or from the end back to the top."""
        self.scroll_rows(self.size.height if self._reach < self._needed else -self._top)

    @property
    def _reach(self) -> int:
        height = self.size.height
        return self._top + height - (self._needed > height)

    def _draw(self) -> None:
        (width, height), page = self.size, self._page
        if width != self._width:
            self._width, self._top, self._seen = width, 0, 0
        if page is None or width < 20:
            self.show([_BLANK, *wrap_truncated(self._placeholder, width, height or 1)])
            return
        guideline = [] if self.screen.has_class("wide") else _guideline_lines(page.guideline, width)
        room = height - len(guideline)
        if guideline and (lines := self._lines(page, width, room)) and self._needed <= room:
            self._top = 0
            self.show([*(lines + [_BLANK] * room)[:room], *guideline])
            return
        lines = self._lines(page, width, height)
        if self._needed <= height:
            self._top = 0
            self.show(lines[:height])
            return
        self._top = min(self._top, self._needed - height + 1)
        notice = "↓ The site goes on" if self._reach < self._needed else "↑ The site begins above"
        self.show([*lines[self._top : self._reach], plain(notice, "bold $text-warning")])

    def _lines(self, page: SitePage, width: int, height: int) -> list[Content]:
        site = page.item.content
        ruled = RuledText(page.item.text, width - 2, site.offset)
        asked = _site_marks(site, ruled)
        rows = sorted(
            {n for a, b in site.marks for n in range(ruled.row_of(a), ruled.row_of(b - 1) + 1)}
        )
        first, last, head = rows[0], rows[-1], [*page.versions(width), _BLANK]

        def row(number: int, nearby: Sequence[RuledSpan] = page.nearby) -> list[Content]:
            return [_BAR + line for line in ruled.lines(number, [*nearby, *asked])]

        def site_rows(nearby: Sequence[RuledSpan]) -> list[Content]:
            """Return the rows that the site touches. A long way between its ends is left out."""
            lines = row(first, nearby)
            for above, number in pairwise(rows):
                between = range(above + 1, number)
                lines += (
                    [_ELLIPSIS] if between[1:] else [x for n in between for x in row(n, nearby)]
                )
                lines += row(number, nearby)
            return lines

        if len(head) + len(body := site_rows(page.nearby)) > height:
            body = site_rows(())
        after = [line for number in range(last + 1, len(ruled)) for line in row(number)]
        spare = height - len(head) - len(body) - min(len(after), 2)
        while first and len(earlier := row(first - 1)) <= spare:
            body, spare, first = earlier + body, spare - len(earlier), first - 1
        if first:
            head[-1] = _ELLIPSIS
        elif spare > len(after) + _NEIGHBOUR_ROWS:
            # The sentence then starts on the same row for most sites.
            before = _context_lines(site.before, width)[-_NEIGHBOUR_ROWS:]
            padding = min(spare - 3, _STEADY_ROWS + 1 - len(head) - len(before))
            head = [_BLANK, *head, *[_BLANK] * padding, *before]
        self._needed = len(head) + len(body)
        return [*head, *body, *after, *_context_lines(site.after, width)[:_NEIGHBOUR_ROWS]]


def _site_marks(site: Site, ruled: RuledText) -> list[RuledSpan]:
    """Rule all of a short site. In a long or linked one, rule each row on which versions differ."""
    start, end = site.extent
    is_short = ruled.row_of(start) == ruled.row_of(end - 1) and not links_among(site.annotations)
    if (
        is_short
        or isinstance(site, EventSite)
        or not (contested := contested_ranges(site.versions))
    ):
        return [RuledSpan(Span((at,)), ASKED) for at in site.marks]
    on_rows = (
        (max(a, ruled.extent(number)[0]), min(b, ruled.extent(number)[1]))
        for a, b in contested
        for number in range(ruled.row_of(a), ruled.row_of(b - 1) + 1)
    )
    rest = (RuledSpan(Span((at,)), _UNCONTESTED) for at in site.marks)
    return [*rest, *(RuledSpan(Span((at,)), ASKED) for at in on_rows)]


def _context_lines(text: str, width: int) -> list[Content]:
    lines = WrappedText(plain(text), width - 2).first() if text else []
    return [Content.styled(f"  {line.plain}", "$foreground 45%") for line in lines]


def _guideline_lines(text: str, width: int) -> list[Content]:
    """Return a blank row, and a few for the guidelines, which share them equally."""
    parts = [
        plain(part, "$foreground 60%") for part in text.split("\n\n")[:_GUIDELINE_ROWS] if part
    ]
    rows = (wrap_truncated(part, width, _GUIDELINE_ROWS // len(parts)) for part in parts)
    return [_BLANK, *(line for lines in rows for line in lines)] if parts else []
