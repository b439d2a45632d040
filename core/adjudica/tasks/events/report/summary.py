"""The answer of an event study: each system's figure, who is ahead, and how surely."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec import UNSET, UnsetType

from adjudica.base.errors import listing
from adjudica.base.text import counted
from adjudica.reports.blocks import Block, Cell, EstimateCell, Paragraph, Section, Summary, Table
from adjudica.reports.cells import number
from adjudica.reports.opening import lead, points, shares_plot, stated
from adjudica.tasks.events.key import EventSettings, Order
from adjudica.tasks.events.kind import EventKind, RoleEventKind
from adjudica.tasks.events.report.tables import ScoresBySystem, have_same_strata
from adjudica.tasks.events.scores.comparisons import Confound, OverallComparison
from adjudica.tasks.events.scores.corrected import CorrectedPrecision, CorrectedScores
from adjudica.tasks.events.scores.estimates import SystemScores
from adjudica.tasks.events.scores.ranking import Ranking
from adjudica.tasks.events.scores.study import Condition, StudyScores

_OBSTACLES = {
    "no verdicts": "too few verdicts to tell how many more it needs",
    "too close": "at this gap, judging every event would not tell the systems apart",
    "not at random": "the judged items are no sample of the rest",
    "judges": "the systems' items went to different judges",
    "no order": "the systems cannot be put in one order",
}


def ranking_line(ranking: Ranking | None) -> str:
    if ranking is None:
        return ""
    if ranking.settled:
        return f"Ranking settled: {' > '.join(ranking.order)}."
    said = [_OBSTACLES[ranking.obstacle]] if ranking.obstacle in _OBSTACLES else []
    if more := ranking.more_judgments:
        said.append(
            f"about {_roughly(more):,} more {'judgment' if more == 1 else 'judgments'} needed"
        )
    if ranking.more_to_draw:
        said.append(f"`extend` must add {_roughly(ranking.more_to_draw):,}")
    return f"Ranking not settled: {'; '.join(said)}."


def _roughly(count: int) -> int:
    return int(float(f"{count:.2g}"))


def foremost(scores: StudyScores, noun: str) -> str:
    """The caution that matters most, if one of these does."""
    systems = scores.systems.values()
    for each in scores.judge_confounds:
        if not each.measured:
            return _confounded(each)
    if not any(system.provisional for system in systems):
        return ""
    judged, drawn = sum(s.judged for s in systems), sum(s.sampled for s in systems)
    said = [f"Provisional: {_at_least(judged / drawn)} of the draw is judged."]
    if not all(system.random_sample for system in systems):
        said.append("The rest may differ, and the intervals count it both ways.")
    elif any(system.precision.covered < 1 for system in systems):
        said.append(f"Values are of the {noun}s begun. Intervals allow any value for the rest.")
    return " ".join([*said, ranking_line(scores.ranking)]).strip()


def unfinished(systems: ScoresBySystem, noun: str, order: Order) -> Iterator[str]:
    for name, system in systems.items():
        lacking = [c for c, s in system.codes.items() if s.population and not s.precision.n]
        without = f" {noun.capitalize()}s without a precision: {listing(lacking, 6)}." * bool(
            lacking
        )
        covered = _at_least(system.population_covered)
        if system.provisional:
            yield (
                f"Provisional: {_at_least(system.draw_covered)} of {name}'s draw is judged, which "
                f"speaks for {covered} of its events.{without}"
            )
        if system.skewed:
            yield (
                f"{name} has no overall value yet. In some {noun}s only items of one kind are "
                "judged, such as those that it shares with another system."
            )
        elif lacking and not system.provisional:
            yield f"{name}'s overall figures cover {covered} of its events.{without}"
    if not all(system.random_sample for system in systems.values()):
        why = "Items come in document order" if order == "document" else "Items were left for later"
        yield f"{why}, so intervals count those without a verdict both ways, and there is no test."


def _at_least(share: float) -> str:
    """Rounded down, so that nearly all never reads as all."""
    return "all" if share > 1 - 1e-12 else f"{min(int(share * 1000 + 1e-9), 999) / 10:g}%"


def on_judges(scores: StudyScores) -> Iterator[str]:
    yield from map(_confounded, scores.judge_confounds)
    for test in scores.comparisons:
        if isinstance(test, OverallComparison) and abs(test.judging_shift or 0) >= 0.005:
            first, second = test.systems
            gainer = first if (test.judging_shift or 0) > 0 else second
            gained = points(abs(test.judging_shift or 0))
            yield (
                f"Repeated items were judged differently the second time, which gives {gainer} "
                f"{gained} points. The comparison of {first} and {second} takes them off. Each "
                "system's own precision is as it was judged."
            )


def _confounded(found: Confound) -> str:
    def went(name: str, judges: Sequence[str]) -> str:
        return f"{name}'s went more to {listing(judges)}"

    sides = " and ".join(
        went(*each) for each in zip(found.systems, found.judges, strict=True) if each[1]
    )
    rest = (
        "Repeated items measure that, and the comparison allows for it."
        if found.measured
        else "No repeated item measures that. `adjudica team double` has both judge the same items."
    )
    return (
        f"The items of {' and '.join(found.systems)} had different judges: {sides}. A difference "
        f"between the systems may be one between the judges. {rest}"
    )


TITLE = "Precision against gold, corrected"
_METHOD = (
    "What matched the gold counts as right whatever the verdict, and a repeat as wrong. An "
    "unmatched {head} is right if its event was judged real, and an unmatched argument if it was "
    "not marked wrong in a real event. The verdicts of each type stand for all of its unmatched "
    "predictions. The interval joins the uncertainty of the score against gold with that of the "
    "verdicts. Recall is not corrected. The sections below are of the unmatched predictions alone."
)


def corrected_section(found: CorrectedScores | UnsetType) -> Section:
    """It has no blocks unless `score events` made the session."""
    return Section(TITLE, [] if isinstance(found, UnsetType) else list(_blocks(found)))


def changes(found: CorrectedScores) -> list[str]:
    """A sentence for each measure that has been corrected."""
    sentences = []
    for measure, own in _measures(found).items():
        changed = (
            _change(name, each, found.systems[name].provisional) for name, each in own.items()
        )
        if said := list(filter(None, changed)):
            sentences.append(f"{measure.capitalize()} precision: {'; '.join(said)}.")
    return sentences


def _measures(found: CorrectedScores) -> dict[str, dict[str, CorrectedPrecision]]:
    arguments = {name: own.argument for name, own in found.systems.items()}
    has_arguments = any(each.uncorrected.n for each in arguments.values())
    return {found.measure: found.heads} | ({"argument": arguments} if has_arguments else {})


def _blocks(found: CorrectedScores) -> Iterator[Block]:
    systems, measures = found.systems, _measures(found)
    if waiting := [name for name, own in systems.items() if own.provisional]:
        yield Paragraph(f"Judging is not done for {', '.join(waiting)}.", warning=True)
    matcher = "" if found.matcher == "exact" else f", under {found.matcher}"
    for measure, own in measures.items():
        yield _table(f"{measure.capitalize()}s{matcher}", own)
    yield Paragraph(_METHOD.format(head="trigger" if found.measure == "trigger" else "type"))


def _change(name: str, each: CorrectedPrecision, provisional: bool) -> str | None:
    if (before := each.uncorrected.value) is None or each.corrected.low is None:
        return None
    so_far = " so far" if provisional else ""
    return f"{name} {number(before)} against gold, {stated(each.corrected)} corrected{so_far}"


def _table(title: str, found: Mapping[str, CorrectedPrecision]) -> Table:
    rows: list[list[Cell]] = [
        [
            name,
            EstimateCell(c.uncorrected),
            EstimateCell(c.corrected),
            f"{c.judged:,} of {c.unmatched:,}",
        ]
        for name, c in found.items()
    ]
    notes = []
    if lacking := [f"{n} {c.uncovered:,}" for n, c in found.items() if c.judged and c.uncovered]:
        notes.append(
            f"No verdict speaks yet for some of the unmatched ({', '.join(lacking)}). "
            "The interval allows for all of them being wrong, or right."
        )
    if repeats := [f"{name} {c.repeats:,}" for name, c in found.items() if c.repeats]:
        notes.append(f"Repeats, which no verdict can put right: {', '.join(repeats)}.")
    columns = ["System", "Against gold", "Corrected", "Unmatched judged"]
    return Table(title, columns, rows, " ".join(notes))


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
