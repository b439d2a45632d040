"""What the answer of `score events` says, and what it leaves to the tables."""

import pytest

import adjudica
from adjudica.text.normalize import normalize_words

TEXT = "The bank lent 2.5 million to Tilo, and then lent 25 million."


def record(arguments=None, doc_id="d", **fields):
    event = {"type": "Loan", "trigger": "lent", "arguments": arguments or {}, **fields}
    return {"doc_id": doc_id, "text": TEXT, "events": [event]}


def score(gold, **systems):
    return adjudica.score_events(gold={"gold": gold}, systems=systems)


@pytest.mark.parametrize(
    "spellings",
    [
        ["2.5 million", "2 . 5 Million", "the $2.5 million."],
        ["25 million"],
        ["2,5 million"],
        ["-25 million", "\u221225 million", "-$25 million"],
        [".25 million", "(.25 million)"],
        ["2-5 million", "2\u20135 million", "2 - 5 million"],
        ["25,000", "25 , 000", "25, 000"],
        ["May 2, 2025", "May 2 , 2025", "may 2 2025"],
        ["F-16", "F - 16", "f16"],
    ],
)
def test_a_number_keeps_its_sign_and_its_inner_marks(spellings):
    assert len(set(map(normalize_words, spellings))) == 1
    assert (normalize_words(spellings[0]) == "25million") == (spellings[0] == "25 million")


def test_another_amount_is_a_wrong_argument():
    gold, mine = ([record({"Amount": f"{n} million", "To": "Tilo"})] for n in ("2.5", "25"))
    assert score(gold, mine=mine)["systems"]["mine"]["argument"]["f1"]["value"] == 0.5


@pytest.mark.parametrize("trigger", ["lent", None])
def test_the_answer_and_the_methods_count_the_events_whose_modifiers_differ(trigger):
    def records(*modifiers):
        return [
            record(None, f"d{n}", trigger=trigger, modifiers=m) for n, m in enumerate(modifiers)
        ]

    gold = records(["Negation"], ["Negation"], [], [])
    report = score(gold, mine=records([], ["NEGATION"], ["Speculation"], []), copy=gold)
    [caveat] = (sentence for sentence in report["answer"] if "modifiers" in sentence)
    assert "differ on 2 events that mine and gold" in caveat
    assert caveat in report["methods"]
    agreed = adjudica.agree(annotators={"ann": gold, "bo": records([], [], [], [])})
    assert "differ on 2 events" in " ".join(agreed["answer"])


def test_a_measure_that_a_side_does_not_attempt_is_no_headline():
    full, bare = [record({"To": "Tilo"})], [record()]
    answer = " ".join(score(full, full=full, bare=bare)["answer"])
    assert "There are no arguments from bare. Argument F1: full 100.0%" in answer
    assert "ahead" not in answer
    assert "Argument F1" not in " ".join(score(full, bare=bare)["answer"])
    assert "Argument F1" not in " ".join(score(bare, full=full)["answer"])
