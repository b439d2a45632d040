"""What a model saves and how the gate errs, on public human verdicts and in simulation."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.corpora import DATA
from benchmarks.measure import show
from tests.support.gates import gate_rates
from tests.support.judged import nq301


def models(folder: Path, runs: int) -> None:
    for name, result in nq301(DATA, folder, 150, runs).items():
        text = (
            f"saves {result.saved:.1%}, claims {result.claimed:.1%}, "
            f"bias {100 * result.bias:+.2f}, covers {result.coverage:.1%}"
        )
        show(f"nq301, 150 judgments, {name}", text)


def gate(folder: Path, runs: int) -> None:
    for events, changed, max_drop in ((300, 0.3, 0.02), (2000, 0.1, 0.02), (2000, 0.5, 0.05)):
        design = f"{events:,} events, {changed:.0%} changed, --max-drop {max_drop}"
        worse = gate_rates(folder, events, changed, 2 * max_drop, max_drop, runs)
        equal = gate_rates(folder, events, changed, 0, max_drop, runs)
        for name, rates in (("twice the drop", worse), ("equal", equal)):
            show(f"{design}, {name}", f"passes {rates.passed:.1%}, fails {rates.failed:.1%}")


PARTS = {"models": (models, 2000), "gate": (gate, 200)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"Some of: {', '.join(PARTS)}")
    parser.add_argument("--runs", type=int)
    arguments = parser.parse_args()
    for part, runs in map(PARTS.__getitem__, arguments.parts):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder), arguments.runs or runs)


if __name__ == "__main__":
    main()
