"""The report and the exports of a session, whatever its kind of task."""

import dataclasses

from msgspec import structs

from adjudica.base.diagnostics import BLINDING_CUE, Diagnostic, messages
from adjudica.reports.blocks import Paragraph, Report, Section
from adjudica.session.folder import Session
from adjudica.session.oversight import report as oversight
from adjudica.session.results import ExportTable, Results
from adjudica.session.study import Study
from adjudica.tasks.actors.kind import ActorKind
from adjudica.tasks.coding.kind import CodingKind
from adjudica.tasks.curation.kind import CurationKind
from adjudica.tasks.events.kind import EventKind, RoleEventKind
from adjudica.tasks.spans.kind import SpanPairKind


def full_report(study: Study, with_rulings: bool = True) -> Report:
    """Return a session's report, with its input diagnostics in a section before the last."""
    report = oversight.full_report(study, _results(study.session), with_rulings)
    diagnostics = [
        _hide_system(d) if study.is_provisional else d for d in study.session.diagnostics
    ]
    warnings = [Paragraph(message, warning=True) for message in messages(diagnostics)]
    *sections, last = report.sections
    sections += [Section("Input warnings", warnings)] if warnings else []
    data = {**report.data, "diagnostics": diagnostics}
    return dataclasses.replace(report, data=data, sections=[*sections, last])


def _hide_system(diagnostic: Diagnostic) -> Diagnostic:
    """Say that a cue gives the systems away, but not whose it is: a supervisor may judge too."""
    if diagnostic.code != BLINDING_CUE:
        return diagnostic
    topic, *_, remedy = diagnostic.message.splitlines()
    return structs.replace(diagnostic, message=f"{topic.removesuffix(':')}. {remedy}")


def export_table(session: Session, what: str, judge: str | None = None) -> ExportTable:
    """Return the table that `adjudica export` calls `what`."""
    from adjudica.session.exchange import exports

    return exports.export_table(session, _results(session), what, judge)


def _results(session: Session) -> Results:
    """Import a task's results on use, so that no report waits for another task's libraries."""
    session.require_owner()
    match session.kind:
        case EventKind():
            from adjudica.tasks.events.report import results as events

            return (
                events.ROLE_RESULTS if isinstance(session.kind, RoleEventKind) else events.RESULTS
            )
        case SpanPairKind():
            from adjudica.tasks.spans import report as spans

            return spans.RESULTS
        case ActorKind():
            from adjudica.tasks.actors import report as actors

            return actors.RESULTS
        case CurationKind():
            from adjudica.tasks.curation import report as curation

            return curation.RESULTS
        case CodingKind():
            from adjudica.tasks.coding import report as coding

            return coding.RESULTS
    raise NotImplementedError(session.kind.name)
