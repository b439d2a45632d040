"""`adjudica score events`."""

import json
import shutil
from pathlib import Path

import pytest

import adjudica

SCORE = [
    "score",
    "events",
    "--gold",
    "gold=data/gold.jsonl",
    "--system",
    "tagger=data/tagger.jsonl",
]
BOTH = [*SCORE, "--system", "prompted=data/prompted.jsonl"]


@pytest.fixture(autouse=True)
def data(cli):
    shutil.copytree(Path(adjudica.__file__).parent / "demo" / "roles_data", "data")


def test_the_table_opens_with_the_answer_that_the_json_holds(cli):
    found = json.loads(cli(*BOTH, "--format", "json").out)
    f1 = found["systems"]["tagger"]["trigger"]["f1"]["value"]
    opening = " ".join(cli(*BOTH).out.split("Argument F1")[0].split())
    assert f"tagger {f1:.1%}" in opening
    assert "which may be chance" in opening
    assert [each["name"] for each in found["signature"]["inputs"]] == ["gold", "tagger", "prompted"]


def test_a_matcher_shows_beside_exact(cli):
    cli(*SCORE, "--matcher", "dice-tokens:0.5", "-o", "scores.html")
    page = Path("scores.html").read_text(encoding="utf-8")
    assert "under dice-tokens:0.5" in page
    assert "tagger, exact" in page


def test_a_session_is_announced_and_sound(cli):
    run = cli(*BOTH, "--session", "s", "--judge", "ann", "--format", "json")
    assert json.loads(run.out)["items"] == len(adjudica.export("s", "items"))
    assert "Start with: adjudica judge s --as ann" in run.err
    assert "is sound" in cli("check", "s").out


@pytest.mark.parametrize("system", ["data/tagger.jsonl", "data"])
def test_an_output_never_overwrites_an_input(cli, system):
    output = ["--format", "json", "-o", "data/tagger.jsonl"]
    assert "already uses" in cli(*SCORE[:-1], f"tagger={system}", *output, expect=1).err
