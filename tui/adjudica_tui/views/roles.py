"""An event with any roles: numbered arguments, and the same numbers in the text."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from textual.content import Content

from adjudica.session.records import Answer, Item
from adjudica.tasks.events.kind import (
    CORRECT,
    GARBLED,
    INCORRECT,
    Claim,
    RoleEventKind,
    Verdict,
    numbered_arguments,
)
from adjudica_tui.views.role_claim import RoleClaimText, labels, marked_text
from adjudica_tui.views.view import VerdictChoice, View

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
_CONTEXT, _SUMMARY_VALUE = 160, 24


class RoleView(View[Claim]):
    choices = (
        VerdictChoice("yes", "all right", "the event is real, and every argument is right"),
        VerdictChoice("no", "no such event", "the text reports no such event"),
        VerdictChoice("garbled", "garbled", "garbled: the text is far from fluent"),
    )
    text_noun = "passage"

    def __init__(self, kind: RoleEventKind) -> None:
        self._ontology = kind.ontology
        self.rules = f"{_WRAPPED.sub(' ', kind.ontology.rules.strip()) or _RULES}\n\n{_SIGNS}"

    def claim_text(self, item: Item[Claim], wrong: Collection[int] = ()) -> RoleClaimText:
        return RoleClaimText(item.content.event, self._ontology, wrong)

    def claim(self, item: Item[Claim]) -> Content:
        return Content("\n").join(self.claim_text(item).whole())

    def sentence(self, item: Item[Claim]) -> Content:
        return marked_text(item.text, item.content.event, context=_CONTEXT).text

    def in_document(self, item: Item[Claim]) -> Content:
        return marked_text(item.text, item.content.event).text

    def summary(self, item: Item[Claim]) -> str:
        event = item.content.event
        trigger = f" «{event.trigger.text}»" if event.trigger else ""
        arguments = (f"{each.role}: {_short(each.text)}" for each in numbered_arguments(event))
        return " · ".join([" +".join([event.type, *event.modifiers]) + trigger, *arguments])

    def guideline(self, item: Item[Claim]) -> str:
        """The type's, then a line for each role that the claim uses."""
        event = item.content.event
        code, stratum = self._ontology.code(event.type), self._ontology.strata.get(item.group)
        own = (code and code.guideline) or (stratum.guideline if stratum else "")
        used = {each.role.casefold() for each in event.arguments}
        roles = [role for role in (code.roles if code else ()) if role.name.casefold() in used]
        lines = [own, *(f"{role.name}: {role.guideline}" for role in roles if role.guideline)]
        return "\n".join(" ".join(line.split()) for line in lines if line)

    def respond(self, action: str, item: Item[Claim]) -> Answer:
        return Verdict(_VERDICTS[action])


def _short(text: str) -> str:
    return text if len(text) <= _SUMMARY_VALUE else f"{text[: _SUMMARY_VALUE - 1]}…"


@dataclass(frozen=True)
class Marks:
    count: int = 0
    saved: frozenset[int] = frozenset()
    wrong: frozenset[int] = frozenset()
    begun: str = ""
    """The first digits of a number that has more."""

    @property
    def numbers(self) -> list[str]:
        return labels(self.count)

    @property
    def listed(self) -> str:
        return ", ".join(self.numbers[number - 1] for number in sorted(self.wrong))

    @property
    def unsaved(self) -> bool:
        return bool(self.begun) or self.wrong != self.saved

    def cleared(self) -> Self:
        return replace(self, wrong=self.saved, begun="")

    def typed(self, digit: str) -> Self | None:
        """The marks after one more digit, or None if no argument has such a number."""
        number = self.begun + digit
        if number in self.numbers:
            return replace(self, wrong=self.wrong ^ {int(number)}, begun="")
        if any(each.startswith(number) for each in self.numbers):
            return replace(self, begun=number)
        return None
