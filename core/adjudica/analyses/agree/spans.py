"""`agree` on spans: from annotators' files to a report that has the team on one screen."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec import to_builtins
from msgspec.structs import asdict

from adjudica.analyses.agree.dispute_report import dispute_blocks, dispute_sentences
from adjudica.analyses.agree.disputes import Dispute, DisputeCounter
from adjudica.analyses.agree.slips import find_label_slips
from adjudica.base.errors import listing
from adjudica.base.progress import Progress, silent
from adjudica.compare.agreement import (
    MOST_IN_TEAM,
    CrowdAgreement,
    MeanF1,
    PooledF1,
    SpanAgreement,
    TeamAgreement,
    TeamGraphs,
)
from adjudica.compare.corpus import (
    SpanSources,
    TokenisedCorpus,
    read_and_tokenise,
    read_section,
    set_aside_rows,
    unused_parser,
)
from adjudica.compare.matchers import OFFSETS, Matcher, paper_default
from adjudica.compare.report import (
    AGREEMENT_METHOD,
    DOCUMENTS_SHOWN,
    METRICS,
    document_tables,
    label_tables,
    lowest_first,
    matcher_paragraph,
    pair_tables,
    pairing_method,
    pooled_table,
    prf_cells,
)
from adjudica.compare.structure import StructureAgreement, structure_agreement
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import (
    Block,
    Cell,
    EstimateCell,
    IntervalPlot,
    Paragraph,
    Report,
    Section,
    Summary,
    Table,
    signature,
)
from adjudica.reports.cells import DASH, format_number
from adjudica.reports.opening import describe_estimate, open_with_summary, proportions_plot

_CONFUSIONS_SHOWN = 20
_MOST_LISTED, _LOWEST_SHOWN = 10, 5
"""A larger team has no matrix or list of pairs, and shows those who agree least."""
_MOST_CHARTED = 4
"""A larger team's matrix takes the room of a chart on the first screen."""
_UNTESTED = (
    "No matcher was chosen, so this is a default from a study of Dutch news. "
    "`adjudica new spans` finds the one that suits these spans."
)
_DISPUTES_METHOD = "Counted on exact offsets, whatever the matcher."
_TEAM_METHOD = " Each annotator who departs from the most usual version at a place counts once."


class _Scores(NamedTuple):
    agreement: SpanAgreement | CrowdAgreement
    team: TeamAgreement
    when_opened: MeanF1 | None
    """Without the documents that some may never have opened, if there are any."""


def span_agreement(
    sources: SpanSources, matcher: str | None = None, progress: Progress = silent
) -> Report:
    """Return precision, recall and F1 for each two annotators, also by label and document.

    `matcher` is a name such as "dice-heads:0.8", which is the default where there are heads.
    Doubts about the input are in the report's data, as "diagnostics".
    """
    asked = None if matcher is None else Matcher.named(matcher)
    by_offsets = asked == Matcher(OFFSETS)
    corpus = read_and_tokenise(sources, progress, by_offsets)
    annotations, settings = corpus.annotations, corpus.settings
    chosen = asked or paper_default(corpus.has_heads)
    if chosen.needs_heads and not corpus.has_heads:
        raise chosen.lacks_heads()
    agreement, team, when_opened = _score(corpus, chosen)
    structure, disputes = structure_agreement(corpus), _find_disputes(corpus)
    two_ways = len(team.labels) > 1 and not sources.same_label
    signed = signature(to_builtins(settings), sources.inputs(), unlisted=settings.__struct_fields__)
    counting = _DISPUTES_METHOD + _TEAM_METHOD * (len(team.annotators) > 2)
    methods = [pairing_method(settings, corpus.has_heads), AGREEMENT_METHOD, _kappa_method(team)]
    parts: dict[str, Iterable[Block]] = {
        "Agreement": [*_overview(agreement, team, two_ways), matcher_paragraph(chosen)],
        "Disputes": dispute_blocks(disputes, counting),
        **_details(agreement, team, structure, two_ways),
    }
    sections = [
        *(Section(title, list(blocks)) for title, blocks in parts.items()),
        read_section(corpus, 'JSON output lists all, as "set_aside".'),
        Section("Methods", [*methods, *signed.blocks]),
    ]
    labels = {n: (s.label for own in d.values() for s in own) for n, d in annotations.spans.items()}
    diagnostics = [*find_label_slips(labels), *corpus.diagnostics]
    diagnostics += unused_parser(sources.model, sources.parses) if by_offsets else []
    data = asdict(agreement) | asdict(team) | asdict(structure) | {"disputes": disputes}
    data |= {"set_aside": set_aside_rows(corpus), "diagnostics": diagnostics}
    sections = [section for section in sections if section.blocks]
    report = Report("Agreement between annotators", {**data, **signed.data}, sections)
    sentences = _f1_sentences(agreement, team, two_ways)
    if when_opened:
        measure = "F1 with labels" if two_ways else "F1"
        sentences.append(
            f"Without the documents that {listing(annotations.maybe_unread, 3)} may never have "
            f"opened, {measure} is "
            f"{describe_estimate(when_opened.labelled_f1 if two_ways else when_opened.f1)}."
        )
    # The matrix of a large team leaves the first screen room for one question.
    is_tall = _MOST_LISTED - 2 < len(team.annotators) <= _MOST_LISTED
    sentences += dispute_sentences(disputes, 1) if is_tall else dispute_sentences(disputes)
    chart = _chart(agreement, team, two_ways)
    return open_with_summary(Summary(sentences, "" if asked else _UNTESTED, chart), report)


def _score(corpus: TokenisedCorpus, matcher: Matcher) -> _Scores:
    annotations, settings = corpus.annotations, corpus.settings
    labels, unread = annotations.labels_among(settings.labels), annotations.maybe_unread
    if len(annotations.spans) > MOST_IN_TEAM:
        from adjudica.compare.crowd import Crowd  # SciPy's sparse arrays are slow to import.

        crowd = partial(Crowd, [*annotations.spans], corpus.markups, matcher, settings.same_label)
        return _Scores(*crowd({}).agreement(labels), crowd(unread).pooled_f1() if unread else None)
    graphs = TeamGraphs(corpus.pair_up()[0], labels)
    when_opened = graphs.f1_without(matcher, unread) if unread else None
    return _Scores(graphs.agreement(matcher), graphs.team_agreement(matcher), when_opened)


def _find_disputes(corpus: TokenisedCorpus) -> list[Dispute]:
    counter = DisputeCounter(corpus.annotations.annotators)
    for doc_id in corpus.markups:
        counter.add_spans(corpus.annotations, doc_id)
    return counter.most_common()


def _f1_sentences(
    agreement: SpanAgreement | CrowdAgreement, team: TeamAgreement, two_ways: bool
) -> list[str]:
    """`two_ways` is whether there is an F1 with labels and another without."""
    f1, exact, labelled = agreement.f1, agreement.exact_f1, agreement.labelled_f1
    if two_ways:
        sentences = [
            f"F1 with labels is {describe_estimate(labelled)}, "
            f"and by place alone {describe_estimate(f1)}."
        ]
    else:
        sentences = [f"F1{' with labels' * (len(team.labels) > 1)} is {describe_estimate(f1)}."]
    if exact.value != f1.value:
        exactly = "By exact place it is" if two_ways else "Exact matches alone give"
        sentences.append(
            f"That is under {agreement.matcher}. {exactly} {describe_estimate(exact)}."
        )
    if len(team.annotators) > _MOST_LISTED and f1.value is not None:
        [(name, f1s)] = _lowest_means(team, two_ways, 1).items()
        sentences.append(
            f"Of the {len(team.annotators):,} annotators, {name} has the lowest mean: "
            f"{describe_estimate(f1s[two_ways])}."
        )
    return sentences


def _lowest_means(
    team: TeamAgreement, two_ways: bool, most: int
) -> dict[str, tuple[Estimate, Estimate]]:
    """Return the F1 by place, and with labels, of the annotators who agree least."""
    f1s = {name: (mean.f1, mean.labelled_f1) for name, mean in team.annotators.items()}
    lowest = sorted(f1s, key=lambda name: lowest_first(f1s[name][two_ways]))[:most]
    return {name: f1s[name] for name in lowest}


def _chart(
    agreement: SpanAgreement | CrowdAgreement, team: TeamAgreement, two_ways: bool
) -> IntervalPlot | None:
    if len(team.annotators) > _MOST_CHARTED:
        return None
    if len(team.annotators) > 2:
        means = {name: mean.f1 for name, mean in team.annotators.items()}
        return proportions_plot("Each annotator's mean F1 with the others", means)
    shares = {"By place": agreement.f1}
    shares |= (
        {"Exactly": agreement.exact_f1} if agreement.exact_f1.value != agreement.f1.value else {}
    )
    return proportions_plot(
        "F1", shares | ({"With labels": agreement.labelled_f1} if two_ways else {})
    )


def _overview(
    agreement: SpanAgreement | CrowdAgreement, team: TeamAgreement, two_ways: bool
) -> Iterator[Table]:
    if len(team.annotators) > _MOST_LISTED:
        note = f"JSON output has all {len(team.annotators):,} annotators, and each pair."
        yield _f1_table("Lowest mean", _lowest_means(team, two_ways, _LOWEST_SHOWN), two_ways, note)
    elif len(team.annotators) > 2:
        yield _matrix(agreement, team, two_ways)


def _details(
    agreement: SpanAgreement | CrowdAgreement,
    team: TeamAgreement,
    structure: StructureAgreement,
    two_ways: bool,
) -> dict[str, Iterable[Block]]:
    """A team's tables are pooled, as each pair's own would run to many pages."""
    if isinstance(agreement, SpanAgreement) and len(team.annotators) == 2:
        return {
            "Scores": [*pair_tables(agreement), *_structure_tables(structure)],
            "Labels": [*label_tables(agreement), *_confusion_table(team)],
            "Documents": document_tables(agreement),
        }
    return {
        "Scores": [*_team_tables(agreement, team, two_ways), *_structure_tables(structure)],
        "Labels": [*_pooled_by("label", team.labels), *_confusion_table(team)],
        "Documents": _pooled_by("document", team.documents),
    }


def _structure_tables(structure: StructureAgreement) -> Iterator[Table]:
    rows: list[Sequence[Cell]] = [["Token kappa", EstimateCell(structure.token_kappa, "decimal")]]
    notes = []
    if (links := structure.links).gold or links.predicted:
        rows += zip([f"Links: {metric}" for metric in METRICS], prf_cells(links), strict=True)
        notes.append("A link matches if its label and all its ends do, on exact offsets.")
    if structure.attributes:
        rows += ([f"Attribute {n}", EstimateCell(e)] for n, e in structure.attributes.items())
        notes.append(
            "An attribute's figure is the share of equal values, among the spans and links that "
            "both have and to which either gave it."
        )
    yield Table("", ["Measure", "Value"], rows, " ".join(notes))


def _kappa_method(team: TeamAgreement) -> Paragraph:
    whose = "Cohen's" if len(team.annotators) == 2 else "Fleiss'"
    return Paragraph(
        f"The token kappa is {whose}, on the set "
        "of labels that cover each token. Tokens in no span count too."
    )


def _matrix(
    agreement: SpanAgreement | CrowdAgreement, team: TeamAgreement, two_ways: bool
) -> Table:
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


def _team_tables(
    agreement: SpanAgreement | CrowdAgreement, team: TeamAgreement, two_ways: bool
) -> Iterator[Table]:
    if len(team.annotators) <= _MOST_LISTED:
        means = {name: (mean.f1, mean.labelled_f1) for name, mean in team.annotators.items()}
        pairs = {
            " and ".join(p.annotators): (p.f1, p.labelled_f1) for p in agreement.annotator_pairs
        }
        yield _f1_table("Mean of", means, two_ways)
        yield _f1_table("Pair", pairs, two_ways)
    labelled = agreement.labelled_f1 if len(team.labels) > 1 else None
    yield pooled_table(agreement.f1, agreement.exact_f1, labelled)


def _f1_table(
    noun: str, f1s: Mapping[str, tuple[Estimate, Estimate]], two_ways: bool, note: str = ""
) -> Table:
    """Each name has its F1 by place, and then with labels."""
    rows: list[list[Cell]] = [[n, *map(EstimateCell, f1s[n][: 1 + two_ways])] for n in f1s]
    return Table("", [noun, "F1", "With labels"][: 2 + two_ways], rows, note)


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
    note = f"JSON output has all {len(order):,}." if order[DOCUMENTS_SHOWN:] else ""
    if order[1:]:
        yield Table(f"All pairs, by {noun}, lowest F1 first", [noun.capitalize(), "F1"], rows, note)


def _join_labels(labels: tuple[str, str]) -> str:
    return " and ".join(label or "(none)" for label in labels)
