"""What a reader needs to trust a report: its cautions and how judging was done."""

from collections.abc import Iterable, Mapping, Sequence, Sized

from adjudica.base.text import counted
from adjudica.model.figure import Estimate
from adjudica.reports.blocks import Paragraph, ReportPart
from adjudica.reports.cells import number
from adjudica.reports.opening import stated
from adjudica.session.judging.practice import PASS_MARK
from adjudica.session.judging.review import concern
from adjudica.session.oversight.sensitivity import Sensitivity
from adjudica.session.records import SawScores
from adjudica.session.study import Study

_WEAK_KAPPA = 0.6


def cautions(study: Study, own: Iterable[str] = ()) -> ReportPart:
    """`own` are those that the kind of task has found."""
    session = study.session
    lookers = {each.who.casefold() for each in study.records if isinstance(each, SawScores)}
    saw_scores = [judge for judge in session.judges if judge.casefold() in lookers]
    forks = sum(bool(each.forks) and not each.ruling for each in study.touched.values())
    stale = sum(bool(concern(each)) for each in study.touched.values() if each.ruling)
    notes = [f'The judge "{judge}" saw the scores.' for judge in saw_scores]
    if forks:
        notes.append(
            f"Verdicts on {counted(forks, 'item')} are left out until they are ruled on, because "
            "one person decided differently on two copies of the session."
        )
    if stale:
        notes.append(f"A verdict or flag has changed since {counted(stale, 'ruling')}.")
    notes += own
    data = {"cautions": notes, "saw_scores": saw_scores, "provisional": study.is_provisional}
    return ReportPart(data, [Paragraph(note, warning=True) for note in notes])


def foremost(
    study: Study,
    notes: Sequence[str],
    agreement: Mapping[str, Estimate],
    sensitivity: Sensitivity | None,
) -> str:
    """What most limits a report whose task found nothing to warn of."""
    agreed, kappa = agreement["percent"], agreement["fleiss_kappa"]
    if notes:
        return notes[0]
    if sensitivity and sensitivity.ranking_holds is False:
        return "The order depends on how the judges' disagreements are counted."
    if study.outcomes and not agreed.n and study.session.kind.credited:
        return "No item has two verdicts, so nothing shows how far another judge would agree."
    if kappa.value is not None and kappa.value < _WEAK_KAPPA:
        return (
            f"The judges agree on {number(agreed.value or 0)} of {counted(agreed.n, 'item')} "
            f"(Fleiss' kappa {number(kappa.value, 'decimal')}), so other judges might give other "
            "figures."
        )
    return ""


def so_far(study: Study, shared: Sized) -> ReportPart:
    """Figures on the judges describe the items that they have shared, and no others."""
    waiting = study.awaiting_second
    text = (
        f"Provisional: these figures are of the items judged twice so far. {waiting:,} more are to "
        "come, and may be easier or harder."
    )
    return ReportPart({}, [Paragraph(text, warning=True)] if waiting and shared else [])


def judging(study: Study, with_rulings: bool, agreed: Mapping[str, Estimate]) -> ReportPart:
    session, outcomes = study.session, study.outcomes.values()
    repeats = counted(len(session.key.repeats), "item")
    judges = {judge for outcome in outcomes for judge in outcome.answers}
    doubled = sum(len(outcome.answers) > 1 for outcome in outcomes)
    rulings = counted(sum(outcome.ruling is not None for outcome in outcomes), "ruling")
    compared = agreed["percent"].n
    of_which = "them" if compared == doubled else f"the {compared:,} whose verdicts can be compared"
    sentences = [
        f"Items were shown without their origin. Of {counted(len(session.items), 'item')}, "
        f"{sum(bool(each.answers) for each in outcomes):,} have been judged, by "
        f"{counted(len(judges), 'judge')}.",
        f"A random {session.double * 100:g}% were set for a second judge, and {doubled:,} have "
        "two or more verdicts, on which agreement is measured."
        if len(session.judges) > 1
        else "",
        f"The judges agreed on {stated(agreed['percent'])} of {of_which}, with a Krippendorff's "
        f"alpha of {stated(agreed['krippendorff_alpha'], 'decimal')}."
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


def in_document_order(study: Study) -> str:
    """For a task whose judged items are no sample of the rest."""
    judged, items = len(study.outcomes), len(study.items)
    return (
        f"Provisional: {judged:,} of {counted(items, 'item')} are judged, in document order. The "
        "rest may differ, so the intervals count them both ways."
    ) * (0 < judged < items)
