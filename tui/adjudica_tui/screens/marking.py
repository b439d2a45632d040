"""The part of an item screen that shows an event with roles, and marks its wrong arguments."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from textual.content import Content

from adjudica.base.text import printable_lines
from adjudica.session.records import Answer, Item
from adjudica.tasks.events.kind import INCORRECT, Claim, Verdict, numbered_arguments
from adjudica_tui.settings import Settings
from adjudica_tui.views.role_claim import marked_text
from adjudica_tui.views.roles import Marks, RoleView
from adjudica_tui.widgets.bars import Hint, StatusLine
from adjudica_tui.widgets.panels import MarkedItem, MarkedPage

_VERDICTS = {"yes", "no", "garbled"}
_MOVES = {"back", "forward", "skip", "search", "queue", "switch_role"}


class ArgumentControls:
    """Unsaved marks hold the screen on their item, so that they can neither stray nor vanish."""

    def __init__(self, view: RoleView, settings: Settings, status: StatusLine) -> None:
        self._view, self._settings, self._status = view, settings, status
        self.panel = MarkedItem()
        self.marks = Marks()
        self._item: Item[Claim] | None = None
        self._with_guideline = True

    def show(
        self, item: Item[Any] | None, saved: Answer | None, instead: Content, with_guideline: bool
    ) -> None:
        same = item == self._item
        wrong = frozenset(saved.wrong_arguments or () if isinstance(saved, Verdict) else ())
        if same and self.marks.unsaved:
            self.marks = replace(self.marks, saved=wrong)
        else:
            count = len(numbered_arguments(item.content.event)) if item else 0
            self.marks = Marks(count, wrong, wrong)
        self._item, self._with_guideline = item, with_guideline
        self.panel.open(self._page(item) if item else None, instead, keep_place=same)

    def saving(self, save: Callable[[], bool]) -> None:
        """Saving redraws the screen, by when the marks must be gone. A failure brings them back."""
        marks, self.marks = self.marks, self.marks.cleared()
        if not save():
            self.marks = marks

    def press(self, action: str, decide: Callable[[Answer], object]) -> bool:
        """Act on a key, and say whether that is all that the key does."""
        marks = self.marks
        if action.startswith("digit_"):
            self._type(action[-1])
        elif action == "enter":
            self._confirm(decide)
        elif marks.unsaved and action in ("escape", "undo"):
            self.clear()
        else:
            contradicts = action in _VERDICTS and bool(marks.wrong or marks.begun)
            return (contradicts or action in _MOVES) and self.holds()
        return True

    def clear(self) -> None:
        self._change(self.marks.cleared())
        self._status.say("Back to the saved marks." if self.marks.saved else "Marks cleared.")

    def holds(self) -> bool:
        """Whether unsaved marks keep the judge on this item, as the status line then says."""
        if self.marks.unsaved:
            self._status.refuse(f"Not yet. {self._standing()}")
        return self.marks.unsaved

    def whole(self, item: Item[Any], width: int) -> Content:
        claim = self._view.claim_text(item, self.marks.wrong).whole(width)
        guideline = Content(printable_lines(self._view.guideline(item)))
        return Content("\n").join([*claim, Content(), guideline])

    def hints(self) -> list[Hint]:
        if not (numbers := self.marks.numbers):
            return []
        digits = sorted({digit for number in numbers for digit in number})
        keys = [self._settings.label(f"digit_{digit}") for digit in digits]
        written = _range(numbers) if keys == digits else "/".join(keys)
        return [(written, "wrong argument"), ("enter", "confirm")]

    def help(self) -> Sequence[Hint]:
        moved = [d for d in "1234567890" if self._settings.label(f"digit_{d}") != d]
        return [
            ("1 2 …", "mark or unmark a wrong argument (01 02 … if there are ten)"),
            *((f"digit_{digit}", f"the digit {digit}") for digit in moved),
            ("enter", "the event is real, but the marked arguments are wrong"),
            ("escape", "clear the marks that are not saved"),
            ("next_mark", "jump to the next marked words that are off the screen"),
            ("claim", "read the whole claim, with its guidelines"),
        ]

    def _type(self, digit: str) -> None:
        marks = self.marks
        if typed := marks.typed(digit):
            self._change(typed)
            self._status.say(self._standing())
            return
        self.marks = replace(marks, begun="")
        known = f"The numbers here are {_range(marks.numbers)}." if marks.count else "It has none."
        self._status.refuse(f"This event has no argument {marks.begun}{digit}. {known}")

    def _confirm(self, decide: Callable[[Answer], object]) -> None:
        if self.marks.begun or not self.marks.wrong:
            self._status.refuse(self._standing())
        else:
            decide(Verdict(INCORRECT, wrong_arguments=tuple(sorted(self.marks.wrong))))

    def _standing(self) -> str:
        marks = self.marks
        if marks.begun:
            return (
                f"{marks.begun}… Type the rest of the number ({_range(marks.numbers)}). Esc clears."
            )
        if marks.wrong:
            return f"Marked wrong: {marks.listed}. Enter confirms{', Esc clears' * marks.unsaved}."
        back = " Esc brings the saved marks back." * marks.unsaved
        return f"Nothing is marked. {self._settings.label('yes')} says that all is right.{back}"

    def _change(self, marks: Marks) -> None:
        self.marks = marks
        if self._item:
            self.panel.open(self._page(self._item), keep_place=True)

    def _page(self, item: Item[Claim]) -> MarkedPage:
        content, claim = item.content, self._view.claim_text(item, self.marks.wrong)
        jump_key, whole_key = map(self._settings.label, ("next_mark", "claim"))
        return MarkedPage(
            lambda width, rows, most: claim.fitted(width, rows, most, whole_key),
            content.before,
            marked_text(item.text, content.event, self.marks.wrong),
            content.after,
            self._view.guideline(item) if self._with_guideline else "",
            jump_key,
            whole_key,
        )


def _range(numbers: Sequence[str]) -> str:
    return "-".join(dict.fromkeys([numbers[0], numbers[-1]]))
