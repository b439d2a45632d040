"""The sections of a report on triples."""

from collections.abc import Iterable, Iterator

from adjudica.model.estimate import Estimate
from adjudica.model.event import TRIPLE_ROLES
from adjudica.reports.blocks import Block, Cell, EstimateCell, Table
from adjudica.tasks.events.kind import EventKind
from adjudica.tasks.events.report import tables
from adjudica.tasks.events.report.tables import ScoresBySystem, by_stratum, p_value_cell, pair_name
from adjudica.tasks.events.scores.comparisons import overall_tests
from adjudica.tasks.events.scores.study import StudyScores

JUDGING = (
    "A judge read each triple as one line beside its text, and said that it was correct, that the "
    "text does not state the relation, or that the subject or the object was wrong. Only the first "
    "of these earned credit."
)
SCORING = (
    "An item's credit is the mean of its verdicts. Precision is a system's credit over its judged "
    "items, garbled ones aside. Estimated correct triples are its number of triples times credit "
    "over judged items, garbled ones included. Intervals are 95% Clopper-Pearson, on an effective "
    "count that allows for triples from one document, with no finite-population correction."
)
"""How triples are scored where all share one stratum."""
_NO_RELATION = Estimate.undefined("no relation was found to be stated")


def sections(scores: StudyScores, kind: EventKind) -> dict[str, Iterable[Block]]:
    """Return the blocks of each section, by its title."""
    systems = scores.systems
    several = any(len(system.codes) > 1 for system in systems.values())
    return {
        "Precision": _precision(systems, kind, several),
        "Conditions": (),
        "Relations": _relations(systems, kind) if several else (),
        "Correct triples": tables.correct_events(scores, kind) if several else _correct(systems),
        "Comparisons": tables.comparisons(scores.comparisons, kind) if several else _pairs(scores),
    }


def _precision(systems: ScoresBySystem, kind: EventKind, several: bool) -> Iterator[Block]:
    rows: list[list[Cell]] = [
        [
            name,
            system.population,
            f"{system.judged:,} of {system.sampled:,}",
            EstimateCell(system.precision),
            EstimateCell(system.garbled_rate),
        ]
        for name, system in systems.items()
    ]
    note = "Each relation is weighted by its number of triples." * several
    columns = ["System", "Triples", "Judged", "Precision", "Garbled"]
    yield Table("Overall precision", columns, rows, note + tables.unlike_strata(systems, kind))
    yield from tables.assisted(systems)
    # Verdicts of a bare yes or no would make every subject and object look right.
    if any(s.event_precision.value != s.precision.value for s in systems.values()):
        rows = [
            [
                name,
                EstimateCell(system.event_precision),
                *(EstimateCell(system.roles.get(role, _NO_RELATION)) for role in TRIPLE_ROLES),
            ]
            for name, system in systems.items()
        ]
        note = "A subject or an object counts only where the text states the relation."
        yield Table(
            "Precision of each part", ["System", "Relation", "Subject", "Object"], rows, note
        )


def _relations(systems: ScoresBySystem, kind: EventKind) -> Iterator[Block]:
    yield from by_stratum(
        "Precision by relation", lambda s: EstimateCell(s.precision), systems, kind
    )
    yield tables.plot("Precision with 95% intervals", systems, kind)
    rows: list[list[Cell]] = [
        [name, EstimateCell(s.macro_precision)] for name, s in systems.items()
    ]
    yield Table("", ["System", "Macro precision"], rows, "It weights all relations alike.")


def _correct(systems: ScoresBySystem) -> Iterator[Block]:
    rows: list[list[Cell]] = [
        [name, system.population, EstimateCell(system.estimated_correct, "count")]
        for name, system in systems.items()
    ]
    yield Table("", ["System", "Triples", "Estimated correct"], rows)


def _pairs(scores: StudyScores) -> Iterator[Block]:
    """Compare every two systems in one table, as there are no strata to list."""
    tests = overall_tests(scores.comparisons)
    rows: list[list[Cell]] = [
        [pair_name(test.systems), EstimateCell(deciding.difference), p_value_cell(deciding.p)]
        for test in tests
        for best in [test.assisted or test]
        for deciding in [best.always_valid or best]
    ]
    notes = {
        "They are assisted, as in the answer.": any(test.assisted for test in tests),
        "They hold at every look.": any(test.provisional or test.always_valid for test in tests),
    }
    if rows:
        note = " ".join(text for text, applies in notes.items() if applies)
        yield Table("Differences in precision", ["Systems", "Difference", "p"], rows, note)
