"""Coding from scratch, which has screens of its own since an item is a whole document."""

from adjudica.session.judging.desk import Desk
from adjudica.session.judging.review import Review
from adjudica.session.records import Item
from adjudica.tasks.coding.draft import CoderDraft, CodingDraft, SupervisorCodingDraft
from adjudica.tasks.coding.kind import CodingContent, EventCoding
from adjudica_tui.base import BaseScreen
from adjudica_tui.screens.coding.events import EventScreen
from adjudica_tui.screens.coding.spans import SpanScreen
from adjudica_tui.views.view import View


class CodingView(View[CodingContent]):
    """Opens the same screen for a coder and a supervisor, each on their own draft."""

    def judge_screen(self, desk: Desk, can_switch_role: bool, welcome: str) -> BaseScreen:
        return _screen(CoderDraft(desk), can_switch_role, welcome)

    def ruling_screen(self, review: Review, item: Item | None) -> BaseScreen:
        return _screen(SupervisorCodingDraft(review, item), can_switch_role=False, welcome="")


def _screen(draft: CodingDraft, can_switch_role: bool, welcome: str) -> BaseScreen:
    screen = EventScreen if isinstance(draft.kind, EventCoding) else SpanScreen
    return screen(draft, can_switch_role, welcome)
