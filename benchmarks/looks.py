"""Whether figures hold at every moment of a study, by seeded simulation on real sessions."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.measure import show
from tests.support.looks import (
    alarms_at_any_look,
    alarms_with_a_stricter_judge,
    at_moments,
    extended,
    extended_by_code,
    in_rounds,
    judgments_to_settle,
    new_judgments,
    plain,
    topped_up,
)
from tests.support.worlds import CODES


def _show_looks(folder: Path, runs: int) -> None:
    cases = [(s, CODES) for s in (in_rounds, topped_up, extended)] + [(plain, {"01": (4000, 0.6)})]
    for stages, codes in cases:
        rate = alarms_at_any_look(folder, stages, 10, runs, codes=codes)
        show(f"Called different at any of 80 looks: {stages.__name__}", f"{rate:.1%}", "5% or less")


def _show_moments(folder: Path, runs: int) -> None:
    for stages in (plain, in_rounds, topped_up, extended, extended_by_code):
        for done, results in at_moments(folder, stages, 50, 10 * runs).items():
            for name, (coverage, bias, given) in results.items():
                text = f"{coverage:.1%}, {100 * bias:+.2f} points, a value in {given:.0%}"
                show(f"{stages.__name__}, {done:.0%} done, {name}", text, "93%, under 0.5")


def _show_extensions(folder: Path, runs: int) -> None:
    for shared in (0, 0.5, 0.9):
        rate = alarms_with_a_stricter_judge(folder, shared, 20, 10 * runs)
        show(f"False alarms, a stricter judge, {shared:.0%} shared", f"{rate:.1%}", "6% or less")
    shares = new_judgments(folder, 20)
    show(
        "New judgments for a 10% change", f"{np.mean(shares):.1%}, at most {max(shares):.1%}", "15%"
    )


def _show_settling(folder: Path, runs: int) -> None:
    counts = judgments_to_settle(folder, runs // 4)
    text = f"median {median(counts):g}, at most {max(counts)}"
    show("Judgments to settle the ACCENT ranking", text, "500 or fewer")


def main() -> None:
    parts = {
        "looks": _show_looks,
        "moments": _show_moments,
        "extensions": _show_extensions,
        "settling": _show_settling,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200, help="of 80 looks; others scale with it")
    parser.add_argument("--only", choices=parts)
    given = parser.parse_args()
    for name in [given.only] if given.only else parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder), given.runs)


if __name__ == "__main__":
    main()
