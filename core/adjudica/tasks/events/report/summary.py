"""The answer of an event study: each system's precision, who is ahead, and how surely.

The cautions and the section on corrected precision are here too.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec import UNSET, UnsetType

from adjudica.base.errors import listing
from adjudica.base.text import plural, round_count
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import (
    Block,
    Cell,
    EstimateCell,
    Paragraph,
    ResultsTable,
    Section,
    Summary,
    Table,
)
from adjudica.reports.cells import format_number
from adjudica.reports.opening import (
    describe_difference,
    describe_estimate,
    format_points,
    proportions_plot,
)
from adjudica.tasks.events.key import EventSettings, Order
from adjudica.tasks.events.kind import EventKind, RoleEventKind
from adjudica.tasks.events.report.tables import ScoresBySystem, have_same_strata
from adjudica.tasks.events.scores.comparisons import SHARED, OverallComparison, overall_tests
from adjudica.tasks.events.scores.confounds import Confound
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
    """Say whether the ranking is settled, and what it lacks if not."""
    if ranking is None:
        return ""
    if ranking.settled:
        return f"Ranking settled: {' > '.join(ranking.order)}."
    clauses = [_OBSTACLES[ranking.obstacle]] if ranking.obstacle in _OBSTACLES else []
    if more := ranking.more_judgments:
        clauses.append(
            f"about {round_count(more):,} more {'judgment' if more == 1 else 'judgments'} needed"
        )
    if ranking.more_to_draw:
        clauses.append(f"`extend` must add {round_count(ranking.more_to_draw):,}")
    return f"Ranking not settled: {'; '.join(clauses)}."


def main_caution(scores: StudyScores, noun: str) -> str:
    """Return the caution that matters most, or an empty string."""
    systems = scores.systems.values()
    for confound in scores.judge_confounds:
        if not confound.measured:
            return _describe_confound(confound)
    if not any(system.provisional for system in systems):
        return ""
    judged, drawn = sum(s.judged for s in systems), sum(s.sampled for s in systems)
    sentences = [f"Provisional: {_at_least(judged / drawn)} of the draw is judged."]
    if not all(system.random_sample for system in systems):
        sentences.append("The rest may differ, and the intervals count it both ways.")
    elif any(system.precision.covered < 1 for system in systems):
        sentences.append(
            f"Values are of the {noun}s begun. Intervals allow any value for the rest."
        )
    return " ".join([*sentences, ranking_line(scores.ranking)]).strip()


def coverage_warnings(systems: ScoresBySystem, kind: EventKind, order: Order) -> Iterator[str]:
    """Say how much of each system's output the verdicts speak for, where that is not all."""
    noun = kind.group_noun
    for name, system in systems.items():
        lacking = [c for c, s in system.codes.items() if s.population and not s.precision.n]
        without = f" {noun.capitalize()}s without a precision: {listing(lacking, 6)}." * bool(
            lacking and len(system.codes) > 1
        )
        covered = _at_least(system.population_covered)
        if system.provisional:
            yield (
                f"Provisional: {_at_least(system.draw_covered)} of {name}'s draw is judged, which "
                f"speaks for {covered} of its {kind.noun}s.{without}"
            )
        if system.skewed:
            yield (
                f"{name} has no overall value yet. In some {noun}s only items of one kind are "
                "judged, such as those that it shares with another system."
            )
        elif lacking and not system.provisional:
            yield f"{name}'s overall estimates cover {covered} of its {kind.noun}s.{without}"
    if not all(system.random_sample for system in systems.values()):
        why = "Items come in document order" if order == "document" else "Items were left for later"
        yield f"{why}, so intervals count those without a verdict both ways, and there is no test."


def _at_least(share: float) -> str:
    """Format a share rounded down, so that nearly all never reads as all."""
    return "all" if share > 1 - 1e-12 else f"{min(int(share * 1000 + 1e-9), 999) / 10:g}%"


def judge_cautions(scores: StudyScores) -> Iterator[str]:
    """Warn where a difference between systems may be one between judges."""
    yield from map(_describe_confound, scores.judge_confounds)
    for test in overall_tests(scores.comparisons):
        if abs(test.judging_shift or 0) >= 0.005:
            first, second = test.systems
            gainer = first if (test.judging_shift or 0) > 0 else second
            gained = format_points(abs(test.judging_shift or 0))
            yield (
                f"Repeated items were judged differently the second time, which gives {gainer} "
                f"{gained} points. The comparison of {first} and {second} takes them off. Each "
                "system's own precision is as it was judged."
            )


def describe_cues(cues: Sequence[str], most: int) -> list[str]:
    """Name what tells the systems apart, if anything does, but not whose each cue is."""
    return [
        f"Judging is not wholly blind, as these tell the systems apart: {listing(cues, most)}."
    ] * bool(cues)


def _describe_confound(confound: Confound) -> str:
    def went(name: str, judges: Sequence[str]) -> str:
        return f"{name}'s went more to {listing(judges)}"

    sides = " and ".join(
        went(*side) for side in zip(confound.systems, confound.judges, strict=True) if side[1]
    )
    remedy = (
        "Repeated items measure that, and the comparison allows for it."
        if confound.measured
        else "No repeated item measures that. `adjudica team double` has both judge the same items."
    )
    return (
        f"The items of {' and '.join(confound.systems)} had different judges: {sides}. "
        f"A difference between the systems may be one between the judges. {remedy}"
    )


TITLE = "Precision against gold, corrected"
_METHOD = (
    "What matched the gold counts as right whatever the verdict, and a repeat as wrong. An "
    "unmatched {head} is right if its event was judged real, and an unmatched argument if it was "
    "not marked wrong in a real event. The verdicts of each type stand for all of its unmatched "
    "predictions. The interval joins the uncertainty of the score against gold with that of the "
    "verdicts. Recall is not corrected. The sections below are of the unmatched predictions alone."
)


def corrected_section(scores: CorrectedScores | UnsetType) -> Section:
    """Return the section on corrected precision, which only `score events` sessions fill."""
    return Section(TITLE, [] if isinstance(scores, UnsetType) else list(_blocks(scores)))


def describe_corrections(scores: CorrectedScores) -> list[str]:
    """Return a sentence for each measure that has been corrected."""
    sentences = []
    for measure, by_system in _measures(scores).items():
        changed = (
            _change(name, precision, scores.systems[name].provisional)
            for name, precision in by_system.items()
        )
        if clauses := list(filter(None, changed)):
            sentences.append(f"{measure.capitalize()} precision: {'; '.join(clauses)}.")
    return sentences


def _measures(scores: CorrectedScores) -> dict[str, dict[str, CorrectedPrecision]]:
    arguments = {name: system.argument for name, system in scores.systems.items()}
    has_arguments = any(precision.uncorrected.n for precision in arguments.values())
    if scores.measure == "whole":
        return {"triple": scores.heads}
    return {scores.measure: scores.heads} | ({"argument": arguments} if has_arguments else {})


def _blocks(scores: CorrectedScores) -> Iterator[Block]:
    systems, measures = scores.systems, _measures(scores)
    if waiting := [name for name, system in systems.items() if system.provisional]:
        yield Paragraph(f"Judging is not done for {', '.join(waiting)}.", warning=True)
    matcher = "" if scores.matcher == "exact" else f", under {scores.matcher}"
    for measure, by_system in measures.items():
        yield _table(f"{measure.capitalize()}s{matcher}", by_system)
    yield Paragraph(
        _METHOD.format(head={"template": "type", "whole": "triple"}.get(scores.measure, "trigger"))
    )


def _change(name: str, precision: CorrectedPrecision, provisional: bool) -> str | None:
    if (before := precision.uncorrected.value) is None or precision.corrected.low is None:
        return None
    so_far = " so far" if provisional else ""
    after = describe_estimate(precision.corrected)
    return f"{name} {format_number(before)} against gold, {after} corrected{so_far}"


def _table(title: str, by_system: Mapping[str, CorrectedPrecision]) -> Table:
    rows: list[list[Cell]] = [
        [
            name,
            EstimateCell(c.uncorrected),
            EstimateCell(c.corrected),
            f"{c.judged:,} of {c.unmatched:,}",
        ]
        for name, c in by_system.items()
    ]
    notes = []
    if lacking := [
        f"{n} {c.uncovered:,}" for n, c in by_system.items() if c.judged and c.uncovered
    ]:
        notes.append(
            f"No verdict speaks yet for some of the unmatched ({', '.join(lacking)}). "
            "The interval allows for all of them being wrong, or right."
        )
    if repeats := [f"{name} {c.repeats:,}" for name, c in by_system.items() if c.repeats]:
        notes.append(f"Repeats, which no verdict can put right: {', '.join(repeats)}.")
    columns = ["System", "Against gold", "Corrected", "Unmatched judged"]
    return Table(title, columns, rows, " ".join(notes))


def summarize(
    scores: StudyScores,
    kind: EventKind,
    settings: EventSettings,
    corrected: CorrectedScores | UnsetType,
) -> Summary:
    """Return the report's opening: its sentences, its main caution and its plot."""
    systems, noun = scores.systems, kind.group_noun
    if not any(system.judged for system in systems.values()):
        drawn = (
            f"{s.sampled:,} of {name}'s {s.population:,} {kind.noun}s"
            for name, s in systems.items()
        )
        return Summary([f"Nothing is judged yet. The draw holds {listing(drawn)}."])
    caution = main_caution(scores, noun)
    if corrected is not UNSET and (sentences := describe_corrections(corrected)):
        shares = {name: precision.corrected for name, precision in corrected.heads.items()}
        return _with_shares(sentences, caution, "Corrected precision", shares)
    if scores.conditions is not UNSET:
        shares = {name: condition.precision for name, condition in scores.conditions.items()}
        return _with_shares([*_conditions(scores.conditions)], caution, "Precision", shares)
    sentences = [f"Of {settings.subset}:"] if settings.subset else []
    right = "is wholly right" if type(kind) is RoleEventKind else "is right"
    title, tests = "Precision", scores.comparisons
    if scores.measure == "event_precision":
        silent = [name for name, system in systems.items() if not system.roles]
        sentences.append(f"With no arguments from {listing(silent)}, only the events are compared.")
        right, title, tests = "has a real event", "Event precision", scores.event_comparisons
    is_whole = scores.measure == "precision"
    shares = {n: s.best_precision if is_whole else s.event_precision for n, s in systems.items()}
    differing = None if have_same_strata(systems) else noun
    sentences += [
        _describe_precision(name, shares[name], system, right, kind, differing)
        for name, system in systems.items()
    ]
    sentences += _describe_assistance(systems) if is_whole else ()
    for pair in map(set, pairwise(scores.ranking.order if scores.ranking else ())):
        pair_tests = [test for test in tests if set(test.systems) == pair]
        sentences += map(_describe_comparison, overall_tests(pair_tests))
        sentences += (_describe_shared(t, systems, noun) for t in overall_tests(pair_tests, SHARED))
    macro = {name: system.macro_precision for name, system in systems.items()}
    others = {"Macro precision": macro} if is_whole and not differing else {}
    return _with_shares(sentences, caution, title, shares, others)


def _with_shares(
    sentences: Sequence[str],
    caution: str,
    title: str,
    shares: Mapping[str, Estimate],
    others: Mapping[str, Mapping[str, Estimate]] | None = None,
) -> Summary:
    results = ResultsTable({title: shares, **(others or {})})
    return Summary(sentences, caution, proportions_plot(title, shares), results)


def _describe_precision(
    name: str, share: Estimate, system: SystemScores, right: str, kind: EventKind, noun: str | None
) -> str:
    """State a system's precision. `noun` names the strata, where the systems differ in them."""
    if share.low is None:
        return f"{name} has no precision: {share.reason}."
    where = f" in {plural(len(system.strata), noun)}" if noun else ""
    events = plural(system.population, kind.noun)
    so_far = "So far " * (share.covered < 1)
    return f"{so_far}{name} {right} in {describe_estimate(share)} of its {events}{where}."


def _describe_assistance(systems: ScoresBySystem) -> list[str]:
    """Say what assists the precisions and what that saved, and give the plain ones."""
    assisted = {name: system for name, system in systems.items() if system.assisted_by}
    if not assisted:
        return []
    sources = dict.fromkeys(source for system in assisted.values() for source in system.assisted_by)
    saved = plural(sum(system.judgments_saved or 0 for system in assisted.values()), "judgment")
    plain = (f"{name} {describe_estimate(system.precision)}" for name, system in assisted.items())
    return [
        f"That is assisted by {' and '.join(sources)}, which saved about {saved}. By people's "
        f"verdicts alone: {'; '.join(plain)}."
    ]


def _describe_comparison(test: OverallComparison) -> str:
    best = test.assisted or test
    decides = best.always_valid or best
    ahead = describe_difference(test.systems, decides.difference, decides.p)
    if abs(test.judging_shift or 0) >= 0.0005:
        ahead += " That allows for a shift in judging, which repeated items measured."
    return ahead


def _describe_shared(
    test: OverallComparison, systems: Mapping[str, SystemScores], noun: str
) -> str:
    first, second = (systems[name].strata for name in test.systems)
    # An unfinished test's interval also speaks for the shared strata that are not begun.
    shared = [code for code in first if code in second] if test.provisional else test.codes
    where = f"In the {plural(len(shared), noun)} that both have ({listing(shared, 6)})"
    if not (test.codes and test.precisions):
        return f"{where}, there are no verdicts to compare yet."
    values = (
        f"{name} has {_brief(precision)}"
        for name, precision in zip(test.systems, test.precisions, strict=True)
    )
    return f"{where}, {' and '.join(values)}, so {_describe_comparison(test)}"


def _conditions(conditions: Mapping[str, Condition]) -> Iterator[str]:
    for name, condition in conditions.items():
        lost = ""
        if (
            condition.loss is not UNSET
            and condition.loss.value is not None
            and condition.loss.covered == 1
        ):
            loss = describe_estimate(condition.loss)
            lost = f", and loses {loss} of {next(iter(conditions))}'s correct events"
        yield f"{name} has a precision of {describe_estimate(condition.precision)}{lost}."


def _brief(estimate: Estimate) -> str:
    """Write an estimate's point value alone, or all of it where there is none."""
    return describe_estimate(estimate) if estimate.value is None else format_number(estimate.value)
