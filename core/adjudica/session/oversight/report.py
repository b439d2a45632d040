"""A session's whole report. The dashboard draws the same one, so the two cannot differ."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import cast

from adjudica.base.diagnostics import Diagnostic, messages
from adjudica.base.text import plural
from adjudica.io.cells import as_cell
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import (
    Cell,
    LateListing,
    Listing,
    Paragraph,
    Report,
    ReportPart,
    Section,
    Table,
    signature,
)
from adjudica.reports.cells import format_number
from adjudica.reports.opening import describe_estimate, open_with_summary
from adjudica.session.judging.practice import PASS_MARK
from adjudica.session.judging.review import review_reason
from adjudica.session.oversight import judges, progress
from adjudica.session.oversight.machines import machines
from adjudica.session.oversight.sensitivity import Sensitivity, sensitivity
from adjudica.session.records import SawScores
from adjudica.session.results import ExportRow, Results
from adjudica.session.study import Outcome, Study

_OPEN = "(still open)"
_NOTE = f"Whose an item is stays hidden, as {_OPEN}, until its judges and any ruling are done."
_LONGEST = 600


def is_closed(study: Study, outcome: Outcome) -> bool:
    """Whether nobody has anything left to decide of an item, so that its owner may be named."""
    if outcome.item.id in study.awaiting_repeat:
        return False
    judges = study.session.assignments[outcome.item.id]
    return not review_reason(outcome) and bool(
        outcome.ruling or outcome.answers.keys() >= set(judges)
    )


def notes_of(outcome: Outcome) -> list[str]:
    answers = {**outcome.answers, **outcome.remarks, "ruling": outcome.ruling}
    return [f"{who}: {answer.note}" for who, answer in answers.items() if answer and answer.note]


def judged_items(study: Study, whose: Mapping[str, ExportRow]) -> Listing:
    """List the judged items, naming the owner of those that are closed."""
    kind = study.session.kind
    names = [*next(iter(whose.values()), {})]
    owners, noun = [name.capitalize() for name in names], kind.group_noun.capitalize()
    rows: list[list[Cell]] = []
    for outcome in study.first_outcomes:
        item, closed = outcome.item, is_closed(study, outcome)
        verdicts = dict.fromkeys(kind.describe(item, answer) for answer in outcome.deciding)
        text = item.text if len(item.text) <= _LONGEST else f"{item.text[:_LONGEST]}…"
        rows.append(
            [
                text,
                kind.describe_item(item),
                "; ".join(verdicts),
                *(as_cell(whose[item.id][name]) if closed else _OPEN for name in names),
                item.group,
                "; ".join([*outcome.answers, *["ruling"] * bool(outcome.ruling)]),
                " / ".join(notes_of(outcome)),
            ]
        )
    columns = ["Text", "Asked", "Verdict", *owners, noun, "Judges", "Notes"]
    table = Table("Judged items", columns, rows, _NOTE if owners else "")
    return Listing(table, ["Verdict", *owners, *[noun] * (len(study.session.groups) > 1), "Judges"])


_WEAK_KAPPA = 0.6


def cautions(study: Study, task_cautions: Iterable[str] = ()) -> ReportPart:
    """Report the cautions that any session can have, followed by the task's."""
    session = study.session
    lookers = {record.who.casefold() for record in study.records if isinstance(record, SawScores)}
    saw_scores = [judge for judge in session.judges if judge.casefold() in lookers]
    forks = sum(bool(outcome.forks) and not outcome.ruling for outcome in study.touched.values())
    stale = sum(
        bool(review_reason(outcome)) for outcome in study.touched.values() if outcome.ruling
    )
    notes = [f'The judge "{judge}" saw the scores.' for judge in saw_scores]
    if forks:
        notes.append(
            f"Verdicts on {plural(forks, 'item')} are left out until they are ruled on, because "
            "one person decided differently on two copies of the session."
        )
    if stale:
        notes.append(f"A verdict or flag has changed since {plural(stale, 'ruling')}.")
    notes += task_cautions
    data = {"cautions": notes, "saw_scores": saw_scores, "provisional": study.is_provisional}
    return ReportPart(data, [Paragraph(note, warning=True) for note in notes])


def main_caution(
    study: Study,
    notes: Sequence[str],
    agreement: Mapping[str, Estimate],
    sensitivity: Sensitivity | None,
) -> str:
    """Return the main caution for a report whose task found nothing to warn of."""
    agreed, kappa = agreement["percent"], agreement["fleiss_kappa"]
    if notes:
        return notes[0]
    if sensitivity and sensitivity.ranking_holds is False:
        return "The order depends on how the judges' disagreements are counted."
    if study.outcomes and not agreed.n and study.session.kind.credited:
        return "No item has two verdicts, so nothing shows how far another judge would agree."
    if kappa.value is not None and kappa.value < _WEAK_KAPPA:
        return (
            f"The judges agree on {format_number(agreed.value or 0)} of {plural(agreed.n, 'item')} "
            f"(Fleiss' kappa {format_number(kappa.value, 'decimal')}), "
            "so other judges might give other "
            "results."
        )
    return ""


def provisional_agreement(study: Study, shared: Sized) -> ReportPart:
    """Warn that estimates on the judges describe only the items that they have shared so far."""
    waiting = study.awaiting_second
    text = (
        f"Provisional: these estimates are of the items judged twice so far. {waiting:,} more are "
        "to come, and may be easier or harder."
    )
    return ReportPart({}, [Paragraph(text, warning=True)] if waiting and shared else [])


def describe_judging(
    study: Study, with_rulings: bool, agreed: Mapping[str, Estimate]
) -> ReportPart:
    """Describe how the items were judged, for the Methods."""
    session, outcomes = study.session, study.outcomes.values()
    repeats = plural(len(session.key.repeats), "item")
    judges = {judge for outcome in outcomes for judge in outcome.answers}
    doubled = sum(len(outcome.answers) > 1 for outcome in outcomes)
    rulings = plural(sum(outcome.ruling is not None for outcome in outcomes), "ruling")
    compared = agreed["percent"].n
    of_which = "them" if compared == doubled else f"the {compared:,} whose verdicts can be compared"
    sentences = [
        f"Items were shown without their origin. Of {plural(len(session.items), 'item')}, "
        f"{sum(bool(outcome.answers) for outcome in outcomes):,} have been judged, by "
        f"{plural(len(judges), 'judge')}.",
        f"A random {session.double * 100:g}% were set for a second judge, and {doubled:,} have "
        "two or more verdicts, on which agreement is measured."
        if len(session.judges) > 1
        else "",
        f"The judges agreed on {describe_estimate(agreed['percent'])} "
        f"of {of_which}, with a Krippendorff's "
        f"alpha of {describe_estimate(agreed['krippendorff_alpha'], 'decimal')}."
        if agreed["krippendorff_alpha"].value is not None
        else "",
        f"To hide an added system, and to measure any shift in judging, {repeats} asked an earlier "
        "one again. Those verdicts enter neither credit nor agreement."
        if session.key.repeats
        else "",
        "Before judging a group that had adjudicated examples, judges practised it until a round "
        f"reached {float(PASS_MARK):.0%} agreement or a supervisor signed them off."
        if session.training
        else "",
        f"A supervisor's ruling replaces the judges' verdicts in scores ({rulings}), but never in "
        "agreement."
        if with_rulings
        else f"Rulings are left out of the scores ({rulings}).",
    ]
    return ReportPart(
        {"with_rulings": with_rulings}, [Paragraph(" ".join(filter(None, sentences)))]
    )


def document_order_caution(study: Study) -> str:
    """Return the caution for an unfinished task whose judged items are no random sample."""
    judged, items = len(study.outcomes), len(study.items)
    return (
        f"Provisional: {judged:,} of {plural(items, 'item')} are judged, in document order. The "
        "rest may differ, so the intervals count them both ways."
    ) * (0 < judged < items)


def full_report(
    study: Study, results: Results, with_rulings: bool, diagnostics: Sequence[Diagnostic]
) -> Report:
    """Join a task's report with the sections that all sessions share.

    A task may add "cautions" to its data, and a section "Judges", to join the shared ones. The
    caveats among the inputs' `diagnostics` go in the answer and the methods.
    """
    session = study.session
    session.require_owner()
    scores = results.report(study if with_rulings else study.without_rulings())
    first, *rest, methods = scores.sections
    categorical = session.kind.has_categories
    shared = judges.double_judged_items(study) if categorical else []
    settings = {**session.key.settings, **session.manifest.options, "double": session.double}
    signed = signature(settings, session.key.inputs, session=session.id, seed=session.seed)
    data = dict(scores.data)
    task_parts = {section.title: [ReportPart({}, section.blocks)] for section in rest}
    unblinding = {section.title for section in rest if section.unblinds}
    on_judges = task_parts.pop("Judges", [])
    agreement = judges.judge_agreement(study, shared)
    agreed = cast(Mapping[str, Estimate], agreement.data["agreement"])
    parts = {
        first.title: [
            cautions(study, data.pop("cautions", ())),
            ReportPart({}, first.blocks),
        ],
        **task_parts,
        "Judges": [
            *([provisional_agreement(study, shared), agreement] if categorical else []),
            *on_judges,
            judges.leniency(study, shared),
            *([machines(study, shared)] if categorical else []),
            judges.rushed_runs(study),
        ],
        "Disagreements": [sensitivity(study, results)],
        "Progress": [progress.progress(study), progress.training(study)],
        methods.title: [
            ReportPart({}, methods.blocks),
            describe_judging(study, with_rulings, agreed),
            signed,
        ],
    }
    sections = []
    for title, pieces in parts.items():
        data |= {name: value for piece in pieces for name, value in piece.data.items()}
        if blocks := [block for piece in pieces for block in piece.blocks]:
            sections.append(Section(title, blocks, title in unblinding))

    def listing() -> Listing:
        return judged_items(study, results.whose(session) if results.whose else {})

    data |= {"warnings": messages(diagnostics), "diagnostics": diagnostics}
    report = Report(
        scores.title,
        data,
        sections,
        scores.standing,
        listing=LateListing(listing),
        is_preview=scores.is_preview,
    )
    if not (finding := scores.finding):
        return report
    notes = [note for note in data["cautions"] if note not in finding.sentences]
    caution = finding.caution or main_caution(study, notes, agreed, data.get("sensitivity"))
    return open_with_summary(finding._replace(caution=caution), report)
