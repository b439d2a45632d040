"""Random kills of judges, merges and session creation, in every task, with eight judges at work.

python -m benchmarks.kills [--kills 200] [--task NAME]
"""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import show
from tests.support.kills import FAULTS, trial
from tests.support.tasks import TASKS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="over all the tasks")
    parser.add_argument("--task", choices=TASKS, action="append")
    options = parser.parse_args()
    tasks, seen = options.task or TASKS, Counter()
    for task in tasks:
        with TemporaryDirectory() as folder:
            counts = trial(Path(folder), TASKS[task], options.kills / len(tasks), judges=8)
        show(f"{task}, faults", f"{sum(counts[fault] for fault in FAULTS):,}", "0")
        seen.update(counts)
    for name in [*(name for name in seen if name not in FAULTS), *FAULTS]:
        show(name, f"{seen[name]:,}", "0" if name in FAULTS else "")


if __name__ == "__main__":
    main()
