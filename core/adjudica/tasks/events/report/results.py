"""The precision report of an event session."""

from collections.abc import Iterable
from typing import cast

from msgspec.structs import asdict

from adjudica.reports.blocks import Block, Paragraph, Report, Section
from adjudica.session.folder import Session
from adjudica.session.results import ExportRow, Results
from adjudica.session.study import Study
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import Claim, EventKind, RoleEventKind, Verdict
from adjudica.tasks.events.report import faults, roles, tables
from adjudica.tasks.events.report.conditions import conditions
from adjudica.tasks.events.report.corrected import corrected_section
from adjudica.tasks.events.report.finding import finding
from adjudica.tasks.events.report.prose import methods
from adjudica.tasks.events.report.standing import on_judges, ranking_line, unfinished
from adjudica.tasks.events.scores.corrected import corrected_scores
from adjudica.tasks.events.scores.study import StudyScores, headlines, scores


def score(study: Study[Claim, Verdict]) -> Report:
    found, kind = scores(study), cast(EventKind, study.session.kind)
    settings, corrected = study.session.key_as(EventKey).settings, corrected_scores(study)
    has_roles, systems = isinstance(kind, RoleEventKind), found.systems
    own = roles.sections(found, kind) if has_roles else _coded(found, kind)
    waiting = (
        Paragraph(text, True) for text in unfinished(systems, kind.group_noun, settings.order)
    )
    parts = {
        "Precision": [*own.pop("Precision"), *waiting],
        "Conditions": own.pop("Conditions"),
        "What to fix": faults.sources(systems, kind),
        **own,
        "Planning": tables.planning(systems, kind.group_noun),
    }
    sections = [
        corrected_section(corrected),
        *(Section(title, list(blocks)) for title, blocks in parts.items()),
        Section("Examples", list(faults.examples(systems, kind)), unblinds=True),
        Section("Methods", list(methods(systems, settings, kind))),
    ]
    return Report(
        "Precision of events and their arguments" if has_roles else "Event precision",
        asdict(found)
        | {"cautions": [*on_judges(found), *roles.cautions(found)], "corrected": corrected},
        [each for each in sections if each.blocks],
        ranking_line(found.ranking),
        finding(found, kind, settings, corrected),
    )


def _coded(found: StudyScores, kind: EventKind) -> dict[str, Iterable[Block]]:
    return {
        "Precision": tables.precision(found.systems, kind),
        "Conditions": conditions(found, kind.group_noun),
        "Correct events": tables.correct_events(found, kind),
        "Comparisons": tables.comparisons(found.comparisons, kind),
        "Subcodes": tables.subcodes(found, kind),
        "Errors": tables.errors(found.systems),
    }


def _whose(session: Session) -> dict[str, ExportRow]:
    key = session.key_as(EventKey)
    systems: dict[str, list[str]] = {item: [] for item in session.items}
    for name, system in key.systems.items():
        for item in system.items:
            systems[item].append(name)
    return {item: {"systems": systems[key.repeats.get(item, item)]} for item in systems}


RESULTS = Results(score, headlines, "The ACCENT study saw about 43%.", _whose)
ROLE_RESULTS = Results(score, headlines, whose=_whose)
