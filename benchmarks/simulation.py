"""Whether budgets, top-ups and tests keep their promises, by seeded simulation.

Simulated verdicts go through the product's own allocation, estimators and tests.
"""

import argparse

from adjudica.sampling.sizes import budget_sizes
from benchmarks.measure import show
from tests.support.accent import SYSTEMS
from tests.support.simulation import (
    BUDGET,
    FLOOR,
    budget,
    called_different,
    equal,
    run_design,
    small_budget,
    topped_up,
)


def _show_designs(runs: int) -> None:
    for system in SYSTEMS:
        for design in (equal, budget, small_budget, topped_up):
            for together in (1, 3):
                result = run_design(design, system, runs, together)
                print(
                    f"{system}, {design.__name__}, {together} a document: {result.items:,.0f} items"
                )
                target = "no wider than equal" if design is budget else ""
                show("  margin", f"{result.margin * 100:.3f} points", target)
                show("  bias", f"{result.bias * 100:+.3f} points", "under 0.5")
                show("  coverage", f"{result.coverage:.1%}", "93% or more")


def _show_tests(runs: int) -> None:
    populations = {name: stratum.population for name, stratum in SYSTEMS["ACCENT"].items()}
    draws = {"500 of one code": {"03": 500}, "budget": budget_sizes(populations, BUDGET, FLOOR)}
    for label, sizes in draws.items():
        for shared in (0, 0.5, 0.98):
            for together in (1, 3):
                rate = called_different(sizes, shared, runs, together=together)
                case = f"{label}, {shared:.0%} shared, {together} a document"
                show(f"False alarms: {case}", f"{rate:.1%}", "6% or less")
    power = called_different({"03": 500}, 0.9, runs, gap=0.04)
    show("A 4-point gap found at 500 items, 90% shared", f"{power:.1%}", "80% or more")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="for each case")
    runs = parser.parse_args().runs
    _show_designs(runs)
    _show_tests(runs)


if __name__ == "__main__":
    main()
