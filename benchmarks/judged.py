"""What a model saves and how the gate errs, on public human verdicts and in simulation."""

import argparse
import tempfile
from collections import defaultdict
from math import inf
from pathlib import Path

import numpy as np

from adjudica.tasks.events.scores.assistance import assist
from adjudica.tasks.events.scores.tallies import overall_precision
from benchmarks.corpora import DATA
from benchmarks.measure import show
from tests.support.gates import gate_rates
from tests.support.judged import SCORES, Clausie, nq301, saving


def models(folder: Path, runs: int) -> None:
    for name, result in nq301(DATA, folder, 150, runs).items():
        text = (
            f"saves {result.saved:.1%}, claims {result.claimed:.1%}, "
            f"bias {100 * result.bias:+.2f}, covers {result.coverage:.1%}"
        )
        show(f"nq301, 150 judgments, {name}", text)


def clausie(folder: Path, runs: int) -> None:
    study, random = Clausie(DATA, folder), np.random.default_rng(1)
    choices = {"confidence": ["scores"], "consensus": ["consensus"], "both": SCORES}
    plain, assisted = defaultdict(list), defaultdict(list)
    for _ in range(runs):
        places = study.places(random)
        for choice, scores in choices.items():
            tallies = (judged := study.judged(places, 100, scores)).tallies()
            for name, system in tallies.items():
                assisted[name, choice].append(assist(judged, name, system))
        for name, system in tallies.items():
            plain[name].append(overall_precision(system))
    for name, truth in study.truth.items():
        values = [estimate.value for estimate in plain[name]]
        show(f"{name}, all judged", f"{truth:.1%}")
        show("  100 judgments", _describe(plain[name], truth))
        show("  assisted", _describe([run.precision for run in assisted[name, "both"]], truth))
        savings = (f"{c} {saving(assisted[name, c], values, truth).saved:.1%}" for c in choices)
        show("  saved by", ", ".join(savings))
    for names in (["clausie", "ollie"], ["clausie", "ollie", "textrunner"]):
        orders = [study.places(random) for _ in range(runs // 25)]
        for choice, scores in {"plain": (), "assisted": SCORES}.items():
            needs = [study.judgments_to_settle(places, names, scores) or inf for places in orders]
            show(f"Settling {' > '.join(names)}, {choice}", f"median {np.median(needs):,.0f}")
    show(
        "Settling all five", str(study.judgments_to_settle(orders[0], list(study.truth), (), 1000))
    )


def _describe(estimates, truth: float) -> str:
    width = np.median([estimate.high - estimate.low for estimate in estimates])
    low, high = np.quantile([estimate.value for estimate in estimates], [0.025, 0.975])
    coverage = np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])
    return f"covers {coverage:.1%}, {100 * width:.1f} points, {width / (high - low):.2f}x the range"


def gate(folder: Path, runs: int) -> None:
    for events, changed, max_drop in ((300, 0.3, 0.02), (2000, 0.1, 0.02), (2000, 0.5, 0.05)):
        design = f"{events:,} events, {changed:.0%} changed, --max-drop {max_drop}"
        worse = gate_rates(folder, events, changed, 2 * max_drop, max_drop, runs)
        equal = gate_rates(folder, events, changed, 0, max_drop, runs)
        for name, rates in (("twice the drop", worse), ("equal", equal)):
            show(f"{design}, {name}", f"passes {rates.passed:.1%}, fails {rates.failed:.1%}")


PARTS = {"models": (models, 2000), "clausie": (clausie, 500), "gate": (gate, 200)}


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
