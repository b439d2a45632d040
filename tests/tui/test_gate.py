"""The gate for regressions, in `report` and both `score` commands."""

import json
from pathlib import Path

import pytest

import adjudica
from adjudica.base.errors import InputError
from adjudica.model.estimate import Estimate
from adjudica.reports.gate import Gate, Standing
from tests.support.gates import gate_rates

TEXT = "They hit it."


@pytest.mark.parametrize(
    ("differences", "verdict"),
    [
        ([(0, -0.019, 0.02)], "pass"),
        ([(-0.01, -0.015, -0.005)], "pass"),
        ([(0, -0.02, 0.02)], "undecided"),
        ([(-0.015, -0.025, -0.005)], "undecided"),
        ([(-0.03, -0.07, 0.01)], "undecided"),
        ([(-0.03, -0.05, -0.01)], "fail"),
        ([(None, -0.5, -0.01)], "undecided"),
        ([(None, -0.5, -0.03)], "fail"),
        ([(None, None, None)], "undecided"),
        ([(0.1, 0.05, 0.15), (0, -0.1, 0.1)], "undecided"),
        ([(0.1, 0.05, 0.15), (-0.2, -0.3, -0.1)], "fail"),
    ],
)
def test_the_rule(differences, verdict):
    estimates = {str(n): Estimate(*bounds, 9) for n, bounds in enumerate(differences)}
    assert Gate("old").verdict(Standing(estimates, False, "")) == verdict


def write(name, kind, found, size=400):
    """Write an output that finds the one item of each document for which `found` holds."""
    item = {"events": {"type": "Attack", "trigger": "hit"}, "spans": {"start": 5, "end": 8}}[kind]
    rows = ({"doc_id": n, "text": TEXT, kind: [item] * found(n)} for n in range(size))
    Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))


@pytest.mark.parametrize("kind", ["events", "spans"])
@pytest.mark.parametrize(
    ("found", "size", "verdict", "code"),
    [
        (lambda n: n % 4 > 0, 4, "pass", 0),
        (lambda n: True, 400, "pass", 0),
        (lambda n: n % 4 > 1, 400, "fail", 3),
        (lambda n: n % 4 < 3, 400, "undecided", 4),
    ],
    ids=["equal", "better", "worse", "other"],
)
def test_against_gold(cli, kind, found, size, verdict, code):
    for name, rule in {"gold": lambda n: True, "old": lambda n: n % 4 > 0, "new": found}.items():
        write(name, kind, rule, size)
    command = ["score", kind, "--gold", "g=gold.jsonl", "--baseline", "old", "--format", "json"]
    command += ["--system", "old=old.jsonl", "--system", "new=new.jsonl"]
    result = json.loads(cli(*command, expect=code).out)
    assert (result["gate"]["baseline"], result["gate"]["systems"]) == ("old", {"new": verdict})
    assert result["answer"][0].startswith("new ")
    assert ("It takes gold on about" in result["answer"][0]) == (verdict == "undecided")


def events(numbers):
    claim = {"code": "010", "source": "Peru", "target": "Chile"}
    return [{"doc_id": f"d{n}", "text": f"Sentence {n}.", **claim} for n in numbers]


def judge(is_right):
    items = adjudica.export("s", "items", judge="ann")
    rows = [{"item": i["item"], "verdict": is_right(int(i["doc_id"][1:]))} for i in items]
    adjudica.import_decisions("s", rows, judge="ann")


def test_in_a_session(cli):
    outputs = {"old": range(400), "same": range(400), "fewer": range(200), "noisy": range(600)}
    systems = {name: events(numbers) for name, numbers in outputs.items()}
    adjudica.new_events("s", systems=systems, judges=["ann"], per_code="all", double=0)
    unjudged = adjudica.report("s", baseline="old")
    assert unjudged["gate"]["systems"] == {
        "same": "pass",
        "fewer": "undecided",
        "noisy": "undecided",
    }
    assert "Verdicts on 400 more items may decide it." in unjudged["answer"][1]
    cli("report", "s", "--baseline", "old", expect=4)
    judge(lambda n: n < 400 and n % 5 > 0)
    report = adjudica.report("s", baseline="old")
    assert report["gate"]["systems"] == {"same": "pass", "fewer": "fail", "noisy": "fail"}
    assert report["answer"][1:3] == [
        "fewer fails against old: it has dropped in correct events.",
        "noisy fails against old: it has dropped in precision.",
    ]
    shown, folded = cli(
        "report", "s", "--baseline", "old", "--format", "markdown", expect=3
    ).out.split("<details>")
    assert "| noisy | fail |" in shown
    assert "## Methods" in folded


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "last"}, "there is no system 'last'"),
        ({"baseline": "a"}, "There is no system but a"),
        ({"max_drop": 0.1}, "goes with --baseline"),
        ({"baseline": "a", "max_drop": 2}, "For two points, give 0.02"),
    ],
)
def test_a_gate_that_could_not_fail_is_refused(cli, options, message):
    adjudica.new_events("s", systems={"a": events(range(3))}, judges=["ann"])
    with pytest.raises(InputError, match=message):
        adjudica.report("s", **options)


def test_no_look_passes_a_drop_or_fails_an_equal(tmp_path):
    assert gate_rates(tmp_path, 600, 0.3, 0.1, 0.05, runs=30, looks=5).passed <= 0.05
    equal = gate_rates(tmp_path, 600, 0.1, 0, 0.05, runs=30, looks=5)
    assert equal.failed <= 0.05
    assert equal.passed > 0.3


@pytest.mark.parametrize("arguments", [{"Target": "They"}, {}], ids=["wrong", "none"])
def test_right_triggers_do_not_carry_lost_arguments(arguments):
    def output(roles):
        event = {"type": "Attack", "trigger": "hit", "arguments": roles}
        return [{"doc_id": n, "text": TEXT, "events": [event]} for n in range(300)]

    right = output({"Attacker": "They"})
    systems = {"old": right, "new": output(arguments)}
    result = adjudica.score_events(gold={"g": right}, systems=systems, baseline="old")
    assert result["answer"][0] == "new fails against old: it has dropped in argument F1."
    result = adjudica.score_events(gold={"g": right}, systems=systems, baseline="new")
    assert result["gate"]["systems"] == {"old": "pass"}
