"""Tag columns at scale: `new curation` as the corpus grows, and `score spans` beside seqeval.

python -m benchmarks.tags [--tokens 1000000]
"""

import argparse
import json
import random
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.measure import run, show
from tests.support.terminal import ADJUDICA

LABELS = ["PER", "ORG", "LOC", "MISC"]
ANNOTATORS = ["first", "second", "third"]
SENTENCE, DOCUMENT = 20, 1_000
RUNS = 3
SEQEVAL = """
import json, sys
from pathlib import Path
from seqeval.metrics import classification_report

def tags(folder):
    blocks = (b for f in sorted(Path(folder).iterdir()) for b in f.read_text().split("\\n\\n"))
    return [[line.split()[-1] for line in block.splitlines()] for block in blocks if block]

found = classification_report(tags(sys.argv[1]), tags(sys.argv[2]), output_dict=True)
Path(sys.argv[3]).write_text(json.dumps(found["micro avg"]["f1-score"]))
"""


def tags(spans: list[tuple[int, int, str]], rng: random.Random) -> list[str]:
    """An annotator drops, shortens or relabels about one span in eight."""
    row = ["O"] * SENTENCE
    for start, size, label in spans:
        if (slip := rng.random()) > 0.04:
            size, label = (1 if slip < 0.08 else size), (LABELS[0] if slip > 0.95 else label)
            row[start : start + size] = [f"B-{label}", *[f"I-{label}"] * (size - 1)]
    return row


def write_corpus(folder: Path, tokens: int) -> None:
    rng = random.Random(1)
    for number in range(tokens // DOCUMENT):
        lines: dict[str, list[str]] = {name: [] for name in ANNOTATORS}
        for _ in range(DOCUMENT // SENTENCE):
            words = [f"w{rng.randrange(20_000)}" for _ in range(SENTENCE)]
            starts = rng.sample(range(0, SENTENCE, 4), 2)
            spans = [(start, rng.randint(1, 3), rng.choice(LABELS)) for start in starts]
            for rows in lines.values():
                rows += [*map("\t".join, zip(words, tags(spans, rng), strict=True)), ""]
        for name, rows in lines.items():
            (folder / name).mkdir(parents=True, exist_ok=True)
            (folder / name / f"d{number:05}.tsv").write_text("\n".join(rows) + "\n")


def curate(folder: Path) -> float:
    given = [f"--annotator={name}={folder / name}" for name in ANNOTATORS]
    cost = run([ADJUDICA, "new", "curation", folder / "session", *given, "--judge", "ann"])
    label = f"new curation, {folder.name} tokens by three annotators"
    show(label, f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB")
    return cost.seconds


def score(folder: Path) -> None:
    gold, system = (folder / name for name in ANNOTATORS[:2])
    ours, theirs = folder / "ours.json", folder / "theirs.json"
    commands: list[list[object]] = [
        [ADJUDICA, "score", "spans", f"--gold=g={gold}", f"--system=s={system}", "-o", ours],
        [sys.executable, "-c", SEQEVAL, gold, system, theirs],
    ]
    rounds = [[run(command).seconds for command in commands] for _ in range(RUNS)]
    adjudica_seconds, baseline = map(median, zip(*rounds, strict=True))
    f1 = json.loads(ours.read_text())["systems"]["s"]["overall"]["f1"]["value"]
    assert abs(f1 - json.loads(theirs.read_text())) < 1e-9, "seqeval has another F1"
    label = f"score spans, {folder.name} tokens, against seqeval's {baseline:.1f} s"
    show(label, f"{adjudica_seconds:.1f} s, {adjudica_seconds / baseline:.2f}x", "1x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=1_000_000)
    most = parser.parse_args().tokens
    with TemporaryDirectory() as temporary:
        folders = {size: Path(temporary, f"{size:,}") for size in (most // 10, most)}
        for size, folder in folders.items():
            write_corpus(folder, size)
        small, large = map(curate, folders.values())
        show("Ten times the tokens", f"{large / small:.1f}x", "12x")
        for folder in folders.values():
            score(folder)


if __name__ == "__main__":
    main()
