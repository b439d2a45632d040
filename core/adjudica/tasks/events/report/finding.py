"""The answer of an event study: each system's figure, who is ahead, and how surely."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from msgspec import UNSET, UnsetType

from adjudica.base.errors import listing
from adjudica.base.text import counted
from adjudica.reports.blocks import Summary
from adjudica.reports.cells import number
from adjudica.reports.opening import lead, shares_plot, stated
from adjudica.tasks.events.key import EventSettings
from adjudica.tasks.events.kind import EventKind, RoleEventKind
from adjudica.tasks.events.report.corrected import changes
from adjudica.tasks.events.report.layout import have_same_strata
from adjudica.tasks.events.report.standing import foremost
from adjudica.tasks.events.scores.comparisons import OverallComparison
from adjudica.tasks.events.scores.conditions import Condition
from adjudica.tasks.events.scores.corrected import CorrectedScores
from adjudica.tasks.events.scores.estimates import SystemScores
from adjudica.tasks.events.scores.study import StudyScores


def finding(
    scores: StudyScores,
    kind: EventKind,
    settings: EventSettings,
    corrected: CorrectedScores | UnsetType,
) -> Summary:
    systems, noun = scores.systems, kind.group_noun
    if not any(system.judged for system in systems.values()):
        drawn = (
            f"{s.sampled:,} of {name}'s {s.population:,} events" for name, s in systems.items()
        )
        return Summary([f"Nothing is judged yet. The draw holds {listing(drawn)}."])
    caution = foremost(scores, noun)
    if corrected is not UNSET and (said := changes(corrected)):
        shares = {name: each.corrected for name, each in corrected.heads.items()}
        return Summary(said, caution, shares_plot("Corrected precision", shares))
    if scores.conditions is not UNSET:
        shares = {name: each.precision for name, each in scores.conditions.items()}
        return Summary([*_conditions(scores.conditions)], caution, shares_plot("Precision", shares))
    alike = have_same_strata(systems)
    right = "wholly right" if isinstance(kind, RoleEventKind) else "right"
    said = [f"Of {settings.subset}:"] if settings.subset else []
    said += [_own(name, system, right, None if alike else noun) for name, system in systems.items()]
    tests = list(_neighbours(scores))
    said += [_compared(test, systems, noun) for test in tests]
    if alike or len(tests) != 1 or tests[0].precisions is UNSET or not tests[0].codes:
        shares = {name: system.precision for name, system in systems.items()}
        title = "Precision" if alike else f"Precision, each system in its own {noun}s"
        return Summary(said, caution, shares_plot(title, shares))
    shares = dict(zip(tests[0].systems, tests[0].precisions, strict=True))
    return Summary(said, caution, shares_plot(f"Precision in the {noun}s that both have", shares))


def _own(name: str, system: SystemScores, right: str, noun: str | None) -> str:
    """`noun` names the strata, where the systems differ in them."""
    if system.precision.low is None:
        return f"{name} has no precision: {system.precision.reason}."
    where = f" in {counted(len(system.strata), noun)}" if noun else ""
    events = counted(system.population, "event")
    so_far = "So far " * (system.precision.covered < 1)
    return f"{so_far}{name} is {right} in {stated(system.precision)} of its {events}{where}."


def _neighbours(scores: StudyScores) -> Iterator[OverallComparison]:
    """The test of each system against the next in the ranking."""
    tests = {
        frozenset(t.systems): t for t in scores.comparisons if isinstance(t, OverallComparison)
    }
    return (
        tests[frozenset(pair)] for pair in pairwise(scores.ranking.order if scores.ranking else ())
    )


def _compared(test: OverallComparison, systems: Mapping[str, SystemScores], noun: str) -> str:
    decides = test.always_valid or test
    ahead = lead(test.systems, decides.difference, decides.p)
    if abs(test.judging_shift or 0) >= 0.0005:
        ahead += " That allows for a shift in judging, which repeated items measured."
    own, other = (systems[name].strata for name in test.systems)
    if own == other or not (test.codes and test.precisions):
        return ahead
    # An unfinished test's interval also speaks for the shared strata that are not begun.
    shared = [code for code in own if code in other] if test.provisional else test.codes
    first, second = (
        f"{name} has {stated(each) if each.value is None else number(each.value)}"
        for name, each in zip(test.systems, test.precisions, strict=True)
    )
    where = f"In the {counted(len(shared), noun)} that both have ({listing(shared, 6)})"
    return f"{where}, {first} and {second}, so {ahead}"


def _conditions(found: Mapping[str, Condition]) -> Iterator[str]:
    for name, each in found.items():
        lost = ""
        if each.loss is not UNSET and each.loss.value is not None and each.loss.covered == 1:
            lost = f", and loses {stated(each.loss)} of {next(iter(found))}'s correct events"
        yield f"{name} has a precision of {stated(each.precision)}{lost}."
