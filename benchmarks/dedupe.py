"""Removing near duplicates at two sizes, beside MinHash from datasketch.

python -m benchmarks.dedupe [--documents 200000]
"""

import argparse
import csv
import sys
from concurrent.futures import ProcessPoolExecutor
from math import log10
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Cost, run, show
from benchmarks.news import write_news
from tests.support.terminal import ADJUDICA

MEMORY_CAP = 2048
PAPER_DOCUMENTS = 5_500_000

# The same rule, with candidates from MinHash. Two documents of one size that share 80% of their
# trigrams have a Jaccard similarity of 2/3, so the index is set a little below that.
DATASKETCH = r"""
import csv, re, sys
from datasketch import MinHash, MinHashLSH

def trigrams(text):
    words = re.findall(r"\w+", text.lower())
    return set(map(" ".join, zip(words, words[1:], words[2:])))

source, kept, dropped = sys.argv[1:]
_, *rows = csv.reader(open(source, newline=""))
rows.sort(key=lambda row: (-len(trigrams(row[1])), -len(row[1]), row[0]))
sketches = MinHash.generator([each.encode() for each in trigrams(text)] for _, text in rows)
index = MinHashLSH(threshold=0.6)
with open(kept, "w", newline="") as kept, open(dropped, "w", newline="") as dropped:
    kept, dropped = csv.writer(kept), csv.writer(dropped)
    dropped.writerow(["doc_id", "covered_by"])
    for rank, ((doc_id, text), sketch) in enumerate(zip(rows, sketches)):
        candidates = sorted(index.query(sketch))
        own = trigrams(text) if candidates else set()
        for cover in candidates:
            if 5 * len(own & trigrams(rows[cover][1])) > 4 * len(own):
                dropped.writerow([doc_id, rows[cover][0]])
                break
        else:
            kept.writerow([doc_id, text])
        index.insert(rank, sketch)
"""


def doc_ids(path: Path) -> set[str]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["doc_id"] for row in csv.DictReader(file)}


def measure(folder: Path, count: int) -> tuple[Cost, Cost]:
    news, kept, dropped = (folder / f"{name}.csv" for name in ("news", "kept", "dropped"))
    # In a process of its own, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as writer:
        writer.submit(write_news, news, count).result()
    ours = run([ADJUDICA, "corpus", "dedupe", news, "-o", kept, "--dropped", dropped])
    exact = doc_ids(dropped)
    theirs = run([sys.executable, "-c", DATASKETCH, news, kept, dropped])
    dropped_ids = doc_ids(dropped)
    for name, cost in (("adjudica", ours), ("datasketch", theirs)):
        show(f"{name}, {count:,} documents", f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB")
    show("  near duplicates", f"{len(exact):,}")
    show("  of those, missed by datasketch", f"{len(exact - dropped_ids):,}")
    show("  found by datasketch alone", f"{len(dropped_ids - exact):,}", "0")
    return ours, theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=200_000)
    count = parser.parse_args().documents
    with TemporaryDirectory() as folder:
        tenth, _ = measure(Path(folder), count // 10)
        ours, theirs = measure(Path(folder), count)
    growth = ours.seconds / tenth.seconds
    show("speed, against datasketch", f"{theirs.seconds / ours.seconds:.1f}x")
    show("time for ten times the documents", f"{growth:.1f}x", "15x or less")
    show("peak memory", f"{ours.megabytes:.0f} MB", f"under {MEMORY_CAP} MB")
    tenfolds = log10(PAPER_DOCUMENTS / count)
    low, high = (ours.seconds * rate**tenfolds / 60 for rate in (max(growth, 10), max(growth, 15)))
    show(
        f"{PAPER_DOCUMENTS:,} documents, projected at this growth and at 15x",
        f"{low:.0f} to {high:.0f} min",
    )


if __name__ == "__main__":
    main()
