"""Scores against gold: how often intervals hold the truth, how often tests err, and the time."""

import argparse
import json
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.measure import run, show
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


def _write(path, events, error, seed):
    """Documents of five sentences, with an event of two arguments in each."""
    random = np.random.default_rng(seed)
    with path.open("w", encoding="utf-8") as file:
        for number in range(events // 5):
            text, written = "", []
            for sentence in range(5):
                words = [f"Group {number}", "attacked", f"the town of Place{sentence}"]
                parts = []
                for word in words:
                    cut = 4 * (word.startswith("the") and random.random() < error)
                    start, text = len(text) + cut, f"{text}{word} "
                    parts.append({"text": word[cut:], "start": start, "end": len(text) - 1})
                text += "on a Monday, according to the people who live there. "
                kind = f"Type{(number + sentence + (random.random() < error)) % 30}"
                arguments = [{"role": "Agent", **parts[0]}, {"role": "Place", **parts[2]}]
                written.append({"type": kind, "trigger": parts[1], "arguments": arguments})
            print(json.dumps({"doc_id": number, "text": text, "events": written}), file=file)


def speed(events):
    with tempfile.TemporaryDirectory() as folder:
        command = [ADJUDICA, "score", "events", "--format", "json"]
        for seed, name in enumerate(("gold", "first", "second")):
            _write(Path(folder, f"{name}.jsonl"), events, seed / 10, seed)
            command += ["--system" if seed else "--gold", f"{name}={folder}/{name}.jsonl"]
        cost = run(command)
    show(f"Gold and two systems of {events:,} events each", f"{cost.seconds:.1f} s")
    show("  peak memory", f"{cost.megabytes:,.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="0 leaves out the simulation")
    parser.add_argument("--events", type=int, default=100_000, help="0 leaves out the timing")
    arguments = parser.parse_args()
    if arguments.runs:
        simulate(arguments.runs)
    if arguments.events:
        speed(arguments.events)
