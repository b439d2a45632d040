"""Events with roles and curation, as format 2 wrote them."""

import json
import shutil
from pathlib import Path

import pytest

import adjudica
from adjudica.session.judging.desk import Desk
from adjudica.tasks.curation.kind import CurationAnswer
from adjudica.tasks.kinds import open_session

PRECISIONS = ("precision", "event_precision", "argument_precision")


@pytest.fixture(autouse=True)
def expected(cli, tmp_path):
    shutil.copytree(Path(__file__).with_name("format-2"), tmp_path, dirs_exist_ok=True)
    return json.loads(Path("expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("session", ["roles", "unmatched", "curation"])
def test_a_session_opens_whole(cli, expected, session):
    assert "is sound" in cli("check", session).out
    for table, rows in expected[session].items():
        cli("export", session, table, "-o", "rows.jsonl")
        lines = Path("rows.jsonl").read_text(encoding="utf-8").splitlines()
        for line, stored in zip(lines, rows, strict=True):
            assert json.loads(line).items() >= stored.items()


def test_scores_stay(expected):
    systems, corrected = adjudica.report("roles")["systems"], adjudica.report("unmatched")
    for name, values in expected["precision"].items():
        assert [systems[name][each]["value"] for each in PRECISIONS] == pytest.approx(values)
        argument = corrected["corrected"]["systems"][name]["argument"]
        assert argument["corrected"]["value"] == pytest.approx(expected["corrected"][name])


def test_a_top_up_finds_the_same_events_again(cli, expected):
    cli("extend", "roles", "--per-code", "all")
    items = adjudica.export("roles", "items")
    assert {row["item"]: row["judges"] for row in items} == expected["topped_up"]


def test_the_corpus_is_written_from_the_session_s_own_copies(cli):
    shutil.rmtree("inputs")
    cli("export", "curation", "corpus", "-o", "gold")
    lines = Path("gold/news.ann").read_text().splitlines()
    assert {"T1\tPER 5 9\tVoss", "T2\tORG 14 18\tTilo", "R1\tMeets Arg1:T1 Arg2:T2"} <= {*lines}


def test_a_curator_s_packet_is_taken_up_again(cli):
    with Desk(open_session(Path("packet")), "bo") as desk:
        assert desk.left == 3
        desk.decide(CurationAnswer("none"), 5)
    assert "Merged 1 new record." in cli("merge", "curation", "packet").out
