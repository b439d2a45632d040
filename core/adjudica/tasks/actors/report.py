"""The report of an actor session, and its events with their corrected codes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from msgspec import Struct
from msgspec.structs import asdict

from adjudica.base.text import counted
from adjudica.io.events.fields import OFFSETS
from adjudica.model.estimate import Estimate
from adjudica.model.event import DYAD, actor_code
from adjudica.reports.blocks import (
    Cell,
    EstimateCell,
    Paragraph,
    Report,
    Section,
    Summary,
    Table,
)
from adjudica.reports.opening import shares_plot, stated
from adjudica.session.oversight.report import in_document_order
from adjudica.session.results import ExportTable, Results
from adjudica.session.study import Study
from adjudica.stats.intervals import proportion
from adjudica.tasks.actors.key import ActorCode, ActorKey
from adjudica.tasks.actors.kind import ActorAnswer, ActorKind, Participant

_CHANGES = {
    "uncoded": ["correct", "actor_added", "actor_and_agent_added"],
    "actor": [
        "correct",
        "agent_added",
        "actor_changed",
        "actor_changed_and_agent_added",
        "removed",
    ],
    "agent_and_actor": [
        "correct",
        "actor_changed",
        "agent_changed",
        "both_changed",
        "agent_removed",
        "removed",
    ],
}
"""The corrections that each form of proposal can get."""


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
        _counts(_accords(study), list(_ACCORD_TITLES), study.awaiting_second),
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


_COLUMNS = ["coder", "doc_id", "sentence_number", "code", *DYAD, "text"]
_COLUMNS += [f"{role}_{part}" for role in DYAD for part in ("proposed", *OFFSETS)]
_PROPOSALS = {"uncoded": "Uncoded", "actor": "Named actor", "agent_and_actor": "Agent and actor"}
_ACCORD_TITLES = {
    "unchanged": "Agreed: the proposal stands",
    "corrected": "Agreed: the proposal corrected",
    "added": "Agreed: a code where none was proposed",
    "differ_on_agent": "Disagreed on the agent alone",
    "differ_on_actor": "Disagreed on the actor",
}


def score(study: Study[Participant, ActorAnswer]) -> Report:
    found = scores(study)
    rows: list[list[Cell]] = [
        [_PROPOSALS[kind], change.replace("_", " "), each.count, EstimateCell(each.share)]
        for kind, own in found.corrections.items()
        for change, each in own.items()
    ]
    pairs: list[list[Cell]] = [
        [_ACCORD_TITLES[name], each.count, EstimateCell(each.share)]
        for name, each in found.double_judged.items()
    ]
    tables = [
        Table(
            "",
            ["", "All participants"],
            [["Proposal correct", EstimateCell(found.proposal_correct)]],
        ),
        Table("Corrections", ["Proposal", "Outcome", "Count", "Share of its kind"], rows),
        Table("Participants with two judges", ["", "Count", "Share"], pairs),
    ]
    sections = [Section("Codes", tables), _methods(study)]
    return Report("Actor coding", asdict(found), sections, finding=_finding(study, found))


def _finding(study: Study[Participant, ActorAnswer], found: ActorScores) -> Summary:
    if not (share := found.proposal_correct).n:
        return Summary([f"None of {counted(len(study.items), 'participant')} is judged yet."])
    said = [f"The proposed code is right for {stated(share)} of {counted(share.n, 'participant')}."]
    changes = Counter[str]()
    for own in found.corrections.values():
        changes.update({name: each.count for name, each in own.items() if name != "correct"})
    for name, count in (+changes).most_common(1):
        said.append(f"The commonest correction is “{name.replace('_', ' ')}”, for {count:,}.")
    shares = {_PROPOSALS[form]: own["correct"].share for form, own in found.corrections.items()}
    chart = shares_plot("Proposals that are right", shares)
    return Summary(said, in_document_order(study), chart)


def _methods(study: Study[Participant, ActorAnswer]) -> Section:
    proposal = (
        "The system's proposal was hidden, so codes were chosen from scratch."
        if cast(ActorKind, study.session.kind).hides_proposal
        else "Judges saw the system's proposal, which biases agents towards it: gold made so "
        "should not be used to score another system."
    )
    text = (
        f"Each participant was shown once, in its sentence. {proposal} A participant's code is the "
        "ruling, or else its primary judge's. Intervals are 95% Clopper-Pearson on an effective "
        "count that allows for participants from one document."
    )
    return Section("Methods", [Paragraph(text)])


def corrected_gold(study: Study[Participant, ActorAnswer]) -> ExportTable:
    """A participant that is not codable is blank. An event that awaits a verdict is left out."""
    key = study.session.key_as(ActorKey)
    codes = {name: actor_code(a.actor, a.agent) for name, a in final_answers(study).items()}
    rows = []
    for event in key.events:
        if all(event[role] in codes for role in DYAD if event[role]):
            row = dict(event)
            for role in DYAD:
                row[role] = codes.get(str(event[role]), "")
                row[f"{role}_proposed"] = actor_code(*key.proposals.get(str(event[role]), ("", "")))
            rows.append({name: row[name] for name in _COLUMNS})
    waiting = len(key.events) - len(rows)
    notice = f"Left out: {counted(waiting, 'event')} with a participant that is not yet judged."
    return ExportTable(_COLUMNS, rows, notice if waiting else "")


RESULTS = Results(score, gold=corrected_gold)
