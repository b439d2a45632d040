"""A model's help: its scores on events, and its verdicts beside the judges'."""

import csv
import random

import numpy as np
import pytest

import adjudica
from adjudica import AdjudicaError
from adjudica.session.folder import FORMAT
from adjudica.session.judging.desk import Desk
from adjudica.tasks.kinds import open_session
from tests.core.tasks.events.studies import GARBLED, NO, YES, Event, events, study_of
from tests.core.tasks.events.test_unfinished import judge, number
from tests.support.judged import nq301
from tests.support.worlds import World


def is_right(text):
    return number(text) % 5 < 3


def rows(written=float, count=3000):
    chance = random.Random(1)
    for n in range(count):
        text = f"Sentence number {n} here."
        score = written(is_right(text) == (chance.random() < 0.85))
        yield {
            "doc_id": n,
            "text": text,
            "code": "040",
            "source": "A",
            "target": "B",
            "score": score,
        }


def judged(path, system, **options):
    adjudica.new_events(
        path, systems={"a": system}, judges=["ann"], per_code=200, seed=1, **options
    )
    session = open_session(path)
    judge(session, session.items.values(), is_right)
    return adjudica.report(path)["systems"]["a"]


def width(figure):
    return figure["high"] - figure["low"]


def test_a_score_narrows_the_interval_and_the_budget(tmp_path):
    plain = judged(tmp_path / "plain", [{**row, "score": None} for row in rows()])
    helped = judged(tmp_path / "helped", rows())
    assert plain["assisted_precision"]["reason"] == "not every event has a score"
    assert helped["precision"] == plain["precision"]
    assert width(helped["assisted_precision"]) < 0.8 * width(plain["precision"])
    assert helped["assisted_precision"]["value"] == pytest.approx(0.6, abs=0.04)
    assert 120 < helped["judgments_saved"] < 240
    assert helped["planning"][1]["budget"] < 0.7 * plain["planning"][1]["budget"]


@pytest.mark.parametrize(
    "written",
    [bool, ["no", "yes"].__getitem__, ["Medium", "high"].__getitem__, ["0,25", "0,75"].__getitem__],
)
def test_scores_count_alike_however_they_are_written_and_in_any_order(tmp_path, written):
    with (path := tmp_path / "scored.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["doc_id", "text", "code", "source", "target", "Confidence"])
        table.writerows(row.values() for row in reversed(list(rows(written))))
    expected = judged(tmp_path / "numbers", rows())["assisted_precision"]
    assert judged(tmp_path / "table", path)["assisted_precision"] == expected
    assert judged(tmp_path / "roles", path, ontology="auto")["judgments_saved"] > 100


def test_a_score_on_some_events_only_is_not_used_and_says_so(tmp_path):
    some = [*rows(count=50), {**next(rows()), "text": "Another one.", "score": "unsure"}]
    with pytest.warns(UserWarning, match="a score for only some of its events"):
        adjudica.new_events(tmp_path / "s", systems={"a": some}, judges=["ann"])


def test_a_model_is_scored_by_code_and_enters_nothing_else(tmp_path):
    drawn = (
        events("A", "01", 6, 4)
        + [Event("A", "04", (YES, NO))] * 2
        + events("A", "04", 2, undecided=1)
    )
    path = study_of(tmp_path, drawn).session.path
    before = adjudica.report(path)
    adjudica.team_add(path, "model", machine=True)
    items = [row["item"] for row in adjudica.export(path, "items", judge="model")]
    adjudica.import_decisions(
        path, [{"item": i, "judge": "Model", "verdict": "correct"} for i in items]
    )
    after = adjudica.report(path)
    for report in (before, after):
        del report["systems"]["A"]["assisted_precision"]
    for name in ("systems", "agreement", "progress", "leniency"):
        assert after[name] == before[name]
    codes = after["machines"]["model"]["codes"]
    assert [codes[code]["agreement"]["value"] for code in codes] == [0.6, 0.75]
    assert codes["01"]["bias"]["value"] == pytest.approx(0.4)
    assert codes["04"]["between_judges"]["value"] == 0
    assert len(adjudica.export(path, "decisions", judge="model")) == 15
    assert open_session(path).manifest.format == FORMAT


def test_a_model_is_no_judge(tmp_path):
    path = study_of(tmp_path, [Event("A", "01", (GARBLED,))]).session.path
    adjudica.team_add(path, "model", machine=True)
    with pytest.raises(AdjudicaError, match="is a model"):
        Desk(open_session(path), "model")
    for name, machine in ("Model", False), ("ann", True):
        with pytest.raises(AdjudicaError, match="named twice"):
            adjudica.team_add(path, name, machine=machine)


def test_gpt4_saves_judgments_and_a_useless_model_costs_none(shared, tmp_path):
    gpt4, useless = nq301(shared, tmp_path, 150, 150, ["GPT-4", "useless"]).values()
    assert gpt4.saved > 0.35
    assert 0.3 < gpt4.claimed < gpt4.saved + 0.05
    assert useless.saved > -0.02
    assert min(gpt4.coverage, useless.coverage) >= 0.93


def model_study(tmp_path, model_says, share=0.2):
    """People have judged a share of two equal systems' events, and a model all of them."""
    world = World(tmp_path, 1, 0.3, {"01": (500, 0.55)})
    session = world.new("ab", per_code="all")
    truths = world.truths(session, np.random.default_rng(1))
    adjudica.team_add(world.path, "llm", machine=True)
    rows = [{"item": i, "verdict": model_says(session.items[i], ok)} for i, ok in truths.items()]
    adjudica.import_decisions(world.path, rows, judge="llm")
    rows = [
        {"item": i, "verdict": truths[i]} for i in list(session.items)[: int(share * len(truths))]
    ]
    adjudica.import_decisions(world.path, rows, judge="ann")
    return adjudica.report(world.path)


def test_a_good_model_narrows_the_precisions_and_their_difference(tmp_path):
    report = model_study(tmp_path, lambda item, is_right: is_right)
    a, overall = report["systems"]["a"], report["comparisons"][0]
    assert a["assisted_by"] == ["llm's verdicts"]
    assert width(a["assisted_precision"]) < 0.65 * width(a["precision"])
    assert width(overall["assisted"]["difference"]) < 0.65 * width(overall["difference"])
    assert f"a is right in {a['assisted_precision']['value']:.1%}" in report["answer"][0]
    assert any("assisted by llm's verdicts, which saved about" in s for s in report["answer"])


def test_a_model_that_flatters_one_system_moves_nothing(tmp_path):
    report = model_study(tmp_path, lambda item, is_right: is_right or item.text.endswith("of b."))
    gap = report["comparisons"][0]["assisted"]["difference"]
    assert gap["low"] < 0 < gap["high"]
    assert abs(gap["value"]) < 0.1


def test_once_people_have_judged_all_nothing_assists(tmp_path):
    report = model_study(tmp_path, lambda item, is_right: True, share=1)
    assert report["systems"]["a"]["assisted_by"] == []
    assert "assisted" not in report["comparisons"][0]
