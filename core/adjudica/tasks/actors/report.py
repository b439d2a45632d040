"""The report of an actor session, and its events with their corrected codes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from msgspec import Struct
from msgspec.structs import asdict

from adjudica.base.text import plural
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
from adjudica.reports.opening import describe_estimate, proportions_plot
from adjudica.session.oversight.report import document_order_caution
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


_GOLD_COLUMNS = ["coder", "doc_id", "sentence_number", "code", *DYAD, "text"]
_GOLD_COLUMNS += [f"{role}_{part}" for role in DYAD for part in ("proposed", *OFFSETS)]
_PROPOSAL_TITLES = {
    "uncoded": "Uncoded",
    "actor": "Named actor",
    "agent_and_actor": "Agent and actor",
}
_AGREEMENT_TITLES = {
    "unchanged": "Agreed: the proposal stands",
    "corrected": "Agreed: the proposal corrected",
    "added": "Agreed: a code where none was proposed",
    "differ_on_agent": "Disagreed on the agent alone",
    "differ_on_actor": "Disagreed on the actor",
}


class CorrectionCount(Struct, frozen=True):
    """How many participants had one outcome, and their estimated share."""

    count: int
    share: Estimate


class ActorScores(Struct, frozen=True):
    """How often the proposals were right, how they were corrected, and how judges agreed."""

    proposal_correct: Estimate
    corrections: Mapping[str, Mapping[str, CorrectionCount]]
    """By the form of the proposal, then by what changed."""
    double_judged: Mapping[str, CorrectionCount]


class _ActorCase(NamedTuple):
    label: str
    doc_id: str


def scores(study: Study[Participant, ActorAnswer]) -> ActorScores:
    """Estimate the shares.

    Participants come in document order, so each interval allows for the unjudged ones to go either
    way.
    """
    cases, session = _correction_cases(study), study.session
    waiting = Counter(
        _proposal_form(_proposal(study, i)) for i in session.items if i not in study.outcomes
    )
    return ActorScores(
        _estimate_share(
            [case for form_cases in cases.values() for case in form_cases],
            "correct",
            waiting.total(),
        ),
        {
            form: _count_labels(form_cases, _CHANGES[form], waiting[form])
            for form, form_cases in cases.items()
        },
        _count_labels(_agreement_cases(study), list(_AGREEMENT_TITLES), study.awaiting_second),
    )


def final_answers(study: Study[Participant, ActorAnswer]) -> dict[str, ActorAnswer]:
    """Return each judged participant's ruling, or else its primary judge's answer."""
    final = {}
    for name, outcome in study.outcomes.items():
        judges = [*study.session.assignments[name], *outcome.answers]
        answers = (outcome.answers[judge] for judge in judges if judge in outcome.answers)
        final[name] = outcome.ruling or next(answers)
    return final


def classify_correction(proposed: ActorCode, chosen: ActorCode) -> str:
    """Name what turned a proposal into the judge's code."""
    (actor, agent), (new_actor, new_agent) = proposed, chosen
    if proposed == chosen:
        return "correct"
    if not any(chosen):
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


def _correction_cases(study: Study[Participant, ActorAnswer]) -> dict[str, list[_ActorCase]]:
    cases: dict[str, list[_ActorCase]] = {kind: [] for kind in _CHANGES}
    for name, answer in final_answers(study).items():
        proposed, document = _proposal(study, name), study.session.items[name].doc_id
        cases[_proposal_form(proposed)].append(
            _ActorCase(classify_correction(proposed, _answer_code(answer)), document)
        )
    return cases


def _proposal_form(proposed: ActorCode) -> str:
    actor, agent = proposed
    return "agent_and_actor" if agent else "actor" if actor else "uncoded"


def _agreement_cases(study: Study[Participant, ActorAnswer]) -> list[_ActorCase]:
    return [
        _ActorCase(
            _classify_agreement(
                _proposal(study, name), {*map(_answer_code, outcome.answers.values())}
            ),
            outcome.item.doc_id,
        )
        for name, outcome in study.outcomes.items()
        if len(outcome.answers) > 1
    ]


def _classify_agreement(proposed: ActorCode, chosen: set[ActorCode]) -> str:
    if len(chosen) > 1:
        return "differ_on_actor" if len({actor for actor, _ in chosen}) > 1 else "differ_on_agent"
    if chosen == {proposed}:
        return "unchanged"
    return "corrected" if any(proposed) else "added"


def _proposal(study: Study[Participant, ActorAnswer], item: str) -> ActorCode:
    actor, agent = study.session.key_as(ActorKey).proposals[item]
    return actor.casefold(), agent.casefold()


def _answer_code(answer: ActorAnswer) -> ActorCode:
    return (answer.actor or "").casefold(), (answer.agent or "").casefold()


def _count_labels(
    cases: Sequence[_ActorCase], labels: Sequence[str], waiting: int
) -> Mapping[str, CorrectionCount]:
    return {
        label: CorrectionCount(
            sum(case.label == label for case in cases), _estimate_share(cases, label, waiting)
        )
        for label in labels
    }


def _estimate_share(cases: Sequence[_ActorCase], label: str, waiting: int) -> Estimate:
    hits = [float(case.label == label) for case in cases]
    share = proportion(hits, [case.doc_id for case in cases], "no such participant is judged yet")
    return share.widened_for_unjudged(len(cases) / max(len(cases) + waiting, 1))


def build_report(study: Study[Participant, ActorAnswer]) -> Report:
    """Return the report of an actor session."""
    results = scores(study)
    rows: list[list[Cell]] = [
        [_PROPOSAL_TITLES[kind], change.replace("_", " "), tally.count, EstimateCell(tally.share)]
        for kind, changes in results.corrections.items()
        for change, tally in changes.items()
    ]
    pairs: list[list[Cell]] = [
        [_AGREEMENT_TITLES[name], tally.count, EstimateCell(tally.share)]
        for name, tally in results.double_judged.items()
    ]
    tables = [
        Table(
            "",
            ["", "All participants"],
            [["Proposal correct", EstimateCell(results.proposal_correct)]],
        ),
        Table("Corrections", ["Proposal", "Outcome", "Count", "Share of its kind"], rows),
        Table("Participants with two judges", ["", "Count", "Share"], pairs),
    ]
    sections = [Section("Codes", tables), _methods(study)]
    return Report("Actor coding", asdict(results), sections, finding=_summary(study, results))


def _summary(study: Study[Participant, ActorAnswer], results: ActorScores) -> Summary:
    if not (share := results.proposal_correct).n:
        return Summary([f"None of {plural(len(study.items), 'participant')} is judged yet."])
    sentences = [
        f"The proposed code is right for {describe_estimate(share)} "
        f"of {plural(share.n, 'participant')}."
    ]
    changes = Counter[str]()
    for tallies in results.corrections.values():
        changes.update({name: tally.count for name, tally in tallies.items() if name != "correct"})
    for name, count in (+changes).most_common(1):
        sentences.append(f"The commonest correction is “{name.replace('_', ' ')}”, for {count:,}.")
    shares = {
        _PROPOSAL_TITLES[form]: tallies["correct"].share
        for form, tallies in results.corrections.items()
    }
    chart = proportions_plot("Proposals that are right", shares)
    return Summary(sentences, document_order_caution(study), chart)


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
    """Return the events with their corrected codes.

    A participant that is not codable is blank, and an event that awaits a verdict is left out.
    """
    key = study.session.key_as(ActorKey)
    codes = {name: actor_code(a.actor, a.agent) for name, a in final_answers(study).items()}
    rows = []
    for event in key.events:
        if all(event[role] in codes for role in DYAD if event[role]):
            row = dict(event)
            for role in DYAD:
                row[role] = codes.get(str(event[role]), "")
                row[f"{role}_proposed"] = actor_code(*key.proposals.get(str(event[role]), ("", "")))
            rows.append({name: row[name] for name in _GOLD_COLUMNS})
    waiting = len(key.events) - len(rows)
    note = f"Left out: {plural(waiting, 'event')} with a participant that is not yet judged."
    return ExportTable(_GOLD_COLUMNS, rows, note if waiting else "")


RESULTS = Results(build_report, gold=corrected_gold)
