"""Figures of the whole team. Field names and their order are the JSON's."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct, to_builtins
from msgspec.structs import asdict

from adjudica.base.progress import Progress, silent
from adjudica.compare import report
from adjudica.compare.agreement import OverlapGraph, OverlapGraphs, SpanAgreement, share
from adjudica.compare.assignment import Bools
from adjudica.compare.corpus import (
    SpanSources,
    read_and_pair,
    read_section,
    set_aside_rows,
    unused_parser,
)
from adjudica.compare.matchers import OFFSETS, Matcher, paper_default
from adjudica.compare.report import (
    DOCUMENTS_SHOWN,
    document_tables,
    has_labels,
    label_tables,
    lowest_first,
    matcher_paragraph,
    pair_tables,
    pooled_table,
)
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import (
    Block,
    Cell,
    EstimateCell,
    Report,
    Section,
    Summary,
    Table,
    signature,
)
from adjudica.reports.cells import DASH, number
from adjudica.reports.opening import led_by, shares_plot, stated
from adjudica.stats.intervals import Sample, WeightedSample, weighted


class MeanF1(Struct, frozen=True):
    """Over an annotator's pairs, which count alike."""

    f1: Estimate
    labelled_f1: Estimate


class LabelConfusion(Struct, frozen=True):
    labels: tuple[str, str]
    count: int


class PooledF1(Struct, frozen=True):
    f1: Estimate


class TeamAgreement(Struct, frozen=True):
    annotators: Mapping[str, MeanF1]
    label_confusions: Sequence[LabelConfusion]
    """The commonest first."""
    labels: Mapping[str, PooledF1]
    documents: Mapping[str, PooledF1]


def team_figures(graphs: OverlapGraphs, matcher: Matcher) -> TeamAgreement:
    accepted = matcher.decide(graphs.overlaps)
    pairs: dict[str, list[tuple[Sample, Sample]]] = defaultdict(list)
    labels: dict[str, list[Sample]] = defaultdict(list)
    confused: Counter[tuple[str, str]] = Counter()
    counted = []
    for graph in graphs.each:
        overall, by_label = graph.overall(accepted), graph.by_label(accepted)
        confused.update(_confusions(graph, accepted, by_label))
        counted.append((graph, overall.credits, graph.everything))
        both = overall, Sample.pooled(list(by_label.values()))
        for name in graph.comparison.annotators:
            pairs[name].append(both)
        for label, sample in by_label.items():
            labels[label].append(sample)
    names = sorted({name for graph in graphs.each for name in graph.comparison.documents})
    return TeamAgreement(
        {name: MeanF1(*map(_mean, zip(*own, strict=True))) for name, own in pairs.items()},
        [LabelConfusion(*each) for each in sorted(confused.items(), key=lambda c: (-c[1], c[0]))],
        {label: PooledF1(share(Sample.pooled(labels[label]))) for label in sorted(labels)},
        dict(zip(names, map(PooledF1, graphs.by_document(names, counted)), strict=True)),
    )


def _mean(samples: Sequence[Sample]) -> Estimate:
    return weighted(
        [WeightedSample(1, each) for each in samples if each], "no shared document has a span"
    )


def _confusions(
    graph: OverlapGraph, accepted: Bools, by_label: Mapping[str, Sample]
) -> Iterator[tuple[str, str]]:
    """Among the spans that their labels leave without a partner, those that match by place."""
    spare: dict[int, list[str]] = defaultdict(list)
    for label, sample in by_label.items():
        for span in sample.items[sample.credits == 0].tolist():
            spare[span].append(label)
    among = ~graph.everything
    among[list(spare)] = True
    for first, second in zip(*graph.partners(accepted, among), strict=True):
        for one, other in zip(spare[first], spare[second], strict=False):
            yield min(one, other), max(one, other)


_CONFUSIONS_FIRST, _CONFUSIONS_SHOWN = 3, 20
_MOST_CHARTED = 4
"""A larger team's matrix takes the room of a chart on the first screen."""


def finding(found: SpanAgreement, team: TeamAgreement, two_ways: bool, caution: str) -> Summary:
    """`two_ways` is whether there is an F1 with labels and another without."""
    f1, labelled = stated(found.f1), stated(found.labelled_f1)
    if two_ways:
        said = [f"F1 with labels is {labelled}, and by place alone {f1}."]
    else:
        said = [f"F1{' with labels' if has_labels(found) else ''} is {f1}."]
    if found.exact_f1.value != found.f1.value:
        said.append(
            f"That is under {found.matcher}. Exact matches alone give {stated(found.exact_f1)}."
        )
    if commonest := team.label_confusions[:_CONFUSIONS_FIRST]:
        named = "; ".join(f"{_both(each.labels)} ({each.count:,})" for each in commonest)
        said.append(f"Labels most often confused: {named}.")
    if len(team.annotators) > _MOST_CHARTED:
        return Summary(said, caution)
    if len(team.annotators) > 2:
        means = {name: own.f1 for name, own in team.annotators.items()}
        return Summary(
            said, caution, shares_plot("Each annotator's mean F1 with the others", means)
        )
    shares = {"By place": found.f1} | (
        {} if found.exact_f1.value == found.f1.value else {"Exactly": found.exact_f1}
    )
    return Summary(
        said,
        caution,
        shares_plot("F1", shares | ({"With labels": found.labelled_f1} if two_ways else {})),
    )


def matrix(found: SpanAgreement, team: TeamAgreement, two_ways: bool) -> Table:
    """Annotators head the columns by number, so that ten fit a terminal."""
    cells: dict[tuple[str, str], Estimate] = {}
    for pair in found.annotator_pairs:
        first, second = pair.annotators
        cells[first, second] = pair.f1
        cells[second, first] = pair.labelled_f1 if two_ways else pair.f1
    names, means = list(team.annotators), ["Mean", "With labels"][: 1 + two_ways]
    digits = 1 if len(names) <= 6 else 0
    rows: list[list[Cell]] = []
    for place, (name, own) in enumerate(team.annotators.items(), 1):
        figures = [*(cells.get((name, other)) for other in names), own.f1, own.labelled_f1]
        row = [_short(each, digits) if each else "" for each in figures[: len(names) + len(means)]]
        rows.append([f"{place} {name}", *row])
    note = "Above the diagonal by place alone, and below it with labels." if two_ways else ""
    columns = ["F1, %", *(str(place) for place in range(1, len(names) + 1)), *means]
    return Table("", columns, rows, note)


def _short(figure: Estimate, digits: int) -> str:
    if figure.value is None:
        return DASH
    whole = min(max(round(100 * figure.value), figure.value > 0), 100 - (figure.value < 1))
    return number(figure.value).removesuffix("%") if digits else f"{whole:d}"


def pairs_and_means(found: SpanAgreement, team: TeamAgreement, two_ways: bool) -> Iterator[Table]:
    measures = ["F1", "With labels"][: 1 + two_ways]
    pairs = {" and ".join(p.annotators): (p.f1, p.labelled_f1) for p in found.annotator_pairs}
    means = {name: (own.f1, own.labelled_f1) for name, own in team.annotators.items()}
    for noun, each in {"Mean of": means, "Pair": pairs}.items():
        rows: list[list[Cell]] = [
            [name, *map(EstimateCell, own[: len(measures)])] for name, own in each.items()
        ]
        yield Table("", [noun, *measures], rows)
    yield pooled_table(found)


def confusions(team: TeamAgreement) -> Iterator[Table]:
    every = team.label_confusions
    rows: list[list[Cell]] = [[_both(c.labels), c.count] for c in every[:_CONFUSIONS_SHOWN]]
    note = "Spans that match by place alone, summed over the pairs of annotators."
    note += f" JSON output has all {len(every):,}." if every[_CONFUSIONS_SHOWN:] else ""
    if rows:
        yield Table("Label confusions", ["Labels", "Count"], rows, note)


def pooled(noun: str, figures: Mapping[str, PooledF1]) -> Iterator[Table]:
    order = sorted(figures, key=lambda name: lowest_first(figures[name].f1))
    rows = [(name or "(none)", EstimateCell(figures[name].f1)) for name in order[:DOCUMENTS_SHOWN]]
    note = f"JSON output has all {len(order):,}, and each pair's."
    if order[1:]:
        yield Table(f"All pairs, by {noun}, lowest F1 first", [noun.capitalize(), "F1"], rows, note)


def _both(labels: tuple[str, str]) -> str:
    return " and ".join(label or "(none)" for label in labels)


def span_agreement(
    sources: SpanSources, matcher: str | None = None, progress: Progress = silent
) -> Report:
    """Return precision, recall and F1 for each two annotators, also by label and document.

    `matcher` is a name such as "dice-heads:0.8", which is the default where there are heads.
    Doubts about the input are in the report's data, as "diagnostics".
    """
    asked = None if matcher is None else Matcher.named(matcher)
    by_offsets = asked == Matcher(OFFSETS)
    corpus = read_and_pair(sources, progress, by_offsets)
    has_heads, settings = corpus.pairing.has_heads, corpus.settings
    chosen = asked or paper_default(has_heads)
    if chosen.needs_heads and not has_heads:
        raise chosen.lacks_heads()
    graphs = OverlapGraphs(corpus.pairing)
    found, team = graphs.under(chosen), team_figures(graphs, chosen)
    signed = signature(to_builtins(settings), sources.inputs(), unlisted=settings.__struct_fields__)
    described = [
        report.pairing_method(settings, has_heads),
        report.agreement_method(found.interval_unit),
    ]
    two_ways = has_labels(found) and not sources.same_label
    parts = _details(found, team, two_ways)
    opening = [matrix(found, team, two_ways)] if len(team.annotators) > 2 else []
    sections = [
        Section("Agreement", [*opening, matcher_paragraph(found)]),
        *(Section(title, list(blocks)) for title, blocks in parts.items()),
        read_section(corpus, 'JSON output lists all, as "set_aside".'),
        Section("Methods", [*described, *signed.blocks]),
    ]
    unused = unused_parser(sources.model, sources.parses) if by_offsets else []
    data = asdict(found) | asdict(team)
    data |= {"set_aside": set_aside_rows(corpus), "diagnostics": [*corpus.diagnostics, *unused]}
    sections = [section for section in sections if section.blocks]
    summary = finding(found, team, two_ways, "" if asked else _UNTESTED)
    return led_by(
        summary, Report("Agreement between annotators", {**data, **signed.data}, sections)
    )


def _details(
    found: SpanAgreement, team: TeamAgreement, two_ways: bool
) -> dict[str, Iterable[Block]]:
    """A team's are pooled, as each pair's own would run to many pages."""
    if len(team.annotators) == 2:
        labels = [*label_tables(found), *confusions(team)]
        return {
            "Figures": pair_tables(found),
            "Labels": labels,
            "Documents": document_tables(found),
        }
    return {
        "Figures": pairs_and_means(found, team, two_ways),
        "Labels": [*pooled("label", team.labels), *confusions(team)],
        "Documents": pooled("document", team.documents),
    }


_UNTESTED = (
    "No matcher was chosen, so this is a default from a study of Dutch news. "
    "`adjudica new spans` finds the one that suits these spans."
)
