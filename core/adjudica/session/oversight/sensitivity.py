"""How much the results hang on the items that the judges disagree about, or would."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from math import hypot

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from adjudica.base.text import counted
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Block, Cell, EstimateCell, Paragraph, ReportPart, Table
from adjudica.session.results import Credits, ExportRow, Results
from adjudica.session.study import Outcome, Study
from adjudica.stats.intervals import Floats, clopper_pearson, numbered, proportion


class Projection:
    """An item with one verdict is disputed as often as those with two that are like it: that have
    the same owners, and the same verdict from their first judge.
    """

    def __init__(self, study: Study, whose: Mapping[str, ExportRow]) -> None:
        kind, outcomes = study.session.kind, list(study.outcomes.values())
        repeats = study.session.key.repeats

        def credit(each: Outcome) -> float | None:
            return kind.credit(each.item, each.answers.values()) if each.ruling else each.credit

        def first(each: Outcome) -> float | None:
            counting = [who for who, form in each.canonical.items() if form is not None]
            if len(counting) < 2 or each.item.id in repeats:
                return None
            judges = [*study.session.assignments[each.item.id], *counting]
            judge = next(judge for judge in judges if judge in counting)
            return kind.credit(each.item, [each.answers[judge]])

        self.credits = np.array(list(map(credit, outcomes)), dtype=float)
        """Without the rulings."""
        self._first = np.array(
            [first(each) if each.canonical else None for each in outcomes], float
        )
        self._twice = ~np.isnan(self._first)
        self._split = (self.credits > 0) & (self.credits < 1)
        self._owners = numbered(_owners(whose.get(each.item.id, {})) for each in outcomes)
        self.doubled = int(self._twice.sum())
        self.disputes = [outcomes[at] for at in np.flatnonzero(self._split & self._twice)]

    def counting(self, dispute: int) -> list[Credits]:
        """With disputes earning 0 or 1: at the rates seen, and at their low and high limits."""
        known = np.where(self._split, dispute, self.credits)
        at_risk = ~self._twice & (self.credits == 1 - dispute)
        rates = self._rates(self._first == 1 - dispute)[self._owners].T
        return [np.where(at_risk, known + (dispute - known) * rate, known) for rate in rates]

    def _rates(self, like: np.ndarray) -> Floats:
        def rate(items: np.ndarray) -> tuple[float, float, float]:
            if not (count := int(items.sum())):
                return rate(like) if like.any() else (0, 0, 1)
            share = int(self._split[items].sum()) / count
            return share, *clopper_pearson(share, count)

        owners = range(self._owners.max(initial=-1) + 1)
        return np.array([rate(like & (self._owners == each)) for each in owners]).reshape(-1, 3)


def _owners(row: ExportRow) -> tuple[object, ...]:
    return tuple(tuple(each) if isinstance(each, list) else each for each in row.values())


NamedEstimates = Mapping[str, Estimate]


class Sensitivity(Struct, frozen=True):
    """The main figures, under each way of counting disagreements."""

    disagreements: int
    double_judged: int
    wrong: NamedEstimates
    half: NamedEstimates
    right: NamedEstimates
    ruled: NamedEstimates
    ruled_correct: Estimate
    ranking_holds: bool | None


def sensitivity(study: Study, results: Results) -> ReportPart:
    """Takes the study with its rulings, whichever way the rest of the report is scored."""
    if not results.headlines:
        return ReportPart({}, [])
    seen = Projection(study, results.whose(study.session) if results.whose else {})
    as_ruled = np.array([each.credit for each in study.outcomes.values()], dtype=float)
    variants = [seen.credits, as_ruled, *seen.counting(0), *seen.counting(1)]
    half, ruled, *projected = results.headlines(study, variants)
    wrong, right = _joined(*projected[:3]), _joined(*projected[3:])
    upheld = [each.credit for each in seen.disputes if each.ruling and each.credit is not None]
    share = proportion(upheld, reason="no disagreement has been ruled on")
    holds = _ranking_holds([wrong, half, right, ruled]) if seen.doubled else None
    found = Sensitivity(len(seen.disputes), seen.doubled, wrong, half, right, ruled, share, holds)
    blocks = _blocks(found, study.session.kind.verdicts, results.rulings_note)
    return ReportPart({"sensitivity": found}, blocks if seen.disputes else [])


def _joined(likely: NamedEstimates, least: NamedEstimates, most: NamedEstimates) -> NamedEstimates:
    """Add in squares how far each figure moves between the limits of the disagreement rates."""

    def widened(name: str, figure: Estimate) -> Estimate:
        value, low, high = figure.value, figure.low, figure.high
        if value is None or low is None or high is None:
            return figure
        ends = [value, *(each[name].value or 0 for each in (least, most))]
        below, above = hypot(value - low, value - min(ends)), hypot(high - value, max(ends) - value)
        return replace(figure, low=max(0, value - below), high=min(1, value + above))

    return {name: widened(name, figure) for name, figure in likely.items()}


def _blocks(found: Sensitivity, verdicts: tuple[str, ...], rulings_note: str) -> list[Block]:
    ways = {
        verdicts[1]: found.wrong,
        "half": found.half,
        verdicts[0]: found.right,
        "as ruled": found.ruled,
    }
    rows: list[list[Cell]] = [
        [label, *map(EstimateCell, each.values())] for label, each in ways.items()
    ]
    note = (
        f"The rows {verdicts[1]} and {verdicts[0]} take an item with one verdict to be disputed as "
        f"often as the like of it among the {counted(found.double_judged, 'item')} with two."
    )
    title = f"Sensitivity to {counted(found.disagreements, 'disagreement')}"
    row: list[Cell] = [f"Disagreements ruled {verdicts[0]}", EstimateCell(found.ruled_correct)]
    blocks: list[Block] = [
        Table(title, ["Counted as", *found.half], rows, note),
        Table("Rulings", ["", "Share"], [row], rulings_note),
    ]
    if found.ranking_holds is not None:
        verdict = "holds" if found.ranking_holds else "does not hold"
        text = (
            f"The order of these estimates {verdict} across these ways of counting disagreements."
        )
        blocks.insert(1, Paragraph(text, warning=not found.ranking_holds))
    return blocks


def _ranking_holds(scores: Iterable[NamedEstimates]) -> bool | None:
    """None while there is nothing to rank."""
    orders = set()
    for figures in scores:
        values = [round(each.value, 12) for each in figures.values() if each.value is not None]
        orders.add(tuple((a > b) - (a < b) for a, b in combinations(values, 2)))
    return None if () in orders else len(orders) == 1
