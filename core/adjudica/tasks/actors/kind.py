"""Actor coding as a kind of task."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from adjudica.base.errors import InputError
from adjudica.model.event import actor_code
from adjudica.session.kind import ImportRow, Kind, ranges_fit
from adjudica.session.records import Answer, Content, Item

CODED, NOT_CODABLE = "coded", "not-codable"
PARTICIPANT = "participant"


class Participant(Content, frozen=True):
    """A source or target to be coded, with any code that a system proposed."""

    mention: str
    marks: tuple[tuple[int, int, str], ...]
    proposed_actor: str | None = None
    proposed_agent: str | None = None
    refers_to: str | None = None
    """The words of its antecedent."""


class ActorAnswer(Answer, frozen=True):
    """The actor and agent that a judge chose."""

    actor: str | None = None
    agent: str | None = None


class ActorDictionary(Struct, frozen=True):
    """The actors and agents that judges choose from."""

    actors: Sequence[str]
    agents: Sequence[str]


class ActorOptions(Struct, frozen=True):
    """The options that an actor session stores in its manifest."""

    hide_proposal: bool = False


class ActorKind(Kind[Participant, ActorAnswer]):
    """Giving actor codes to the participants of events."""

    name = "actors"
    content_type, answer_type = Participant, ActorAnswer
    reference_type, options_type = ActorDictionary, ActorOptions
    verdicts = (CODED, NOT_CODABLE)
    credited = CODED
    details = ("actor", "agent")

    def __init__(self, dictionary: ActorDictionary, options: ActorOptions) -> None:
        super().__init__(dictionary, options)
        self.dictionary, self.hides_proposal = dictionary, options.hide_proposal

    def columns(self, item: Item[Participant]) -> Mapping[str, object]:
        names = ("mention", "proposed_actor", "proposed_agent")
        return {name: getattr(item.content, name) or "" for name in names}

    def last_columns(self, item: Item[Participant]) -> Mapping[str, object]:
        return {"refers_to": item.content.refers_to or ""}

    def fits(self, item: Item[Participant]) -> bool:
        marks = item.content.marks
        return all(role == PARTICIPANT and ranges_fit(item, [(a, b)]) for a, b, role in marks)

    def expand_yes_no(self, item: Item[Participant], yes: bool, cells: ImportRow) -> ImportRow:
        """Read yes or no as a verdict on the proposal. A no does not mean "not codable"."""
        if cells["actor"]:
            return {"verdict": CODED}
        if not yes:
            remedy = f"Fill in the right actor, or make the verdict {NOT_CODABLE}."
            raise InputError(f"{cells['verdict']!r} does not say what is right.", remedy=remedy)
        proposal = item.content
        agent = cells["agent"] or proposal.proposed_agent
        return {"verdict": CODED, "actor": proposal.proposed_actor, "agent": agent}

    def parse(self, cells: ImportRow) -> ActorAnswer:
        return ActorAnswer(super().parse(cells).verdict, cells["actor"], cells["agent"])

    def validate(self, item: Item[Participant], answer: ActorAnswer) -> ActorAnswer:
        if answer.verdict == NOT_CODABLE:
            return ActorAnswer(NOT_CODABLE, note=answer.note)
        if not answer.actor and not answer.agent:
            raise InputError("a coded participant has no actor.", remedy="Fill in its actor.")
        actor = self._look_up("actor", answer.actor, item.content.proposed_actor)
        agent = self._look_up("agent", answer.agent, item.content.proposed_agent)
        return ActorAnswer(CODED, actor, agent, note=answer.note)

    @property
    def categories(self) -> Sequence[Hashable]:
        return (NOT_CODABLE,)

    def canonical(self, item: Item[Participant], answer: ActorAnswer) -> Hashable:
        return actor_code(answer.actor, answer.agent) or NOT_CODABLE

    def describe(self, item: Item[Participant], answer: ActorAnswer) -> str:
        return actor_code(answer.actor, answer.agent) or super().describe(item, answer)

    @cached_property
    def _names(self) -> dict[str, dict[str, str]]:
        parts = {"actor": self.dictionary.actors, "agent": self.dictionary.agents}
        return {part: {name.casefold(): name for name in names} for part, names in parts.items()}

    def _look_up(self, part: str, written: str | None, proposed: str | None) -> str | None:
        """Return a name as the dictionary spells it. A proposal is accepted even if unlisted."""
        if not written or written == proposed:
            return written or None
        if written.casefold() not in self._names[part]:
            raise InputError(
                f"the dictionary has no {part} {written!r}.", remedy="Check its spelling."
            )
        return self._names[part][written.casefold()]
