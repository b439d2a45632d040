"""Judging with the mouse alone, in a real pseudo-terminal."""

import pytest

from adjudica.session.ledger import Ledger
from adjudica.tasks.kinds import open_session
from tests.support.kills import new_command
from tests.support.sessions import event_session, role_event, role_session, word
from tests.support.tasks import TASKS
from tests.support.terminal import ADJUDICA, Terminal

pytestmark = pytest.mark.usefixtures("cli")
CLICKS = {
    "CAMEO events": ["s subcode", "tab [", "194"],
    "role events": ["1 Attacker", "confirm"],
    "triples": ["[2:town]   ", "confirm"],
    "spans": ["no match"],
    "actors": ["pick", "Peru", "(no agent)"],
    "curation": ["2  ["],
    "event curation": ["2  19"],
    "coding": ["add an event", "010", "Rebels", "take the words", "enter save", "d done"],
    "span coding": ["Rebels", "a add", "d done"],
}


def judging(session, ready, **options):
    terminal = Terminal([ADJUDICA, "judge", session.path, "--as", "ann"], **options)
    terminal.wait_for(ready)
    return terminal


def click(terminal, text, times=1):
    """Click where a text last stands."""
    terminal.wait_for(text)
    terminal.settle(0.1)
    row, line = [(n, line) for n, line in enumerate(terminal.text.split("\n")) if text in line][-1]
    place = f"\x1b[<0;{line.index(text) + 1};{row + 1}"
    terminal.send(f"{place}M{place}m" * times)


@pytest.mark.parametrize("task", TASKS)
def test_every_task_is_decided_by_clicks(cli, tmp_path, task):
    cli(*new_command(TASKS[task], tmp_path / "s", 1, ["ann"]))
    session = open_session(tmp_path / "s")
    with judging(session, "q quit") as terminal:
        for text in CLICKS[task]:
            click(terminal, text)
        terminal.wait_for("All done")
        click(terminal, "q quit")
        assert terminal.finish() == 0
    assert len(Ledger(session).decided_by("ann")) == 1


def test_a_double_click_decides_one_item_and_moves_by_two(tmp_path):
    session = event_session(tmp_path / "s", 5)
    with judging(session, word(0), size=(110, 24), env={"ADJUDICA_KEY_GAP": ""}) as terminal:
        click(terminal, "n incorrect", times=2)
        terminal.wait_for("A double click counts once")
        terminal.settle(0.6)
        click(terminal, "→", times=2)
        terminal.wait_for(word(3))
    assert Ledger(session).decided_by("ann") == {"i0"}


def test_clicks_follow_remapped_keys_and_numbers_of_two_digits(tmp_path):
    (config := tmp_path / "config/adjudica/config.toml").parent.mkdir(parents=True)
    config.write_text('[keys]\nwrong_code = "j"\nno = "!"\nhelp = "f1"')
    session = role_session(tmp_path / "s", [role_event(0, 12), role_event(1, 1)])
    with judging(session, word(0), size=(100, 40)) as terminal:
        for text in ("f1 help", "close", "party11of0  ", "confirm"):
            click(terminal, text)
        terminal.wait_for(word(1))
        click(terminal, "no such event")
        terminal.wait_for("All done")
    answers = [Ledger(session).answer(item, "ann") for item in ("i0", "i1")]
    assert [(a.verdict, a.wrong_arguments) for a in answers] == [
        ("incorrect", (11,)),
        ("incorrect", None),
    ]
