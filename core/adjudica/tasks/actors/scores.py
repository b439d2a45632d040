"""What judges did to the proposed codes, as in Appendix B of the ACCENT study."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from adjudica.model.figure import Estimate
from adjudica.session.study import Study
from adjudica.stats.intervals import proportion
from adjudica.tasks.actors.key import ActorCode, ActorKey
from adjudica.tasks.actors.kind import ActorAnswer, Participant

_CHANGES = {
    "uncoded": ["correct", "actor_added", "actor_and_agent_added"],
    "actor": ["correct", "agent_added", "actor_changed", "actor_changed_and_agent_added"],
    "agent_and_actor": ["correct", "actor_changed", "agent_changed", "both_changed"],
}
_CHANGES["actor"] += ["removed"]
_CHANGES["agent_and_actor"] += ["agent_removed", "removed"]
_ACCORDS = ["unchanged", "corrected", "added", "differ_on_agent", "differ_on_actor"]


class CorrectionCount(Struct, frozen=True):
    count: int
    share: Estimate


class ActorScores(Struct, frozen=True):
    proposal_correct: Estimate
    corrections: Mapping[str, Mapping[str, CorrectionCount]]
    """By the form of the proposal, then by what changed."""
    double_judged: Mapping[str, CorrectionCount]


class _ActorCase(NamedTuple):
    label: str
    doc_id: str


def scores(study: Study[Participant, ActorAnswer]) -> ActorScores:
    """Participants come in document order, so each share counts those still to come both ways."""
    cases, session = _corrections(study), study.session
    waiting = Counter(_form(_proposal(study, i)) for i in session.items if i not in study.outcomes)
    return ActorScores(
        _share([case for own in cases.values() for case in own], "correct", waiting.total()),
        {form: _counts(own, _CHANGES[form], waiting[form]) for form, own in cases.items()},
        _counts(_accords(study), _ACCORDS, study.awaiting_second),
    )


def final_answers(study: Study[Participant, ActorAnswer]) -> dict[str, ActorAnswer]:
    """Each judged participant's ruling, or else its primary judge's answer."""
    final = {}
    for name, outcome in study.outcomes.items():
        judges = [*study.session.assignments[name], *outcome.answers]
        answers = (outcome.answers[judge] for judge in judges if judge in outcome.answers)
        final[name] = outcome.ruling or next(answers)
    return final


def change(proposed: ActorCode, given: ActorCode) -> str:
    """Name what turned a proposal into the judge's code."""
    (actor, agent), (new_actor, new_agent) = proposed, given
    if proposed == given:
        return "correct"
    if not any(given):
        return "removed"
    if not any(proposed):
        return "actor_and_agent_added" if new_agent else "actor_added"
    if agent == new_agent:
        return "actor_changed"
    if actor != new_actor:
        return "both_changed" if agent else "actor_changed_and_agent_added"
    if not agent:
        return "agent_added"
    return "agent_changed" if new_agent else "agent_removed"


def _corrections(study: Study[Participant, ActorAnswer]) -> dict[str, list[_ActorCase]]:
    cases: dict[str, list[_ActorCase]] = {kind: [] for kind in _CHANGES}
    for name, answer in final_answers(study).items():
        proposed, document = _proposal(study, name), study.session.items[name].doc_id
        cases[_form(proposed)].append(_ActorCase(change(proposed, _code(answer)), document))
    return cases


def _form(proposed: ActorCode) -> str:
    actor, agent = proposed
    return "agent_and_actor" if agent else "actor" if actor else "uncoded"


def _accords(study: Study[Participant, ActorAnswer]) -> list[_ActorCase]:
    return [
        _ActorCase(
            _accord(_proposal(study, name), {*map(_code, each.answers.values())}), each.item.doc_id
        )
        for name, each in study.outcomes.items()
        if len(each.answers) > 1
    ]


def _accord(proposed: ActorCode, given: set[ActorCode]) -> str:
    if len(given) > 1:
        return "differ_on_actor" if len({actor for actor, _ in given}) > 1 else "differ_on_agent"
    if given == {proposed}:
        return "unchanged"
    return "corrected" if any(proposed) else "added"


def _proposal(study: Study[Participant, ActorAnswer], item: str) -> ActorCode:
    actor, agent = study.session.key_as(ActorKey).proposals[item]
    return actor.casefold(), agent.casefold()


def _code(answer: ActorAnswer) -> ActorCode:
    return (answer.actor or "").casefold(), (answer.agent or "").casefold()


def _counts(
    cases: Sequence[_ActorCase], labels: Sequence[str], waiting: int
) -> Mapping[str, CorrectionCount]:
    return {
        label: CorrectionCount(
            sum(case.label == label for case in cases), _share(cases, label, waiting)
        )
        for label in labels
    }


def _share(cases: Sequence[_ActorCase], label: str, waiting: int) -> Estimate:
    hits = [float(case.label == label) for case in cases]
    share = proportion(hits, [case.doc_id for case in cases], "no such participant is judged yet")
    return share.of_part(len(cases) / max(len(cases) + waiting, 1))
