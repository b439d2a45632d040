"""Edits outlive the terminal, and a paste saves nothing, in a real pseudo-terminal."""

from pathlib import Path

import pytest

import adjudica
from tests.support.tasks import TASKS
from tests.support.terminal import ADJUDICA, Terminal

EDITS = {
    "coding": ("a194\raa\r", "source Rebels", "\rd"),
    "curation": ("e1>>", "Enter saves “Rebels s", "\r"),
    "event curation": ("e1e\x1b[C", "source Rebels shelled", "\r\r"),
    "role events": ("1", "✗", "\r"),
    "spans": ("chalf a note", "half a note", "\ry"),
}
"""For each task, the keys of an edit, what shows it, and the keys that then decide the item."""


def opened(**options):
    terminal = Terminal([ADJUDICA, "judge", "s", "--as", "ann"], **options)
    terminal.wait_for("Rebels")
    return terminal


def make(cli, task):
    kind, *inputs = TASKS[task].inputs(Path(), 1)
    cli("new", kind, "s", *inputs, "--judge=ann", "--seed=1")


@pytest.mark.parametrize("task", EDITS)
def test_an_edit_outlives_every_way_out_and_counts_only_once_it_is_saved(cli, task):
    make(cli, task)
    keys, shown, deciding = EDITS[task]
    with opened() as terminal:
        terminal.send(keys)
        terminal.wait_for(shown)
        terminal.settle(0.2)
    with opened() as terminal:
        terminal.wait_for("It is not saved yet", 10)
        terminal.hang_up()
        terminal.process.wait(30)
    with opened() as terminal:
        terminal.wait_for(shown)
        terminal.send("\x03")
        terminal.finish()
        assert b"unfinished edit is kept" in terminal.output
        assert b"Everything is saved" not in terminal.output
    assert not adjudica.export("s", "history")
    with opened() as terminal:
        terminal.send(deciding)
        terminal.wait_for("All done")
        terminal.send("q")
        terminal.finish()
        assert b"Everything is saved. 0 items left." in terminal.output


@pytest.mark.parametrize("task", ["coding", "span coding"])
def test_no_paste_finishes_a_document(cli, task):
    make(cli, task)
    with opened(env={"ADJUDICA_KEY_GAP": "150"}) as terminal:
        for paste in ("do", "Dear all,\rand", "\x1b[200~d\x1b[201~", " d"):
            terminal.type([""], 0.5)
            terminal.type([paste], 0.5)
            assert not adjudica.export("s", "decisions")
        terminal.send("d")
        terminal.wait_for("All done")
