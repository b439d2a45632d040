"""A verdict's way to the dashboard of every task. `benchmarks.screens` runs this too.

python -m benchmarks.dashboards [--items N]
"""

import argparse
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from adjudica.session.author import Author, Revision
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.ledger import journal_name
from adjudica.tasks.curation.kind import CurationAnswer
from adjudica.tasks.kinds import open_session
from benchmarks.agree import write_crowd
from benchmarks.measure import run, show
from tests.support.tasks import TASKS
from tests.support.terminal import ADJUDICA, Terminal

ITEMS, ROUNDS = 5000, 5
TEAM = ["--judge", "ann", "--judge", "bo", "--double", "0.1"]


def time_verdicts(session, judge, decided, items, answer_to):
    """Time verdicts until the Progress section, which is scored with all others, counts them.

    Each comes a moment after another, and so waits for that one's scores too.
    """
    delays = []
    with (
        Terminal([ADJUDICA, "review", session.path, "--as", "lead"], (120, 40)) as desk,
        Author(session, journal_name("judge", judge), judge) as author,
    ):
        desk.wait_for("Methods")
        while "Progress by judge" not in desk.text:
            desk.send("\x1b[D")
            desk.settle(0.5)
        for first, second in zip(items[: 2 * ROUNDS : 2], items[1::2], strict=False):
            desk.settle(0.3)
            author.decide([Revision(first.id, answer_to(first))], "verdict", 6)
            desk.settle(0.1)
            began, decided = time.perf_counter(), decided + 2
            author.decide([Revision(second.id, answer_to(second))], "verdict", 6)
            delays.append(desk.wait_for_bytes(f" {decided:,} ") - began)
    return delays


def late_verdict(label, path, arguments, answer_to):
    """Make a session, have all of it judged but for the verdicts to time, and time those.

    The very last is shown apart, as a finished curation is scored against its gold.
    """
    run([ADJUDICA, "new", arguments[0], path, *arguments[1:], *TEAM])
    session = open_session(path)
    own = session.items_of("ann")
    done = {"ann": own[: -2 * ROUNDS], "bo": session.items_of("bo")}
    store_decisions(session, [(i.id, who, answer_to(i)) for who in done for i in done[who]])
    *delays, last = time_verdicts(session, "ann", len(done["ann"]), own[-2 * ROUNDS :], answer_to)
    label = f"verdict to the dashboard: {label}, {len(session.items):,}"
    show(label, f"{max(delays):.2f} s, last {last:.2f} s", "under 1 s")


def some_version(item):
    return CurationAnswer(str(random.Random(item.id).randint(1, len(item.content.versions))))


def every_task(folder, items=ITEMS):
    for label, task in TASKS.items():
        (inputs := Path(folder, label)).mkdir()
        arguments = task.inputs(inputs, items)
        late_verdict(label, inputs / "session", arguments, lambda _, task=task: task.answer)
    for each in (100, 5):
        write_crowd(crowd := Path(folder, f"crowd{each}.jsonl"), each)
        arguments = ["curation", "--annotations", crowd, "--model", "blank:en"]
        late_verdict(f"crowd, {each} a text", crowd.with_suffix(""), arguments, some_version)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=ITEMS)
    with TemporaryDirectory() as folder:
        every_task(folder, parser.parse_args().items)


if __name__ == "__main__":
    main()
