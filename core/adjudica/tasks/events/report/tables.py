"""The tables and plots of an event report."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from textwrap import shorten

from msgspec import UNSET

from adjudica.reports.blocks import Block, Cell, EstimateCell, IntervalPlot, Paragraph, Table
from adjudica.reports.cells import cell_text
from adjudica.reports.opening import format_p_value
from adjudica.stats.stratified import LEAST_VERDICTS
from adjudica.tasks.events.kind import EventKind
from adjudica.tasks.events.scores.comparisons import (
    NOT_AT_RANDOM,
    SHARED,
    OverallComparison,
    RelativeYield,
    StratumComparison,
    overall_tests,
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
    """Tabulate one estimate by stratum, with systems side by side and the overall row last."""
    for names in in_pairs(systems):
        shown = [systems[name] for name in names]
        rows: list[list[Cell]] = [
            [kind.title(code), *(cell(system.codes[code]) for system in shown)]
            for code in shown[0].codes
        ]
        label = f"{overall} (provisional)" if any(s.provisional for s in shown) else overall
        columns = [kind.group_noun.capitalize(), *names]
        yield Table(title, columns, [*rows, [label, *map(cell, shown)]])


def pair_name(names: Sequence[str]) -> str:
    return " against ".join(names)


def p_value_cell(p: float | None) -> str:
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
    """Return a note for a table whose systems have different strata, or an empty string."""
    if have_same_strata(systems):
        return ""
    counts = ", ".join(f"{name} {len(system.strata)}" for name, system in systems.items())
    return f" The systems have different {kind.group_noun}s ({counts}), which all count."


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
    note = "The plain estimate needs so many more judgments to be as precise as the assisted one."
    if rows:
        columns = ["System", "Plain", "Assisted", "Judgments saved"]
        yield Table("Precision with the help of scores and models", columns, rows, note)


def correct_events(scores: StudyScores, kind: EventKind) -> Iterator[Block]:
    title, systems = f"Estimated correct {kind.noun}s", scores.systems
    yield from by_stratum(
        title, lambda s: EstimateCell(s.estimated_correct, "count"), systems, kind
    )
    rows: list[list[Cell]] = [
        [pair_name(relative.systems), EstimateCell(relative.ratio, "decimal"), basis(relative)]
        for relative in scores.relative_yield
    ]
    nouns = f"{kind.group_noun}s"
    note = (
        f"The first system's correct {kind.noun}s for each of the second's, in {nouns} that both "
        "have."
    )
    if rows:
        yield Table("Relative yield", ["Systems", "Ratio", nouns.capitalize()], rows, note)


def comparisons(
    tests: Sequence[StratumComparison], kind: EventKind, of: str = "Precision"
) -> Iterator[Block]:
    noun = kind.group_noun.capitalize()

    def row(test: StratumComparison) -> list[Cell]:
        is_overall = isinstance(test, OverallComparison)
        return [
            test.code.capitalize() if is_overall else kind.title(test.code),
            EstimateCell(test.difference),
            p_value_cell(test.p),
            p_value_cell(test.p_holm),
        ]

    for names, pair_tests in by_pair(tests):
        columns = [noun, "Difference", "p", "p (Holm)"]
        rows, note = list(map(row, pair_tests)), test_note(pair_tests, noun)
        yield Table(f"{of} of {pair_name(names)}", columns, rows, note)


def by_pair(
    tests: Iterable[StratumComparison],
) -> list[tuple[Sequence[str], list[StratumComparison]]]:
    return [(names, list(rows)) for names, rows in groupby(tests, key=attrgetter("systems"))]


def test_note(tests: Sequence[StratumComparison], noun: str) -> str:
    """Say what a pair's overall tests rest on, and how they may be read."""
    (test,) = overall_tests(tests)
    sentences = [f"{noun}s in the overall test: {basis(test)}."]
    sentences += [f"Shared: {basis(shared)}." for shared in overall_tests(tests, SHARED)]
    if test.reason == NOT_AT_RANDOM:
        sentences.append(f"There is no overall test, as {NOT_AT_RANDOM}.")
    if test.provisional:
        sentences.append("Intervals and tests hold at every look, so the study may stop on them.")
    elif test.always_valid is not UNSET:
        gap, p = (
            cell_text(EstimateCell(test.always_valid.difference)),
            format_p_value(test.always_valid.p or 0),
        )
        sentences.append(
            f"The draw was topped up, so what decides is the result that holds at every look: "
            f"{gap}, {p}."
        )
    return " ".join(sentences)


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
    """Tabulate the judgments that each margin still needs."""
    columns = ["System", *(f"±{margin:.0%}" for margin in MARGINS)]
    rows = [
        [name, *(_format_need(need, system.sampled) for need in system.planning)]
        for name, system in systems.items()
        if system.planning
    ]
    note = (
        f"Each count includes what is drawn but not yet judged. A {noun} without verdicts is "
        f"taken to be 50% correct, and so is a system until it has {LEAST_VERDICTS}."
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
        note += " Where scores or a model assist, the margin is that of the assisted precision."
    yield Table("More judgments needed for a margin on overall precision", columns, rows, note)


def _format_need(need: Need, sampled: int) -> str:
    if not (need.more_judgments and need.budget):
        return "too few events" if need.more_judgments is None else "reached"
    new = need.budget - sampled
    return f"{need.more_judgments:,}" + (f" ({new:,} new)" if new else "")


def _subcode_agreement(agreed: SubcodeAgreement, kind: EventKind) -> Table:
    cohen = agreed.cohen_kappa.value is not None
    groups = {kind.title(code): coefficients for code, coefficients in agreed.codes.items()}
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
    for confusion in confusions[:CONFUSIONS_SHOWN]:
        codes = (
            kind.ontology.codes[confusion.system_subcode],
            kind.ontology.codes[confusion.correct_subcode],
        )
        scores = " → ".join("none" if c.goldstein is None else f"{c.goldstein:g}" for c in codes)
        rows.append([*(f"{code.code} {code.label}" for code in codes), scores, confusion.count])
    columns = ["System's subcode", "Right subcode", "Goldstein", "Events"]
    return Table(f"Subcodes most often confused: {system}", columns, rows)


def basis(result: OverallComparison | RelativeYield) -> str:
    """List the strata that a comparison rests on."""
    codes = ", ".join(result.codes) or "none"
    return f"{codes} (provisional)" if result.provisional else codes


def conditions(scores: StudyScores, noun: str) -> Iterator[Block]:
    by_name, tests = scores.conditions, scores.condition_tests
    if by_name is UNSET or tests is UNSET:
        return
    rows: list[list[Cell]] = [
        [
            name,
            _format_credit(condition.correct),
            condition.total,
            EstimateCell(condition.precision),
        ]
        for name, condition in by_name.items()
    ]
    columns = ["Condition", "Correct", "Total", "Precision"]
    note = f"Every event counts alike here, whatever its {noun}. Garbled items are left out."
    if any(system.judged < system.population for system in scores.systems.values()):
        note += f" Not all are judged, so precision weights each {noun} by its number of events."
    yield Table("Precision by condition", columns, rows, note)
    rows = [
        [name, EstimateCell(condition.loss), p_value_cell(condition.loss_p)]
        for name, condition in by_name.items()
        if condition.loss is not UNSET and condition.loss_p is not UNSET
    ]
    if rows:
        title = f"Correct events lost against {next(iter(by_name))}"
        yield Table(title, ["Condition", "Lost", "p"], rows)
    rows = [
        [
            pair_name(t.conditions),
            EstimateCell(t.difference),
            p_value_cell(t.p),
            p_value_cell(t.p_holm),
        ]
        for t in tests
    ]
    if rows:
        yield Table("Differences in precision", ["Conditions", "Difference", "p", "p (Holm)"], rows)
    for names in in_pairs(by_name):
        shown = [{**by_name[name].codes, "All": by_name[name]} for name in names]
        rows = [
            [code, *(c for by_code in shown for c in _cells(by_code[code]))] for code in shown[0]
        ]
        columns = [noun.capitalize(), *(column for name in names for column in (name, "Precision"))]
        yield Table(f"Correct of total by {noun}: {', '.join(names)}", columns, rows)


def _cells(share: ConditionPrecision) -> list[Cell]:
    fraction = f"{_format_credit(share.correct)}/{share.total:,}"
    return [fraction, EstimateCell(share.precision) if share.total else ""]


def _format_credit(credit: float) -> str:
    """Write a sum of credits, which disagreements can leave fractional."""
    return f"{credit:,.1f}".removesuffix(".0")


_NOTES_SHOWN, _LONGEST = 10, 400


def error_sources(systems: ScoresBySystem, kind: EventKind) -> Iterator[Block]:
    """Tabulate each system's largest sources of error."""
    for name, system in systems.items():
        rows: list[list[Cell]] = [
            [kind.title(source.code), source.fault, EstimateCell(source.events, "count")]
            for source in system.error_sources
        ]
        columns = [kind.group_noun.capitalize(), "Fault", f"Estimated {kind.noun}s"]
        note = (
            f"Of its {system.population:,} {kind.noun}s. The largest estimates tend to be too high."
        )
        if rows:
            yield Table(f"Largest sources of error: {name}", columns, rows, note)


def examples(systems: ScoresBySystem, kind: EventKind) -> Iterator[Block]:
    for name, system in systems.items():
        for source in system.error_sources:
            yield from quote_examples(
                f"{name}, {kind.title(source.code)}, {source.fault}", source.examples
            )
        shown = {example.item for source in system.error_sources for example in source.examples}
        noted = [example for example in system.noted_items if example.item not in shown]
        truncation = f" (the first {_NOTES_SHOWN} of {len(noted):,})" * (len(noted) > _NOTES_SHOWN)
        yield from quote_examples(
            f"{name}, other items with a note{truncation}", noted[:_NOTES_SHOWN], True
        )


def quote_examples(
    title: str, examples: Sequence[ErrorExample], with_verdict: bool = False
) -> Iterator[Block]:
    lines = [f"{title}:"]
    for example in examples:
        lines += [f"“{shorten(example.text, _LONGEST, placeholder=' …')}”"]
        lines += [f"→ {' '.join(example.event.split())}{f' ({example.verdict})' * with_verdict}"]
        lines += [f"Note by {' '.join(note.split())}" for note in example.notes]
    if examples:
        yield Paragraph("\n".join(lines))
