"""Code PLOVER's sample sentences in a pseudo-terminal, count the keys, and time them.

python -m benchmarks.coding [--sentences N]

The coder knows the answer, and reads every tag and list from the screen. The sentences have
PLOVER's types, so under CAMEO each gets a random subcode of its type.
"""

import argparse
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.measure import show
from benchmarks.screens import BARE_COMMAND, marker
from tests.support.coding import (
    ENTER,
    TAB,
    keys_an_event,
    long_document,
    sentences,
)
from tests.support.terminal import ADJUDICA, Terminal


def keystrokes(folder, rounds=30):
    """The median seconds from each sort of key to its answer on the screen.

    The bare app gets a key after each, so that a busy moment on the machine slows both.
    """
    steps = {
        "select the next event": (TAB, "▸"),
        "open the search for a type": ("a", "Which type?"),
        "a letter of the search": ("6", "Cooperate economically"),
        "pick the type, and tag the words": (ENTER, "The source:"),
        "a tag's first letter": ("a", "first word a"),
        "its second": ("d", "Its last word"),
        "take the phrase": (ENTER, "The target:"),
        "save the event": (ENTER, "Saved as event"),
        "undo": ("u", "Undone."),
        "turn the page": (" ", "Town"),
    }
    times, baseline = {name: [] for name in steps}, []
    with (
        Terminal([ADJUDICA, "judge", long_document(folder).path, "--as", "ann"]) as terminal,
        Terminal(BARE_COMMAND) as bare,
    ):
        terminal.wait_for("200 events")
        bare.wait_for(marker(0))
        for _ in range(rounds):
            for name, (key, answer) in steps.items():
                if key == "6":
                    terminal.send("0")
                terminal.settle(0.1)
                times[name].append(_answer_time(terminal, key, answer))
                terminal.settle()
                baseline.append(_answer_time(bare, "y", marker(len(baseline) + 1)))
    return {name: median(seconds) for name, seconds in times.items()}, median(baseline)


def _answer_time(terminal, key, answer):
    pressed = time.perf_counter()
    terminal.send(key)
    return terminal.wait_for_bytes(answer) - pressed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, help="a spread of so many; 0 only times the keys")
    most = parser.parse_args().sentences
    ways = {
        "CAMEO, the subcode by its number": ("cameo", False),
        "CAMEO, the subcode by its words": ("cameo", True),
        "PLOVER, the type by its name": ("plover", True),
    }
    with TemporaryDirectory() as folder:
        times, bare = keystrokes(Path(folder, "long"))
        for name, seconds in times.items():
            show(
                f"{name} ({seconds * 1000:.0f}/{bare * 1000:.1f} ms)",
                f"{seconds / bare:.1f}x",
                "4x",
            )
        for number, (name, way) in enumerate(ways.items() if most != 0 else ()):
            costs = keys_an_event(Path(folder, str(number)), sentences(most), *way)
            cost = f"{median(costs):g} (most {max(costs)})"
            show(f"median keys, {len(costs)} events: {name}", cost, "14")


if __name__ == "__main__":
    main()
