"""`agree` on spans: from annotators' files to a report that has the team on one screen."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import to_builtins
from msgspec.structs import asdict

from adjudica.base.progress import Progress, silent
from adjudica.compare.agreement import PooledF1, SpanAgreement, TeamAgreement, TeamGraphs
from adjudica.compare.corpus import (
    SpanSources,
    read_and_pair,
    read_section,
    set_aside_rows,
    unused_parser,
)
from adjudica.compare.matchers import OFFSETS, Matcher, paper_default
from adjudica.compare.report import (
    AGREEMENT_METHOD,
    DOCUMENTS_SHOWN,
    document_tables,
    has_labels,
    label_tables,
    lowest_first,
    matcher_paragraph,
    pair_tables,
    pairing_method,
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
from adjudica.reports.cells import DASH, format_number
from adjudica.reports.opening import describe_estimate, open_with_summary, proportions_plot

_CONFUSIONS_FIRST, _CONFUSIONS_SHOWN = 3, 20
_MOST_CHARTED = 4
"""A larger team's matrix takes the room of a chart on the first screen."""
_UNTESTED = (
    "No matcher was chosen, so this is a default from a study of Dutch news. "
    "`adjudica new spans` finds the one that suits these spans."
)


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
    graphs = TeamGraphs(corpus.pairing, corpus.annotations.labels_among(settings.labels))
    agreement, team = graphs.agreement(chosen), graphs.team_agreement(chosen)
    two_ways = has_labels(agreement) and not sources.same_label
    signed = signature(to_builtins(settings), sources.inputs(), unlisted=settings.__struct_fields__)
    opening = [_matrix(agreement, team, two_ways)] if len(team.annotators) > 2 else []
    details = _details(agreement, team, two_ways)
    sections = [
        Section("Agreement", [*opening, matcher_paragraph(agreement)]),
        *(Section(title, list(blocks)) for title, blocks in details.items()),
        read_section(corpus, 'JSON output lists all, as "set_aside".'),
        Section("Methods", [pairing_method(settings, has_heads), AGREEMENT_METHOD, *signed.blocks]),
    ]
    unused = unused_parser(sources.model, sources.parses) if by_offsets else []
    data = asdict(agreement) | asdict(team)
    data |= {"set_aside": set_aside_rows(corpus), "diagnostics": [*corpus.diagnostics, *unused]}
    sections = [section for section in sections if section.blocks]
    report = Report("Agreement between annotators", {**data, **signed.data}, sections)
    summary = _summary(agreement, team, two_ways, "" if asked else _UNTESTED)
    if maybe_unread := corpus.annotations.maybe_unread:
        rest = graphs.f1_without(chosen, maybe_unread)
        measure, f1 = ("F1 with labels", rest.labelled_f1) if two_ways else ("F1", rest.f1)
        sentence = (
            f"Without the documents that {' or '.join(maybe_unread)} may never have opened, "
            f"{measure} is {describe_estimate(f1)}."
        )
        summary = summary._replace(sentences=[*summary.sentences, sentence])
    return open_with_summary(summary, report)


def _summary(
    agreement: SpanAgreement, team: TeamAgreement, two_ways: bool, caution: str
) -> Summary:
    """`two_ways` is whether there is an F1 with labels and another without."""
    f1, exact, labelled = agreement.f1, agreement.exact_f1, agreement.labelled_f1
    if two_ways:
        sentences = [
            f"F1 with labels is {describe_estimate(labelled)}, "
            f"and by place alone {describe_estimate(f1)}."
        ]
    else:
        sentences = [
            f"F1{' with labels' if has_labels(agreement) else ''} is {describe_estimate(f1)}."
        ]
    shares = {"By place": f1}
    if exact.value != f1.value:
        shares["Exactly"] = exact
        sentences.append(
            f"That is under {agreement.matcher}. Exact "
            f"matches alone give {describe_estimate(exact)}."
        )
    if commonest := team.label_confusions[:_CONFUSIONS_FIRST]:
        named = "; ".join(f"{_join_labels(c.labels)} ({c.count:,})" for c in commonest)
        sentences.append(f"Labels most often confused: {named}.")
    if len(team.annotators) > _MOST_CHARTED:
        return Summary(sentences, caution)
    if len(team.annotators) > 2:
        means = {name: mean.f1 for name, mean in team.annotators.items()}
        chart = proportions_plot("Each annotator's mean F1 with the others", means)
    else:
        chart = proportions_plot("F1", shares | ({"With labels": labelled} if two_ways else {}))
    return Summary(sentences, caution, chart)


def _details(
    agreement: SpanAgreement, team: TeamAgreement, two_ways: bool
) -> dict[str, Iterable[Block]]:
    """A team's tables are pooled, as each pair's own would run to many pages."""
    if len(team.annotators) == 2:
        return {
            "Scores": pair_tables(agreement),
            "Labels": [*label_tables(agreement), *_confusion_table(team)],
            "Documents": document_tables(agreement),
        }
    return {
        "Scores": _team_tables(agreement, team, two_ways),
        "Labels": [*_pooled_by("label", team.labels), *_confusion_table(team)],
        "Documents": _pooled_by("document", team.documents),
    }


def _matrix(agreement: SpanAgreement, team: TeamAgreement, two_ways: bool) -> Table:
    """Annotators head the columns by number, so that ten fit a terminal."""
    cells: dict[tuple[str, str], Estimate] = {}
    for pair in agreement.annotator_pairs:
        first, second = pair.annotators
        cells[first, second] = pair.f1
        cells[second, first] = pair.labelled_f1 if two_ways else pair.f1
    names, means = list(team.annotators), ["Mean", "With labels"][: 1 + two_ways]
    digits = 1 if len(names) <= 6 else 0
    rows: list[list[Cell]] = []
    for place, (name, mean) in enumerate(team.annotators.items(), 1):
        f1s = [*(cells.get((name, other)) for other in names), mean.f1, mean.labelled_f1]
        row = [_percent(f1, digits) if f1 else "" for f1 in f1s[: len(names) + len(means)]]
        rows.append([f"{place} {name}", *row])
    note = "Above the diagonal by place alone, and below it with labels." if two_ways else ""
    columns = ["F1, %", *(str(place) for place in range(1, len(names) + 1)), *means]
    return Table("", columns, rows, note)


def _percent(estimate: Estimate, digits: int) -> str:
    if (value := estimate.value) is None:
        return DASH
    whole = min(max(round(100 * value), value > 0), 100 - (value < 1))
    return format_number(value).removesuffix("%") if digits else f"{whole:d}"


def _team_tables(agreement: SpanAgreement, team: TeamAgreement, two_ways: bool) -> Iterator[Table]:
    measures = ["F1", "With labels"][: 1 + two_ways]
    pairs = {" and ".join(p.annotators): (p.f1, p.labelled_f1) for p in agreement.annotator_pairs}
    means = {name: (mean.f1, mean.labelled_f1) for name, mean in team.annotators.items()}
    for noun, by_name in {"Mean of": means, "Pair": pairs}.items():
        rows: list[list[Cell]] = [
            [name, *map(EstimateCell, f1s[: len(measures)])] for name, f1s in by_name.items()
        ]
        yield Table("", [noun, *measures], rows)
    yield pooled_table(agreement)


def _confusion_table(team: TeamAgreement) -> Iterator[Table]:
    confusions = team.label_confusions
    rows = [(_join_labels(c.labels), c.count) for c in confusions[:_CONFUSIONS_SHOWN]]
    note = "Spans that match by place alone, summed over the pairs of annotators."
    note += f" JSON output has all {len(confusions):,}." if confusions[_CONFUSIONS_SHOWN:] else ""
    if rows:
        yield Table("Label confusions", ["Labels", "Count"], rows, note)


def _pooled_by(noun: str, pooled: Mapping[str, PooledF1]) -> Iterator[Table]:
    order = sorted(pooled, key=lambda name: lowest_first(pooled[name].f1))
    rows = [(name or "(none)", EstimateCell(pooled[name].f1)) for name in order[:DOCUMENTS_SHOWN]]
    note = f"JSON output has all {len(order):,}, and each pair's."
    if order[1:]:
        yield Table(f"All pairs, by {noun}, lowest F1 first", [noun.capitalize(), "F1"], rows, note)


def _join_labels(labels: tuple[str, str]) -> str:
    return " and ".join(label or "(none)" for label in labels)
