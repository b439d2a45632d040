"""Pooling one large system and two, beside the pandas script that a user would write.

It also pools a file from a zip that holds gigabytes of other files.

python -m benchmarks.pool [--events 3000000]
"""

import argparse
import random
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from adjudica.io.ontology import read_ontology
from benchmarks.measure import Cost, run, show
from tests.support.terminal import ADJUDICA

MEMORY_CAP = 1024
FILLER_MB = 2000

PANDAS = """
import sys
import pandas as pd

*paths, output = sys.argv[1:]
samples = []
for path in paths:
    events = pd.read_csv(path, dtype=str)
    events = events.drop_duplicates(["doc_id", "sentence_number", "code", "source", "target"])
    events["stratum"] = events["code"].str[:2].replace({"18": "18/19", "19": "18/19"})
    samples.append(events.sample(frac=1, random_state=1).groupby("stratum").head(500))
pd.concat(samples).to_csv(output)
"""


def write_events(path: Path, count: int, system: int) -> None:
    """Write made-up events with news-length sentences, skewed codes and 2% repeats.

    Half of a system's events are every system's.
    """
    chance = random.Random(1)

    def words(length: int) -> str:
        letters = "eeeettaaooiinnsshrrdlcumwfgypb"
        made = ("".join(chance.choices(letters, k=chance.randint(2, 8))) for _ in range(length))
        return " ".join(made)

    lists = {
        "codes": [code for code in read_ontology().codes if len(code) > 2],
        "actors": [f"{words(1)} ({words(1)})".title() for _ in range(1000)]
        + [words(2).title() for _ in range(1000)],
        "clauses": [words(chance.randint(6, 14)) for _ in range(5000)],
    }

    def pick(name: str, salt: str, skew: int = 1) -> str:
        share = f"(hash({salt}) % 1000003 / 1000003)"
        return f"${name}[1 + floor({share} ** {skew} * len(${name}))::INTEGER]"

    clauses = ", ".join(pick("clauses", f"sentence * 3 + {n}") for n in range(3))
    duckdb.connect().execute("SET enable_progress_bar = false").execute(
        f"""COPY (
            SELECT 'story-' || (10000000 + sentence // 3) AS doc_id,
                1 + sentence % 3 AS sentence_number, {pick("codes", "event * 3", 2)} AS code,
                {pick("actors", "event * 3 + 1")} AS source,
                {pick("actors", "event * 3 + 2")} AS target,
                'The ' || concat_ws(', ', {clauses}) || '.' AS text
            FROM (
                SELECT i - (i % 50 = 49)::INTEGER AS n, n * 3 // 4 AS sentence,
                    n + (n % 2) * {system * count} AS event
                FROM range({count}) AS numbers(i))
        ) TO '{path}'""",
        lists,
    )


def pool(session: Path, files: list[Path]) -> Cost:
    systems = [word for file in files for word in ("--system", f"{file.stem}={file}")]
    return run([ADJUDICA, "new", "events", session, *systems, "--judge", "a", "--judge", "b"])


def write_systems(folder: Path, count: int) -> list[Path]:
    files = [folder / "first.csv", folder / "second.csv"]
    for system, file in enumerate(files):
        write_events(file, count, system)
    return files


def compare(folder: Path, files: list[Path], count: int) -> Cost:
    ours = pool(folder / f"session-of-{len(files)}", files)
    pandas = run([sys.executable, "-c", PANDAS, *files, folder / "sample.csv"])
    for name, cost in (("adjudica", ours), ("pandas", pandas)):
        label = f"{name}, {len(files)} x {count:,} events"
        show(label, f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB")
    show("speed, against pandas", f"{pandas.seconds / ours.seconds:.2f}x", "2x or more")
    show("memory, against pandas", f"{ours.megabytes / pandas.megabytes:.2f}x", "0.33x or less")
    return ours


def compare_zip(folder: Path, file: Path) -> None:
    """Pool a file as it is, alone in a zip, and among other files that are to be left unread."""
    costs = []
    for fillers in (0, FILLER_MB // 100):
        archive = folder / f"with-{fillers}.zip"
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
            zipped.write(file, file.name)
            for number in range(fillers):
                zipped.writestr(f"checkpoints/{number}.bin", bytes(100 * 2**20))
        costs.append(pool(folder / f"session-of-{archive.stem}", [archive]))
    plain, (alone, among) = pool(folder / "session-of-plain", [file]), costs
    for label, cost in (("alone", alone), (f"with {FILLER_MB:,} MB of other files", among)):
        show(f"a zipped system, {label}", f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB")
    show("time alone, against no zip", f"{alone.seconds / plain.seconds:.2f}x", "1.2x or less")
    show(
        "memory, against the file alone",
        f"{among.megabytes / alone.megabytes:.2f}x",
        "1.1x or less",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=3_000_000, help="for each system")
    count = parser.parse_args().events
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_events(small := folder / "small.csv", 30_000, 0)
        compare_zip(folder, small)
        tenth = pool(folder / "tenth", write_systems(folder, count // 10))
        files = write_systems(folder, count)
        compare(folder, files[:1], count)
        ours = compare(folder, files, count)
    show("time for ten times the events", f"{ours.seconds / tenth.seconds:.1f}x", "12x or less")
    show("peak memory", f"{ours.megabytes:.0f} MB", f"under {MEMORY_CAP} MB")


if __name__ == "__main__":
    main()
