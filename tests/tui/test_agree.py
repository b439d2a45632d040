import json
from pathlib import Path

from adjudica.demo import SPANS_DATA

AGREE = ["agree", *(f"--annotator={name}={SPANS_DATA / name}" for name in ("first", "second"))]
PARSES = f"--parses={SPANS_DATA / 'parses'}"


def test_json_holds_the_figures_and_a_signature(cli):
    data = json.loads(cli(*AGREE, PARSES, "--matcher", "dice-heads:0.8", "--format", "json").out)
    [pair] = data["annotator_pairs"]
    assert data["matcher"] == {"name": "dice-heads", "threshold": 0.8}
    assert pair["spans"] == {"first": 32, "second": 31}
    assert pair["exact_f1"]["value"] == 2 * 9 / 63 < pair["f1"]["value"]
    assert pair["f1"]["low"] < pair["f1"]["value"] < pair["f1"]["high"]
    assert len(pair["documents"]) == 3
    assert [each["name"] for each in data["signature"]["inputs"]] == ["first", "second", "parses"]


def test_a_default_matcher_is_said_to_be_one(cli):
    shown = cli(*AGREE, "--model", "blank:en").out
    assert "No matcher was chosen" in shown
    assert "Under dice-tokens:0.8" in shown


def test_a_head_matcher_needs_heads(cli):
    refused = cli(*AGREE, "--model", "blank:en", "--matcher", "dice-heads:0.8", expect=1)
    assert "needs syntactic heads" in refused.err


def test_the_ending_of_the_output_sets_its_format(cli):
    cli(*AGREE, PARSES, "-o", "agreement.html")
    assert "<table" in Path("agreement.html").read_text()


def test_the_output_never_replaces_an_input(cli):
    Path("spans.json").write_text("[]")
    refused = cli("agree", "--annotations", "spans.json", "-o", "spans.json", expect=1)
    assert "already uses that file" in refused.err
    assert Path("spans.json").read_text() == "[]"
