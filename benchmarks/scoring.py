"""Scores against gold: how often intervals hold the truth, how often tests err, and the time."""

import argparse
import json
import tempfile
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from adjudica.stats.correction import corrected
from adjudica.stats.intervals import Sample, WeightedSample
from adjudica.stats.prf import prf
from adjudica.stats.significance import difference, paired
from benchmarks.coverage import covers
from benchmarks.measure import ADJUDICA, run, show

DOCUMENTS, SCORES = (3, 10, 50, 500), (0.02, 0.2, 0.5, 0.8, 0.98)
FIGURES = ("precision", "recall", "f1")


class World(NamedTuple):
    """How documents come about."""

    size: float
    """Gold events in a document, on average."""
    unevenness: float
    """The variance of the factor by which a document is longer or shorter than that."""
    alike: float
    """The correlation between the outcomes of two events of one document."""


WORLDS = {
    "sentences": World(1, 0.01, 0.001),
    "articles": World(6, 0.3, 0.1),
    "uneven, clustered": World(6, 1, 0.5),
}


def _chances(random, mean, alike, count):
    total = 1 / alike - 1
    return random.beta(mean * total, (1 - mean) * total, count)


def _lengths(random, world, documents):
    lengths = world.size * random.gamma(1 / world.unevenness, world.unevenness, documents)
    return lengths, random.poisson(lengths)


def _system(random, world, lengths, gold, score):
    """Its precision, recall and F1 are all `score`. Where it misses much, it invents much."""
    found = _chances(random, score, world.alike, len(gold))
    matched = random.binomial(gold, found)
    return np.column_stack([matched, matched + random.poisson(lengths * (1 - found)), gold])


def coverage(world, documents, score, runs):
    """The least among precision, recall and F1."""
    random = np.random.default_rng(1)
    found = [
        prf(_system(random, world, *_lengths(random, world, documents), score)) for _ in range(runs)
    ]
    return min(covers([getattr(each, name) for each in found], score) for name in FIGURES)


def _rivals(world, documents, first, second, runs):
    random = np.random.default_rng(2)
    for _ in range(runs):
        shared = _lengths(random, world, documents)
        yield [_system(random, world, *shared, own) for own in (first, second)]


def rejections(world, documents, first, second, runs):
    found = (paired(a, b, "f1") for a, b in _rivals(world, documents, first, second, runs))
    return np.mean([p is not None and p < 0.05 for _, p in found])


def difference_coverage(world, documents, score, runs):
    found = _rivals(world, documents, score, 0.8 * score, runs)
    return covers([difference(a, b, "f1") for a, b in found], 0.2 * score)


def corrected_coverage(world, documents, score, rescued, judged, runs):
    """Of the unmatched, the share `rescued` is right. `judged` gives each stratum's verdicts."""
    random = np.random.default_rng(3)

    def trial():
        counts = _system(random, world, *_lengths(random, world, documents), score)
        where = np.repeat(np.arange(documents), counts[:, 1] - counts[:, 0])
        chances = _chances(random, rescued, world.alike, documents)
        right = (random.random(len(where)) < chances[where]).astype(float)
        strata = random.choice(3, len(where), p=[0.7, 0.2, 0.1])
        parts = []
        for stratum, size in enumerate(judged):
            own = random.permutation(np.flatnonzero(strata == stratum))
            if len(drawn := own[:size]):
                parts.append(WeightedSample(len(own), Sample(right[drawn], drawn, where[drawn])))
        before, unjudged = prf(counts), len(where) - sum(weight for weight, _ in parts)
        return corrected(before.precision, before.matched, parts, unjudged, "")

    return covers((trial() for _ in range(runs)), score + (1 - score) * rescued)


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
            text, found = "", []
            for sentence in range(5):
                words = [f"Group {number}", "attacked", f"the town of Place{sentence}"]
                parts = []
                for each in words:
                    cut = 4 * (each.startswith("the") and random.random() < error)
                    start, text = len(text) + cut, f"{text}{each} "
                    parts.append({"text": each[cut:], "start": start, "end": len(text) - 1})
                text += "on a Monday, according to the people who live there. "
                kind = f"Type{(number + sentence + (random.random() < error)) % 30}"
                arguments = [{"role": "Agent", **parts[0]}, {"role": "Place", **parts[2]}]
                found.append({"type": kind, "trigger": parts[1], "arguments": arguments})
            print(json.dumps({"doc_id": number, "text": text, "events": found}), file=file)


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
