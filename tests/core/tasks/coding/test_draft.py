"""A coder's work in the journal, in packets and in a hand-over."""

import pytest

import adjudica
from adjudica.session.judging.desk import Desk
from adjudica.tasks.coding.draft import CoderDraft
from adjudica.tasks.kinds import open_session
from tests.core.tasks.coding.coders import SEIZING, SHELLING, TEXTS, finish, made
from tests.support.coding import long_document

PORTS = dict.fromkeys("abcdef", TEXTS["port"])


@pytest.fixture
def events(tmp_path):
    session = made(tmp_path / "source")
    finish(session, "ann", port=[SHELLING, SEIZING])
    with Desk(session, "ann") as desk:
        return max((desk.answer_to(name).events for name in session.items), key=len)


def test_the_journal_grows_in_step_with_the_events(tmp_path):
    sessions = (long_document(tmp_path / str(count), events=count) for count in (20, 200))
    few, many = ((each.journals / "judge-ann.jsonl").stat().st_size for each in sessions)
    assert many < 10.5 * few


def test_a_hand_over_leaves_a_half_coded_document_with_its_coder(tmp_path, events):
    session = made(tmp_path / "s", PORTS, double=0)
    with Desk(session, "ann") as desk:
        draft = CoderDraft(desk)
        draft.step(1)
        draft.revise(events, 30)
        begun = draft.item
    with Desk(session, "ann") as desk:
        assert CoderDraft(desk).item == begun
    adjudica.team_hand_over(session.path, giver="ann", taker="bo")
    assert session.latest().items_of("ann") == [begun]
    assert adjudica.export(session.path, "events", judge="ann") == []
    assert adjudica.report(session.path)["coders"]["ann"]["begun"] == 1


def test_pace_counts_a_document_s_every_step_but_no_break(tmp_path, events):
    session = made(tmp_path / "s", PORTS)
    with Desk(session, "ann") as desk:
        draft = CoderDraft(desk)
        for _ in range(5):
            draft.keep_place(21, 200)
            draft.revise(events[:1], 99.5)
            draft.revise(events, 8 * 3600)
            draft.finish(0.5)
        assert desk.pace == 300
    report = adjudica.report(session.path)
    assert report["progress"]["judges"]["ann"]["seconds_left"] == 300
    assert report["rushed_runs"] == []


def test_imported_events_can_be_changed_and_finished_again(tmp_path, events):
    session = made(tmp_path / "s", {"port": TEXTS["port"]})
    finish(session, "ann", port=[SHELLING, SEIZING])
    with Desk(session, "ann") as desk:
        draft = CoderDraft(desk)
        draft.step(-1)
        draft.revise(events[1:], 5)
        draft.finish(1)
        assert adjudica.export(session.path, "events", judge="ann")[0]["events"] == [SEIZING]
        assert draft.undo()
        assert draft.undo()
        assert draft.answer.events == events
        draft.revise([], 5)
    finish(session, "ann", port=[SHELLING])
    assert adjudica.export(session.path, "events", judge="ann")[0]["events"] == [SHELLING]


def test_a_packet_is_blind_and_its_events_join_those_of_another_copy(tmp_path, events):
    session = made(tmp_path / "s", {"port": TEXTS["port"]})
    finish(session, "bo", port=[SEIZING | {"type": "193"}])
    adjudica.pack(session.path, judge="ann", output=tmp_path / "packet")
    assert not any(b'"193"' in f.read_bytes() for f in (tmp_path / "packet/journals").iterdir())
    for copy, event in zip((session, open_session(tmp_path / "packet")), events, strict=True):
        with Desk(copy, "ann") as desk:
            (draft := CoderDraft(desk)).revise([event], 5)
            draft.finish(1)
    adjudica.merge(session.path, tmp_path / "packet")
    assert adjudica.check(session.path)["sound"]
    assert adjudica.export(session.path, "events", judge="ann")[0]["events"] == [SHELLING, SEIZING]


def test_the_demo_has_a_second_coder_to_compare_with(cli):
    assert "The demo is ready" in cli("demo", "coding").out
    simulated = adjudica.report("demo-coding")["coders"]["simulated"]
    assert simulated["documents"] == 12
    assert simulated["marked"] > 20
