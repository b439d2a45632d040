"""What each kind of task makes of a study."""

from adjudica.reports.blocks import Report
from adjudica.session.folder import Session
from adjudica.session.oversight import report as oversight
from adjudica.session.results import Results, Sheet
from adjudica.session.study import Study
from adjudica.tasks.actors.kind import Actors
from adjudica.tasks.coding.kind import Coding
from adjudica.tasks.curation.kind import Curation
from adjudica.tasks.events.kind import Events, RoleEvents
from adjudica.tasks.spans.kind import Spans


def full_report(study: Study, with_rulings: bool = True) -> Report:
    return oversight.full_report(study, _results(study.session), with_rulings)


def sheet(session: Session, what: str, judge: str | None = None) -> Sheet:
    from adjudica.session.exchange import exports

    return exports.sheet(session, _results(session), what, judge)


def _results(session: Session) -> Results:
    """Imported on use, so that no report waits for another task's libraries."""
    session.require_owner()
    match session.kind:
        case Events():
            from adjudica.tasks.events.report import results as events

            return events.ROLE_RESULTS if isinstance(session.kind, RoleEvents) else events.RESULTS
        case Spans():
            from adjudica.tasks.spans.report import results as spans

            return spans.RESULTS
        case Actors():
            from adjudica.tasks.actors import report as actors

            return actors.RESULTS
        case Curation():
            from adjudica.tasks.curation.report import results as curation

            return curation.RESULTS
        case Coding():
            from adjudica.tasks.coding import report as coding

            return coding.RESULTS
    raise NotImplementedError(session.kind.name)
