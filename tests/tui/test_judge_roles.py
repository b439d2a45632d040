"""Judging and ruling on events with roles, in a real pseudo-terminal."""

import resource
import sys

import pytest
from msgspec.structs import replace

from adjudica.io.tables.rows import write_table
from adjudica.model.event import Argument, Event
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.study import load_study
from adjudica.tasks.events.kind import Verdict
from adjudica.tasks.results import export_table
from tests.support.sessions import role_event, role_session, word
from tests.support.terminal import ADJUDICA, Terminal
from tests.tui.test_judge import LEFT, RIGHT, answers, judging

pytestmark = pytest.mark.usefixtures("cli")
YES, NO, NOTHING = Verdict("correct"), Verdict("incorrect"), Verdict()
ESCAPE = "\x1b"


def wrong(*numbers):
    return Verdict("incorrect", wrong_arguments=numbers)


@pytest.fixture
def session(tmp_path):
    return role_session(tmp_path / "s", [role_event(n, 3) for n in range(30)], ["ann", "bo"], 1)


def typed(session, keys):
    with judging(session) as terminal:
        terminal.wait_for("«shelled»")
        terminal.send(keys + "q")
        assert terminal.finish() == 0
    return terminal


def test_a_burst_stays_in_order(session):
    terminal = typed(session, "y31\rn2\r\rg1217\r" * 4)
    expected = [YES, wrong(1, 3), NO, wrong(2), Verdict("garbled"), wrong(2)] * 4
    assert answers(session, 25) == [*expected, NOTHING]
    assert b"secret-" not in terminal.output


def test_unsaved_marks_hold_their_item_through_verdicts_moves_and_dialogs(session):
    typed(session, f"y1yngl{LEFT}{RIGHT}\x12c2 is fine\ree?q3\r2uy")
    assert answers(session, 4) == [YES, replace(wrong(1, 3), note="2 is fine"), YES, NOTHING]


def test_escape_clears_even_within_a_burst(session):
    typed(session, f"1{ESCAPE}2\r3{ESCAPE}y")
    assert answers(session, 3) == [wrong(2), YES, NOTHING]


def test_going_back_shows_the_saved_marks_and_can_change_them(session):
    with judging(session) as terminal:
        terminal.wait_for("[2:the party2of0]")
        terminal.send("13\r")
        terminal.wait_for(word(1))
        terminal.settle(0.3)
        assert "✗" not in terminal.text
        terminal.send(LEFT + "1")
        terminal.wait_for("Marked wrong: 3.")
        terminal.send(ESCAPE)
        terminal.wait_for("✗ 1 Attacker")
        terminal.send("2\rq")
        terminal.finish()
    assert answers(session, 2) == [wrong(1, 2, 3), NOTHING]


def test_twelve_arguments_take_two_digits_and_all_fit(tmp_path):
    session = role_session(tmp_path / "s", [role_event(n, 12, 400) for n in range(3)])
    with judging(session) as terminal:
        terminal.wait_for("off the screen")
        assert all(
            f" {n:02} " in terminal.text and f"party{n}of0" in terminal.text for n in range(1, 13)
        )
        assert "[12:" not in terminal.text
        for _ in range(6):
            terminal.send("\t")
            terminal.settle(0.1)
        assert b"[12:" in terminal.output
        terminal.send("1\ry2" + "01\r" + "\t" * 6 + "3\r13\r10\rq")
        terminal.finish()
    assert answers(session, 3) == [wrong(1, 12), wrong(10), NOTHING]


def test_a_document_opens_at_its_first_argument(tmp_path):
    text, event = role_event(0, 2, 3000)
    with judging(role_session(tmp_path / "s", [(text, replace(event, trigger=None))])) as terminal:
        terminal.wait_for("↓ off the screen: 2")
        assert "[1:the" in terminal.text
        terminal.send("\t")
        terminal.wait_for("↑ off the screen: 1")
        terminal.wait_for("[2:the")


def test_markup_and_escapes_in_a_claim_show_as_text(tmp_path):
    event = Event("[/b]", (Argument("[red]\x1b]0;role\x07", "[sic] \x1b[2J"),))
    with judging(role_session(tmp_path / "s", [("Text [Reuters]", event)])) as terminal:
        terminal.wait_for("[red]␛]0;role␇  [sic] ␛[2J (not in the text)")
        terminal.send("1\r")
        terminal.wait_for("Saved: wrong 1 [red]␛")
        assert b"\x1b]0;role" not in terminal.output


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")
def test_a_failed_save_keeps_the_marks_on_their_item(session):
    with judging(session) as terminal:
        terminal.wait_for(word(0))
        terminal.send("y")
        terminal.wait_for(word(1))
        room = (session.journals / "judge-ann.jsonl").stat().st_size + 50
        resource.prlimit(terminal.process.pid, resource.RLIMIT_FSIZE, (room, -1))
        terminal.send("2\r")
        terminal.wait_for("Not saved.")
        terminal.wait_for("✗ 2 Target")
        resource.prlimit(terminal.process.pid, resource.RLIMIT_FSIZE, (-1, -1))
        terminal.send("y\r\rq")
        terminal.finish()
    assert answers(session, 3) == [YES, wrong(2), NOTHING]


def test_keys_that_a_user_chose_come_first(tmp_path):
    session = role_session(tmp_path / "s", [role_event(n, 5) for n in range(5)])
    (folder := tmp_path / "config" / "adjudica").mkdir(parents=True)
    keys = 'yes = "1"\nno = "5"\ngarbled = "e"\nwrong_code = "&"\nwrong_source = "k"\n'
    (folder / "config.toml").write_text(f"[keys]\n{keys}")
    typed(session, "15e&k\x1bOP\r2\r")
    assert answers(session, 5) == [YES, NO, Verdict("garbled"), wrong(1, 2, 5), wrong(2)]


def test_two_keys_can_change_places(session, tmp_path):
    (folder := tmp_path / "config" / "adjudica").mkdir(parents=True)
    (folder / "config.toml").write_text('[keys]\nyes = "n"\nno = "y"\ndigit_1 = "z"\n')
    typed(session, "ynz\r")
    assert answers(session, 3) == [NO, YES, wrong(1)]


def test_practice_marks_cannot_spill_onto_a_real_item(tmp_path):
    earlier = role_session(tmp_path / "earlier", [role_event(99, 3)])
    store_decisions(earlier, [("i0", "ann", wrong(2))])
    table = export_table(earlier, "training")
    write_table(training := tmp_path / "training.jsonl", table.columns, table.rows)
    session = role_session(tmp_path / "s", [role_event(0, 3)], training=training)
    with judging(session) as terminal:
        terminal.wait_for("PRACTICE")
        terminal.send("1\r")
        terminal.wait_for("You said wrong 1 Attacker")
        terminal.wait_for("✗ 2 Target")
        terminal.send("\r2\r3\r\r")
        terminal.wait_for("Nothing is marked")
        terminal.wait_for(word(0))
    assert answers(session, 1) == [NOTHING]


def test_a_supervisor_rules_by_digits_and_the_judge_reads_it(session):
    store_decisions(session, [(f"i{n}", "ann", wrong(1)) for n in range(30)])
    store_decisions(session, [("i0", "bo", wrong(2)), ("i1", "bo", YES)])
    with Terminal([ADJUDICA, "review", session.path, "--as", "lead"]) as desk:
        desk.wait_for("2 to rule on")
        desk.send("r")
        desk.wait_for("bo: wrong 2 Target")
        desk.send(f"2q/{RIGHT}3\r1{ESCAPE}")
        desk.wait_for("Marks cleared")
        desk.send("y/party2of7")
        desk.wait_for("> Attack «shelled» · Attacker: the party1of7 · Target")
        desk.send("\r1\r")
        desk.wait_for("Ruled: wrong 1 Attacker")
    rulings = {
        name: outcome.ruling
        for name, outcome in load_study(session).outcomes.items()
        if outcome.ruling
    }
    assert rulings == {"i0": wrong(2, 3), "i1": YES, "i7": wrong(1)}
    with judging(session) as terminal:
        terminal.wait_for("All done")
        terminal.send("o")
        terminal.wait_for("Ruling  wrong 2 Target, 3 Instrument")
        assert "[3:the" in terminal.text
