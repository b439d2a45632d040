"""`score spans`: published figures, a second implementation, and the rules at the edges."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

import adjudica
from adjudica import AdjudicaWarning, InputError
from tests.core.tasks.curation.curating import ANN, ANN_LEE, BOB, CY, TWO, row

WORDS = "a b c d e f g h"
SPANS = st.sets(
    st.builds(
        lambda one, other, label: (2 * min(one, other), 2 * max(one, other) + 1, label),
        st.integers(0, 7),
        st.integers(0, 7),
        st.sampled_from("AB"),
    ),
    max_size=7,
)


def score(gold, **systems):
    options = {"matcher": systems.pop("matcher", None)}
    return adjudica.score_spans(gold={"gold": gold}, systems=systems, **options)


def counts(found):
    return found["matched"], found["predicted"], found["gold"]


def test_conlleval_s_published_figures(shared, cli):
    file = shared / "spans/conll_eval/Emma.tsv"
    options = [f"--gold=g={file}", f"--system=s={file}", "--column=g:tag=2", "--column=s:tag=3"]
    found = json.loads(cli("score", "spans", *options, "--format", "json").out)
    overall = found["systems"]["s"]["overall"]
    assert [round(overall[n]["value"], 4) for n in ("precision", "recall")] == [0.6889, 0.1202]
    assert 0.45 < overall["precision"]["low"] < overall["precision"]["high"] < 0.9


def test_by_label_and_with_labels_aside():
    found = score([row(TWO["xena"])], mine=[row(TWO["yuri"])])["systems"]["mine"]
    assert (counts(found["overall"]), counts(found["unlabelled"])) == ((1, 4, 4), (2, 4, 4))
    by_label = {label: counts(each) for label, each in found["labels"].items()}
    assert by_label == {"LOC": (0, 1, 1), "ORG": (0, 1, 0), "PER": (1, 2, 3)}
    assert found["labels"]["ORG"]["recall"]["value"] is None


@given(SPANS, SPANS)
def test_a_matcher_finds_the_largest_matching(gold, predicted):
    def matches(one, other):
        a, b = (set(range(start, end, 2)) for start, end, _ in (one, other))
        return one[2] == other[2] and 4 * len(a & b) >= len(a) + len(b)

    table = np.array([[matches(p, g) for g in gold] for p in predicted], float)
    table = table.reshape(len(predicted), len(gold))
    most = table[linear_sum_assignment(table, maximize=True)].sum()
    sides = ([row(each, text=WORDS)] for each in (gold, predicted))
    found = score(next(sides), mine=next(sides), matcher="dice-tokens:0.5")["systems"]["mine"]
    assert counts(found["overall"]) == (most, len(predicted), len(gold))
    assert found["exact"]["overall"]["matched"] == len(gold & predicted)


def test_a_lacking_document_is_missed_and_an_extra_one_is_not_scored():
    gold = [row([ANN], "one"), row([CY], "two", "x" * 40)]
    with pytest.warns(AdjudicaWarning) as warned:
        found = score(gold, mine=[row([ANN], "one"), row([ANN], "three", "Ann")])
    assert counts(found["systems"]["mine"]["overall"]) == (1, 1, 2)
    assert [str(each.message)[:10] for each in warned] == ["mine lacks", "mine has 1"]


def test_systems_are_compared_document_by_document():
    def corpus(spans):
        return [row(spans, f"d{n}") for n in range(12)]

    found = score(corpus([ANN_LEE, BOB]), good=corpus([ANN_LEE, BOB]), poor=corpus([ANN, BOB]))
    [f1] = [each["f1"] for each in found["comparisons"]]
    assert (f1["difference"]["value"], f1["p"]) == pytest.approx((0.5, 2 * (2 / 3) ** 12))
    assert "good is ahead of poor by 50.0 points" in found.report.sections[0].blocks[0].text


def test_a_lead_that_holms_correction_undoes_is_given_with_both_p_values():
    def corpus(spans):
        return [row(spans, f"d{n}") for n in range(10)]

    gold = corpus([ANN_LEE, BOB])
    result = score(gold, good=gold, poor=corpus([ANN, BOB]), twin=corpus([ANN, BOB]))
    f1 = result["comparisons"][0]["f1"]
    assert f1["difference"]["low"] > 0
    assert f1["p"] < 0.05 < f1["p_holm"]
    assert (
        "which may be chance (p = 0.035 alone, p = 0.104 with Holm's correction)."
        in result.report.sections[0].blocks[0].text
    )


def test_two_tag_files_need_neither_one_name_nor_a_model(cli):
    Path("gold.conll").write_text("Ann B-PER\nLee I-PER\nran O\n")
    Path("output.txt").write_text("Ann B-PER\nLee O\nran O\n")
    files = ["score", "spans", "--gold", "g=gold.conll", "--system", "s=output.txt"]
    shown = cli(*files, "--matcher", "dice-tokens:0.6").out
    assert re.search(r"F1 under dice-tokens:0.6: s 100.0% \([\d.]+ to 100.0\), exact 0.0%", shown)
    assert "--model is not used" in cli(*files, "--model", "blank:en").out


@pytest.mark.parametrize(
    ("gold", "systems", "message"),
    [
        ({"a": "d"}, {"a": "d"}, "names both a gold and a system"),
        ({"a": "d", "b": "d"}, {"c": "d"}, "Two golds have d"),
        ({"a": "d"}, {"b": "e"}, "none of the gold's documents"),
        ({"a": "d"}, {}, "takes a gold and a system"),
    ],
)
def test_sides_that_cannot_be_scored(gold, systems, message):
    gold, systems = ({n: [row([ANN], d)] for n, d in each.items()} for each in (gold, systems))
    with pytest.raises(InputError, match=message):
        adjudica.score_spans(gold=gold, systems=systems)


def test_the_answer_cautions_of_a_lacking_document_before_any_notice_on_reading(tmp_path):
    for side, documents in ("gold", "ab"), ("mine", "a"):
        (tmp_path / side).mkdir()
        for name in documents:
            (tmp_path / side / f"{name}.conll").write_text(f"{name} O\nAnn I-PER\nBo B-PER\n")
    with pytest.warns(AdjudicaWarning):
        found = score(tmp_path / "gold", mine=tmp_path / "mine")
    assert len(found["warnings"]) > 1
    assert found["answer"][1].startswith("mine lacks 1 document")
    assert "mine lacks 1 document" in found["methods"]
