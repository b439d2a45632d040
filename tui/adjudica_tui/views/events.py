"""An event: who did what to whom, beside the sentence that is said to report it."""

from typing import cast

from textual.content import Content

from adjudica.model.event import SOURCE, TARGET
from adjudica.session.records import Answer, Item
from adjudica.tasks.events.kind import (
    CORRECT,
    GARBLED,
    INCORRECT,
    REASONS,
    Claim,
    CodedClaim,
    EventKind,
    Verdict,
)
from adjudica.text.lookup import Lookup
from adjudica_tui.views.view import (
    PRIMARY_MARK,
    SECONDARY_MARK,
    FollowUp,
    ItemView,
    VerdictChoice,
    highlight,
    labelled_rows,
)
from adjudica_tui.widgets.bars import plain

_STYLES = {SOURCE: PRIMARY_MARK, TARGET: SECONDARY_MARK}


class EventView(ItemView[Claim]):
    """Shows a source, a code and a target, and asks for the reason or the right subcode."""

    choices = (
        VerdictChoice("yes", "correct", "correct, with the right subcode and specific actors"),
        VerdictChoice("no", "incorrect", "incorrect"),
        *(
            VerdictChoice(f"wrong_{why}", why, f"incorrect, because of the {why}")
            for why in REASONS
        ),
        VerdictChoice("pick", "subcode", "correct, but pick another subcode"),
        VerdictChoice("actor", "too general", "correct, but an actor is too general"),
        VerdictChoice("garbled", "garbled", "garbled: the sentence is far from fluent"),
    )

    def __init__(self, kind: EventKind) -> None:
        self._ontology = kind.ontology
        self._asks_subcode = kind.asks_subcode
        self._kind, self.rules = kind, kind.ontology.rules

    def claim(self, item: Item[Claim]) -> Content:
        code = self._ontology.codes[item.content.code]
        event = Content.assemble(plain(code.label, "bold"), plain(f"  {code.code}", "dim"))
        source, target = (
            plain(argument.text, _STYLES[argument.role])
            if argument.text
            else plain("(none)", "italic")
            for argument in item.content.event.arguments
        )
        return labelled_rows({"Source": source, "Event": event, "Target": target})

    def sentence(self, item: Item[Claim]) -> Content:
        return highlight(item.text, cast(CodedClaim, item.content).marks, _STYLES)

    def guideline(self, item: Item[Claim]) -> str:
        return self._kind.guideline(item)

    def respond(self, action: str, item: Item[Claim]) -> Answer | FollowUp:
        if action == "garbled":
            return Verdict(GARBLED)
        if action == "no" or action.startswith("wrong_"):
            return Verdict(INCORRECT, reason=action.partition("_")[2] or None)
        too_general = action == "actor"
        if action == "pick" or self._asks_subcode:
            return self._subcode_question(item.content.code, too_general)
        return Verdict(CORRECT, subcode=item.content.code, specific=not too_general)

    def _subcode_question(self, claimed: str, too_general: bool) -> FollowUp:
        # A system may give a bare top-level code, which the list of subcodes lacks.
        offered = [code.code for code in self._ontology.subcodes(claimed)]
        codes = offered if claimed in offered else [claimed, *offered]
        return FollowUp(
            "Which is the right subcode?",
            Lookup([f"{code} {self._ontology.codes[code].label}" for code in codes]),
            lambda index, general: Verdict(CORRECT, subcode=codes[index], specific=not general),
            start=codes.index(claimed),
            toggle="an actor is too general",
            toggled=too_general,
        )
