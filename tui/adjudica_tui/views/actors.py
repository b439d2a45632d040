"""A participant in its sentence, and the code proposed for it."""

from functools import cached_property

from textual.content import Content

from adjudica.model.event import actor_code
from adjudica.session.records import Answer, Item
from adjudica.tasks.actors.kind import (
    CODED,
    NOT_CODABLE,
    PARTICIPANT,
    ActorAnswer,
    ActorKind,
    Participant,
)
from adjudica.text.lookup import Lookup
from adjudica_tui.views.view import (
    PRIMARY_MARK,
    FollowUp,
    ItemView,
    VerdictChoice,
    highlight,
    labelled_rows,
)
from adjudica_tui.widgets.bars import plain

_NO_AGENT = "(no agent)"


class ActorView(ItemView[Participant]):
    """Asks who a participant is, by a proposed code or a search of the dictionary."""

    rules = (
        "A code is a named actor, such as a person or a country, with an\n"
        "agent where the text describes a kind of people:\n"
        "Military (Iraq) is the actor Iraq with the agent Military.\n\n"
        "Use the neighbouring sentences to tell who a pronoun is.\n\n"
        "A participant is not codable when the text does not say who it\n"
        "is, or the dictionary has no actor for it."
    )

    def __init__(self, kind: ActorKind) -> None:
        self._dictionary = kind.dictionary
        self._shows_proposal = not kind.hides_proposal
        choices = (
            VerdictChoice("yes", "accept", "accept the proposal"),
            VerdictChoice("no", "not codable", "not codable"),
            VerdictChoice("pick", "pick actor and agent", "pick an actor, then an agent"),
            VerdictChoice("actor", "pick agent", "keep the proposed actor, and pick an agent"),
        )
        self.choices = choices if self._shows_proposal else choices[1:3]

    def claim(self, item: Item[Participant]) -> Content:
        rows = {"Participant": plain(item.content.mention, PRIMARY_MARK)}
        if item.content.refers_to:
            rows["Refers to"] = plain(item.content.refers_to)
        if self._shows_proposal:
            code = actor_code(*_proposal(item))
            rows["Proposed"] = plain(code, "bold") if code else plain("(not codable)", "italic")
        return labelled_rows(rows)

    def sentence(self, item: Item[Participant]) -> Content:
        return highlight(item.text, item.content.marks, {PARTICIPANT: PRIMARY_MARK})

    def guideline(self, item: Item[Participant]) -> str:
        return "Who is this? Give the named actor, and an agent if the text describes one."

    def respond(self, action: str, item: Item[Participant]) -> Answer | FollowUp:
        actor, agent = _proposal(item)
        if action == "yes" and (actor or agent):
            return ActorAnswer(CODED, actor=actor, agent=agent)
        if action in ("yes", "no"):
            return ActorAnswer(NOT_CODABLE)
        if action == "actor" and actor:
            return self._agent_question(actor)
        names = self._actors.names
        return FollowUp("Which actor?", self._actors, lambda i, _: self._agent_question(names[i]))

    def _agent_question(self, actor: str) -> FollowUp:
        def coded(index: int, _: bool) -> Answer:
            return ActorAnswer(
                CODED, actor=actor, agent=self._agents.names[index] if index else None
            )

        return FollowUp(f"Which agent of {actor}?", self._agents, coded)

    @cached_property
    def _actors(self) -> Lookup:
        return Lookup(self._dictionary.actors)

    @cached_property
    def _agents(self) -> Lookup:
        return Lookup([_NO_AGENT, *self._dictionary.agents])


def _proposal(item: Item[Participant]) -> tuple[str | None, str | None]:
    return item.content.proposed_actor or None, item.content.proposed_agent or None
