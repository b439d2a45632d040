"""An event: who did what to whom, beside the sentence that is said to report it."""

from typing import cast

from textual.content import Content

from adjudica.io.ontology import subcode_guideline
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
    FIRST,
    SECOND,
    FollowUp,
    ItemView,
    VerdictChoice,
    labelled,
    marked,
)
from adjudica_tui.widgets.bars import plain

_STYLES = {SOURCE: FIRST, TARGET: SECOND}


class EventView(ItemView[Claim]):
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
        self.rules = kind.ontology.rules

    def claim(self, item: Item[Claim]) -> Content:
        code = self._ontology.codes[item.content.code]
        event = Content.assemble(plain(code.label, "bold"), plain(f"  {code.code}", "dim"))
        source, target = (
            plain(each.text, _STYLES[each.role]) if each.text else plain("(none)", "italic")
            for each in item.content.event.arguments
        )
        return labelled({"Source": source, "Event": event, "Target": target})

    def sentence(self, item: Item[Claim]) -> Content:
        return marked(item.text, cast(CodedClaim, item.content).marks, _STYLES)

    def guideline(self, item: Item[Claim]) -> str:
        code, top = item.content.code, self._ontology.strata[item.group].guideline
        own = subcode_guideline(self._ontology, code)
        return f"{top}\n{code}: {own}".strip() if own else top

    def respond(self, action: str, item: Item[Claim]) -> Answer | FollowUp:
        if action == "garbled":
            return Verdict(GARBLED)
        if action == "no" or action.startswith("wrong_"):
            return Verdict(INCORRECT, reason=action.partition("_")[2] or None)
        too_general = action == "actor"
        if action == "pick" or self._asks_subcode:
            return self._subcode_question(item.content.code, too_general)
        return Verdict(CORRECT, subcode=item.content.code, specific=not too_general)

    def _subcode_question(self, own: str, too_general: bool) -> FollowUp:
        # A system may give a bare top-level code, which the list of subcodes lacks.
        offered = [code.code for code in self._ontology.subcodes(own)]
        codes = offered if own in offered else [own, *offered]
        return FollowUp(
            "Which is the right subcode?",
            Lookup([f"{code} {self._ontology.codes[code].label}" for code in codes]),
            lambda place, general: Verdict(CORRECT, subcode=codes[place], specific=not general),
            start=codes.index(own),
            toggle="an actor is too general",
            toggled=too_general,
        )
