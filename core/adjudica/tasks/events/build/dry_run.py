"""What each design would cost and give, worked out before anyone judges."""

from collections.abc import Mapping

from msgspec import Struct

from adjudica.reports.blocks import Cell, Report, Section, Table
from adjudica.sampling.sizes import DrawSize, StratumSizes, budget_sizes, equal_sizes
from adjudica.tasks.events.scores.planning import Forecast, half_width

ASSUMED_PRECISION = 0.75
ASSUMED_SECONDS = 20
"""The time that one judgment is assumed to take."""


class CodeDesign(Struct, frozen=True):
    """One code's population, sample size and margin under a design."""

    population: int
    items: int
    margin: float


class DesignCost(Struct, frozen=True):
    """What one design costs for one system, and the margins that it gives."""

    items: int
    judgments: int
    hours: float
    margin: float
    codes: Mapping[str, CodeDesign]


class DesignCosts(Struct, frozen=True):
    """One system's costs under equal allocation and under a budget."""

    equal: DesignCost
    budget: DesignCost


def compare_designs(
    populations: Mapping[str, StratumSizes], size: DrawSize, double: float
) -> Report:
    """Compare equal allocation with a budget: the one given, or the least that is as precise."""
    per_code = DrawSize().per_code if size.budget else size.per_code
    systems = {
        name: _cost_designs(counts, per_code, size, double)
        for name, counts in populations.items()
        if any(counts.values())
    }
    rows: list[list[Cell]] = [
        [name, label, d.items, d.judgments, f"{d.hours:,.1f}", _format_margin(d.margin)]
        for name, designs in systems.items()
        for label, d in (("Equal", designs.equal), ("Budget", designs.budget))
    ]
    equal = "all events" if per_code is None else f"{per_code:,} a code"
    spread = (
        f"{size.budget:,} a system" if size.budget else "the fewest items that are as exact overall"
    )
    note = (
        f"Equal: {equal}. Budget: {spread}, with {size.min_per_code:,} or more a code. "
        f"Margins are half a 95% interval at a precision of {ASSUMED_PRECISION:.0%}; at 50% they "
        f"are about a seventh wider. Hours take {ASSUMED_SECONDS} seconds a judgment, with "
        f"{double * 100:g}% of items judged twice. An event drawn for several systems is judged "
        "once, which saves some."
    )
    columns = ["System", "Design", "Items", "Judgments", "Hours", "Overall margin"]
    tables = [Table("Cost and overall margin", columns, rows, note)]
    tables += [_table_by_code(name, designs) for name, designs in systems.items()]
    data = {
        "assumed": {"precision": ASSUMED_PRECISION, "seconds": ASSUMED_SECONDS},
        "designs": systems,
    }
    return Report("Dry run", data, [Section("Designs", tables)])


def _cost_designs(
    counts: StratumSizes, per_code: int | None, size: DrawSize, double: float
) -> DesignCosts:
    forecast = Forecast(counts, dict.fromkeys(counts, ASSUMED_PRECISION))
    populations = forecast.populations

    def design(sizes: StratumSizes) -> DesignCost:
        items = sum(sizes.values())
        judgments = round(items * (1 + double))
        codes = {
            name: CodeDesign(count, sizes[name], half_width(ASSUMED_PRECISION, sizes[name]))
            for name, count in populations.items()
        }
        return DesignCost(
            items, judgments, judgments * ASSUMED_SECONDS / 3600, forecast.margin(sizes), codes
        )

    equal, budget = design(equal_sizes(populations, per_code)), size.budget
    if budget is None:
        floors = equal_sizes(populations, max(1, size.min_per_code))
        budget = forecast.budget(equal.margin, floors) or sum(populations.values())
    return DesignCosts(equal, design(budget_sizes(populations, budget, size.min_per_code)))


def _table_by_code(system: str, designs: DesignCosts) -> Table:
    rows: list[list[Cell]] = []
    for code, equal in designs.equal.codes.items():
        spread = designs.budget.codes[code]
        change = f"{(spread.margin - equal.margin) * 100:+.1f}"
        row: list[Cell] = [code, equal.population, equal.items, _format_margin(equal.margin)]
        rows.append([*row, spread.items, _format_margin(spread.margin), change])
    columns = ["Code", "Events", "Equal", "Margin", "Budget", "Margin", "Given up"]
    note = "Given up: the points by which the budget widens that code's margin."
    return Table(f"Items and margin by code: {system}", columns, rows, note)


def _format_margin(margin: float) -> str:
    return f"±{margin:.1%}"
