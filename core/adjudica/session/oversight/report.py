"""A session's whole report. The dashboard draws the same one, so the two cannot differ."""

from collections.abc import Mapping
from typing import cast

from adjudica.model.figure import Estimate
from adjudica.reports.blocks import LateListing, Listing, Report, ReportPart, Section
from adjudica.reports.opening import led_by
from adjudica.reports.signature import signature
from adjudica.session.oversight import cautions, judges, progress
from adjudica.session.oversight.listing import judged_items
from adjudica.session.oversight.machines import machines
from adjudica.session.oversight.sensitivity import sensitivity
from adjudica.session.results import Results
from adjudica.session.study import Study


def full_report(study: Study, results: Results, with_rulings: bool = True) -> Report:
    """A kind may add "cautions" to its data, and a section "Judges", to join the shared ones."""
    session = study.session
    session.require_owner()
    scores = results.report(study if with_rulings else study.without_rulings())
    first, *rest, methods = scores.sections
    categorical = session.kind.has_categories
    shared = judges.shared_items(study) if categorical else []
    settings = {**session.key.settings, **session.manifest.options, "double": session.double}
    signed = signature(settings, session.key.inputs, session=session.id, seed=session.seed)
    data = dict(scores.data)
    own = {each.title: [ReportPart({}, each.blocks)] for each in rest}
    unblinding = {each.title for each in rest if each.unblinds}
    on_judges = own.pop("Judges", [])
    agreement = judges.judge_agreement(study, shared)
    agreed = cast(Mapping[str, Estimate], agreement.data["agreement"])
    parts = {
        first.title: [
            cautions.cautions(study, data.pop("cautions", ())),
            ReportPart({}, first.blocks),
        ],
        **own,
        "Judges": [
            *([cautions.so_far(study, shared), agreement] if categorical else []),
            *on_judges,
            judges.leniency(study, shared),
            *([machines(study, shared)] if categorical else []),
            judges.rushed_runs(study),
        ],
        "Disagreements": [sensitivity(study, results)],
        "Progress": [progress.progress(study), progress.training(study)],
        methods.title: [
            ReportPart({}, methods.blocks),
            cautions.judging(study, with_rulings, agreed),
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

    report = Report(scores.title, data, sections, scores.standing, listing=LateListing(listing))
    if not (finding := scores.finding):
        return report
    caution = finding.caution or cautions.foremost(
        study, data["cautions"], agreed, data.get("sensitivity")
    )
    return led_by(finding._replace(caution=caution), report)
