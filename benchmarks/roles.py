"""Whether the intervals and tests for events with roles keep their promises, by seeded simulation.

python -m benchmarks.roles

Errors cluster within an event and within a document. Events with many arguments are wrong more
often, and the stratum with most events has the fewest verdicts.
"""

import argparse
from itertools import product

from benchmarks.measure import show
from tests.support.coverage import SHARES, SIZES
from tests.support.roles import (
    agreement_coverage,
    called_different,
    coverage,
    difference_coverage,
)


def _show_worst(results, worst, target, prefix=""):
    for name in next(iter(results.values())):
        case = worst(results, key=lambda case, name=name: results[case][name])
        label = f"{prefix}{name}, worst of {len(results)} {case}"
        show(label, f"{results[case][name]:.1%}", target)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="for each case")
    runs = parser.parse_args().runs
    print("A case is (events, p, events a document), and for a false alarm the share in common.")
    for measure, sizes, shares in (
        (coverage, SIZES, SHARES),
        (difference_coverage, SIZES[1:], SHARES),
        (agreement_coverage, (50, 200), (0.5, 0.9)),
    ):
        cases = product(sizes, shares, (1, 5))
        _show_worst({case: measure(*case, runs) for case in cases}, min, "93% or more")
    cases = product(SIZES, SHARES, (1, 5), (0, 0.9))
    alarms = {case: called_different(*case, runs) for case in cases}
    _show_worst(alarms, max, "about 5% or less", "False alarms: ")
    power = called_different(500, 0.8, 1, 0, runs, gap=0.1)["argument precision"]
    show("A 10-point gap in argument precision found at 500 events", f"{power:.1%}")


if __name__ == "__main__":
    main()
