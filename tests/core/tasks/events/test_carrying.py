"""Verdicts from another session, or from long ago, found by their document and event."""

import pytest

import adjudica
from adjudica.base.errors import InputError


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def dyads(numbers):
    claim = {"code": "042", "source": "ISRMIL", "target": "EGY"}
    return [{"doc_id": f"d{n // 2}", "text": f"Sentence {n}.", **claim} for n in numbers]


def with_roles(numbers):
    event = {"type": "Attack", "trigger": "hit", "arguments": {"Attacker": "They"}}
    return [
        {
            "doc_id": f"d{n // 2}",
            "text": f"They hit {n}.",
            "events": [event | {"modifiers": ["Negation"] * (n % 3 == 0)}],
        }
        for n in numbers
    ]


def triples(numbers):
    return [
        {"doc_id": f"d{n}", "text": f"Ann met {n}.", "triples": [["Ann", "met", str(n)]]}
        for n in numbers
    ]


def new(name, systems, **options):
    adjudica.new_events(name, systems=systems, judges=["ann"], per_code="all", double=0, **options)


def number(row):
    return int(row["text"].split()[-1].strip("."))


def verdicts(name):
    return {number(row): row["verdict"] for row in adjudica.export(name, "decisions")}


def judge(name, is_right, count=None):
    decided = {row["item"] for row in adjudica.export(name, "decisions")}
    items = [row for row in adjudica.export(name, "items") if row["item"] not in decided][:count]
    adjudica.import_decisions(
        name, [{"item": i["item"], "verdict": is_right(number(i))} for i in items], judge="ann"
    )


@pytest.mark.parametrize("file", ["old.csv", "old.jsonl", "old.xlsx"])
@pytest.mark.parametrize("what", ["decisions", "gold"])
@pytest.mark.parametrize("events", [dyads, with_roles, triples])
def test_another_sessions_export(events, what, file):
    new("old", {"a": events(range(8))}, seed=1)
    judge("old", lambda n: n % 2 == 0)
    adjudica.export("old", what, output=file)
    new("new", {"b": events(range(3, 12))}, seed=2)
    counts = adjudica.import_decisions("new", file, judge="ann")
    assert (counts["added"], counts["without_item"], counts["ambiguous"]) == (5, 3, 0)
    assert verdicts("new") == {n: v for n, v in verdicts("old").items() if n >= 3}
    assert adjudica.import_decisions("new", file, judge="ann")["unchanged"] == 5


def test_old_labels_as_they_were_typed():
    new("s", {"a": dyads(range(5))}, spell_actors=True)
    claim = {"Event Code": 42, "Source": "ISRMIL", "Target": "egypt", "Correct": "yes"}
    rows = [{"Article ID": f"d{n}", **claim} for n in (0, 2, 9)]
    counts = adjudica.import_decisions("s", rows, judge="ann")
    assert (counts["added"], counts["ambiguous"], counts["without_item"]) == (1, 1, 1)
    assert verdicts("s") == {4: "correct"}
    with pytest.raises(InputError, match="no row has the id, or the document and event"):
        adjudica.import_decisions("s", rows[2:], judge="ann")


def test_the_closest_wording_wins_and_a_conflict_is_left_to_a_judge():
    new("s", {"a": triples(range(2))})
    labels = [(0, "ANN", 0), (0, "Ann", 1), (1, "Ann", 0), (1, "Ann", 1)]
    rows = [
        {"doc_id": f"d{n}", "subject": subject, "relation": "met", "object": n, "verdict": verdict}
        for n, subject, verdict in labels
    ]
    assert adjudica.import_decisions("s", rows, judge="ann")["ambiguous"] == 2
    assert verdicts("s") == {0: "correct"}


def test_they_are_no_sample_of_the_rest():
    new("s", {"a": triples(range(400)), "b": triples(range(100, 500))}, seed=1)
    right = [
        {"doc_id": f"d{n}", "subject": "Ann", "relation": "met", "object": n, "verdict": 1}
        for n in range(100, 300)
    ]
    adjudica.import_decisions("s", right, judge="ann")
    report = adjudica.report("s")
    a = report["systems"]["a"]
    assert (a["precision"]["value"], a["random_sample"], report["comparisons"][0]["p"]) == (
        None,
        False,
        None,
    )
    assert 0.45 < a["precision"]["low"] < 0.5
    judge("s", lambda n: False, count=90)
    a = adjudica.report("s")["systems"]["a"]
    assert (a["precision"]["value"], a["random_sample"]) == (pytest.approx(0.5), True)


def test_wrong_arguments_count_in_the_rows_own_order():
    arguments = [{"role": "Attacker", "text": "They"}, {"role": "Place", "text": "Rome"}]
    event = {"type": "Attack", "trigger": "hit", "arguments": arguments}
    new("s", {"a": [{"doc_id": "d", "text": "They hit Rome.", "events": [event]}]})
    label = event | {"doc_id": "d", "arguments": arguments[::-1], "verdict": "incorrect"}
    adjudica.import_decisions("s", [label | {"wrong_arguments": [1]}], judge="ann")
    [row] = adjudica.export("s", "decisions")
    assert row["arguments"][int(row["wrong_arguments"]) - 1]["role"] == "Place"
    with pytest.raises(InputError, match="names no argument"):
        adjudica.import_decisions("s", [label | {"wrong_arguments": [3]}], judge="ann")


def test_a_session_with_the_same_seed_is_no_sample_either():
    new("old", {"a": triples(range(100))}, seed=1)
    judge("old", lambda n: True)
    new("new", {"b": triples(range(40, 140))}, seed=1)
    adjudica.import_decisions("new", adjudica.export("old", "decisions"))
    b = adjudica.report("new")["systems"]["b"]
    assert (b["precision"]["value"], b["random_sample"]) == (None, False)


def test_first_verdicts_move_whatever_was_repeated_or_retired():
    new("old", {"a": triples(range(60))}, seed=1)
    judge("old", lambda n: True)
    adjudica.extend("old", systems={"b": triples(range(20, 100))})
    judge("old", lambda n: False)
    adjudica.extend("old", retire=["a"])
    rows = adjudica.export("old", "decisions")
    assert any(row["repeat_of"] for row in rows)
    new("new", {"c": triples(range(100))}, seed=2)
    assert adjudica.import_decisions("new", rows)["ambiguous"] == 0
    assert verdicts("new") == {n: "correct" if n < 60 else "incorrect" for n in range(100)}
