"""How far each judge and each group is, and how long the rest will take."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import product

from msgspec import UNSET, Struct, UnsetType

from adjudica.reports.blocks import Block, Cell, ReportPart, Table
from adjudica.session.judging.desk import (
    format_duration,
    format_item_time,
    seconds_per_item,
    timed_verdicts,
)
from adjudica.session.judging.practice import PracticeProgress, examples_by_group, practice_progress
from adjudica.session.kind import Kind
from adjudica.session.records import Decision, PracticeAnswer, SignOff
from adjudica.session.study import Study

JudgeAndGroup = tuple[str, str]
"""A judge and a group."""


class Workload(Struct, frozen=True):
    """The decisions made and left, of a judge or in a group."""

    decided: int
    left: int
    seconds_left: int | None
    seconds_per_item: float | UnsetType | None = UNSET
    """Of a judge."""


class TrainingProgress(Struct, frozen=True):
    """How far a judge is with the practice for one group."""

    judge: str
    group: str
    round: int
    answered: int
    agreed: int
    size: int
    signed_off_by: str | None
    passed: bool


def json_noun(kind: Kind) -> str:
    """Return the JSON's word for a group. A type is a code there, so one script reads all."""
    return "code" if kind.group_noun == "type" else kind.group_noun


@lru_cache(maxsize=1)
def timed_verdicts_in(study: Study) -> Mapping[str, Sequence[Decision]]:
    """Return each judge's timed verdicts, cached because one report asks twice."""
    return timed_verdicts(study.records, study.session.kind)


def progress(study: Study) -> ReportPart:
    """Report the work done and left, by judge and by group."""
    session = study.session
    done, left = _count(study)
    paces = {
        judge: seconds_per_item([record.seconds or 0 for record in records], session.kind)
        for judge, records in timed_verdicts_in(study).items()
    }

    def summary(
        places: Iterable[JudgeAndGroup], pace: float | UnsetType | None = UNSET
    ) -> Workload:
        open_work = {place: left[place] for place in places}
        decided = sum(done[place] for place in open_work)
        return Workload(decided, sum(open_work.values()), _seconds_left(open_work, paces), pace)

    judges = {j: summary(product([j], session.groups), paces.get(j)) for j in session.judges}
    groups = {group: summary(product(session.judges, [group])) for group in session.groups}
    noun = session.kind.group_noun
    data = {"items": len(session.items), "judged": len(study.outcomes), "judges": judges}
    rows = [[name, *_cells(workload), _pace(paces.get(name))] for name, workload in judges.items()]
    columns = ["Decided", "Left", "Done", "Time left"]
    blocks: list[Block] = [Table("Progress by judge", ["Judge", *columns, "Pace"], rows)]
    if len(groups) > 1:
        rows = [[session.kind.title(name), *_cells(workload)] for name, workload in groups.items()]
        blocks.append(Table(f"Progress by {noun}", [noun.capitalize(), *columns], rows))
    return ReportPart({"progress": data | {f"{json_noun(session.kind)}s": groups}}, blocks)


def training(study: Study) -> ReportPart:
    if not (standings := training_standings(study)):
        return ReportPart({}, [])
    kind = study.session.kind
    data = [
        TrainingProgress(*at, **now._asdict(), passed=now.passed) for at, now in standings.items()
    ]
    rows: list[list[Cell]] = [
        [judge, kind.title(group), now.round, f"{now.agreed} of {now.answered}", _status(now)]
        for (judge, group), now in standings.items()
    ]
    columns = ["Judge", kind.group_noun.capitalize(), "Round", "Agreed", "Status"]
    return ReportPart({"training": data}, [Table("Training", columns, rows)])


def training_standings(study: Study) -> dict[JudgeAndGroup, PracticeProgress]:
    """Return the progress of each judge in each group that they must practise."""
    session = study.session
    if not (examples := examples_by_group(session)):
        return {}
    records = [record for record in study.records if isinstance(record, PracticeAnswer | SignOff)]
    places = {
        (judge, item.group)
        for item in session.items.values()
        for judge in session.assignments[item.id]
    }
    return {
        (judge, group): practice_progress(records, judge, group, len(examples[group]))
        for judge in session.judges
        for group in session.groups
        if (judge, group) in places and group in examples
    }


def _count(study: Study) -> tuple[Counter[JudgeAndGroup], Counter[JudgeAndGroup]]:
    items, touched = study.items, study.touched
    done = Counter(
        (judge, outcome.item.group) for outcome in touched.values() for judge in outcome.answers
    )
    left = Counter(
        (judge, items[name].group)
        for name, judges in study.session.assignments.items()
        for judge in judges
        if name not in touched or judge not in touched[name].answers
    )
    return done, left


def _seconds_left(
    left: Mapping[JudgeAndGroup, int], paces: Mapping[str, float | None]
) -> int | None:
    """Return the time left, or None until every judge with open work has shown a pace."""
    seconds = 0.0
    for (judge, _), count in left.items():
        pace = paces.get(judge)
        if count and pace is None:
            return None
        seconds += count * (pace or 0)
    return round(seconds)


def _cells(work: Workload) -> list[Cell]:
    decided, left, seconds = work.decided, work.left, work.seconds_left
    # Rounded down, so that 100% means finished.
    share = f"{100 * decided // (decided + left)}%" if decided + left else "–"
    return [decided, left, share, format_duration(seconds) if left and seconds is not None else "–"]


def _pace(seconds: float | None) -> str:
    return "–" if seconds is None else f"{format_item_time(seconds)} an item"


def _status(now: PracticeProgress) -> str:
    if now.passed:
        return "passed"
    if now.signed_off_by:
        return f"signed off by {now.signed_off_by}"
    return "practising" if now.answered else "not started"
