"""The gold's documents, and what each system marked in them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from adjudica.analyses.score.comparisons import (
    SystemComparison,
    compare_systems,
    describe_f1,
    difference_table,
    prf_cells,
)
from adjudica.analyses.score.matcher import FuzzyMatcher, choose_matcher
from adjudica.base.diagnostics import Diagnostic, messages
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress
from adjudica.base.text import counted
from adjudica.compare.bipartite import largest_matching
from adjudica.compare.corpus import (
    SpanSources,
    own_tokens,
    parses_of,
    read_sources,
    unread_note,
    unread_rows,
    unused_parser,
)
from adjudica.compare.matchers import EXACT, Matcher, SpanPair, accepted_pairs
from adjudica.compare.tally import Partners, SpansByDocument, SpanTally, Units, equal
from adjudica.io.sources import NamedSources
from adjudica.io.spans.alignment import with_sentences
from adjudica.model.corpus import Corpus
from adjudica.model.document import Document
from adjudica.model.span import Span
from adjudica.reports.blocks import (
    Block,
    Cell,
    Paragraph,
    Report,
    ReportPart,
    Section,
    Summary,
    Table,
    signature,
)
from adjudica.reports.opening import led_by, shares_plot
from adjudica.stats.prf import PRF, Counts, prf


class Sides(NamedTuple):
    read: Corpus
    gold: SpansByDocument
    systems: Mapping[str, SpansByDocument]
    """Of the gold's documents alone."""
    diagnostics: Sequence[Diagnostic]


def both_sides(gold: NamedSources, systems: NamedSources, sources: SpanSources) -> SpanSources:
    if not gold or not systems:
        remedy = "Give --gold NAME=PATH and at least one --system NAME=PATH."
        raise InputError("Scoring takes a gold and a system.", remedy=remedy)
    if twice := gold.keys() & systems.keys():
        problem = f"{listing(sorted(twice))} names both a gold and a system."
        raise InputError(problem, remedy="Give each its own name.")
    return replace(sources, annotators={**gold, **systems})


def read_sides(sources: SpanSources, golds: Sequence[str], progress: Progress) -> Sides:
    """Several golds are parts of one."""
    read = read_sources(sources, progress)
    gold: dict[str, Sequence[Span]] = {}
    for name in golds:
        if twice := gold.keys() & read.spans[name].keys():
            remedy = (
                "Several golds are parts of one. Make one of them with `adjudica new curation`."
            )
            raise InputError(f"Two golds have {listing(sorted(twice), 3)}.", remedy=remedy)
        gold |= read.spans[name]
    systems, warnings = {}, []
    for name, own in read.spans.items():
        if name not in golds:
            systems[name] = {doc_id: own[doc_id] for doc_id in gold if doc_id in own}
            warnings += _doubts(name, own, gold)
    return Sides(read, dict(sorted(gold.items())), systems, [*warnings, *read.diagnostics])


def _doubts(name: str, own: SpansByDocument, gold: SpansByDocument) -> list[Diagnostic]:
    lacks, extra = sorted(gold.keys() - own.keys()), sorted(own.keys() - gold.keys())
    if len(lacks) == len(gold):
        raise InputError(
            f"{name} has none of the gold's documents: it has {listing(own, 3) or 'none'}, and the "
            f"gold {listing(gold, 3)}.",
            remedy="A document needs the same id, or the same file name, on both sides.",
        )
    doubts = []
    if lacks:
        message = (
            f"{name} lacks {counted(len(lacks), 'document')} of the gold, whose spans count as "
            f"missed: {listing(lacks, 3)}."
        )
        doubts.append(Diagnostic("missing-documents", message))
    if extra:
        message = (
            f"{name} has {counted(len(extra), 'document')} that the gold lacks, left out of its "
            f"scores: {listing(extra, 3)}."
        )
        doubts.append(Diagnostic("extra-documents", message))
    return doubts


def lenient(
    predicted: Sequence[Span], gold: Sequence[Span], matcher: Matcher, document: Document
) -> Partners:
    """Labels must be equal."""
    near = [(i, j) for i, j in _near(predicted, gold) if predicted[i].label == gold[j].label]
    asked: list[SpanPair] = [(predicted[i].ranges, gold[j].ranges) for i, j in near]
    matching = accepted_pairs(matcher, document, [(a, b) for a, b in asked if a != b])
    edges: list[list[int]] = [[] for _ in predicted]
    for (i, j), (a, b) in zip(near, asked, strict=True):
        if a == b or (a, b) in matching:
            edges[i].append(j)
    return {predicted[i]: gold[j] for i, j in largest_matching(edges).items()}


def unlabelled(marked: SpansByDocument) -> SpansByDocument:
    """Spans that are stacked on one place become one."""
    return {
        name: list(dict.fromkeys(Span(span.ranges) for span in spans))
        for name, spans in marked.items()
    }


def _near(first: Sequence[Span], second: Sequence[Span]) -> Iterator[tuple[int, int]]:
    """The pairs whose extents overlap or touch: those may share a token."""
    starts = [(*span.extent, 0, n) for n, span in enumerate(first)]
    starts += [(*span.extent, 1, n) for n, span in enumerate(second)]
    reaching: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for start, end, side, number in sorted(starts):
        others = reaching[1 - side] = [each for each in reaching[1 - side] if each[0] >= start]
        yield from ((other, number) if side else (number, other) for _, other in others)
        reaching[side].append((end, number))


MatchSpans = Callable[[Sequence[Span], Sequence[Span], Document], Partners]


class SystemSpanScores(Struct, frozen=True):
    overall: PRF
    unlabelled: PRF
    labels: Mapping[str, PRF]
    exact: "SystemSpanScores | UnsetType" = UNSET
    """Where the others are a matcher's."""


class SpanScores(Struct, frozen=True):
    matcher: str
    interval_unit: str
    documents: int
    systems: Mapping[str, SystemSpanScores]
    comparisons: Sequence[SystemComparison]
    diagnostics: Sequence[Diagnostic]


def score_systems(
    sides: Sides, documents: Sequence[Document], matcher: Matcher | None, seed: int
) -> SpanScores:
    """`documents` are the gold's, and are parsed if there is a `matcher`."""
    units, bare_gold = Units(documents), unlabelled(sides.gold)

    def tally(predicted: SpansByDocument, gold: SpansByDocument, match: MatchSpans) -> SpanTally:
        partners = {d.id: match(predicted.get(d.id, ()), gold[d.id], d) for d in documents}
        return units.tally(predicted, gold, partners)

    def scored(predicted: SpansByDocument, match: MatchSpans) -> tuple[SystemSpanScores, Counts]:
        own, bare = (
            tally(predicted, sides.gold, match),
            tally(unlabelled(predicted), bare_gold, match),
        )
        counts, labels = own.counts(*own.labels), {n: prf(own.counts(n)) for n in own.labels}
        return SystemSpanScores(prf(counts), prf(bare.counts(*bare.labels)), labels), counts

    systems, counts = {}, {}
    for name, predicted in sides.systems.items():
        systems[name], counts[name] = scored(predicted, lambda a, b, _: equal(a, b))
        if matcher:
            found, counts[name] = scored(predicted, lambda a, b, d: lenient(a, b, matcher, d))
            systems[name] = SystemSpanScores(
                found.overall, found.unlabelled, found.labels, systems[name]
            )
    comparisons = list(compare_systems(counts, "span", seed))
    matching = str(matcher or EXACT)
    return SpanScores(matching, units.name, len(documents), systems, comparisons, sides.diagnostics)


_COLUMNS = ["Precision", "Recall", "F1"]
_MOST_LABELS = 40


def span_report(
    scores: SpanScores, read: Corpus, methods: Sequence[Block], signed: ReportPart
) -> Report:
    warnings = [Paragraph(text, warning=True) for text in messages(scores.diagnostics)]
    tested = difference_table("F1", scores.comparisons, scores.interval_unit)
    counts: list[list[Cell]] = [
        [name, len(own), sum(map(len, own.values()))] for name, own in read.spans.items()
    ]
    parts: dict[str, Sequence[Block]] = {
        "Scores": [_overall(scores), *warnings],
        "Comparisons": [tested] if scores.comparisons else [],
        "By label": list(_by_label(scores)),
        "Read": [Table("", ["", "Documents", "Spans"], counts, unread_note(read))],
        "Methods": [*methods, *signed.blocks],
    }
    sections = [Section(title, blocks) for title, blocks in parts.items() if blocks]
    data = {**asdict(scores), "set_aside": unread_rows(read), **signed.data}
    return led_by(_finding(scores), Report("Spans against gold", data, sections))


def methods(scores: SpanScores, matcher: Matcher | None, parser: str | None) -> list[Paragraph]:
    unit = scores.interval_unit
    text = (
        f"Systems were scored on the gold's {counted(scores.documents, 'document')}. Spans were "
        "matched one to one, as many as possible, and needed equal offsets and labels. "
    )
    if matcher:
        text += (
            "Except in the figures marked exact, overlapping spans with equal labels also matched "
            f"if {matcher.rule}. Parses came from {parser}. "
        )
    text += (
        "Counts were summed over labels and documents. Intervals are 95% Clopper-Pearson on an "
        f"effective count from a delete-one-{unit} jackknife. That of F1 follows from the "
        "matches' share of all distinct spans, which its n counts."
    )
    if scores.comparisons:
        text += (
            " Systems were compared by a two-sided paired t test on the same jackknife, "
            "with Holm's correction over the pairs of systems."
        )
    return [Paragraph(text)]


def _finding(scores: SpanScores) -> Summary:
    title = "F1" if scores.matcher == EXACT else f"F1 under {scores.matcher}"
    own = {name: each.overall for name, each in scores.systems.items()}
    exact = {name: each.exact.overall for name, each in scores.systems.items() if each.exact}
    chart = shares_plot(title, {name: each.f1 for name, each in own.items()})
    said = describe_f1(title, own, exact, scores.comparisons)
    return Summary(said, next(iter(messages(scores.diagnostics)), ""), chart)


def _overall(scores: SpanScores) -> Table:
    rows: list[list[Cell]] = []
    for name, own in scores.systems.items():
        rows.append([name, *prf_cells(own.overall)])
        if own.exact:
            rows.append([f"{name}, exact", *prf_cells(own.exact.overall)])
        if len(own.labels) > 1:
            rows.append([f"{name}, labels aside", *prf_cells(own.unlabelled)])
    return Table("", ["System", *_COLUMNS], rows)


def _by_label(scores: SpanScores) -> Iterator[Table]:
    for name, own in scores.systems.items():
        labels = sorted(own.labels.items(), key=lambda each: (-each[1].gold, -each[1].predicted))
        rows: list[list[Cell]] = [
            [label or "(none)", *prf_cells(found)] for label, found in labels[:_MOST_LABELS]
        ]
        note = f"JSON output has all {len(labels):,} labels." if labels[_MOST_LABELS:] else ""
        if labels[1:]:
            yield Table(name, ["Label", *_COLUMNS], rows, note)


def score_spans_against_gold(
    gold: NamedSources,
    systems: NamedSources,
    reading: SpanSources,
    matcher: str | Path | None,
    seed: int,
    progress: Progress,
) -> Report:
    """`reading` says how to read both. `seed` is that of the tests' shuffles."""
    sources = both_sides(gold, systems, reading)
    leniency = choose_matcher(matcher, sources.model, sources.parses_folder)
    sides = read_sides(sources, list(gold), progress)
    documents, parser = _documents(sides, sources, leniency, progress)
    progress("Scoring", None)
    chosen = leniency.matcher if leniency else None
    notices = leniency.diagnostics if leniency else unused_parser(sources.model, sources.parses)
    sides = sides._replace(diagnostics=[*sides.diagnostics, *notices])
    found, options = score_systems(sides, documents, chosen, seed), sources.options
    settings = {
        "matcher": found.matcher,
        "parser": parser,
        "labels": list(options.labels),
        "columns": dict(options.columns),
        "layer": options.layer,
        "feature": options.feature,
        "encoding": options.encoding,
        **({"sheets": list(options.sheets)} if options.sheets else {}),
        **({} if options.missing is None else {"missing": list(options.missing)}),
    }
    signed = signature(settings, sources.inputs(), seed=seed)
    return span_report(found, sides.read, methods(found, chosen, parser), signed)


def _documents(
    sides: Sides, sources: SpanSources, leniency: FuzzyMatcher | None, progress: Progress
) -> tuple[list[Document], str | None]:
    """The gold's, with the parses that any matcher needs, and where those came from."""
    read, texts = sides.read, {name: sides.read.texts[name] for name in sides.gold}
    given = {n: with_sentences(own, texts[n]) for n, own in own_tokens(read, texts).items()}
    parses, parser = given, "the files themselves" if leniency else None
    if leniency and (sources.parser or leniency.matcher.needs_heads or len(given) < len(texts)):
        parses = parses_of(replace(sources, model=leniency.model), read, texts, progress)[0]
        parser = leniency.parser
        if leniency.matcher.needs_heads and not all(each.has_heads for each in parses.values()):
            raise leniency.matcher.lacks_heads()
    documents = [
        Document(name, text, parses[name]) if name in parses else Document(name, text)
        for name, text in texts.items()
    ]
    return documents, parser
