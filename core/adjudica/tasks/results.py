"""The report and the exports of a session, whatever its kind of task."""

import dataclasses
from typing import Any

from adjudica.base.diagnostics import blinded, merge_equal, messages
from adjudica.base.errors import InputError
from adjudica.reports.blocks import Paragraph, Report, Section
from adjudica.reports.gate import Gate
from adjudica.session.folder import Session
from adjudica.session.oversight import report as oversight
from adjudica.session.results import ExportTable, Results
from adjudica.session.study import Study
from adjudica.tasks.actors.kind import ActorKind
from adjudica.tasks.coding.kind import CodingKind
from adjudica.tasks.curation.kind import CurationKind
from adjudica.tasks.events.kind import EventKind, RoleEventKind
from adjudica.tasks.spans.kind import SpanPairKind


def full_report(
    study: Study, with_rulings: bool = True, blind: bool = False, preview: bool = False
) -> Report:
    """Return a session's report, with its input diagnostics in a section before the last.

    A `blind` report, for a screen on which items are ruled on, never tells whose an item is.
    Nor do the diagnostics of any report while a verdict is awaited: a supervisor may judge too.
    With `preview`, a part that is slow to compute may be left out.
    """
    results, diagnostics = results_of(study.session), study.session.diagnostics
    if preview and results.preview:
        results = dataclasses.replace(results, report=results.preview)
    if study.session.manifest.format < 3:  # It says that they are accepted, which no longer holds.
        diagnostics = [notice for notice in diagnostics if notice.code != "lone-documents"]
    if blind or study.is_provisional or study.awaiting_second:
        diagnostics = merge_equal(map(blinded, diagnostics))
    report = oversight.full_report(study, results, with_rulings, diagnostics)
    warnings = [Paragraph(message, warning=True) for message in messages(diagnostics)]
    *sections, last = (section for section in report.sections if not (blind and section.unblinds))
    sections += [Section("Input warnings", warnings)] if warnings else []
    return dataclasses.replace(report, sections=[*sections, last])


def gated_report(study: Study[Any, Any], gate: Gate, with_rulings: bool = True) -> Report:
    """Return the report of a session of systems' events, behind the gate's verdicts."""
    from adjudica.tasks.events.key import EventKey
    from adjudica.tasks.events.scores.gate import standings

    if not isinstance(study.session.kind, EventKind):
        raise InputError("--baseline is for a session that judges systems' events.")
    if study.session.key_as(EventKey).against_gold:
        remedy = "Give --baseline to `score events`, or judge whole outputs with `new events`."
        raise InputError("This session has only what the gold did not match.", remedy=remedy)
    compared = standings(study if with_rulings else study.without_rulings(), gate)
    return gate.added_to(full_report(study, with_rulings), compared)


def export_table(session: Session, what: str, judge: str | None = None) -> ExportTable:
    """Return the table that `adjudica export` calls `what`."""
    from adjudica.session.exchange import exports

    return exports.export_table(session, results_of(session), what, judge)


def results_of(session: Session) -> Results:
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
