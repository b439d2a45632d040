"""`score spans`: from the gold's and the systems' files to scores and their report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from adjudica.analyses.score.comparisons import (
    TEST_METHOD,
    SystemComparison,
    compare_systems,
    describe_f1,
    difference_table,
    prf_columns,
    with_gate,
)
from adjudica.analyses.score.errors import (
    Errors,
    error_listing,
    errors_part,
    span_errors,
    write_errors,
)
from adjudica.analyses.score.matcher import choose_matcher
from adjudica.base.diagnostics import Diagnostic, messages
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress
from adjudica.base.text import plural
from adjudica.compare.assignment import Bools
from adjudica.compare.corpus import (
    SpanSources,
    file_tokens,
    parses_of,
    read_sources,
    unread_note,
    unread_rows,
    unused_parser,
)
from adjudica.compare.counts import Tally
from adjudica.compare.matchers import EXACT, FuzzyMatcher, Matcher
from adjudica.compare.pairs import DocumentMentions
from adjudica.compare.report import METRICS, prf_cells
from adjudica.compare.spans import (
    SpanGraph,
    SpansByDocument,
    count_equal_spans,
    link_spans,
    without_labels,
)
from adjudica.compare.units import INTERVAL_METHOD, IntervalUnit, interval_unit
from adjudica.io.rivals import check_gold_apart, spans_by_file
from adjudica.io.sources import NamedSources
from adjudica.io.spans.reading import SpanCorpus
from adjudica.model.corpus import Corpus
from adjudica.model.document import Document
from adjudica.model.span import Span
from adjudica.reports.blocks import (
    Block,
    Cell,
    Paragraph,
    Report,
    ReportPart,
    ResultsTable,
    Section,
    Summary,
    Table,
    signature,
)
from adjudica.reports.gate import Gate
from adjudica.reports.opening import open_with_summary, proportions_plot
from adjudica.stats.prf import PRF

_MOST_LABELS = 40
_GOLD = ""
"""Stands for all the parts of the gold. No system can have this name."""


class SpanScores(Struct, frozen=True):
    """One system's spans against the gold's."""

    overall: PRF
    unlabelled: PRF
    labels: Mapping[str, PRF]
    exact: "SpanScores | UnsetType" = UNSET
    """The same under equal offsets, where the others are a matcher's."""


class SpanResults(Struct, frozen=True):
    """All that the command finds. The fields are the JSON's."""

    matcher: str
    interval_unit: IntervalUnit
    documents: int
    systems: Mapping[str, SpanScores]
    comparisons: Sequence[SystemComparison]
    diagnostics: Sequence[Diagnostic]


class _Sides(NamedTuple):
    corpus: SpanCorpus
    gold: SpansByDocument
    systems: Mapping[str, SpansByDocument]
    diagnostics: Sequence[Diagnostic]

    @property
    def texts(self) -> dict[str, str]:
        return {doc_id: self.corpus.texts[doc_id] for doc_id in self.gold}


def score_spans_against_gold(
    gold: NamedSources,
    systems: NamedSources,
    reading: SpanSources,
    matcher: str | Path | None,
    seed: int,
    progress: Progress,
    errors_file: Path | None = None,
    gate: Gate | None = None,
) -> Report:
    """Score each system, read as the sources say. `seed` only enters the signature."""
    _check_names(gold, systems)
    if gate:
        gate.others(systems)
    sources = replace(reading, annotators={**gold, **systems})
    fuzzy = choose_matcher(matcher, sources.model, sources.parses_folder, for_spans=True)
    sides = _read_sides(sources, list(gold), progress)
    documents, parser = _parse(sides, sources, fuzzy, progress) if fuzzy else ([], None)
    progress("Scoring", None)
    chosen = fuzzy.matcher if fuzzy else None
    notices = fuzzy.diagnostics if fuzzy else unused_parser(sources.model, sources.parses)
    sides, options = sides._replace(diagnostics=[*sides.diagnostics, *notices]), sources.options
    results, errors, tallies = _score(
        sides, documents, chosen, sides.corpus.labels_among(options.labels)
    )
    settings = {
        "matcher": results.matcher,
        "parser": parser,
        "labels": list(options.labels),
        "columns": dict(options.columns),
        "layer": options.layer,
        "feature": options.feature,
        "encoding": options.encoding,
        **({"sheets": list(options.sheets)} if options.sheets else {}),
        **({} if options.missing is None else {"missing": list(options.missing)}),
        **({"unmarked": options.unmarked} if options.unmarked else {}),
        **({"duplicates": options.duplicates} if options.duplicates else {}),
    }
    signed = signature(settings, sources.inputs(), seed=seed)
    if errors_file:
        write_errors(errors_file, errors, "span")
    report = _report(results, errors, sides.corpus, _methods(results, chosen, parser), signed)
    outputs = {
        name: [{*spans.get(doc_id, ())} for doc_id in sides.gold if gate]
        for name, spans in sides.systems.items()
    }
    return with_gate(report, gate, {"F1": tallies}, outputs)


def _check_names(gold: NamedSources, systems: NamedSources) -> None:
    if not gold or not systems:
        remedy = "Give --gold NAME=PATH and at least one --system NAME=PATH."
        raise InputError("Scoring takes a gold and a system.", remedy=remedy)
    if twice := gold.keys() & systems.keys():
        problem = f"{listing(sorted(twice))} names both a gold and a system."
        raise InputError(problem, remedy="Give each its own name.")


def _read_sides(sources: SpanSources, golds: Sequence[str], progress: Progress) -> _Sides:
    corpus = read_sources(sources, progress, golds)
    check_gold_apart(sources.annotators, golds, spans_by_file(corpus), sources.options)
    gold: dict[str, Sequence[Span]] = {}
    for name in golds:
        if twice := gold.keys() & corpus.spans[name].keys():
            remedy = (
                "Several golds are parts of one. Make one of them with `adjudica new curation`."
            )
            raise InputError(f"Two golds have {listing(sorted(twice), 3)}.", remedy=remedy)
        gold |= corpus.spans[name]
    systems = {name: spans for name, spans in corpus.spans.items() if name not in golds}
    doubts = [doubt for name in systems for doubt in _check_documents(name, systems[name], gold)]
    return _Sides(corpus, dict(sorted(gold.items())), systems, [*doubts, *corpus.diagnostics])


def _check_documents(
    name: str, predicted: SpansByDocument, gold: SpansByDocument
) -> Iterator[Diagnostic]:
    lacks, extra = sorted(gold.keys() - predicted.keys()), sorted(predicted.keys() - gold.keys())
    if len(lacks) == len(gold):
        raise InputError(
            f"{name} has none of the gold's documents: it has {listing(predicted, 3) or 'none'}, "
            f"and the gold {listing(gold, 3)}.",
            remedy="A document needs the same id, or the same file name, on both sides.",
        )
    if lacks:
        yield Diagnostic(
            "missing-documents",
            f"{name} lacks {plural(len(lacks), 'document')} of the gold, whose spans count as "
            f"missed: {listing(lacks, 3)}.",
        )
    if extra:
        yield Diagnostic(
            "extra-documents",
            f"{name} has {plural(len(extra), 'document')} that the gold lacks, left out of its "
            f"scores: {listing(extra, 3)}.",
        )


def _parse(
    sides: _Sides, sources: SpanSources, fuzzy: FuzzyMatcher, progress: Progress
) -> tuple[list[Document], str]:
    """Return the gold's documents with their parses, and where those came from."""
    texts, needs_heads = sides.texts, fuzzy.matcher.needs_heads
    parses, parser = file_tokens(sides.corpus, texts), "the files themselves"
    if sources.parser or needs_heads or len(parses) < len(texts):
        parses, _ = parses_of(replace(sources, model=fuzzy.model), sides.corpus, texts, progress)
        parser = fuzzy.parser
        if needs_heads and not all(parse.has_heads for parse in parses.values()):
            raise fuzzy.matcher.lacks_heads()
    return [Document(doc_id, text, parses[doc_id]) for doc_id, text in texts.items()], parser


def _score(
    sides: _Sides, documents: Sequence[Document], matcher: Matcher | None, labels: Sequence[str]
) -> tuple[SpanResults, Errors, Mapping[str, Tally[str]]]:
    texts, gold_places = sides.texts, without_labels(sides.gold)
    everyone = {_GOLD: sides.gold, **sides.systems}
    markups = [
        DocumentMentions(d, {n: everyone[n].get(d.id, ()) for n in everyone}, by_label=False)
        for d in documents
    ]
    scores, tallies, errors = {}, {}, {}
    for name, predicted in sides.systems.items():
        tallies[name] = count_equal_spans(texts, sides.gold, predicted)
        by_place = count_equal_spans(texts, gold_places, without_labels(predicted))
        scores[name] = _span_scores(tallies[name], by_place, labels)
        if matcher:
            graph, accepted = link_spans(markups, _GOLD, name, matcher)
            tallies[name] = graph.count_with_labels(accepted)
            scores[name] = _span_scores(
                tallies[name], graph.count_by_place(accepted), labels, scores[name]
            )
            unmatched = _unmatched_tokens(markups, name, graph, accepted)
        else:
            unmatched = _without(sides.gold, predicted), _without(predicted, sides.gold)
        errors[name] = span_errors(texts, *unmatched)
    comparisons, unit = list(compare_systems(tallies, "span")), interval_unit(len(texts))
    results = SpanResults(
        str(matcher or EXACT), unit, len(texts), scores, comparisons, sides.diagnostics
    )
    return results, errors, tallies


def _without(spans: SpansByDocument, others: SpansByDocument) -> SpansByDocument:
    return {doc_id: sorted({*spans[doc_id]}.difference(others.get(doc_id, ()))) for doc_id in spans}


def _unmatched_tokens(
    markups: Sequence[DocumentMentions], system: str, graph: SpanGraph, accepted: Bools
) -> tuple[SpansByDocument, SpansByDocument]:
    """Return the gold's spans that a matcher left over, and the system's, on whole tokens."""
    mentions = [m for markup in markups for side in (_GOLD, system) for m in markup.mentions[side]]
    spans: dict[bool, dict[str, list[Span]]] = {True: {}, False: {}}
    for number, label in graph.unmatched(accepted):
        node = graph.nodes[number]
        document = markups[node.document].document
        ranges = tuple(document.parse.ranges_of(mentions[number].tokens))
        spans[node.is_gold].setdefault(document.id, []).append(Span(ranges, label))
    return spans[True], spans[False]


def _span_scores(
    labelled: Tally[str],
    by_place: Tally[str],
    selected: Sequence[str],
    exact: SpanScores | UnsetType = UNSET,
) -> SpanScores:
    labels = {
        label: tally.prf() for label, tally in sorted(labelled.by_label(str, selected).items())
    }
    return SpanScores(labelled.prf(), by_place.prf(), labels, exact)


def _report(
    results: SpanResults, errors: Errors, corpus: Corpus, methods: Paragraph, signed: ReportPart
) -> Report:
    warnings = [Paragraph(text, warning=True) for text in messages(results.diagnostics)]
    tests = difference_table("F1", results.comparisons, results.interval_unit)
    counts: list[list[Cell]] = [
        [name, len(spans), sum(map(len, spans.values()))] for name, spans in corpus.spans.items()
    ]
    kinds = errors_part(errors)
    parts: dict[str, Sequence[Block]] = {
        "Scores": [_overall_table(results), *warnings],
        "Comparisons": [tests] if results.comparisons else [],
        "Errors": kinds.blocks,
        "By label": list(_label_tables(results)),
        "Read": [Table("", ["", "Documents", "Spans"], counts, unread_note(corpus))],
        "Methods": [methods, *signed.blocks],
    }
    sections = [Section(title, blocks) for title, blocks in parts.items() if blocks]
    data = {**asdict(results), "set_aside": unread_rows(corpus), **kinds.data, **signed.data}
    report = Report("Spans against gold", data, sections, listing=error_listing(errors, "span"))
    return open_with_summary(_summary(results), report)


def _methods(results: SpanResults, matcher: Matcher | None, parser: str | None) -> Paragraph:
    text = (
        f"Systems were scored on the gold's {plural(results.documents, 'document')}. Spans were "
        "matched one to one, as many as possible, and needed equal offsets and labels. "
    )
    if matcher:
        text += (
            "Except in the scores marked exact, spans were sets of tokens, and overlapping ones "
            f"with equal labels matched if {matcher.rule}. Parses came from {parser}. "
        )
    text += f"Counts were summed over labels and documents. {INTERVAL_METHOD}"
    return Paragraph(f"{text} {TEST_METHOD}" if results.comparisons else text)


def _summary(results: SpanResults) -> Summary:
    overall = {name: scores.overall for name, scores in results.systems.items()}
    exact = {name: scores.exact.overall for name, scores in results.systems.items() if scores.exact}
    rule = "on equal tokens" if results.matcher == EXACT else f"under {results.matcher}"
    title = f"F1 {rule}" if exact else "F1"
    chart = proportions_plot(title, {name: scores.f1 for name, scores in overall.items()})
    sentences = describe_f1(title, overall, exact, results.comparisons)
    return Summary(sentences, chart=chart, results=ResultsTable(prf_columns(overall)))


def _overall_table(results: SpanResults) -> Table:
    rows: list[list[Cell]] = []
    for name, scores in results.systems.items():
        rows.append([name, *prf_cells(scores.overall)])
        if scores.exact:
            rows.append([f"{name}, exact", *prf_cells(scores.exact.overall)])
        if len(scores.labels) > 1:
            rows.append([f"{name}, labels aside", *prf_cells(scores.unlabelled)])
    return Table("", ["System", *METRICS], rows)


def _label_tables(results: SpanResults) -> Iterator[Table]:
    for name, system in results.systems.items():
        labels = sorted(system.labels.items(), key=lambda row: (-row[1].gold, -row[1].predicted))
        rows: list[list[Cell]] = [
            [label or "(none)", *prf_cells(scores)] for label, scores in labels[:_MOST_LABELS]
        ]
        note = f"JSON output has all {len(labels):,} labels." if labels[_MOST_LABELS:] else ""
        if labels[1:]:
            yield Table(name, ["Label", *METRICS], rows, note)
