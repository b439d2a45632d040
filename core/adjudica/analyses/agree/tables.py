"""The team on one screen, and its figures by pair, label and document."""

from collections.abc import Iterator, Mapping

from adjudica.analyses.agree.team import PooledF1, TeamAgreement
from adjudica.compare.agreement import SpanAgreement
from adjudica.compare.agreement_tables import (
    DOCUMENTS_SHOWN,
    has_labels,
    lowest_first,
    pooled_pairs,
)
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Cell, EstimateCell, Summary, Table
from adjudica.reports.cells import DASH, number
from adjudica.reports.opening import shares_plot, stated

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
    yield pooled_pairs(found)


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
