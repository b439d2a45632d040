"""The precision report of an event session."""

from collections.abc import Iterable
from typing import cast

from msgspec.structs import asdict

from adjudica.reports.blocks import Block, Paragraph, Report, Section
from adjudica.session.folder import Session
from adjudica.session.results import Results, Row
from adjudica.session.study import Study
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import Claim, Events, RoleEvents, Verdict
from adjudica.tasks.events.report import roles, tables
from adjudica.tasks.events.report.conditions import conditions
from adjudica.tasks.events.report.corrected import corrected_section
from adjudica.tasks.events.report.prose import methods
from adjudica.tasks.events.report.standing import on_judges, ranking_line, unfinished
from adjudica.tasks.events.scores.corrected import corrected_scores
from adjudica.tasks.events.scores.study import Scores, headlines, scores


def score(study: Study[Claim, Verdict]) -> Report:
    found, kind = scores(study), cast(Events, study.session.kind)
    settings, line = study.session.key_as(EventKey).settings, ranking_line(found.ranking)
    waiting = [
        Paragraph(text, True) for text in unfinished(found.systems, kind.group_noun, settings.order)
    ]
    parts = {
        **(roles.sections(found, kind) if isinstance(kind, RoleEvents) else _coded(found, kind)),
        "Planning": tables.planning(found.systems, kind.group_noun),
        "Methods": methods(found.systems, settings, kind),
    }
    parts["Precision"] = [*([Paragraph(line)] if line else []), *waiting, *parts["Precision"]]
    sections = [Section(title, list(blocks)) for title, blocks in parts.items()]
    data = asdict(found) | {"cautions": [*on_judges(found), *roles.cautions(found)]}
    data["corrected"] = corrected = corrected_scores(study)
    sections.insert(0, corrected_section(corrected))
    title = "Precision of events and their arguments" if isinstance(kind, RoleEvents) else None
    return Report(
        title or "Event precision", data, [each for each in sections if each.blocks], line
    )


def _coded(found: Scores, kind: Events) -> dict[str, Iterable[Block]]:
    return {
        "Precision": tables.precision(found.systems, kind),
        "Conditions": conditions(found, kind.group_noun),
        "Correct events": tables.correct_events(found, kind),
        "Comparisons": tables.comparisons(found.comparisons, kind),
        "Subcodes": tables.subcodes(found, kind),
        "Errors": tables.errors(found.systems),
    }


def _whose(session: Session) -> dict[str, Row]:
    key = session.key_as(EventKey)
    draws = {name: system.items for name, system in key.systems.items()}
    firsts = {item: key.repeats.get(item, item) for item in session.items}
    return {
        item: {"systems": [n for n in draws if own in draws[n]]} for item, own in firsts.items()
    }


RESULTS = Results(score, headlines, "The ACCENT study saw about 43%.", _whose)
ROLE_RESULTS = Results(score, headlines, whose=_whose)
