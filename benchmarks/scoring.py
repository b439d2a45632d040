"""Scores against gold: how often intervals hold the truth, how often tests err, and the time."""

import argparse
import json
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.events import Job, records
from benchmarks.measure import Cost, run, show
from tests.support.scoring import (
    DOCUMENTS,
    SCORES,
    WORLDS,
    corrected_coverage,
    coverage,
    difference_coverage,
    rejections,
)
from tests.support.terminal import ADJUDICA

RUNS = 3
SCRIPT = """
import json, sys

def read(path):
    triggers, arguments = set(), set()
    with open(path, encoding="utf-8") as file:
        for line in file:
            document = json.loads(line)
            for event in document["events"]:
                key, trigger = (document["doc_id"], event["type"]), event["trigger"]
                triggers.add((*key, trigger["start"], trigger["end"]))
                for argument in event["arguments"]:
                    arguments.add((*key, argument["role"], argument["start"], argument["end"]))
    return triggers, arguments

def f1(gold, predicted):
    return 2 * len(gold & predicted) / (len(gold) + len(predicted))

gold = read(sys.argv[2])
with open(sys.argv[1], "w") as file:
    json.dump([list(map(f1, gold, read(path))) for path in sys.argv[3:]], file)
"""


def simulate(runs):
    for (name, world), documents in product(WORLDS.items(), DOCUMENTS):
        print(f"{documents} documents: {name}")
        least = min(coverage(world, documents, score, runs) for score in SCORES)
        show("  precision, recall and F1: least coverage", f"{least:.1%}", "93%")
        least = min(difference_coverage(world, documents, p, runs) for p in SCORES[::2])
        show("  difference in F1: least coverage", f"{least:.1%}", "93%")
        cases = product((0.2, 0.8), (0.05, 0.5, 0.95), ((5, 5, 5), (30, 3, 0), (10**6,) * 3))
        least = min(corrected_coverage(world, documents, *case, runs // 2) for case in cases)
        show("  corrected precision: least coverage", f"{least:.1%}", "93%")
        rate = np.mean([rejections(world, documents, p, p, runs // 4) for p in (0.2, 0.5, 0.8)])
        show("  equal systems that differ at p < 0.05", f"{rate:.1%}", "about 5% at most")


def speed(events):
    """Score a gold and two systems, in turns with the script, and check that the F1s are equal."""
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"{name}.jsonl") for name in ("gold", "first", "second")}
        report, scores = Path(folder, "report.json"), Path(folder, "scores.json")
        command = [ADJUDICA, "score", "events", "-o", report, "--force"]
        for seed, (name, path) in enumerate(paths.items()):
            with path.open("w", encoding="utf-8") as file:
                for record in records(Job(events // 5, labels=30), seed / 10, seed):
                    print(json.dumps(record), file=file)
            command += ["--system" if seed else "--gold", f"{name}={path}"]
        script = [sys.executable, "-c", SCRIPT, scores, *paths.values()]
        rounds = [(run(command), run(script)) for _ in range(RUNS)]
        systems = json.loads(report.read_text())["systems"].values()
        f1s = [[s[measure]["f1"]["value"] for measure in ("trigger", "argument")] for s in systems]
        assert np.allclose(f1s, json.loads(scores.read_text())), "the script has other F1s"
    ours, theirs = (Cost(*np.median(costs, axis=0)) for costs in zip(*rounds, strict=True))
    print(f"A gold and two systems of {events:,} events each")
    show("  json.loads and sets", f"{theirs.seconds:.1f} s, {theirs.megabytes:,.0f} MB")
    show("  score events", f"{ours.seconds:.1f} s, {ours.megabytes:,.0f} MB")
    show("  time", f"{ours.seconds / theirs.seconds:.1f}x", "3x")
    show("  peak memory of one process", f"{ours.megabytes / theirs.megabytes:.1f}x", "3x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="0 leaves out the simulation")
    parser.add_argument("--events", type=int, default=100_000, help="0 leaves out the timing")
    arguments = parser.parse_args()
    if arguments.runs:
        simulate(arguments.runs)
    if arguments.events:
        speed(arguments.events)
