"""A session with subcode guidelines of the user's own, with its packet and archive, in format 2."""

import json
import shutil
from pathlib import Path

import pytest

import adjudica
from adjudica.session.judging.desk import Desk
from adjudica.tasks.kinds import open_session

GUIDELINES = {
    "strike": "",
    "riot": "The crowd damages property or hurts someone.",
    "visit": "The source travels to the target’s country.",
    "call": "They speak by telephone.",
}


@pytest.fixture(autouse=True)
def expected(cli, tmp_path):
    stored = Path(__file__).with_name("format-2") / "guidelines"
    shutil.copytree(stored, tmp_path, dirs_exist_ok=True)
    cli("unpack", "study.zip", "./unpacked")
    return json.loads(Path("expected.json").read_text(encoding="utf-8"))


def figures(session):
    report = adjudica.report(session)
    names = ("precision", "estimated_correct", "subcode_correctness")
    return {"agreement": report["agreement"]["percent"]["value"]} | {
        f"{system} {name}": scores[name]["value"]
        for system, scores in report["systems"].items()
        for name in names
    }


@pytest.mark.parametrize("session", ["study", "unpacked", "packet"])
def test_it_is_sound_and_keeps_its_guidelines(session):
    assert json.loads(Path(session, "session.json").read_bytes())["format"] == 2
    assert adjudica.check(session)["sound"]
    ontology = open_session(session).kind.ontology
    guidelines = {code.code: code.guideline for code in ontology.code_list}
    assert {code: guidelines[code] for code in GUIDELINES} == GUIDELINES


@pytest.mark.parametrize("session", ["study", "unpacked"])
def test_it_keeps_its_figures_and_decisions(expected, session):
    assert figures(session) == pytest.approx(expected["unfinished"])
    for row, stored in zip(
        adjudica.export(session, "decisions"), expected["decisions"], strict=True
    ):
        assert row.items() >= stored.items()


@pytest.mark.parametrize("session", ["study", "unpacked"])
def test_the_packet_is_finished_and_merged(expected, session):
    packet = open_session("packet")
    with Desk(packet, "bo") as desk:
        assert desk.left == 2
        for _ in range(2):
            desk.decide(packet.kind.answer_type("incorrect"), 5)
        assert desk.left == 0
    assert adjudica.merge(session, "packet")["records"] == 4
    assert not adjudica.report(session)["provisional"]
    assert figures(session) == pytest.approx(expected["finished"])


@pytest.mark.parametrize("session", ["study", "unpacked"])
def test_a_top_up_gives_the_items_and_judges_that_format_2_gave(cli, expected, session):
    cli("extend", session, "--per-code", "5")
    rows = adjudica.export(session, "items")
    assert [[row["item"], *row["judges"]] for row in rows] == expected["topped_up"]
