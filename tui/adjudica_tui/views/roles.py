"""An event with any roles, and the keys that mark its wrong arguments."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from textual import events
from textual.content import Content

from adjudica.base.text import printable_lines
from adjudica.model.event import Event
from adjudica.session.judging.desk import Desk
from adjudica.session.records import Answer, Item
from adjudica.session.unsaved import Edits
from adjudica.tasks.events.kind import (
    CORRECT,
    GARBLED,
    INCORRECT,
    Claim,
    RoleEventKind,
    Verdict,
    numbered_arguments,
)
from adjudica_tui.base import after_escape
from adjudica_tui.bursts import Burst
from adjudica_tui.settings import DIGITS
from adjudica_tui.views.role_claim import ClaimText, RoleClaimText, argument_numbers, bracket_event
from adjudica_tui.views.view import Controls, ItemView, PassageControls, VerdictChoice
from adjudica_tui.widgets.bars import Hint
from adjudica_tui.widgets.panels import ClaimPage, ClaimPassagePanel

if TYPE_CHECKING:
    from adjudica.session.judging.review import Review
    from adjudica_tui.screens.item import ItemScreen

_RULES = (
    "Does the text report this event? If so, does each numbered argument have that role in it? "
    "Judge only what is claimed: a missing argument is no error."
)
_SIGNS = (
    "«Words» are the trigger, and [1:words] argument 1. A +modifier is part of the claim. "
    "An argument with → is itself an event, and is right only if all of that is."
)
_WRAPPED = re.compile(r"(?<=\S)\n(?=[^\W\d])")
"""A line break within a paragraph, which was made for another width."""
_VERDICTS = {"yes": CORRECT, "no": INCORRECT, "garbled": GARBLED}
_MOVES = {"back", "forward", "skip", "search", "queue", "switch_role"}
_WHILE_MARKING = {*DIGITS, "next_mark", "escape", "up", "down"}
_CONTEXT, _SUMMARY_VALUE = 160, 24


class RoleView(ItemView[Claim]):
    """Shows an event's numbered arguments, and asks which of them are wrong."""

    choices = (
        VerdictChoice("yes", "all right", "the event is real, and every argument is right"),
        VerdictChoice("no", "no such event", "the text reports no such event"),
        VerdictChoice("garbled", "garbled", "garbled: the text is far from fluent"),
    )
    text_noun = "passage"
    search_fields = "arguments, type"
    signs = _SIGNS
    marking_help: Sequence[Hint] = (
        ("1 2 …", "mark or unmark a wrong argument (01 02 … if there are ten)"),
        ("enter", "the event is real, but the marked arguments are wrong"),
    )
    marking_hint = "wrong argument"

    def __init__(self, kind: RoleEventKind) -> None:
        self._ontology, self.noun = kind.ontology, kind.noun
        self._kind = kind
        self.rules = f"{_WRAPPED.sub(' ', kind.ontology.rules.strip()) or _RULES}\n\n{self.signs}"

    def claim_text(self, item: Item[Claim], wrong: Collection[int] = ()) -> ClaimText:
        return RoleClaimText(item.content.event, self._ontology, wrong)

    def marked(self, item: Item[Claim]) -> Event:
        """Return the event whose spans are bracketed in the passage."""
        return item.content.event

    def claim(self, item: Item[Claim]) -> Content:
        return Content("\n").join(self.claim_text(item).whole())

    def sentence(self, item: Item[Claim]) -> Content:
        return bracket_event(item.text, self.marked(item), context=_CONTEXT).text

    def in_document(self, item: Item[Claim]) -> Content:
        return bracket_event(item.text, self.marked(item)).text

    def summary(self, item: Item[Claim]) -> str:
        event = item.content.event
        trigger = f" «{event.trigger.text}»" if event.trigger else ""
        arguments = (
            f"{argument.role}: {_truncate(argument.text)}" for argument in numbered_arguments(event)
        )
        return " · ".join([" +".join([event.type, *event.modifiers]) + trigger, *arguments])

    def guideline(self, item: Item[Claim]) -> str:
        return self._kind.guideline(item)

    def respond(self, action: str, item: Item[Claim]) -> Answer:
        return Verdict(_VERDICTS[action])

    def judge_controls(self, screen: "ItemScreen", desk: Desk) -> Controls:
        return ArgumentControls(screen, self)

    def ruling_controls(self, screen: "ItemScreen", review: "Review") -> Controls:
        return ArgumentControls(screen, self)


def _truncate(text: str) -> str:
    return text if len(text) <= _SUMMARY_VALUE else f"{text[: _SUMMARY_VALUE - 1]}…"


@dataclass(frozen=True)
class ArgumentMarks:
    """Which of an event's `count` arguments are marked wrong, and which were when it was saved."""

    count: int = 0
    saved: frozenset[int] = frozenset()
    wrong: frozenset[int] = frozenset()
    prefix: str = ""
    """The first digits of a number that has more."""

    @property
    def numbers(self) -> list[str]:
        return argument_numbers(self.count)

    @property
    def listed(self) -> str:
        return ", ".join(self.numbers[number - 1] for number in sorted(self.wrong))

    @property
    def unsaved(self) -> bool:
        return bool(self.prefix) or self.wrong != self.saved

    def cleared(self) -> Self:
        return replace(self, wrong=self.saved, prefix="")

    def with_digit(self, digit: str) -> Self | None:
        """Return the marks after one more digit, or None if no argument has such a number."""
        number = self.prefix + digit
        if number in self.numbers:
            return replace(self, wrong=self.wrong ^ {int(number)}, prefix="")
        if any(label.startswith(number) for label in self.numbers):
            return replace(self, prefix=number)
        return None


class ArgumentControls(PassageControls):
    """Marks wrong arguments by their numbers.

    Unsaved marks hold the screen on their item, so that they can neither stray nor vanish.
    """

    css_classes = "slim-side"
    panel: ClaimPassagePanel

    def __init__(self, screen: "ItemScreen", view: RoleView) -> None:
        super().__init__(screen)
        self._view, self.panel, self.marks = view, ClaimPassagePanel(), ArgumentMarks()
        self._item: Item[Claim] | None = None

    def show(self, item: Item[Any] | None, saved: Answer | None, placeholder: Content) -> None:
        is_same = item == self._item
        wrong = frozenset(saved.wrong_arguments or () if isinstance(saved, Verdict) else ())
        if is_same and self.marks.unsaved:
            self.marks = replace(self.marks, saved=wrong)
        else:
            count = len(numbered_arguments(item.content.event)) if item else 0
            self.marks = ArgumentMarks(count, wrong, wrong)
        self._item = item
        self.panel.open(self._page(item) if item else None, placeholder, keep_place=is_same)
        if self.screen.is_wide:
            guideline = self._view.guideline(item) if item else ""
            self.screen.side_guideline.show(Content(printable_lines(guideline)))

    def save(self, item: Item, answer: Answer) -> bool:
        # Saving redraws the screen, by when the marks must be gone. A failure brings them back.
        marks, self.marks = self.marks, self.marks.cleared()
        if not (is_saved := super().save(item, answer)):
            self.marks = marks
        return is_saved

    def accepts_fast_key(self, key: events.Key, burst: Burst) -> bool:
        """Accept digits and their Enter at any speed, unless other keys led up to them."""
        if self.screen.takes_verdict and self.action_of(key) in (*DIGITS, "enter"):
            return all(self.action_of(earlier) in _WHILE_MARKING for earlier in burst.keys[:-1])
        return super().accepts_fast_key(key, burst)

    async def press(self, action: str, key: events.Key) -> bool:
        if (item := self._item) is None or action == "next_mark":
            return await super().press(action, key)
        may_begin_with_escape = not action or key.key.startswith("alt+")
        if may_begin_with_escape and self.marks.unsaved and after_escape(key) is not None:
            self._clear()
            await self.screen.press_after_escape(key)
        elif action == "claim":
            await self.screen.show_page(
                "The whole claim", self._whole_claim(item), opened_by=action
            )
        else:
            return self.screen.takes_verdict and self._mark(action, item)
        return True

    def unsaved_edits(self) -> Edits:
        marks = self.marks
        return {"wrong_arguments": sorted(marks.wrong)} if marks.wrong != marks.saved else {}

    def restore_edits(self, edits: Edits) -> None:
        if "wrong_arguments" in edits:
            self._change(replace(self.marks, wrong=frozenset(edits["wrong_arguments"])))

    def blocks_leaving(self) -> bool:
        if self.marks.unsaved:
            self.screen.status.refuse(f"Not yet. {self._status_message()}")
        return self.marks.unsaved

    def hints(self) -> list[Hint]:
        hints = super().hints()
        if numbers := self.marks.numbers:
            digits = sorted({digit for number in numbers for digit in number})
            keys = [self.screen.settings.label(f"digit_{digit}") for digit in digits]
            label = _number_range(numbers) if keys == digits else "/".join(keys)
            hints[2:2] = [(label, self._view.marking_hint), ("enter", "confirm")]
        return hints

    def help(self) -> list[Hint]:
        digits, enter = self._view.marking_help
        return [
            *super().help(),
            digits,
            *self.screen.settings.remapped_digits(),
            enter,
            ("escape", "clear the marks that are not saved"),
            ("next_mark", "jump to the next marked words that are off the screen"),
            ("claim", "read the whole claim, with its guidelines"),
        ]

    def _mark(self, action: str, item: Item) -> bool:
        marks = self.marks
        if action in DIGITS:
            self._type(action[-1])
        elif action == "enter":
            self._confirm(item)
        elif marks.unsaved and action in ("escape", "undo"):
            self._clear()
        else:
            contradicts = action in _VERDICTS and bool(marks.wrong or marks.prefix)
            return (contradicts or action in _MOVES) and self.blocks_leaving()
        return True

    def _clear(self) -> None:
        self._change(self.marks.cleared())
        self.screen.status.say("Back to the saved marks." if self.marks.saved else "Marks cleared.")

    def _whole_claim(self, item: Item[Claim]) -> Content:
        width = min(self.screen.app.size.width, 100) - 5
        claim = self._view.claim_text(item, self.marks.wrong).whole(width)
        guideline = Content(printable_lines(self._view.guideline(item)))
        return Content("\n").join([*claim, Content(), guideline])

    def _type(self, digit: str) -> None:
        marks = self.marks
        if changed := marks.with_digit(digit):
            self._change(changed)
            self.screen.status.say(self._status_message())
            return
        self.marks = replace(marks, prefix="")
        advice = (
            f"The numbers here are {_number_range(marks.numbers)}."
            if marks.count
            else "It has none."
        )
        number = marks.prefix + digit
        self.screen.status.refuse(f"This {self._view.noun} has no argument {number}. {advice}")

    def _confirm(self, item: Item) -> None:
        if self.marks.prefix or not self.marks.wrong:
            self.screen.status.refuse(self._status_message())
        elif self.require_read():
            self.save(item, Verdict(INCORRECT, wrong_arguments=tuple(sorted(self.marks.wrong))))

    def _status_message(self) -> str:
        marks = self.marks
        if marks.prefix:
            numbers = _number_range(marks.numbers)
            return f"{marks.prefix}… Type the rest of the number ({numbers}). Esc clears."
        if marks.wrong:
            return f"Marked wrong: {marks.listed}. Enter confirms{', Esc clears' * marks.unsaved}."
        back = " Esc brings the saved marks back." * marks.unsaved
        return (
            f"Nothing is marked. {self.screen.settings.label('yes')} says that all is right.{back}"
        )

    def _change(self, marks: ArgumentMarks) -> None:
        self.marks = marks
        if self._item:
            self.panel.open(self._page(self._item), keep_place=True)

    def _page(self, item: Item[Claim]) -> ClaimPage:
        content, claim = item.content, self._view.claim_text(item, self.marks.wrong)
        jump_key, whole_key = map(self.screen.settings.label, ("next_mark", "claim"))
        return ClaimPage(
            lambda width, rows, most: claim.fit(width, rows, most, whole_key),
            content.before,
            bracket_event(item.text, self._view.marked(item), self.marks.wrong),
            content.after,
            "" if self.screen.is_wide else self._view.guideline(item),
            jump_key,
            whole_key,
        )


def _number_range(numbers: Sequence[str]) -> str:
    return "-".join(dict.fromkeys([numbers[0], numbers[-1]]))
