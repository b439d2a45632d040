"""The report of `score events`, which opens with the answer and ends with its methods."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import asdict

from adjudica.analyses.score.comparisons import (
    TEST_METHOD,
    describe_f1,
    difference_table,
    prf_columns,
)
from adjudica.analyses.score.errors import Errors, error_listing, errors_part
from adjudica.analyses.score.event_account import EventAccount, EventResults
from adjudica.base.diagnostics import messages
from adjudica.base.errors import listing
from adjudica.base.text import plural
from adjudica.compare.event_matching import ARGUMENT, WHOLE
from adjudica.compare.matchers import FuzzyMatcher
from adjudica.compare.report import event_method, f1_by_label_tables, prf_cells
from adjudica.compare.units import INTERVAL_METHOD
from adjudica.io.options import ReadOptions
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import (
    Block,
    Cell,
    EstimateCell,
    Paragraph,
    Report,
    ReportPart,
    ResultsTable,
    Section,
    Summary,
    Table,
)
from adjudica.reports.opening import open_with_summary, proportions_plot
from adjudica.sampling.pool import answer_rows
from adjudica.stats.prf import PRF

_NOTES = {
    "trigger": "A trigger needs its place and its type.",
    "template": "A template's type counts as one filler, beside those of its roles.",
    WHOLE: "A triple needs its subject, its relation and its object.",
    ARGUMENT: "An argument needs its place, its role and its event's type.",
}
_FURTHER = {
    "trigger_identification": "Trigger identification",
    "argument_identification": "Argument identification",
    "attached_argument": "Attached argument",
    "attached_argument_identification": "Attached argument identification",
    "ceaf_ree": "CEAF-REE",
    WHOLE: "Whole event",
    "modifier": "Modifier",
}
_FURTHER_NOTES = {
    "trigger": "Identification needs the place, and for an argument its event's type. An attached "
    "argument needs its event's trigger too. A whole event needs its type, trigger, modifiers and "
    "every argument.",
    "template": "In CEAF-REE, all of a predicted entity's mentions must lie in one gold entity. A "
    "whole event needs its type and every filler.",
}
_FILLERS = "The fillers of the paired templates alone, with no credit for a type."


def event_report(
    results: EventResults, errors: Errors, methods: Sequence[Block], signed: ReportPart
) -> Report:
    measures, kinds = _measures(results), errors_part(errors)
    roles = {name: system.roles for name, system in results.systems.items()}
    warnings = [Paragraph(text, warning=True) for text in messages(results.diagnostics)]
    parts: dict[str, Sequence[Block]] = {
        "Scores": [
            *(_overall_table(results, measure) for measure in measures),
            *_further_table(results),
            *warnings,
        ],
        "Comparisons": [
            _comparison_table(results, measure) for measure in measures if results.comparisons
        ],
        "Errors": kinds.blocks,
        "By type": [table for measure in measures for table in _type_tables(results, measure)],
        "By role": [*f1_by_label_tables("Argument F1", "Role", roles)] * (ARGUMENT in measures),
        "Read": [_reading_table(results.counts, results.measure == "trigger")],
        "Methods": [*methods, *signed.blocks],
    }
    sections = [Section(title, blocks) for title, blocks in parts.items() if blocks]
    data = {**asdict(results), **kinds.data, **signed.data}
    title = f"{'Triples' if results.measure == WHOLE else 'Events'} against gold"
    report = Report(title, data, sections, listing=error_listing(errors, "event"))
    return open_with_summary(_summary(results), report)


def _measures(results: EventResults) -> list[str]:
    has_arguments = any(s.argument.f1.value is not None for s in results.systems.values())
    return [results.measure, *[ARGUMENT] * (has_arguments and results.measure != WHOLE)]


def _name(measure: str) -> str:
    """Only triples have the whole as their main measure."""
    return "Triple" if measure == WHOLE else measure.capitalize()


def _further_table(results: EventResults) -> Iterator[Table]:
    """Yield a table of the F1 of each further measure that the gold has something for."""
    first = next(iter(results.systems.values()))
    rows: list[list[Cell]] = [
        [name, *(EstimateCell(system.of(measure).f1) for system in results.systems.values())]
        for measure, name in _FURTHER.items()
        if measure != results.measure and getattr(first, measure) and first.of(measure).gold
    ]
    if rows:
        note = f"{_FURTHER_NOTES[results.measure]} The JSON has each one's precision and recall."
        yield Table("F1 by other measures", ["Measure", *results.systems], rows, note)


def _summary(results: EventResults) -> Summary:
    under, systems = (
        "" if results.matcher == "exact" else f" under {results.matcher}",
        results.systems,
    )
    sentences = []
    columns: dict[str, Mapping[str, Estimate]] = {}
    for measure in _measures(results) if results.measure == "trigger" else [results.measure]:
        overall = {name: system.of(measure) for name, system in systems.items()}
        if measure == ARGUMENT:
            overall, left_out = _attempting(overall)
            sentences += left_out
        exact = {name: system.exact.of(measure) for name, system in systems.items() if system.exact}
        tests = [test for test in results.comparisons if test.measure == measure]
        if overall:
            columns |= prf_columns(overall, _name(measure))
            sentences += describe_f1(f"{_name(measure)} F1{under}", overall, exact, tests)
    shares = {name: system.main.f1 for name, system in systems.items()}
    chart = proportions_plot(f"{_name(results.measure)} F1", shares)
    caution = next(iter(messages(results.diagnostics)), "")
    return Summary(sentences, caution, chart, ResultsTable(columns))


def _attempting(arguments: Mapping[str, PRF]) -> tuple[dict[str, PRF], list[str]]:
    """Keep the argument scores that measure something, and say why any other is no headline."""
    if not any(scores.gold for scores in arguments.values()):
        return {}, ["The gold has no arguments to score against."]
    silent = [name for name, scores in arguments.items() if not scores.predicted]
    attempting = {name: scores for name, scores in arguments.items() if name not in silent}
    return attempting, [f"There are no arguments from {listing(silent)}."] * bool(silent)


def _overall_table(results: EventResults, measure: str) -> Table:
    rows: list[list[Cell]] = []
    for name, system in results.systems.items():
        rows.append([name, *prf_cells(system.of(measure))])
        if system.exact:
            rows.append([f"{name}, exact", *prf_cells(system.exact.of(measure))])
    note = _FILLERS if (results.measure, measure) == ("template", ARGUMENT) else _NOTES[measure]
    return Table(f"{_name(measure)}s", ["System", "Precision", "Recall", "F1"], rows, note)


def _comparison_table(results: EventResults, measure: str) -> Table:
    tests = [test for test in results.comparisons if test.measure == measure]
    return difference_table(f"{_name(measure)} F1", tests, results.interval_unit)


def _type_tables(results: EventResults, measure: str) -> Iterator[Table]:
    columns = {
        name: {kind: measures.of(measure) for kind, measures in system.types.items()}
        for name, system in results.systems.items()
    }
    return f1_by_label_tables(f"{_name(measure)} F1", "Type", columns)


def _reading_table(counts: Mapping[str, EventAccount], has_places: bool) -> Table:
    accounts = counts.values()
    reasons = sum((Counter(account.set_aside) for account in accounts), Counter[str]())
    rows: list[list[Cell]] = [
        ["Documents of the gold", *(account.documents for account in accounts)],
        ["Other documents", *(account.documents_outside for account in accounts)],
        ["Events read", *(account.read for account in accounts)],
    ]
    for reason in reasons:
        rows.append([f"- {reason}", *(account.set_aside.get(reason, 0) for account in accounts)])
    rows.append(["Events scored", *(account.scored for account in accounts)])
    if has_places and any(account.without_offsets for account in accounts):
        rows.append(["Values with no offsets", *(account.without_offsets for account in accounts)])
    rows += answer_rows([(account.answers, account.unreadable_answers) for account in accounts])
    return Table("", ["", *counts], rows)


def event_methods(
    results: EventResults, fuzzy: FuzzyMatcher | None, options: ReadOptions
) -> list[Paragraph]:
    statistics = f"Counts were summed over documents. {INTERVAL_METHOD}"
    statistics += f" {TEST_METHOD}" if results.comparisons else ""
    return [
        Paragraph(" ".join(_describe_matching(results, fuzzy, options))),
        Paragraph(statistics),
    ]


def _describe_matching(
    results: EventResults, fuzzy: FuzzyMatcher | None, options: ReadOptions
) -> Iterator[str]:
    gold = next(iter(results.counts.values()))
    yield (
        f"Systems were scored on the gold's {plural(gold.documents, 'document')}, and one that a "
        "system lacked counted as no predictions."
    )
    if first := options.first_sentences:
        yield f"Only the first {plural(first, 'sentence')} of each document counted."
    if excluded := options.exclude_codes:
        yield f"These types were left out: {', '.join(excluded)}."
    yield event_method([results.measure], fuzzy)
