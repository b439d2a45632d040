"""The screen for each sort of coding session."""

from adjudica.tasks.coding.draft import CodingDraft
from adjudica.tasks.coding.kind import EventCoding
from adjudica_tui.screens.coding.document import CodingScreen
from adjudica_tui.screens.coding.events import EventScreen
from adjudica_tui.screens.coding.spans import SpanScreen


def coding_screen(
    draft: CodingDraft, can_switch_role: bool = False, welcome: str = ""
) -> CodingScreen:
    screen = EventScreen if isinstance(draft.kind, EventCoding) else SpanScreen
    return screen(draft, can_switch_role, welcome)
