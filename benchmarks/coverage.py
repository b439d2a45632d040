"""How often each kind of 95% interval holds the truth, by seeded simulation."""

import argparse
from itertools import product

from adjudica.stats.agreement import NAMES
from benchmarks.measure import show
from tests.support.coverage import (
    ANY_SIZE,
    FROM_50_UNITS,
    SHARES,
    SIZES,
    agreements,
)


def _show_lowest(name: str, cases: dict[tuple, float]) -> None:
    case = min(cases, key=cases.get)
    show(f"{name}, lowest of {len(cases)} cases {case}", f"{cases[case]:.1%}", "93% or more")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="for each case")
    runs = parser.parse_args().runs
    print("A case is (n, p, events a document), or (n, p, kappa, events a document).")
    for kind in (*ANY_SIZE, *FROM_50_UNITS):
        cases = product(SIZES if kind in ANY_SIZE else SIZES[1:], SHARES, (1, 5))
        _show_lowest(kind.__name__, {case: kind(*case, runs) for case in cases})
    cases = product((50, 200), (0.5, 0.75, 0.95), (0.2, 0.6, 0.9), (1, 5))
    results = {case: agreements(*case, runs) for case in cases}
    for name in NAMES:
        _show_lowest(name, {case: result[name] for case, result in results.items()})


if __name__ == "__main__":
    main()
