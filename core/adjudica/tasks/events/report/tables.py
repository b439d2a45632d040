"""The event report's figures, laid out to be read."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from textwrap import shorten
from typing import cast

from msgspec import UNSET

from adjudica.reports.blocks import Block, Cell, EstimateCell, IntervalPlot, Paragraph, Table
from adjudica.reports.cells import cell_text
from adjudica.reports.opening import p_stated
from adjudica.tasks.events.kind import EventKind
from adjudica.tasks.events.scores.comparisons import (
    NOT_AT_RANDOM,
    OverallComparison,
    RelativeYield,
    StratumComparison,
)
from adjudica.tasks.events.scores.details import ErrorExample, SubcodeAgreement, SubcodeConfusion
from adjudica.tasks.events.scores.estimates import CodeScores, SystemScores
from adjudica.tasks.events.scores.planning import MARGINS, Need
from adjudica.tasks.events.scores.study import ConditionPrecision, StudyScores

ScoresBySystem = Mapping[str, SystemScores]


def have_same_strata(systems: ScoresBySystem) -> bool:
    return len({frozenset(system.strata) for system in systems.values()}) == 1


def in_pairs(names: Iterable[str]) -> list[list[str]]:
    """Group systems by as many as fit side by side in 80 columns."""
    names = list(names)
    return [names[start : start + 2] for start in range(0, len(names), 2)]


def by_stratum(
    title: str,
    cell: Callable[[SystemScores | CodeScores], EstimateCell],
    systems: ScoresBySystem,
    kind: EventKind,
    overall: str = "All",
) -> Iterator[Table]:
    """Set one figure of every stratum side by side for the systems, with the overall one last."""
    for names in in_pairs(systems):
        shown = [systems[name] for name in names]
        rows: list[list[Cell]] = [
            [kind.title(code), *(cell(each.codes[code]) for each in shown)]
            for code in shown[0].codes
        ]
        label = f"{overall} (provisional)" if any(s.provisional for s in shown) else overall
        columns = [kind.group_noun.capitalize(), *names]
        yield Table(title, columns, [*rows, [label, *map(cell, shown)]])


def pair_name(names: Sequence[str]) -> str:
    return " against ".join(names)


def p_value(p: float | None) -> str:
    if p is None:
        return "n/a"
    return "<0.001" if p < 0.001 else f"{p:.3f}"


CONFUSIONS_SHOWN = 10


def precision(systems: ScoresBySystem, kind: EventKind) -> Iterator[Block]:
    rows: list[list[Cell]] = []
    for name, s in systems.items():
        judged = f"{s.judged:,} of {s.sampled:,}"
        rows.append(
            [name, s.population, judged, EstimateCell(s.precision), EstimateCell(s.macro_precision)]
        )
    columns = ["System", "Events", "Judged", "Precision", "Macro precision"]
    note = "Precision weights each code by its number of events. Macro precision weights all alike."
    yield Table("Overall precision", columns, rows, note + unlike_strata(systems, kind))
    yield from assisted(systems)
    yield plot("Precision by code, with 95% intervals", systems, kind)
    yield from by_stratum("Precision by code", lambda s: EstimateCell(s.precision), systems, kind)


def unlike_strata(systems: ScoresBySystem, kind: EventKind) -> str:
    """To end the note under figures that stand side by side, but are of different things."""
    if have_same_strata(systems):
        return ""
    counts = ", ".join(f"{name} {len(system.strata)}" for name, system in systems.items())
    return f" The systems have different {kind.group_noun}s ({counts}), so these do not compare."


def plot(title: str, systems: ScoresBySystem, kind: EventKind) -> IntervalPlot:
    series = {
        name: {kind.title(code): s.codes[code].precision for code in s.strata}
        for name, s in systems.items()
    }
    return IntervalPlot(title, series)


def assisted(systems: ScoresBySystem) -> Iterator[Block]:
    rows: list[list[Cell]] = [
        [name, EstimateCell(s.precision), EstimateCell(s.assisted_precision), s.judgments_saved]
        for name, s in systems.items()
        if s.judgments_saved is not None
    ]
    note = "The plain figure would need so many more judgments to be as exact as the assisted one."
    if rows:
        columns = ["System", "Plain", "Assisted", "Judgments saved"]
        yield Table("Precision with the help of the events' scores", columns, rows, note)


def correct_events(scores: StudyScores, kind: EventKind) -> Iterator[Block]:
    title, systems = "Estimated correct events", scores.systems
    yield from by_stratum(
        title, lambda s: EstimateCell(s.estimated_correct, "count"), systems, kind
    )
    rows: list[list[Cell]] = [
        [pair_name(each.systems), EstimateCell(each.ratio, "decimal"), basis(each)]
        for each in scores.relative_yield
    ]
    nouns = f"{kind.group_noun}s"
    note = f"The first system's correct events for each of the second's, in {nouns} that both have."
    if rows:
        yield Table("Relative yield", ["Systems", "Ratio", nouns.capitalize()], rows, note)


def comparisons(
    tests: Sequence[StratumComparison], kind: EventKind, of: str = "Precision"
) -> Iterator[Block]:
    noun = kind.group_noun.capitalize()

    def row(label: str, test: StratumComparison) -> list[Cell]:
        return [label, EstimateCell(test.difference), p_value(test.p), p_value(test.p_holm)]

    for names, (overall, *strata) in groupby(tests, key=lambda test: test.systems):
        rows = [row("All", overall), *(row(kind.title(t.code), t) for t in strata)]
        columns = [noun, "Difference", "p", "p (Holm)"]
        note = test_note(cast(OverallComparison, overall), noun)
        yield Table(f"{of} of {pair_name(names)}", columns, rows, note)


def test_note(test: OverallComparison, noun: str) -> str:
    """What an overall test rests on, and how it may be read."""
    said = [f"{noun}s in the overall test: {basis(test)}."]
    if test.reason == NOT_AT_RANDOM:
        said.append(f"There is no overall test, as {NOT_AT_RANDOM}.")
    if test.provisional:
        said.append("Intervals and tests hold at every look, so the study may stop on them.")
    elif test.always_valid is not UNSET:
        gap, p = (
            cell_text(EstimateCell(test.always_valid.difference)),
            p_stated(test.always_valid.p or 0),
        )
        said.append(
            f"The draw was topped up, so what decides is the result that holds at every look: "
            f"{gap}, {p}."
        )
    return " ".join(said)


def subcodes(scores: StudyScores, kind: EventKind) -> Iterator[Block]:
    title, systems = "Right subcodes among correct events", scores.systems
    if not any(system.subcode_correctness.n for system in systems.values()):
        return
    yield from by_stratum(
        title, lambda s: EstimateCell(s.subcode_correctness), systems, kind, "Average"
    )
    if scores.subcode_agreement.percent.n:
        yield _subcode_agreement(scores.subcode_agreement, kind)
    for name, system in systems.items():
        if system.subcode_confusions:
            yield _confusions(name, system.subcode_confusions, kind)


def errors(systems: ScoresBySystem) -> Iterator[Block]:
    measures = {
        name: {f"Incorrect: wrong {reason}": f for reason, f in system.error_reasons.items()}
        | {"Actors specific enough": system.actor_specificity, "Garbled": system.garbled_rate}
        for name, system in systems.items()
    }
    note = (
        "Shares of judged items, unweighted: reasons among the incorrect ones that were given a "
        "reason, and specific actors among the correct ones."
    )
    for names in in_pairs(systems):
        rows: list[list[Cell]] = [
            [label, *(EstimateCell(measures[name][label]) for name in names)]
            for label in measures[names[0]]
        ]
        yield Table("Errors, actors and garbled text", ["Measure", *names], rows, note)


def planning(systems: ScoresBySystem, noun: str) -> Iterator[Block]:
    columns = ["System", *(f"±{margin:.0%}" for margin in MARGINS)]
    rows = [
        [name, *(_needed(need, system.sampled) for need in system.planning)]
        for name, system in systems.items()
        if system.planning
    ]
    note = (
        f"Each count includes what is drawn but not yet judged, and takes a {noun} without "
        "verdicts to be 50% correct."
    )
    wanting = (
        margin
        for system in systems.values()
        for margin, need in zip(MARGINS, system.planning, strict=False)
        if need.more_judgments and need.budget and need.budget > system.sampled
    )
    if margin := max(wanting, default=None):
        note += (
            f" `adjudica extend SESSION --margin {margin}` draws the new items for ±{margin:.0%}."
        )
    if any(system.judgments_saved is not None for system in systems.values()):
        note += " Where events have scores, the margin is that of the assisted precision."
    yield Table("More judgments needed for a margin on overall precision", columns, rows, note)


def _needed(need: Need, sampled: int) -> str:
    if not (need.more_judgments and need.budget):
        return "too few events" if need.more_judgments is None else "reached"
    new = need.budget - sampled
    return f"{need.more_judgments:,}" + (f" ({new:,} new)" if new else "")


def _subcode_agreement(agreed: SubcodeAgreement, kind: EventKind) -> Table:
    cohen = agreed.cohen_kappa.value is not None
    groups = {kind.title(code): each for code, each in agreed.codes.items()}
    rows: list[list[Cell]] = [
        [
            label,
            EstimateCell(a.percent),
            EstimateCell(a.cohen_kappa if cohen else a.fleiss_kappa, "decimal"),
        ]
        for label, a in {**groups, "All": agreed}.items()
    ]
    columns = ["Code", "Agreement", "Cohen's kappa" if cohen else "Fleiss' kappa"]
    note = "On whether the subcode is right, where two judges both found the event correct."
    return Table("Agreement on subcodes", columns, rows, note)


def _confusions(system: str, confusions: Sequence[SubcodeConfusion], kind: EventKind) -> Table:
    rows: list[list[Cell]] = []
    for each in confusions[:CONFUSIONS_SHOWN]:
        codes = kind.ontology.codes[each.system_subcode], kind.ontology.codes[each.correct_subcode]
        scores = " → ".join("none" if c.goldstein is None else f"{c.goldstein:g}" for c in codes)
        rows.append([*(f"{code.code} {code.label}" for code in codes), scores, each.count])
    columns = ["System's subcode", "Right subcode", "Goldstein", "Events"]
    return Table(f"Subcodes most often confused: {system}", columns, rows)


def basis(result: OverallComparison | RelativeYield) -> str:
    codes = ", ".join(result.codes) or "none"
    return f"{codes} (provisional)" if result.provisional else codes


def conditions(scores: StudyScores, noun: str) -> Iterator[Block]:
    found, tests = scores.conditions, scores.condition_tests
    if found is UNSET or tests is UNSET:
        return
    rows: list[list[Cell]] = [
        [name, _exact(each.correct), each.total, EstimateCell(each.precision)]
        for name, each in found.items()
    ]
    columns = ["Condition", "Correct", "Total", "Precision"]
    note = f"Every event counts alike here, whatever its {noun}. Garbled items are left out."
    if any(system.judged < system.population for system in scores.systems.values()):
        note += f" Not all are judged, so precision weights each {noun} by its number of events."
    yield Table("Precision by condition", columns, rows, note)
    rows = [
        [name, EstimateCell(each.loss), p_value(each.loss_p)]
        for name, each in found.items()
        if each.loss is not UNSET and each.loss_p is not UNSET
    ]
    if rows:
        title = f"Correct events lost against {next(iter(found))}"
        yield Table(title, ["Condition", "Lost", "p"], rows)
    rows = [
        [pair_name(t.conditions), EstimateCell(t.difference), p_value(t.p), p_value(t.p_holm)]
        for t in tests
    ]
    if rows:
        yield Table("Differences in precision", ["Conditions", "Difference", "p", "p (Holm)"], rows)
    for names in in_pairs(found):
        shown = [{**found[name].codes, "All": found[name]} for name in names]
        rows = [[code, *(c for each in shown for c in _cells(each[code]))] for code in shown[0]]
        columns = [noun.capitalize(), *(column for name in names for column in (name, "Precision"))]
        yield Table(f"Correct of total by {noun}: {', '.join(names)}", columns, rows)


def _cells(share: ConditionPrecision) -> list[Cell]:
    fraction = f"{_exact(share.correct)}/{share.total:,}"
    return [fraction, EstimateCell(share.precision) if share.total else ""]


def _exact(credit: float) -> str:
    """Write a sum of credits, which disagreements can leave fractional."""
    return f"{credit:,.1f}".removesuffix(".0")


_NOTES_SHOWN, _LONGEST = 10, 400


def sources(systems: ScoresBySystem, kind: EventKind) -> Iterator[Block]:
    for name, system in systems.items():
        rows: list[list[Cell]] = [
            [kind.title(each.code), each.fault, EstimateCell(each.events, "count")]
            for each in system.error_sources
        ]
        columns = [kind.group_noun.capitalize(), "Fault", "Estimated events"]
        note = f"Of its {system.population:,} events. The largest estimates tend to be too high."
        if rows:
            yield Table(f"Largest sources of error: {name}", columns, rows, note)


def examples(systems: ScoresBySystem, kind: EventKind) -> Iterator[Block]:
    for name, system in systems.items():
        for each in system.error_sources:
            yield from _listed(f"{name}, {kind.title(each.code)}, {each.fault}", each.examples)
        shown = {example.item for each in system.error_sources for example in each.examples}
        noted = [each for each in system.noted_items if each.item not in shown]
        some = f" (the first {_NOTES_SHOWN} of {len(noted):,})" * (len(noted) > _NOTES_SHOWN)
        yield from _listed(f"{name}, other items with a note{some}", noted[:_NOTES_SHOWN], True)


def _listed(
    title: str, found: Sequence[ErrorExample], with_verdict: bool = False
) -> Iterator[Block]:
    lines = [f"{title}:"]
    for each in found:
        lines += [f"“{shorten(each.text, _LONGEST, placeholder=' …')}”"]
        lines += [f"→ {' '.join(each.event.split())}{f' ({each.verdict})' * with_verdict}"]
        lines += [f"Note by {' '.join(note.split())}" for note in each.notes]
    if found:
        yield Paragraph("\n".join(lines))
