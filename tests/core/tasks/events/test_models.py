"""A model's help: its scores on events, and its verdicts beside the judges'."""

import csv
import random

import pytest

import adjudica
from adjudica import AdjudicaError
from adjudica.session.folder import FORMAT
from adjudica.session.judging.desk import Desk
from adjudica.tasks.kinds import open_session
from tests.core.tasks.events.studies import GARBLED, NO, YES, Event, events, study_of
from tests.core.tasks.events.test_unfinished import judge, number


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
