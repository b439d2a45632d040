"""Start-up, keystrokes, the dashboard and the report, beside a bare one-widget Textual app.

python -m benchmarks.screens
"""

import os
import random
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from timeit import repeat

from adjudica.session.judging.review import Review, review_queue
from adjudica.session.team import hand_over
from adjudica.tasks.events.kind import Verdict
from adjudica.text.lookup import Lookup
from benchmarks.dashboards import every_task
from benchmarks.measure import run, show
from tests.support.sessions import (
    event_session,
    fill,
    long_curation,
    role_event,
    role_session,
    word,
)
from tests.support.terminal import ADJUDICA, Terminal

ITEMS, ACTORS, STARTS, KEYS = 20_000, 55_000, 7, 100

BARE = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    BINDINGS = [("y", "next")]
    number = 0

    def compose(self):
        yield Static("Item0x")

    def action_next(self):
        self.number += 1
        self.query_one(Static).update(f"Item{self.number}x")

Bare().run()
"""
BARE_COMMAND = [sys.executable, "-c", BARE]


def marker(number):
    """The part of an item's first word that is drawn in one style."""
    return word(number)[4:]


def start_up(command, text):
    with Terminal(command) as terminal:
        return terminal.wait_for_bytes(text) - terminal.started


def beside_bare(label, measure, target=""):
    """The two take turns, so that a busy moment on the machine slows both."""
    pairs = [(measure(), start_up(BARE_COMMAND, word(0))) for _ in range(STARTS)]
    _ratio(label, *map(median, zip(*pairs, strict=True)), target)


def keystroke(command, first, marker=marker, reading=""):
    """`reading` is the keys that bring all of an item's marks into sight."""
    times = []
    with Terminal(command) as terminal:
        terminal.wait_for(marker(first))
        for number in range(first + 1, first + 1 + KEYS):
            terminal.send(reading)
            terminal.settle()
            pressed = time.perf_counter()
            terminal.send("y")
            times.append(terminal.wait_for_bytes(marker(number)) - pressed)
    return median(times)


def role_keystrokes(folder, baseline):
    shapes = {"1 to 5 arguments": {}, "12 arguments in 400 words": {"arguments": 12, "words": 400}}
    shapes["12 arguments in 5,000 words"] = {"arguments": 12, "words": 5000}
    for place, (label, shape) in enumerate(shapes.items()):
        events = [role_event(number, **shape) for number in range(KEYS + 1)]
        session = role_session(Path(folder, f"roles-{place}"), events)
        command = [ADJUDICA, "judge", session.path, "--as", "ann"]
        seconds = keystroke(command, 0, "of{}".format, "\t" * shape.get("arguments", 0))
        _ratio(f"roles, {label}", seconds, baseline, "4x")


def site_keystrokes(folder, baseline):
    """The document has about 110,000 characters."""
    command = [ADJUDICA, "judge", long_curation(Path(folder, "sites"), 600).path, "--as", "ann"]
    seconds = keystroke(command, 0, word)
    _ratio("curation, key to next site", seconds, baseline, "4x")


def live(session, judged):
    """Time a verdict until the dashboard shows it, and a key while that is recomputed."""
    delays, keys = [], []
    with (
        Terminal([ADJUDICA, "review", session.path, "--as", "lead"], (120, 40)) as desk,
        Terminal([ADJUDICA, "judge", session.path, "--as", "ann"]) as judge,
    ):
        desk.wait_for("is right in")
        desk.send("\x1b[C")
        desk.wait_for("Overall precision")
        judge.wait_for(word(judged))
        for number in range(judged, judged + 20, 2):
            desk.settle(0.3)
            pressed = time.perf_counter()
            judge.send("y")
            delays.append(desk.wait_for_bytes(f"{number // 2 + 1:,} of") - pressed)
            judge.send("y")
            time.sleep(0.15)
            pressed = time.perf_counter()
            desk.send("\x1b[C")
            keys.append(desk.wait_for_bytes("Largest") - pressed)
            desk.send("\x1b[D")
            time.sleep(1)
            judge.settle()
    return delays, keys


def late_study(path, judged):
    """Nearly all judged by ann, a tenth by bo too, and some disagreements ruled on."""
    # The key has its cues, as `new events` writes it.
    session = hand_over(event_session(path, ITEMS, ["ann", "bo"], strata=19, cues=()), "bo", "ann")
    items = list(session.items.values())[:judged]
    fill(session, "ann", items)
    fill(session, "bo", items[::10])
    with Review(session, "lead") as review:
        for item in review_queue(review.study)[:100]:
            review.rule(review.study.outcome(item), Verdict("incorrect"), 5)
    return session


def actor_search():
    """The slowest letter of some names typed against a dictionary of the paper's size."""
    chance = random.Random(1)
    words = ["".join(chance.choices("aeioubdklmnrst", k=7)).title() for _ in range(2 * ACTORS)]
    names = sorted(map(" ".join, zip(words[::2], words[1::2], strict=True)))
    lookup = Lookup(names)
    typed = [name[:end] for name in chance.sample(names, 10) for end in range(1, len(name))]
    return max(min(repeat(partial(lookup.find, query), number=1, repeat=3)) for query in typed)


def _ratio(label, seconds, baseline, target):
    show(
        f"{label} ({seconds * 1000:,.0f}/{baseline * 1000:.1f} ms)",
        f"{seconds / baseline:.1f}x",
        target,
    )


def main():
    # An installed package has its bytecode, and start-up depends on it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with TemporaryDirectory() as folder:
        fresh, worn = (event_session(Path(folder, name), ITEMS, strata=19) for name in "ab")
        judged = ITEMS - 2 * KEYS
        done = late_study(Path(folder, "c"), judged)
        fill(worn, "ann", list(worn.items.values())[:judged], times=11)
        judge = {s: [ADJUDICA, "judge", s.path, "--as", "ann"] for s in (fresh, worn, done)}
        review = [ADJUDICA, "review", done.path, "--as", "lead"]
        beside_bare(f"first item of {ITEMS:,}", lambda: start_up(judge[fresh], marker(0)), "2.5x")
        beside_bare("the same, nearly all judged", lambda: start_up(judge[done], marker(judged)))
        beside_bare("dashboard, with counts", lambda: start_up(review, "to rule on"), "5x")
        beside_bare("dashboard, with every estimate", lambda: start_up(review, "is right in"))
        beside_bare("full report", lambda: run([ADJUDICA, "report", done.path]).seconds, "5x")
        pressed = keystroke(BARE_COMMAND, 0)
        _ratio("key to next item", keystroke(judge[fresh], 0), pressed, "4x")
        late = keystroke(judge[worn], judged)
        _ratio(f"the same with {judged * 11:,} decisions", late, pressed, "no slower")
        role_keystrokes(folder, pressed)
        site_keystrokes(folder, pressed)
        delays, keys = live(done, judged)
        show("verdict to the dashboard's estimates, slowest", f"{max(delays):.2f} s", "under 1 s")
        _ratio("dashboard key while it recomputes, 9 in 10", quantiles(keys, n=10)[-1], pressed, "")
        every_task(folder)
        _ratio(f"search of {ACTORS:,} actors, slowest letter", actor_search(), pressed, "")


if __name__ == "__main__":
    main()
