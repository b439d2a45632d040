"""What a system's versions cost in judgments, when each overwrites the file of the one before."""

import argparse
import csv
import random
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

import adjudica
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.study import load_study
from adjudica.tasks.events.kind import Verdict
from adjudica.tasks.kinds import open_session
from benchmarks.measure import show

CODES = {"010": 5000, "040": 2500, "140": 1500, "170": 1000}
PRECISION, PER_CODE = 0.7, 250


class System:
    """Made-up events, of which each version replaces a random share with equally good ones."""

    def __init__(self, path: Path, seed: int, documents: int) -> None:
        self.path, self._random, self._documents = path, random.Random(seed), documents
        self.is_right: dict[str, bool] = {}
        self.events = [self._new_event(code) for code, size in CODES.items() for _ in range(size)]

    def change(self, share: float) -> None:
        for at in self._random.sample(range(len(self.events)), round(share * len(self.events))):
            self.events[at] = self._new_event(self.events[at][1])

    def write(self) -> Path:
        with self.path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(
                [("doc_id", "code", "text", "source", "target"), *self.events]
            )
        return self.path

    def _new_event(self, code: str) -> tuple[str, ...]:
        text = f"Peru spoke to Chile on day {len(self.is_right)}."
        self.is_right[text] = self._random.random() < PRECISION
        return f"d{self._random.randrange(self._documents)}", code, text, "Peru", "Chile"


def judge_the_rest(path: Path, system: System) -> Counter[str]:
    """Give every waiting item its true verdict, and count the new items and the repeats."""
    session = open_session(path)
    waiting = session.items.keys() - load_study(session).outcomes.keys()
    verdicts = Verdict("incorrect"), Verdict("correct")
    store_decisions(
        session, [(i, "ann", verdicts[system.is_right[session.items[i].text]]) for i in waiting]
    )
    return Counter("repeats" if item in session.key.repeats else "new" for item in waiting)


def run(
    folder: Path, seed: int, versions: int, share: float, documents: int
) -> tuple[int, Counter[str]]:
    """Return the first version's judgments, and the later ones' with their gates' verdicts.

    Each version is held against the one before it, and any older one is retired.
    """
    path, system = folder / f"session-{seed}", System(folder / "preds.csv", seed, documents)
    first = {"v0": system.write()}
    adjudica.new_events(path, systems=first, judges=["ann"], per_code=PER_CODE, seed=seed)
    start, counts = judge_the_rest(path, system).total(), Counter[str]()
    for number in range(1, versions + 1):
        system.change(share)
        retire = [f"v{number - 2}"] if number > 1 else []
        adjudica.extend(path, systems={f"v{number}": system.write()}, retire=retire)
        counts += judge_the_rest(path, system)
        counts.update(adjudica.report(path, baseline=f"v{number - 1}")["gate"]["systems"].values())
    return start, counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--versions", type=int, default=20)
    parser.add_argument("--change", type=float, default=0.1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--documents", type=int, default=5000, help="over which the events fall")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        design = given.versions, given.change, given.documents
        runs = [run(Path(folder), seed, *design) for seed in range(given.runs)]
    start = fmean(first for first, _ in runs)
    new, repeats = (fmean(counts[what] for _, counts in runs) for what in ("new", "repeats"))
    show("Judgments for the first version", f"{start:,.0f}")
    show(f"For {given.versions} more: new items", f"{new:,.0f}")
    show("  and repeats", f"{repeats:,.0f}")
    show(
        "  as a share of a new session for each", f"{(new + repeats) / start / given.versions:.1%}"
    )
    for verdict in ("pass", "undecided", "fail"):
        show(f"Gates that said {verdict}", str(sum(counts[verdict] for _, counts in runs)))


if __name__ == "__main__":
    main()
