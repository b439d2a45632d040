"""How much the results hang on the items that the judges disagree about, or would."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import combinations
from math import hypot

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from adjudica.base.text import plural
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Block, Cell, EstimateCell, Paragraph, ReportPart, Table
from adjudica.session.folder import Session
from adjudica.session.results import Credits, ExportRow, Results
from adjudica.session.study import Outcome, Study
from adjudica.stats.intervals import ENOUGH_CASES, Floats, clopper_pearson, factorize, proportion


class Projection:
    """Projects disagreements from the items with two verdicts to those with one.

    An item is disputed as often as those with the same owners and the same first verdict.
    """

    def __init__(self, study: Study, owners: Mapping[str, int]) -> None:
        kind, outcomes = study.session.kind, list(study.outcomes.values())
        repeats = study.session.key.repeats

        def credit(outcome: Outcome) -> float | None:
            return (
                kind.credit(outcome.item, outcome.answers.values())
                if outcome.ruling
                else outcome.credit
            )

        def first(outcome: Outcome) -> float | None:
            counting = [who for who, form in outcome.canonical.items() if form is not None]
            if len(counting) < 2 or outcome.item.id in repeats:
                return None
            judges = [*study.session.assignments[outcome.item.id], *counting]
            judge = next(judge for judge in judges if judge in counting)
            return kind.credit(outcome.item, [outcome.answers[judge]])

        self.credits = np.array(list(map(credit, outcomes)), dtype=float)
        """Without the rulings."""
        self._first = np.array(
            [first(outcome) if outcome.canonical else None for outcome in outcomes], float
        )
        self._twice = ~np.isnan(self._first)
        self._split = (self.credits > 0) & (self.credits < 1)
        self._owners = factorize(map(owners.get, study.outcomes))
        self.doubled = int(self._twice.sum())
        self.disputes = [outcomes[at] for at in np.flatnonzero(self._split & self._twice)]

    def counting(self, dispute: int) -> list[Credits]:
        """Return credits with disputes earning 0 or 1, at the rates seen and at their bounds."""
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
        return np.array([rate(like & (self._owners == owner)) for owner in owners]).reshape(-1, 3)


@lru_cache(maxsize=1)
def _number_owners(
    session: Session, whose: Callable[[Session], Mapping[str, ExportRow]] | None
) -> dict[str, int]:
    """Number the items alike that have the same owners, which no verdict changes."""
    rows = whose(session) if whose else {}
    return dict(zip(rows, factorize(map(repr, rows.values())).tolist(), strict=True))


NamedEstimates = Mapping[str, Estimate]


class Sensitivity(Struct, frozen=True):
    """The main estimates, under each way of counting disagreements."""

    disagreements: int
    double_judged: int
    wrong: NamedEstimates
    half: NamedEstimates
    right: NamedEstimates
    ruled: NamedEstimates
    ruled_correct: Estimate
    ranking_holds: bool | None


def sensitivity(study: Study, results: Results) -> ReportPart:
    """Report how the estimates move with the way that disagreements count.

    It takes the study with its rulings, whichever way the rest of the report is scored.
    """
    if not results.headlines:
        return ReportPart({}, [])
    projection = Projection(study, _number_owners(study.session, results.whose))
    as_ruled = np.array([outcome.credit for outcome in study.outcomes.values()], dtype=float)
    variants = [projection.credits, as_ruled, *projection.counting(0), *projection.counting(1)]
    half, ruled, *projected = results.headlines(study, variants)
    wrong, right = _widen_by_rates(*projected[:3]), _widen_by_rates(*projected[3:])
    upheld = [
        outcome.credit
        for outcome in projection.disputes
        if outcome.ruling and outcome.credit is not None
    ]
    share = proportion(upheld, reason="no disagreement has been ruled on")
    # A handful of second verdicts cannot say how often the other items would be disputed.
    is_known = projection.doubled >= max(1, min(ENOUGH_CASES, len(study.items)))
    holds = _ranking_holds([wrong, half, right, ruled]) if is_known else None
    result = Sensitivity(
        len(projection.disputes), projection.doubled, wrong, half, right, ruled, share, holds
    )
    blocks = _blocks(result, study.session.kind.verdicts, results.rulings_note)
    return ReportPart({"sensitivity": result}, blocks if projection.disputes else [])


def _widen_by_rates(
    likely: NamedEstimates, least: NamedEstimates, most: NamedEstimates
) -> NamedEstimates:
    """Add in squares how far each estimate moves between the bounds of the dispute rates."""

    def widened(name: str, estimate: Estimate) -> Estimate:
        value, low, high = estimate.value, estimate.low, estimate.high
        if value is None or low is None or high is None:
            return estimate
        ends = [value, *(variant[name].value or 0 for variant in (least, most))]
        below, above = hypot(value - low, value - min(ends)), hypot(high - value, max(ends) - value)
        return replace(estimate, low=max(0, value - below), high=min(1, value + above))

    return {name: widened(name, estimate) for name, estimate in likely.items()}


def _blocks(result: Sensitivity, verdicts: tuple[str, ...], rulings_note: str) -> list[Block]:
    ways = {
        verdicts[1]: result.wrong,
        "half": result.half,
        verdicts[0]: result.right,
        "as ruled": result.ruled,
    }
    rows: list[list[Cell]] = [
        [label, *map(EstimateCell, estimates.values())] for label, estimates in ways.items()
    ]
    note = (
        f"The rows {verdicts[1]} and {verdicts[0]} take an item with one verdict to be disputed as "
        f"often as the like of it among the {plural(result.double_judged, 'item')} with two."
    )
    title = f"Sensitivity to {plural(result.disagreements, 'disagreement')}"
    row: list[Cell] = [f"Disagreements ruled {verdicts[0]}", EstimateCell(result.ruled_correct)]
    blocks: list[Block] = [
        Table(title, ["Counted as", *result.half], rows, note),
        Table("Rulings", ["", "Share"], [row], rulings_note),
    ]
    if result.ranking_holds is not None:
        verdict = "holds" if result.ranking_holds else "does not hold"
        text = (
            f"The order of these estimates {verdict} across these ways of counting disagreements."
        )
        blocks.insert(1, Paragraph(text, warning=not result.ranking_holds))
    return blocks


def _ranking_holds(scores: Iterable[NamedEstimates]) -> bool | None:
    """Say whether every variant gives one order, or None while there is nothing to rank."""
    orders = set()
    for estimates in scores:
        values = [
            round(estimate.value, 12)
            for estimate in estimates.values()
            if estimate.value is not None
        ]
        orders.add(tuple((a > b) - (a < b) for a, b in combinations(values, 2)))
    return None if () in orders else len(orders) == 1
