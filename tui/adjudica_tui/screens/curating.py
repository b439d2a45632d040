"""The part of an item screen that shows a site, and turns keys into decisions on it."""

from collections.abc import Callable, Sequence
from typing import Any

from textual.content import Content

from adjudica.model.span import Span
from adjudica.session.records import Answer, Item
from adjudica.tasks.curation.draft import CurationDraft
from adjudica.tasks.curation.kind import Site
from adjudica_tui.settings import Settings
from adjudica_tui.views.sites import DIGITS, SiteView
from adjudica_tui.widgets.bars import Hint, StatusLine
from adjudica_tui.widgets.canvas import OPEN, SETTLED, RuledSpan
from adjudica_tui.widgets.site import SitePage, SitePanel

_VERDICTS = {*DIGITS, "yes", "no", "none"}


class SiteControls:
    def __init__(self, view: SiteView, settings: Settings, status: StatusLine) -> None:
        self.view, self.panel = view, SitePanel()
        self._settings, self._status = settings, status
        self._item: Item[Site] | None = None

    def show(
        self, draft: CurationDraft, item: Item[Any] | None, saved: Answer | None, instead: Content
    ) -> None:
        self._item, page = item, None
        if item:

            def versions(width: int) -> list[Content]:
                return self.view.versions(item, width, self._settings, saved)

            page = SitePage(item, versions, _nearby(draft, item))
        self.panel.open(page, instead)

    def press(self, action: str, decide: Callable[[Answer], object]) -> bool:
        """Act on a key, and say whether that is all that the key does."""
        if self._item is None:
            return False
        if action == "next_mark":
            self.panel.jump()
        elif action in _VERDICTS:
            verdicts = self.view.verdicts(self._item)
            if action not in verdicts:
                keys = ", ".join(self._settings.label(key) for key, _ in self.hints()[:-2])
                self._status.refuse(
                    f"The verdicts here are {keys} and {self._settings.label('none')}."
                )
            elif self.is_read():
                decide(verdicts[action])
        else:
            return False
        return True

    def is_read(self) -> bool:
        """Whether all of the site has been on the screen. If not, the status line says so."""
        if not self.panel.is_read:
            key = self._settings.label("next_mark")
            self._status.refuse(
                f"Not yet: some of this site is off the screen. {key} or ↓ shows it."
            )
        return self.panel.is_read

    def hints(self) -> list[Hint]:
        if self._item is None:
            return []
        count = len(self._item.content.versions)
        if "yes" in self.view.verdicts(self._item):
            return [("yes", "keep"), ("no", "drop"), ("none", "none"), ("edit", "edit")]
        keys = "".join(map(self._settings.label, DIGITS[:count]))
        usual = f"1-{min(count, 9)}" if "1234567890".startswith(keys) else ""
        hints = [(usual or "/".join(map(self._settings.label, DIGITS[:count][:9])), "take")]
        hints += [(DIGITS[9], "take 10")] * (count > 9) + [("pick", "any")] * (count > 10)
        return [*hints, ("none", "none"), ("edit", "edit")]

    def help(self) -> Sequence[Hint]:
        moved = [digit for digit in DIGITS if self._settings.label(digit) != digit[-1]]
        return [
            ("1 2 …", "take that version; 0 is the tenth"),
            *((digit, f"the digit {digit[-1]}") for digit in moved),
            ("none", f"take none: the gold has no {self.view.noun} here"),
            ("edit", f"edit this site's {self.view.noun}s, or those around it"),
            ("next_mark", "page through a site that is taller than the screen"),
        ]


def _nearby(draft: CurationDraft, item: Item[Site]) -> list[RuledSpan]:
    if not item.doc_id:
        return []
    offset = item.content.offset
    pieces, sites = draft.standing(item.doc_id, (offset, offset + len(item.text)))
    others = (RuledSpan(Span((at,)), OPEN) for at in draft.marks_of(sites.keys() - {item.id}))
    return [*others, *(RuledSpan(piece.span, SETTLED) for piece in pieces)]
