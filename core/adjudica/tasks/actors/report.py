"""The report of an actor session, and its events with their corrected codes."""

from collections import Counter
from typing import cast

from msgspec.structs import asdict

from adjudica.base.text import counted
from adjudica.formats.events.fields import OFFSETS
from adjudica.model.actor import actor_code
from adjudica.model.event import DYAD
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
from adjudica.session.oversight.cautions import in_document_order
from adjudica.session.results import ExportTable, Results
from adjudica.session.study import Study
from adjudica.tasks.actors.key import ActorKey
from adjudica.tasks.actors.kind import ActorAnswer, ActorKind, Participant
from adjudica.tasks.actors.scores import ActorScores, final_answers, scores

_COLUMNS = ["coder", "doc_id", "sentence_number", "code", *DYAD, "text"]
_COLUMNS += [f"{role}_{part}" for role in DYAD for part in ("proposed", *OFFSETS)]
_PROPOSALS = {"uncoded": "Uncoded", "actor": "Named actor", "agent_and_actor": "Agent and actor"}
_ACCORDS = {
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
        [_ACCORDS[name], each.count, EstimateCell(each.share)]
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
