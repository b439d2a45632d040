"""Keys that nobody meant, in a real pseudo-terminal and with the usual key gap."""

import os
import signal
import sys

import pytest

from adjudica.model.event import Argument, Event
from adjudica.model.span import Span
from adjudica.session.ledger import Ledger
from adjudica.session.records import PracticeAnswer, Ruling, SignOff
from tests.core.session.test_practice import training_file
from tests.core.session.work import judge, verdicts
from tests.support.sessions import event_session, long_curation, role_event, role_session, word
from tests.support.terminal import ADJUDICA, Terminal
from tests.tui.test_judge import answers

pytestmark = pytest.mark.usefixtures("cli")
USUAL = {"ADJUDICA_KEY_GAP": ""}
NOTICE, PAUSE = "Too fast", 0.4
LINE = "y may find a quick, sunny day in 2013 gone by noon\r"
SESSIONS = {
    "events": lambda path: event_session(path, 40),
    "roles": lambda path: role_session(path, [role_event(n, 3) for n in range(40)]),
    "curation": lambda path: long_curation(path, 40),
}
SLOW_DISK = """
import os, time
os.fsync = lambda descriptor: time.sleep(0.4)
from adjudica_tui.cli import main
main()
"""
STALLING = """
import ctypes, signal
# A call through PyDLL keeps the interpreter's lock, so no thread runs.
signal.signal(signal.SIGUSR1, lambda *_: ctypes.PyDLL(None).usleep(900_000))
from adjudica_tui.cli import main
main()
"""


@pytest.fixture
def session(tmp_path):
    return SESSIONS["events"](tmp_path / "s")


def opened(session, ready=None, role=("judge", "ann"), program=(ADJUDICA,), env=USUAL, **options):
    terminal = Terminal([*program, role[0], session.path, "--as", role[1]], env=env, **options)
    terminal.wait_for(ready or word(0))
    terminal.settle(PAUSE)
    return terminal


def leave(terminal):
    """Once every key so far has been handled."""
    terminal.settle(PAUSE)
    terminal.send("\x03")
    assert terminal.finish() == 0


def records(session, kind=object):
    return [record for record in Ledger(session).records.values() if isinstance(record, kind)]


@pytest.mark.parametrize(("task", "delay"), [("events", 0.25), ("roles", 0.5), ("curation", 0.66)])
def test_a_held_key_or_a_paste_saves_two_at_most_and_says_so(tmp_path, task, delay):
    session = SESSIONS[task](tmp_path / "s")
    with opened(session) as terminal:
        terminal.send(f"\x1b[200~{LINE}\x1b[201~")
        terminal.wait_for("A paste is ignored")
        assert not records(session)
        terminal.type([LINE * 3], PAUSE)
        terminal.wait_for(NOTICE)
        terminal.settle(1)
        assert len(records(session)) == 1
        terminal.hold("n", 2, delay)
        terminal.wait_for(NOTICE)
        leave(terminal)
    assert len(records(session)) in (2, 3)


def test_a_held_undo_takes_back_two_at_most(session):
    judge(session, "ann", "y" * 30)
    with opened(session, word(30)) as terminal:
        terminal.hold("u", 2)
        terminal.wait_for(NOTICE)
        leave(terminal)
    assert len(verdicts(session)) in (28, 29)


def test_a_slow_disk_neither_drops_a_key_nor_lets_a_held_one_through(session):
    with opened(session, program=(sys.executable, "-c", SLOW_DISK)) as terminal:
        terminal.type("yyng" * 2, 0.25)
        terminal.wait_for(word(8))
        terminal.hold("y", 2)
        leave(terminal)
    assert len(verdicts(session)) in (9, 10)


def test_nor_does_a_machine_that_stalls(session):
    def stalled(keys, pause):
        os.kill(terminal.process.pid, signal.SIGUSR1)
        terminal.type(keys, pause)

    with opened(session, program=(sys.executable, "-c", STALLING)) as terminal:
        terminal.type("yy", 0.25)
        stalled("yynn", 0.25)
        terminal.type("gg", 0.25)
        terminal.wait_for(word(8))
        terminal.hold("y", 0.8)
        for _ in range(2):
            stalled("y" * 33, 1 / 30)
        leave(terminal)
    assert len(verdicts(session)) in (9, 10)


@pytest.mark.parametrize("start", ["can", "once", "do", "so", "icy"])
def test_a_paste_that_opens_a_dialog_saves_nothing_and_says_so(session, start):
    with opened(session) as terminal:
        terminal.send(f"{start} {LINE}{LINE}")
        terminal.wait_for("pasted")
        leave(terminal)
    assert not records(session)


def test_the_enter_that_confirms_digits_or_a_search_is_exempt(tmp_path, session):
    roles = SESSIONS["roles"](tmp_path / "roles")
    with opened(roles) as terminal:
        terminal.type(["13\r", "2\r1\r3\r"], PAUSE)
        leave(terminal)
    assert [answer.wrong_arguments for answer in answers(roles, 3)] == [(1, 3), (2,), None]
    with opened(session) as terminal:
        terminal.type(["spessim\r", "c", "Odd Case\r"], PAUSE)
        leave(terminal)
    first, second = answers(session, 2)
    assert (first.subcode, second.note) == ("012", "Odd Case")


def test_the_editor_takes_quick_jump_labels_but_no_quick_save_or_undo(tmp_path):
    session = long_curation(tmp_path / "s", 9)
    with opened(session) as terminal:
        terminal.type(["y", "y", "y", "e", "aas\r", "\r\r"], PAUSE)
        terminal.wait_for(NOTICE)
        terminal.wait_for("other change")
        assert len(records(session)) == 3
        terminal.type(["\x1b", "d"], PAUSE)
        terminal.hold("u", 1.5)
        leave(terminal)
    assert len(Ledger(session).decided_by("ann")) in (1, 2)


def test_practice_sign_off_and_rulings(tmp_path):
    training = training_file(tmp_path, 5)
    session = event_session(tmp_path / "s", 9, ["ann", "bo"], double=1, training=training)
    with opened(session, "PRACTICE") as terminal:
        terminal.send("y\r" * 9)
        terminal.wait_for(NOTICE)
        leave(terminal)
    judge(session, "ann", "y" * 9)
    judge(session, "bo", "n" * 9)
    with opened(session, "9 to rule on", ("review", "lead")) as terminal:
        terminal.send("at\r")
        terminal.wait_for(NOTICE)
        terminal.type(["\x1b", "r"], PAUSE)
        terminal.wait_for(word(0))
        terminal.hold("y", 2)
        terminal.wait_for(NOTICE)
        leave(terminal)
    assert (len(records(session, PracticeAnswer)), records(session, SignOff)) == (1, [])
    assert len(records(session, Ruling)) in (1, 2)


def test_a_capital_acts_as_its_small_letter_also_where_shift_is_a_key(session):
    shift_and_g = "\x1b[57441;2u\x1b[103;2;71u"
    with opened(session) as terminal:
        terminal.type(["Y", "Y", "U", "N", shift_and_g, "Q"], PAUSE)
        assert terminal.finish() == 0
    assert list(verdicts(session).values()) == ["correct", "incorrect", "garbled"]


def test_the_gap_is_a_setting(cli, session, tmp_path, monkeypatch):
    (folder := tmp_path / "config" / "adjudica").mkdir(parents=True)
    (folder / "config.toml").write_text("key_gap = 0\n")
    with opened(session) as terminal:
        terminal.send("yyyy")
        terminal.wait_for(word(4))
    monkeypatch.setenv("ADJUDICA_KEY_GAP", "0.15")
    assert "whole milliseconds" in cli("judge", session.path, "--as", "ann", expect=1).err


@pytest.mark.parametrize("opener", ["", "s"])
def test_no_key_acts_behind_the_notice_to_enlarge(session, opener):
    judge(session, "ann", "y")
    with opened(session, word(1), env={}) as terminal:
        terminal.type([opener], PAUSE)
        terminal.resize(40, 15)
        terminal.wait_for("Enlarge the window")
        terminal.send("\rufylcnote\r")
        leave(terminal)
    assert len(records(session)) == 1


def test_the_smallest_window_shows_the_sentence_and_wants_its_marks_in_sight(tmp_path):
    session = event_session(tmp_path / "s", 3, texts=[f"{word(0)} {'and so on ' * 90}at last."])
    with opened(session, size=(50, 16), env={}) as terminal:
        terminal.send("\x1b[B" * 20)
        terminal.wait_for("at last.")
        terminal.send("y")
        terminal.wait_for("Not yet")
        terminal.wait_for(word(0))
        assert not records(session)
        terminal.send("y")
        terminal.wait_for(word(1))


@pytest.mark.parametrize("keys", ["y", "\r"])
def test_a_verdict_key_leads_through_arguments_that_lie_far_apart(tmp_path, keys):
    text = ("and so on " * 300).join(["Ann ", "Bob ", "Cyd"])
    offsets = [(name, text.index(name)) for name in ("Ann", "Bob", "Cyd")]
    event = Event("Attack", tuple(Argument("Target", n, Span(((a, a + 3),))) for n, a in offsets))
    session = role_session(tmp_path / "s", [(text, event)])
    with opened(session, "[1:Ann]", size=(50, 16), env={}) as terminal:
        terminal.send("2" if keys == "\r" else "")
        for mark in ("[2:Bob]", "[3:Cyd]"):
            terminal.send(keys)
            terminal.wait_for(mark)
            assert not records(session)
        terminal.send(keys)
        terminal.wait_for("All done")


def test_the_process_ends_with_its_terminal_where_the_signal_is_ignored(session):
    with opened(session, program=("sh", "-c", 'trap "" HUP; exec "$0" "$@"', ADJUDICA)) as terminal:
        terminal.send("y")
        terminal.wait_for(word(1))
        terminal.hang_up()
        terminal.process.wait(30)
    judge(session, "ann", "n")
    assert list(verdicts(session).values()) == ["correct", "incorrect"]
