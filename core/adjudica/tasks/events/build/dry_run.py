"""What each design would cost and give, worked out before anyone judges."""

from collections.abc import Mapping

from msgspec import Struct

from adjudica.reports.blocks import Cell, Report, Section, Table
from adjudica.sampling.sizes import DrawSize, StratumSizes, budget_sizes, equal_sizes
from adjudica.tasks.events.scores.planning import Forecast, half_width

PRECISION = 0.75
SECONDS = 20
"""What a judgment is taken to last."""


class CodeDesign(Struct, frozen=True):
    population: int
    items: int
    margin: float


class DesignCost(Struct, frozen=True):
    items: int
    judgments: int
    hours: float
    margin: float
    codes: Mapping[str, CodeDesign]


class DesignCosts(Struct, frozen=True):
    equal: DesignCost
    budget: DesignCost


def compare_designs(
    populations: Mapping[str, StratumSizes], size: DrawSize, double: float
) -> Report:
    """Set equal draws beside a budget: the one given, or else the least that is as exact."""
    per_code = DrawSize().per_code if size.budget else size.per_code
    budget, min_per_code = size.budget, size.min_per_code
    systems = {}
    for name, counts in populations.items():
        if any(counts.values()):
            systems[name] = _designs(counts, per_code, size, double)
    rows: list[list[Cell]] = [
        [name, label, d.items, d.judgments, f"{d.hours:,.1f}", _points(d.margin)]
        for name, designs in systems.items()
        for label, d in (("Equal", designs.equal), ("Budget", designs.budget))
    ]
    equal = "all events" if per_code is None else f"{per_code:,} a code"
    spread = f"{budget:,} a system" if budget else "the fewest items that are as exact overall"
    note = (
        f"Equal: {equal}. Budget: {spread}, with {min_per_code:,} or more a code. "
        f"Margins are half a 95% interval at a precision of {PRECISION:.0%}; at 50% they are about "
        f"a seventh wider. Hours take {SECONDS} seconds a judgment, with {double * 100:g}% of "
        "items judged twice. An event drawn for several systems is judged once, which saves some."
    )
    columns = ["System", "Design", "Items", "Judgments", "Hours", "Overall margin"]
    tables = [Table("Cost and overall margin", columns, rows, note)]
    tables += [_by_code(name, designs) for name, designs in systems.items()]
    data = {"assumed": {"precision": PRECISION, "seconds": SECONDS}, "designs": systems}
    return Report("Dry run", data, [Section("Designs", tables)])


def _designs(
    counts: StratumSizes, per_code: int | None, size: DrawSize, double: float
) -> DesignCosts:
    forecast = Forecast(counts, dict.fromkeys(counts, PRECISION))
    populations = forecast.populations

    def design(sizes: StratumSizes) -> DesignCost:
        items = sum(sizes.values())
        judgments = round(items * (1 + double))
        codes = {
            name: CodeDesign(count, sizes[name], half_width(PRECISION, sizes[name]))
            for name, count in populations.items()
        }
        return DesignCost(
            items, judgments, judgments * SECONDS / 3600, forecast.margin(sizes), codes
        )

    equal, budget = design(equal_sizes(populations, per_code)), size.budget
    if budget is None:
        floors = equal_sizes(populations, max(1, size.min_per_code))
        budget = forecast.budget(equal.margin, floors) or sum(populations.values())
    return DesignCosts(equal, design(budget_sizes(populations, budget, size.min_per_code)))


def _by_code(system: str, designs: DesignCosts) -> Table:
    rows: list[list[Cell]] = []
    for code, equal in designs.equal.codes.items():
        spread = designs.budget.codes[code]
        change = f"{(spread.margin - equal.margin) * 100:+.1f}"
        row: list[Cell] = [code, equal.population, equal.items, _points(equal.margin)]
        rows.append([*row, spread.items, _points(spread.margin), change])
    columns = ["Code", "Events", "Equal", "Margin", "Budget", "Margin", "Given up"]
    note = "Given up: the points by which the budget widens that code's margin."
    return Table(f"Items and margin by code: {system}", columns, rows, note)


def _points(margin: float) -> str:
    return f"±{margin:.1%}"
