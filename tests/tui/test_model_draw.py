"""A model's own draw, through the command."""

import csv
import json
from pathlib import Path

import pytest

import adjudica
from adjudica.session.ledger import Ledger
from adjudica.session.study import Tracker
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.kinds import open_session


def write(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return name


def events(numbers):
    """Three quarters are statements, and the others are appeals."""
    return [
        {"doc_id": f"d{n}", "code": "010" if n % 4 else "020", "source": f"a{n}", "target": "b"}
        | {"text": f"Then a{n} spoke to b."}
        for n in numbers
    ]


def exported(cli, what, *options):
    cli("export", "s", what, *options, "-o", path := Path("out.jsonl"))
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    path.unlink()
    return rows


def ids(cli, *options):
    return {row["item"] for row in exported(cli, "items", *options)}


def judge(cli, who, verdict=lambda row: "correct"):
    items = exported(cli, "items", "--judge", who)
    rows = [{"item": row["item"], "verdict": verdict(row)} for row in items]
    cli("import", "s", write("verdicts.csv", rows), "--judge", who)


def report(cli):
    cli("report", "s", "-o", "report.json")
    return json.loads(Path("report.json").read_text(encoding="utf-8"))


def add(cli, size, name="llm", expect=0):
    return cli("team", "add", "s", name, "--machine", "--events", size, expect=expect)


@pytest.fixture
def made(cli):
    system = f"v1={write('v1.csv', events(range(400)))}"
    cli("new", "events", "s", "--system", system, "--judge", "ann", "--per-code", 10, "--seed", 1)


def test_gpt4_on_all_and_people_on_150_give_a_narrower_interval_round_the_truth(cli, shared):
    with (shared / "judged" / "nq301.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    answers = [
        {"doc_id": row["question"], "code": "010", "source": f"a{n}", "target": "b"}
        | {"text": row["answer"] + "."}
        for n, row in enumerate(rows)
    ]
    system = f"qa={write('qa.csv', answers)}"
    cli("new", "events", "s", "--system", system, "--judge", "ann", "--per-code", 150, "--seed", 1)
    add(cli, "all")
    for who, column in {"llm": "model", "ann": "people"}.items():
        judge(cli, who, lambda item, column=column: rows[int(item["source"][1:])][column])
    assert len(exported(cli, "decisions", "--judge", "llm")) == len(rows)
    qa = report(cli)["systems"]["qa"]
    plain, assisted = qa["precision"], qa["assisted_precision"]
    truth = sum(row["people"] == "yes" for row in rows) / len(rows)
    assert plain["n"] == assisted["n"] == 150
    assert assisted["low"] < truth < assisted["high"]
    assert assisted["high"] - assisted["low"] < 0.9 * (plain["high"] - plain["low"])


def test_the_draw_is_spread_as_a_budget_and_tops_up(cli, made):
    judges = ids(cli)
    assert "llm has 100 items, of which 80 go to no judge." in add(cli, 100).out
    draws = open_session("s").key_as(EventKey).systems["v1"].model_draws["llm"]
    assert {stratum: len(drawn) for stratum, drawn in draws.items()} == {"01": 75, "02": 25}
    first = ids(cli, "--judge", "llm")
    add(cli, 200, "LLM")
    assert judges < first < (second := ids(cli, "--judge", "llm"))
    assert len(second) == 200
    add(cli, 1)
    assert ids(cli, "--judge", "llm") == second
    assert open_session("s").machines == ["llm"]
    Path("v1.csv").unlink()
    add(cli, 100, "other")
    assert ids(cli, "--judge", "other") == first


def test_a_models_own_items_show_nowhere_else(cli, made):
    judge(cli, "ann")
    judges, before = ids(cli), report(cli)
    add(cli, "all")
    judge(cli, "llm")
    for what in ("items", "decisions", "history", "gold"):
        assert {row["item"] for row in exported(cli, what)} == judges
    after = report(cli)
    assert after["systems"]["v1"]["precision"] == before["systems"]["v1"]["precision"]
    assert after["progress"] == before["progress"]
    cli("pack", "s", "--judge", "ann", "-o", "packet")
    assert open_session(Path("packet")).all_items.keys() == judges
    checked = adjudica.check("s")
    assert (checked["sound"], checked["items"]) == (True, 20)


def test_no_persons_verdict_lands_on_a_models_own_item(cli, made):
    add(cli, 100)
    own = min(ids(cli, "--judge", "llm") - ids(cli))
    sheet = write("one.csv", [{"item": own, "verdict": "correct", "judge": "ann"}])
    assert "drawn for a model" in cli("import", "s", sheet, expect=1).err
    labels = write("old.csv", [{**row, "verdict": "correct"} for row in events(range(400))])
    for who, added in {"ann": 20, "llm": 100}.items():
        counts = adjudica.import_decisions("s", labels, judge=who)
        assert (counts["added"], counts["without_item"]) == (added, 400 - added)


def test_a_top_up_gives_the_judges_the_models_items_with_its_verdicts(cli, made):
    add(cli, 100)
    judge(cli, "llm")
    session, first = open_session("s"), ids(cli, "--judge", "llm")
    tracker = Tracker(session, Ledger(session))
    cli("extend", "s", "--per-code", 40)
    now, judges = ids(cli, "--judge", "llm"), ids(cli)
    assert (len(judges), len(now)) == (80, 75 + 40)
    assert now == first | judges
    assert {row["item"] for row in exported(cli, "decisions")} == first & judges
    tracker.refresh()
    assert tracker.study.touched.keys() == first
    assert not tracker.study.withdrawn
    draws = tracker.study.session.key_as(EventKey).systems["v1"].model_draws["llm"]
    assert {item for drawn in draws.values() for item in drawn} == now


def test_a_later_system_is_drawn_for_the_model_too(cli, made):
    add(cli, 100)
    cli("extend", "s", "--system", f"v2={write('v2.csv', events(range(400, 800)))}")
    assert len(ids(cli, "--judge", "llm")) == 200
    assert len(ids(cli)) == 40


def test_without_the_files_a_model_has_the_judges_draw(cli, made):
    Path("v1.csv").unlink()
    assert "no such file" in add(cli, 100, expect=1).err
    assert not open_session("s").machines
    cli("team", "add", "s", "llm", "--machine")
    assert ids(cli, "--judge", "llm") == ids(cli)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["bob", "--events", "5"], "Add --machine"),
        (["llm", "--machine", "--events", "0"], "a number from 1"),
        (["llm", "--machine", "--events", "many"], "a number from 1"),
        (["Ann", "--machine", "--events", "50"], "named twice"),
    ],
)
def test_a_wrong_request_is_refused(cli, made, options, message):
    assert message in cli("team", "add", "s", *options, expect=1).err


def test_a_retired_systems_items_leave_the_models_draw_unless_it_has_them_for_another(cli, made):
    add(cli, "all")
    judge(cli, "llm")
    judge(cli, "ann")
    first = ids(cli)
    cli("extend", "s", "--system", f"v2={write('v2.csv', events(range(200, 1200)))}")
    cli("extend", "s", "--retire", "v1")
    now, session = ids(cli, "--judge", "llm"), open_session("s")
    assert len(now) == 1000
    assert (first - ids(cli)) & now
    study = Tracker(session, Ledger(session)).study
    assert len(study.touched) == len(exported(cli, "decisions", "--judge", "llm")) == 200
    assert all(name in study.items for name, outcome in study.touched.items() if outcome.answers)


def test_a_models_verdict_does_not_keep_an_item_from_its_new_look(cli):
    rows = [{**row, "text": row["text"].replace(".", " .")} for row in events(range(4))]
    cli("new", "events", "s", "--system", f"v1={write('v1.csv', rows)}", "--judge", "ann")
    cli("team", "add", "s", "llm", "--machine")
    judge(cli, "llm")
    cli("extend", "s", "--plain-text")
    assert all(row["text"].endswith(" b.") for row in exported(cli, "items"))
