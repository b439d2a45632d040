import json
import sys
from pathlib import Path

import pytest

from adjudica.demo import SPANS_DATA
from adjudica.session.ledger import Ledger
from adjudica.session.records import Item
from adjudica.tasks.kinds import open_session
from adjudica.tasks.spans.kind import SpanPairContent
from adjudica_tui.views.spans import SpanView
from adjudica_tui.views.view import PRIMARY_MARK, SECONDARY_MARK
from tests.support.terminal import Terminal
from tests.tui.test_judge import WATCHED

ANNOTATORS = [f"--annotator={name}={SPANS_DATA / name}" for name in ("first", "second")]


def judge_all(cli, verdict):
    cli("export", "study", "items", "-o", "items.jsonl")
    items = [json.loads(line) for line in Path("items.jsonl").read_text().splitlines()]
    rows = (f"{item['item']},{item['judges'][0]},{verdict(item)}\n" for item in items)
    Path("verdicts.csv").write_text("item,judge,verdict\n" + "".join(rows))
    cli("import", "study", "verdicts.csv")


def by_length(item):
    return "match" if abs(len(item["a_text"]) - len(item["b_text"])) < 15 else "no-match"


@pytest.mark.parametrize(
    ("parsing", "families"), [(f"--parses={SPANS_DATA / 'parses'}", 4), ("--model=blank:en", 1)]
)
def test_from_spans_to_a_report(cli, parsing, families):
    made = cli("new", "spans", "study", *ANNOTATORS, parsing, "--judge", "ann", "--seed", 1)
    assert "31 items" in made.out
    unjudged = cli("report", "study").out
    assert "No pair has been judged yet" in unjudged
    assert "the matcher is a default" in unjudged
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
    made = cli("new", "spans", "study", *annotators, *options)
    assert "4e07 is compared on at most 23 documents of 24" in made.err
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


def test_judging_in_a_terminal_is_blind_and_needs_no_spacy(cli):
    named = [f"--annotator=secret-{name}={SPANS_DATA / name}" for name in ("first", "second")]
    cli("new", "spans", "./study", *named, "--parses", SPANS_DATA / "parses", "--judge", "ann")
    with Terminal([sys.executable, "-c", WATCHED, "judge", "./study", "--as", "ann"]) as terminal:
        terminal.wait_for("0/31")
        terminal.send("ynyuncodd\ry")
        terminal.wait_for("4/31")
        terminal.send("q")
        assert terminal.finish() == 0
    session = open_session(Path("study"))
    answers = [Ledger(session).answer(item, "ann") for item in list(session.items)[:4]]
    assert [each.verdict for each in answers] == ["match", "no-match", "no-match", "match"]
    assert answers[3].note == "odd"
    opened, modules = json.loads(Path("seen.json").read_text())
    assert not any("key" in Path(path).parts for path in opened)
    assert not any(secret in terminal.output for secret in (b"secret-", b"Dice", b"made-up-"))
    assert "spacy" not in modules


def pair(text, a, b):
    return Item("i", "pairs", "", [], "d", text, SpanPairContent(a, b, before="", after=""))


def test_the_view_tells_shared_words_from_each_sides_own():
    item = pair("They [sic] shut it down.", [[0, 15]], [[11, 15], [19, 23]])
    assert SpanView().claim(item).plain == "A  They [sic] shut\nB  shut [gap] down"
    sentence = SpanView().sentence(item)
    styles = {item.text[span.start : span.end]: span.style for span in sentence.spans}
    assert (styles["They [sic] "], styles["shut"], styles["down"]) == (
        PRIMARY_MARK,
        "bold",
        SECONDARY_MARK,
    )


@pytest.mark.parametrize(("words", "shortened"), [(20, False), (60, True)])
def test_only_a_long_span_is_shortened_and_it_keeps_its_ends(words, shortened):
    text = f"first {'word ' * words}last"
    a, _ = SpanView().claim(pair(text, [[0, len(text)]], [[0, 5]])).plain.splitlines()
    assert ("[…]" in a, a.split()[1], a.split()[-1]) == (shortened, "first", "last")
