import json
from pathlib import Path

import pytest

from adjudica.demo.spans import DATA

ANNOTATORS = [f"--annotator={name}={DATA / name}" for name in ("first", "second")]


def judge_all(cli, verdict):
    cli("export", "study", "items", "-o", "items.jsonl")
    items = [json.loads(line) for line in Path("items.jsonl").read_text().splitlines()]
    rows = (f"{item['item']},{item['judges'][0]},{verdict(item)}\n" for item in items)
    Path("verdicts.csv").write_text("item,judge,verdict\n" + "".join(rows))
    cli("import", "study", "verdicts.csv")


def by_length(item):
    return "match" if abs(len(item["a_text"]) - len(item["b_text"])) < 15 else "no-match"


@pytest.mark.parametrize(
    ("parsing", "families"), [(f"--parses={DATA / 'parses'}", 4), ("--model=blank:en", 1)]
)
def test_from_spans_to_a_report(cli, parsing, families):
    made = cli("new", "spans", "study", *ANNOTATORS, parsing, "--judge", "ann", "--seed", 1)
    assert "31 items" in made.out
    assert "No pair has been judged yet" in cli("report", "study").out
    judge_all(cli, by_length)
    data = json.loads(cli("report", "study", "--format", "json").out)
    assert data["pairs"] == {"identical": 9, "partial": 31, "disjoint": 9}
    assert len(data["matchers"]) == 2 + 21 * families
    assert all(each["score"]["n"] == 31 for each in data["matchers"])
    for format in ("table", "markdown", "html"):
        assert "Recommended: dice-" in cli("report", "study", "--format", format).out


def test_polnear_with_the_english_model(cli, shared, need_model):
    folder = shared / "spans" / "polnear"
    annotators = [f"--annotator={name}={folder / name}" for name in ("4b22", "5fec", "4e07")]
    options = ["--label", "Content", "--model", need_model("en_core_web_sm"), "--judge", "ann"]
    assert "compared on 23 documents" in cli("new", "spans", "study", *annotators, *options).err
    judge_all(cli, by_length)
    data = json.loads(cli("report", "study", "--format", "json").out)
    pair = data["corpus_agreement"]["annotator_pairs"][0]
    assert (pair["pairs"]["identical"], pair["pairs"]["partial"]) == (456, 149)
    assert pair["exact_f1"]["value"] < pair["judge_f1"]["value"]
    # With its parses cached, `agree` repeats the report's figure under the recommended matcher.
    matcher = "{name}:{threshold}".format(**data["recommended"])
    agreed = cli("agree", *annotators, *options[:4], "--matcher", matcher, "--format", "json")
    assert json.loads(agreed.out)["annotator_pairs"][0]["f1"] == pair["f1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--annotator NAME=PATH"),
        ([*ANNOTATORS, "--model", "en_core_absent"], "spacy download en_core_absent"),
        ([*ANNOTATORS, "--parses", "nowhere"], "no such folder"),
        ([*ANNOTATORS, "--parses", ".", "--model", "blank:en"], "one of the two"),
        ([*ANNOTATORS, "--column", "doc_id"], "FIELD=HEADER"),
    ],
)
def test_bad_input_leaves_nothing(cli, arguments, message):
    assert message in cli("new", "spans", "./study", "--judge", "ann", *arguments, expect=1).err
    assert not Path("study").exists()
