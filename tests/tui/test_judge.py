"""The judge's screen, in a real pseudo-terminal."""

import json
import re
import resource
import sys

import pytest
from textual.content import Content

from adjudica.session.ledger import Ledger
from adjudica.tasks.events.kind import Verdict
from adjudica_tui.views.view import labelled_rows
from adjudica_tui.widgets.panels import hanging_indent
from tests.core.session.test_practice import training_file
from tests.core.session.work import judge, verdicts
from tests.support.sessions import event_session, word
from tests.support.terminal import ADJUDICA, Terminal

pytestmark = pytest.mark.usefixtures("cli")
LEFT, RIGHT = "\x1b[D", "\x1b[C"


@pytest.fixture
def session(tmp_path):
    return event_session(tmp_path / "s", 40, ["ann", "zelda"], double=1)


def judging(session, name="ann", **options):
    return Terminal([ADJUDICA, "judge", session.path, "--as", name], **options)


def answers(session, count):
    ledger = Ledger(session)
    return [ledger.answer(f"i{number}", "ann") for number in range(count)]


def test_a_burst_of_30_keys_decides_30_items_and_work_resumes(session):
    with judging(session) as terminal:
        terminal.wait_for(word(0))
        terminal.send("yng" * 10 + "qyyy")
        assert terminal.finish() == 0
    expected = ["correct", "incorrect", "garbled"] * 10 + [None]
    assert [answer.verdict for answer in answers(session, 31)] == expected
    with judging(session) as terminal:
        terminal.wait_for(word(30))


def test_every_key_even_when_typed_ahead(session):
    keys = ["1", "2", "3", "4", "a", "spessim\t\r", "cyes, no? [/b]x\x7f\rfn", "l", "nuy", "?q"]
    with judging(session) as terminal:
        terminal.wait_for(word(0))
        terminal.send("".join(keys) + LEFT + "g" + "q")
        terminal.finish()
    assert answers(session, 10) == [
        *(Verdict("incorrect", reason=why) for why in ("code", "source", "target", "modality")),
        Verdict("correct", "010", False),
        Verdict("correct", "012", False),
        Verdict("incorrect", note="yes, no? [/b]", flagged=True),
        Verdict(),
        Verdict("garbled"),
        Verdict(),
    ]


def test_markup_escapes_and_wide_characters_show_as_text(tmp_path):
    text = "They [sic] said [/b] [Reuters] \x1b[2J\x1b]0;title\x07 😀 東京 end"
    with judging(event_session(tmp_path / "s", 1, texts=[text])) as terminal:
        terminal.wait_for("They [sic] said [/b] [Reuters] ␛[2J␛]0;title␇ 😀 東京 end")
        assert b"\x1b]0;title" not in terminal.output


WATCHED = """
import atexit, json, sys
from pathlib import Path

opened = []
sys.addaudithook(lambda event, details: event == "open" and opened.append(str(details[0])))
atexit.register(lambda: Path("seen.json").write_text(json.dumps([opened, list(sys.modules)])))
from adjudica_tui.cli import main
main()
"""


def test_judging_neither_shows_nor_opens_the_key_and_needs_no_heavy_library(session, tmp_path):
    judge(session, "zelda", "y" * 5)
    command = [sys.executable, "-c", WATCHED, "judge", session.path, "--as", "ann"]
    with Terminal(command, (160, 50)) as terminal:
        terminal.wait_for(word(0))
        terminal.send("y?")
        terminal.wait_for("leave this item for later")
        terminal.send("qdq")
        terminal.finish()
    opened, modules = json.loads((tmp_path / "seen.json").read_text())
    files = [path for path in session.path.rglob("*") if str(path) in opened and path.is_file()]
    assert {"items.json", "judge-ann.jsonl"} <= {path.name for path in files}
    assert not any("key" in path.parts or "zelda" in path.name for path in files)
    for secret in (b"secret-", str(session.seed).encode()):
        assert not any(secret in path.read_bytes() for path in files)
    for secret in (b"secret-", b"hidden-doc", b"zelda"):
        assert secret not in terminal.output
    assert not {"spacy", "numpy", "scipy", "duckdb"} & set(modules)


def test_a_second_process_for_one_judge_is_refused(session):
    with judging(session) as first, judging(session, "zelda") as other:
        first.wait_for(word(0))
        other.wait_for(word(0))
        with judging(session) as second:
            assert second.finish() == 1
            assert "ann is already at work" in second.text


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")
def test_a_full_disk_shows_an_error_and_does_not_advance(session):
    with judging(session) as terminal:
        terminal.wait_for(word(0))
        terminal.send("y")
        terminal.wait_for(word(1))
        room = (session.journals / "judge-ann.jsonl").stat().st_size + 50
        resource.prlimit(terminal.process.pid, resource.RLIMIT_FSIZE, (room, -1))
        terminal.send("n")
        terminal.wait_for("Not saved.")
        assert word(1) in terminal.text
        assert len(verdicts(session)) == 1
        resource.prlimit(terminal.process.pid, resource.RLIMIT_FSIZE, (-1, -1))
        terminal.send("g")
        terminal.wait_for(word(2))
    assert list(verdicts(session).values()) == ["correct", "garbled"]


def test_a_dropped_terminal_ends_the_process_and_loses_nothing(session):
    with judging(session) as terminal:
        terminal.wait_for(word(0))
        terminal.send("yn")
        terminal.wait_for(word(2))
        terminal.hang_up()
        terminal.process.wait(30)
    judge(session, "ann", "g")
    assert list(verdicts(session).values()) == ["correct", "incorrect", "garbled"]


def test_a_tiny_window_takes_no_verdict_until_it_grows(session):
    with judging(session, size=(40, 6)) as terminal:
        terminal.wait_for("Enlarge the window")
        terminal.send("y")
        terminal.settle(0.5)
        terminal.resize(80, 24)
        terminal.wait_for(word(0))
    assert verdicts(session) == {}


def test_keys_can_be_remapped_and_no_color_is_obeyed(session, tmp_path):
    (folder := tmp_path / "config" / "adjudica").mkdir(parents=True)
    (folder / "config.toml").write_text('theme = "light"\n[keys]\nyes = "j"\n')
    with judging(session, env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("j correct")
        terminal.send("yjq")
        terminal.finish()
    assert len(verdicts(session)) == 1
    shades = {int(shade) for shade in re.findall(rb"[34]8;5;(\d+)", terminal.output)}
    assert shades <= {16, *range(231, 256)}, "only black, white and greys"


def test_two_actions_cannot_share_a_key(cli, session, tmp_path):
    (folder := tmp_path / "config" / "adjudica").mkdir(parents=True)
    (folder / "config.toml").write_text('[keys]\nyes = "n"\n')
    assert "yes and no share" in cli("judge", session.path, "--as", "ann", expect=1).err


def test_practice_gives_feedback_and_cannot_spill_onto_real_items(tmp_path):
    session = event_session(tmp_path / "s", 3, training=training_file(tmp_path, 1))
    with judging(session) as terminal:
        terminal.wait_for("PRACTICE")
        terminal.send("n")
        terminal.wait_for("0 of 1 answer agreed")
        terminal.send("\ryyyy\r")
        terminal.wait_for(word(0))
    assert verdicts(session) == {}


def test_the_home_screen_opens_the_demo():
    with Terminal([ADJUDICA]) as terminal:
        terminal.wait_for("Try judging events")
        terminal.send("\r")
        terminal.wait_for("All of this text is made up")
        terminal.send("yq")
        assert terminal.finish() == 0
    with Terminal([ADJUDICA]) as terminal:
        terminal.wait_for("64/64 judged")
        terminal.send("\r")
        terminal.wait_for("Judge as you")
        terminal.send("\r")
        terminal.wait_for("1/64")


def test_a_long_claim_wraps_under_its_own_text():
    claim = labelled_rows({"Source": Content("one two three four"), "Event": Content("five")})
    assert hanging_indent(claim, 18).plain == "Source  one two\n        three four\nEvent   five"
