"""One insert into a journal of 20,000 decisions, beside stock TinyDB.

python -m benchmarks.store
"""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from msgspec import to_builtins
from tinydb import TinyDB

from adjudica.session.records import TABLE, Decision, stamp
from adjudica.store.database import JournalDB
from benchmarks.measure import show

STORED = 20_000


def decision():
    answer = {"verdict": "correct", "subcode": "042", "specific": True}
    fields = {"item": "i" * 17, "answer": answer, "supersedes": [], "action": "verdict"}
    return to_builtins(Decision(**stamp("0" * 16, "ann"), **fields))


def insert_seconds(database):
    table = database.table(TABLE)
    table.insert_multiple(decision() for _ in range(STORED))
    times = []
    for _ in range(30):
        start = time.perf_counter()
        table.insert(decision())
        times.append(time.perf_counter() - start)
    database.close()
    return median(times)


def main():
    with TemporaryDirectory() as folder:
        ours = insert_seconds(JournalDB(Path(folder, "ours.jsonl"), "ann"))
        stock = insert_seconds(TinyDB(Path(folder, "stock.json")))
    show("journal and stock TinyDB", f"{ours * 1000:.2f}, {stock * 1000:.0f} ms")
    show("speed, against stock TinyDB", f"{stock / ours:.0f}x", "50x or more")


if __name__ == "__main__":
    main()
