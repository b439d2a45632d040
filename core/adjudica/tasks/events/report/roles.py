"""The sections of a report on events with roles."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec.structs import asdict

from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Block, Cell, EstimateCell, IntervalPlot, Table
from adjudica.reports.cells import format_number
from adjudica.session.oversight.judges import agreements_table
from adjudica.tasks.events.kind import EventKind
from adjudica.tasks.events.report import tables
from adjudica.tasks.events.report.tables import (
    ScoresBySystem,
    by_stratum,
    conditions,
    in_pairs,
    p_value_cell,
    pair_name,
)
from adjudica.tasks.events.scores.comparisons import (
    SHARED,
    WHOLE,
    StratumComparison,
    overall_tests,
)
from adjudica.tasks.events.scores.study import StudyScores

_NOT_GIVEN = Estimate.undefined("the system's draw has no argument in this role")


def sections(scores: StudyScores, kind: EventKind) -> dict[str, Iterable[Block]]:
    """Return the blocks of each section, by its title."""
    systems = scores.systems
    # With one stratum, a table by type would only repeat the overall estimate.
    several = any(len(system.codes) > 1 for system in systems.values())
    return {
        "Precision": _precision(systems, kind),
        "Types": _types(systems, kind) if several else (),
        "Roles": _roles(systems),
        "Conditions": conditions(scores, kind.group_noun),
        "Correct events": tables.correct_events(scores, kind),
        "Comparisons": _comparisons(scores, kind, several),
        "Judges": _agreement(scores),
    }


def cautions(scores: StudyScores) -> list[str]:
    """Warn of unequal numbers of arguments, once for all pairs so as not to bury the results."""
    if not scores.argument_imbalances:
        return []
    names = {name for imbalance in scores.argument_imbalances for name in imbalance.systems}
    means = {name: s.arguments_per_event.value or 0 for name, s in scores.systems.items()}
    ranked = sorted((name for name in means if name in names), key=lambda name: -means[name])
    listed = ", ".join(f"{name} {format_number(means[name], 'decimal')}" for name in ranked)
    return [
        f"The systems differ in arguments an event: {listed}. Leaving arguments out raises "
        "precision, so compare their estimated correct arguments too."
    ]


def _precision(systems: ScoresBySystem, kind: EventKind) -> Iterator[Block]:
    measures = {
        name: {
            "Whole event": s.precision,
            "Event": s.event_precision,
            "Argument": s.argument_precision,
        }
        for name, s in systems.items()
    }
    rows: list[list[Cell]] = [
        [name, f"{s.judged:,} of {s.sampled:,}", *map(EstimateCell, measures[name].values())]
        for name, s in systems.items()
    ]
    note = (
        "Whole event: all is right. Event: it is real, though arguments may be wrong. Argument: "
        "right, among those of real events. Each type is weighted by its number of events."
    )
    columns = ["System", "Judged", "Whole event", "Event", "Argument"]
    yield Table("Overall precision", columns, rows, note + tables.unlike_strata(systems, kind))
    yield from tables.assisted(systems)
    rows = [
        [
            name,
            s.population,
            EstimateCell(s.arguments_per_event, "decimal"),
            EstimateCell(s.estimated_correct_arguments, "count"),
        ]
        for name, s in systems.items()
    ]
    columns = ["System", "Events", "Arguments an event", "Estimated correct arguments"]
    yield Table("How much each system says", columns, rows)
    yield IntervalPlot("Precision with 95% intervals", measures)
    rows = [
        [name, EstimateCell(s.macro_precision), EstimateCell(s.garbled_rate)]
        for name, s in systems.items()
    ]
    note = "Macro precision is of whole events, and weights all types alike."
    yield Table(
        "Macro precision and garbled text", ["System", "Macro precision", "Garbled"], rows, note
    )


def _types(systems: ScoresBySystem, kind: EventKind) -> Iterator[Block]:
    title = "{} precision by type".format
    yield from by_stratum(title("Whole-event"), lambda s: EstimateCell(s.precision), systems, kind)
    yield from by_stratum(title("Event"), lambda s: EstimateCell(s.event_precision), systems, kind)
    yield from by_stratum(
        title("Argument"), lambda s: EstimateCell(s.argument_precision), systems, kind
    )
    yield tables.plot("Whole-event precision with 95% intervals", systems, kind)


def _roles(systems: ScoresBySystem) -> Iterator[Block]:
    for names in in_pairs(systems):
        shown = [systems[name] for name in names]
        rows: list[list[Cell]] = [
            [role, *(EstimateCell(system.roles.get(role, _NOT_GIVEN)) for system in shown)]
            for role in dict.fromkeys(role for system in shown for role in system.roles)
        ]
        if rows:
            rows.append(["All", *(EstimateCell(system.argument_precision) for system in shown)])
            yield Table("Argument precision by role", ["Role", *names], rows)


def _comparisons(scores: StudyScores, kind: EventKind, by_type: bool) -> Iterator[Block]:
    measures = {
        "Whole-event": scores.comparisons,
        "Event": scores.event_comparisons,
        "Argument": scores.argument_comparisons,
    }
    yield from _overall(measures, kind)
    for names, tests in groupby(scores.role_comparisons, key=lambda test: test.systems):
        rows: list[list[Cell]] = [
            [t.role, EstimateCell(t.difference), p_value_cell(t.p), p_value_cell(t.p_holm)]
            for t in tests
        ]
        columns = ["Role", "Difference", "p", "p (Holm)"]
        yield Table(f"Argument precision by role of {pair_name(names)}", columns, rows)
    for measure, comparisons in measures.items() if by_type else ():
        yield from tables.comparisons(comparisons, kind, f"{measure} precision")


def _overall(
    measures: Mapping[str, Sequence[StratumComparison]], kind: EventKind
) -> Iterator[Block]:
    for pairs in zip(*map(tables.by_pair, measures.values()), strict=True):
        rows: list[list[Cell]] = [
            [f"{measure}{scope}", EstimateCell(test.difference), p_value_cell(test.p)]
            for code, scope in ((WHOLE, ""), (SHARED, f", shared {kind.group_noun}s"))
            for measure, (_, tests) in zip(measures, pairs, strict=True)
            for test in overall_tests(tests, code)
        ]
        names, tests = pairs[0]
        title, note = f"Overall precision of {pair_name(names)}", tables.test_note(tests, "Type")
        yield Table(title, ["Precision", "Difference", "p"], rows, note)


def _agreement(scores: StudyScores) -> Iterator[Block]:
    if scores.event_agreement.percent.n:
        columns = {
            "The event is real": asdict(scores.event_agreement),
            "An argument is right": asdict(scores.argument_agreement),
        }
        note = (
            "Arguments count where two judges found the event real. The other tables here are on "
            "whether the whole event is correct."
        )
        yield agreements_table("Agreement on events and on arguments", columns, note)
