import json

import numpy as np
import pytest
from scipy.stats import binomtest

from adjudica.demo import build_spans
from adjudica.reports.formats import render
from adjudica.session.study import load_study
from adjudica.tasks.kinds import open_session
from adjudica.tasks.results import full_report
from adjudica.tasks.spans.scores import headline
from tests.core.tasks.spans.corpora import figures, judge, scored, session_of, sources

TEXT = "a b c D e F\ng h"


@pytest.fixture
def session(tmp_path):
    """Four pairs whose Dice is 0.8 on tokens and 1 on heads, and four identical ones."""
    texts = dict.fromkeys("1234", TEXT)
    spans = {"x": ["b c D", "g h"], "y": ["c D", "g h"]}
    given = {who: dict.fromkeys(texts, own) for who, own in spans.items()}
    return session_of(tmp_path, sources(tmp_path, texts, given))


def judge_f1(data):
    return data["corpus_agreement"]["annotator_pairs"][0]["judge_f1"]


def test_before_any_verdict_no_score_is_given(session):
    data = figures(session)
    assert len(data["matchers"]) == 2 + 4 * 21
    assert all(m[s]["value"] is None for m in data["matchers"] for s in ("score", "full_score"))
    assert data["recommended"] is None
    assert data["corpus_agreement"]["f1"]["value"] == 1
    assert headline(load_study(session), np.empty(0))["dice-heads"].reason


def test_a_half_finished_session_does_not_look_better_than_it_is(session):
    judge(session, lambda item: {"1": True, "2": False}.get(item.doc_id))
    data = figures(session)
    found = scored(data, "dice-tokens", 0.8)
    assert (found["score"]["value"], found["score"]["n"], found["full_score"]["value"]) == (
        0.5,
        2,
        0.75,
    )
    assert judge_f1(data)["value"] is None
    assert "2 pairs still to judge, it will lie from 62.5% to 87.5%" in judge_f1(data)["reason"]


def test_a_disagreement_gives_every_matcher_half(session):
    judge(session, lambda item: True)
    judge(session, lambda item: item.doc_id != "1", who="bob")
    data = figures(session)
    assert scored(data, "dice-tokens", 0.8)["score"]["value"] == 3.5 / 4
    assert scored(data, "dice-tokens", 0.85)["score"]["value"] == 0.5 / 4
    assert data["judged"] == {"match": 3, "no_match": 0, "split": 1}
    assert judge_f1(data)["value"] == 7.5 / 8
    assert data["mistakes"] == []


def test_cross_validation_does_not_reward_a_threshold_for_fitting_noise(session):
    judge(session, lambda item: item.doc_id in "12")
    best = figures(session)["recommended"]
    # Without the sentence that is held out, the majority always says the opposite.
    assert (best["score"]["value"], best["cross_validated"]["value"]) == (0.5, 0)


def test_mistakes_show_each_side_with_its_own_heads(tmp_path):
    texts = dict.fromkeys("123456789", TEXT)
    spans = {"x": dict.fromkeys(texts, ("D e F",)), "y": dict.fromkeys(texts, ("D e",))}
    session = session_of(tmp_path, sources(tmp_path, texts, spans))
    judge(session, lambda item: item.doc_id > "4")
    mistakes = figures(session)["mistakes"]
    assert sorted(each["doc_id"] for each in mistakes) == list("1234")
    sides = {(each[f"{s}_text"], each[f"{s}_heads"]) for each in mistakes for s in "ab"}
    assert sides == {("D e F", "D F"), ("D e", "D")}
    assert {each["verdict"] for each in mistakes} == {"no-match"}


def test_a_long_mistake_is_shown_with_the_end_at_which_it_differs(tmp_path):
    text = f"{'word ' * 80}finale"
    texts = dict.fromkeys("123", text)
    spans = {"x": dict.fromkeys(texts, (text,)), "y": dict.fromkeys(texts, (text[:-7],))}
    session = session_of(tmp_path, sources(tmp_path, texts, spans))
    judge(session, lambda item: item.doc_id > "1")
    shown = render(full_report(load_study(session)), "markdown")
    assert "word finale" in shown
    assert text not in shown


def test_a_recurring_question_is_asked_once_and_counted_for_each_pair(tmp_path):
    spans = {"x": ["c D", "g h"], "y": ["c D"], "z": ["D", "g"]}
    given = sources(tmp_path, {"d": TEXT}, {who: {"d": own} for who, own in spans.items()})
    session = session_of(tmp_path, given)
    judge(session, lambda item: "D" in item.text)
    data = figures(session)
    assert (len(session.items), data["pairs"]["partial"]) == (2, 3)
    always = scored(data, "dice-tokens", 0)["score"]
    assert (always["value"], always["n"]) == (pytest.approx(2 / 3), 3)


def test_pairs_of_one_sentence_widen_the_interval(tmp_path):
    words = [f"a{n}x b{n}x" for n in range(20)]
    spans = {"x": {"d": words}, "y": {"d": [pair.split()[0] for pair in words]}}
    lows = []
    for name, gap in {"together": " ", "apart": "\n"}.items():
        session = session_of(tmp_path, sources(tmp_path, {"d": gap.join(words)}, spans), name)
        judge(session, lambda item: True)
        lows.append(scored(figures(session), "dice-tokens", 0)["score"]["low"])
    assert lows == pytest.approx([binomtest(n, n).proportion_ci().low for n in (1, 20)])


def test_the_demo_is_reported_alike_every_time(tmp_path):
    session = build_spans(tmp_path / "demo")
    assert len(session.items_of("you")) == len(session.items) == 31
    written = render(full_report(load_study(session)), "json")
    assert written == render(full_report(load_study(open_session(session.path))), "json")
    data = json.loads(written)
    assert data["judged"] == {"match": 18, "no_match": 13, "split": 0}
    duel = data["heads_against_tokens"]
    wins, losses = duel["only_heads_right"], duel["only_tokens_right"]
    assert duel["p"] == pytest.approx(binomtest(wins, wins + losses).pvalue)
