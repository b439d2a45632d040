"""A curator of events, in a real pseudo-terminal."""

import pytest

import adjudica
from adjudica.session.study import load_study
from adjudica.tasks.curation.scores import corpus_of
from adjudica.tasks.kinds import open_session
from tests.core.tasks.curation.coded import ACCUSE, SHELL, SHELL_ALL, SPEAK, TEXTS
from tests.support.terminal import ADJUDICA, Terminal

pytestmark = pytest.mark.usefixtures("cli")
AGREED = ("112", "He", "the rebels", "Tilo")
PORT, THE_PORT = (("194", "The rebels", words) for words in ("port", "the port"))


def opened(one=(ACCUSE, SHELL), two=(ACCUSE, SHELL_ALL), **options):
    rows = {
        name: [{"doc_id": "d", "text": TEXTS["port"], "events": events}]
        for name, events in {"secret-one": one, "secret-two": two}.items()
    }
    adjudica.new_curation("s", annotators=rows, judges=["kim"], seed=1, **options)
    terminal = Terminal([ADJUDICA, "judge", "s", "--as", "kim"])
    terminal.wait_for("^^^")
    return terminal


def press(terminal, keys, then):
    terminal.send(keys)
    terminal.wait_for(then)


def gold():
    events = (
        entry.annotation.event for entry in corpus_of(load_study(open_session("s"))).gold["d"]
    )
    return sorted((event.type, *(part.text for part in event.parts)) for event in events)


def digit(version):
    return str(adjudica.export("s", "items")[-1]["versions"].index(version) + 1)


def test_versions_show_their_type_and_roles_and_no_name():
    with opened(one=(SPEAK, SHELL), two=(SHELL_ALL,)) as terminal:
        terminal.wait_for("051 Praise or endorse")
        terminal.wait_for("no event")
        press(terminal, "y", "source The rebels   target the port")
        press(terminal, digit([SHELL]), "All done")
    assert b"secret" not in terminal.output
    assert gold() == [("051", "President Voss", "Tilo"), PORT]


def test_an_edit_starts_from_every_version_and_a_digit_narrows_it():
    with opened() as terminal:
        press(terminal, "e", "Enter saves 2 events here")
        press(terminal, digit([SHELL_ALL]), "Enter saves 1 event here")
        press(terminal, "e#190\r\r", "Listed as event")
        assert gold() == [AGREED]
        press(terminal, "\r", "All done")
        assert gold() == [AGREED, ("190", *THE_PORT[1:])]
        press(terminal, "u", "Undone")
    assert gold() == [AGREED]


def test_an_agreed_event_is_dropped_with_the_site_s_verdict():
    with opened() as terminal:
        press(terminal, "e", "Enter saves 2 events here")
        terminal.wait_for("3 events · at this site: 2, 3")
        press(terminal, "\x1b[Dx", "and 1 other change")
        press(terminal, "\r", "All done")
    assert gold() == [PORT, THE_PORT]


def test_the_document_s_gold_is_changed_or_left_alone():
    with opened() as terminal:
        press(terminal, "d", "The gold so far")
        press(terminal, "\tx", "NOT SAVED")
        press(terminal, "\x1b", "^^^")
        assert gold() == [AGREED]
        press(terminal, "d", "The gold so far")
        press(terminal, "\te#111\r\r", "NOT SAVED")
        press(terminal, "\r", "Saved.")
    assert gold() == [("111", *AGREED[1:])]
    assert [row["basis"] for row in adjudica.export("s", "gold")] == ["added"]


def test_a_practice_site_is_edited_without_its_document(tmp_path, monkeypatch):
    with opened() as terminal:
        press(terminal, digit([SHELL]), "All done")
    adjudica.export("s", "training", output=tmp_path / "examples.jsonl")
    (tmp_path / "next").mkdir()
    monkeypatch.chdir(tmp_path / "next")
    with opened(one=(SPEAK,), two=(), training=tmp_path / "examples.jsonl") as terminal:
        terminal.wait_for("PRACTICE")
        press(terminal, "e", "Enter saves 2 events here")
        press(terminal, "\r", "0 of 1 answer agreed")
