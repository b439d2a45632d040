"""Recall of one large system, beside pooling the same file.

python -m benchmarks.recall [--events 1000000] [--gold 5000]
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.measure import run, show
from benchmarks.pool import pool, write_events
from tests.support.terminal import ADJUDICA

RUNS = 3


def write_gold(path: Path, system: Path, count: int, coder: int) -> None:
    """Write a made-up coder's events: the system's in some documents, with a third changed."""
    duckdb.connect().execute(
        f"""COPY (
            SELECT DISTINCT * REPLACE (
                if(hash(text, source, {coder}) % 3 = 0, source, target) AS target
            )
            FROM read_csv('{system}', all_varchar = true)
            WHERE hash(text, code, {coder}) % 3 > 0 AND code NOT IN ('010', '012', '013')
            ORDER BY hash(doc_id), text, code, source LIMIT {count}
        ) TO '{path}'"""
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--gold", type=int, default=5_000, help="for each of two coders")
    given = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        system, report = folder / "system.csv", folder / "report.json"
        write_events(system, given.events, 0)
        command: list[object] = [ADJUDICA, "recall", "--system", f"system={system}", "-o", report]
        for coder in range(2):
            write_gold(folder / f"{coder}.csv", system, given.gold, coder)
            command += ["--gold", f"coder{coder}={folder / f'{coder}.csv'}"]
        costs = [(pool(folder / f"session{n}", [system]), run(command)) for n in range(RUNS)]
        absolute = json.loads(report.read_text())["mean_recall"]["system"]["absolute"]
    pooling, recall = map(min, zip(*costs, strict=True))
    for label, cost in (("new events", pooling), ("recall", recall)):
        show(f"{label}, {given.events:,} events", f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB")
    show(
        f"recall of {absolute['n']:,} gold events, made to be two in three",
        f"{absolute['value']:.1%}",
    )
    show("time, against pooling", f"{recall.seconds / pooling.seconds:.2f}x", "2x or less")


if __name__ == "__main__":
    main()
