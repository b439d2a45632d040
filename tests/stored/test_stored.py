"""Sessions of format 1 open whole, and work on them goes on."""

import json
import shutil
from pathlib import Path

import pytest

import adjudica
from adjudica.session.judging.desk import Desk
from adjudica.session.records import Answer
from adjudica.tasks.kinds import open_session

HEADLINES = {
    "events": lambda report: {n: s["precision"]["value"] for n, s in report["systems"].items()},
    "spans": lambda report: report["pairs"],
    "actors": lambda report: report["proposal_correct"]["value"],
}


@pytest.fixture(autouse=True)
def stored(cli, tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("kind", HEADLINES)
def test_a_session_opens_whole(cli, kind):
    expected = json.loads(Path("expected.json").read_text(encoding="utf-8"))[kind]
    assert "is sound" in cli("check", kind).out
    report = adjudica.report(kind)
    assert HEADLINES[kind](report) == pytest.approx(expected["headline"])
    assert report["agreement"]["percent"]["value"] == pytest.approx(expected["agreement"])
    for table in ("items", "history"):
        assert len(adjudica.export(kind, table)) == expected[table]
    for row, stored in zip(adjudica.export(kind, "decisions"), expected["decisions"], strict=True):
        assert row.items() >= stored.items()


def test_a_packet_is_finished_and_merged(cli):
    with Desk(open_session(Path("packet")), "bo") as desk:
        assert desk.left == 2
        desk.decide(Answer("match"), 5)
    assert "Merged 1 new record." in cli("merge", "spans", "packet").out


def test_a_top_up_draws_the_same_events_again(cli):
    before = {row["item"] for row in adjudica.export("events", "items")}
    cli("extend", "events", "--per-code", "all")
    assert before < {row["item"] for row in adjudica.export("events", "items")}
