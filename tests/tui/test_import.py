"""Verdicts as judges write them in a spreadsheet."""

from pathlib import Path

import pytest

import adjudica
from adjudica.io.tables.rows import write_table
from tests.core.io.tables.workbooks import workbook
from tests.core.tasks.curation import curating
from tests.support.sessions import event_session, role_event, role_session

YES = ["Y", "yes", "TRUE", "True", "1", "1.0", " y ", "WAHR", "✓", True, 1]
NO = ["N", "No", "FALSE", "false", "0", "0,00", "n.", "Faux", "✗", False, 0]


def verdicts(*names):
    rows = adjudica.export("s", "decisions")
    return {row["item"]: [row[name] for name in ("verdict", *names)] for row in rows}


def answer(item, verdict, judge="kim", **more):
    adjudica.import_decisions("s", [{"item": item, "verdict": verdict, **more}], judge=judge)
    return verdicts(*(("actor", "agent") if judge == "coder" else ()))[item]


@pytest.mark.parametrize("with_roles", [False, True])
def test_a_blind_export_comes_back_with_a_column_of_yes_and_no(cli, with_roles):
    words, path = [*YES, *NO, ""], Path("sessions/s")
    if with_roles:
        role_session(path, [*map(role_event, range(len(words)))])
    else:
        event_session(path, len(words))
    rows = adjudica.export("s", "items", judge="ann", output="ann.csv")
    filled = [[*map(str, row.values()), word] for row, word in zip(rows, words, strict=True)]
    workbook("ann.xlsx", {"items": [[*rows[0], "Correct?"], *filled]})
    assert "--judge NAME" in cli("import", "s", "ann.xlsx", expect=1).err
    assert "22 decisions added" in cli("import", "s", "ann.xlsx", "--judge", "Ann").out
    said = verdicts()
    assert [said[row["item"]] for row in rows[:-1]] == [["correct"]] * 11 + [["incorrect"]] * 11


def test_a_sheet_of_another_judge_is_refused(cli):
    event_session(Path("sessions/s"), 6, ["ann", "bo"], strata=2)
    rows = [row | {"verdict": "y"} for row in adjudica.export("s", "items", judge="ann")]
    write_table(Path("ann.csv"), list(rows[0]), rows)
    assert "are not bo's" in cli("import", "s", "ann.csv", "--judge=bo", expect=1).err
    with pytest.raises(adjudica.InputError, match="is bo's, and --judge says ann"):
        adjudica.import_decisions("s", [rows[0] | {"judge": "bo"}], judge="ann")
    assert verdicts() == {}


def test_span_pairs(cli):
    annotators = {name: [curating.row(spans)] for name, spans in curating.TWO.items()}
    adjudica.new_spans("s", annotators=annotators, judges="kim", model="blank:en")
    item = adjudica.export("s", "items")[0]["item"]
    assert (answer(item, "TRUE"), answer(item, "0")) == (["match"], ["no-match"])


def test_in_curation_a_digit_is_a_version_and_yes_takes_a_lone_span(cli):
    curating.make("s")
    for start in (curating.CY[0], curating.ROME[0]):
        site = curating.site_at("s", start)
        marked = str(2 - bool(site["versions"][0]))
        said = [answer(site["item"], word) for word in ("Yes", "n", "1", "2", "1.0")]
        assert said == [[marked], ["none"], ["1"], ["2"], ["1"]]
    with pytest.raises(adjudica.InputError, match="no version 0"):
        answer(site["item"], "0")
    with pytest.raises(adjudica.InputError, match="does not choose among the versions"):
        answer(curating.site_at("s", 0)["item"], "y")


def test_of_an_actor_yes_takes_the_proposal_and_no_needs_the_right_one(cli):
    row = {"doc_id": "d", "code": "190", "source": "Military (Iraq)", "target": ""}
    row |= {"text": "Its army fired.", "source_mention": "Its army"}
    names = {"actors": ["Iraq", "Iran"], "agents": ["Military"]}
    adjudica.new_actors("s", events={"g": [row]}, judges="coder", **names)
    [item] = (each["item"] for each in adjudica.export("s", "items"))
    assert answer(item, "Y", "coder") == ["coded", "Iraq", "Military"]
    with pytest.raises(adjudica.InputError, match="has no agent, and would erase"):
        answer(item, "N", "coder", actor="iran")
    assert answer(item, "N", "coder", actor="iran", agent="") == ["coded", "Iran", None]
    with pytest.raises(adjudica.InputError, match="does not say what is right"):
        answer(item, "N", "coder")


def test_a_missing_column_leaves_the_details_of_a_repeated_verdict(cli):
    item = next(iter(event_session(Path("sessions/s"), 2).items))
    answer(item, "incorrect", "ann", reason="target")
    answer(item, "no", "ann")
    assert verdicts("reason")[item] == ["incorrect", "target"]
    answer(item, "no", "ann", reason="")
    assert verdicts("reason")[item] == ["incorrect", None]


@pytest.mark.parametrize(
    ("header", "option", "wrong"), [("bad", "bad", "1"), ("Wrong args", "-", None)]
)
def test_a_misnamed_column_of_details_stops_until_it_is_settled(cli, header, option, wrong):
    item = next(iter(role_session(Path("sessions/s"), [role_event(0)]).items))
    write_table(Path("t.csv"), ["item", "verdict", header, "reasoning"], [[item, "no", 1, "odd"]])
    command = ["import", "s", "t.csv", "--judge=ann"]
    assert f"{header!r} seems to hold the wrong_arguments" in cli(*command, expect=1).err
    cli(*command, f"--column=wrong_arguments={option}")
    assert verdicts("wrong_arguments")[item] == ["incorrect", wrong]
